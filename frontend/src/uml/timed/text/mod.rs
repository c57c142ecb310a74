//! The tokens and the grammar of labels and queries. Nothing here knows what a name means.

pub(super) mod message;
pub(super) mod syntax;
pub(super) mod timing;
pub(super) mod tokens;
