//! From text to syntax trees. Nothing here knows what a name means.

pub(crate) mod lexer;
mod names;
pub(crate) mod parser;
pub(crate) mod system;
pub(crate) mod template;
pub(crate) mod tree;

pub(crate) use names::{Name, Names};

use crate::input::sites::Sites;

/// What all the parsers of one model add to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Texts {
    pub sites: Sites,
    pub names: Names,
    /// How many tokens have been read, for the limit on them.
    pub tokens: usize,
}

/// A variant of the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// UPPAAL 4 and later.
    Current,
    /// UPPAAL 3.x: `const N 5;`, commas in guards, parameters by reference.
    Old,
    /// TChecker: a name may contain dots.
    TChecker,
}
