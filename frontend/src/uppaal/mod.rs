//! UPPAAL's XML format.

pub(crate) mod document;
