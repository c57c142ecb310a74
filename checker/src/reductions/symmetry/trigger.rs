//! Decides when a search looks for symmetry, so that looking never costs much of its time.

use std::sync::Arc;

use super::{Quotient, Subject, Symmetry, explain};
use crate::symbolic::compile::System;
use crate::{Reduction, ReductionUse, Reductions};

/// A network up to this size, with two like processes, is analysed at once.
const SMALL: u64 = 128;
/// Any other waits until the search has looked at this many processes for each unit of its size.
/// The analysis then takes about a tenth of the time that has been spent.
const PATIENCE: u64 = 256;
/// A search that is under way starts again only for this many bits more of symmetry.
const WORTH_A_RESTART: f64 = 2.5;

/// The symmetry found so far, and when to look for more.
pub(crate) struct SymmetryTrigger {
    found: Result<Arc<Symmetry>, String>,
    /// How many queries were open at the last analysis.
    analysed: Option<usize>,
    /// How many states are explored before the first analysis, or between two.
    patience: u64,
    due: u64,
}

impl SymmetryTrigger {
    pub fn new(system: &System<'_>, allowed: Reductions) -> Self {
        let network = system.network;
        let edges = network.processes.iter().map(|process| process.edges.len());
        let declared = network.variables.len() + network.clocks.len() + network.channels.len();
        let size = (edges.sum::<usize>() + network.vectors.len() + declared / 4) as u64;
        let patience = PATIENCE * size / (system.processes().len() as u64).max(1);
        // Whoever names the reductions wants them, however short the search.
        let eager = || {
            allowed != Reductions::default()
                || (size <= SMALL && !explain::twins(network).is_empty())
        };
        Self {
            found: Err("the search ended before it was worth looking for".into()),
            analysed: None,
            patience,
            due: match allowed.symmetry {
                true if eager() => 0,
                true => patience,
                false => u64::MAX,
            },
        }
    }

    pub fn symmetry(&self) -> Option<Arc<Symmetry>> {
        self.found.as_ref().ok().cloned()
    }

    /// Whether it is time to analyse the open queries: at first, and when some have been answered
    /// that may have told processes apart.
    #[inline]
    pub fn is_due(&self, explored: u64, open: usize) -> bool {
        explored >= self.due && self.analysed != Some(open)
    }

    /// The number of states at which the first analysis is due, if it is yet to come.
    pub fn first_due(&self) -> u64 {
        self.analysed.map_or(self.due, |_| u64::MAX)
    }

    /// Analyses the open queries if that is due. Gives whether the search should start again.
    pub fn review(&mut self, system: &System<'_>, explored: u64, open: &[Subject<'_>]) -> bool {
        if !self.is_due(explored, open.len()) {
            return false;
        }
        let first = self.analysed.replace(open.len()).is_none();
        self.due = 2 * explored + self.patience;
        let known = self.found.as_ref().map_or(0.0, |known| known.bits());
        match Symmetry::find(system, open) {
            Ok(found) if first || found.bits() > known + WORTH_A_RESTART => {
                self.found = Ok(Arc::new(found));
                return true;
            }
            Err(why) if self.found.is_err() => self.found = Err(why),
            _ => {}
        }
        false
    }

    /// What became of symmetry in a search with this quotient.
    pub fn record(&self, system: &System<'_>, quotient: Option<&Quotient>) -> ReductionUse {
        match (quotient, &self.found) {
            (Some(quotient), _) => Reduction::Symmetry.used(quotient.summary(system.network)),
            (None, Err(why)) => Reduction::Symmetry.unused(why),
            (None, Ok(_)) => Reduction::Symmetry.unused(
                "the clock bounds or meta variables that the search keeps differ between like processes",
            ),
        }
    }
}
