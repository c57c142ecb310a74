//! What the specification may be in, as a function of when things were observed.
//!
//! Each observation starts a *history clock*. The members' zones relate those to the
//! specification's clocks, so one symbolic set serves every timing of a trace, and is exact for
//! each. A history clock is dropped as soon as no member depends on it. For a deterministic
//! specification that leaves no more of them than it has clocks; in general they may pile up, as
//! timed automata cannot all be determinised (Baier, Bertrand, Bouyer and Brihaye, 2009).

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashMap;

use super::Signals;
use super::estimate::{self, Edges, Member, Reach, lift, outer, stamped};
use super::monitor::too_many;
use crate::limits::Limits;
use crate::symbolic::product::{Automaton, SignalId, StateId, Stop};
use crate::zone::{Bound, ClockIndex, Constraint, Dbm};

/// With more zones of one discrete state than this, internal steps are taken to repeat for ever.
const BUDGET: usize = 64;

/// All that the specification may do between one observation and the next.
///
/// Zones called *timings* range over the history clocks alone. The last of those is the newest.
pub(super) struct Knowledge {
    /// The timings of the last observation that this is for.
    pub domain: Dbm,
    /// The states just after it, in order. Each member is there for every timing.
    seeds: Vec<Member>,
    future: Vec<Member>,
    /// The members of the future that have taken an edge which is not yet known to be covered.
    uncovered: RefCell<Vec<Member>>,
    /// If the future had to be cut off, at which value of the newest history clock. The passing of
    /// that time then counts as an observation.
    pub horizon: Option<i64>,
    /// The timings up to which the specification can be silent.
    pub alive: Vec<Dbm>,
    /// The timings at which an environment that waits for the specification gives each input.
    pub ready: Vec<(SignalId, Dbm)>,
    /// No history clock is ever told apart from others above this.
    pub limit: i64,
    sequels: RefCell<HashMap<Option<SignalId>, Rc<[Sequel]>>>,
}

/// Some of the states after a further observation.
pub(super) struct Sequel {
    member: Member,
    /// The timings for which the specification may be in these states.
    pub timings: Dbm,
    /// The states took the signal, rather than ignored it.
    pub is_answer: bool,
}

/// The knowledge after an observation, for some of its timings.
pub(super) struct Branch {
    pub timings: Dbm,
    /// Each new history clock, as an old one plus a constant. The reference comes first.
    pub history: Vec<(ClockIndex, i64)>,
    /// What is then known; none if that needs too many history clocks.
    pub knowledge: Option<Rc<Knowledge>>,
}

/// Makes knowledge, and each piece only once.
pub(super) struct KnowledgeCache<'a, 's> {
    pub automaton: &'a mut Automaton<'s>,
    /// The edges on runs that explain some trace so far.
    pub covered: Edges,
    signals: &'a Signals,
    limits: &'a Limits,
    known: HashMap<Vec<(StateId, Dbm)>, Rc<Knowledge>>,
    /// Some future has had to be cut off.
    is_restless: bool,
    /// Inputs are also given where the specification ignores them.
    pub is_eager: bool,
    /// The inputs of which some timings have been left out.
    pub withheld: BTreeSet<SignalId>,
}

impl Knowledge {
    pub fn states(&self) -> Vec<StateId> {
        let mut states: Vec<_> = self.seeds.iter().map(|it| it.state).collect();
        states.dedup();
        states
    }

    /// Whether this knowledge says just what the other does, for all the other's timings.
    pub fn extends(&self, other: &Self) -> bool {
        if !self.domain.includes(&other.domain) {
            return false;
        }
        let inner = self.seeds[0].zone.dimension() - self.domain.dimension();
        let timings = lift(&other.domain, inner);
        let own: Vec<_> = self
            .seeds
            .iter()
            .filter_map(|it| it.within(&timings))
            .collect();
        let covers = |a: &[Member], b: &[Member]| {
            let includes = |a: &Member, b: &Member| a.state == b.state && a.zone.includes(&b.zone);
            b.iter().all(|b| a.iter().any(|a| includes(a, b)))
        };
        covers(&own, &other.seeds) && covers(&other.seeds, &own)
    }
}

impl<'a, 's> KnowledgeCache<'a, 's> {
    pub fn new(
        automaton: &'a mut Automaton<'s>,
        signals: &'a Signals,
        is_eager: bool,
        limits: &'a Limits,
    ) -> Self {
        Self {
            automaton,
            covered: Edges::new(),
            signals,
            limits,
            known: HashMap::new(),
            is_restless: false,
            is_eager,
            withheld: BTreeSet::new(),
        }
    }

    /// The knowledge at the start, with one history clock.
    pub fn initial(&mut self) -> Result<Rc<Knowledge>, Stop> {
        let origin = Dbm::origin(self.automaton.clocks() + 2);
        let seeds = estimate::start(self.automaton, &origin)?;
        self.learn(seeds, Dbm::origin(2))
    }

    /// Notes the edges of the internal steps that may have been taken within a zone of the search,
    /// which has `inner` clocks before the history clocks.
    pub fn cover(&mut self, knowledge: &Knowledge, zone: &Dbm, inner: usize) {
        let mut uncovered = knowledge.uncovered.borrow_mut();
        if !uncovered.is_empty() {
            let timings = lift(&outer(zone, inner), self.automaton.clocks());
            let met = uncovered.iter().filter(|it| it.within(&timings).is_some());
            self.covered.extend(met.flat_map(|it| it.taken.iter()));
            uncovered.retain(|it| !it.taken.is_subset(&self.covered));
        }
    }

    /// The states after a signal; or without one, after the mere passing of time.
    pub fn sequels(
        &mut self,
        knowledge: &Knowledge,
        signal: Option<SignalId>,
    ) -> Result<Rc<[Sequel]>, Stop> {
        if let Some(known) = knowledge.sequels.borrow().get(&signal) {
            return Ok(Rc::clone(known));
        }
        let future = &knowledge.future;
        let (answers, others) = match signal {
            None => (future.clone(), Vec::new()),
            Some(signal) => (
                estimate::after(self.automaton, future, signal)?,
                match self.signals.is_input(signal) {
                    true => estimate::unmoved(self.automaton, future, signal, false)?,
                    false => Vec::new(),
                },
            ),
        };
        let mut sequels = Vec::new();
        for (members, is_answer) in [(answers, true), (others, false)] {
            for member in self.without_old_values(members)? {
                sequels.push(Sequel {
                    timings: outer(&member.zone, self.automaton.clocks()),
                    member,
                    is_answer,
                });
            }
        }
        let sequels = Rc::<[Sequel]>::from(sequels);
        (knowledge.sequels.borrow_mut()).insert(signal, Rc::clone(&sequels));
        Ok(sequels)
    }

    /// Splits off and forgets the values above each clock's limit, which keeps history finite.
    fn without_old_values(&mut self, members: Vec<Member>) -> Result<Vec<Member>, Stop> {
        let mut results = Vec::new();
        for member in members {
            let mode = self.automaton.mode(member.state)?;
            let mut zones = vec![member.zone.clone()];
            for &(clock, limit) in mode.limits.iter().filter(|it| it.1 >= 0) {
                let young = Constraint::new(clock, ClockIndex::ZERO, Bound::new(limit, false));
                let halves = |zone: &Dbm| [zone.within(&[young]), zone.within(&[young.negated()])];
                zones = zones.iter().flat_map(halves).flatten().collect();
                self.limits.check()?;
            }
            zones.iter_mut().for_each(|zone| mode.forget(zone));
            results.extend(zones.into_iter().map(|zone| member.with(zone)));
        }
        Ok(estimate::reduced(results))
    }

    /// Splits the timings of an observation so that each member is there for all or none of a
    /// part. Parts for which no member answers are left out, unless inputs are eager.
    pub fn branches(
        &mut self,
        knowledge: &Knowledge,
        signal: Option<SignalId>,
        timings: Dbm,
    ) -> Result<Vec<Branch>, Stop> {
        let (sequels, mut parts) = (self.sequels(knowledge, signal)?, vec![timings]);
        for sequel in sequels.iter() {
            let inside = lift(&sequel.timings, 0);
            for part in std::mem::take(&mut parts) {
                parts.extend(part.within(&inside));
                part.subtract(&inside, &mut parts);
            }
            self.limits.check()?;
        }
        let mut branches = Vec::new();
        for part in parts {
            let present = || sequels.iter().filter(|it| it.timings.includes(&part));
            if present().any(|it| it.is_answer || self.is_eager) {
                let timings = lift(&part, self.automaton.clocks());
                let members = present().filter_map(|it| it.member.within(&timings));
                branches.push(self.branch(estimate::reduced(members), part.clone())?);
            } else if self.is_eager || present().next().is_some() {
                self.withheld
                    .extend(signal.filter(|&it| self.signals.is_input(it)));
            }
        }
        Ok(branches)
    }

    fn branch(&mut self, mut seeds: Vec<Member>, timings: Dbm) -> Result<Branch, Stop> {
        self.limits.check()?;
        let inner = self.automaton.clocks();
        (self.covered).extend(seeds.iter().flat_map(|it| it.taken.iter()));
        let (mut history, mut domain) = (timings.identity(), stamped(&timings));
        history.push((ClockIndex::ZERO, 0));
        (seeds.iter_mut()).for_each(|it| it.zone = stamped(&it.zone));
        let mut index = 1;
        while index + 1 < history.len() {
            let (clock, known) = (ClockIndex((inner + index) as u32), lift(&domain, inner));
            let is_idle = seeds.iter().all(|seed| {
                let mut loose = seed.zone.clone();
                loose.release(&[(clock, Bound::ZERO)]);
                loose
                    .within(&known)
                    .is_some_and(|it| seed.zone.includes(&it))
            });
            let shift = (!is_idle).then(|| shift(&seeds[0].zone, clock, inner));
            let change = |mut clocks: Vec<(ClockIndex, i64)>, index: usize| {
                match shift {
                    Some(shift) => clocks[index].1 += shift,
                    None => _ = clocks.remove(index),
                }
                clocks
            };
            for seed in &mut seeds {
                seed.zone = seed
                    .zone
                    .mapped(&change(seed.zone.identity(), clock.index()));
            }
            domain = domain.mapped(&change(domain.identity(), index));
            history = change(history, index);
            index += usize::from(!is_idle);
        }
        let is_affordable = history.len() <= 2 * inner + 5;
        Ok(Branch {
            timings,
            history,
            knowledge: (is_affordable.then(|| self.learn(seeds, domain))).transpose()?,
        })
    }

    fn learn(&mut self, mut seeds: Vec<Member>, domain: Dbm) -> Result<Rc<Knowledge>, Stop> {
        seeds.sort_by_key(|it| it.state);
        let key: Vec<_> = seeds.iter().map(|it| (it.state, it.zone.clone())).collect();
        if let Some(known) = self.known.get(&key) {
            return Ok(Rc::clone(known));
        }
        let inner = self.automaton.clocks();
        let (future, horizon) = self.future(&seeds)?;
        let alive = Dbm::maximal(future.iter().map(|it| outer(&it.zone, inner)));
        let mut ready = Vec::new();
        for signal in self.signals.inputs() {
            let timings = match self.is_eager {
                true => alive.clone(),
                false => self.surely_ready(&future, signal)?,
            };
            ready.extend(timings.into_iter().map(|it| (signal, it)));
        }
        let largest = future.iter().map(|it| it.zone.largest_constant()).max();
        let uncovered = future
            .iter()
            .filter(|it| !it.taken.is_subset(&self.covered));
        let knowledge = Rc::new(Knowledge {
            uncovered: RefCell::new(uncovered.cloned().collect()),
            domain,
            seeds,
            horizon,
            alive,
            ready,
            limit: largest.unwrap_or(0) + self.automaton.largest(),
            future,
            sequels: RefCell::default(),
        });
        self.known.insert(key, Rc::clone(&knowledge));
        Ok(knowledge)
    }

    /// The timings at which some member can take an input, and none would ignore it.
    fn surely_ready(&mut self, future: &[Member], signal: SignalId) -> Result<Vec<Dbm>, Stop> {
        let inner = self.automaton.clocks();
        let deaf = estimate::unmoved(self.automaton, future, signal, false)?;
        let deaf = Vec::from_iter(deaf.iter().map(|it| lift(&outer(&it.zone, inner), 0)));
        let zones = estimate::enabled(self.automaton, future, signal)?;
        let zones = Dbm::maximal(zones.iter().map(|it| outer(it, inner))).into_iter();
        Ok(zones.flat_map(|zone| zone.outside(&deaf)).collect())
    }

    fn future(&mut self, seeds: &[Member]) -> Result<(Vec<Member>, Option<i64>), Stop> {
        let newest = ClockIndex(seeds[0].zone.dimension() as u32 - 1);
        let near = self.automaton.largest().max(1);
        let mut horizon = self.is_restless.then_some(near);
        loop {
            let cut =
                horizon.map(|it| Constraint::new(newest, ClockIndex::ZERO, Bound::new(it, false)));
            let reach = Reach {
                horizon: cut.as_slice(),
                ready: &[],
                budget: BUDGET * seeds.len() * if horizon == Some(1) { 16 } else { 1 },
                limits: self.limits,
            };
            if let Some(future) = estimate::close(self.automaton, seeds, reach)? {
                return Ok((future, horizon));
            }
            self.is_restless = true;
            horizon = match horizon {
                None => Some(near),
                Some(1) => return Err(too_many()),
                Some(horizon) => Some(horizon / 2),
            };
        }
    }
}

/// What to add to a history clock, so that like situations look alike whenever they occur: it
/// becomes equal to a clock that it keeps step with, or else starts from zero.
fn shift(zone: &Dbm, history: ClockIndex, inner: usize) -> i64 {
    let is_tied =
        |&it: &ClockIndex| zone.bound(it, history) + zone.bound(history, it) == Bound::ZERO;
    let anchor = (1..=inner as u32).map(ClockIndex).find(is_tied);
    zone.bound(anchor.unwrap_or(ClockIndex::ZERO), history)
        .value()
}
