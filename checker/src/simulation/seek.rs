//! Finds the shortest way on from the current state to an action that is sought.

use std::collections::VecDeque;
use std::rc::Rc;

use hashbrown::HashMap;

use super::{Refusal, Simulation};
use crate::limits::Limits;
use crate::trace::path::Stage;
use crate::trace::{Move, Time, round_delays};
use crate::unfolding::{
    Automaton, MAX_GRAIN, MAX_TICKS, Mode, Opened, StateId, Stop, VaryingBounds, unfold,
};
use crate::zone::{Axis, ClockUpdate, Constraint, Dbm};
use crate::{Obstacle, Options, Undecided};

/// A step that the search took: its source's own arrival, the source, and its number there.
type Arrival = (Option<usize>, Rc<Mode>, usize);

/// A step of a way: its source, and its number there.
type Leg = (Rc<Mode>, usize);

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
        let found = unfold(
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
            Err(Stop::Refine(..)) => unreachable!("a refinement restarts the work"),
        };
        let untimed = |_| Undecided::from(Obstacle::InexactTimes);
        let (delays, before) = (round_delays(&stages).map_err(untimed)?, self.steps.len());
        let mut rest = stages.iter().zip(delays).skip(1);
        let taken = rest.try_for_each(|(stage, ticks)| self.step(ticks / grain, &stage.moves));
        taken.inspect_err(|_| self.truncate(before))?;
        Ok(true)
    }

    /// The current discrete state, and the clocks' values as a map from the origin.
    fn locate(&self, automaton: &mut Automaton<'_>) -> Result<(StateId, Vec<(Axis, i64)>), Stop> {
        let grain = i128::from(automaton.grain());
        let point = |clocks: &[Time], delay: Time| {
            let ticks = clocks.iter().map(|it| ((it + delay) * grain).to_integer());
            let value =
                |ticks: i128| (ticks < MAX_TICKS.into()).then_some((Axis::ZERO, ticks as i64));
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
    values: &[(Axis, i64)],
    is_sought: &dyn Fn(&[Move]) -> bool,
    limits: &Limits,
) -> Result<Option<Vec<Leg>>, Stop> {
    let mut arrivals: Vec<Arrival> = Vec::new();
    let mut passed: HashMap<StateId, Vec<Dbm>> = HashMap::new();
    let mut waiting = VecDeque::from([(start, Dbm::origin(1).mapped(values), None)]);
    while let Some((state, mut zone, arrival)) = waiting.pop_front() {
        limits.check()?;
        let mode = automaton.mode(state)?;
        if mode.can_delay {
            zone = zone.delayed();
        }
        let mut zone = zone.within(&mode.invariant).expect("it holds on arrival");
        mode.forget(&mut zone);
        let ceilings = [0].into_iter().chain(mode.limits.iter().map(|it| it.1));
        zone.extrapolate(&ceilings.collect::<Vec<_>>());
        let peers = passed.entry(state).or_default();
        if peers.iter().any(|it| it.includes(&zone)) {
            continue;
        }
        for (number, step) in mode.steps.iter().enumerate() {
            let guard: Vec<Constraint> = [&step.guard[..], &mode.invariant].concat();
            let (Some(zone), Ok(target)) = (zone.within(&guard), step.target()) else {
                continue;
            };
            arrivals.push((arrival, Rc::clone(&mode), number));
            if is_sought(&step.moves) {
                let earlier = |it: &&Arrival| it.0.map(|index| &arrivals[index]);
                let back = std::iter::successors(arrivals.last(), earlier);
                let mut way: Vec<_> = back.map(|it| (Rc::clone(&it.1), it.2)).collect();
                way.reverse();
                return Ok(Some(way));
            }
            waiting.push_back((target, step.apply(zone), Some(arrivals.len() - 1)));
        }
        peers.retain(|it| !zone.includes(it));
        peers.push(zone);
    }
    Ok(None)
}

/// The first stage only sets the clocks.
fn stages(values: &[(Axis, i64)], way: &[Leg]) -> Vec<Stage> {
    let start = Stage {
        updates: ClockUpdate::all_of(values),
        ..Stage::default()
    };
    let stage = |(mode, number): &Leg| Stage {
        invariant: mode.invariant.clone(),
        can_delay: mode.can_delay,
        guard: mode.steps[*number].guard.clone(),
        moves: mode.steps[*number].moves.clone(),
        updates: mode.steps[*number].updates.clone(),
        ..Stage::default()
    };
    [start].into_iter().chain(way.iter().map(stage)).collect()
}
