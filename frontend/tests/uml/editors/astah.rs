//! Astah's projects.

use tazo_frontend::DiagnosticKind::{Limit, Unreadable};
use tazo_frontend::uml::NodeKind;

use super::java::{HEADER, Heap, Value};
use super::{edges, kind_of, nesting, read, refused, survives_damage, transitions};

fn zipped(stream: &[u8]) -> Vec<u8> {
    crate::zipped(&[("EntityStore", stream)])
}

/// A project in the making. What is shown goes on its last diagram.
struct Project {
    heap: Heap,
    root: usize,
    diagram: usize,
}

impl Project {
    fn new(class: &str, name: &str) -> Self {
        let mut heap = Heap::default();
        let root = heap.add("EntityRoot", &[]);
        let mut project = Self {
            heap,
            root,
            diagram: 0,
        };
        project.diagram(class, name);
        project
    }

    fn element(&mut self, class: &str, name: &str) -> usize {
        let id = format!("id{}", name.len());
        let name = self.heap.add("UName", &[("body", name.into())]);
        self.heap
            .add(class, &[("name", name.into()), ("id", Value::Text(id))])
    }

    /// Gives an element a new one in a field.
    fn part(&mut self, owner: usize, field: &'static str, class: &str, name: &str) -> usize {
        let part = self.element(class, name);
        self.heap.set(owner, field, part);
        part
    }

    /// Gives an element a new one in a list.
    fn item(&mut self, owner: usize, field: &'static str, class: &str, name: &str) -> usize {
        let item = self.element(class, name);
        self.heap.push(owner, field, item);
        item
    }

    /// Starts a diagram, and returns its graph.
    fn diagram(&mut self, class: &str, name: &str) -> usize {
        self.diagram = self.item(self.root, "store", class, name);
        self.part(
            self.diagram,
            "stateMachine",
            "UActivityGraphImp",
            "Activity0",
        )
    }

    fn point(&mut self, x: f64, y: f64) -> usize {
        self.heap
            .add("Pnt2d", &[("x", Value::Number(x)), ("y", Value::Number(y))])
    }

    fn view(&mut self, class: &str, [x, y, width, height]: [f64; 4]) -> usize {
        let size = [
            ("width", Value::Number(width)),
            ("height", Value::Number(height)),
        ];
        let (view, corner) = (self.heap.add(class, &size), self.point(x, y));
        self.heap.set(view, "location", corner);
        self.heap.set(view, "diagram", self.diagram);
        self.heap.push(self.diagram, "presentation", view);
        view
    }

    /// Shows a new element, and returns it and its view.
    fn show(&mut self, class: &str, name: &str, bounds: [f64; 4]) -> (usize, usize) {
        let (element, view) = (self.element(class, name), self.view("Presentation", bounds));
        self.heap.set(view, "model", element);
        (element, view)
    }

    fn action(&mut self, name: &str, x: f64, y: f64) -> usize {
        self.show("UActionStateImp", name, [x, y, 100.0, 30.0]).0
    }

    fn pseudostate(&mut self, kind: &str, x: f64, y: f64) -> usize {
        let state = self
            .show(
                "UPseudostateImp",
                "Decision Node & Merge Node0",
                [x, y, 20.0, 20.0],
            )
            .0;
        let kind = self.heap.add("UPseudostateKind", &[("label", kind.into())]);
        self.heap.set(state, "kind", kind);
        state
    }

    fn transition(&mut self, source: usize, target: usize, route: &[(f64, f64)]) -> usize {
        let (transition, view) = self.show("UTransitionImp", "", [0.0; 4]);
        self.heap.set(transition, "source", source);
        self.heap.set(transition, "target", target);
        for &(x, y) in route {
            let point = self.point(x, y);
            self.heap.push(view, "outerPoints", point);
        }
        transition
    }

    fn tag(&mut self, element: usize, name: &str) {
        let name = self.heap.add("UName", &[("body", name.into())]);
        let tag = self.heap.add("UTaggedValueImp", &[("tag", name.into())]);
        self.heap.push(element, "taggedValue", tag);
    }

    fn file(&self) -> Vec<u8> {
        zipped(&self.heap.stream(self.root))
    }
}

fn lend() -> Project {
    let mut it = Project::new("UActivityDiagramImp", "Lend");
    let dimension = it
        .show("UPartitionImp", "Dimension0", [0.0, 0.0, 500.0, 400.0])
        .0;
    for (name, x) in [("User", 0.0), ("System", 200.0)] {
        let lane = it.show("UPartitionImp", name, [x, 0.0, 200.0, 400.0]).0;
        it.heap.set(lane, "superPartition", dimension);
    }
    let (start, enter) = (
        it.pseudostate("initial", 90.0, 40.0),
        it.action("Enter 題名 📚", 50.0, 100.0),
    );
    let (found, update) = (
        it.pseudostate("junction", 290.0, 105.0),
        it.action("Update\nbook", 250.0, 200.0),
    );
    let end = it
        .show(
            "UFinalStateImp",
            "ActivityFinal0",
            [450.0, 105.0, 20.0, 20.0],
        )
        .0;
    it.transition(start, enter, &[]);
    for (source, target, guard) in [(enter, found, "Found?"), (found, update, "yes")] {
        let transition = it.transition(source, target, &[]);
        it.part(transition, "guard", "UGuardImp", guard);
    }
    it.transition(found, end, &[(310.0, 115.0), (450.0, 115.0)]);
    let text = it.view("TextPresentation", [360.0, 90.0, 30.0, 20.0]);
    it.heap.set(text, "text", "no");
    let note = it.show("UCommentImp", "", [600.0, 0.0, 90.0, 30.0]).0;
    it.heap.set(note, "body", "post: lent");
    it.heap.push(note, "annotatedElement", end);
    it
}

#[test]
fn an_activity_has_its_nodes_lanes_guards_and_layout() {
    let lend = &read(lend().file(), &[]).activities[0];
    assert_eq!(
        edges(lend),
        [
            "start > Enter 題名 📚",
            "Enter 題名 📚 > Found?",
            "Found? [yes] > Update book",
            "Found? [no] > stop"
        ]
    );
    assert_eq!(
        (crate::lanes(lend), lend.lanes.len()),
        (vec!["User", "System"], 2)
    );
    assert_eq!(lend.nodes[4].notes[0].text, "post: lent");
    assert_eq!(
        lend.nodes[3].origin.to_string(),
        "test: page \"Lend\", element 7"
    );
    assert_eq!(lend.geometry.as_ref().unwrap().nodes[3].high.x, 350.0);
}

#[test]
fn signals_calls_pins_and_connectors_are_told_apart() {
    let mut it = lend();
    let called = it.diagram("UActivityDiagramImp", "Pay");
    let stereotypes = [
        ("Tea", "signal sending"),
        ("Coin", "signal receipt"),
        ("A", "internal_connector"),
        ("A", "internal_connector"),
    ];
    let [tea, coin, out, back] = stereotypes.map(|(name, stereotype)| {
        let action = it.action(name, 0.0, 0.0);
        it.item(action, "stereotype", "JUStereotypeImp", stereotype);
        action
    });
    let (call, call_view) = it.show("USubactivityStateImp", "Again", [0.0; 4]);
    it.heap.set(call, "submachine", called);
    let (pin, pin_view) = it.show("UObjectFlowStateImp", "bill", [0.0; 4]);
    it.tag(pin, "jude.uml.inputpin");
    it.heap.push(pin_view, "servers", call_view);
    for (source, target) in [(tea, out), (back, coin), (coin, pin)] {
        it.transition(source, target, &[]);
    }
    it.diagram("UActivityDiagramImp", "Data");
    it.tag(it.diagram, "jude.dfd.diagram");
    let pay = &read(it.file(), &["page \"Data\": this is a data flow diagram"]).activities[1];
    assert_eq!(edges(pay), ["Tea > A", "A > Coin", "Coin > Again", "A > A"]);
    assert_eq!(
        kind_of(pay, "Tea"),
        &NodeKind::Send {
            signal: "Tea".into()
        }
    );
    assert_eq!(
        kind_of(pay, "Coin"),
        &NodeKind::Accept {
            signals: vec!["Coin".into()]
        }
    );
    assert_eq!(
        kind_of(pay, "Again"),
        &NodeKind::Call {
            activity: "Pay".into()
        }
    );
    assert_eq!(pay.nodes[4].pins[0].name, "bill");
}

#[test]
fn a_state_machine_has_its_regions_and_events() {
    let mut it = Project::new("UStateChartDiagramImp", "Book");
    let [lent, held] = ["Lent", "Held"].map(|name| it.show("UCompositeStateImp", name, [0.0; 4]).0);
    let [_, region] =
        ["Region0", "Region1"].map(|name| it.item(held, "subvertex", "UCompositeStateImp", name));
    it.heap.set(region, "container", held);
    it.heap.set(lent, "container", region);
    let start = it.pseudostate("initial", 0.0, 0.0);
    let transition = it.transition(start, lent, &[]);
    for (field, name) in [("trigger", "create"), ("guard", "free"), ("effect", "log")] {
        it.part(transition, field, "UEventImp", name);
    }
    let machine = &read(it.file(), &[]).state_machines[0];
    assert_eq!(transitions(machine), ["Initial create [free] / log > Lent"]);
    assert_eq!(nesting(machine), ["Lent in Held 1"]);
    it.heap.set(held, "container", lent);
    refused(it.file(), Limit, "levels of nesting");
}

#[test]
fn actors_and_the_classes_of_java_are_left_out() {
    let mut it = lend();
    let [book, string, clerk] =
        [("Book", "shop"), ("String", "java"), ("Clerk", "shop")].map(|(name, package)| {
            let class = it.item(it.root, "store", "UClassifierImp", name);
            let ownership = it.part(class, "namespaceOwnership", "UElementOwnershipImp", "");
            it.part(ownership, "namespace", "UPackageImp", package);
            class
        });
    it.item(clerk, "stereotype", "JUStereotypeImp", "actor");
    let title = it.item(book, "structuralFeature", "UAttributeImp", "title");
    it.heap.set(title, "type", string);
    let classes = read(it.file(), &[]).classes;
    let [book] = &classes[..] else {
        panic!("{classes:?}")
    };
    assert_eq!(
        (&*book.name, book.attributes[0].type_name.as_deref()),
        ("Book", Some("String"))
    );
}

#[test]
fn the_seed_for_fuzzing_is_the_stream_of_this_project() {
    let it = lend();
    assert!(it.heap.stream(it.root) == include_bytes!("../tools/astah.stream"));
}

#[test]
fn a_damaged_project_is_refused_with_its_place() {
    let it = lend();
    let stream = it.heap.stream(it.root);
    refused(
        zipped(&stream[..20]),
        Unreadable,
        "at byte 12: it ends too early",
    );
    refused(
        zipped(b"<?xml version"),
        Unreadable,
        "no stream of Java objects",
    );
    refused(zipped(&HEADER), Unreadable, "has no model");
    refused(
        zipped(&[&HEADER[..], &[0x71, 0, 0x7E, 0, 0]].concat()),
        Unreadable,
        "names nothing",
    );
    survives_damage(&stream, zipped);
}

/// An array of so many elements, whose type has this letter.
fn array(letter: u8, length: u32) -> Vec<u8> {
    let class = [
        0x75, 0x72, 0, 2, b'[', letter, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0x78, 0x70,
    ];
    [&class[..], &length.to_be_bytes()].concat()
}

#[test]
fn depth_needs_no_stack_and_sizes_are_not_trusted() {
    let it = lend();
    let inner = [0x75, 0x71, 0, 0x7E, 0, 0, 0, 0, 0, 1];
    let deep = |depth| {
        [
            it.heap.stream(it.root),
            array(b'L', 1),
            inner.repeat(depth),
            vec![0x70],
        ]
        .concat()
    };
    assert_eq!(read(zipped(&deep(200_000)), &[]).activities.len(), 1);
    refused(zipped(&deep(2_000_001)), Limit, "objects and values");
    for letter in [b'L', b'J'] {
        refused(
            zipped(&[&HEADER[..], &array(letter, u32::MAX)].concat()),
            Unreadable,
            "ends too early",
        );
    }
    let mut heap = Heap::default();
    let wide = heap.add("Wide", &vec![("x", Value::Number(0.0)); 1_001]);
    refused(zipped(&heap.stream(wide)), Limit, "fields of a Java class");
}

#[test]
fn the_composite_end_is_at_the_whole() {
    let mut it = lend();
    let association = it.element("UAssociationImp", "");
    for (name, kind) in [("Page", "none"), ("Book", "composite")] {
        let class = it.item(it.root, "store", "UClassifierImp", name);
        let ownership = it.part(class, "namespaceOwnership", "UElementOwnershipImp", "");
        it.part(ownership, "namespace", "UModelImp", "shop");
        let end = it.item(class, "associationEnd", "UAssociationEndImp", "");
        let kind = it.heap.add("UAggregationKind", &[("label", kind.into())]);
        it.heap.set(end, "aggregation", kind);
        it.heap.set(end, "association", association);
        it.heap.push(association, "connection", end);
    }
    assert!(super::first_has_part(&read(it.file(), &[]), "Page"));
}
