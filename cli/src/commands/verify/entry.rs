//! An answer, as `tazo verify` reports it.

use std::fmt;

use serde::Serialize;
use tazo_analysis::Answer;
use tazo_analysis::sweep::Constants;

/// An answer at one point of a sweep.
#[derive(Serialize)]
pub struct Entry {
    /// Among all the queries, from 1, if only some were chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<usize>,
    #[serde(flatten)]
    pub answer: Answer,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub advice: Vec<String>,
    #[serde(skip_serializing_if = "Constants::is_empty")]
    pub constants: Constants,
}

impl Entry {
    /// An answer that is not of one query.
    pub fn new(answer: Answer, constants: &Constants) -> Self {
        Self {
            number: None,
            answer,
            advice: Vec::new(),
            constants: constants.clone(),
        }
    }

    pub fn omit_trace(&mut self) {
        self.answer.omit_trace();
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.answer.fmt(f)?;
        match &self.advice[..] {
            [] => Ok(()),
            advice => writeln!(f, "  try {}", advice.join("; or ")),
        }
    }
}
