//! The two checks of UML diagrams, and what their results share.

mod conclusion;
pub mod crud;
mod finding;
pub mod timed;

pub use conclusion::Conclusion;
pub use finding::FindingView;
