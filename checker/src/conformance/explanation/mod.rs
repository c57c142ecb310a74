//! A run of the specification that explains a trace, with exact states, and why it cannot go on as
//! the trace does.

mod cause;
mod search;

use num_integer::Integer;
use num_traits::Zero;

use self::search::{Goal, Path};
use super::parties::Parties;
use super::{Direction, Event, Failure, Observation, Outcome, Party, Testing, Verdict};
use crate::Options;
use crate::concrete::Stay;
use crate::limits::Limits;
use crate::model::arithmetic::Arithmetic;
use crate::network::{EdgeId, Network, ProcessId};
use crate::symbolic::product::{MAX_GRAIN, OpenPort, Opened, VaryingBounds, with_products};
use crate::trace::{Move, State, Time};

/// One run of a specification. Where the specification is not deterministic, there are others.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// When the specification starts, in the trace's time.
    pub start: Time,
    /// The state that it starts in.
    pub initial: State,
    /// The steps. The last only waits: until the trace ends, or for as long as it can.
    pub steps: Vec<ExplainedStep>,
    /// What keeps the run from the last event of a trace that fails, if one thing does.
    pub cause: Option<Cause>,
}

/// A step of an [`Explanation`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExplainedStep {
    /// When it happens, in the trace's time. With a tolerance, an event may be seen at another.
    pub time: Time,
    /// The index of the trace's event that the step takes or gives, unless it is internal.
    pub event: Option<usize>,
    /// The edges taken. There are none for an input that is ignored.
    pub moves: Vec<Move>,
    /// The state afterwards. Its clocks are in the network's unit.
    pub state: State,
}

/// Why a specification does not allow an output, or a delay.
#[derive(Clone, Debug)]
pub enum Cause {
    /// An edge would have led to the output, but its guard was false.
    Guard {
        /// The index of the step that was taken in its place.
        step: usize,
        /// The edge.
        edge: Move,
        /// The state in which the guard was false.
        state: State,
    },
    /// These processes do not let any more time pass.
    Deadline(Vec<ProcessId>),
}

/// Follows the trace of an outcome through its specification, as far as that goes.
///
/// Of `testing`, the tolerance and the start-up count, and of the options, the limits and the rule
/// for overflow. There is no explanation if finding one takes too much, or the party is malformed.
pub fn explain(
    specification: &Party<'_>,
    outcome: &Outcome,
    testing: &Testing,
    options: &Options,
) -> Option<Explanation> {
    let parties = Parties::new(specification, None, None).ok()?;
    let (trace, opened) = (&outcome.trace[..], &parties.networks[..1]);
    let fails = matches!(outcome.verdict, Verdict::Fail(Failure::Unspecified(_)));
    let signal = |event: &Event| match &event.observation {
        Observation::Input(name) => parties.signals.find(name, Direction::Input),
        Observation::Output(name) => parties.signals.find(name, Direction::Output),
        Observation::Quiet => None,
    };
    let allowed = &trace[..trace.len().saturating_sub(fails.into())];
    let events = Vec::from_iter(allowed.iter().map_while(|it| Some((it.time, signal(it)?))));
    let mut times = (trace.iter().map(|it| it.time)).chain([testing.tolerance, testing.start_up]);
    let grain = times.try_fold(i128::from(parties.grain), |grain, time| {
        Some(grain.lcm(time.denom())).filter(|&it| it <= MAX_GRAIN.into())
    })?;
    let goal = Goal {
        events: &events,
        signals: &parties.signals,
        end: trace.last().map_or(Time::zero(), |it| it.time),
        testing,
        grain,
    };
    let (limits, bounds) = (Limits::new(options), VaryingBounds::Declared);
    let ended = with_products(opened, bounds, options.overflow, &limits, |automata| {
        automata[0].place(0, (grain / i128::from(specification.scale)) as i64);
        search::furthest(&mut automata[0], &goal, &limits)
    });
    let path = ended.result.ok()??;

    let replay = Replay {
        opened: &opened[0],
        network: without_priorities(&opened[0].network),
        arithmetic: Arithmetic::new(options.overflow),
        scale: specification.scale.into(),
    };
    let mut explanation = replay.follow(&path)?;
    let explained = explanation.steps.iter().filter(|it| it.event.is_some());
    if fails && explained.count() == allowed.len() {
        let last = trace.last()?;
        explanation.cause = cause::find(&replay, &explanation, last.time, signal(last));
    }
    explanation.hide_outside();
    Some(explanation)
}

/// The search has kept to the priorities, and knows that they hold back no input.
fn without_priorities(network: &Network) -> Network {
    let mut network = network.clone();
    let usual = network.default_priority;
    (network.channels.iter_mut()).for_each(|it| it.priority = usual);
    (network.processes.iter_mut()).for_each(|it| it.priority = 0);
    network
}

/// The plain semantics of the specification, with a last process that stands for the outside.
struct Replay<'a> {
    opened: &'a Opened,
    network: Network,
    arithmetic: Arithmetic,
    /// The network's units in one of the trace's.
    scale: i128,
}

impl Replay<'_> {
    fn stay<'s>(&'s self, state: &'s State) -> Option<Stay<'s>> {
        Stay::new(&self.network, &self.arithmetic, state).ok()
    }

    fn follow(&self, path: &Path) -> Option<Explanation> {
        let mut explanation = Explanation {
            start: path.start,
            initial: State::initial(&self.network, path.initial.clone()),
            steps: Vec::new(),
            cause: None,
        };
        for (time, action) in &path.actions {
            let (before, state) = explanation.before(explanation.steps.len());
            let (stay, delay) = (self.stay(state)?, (time - before) * self.scale);
            let mut moves = action.moves.clone();
            if let Some(port) = action.port {
                let is_own = |it: &OpenPort| (it.channel, it.inward) == (port.channel, port.inward);
                let outside = Move {
                    process: ProcessId(self.network.processes.len() as u32 - 1),
                    edge: EdgeId(self.opened.ports.iter().position(is_own)? as u32),
                    selection: Vec::new(),
                };
                moves.insert(if port.inward { 0 } else { moves.len() }, outside);
            }
            let state = match action.moves.is_empty() {
                true => stay.after(delay),
                false => stay.act(delay, &moves).ok()?.0,
            };
            explanation.steps.push(ExplainedStep {
                time: *time,
                event: action.event,
                moves: action.moves.clone(),
                state,
            });
        }
        Some(explanation)
    }
}

impl Explanation {
    /// The time and the state that the step with this index starts from.
    fn before(&self, step: usize) -> (Time, &State) {
        let earlier = self.steps[..step].last();
        earlier.map_or((self.start, &self.initial), |it| (it.time, &it.state))
    }

    fn hide_outside(&mut self) {
        let steps = self.steps.iter_mut().map(|it| &mut it.state);
        for state in steps.chain([&mut self.initial]) {
            state.locations.pop();
        }
        if let Some(Cause::Guard { state, .. }) = &mut self.cause {
            state.locations.pop();
        }
    }
}
