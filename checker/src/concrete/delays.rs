//! Sets of delays.

use smallvec::{SmallVec, smallvec};

use crate::network::Relation;
use crate::trace::Time;
use crate::{Limit, Window};

/// A cut of the time line, just before or just after a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cut {
    at: Time,
    after: bool,
}

impl Cut {
    const START: Self = Self {
        at: Time::ZERO,
        after: false,
    };
}

/// A finite union of intervals of non-negative reals: the ascending cuts at which it begins, ends,
/// begins again, and so on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Delays(SmallVec<[Cut; 2]>);

impl Delays {
    pub const NONE: Self = Self(SmallVec::new_const());

    pub fn all() -> Self {
        Self(smallvec![Cut::START])
    }

    /// The delays `d` with `d RELATION at`.
    pub fn related(relation: Relation, at: Time) -> Self {
        let start = Cut::START;
        let cut = |after| {
            if *at.numer() < 0 {
                start
            } else {
                Cut { at, after }
            }
        };
        let mut cuts: SmallVec<_> = match relation {
            Relation::Less => smallvec![start, cut(false)],
            Relation::LessEqual => smallvec![start, cut(true)],
            Relation::Equal => smallvec![cut(false), cut(true)],
            Relation::GreaterEqual => smallvec![cut(false)],
            Relation::Greater => smallvec![cut(true)],
        };
        if cuts.first() == cuts.get(1) {
            cuts.clear();
        }
        Self(cuts)
    }

    pub fn exactly(delay: Time) -> Self {
        Self::related(Relation::Equal, delay)
    }

    /// From `low` to `high`, both included.
    pub fn between(low: Time, high: Time) -> Self {
        Self::related(Relation::GreaterEqual, low).and(&Self::related(Relation::LessEqual, high))
    }

    pub fn and(&self, other: &Self) -> Self {
        match (&self.0[..], &other.0[..]) {
            (_, [from]) if *from == Cut::START => self.clone(),
            ([from], _) if *from == Cut::START => other.clone(),
            (&[start, end], &[other_start, other_end]) => {
                let (start, end) = (start.max(other_start), end.min(other_end));
                if start < end {
                    Self(smallvec![start, end])
                } else {
                    Self::NONE
                }
            }
            _ => self.combine(other, |a, b| a && b),
        }
    }

    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a || b)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && !b)
    }

    /// The delays that are greater than every member.
    pub fn later(&self) -> Self {
        match self.0.last() {
            None => Self::all(),
            Some(&end) if self.is_bounded() => Self(smallvec![end]),
            Some(_) => Self::NONE,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_bounded(&self) -> bool {
        self.0.len().is_multiple_of(2)
    }

    pub fn contains(&self, at: Time) -> bool {
        self.is_inside_past(Cut { at, after: false })
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.without(self).is_empty()
    }

    /// Whether it has all of some delays or none; or nothing, if it has only some.
    pub fn settles(&self, delays: &Self) -> Option<bool> {
        let common = self.and(delays);
        (common.is_empty() || common == *delays).then_some(!common.is_empty())
    }

    /// The least member, or if there is no least, an early one.
    pub fn early_member(&self) -> Option<Time> {
        let first = self.0.first()?;
        let next_integer = first.at.floor() + 1;
        Some(match self.0.get(1) {
            _ if !first.after => first.at,
            Some(end) if !self.contains(next_integer) => (first.at + end.at) / 2,
            _ => next_integer,
        })
    }

    /// The intervals of the set, in order.
    pub fn windows(&self) -> Vec<Window> {
        let limit = |time, strict| Limit { time, strict };
        let window = |cuts: &[Cut]| Window {
            from: limit(cuts[0].at, cuts[0].after),
            to: cuts.get(1).map(|end| limit(end.at, !end.after)),
        };
        self.0.chunks(2).map(window).collect()
    }

    fn is_inside_past(&self, cut: Cut) -> bool {
        self.0.partition_point(|own| *own <= cut) % 2 == 1
    }

    fn combine(&self, other: &Self, keep: fn(bool, bool) -> bool) -> Self {
        let mut cuts = [&self.0[..], &other.0[..]].concat();
        cuts.sort_unstable();
        let mut inside = false;
        cuts.retain(|&cut| {
            let kept = keep(self.is_inside_past(cut), other.is_inside_past(cut));
            std::mem::replace(&mut inside, kept) != kept
        });
        Self(cuts.into())
    }
}
