//! Sets of instants.

use crate::trace::Time;
use crate::zone::{Bound, ClockIndex, Constraint, Dbm};
use crate::{Limit, Window};

/// A *cell* of the time line. Cell `2t` is tick `t`, and `2t + 1` all between that and the next.
pub(super) type HalfTick = i64;

/// Ascending runs of cells, each from its first to its last, with gaps between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Times(Vec<(HalfTick, HalfTick)>);

/// The values of `left - right` in a zone that bounds them.
pub(super) fn span(zone: &Dbm, left: ClockIndex, right: ClockIndex) -> (HalfTick, HalfTick) {
    (1 - zone.bound(right, left).0, zone.bound(left, right).0 - 1)
}

/// What keeps a clock within a run of cells.
pub(super) fn confine(clock: ClockIndex, (first, last): (HalfTick, HalfTick)) -> [Constraint; 2] {
    [
        Constraint::new(
            ClockIndex::ZERO,
            clock,
            Bound::new(-(first >> 1), first & 1 == 1),
        ),
        Constraint::new(
            clock,
            ClockIndex::ZERO,
            Bound::new((last + 1) >> 1, last & 1 == 1),
        ),
    ]
}

impl FromIterator<(HalfTick, HalfTick)> for Times {
    fn from_iter<I: IntoIterator<Item = (HalfTick, HalfTick)>>(runs: I) -> Self {
        let mut runs: Vec<_> = runs.into_iter().filter(|run| run.0 <= run.1).collect();
        runs.sort_unstable();
        runs.dedup_by(|next, run| {
            let touches = next.0 <= run.1.saturating_add(1);
            if touches {
                run.1 = run.1.max(next.1);
            }
            touches
        });
        Self(runs)
    }
}

impl Times {
    pub fn runs(&self) -> &[(HalfTick, HalfTick)] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first and the last cell of the set.
    pub fn ends(&self) -> Option<(HalfTick, HalfTick)> {
        Some((self.0.first()?.0, self.0.last()?.1))
    }

    pub fn contains(&self, cell: HalfTick) -> bool {
        self.0.iter().any(|run| (run.0..=run.1).contains(&cell))
    }

    pub fn or(&self, other: &Self) -> Self {
        self.0.iter().chain(&other.0).copied().collect()
    }

    pub fn and(&self, other: &Self) -> Self {
        let overlaps = |&(first, last): &(HalfTick, HalfTick)| {
            let later = &other.0[other.0.partition_point(|run| run.1 < first)..];
            let met = later.iter().take_while(move |run| run.0 <= last);
            met.map(move |run| (run.0.max(first), run.1.min(last)))
        };
        self.0.iter().flat_map(overlaps).collect()
    }

    pub fn without(&self, other: &Self) -> Self {
        let starts = [HalfTick::MIN]
            .into_iter()
            .chain(other.0.iter().map(|it| it.1 + 1));
        let ends = other.0.iter().map(|it| it.0 - 1).chain([HalfTick::MAX]);
        self.and(&starts.zip(ends).collect())
    }

    /// The member closest to a cell, and a whole tick if its run has one.
    pub fn nearest(&self, wish: HalfTick) -> Option<HalfTick> {
        let closest = |&(first, last): &(HalfTick, HalfTick)| match (first + (first & 1), last & !1)
        {
            (first, last) if first <= last => (wish & !1).clamp(first, last),
            _ => first,
        };
        let cells = self.0.iter().map(closest);
        cells.min_by_key(|cell| cell.abs_diff(wish))
    }

    /// A run that reaches the horizon has no end.
    pub fn windows(&self, grain: i64, horizon: HalfTick) -> Vec<Window> {
        let limit = |cell: HalfTick, rounding: i64| Limit {
            time: Time::new(((cell + rounding) >> 1).into(), grain.into()),
            strict: cell & 1 == 1,
        };
        let window = |&(first, last): &(HalfTick, HalfTick)| Window {
            from: limit(first, 0),
            to: (last < horizon).then(|| limit(last, 1)),
        };
        self.0.iter().map(window).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operations_agree_with_sets_of_cells() {
        let mut random = fastrand::Rng::with_seed(1);
        let has = Times::contains;
        for _ in 0..300 {
            let [a, b] = [(); 2].map(|()| {
                let runs = (0..4).map(|_| (random.i64(0..20), random.i64(0..20)));
                runs.collect::<Times>()
            });
            for cell in 0..20 {
                assert_eq!(has(&a.and(&b), cell), has(&a, cell) && has(&b, cell));
                assert_eq!(has(&a.or(&b), cell), has(&a, cell) || has(&b, cell));
                assert_eq!(has(&a.without(&b), cell), has(&a, cell) && !has(&b, cell));
                assert!(a.nearest(cell).map_or(a.is_empty(), |it| has(&a, it)));
            }
            for &run in a.runs() {
                let zone = Dbm::from_constraints(2, confine(ClockIndex(1), run)).unwrap();
                assert_eq!(span(&zone, ClockIndex(1), ClockIndex::ZERO), run);
            }
        }
    }
}
