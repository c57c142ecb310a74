//! A depth-first search for a maximal run all through which a formula holds.
//!
//! A state that subsumes one on the stack closes a cycle, as the path between them can then be
//! taken again and again. A state subsumed by one that is finished has no such run, because the
//! larger one had none. Being subsumed by a state on the stack proves nothing.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;

use super::legs::{Finale, Legs};
use super::route::{Route, lost};
use super::target::Goal;
use super::{Context, Effort};
use crate::Fault;
use crate::abstraction::Abstraction;
use crate::compile::{Flow, Halt};
use crate::successor::{Cursor, Keys, Position, Zones, trimmed};
use crate::symmetry::Sorter;
use crate::zone::{Block, Lane};

/// A state that has been computed and not yet finished.
#[derive(Clone, Copy)]
struct Pending {
    key: usize,
    /// How its parent reaches it.
    leg: usize,
    tag: u32,
}

/// A state on the stack.
struct Visit {
    pending: usize,
    discrete: usize,
    /// Its successors, of which those before `next` are finished.
    first: usize,
    next: usize,
    keys: usize,
}

#[derive(Default)]
struct Discrete<T> {
    /// The keys of the finished zones, none of which subsumes another.
    finished: Vec<Block<T>>,
    /// The depths at which it is on the stack.
    open: SmallVec<[u32; 2]>,
}

/// Why the search has paused. The run is the stack, then the state last taken up.
pub(super) enum Lead {
    /// That state subsumes the one at this depth.
    Cycle(usize),
    /// A run may end in it.
    Finales(Vec<Finale>),
    /// A step from this leg of it is an invalid evaluation.
    StepFault(usize, Fault),
    /// The formula is one.
    Fault(Fault),
    /// No run: the search has explored as many states as [`Hunt::pause`] says.
    Pause,
}

pub(super) struct Hunt<'s, T> {
    context: &'s Context<'s>,
    always: &'s Goal,
    pub timed: bool,
    pub cursor: Cursor<'s, T>,
    words: usize,
    hasher: DefaultHashBuilder,
    table: HashTable<u32>,
    states: Vec<u64>,
    discretes: Vec<Discrete<T>>,
    pending: Vec<Pending>,
    pending_states: Vec<u64>,
    keys: Keys<T>,
    stack: Vec<Visit>,
    /// The pending state last taken up.
    current: usize,
    finished: u64,
    /// With one, the states on the stack are each a renaming of a successor of the one before.
    sorter: Option<Sorter<'s, T>>,
    pub pause: u64,
}

/// Applies the position's step to the end of a leg, and appends the key of the result, if any.
fn advance<T: Lane>(
    legs: &Legs,
    leg: usize,
    timed: bool,
    position: &mut Position<'_>,
    zones: &mut Zones<'_, T>,
    keys: &mut Keys<T>,
) -> bool {
    let guard = position.step.guard.len();
    position.step.guard.extend(legs.piece(leg));
    position.step.can_delay &= !timed;
    let advanced = match position.step.fault {
        Some(_) => zones.meets(legs.legs[leg].zone, &position.step.guard),
        None => {
            zones.plan(position);
            zones.advance(legs.legs[leg].zone, keys)
        }
    };
    position.step.guard.truncate(guard);
    advanced
}

impl<'s, T: Lane> Hunt<'s, T> {
    pub fn new(
        context: &'s Context<'s>,
        abstraction: &'s Abstraction<'s>,
        always: &'s Goal,
    ) -> Self {
        Self {
            context,
            always,
            timed: always.condition.is_timed(),
            cursor: Cursor::new(abstraction),
            words: abstraction.packing.words(),
            hasher: DefaultHashBuilder::default(),
            table: HashTable::new(),
            states: Vec::new(),
            discretes: Vec::new(),
            pending: Vec::new(),
            pending_states: Vec::new(),
            keys: Keys::default(),
            stack: Vec::new(),
            current: 0,
            finished: 0,
            sorter: Sorter::new(abstraction),
            pause: u64::MAX,
        }
    }

    pub fn stored(&self) -> u64 {
        self.finished + self.stack.len() as u64
    }

    /// Starts from the valuations of a cursor's zone 0 that meet the guard of its step, which takes
    /// no action. Then call [`Self::resume`] until it gives nothing.
    pub fn start(&mut self, from: &mut Cursor<'_, T>, effort: &mut Effort) -> Flow<Option<Lead>> {
        self.pending.clear();
        self.keys.truncate(0);
        from.position.step.can_delay &= !self.timed;
        from.zones.plan(&from.position);
        if !from.zones.advance(0, &mut self.keys) {
            return Ok(None);
        }
        self.pending.push(Pending {
            key: 0,
            leg: 0,
            tag: 0,
        });
        self.pending_states.clone_from(&from.position.step.target);
        match self.take_up(0, effort)? {
            None => self.resume(effort),
            lead => Ok(lead),
        }
    }

    pub fn resume(&mut self, effort: &mut Effort) -> Flow<Option<Lead>> {
        while let Some(visit) = self.stack.last_mut() {
            if effort.explored >= self.pause {
                self.pause = u64::MAX;
                return Ok(Some(Lead::Pause));
            }
            if visit.next == self.pending.len() {
                self.finish();
                continue;
            }
            let next = visit.next;
            visit.next += 1;
            if let Some(lead) = self.take_up(next, effort)? {
                return Ok(Some(lead));
            }
        }
        Ok(None)
    }

    fn finish(&mut self) {
        let Some(visit) = self.stack.pop() else {
            return;
        };
        self.pending.truncate(visit.first);
        self.pending_states.truncate(visit.first * self.words);
        self.keys.truncate(visit.keys);
        let (key, discrete) = (
            trimmed(self.keys.from(self.pending[visit.pending].key)),
            &mut self.discretes[visit.discrete],
        );
        discrete.open.pop();
        let mut kept = 0;
        for start in (0..discrete.finished.len()).step_by(key.len()) {
            if (self.cursor.zones.kernels.compare)(key, &discrete.finished[start..][..key.len()])
                .above
            {
                self.finished -= 1;
            } else {
                discrete
                    .finished
                    .copy_within(start..start + key.len(), kept);
                kept += key.len();
            }
        }
        discrete.finished.truncate(kept);
        if kept == 0 {
            discrete.finished.reserve_exact(key.len());
        }
        discrete.finished.extend_from_slice(key);
        self.finished += 1;
    }

    fn load(&mut self, pending: usize) -> Flow<Legs> {
        self.cursor
            .load(&self.pending_states[pending * self.words..][..self.words]);
        self.cursor
            .zones
            .push(self.keys.from(self.pending[pending].key));
        Legs::new(&mut self.cursor, &self.always.condition, self.timed)
    }

    fn take_up(&mut self, pending: usize, effort: &mut Effort) -> Flow<Option<Lead>> {
        self.current = pending;
        let (words, compare) = (self.words, self.cursor.zones.kernels.compare);
        let state = &self.pending_states[pending * words..][..words];
        let (hash, key) = (
            self.hasher.hash_one(state),
            trimmed(self.keys.from(self.pending[pending].key)),
        );
        let known = self
            .table
            .find(hash, |&index| {
                &self.states[index as usize * words..][..words] == state
            })
            .copied();
        if let Some(discrete) = known.map(|index| &self.discretes[index as usize]) {
            if discrete
                .finished
                .chunks_exact(key.len())
                .any(|finished| compare(key, finished).below)
            {
                return Ok(None);
            }
            let open =
                |depth: usize| trimmed(self.keys.from(self.pending[self.stack[depth].pending].key));
            if let Some(&depth) = discrete
                .open
                .iter()
                .rfind(|&&depth| compare(key, open(depth as usize)).above)
            {
                return Ok(Some(Lead::Cycle(depth as usize)));
            }
        }
        let legs = match self.load(pending).map_err(|halt| *halt) {
            Ok(legs) if legs.legs.is_empty() => return Ok(None),
            Ok(legs) => legs,
            Err(Halt::Fault(fault)) => return Ok(Some(Lead::Fault(fault))),
            Err(halt) => return Err(Box::new(halt)),
        };
        effort.explored += 1;
        if effort.explored.is_multiple_of(64) {
            self.context.limits.report(
                effort.explored,
                self.stored(),
                self.pending.len() as u64,
            )?;
        }
        let discrete = known.map_or_else(|| self.intern(pending, hash), |index| index as usize);
        self.discretes[discrete].open.push(self.stack.len() as u32);
        let first = self.pending.len();
        self.stack.push(Visit {
            pending,
            discrete,
            first,
            next: first,
            keys: self.keys.len(),
        });
        let mut faulty = None;
        self.cursor.expand(|position, zones| {
            for leg in 0..legs.legs.len() {
                let key = self.keys.len();
                if !advance(&legs, leg, self.timed, position, zones, &mut self.keys) {
                    continue;
                }
                if let Some(fault) = &position.step.fault {
                    faulty.get_or_insert_with(|| (leg, fault.clone()));
                } else {
                    self.pending.push(Pending {
                        key,
                        leg,
                        tag: position.tag(),
                    });
                    self.pending_states.extend(match &mut self.sorter {
                        Some(sorter) => sorter.sort_one(position, zones, self.keys.edit(key)),
                        None => &position.step.target,
                    });
                }
            }
            Ok(())
        })?;
        if let Some((leg, fault)) = faulty {
            return Ok(Some(Lead::StepFault(leg, fault)));
        }
        let finales = legs.finales(&mut self.cursor)?;
        Ok((!finales.is_empty()).then_some(Lead::Finales(finales)))
    }

    fn intern(&mut self, pending: usize, hash: u64) -> usize {
        let (words, index) = (self.words, self.discretes.len());
        self.states
            .extend(&self.pending_states[pending * words..][..words]);
        self.discretes.push(Discrete::default());
        let rehash = |&index: &u32| {
            self.hasher
                .hash_one(&self.states[index as usize * words..][..words])
        };
        self.table.insert_unique(hash, index as u32, rehash);
        index
    }

    /// Extends a route that ends where the search started by the actions that lead to the state
    /// last taken up. Gives the index of the first stage of each state before that one.
    pub fn retrace(&mut self, route: &mut Route<'s, T>) -> Flow<Vec<usize>> {
        let mut states: Vec<_> = self.stack.iter().map(|visit| visit.pending).collect();
        states.extend((states.last() != Some(&self.current)).then_some(self.current));
        let (mut starts, mut keys, timed) = (Vec::new(), Keys::default(), self.timed);
        for pair in states.windows(2) {
            let Pending { leg, tag, .. } = self.pending[pair[1]];
            starts.push(route.path.stages.len());
            let legs = self.stay_in(pair[0], Some(leg), route)?.ok_or_else(lost)?;
            route.take(|position, zones| {
                keys.truncate(0);
                position.step.fault.is_none()
                    && position.tag() == tag
                    && advance(&legs, leg, timed, position, zones, &mut keys)
            })?;
        }
        Ok(starts)
    }

    /// Extends a route by a stay in the state last taken up: in one of its legs, or with no delay.
    pub fn arrive(&mut self, leg: Option<usize>, route: &mut Route<'s, T>) -> Flow<Option<Legs>> {
        self.stay_in(self.current, leg, route)
    }

    fn stay_in(
        &mut self,
        pending: usize,
        leg: Option<usize>,
        route: &mut Route<'s, T>,
    ) -> Flow<Option<Legs>> {
        let Route { cursor, path } = route;
        cursor.load(&self.pending_states[pending * self.words..][..self.words]);
        cursor.zones.push(self.keys.from(self.pending[pending].key));
        cursor.position.stay()?;
        let stay = cursor.position.stage();
        let Some(leg) = leg else {
            path.stages.push(stay);
            return Ok(None);
        };
        let legs = Legs::new(cursor, &self.always.condition, self.timed)?;
        legs.stages(leg, &stay, &mut path.stages);
        Ok(Some(legs))
    }
}
