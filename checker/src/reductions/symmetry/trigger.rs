//! Decides when a search looks for symmetry, so that looking never costs much of its time.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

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
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct SymmetryTrigger {
    /// The queries for which the symmetry was found, or why there is none.
    found: Result<Vec<usize>, String>,
    #[borsh(skip)]
    symmetry: Option<Arc<Symmetry>>,
    /// How many queries were open at the last analysis.
    analysed: Option<usize>,
    /// How many states are explored before the first analysis, or between two.
    patience: u64,
    due: u64,
}

fn find<'q>(
    system: &System<'_>,
    queries: &[usize],
    subject: impl Fn(usize) -> Subject<'q>,
) -> Result<Arc<Symmetry>, String> {
    let subjects: Vec<_> = queries.iter().copied().map(subject).collect();
    Symmetry::find(system, &subjects).map(Arc::new)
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
            symmetry: None,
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
        self.symmetry.clone()
    }

    /// The queries that its symmetry is of, if it has one.
    pub fn queries(&self) -> Option<&[usize]> {
        self.found.as_deref().ok()
    }

    /// Works out again what a checkpoint leaves out. `subject` gives a query by its index.
    pub fn restore<'q>(&mut self, system: &System<'_>, subject: impl Fn(usize) -> Subject<'q>) {
        let found = (self.found.iter()).flat_map(|queries| find(system, queries, &subject));
        self.symmetry = found.last();
    }

    /// Whether it is time to analyse the open queries: at first, and when some have been answered
    /// that may have told processes apart.
    #[inline]
    pub fn is_due(&self, explored: u64, open: usize) -> bool {
        explored >= self.due && self.analysed != Some(open)
    }

    /// Analyses the open queries if that is due. Gives whether the search should start again.
    pub fn review<'q>(
        &mut self,
        system: &System<'_>,
        explored: u64,
        open: &[usize],
        subject: impl Fn(usize) -> Subject<'q>,
    ) -> bool {
        if !self.is_due(explored, open.len()) {
            return false;
        }
        let found = find(system, open, subject);
        let first = self.analysed.replace(open.len()).is_none();
        self.due = 2 * explored + self.patience;
        let known = self.symmetry.as_ref().map_or(0.0, |known| known.bits());
        match found {
            Ok(found) if first || found.bits() > known + WORTH_A_RESTART => {
                (self.found, self.symmetry) = (Ok(open.to_vec()), Some(found));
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
