//! `tazo check`.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tazo_frontend::uml::{Diagrams, StateKind};
use tazo_frontend::{Diagnostic, DiagnosticKind, Model, ModelQuery};

use crate::answer::Verdict;
use crate::args::{Format, OutputArgs, OverflowArgs};
use crate::error::{Error, Message, Result};
use crate::status::Status;
use crate::sweep::{self, Constants, SweepArgs};
use crate::{input, output, text};

/// Read and type-check files, and say what is in them
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tazo check models/train-gate.xml models/fddi.xta models/fddi.q")]
pub struct Args {
    /// Models, query files (each after its model), and UML diagrams in PlantUML or XMI
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// For `tazo batch`: a FILE that holds queries, whatever its extension
    #[arg(long, hide = true)]
    query_file: Vec<PathBuf>,
    #[command(flatten)]
    sweep: SweepArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// The JSON document.
#[derive(Serialize, Deserialize)]
pub struct Document {
    pub files: Vec<Contents>,
}

/// What one file holds.
#[derive(Default, Serialize, Deserialize)]
pub struct Contents {
    file: String,
    #[serde(default, skip_serializing_if = "Constants::is_empty")]
    constants: Constants,
    /// By plural noun, in the order shown.
    #[serde(flatten, skip_deserializing)]
    counts: IndexMap<&'static str, usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub formulas: Vec<Listed>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Message>,
    /// The first error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Message>,
}

/// A query of a file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Listed {
    pub formula: String,
    pub line: u32,
    /// Its XPath in an XML file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The result that UPPAAL saved with it, as a manifest would give it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<String>,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut files = Vec::new();
    for constants in sweep::points(&args.sweep.settings)? {
        let mut last_model = None;
        for path in &args.files {
            let mut contents = Contents {
                file: path.display().to_string(),
                constants: constants.clone(),
                ..Contents::default()
            };
            let read = match input::has_extension(path, "q") || args.query_file.contains(path) {
                true => contents.read_queries(path, last_model.as_mut()),
                false => contents.read(path, &mut last_model),
            };
            if let Err(error) = read {
                contents.fail(&error);
            }
            if args.output.format == Format::Text && contents.error.is_none() {
                output::print(contents.summary())?;
            }
            files.push(contents);
        }
    }
    let status = match files.iter().any(|file| file.error.is_some()) {
        true => Status::Invalid,
        false => Status::Success,
    };
    if args.output.format == Format::Json {
        output::print(output::json(&Document { files }))?;
    }
    Ok(status)
}

impl Contents {
    fn read(&mut self, path: &Path, last_model: &mut Option<Model>) -> Result<()> {
        *last_model = None;
        if Diagrams::recognises(path) {
            self.read_diagrams(&Diagrams::load([path])?);
            return Ok(());
        }
        self.read_model(last_model.insert(input::load(
            path,
            &self.constants,
            OverflowArgs::default(),
        )?));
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
        output::note(&warning);
        self.warnings.push(Message::from(&warning));
    }

    fn fail(&mut self, error: &Error) {
        output::note(error);
        self.error.get_or_insert_with(|| error.into());
    }

    fn summary(&self) -> String {
        let counts = self.counts.iter().filter(|(_, count)| **count > 0);
        let counts: Vec<_> = counts
            .map(|(noun, &count)| text::count(count, &singular(noun)))
            .collect();
        let counts = match counts.is_empty() {
            true => "empty".to_owned(),
            false => counts.join(", "),
        };
        format!("{}: {counts}\n", self.constants.label(&self.file))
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
