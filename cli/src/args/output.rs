//! The `--format` option.

use std::fmt::Display;

use clap::{Args, ValueEnum};
use serde::Serialize;
use tazo_analysis::{Result, json};

use crate::output;

/// How results are printed.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The form of the results on stdout
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

/// The form of the results on stdout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl OutputArgs {
    /// Prints results as text or as a JSON document.
    pub fn print(&self, results: &(impl Display + Serialize)) -> Result<()> {
        match self.format {
            Format::Text => output::print(results),
            Format::Json => output::print(json::document(results)),
        }
    }
}
