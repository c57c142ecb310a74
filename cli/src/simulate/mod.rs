//! What `tazo simulate` needs around the checker: a run in the user's words, and the dialogue.

pub mod dialogue;
pub mod observable;
pub mod simulator;
mod wording;
