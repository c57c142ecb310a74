//! The search for the path of the specification that follows a trace furthest.
//!
//! A zone ranges over the specification's clocks and then the time since the trace's start.

use std::collections::VecDeque;

use crate::conformance::Testing;
use crate::conformance::estimate::ignoring;
use crate::conformance::parties::Signals;
use crate::conformance::times::{HalfTick, confine, span};
use crate::limits::Limits;
use crate::network::LocationId;
use crate::replay::path::Stage;
use crate::replay::round_delays;
use crate::symbolic::passed_waiting::{Node, Search, Visit, Waiting, explore};
use crate::symbolic::product::{Automaton, OpenPort, ProductStep, SignalId, StateId, Stop};
use crate::trace::{Move, Time};
use crate::zone::{ClockIndex, ClockUpdate, Constraint, Dbm, Signature};

/// The search settles for the best path so far after this many nodes.
const MAX_NODES: usize = 200_000;

/// What the path is to follow.
pub(super) struct Goal<'a> {
    /// The signals, each with when it was seen.
    pub events: &'a [(Time, SignalId)],
    pub signals: &'a Signals,
    /// When the trace ends.
    pub end: Time,
    pub testing: &'a Testing,
    /// The ticks in a unit of the trace's time. Each of its times is a whole number of them.
    pub grain: i128,
}

/// A path with its times. Its last action only waits.
pub(super) struct Path {
    pub start: Time,
    pub initial: Vec<LocationId>,
    pub actions: Vec<(Time, Action)>,
}

#[derive(Clone, Default)]
pub(super) struct Action {
    pub moves: Vec<Move>,
    pub port: Option<OpenPort>,
    /// The index of the event that it stands for.
    pub event: Option<usize>,
}

/// Some states that follow the first few events.
struct Position {
    followed: usize,
    state: StateId,
    zone: Dbm,
}

impl Node for Position {
    type Discrete = (usize, StateId);

    fn discrete(&self) -> Self::Discrete {
        (self.followed, self.state)
    }

    fn subsumes(&self, other: &Self) -> bool {
        self.zone.includes(&other.zone)
    }

    fn signature(&self) -> Signature {
        self.zone.signature()
    }
}

/// How the search came to a node.
enum Link {
    Initial(Vec<LocationId>),
    /// From the node with this number.
    After(usize, Stage, Action),
}

/// How good an end of a path is: the events followed, the time reached, and whether it is at rest.
type Rank = (usize, HalfTick, bool);

struct Follower<'a, 's> {
    automaton: &'a mut Automaton<'s>,
    goal: &'a Goal<'a>,
    /// The link of each node that was visited, by its number.
    links: Vec<Link>,
    /// The best node so far, with the stay that ends a path there.
    best: Option<(Rank, usize, Stage)>,
}

/// The path that follows the most events, and of those the one that comes closest to the end.
pub(super) fn furthest(
    automaton: &mut Automaton<'_>,
    goal: &Goal<'_>,
    limits: &Limits,
) -> Result<Option<Path>, Stop> {
    let mut follower = Follower {
        automaton,
        goal,
        links: Vec::new(),
        best: None,
    };
    let (mut waiting, (_, begun)) = (VecDeque::new(), follower.start());
    for (state, locations) in follower.automaton.initial()? {
        let position = follower.enter(0, state, begun.clone())?;
        waiting.extend(position.map(|it| (it, Link::Initial(locations))));
    }
    explore(&mut follower, waiting, limits)?;
    Ok(follower.path())
}

impl Follower<'_, '_> {
    fn time(&self) -> ClockIndex {
        ClockIndex(self.automaton.clocks() as u32 + 1)
    }

    fn cell(&self, time: Time) -> HalfTick {
        2 * (time * self.goal.grain).to_integer() as HalfTick
    }

    /// When something may have happened that was seen at a time.
    fn around(&self, time: Time) -> (HalfTick, HalfTick) {
        let tolerance = self.goal.testing.tolerance;
        (
            self.cell(time - tolerance).max(0),
            self.cell(time + tolerance),
        )
    }

    /// The wait for the specification to start, and the zone that it starts in.
    fn start(&self) -> (Stage, Dbm) {
        let guard = confine(self.time(), (0, self.cell(self.goal.testing.start_up)));
        let mut clocks = vec![(ClockIndex::ZERO, 0); self.time().index()];
        clocks.push((self.time(), 0));
        let waited = Dbm::origin(clocks.len()).delayed().within(&guard);
        let stage = Stage {
            can_delay: true,
            guard: guard.to_vec(),
            updates: ClockUpdate::all_of(&clocks),
            ..Stage::default()
        };
        (stage, waited.expect("it may start at once").mapped(&clocks))
    }

    /// Lets time pass, up to the next event or the end.
    fn enter(
        &mut self,
        followed: usize,
        state: StateId,
        zone: Dbm,
    ) -> Result<Option<Position>, Stop> {
        let mode = self.automaton.mode(state)?;
        let next = self
            .goal
            .events
            .get(followed)
            .map_or(self.goal.end, |it| it.0);
        let horizon = confine(self.time(), (0, self.around(next).1));
        let zone = if mode.can_delay { zone.delayed() } else { zone };
        let zone = zone.intersect(mode.invariant.iter().copied().chain(horizon));
        Ok(zone.map(|mut zone| {
            mode.forget(&mut zone);
            Position {
                followed,
                state,
                zone,
            }
        }))
    }

    fn path(mut self) -> Option<Path> {
        let (_, mut number, last) = self.best.take()?;
        let (mut stages, mut actions) = (vec![last], vec![Action::default()]);
        let initial = loop {
            match &self.links[number] {
                Link::Initial(locations) => break locations.clone(),
                Link::After(before, stage, action) => {
                    stages.push(stage.clone());
                    actions.push(action.clone());
                    number = *before;
                }
            }
        };
        stages.push(self.start().0);
        stages.reverse();
        let delays = round_delays(&stages).ok()?.into_iter();
        let mut times = delays.scan(Time::default(), |now, ticks| {
            *now += ticks / self.goal.grain;
            Some(*now)
        });
        Some(Path {
            start: times.next()?,
            initial,
            actions: times.zip(actions.into_iter().rev()).collect(),
        })
    }
}

impl Search for Follower<'_, '_> {
    type Node = Position;
    type Path = Link;
    type Found = ();
    type Error = Stop;

    fn expand(
        &mut self,
        visit: Visit<'_, Self>,
        waiting: &mut Waiting<Self>,
    ) -> Result<Option<()>, Stop> {
        let (Position { followed, zone, .. }, time) = (visit.node, self.time());
        let (mode, number) = (self.automaton.mode(visit.node.state)?, self.links.len());
        self.links.push(visit.path);
        let stay = |guard: Vec<Constraint>| Stage {
            invariant: mode.invariant.clone(),
            can_delay: mode.can_delay,
            guard,
            ..Stage::default()
        };

        let ((first, last), end) = (span(zone, time, ClockIndex::ZERO), self.cell(self.goal.end));
        let finally = confine(time, [end.clamp(first, last); 2].into());
        let is_enabled =
            |it: &ProductStep| zone.within(&[&it.guard, &finally[..]].concat()).is_some();
        let rank = (
            *followed,
            last.min(end),
            !mode.steps_on(None).any(is_enabled),
        );
        if self.best.as_ref().is_none_or(|best| best.0 < rank) {
            self.best = Some((rank, number, stay(finally.to_vec())));
        }
        if rank == (self.goal.events.len(), end, true) || number >= MAX_NODES {
            return Ok(Some(()));
        }

        // Each way on: a step or the ignoring of an input, when it is taken, and its event.
        let internal = mode
            .steps_on(None)
            .map(|it| (Some(it), it.guard.clone(), None));
        let mut ways = Vec::from_iter(internal);
        if let Some(&(seen, signal)) = self.goal.events.get(*followed) {
            let (then, event) = (confine(time, self.around(seen)), Some(*followed));
            if let Some(zone) = zone.within(&then)
                && self.goal.signals.is_input(signal)
            {
                let deaf = ignoring(&mode, &zone, signal, false);
                ways.extend(
                    deaf.iter()
                        .map(|it| (None, it.constraints().collect(), event)),
                );
            }
            let steps = mode.steps_on(Some(signal));
            ways.extend(steps.map(|it| (Some(it), [&it.guard, &then[..]].concat(), event)));
        }
        for (step, guard, event) in ways {
            let target = step.map_or(Ok(visit.node.state), ProductStep::target);
            let (Some(mut zone), Ok(target)) = (zone.within(&guard), target) else {
                continue;
            };
            let (mut stage, mut action) = (stay(guard), Action::default());
            action.event = event;
            if let Some(step) = step {
                zone = step.apply(zone);
                stage.updates.clone_from(&step.updates);
                (action.moves, action.port) = (step.moves.clone(), step.port);
            }
            // Depth first, as one path that follows the whole trace is enough.
            if let Some(next) = self.enter(followed + usize::from(event.is_some()), target, zone)? {
                waiting.push_front((next, Link::After(number, stage, action)));
            }
        }
        Ok(None)
    }
}
