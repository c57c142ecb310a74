//! Timing without stopwatches: bounds on the differences of points in time.
//!
//! Point 0 is the start, and point `i + 1` the end of stage `i`. A clock is the time since the
//! point of its last reset, so each constraint bounds the difference of two points. A point is
//! eliminated, as by Fourier and Motzkin, once no later constraint mentions it. The points alive
//! at any time are no more than the clocks, so the work is linear in the number of stages.

use hashbrown::HashMap;

use super::{NEAR, Preference, dimension};
use crate::limits::poll;
use crate::replay::Unrealised;
use crate::replay::path::Stage;
use crate::trace::Time;
use crate::zone::{ClockIndex, Constraint};

/// `time[to] - time[from] <= limit`, or `<` if strict.
#[derive(Clone, Copy)]
struct Difference {
    to: usize,
    from: usize,
    limit: i128,
    strict: bool,
}

struct System {
    /// For each point, the constraints that arise there. They mention no later point.
    arising: Vec<Vec<Difference>>,
    /// For each point, those that are mentioned there for the last time.
    expiring: Vec<Vec<usize>>,
}

pub(super) fn delays(stages: &[&Stage], preference: Preference) -> Result<Vec<Time>, Unrealised> {
    let system = System::of(stages);
    // A simple cycle has at most one strict bound for each point, so this grain loses no solution.
    let finest = (stages.len() as i128 + 1) * NEAR;
    let finest = 10_i128.pow(finest.ilog10() + 1);
    let in_delays = |times: Vec<i128>, grain| {
        let pairs = times.windows(2);
        pairs.map(|it| Time::new(it[1] - it[0], grain)).collect()
    };
    if preference == Preference::Round
        && let Some(times) = system.earliest(1)
    {
        return Ok(in_delays(times, 1));
    }
    let fine = system.earliest(finest).ok_or(Unrealised::Infeasible)?;
    let (infimum, excess) = (fine[stages.len()] / finest, fine[stages.len()] % finest);
    let suits = |times: &Vec<i128>, grain: i128| {
        let late = times[stages.len()] - infimum * grain;
        preference == Preference::Round || late == 0 || excess > 0 && late * NEAR <= grain
    };
    let round = [1, 2, 4].into_iter().chain((1..).map(|n| 10_i128.pow(n)));
    let coarse = round
        .take_while(|&grain| grain < finest && preference != Preference::Fine)
        .find_map(|grain| Some((system.earliest(grain).filter(|it| suits(it, grain))?, grain)));
    let (times, grain) = coarse.unwrap_or((fine, finest));
    Ok(in_delays(times, grain))
}

impl System {
    fn of(stages: &[&Stage]) -> Self {
        // A clock's value is the time since a point, plus an offset.
        let mut origins = vec![(0, 0_i128); dimension(stages)];
        let origin = |origins: &[(usize, i128)], clock: ClockIndex, now| match clock {
            ClockIndex::ZERO => (now, 0),
            _ => origins[clock.index()],
        };
        let mut arising = vec![Vec::new()];
        for (start, stage) in stages.iter().enumerate() {
            poll();
            let end = start + 1;
            let at = |constraint: &Constraint, now| {
                let (from, added) = origin(&origins, constraint.left, now);
                let (to, subtracted) = origin(&origins, constraint.right, now);
                Difference {
                    to,
                    from,
                    limit: i128::from(constraint.bound.value()) - added + subtracted,
                    strict: constraint.bound.is_strict(),
                }
            };
            let not_after = |to, from| Difference {
                to,
                from,
                limit: 0,
                strict: false,
            };
            let mut here = Vec::new();
            if !stage.unordered {
                here.push(not_after(start, end));
                here.extend((!stage.can_delay).then(|| not_after(end, start)));
                here.extend(stage.invariant.iter().map(|it| at(it, start)));
            }
            here.extend((stage.invariant.iter().chain(&stage.guard)).map(|it| at(it, end)));
            arising.push(here);
            let sources: Vec<_> = (stage.updates.iter())
                .map(|update| origin(&origins, update.from, end))
                .collect();
            for (update, (point, offset)) in stage.updates.iter().zip(sources) {
                origins[update.clock.index()] = (point, offset + i128::from(update.offset));
            }
        }
        let mut last_mention = vec![0; arising.len()];
        for (now, differences) in arising.iter().enumerate() {
            for difference in differences {
                last_mention[difference.to] = now;
                last_mention[difference.from] = now;
            }
        }
        let mut expiring = vec![Vec::new(); arising.len()];
        for (point, &now) in last_mention.iter().enumerate().skip(1) {
            expiring[now].push(point);
        }
        Self { arising, expiring }
    }

    /// The least solution in multiples of `1 / grain`.
    fn earliest(&self, grain: i128) -> Option<Vec<i128>> {
        let mut live = Live::default();
        let mut eliminated = Vec::new();
        for (arising, expiring) in self.arising.iter().zip(&self.expiring) {
            poll();
            for it in arising {
                live.bound(it.to, it.from, it.limit * grain - i128::from(it.strict))?;
            }
            for &point in expiring {
                eliminated.push((point, live.eliminate(point)?));
            }
        }
        let mut times = vec![0; self.arising.len()];
        for (point, ahead) in eliminated.into_iter().rev() {
            let floors = ahead.iter().map(|&(to, limit)| times[to] - limit);
            times[point] = floors.max().unwrap_or(0);
        }
        Some(times)
    }
}

/// The bounds between the points not yet eliminated.
#[derive(Default)]
struct Live {
    /// By `from`, then by `to`.
    limits: HashMap<usize, HashMap<usize, i128>>,
}

impl Live {
    /// `None` on a contradiction.
    fn bound(&mut self, to: usize, from: usize, limit: i128) -> Option<()> {
        if to == from {
            return (limit >= 0).then_some(());
        }
        let known = self.limits.entry(from).or_default().entry(to);
        let known = known.or_insert(limit);
        *known = limit.min(*known);
        Some(())
    }

    /// Gives how far ahead of the point each remaining one may be, or `None` on a contradiction.
    fn eliminate(&mut self, point: usize) -> Option<Vec<(usize, i128)>> {
        let ahead: Vec<_> = self.limits.remove(&point).into_iter().flatten().collect();
        let behind: Vec<_> = (self.limits.iter_mut())
            .filter_map(|(&from, limits)| Some((from, limits.remove(&point)?)))
            .collect();
        for (from, first) in behind {
            poll();
            for &(to, second) in &ahead {
                self.bound(to, from, first + second)?;
            }
        }
        Some(ahead)
    }
}
