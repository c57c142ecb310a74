//! State machines and classes, in both notations.

use tazo_frontend::uml::{Class, StateKind, StateMachine};

use crate::{diagram, model, read};

fn transitions(machine: &StateMachine) -> Vec<String> {
    let name = |id: tazo_frontend::uml::StateId| match &machine[id].kind {
        StateKind::State => machine[id].name.clone(),
        kind => format!("{kind:?}"),
    };
    let all = machine.transitions.iter().map(|transition| {
        let guard = transition.guard.as_deref().unwrap_or_default();
        let effect = transition.effect.as_deref().unwrap_or_default();
        format!(
            "{} > {}: {}[{guard}]/{effect}",
            name(transition.source),
            name(transition.target),
            transition.triggers.join("|")
        )
    });
    all.collect()
}

fn attributes(class: &Class) -> Vec<String> {
    let all = class.attributes.iter().map(|attribute| {
        let type_name = attribute.type_name.as_deref().unwrap_or_default();
        let default = attribute.default.as_deref().unwrap_or_default();
        format!(
            "{}:{type_name}{}={default}",
            attribute.name,
            if attribute.many { "*" } else { "" }
        )
    });
    all.collect()
}

#[test]
fn a_frame_around_states_is_no_state() {
    let machine = read(&diagram("frame F {\nstate a\n}\n[*] --> a"))
        .state_machines
        .remove(0);
    let states = machine
        .states
        .iter()
        .map(|it| (it.name.as_str(), it.parent));
    assert_eq!(Vec::from_iter(states), [("a", None), ("", None)]);
}

#[test]
fn a_state_machine_is_the_same_in_both_notations() {
    let plantuml = diagram(
        "title Book
        state \"On loan\" as Note {
          state Due
          --
          state Held
        }
        [*] --> Free
        Free -down-> Note : read, update [a / b > 1] / log(a, b)
        Note : entry / count
        Note : read / show
        [*] <-- Note : delete",
    );
    let xmi = model(
        "",
        r#"<packagedElement xmi:type="uml:SignalEvent" xmi:id="ev" name="SignalEvent1" signal="sig"/>
        <packagedElement xmi:type="uml:Signal" xmi:id="sig" name="delete"/>
        <packagedElement xmi:type="uml:StateMachine" xmi:id="m" name="Book"><region xmi:id="r">
          <transition xmi:id="t1" name="Transition1" source="i" target="free"/>
          <transition xmi:id="t2" name="read, update [a / b > 1] / log(a, b)" source="free" target="loan"/>
          <transition xmi:id="t3" source="loan" target="loan"><trigger xmi:id="g3" name="read"/>
            <effect xmi:type="uml:OpaqueBehavior" xmi:id="f" name="show"/></transition>
          <transition xmi:id="t4" source="loan" target="end"><trigger xmi:id="g4" event="ev"/></transition>
          <subvertex xmi:type="uml:State" xmi:id="loan" name="On loan">
            <region xmi:id="r1"><subvertex xmi:type="uml:State" xmi:id="due" name="Due"/></region>
            <region xmi:id="r2"><subvertex xmi:type="uml:State" xmi:id="held" name="Held"/></region>
          </subvertex>
          <subvertex xmi:type="uml:Pseudostate" xmi:id="i"/>
          <subvertex xmi:type="uml:State" xmi:id="free" name="Free"/>
          <subvertex xmi:type="uml:FinalState" xmi:id="end"/>
        </region></packagedElement>"#,
    );
    for text in [plantuml, xmi] {
        let machine = &read(&text).state_machines[0];
        assert_eq!(machine.name, "Book");
        let expected = [
            "Initial > Free: []/",
            "Free > On loan: read|update[a / b > 1]/log(a, b)",
            "On loan > On loan: read[]/show",
            "On loan > Final: delete[]/",
        ];
        assert_eq!(transitions(machine), expected);
        let places = machine
            .states
            .iter()
            .take(4)
            .map(|state| (state.parent.map(|id| id.index()), state.region));
        assert_eq!(
            places.collect::<Vec<_>>(),
            [(None, 0), (Some(0), 0), (Some(0), 1), (None, 0)]
        );
    }
}

#[test]
fn classes_have_attributes_parents_and_literals() {
    let text = diagram(
        "package shop {
          abstract class \"Paper item\" as P
          class shop.Book<T extends Text> <<entity>> extends P {
            - title : String
            {static} int count = 0;
            +authors : Person [1..*]
            .. private ..
            <<clock>> x
            price : Decimal(8, 2)
            +lend(to : Person) : Loan
          }
        }
        enum Colour { RED, GREEN }
        P <|-- Map
        Map \"1\" o-- \"*\" P : shows >
        Map : scale : int
        note \"old\" as N
        N .. Map",
    );
    let classes = read(&text).classes;
    let names: Vec<_> = classes.iter().map(|class| &class.name).collect();
    assert_eq!(names, ["Paper item", "Book", "Colour", "Map"]);
    assert_eq!(
        attributes(&classes[1]),
        [
            "title:String=",
            "count:int=0",
            "authors:Person*=",
            "x:=",
            "price:Decimal(8, 2)="
        ]
    );
    assert!(
        classes[1].stereotypes.has("entity") && classes[1].attributes[3].stereotypes.has("clock")
    );
    assert_eq!(classes[2].literals, ["RED", "GREEN"]);
    assert_eq!(
        [&classes[1].parents, &classes[3].parents],
        [&["Paper item".into()]; 2]
    );
    assert_eq!(attributes(&classes[3]), ["scale:int="]);
}

#[test]
fn xmi_attributes_have_defaults_and_bounds() {
    let class = r#"<packagedElement xmi:type="uml:Class" xmi:id="c" name="Book">
        <generalization xmi:id="g" general="p"/>
        <ownedAttribute xmi:id="a" name="count"><defaultValue xmi:type="uml:LiteralInteger" xmi:id="d"/></ownedAttribute>
        <ownedAttribute xmi:id="b" name="parts" type="p"><upperValue xmi:type="uml:LiteralUnlimitedNatural" value="*"/></ownedAttribute>
        </packagedElement><packagedElement xmi:type="uml:Class" xmi:id="p" name="Paper"/>"#;
    let book = &read(&model("", class)).classes[0];
    assert_eq!(attributes(book), ["count:=0", "parts:Paper*="]);
    assert_eq!(book.parents, ["Paper".into()]);
}
