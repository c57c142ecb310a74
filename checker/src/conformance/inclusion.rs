//! Decides conformance between models, by a search for the shortest trace that fails.
//!
//! A node holds one state of the environment, one of the implementation, and the [`Knowledge`] of
//! all the specification's. Its zone ranges over the environment's clocks, the implementation's and
//! the history clocks, in that order.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use super::estimate::{barriers, elapse, ignoring, lift, outer};
use super::knowledge::{Knowledge, KnowledgeCache};
use super::parties::Parties;
use super::time_locks::Hurries;
use super::witness::{self, Arrival};
use super::{InvalidParty, Outcome, Party, Verdict};
use crate::limits::Limits;
use crate::symbolic::passed_waiting::{Ended, Node, Search, Visit, Waiting, explore};
use crate::symbolic::product::{
    Automaton, Mode, ProductStep, SignalId, StateId, Stop, VaryingBounds, with_products,
};
use crate::zone::{Bound, ClockIndex, Constraint, Dbm, Signature};
use crate::{Obstacle, Options};

/// Once a pass is out of reach, the search for a failure goes on for this many nodes.
const PERSISTENCE: u64 = 5_000;

/// Checks every timed trace. Without an environment, any input may come at any time.
///
/// A failing trace has the fewest events. Of the options, the limits and the rule for overflow
/// count.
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
    Ok(decide(&parties, false, options))
}

/// As [`check`], but an input is also given when the specification is not ready for it. The
/// implementation must then behave as if it had ignored it.
///
/// # Errors
///
/// If a party is malformed.
pub fn check_eagerly(
    specification: &Party<'_>,
    environment: Option<&Party<'_>>,
    implementation: &Party<'_>,
    options: &Options,
) -> Result<Outcome, InvalidParty> {
    let parties = Parties::new(specification, environment, Some(implementation))?;
    Ok(decide(&parties, true, options))
}

fn decide(parties: &Parties, is_eager: bool, options: &Options) -> Outcome {
    let (limits, mut outcome) = (Limits::new(options), Outcome::default());
    let ended = with_products(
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
            let inner = environment.clocks() + implementation.clocks();
            let mut search = Inclusion {
                parties,
                limits: &limits,
                cache: KnowledgeCache::new(specification, &parties.signals, is_eager, &limits),
                inner,
                hurries: Hurries::new(environment.clocks(), inner),
                automata: [environment, implementation],
                outcome: &mut outcome,
                exchanged: BTreeSet::new(),
                doubt: None,
            };
            let verdict = search.run();
            let (exchanged, withheld) = (search.exchanged, search.cache.withheld);
            outcome.covered = search.cache.covered.into_iter().collect();
            outcome.exchanged = parties.signals.names(&exchanged);
            outcome.withheld = parties.signals.names(&withheld);
            verdict
        },
    );
    outcome.ending(ended)
}

/// A symbolic state of the three parties together.
struct Joint {
    /// The discrete states of the environment and of the implementation.
    states: [StateId; 2],
    knowledge: Rc<Knowledge>,
    /// The clock valuations, after all the delays that are possible.
    zone: Dbm,
}

impl Node for Joint {
    type Discrete = ([StateId; 2], Vec<StateId>, usize);

    fn discrete(&self) -> Self::Discrete {
        (self.states, self.knowledge.states(), self.zone.dimension())
    }

    fn subsumes(&self, other: &Self) -> bool {
        let (own, others) = (&self.knowledge, &other.knowledge);
        self.zone.includes(&other.zone) && (Rc::ptr_eq(own, others) || own.extends(others))
    }

    fn signature(&self) -> Signature {
        self.zone.signature()
    }
}

/// What the environment and the implementation do together. One without a step stays.
struct JointAction<'m> {
    steps: [Option<&'m ProductStep>; 2],
    signal: Option<SignalId>,
    /// The valuations from which the steps are taken.
    zone: Dbm,
}

/// The search for a failing trace. Its nodes wait in the order of the number of signals on the way
/// to them.
struct Inclusion<'a, 's> {
    parties: &'a Parties,
    limits: &'a Limits,
    cache: KnowledgeCache<'a, 's>,
    /// The environment and the implementation.
    automata: [&'a mut Automaton<'s>; 2],
    /// The number of their clocks.
    inner: usize,
    hurries: Hurries,
    outcome: &'a mut Outcome,
    exchanged: BTreeSet<SignalId>,
    /// Why the verdict cannot be a pass, and since which node.
    doubt: Option<(Obstacle, u64)>,
}

impl Search for Inclusion<'_, '_> {
    type Node = Joint;
    type Path = Rc<Arrival>;
    type Found = Verdict;
    type Error = Stop;

    fn expand(
        &mut self,
        visit: Visit<'_, Self>,
        waiting: &mut Waiting<Self>,
    ) -> Result<Option<Verdict>, Stop> {
        let steps = self.outcome.steps;
        self.limits.report(steps, steps, waiting.len() as u64)?;
        if (self.doubt.as_ref()).is_some_and(|(_, since)| steps > since + PERSISTENCE) {
            return Ok(Some(self.verdict_without_failure()));
        }
        self.outcome.steps += 1;
        self.visit(&visit, waiting)
    }
}

impl Inclusion<'_, '_> {
    fn run(&mut self) -> Result<Verdict, Stop> {
        let (knowledge, mut waiting) = (self.cache.initial()?, VecDeque::new());
        for (outside, _) in self.automata[0].initial()? {
            for (inside, _) in self.automata[1].initial()? {
                let origin = Dbm::origin(self.inner + 2);
                self.enter(
                    [outside, inside],
                    &knowledge,
                    &origin,
                    Arrival::default(),
                    &mut waiting,
                )?;
            }
        }
        Ok(match explore(self, waiting, self.limits)? {
            Ended::Found(verdict) => verdict,
            Ended::Exhausted(_) => {
                if self.doubt.is_none() && self.hurries.may_lock(self.automata[1], self.limits)? {
                    self.doubt(Obstacle::TimeLock);
                }
                self.verdict_without_failure()
            }
        })
    }

    fn verdict_without_failure(&mut self) -> Verdict {
        (self.doubt.take()).map_or(Verdict::Pass, |(why, _)| Verdict::Inconclusive(why.into()))
    }

    fn doubt(&mut self, why: Obstacle) {
        self.doubt.get_or_insert((why, self.outcome.steps));
    }

    fn modes(&mut self, states: [StateId; 2]) -> Result<[Rc<Mode>; 2], Stop> {
        Ok([
            self.automata[0].mode(states[0])?,
            self.automata[1].mode(states[1])?,
        ])
    }

    /// Where the specification is sure to be ready for each input.
    fn readiness(&self, knowledge: &Knowledge) -> Vec<(SignalId, Vec<Constraint>)> {
        let lifted = |(signal, timings): &(SignalId, Dbm)| (*signal, lift(timings, self.inner));
        knowledge.ready.iter().map(lifted).collect()
    }

    /// Lets time pass from a zone, and queues the results.
    fn enter(
        &mut self,
        states: [StateId; 2],
        knowledge: &Rc<Knowledge>,
        zone: &Dbm,
        mut arrival: Arrival,
        waiting: &mut Waiting<Self>,
    ) -> Result<(), Stop> {
        let modes = self.modes(states)?;
        arrival.can_delay = modes.iter().all(|mode| mode.can_delay);
        let mut bounds = lift(&knowledge.domain.clone().delayed(), self.inner);
        bounds.extend(modes.iter().flat_map(|mode| &mode.invariant));
        bounds.extend(knowledge.horizon.map(|it| until(zone, it)));
        let mut limits = vec![0];
        limits.extend(modes.iter().flat_map(|mode| &mode.limits).map(|it| it.1));
        limits.resize(zone.dimension(), knowledge.limit);
        let ready = self.readiness(knowledge);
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
            let node = Joint {
                states,
                knowledge: Rc::clone(knowledge),
                zone: zone.within(&bounds).expect("it has only grown"),
            };
            let path = Rc::new(arrival.starting_in(start));
            match arrival.signal {
                Some(_) => waiting.push_back((node, path)),
                None => waiting.push_front((node, path)),
            }
        }
        Ok(())
    }

    /// Gives a verdict if the node fails.
    fn visit(
        &mut self,
        visit: &Visit<'_, Self>,
        waiting: &mut Waiting<Self>,
    ) -> Result<Option<Verdict>, Stop> {
        let node = visit.node;
        if let Some(verdict) =
            self.judge(&visit.path, &node.zone, node.knowledge.alive.iter(), None)?
        {
            return Ok(Some(verdict));
        }
        self.cache.cover(&node.knowledge, &node.zone, self.inner);
        let modes = self.modes(node.states)?;
        self.watch_for_time_locks(node, &modes);
        for step in &modes[1].steps {
            if let Some(port) = step.port.filter(|port| !port.inward)
                && let Some(zone) = node.zone.within(&step.guard)
            {
                let sequels = self.cache.sequels(&node.knowledge, Some(port.signal))?;
                let allowed = sequels.iter().map(|it| &it.timings);
                if let Some(verdict) = self.judge(&visit.path, &zone, allowed, Some(port.signal))? {
                    return Ok(Some(verdict));
                }
            }
        }
        let actions = actions(&modes, &node.zone);
        self.watch_for_outranking_inputs(node, &modes[0], &actions)?;
        for action in actions {
            self.take(visit, &action, action.signal.is_some(), waiting)?;
        }
        if let Some(horizon) = node.knowledge.horizon {
            let reached = Constraint::new(
                ClockIndex::ZERO,
                newest(&node.zone),
                Bound::new(-horizon, false),
            );
            if let Some(zone) = node.zone.within(&[reached]) {
                let (steps, signal) = ([None; 2], None);
                let wait = JointAction {
                    steps,
                    signal,
                    zone,
                };
                self.take(visit, &wait, true, waiting)?;
            }
        }
        Ok(None)
    }

    /// Looks at where the implementation cannot wait. An input is a way on only if the environment cannot wait either.
    fn watch_for_time_locks(&mut self, node: &Joint, [outside, inside]: &[Rc<Mode>; 2]) {
        for hurried in node.zone.clone().outside(inside.delayable()) {
            let guards = inside.steps.iter().map(|step| &step.guard);
            if !hurried.clone().outside(guards).is_empty() {
                return self.doubt(Obstacle::TimeLock);
            }
            if let Some(zone) = outside.delayable().and_then(|it| hurried.within(&it)) {
                let ready = self.readiness(&node.knowledge);
                for zone in zone.outside(barriers(outside, &ready)) {
                    self.hurries.add(node.states[1], &zone);
                }
            }
        }
    }

    /// The environment's steps were worked out as if each of its inputs were given wherever it is enabled.
    fn watch_for_outranking_inputs(
        &mut self,
        node: &Joint,
        environment: &Mode,
        actions: &[JointAction<'_>],
    ) -> Result<(), Stop> {
        for step in &environment.steps {
            let Some(port) = step.port.filter(|it| it.outranks) else {
                continue;
            };
            let Some(zone) = node.zone.within(&step.guard) else {
                continue;
            };
            let sequels = self.cache.sequels(&node.knowledge, Some(port.signal))?;
            let answers = (sequels.iter()).filter(|it| it.is_answer || self.cache.is_eager);
            let unanswered =
                (zone.clone()).outside(answers.map(|it| lift(&it.timings, self.inner)));
            let taken = actions.iter().filter(|it| it.signal == Some(port.signal));
            if !unanswered.is_empty() || !zone.outside(taken.map(|it| lift(&it.zone, 0))).is_empty()
            {
                self.doubt(Obstacle::OutrankingInput);
            }
        }
        Ok(())
    }

    /// Gives a verdict if an output, or silence, is possible in the zone at timings not allowed.
    fn judge<'t>(
        &mut self,
        arrival: &Rc<Arrival>,
        zone: &Dbm,
        allowed: impl Iterator<Item = &'t Dbm>,
        output: Option<SignalId>,
    ) -> Result<Option<Verdict>, Stop> {
        for wrong in outer(zone, self.inner).outside(allowed.map(|it| lift(it, 0))) {
            let wrong = zone
                .within(&lift(&wrong, self.inner))
                .expect("it is a part");
            let end = Arrival::after(arrival, wrong, Vec::new(), output);
            let automaton = &mut *self.cache.automaton;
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

    fn take(
        &mut self,
        visit: &Visit<'_, Self>,
        action: &JointAction<'_>,
        is_observed: bool,
        waiting: &mut Waiting<Self>,
    ) -> Result<(), Stop> {
        let node = visit.node;
        let moved = || -> Result<_, Stop> {
            let (mut states, mut clocks) = (node.states, action.zone.identity());
            for (state, step) in states.iter_mut().zip(action.steps) {
                if let Some(step) = step {
                    *state = step.target()?;
                    step.assign(&mut clocks);
                }
            }
            Ok((states, clocks))
        };
        if !is_observed {
            let (states, clocks) = moved()?;
            let zone = action.zone.mapped(&clocks);
            let arrival = Arrival::after(&visit.path, action.zone.clone(), clocks, None);
            return self.enter(states, &node.knowledge, &zone, arrival, waiting);
        }
        let timings = outer(&action.zone, self.inner);
        for branch in self
            .cache
            .branches(&node.knowledge, action.signal, timings)?
        {
            self.exchanged.extend(action.signal);
            let (states, mut clocks) = moved()?;
            let Some(knowledge) = branch.knowledge else {
                self.doubt(Obstacle::UnboundedHistory);
                continue;
            };
            clocks.truncate(self.inner + 1);
            clocks.extend(
                branch.history[1..]
                    .iter()
                    .map(|&(clock, shift)| match clock {
                        ClockIndex::ZERO => (clock, shift),
                        _ => (ClockIndex(clock.0 + self.inner as u32), shift),
                    }),
            );
            let from = action.zone.within(&lift(&branch.timings, self.inner));
            let from = from.expect("it is a part");
            let zone = from.mapped(&clocks);
            let arrival = Arrival::after(&visit.path, from, clocks, action.signal);
            self.enter(states, &knowledge, &zone, arrival, waiting)?;
        }
        Ok(())
    }
}

fn newest(zone: &Dbm) -> ClockIndex {
    ClockIndex(zone.dimension() as u32 - 1)
}

fn until(zone: &Dbm, horizon: i64) -> Constraint {
    Constraint::new(newest(zone), ClockIndex::ZERO, Bound::new(horizon, false))
}

/// The internal steps of the environment and of the implementation, and the sends of each
/// with each way that the other takes them.
fn actions<'m>(modes: &'m [Rc<Mode>; 2], zone: &Dbm) -> Vec<JointAction<'m>> {
    let mut actions = Vec::new();
    for (own, other) in [(0, 1), (1, 0)] {
        for step in (modes[own].steps.iter()).filter(|it| !it.is_inward()) {
            let Some(zone) = zone.within(&step.guard) else {
                continue;
            };
            let signal = step.signal();
            let mut add = |partner: Option<&'m ProductStep>, zone| {
                let mut steps = [Some(step); 2];
                steps[other] = partner;
                actions.push(JointAction {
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
