//! From the words and arrows of diagrams to use cases.

mod expand;
mod guards;
mod machines;
mod notes;
mod objects;
mod phrase;
mod reader;
mod remarks;
mod settings;
mod use_cases;

pub(super) use phrase::{key_of, mentions, words};
pub use settings::Settings;
pub(super) use settings::Side;
pub use use_cases::UseCases;
