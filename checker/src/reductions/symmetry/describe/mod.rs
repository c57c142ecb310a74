//! Writes a network and its queries as a [term](super::terms).
//!
//! The term holds all that decides which steps are possible and which states are sought, and
//! leaves out names, positions in the source, and the initial state. Where the order of operands,
//! iterations or processes is shown not to matter, it leaves that out too.
//!
//! Values that meet, by being assigned or compared, have one sort. If nothing ever orders the
//! values of a sort or computes with them, they are mere names, and become atoms. That is known
//! only at the end, so the term is first written as a [`Draft`].

mod conditions;
mod draft;
mod expressions;
mod order;
mod places;
mod processes;
mod statements;

use std::ops::Range;

use bitvec::prelude::{BitVec, bitvec};
use hashbrown::HashMap;

pub(super) use draft::{Draft, Numeric, Part, PartId};

use super::Subject;
use super::terms::{Atom, Head, Term, Terms};
use crate::limits::poll;
use crate::network::{ClockId, EventId, Network, Storage};
use crate::symbolic::compile::System;
use crate::zone::ClockIndex;
use order::{Access, Iteration, Participant};
use places::{Shape, Table};
use statements::{Exits, Summary};

/// The most parts and table entries that are written. It bounds time and memory.
const BUDGET: usize = 1 << 22;

/// Why there is no description.
pub(super) enum Indescribable {
    TooLarge,
    /// The network computes with addresses.
    Addresses,
}

/// Where the atoms of each kind start. The cells come first; events and values come last.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    processes: Atom,
    clocks: Atom,
    channels: Atom,
    events: Atom,
}

impl Layout {
    fn new(network: &Network) -> Self {
        let processes = network.variables.len() as Atom;
        let clocks = processes + network.processes.len() as Atom;
        let channels = clocks + network.clocks.len() as Atom;
        Self {
            processes,
            clocks,
            channels,
            events: channels + network.channels.len() as Atom,
        }
    }

    pub fn processes(self) -> Range<Atom> {
        self.processes..self.clocks
    }

    pub fn process(self, process: u32) -> Atom {
        self.processes + process
    }

    /// The atom of a clock, unless it is the reference or the observer.
    #[inline(always)]
    pub fn clock_atom(self, clock: ClockIndex) -> Option<Atom> {
        let atom = self.clocks + clock.0.checked_sub(1)?;
        (atom < self.channels).then_some(atom)
    }

    /// What a renaming of atoms makes of a clock.
    #[inline(always)]
    pub fn renamed_clock(self, clock: ClockIndex, image: impl Fn(Atom) -> Atom) -> ClockIndex {
        let renamed = |atom| ClockId(image(atom) - self.clocks).into();
        self.clock_atom(clock).map_or(clock, renamed)
    }

    /// A colour for each kind of atom.
    pub fn colours(self, atoms: usize) -> Vec<u64> {
        let starts = [self.processes, self.clocks, self.channels, self.events];
        let kind = |atom| starts.partition_point(|&start| start <= atom) as u64;
        (0..atoms as Atom).map(kind).collect()
    }
}

pub(super) struct Description {
    pub layout: Layout,
    pub terms: Terms,
    pub root: Term,
    /// The part of the root that leaves out the queries.
    pub network: Term,
    /// The term of each edge of each process.
    pub edges: Vec<Vec<Term>>,
    /// The term of each synchronisation vector.
    pub vectors: Vec<Term>,
    /// For each cell, the atoms of the values of its sort, in ascending order; none for numbers.
    pub sorts: Vec<Range<Atom>>,
    /// The integer behind each atom that is a value.
    pub numerals: Vec<i32>,
    /// The cells that can differ from state to state.
    pub varying: Vec<Atom>,
}

impl Description {
    /// The atom of a value of a sort.
    #[inline(always)]
    pub fn value(&self, sort: &Range<Atom>, value: i32) -> Option<Atom> {
        let numerals = &self.numerals[sort.start as usize..sort.end as usize];
        let guess = value.wrapping_sub(*numerals.first()?) as usize;
        let index = match numerals.get(guess) {
            Some(&numeral) if numeral == value => guess,
            _ => numerals.binary_search(&value).ok()?,
        };
        Some(sort.start + index as Atom)
    }

    /// The sorts whose values occur in states.
    pub fn stored_sorts(&self) -> Vec<Range<Atom>> {
        let sorts = self.varying.iter();
        let mut sorts: Vec<_> = sorts
            .map(|&cell| self.sorts[cell as usize].clone())
            .collect();
        sorts.sort_unstable_by_key(|sort| (sort.start, sort.end));
        sorts.dedup();
        sorts
    }
}

struct Describer<'a> {
    system: &'a System<'a>,
    network: &'a Network,
    layout: Layout,
    draft: Draft,
    spent: usize,
    /// Whether each cell, process, clock and channel occurs.
    occurs: BitVec,
    events: HashMap<(u32, EventId), Atom>,
    tables: Vec<Table>,
    shapes: HashMap<Shape, usize>,
    functions: Vec<Option<Summary>>,
    /// How many of the evaluations so far may be invalid; and how many may be, or may write.
    faults: u32,
    risks: u32,
    /// How many calls there have been.
    calls: u32,
    /// How many of the conditions so far may be false whatever the clocks' values.
    refusals: u32,
    /// What the current edge or function has read and written so far, and how it may leave early.
    accesses: Vec<Access>,
    exits: Exits,
    /// The loops and participants for which it remains to be seen whether order matters.
    iterations: Vec<Iteration>,
    participants: Vec<Participant>,
}

/// The description, and the draft that it was made from.
pub(super) fn describe(
    system: &System<'_>,
    subjects: &[Subject<'_>],
) -> Result<(Description, Draft), Indescribable> {
    let (network, layout) = (system.network, Layout::new(system.network));
    let mut describer = Describer {
        system,
        network,
        layout,
        draft: Draft::new(network.variables.len()),
        spent: layout.events as usize,
        occurs: bitvec![0; layout.events as usize],
        events: HashMap::new(),
        tables: Vec::new(),
        shapes: HashMap::new(),
        functions: vec![None; network.functions.len()],
        faults: 0,
        risks: 0,
        calls: 0,
        refusals: 0,
        accesses: Vec::new(),
        exits: Exits::default(),
        iterations: Vec::new(),
        participants: Vec::new(),
    };
    let (mut facts, edges) = describer.processes()?;
    let queries: Vec<_> = subjects.iter().map(|it| describer.subject(it)).collect();
    describer.follow_pointers()?;
    describer.order_iterations();
    describer.order_broadcasts(&mut facts);
    let vectors = describer.vectors();
    facts.extend(&vectors);
    describer.declarations(&mut facts);
    let whole = describer.draft.node(Head::Set, &facts);
    let root = describer
        .draft
        .node(Head::List, &[&[whole], &queries[..]].concat());
    describer.finish(root, whole, &edges, &vectors)
}

impl Describer<'_> {
    /// Gives whether the budget allows this much more.
    fn spend(&mut self, amount: usize) -> bool {
        poll();
        self.spent = self.spent.saturating_add(amount);
        self.spent.saturating_add(self.draft.len()) <= BUDGET
    }

    fn check_budget(&mut self) -> Result<(), Indescribable> {
        self.spend(0).then_some(()).ok_or(Indescribable::TooLarge)
    }

    fn fault_unless(&mut self, safe: bool) {
        self.faults += u32::from(!safe);
        self.risks += u32::from(!safe);
    }

    /// The values that a cell can hold, in any state that a search may meet.
    fn interval(&self, cell: Atom) -> (i64, i64) {
        let variable = &self.network.variables[cell as usize];
        let limits = &self.system.program.limits[cell as usize];
        let (low, high) = match variable.storage {
            Storage::Constant => (variable.initial, variable.initial),
            _ if limits.min > limits.max => (variable.min, variable.max),
            _ => (limits.min, limits.max),
        };
        (low.into(), high.into())
    }

    fn is_local(&self, atom: Atom) -> bool {
        let variable = self.network.variables.get(atom as usize);
        variable.is_some_and(|variable| variable.storage == Storage::Local)
    }

    /// Turns the draft into terms.
    fn finish(
        mut self,
        root: PartId,
        network: PartId,
        edges: &[Vec<PartId>],
        vectors: &[PartId],
    ) -> Result<(Description, Draft), Indescribable> {
        self.check_budget()?;
        let names = self
            .draft
            .names(self.layout.events + self.events.len() as Atom);
        let mut pointers = self.tables.iter().filter_map(|table| table.pointer);
        if pointers.any(|sort| self.draft.numeric(sort).is_some()) {
            return Err(Indescribable::Addresses);
        }
        let cells = 0..self.layout.processes;
        let varies = |&cell: &Atom| {
            let (low, high) = self.interval(cell);
            low < high && !self.is_local(cell) && !self.system.unread[cell as usize]
        };
        let mut description = Description {
            layout: self.layout,
            terms: Terms::new(names.numerals.len()),
            root: 0,
            network: 0,
            edges: Vec::new(),
            vectors: Vec::new(),
            sorts: (cells.clone().map(|cell| names.of(&self.draft, cell))).collect(),
            numerals: names.numerals.clone(),
            varying: cells.filter(varies).collect(),
        };
        let terms = &mut description.terms;
        let tables: Vec<_> = (self.tables.iter())
            .map(|table| table.term(&self.draft, &names, terms))
            .collect();
        let written = self.draft.write(&names, &tables, terms, BUDGET);
        let written = written.ok_or(Indescribable::TooLarge)?;
        let term = |&part: &PartId| written[part as usize];
        description.edges = (edges.iter().map(|edges| edges.iter().map(term).collect())).collect();
        description.vectors = vectors.iter().map(term).collect();
        (description.root, description.network) = (term(&root), term(&network));
        Ok((description, self.draft))
    }
}
