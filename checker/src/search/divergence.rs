//! Whether a clock grows without bound.
//!
//! The observer clock is allowed to tick whenever some fixed time has passed since its last tick.
//! Every path of the zone graph without subsumption can be run. So the clock is unbounded where a
//! goal holds exactly if that graph has a cycle with a tick, from which the goal can be reached,
//! with no reset of the clock on either.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::io;
use std::rc::Rc;

use borsh::{BorshDeserialize, BorshSerialize};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::saving::Saver;
use super::target::{Goal, Probe};
use super::{Context, Effort, Job, ZoneGraph};
use crate::Undecided;
use crate::support::checkpoint::{Reader, Writer};
use crate::support::graph::components;
use crate::symbolic::abstraction::{Measured, Requirements, UNUSED};
use crate::symbolic::halt::{Fallible, Halt};
use crate::symbolic::passed_waiting::{Ended, Node, Search, Visit, Waiting, explore};
use crate::symbolic::successor::{DiscreteState, Residual, SymbolicState, Zones};
use crate::zone::{Block, Bound, ClockIndex, ClockUpdate, Constraint, Keys, Lane, Signature};

/// The graph is searched for a cycle at most once in this many states.
const STATES_PER_LOOK: usize = 256;
/// The search in depth has one part in so many of the budget.
const PART_IN_DEPTH: u64 = 8;

struct Divergence<'q, 'e> {
    goal: &'q Goal,
    clock: ClockIndex,
    observer: ClockIndex,
    tick: i64,
    budget: u64,
    /// The steps that do not reset the clock are taken depth first, and ticks before all.
    is_deep: bool,
    effort: &'e mut Effort,
}

/// Gives `None` if a graph of `budget` states does not tell. The graph is smallest when `tick` is
/// about the largest constant.
///
/// A cycle with a tick may be long, and breadth first would drown before it closes. Depth first may miss
/// a short one, so it has only a part of the budget.
pub(super) fn is_unbounded(
    context: &Context<'_>,
    goal: &Goal,
    clock: ClockIndex,
    tick: i64,
    budget: u64,
    effort: &mut Effort,
) -> Result<Option<bool>, Undecided> {
    let observer = context.system.observer();
    let mut search = |budget, is_deep| {
        context.run(&mut Divergence {
            goal,
            clock,
            observer,
            tick,
            budget,
            is_deep,
            effort,
        })
    };
    match search(budget / PART_IN_DEPTH, true)? {
        None => search(budget, false),
        known => Ok(known),
    }
}

/// A packed state and a key. Only its equal subsumes it.
type Exact<T> = Rc<(Box<[u64]>, Box<[Block<T>]>)>;

impl<T: Lane> Node for Exact<T> {
    type Discrete = Self;

    fn discrete(&self) -> Self {
        Rc::clone(self)
    }

    fn subsumes(&self, _: &Self) -> bool {
        true
    }

    fn signature(&self) -> Signature {
        0
    }
}

/// An edge of the zone graph.
struct Arrow {
    source: usize,
    ticks: bool,
    updates: SmallVec<[ClockUpdate; 1]>,
}

/// The zone graph, as far as it has been built.
struct Exploration<'a, 'q, 'e, T> {
    job: &'a mut Divergence<'q, 'e>,
    context: &'a Context<'a>,
    symbolic: SymbolicState<'a, T>,
    keys: Keys<T>,
    incoming: Vec<Vec<Arrow>>,
    /// The nodes in which the goal may hold.
    goals: Vec<usize>,
}

/// The result of the current step, unless it is empty. With a source, also the edge to it.
fn successor<T: Lane>(
    source: Option<usize>,
    ticks: bool,
    discrete: &DiscreteState<'_>,
    zones: &mut Zones<'_, T>,
    keys: &mut Keys<T>,
) -> Option<(Exact<T>, Option<Arrow>)> {
    keys.truncate(0);
    zones.plan(discrete);
    zones.advance(0, keys).then(|| {
        let updates = SmallVec::from_slice(&discrete.machine.updates);
        let arrow = source.map(|source| Arrow {
            source,
            ticks,
            updates,
        });
        (
            Rc::new((discrete.step.target[..].into(), keys.copy(0))),
            arrow,
        )
    })
}

impl<T: Lane> Search for Exploration<'_, '_, '_, T> {
    type Node = Exact<T>;
    type Path = Option<Arrow>;
    /// Whether the clock is unbounded, unless the budget is spent.
    type Found = Option<bool>;
    type Error = Box<Halt>;

    fn expand(
        &mut self,
        visit: Visit<'_, Self>,
        waiting: &mut Waiting<Self>,
    ) -> Fallible<Option<Self::Found>> {
        let (job, symbolic, keys) = (&mut *self.job, &mut self.symbolic, &mut self.keys);
        let source = Some(visit.number);
        self.incoming.push(Vec::from_iter(visit.path));
        symbolic.load(&visit.node.0);
        symbolic.zones.push(&visit.node.1);
        let holds = match symbolic.discrete.residual(&job.goal.condition)? {
            Residual::Constant(holds) => holds,
            residual => Probe::new(symbolic, residual)?
                .pieces(symbolic, 0)
                .is_some(),
        };
        self.goals.extend(source.filter(|_| holds));
        let (clock, is_deep) = (job.clock, job.is_deep);
        let mut wait = |next: Option<(Exact<T>, Option<Arrow>)>| {
            let is_reset = |it: &ClockUpdate| (it.clock, it.from) == (clock, ClockIndex::ZERO);
            match next {
                Some(next)
                    if is_deep && !next.1.iter().flat_map(|it| &it.updates).any(is_reset) =>
                {
                    waiting.push_front(next)
                }
                next => waiting.extend(next),
            }
        };
        symbolic.expand(|discrete, zones| {
            if discrete.step.fault.is_none() {
                wait(successor(source, false, discrete, zones, keys));
            }
            Ok(())
        })?;
        let (discrete, zones) = (&mut symbolic.discrete, &mut symbolic.zones);
        discrete.stay()?;
        let is_due = Constraint::new(ClockIndex::ZERO, job.observer, Bound::new(-job.tick, false));
        discrete.step.guard.push(is_due);
        discrete
            .machine
            .set_clock(job.observer, ClockIndex::ZERO, 0);
        wait(successor(source, true, discrete, zones, keys));
        job.effort.explored += 1;
        let stored = self.incoming.len();
        if !stored.is_multiple_of(STATES_PER_LOOK) {
            return Ok(None);
        }
        (self.context.limits).report(job.effort.explored, stored as u64, waiting.len() as u64)?;
        let is_spent = stored as u64 >= job.budget;
        if (is_spent || stored.is_power_of_two()) && self.pumps() {
            return Ok(Some(Some(true)));
        }
        Ok(is_spent.then_some(None))
    }

    fn subsumed(&mut self, arrow: Option<Arrow>, by: usize) {
        self.incoming[by].extend(arrow);
    }
}

impl<T: Lane> Exploration<'_, '_, '_, T> {
    fn run(mut self) -> Fallible<Option<bool>> {
        let (symbolic, mut waiting, mut initial) = (&mut self.symbolic, VecDeque::new(), 0);
        while symbolic.load_initial(initial) {
            if symbolic.discrete.stay()? {
                let (discrete, zones) = (&symbolic.discrete, &mut symbolic.zones);
                waiting.extend(successor(None, false, discrete, zones, &mut self.keys));
            }
            initial += 1;
        }
        let limits = &self.context.limits;
        Ok(match explore(&mut self, waiting, limits)? {
            Ended::Found(is_unbounded) => is_unbounded,
            Ended::Exhausted(_) => Some(self.pumps()),
        })
    }

    /// Follows the clock's value back from the goals, through copies, and looks for a cycle on
    /// which it grows.
    fn pumps(&self) -> bool {
        // A holder is a node, and the clock that has the value there.
        let mut holders: Vec<_> = self.goals.iter().map(|&it| (it, self.job.clock)).collect();
        let mut numbers: HashMap<_, _> = holders.iter().copied().zip(0..).collect();
        let (mut earlier, mut growing) = (Vec::new(), Vec::new());
        while let Some(&(node, clock)) = holders.get(earlier.len()) {
            let mut sources = Vec::new();
            for arrow in &self.incoming[node] {
                let update = arrow.updates.iter().find(|update| update.clock == clock);
                let (from, offset) = update.map_or((clock, 0), |it| (it.from, it.offset));
                if from != ClockIndex::ZERO {
                    let source = *numbers.entry((arrow.source, from)).or_insert_with(|| {
                        holders.push((arrow.source, from));
                        holders.len() - 1
                    });
                    sources.push(source);
                    growing.extend((arrow.ticks || offset > 0).then_some((source, earlier.len())));
                }
            }
            earlier.push(sources);
        }
        let components = components(&earlier);
        growing.iter().any(|&(a, b)| components[a] == components[b])
    }
}

impl Job for Divergence<'_, '_> {
    type Output = Option<bool>;

    fn description(&self) -> impl Debug {
        (
            "divergence",
            (self.goal.query, &self.goal.formula),
            self.clock,
            self.tick,
            (self.budget, self.is_deep),
        )
    }

    fn save(&mut self, writer: &mut Writer) -> io::Result<()> {
        self.effort.timed().serialize(writer)
    }

    fn load(&mut self, _: &Context<'_>, reader: &mut Reader) -> io::Result<()> {
        *self.effort = Effort::deserialize_reader(reader)?.timed();
        Ok(())
    }

    fn requirements(&self) -> Requirements<'_> {
        Requirements {
            conditions: vec![(&self.goal.condition, false)],
            clocks: vec![Measured {
                clock: self.observer,
                when: None,
                lower: self.tick,
                upper: UNUSED,
            }],
            maximal: self.goal.condition.mentions_deadlock(),
            ..Requirements::default()
        }
    }

    fn effort(&mut self) -> &mut Effort {
        self.effort
    }

    fn attempt<T: Lane>(
        &mut self,
        context: &Context<'_>,
        graph: &ZoneGraph<'_>,
        _: &mut Saver<'_>,
    ) -> Fallible<Option<bool>> {
        let exploration = Exploration::<T> {
            job: self,
            context,
            symbolic: SymbolicState::new(&graph.abstraction),
            keys: Keys::default(),
            incoming: Vec::new(),
            goals: Vec::new(),
        };
        // A search that meets an invalid evaluation reports it; this one only gives up.
        match exploration.run() {
            Err(halt) if matches!(*halt, Halt::Fault(_)) => Ok(None),
            other => other,
        }
    }
}
