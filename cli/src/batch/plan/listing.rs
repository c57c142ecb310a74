//! Asking models for their own queries. Even reading a model is left to a worker, as a bad one
//! must cost only its own row.

use std::ffi::OsString;
use std::path::Path;

use crate::answer::{Answer, Verdict};
use crate::batch::manifest::same_formula;
use crate::batch::supervise::Limits;
use crate::batch::worker;
use crate::commands::check::{Document, Listed};
use crate::input;

/// Reading gets at least this long, however short the rows' time limit.
const LEAST_SECONDS: f64 = 60.0;

/// A model's queries.
#[derive(Default)]
pub struct Listing {
    /// In the model's file.
    pub own: Vec<Listed>,
    /// In the `.q` file beside it.
    pub paired: Vec<Listed>,
}

impl Listing {
    /// Fails with the answer for the model's one row.
    pub fn of(model: &Path, limits: Limits) -> Result<Self, Box<Answer>> {
        let mut arguments: Vec<OsString> = ["check", "--format=json", "--"].map(Into::into).into();
        arguments.push(model.into());
        arguments.extend(input::paired_queries(model).map(Into::into));
        let limits = Limits {
            seconds: limits.seconds.max(LEAST_SECONDS),
            ..limits
        };
        let (document, _): (Document, _) = worker::command(arguments, limits)?;
        let mut lists = document.files.into_iter().map(|file| match file.error {
            // A faulty query is listed, and gets its own row.
            Some(error) if file.formulas.is_empty() => Err(error.message),
            _ => Ok(file.formulas),
        });
        let mut next = || {
            let list = lists.next().unwrap_or(Ok(Vec::new()));
            list.map_err(|reason| Answer::without_search("", Verdict::Error, &reason).into())
        };
        let own: Result<_, Box<Answer>> = next();
        Ok(Self {
            own: own?,
            paired: next()?,
        })
    }

    /// A `.q` file replaces the model's queries, as in UPPAAL, but no saved result is dropped.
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
