//! A loaded model: its network, its queries, and the way back to its text.

mod drawing;
mod loader;
mod queries;

use std::path::Path;

use tazo_checker::Overflow;
use tazo_checker::network::{Network, Site, Storage, Variable};

pub use drawing::{EdgeSource, Label, LocationSource};
pub use loader::Loader;
pub use queries::{ModelQuery, list_queries};

use crate::lower::Lowerer;
use crate::syntax::system::QueryText;
use crate::{Diagnostic, DiagnosticKind, Excerpt};

/// A network, with what is needed to compile queries about it and to point into its text.
#[derive(Clone, Debug)]
pub struct Model {
    lowerer: Lowerer,
    overrides: Vec<(String, i32)>,
    templates: usize,
    queries: Vec<QueryText>,
    warnings: Vec<Diagnostic>,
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

impl Model {
    /// Reads a file in the format that its extension stands for. A [`Loader`] can do more.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Loader::new().load(path)
    }

    /// The network. Compiling a query may add local cells to it, so take it afterwards.
    pub fn network(&self) -> &Network {
        &self.lowerer.network
    }

    /// What was read but may not say what its author meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The rule that its constants were computed under, for
    /// [`Options::overflow`](tazo_checker::Options::overflow). Unless a [`Loader`] says otherwise,
    /// results wrap in UPPAAL's formats, and are errors in TChecker's.
    pub fn overflow(&self) -> Overflow {
        self.lowerer.overflow
    }

    /// The constants that were [set](Loader::set), with their values.
    pub fn overrides(&self) -> &[(String, i32)] {
        &self.overrides
    }

    /// The warning about a result that has wrapped: in a constant of the model or of its queries so
    /// far, or else at the site that a [search](tazo_checker::Outcome::wrapped) gives.
    pub fn wrap_warning(&self, in_search: Option<Site>) -> Option<Diagnostic> {
        let site = self.lowerer.wrapped.get().copied().or(in_search)?;
        let expression = self.lowerer.quote(site);
        let message = format!("{expression} goes past 32 bits, and wraps around");
        let sites = &self.lowerer.texts.sites;
        Some(sites.diagnostic(DiagnosticKind::Warning, site, message))
    }

    /// How much it holds.
    pub fn counts(&self) -> Counts {
        let network = self.network();
        let in_state = |cell: &&Variable| matches!(cell.storage, Storage::State | Storage::Meta);
        Counts {
            templates: self.templates,
            processes: network.processes.len(),
            locations: network.processes.iter().map(|it| it.locations.len()).sum(),
            edges: network.processes.iter().map(|it| it.edges.len()).sum(),
            clocks: network.clocks.len(),
            variables: network.variables.iter().filter(in_state).count(),
            channels: network.channels.len(),
            vectors: network.vectors.len(),
            queries: self.queries.len(),
        }
    }

    /// The text that a site of the network or of a compiled query stands for, such as the
    /// expression of a [`Fault`](tazo_checker::Fault).
    pub fn excerpt(&self, site: Site) -> Option<Excerpt> {
        self.lowerer.texts.sites.excerpt(site)
    }
}
