//! Whether a clock grows without bound.
//!
//! The observer clock is allowed to tick whenever some fixed time has passed since its last tick.
//! Every path of the zone graph without subsumption can be run. So the clock is unbounded where a
//! goal holds exactly if that graph has a cycle with a tick, from which the goal can be reached,
//! with no reset of the clock on either.

use hashbrown::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use smallvec::SmallVec;

use super::target::{Goal, Probe};
use super::{Context, Effort, Job};
use crate::Undecided;
use crate::abstraction::{Abstraction, Demand, Measured, UNUSED};
use crate::compile::{Flow, Halt};
use crate::successor::{Cursor, Keys, Position, Residual, Zones};
use crate::zone::{Axis, Block, Bound, ClockUpdate, Constraint, LANES, Lane};

struct Divergence<'q, 'e> {
    goal: &'q Goal,
    axis: Axis,
    observer: Axis,
    tick: i64,
    budget: u64,
    effort: &'e mut Effort,
}

/// Gives `None` if a graph of `budget` states does not tell. The graph is smallest when `tick` is
/// about the largest constant.
pub(super) fn is_unbounded(
    context: &Context<'_>,
    goal: &Goal,
    axis: Axis,
    tick: i64,
    budget: u64,
    effort: &mut Effort,
) -> Result<Option<bool>, Undecided> {
    let observer = context.system.observer();
    context.run(&mut Divergence {
        goal,
        axis,
        observer,
        tick,
        budget,
        effort,
    })
}

type Symbolic<T> = (Box<[u64]>, Box<[Block<T>]>);

struct Arrow {
    source: usize,
    ticks: bool,
    updates: SmallVec<[ClockUpdate; 1]>,
}

#[derive(Default)]
struct Graph<T> {
    numbers: HashMap<Symbolic<T>, usize>,
    queue: std::collections::VecDeque<Symbolic<T>>,
    incoming: Vec<Vec<Arrow>>,
    goals: Vec<usize>,
    keys: Keys<T>,
}

impl<T: Lane> Graph<T> {
    /// Adds the position's step.
    fn add(
        &mut self,
        source: Option<usize>,
        ticks: bool,
        position: &Position<'_>,
        zones: &mut Zones<'_, T>,
    ) {
        self.keys.truncate(0);
        zones.plan(position);
        if !zones.advance(0, &mut self.keys) {
            return;
        }
        let key = self.keys.from(0)[..self.keys.len()]
            .iter()
            .copied()
            .chain([[T::default(); LANES]]);
        let state = (position.step.target[..].into(), key.collect());
        let target = *self.numbers.entry(state).or_insert_with_key(|state| {
            self.queue.push_back(state.clone());
            self.incoming.push(Vec::new());
            self.incoming.len() - 1
        });
        let updates = SmallVec::from_slice(&position.machine.updates);
        self.incoming[target].extend(source.map(|source| Arrow {
            source,
            ticks,
            updates,
        }));
    }

    /// Follows the clock's value back from the goals, through copies, and looks for a cycle on
    /// which it grows.
    fn pumps(&self, axis: Axis) -> bool {
        let mut flow: DiGraph<(usize, Axis), bool> = DiGraph::new();
        let mut known = HashMap::new();
        let mut node =
            |flow: &mut DiGraph<_, _>, at| *known.entry(at).or_insert_with(|| flow.add_node(at));
        self.goals
            .iter()
            .for_each(|&goal| _ = node(&mut flow, (goal, axis)));
        let mut next = 0;
        while let Some(&(state, axis)) = flow.node_weight(NodeIndex::new(next)) {
            for arrow in &self.incoming[state] {
                let update = arrow.updates.iter().find(|update| update.clock == axis);
                let (from, offset) =
                    update.map_or((axis, 0), |update| (update.from, update.offset));
                if from != Axis::ZERO {
                    let earlier = node(&mut flow, (arrow.source, from));
                    flow.add_edge(NodeIndex::new(next), earlier, arrow.ticks || offset > 0);
                }
            }
            next += 1;
        }
        let mut component = vec![0; next];
        for (number, members) in kosaraju_scc(&flow).into_iter().enumerate() {
            members
                .into_iter()
                .for_each(|member| component[member.index()] = number);
        }
        flow.raw_edges().iter().any(|edge| {
            edge.weight && component[edge.source().index()] == component[edge.target().index()]
        })
    }
}

impl<'q> Job<'q> for Divergence<'q, '_> {
    type Output = Option<bool>;

    fn demand(&self) -> Demand<'q> {
        Demand {
            conditions: vec![(&self.goal.condition, false)],
            clocks: vec![Measured {
                axis: self.observer,
                when: None,
                lower: self.tick,
                upper: UNUSED,
            }],
            maximal: self.goal.condition.mentions_deadlock(),
            ..Demand::default()
        }
    }

    fn effort(&mut self) -> &mut Effort {
        self.effort
    }

    fn run<T: Lane>(
        &mut self,
        context: &Context<'_>,
        abstraction: &Abstraction<'_>,
    ) -> Flow<Option<bool>> {
        // A search that meets an invalid evaluation reports it; this one only gives up.
        match self.explore::<T>(context, abstraction) {
            Err(halt) if matches!(*halt, Halt::Fault(_) | Halt::Enough) => Ok(None),
            other => other,
        }
    }
}

impl Divergence<'_, '_> {
    fn explore<T: Lane>(
        &mut self,
        context: &Context<'_>,
        abstraction: &Abstraction<'_>,
    ) -> Flow<Option<bool>> {
        let (mut cursor, mut graph) = (Cursor::<T>::new(abstraction), Graph::default());
        for initial in 0.. {
            if !cursor.load_initial(initial) {
                break;
            }
            if cursor.position.stay()? {
                graph.add(None, false, &cursor.position, &mut cursor.zones);
            }
        }
        let mut source = 0;
        while let Some((state, key)) = graph.queue.pop_front() {
            cursor.load(&state);
            cursor.zones.push(&key);
            let holds = match cursor.position.residual(&self.goal.condition)? {
                Residual::Constant(holds) => holds,
                residual => Probe::new(&mut cursor, residual)?
                    .pieces(&cursor, 0)
                    .is_some(),
            };
            graph.goals.extend(holds.then_some(source));
            cursor.expand(|position, zones| {
                if position.step.fault.is_none() {
                    graph.add(Some(source), false, position, zones);
                }
                Ok(())
            })?;
            let Cursor {
                position, zones, ..
            } = &mut cursor;
            position.stay()?;
            position.step.guard.push(Constraint::new(
                Axis::ZERO,
                self.observer,
                Bound::new(-self.tick, false),
            ));
            position.machine.set_clock(self.observer, Axis::ZERO, 0);
            graph.add(Some(source), true, position, zones);
            source += 1;
            self.effort.explored += 1;
            if source % 256 == 0 {
                context.limits.report(
                    self.effort.explored,
                    graph.incoming.len() as u64,
                    graph.queue.len() as u64,
                )?;
                let spent = source as u64 >= self.budget;
                if (spent || source.is_power_of_two()) && graph.pumps(self.axis) {
                    return Ok(Some(true));
                }
                if spent {
                    return Ok(None);
                }
            }
        }
        Ok(Some(graph.pumps(self.axis)))
    }
}
