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
mod topic;
mod use_cases;

pub(super) use account::ActionReading;
pub use account::{Account, Effect};
pub(super) use phrase::{Word, key_of, mentions, noun, noun_of};
pub use settings::Settings;
pub(super) use settings::Side;
pub(super) use topic::Topic;
pub use use_cases::UseCases;
