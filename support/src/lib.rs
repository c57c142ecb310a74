//! What the crates above tazo's frontend share, and what knows nothing of timed automata.
//!
//! This crate promises no interface. The library to build on is `tazo-analysis`.
//!
//! ```
//! use tazo_support::{text, usage};
//!
//! assert_eq!(text::count(2, "query"), "2 queries");
//! println!("{} at the peak", text::bytes(usage::peak_bytes()));
//! ```

pub mod file;
pub mod junit;
pub mod order;
pub mod process_group;
pub mod stack;
pub mod text;
pub mod usage;
