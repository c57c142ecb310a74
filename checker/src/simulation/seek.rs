//! Finds the shortest way on from the current state to an action that is sought.

use std::collections::VecDeque;
use std::rc::Rc;

use super::{Refusal, Simulation};
use crate::limits::Limits;
use crate::replay::path::Stage;
use crate::replay::round_delays;
use crate::symbolic::passed_waiting::{Ended, Node, Search, Visit, Waiting, explore};
use crate::symbolic::product::{
    Automaton, MAX_GRAIN, MAX_TICKS, Mode, Opened, StateId, Stop, VaryingBounds, with_products,
};
use crate::trace::{Move, Time};
use crate::zone::{ClockIndex, ClockUpdate, Constraint, Dbm, Signature};
use crate::{Obstacle, Options, Undecided};

/// A step that the search took: its source's own arrival, the source, and its number there.
type Arrival = (Option<usize>, Rc<Mode>, usize);

/// A step of a way: its source, and its number there.
type Taken = (Rc<Mode>, usize);

impl Simulation<'_> {
    /// Goes on, by the fewest actions, until one that is sought has been taken. Gives whether any
    /// run does that. Of the options, the limits count.
    ///
    /// # Errors
    ///
    /// If a limit is reached, or the network has stopwatches.
    pub fn seek(
        &mut self,
        is_sought: &dyn Fn(&[Move]) -> bool,
        options: &Options,
    ) -> Result<bool, Refusal> {
        let (limits, grain) = (Limits::new(options), self.clock.last().map_or(1, |it| it.1));
        let opened = [Opened::new(self.network, Vec::new())];
        let found = with_products(
            &opened,
            VaryingBounds::Learnt,
            self.arithmetic.overflow,
            &limits,
            |automata| {
                let automaton = &mut automata[0];
                if grain > MAX_GRAIN.into() {
                    return Err(Obstacle::InexactTimes.into());
                }
                automaton.place(0, grain as i64);
                let (state, values) = self.locate(automaton)?;
                let way = search(automaton, state, &values, is_sought, &limits)?;
                Ok(way.map(|way| stages(&values, &way)))
            },
        );
        let stages = match found.result {
            Ok(Some(stages)) => stages,
            Ok(None) => return Ok(false),
            Err(Stop::Undecided(why)) => return Err(why.into()),
            Err(Stop::Fault(_, fault)) => return Err(fault.into()),
            Err(Stop::Restart(..)) => unreachable!("a refinement restarts the work"),
        };
        let untimed = |_| Undecided::from(Obstacle::InexactTimes);
        let (delays, before) = (round_delays(&stages).map_err(untimed)?, self.steps.len());
        let mut rest = stages.iter().zip(delays).skip(1);
        let taken = rest.try_for_each(|(stage, ticks)| self.step(ticks / grain, &stage.moves));
        taken.inspect_err(|_| self.truncate(before))?;
        Ok(true)
    }

    /// The current discrete state, and the clocks' values as a map from the origin.
    fn locate(
        &self,
        automaton: &mut Automaton<'_>,
    ) -> Result<(StateId, Vec<(ClockIndex, i64)>), Stop> {
        let grain = i128::from(automaton.grain());
        let point = |clocks: &[Time], delay: Time| {
            let ticks = clocks.iter().map(|it| ((it + delay) * grain).to_integer());
            let value = |ticks: i128| {
                (ticks < MAX_TICKS.into()).then_some((ClockIndex::ZERO, ticks as i64))
            };
            let values: Option<Vec<_>> = [0].into_iter().chain(ticks).map(value).collect();
            values.ok_or(Stop::from(Obstacle::InexactTimes))
        };
        let lost = || Undecided::Replay("a step of the simulation is no successor".to_owned());
        let mut starts = automaton.initial()?.into_iter();
        let start = starts.find(|(_, locations)| locations.starts_with(&self.initial.locations));
        let (mut state, mut clocks) = (start.ok_or_else(lost)?.0, &self.initial.clocks);
        for taken in &self.steps {
            if !taken.moves.is_empty() {
                let (mode, values) = (automaton.mode(state)?, point(clocks, taken.delay)?);
                let zone = Dbm::origin(1).mapped(&values);
                let mut steps = mode.steps.iter().filter(|step| step.moves == taken.moves);
                let step = steps.find(|step| zone.within(&step.guard).is_some());
                state = step.ok_or_else(lost)?.target()?;
            }
            clocks = &taken.state.clocks;
        }
        Ok((state, point(clocks, Time::ZERO)?))
    }
}

/// The steps of a shortest way. It avoids faults.
fn search(
    automaton: &mut Automaton<'_>,
    start: StateId,
    values: &[(ClockIndex, i64)],
    is_sought: &dyn Fn(&[Move]) -> bool,
    limits: &Limits,
) -> Result<Option<Vec<Taken>>, Stop> {
    let mut seek = Seek {
        automaton,
        is_sought,
        arrivals: Vec::new(),
    };
    let start = seek.enter(start, Dbm::origin(1).mapped(values))?;
    Ok(
        match explore(&mut seek, VecDeque::from([(start, None)]), limits)? {
            Ended::Found(way) => Some(way),
            Ended::Exhausted(_) => None,
        },
    )
}

impl Node for (StateId, Dbm) {
    type Discrete = StateId;

    fn discrete(&self) -> StateId {
        self.0
    }

    fn subsumes(&self, other: &Self) -> bool {
        self.1.includes(&other.1)
    }

    fn signature(&self) -> Signature {
        self.1.signature()
    }
}

struct Seek<'a, 's> {
    automaton: &'a mut Automaton<'s>,
    is_sought: &'a dyn Fn(&[Move]) -> bool,
    arrivals: Vec<Arrival>,
}

impl Seek<'_, '_> {
    /// Lets time pass from a zone, and extrapolates the result.
    fn enter(&mut self, state: StateId, mut zone: Dbm) -> Result<(StateId, Dbm), Stop> {
        let mode = self.automaton.mode(state)?;
        if mode.can_delay {
            zone = zone.delayed();
        }
        let mut zone = zone.within(&mode.invariant).expect("it holds on arrival");
        mode.forget(&mut zone);
        let ceilings = [0].into_iter().chain(mode.limits.iter().map(|it| it.1));
        zone.extrapolate(&ceilings.collect::<Vec<_>>());
        Ok((state, zone))
    }
}

impl Search for Seek<'_, '_> {
    type Node = (StateId, Dbm);
    /// An index into the arrivals, but for the start.
    type Path = Option<usize>;
    type Found = Vec<Taken>;
    type Error = Stop;

    fn expand(
        &mut self,
        visit: Visit<'_, Self>,
        waiting: &mut Waiting<Self>,
    ) -> Result<Option<Vec<Taken>>, Stop> {
        let (state, zone) = visit.node;
        let mode = self.automaton.mode(*state)?;
        for (number, step) in mode.steps.iter().enumerate() {
            let guard: Vec<Constraint> = [&step.guard[..], &mode.invariant].concat();
            let (Some(zone), Ok(target)) = (zone.within(&guard), step.target()) else {
                continue;
            };
            self.arrivals.push((visit.path, Rc::clone(&mode), number));
            if (self.is_sought)(&step.moves) {
                let earlier = |it: &&Arrival| it.0.map(|index| &self.arrivals[index]);
                let back = std::iter::successors(self.arrivals.last(), earlier);
                let mut way: Vec<_> = back.map(|it| (Rc::clone(&it.1), it.2)).collect();
                way.reverse();
                return Ok(Some(way));
            }
            let path = Some(self.arrivals.len() - 1);
            waiting.push_back((self.enter(target, step.apply(zone))?, path));
        }
        Ok(None)
    }
}

/// The first stage only sets the clocks.
fn stages(values: &[(ClockIndex, i64)], way: &[Taken]) -> Vec<Stage> {
    let start = Stage {
        updates: ClockUpdate::all_of(values),
        ..Stage::default()
    };
    let stage = |(mode, number): &Taken| Stage {
        invariant: mode.invariant.clone(),
        can_delay: mode.can_delay,
        guard: mode.steps[*number].guard.clone(),
        moves: mode.steps[*number].moves.clone(),
        updates: mode.steps[*number].updates.clone(),
        ..Stage::default()
    };
    [start].into_iter().chain(way.iter().map(stage)).collect()
}
