//! The graph in which a run is sought: the states and the steps that keep to the formula.
//!
//! For `-->`, a run may start in any reachable state that meets the premise. So the graph has two
//! [phases](crate::symbolic::abstraction::Abstraction::phase): the network's own zone graph, from
//! which a special step starts a run, and the runs.

use super::segments::{DelaySegments, Piece, pieces};
use crate::Fault;
use crate::search::successors::{Rules, Successors};
use crate::search::target::Goal;
use crate::symbolic::halt::{Fallible, Halt, enough, stopped_early};
use crate::symbolic::successor::{DiscreteState, Residual, SymbolicState, Zones};
use crate::zone::{Constraint, Lane};

/// What may settle the question, at the end of a path.
pub(super) enum Candidate {
    /// The last state subsumes the one this many steps before it.
    Cycle(usize),
    /// A maximal run may end in the last state: in a deadlock, or else by waiting for ever.
    Ending { is_deadlock: bool },
    /// A step from the last state is an invalid evaluation.
    StepFault(Fault),
    /// A formula is an invalid evaluation in the last state.
    Fault(Fault),
}

#[derive(Clone, Copy)]
pub(super) struct RunRules<'q> {
    /// The run starts in a reachable state that meets this; or else in an initial state.
    pub from: Option<&'q Goal>,
    pub always: &'q Goal,
    /// Whether `always` is about clocks. The stored zones of a run are then those right after an
    /// action.
    pub timed: bool,
}

impl RunRules<'_> {
    /// Whether a discrete state is one of a run, and not of the way to its start.
    #[inline]
    pub fn is_running(discrete: &DiscreteState<'_>) -> bool {
        (discrete.abstraction.phase).is_none_or(|cell| discrete.machine.memory[cell] != 0)
    }

    /// The sets of valuations from which runs start, in a state on the way to them.
    pub fn starts<T: Lane>(&self, symbolic: &mut SymbolicState<'_, T>) -> Fallible<Vec<Piece>> {
        let from = self.from.expect("only a premise has a phase of its own");
        let mut starts = pieces(symbolic, &from.condition)?;
        if !starts.is_empty()
            && let Ok(Residual::Constant(false)) =
                symbolic.discrete.residual(&self.always.condition)
        {
            starts.clear();
        }
        Ok(starts)
    }

    /// Makes the current step the start of a run, from the valuations that meet a guard.
    pub fn start(&self, discrete: &mut DiscreteState<'_>, guard: &[Constraint]) -> Fallible {
        discrete.enter_phase()?;
        discrete.step.guard.extend(guard);
        discrete.step.can_delay &= !self.timed;
        Ok(())
    }

    /// The segments that keep to the formula. But `deadlock` means nothing where a step is an invalid
    /// evaluation: then they are all the delays, so that the step is met.
    pub fn segments<T: Lane>(
        &self,
        symbolic: &mut SymbolicState<'_, T>,
    ) -> Fallible<DelaySegments> {
        let always = &self.always.condition;
        symbolic.discrete.rewind();
        if always.mentions_deadlock() && symbolic.discrete.residual(always)?.mentions_deadlock() {
            let delays = DelaySegments::new(symbolic, vec![Piece::new()], self.timed)?;
            let searched = self.each_step(symbolic, &delays, |discrete, zones, segment| {
                let step = &discrete.step;
                match step.fault.is_some() && zones.meets(delays.all[segment].zone, &step.guard) {
                    true => enough(),
                    false => Ok(()),
                }
            });
            if stopped_early(searched)? {
                return Ok(delays);
            }
        }
        let pieces = pieces(symbolic, always)?;
        DelaySegments::new(symbolic, pieces, self.timed)
    }

    /// Visits each step from the end of each segment, with that segment's number.
    pub fn each_step<'s, T: Lane>(
        &self,
        symbolic: &mut SymbolicState<'s, T>,
        segments: &DelaySegments,
        mut visit: impl FnMut(&mut DiscreteState<'s>, &mut Zones<'s, T>, usize) -> Fallible,
    ) -> Fallible {
        symbolic.expand(|discrete, zones| {
            let guard = discrete.step.guard.len();
            discrete.step.can_delay &= !self.timed;
            (0..segments.all.len()).try_for_each(|segment| {
                discrete.step.guard.extend(segments.piece(segment));
                let visited = visit(discrete, zones, segment);
                discrete.step.guard.truncate(guard);
                visited
            })
        })
    }

    fn expand_on_the_way<'s, T: Lane>(
        &self,
        symbolic: &mut SymbolicState<'s, T>,
        successors: &mut Successors<'_, 's, T, Candidate>,
    ) -> Fallible<bool> {
        successors.send_all(symbolic)?;
        successors.are_tracked = true;
        for start in self.starts(symbolic)? {
            self.start(&mut symbolic.discrete, &start)?;
            let all = 0..symbolic.zones.len();
            successors.send(&symbolic.discrete, &mut symbolic.zones, all, true)?;
        }
        Ok(true)
    }

    #[inline]
    fn expand_in_run<'s, T: Lane>(
        &self,
        symbolic: &mut SymbolicState<'s, T>,
        successors: &mut Successors<'_, 's, T, Candidate>,
    ) -> Fallible<bool> {
        successors.are_tracked = true;
        let segments = if self.timed {
            let segments = self.segments(symbolic)?;
            if segments.all.is_empty() {
                return Ok(false);
            }
            self.each_step(symbolic, &segments, |discrete, zones, segment| {
                let zone = segments.all[segment].zone;
                successors.send(discrete, zones, zone..zone + 1, false)
            })?;
            segments
        } else {
            if let Residual::Constant(false) = symbolic.discrete.residual(&self.always.condition)? {
                return Ok(false);
            }
            successors.watch_exits(&mut symbolic.discrete)?;
            successors.send_all(symbolic)?;
            // With debug assertions, the quick proof is held against the full test.
            if successors.sender.exits.is_proved(&symbolic.zones) && !cfg!(debug_assertions) {
                return Ok(true);
            }
            self.segments(symbolic)?
        };
        let endings = segments.endings(symbolic)?;
        debug_assert!(
            endings.is_empty() || self.timed || !successors.sender.exits.is_proved(&symbolic.zones)
        );
        let zone = |segment: usize| if self.timed { 0 } else { segment };
        for alike in endings.chunk_by(|a, b| zone(a.segment) == zone(b.segment)) {
            let is_deadlock = alike[0].deadlock;
            successors.note(zone(alike[0].segment), Candidate::Ending { is_deadlock });
        }
        Ok(true)
    }
}

impl<T: Lane> Rules<T> for RunRules<'_> {
    type Note = Candidate;

    fn takes_groups(&self) -> bool {
        !self.timed
    }

    fn expand<'s>(
        &self,
        symbolic: &mut SymbolicState<'s, T>,
        successors: &mut Successors<'_, 's, T, Candidate>,
    ) -> Fallible<bool> {
        let expanded = match Self::is_running(&symbolic.discrete) {
            true => self.expand_in_run(symbolic, successors),
            false => self.expand_on_the_way(symbolic, successors),
        };
        expanded.or_else(|halt| {
            let Halt::Fault(fault) = *halt else {
                return Err(halt);
            };
            successors.note(0, Candidate::Fault(fault));
            Ok(false)
        })
    }
}
