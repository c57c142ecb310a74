//! Random use cases, each as PlantUML and as a graph that owes nothing to tazo's readers.

use std::collections::BTreeSet;

use fastrand::Rng;

pub const OBJECTS: [&str; 3] = ["book", "loan", "order"];
/// The label `book is bound`.
pub const BOOK_LABEL: usize = 2;
const VERBS: [&str; 4] = ["create", "read", "update", "delete"];
/// The first two objects have the default lifecycle.
const STATES: [&[&str]; 3] = [
    &["unbound", "bound"],
    &["unbound", "bound"],
    &["Unbound", "Draft", "Placed"],
];

#[derive(Clone, Debug)]
pub enum Guard {
    Open,
    Is(usize, usize),
    Not(Box<Guard>),
    And(Box<[Guard; 2]>),
    Or(Box<[Guard; 2]>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Plain,
    /// An object and an event.
    Access(usize, usize),
    Fork,
    Join(usize),
    /// Of the activity that starts at this node.
    Call(usize),
    Final(Vec<Literal>),
    FlowFinal,
}

/// A label. One that is about an object also sets or claims its state.
#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    pub label: usize,
    pub held: bool,
    pub state: Option<(usize, usize)>,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: usize,
    pub port: usize,
    pub guard: Guard,
}

pub struct Node {
    pub kind: Kind,
    pub line: u32,
    /// Whether users see it in a trace.
    pub is_drawn: bool,
    pub edges: Vec<Edge>,
    /// Whether `book is bound` is lost if a use case ends here without the book.
    pub may_lose_book: bool,
    /// Whether that is a defect, as this use case and another both need the label.
    pub must_keep_book: bool,
}

#[derive(Default)]
pub struct System {
    pub lines: Vec<String>,
    pub nodes: Vec<Node>,
    /// The start of each, and what it needs.
    pub use_cases: Vec<(usize, Vec<Literal>)>,
    /// By object, state and event.
    pub lifecycles: Vec<Vec<[Vec<usize>; 4]>>,
}

/// Edges that have no target yet.
type Loose = Vec<(usize, Guard)>;

struct Generator {
    rng: Rng,
    system: System,
    start: usize,
    callee: Option<usize>,
    /// Keeps the plain interpreter's states few.
    forks_left: usize,
}

impl Guard {
    /// Whether it can have a value. Open words can have either.
    pub fn may_be(&self, value: bool, states: &[usize]) -> bool {
        match (self, value) {
            (Self::Open, _) => true,
            (Self::Is(object, state), _) => (states[*object] == *state) == value,
            (Self::Not(inner), _) => inner.may_be(!value, states),
            (Self::And(two), true) | (Self::Or(two), false) => {
                two.iter().all(|it| it.may_be(value, states))
            }
            (Self::And(two) | Self::Or(two), _) => two.iter().any(|it| it.may_be(value, states)),
        }
    }

    fn not(&self) -> Self {
        Self::Not(Box::new(self.clone()))
    }
}

pub fn system(seed: u64) -> System {
    let mut it = Generator {
        rng: Rng::with_seed(seed),
        system: System::default(),
        start: 0,
        callee: None,
        forks_left: 0,
    };
    it.lifecycles();
    let callee = it.rng.bool().then(|| it.activity("Shared", false));
    it.callee = callee;
    for number in 0..it.rng.usize(1..=3) {
        it.activity(&format!("Case {number}"), true);
    }
    let mut system = it.system;
    let is_called = |&start: &usize| system.nodes.iter().any(|it| it.kind == Kind::Call(start));
    let alone = callee.filter(|start| !is_called(start));
    system.use_cases.extend(alone.map(|it| (it, Vec::new())));
    mark_losses(&mut system);
    system
}

/// Marks the final nodes that say nothing of [`BOOK_LABEL`], in the use cases that act on the book.
fn mark_losses(system: &mut System) {
    let needs_book = |pre: &[Literal]| pre.iter().any(|it| it.label == BOOK_LABEL && it.held);
    let needers = system
        .use_cases
        .iter()
        .filter(|it| needs_book(&it.1))
        .count();
    for (start, pre) in &system.use_cases {
        let (mut seen, mut stack, mut acts) = (BTreeSet::new(), vec![(*start, true)], false);
        while let Some((index, is_own)) = stack.pop() {
            let node = &system.nodes[index];
            if seen.insert((index, is_own)) {
                stack.extend(node.edges.iter().map(|it| (it.target, is_own)));
                acts |= matches!(node.kind, Kind::Access(0, _));
                if let Kind::Call(callee) = node.kind {
                    stack.push((callee, false));
                }
            }
        }
        for (index, _) in seen.into_iter().filter(|it| it.1 && acts) {
            let node = &mut system.nodes[index];
            node.may_lose_book = matches!(&node.kind, Kind::Final(post) if post.iter().all(|it| it.label != BOOK_LABEL));
            node.must_keep_book = node.may_lose_book && needs_book(pre) && needers > 1;
        }
    }
}

impl Generator {
    fn line(&mut self, text: impl Into<String>) {
        self.system.lines.push(text.into());
    }

    fn connect(&mut self, loose: Loose, target: usize, port: usize) {
        for (source, guard) in loose {
            self.system.nodes[source].edges.push(Edge {
                target,
                port,
                guard,
            });
        }
    }

    fn node(&mut self, loose: Loose, kind: Kind, text: impl Into<String>) -> usize {
        self.line(text);
        self.system.nodes.push(Node {
            kind,
            line: self.system.lines.len() as u32,
            is_drawn: true,
            edges: Vec::new(),
            may_lose_book: false,
            must_keep_book: false,
        });
        let node = self.system.nodes.len() - 1;
        self.connect(loose, node, 0);
        node
    }

    fn step(&mut self, loose: Loose, kind: Kind, text: impl Into<String>) -> Loose {
        vec![(self.node(loose, kind, text), Guard::Open)]
    }

    fn lifecycles(&mut self) {
        let default = vec![
            [vec![1], vec![0, 1], vec![], vec![]],
            [vec![], vec![1], vec![1], vec![0]],
        ];
        let mut drawn: Vec<[Vec<usize>; 4]> = vec![Default::default(); 3];
        self.line("@startuml");
        self.line("title Order");
        self.line("[*] --> Unbound");
        let mut transitions = vec![(0, 0, 1), (1, 2, 2)];
        let mut any = |most| self.rng.usize(..most);
        transitions.extend((0..6).map(|_| (any(3), any(4), any(3))));
        for (from, event, to) in transitions {
            drawn[from][event].push(to);
            self.line(format!(
                "{} --> {} : {}",
                STATES[2][from], STATES[2][to], VERBS[event]
            ));
        }
        self.line("@enduml");
        self.system.lifecycles = vec![default.clone(), default, drawn];
    }

    /// Writes a note of labels, or none.
    fn note(&mut self, heading: &str, chance: f32) -> Vec<Literal> {
        let (mut literals, mut texts) = (Vec::new(), Vec::new());
        for (label, text) in ["Ready", "Paid", "book is bound"].into_iter().enumerate() {
            if self.rng.f32() < chance {
                let held = self.rng.u8(..4) > 0;
                let state = (label == BOOK_LABEL && held).then_some((0, 1));
                literals.push(Literal { label, held, state });
                texts.push(format!("{}{text}", if held { "" } else { "not " }));
            }
        }
        if !texts.is_empty() {
            self.line(format!("note right: {heading}: {}", texts.join(", ")));
        }
        literals
    }

    fn activity(&mut self, title: &str, is_use_case: bool) -> usize {
        (self.start, self.forks_left) = (self.system.nodes.len(), 1 + usize::from(is_use_case));
        self.line("@startuml");
        self.line(format!("title {title}"));
        let mut loose = self.step(Vec::new(), Kind::Plain, "start");
        if is_use_case {
            let chance = if self.system.use_cases.is_empty() {
                0.0
            } else {
                0.3
            };
            let pre = self.note("pre", chance);
            self.system.use_cases.push((self.start, pre));
        }
        for text in [":book : Book]", ":loan : Loan]", ":order : Order]"] {
            loose = self.step(loose, Kind::Plain, text);
        }
        loose = self.block(loose, 2 + usize::from(is_use_case), false);
        self.stop(loose);
        self.line("@enduml");
        self.start
    }

    fn is_in_use_case(&self) -> bool {
        self.system
            .use_cases
            .last()
            .is_some_and(|it| it.0 == self.start)
    }

    fn stop(&mut self, loose: Loose) {
        let node = self.node(loose, Kind::Plain, "stop");
        let chance = if self.is_in_use_case() { 0.5 } else { 0.0 };
        self.system.nodes[node].kind = Kind::Final(self.note("post", chance));
    }

    fn atom(&mut self) -> (Guard, String) {
        let object = self.rng.usize(..3);
        let state = self.rng.usize(..STATES[object].len());
        let (guard, name, state) = (
            Guard::Is(object, state),
            OBJECTS[object],
            STATES[object][state],
        );
        match self.rng.u8(..6) {
            0 => (Guard::Open, "it rains".to_owned()),
            1 => (guard.not(), format!("{name} is not {state}")),
            2 if object < 2 => (Guard::Is(object, 1), format!("{name} found")),
            _ => (guard, format!("{name} is {state}")),
        }
    }

    fn guard(&mut self) -> (Guard, String) {
        let ((a, first), (b, second)) = (self.atom(), self.atom());
        match self.rng.u8(..8) {
            0 => (
                Guard::And(Box::new([a, b])),
                format!("{first} and {second}"),
            ),
            1 => (Guard::Or(Box::new([a, b])), format!("{first} or {second}")),
            2 => (Guard::Open, "the user agrees".to_owned()),
            _ => (a, first),
        }
    }

    fn block(&mut self, mut loose: Loose, depth: usize, in_fork: bool) -> Loose {
        for _ in 0..self.rng.usize(1..=depth + 1) {
            loose = self.statement(loose, depth, in_fork);
        }
        loose
    }

    fn statement(&mut self, loose: Loose, depth: usize, in_fork: bool) -> Loose {
        match self.rng.u8(..if depth == 0 { 9 } else { 18 }) {
            0 if self.callee.is_some() && !in_fork => self.step(
                loose,
                Kind::Call(self.callee.unwrap()),
                ":Shared; <<procedure>>",
            ),
            1 => self.step(loose, Kind::Plain, ":think;"),
            9..=12 => self.choice(loose, depth - 1, in_fork),
            13 => {
                let (guard, text) = self.guard();
                let head = self.node(loose, Kind::Plain, format!("while ({text}?) is (yes)"));
                let back = self.block(vec![(head, guard.clone())], depth - 1, in_fork);
                self.connect(back, head, 0);
                self.line("endwhile (no)");
                vec![(head, guard.not())]
            }
            14 => {
                let head = self.node(loose, Kind::Plain, "repeat");
                self.system.nodes[head].is_drawn = false;
                let body = self.block(vec![(head, Guard::Open)], depth - 1, in_fork);
                let (guard, text) = self.guard();
                let test = self.node(
                    body,
                    Kind::Plain,
                    format!("repeat while ({text}?) is (yes)"),
                );
                self.connect(vec![(test, guard.clone())], head, 0);
                vec![(test, guard.not())]
            }
            15..=17 if self.forks_left > 0 => self.fork(loose, depth - 1),
            _ => {
                let (object, event) =
                    (self.rng.usize(..3), [0, 1, 1, 1, 2, 3][self.rng.usize(..6)]);
                let text = format!(":{} {};", VERBS[event], OBJECTS[object]);
                self.step(loose, Kind::Access(object, event), text)
            }
        }
    }

    fn choice(&mut self, loose: Loose, depth: usize, in_fork: bool) -> Loose {
        let (guard, text) = self.guard();
        let (head, (other, label)) = match self.rng.u8(..4) {
            0 => (format!("if () then ({text})"), self.guard()),
            _ => (
                format!("if ({text}?) then (yes)"),
                (guard.not(), "no".to_owned()),
            ),
        };
        let decision = self.node(loose, Kind::Plain, head);
        let mut ends = self.block(vec![(decision, guard)], depth, in_fork);
        match self.rng.u8(..8) {
            0 => self.stop(std::mem::take(&mut ends)),
            1 if in_fork && self.is_in_use_case() => {
                self.node(std::mem::take(&mut ends), Kind::FlowFinal, "end");
            }
            _ => {}
        }
        self.line(format!("else ({label})"));
        let mut others = vec![(decision, other)];
        if self.rng.bool() {
            others = self.block(others, depth, in_fork);
        }
        self.line("endif");
        [ends, others].concat()
    }

    fn fork(&mut self, loose: Loose, depth: usize) -> Loose {
        self.forks_left -= 1;
        let (fork, mut ends) = (self.node(loose, Kind::Fork, "fork"), Vec::new());
        for branch in 0..2 + usize::from(self.rng.u8(..5) == 0) {
            if branch > 0 {
                self.line("fork again");
            }
            ends.push(self.block(vec![(fork, Guard::Open)], depth.min(1), true));
        }
        let join = self.node(Vec::new(), Kind::Join(ends.len()), "end fork");
        for (port, end) in ends.into_iter().enumerate() {
            self.connect(end, join, port);
        }
        vec![(join, Guard::Open)]
    }
}
