//! The set of all states that an automaton may be in.
//!
//! Its zones range over the automaton's clocks and then some *outer* clocks, which the automaton
//! never touches: they tell the time of the observations.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use hashbrown::HashMap;

use crate::limits::Limits;
use crate::network::{EdgeId, ProcessId};
use crate::unfolding::{Automaton, Mode, SignalId, StateId, Step, Stop};
use crate::zone::{Axis, Constraint, Dbm};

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
    /// It gives up at this many zones of one discrete state.
    pub budget: usize,
    pub limits: &'a Limits,
}

impl Member {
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

    fn after(&self, step: &Step) -> Result<Option<Self>, Stop> {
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

/// Members of which none includes another.
#[derive(Default)]
pub(super) struct Antichain {
    slots: Vec<Option<Member>>,
    by_state: HashMap<StateId, Vec<usize>>,
}

impl Antichain {
    /// Gives its slot, if it is news.
    pub fn insert(&mut self, member: Member) -> Option<usize> {
        let (peers, slots) = (
            self.by_state.entry(member.state).or_default(),
            &mut self.slots,
        );
        let covers = |peer: &Member| peer.zone.includes(&member.zone);
        if peers
            .iter()
            .any(|&it| slots[it].as_ref().is_some_and(covers))
        {
            return None;
        }
        let is_covered = |peer: &mut Member| member.zone.includes(&peer.zone);
        peers.retain(|&it| slots[it].take_if(is_covered).is_none());
        peers.push(slots.len());
        slots.push(Some(member));
        Some(slots.len() - 1)
    }

    pub fn into_members(self) -> Vec<Member> {
        self.slots.into_iter().flatten().collect()
    }
}

/// The same states, without members that others include.
pub(super) fn reduced(members: impl IntoIterator<Item = Member>) -> Vec<Member> {
    let mut all = Antichain::default();
    members.into_iter().for_each(|it| _ = all.insert(it));
    all.into_members()
}

/// The initial states, with the outer clocks as in `origin`.
pub(super) fn start(automaton: &mut Automaton<'_>, origin: &Dbm) -> Result<Vec<Member>, Stop> {
    let member = |(state, _)| Member {
        state,
        zone: origin.clone(),
        taken: Rc::default(),
    };
    Ok(automaton.initial()?.into_iter().map(member).collect())
}

/// All that delays and internal steps lead to; or nothing, if that is more than the budget.
pub(super) fn close(
    automaton: &mut Automaton<'_>,
    members: &[Member],
    reach: Reach<'_>,
) -> Result<Option<Vec<Member>>, Stop> {
    let mut all = Antichain::default();
    let mut waiting: VecDeque<_> = members.iter().cloned().collect();
    while let Some(Member { state, zone, taken }) = waiting.pop_front() {
        let mode = automaton.mode(state)?;
        for (_, zone) in elapse(zone, mode.can_delay, &barriers(&mode, reach.ready)) {
            let bounds = mode.invariant.iter().chain(reach.horizon).copied();
            let Some(mut zone) = zone.intersect(bounds) else {
                continue;
            };
            mode.forget(&mut zone);
            let taken = Rc::clone(&taken);
            let Some(slot) = all.insert(Member { state, zone, taken }) else {
                continue;
            };
            if slot >= MAX_MEMBERS || all.by_state[&state].len() > reach.budget {
                return Ok(None);
            }
            if slot % 256 == 255 {
                reach.limits.check()?;
            }
            let member = all.slots[slot].as_ref().expect("it is new");
            for step in mode.steps_on(None) {
                waiting.extend(member.after(step)?);
            }
        }
    }
    Ok(Some(all.into_members()))
}

/// Where an eager send must happen before time goes on.
pub(super) fn barriers<'r>(mode: &Mode, ready: &'r Readiness) -> Vec<&'r [Constraint]> {
    let is_eager = |signal| {
        let mut steps = mode.steps_on(Some(signal));
        steps.any(|step| step.door.is_some_and(|door| door.eager))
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
        false => mode.leisure().and_then(|leisure| zone.within(&leisure)),
    };
    let guards = mode.steps_on(Some(signal)).map(|step| &step.guard);
    resting.map_or_else(Vec::new, |it| it.outside(guards))
}

/// As [`ignoring`], for each member.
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
    let mut axes = zone.identity();
    axes.drain(1..=inner);
    zone.mapped(&axes)
}

/// A zone of outer clocks, as constraints on a zone that has this many clocks before them.
pub(super) fn lift(zone: &Dbm, inner: usize) -> Vec<Constraint> {
    let moved = |axis: Axis| match axis {
        Axis::ZERO => axis,
        _ => Axis(axis.0 + inner as u32),
    };
    let lifted = |it: Constraint| Constraint::new(moved(it.left), moved(it.right), it.bound);
    zone.constraints().map(lifted).collect()
}

/// A zone with one more clock, which is at zero.
pub(super) fn stamped(zone: &Dbm) -> Dbm {
    let mut axes = zone.identity();
    axes.push((Axis::ZERO, 0));
    zone.mapped(&axes)
}
