//! What files hold, and what is wrong with them, as `tazo check` tells it.

use std::fmt;
use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tazo_frontend::uml::{Diagrams, StateKind};
use tazo_frontend::{Diagnostic, DiagnosticKind, Model, ModelQuery};
use tazo_support::{file, text};

use crate::error::{Error, Result};
use crate::message::Message;
use crate::sweep::Constants;
use crate::verdict::Verdict;

/// Reads files in turn, and checks each query file against the model before it.
#[derive(Debug, Default)]
pub struct Reader {
    constants: Constants,
    last_model: Option<Model>,
}

impl Reader {
    /// A reader that overrides these constants in each model.
    pub fn new(constants: Constants) -> Self {
        Self {
            constants,
            last_model: None,
        }
    }

    /// Reads a model, UML diagrams, or queries if the name ends in `.q` or `holds_queries` says so.
    pub fn read(&mut self, path: &Path, holds_queries: bool) -> Contents {
        let mut contents = Contents {
            file: path.display().to_string(),
            constants: self.constants.clone(),
            ..Contents::default()
        };
        let read = match holds_queries || file::has_extension(path, "q") {
            true => contents.read_queries(path, self.last_model.as_mut()),
            false => contents.read(path, &mut self.last_model),
        };
        if let Err(error) = read {
            contents.fail(&error);
        }
        contents
    }
}

/// What one file holds.
#[derive(Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contents {
    /// The file's name as it was given.
    pub file: String,
    /// The constants that were overridden.
    #[serde(default, skip_serializing_if = "Constants::is_empty")]
    pub constants: Constants,
    /// How many there are of each thing, by plural noun.
    #[serde(flatten, skip_deserializing)]
    pub counts: IndexMap<&'static str, usize>,
    /// The queries in the file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub formulas: Vec<Listed>,
    /// What may not say what its author meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Message>,
    /// The first error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Message>,
    /// Each warning and error in full, with its source line.
    #[serde(skip)]
    pub diagnostics: Vec<String>,
}

/// A query of a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listed {
    /// The query as it is written.
    pub formula: String,
    /// The line that the query starts on, from 1.
    pub line: u32,
    /// The query's XPath in an XML file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The result that UPPAAL saved with the query, as a manifest would give it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<String>,
}

impl Contents {
    fn read(&mut self, path: &Path, last_model: &mut Option<Model>) -> Result<()> {
        *last_model = None;
        if Diagrams::recognises(path) {
            self.read_diagrams(&Diagrams::load([path])?);
            return Ok(());
        }
        self.read_model(last_model.insert(self.constants.loader(None).load(path)?));
        Ok(())
    }

    fn read_model(&mut self, model: &mut Model) {
        let counts = model.counts();
        self.counts.extend([
            ("templates", counts.templates),
            ("processes", counts.processes),
            ("locations", counts.locations),
            ("edges", counts.edges),
            ("clocks", counts.clocks),
            ("variables", counts.variables),
            ("channels", counts.channels),
            ("vectors", counts.vectors),
        ]);
        for warning in model.warnings() {
            self.warn(warning);
        }
        // A stale query does not keep the model from being checked with others.
        for diagnostic in self.list(model.own_queries()) {
            self.warn(&diagnostic);
        }
        model.wrap_warning(None).inspect(|it| self.warn(it));
    }

    fn read_diagrams(&mut self, diagrams: &Diagrams) {
        let activities = || diagrams.activities.iter();
        let nodes = || {
            activities()
                .flat_map(|activity| &activity.nodes)
                .filter(|node| !node.implicit)
        };
        let edges = activities().flat_map(|activity| &activity.edges);
        let machines = || diagrams.state_machines.iter();
        let states = machines().flat_map(|machine| &machine.states);
        self.counts.extend([
            ("activities", activities().count()),
            ("activity_nodes", nodes().count()),
            ("activity_edges", edges.count() + diagrams.dangling_edges),
            (
                "actions",
                nodes().filter(|node| node.kind.is_action()).count(),
            ),
            (
                "lanes",
                activities().map(|activity| activity.lanes.len()).sum(),
            ),
            ("classes", diagrams.classes.len()),
            ("state_machines", machines().count()),
            (
                "states",
                states
                    .filter(|state| state.kind == StateKind::State)
                    .count(),
            ),
            (
                "transitions",
                machines().map(|machine| machine.transitions.len()).sum(),
            ),
        ]);
        for warning in &diagrams.warnings {
            self.warn(warning);
        }
    }

    fn read_queries(&mut self, path: &Path, model: Option<&mut Model>) -> Result<()> {
        let message = "a query file is checked against the model before it, and none was read";
        let model = model.ok_or_else(|| Error::in_file(path, None, message))?;
        for diagnostic in self.list(model.load_queries(path)?) {
            match diagnostic.kind {
                DiagnosticKind::Unsupported => self.warn(&diagnostic),
                _ => self.fail(&diagnostic.into()),
            }
        }
        Ok(())
    }

    /// Returns what is wrong with the queries.
    fn list(&mut self, queries: Vec<ModelQuery>) -> Vec<Diagnostic> {
        self.counts.insert("queries", queries.len());
        self.formulas = queries.iter().map(Listed::from).collect();
        let faults = queries.into_iter().filter_map(|query| query.query.err());
        faults.collect()
    }

    fn warn(&mut self, diagnostic: &Diagnostic) {
        let mut warning = diagnostic.clone();
        warning.kind = DiagnosticKind::Warning;
        self.diagnostics.push(warning.to_string());
        self.warnings.push(Message::from(&warning));
    }

    fn fail(&mut self, error: &Error) {
        self.diagnostics.push(error.to_string());
        self.error.get_or_insert_with(|| error.into());
    }
}

impl fmt::Display for Contents {
    /// The name of the file and its counts, on one line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.counts.iter().filter(|(_, count)| **count > 0);
        let counts: Vec<_> = counts
            .map(|(noun, &count)| text::count(count, &singular(noun)))
            .collect();
        let counts = match counts.is_empty() {
            true => "empty".to_owned(),
            false => counts.join(", "),
        };
        writeln!(f, "{}: {counts}", self.constants.label(&self.file))
    }
}

/// The noun for one of what a JSON field counts.
fn singular(field: &str) -> String {
    let endings = [("sses", "ss"), ("ies", "y"), ("s", "")];
    let noun = (endings.iter())
        .find_map(|(plural, singular)| Some(field.strip_suffix(plural)?.to_owned() + singular));
    noun.as_deref().unwrap_or(field).replace('_', " ")
}

impl From<&ModelQuery> for Listed {
    fn from(query: &ModelQuery) -> Self {
        let saved = query.saved.as_ref().and_then(|saved| {
            let verdict = || Some(Verdict::of(saved.satisfied?).name().to_owned());
            let value = saved
                .value
                .clone()
                .filter(|_| saved.satisfied == Some(true));
            value.or_else(verdict)
        });
        Self {
            formula: query.text.clone(),
            line: query.position.line,
            path: query.path.clone(),
            saved,
        }
    }
}
