//! Asking models for their own queries. Even reading a model is left to a worker, as a bad one
//! must cost only its own row.

use std::ffi::OsString;

use super::ModelFiles;
use crate::answer::{Answer, Stop, Verdict};
use crate::batch::manifest::same_formula;
use crate::batch::supervise::Limits;
use crate::batch::worker;
use crate::commands::check::{Contents, Document, Listed};
use crate::interrupt;

/// Reading gets at least this long, however short the rows' time limit.
const LEAST_SECONDS: f64 = 60.0;

/// A model's queries.
#[derive(Default)]
pub struct Listing {
    /// In the model's file.
    pub own: Vec<Listed>,
    /// In its query file.
    pub paired: Vec<Listed>,
}

impl Listing {
    /// For each model its listing, or the answer for its one row. They share a process, which
    /// costs more than reading a small model; if it fails, each gets its own.
    pub fn of_all(models: &[&ModelFiles], limits: Limits) -> Vec<Result<Self, Box<Answer>>> {
        let mut arguments: Vec<OsString> = ["check", "--format=json"].map(Into::into).into();
        for queries in models.iter().filter_map(|model| model.queries.as_deref()) {
            arguments.push(
                ["--query-file=".as_ref(), queries.as_os_str()]
                    .into_iter()
                    .collect(),
            );
        }
        arguments.push("--".into());
        for model in models {
            arguments.extend(
                [&model.path]
                    .into_iter()
                    .chain(&model.queries)
                    .map(Into::into),
            );
        }
        let limits = Limits {
            seconds: limits.seconds.max(LEAST_SECONDS),
            ..limits
        };
        match worker::command::<Document>(arguments, limits) {
            _ if interrupt::requested() => {
                let interrupted = |_| Err(Answer::stopped(Stop::Interrupted).into());
                models.iter().map(interrupted).collect()
            }
            Ok(document) => {
                let mut files = document.files.into_iter();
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
            Err(_) => (models.chunks(1).flat_map(|one| Self::of_all(one, limits))).collect(),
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
