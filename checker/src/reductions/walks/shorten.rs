//! Shortens a witness, by taking it again without some of its actions.

use std::ops::Range;

use fastrand::Rng;
use hashbrown::HashMap;

use super::run::{Action, Run};
use super::walk::{Finding, Sight, Walk};
use crate::network::ProcessId;
use crate::symbolic::halt::Fallible;

/// The actions that are left out.
#[derive(Clone)]
enum Cut {
    Span(Range<usize>),
    /// Those that a process takes part in.
    Process(ProcessId),
}

struct Shortening<'w, 's> {
    walk: &'w mut Walk<'s>,
    rng: Rng,
    best: (Run, Finding),
    /// The hashes of the best run's discrete states.
    hashes: Vec<u64>,
    /// The work at which it gives up.
    end: u64,
}

/// The shortest witness that so much work finds. The walk must have just found one.
pub(super) fn shorten(walk: &mut Walk<'_>, finding: Finding, work: u64) -> (Run, Finding) {
    let mut shortening = Shortening {
        rng: Rng::with_seed(0),
        best: (walk.runner.run.clone(), finding),
        hashes: walk.trail.iter().map(|it| it.0).collect(),
        end: walk.runner.work + work,
        walk,
    };
    loop {
        let before = shortening.len();
        shortening.cut_loops();
        shortening.cut_processes();
        shortening.cut_spans();
        if shortening.len() == before {
            return shortening.best;
        }
    }
}

impl Shortening<'_, '_> {
    fn len(&self) -> usize {
        self.best.0.len()
    }

    fn has_work_left(&self) -> bool {
        self.walk.runner.work < self.end
    }

    /// Tries to leave out what lies between two visits of a discrete state.
    fn cut_loops(&mut self) {
        let last_visits =
            |hashes: &[u64]| -> HashMap<_, _> { hashes.iter().copied().zip(0..).collect() };
        let (mut last, mut start) = (last_visits(&self.hashes), 0);
        while start < self.len() && self.has_work_left() {
            let end = last[&self.hashes[start]];
            if end > start && self.improves(Cut::Span(start..end)) {
                last = last_visits(&self.hashes);
            }
            start += 1;
        }
    }

    fn cut_processes(&mut self) {
        let (system, run) = (self.walk.runner.discrete.system, &self.best.0);
        let edges = (0..run.len()).flat_map(|index| run.action(index).edges);
        let mut movers: Vec<_> = edges.map(|&edge| system.edges[edge].process).collect();
        movers.sort_unstable();
        movers.dedup();
        // Among many, the spans come first.
        let share = self.walk.runner.work.midpoint(self.end);
        for process in movers {
            if self.walk.runner.work < share {
                self.improves(Cut::Process(process));
            }
        }
    }

    /// Tries to leave out each half, each quarter and so on.
    fn cut_spans(&mut self) {
        let mut size = self.len().next_power_of_two() / 2;
        while size > 0 {
            let mut start = 0;
            while start < self.len() && self.has_work_left() {
                if !self.improves(Cut::Span(start..start + size)) {
                    start += size;
                }
            }
            size /= 2;
        }
    }

    /// Keeps the run without some actions, if that is a witness too.
    fn improves(&mut self, cut: Cut) -> bool {
        for keeps_time in [false, true] {
            if let Ok(Sight::Found(finding)) = self.retake(&cut, keeps_time)
                && self.walk.runner.run.len() < self.len()
            {
                self.best = (self.walk.runner.run.clone(), finding);
                self.hashes = self.walk.trail.iter().map(|it| it.0).collect();
                return true;
            }
        }
        false
    }

    /// Takes the actions that are not cut, and that are still possible. If it keeps time, the delays of
    /// the others go to the next that is taken.
    fn retake(&mut self, cut: &Cut, keeps_time: bool) -> Fallible<Sight> {
        let (walk, run, rng) = (&mut *self.walk, &self.best.0, &mut self.rng);
        let (system, mut owed) = (walk.runner.discrete.system, 0);
        let mut sight = walk.restart(run.origin, rng)?;
        for index in 0..run.len() {
            if !matches!(sight, Sight::Nothing) {
                break;
            }
            let action = run.action(index);
            let is_cut = match cut {
                Cut::Span(span) => span.contains(&index),
                Cut::Process(process) => action
                    .edges
                    .iter()
                    .any(|&it| system.edges[it].process == *process),
            };
            owed = action.delay + if keeps_time { owed } else { 0 };
            if !is_cut
                && let Some(delay) = walk.runner.choose_again(
                    Action {
                        delay: owed,
                        ..action
                    },
                    rng,
                )?
            {
                (sight, owed) = (walk.advance(delay, rng)?, (owed - delay).max(0));
            }
        }
        Ok(sight)
    }
}
