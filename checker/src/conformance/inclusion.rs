//! Decides conformance between models, by a search for the shortest trace that fails.
//!
//! A node holds one state of the environment, one of the implementation, and the [`Knowledge`] of
//! all the specification's. Its zone ranges over the environment's clocks, the implementation's and
//! the history clocks, in that order.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use hashbrown::HashMap;

use super::estimate::{barriers, elapse, ignoring, lift, outer};
use super::knowledge::{Knowledge, Library};
use super::parties::Parties;
use super::witness::{self, Arrival};
use super::{InvalidParty, Outcome, Party, Verdict};
use crate::limits::Limits;
use crate::unfolding::{Automaton, Mode, SignalId, StateId, Step, Stop, VaryingBounds, unfold};
use crate::zone::{Axis, Bound, Constraint, Dbm};
use crate::{Obstacle, Options};

/// Once a pass is out of reach, the search for a failure goes on for this many nodes.
const PERSISTENCE: u64 = 5_000;

/// Checks every timed trace. Without an environment, any input may come at any time.
///
/// A failing trace has the fewest events. Of the options, the limits and the rule for overflow count.
///
/// # Errors
///
/// If a party is malformed.
pub fn check(
    specification: &Party<'_>,
    environment: Option<&Party<'_>>,
    implementation: &Party<'_>,
    options: &Options,
) -> Result<Outcome, InvalidParty> {
    let parties = Parties::new(specification, environment, Some(implementation))?;
    let (limits, mut outcome) = (Limits::new(options), Outcome::default());
    let ended = unfold(
        &parties.networks,
        VaryingBounds::Learnt,
        options.overflow,
        &limits,
        |automata| {
            let [specification, environment, implementation] = automata else {
                unreachable!("there are three parties")
            };
            specification.place(0, parties.grains[0]);
            environment.place(0, parties.grains[1]);
            implementation.place(environment.clocks(), parties.grains[2]);
            outcome = Outcome::default();
            let mut search = Search {
                parties: &parties,
                limits: &limits,
                library: Library::new(specification, &parties.signals, &limits),
                inner: environment.clocks() + implementation.clocks(),
                runners: [environment, implementation],
                outcome: &mut outcome,
                waiting: VecDeque::new(),
                passed: HashMap::new(),
                exchanged: BTreeSet::new(),
                doubt: None,
            };
            let verdict = search.run();
            let names = (search.exchanged.iter()).map(|&it| parties.signals.name(it).to_owned());
            outcome.exchanged = names.collect();
            verdict
        },
    );
    Ok(outcome.ending(ended))
}

struct Node {
    /// Of the environment and of the implementation.
    states: [StateId; 2],
    knowledge: Rc<Knowledge>,
    /// With all the delays that are possible.
    zone: Dbm,
    arrival: Rc<Arrival>,
}

/// What the environment and the implementation do together. One without a step stays.
struct Action<'m> {
    steps: [Option<&'m Step>; 2],
    signal: Option<SignalId>,
    /// The valuations from which they do it.
    zone: Dbm,
}

/// Only nodes that agree in this can cover each other.
type Key = ([StateId; 2], Vec<StateId>, usize);

struct Search<'a, 's> {
    parties: &'a Parties,
    limits: &'a Limits,
    library: Library<'a, 's>,
    /// The environment and the implementation.
    runners: [&'a mut Automaton<'s>; 2],
    /// The number of their clocks.
    inner: usize,
    outcome: &'a mut Outcome,
    /// In the order of the number of signals on the way to them.
    waiting: VecDeque<Node>,
    passed: HashMap<Key, Vec<(Dbm, Rc<Knowledge>)>>,
    exchanged: BTreeSet<SignalId>,
    /// Why the verdict cannot be a pass, and since which node.
    doubt: Option<(Obstacle, u64)>,
}

impl Search<'_, '_> {
    fn run(&mut self) -> Result<Verdict, Stop> {
        let knowledge = self.library.initial()?;
        for (outside, _) in self.runners[0].initial()? {
            for (inside, _) in self.runners[1].initial()? {
                let origin = Dbm::origin(self.inner + 2);
                self.enter([outside, inside], &knowledge, &origin, Arrival::default())?;
            }
        }
        while let Some(node) = self.waiting.pop_front() {
            let steps = self.outcome.steps;
            self.limits
                .report(steps, steps, self.waiting.len() as u64)?;
            if self
                .doubt
                .as_ref()
                .is_some_and(|(_, since)| steps > since + PERSISTENCE)
            {
                break;
            }
            if self.is_new(&node) {
                self.outcome.steps += 1;
                if let Some(verdict) = self.expand(&node)? {
                    return Ok(verdict);
                }
            }
        }
        Ok(self
            .doubt
            .take()
            .map_or(Verdict::Pass, |(why, _)| Verdict::Inconclusive(why.into())))
    }

    fn doubt(&mut self, why: Obstacle) {
        self.doubt.get_or_insert((why, self.outcome.steps));
    }

    fn is_new(&mut self, node: &Node) -> bool {
        let key = (node.states, node.knowledge.states(), node.zone.dimension());
        let peers = self.passed.entry(key).or_default();
        let is_new = !peers.iter().any(|(zone, knowledge)| {
            zone.includes(&node.zone)
                && (Rc::ptr_eq(knowledge, &node.knowledge) || knowledge.extends(&node.knowledge))
        });
        if is_new {
            peers.retain(|(zone, knowledge)| {
                !(Rc::ptr_eq(knowledge, &node.knowledge) && node.zone.includes(zone))
            });
            peers.push((node.zone.clone(), Rc::clone(&node.knowledge)));
        }
        is_new
    }

    fn modes(&mut self, states: [StateId; 2]) -> Result<[Rc<Mode>; 2], Stop> {
        Ok([
            self.runners[0].mode(states[0])?,
            self.runners[1].mode(states[1])?,
        ])
    }

    /// Lets time pass from a zone, and queues the results.
    fn enter(
        &mut self,
        states: [StateId; 2],
        knowledge: &Rc<Knowledge>,
        zone: &Dbm,
        mut arrival: Arrival,
    ) -> Result<(), Stop> {
        let modes = self.modes(states)?;
        arrival.can_delay = modes.iter().all(|mode| mode.can_delay);
        let mut bounds = lift(&knowledge.domain.clone().delayed(), self.inner);
        bounds.extend(modes.iter().flat_map(|mode| &mode.invariant));
        bounds.extend(knowledge.horizon.map(|it| until(zone, it)));
        let mut limits = vec![0];
        limits.extend(modes.iter().flat_map(|mode| &mode.limits).map(|it| it.1));
        limits.resize(zone.dimension(), knowledge.limit);
        let lifted = |(signal, timings): &(SignalId, Dbm)| (*signal, lift(timings, self.inner));
        let ready: Vec<_> = knowledge.ready.iter().map(lifted).collect();
        for (start, zone) in elapse(
            zone.clone(),
            arrival.can_delay,
            &barriers(&modes[0], &ready),
        ) {
            let Some(mut zone) = zone.within(&bounds) else {
                continue;
            };
            modes.iter().for_each(|mode| mode.forget(&mut zone));
            zone.extrapolate(&limits);
            let node = Node {
                states,
                knowledge: Rc::clone(knowledge),
                zone: zone.within(&bounds).expect("it has only grown"),
                arrival: Rc::new(arrival.starting_in(start)),
            };
            match arrival.signal {
                Some(_) => self.waiting.push_back(node),
                None => self.waiting.push_front(node),
            }
        }
        Ok(())
    }

    /// Gives a verdict if the node fails.
    fn expand(&mut self, node: &Node) -> Result<Option<Verdict>, Stop> {
        if let Some(verdict) = self.judge(node, &node.zone, node.knowledge.alive.iter(), None)? {
            return Ok(Some(verdict));
        }
        let modes = self.modes(node.states)?;
        let guards = modes[1].steps.iter().map(|step| step.guard.clone());
        if !(node.zone.clone().outside(guards.chain(modes[1].leisure()))).is_empty() {
            self.doubt(Obstacle::TimeLock);
        }
        for step in &modes[1].steps {
            if let Some(door) = step.door.filter(|door| !door.inward)
                && let Some(zone) = node.zone.within(&step.guard)
            {
                let sequels = self.library.sequels(&node.knowledge, Some(door.signal))?;
                let allowed = sequels.iter().map(|it| &it.timings);
                if let Some(verdict) = self.judge(node, &zone, allowed, Some(door.signal))? {
                    return Ok(Some(verdict));
                }
            }
        }
        for action in actions(&modes, &node.zone) {
            self.take(node, &action, action.signal.is_some())?;
        }
        if let Some(horizon) = node.knowledge.horizon {
            let reached =
                Constraint::new(Axis::ZERO, newest(&node.zone), Bound::new(-horizon, false));
            if let Some(zone) = node.zone.within(&[reached]) {
                let (steps, signal) = ([None; 2], None);
                self.take(
                    node,
                    &Action {
                        steps,
                        signal,
                        zone,
                    },
                    true,
                )?;
            }
        }
        Ok(None)
    }

    /// Gives a verdict if an output, or silence, is possible in the zone at timings not allowed.
    fn judge<'t>(
        &mut self,
        node: &Node,
        zone: &Dbm,
        allowed: impl Iterator<Item = &'t Dbm>,
        output: Option<SignalId>,
    ) -> Result<Option<Verdict>, Stop> {
        for wrong in outer(zone, self.inner).outside(allowed.map(|it| lift(it, 0))) {
            let wrong = zone
                .within(&lift(&wrong, self.inner))
                .expect("it is a part");
            let end = Arrival::after(&node.arrival, wrong, Vec::new(), output);
            let automaton = &mut *self.library.automaton;
            match witness::confirm(&end, automaton, self.parties, self.limits)? {
                Some((trace, failure)) => {
                    self.outcome.trace = trace;
                    return Ok(Some(Verdict::Fail(failure)));
                }
                None => self.doubt(Obstacle::CoarseAbstraction),
            }
        }
        Ok(None)
    }

    fn take(&mut self, node: &Node, action: &Action<'_>, is_observed: bool) -> Result<(), Stop> {
        let moved = || -> Result<_, Stop> {
            let (mut states, mut axes) = (node.states, action.zone.identity());
            for (state, step) in states.iter_mut().zip(action.steps) {
                if let Some(step) = step {
                    *state = step.target()?;
                    step.assign(&mut axes);
                }
            }
            Ok((states, axes))
        };
        if !is_observed {
            let (states, axes) = moved()?;
            let zone = action.zone.mapped(&axes);
            let arrival = Arrival::after(&node.arrival, action.zone.clone(), axes, None);
            return self.enter(states, &node.knowledge, &zone, arrival);
        }
        let sequels = self.library.sequels(&node.knowledge, action.signal)?;
        for branch in (self.library).branches(&sequels, outer(&action.zone, self.inner))? {
            self.exchanged.extend(action.signal);
            let (states, mut axes) = moved()?;
            let Some(knowledge) = branch.knowledge else {
                self.doubt(Obstacle::UnboundedHistory);
                continue;
            };
            axes.truncate(self.inner + 1);
            axes.extend(branch.history[1..].iter().map(|&(axis, shift)| match axis {
                Axis::ZERO => (axis, shift),
                _ => (Axis(axis.0 + self.inner as u32), shift),
            }));
            let from = action.zone.within(&lift(&branch.timings, self.inner));
            let from = from.expect("it is a part");
            let zone = from.mapped(&axes);
            let arrival = Arrival::after(&node.arrival, from, axes, action.signal);
            self.enter(states, &knowledge, &zone, arrival)?;
        }
        Ok(())
    }
}

fn newest(zone: &Dbm) -> Axis {
    Axis(zone.dimension() as u32 - 1)
}

fn until(zone: &Dbm, horizon: i64) -> Constraint {
    Constraint::new(newest(zone), Axis::ZERO, Bound::new(horizon, false))
}

/// The internal steps of each runner, and its sends with each way that the other takes them.
fn actions<'m>(modes: &'m [Rc<Mode>; 2], zone: &Dbm) -> Vec<Action<'m>> {
    let mut actions = Vec::new();
    for (own, other) in [(0, 1), (1, 0)] {
        for step in (modes[own].steps.iter()).filter(|it| it.door.is_none_or(|door| !door.inward)) {
            let Some(zone) = zone.within(&step.guard) else {
                continue;
            };
            let signal = step.signal();
            let mut add = |partner: Option<&'m Step>, zone| {
                let mut steps = [Some(step); 2];
                steps[other] = partner;
                actions.push(Action {
                    steps,
                    signal,
                    zone,
                });
            };
            let Some(sent) = signal else {
                add(None, zone);
                continue;
            };
            for partner in modes[other].steps_on(signal) {
                if let Some(zone) = zone.within(&partner.guard) {
                    add(Some(partner), zone);
                }
            }
            for zone in ignoring(&modes[other], &zone, sent, other == 0) {
                add(None, zone);
            }
        }
    }
    actions
}
