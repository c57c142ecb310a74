//! Object flows as fUML has them: pins, parameters, decisions on values and primitive functions.

use std::fmt::Write;

use fastrand::Rng;
use tazo_frontend::uml::timed::{Interleaving, Options, Translation};
use tazo_frontend::uml::{Diagrams, FindingKind};

use crate::meaning::ask_text;
use crate::{check, in_one_order, outcomes, translate};

const INTEGER: &str = r#"<type xmi:type="uml:PrimitiveType" href="types.uml#Integer"/>"#;

/// An activity in XMI. A node `n` has the input pins `n.0`, `n.1` and the output pin `n.out`.
#[derive(Default)]
struct Drawing(String);

impl Drawing {
    fn node(&mut self, kind: &str, id: &str, attributes: &str, inside: &str) -> &mut Self {
        writeln!(
            self.0,
            r#"<node xmi:type="uml:{kind}" xmi:id="{id}" name="{id}" {attributes}>{inside}</node>"#
        )
        .unwrap();
        self
    }

    fn control(&mut self, kind: &str, id: &str) -> &mut Self {
        self.node(&format!("{kind}Node"), id, "", "")
    }

    fn action(&mut self, kind: &str, id: &str, inputs: usize, inside: &str) -> &mut Self {
        let pins = (0..inputs)
            .map(|it| format!(r#"<argument xmi:type="uml:InputPin" xmi:id="{id}.{it}"/>"#));
        let pins = String::from_iter(pins)
            + &format!(r#"<result xmi:type="uml:OutputPin" xmi:id="{id}.out"/>"#);
        self.node(&format!("{kind}Action"), id, "", &(pins + inside))
    }

    fn value(&mut self, id: &str, kind: &str, value: impl std::fmt::Display) -> &mut Self {
        self.action(
            "ValueSpecification",
            id,
            0,
            &format!(r#"<value xmi:type="uml:Literal{kind}" value="{value}"/>"#),
        )
    }

    fn function(&mut self, id: &str, function: &str, inputs: usize) -> &mut Self {
        let behaviour = format!(
            r#"<behavior xmi:type="uml:FunctionBehavior" href="library.xmi#PrimitiveBehaviors-{function}"/>"#
        );
        self.action("CallBehavior", id, inputs, &behaviour)
    }

    fn parameter(&mut self, id: &str, direction: &str) -> &mut Self {
        writeln!(
            self.0,
            r#"<ownedParameter xmi:id="{id}.p" direction="{direction}">{INTEGER}</ownedParameter>"#
        )
        .unwrap();
        self.node(
            "ActivityParameterNode",
            id,
            &format!(r#"parameter="{id}.p""#),
            "",
        )
    }

    /// Edges such as `a.out => b.0` for an object flow, and `d -> e 7` for a guarded control flow.
    fn edges(&mut self, edges: &str) -> &mut Self {
        for edge in edges.split(", ") {
            let [source, arrow, target, guard @ ..] = &Vec::from_iter(edge.split(' '))[..] else {
                panic!("{edge}")
            };
            let kind = if *arrow == "=>" { "Object" } else { "Control" };
            let guard = guard.first().map_or(String::new(), |_| {
                format!(
                    r#"<guard xmi:type="uml:OpaqueExpression" body="{}"/>"#,
                    guard.join(" ")
                )
            });
            let ends = format!(
                r#"xmi:id="{source}-{target}-{}" source="{source}" target="{target}""#,
                self.0.matches(&format!("\"{source}-{target}-")).count()
            );
            writeln!(
                self.0,
                r#"<edge xmi:type="uml:{kind}Flow" {ends}>{guard}</edge>"#
            )
            .unwrap();
        }
        self
    }
}

/// Activities `A`, `B` and so on.
fn model(activities: &[&Drawing]) -> String {
    let activity = |(it, name): (&&Drawing, char)| {
        format!(
            r#"<packagedElement xmi:type="uml:Activity" xmi:id="{name}" name="{name}">{}</packagedElement>"#,
            it.0
        )
    };
    let all = String::from_iter(activities.iter().zip('A'..).map(activity));
    format!(r#"<uml:Model xmlns:xmi="x">{all}</uml:Model>"#)
}

fn defects(text: &str) -> Vec<(FindingKind, String)> {
    let mut translation = translate(text, &[]).unwrap();
    let report = check(&mut translation);
    assert!(
        report.undecided.is_none() && report.fault.is_none(),
        "{report:?}"
    );
    let name = |it: &tazo_frontend::uml::Finding| {
        translation.diagrams().activities[it.activity][it.node]
            .name
            .clone()
    };
    report
        .findings
        .iter()
        .map(|it| (it.kind, name(it)))
        .collect()
}

/// Draws a random computation of an integer or a Boolean, and gives its last action and its value.
fn compute(drawing: &mut Drawing, rng: &mut Rng, is_boolean: bool, depth: u8) -> (String, i32) {
    type Function = (&'static str, [bool; 2], fn(i32, i32) -> Option<i32>);
    const FUNCTIONS: [Function; 18] = [
        ("plus", [false; 2], |a, b| Some(a + b)),
        ("minus", [false; 2], |a, b| Some(a - b)),
        ("times", [false; 2], |a, b| Some(a * b)),
        ("Div", [false; 2], i32::checked_div),
        ("Mod", [false; 2], i32::checked_rem),
        ("Max", [false; 2], |a, b| Some(a.max(b))),
        ("Min", [false; 2], |a, b| Some(a.min(b))),
        ("Neg", [false; 2], |a, _| Some(-a)),
        ("Abs", [false; 2], |a, _| Some(a.abs())),
        ("lt", [false, true], |a, b| Some((a < b).into())),
        ("le", [false, true], |a, b| Some((a <= b).into())),
        ("gt", [false, true], |a, b| Some((a > b).into())),
        ("ge", [false, true], |a, b| Some((a >= b).into())),
        ("And", [true; 2], |a, b| Some(a & b)),
        ("Or", [true; 2], |a, b| Some(a | b)),
        ("Xor", [true; 2], |a, b| Some(a ^ b)),
        ("Implies", [true; 2], |a, b| Some((1 - a) | b)),
        ("Not", [true; 2], |a, _| Some(1 - a)),
    ];
    let id = format!("n{}", rng.u64(..));
    if depth == 0 {
        let value = if is_boolean {
            rng.i32(0..=1)
        } else {
            rng.i32(-5..=5)
        };
        match is_boolean {
            true => drawing.value(&id, "Boolean", value == 1),
            false => drawing.value(&id, "Integer", value),
        };
        return (id, value);
    }
    loop {
        let (name, [takes_booleans, gives_boolean], function) =
            FUNCTIONS[rng.usize(..FUNCTIONS.len())];
        let (mut own, arity) = (
            Drawing::default(),
            if ["Neg", "Abs", "Not"].contains(&name) {
                1
            } else {
                2
            },
        );
        let operands =
            Vec::from_iter((0..arity).map(|_| compute(&mut own, rng, takes_booleans, depth - 1)));
        if let Some(value) =
            function(operands[0].1, operands[arity - 1].1).filter(|_| gives_boolean == is_boolean)
        {
            let package = if takes_booleans { "Boolean" } else { "Integer" };
            own.function(&id, &format!("{package}Functions-{name}"), arity);
            for (pin, (operand, _)) in operands.iter().enumerate() {
                own.edges(&format!("{operand}.out => {id}.{pin}"));
            }
            drawing.0 += &own.0;
            return (id, value);
        }
    }
}

#[test]
fn primitive_functions_compute_what_rust_does_in_any_order() {
    for seed in 0..40 {
        let (rng, is_boolean, mut drawing) =
            (&mut Rng::with_seed(seed), seed % 2 == 0, Drawing::default());
        let (last, value) = compute(&mut drawing, rng, is_boolean, 2);
        let guard = if is_boolean {
            (value == 1).to_string()
        } else {
            value.to_string()
        };
        (drawing
            .control("Decision", "d")
            .action("Opaque", "right", 0, "")
            .action("Opaque", "wrong", 0, ""))
        .edges(&format!(
            "{last}.out => d, d -> right {guard}, d -> wrong else"
        ));
        for interleaving in [Interleaving::One, Interleaving::Every] {
            let mut options = Options::default();
            (options.queries, options.interleaving) = (
                ["A<> A.right", "A[] not A.wrong", "A<> A.final"]
                    .map(String::from)
                    .into(),
                interleaving,
            );
            let translation = Translation::new(
                Diagrams::parse("test", model(&[&drawing])).unwrap(),
                &options,
            )
            .unwrap();
            let mut verdicts = outcomes(&translation).into_iter().map(|it| it.verdict);
            assert!(
                verdicts.all(|it| it == tazo_checker::Verdict::Satisfied),
                "seed {seed}:\n{}",
                drawing.0
            );
        }
    }
}

#[test]
fn a_call_hands_over_its_arguments_and_returns_each_result() {
    let (mut caller, mut callee) = (Drawing::default(), Drawing::default());
    (caller
        .value("seven", "Integer", 7)
        .value("two", "Integer", 2)
        .parameter("answer", "out"))
    .action("CallBehavior", "call", 2, r#"<behavior xmi:idref="B"/>"#)
    .edges("seven.out => call.0, two.out => call.1, call.out => answer");
    (callee
        .parameter("a", "in")
        .parameter("b", "in")
        .parameter("c", "out")
        .control("Fork", "copy"))
    .function("minus", "IntegerFunctions-minus", 2)
    .edges("a => minus.0, b => copy, copy => minus.1, copy => c, minus.out => c");
    let text = model(&[&caller, &callee]);
    let queries = [
        "A<> A.answer(5)",
        "A<> A.answer(2)",
        "E<> A.answer(-5)",
        "A<> A.final",
    ];
    assert_eq!(
        queries.map(|it| ask_text(&text, it)),
        ["yes", "yes", "no", "yes"]
    );
}

#[test]
fn a_decision_tests_its_input_and_passes_on_its_token() {
    let mut drawing = Drawing::default();
    (drawing
        .control("Initial", "start")
        .parameter("amount", "in")
        .action("Opaque", "big", 0, "")
        .action("Opaque", "small", 0, ""))
    .node("DecisionNode", "d", r#"decisionInputFlow="amount-d-0""#, "")
    .edges("start -> d, amount => d, d -> big amount > 10, d -> small &lt; 10");
    let text = model(&[&drawing]);
    assert_eq!(
        ["E<> A.big", "E<> A.small"].map(|it| ask_text(&text, it)),
        ["yes", "yes"]
    );
    assert_eq!(defects(&text), [(FindingKind::Stuck, "d".to_owned())]);
}

#[test]
fn an_object_may_be_left_over_but_a_control_token_may_not() {
    let drawing = |guard: &str| {
        let mut drawing = Drawing::default();
        (drawing
            .value("v", "String", "tea")
            .control("Decision", "d")
            .control("FlowFinal", "drop"))
        .control("Initial", "start")
        .action("Opaque", "serve", 1, "")
        .action("Opaque", "never", 2, "")
        .value("spare", "Integer", 1)
        .edges(&format!(
            "v.out => d, d => serve.0 {guard}, d => drop else, start -> serve"
        ))
        .edges("spare.out => never.0, d => never.1 milk");
        model(&[&drawing])
    };
    assert_eq!(ask_text(&drawing("tea"), "A<> A.final"), "yes");
    assert!(defects(&drawing("coffee")).contains(&(FindingKind::Deadlock, "serve".to_owned())));
}

#[test]
fn a_result_reaches_its_parameter_before_a_final_node_ends_the_activity() {
    let mut drawing = Drawing::default();
    (drawing
        .value("v", "Integer", 3)
        .control("Fork", "copy")
        .parameter("answer", "out")
        .control("ActivityFinal", "end"))
    .edges("v.out => copy, copy => answer, v -> end");
    assert_eq!(ask_text(&model(&[&drawing]), "A<> A.answer(3)"), "yes");
}

#[test]
fn one_order_keeps_the_race_between_a_result_and_a_final_node() {
    let (mut caller, mut callee) = (Drawing::default(), Drawing::default());
    (caller.action("CallBehavior", "call", 0, r#"<behavior xmi:idref="B"/>"#))
        .action("SendSignal", "Out", 1, "")
        .control("Initial", "begin")
        .edges("begin -> call, call -> Out, call.out => Out.0");
    (callee.control("Initial", "start").control("Fork", "both"))
        .value("v", "Integer", 1)
        .parameter("answer", "out")
        .control("ActivityFinal", "end")
        .edges("start -> both, both -> v, both -> end, v.out => answer");
    let report = check(&mut in_one_order(&model(&[&caller, &callee]), &[]));
    let kinds = Vec::from_iter(report.findings.iter().map(|it| it.kind));
    assert_eq!(kinds, [FindingKind::Deadlock]);
}

#[test]
fn pins_carry_the_values_of_signals_round_a_loop() {
    let (mut counter, mut listener) = (Drawing::default(), Drawing::default());
    let one = r#"<argument xmi:type="uml:ValuePin"><value xmi:type="uml:LiteralInteger" value="1"/></argument>
<behavior xmi:type="uml:FunctionBehavior" href="library.xmi#PrimitiveBehaviors-IntegerFunctions-plus"/>"#;
    (counter
        .value("zero", "Integer", 0)
        .control("Merge", "again")
        .control("Decision", "d"))
    .action("CallBehavior", "next", 1, one)
    .action("SendSignal", "Total", 1, "")
    .edges(
        "zero.out => again, again => d, d => next.0 &lt; 3, next.out => again, d => Total.0 else",
    );
    let accept = r#"<node xmi:type="uml:AcceptEventAction" xmi:id="got" name="Total"><result name="sum"/></node>"#;
    listener.0 += accept;
    listener
        .action("Opaque", "last", 0, "")
        .edges("got -> last");
    assert_eq!(
        ask_text(&model(&[&counter, &listener]), "bounds{B.last}: sum"),
        "[3,3]"
    );
}

#[test]
fn an_action_outside_the_subset_is_named_and_leaves_in_doubt_what_depends_on_it() {
    let (mut tested, mut unused, mut sound) =
        (Drawing::default(), Drawing::default(), Drawing::default());
    (tested
        .function("size", "ListFunctions-ListSize", 0)
        .control("Decision", "d")
        .control("FlowFinal", "f"))
    .edges("size.out => d, d => f 1");
    unused
        .action("CreateObject", "make", 0, "")
        .action("DestroyObject", "drop", 1, "")
        .edges("make.out => drop.0");
    sound
        .value("v", "Integer", 1)
        .parameter("p", "out")
        .edges("v.out => p");
    let queries = ["A<> A.final", "A<> B.final", "A<> C.final"];
    let translation = translate(&model(&[&tested, &unused, &sound]), &queries).unwrap();
    let [doubt] = &translation.doubts()[..] else {
        panic!("{:?}", translation.doubts())
    };
    assert!(doubt.message.contains("`size`") && doubt.message.contains("ListSize"));
    assert!(
        translation.warnings()[0]
            .message
            .contains("CreateObjectAction")
    );
    assert_eq!(
        [0, 1, 2].map(|it| translation.query_doubt(it).is_some()),
        [true, false, false]
    );
    assert_eq!(translation.incomplete(), [0, 1]);
}

#[test]
fn independent_computations_do_not_multiply_their_states() {
    let race = |name: char| {
        let mut drawing = Drawing::default();
        let [a, b, d, f] = ["a", "b", "d", "f"].map(|it| format!("{name}{it}"));
        (drawing
            .value(&a, "Integer", 1)
            .value(&b, "Integer", 2)
            .control("Decision", &d)
            .control("FlowFinal", &f))
        .edges(&format!(
            "{a}.out => {d}, {b}.out => {d}, {d} => {f} 1, {d} => {f} {}",
            if name == 'e' { 3 } else { 2 }
        ));
        drawing
    };
    let drawings = Vec::from_iter(('e'..'q').map(race));
    let report = check(&mut translate(&model(&Vec::from_iter(&drawings)), &[]).unwrap());
    let stuck = Vec::from_iter(report.findings.iter().map(|it| (it.kind, it.activity)));
    assert_eq!(stuck, [(FindingKind::Stuck, 0)]);
    assert!(report.stored < 2_000, "{}", report.stored);
}
