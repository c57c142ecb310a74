//! The tables that a batch reads: manifests and exceptions.

pub mod expected;
pub mod manifest;
pub mod sheet;
