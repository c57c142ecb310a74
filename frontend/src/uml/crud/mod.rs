//! Checks that use cases keep to the lifecycles of the objects that they create, read, update and
//! delete.
//!
//! ```
//! use tazo_frontend::uml::crud::{Settings, UseCases};
//! use tazo_frontend::uml::{Diagrams, FindingKind};
//!
//! let text = "@startuml\nstart\n:get member;\n:update member;\nstop\n@enduml";
//! let (diagrams, settings) = (Diagrams::parse("rename.puml", text)?, Settings::default());
//! let outcome = UseCases::new(&diagrams, &settings)?.check(&Default::default());
//! assert_eq!(outcome.findings[0].kind, FindingKind::Violation);
//! assert!(outcome.findings[0].message.contains("the read on line 3 may find nothing"));
//! # Ok::<(), tazo_frontend::Diagnostic>(())
//! ```

mod automata;
mod check;
mod condition;
mod coverage;
mod lifecycle;
mod reading;
mod storyboard;
mod use_case;

use std::sync::Arc;

use hashbrown::HashMap;
use tazo_checker::Options;

pub use coverage::{Action, Reading, Usage};
pub use lifecycle::Event;
pub use reading::Settings;
pub use storyboard::{Choice, Destination, Entry, Form, Label, Screen, Storyboard};

use super::semantics::TokenGame;
use super::{Diagrams, Finding};
use crate::Diagnostic;
use reading::{Reader, Remarks};
use use_case::{Place, UseCase};

/// The activities of some diagrams, read as use cases.
#[derive(Clone, Debug)]
pub struct UseCases<'d> {
    diagrams: &'d Diagrams,
    settings: &'d Settings,
    list: Vec<UseCase>,
    /// For each activity.
    games: Vec<Arc<TokenGame<'d>>>,
    /// The activity that each call runs.
    calls: HashMap<Place, usize>,
    labels: Vec<String>,
    remarks: Remarks,
}

/// What a check finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// In the order of the diagrams, once for each node and kind.
    pub findings: Vec<Finding>,
    /// What could not be understood or decided. With any, there may be more findings.
    pub doubts: Vec<Diagnostic>,
}

/// Whose lane a node lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    User,
    Interaction,
    System,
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
                calls
                    .extend((reader.callee(&drawn[node])).map(|it| (Place { activity, node }, it)));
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

    /// Looks for every defect. Of the options, only the threads, limits and progress count.
    pub fn check(&self, options: &Options) -> Outcome {
        check::check(self, options)
    }

    /// The whole network and its queries, as a UPPAAL model.
    pub fn to_xml(&self) -> String {
        automata::export(&self.list, &self.labels, self.diagrams).to_xml()
    }

    fn side(&self, place: Place) -> Side {
        let activity = &self.diagrams.activities[place.activity];
        let lane = activity[place.node].lane;
        lane.map_or(Side::System, |it| self.settings.side(&activity[it].name))
    }
}
