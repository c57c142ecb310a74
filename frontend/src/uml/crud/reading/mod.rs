//! From the words and arrows of diagrams to use cases.

mod account;
mod actions;
mod domain;
mod expand;
mod flow;
mod guards;
mod labels;
mod machines;
mod notes;
mod objects;
mod performers;
mod phrase;
mod questions;
mod reader;
mod remarks;
mod sentence;
mod settings;
mod steps;
mod targets;
mod use_cases;

pub(super) use account::ActionReading;
pub use account::{Account, Effect};
pub(super) use phrase::{key_of, mentions, noun_of, words};
pub use settings::Settings;
pub(super) use settings::Side;
pub use use_cases::UseCases;
