//! Options, which Python gives in the spellings of the command line.

use std::collections::BTreeMap;
use std::path::Path;

use pyo3::prelude::*;
use tazo_analysis::spelling::{
    Keyword, parse_reductions, parse_seconds, parse_size, parse_threads,
};
use tazo_analysis::sweep::{self, Setting};
use tazo_analysis::{Error, Loader, Options, Overflow, Result};

/// Reads an argument, or fails with its name and the parser's hint.
pub fn parsed<T>(name: &str, text: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<T> {
    parse(text).map_err(|hint| Error::Usage(format!("invalid value `{text}` for {name}: {hint}")))
}

/// The options of a search that are given, by name.
#[derive(FromPyObject)]
pub struct Search(BTreeMap<String, String>);

impl Search {
    /// The file to write a certificate to.
    pub fn certificate(&self) -> Option<&Path> {
        self.0.get("certificate").map(Path::new)
    }

    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        for (name, text) in &self.0 {
            match name.as_str() {
                "threads" => options.threads = parsed(name, text, parse_threads)?.get(),
                "order" => options.order = parsed(name, text, Keyword::parse)?,
                "reduce" => options.reductions = parsed(name, text, parse_reductions)?,
                "trace" => options.trace = Some(parsed(name, text, Keyword::parse)?),
                "time_limit" => options.time_limit = Some(parsed(name, text, parse_seconds)?),
                "query_time_limit" => {
                    options.query_time_limit = Some(parsed(name, text, parse_seconds)?)
                }
                "memory_limit" => options.memory_limit = Some(parsed(name, text, parse_size)?),
                "checkpoint" => options.checkpoint = Some(text.into()),
                "certificate" => {}
                "seed" => options.seed = parsed(name, text, parse_number)?,
                _ => return Err(Error::Usage(format!("a search has no option {name}"))),
            }
        }
        Ok(options)
    }
}

/// A whole number that is not negative.
pub fn parse_number<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let number = text.parse::<u64>().ok();
    let number = number.ok_or("give a whole number from 0 to 2**64 - 1")?;
    T::try_from(number).map_err(|_| "that is too large".to_owned())
}

/// How automata are read: settings such as `N=5`, and the rule for overflow.
#[derive(FromPyObject)]
pub struct Reading(Vec<String>, Option<String>);

impl Reading {
    pub fn settings(&self) -> Result<Vec<Setting>> {
        (self.0.iter().map(|text| parsed("set", text, str::parse))).collect()
    }

    pub fn overflow(&self) -> Result<Option<Overflow>> {
        let rule = |text| parsed("overflow", text, Keyword::parse);
        self.1.as_deref().map(rule).transpose()
    }

    pub fn loader(&self) -> Result<Loader> {
        match &sweep::points(&self.settings()?)?[..] {
            [constants] => Ok(constants.loader(self.overflow()?)),
            _ => Err(Error::Usage(
                "a model takes one value for each constant".to_owned(),
            )),
        }
    }
}
