//! What the use cases of one reading share: token games, calls, labels and lifecycles.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;

use super::account::{ActionReading, GuardReading};
use super::domain::Domain;
use super::phrase::noun_of;
use super::remarks::Remarks;
use super::settings::Settings;
use super::steps::Steps;
use super::{machines, notes};
use crate::uml::crud::model::lifecycle::Lifecycle;
use crate::uml::crud::model::use_case::Literal;
use crate::uml::model::NodeRef;
use crate::uml::semantics::{CallGraph, ImplicitJoin, Rules, TokenGame};
use crate::uml::{Diagrams, EdgeId, Node, StateMachine};
use crate::{Diagnostic, DiagnosticKind};

/// Every guard of a use case is a condition, if only one that can go either way.
const RULES: Rules = Rules {
    implicit_join: ImplicitJoin::ParallelBranches,
    is_condition: |_| true,
};

pub(super) struct Reader<'a> {
    pub diagrams: &'a Diagrams,
    pub settings: &'a Settings,
    pub domain: Arc<Domain<'a>>,
    /// The actions of each activity.
    pub steps: Arc<[Steps<'a>]>,
    /// How each action and each guard is read in the first use case that has it.
    pub actions: HashMap<NodeRef, ActionReading>,
    pub guards: BTreeMap<(NodeRef, Option<EdgeId>), GuardReading>,
    /// The token game of each activity.
    pub games: Vec<Arc<TokenGame<'a>>>,
    /// The labels of the navigation model, as first written.
    pub labels: Vec<String>,
    label_keys: HashMap<String, usize>,
    calls: CallGraph<'a>,
    /// The state diagrams, by the key of their class. The lifecycles have the same keys.
    machines: HashMap<String, Vec<&'a StateMachine>>,
    pub lifecycles: HashMap<String, Arc<Lifecycle>>,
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
            for (class, _) in machines::subjects(machine) {
                machines.entry(class).or_default().push(machine);
            }
        }
        let domain = Domain::new(diagrams, settings);
        let steps = diagrams
            .activities
            .iter()
            .map(|it| Steps::new(it, settings, &domain));
        Self {
            steps: steps.collect(),
            domain: Arc::new(domain),
            actions: HashMap::new(),
            guards: BTreeMap::new(),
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

    /// The activity that a node calls, if it is drawn and has a start.
    pub fn callee(&self, node: &Node) -> Option<usize> {
        (self.calls.callee(node)).filter(|&callee| !self.games[callee].starts.is_empty())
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
        let key = noun_of(class);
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
