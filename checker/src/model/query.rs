//! What can be asked of a network.

use crate::network::{ClockId, Expr, Formula};

/// A question about the runs of a network.
///
/// A maximal run takes infinitely many actions, or waits for ever, or can neither act again nor
/// wait any further.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Query {
    /// `E<> p`: some reachable state satisfies `p`.
    Possibly(Formula),
    /// `A[] p`: every reachable state satisfies `p`.
    Invariantly(Formula),
    /// `E[] p`: `p` holds all through some maximal run.
    PotentiallyAlways(Formula),
    /// `A<> p`: every maximal run reaches `p`.
    Eventually(Formula),
    /// `p --> q`: from every reachable state that satisfies `p`, every maximal run reaches `q`.
    LeadsTo(Formula, Formula),
    /// `sup{p}: ...`: the least upper bounds over the reachable states that satisfy `p`.
    Supremum(Formula, Vec<Quantity>),
    /// `inf{p}: ...`: the greatest lower bounds over the reachable states that satisfy `p`.
    Infimum(Formula, Vec<Quantity>),
    /// `bounds{p}: ...`: all the values taken in the reachable states that satisfy `p`.
    Bounds(Formula, Vec<Quantity>),
}

impl Query {
    /// The state formulas of the query.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let (first, second) = match self {
            Self::LeadsTo(p, q) => (p, Some(q)),
            Self::Possibly(p)
            | Self::Invariantly(p)
            | Self::PotentiallyAlways(p)
            | Self::Eventually(p)
            | Self::Supremum(p, _)
            | Self::Infimum(p, _)
            | Self::Bounds(p, _) => (p, None),
        };
        [first].into_iter().chain(second)
    }

    /// What a `sup`, `inf` or `bounds` query measures.
    pub(crate) fn quantities(&self) -> Option<&[Quantity]> {
        match self {
            Self::Supremum(_, all) | Self::Infimum(_, all) | Self::Bounds(_, all) => Some(all),
            _ => None,
        }
    }

    /// The integers that the query measures.
    pub(crate) fn integers(&self) -> impl Iterator<Item = &Expr> {
        (self.quantities().into_iter().flatten()).filter_map(|quantity| match quantity {
            Quantity::Integer(expr) => Some(expr),
            Quantity::Clock(_) => None,
        })
    }
}

/// What `sup`, `inf` and `bounds` measure.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Quantity {
    /// An expression that writes only local cells.
    Integer(Expr),
    /// A clock.
    Clock(ClockId),
}
