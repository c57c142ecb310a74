//! What `tazo timed` and `tazo translate timed` share: their input, and answers in its words.

mod answer;
mod times;

use std::path::PathBuf;

use tazo_frontend::uml::timed::{Interleaving, Options, Translation};

pub use self::answer::TimedAnswer;
pub use self::times::{Times, TimesTable};
use crate::error::{Error, Result};
use crate::{diagrams, output};

/// The files of timed activities, and what is asked of them.
#[derive(clap::Args)]
pub struct ActivityArgs {
    /// Activities, in PlantUML or XMI; those that no other calls run side by side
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
    #[arg(long, value_name = "N", default_value_t = Options::default().tokens as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=100))]
    tokens: u8,
    /// Explore independent steps at one instant in every order, however many there are
    #[arg(long)]
    every_order: bool,
}

/// Activities, translated with the formulas of `-q` and then two for each of `measured`.
pub struct Translated {
    pub translation: Translation,
    /// The activities whose [`Times`] are wanted.
    pub measured: Vec<String>,
}

impl ActivityArgs {
    /// Reads and translates the files, and shows the warnings. `None` if they hold no activity.
    pub fn translate(&self) -> Result<Option<Translated>> {
        if let Some(empty) = self.formulas.iter().find(|it| it.trim().is_empty()) {
            return Err(Error::Usage(format!("the query `{empty}` is empty")));
        }
        let diagrams = diagrams::load(&self.files)?;
        if !Translation::is_possible(&diagrams) {
            output::note("nothing to check: the files hold no activity");
            return Ok(None);
        }
        let mut measured = times::independent(&diagrams);
        measured.retain(|_| self.times);
        let mut options = Options::default();
        options.queries = self.formulas.clone();
        (options.queries).extend(measured.iter().flat_map(|name| Times::formulas(name)));
        options.tokens = self.tokens.into();
        if self.every_order {
            options.interleaving = Interleaving::Every;
        }
        let translation = Translation::new(diagrams, &options)?;
        translation.warnings().iter().for_each(output::note);
        Ok(Some(Translated {
            translation,
            measured,
        }))
    }
}
