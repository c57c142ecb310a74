//! The cells that an expression may read and write.

use bitvec::array::BitArray;
use tazo_checker::network::Site;

/// A set of cells, as coarse as the checks for side effects and constants allow. Constants are in
/// none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Reach {
    /// Part of the state.
    pub state: bool,
    /// The lowest address of a local cell.
    pub local: Option<u32>,
    /// What the present function's reference parameters refer to, one bit each.
    pub parameters: BitArray<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Effects {
    pub reads: Reach,
    pub writes: Reach,
    pub first_write: Option<Site>,
}

impl Reach {
    pub const STATE: Self = Self {
        state: true,
        local: None,
        parameters: BitArray::ZERO,
    };

    pub fn local(address: u32) -> Self {
        Self {
            local: Some(address),
            ..Self::default()
        }
    }

    /// The parameters from the 64th on share a bit.
    pub fn parameter(index: usize) -> Self {
        let mut reach = Self::default();
        reach.parameters.set(index.min(63), true);
        reach
    }

    pub fn join(&mut self, other: Self) {
        self.state |= other.state;
        self.local = self.local.into_iter().chain(other.local).min();
        self.parameters.data |= other.parameters.data;
    }

    /// Whether the set holds nothing but local cells from this address on.
    pub fn is_within(self, first: usize) -> bool {
        !self.state && self.parameters.not_any() && self.local.is_none_or(|at| at as usize >= first)
    }
}

impl Effects {
    pub fn write(&mut self, reach: Reach, site: Site) {
        self.writes.join(reach);
        self.first_write.get_or_insert(site);
    }
}
