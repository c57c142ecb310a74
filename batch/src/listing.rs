//! Asking models for their own queries. Even reading a model is left to a worker, as a bad one
//! must cost only its own row.

use std::path::PathBuf;

use tazo_analysis::contents::{Contents, Listed};
use tazo_analysis::{Answer, Stop, Verdict};

use crate::input::manifest::same_formula;
use crate::process::{Launcher, Limits};

/// Reading gets at least this long, however short the rows' time limit.
const LEAST_SECONDS: f64 = 60.0;

/// A model of the batch.
pub struct ModelFiles {
    pub path: PathBuf,
    /// The model's name in its rows.
    pub name: String,
    /// The model's query file, if it has one.
    pub queries: Option<PathBuf>,
}

/// A model's queries.
#[derive(Default)]
pub struct Listing {
    /// The queries in the model's file.
    pub own: Vec<Listed>,
    /// The queries in the model's query file.
    pub paired: Vec<Listed>,
}

impl Listing {
    /// For each model its listing, or the answer for its one row. They share a process, which
    /// costs more than reading a small model; if it fails, each gets its own.
    pub fn of_all(
        launcher: Launcher<'_>,
        models: &[&ModelFiles],
        limits: Limits,
    ) -> Vec<Result<Self, Box<Answer>>> {
        let files = models.iter().flat_map(|model| {
            let queries = model.queries.iter().map(|path| (path.into(), true));
            [((&model.path).into(), false)].into_iter().chain(queries)
        });
        let limits = Limits {
            seconds: limits.seconds.max(LEAST_SECONDS),
            ..limits
        };
        match launcher.read(files.collect(), limits) {
            _ if launcher.is_interrupted() => {
                let interrupted = |_| Err(Answer::stopped(Stop::Interrupted).into());
                models.iter().map(interrupted).collect()
            }
            Ok(files) => {
                let mut files = files.into_iter();
                let listing = |model: &&ModelFiles| {
                    let own = formulas(files.next());
                    let paired = formulas(model.queries.as_ref().and_then(|_| files.next()));
                    Ok(Self {
                        own: own?,
                        paired: paired?,
                    })
                };
                models.iter().map(listing).collect()
            }
            Err(answer) if models.len() == 1 => vec![Err(answer)],
            Err(_) => (models
                .chunks(1)
                .flat_map(|one| Self::of_all(launcher, one, limits)))
            .collect(),
        }
    }

    /// A query file replaces the model's queries, as in UPPAAL, but no saved result is dropped:
    /// those of the model's queries that have one come last.
    pub fn queries(&self) -> Vec<Listed> {
        if self.paired.is_empty() {
            return self.own.clone();
        }
        let mut queries = self.paired.clone();
        for own in self.own.iter().filter(|own| own.saved.is_some()) {
            let mut same = queries.iter_mut();
            match same.find(|query| same_formula(&query.formula, &own.formula)) {
                Some(query) => query.saved.clone_from(&own.saved),
                None => queries.push(own.clone()),
            }
        }
        queries
    }
}

fn formulas(file: Option<Contents>) -> Result<Vec<Listed>, Box<Answer>> {
    let file = file.unwrap_or_default();
    match file.error {
        // A faulty query is listed, and gets its own row.
        Some(error) if file.formulas.is_empty() => {
            Err(Answer::without_search("", Verdict::Error, &error.message).into())
        }
        _ => Ok(file.formulas),
    }
}
