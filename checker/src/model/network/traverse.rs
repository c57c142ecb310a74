//! The parts of expressions and formulas, for analyses that treat most kinds of node alike.

use smallvec::{SmallVec, smallvec};

use super::{Base, Expr, Formula, Place};

impl Expr {
    /// The direct subexpressions, in the order of their evaluation. Those in places come first.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (boxed, listed): ([Option<&Self>; 3], &[Self]) = match self {
            Self::Unary(_, a, _)
            | Self::Quantified(_, _, a, _)
            | Self::Assign { value: a, .. }
            | Self::SetClock { value: a, .. } => ([Some(a), None, None], &[]),
            Self::Binary(_, a, b, _) => ([Some(a), Some(b), None], &[]),
            Self::Conditional(a, b, c) => ([Some(a), Some(b), Some(c)], &[]),
            Self::And(parts)
            | Self::Or(parts)
            | Self::Sequence(parts)
            | Self::Call(_, parts, _) => ([None; 3], parts),
            Self::Constant(_)
            | Self::At(..)
            | Self::Load(_)
            | Self::Address(_)
            | Self::Copy { .. }
            | Self::Equal(..) => ([None; 3], &[]),
        };
        let in_places = self.places().flat_map(Place::children);
        in_places.chain(boxed.into_iter().flatten()).chain(listed)
    }

    /// The places that this node itself addresses.
    fn places(&self) -> impl Iterator<Item = &Place> {
        let places = match self {
            Self::Load(place) | Self::Address(place) | Self::Assign { place, .. } => {
                [Some(place), None]
            }
            Self::Copy { to: a, from: b, .. } | Self::Equal(a, b, _) => [Some(a), Some(b)],
            Self::SetClock { clock, from, .. } => [Some(clock), from.as_ref()],
            _ => [None; 2],
        };
        places.into_iter().flatten()
    }

    /// Whether this expression or any within it passes a test. Calls are not followed.
    pub(crate) fn contains(&self, wanted: &impl Fn(&Self) -> bool) -> bool {
        wanted(self) || self.children().any(|child| child.contains(wanted))
    }
}

impl Place {
    /// The expressions that its address is computed from: its base, then its indices.
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let base = match &self.base {
            Base::Fixed(_) => None,
            Base::Computed(base) => Some(&**base),
        };
        (base.into_iter()).chain(self.indices.iter().map(|index| &index.value))
    }
}

impl Formula {
    /// The formula's tests, clock constraints, rates and tests for deadlock, from left to right.
    pub(crate) fn atoms(&self) -> impl Iterator<Item = &Self> {
        leaves(self, |formula| match formula {
            Self::Not(inner) => Some(std::slice::from_ref(inner)),
            Self::And(parts) | Self::Or(parts) => Some(parts),
            _ => None,
        })
    }

    /// The clocks that an [atom](Self::atoms) names, and its integer expression.
    pub(crate) fn operands(&self) -> (impl Iterator<Item = &Place>, Option<&Expr>) {
        let (clocks, integer) = match self {
            Self::Test(expr) => ([None; 2], Some(expr)),
            Self::Clock(it) => ([Some(&it.clock), it.minus.as_ref()], Some(&it.bound)),
            Self::Rate(rate) => ([Some(&rate.0), None], Some(&rate.1)),
            Self::Deadlock | Self::Not(_) | Self::And(_) | Self::Or(_) => ([None; 2], None),
        };
        (clocks.into_iter().flatten(), integer)
    }
}

/// The leaves of a tree, from left to right. `parts` gives the children of any other node.
pub(crate) fn leaves<'t, T>(
    root: &'t T,
    parts: impl Fn(&'t T) -> Option<&'t [T]>,
) -> impl Iterator<Item = &'t T> {
    let mut stack: SmallVec<[_; 4]> = smallvec![std::slice::from_ref(root).iter()];
    std::iter::from_fn(move || {
        loop {
            match stack.last_mut()?.next().map(|node| (node, parts(node))) {
                Some((leaf, None)) => return Some(leaf),
                Some((_, Some(parts))) => stack.push(parts.iter()),
                None => _ = stack.pop(),
            }
        }
    })
}
