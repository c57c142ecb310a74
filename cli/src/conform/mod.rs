//! What `tazo conform` needs around the checker: the parties' signals, the program under test, logs
//! and suites, and the result in the user's words.

pub mod coverage;
pub mod junit;
pub mod outcome;
mod part_coverage;
pub mod parts;
pub mod process;
pub mod protocol;
pub mod suite;
pub mod transcript;
pub mod wiring;
