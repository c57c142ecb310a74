//! A depth-first search for a maximal run all through which a formula holds.
//!
//! A state that subsumes one on the stack closes a cycle, as the path between them can then be
//! taken again and again. A state subsumed by one that is finished has no such run, because the
//! larger one had none. Being subsumed by a state on the stack proves nothing.

use hashbrown::HashTable;

use super::route::{Route, lost};
use super::segments::{DelaySegments, RunEnding};
use super::target::Goal;
use super::{Context, Effort, ZoneGraph};
use crate::Fault;
use crate::reductions::symmetry::Canonicaliser;
use crate::support::hash::hash_words;
use crate::symbolic::halt::{Fallible, Halt};
use crate::symbolic::store::{Insertion, Store, SuccessorBuffer};
use crate::symbolic::successor::{DiscreteState, SymbolicState, Zones};
use crate::zone::{Block, Keys, Lane, trimmed};

/// A state that has been computed and not yet finished.
#[derive(Clone, Copy)]
struct Pending {
    key: usize,
    /// The delay segment and the step by which its parent reaches the state.
    segment: usize,
    tag: u32,
}

/// A state on the stack.
struct Visit {
    pending: usize,
    /// The hash of its discrete state, and the last depth before it with the same one.
    hash: u64,
    earlier: Option<usize>,
    /// The state's successors start at `first` among the pending states. Those before `next` are
    /// finished.
    first: usize,
    next: usize,
    keys: usize,
}

/// Why the search has paused. The run is the stack, then the state last taken up, which each
/// variant calls *the state*.
pub(super) enum CandidateRun {
    /// The state subsumes the one at this depth of the stack.
    Cycle(usize),
    /// A maximal run may end in the state.
    Endings(Vec<RunEnding>),
    /// A step from this delay segment of the state is an invalid evaluation.
    StepFault(usize, Fault),
    /// The formula is an invalid evaluation in the state.
    Fault(Fault),
    /// No run: the search has explored as many states as [`LassoSearch::pause`] says.
    Pause,
}

/// The stack and the passed states of the search. A lasso is a path that ends in a cycle.
pub(super) struct LassoSearch<'s, T> {
    context: &'s Context<'s>,
    pub graph: &'s ZoneGraph<'s>,
    always: &'s Goal,
    timed: bool,
    symbolic: SymbolicState<'s, T>,
    words: usize,
    /// The passed states, and the one that is on its way there.
    finished: Store<T>,
    buffer: SuccessorBuffer<T>,
    /// For each discrete state on the stack, its greatest depth.
    deepest: HashTable<usize>,
    pending: Vec<Pending>,
    pending_states: Vec<u64>,
    keys: Keys<T>,
    stack: Vec<Visit>,
    /// The pending state last taken up.
    current: usize,
    /// With symmetry, the states on the stack are each a renaming of a successor of the one before.
    canonicaliser: Option<Canonicaliser<'s, T>>,
    pub pause: u64,
}

/// Applies the current step to the end of a segment, and appends the key of the result, if any.
fn advance<T: Lane>(
    segments: &DelaySegments,
    segment: usize,
    timed: bool,
    discrete: &mut DiscreteState<'_>,
    zones: &mut Zones<'_, T>,
    keys: &mut Keys<T>,
) -> bool {
    let guard = discrete.step.guard.len();
    discrete.step.guard.extend(segments.piece(segment));
    discrete.step.can_delay &= !timed;
    let advanced = match discrete.step.fault {
        Some(_) => zones.meets(segments.all[segment].zone, &discrete.step.guard),
        None => {
            zones.plan(discrete);
            zones.advance(segments.all[segment].zone, keys)
        }
    };
    discrete.step.guard.truncate(guard);
    advanced
}

impl<'s, T: Lane> LassoSearch<'s, T> {
    pub fn new(context: &'s Context<'s>, graph: &'s ZoneGraph<'s>, always: &'s Goal) -> Self {
        let (abstraction, words) = (&graph.abstraction, graph.abstraction.packing.words());
        Self {
            context,
            graph,
            always,
            timed: always.condition.is_timed(),
            symbolic: SymbolicState::new(abstraction),
            words,
            finished: Store::new(words),
            buffer: SuccessorBuffer::new(words),
            deepest: HashTable::new(),
            pending: Vec::new(),
            pending_states: Vec::new(),
            keys: Keys::default(),
            stack: Vec::new(),
            current: 0,
            canonicaliser: graph.canonicaliser(),
            pause: u64::MAX,
        }
    }

    pub fn stored(&self) -> u64 {
        (self.finished.statistics().stored + self.stack.len()) as u64
    }

    /// Starts from the valuations of a symbolic state's zone 0 that meet the guard of its step,
    /// which takes no action. Then call [`Self::resume`] until it gives nothing.
    pub fn start(
        &mut self,
        from: &mut SymbolicState<'_, T>,
        effort: &mut Effort,
    ) -> Fallible<Option<CandidateRun>> {
        self.pending.clear();
        self.keys.truncate(0);
        from.discrete.step.can_delay &= !self.timed;
        from.zones.plan(&from.discrete);
        if !from.zones.advance(0, &mut self.keys) {
            return Ok(None);
        }
        self.pending.push(Pending {
            key: 0,
            segment: 0,
            tag: 0,
        });
        self.pending_states.clone_from(&from.discrete.step.target);
        match self.take_up(0, effort)? {
            None => self.resume(effort),
            candidate => Ok(candidate),
        }
    }

    pub fn resume(&mut self, effort: &mut Effort) -> Fallible<Option<CandidateRun>> {
        while let Some(visit) = self.stack.last_mut() {
            if effort.explored >= self.pause {
                self.pause = u64::MAX;
                return Ok(Some(CandidateRun::Pause));
            }
            if visit.next == self.pending.len() {
                self.finish()?;
                continue;
            }
            let next = visit.next;
            visit.next += 1;
            if let Some(candidate) = self.take_up(next, effort)? {
                return Ok(Some(candidate));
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
    fn finish(&mut self) -> Fallible {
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
        (self.buffer).hold_only(
            &self.pending_states[visit.pending * self.words..][..self.words],
            key,
        );
        self.pending.truncate(visit.first);
        self.pending_states.truncate(visit.first * self.words);
        self.keys.truncate(visit.keys);
        let (buffers, limits) = (std::slice::from_ref(&self.buffer), &self.context.limits);
        self.finished.has_room(buffers, limits)?;
        self.finished.add(buffers, Insertion::InOrder, |_, _| {});
        if self.finished.should_collect(limits) {
            self.finished.collect(std::iter::empty());
        }
        Ok(())
    }

    fn load(&mut self, pending: usize) -> Fallible<DelaySegments> {
        self.symbolic
            .load(&self.pending_states[pending * self.words..][..self.words]);
        self.symbolic
            .zones
            .push(self.keys.from(self.pending[pending].key));
        DelaySegments::new(&mut self.symbolic, &self.always.condition, self.timed)
    }

    /// Visits a pending state, unless it is subsumed or closes a cycle.
    fn take_up(&mut self, pending: usize, effort: &mut Effort) -> Fallible<Option<CandidateRun>> {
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
        let compare = self.symbolic.zones.kernels.compare;
        if let Some(depth) = depths.find(|&it| compare(key, self.key(on_stack(it))).above) {
            return Ok(Some(CandidateRun::Cycle(depth)));
        }
        let segments = match self.load(pending).map_err(|halt| *halt) {
            Ok(segments) if segments.all.is_empty() => return Ok(None),
            Ok(segments) => segments,
            Err(Halt::Fault(fault)) => return Ok(Some(CandidateRun::Fault(fault))),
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
        self.symbolic.expand(|discrete, zones| {
            for segment in 0..segments.all.len() {
                let key = self.keys.len();
                if !advance(
                    &segments,
                    segment,
                    self.timed,
                    discrete,
                    zones,
                    &mut self.keys,
                ) {
                    continue;
                }
                if let Some(fault) = &discrete.step.fault {
                    faulty.get_or_insert_with(|| (segment, fault.clone()));
                } else {
                    self.pending.push(Pending {
                        key,
                        segment,
                        tag: discrete.tag(),
                    });
                    self.pending_states.extend(match &mut self.canonicaliser {
                        Some(canonicaliser) => {
                            canonicaliser.canonicalise_one(discrete, zones, self.keys.edit(key))
                        }
                        None => &discrete.step.target,
                    });
                }
            }
            Ok(())
        })?;
        if let Some((segment, fault)) = faulty {
            return Ok(Some(CandidateRun::StepFault(segment, fault)));
        }
        let endings = segments.endings(&mut self.symbolic)?;
        Ok((!endings.is_empty()).then_some(CandidateRun::Endings(endings)))
    }

    /// Extends a route that ends where the search started by the actions that lead to the state
    /// last taken up. Gives the index of the first stage of each state before that one.
    pub fn retrace(&mut self, route: &mut Route<'s, T>) -> Fallible<Vec<usize>> {
        let mut states: Vec<_> = self.stack.iter().map(|visit| visit.pending).collect();
        states.extend((states.last() != Some(&self.current)).then_some(self.current));
        let (mut starts, mut keys, timed) = (Vec::new(), Keys::default(), self.timed);
        for pair in states.windows(2) {
            let Pending { segment, tag, .. } = self.pending[pair[1]];
            starts.push(route.path.stages.len());
            let segments = self
                .stay_in(pair[0], Some(segment), route)?
                .ok_or_else(lost)?;
            route.take(|discrete, zones| {
                keys.truncate(0);
                discrete.step.fault.is_none()
                    && discrete.tag() == tag
                    && advance(&segments, segment, timed, discrete, zones, &mut keys)
            })?;
        }
        Ok(starts)
    }

    /// Extends a route by a stay in the state last taken up: in one of its segments, or with no
    /// delay.
    pub fn arrive(
        &mut self,
        segment: Option<usize>,
        route: &mut Route<'s, T>,
    ) -> Fallible<Option<DelaySegments>> {
        self.stay_in(self.current, segment, route)
    }

    fn stay_in(
        &mut self,
        pending: usize,
        segment: Option<usize>,
        route: &mut Route<'s, T>,
    ) -> Fallible<Option<DelaySegments>> {
        let Route { symbolic, path } = route;
        symbolic.load(self.state(pending));
        symbolic
            .zones
            .push(self.keys.from(self.pending[pending].key));
        symbolic.discrete.stay()?;
        let stay = symbolic.discrete.stage();
        let Some(segment) = segment else {
            path.stages.push(stay);
            return Ok(None);
        };
        let segments = DelaySegments::new(symbolic, &self.always.condition, self.timed)?;
        segments.stages(segment, &stay, &mut path.stages);
        Ok(Some(segments))
    }
}
