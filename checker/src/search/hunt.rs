//! A depth-first search for a maximal run all through which a formula holds.
//!
//! A state that subsumes one on the stack closes a cycle, as the path between them can then be
//! taken again and again. A state subsumed by one that is finished has no such run, because the
//! larger one had none. Being subsumed by a state on the stack proves nothing.

use hashbrown::HashTable;

use super::legs::{Finale, Legs};
use super::route::{Route, lost};
use super::target::Goal;
use super::{Context, Effort, ZoneGraph};
use crate::Fault;
use crate::halt::{Flow, Halt};
use crate::hash::hash_words;
use crate::store::{Delivery, Outbox, Store};
use crate::successor::{Cursor, Position, Zones};
use crate::symmetry::Sorter;
use crate::zone::{Block, Lane};
use crate::zone::{Keys, trimmed};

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
    /// The hash of its discrete state, and the last depth before it with the same one.
    hash: u64,
    earlier: Option<usize>,
    /// Its successors, of which those before `next` are finished.
    first: usize,
    next: usize,
    keys: usize,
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
    pub graph: &'s ZoneGraph<'s>,
    always: &'s Goal,
    timed: bool,
    cursor: Cursor<'s, T>,
    words: usize,
    /// The passed states, and the one that is on its way there.
    finished: Store<T>,
    outbox: Outbox<T>,
    /// For each discrete state on the stack, its greatest depth.
    deepest: HashTable<usize>,
    pending: Vec<Pending>,
    pending_states: Vec<u64>,
    keys: Keys<T>,
    stack: Vec<Visit>,
    /// The pending state last taken up.
    current: usize,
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
    pub fn new(context: &'s Context<'s>, graph: &'s ZoneGraph<'s>, always: &'s Goal) -> Self {
        let (abstraction, words) = (&graph.abstraction, graph.abstraction.packing.words());
        Self {
            context,
            graph,
            always,
            timed: always.condition.is_timed(),
            cursor: Cursor::new(abstraction),
            words,
            finished: Store::new(words),
            outbox: Outbox::new(words),
            deepest: HashTable::new(),
            pending: Vec::new(),
            pending_states: Vec::new(),
            keys: Keys::default(),
            stack: Vec::new(),
            current: 0,
            sorter: graph.sorter(),
            pause: u64::MAX,
        }
    }

    pub fn stored(&self) -> u64 {
        (self.finished.census().stored + self.stack.len()) as u64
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
                self.finish()?;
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

    fn state(&self, pending: usize) -> &[u64] {
        &self.pending_states[pending * self.words..][..self.words]
    }

    fn key(&self, pending: usize) -> &[Block<T>] {
        trimmed(self.keys.from(self.pending[pending].key))
    }

    /// Moves the state on top of the stack to the store.
    fn finish(&mut self) -> Flow {
        let Some(visit) = self.stack.pop() else {
            return Ok(());
        };
        let top = self
            .deepest
            .find_entry(visit.hash, |&it| it == self.stack.len());
        let mut top = top.expect("its discrete state is on the stack");
        match visit.earlier {
            Some(earlier) => *top.get_mut() = earlier,
            None => _ = top.remove(),
        }
        let key = trimmed(self.keys.from(self.pending[visit.pending].key));
        (self.outbox).hold_only(
            &self.pending_states[visit.pending * self.words..][..self.words],
            key,
        );
        self.pending.truncate(visit.first);
        self.pending_states.truncate(visit.first * self.words);
        self.keys.truncate(visit.keys);
        let (outboxes, limits) = (std::slice::from_ref(&self.outbox), &self.context.limits);
        self.finished.has_room(outboxes, limits)?;
        self.finished.add(outboxes, Delivery::InOrder, |_, _| {});
        if self.finished.should_collect(limits) {
            self.finished.collect(std::iter::empty());
        }
        Ok(())
    }

    fn load(&mut self, pending: usize) -> Flow<Legs> {
        self.cursor
            .load(&self.pending_states[pending * self.words..][..self.words]);
        self.cursor
            .zones
            .push(self.keys.from(self.pending[pending].key));
        Legs::new(&mut self.cursor, &self.always.condition, self.timed)
    }

    /// Visits a pending state, unless it is subsumed or closes a cycle.
    fn take_up(&mut self, pending: usize, effort: &mut Effort) -> Flow<Option<Lead>> {
        self.current = pending;
        let (state, key) = (self.state(pending), self.key(pending));
        if self.finished.subsumes(state, key) {
            return Ok(None);
        }
        let (hash, on_stack) = (hash_words(state), |depth: usize| self.stack[depth].pending);
        let earlier = (self
            .deepest
            .find(hash, |&it| self.state(on_stack(it)) == state))
        .copied();
        let mut depths = std::iter::successors(earlier, |&depth| self.stack[depth].earlier);
        let compare = self.cursor.zones.kernels.compare;
        if let Some(depth) = depths.find(|&it| compare(key, self.key(on_stack(it))).above) {
            return Ok(Some(Lead::Cycle(depth)));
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
        let is_earlier = |&depth: &usize| Some(depth) == earlier;
        let entry = (self.deepest).entry(hash, is_earlier, |&depth| self.stack[depth].hash);
        entry.insert(self.stack.len());
        let first = self.pending.len();
        self.stack.push(Visit {
            pending,
            hash,
            earlier,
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
        cursor.load(self.state(pending));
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
