//! All the assignments and tests of the labels, wherever they stand.

use hashbrown::{HashMap, HashSet};

use crate::uml::model::NodeRef;
use crate::uml::timed::labels::label::{Label, Labels};
use crate::uml::timed::labels::term::{Holder, Term};
use crate::uml::timed::slot::Slot;
use crate::uml::{Activity, NodeId};

pub(super) struct Assignment {
    pub target: Holder,
    pub value: Term,
    pub at: NodeRef,
}

#[derive(Default)]
pub(super) struct Facts {
    pub assignments: Vec<Assignment>,
    pub tests: Vec<(Term, NodeRef)>,
}

impl Facts {
    pub fn new(activities: &[Activity], labels: &[Labels]) -> Self {
        let mut facts = Self::default();
        for (index, (activity, labels)) in activities.iter().zip(labels).enumerate() {
            let edges = activity.edges.iter().map(|it| it.source).zip(&labels.edges);
            let nodes = (0..).map(NodeId::new).zip(&labels.nodes);
            for (node, label) in nodes.chain(edges) {
                facts.add(label, NodeRef::new(index, node));
            }
        }
        facts
    }

    fn add(&mut self, label: &Label, at: NodeRef) {
        let mut assign = |target, value: &Term| {
            let value = value.clone();
            self.assignments.push(Assignment { target, value, at });
        };
        for effect in label.assignments() {
            assign(Holder::Symbol(effect.symbol), &effect.value.term);
        }
        for (slot, value) in &label.transfers {
            value
                .iter()
                .for_each(|it| assign(Holder::Slot(*slot), &it.term));
        }
        for used in &label.signals {
            for (position, value) in used.values.iter().enumerate() {
                let slot = Holder::Slot(Slot::Signal(used.signal, position));
                match value {
                    Some(value) if used.sends => assign(slot, &value.term),
                    Some(value) => {
                        let test = Term::binary("==", Term::Held(slot), value.term.clone());
                        self.tests.push((test, at));
                    }
                    None => {}
                }
            }
        }
        let tests = label.tests.iter().flat_map(|it| it.data());
        self.tests.extend(tests.map(|it| (it.term.clone(), at)));
    }

    /// Each operation of two operands, with where it stands.
    pub fn operations(&self) -> Vec<(&'static str, [&Term; 2], NodeRef)> {
        let mut found = Vec::new();
        let assigned = self.assignments.iter().map(|it| (&it.value, it.at));
        for (term, at) in assigned.chain(self.tests.iter().map(|it| (&it.0, it.1))) {
            term.walk(&mut |part| {
                if let Term::Binary(operator, left, right) = part {
                    found.push((*operator, [&**left, &**right], at));
                }
            });
        }
        found
    }

    /// Some holders, and all that take values from them.
    pub fn downstream(&self, holders: impl IntoIterator<Item = Holder>) -> HashSet<Holder> {
        self.closure(holders, |source, target| (source, target))
    }

    /// Some holders, and all that they take values from.
    pub fn upstream(&self, holders: impl IntoIterator<Item = Holder>) -> HashSet<Holder> {
        self.closure(holders, |source, target| (target, source))
    }

    fn closure(
        &self,
        holders: impl IntoIterator<Item = Holder>,
        link: fn(Holder, Holder) -> (Holder, Holder),
    ) -> HashSet<Holder> {
        let mut next = HashMap::<_, Vec<_>>::new();
        for Assignment { target, value, .. } in &self.assignments {
            for (from, to) in value.holders().into_iter().map(|it| link(it, *target)) {
                next.entry(from).or_default().push(to);
            }
        }
        let (mut reached, mut ahead) = (HashSet::new(), Vec::from_iter(holders));
        while let Some(holder) = ahead.pop() {
            if reached.insert(holder) {
                ahead.extend(next.remove(&holder).unwrap_or_default());
            }
        }
        reached
    }
}
