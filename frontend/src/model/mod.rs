//! A loaded model: its network, its queries, and the way back to its text.

mod drawing;
mod loader;
mod queries;

use std::path::Path;

use tazo_checker::network::{EdgeId, LocationId, Network, ProcessId, Site};

pub use drawing::{EdgeSource, Label, LocationSource, Point};
pub use loader::{Format, Loader};
pub use queries::{ModelQuery, SavedResult};

use crate::{Diagnostic, Excerpt};

/// A network, with what is needed to compile queries about it and to point into its text.
#[derive(Clone, Debug)]
pub struct Model {
    never: std::convert::Infallible,
}

/// How much a [`Model`] holds, with every template instantiated and every array flattened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Templates, used or not. In a TChecker file, processes.
    pub templates: usize,
    /// Processes.
    pub processes: usize,
    /// Locations of all processes.
    pub locations: usize,
    /// Edges of all processes.
    pub edges: usize,
    /// Clocks.
    pub clocks: usize,
    /// Integer and Boolean variables, without constants and the locals of functions.
    pub variables: usize,
    /// Channels.
    pub channels: usize,
    /// Synchronisation vectors.
    pub vectors: usize,
    /// The file's own queries.
    pub queries: usize,
}

#[allow(missing_docs, unused_variables)]
impl Model {
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Loader::new().load(path)
    }
    pub fn network(&self) -> &Network {
        match self.never {}
    }
    pub fn warnings(&self) -> &[Diagnostic] {
        match self.never {}
    }
    pub fn counts(&self) -> Counts {
        match self.never {}
    }
    pub fn own_queries(&mut self) -> Vec<ModelQuery> {
        match self.never {}
    }
    pub fn query(&mut self, formula: &str) -> Option<ModelQuery> {
        match self.never {}
    }
    pub fn load_queries(&mut self, path: impl AsRef<Path>) -> Result<Vec<ModelQuery>, Diagnostic> {
        match self.never {}
    }
    pub fn parse_queries(
        &mut self,
        name: &str,
        contents: impl AsRef<[u8]>,
    ) -> Result<Vec<ModelQuery>, Diagnostic> {
        match self.never {}
    }
    pub fn excerpt(&self, site: Site) -> Option<Excerpt> {
        match self.never {}
    }
    pub fn template(&self, process: ProcessId) -> &str {
        match self.never {}
    }
    pub fn location(&self, process: ProcessId, location: LocationId) -> LocationSource {
        match self.never {}
    }
    pub fn edge(&self, process: ProcessId, edge: EdgeId) -> EdgeSource {
        match self.never {}
    }
}
