//! What a verification hands over for a certificate. It is no part of the promised API.
//!
//! The numbers are those of the file, which `docs/certificates.md` describes.

use crate::trace::Trace;

/// What backs a verdict.
#[derive(Clone, Debug)]
pub enum Evidence {
    /// States that cover all the reachable ones, which the [`Recorder`] has.
    States {
        /// The recorder's number for them.
        set: usize,
        /// How many there are.
        count: u64,
    },
    /// A witness or a counter-example.
    Run(Box<Trace>),
    /// Why there is nothing.
    Lacking(&'static str),
}

/// Takes the states of the searches that have run to their end.
pub trait Recorder: Send + Sync {
    /// Begins a set of states, and gives its number.
    fn begin(&self, legend: &Legend) -> usize;
    /// Adds a part of a set. The parts come from several threads, in any order.
    fn add(&self, set: usize, part: usize, entries: &[Entry]);
}

/// Two clocks, from 1, and an encoded bound on their difference.
pub type Difference = (u32, u32, i64);
/// The processes and locations at which a value is stored, unless it is at all.
pub type Kept = Option<Vec<(u32, Vec<u32>)>>;

/// What follows the locations in the values of an [`Entry`].
#[derive(Default)]
pub struct Legend {
    /// The variables that are stored.
    pub variables: Vec<(u32, Kept)>,
    /// Those that are not, though they change.
    pub forgotten: Vec<u32>,
    /// The constraints whose truth is stored.
    pub diagonals: Vec<(Difference, Kept)>,
}

/// A discrete state, with some of its zones.
pub struct Entry {
    /// The locations, and then what the [`Legend`] lists.
    pub values: Vec<i32>,
    /// The active clocks, with their lower and upper bounds.
    pub bounds: Vec<(u32, i64, i64)>,
    /// The constraints of each zone.
    pub zones: Vec<Vec<Difference>>,
}
