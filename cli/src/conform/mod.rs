//! What `tazo conform` needs around the checker: the parties' signals, the program under test, and
//! the result in the user's words.

mod coverage;
pub mod outcome;
pub mod process;
pub mod protocol;
pub mod wiring;
