//! Chooses the activities that are use cases, and keeps what they share: labels and lifecycles.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::objects::Objects;
use super::phrase::key_of;
use super::remarks::Remarks;
use super::settings::Settings;
use super::{expand, machines, notes};
use crate::graph::reachable;
use crate::ids::IdSet;
use crate::uml::crud::model::lifecycle::Lifecycle;
use crate::uml::crud::model::use_case::{Literal, UseCase};
use crate::uml::semantics::{CallGraph, ImplicitJoin, Rules, TokenGame};
use crate::uml::{Diagrams, Node, NodeKind, StateMachine};
use crate::{Diagnostic, DiagnosticKind};

/// Every guard of a use case is a condition, if only one that can go either way.
const RULES: Rules = Rules {
    implicit_join: ImplicitJoin::ParallelBranches,
    is_condition: |_| true,
};

pub(super) struct Reader<'a> {
    pub diagrams: &'a Diagrams,
    pub settings: &'a Settings,
    /// The token game of each activity.
    pub games: Vec<Arc<TokenGame<'a>>>,
    /// The labels of the navigation model, as first written.
    pub labels: Vec<String>,
    label_keys: HashMap<String, usize>,
    calls: CallGraph<'a>,
    /// The state diagrams, by the key of their class. The lifecycles have the same keys.
    machines: HashMap<String, Vec<&'a StateMachine>>,
    lifecycles: HashMap<String, Arc<Lifecycle>>,
    default: Arc<Lifecycle>,
    /// The nodes and edges of all use cases so far.
    pub expanded: usize,
}

impl<'a> Reader<'a> {
    pub fn new(diagrams: &'a Diagrams, settings: &'a Settings) -> Self {
        let activities = diagrams.activities.iter();
        let games: Vec<_> =
            (activities.map(|it| TokenGame::new(it, RULES)).map(Arc::new)).collect();
        let mut machines = HashMap::<_, Vec<_>>::new();
        for machine in &diagrams.state_machines {
            for class in machines::subjects(machine) {
                machines.entry(class).or_default().push(machine);
            }
        }
        Self {
            machines,
            diagrams,
            settings,
            calls: CallGraph::new(&diagrams.activities),
            games,
            labels: Vec::new(),
            label_keys: HashMap::new(),
            lifecycles: HashMap::new(),
            default: Arc::default(),
            expanded: 0,
        }
    }

    /// A use case for each activity that nothing calls or that takes part in navigation.
    pub fn use_cases(&mut self, remarks: &mut Remarks) -> Result<Vec<UseCase>, Diagnostic> {
        let (activities, settings) = (&self.diagrams.activities, self.settings);
        let mut calls = Vec::new();
        for activity in activities {
            notes::report_misplaced(activity, remarks);
            for node in &activity.nodes {
                match &node.kind {
                    NodeKind::Unsupported { what } => remarks.unsupported(&node.origin, what),
                    NodeKind::Call { activity } if self.callee(node).is_none() => remarks.warn(
                        &node.origin,
                        format!("`{activity}` is not drawn, so this is read as a plain action"),
                    ),
                    _ => {}
                }
            }
            let callees = activity.nodes.iter().filter_map(|node| self.callee(node));
            calls.push(callees.collect::<Vec<_>>());
        }
        let pre = Vec::from_iter(activities.iter().map(|it| notes::pre(it, settings)));
        let needed: HashSet<_> = pre.iter().flatten().map(|item| &item.key).collect();
        let called: HashSet<_> = calls.iter().flatten().collect();
        let stands_alone = |index: &usize| {
            let nodes = activities[*index].nodes.iter();
            let mut post = nodes.flat_map(|node| notes::post(node, settings));
            !called.contains(index)
                || !pre[*index].is_empty()
                || post.any(|item| needed.contains(&item.key))
        };
        let drawn = (0..activities.len()).filter(|&index| !activities[index].nodes.is_empty());
        let (alone, others): (Vec<_>, Vec<_>) = drawn.partition(stands_alone);
        let (mut use_cases, mut covered) = (Vec::new(), IdSet::new(activities.len()));
        // Of activities that only call each other, the first counts.
        for (rank, &activity) in alone.iter().chain(&others).enumerate() {
            if rank >= alone.len() && covered[activity] {
                continue;
            }
            let mut involved = Vec::new();
            reachable(activities.len(), [activity], |it, stack| {
                involved.push(it);
                covered.insert(it);
                stack.extend(calls[it].iter().rev());
            });
            if self.games[activity].starts.is_empty() {
                let activity = &activities[activity];
                let message = format!("`{}` has no initial node", activity.name);
                remarks.doubt(&activity.origin, message);
            }
            let objects = Objects::read(self, &involved, remarks)?;
            use_cases.push(expand::expand(self, activity, objects, remarks)?);
        }
        use_cases.sort_by_key(|use_case| use_case.activity);
        let classes = &self.lifecycles;
        for machine in &self.diagrams.state_machines {
            if !machines::subjects(machine).any(|class| classes.contains_key(&class)) {
                let message = format!("no object is of the class `{}`", machine.name);
                remarks.warn(&machine.origin, message + ", so this diagram is not used");
            }
        }
        Ok(use_cases)
    }

    /// The activity that a node calls, if it is drawn and has a start.
    pub fn callee(&self, node: &Node) -> Option<usize> {
        (self.calls.callee(node)).filter(|&callee| !self.games[callee].starts.is_empty())
    }

    /// Whether only its name says what a node does.
    pub fn is_plain_action(&self, node: &Node) -> bool {
        matches!(node.kind, NodeKind::Action | NodeKind::Call { .. }) && self.callee(node).is_none()
    }

    pub fn literal(&mut self, item: &notes::Item) -> Literal {
        let label = *self.label_keys.entry_ref(&item.key).or_insert_with(|| {
            self.labels.push(item.text.clone());
            self.labels.len() - 1
        });
        let held = item.held;
        Literal { label, held }
    }

    pub fn lifecycle(
        &mut self,
        class: &str,
        remarks: &mut Remarks,
    ) -> Result<Arc<Lifecycle>, Diagnostic> {
        let key = key_of(class);
        if let Some(known) = self.lifecycles.get(&key) {
            return Ok(known.clone());
        }
        let mut drawn = None;
        for machine in self.machines.get(&key).into_iter().flatten() {
            match machines::read(machine, self.settings, remarks)? {
                Some(_) if drawn.is_some() => {
                    let message = format!("`{class}` has a lifecycle already");
                    return Err(machine.origin.diagnostic(DiagnosticKind::Invalid, message));
                }
                Some(lifecycle) => drawn = Some(Arc::new(lifecycle)),
                None => {}
            }
        }
        let lifecycle = drawn.unwrap_or_else(|| self.default.clone());
        self.lifecycles.insert(key, lifecycle.clone());
        Ok(lifecycle)
    }
}
