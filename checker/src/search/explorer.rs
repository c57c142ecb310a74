//! Explores the zone graph in rounds.
//!
//! A round takes a batch of waiting states. First the workers compute their successors, reading
//! the store; then they add those to it, a shard each at a time. How batches are cut depends only
//! on the search so far, so every run with the same options visits the same states in the same
//! rounds, on any number of threads.

use std::sync::Mutex;

use rayon::prelude::*;

use super::frontier::{Frontier, Strategy};
use super::{Context, ZoneGraph};
use crate::Fault;
use crate::reductions::local_time::{LocalTime, Payloads, Stepper};
use crate::reductions::symmetry::Canonicaliser;
use crate::symbolic::halt::{Fallible, Halt, enough, stopped_early};
use crate::symbolic::store::{Candidate, Insertion, NodeId, Store, SuccessorBuffer, Waiting};
use crate::symbolic::successor::{DiscreteState, SymbolicState, Zones};
use crate::zone::Lane;

/// The successors of a round should stay in the cache, and yet be work enough to share.
const ROUND_BYTES: usize = 1 << 20;
const ROUND_SUCCESSORS: usize = 1 << 14;
/// A task has about this many successors, or fewer if they are large; a round has this many tasks.
const TASK_SUCCESSORS: usize = 256;
const MAX_TASKS: usize = 32;
/// The most zones of one discrete state that are decoded together. They fit a mask.
const GROUP: usize = 64;
const LOOKAHEAD: usize = 6;

/// Looks at each state as it is explored.
pub(super) trait Inspector<T>: Sync {
    type Note: Send;

    /// The symbolic state holds the zones of the group, in order.
    fn inspect(
        &self,
        symbolic: &mut SymbolicState<'_, T>,
        group: &[Waiting],
        notes: &mut Vec<Self::Note>,
    ) -> Fallible;
}

/// Looks at nothing.
impl<T> Inspector<T> for () {
    type Note = ();

    fn inspect(&self, _: &mut SymbolicState<'_, T>, _: &[Waiting], _: &mut Vec<()>) -> Fallible {
        Ok(())
    }
}

/// What a round, or one of its tasks, came across.
pub(super) struct Findings<N> {
    pub notes: Vec<N>,
    /// The first node from which a step is an invalid evaluation. It ends the exploration.
    pub fault: Option<(NodeId, Fault)>,
    explored: u64,
}

impl<N> Default for Findings<N> {
    fn default() -> Self {
        Self {
            notes: Vec::new(),
            fault: None,
            explored: 0,
        }
    }
}

/// Where a task puts its successors, and their local zones.
type Output<'a, T> = (&'a mut SuccessorBuffer<T>, &'a mut Payloads<T>);

#[repr(align(128))]
struct Worker<'s, T> {
    symbolic: SymbolicState<'s, T>,
    group: Vec<Waiting>,
    canonicaliser: Option<Canonicaliser<'s, T>>,
    stepper: Option<Stepper<T>>,
}

/// One exploration of a zone graph: its store, its waiting states and its workers.
pub(super) struct Explorer<'s, T> {
    context: &'s Context<'s>,
    graph: &'s ZoneGraph<'s>,
    strategy: Strategy,
    pub store: Store<T>,
    pub local: LocalTime<T>,
    frontier: Frontier,
    /// A worker for each thread, made on first use. No other thread ever takes its lock.
    workers: Vec<Mutex<Option<Box<Worker<'s, T>>>>>,
    /// The successors of each task of a round, and their local zones.
    buffers: Vec<SuccessorBuffer<T>>,
    task_payloads: Vec<Payloads<T>>,
    batch: Vec<Waiting>,
    /// How many states make a round, and a task, going by the last round.
    batch_size: usize,
    task_size: usize,
    pub explored: u64,
}

impl<'s, T: Lane> Explorer<'s, T> {
    /// Stores the initial states. Gives the number of one whose invariant is invalid, if any is.
    pub fn new(
        context: &'s Context<'s>,
        graph: &'s ZoneGraph<'s>,
        strategy: Strategy,
    ) -> Fallible<Result<Self, u32>> {
        let abstraction = &graph.abstraction;
        let words = abstraction.packing.words();
        let (mut symbolic, mut buffer) =
            (SymbolicState::new(abstraction), SuccessorBuffer::new(words));
        let mut tag = 0;
        while symbolic.load_initial(tag.into()) {
            match symbolic.discrete.stay() {
                Ok(true) => {
                    symbolic.zones.plan(&symbolic.discrete);
                    if symbolic.zones.advance(0, &mut buffer.keys) {
                        buffer.candidates.push(Candidate {
                            parent: NodeId::ROOT,
                            tag,
                            rank: 0,
                        });
                        buffer.seal(&symbolic.discrete.step.target);
                    }
                }
                Ok(false) => {}
                Err(halt) if matches!(*halt, Halt::Fault(_)) => return Ok(Err(tag)),
                Err(halt) => return Err(halt),
            }
            context.limits.check()?;
            tag += 1;
        }
        let mut explorer = Self {
            context,
            graph,
            strategy,
            store: Store::new(words),
            local: LocalTime::default(),
            frontier: Frontier::new(strategy),
            workers: std::iter::repeat_with(Mutex::default)
                .take(context.threads)
                .collect(),
            buffers: vec![buffer],
            task_payloads: vec![Payloads::default()],
            batch: Vec::new(),
            batch_size: 1,
            task_size: 1,
            explored: 0,
        };
        explorer.insert(1, Insertion::InOrder)?;
        Ok(Ok(explorer))
    }

    pub fn is_done(&self) -> bool {
        self.frontier.len() == 0
    }

    pub fn lowest_rank(&self) -> Option<u32> {
        self.frontier.lowest_rank()
    }

    pub fn stored(&self) -> u64 {
        self.store.statistics().stored as u64
    }

    /// Explores one batch.
    pub fn round<I: Inspector<T>>(&mut self, inspector: &I) -> Fallible<Findings<I::Note>> {
        let context = self.context;
        context
            .limits
            .report(self.explored, self.stored(), self.frontier.len() as u64)?;
        let size = match self.strategy {
            // A long search gives up strict depth for work to share.
            Strategy::Depth(_) => self.batch_size.min(1 + self.explored as usize / 1024),
            _ => self.batch_size,
        };
        self.frontier.take(&self.store, size, &mut self.batch);
        let task_size = if context.options.always_share {
            1
        } else {
            self.task_size
        };
        let task_size = task_size.max(self.batch.len().div_ceil(MAX_TASKS));
        let tasks = self.batch.len().div_ceil(task_size);
        let mut buffers = std::mem::take(&mut self.buffers);
        buffers.resize_with(buffers.len().max(tasks), || {
            SuccessorBuffer::new(self.graph.abstraction.packing.words())
        });
        let mut task_payloads = std::mem::take(&mut self.task_payloads);
        task_payloads.resize_with(buffers.len(), Payloads::default);
        let shared = tasks > 1 && context.threads > 1;
        let task = |((batch, buffer), payloads)| {
            self.task(batch, (buffer, payloads), inspector, tasks > 1)
        };
        let results: Vec<_> = match shared {
            true => self
                .batch
                .par_chunks(task_size)
                .zip(&mut buffers)
                .zip(&mut task_payloads)
                .with_max_len(1)
                .map(task)
                .collect(),
            false => self
                .batch
                .chunks(task_size)
                .zip(&mut buffers)
                .zip(&mut task_payloads)
                .map(task)
                .collect(),
        };
        (self.buffers, self.task_payloads) = (buffers, task_payloads);
        let mut findings = Findings::default();
        let faulty = (results.iter().flatten()).any(|found| found.fault.is_some());
        for result in results {
            let mut found = match result {
                Err(halt) if faulty && matches!(*halt, Halt::Undecided(_)) => continue,
                result => result?,
            };
            findings.notes.append(&mut found.notes);
            findings.fault = findings.fault.or(found.fault);
            self.explored += found.explored;
        }
        if faulty {
            return Ok(findings);
        }
        self.resize_batches(tasks);
        self.insert(
            tasks,
            if tasks > 1 {
                Insertion::ByShard(shared)
            } else {
                Insertion::InOrder
            },
        )?;
        Ok(findings)
    }

    fn resize_batches(&mut self, tasks: usize) {
        let (states, buffers) = (self.batch.len(), &self.buffers[..tasks]);
        let successors = states
            + buffers
                .iter()
                .map(|buffer| buffer.candidates.len())
                .sum::<usize>();
        let local_bytes = self.task_payloads[..tasks].iter().map(Payloads::bytes);
        let bytes = 1 + buffers
            .iter()
            .map(SuccessorBuffer::bytes)
            .chain(local_bytes)
            .sum::<usize>();
        let fitting =
            (states * ROUND_SUCCESSORS / successors.max(1)).min(states * ROUND_BYTES / bytes);
        self.batch_size = fitting.clamp(16, 4 * self.batch_size.max(4));
        self.task_size = (fitting * TASK_SUCCESSORS / ROUND_SUCCESSORS).max(1);
    }

    fn insert(&mut self, tasks: usize, insertion: Insertion) -> Fallible {
        (self.local).index_payloads(&self.batch, &mut self.buffers[..tasks], &self.task_payloads);
        let (buffers, limits) = (&self.buffers[..tasks], &self.context.limits);
        self.store.has_room(buffers, limits)?;
        self.store.add(buffers, insertion, |waiting, corrects| {
            let waiting = self.local.attach_payload(waiting, &self.task_payloads);
            self.frontier.push(waiting, corrects)
        });
        if self.store.should_collect(limits) {
            self.store.collect(self.frontier.iter_mut());
        }
        Ok(())
    }

    fn task<I: Inspector<T>>(
        &self,
        batch: &[Waiting],
        (buffer, payloads): Output<'_, T>,
        inspector: &I,
        sort: bool,
    ) -> Fallible<Findings<I::Note>> {
        let thread = if self.workers.len() > 1 {
            rayon::current_thread_index().unwrap_or(0)
        } else {
            0
        };
        let mut worker = self.workers[thread]
            .lock()
            .expect("a worker that panics ends the search");
        let explored = self.context.limits.enforce(|| {
            let worker = worker.get_or_insert_with(|| {
                Box::new(Worker {
                    symbolic: SymbolicState::new(&self.graph.abstraction),
                    group: Vec::new(),
                    canonicaliser: self.graph.canonicaliser(),
                    stepper: None,
                })
            });
            self.explore(worker, batch, (buffer, payloads), inspector)
        });
        // A worker that was stopped in mid-step is of no use to another task.
        let findings = explored.inspect_err(|_| *worker = None)??;
        if sort {
            buffer.sort();
        }
        Ok(findings)
    }

    /// Inspects some states, and puts their successors in the buffer.
    fn explore<I: Inspector<T>>(
        &self,
        worker: &mut Worker<'s, T>,
        batch: &[Waiting],
        (buffer, payloads): Output<'_, T>,
        inspector: &I,
    ) -> Fallible<Findings<I::Note>> {
        let Worker {
            symbolic,
            group,
            canonicaliser,
            stepper,
        } = worker;
        let largest_group = if self.graph.abstraction.splits_zones() {
            1
        } else {
            GROUP
        };
        let (store, mut findings) = (&self.store, Findings::default());
        let mut ahead = batch.iter();
        ahead
            .by_ref()
            .take(LOOKAHEAD)
            .for_each(|waiting| store.prefetch(waiting));
        buffer.clear();
        payloads.clear();
        for run in batch
            .chunk_by(|a, b| a.discrete() == b.discrete())
            .flat_map(|run| run.chunks(largest_group))
        {
            ahead
                .by_ref()
                .take(run.len())
                .for_each(|waiting| store.prefetch(waiting));
            group.clear();
            group.extend(run.iter().filter(|waiting| {
                self.strategy == Strategy::Shortest || !store.is_subsumed(waiting.node)
            }));
            let Some(first) = group.first() else { continue };
            symbolic.load(store.state(first));
            for waiting in group.iter() {
                store.set_explored(waiting.node);
                symbolic.zones.push(store.key(waiting));
            }
            findings.explored += group.len() as u64;
            if let Some(canonicaliser) = canonicaliser {
                let keys = group.iter().map(|waiting| store.key(waiting));
                canonicaliser.enter(&symbolic.discrete, &symbolic.zones, keys);
            }
            inspector.inspect(symbolic, group, &mut findings.notes)?;
            let mut stepper = self.local.enter(stepper, symbolic, group)?;
            let expanded = symbolic.expand(|discrete, zones| {
                if discrete.step.fault.is_none() {
                    self.send(
                        discrete,
                        zones,
                        canonicaliser,
                        stepper.as_deref_mut(),
                        group,
                        (buffer, payloads),
                    );
                } else if let Some(zone) =
                    (0..group.len()).find(|&zone| zones.meets(zone, &discrete.step.guard))
                {
                    findings.fault = discrete.step.fault.clone().map(|it| (group[zone].node, it));
                    return enough();
                }
                Ok(())
            });
            if stopped_early(expanded)? {
                break;
            }
        }
        Ok(findings)
    }

    /// Applies the current step to each zone of a group.
    #[inline]
    fn send(
        &self,
        discrete: &DiscreteState<'s>,
        zones: &mut Zones<'s, T>,
        canonicaliser: &mut Option<Canonicaliser<'s, T>>,
        stepper: Option<&mut Stepper<T>>,
        group: &[Waiting],
        (buffer, payloads): Output<'_, T>,
    ) {
        let needless = canonicaliser
            .as_mut()
            .map_or(0, |canonicaliser| canonicaliser.begin(discrete));
        if needless != 0 && needless.count_ones() as usize == group.len() {
            return;
        }
        zones.plan(discrete);
        let tag = discrete.tag();
        let edges = discrete
            .step
            .edges
            .iter()
            .map(|&edge| &discrete.system.edges[edge]);
        let weight = if self.strategy == Strategy::Progress {
            edges.map(|edge| edge.weight).sum()
        } else {
            1
        };
        if let Some(stepper) = stepper {
            return stepper.send(discrete, zones, group, (tag, weight), buffer, payloads);
        }
        for (zone, source) in group.iter().enumerate() {
            let key = buffer.keys.len();
            if needless >> zone & 1 == 0 && zones.advance(zone, &mut buffer.keys) {
                let rank = match self.strategy {
                    Strategy::Earliest => zones
                        .earliest(buffer.keys.from(key))
                        .try_into()
                        .unwrap_or(u32::MAX),
                    _ => source.rank.saturating_add(weight),
                };
                buffer.candidates.push(Candidate {
                    parent: source.node,
                    tag,
                    rank,
                });
                if let Some(canonicaliser) = canonicaliser {
                    let state = canonicaliser.canonicalise(discrete, zones, buffer.keys.edit(key));
                    buffer.seal(state);
                }
            }
        }
        buffer.seal(&discrete.step.target);
    }
}
