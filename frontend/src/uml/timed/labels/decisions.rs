//! The guards of a decision that tests the value of an object.

use hashbrown::HashSet;

use crate::uml::model::{NodeRef, Operation};
use crate::uml::timed::processes::objects::ObjectFlows;
use crate::uml::timed::slot::Slot;
use crate::uml::timed::text::syntax::{Clause, Expr, Name, expression, loosely};
use crate::uml::{Activity, NodeId, NodeKind};

/// A guard may call the value by this name.
const INPUT: &str = "decisionInput";

/// How many nodes back a guard may find a name for the value.
const REACH: usize = 8;

/// The value that a decision tests, with the names that its guards may have for it.
pub(super) struct Tested<'d> {
    value: Expr,
    names: Vec<&'d str>,
}

impl<'d> Tested<'d> {
    /// The value is also known by the pins and object nodes that it has come through.
    pub fn at(at: NodeRef, activity: &'d Activity, objects: &ObjectFlows) -> Option<Self> {
        let (inlet, mut names) = (objects.tested(at.node)?, vec![INPUT]);
        let before = |node: NodeId| objects.inlets(node).iter().flat_map(|it| it.edges.clone());
        let mut edges = objects.inlets(at.node)[inlet].edges.clone();
        for _ in 0..REACH {
            let mut sources = HashSet::new();
            for edge in std::mem::take(&mut edges)
                .into_iter()
                .map(|it| &activity[it])
            {
                let source = &activity[edge.source];
                names.extend(edge.pins[0].map(|pin| source.pins[pin].name.as_str()));
                if matches!(source.kind, NodeKind::Object { .. }) {
                    names.push(&source.name);
                }
                if !source.kind.is_action() && sources.insert(edge.source) {
                    edges.extend(before(edge.source));
                }
            }
        }
        let value = match activity[at.node].operation {
            Some(Operation::Other(_)) => Expr::Unknown,
            _ => Expr::Slot(Slot::Inlet(at, inlet)),
        };
        Some(Self { value, names })
    }

    /// An expression, with the value in place of its names.
    pub fn within(&self, expr: Expr) -> Expr {
        let is_meant = |name: &Name| name.word().is_some_and(|it| self.names.contains(&it));
        expr.substituted(&is_meant, &self.value)
    }

    /// Reads a guard that is a value, such as `7`, or the end of a comparison, such as `> 7`, as a
    /// test of the value. `yes` and `no` are truth values unless they are among the `strings`.
    pub fn guard(&self, clause: Clause, text: &str, strings: &HashSet<&str>) -> Clause {
        let equals = |value| Clause::Test(Expr::binary("==", self.value.clone(), value));
        match clause {
            Clause::Test(Expr::Name(_))
                if let Some(is_yes) = answer(text).filter(|_| !strings.contains(text)) =>
            {
                equals(Expr::Truth(is_yes))
            }
            Clause::Test(test) => match self.within(test) {
                test @ Expr::Truth(_) => equals(test),
                test if test.is_logical() || test == self.value => Clause::Test(test),
                value => equals(value),
            },
            Clause::Prose => match expression(&format!("{INPUT} {text}")) {
                Some(test) if test.is_logical() => Clause::Test(self.within(test)),
                _ => Clause::Prose,
            },
            Clause::Assign(name, value) => Clause::Assign(name, self.within(value)),
            wait @ Clause::Wait(_) => wait,
        }
    }
}

/// Whether a branch's label affirms or denies a question.
pub(super) fn answer(label: &str) -> Option<bool> {
    let is_operation =
        label.starts_with(['!', '-']) || label.contains("++") || label.contains("--");
    match loosely(label).as_str() {
        // `n++` and `!y` are about variables.
        "y" | "n" if is_operation => None,
        "yes" | "y" | "true" | "oui" | "ja" | "si" | "sí" | "sim" | "tak" | "да" | "是"
        | "はい" => Some(true),
        "no" | "n" | "false" | "non" | "nein" | "nee" | "não" | "nie" | "нет" | "否" | "いいえ"
        | "ng" => Some(false),
        _ => None,
    }
}

/// The strings and enumeration literals that the actions and pins of some activities give.
pub(super) fn strings(activities: &[Activity]) -> HashSet<&str> {
    let mut found = HashSet::new();
    for node in activities.iter().flat_map(|it| &it.nodes) {
        found.extend(node.pins.iter().filter_map(|pin| pin.value.as_deref()));
        if let Some(Operation::Value(text)) = &node.operation {
            found.insert(text);
        }
    }
    let quoted = found.into_iter();
    quoted
        .filter_map(|it| it.strip_prefix('"')?.strip_suffix('"'))
        .collect()
}
