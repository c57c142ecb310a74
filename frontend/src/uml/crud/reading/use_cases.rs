//! The public result of reading diagrams as use cases.

use std::sync::Arc;

use hashbrown::HashMap;

use super::reader::Reader;
use super::remarks::Remarks;
use super::settings::{Settings, Side};
use crate::Diagnostic;
use crate::uml::Diagrams;
use crate::uml::crud::model::use_case::UseCase;
use crate::uml::model::NodeRef;
use crate::uml::semantics::TokenGame;

/// The activities of some diagrams, read as use cases.
#[derive(Clone, Debug)]
pub struct UseCases<'d> {
    pub(crate) diagrams: &'d Diagrams,
    pub(crate) settings: &'d Settings,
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
            settings,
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
        let activity = &self.diagrams.activities[node_ref.activity];
        let lane = activity[node_ref.node].lane;
        lane.map_or(Side::System, |it| self.settings.side(&activity[it].name))
    }
}
