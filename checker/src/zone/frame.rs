//! The shape of a working matrix, and the recipe for a successor.

use super::vector::{Block, LANES, Scalar};

/// Which entries of a DBM matter in one discrete state.
///
/// Under LU-simulation the bound on `x - y` matters only if `x` is still compared with a lower
/// bound and `y` with an upper bound. So a matrix has a row for each clock of the first kind and a
/// column for each of the second, and the reference clock comes first in both. Guards, resets and
/// delays never need an entry outside this rectangle. Matrices are stored column by column, each
/// padded to whole blocks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame<T> {
    pub rows: usize,
    pub columns: usize,
    /// `2L` for each row. The reference has 2, so that its row is never cut off.
    pub lower: Vec<Block<T>>,
    /// `2U` for each column.
    pub upper: Vec<T>,
    /// The row and column of each clock that has both, the reference first. Only decoding and
    /// [`Subsumption::Inclusion`] read it.
    pub pivots: Vec<(u16, u16)>,
}

impl<T: Scalar> Frame<T> {
    /// A frame with room for this many clocks.
    pub fn with_capacity(dimension: usize) -> Self {
        Self {
            rows: 1,
            columns: 1,
            lower: vec![[T::narrow(2); LANES]; dimension / LANES + 2],
            upper: vec![T::default(); dimension + LANES],
            pivots: vec![(0, 0)],
        }
    }

    /// The blocks in one column.
    #[inline(always)]
    pub fn height(&self) -> usize {
        self.rows.div_ceil(LANES)
    }

    /// The blocks in a matrix.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.height() * self.columns
    }

    /// The blocks in a key.
    #[inline(always)]
    pub fn key_size(&self) -> usize {
        (self.rows * self.columns).div_ceil(LANES)
    }

    #[inline(always)]
    pub fn entry(&self, matrix: &[Block<T>], row: usize, column: usize) -> T {
        matrix[column * self.height() + row / LANES][row % LANES]
    }
}

/// A constraint `x - y`, by the column of `x` and the row of `y`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut<T> {
    pub column: u16,
    pub row: u16,
    pub bound: T,
}

/// What it means that one key is below another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Subsumption {
    /// Each valuation of the first zone is LU-simulated by one of the second.
    #[default]
    Simulation,
    /// The first extrapolated zone is a subset of the second. Stored zones then cover every
    /// reachable valuation, which `deadlock` needs.
    Inclusion,
}

/// How time passes after an action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Delay {
    /// Not at all.
    #[default]
    None,
    /// For every clock.
    All,
    /// For all but the clocks in [`Plan::stopped`].
    Some,
}

/// Everything that one transition does to a zone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan<T> {
    /// [`Frame::height`] and [`Frame::size`] of the source.
    pub source_height: usize,
    pub source_size: usize,
    /// The guard, in the source's frame.
    pub guard: Vec<Cut<T>>,
    pub target: Frame<T>,
    /// The source row of each target row: 0 for a clock that is reset.
    pub row_sources: Vec<[u16; LANES]>,
    /// The source column of each target column.
    pub column_sources: Vec<u16>,
    /// Twice the amounts added to the clocks of these target rows and columns.
    pub row_offsets: Vec<(u16, T)>,
    pub column_offsets: Vec<(u16, T)>,
    /// The parts of the target's invariant that are not upper bounds.
    pub floors: Vec<Cut<T>>,
    /// The invariant's upper bound for each target column.
    pub ceilings: Vec<T>,
    pub delay: Delay,
    /// The target row and column, if it has them, of each clock that stands still.
    pub stopped: Vec<(Option<u16>, Option<u16>)>,
    pub subsumption: Subsumption,
}

impl<T: Scalar> Plan<T> {
    /// A plan with room for this many clocks.
    pub fn with_capacity(dimension: usize, subsumption: Subsumption) -> Self {
        Self {
            target: Frame::with_capacity(dimension),
            row_sources: vec![[0; LANES]; dimension / LANES + 2],
            column_sources: vec![0; dimension + LANES],
            ceilings: vec![T::INFINITY; dimension + LANES],
            subsumption,
            ..Self::default()
        }
    }

    /// The blocks of scratch space that carrying it out needs.
    #[inline(always)]
    pub fn scratch_size(&self) -> usize {
        self.source_size + self.target.size() + self.target.height()
    }
}
