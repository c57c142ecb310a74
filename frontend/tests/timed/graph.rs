//! Random activities, as plain graphs and as XMI.

use std::fmt::Write;

use fastrand::Rng;

/// No constant is greater.
pub const MAX: u8 = 3;
pub const RELATIONS: [&str; 5] = ["<", "<=", "==", ">=", ">"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Initial,
    Action,
    Decision,
    Merge,
    Fork,
    Join,
    Final,
    FlowFinal,
    Send(u8),
    Accept(u8),
    After(u8),
    Call(usize),
}

/// What a node does with its signal's value, which is from 0 to 2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Payload {
    /// An accept takes any value. The signal 0 has none.
    None,
    /// Sends it, or accepts only it.
    Constant(u8),
    /// Sends `n`, or sets it.
    Variable,
}

/// Each activity has a clock `x`, and all share a variable `n`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test {
    Clock(&'static str, u8),
    Variable(&'static str, u8),
    Unknown,
    Else,
}

#[derive(Clone, Copy, Debug)]
pub enum Wait {
    After(u8, u8),
    When(u8),
}

#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Reset,
    Set(u8),
    Step,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    pub test: Option<Test>,
    pub wait: Option<Wait>,
    pub effect: Option<Effect>,
}

/// Nodes are numbered through all the activities.
#[derive(Default)]
pub struct Graph {
    /// Each with its activity.
    pub nodes: Vec<(usize, Kind)>,
    pub edges: Vec<Edge>,
    pub activities: usize,
    /// For each node.
    pub payloads: Vec<Payload>,
    /// The length of the signals' queues, if they have any.
    pub queue: Option<usize>,
}

struct Generator {
    rng: Rng,
    graph: Graph,
    activity: usize,
    /// How many more statements the activity may have.
    budget: usize,
}

impl Graph {
    pub fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let graph = Self {
            activities: rng.usize(1..=3),
            ..Self::default()
        };
        let mut generator = Generator {
            rng,
            graph,
            activity: 0,
            budget: 0,
        };
        for activity in 0..generator.graph.activities {
            generator.add_activity(activity);
        }
        let Generator {
            mut rng, mut graph, ..
        } = generator;
        let payload = |&(_, kind): &(usize, Kind)| match (kind, rng.u8(..5)) {
            (Kind::Accept(1..), 0) => Payload::None,
            (Kind::Send(1..) | Kind::Accept(1..), 1 | 2) => Payload::Constant(rng.u8(..3)),
            (Kind::Send(1..) | Kind::Accept(1..), _) => Payload::Variable,
            _ => Payload::None,
        };
        graph.payloads = graph.nodes.iter().map(payload).collect();
        graph.queue = rng.bool().then(|| rng.usize(1..=2));
        graph
    }

    pub fn kind(&self, node: usize) -> Kind {
        self.nodes[node].1
    }

    pub fn assigns_variable(&self) -> bool {
        let sets = |it: &Edge| matches!(it.effect, Some(Effect::Set(_) | Effect::Step));
        let binds = |it| matches!(it, (&(_, Kind::Accept(_)), &Payload::Variable));
        self.edges.iter().any(sets) || self.nodes.iter().zip(&self.payloads).any(binds)
    }

    pub fn outgoing(&self, node: usize) -> Vec<usize> {
        (0..self.edges.len())
            .filter(|&edge| self.edges[edge].source == node)
            .collect()
    }

    pub fn incoming(&self, node: usize) -> Vec<usize> {
        (0..self.edges.len())
            .filter(|&edge| self.edges[edge].target == node)
            .collect()
    }

    /// Node `i` has the id `ni`, and an action has that name too.
    pub fn to_xmi(&self) -> String {
        let mut text = String::from(
            r#"<xmi:XMI xmlns:xmi="x"><uml:Model><packagedElement xmi:type="uml:DataType" xmi:id="t" name="0..2"/>
<packagedElement xmi:type="uml:Signal" name="S1"><ownedAttribute name="v" type="t"/></packagedElement>
<packagedElement xmi:type="uml:Signal" name="S2"><ownedAttribute name="v" type="t"/></packagedElement>
<packagedElement xmi:type="uml:Class" xmi:id="c" name="C">
<ownedAttribute xmi:id="x" name="x"/><ownedAttribute xmi:id="n" name="n"><defaultValue xmi:type="uml:LiteralInteger"/></ownedAttribute>
"#,
        );
        for activity in 0..self.activities {
            writeln!(
                text,
                r#"<ownedBehavior xmi:type="uml:Activity" xmi:id="A{activity}" name="A{activity}">"#
            )
            .unwrap();
            for (id, &(_, kind)) in self
                .nodes
                .iter()
                .enumerate()
                .filter(|it| it.1.0 == activity)
            {
                let value = match self.payloads[id] {
                    Payload::None => String::new(),
                    Payload::Constant(value) => format!("({value})"),
                    Payload::Variable => "(n)".to_owned(),
                };
                let (class, rest) = match kind {
                    Kind::Action => ("OpaqueAction".into(), format!(r#"name="n{id}""#)),
                    Kind::Final => ("ActivityFinalNode".into(), String::new()),
                    Kind::Send(signal) => (
                        "SendSignalAction".into(),
                        format!(r#"name="S{signal}{value}""#),
                    ),
                    Kind::Accept(signal) => (
                        "AcceptEventAction".into(),
                        format!(r#"name="S{signal}{value}""#),
                    ),
                    Kind::After(time) => (
                        "AcceptEventAction".into(),
                        format!(r#"name="after {time}""#),
                    ),
                    Kind::Call(callee) => (
                        "CallBehaviorAction".into(),
                        format!(r#"behavior="A{callee}""#),
                    ),
                    control => (format!("{control:?}Node"), String::new()),
                };
                writeln!(
                    text,
                    r#"<node xmi:type="uml:{class}" xmi:id="n{id}" {rest}/>"#
                )
                .unwrap();
            }
            for edge in self
                .edges
                .iter()
                .filter(|edge| self.nodes[edge.source].0 == activity)
            {
                text += &edge.to_xmi();
            }
            text += "</ownedBehavior>\n";
        }
        text + r#"</packagedElement></uml:Model><Time:clock xmi:id="s" base_Property="x"/></xmi:XMI>"#
    }
}

impl Edge {
    fn to_xmi(self) -> String {
        let guard = match self.test {
            Some(Test::Clock(relation, bound)) => format!("x {relation} {bound}"),
            Some(Test::Variable(relation, value)) => format!("n {relation} {value}"),
            Some(Test::Unknown) => "if it rains".to_owned(),
            Some(Test::Else) => "else".to_owned(),
            None => String::new(),
        };
        let wait = self.wait.map(|wait| match wait {
            Wait::After(least, most) if least == most => format!("x after {least}"),
            Wait::After(least, most) => format!("after {least}..{most}"),
            Wait::When(time) => format!("x when {time}"),
        });
        let effect = self.effect.map(|effect| match effect {
            Effect::Reset => "x = 0".to_owned(),
            Effect::Set(value) => format!("n = {value}"),
            Effect::Step => "n = (n + 1) % 3".to_owned(),
        });
        let name = Vec::from_iter(wait.into_iter().chain(effect)).join(", ");
        let guard = match guard.replace('<', "&lt;") {
            guard if guard.is_empty() => guard,
            guard => format!(r#"<guard xmi:type="uml:OpaqueExpression" body="{guard}"/>"#),
        };
        let Self { source, target, .. } = self;
        format!(
            "<edge xmi:type=\"uml:ControlFlow\" source=\"n{source}\" target=\"n{target}\" name=\"{name}\">{guard}</edge>\n"
        )
    }
}

impl Generator {
    fn add_activity(&mut self, activity: usize) {
        (self.activity, self.budget) = (activity, 1 + 9 / self.graph.activities);
        let first = self.node(Kind::Initial);
        if let Some(last) = self.block(first) {
            let end =
                [Kind::Final, Kind::Final, Kind::FlowFinal, Kind::Action][self.rng.usize(..4)];
            self.append(last, end);
        }
        let of = |graph: &Graph, kind| {
            Vec::from_iter((first..graph.nodes.len()).filter(|&it| graph.kind(it) == kind))
        };
        let (decisions, merges) = (
            of(&self.graph, Kind::Decision),
            of(&self.graph, Kind::Merge),
        );
        // A jump, perhaps into or out of a parallel branch.
        if let Some((&source, &target)) = self.rng.choice(&decisions).zip(self.rng.choice(&merges))
            && self.rng.bool()
        {
            self.edge(source, target);
        }
        decisions
            .into_iter()
            .for_each(|decision| self.guard(decision));
    }

    fn node(&mut self, kind: Kind) -> usize {
        self.graph.nodes.push((self.activity, kind));
        self.graph.nodes.len() - 1
    }

    fn append(&mut self, last: usize, kind: Kind) -> usize {
        let node = self.node(kind);
        self.edge(last, node);
        node
    }

    fn edge(&mut self, source: usize, target: usize) {
        let test = (self.rng.u8(..20) == 0).then(|| self.test());
        let (rng, time) = (&mut self.rng, |rng: &mut Rng| rng.u8(..=MAX));
        let least = time(rng);
        let wait = match rng.u8(..16) {
            0..=2 => Some(Wait::After(least, least)),
            3 => Some(Wait::After(least, rng.u8(least..=MAX))),
            4 => Some(Wait::When(least)),
            _ => None,
        };
        let effect = match rng.u8(..12) {
            0 | 1 => Some(Effect::Reset),
            2 => Some(Effect::Set(rng.u8(..3))),
            3 => Some(Effect::Step),
            _ => None,
        };
        self.graph.edges.push(Edge {
            source,
            target,
            test,
            wait,
            effect,
        });
    }

    fn test(&mut self) -> Test {
        let relation = RELATIONS[self.rng.usize(..RELATIONS.len())];
        match self.rng.u8(..3) {
            0 => Test::Variable(relation, self.rng.u8(..3)),
            _ => Test::Clock(relation, self.rng.u8(..=MAX)),
        }
    }

    fn guard(&mut self, decision: usize) {
        let (edges, style) = (self.graph.outgoing(decision), self.rng.u8(..6));
        for &edge in &edges {
            self.graph.edges[edge].test = match style {
                0 | 1 if Some(&edge) == edges.last() => Some(Test::Else),
                0..=2 => Some(self.test()),
                3 if self.rng.bool() => Some(Test::Unknown),
                _ => self.graph.edges[edge].test,
            };
        }
    }

    /// Some statements after a node. Gives the last node, if tokens go on from it.
    fn block(&mut self, mut last: usize) -> Option<usize> {
        for _ in 0..self.rng.usize(1..=3) {
            self.budget = self.budget.saturating_sub(1);
            last = self.statement(last)?;
        }
        Some(last)
    }

    fn statement(&mut self, last: usize) -> Option<usize> {
        let callee = self.rng.usize(..self.graph.activities);
        let kind = match self.rng.u8(..if self.budget == 0 { 10 } else { 18 }) {
            0..=1 => Kind::Send(self.rng.u8(..3)),
            2..=4 => Kind::Accept(self.rng.u8(..3)),
            5 => Kind::After(self.rng.u8(..=MAX)),
            6 | 7 if callee > self.activity => Kind::Call(callee),
            6..=9 => Kind::Action,
            10..=12 => return self.branches(last, Kind::Decision, Kind::Merge),
            13 | 14 => return self.branches(last, Kind::Fork, Kind::Join),
            15 => return self.branches(last, Kind::Fork, Kind::Merge),
            _ => {
                let head = self.append(last, Kind::Merge);
                let body = self.block(head)?;
                let decision = self.append(body, Kind::Decision);
                self.edge(decision, head);
                return Some(self.append(decision, Kind::Action));
            }
        };
        Some(self.append(last, kind))
    }

    fn branches(&mut self, last: usize, opening: Kind, closing: Kind) -> Option<usize> {
        let (head, mut ends) = (self.append(last, opening), Vec::new());
        for _ in 0..2 + usize::from(self.rng.u8(..5) == 0) {
            match (self.block(head), self.rng.u8(..12)) {
                (Some(end), 0) => _ = self.append(end, Kind::Final),
                (Some(end), 1) => _ = self.append(end, Kind::FlowFinal),
                (end, _) => ends.extend(end),
            }
        }
        let tail = (!ends.is_empty()).then(|| self.node(closing))?;
        ends.into_iter().for_each(|end| self.edge(end, tail));
        Some(tail)
    }
}
