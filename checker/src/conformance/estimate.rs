//! The set of all states that an automaton may be in.
//!
//! Its zones range over the automaton's clocks and then some *outer* clocks, which the automaton
//! never touches: they tell the time of the observations.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use crate::limits::Limits;
use crate::network::{EdgeId, ProcessId};
use crate::symbolic::passed_waiting::{Ended, Node, Passed, Search, Visit, Waiting, explore};
use crate::symbolic::product::{Automaton, Mode, ProductStep, SignalId, StateId, Stop};
use crate::zone::{Bound, ClockIndex, Constraint, Dbm, Signature};

/// The most zones in one estimate.
const MAX_MEMBERS: usize = 100_000;

pub(super) type Edges = BTreeSet<(ProcessId, EdgeId)>;

/// Some states that differ only in their clocks.
#[derive(Clone)]
pub(super) struct Member {
    pub state: StateId,
    pub zone: Dbm,
    /// The edges of one run that leads here.
    pub taken: Rc<Edges>,
}

/// For each signal, where the other side is sure to be ready for it.
pub(super) type Readiness = [(SignalId, Vec<Constraint>)];

/// How far [`close`] goes.
#[derive(Clone, Copy)]
pub(super) struct Reach<'a> {
    pub horizon: &'a [Constraint],
    pub ready: &'a Readiness,
    /// The search gives up at this many zones of one discrete state.
    pub budget: usize,
    pub limits: &'a Limits,
}

impl Member {
    pub fn new(state: StateId, zone: Dbm) -> Self {
        let taken = Rc::default();
        Self { state, zone, taken }
    }

    pub fn with(&self, zone: Dbm) -> Self {
        Self {
            state: self.state,
            zone,
            taken: Rc::clone(&self.taken),
        }
    }

    pub fn within(&self, constraints: &[Constraint]) -> Option<Self> {
        Some(self.with(self.zone.within(constraints)?))
    }

    fn after(&self, step: &ProductStep) -> Result<Option<Self>, Stop> {
        let Some(zone) = self.zone.within(&step.guard) else {
            return Ok(None);
        };
        let mut next = self.with(step.apply(zone));
        next.state = step.target()?;
        for edge in step.moves.iter().map(|it| (it.process, it.edge)) {
            if !next.taken.contains(&edge) {
                Rc::make_mut(&mut next.taken).insert(edge);
            }
        }
        Ok(Some(next))
    }
}

impl Node for Member {
    type Discrete = StateId;

    fn discrete(&self) -> StateId {
        self.state
    }

    fn subsumes(&self, other: &Self) -> bool {
        self.zone.includes(&other.zone)
    }

    fn signature(&self) -> Signature {
        self.zone.signature()
    }
}

/// The same states, without members that others include.
pub(super) fn reduced(members: impl IntoIterator<Item = Member>) -> Vec<Member> {
    Passed::from_iter(members).into_nodes()
}

/// The initial states, with the outer clocks as in `origin`.
pub(super) fn start(automaton: &mut Automaton<'_>, origin: &Dbm) -> Result<Vec<Member>, Stop> {
    let member = |(state, _)| Member::new(state, origin.clone());
    Ok(automaton.initial()?.into_iter().map(member).collect())
}

/// All that delays and internal steps lead to; or nothing, if that is more than the budget.
pub(super) fn close(
    automaton: &mut Automaton<'_>,
    members: &[Member],
    reach: Reach<'_>,
) -> Result<Option<Vec<Member>>, Stop> {
    let (mut closure, mut waiting) = (Closure { automaton, reach }, VecDeque::new());
    for member in members {
        closure.enter(member.clone(), &mut waiting)?;
    }
    Ok(match explore(&mut closure, waiting, reach.limits)? {
        Ended::Found(OverBudget) => None,
        Ended::Exhausted(passed) => Some(passed.into_nodes()),
    })
}

/// Whether a zone still has the value of a clock. Time is bounded, so only a clock that is forgotten
/// has no upper bound.
pub(super) fn remembers(zone: &Dbm, clock: ClockIndex) -> bool {
    zone.bound(clock, ClockIndex::ZERO) != Bound::INFINITY
}

/// Forgets the clocks that can no longer make a difference, unless one may be just a tick past its
/// greatest constant. A suite must tell such a run from one that is far past the boundary.
pub(super) fn forget(mode: &Mode, zone: &mut Dbm) {
    let is_just_past = |&(clock, limit): &(ClockIndex, i64)| {
        let beside = Bound::new(-limit - 1, false)..=Bound::new(-limit, true);
        beside.contains(&zone.bound(ClockIndex::ZERO, clock)) && remembers(zone, clock)
    };
    if !mode.limits.iter().filter(|it| it.1 >= 0).any(is_just_past) {
        mode.forget(zone);
    }
}

/// The search along delays and internal steps.
struct Closure<'a, 's> {
    automaton: &'a mut Automaton<'s>,
    reach: Reach<'a>,
}

struct OverBudget;

impl Closure<'_, '_> {
    /// Lets time pass from a member, and queues the results.
    fn enter(&mut self, member: Member, waiting: &mut Waiting<Self>) -> Result<(), Stop> {
        let Member { state, zone, taken } = member;
        let mode = self.automaton.mode(state)?;
        for (_, zone) in elapse(zone, mode.can_delay, &barriers(&mode, self.reach.ready)) {
            let bounds = mode.invariant.iter().chain(self.reach.horizon).copied();
            if let Some(mut zone) = zone.intersect(bounds) {
                forget(&mode, &mut zone);
                let taken = Rc::clone(&taken);
                waiting.push_back((Member { state, zone, taken }, ()));
            }
        }
        Ok(())
    }
}

impl Search for Closure<'_, '_> {
    type Node = Member;
    type Path = ();
    type Found = OverBudget;
    type Error = Stop;

    fn expand(
        &mut self,
        visit: Visit<'_, Self>,
        waiting: &mut Waiting<Self>,
    ) -> Result<Option<OverBudget>, Stop> {
        if visit.number >= MAX_MEMBERS || visit.peers > self.reach.budget {
            return Ok(Some(OverBudget));
        }
        for step in self.automaton.mode(visit.node.state)?.steps_on(None) {
            if let Some(next) = visit.node.after(step)? {
                self.enter(next, waiting)?;
            }
        }
        Ok(None)
    }
}

/// Where an eager send must happen before time goes on.
pub(super) fn barriers<'r>(mode: &Mode, ready: &'r Readiness) -> Vec<&'r [Constraint]> {
    let is_eager = |signal| {
        let mut steps = mode.steps_on(Some(signal));
        steps.any(|step| step.port.is_some_and(|port| port.eager))
    };
    let eager = ready.iter().filter(|(signal, _)| is_eager(*signal));
    eager.map(|(_, zone)| &zone[..]).collect()
}

/// What delays lead to, if time stops at the barriers. One that has no first instant stops only
/// what starts inside it. Where the zone is split, each result comes with the part it starts from.
pub(super) fn elapse(
    zone: Dbm,
    can_delay: bool,
    barriers: &[&[Constraint]],
) -> Vec<(Option<Dbm>, Dbm)> {
    if !can_delay {
        return vec![(None, zone)];
    }
    if barriers.is_empty() {
        return vec![(None, zone.delayed())];
    }
    let held = barriers.iter().filter_map(|it| zone.within(it));
    let mut results: Vec<_> = held.map(|it| (Some(it.clone()), it)).collect();
    let beyond = |zone: Dbm| zone.strictly_delayed().constraints().collect::<Vec<_>>();
    for free in zone.outside(barriers) {
        let future = free.clone().delayed();
        let shadows: Vec<_> = (barriers.iter())
            .filter_map(|barrier| future.within(barrier))
            .flat_map(|met| met.clone().outside([beyond(met)]))
            .map(beyond)
            .collect();
        let reached = future.outside(shadows).into_iter();
        results.extend(reached.map(|it| (Some(free.clone()), it)));
    }
    results
}

/// The results of the steps with a signal.
pub(super) fn after(
    automaton: &mut Automaton<'_>,
    members: &[Member],
    signal: SignalId,
) -> Result<Vec<Member>, Stop> {
    let mut results = Vec::new();
    for member in members {
        for step in automaton.mode(member.state)?.steps_on(Some(signal)) {
            results.extend(member.after(step)?);
        }
    }
    Ok(results)
}

/// The parts of the members from which a step with a signal can be taken.
pub(super) fn enabled(
    automaton: &mut Automaton<'_>,
    members: &[Member],
    signal: SignalId,
) -> Result<Vec<Dbm>, Stop> {
    let mut zones = Vec::new();
    for member in members {
        let mode = automaton.mode(member.state)?;
        let steps = mode.steps_on(Some(signal));
        zones.extend(steps.filter_map(|step| member.zone.within(&step.guard)));
    }
    Ok(zones)
}

/// The parts of a zone that ignore a signal: they cannot receive it, and are not about to move on.
///
/// An environment that is about to send has not moved on: the send may have to wait.
pub(super) fn ignoring(mode: &Mode, zone: &Dbm, signal: SignalId, patient: bool) -> Vec<Dbm> {
    let resting = match patient && mode.steps_on(None).next().is_none() {
        true => Some(zone.clone()),
        false => mode
            .delayable()
            .and_then(|delayable| zone.within(&delayable)),
    };
    let guards = mode.steps_on(Some(signal)).map(|step| &step.guard);
    resting.map_or_else(Vec::new, |it| it.outside(guards))
}

/// The parts of the members that are [`ignoring`] a signal.
pub(super) fn unmoved(
    automaton: &mut Automaton<'_>,
    members: &[Member],
    signal: SignalId,
    patient: bool,
) -> Result<Vec<Member>, Stop> {
    let mut results = Vec::new();
    for member in members {
        let zones = ignoring(
            &*automaton.mode(member.state)?,
            &member.zone,
            signal,
            patient,
        );
        results.extend(zones.into_iter().map(|zone| member.with(zone)));
    }
    Ok(results)
}

/// A zone without its first clocks: what it says of the outer ones.
pub(super) fn outer(zone: &Dbm, inner: usize) -> Dbm {
    let mut clocks = zone.identity();
    clocks.drain(1..=inner);
    zone.mapped(&clocks)
}

/// A zone of outer clocks, as constraints on a zone that has this many clocks before them.
pub(super) fn lift(zone: &Dbm, inner: usize) -> Vec<Constraint> {
    let moved = |clock: ClockIndex| match clock {
        ClockIndex::ZERO => clock,
        _ => ClockIndex(clock.0 + inner as u32),
    };
    let lifted = |it: Constraint| Constraint::new(moved(it.left), moved(it.right), it.bound);
    zone.constraints().map(lifted).collect()
}

/// A zone with one more clock, which is at zero.
pub(super) fn stamped(zone: &Dbm) -> Dbm {
    let mut clocks = zone.identity();
    clocks.push((ClockIndex::ZERO, 0));
    zone.mapped(&clocks)
}
