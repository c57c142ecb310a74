//! The semantics of a network on concrete states, as plainly as it can be written.
//!
//! This is what checks the searches, so it shares nothing with them but the data model.

mod interpreter;
