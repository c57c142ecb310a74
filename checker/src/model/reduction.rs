//! What became of each reduction in the search for an answer.

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Reductions;

/// One of the [`Reductions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum Reduction {
    /// [`Reductions::symmetry`]. Shown as `symmetry`.
    Symmetry,
    /// [`Reductions::local_time`]. Shown as `local-time`.
    LocalTime,
    /// [`Reductions::walks`]. Shown as `walks`.
    Walks,
    /// [`Reductions::partial_order`]. Shown as `partial-order`.
    PartialOrder,
    /// [`Reductions::sweep_line`]. Shown as `sweep-line`.
    SweepLine,
}

/// Whether a reduction had a part in an answer.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct ReductionUse {
    /// The reduction.
    pub reduction: Reduction,
    /// Whether the reduction had a part in the answer.
    pub used: bool,
    /// One line for people: how the reduction was used, or why it was not.
    pub detail: String,
}

impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Symmetry => "symmetry",
            Self::LocalTime => "local-time",
            Self::Walks => "walks",
            Self::PartialOrder => "partial-order",
            Self::SweepLine => "sweep-line",
        })
    }
}

impl Reductions {
    pub(crate) fn allow(self, reduction: Reduction) -> bool {
        match reduction {
            Reduction::Symmetry => self.symmetry,
            Reduction::LocalTime => self.local_time,
            Reduction::Walks => self.walks,
            Reduction::PartialOrder => self.partial_order,
            Reduction::SweepLine => self.sweep_line,
        }
    }
}

impl Reduction {
    const ALL: [Self; 5] = [
        Self::Symmetry,
        Self::LocalTime,
        Self::Walks,
        Self::PartialOrder,
        Self::SweepLine,
    ];

    pub(crate) fn used(self, how: impl Into<String>) -> ReductionUse {
        ReductionUse {
            reduction: self,
            used: true,
            detail: how.into(),
        }
    }

    pub(crate) fn unused(self, why: impl Into<String>) -> ReductionUse {
        ReductionUse {
            reduction: self,
            used: false,
            detail: why.into(),
        }
    }
}

/// One record for each reduction: the last that a search left, if it left any.
pub(crate) fn summary(allowed: Reductions, records: &[ReductionUse]) -> Vec<ReductionUse> {
    let record = |reduction: Reduction| {
        let last = records.iter().rfind(|last| last.reduction == reduction);
        match last {
            _ if !allowed.allow(reduction) => reduction.unused("it is switched off"),
            Some(last) => last.clone(),
            None => reduction.unused("it does not serve this kind of search"),
        }
    };
    Reduction::ALL.map(record).into()
}
