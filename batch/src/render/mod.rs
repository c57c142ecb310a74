//! The forms of a batch's results, apart from JSON.

mod junit;
mod spreadsheet;
mod table;

pub use junit::junit;
pub use spreadsheet::csv;
pub use table::{summary, text};
