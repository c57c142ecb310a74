//! Explores the zone graph in rounds.
//!
//! A round takes a batch of waiting states. First the workers [expand](Explorer::expand) them,
//! reading the store; then their successors are [committed](Explorer::commit) to it. How batches are
//! cut depends only on the search so far, so every run with the same options visits the same states
//! in the same rounds, on any number of threads.
//!
//! A limit may end an expansion at any point, but no change of the store. So the explorer can always
//! be saved, and a round that was not committed is expanded again.

mod spread;

use std::io;
use std::ops::Range;
use std::sync::Mutex;

use borsh::{BorshDeserialize, BorshSerialize};

use super::expander::{Expander, Expansion};
use super::pace::{Pace, Piece, Volume};
use super::spacing::Spacing;
use super::successors::{Findings, Rules};
use super::{Context, ZoneGraph};
use crate::Traffic;
use crate::reductions::local_time::{LocalTime, Samples};
use crate::support::checkpoint::{Reader, Writer};
use crate::symbolic::halt::{Fallible, Halt, stopped_early};
use crate::symbolic::store::{Outbox, Purpose, Store, Strategy, shards_of, trim_heap};
use crate::zone::Lane;

/// Spare memory is given back once this many states have been explored, and whenever their number
/// has grown by one part in so many.
const FIRST_TRIM: usize = 1 << 18;
const GROWTH_BETWEEN_TRIMS: usize = 12;

/// The states in a round that tries out local time.
pub(super) const TRIAL_BATCH: usize = 64;

/// How an exploration begins.
#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(super) struct Opening {
    pub strategy: Strategy,
    /// See [`Purpose::probe`].
    pub probe: usize,
    pub seeks_cycles: bool,
    /// Whether time passes in the initial states before they are stored.
    pub delays: bool,
    /// See [`Purpose::sweeps`].
    pub sweeps: bool,
    /// It is to be [spread](Explorer::spread_over), if there are ranks.
    pub spreads: bool,
}

/// How far the rounds have come.
#[derive(BorshSerialize, BorshDeserialize)]
struct Course {
    explored: u64,
    pace: Pace,
    spacing: Spacing,
    /// The states that have been selected, and whose successors are not yet committed.
    pieces: Vec<Piece>,
}

/// What an expansion leaves, besides its messages and its findings.
#[derive(Default, BorshSerialize, BorshDeserialize)]
struct Remainder {
    explored: u64,
    volume: Volume,
    samples: Samples,
    /// The states that there was no room to expand, and whether there are any on any rank.
    pieces: Vec<Piece>,
    has_leftovers: bool,
}

type Expanded<N> = Fallible<(Findings<N>, Remainder)>;

/// One exploration of a zone graph: its store and its workers.
pub(super) struct Explorer<'s, T: Lane> {
    context: &'s Context<'s>,
    graph: &'s ZoneGraph<'s>,
    pub store: Store<T>,
    pub local: LocalTime,
    course: Course,
    /// An expander for each thread, made on first use. No other thread ever takes its lock.
    workers: Vec<Mutex<Option<Box<Expander<'s, T>>>>>,
    /// The current round: its pieces, the run of them that each task has, and each task's outbox.
    cuts: Vec<Piece>,
    tasks: Vec<Range<usize>>,
    outboxes: Vec<Outbox<T>>,
    remainder: Remainder,
    /// Whether any rank has pieces of the last round left.
    has_leftovers: bool,
    next_trim: usize,
    traffic: Option<Traffic>,
}

impl<'s, T: Lane> Explorer<'s, T> {
    /// Stores the initial states. Gives the number of one whose invariant is invalid, if any is.
    pub fn new(
        context: &'s Context<'s>,
        graph: &'s ZoneGraph<'s>,
        opening: Opening,
    ) -> Fallible<Result<Self, u32>> {
        let is_stressed = context.options.stresses_store;
        let mut store = Store::new(Purpose {
            words: graph.abstraction.packing.words(),
            strategy: opening.strategy,
            probe: opening.probe,
            seeks_cycles: opening.seeks_cycles,
            sweeps: opening.sweeps,
            is_stressed,
        });
        let (mut expander, mut outbox) = (Expander::new(graph, &store), store.outbox());
        let mut number = 0;
        while expander.symbolic.load_initial(number.into()) {
            match expander.symbolic.discrete.stay() {
                Ok(true) => {
                    expander.symbolic.discrete.step.can_delay &= opening.delays;
                    expander.send_initial(number, &store.dictionary, &mut outbox);
                }
                Ok(false) => {}
                Err(halt) if matches!(*halt, Halt::Fault(_)) => return Ok(Err(number)),
                Err(halt) => return Err(halt),
            }
            context.limits.check()?;
            number += 1;
        }
        if let Some(ranks) = context.options.ranks.as_ref().filter(|_| opening.spreads) {
            outbox.keep(shards_of(ranks.rank(), ranks.count()));
        }
        store.receive(&[outbox], context.team())?;
        let course = Course {
            explored: 0,
            pace: Pace::default(),
            spacing: if is_stressed {
                Spacing::NARROW
            } else {
                Spacing::INITIAL
            },
            pieces: Vec::new(),
        };
        Ok(Ok(Self::of(
            context,
            graph,
            (store, LocalTime::default(), course),
        )))
    }

    fn of(
        context: &'s Context<'s>,
        graph: &'s ZoneGraph<'s>,
        (store, mut local, course): (Store<T>, LocalTime, Course),
    ) -> Self {
        local.restore(&graph.abstraction);
        let workers = std::iter::repeat_with(Mutex::default);
        Self {
            context,
            graph,
            store,
            local,
            has_leftovers: !course.pieces.is_empty(),
            course,
            workers: workers.take(context.threads).collect(),
            cuts: Vec::new(),
            tasks: Vec::new(),
            outboxes: Vec::new(),
            remainder: Remainder::default(),
            next_trim: FIRST_TRIM,
            traffic: None,
        }
    }

    pub fn save(&self, writer: &mut Writer) -> io::Result<()> {
        (&self.store, &self.local, &self.course).serialize(writer)
    }

    pub fn load(
        context: &'s Context<'s>,
        graph: &'s ZoneGraph<'s>,
        reader: &mut Reader,
    ) -> io::Result<Self> {
        BorshDeserialize::deserialize_reader(reader).map(|saved| Self::of(context, graph, saved))
    }

    /// Whether states have been selected that are yet to be expanded and committed.
    pub fn is_under_way(&self) -> bool {
        !self.course.pieces.is_empty() || self.has_leftovers
    }

    pub fn is_done(&self) -> bool {
        self.waiting() == 0 && !self.is_under_way()
    }

    /// Whether no round has begun.
    pub fn is_fresh(&self) -> bool {
        self.store.statistics().is_fresh()
    }

    /// The states whose successors have been committed.
    pub fn explored(&self) -> u64 {
        self.course.explored
    }

    pub fn stored(&self) -> u64 {
        self.store.most_stored() as u64
    }

    pub fn waiting(&self) -> u64 {
        self.store.statistics().waiting() as u64
    }

    /// Begins a round, unless one is under way.
    fn select(&mut self) {
        if self.is_under_way() {
            return;
        }
        let Course { pace, pieces, .. } = &mut self.course;
        let most = if self.local.is_on_trial {
            TRIAL_BATCH
        } else {
            usize::MAX
        };
        self.store.select(pace.batch.min(most), self.context.team());
        let whole = |shard| Piece {
            shard,
            sources: 0..self.store.shard(shard).batch.len(),
        };
        pieces.extend((self.store.selected().map(whole)).filter(|it| !it.sources.is_empty()));
    }

    /// Computes the successors of one batch.
    pub fn expand<R: Rules<T>>(&mut self, rules: &R) -> Fallible<Findings<R::Note>> {
        self.select();
        let findings;
        (findings, self.remainder) = self.expand_selected(rules)?;
        Ok(findings)
    }

    fn expand_selected<R: Rules<T>>(&mut self, rules: &R) -> Expanded<R::Note> {
        let (course, finely) = (&self.course, self.context.options.always_share);
        (course.pace).cut(&course.pieces, finely, &mut self.cuts, &mut self.tasks);
        let mut outboxes = std::mem::take(&mut self.outboxes);
        outboxes.resize_with(outboxes.len().max(self.tasks.len()), || self.store.outbox());
        let task = |number: usize, outbox: &mut Outbox<T>| self.task(number, outbox, rules);
        let expanded = match &mut outboxes[..self.tasks.len()] {
            [only] => task(0, only),
            several => join(self.context.team().map(several, task)),
        };
        self.outboxes = outboxes;
        expanded
    }

    /// Stores the successors of the batch that was last expanded, and gives their bytes.
    pub fn commit(&mut self) -> Fallible<u64> {
        let (outboxes, team) = (&self.outboxes[..self.tasks.len()], self.context.team());
        self.store.receive(outboxes, team)?;
        let (course, remainder) = (&mut self.course, &mut self.remainder);
        let volume = std::mem::take(&mut remainder.volume);
        let bytes = volume.bytes;
        team.count_traffic(bytes);
        course.explored += remainder.explored;
        course.pieces.clone_from(&remainder.pieces);
        self.has_leftovers = remainder.has_leftovers;
        self.local.samples += remainder.samples;
        let (statistics, explored) = (*self.store.statistics(), course.explored as usize);
        (course.pace).adapt(volume, explored, statistics.stored());
        (course.spacing).adapt(self.store.take_samples(), &statistics, explored);
        if explored >= self.next_trim {
            self.next_trim = explored + explored / GROWTH_BETWEEN_TRIMS;
            self.outboxes.clear();
            trim_heap();
        }
        Ok(bytes as u64)
    }

    fn task<R: Rules<T>>(
        &self,
        number: usize,
        outbox: &mut Outbox<T>,
        rules: &R,
    ) -> Expanded<R::Note> {
        let thread = match self.workers.len() {
            1 => 0,
            _ => rayon::current_thread_index().unwrap_or(0),
        };
        let mut worker =
            (self.workers[thread].lock()).expect("a worker that panics ends the search");
        // A skipped state would be explored before its rank is due and without its local zone, and a
        // certificate would lack it.
        let is_ordered = matches!(
            self.store.strategy(),
            Strategy::Shortest | Strategy::Earliest
        );
        let skips = !is_ordered && !self.local.active && self.context.options.recorder.is_none();
        outbox.truncate(0);
        let mut expansion = Expansion {
            rules,
            dictionary: &self.store.dictionary,
            spacing: if skips {
                &self.course.spacing
            } else {
                &Spacing::NONE
            },
            outbox,
            findings: Findings::default(),
        };
        let (mut remainder, most_bytes) = (
            Remainder::default(),
            self.course.pace.most_bytes(self.tasks.len()),
        );
        let explore = || {
            let expander =
                worker.get_or_insert_with(|| Box::new(Expander::new(self.graph, &self.store)));
            expander.begin(&self.local, self.store.layer());
            for piece in &self.cuts[self.tasks[number].clone()] {
                let (mut piece, shard) = (piece.clone(), self.store.shard(piece.shard));
                let batch = &shard.batch[piece.sources.clone()];
                let done = expander.explore(shard, batch, most_bytes, &mut expansion)?;
                piece.sources.start += done;
                remainder.volume.sources += done;
                remainder
                    .pieces
                    .extend(Some(piece).filter(|it| !it.sources.is_empty()));
            }
            remainder.samples = expander.end();
            Ok(())
        };
        let explored = (self.context.limits.enforce(explore)).unwrap_or_else(|why| Err(why.into()));
        // An expander that was stopped in mid-step is of no use to another task.
        stopped_early(explored.inspect_err(|_| *worker = None))?;
        if self.tasks.len() > 1 || self.store.ranks().is_some() {
            expansion.outbox.sort();
        }
        remainder.explored = expansion.findings.explored;
        remainder.volume.work = remainder.explored as usize + expansion.outbox.ways.len();
        remainder.volume.bytes = expansion.outbox.bytes();
        remainder.has_leftovers = !remainder.pieces.is_empty();
        Ok((expansion.findings, remainder))
    }
}

/// Puts the results of a round's tasks or ranks together. A fault counts even if another met a limit.
fn join<N>(results: Vec<Expanded<N>>) -> Expanded<N> {
    let is_faulty = (results.iter().flatten()).any(|(found, _)| found.fault.is_some());
    let (mut findings, mut remainder) = (Findings::default(), Remainder::default());
    for result in results {
        let (mut found, mut left) = match result {
            Err(halt) if is_faulty && matches!(*halt, Halt::Undecided(_)) => continue,
            result => result?,
        };
        findings.notes.append(&mut found.notes);
        findings.fault = findings.fault.or(found.fault);
        findings.explored += found.explored;
        findings.stubborn_sets.add(found.stubborn_sets);
        remainder.pieces.append(&mut left.pieces);
        remainder.has_leftovers |= left.has_leftovers;
        remainder.volume += left.volume;
        remainder.samples += left.samples;
    }
    remainder.explored = findings.explored;
    Ok((findings, remainder))
}
