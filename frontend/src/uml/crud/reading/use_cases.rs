//! Chooses the activities that are use cases, and reads each.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::account::{ActionReading, GuardReading};
use super::actions::Actions;
use super::labels::Labels;
use super::reader::Reader;
use super::remarks::Remarks;
use super::settings::{Settings, Side};
use super::{expand, machines, notes};
use crate::Diagnostic;
use crate::graph::reachable;
use crate::ids::IdSet;
use crate::uml::crud::model::use_case::UseCase;
use crate::uml::model::NodeRef;
use crate::uml::semantics::TokenGame;
use crate::uml::{Diagrams, EdgeId, NodeKind};

/// The activities of some diagrams, read as use cases.
#[derive(Clone, Debug)]
pub struct UseCases<'d> {
    pub(crate) diagrams: &'d Diagrams,
    /// For each activity, whose each lane is.
    sides: Vec<Vec<Side>>,
    pub(crate) actions: HashMap<NodeRef, ActionReading>,
    pub(crate) guards: BTreeMap<(NodeRef, Option<EdgeId>), GuardReading>,
    pub(crate) list: Vec<UseCase>,
    /// The token game of each activity.
    pub(crate) games: Vec<Arc<TokenGame<'d>>>,
    /// The activity that each call runs.
    pub(crate) calls: HashMap<NodeRef, usize>,
    pub(crate) labels: Vec<String>,
    pub(crate) remarks: Remarks,
}

impl<'d> UseCases<'d> {
    /// Finds the objects, events, guards and labels.
    ///
    /// # Errors
    ///
    /// If a lifecycle has no one initial state, or the diagrams are past a limit.
    pub fn new(diagrams: &'d Diagrams, settings: &'d Settings) -> Result<Self, Diagnostic> {
        let (mut reader, mut remarks) = (Reader::new(diagrams, settings), Remarks::default());
        let list = reader.use_cases(&mut remarks)?;
        let mut calls = HashMap::new();
        for (activity, drawn) in diagrams.activities.iter().enumerate() {
            for node in drawn.node_ids() {
                calls.extend(
                    (reader.callee(&drawn[node])).map(|it| (NodeRef { activity, node }, it)),
                );
            }
        }
        Ok(Self {
            diagrams,
            sides: reader.steps.iter().map(|it| it.sides.clone()).collect(),
            actions: reader.actions,
            guards: reader.guards,
            list,
            games: reader.games,
            calls,
            labels: reader.labels,
            remarks,
        })
    }

    /// The name of each use case. An activity that only runs when it is called is none.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|use_case| use_case.name.as_str())
    }

    /// What may not say what its author meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.remarks.warnings
    }

    /// What is not supported, and so keeps any check from passing.
    pub fn doubts(&self) -> &[Diagnostic] {
        &self.remarks.doubts
    }

    pub(crate) fn side(&self, node_ref: NodeRef) -> Side {
        let lane = node_ref.of(self.diagrams).lane;
        lane.map_or(Side::System, |it| self.sides[node_ref.activity][it.index()])
    }
}

impl Reader<'_> {
    /// A use case for each activity that nothing calls or that takes part in navigation.
    fn use_cases(&mut self, remarks: &mut Remarks) -> Result<Vec<UseCase>, Diagnostic> {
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
        let labels = Labels::new(activities, settings);
        let called: HashSet<_> = calls.iter().flatten().collect();
        let stands_alone = |index: &usize| {
            let nodes = activities[*index].nodes.iter();
            let mut post = nodes.flat_map(|node| notes::post(node, settings));
            !called.contains(index)
                || !labels.pre[*index].is_empty()
                || post.any(|item| labels.is_needed(&item))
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
            let actions = Actions::read(self, &involved, remarks)?;
            let mut use_case = expand::expand(self, activity, &actions, remarks)?;
            labels.add_to(&mut use_case, &actions.objects, self, remarks);
            use_cases.push(use_case);
        }
        use_cases.sort_by_key(|use_case| use_case.activity);
        let classes = &self.lifecycles;
        for machine in &self.diagrams.state_machines {
            if !machines::subjects(machine).any(|(class, _)| classes.contains_key(&class)) {
                let message = format!("no object is of the class `{}`", machine.name);
                remarks.warn(&machine.origin, message + ", so this diagram is not used");
            }
        }
        Ok(use_cases)
    }
}
