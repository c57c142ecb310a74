//! Option groups that several commands share.

mod keyword;
mod model;
mod output;
mod queries;
mod search;
mod uml;

pub use model::{OverflowArgs, SweepArgs};
pub use output::{Format, OutputArgs};
pub use queries::QueryArg;
pub use search::{LimitArgs, SearchArgs, parse_duration};
pub use uml::{ActivityArgs, QueueArgs, UseCaseArgs};
