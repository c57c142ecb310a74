//! The UML files of a command, and what is asked of them.

use std::path::PathBuf;

use tazo_analysis::crud::Settings;
use tazo_analysis::timed::{Activities, Request};
use tazo_analysis::{Diagrams, Result};

use crate::output;

/// The files of use cases, and the words to read them with.
#[derive(clap::Args)]
pub struct UseCaseArgs {
    /// Activity, state and class diagrams: PlantUML, XMI, draw.io, StarUML or Astah; FILE#ACTIVITY picks one activity
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// More verbs, guard phrases and lane names, in TOML
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

impl UseCaseArgs {
    /// All the files that [`load`](Self::load) reads.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files
            .iter()
            .map(Diagrams::file_of)
            .chain(self.settings.clone())
    }

    pub fn load(&self) -> Result<(Diagrams, Settings)> {
        let settings = self.settings.as_ref().map(Settings::load).transpose()?;
        Ok((load(&self.files)?, settings.unwrap_or_default()))
    }
}

/// Reads files, and shows the readers' warnings.
fn load(files: &[PathBuf]) -> Result<Diagrams> {
    let diagrams = Diagrams::load(files)?;
    output::warn_of(&diagrams.warnings);
    Ok(diagrams)
}

/// The files of timed activities, and what is asked of them.
#[derive(clap::Args)]
pub struct ActivityArgs {
    /// Activities (PlantUML, XMI, draw.io, StarUML or Astah); those that no other calls run side by side; FILE#ACTIVITY picks one
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A query in the diagram's names, such as 'A<> Machine.final'; may be repeated
    #[arg(short = 'q', long = "query", value_name = "FORMULA")]
    #[arg(allow_hyphen_values = true)]
    pub formulas: Vec<String>,
    /// Find the earliest and the latest time at which each activity ends
    #[arg(long)]
    times: bool,
    /// Room for tokens in a branch that is started again while it runs
    #[arg(long, value_name = "N", default_value_t = Request::default().tokens)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=i64::from(Request::MAX_TOKENS)))]
    tokens: u8,
    /// Explore independent steps at one instant in every order, however many there are
    #[arg(long)]
    every_order: bool,
    #[command(flatten)]
    queue: QueueArgs,
}

/// How signals travel between activities.
#[derive(clap::Args)]
pub struct QueueArgs {
    /// Signals wait in queues of this length, and a send never waits [default: it waits for its receiver]
    #[arg(long = "queue", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=i64::from(Request::MAX_QUEUE)))]
    pub length: Option<u8>,
}

impl ActivityArgs {
    /// All the files that [`translate`](Self::translate) reads.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(Diagrams::file_of)
    }

    /// Reads and translates the files, and shows the warnings.
    pub fn translate(&self) -> Result<Activities> {
        let mut request = Request::default();
        request.formulas.clone_from(&self.formulas);
        (request.times, request.tokens) = (self.times, self.tokens);
        (request.every_order, request.queue) = (self.every_order, self.queue.length);
        let activities = Activities::new(load(&self.files)?, &request)?;
        match activities.translation() {
            Some(translation) => translation.warnings().iter().for_each(output::note),
            None => output::note("nothing to check: the files hold no activity"),
        }
        Ok(activities)
    }
}
