//! A depth-first search for a maximal run all through which a formula holds.
//!
//! A state that subsumes one on the stack closes a cycle, as the path between them can then be
//! taken again and again. A state subsumed by one that is finished has no such run, because the
//! larger one had none. Being subsumed by a state on the stack proves nothing.

use std::collections::HashMap;

use borsh::{BorshDeserialize, BorshSerialize};

use super::rules::{Candidate, RunRules};
use crate::Obstacle;
use crate::search::expander::{Expander, Expansion};
use crate::search::spacing::Spacing;
use crate::search::successors::Findings;
use crate::symbolic::halt::{Fallible, stopped_early};
use crate::symbolic::store::{Outbox, Residue, Source, StateSet, Store, Way};
use crate::zone::Lane;

/// A state on the stack.
#[derive(BorshSerialize, BorshDeserialize)]
struct Visit {
    /// Its place among the pending states, and where its siblings end.
    state: usize,
    end: usize,
    /// The last depth before it whose discrete state has the same hash.
    earlier: Option<usize>,
}

/// What a search in depth works with.
pub(super) struct Surroundings<'a, 's, T: Lane> {
    pub rules: &'a RunRules<'a>,
    pub expander: &'a mut Expander<'s, T>,
    /// The exploration that the search starts from.
    pub store: &'a Store<T>,
    /// If it is given, the search keeps to the states that the store may not have ruled out.
    pub residue: Option<&'a Residue>,
}

/// The stack and the passed states of the search. A lasso is a path that ends in a cycle.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct LassoSearch<T: Lane> {
    finished: StateSet<T>,
    /// The root, then the successors of each state on the stack: one zone to a message.
    pending: Outbox<T>,
    stack: Vec<Visit>,
    /// For the hash of each discrete state on the stack, its greatest depth.
    deepest: HashMap<u64, usize>,
    /// The successors of the top of the stack that are yet to be taken up.
    next: usize,
    end: usize,
    pub explored: u64,
}

impl<T: Lane> LassoSearch<T> {
    pub fn new(store: &Store<T>) -> Self {
        Self {
            finished: StateSet::new(store.stored_words(), false),
            pending: store.outbox(),
            stack: Vec::new(),
            deepest: HashMap::new(),
            next: 0,
            end: 0,
            explored: 0,
        }
    }

    pub fn stored(&self) -> u64 {
        (self.finished.len() + self.stack.len()) as u64
    }

    pub fn depth(&self) -> u64 {
        self.stack.len() as u64
    }

    /// Whether all that follows from the last root is finished.
    pub fn is_idle(&self) -> bool {
        self.stack.is_empty() && self.next == self.end
    }

    /// Goes on from another root. The search must be idle.
    pub fn start(&mut self, store: &Store<T>, root: &Source) {
        self.pending.truncate(0);
        store.copy(root, &mut self.pending);
        (self.next, self.end) = (0, 1);
    }

    /// Takes up the next state, or else finishes the top of the stack. `confirm` gets each candidate,
    /// with the choices that lead to it, and may end the search. The search changes only after that.
    pub fn step<C>(
        &mut self,
        surroundings: Surroundings<'_, '_, T>,
        mut confirm: impl FnMut(&[u32], Candidate) -> Fallible<Option<C>>,
    ) -> Fallible<Option<C>> {
        let Surroundings {
            rules,
            expander,
            store,
            residue,
        } = surroundings;
        self.pending.truncate(self.end);
        if self.next == self.end {
            return self.finish().map(|()| None);
        }
        let message = self.pending.message(self.next);
        if self.finished.subsumes(&message, |_| true)
            || residue.is_some_and(|residue| store.is_eliminated(&message, residue))
        {
            self.next += 1;
            return Ok(None);
        }
        let (hash, earlier) = (message.hash, self.deepest.get(&message.hash).copied());
        let closes = |&depth: &usize| {
            let old = self.pending.message(self.stack[depth].state);
            let compare = expander.symbolic.zones.kernels.compare;
            old.state == message.state && compare(message.key(0), old.key(0)).above
        };
        let mut depths = std::iter::successors(earlier, |&depth| self.stack[depth].earlier);
        if let Some(depth) = depths.find(closes) {
            let concluded = confirm(
                &self.choices(store),
                Candidate::Cycle(self.stack.len() - depth),
            )?;
            self.next += 1;
            return Ok(concluded);
        }
        expander.load(&store.dictionary, message.state);
        expander.enter([(Way::default(), message.padded_key(0))].into_iter());
        let mut expansion = Expansion {
            rules,
            dictionary: &store.dictionary,
            spacing: &Spacing::NONE,
            outbox: &mut self.pending,
            findings: Findings::default(),
        };
        stopped_early(expander.expand(&mut expansion))?;
        let Findings {
            notes,
            fault,
            explored,
            ..
        } = expansion.findings;
        if store.dictionary.is_full() {
            return Err(Obstacle::TooManyStates.into());
        }
        let candidates = notes.into_iter().map(|(_, candidate)| candidate);
        for candidate in candidates.chain(fault.map(|(_, fault)| Candidate::StepFault(fault))) {
            if let concluded @ Some(_) = confirm(&self.choices(store), candidate)? {
                self.explored += explored;
                return Ok(concluded);
            }
        }
        if explored == 0 {
            self.next += 1;
            return Ok(None);
        }
        self.explored += explored;
        self.deepest.insert(hash, self.stack.len());
        let (state, end) = (self.next, self.end);
        self.stack.push(Visit {
            state,
            end,
            earlier,
        });
        (self.next, self.end) = (end, self.pending.len());
        Ok(None)
    }

    /// Moves the state on top of the stack to the finished ones.
    fn finish(&mut self) -> Fallible {
        let Some(Visit {
            state,
            end,
            earlier,
        }) = self.stack.pop()
        else {
            return Ok(());
        };
        let message = self.pending.message(state);
        if message.key(0).len() >= self.finished.room() {
            return Err(Obstacle::TooManyStates.into());
        }
        match earlier {
            Some(earlier) => self.deepest.insert(message.hash, earlier),
            None => self.deepest.remove(&message.hash),
        };
        let entry = self.finished.entry(&message);
        _ = self.finished.insert(entry, message.key(0), || 0);
        if self.finished.should_collect() {
            self.finished.collect(|_| {});
        }
        (self.next, self.end) = (state + 1, end);
        Ok(())
    }

    /// The choices from an initial state to the root, and on through the stack to the next state.
    fn choices(&self, store: &Store<T>) -> Vec<u32> {
        let states = self
            .stack
            .iter()
            .map(|visit| visit.state)
            .chain([self.next]);
        let ways = states.map(|state| &self.pending.message(state).ways[0]);
        ways.flat_map(|way| store.choices(way)).collect()
    }
}
