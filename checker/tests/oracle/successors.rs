//! The delays and actions of one region, straight from the definitions.

use tazo_checker::Overflow;
use tazo_checker::network::{
    Edge, Formula, LocationId, Network, Relation, Storage, Synchronisation, Urgency,
};

use crate::eval::Machine;
use crate::region::{Limits, Region};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub locations: Vec<LocationId>,
    pub cells: Vec<i32>,
    pub region: Region,
}

/// The invalid evaluations met. An edge that has one counts as disabled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Faults {
    #[default]
    None,
    /// Only where a checker need not look, such as the guard of a receiver with no sender.
    Possible,
    /// A search of all states must meet one.
    Certain,
}

pub struct Semantics<'a> {
    pub network: &'a Network,
    pub overflow: Overflow,
    pub limits: Limits,
    pub faults: Faults,
    /// Time passes in whole units. That misses runs, but allows stopwatches.
    pub whole_time: bool,
}

/// An edge, with its `select` bound, whose guard holds.
struct Enabled<'a> {
    process: usize,
    edge: &'a Edge,
    selection: Vec<i32>,
    channel: usize,
}

/// Every way to pick one item from each list.
pub fn product<T: Clone>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.into_iter().fold(vec![Vec::new()], |heads, list| {
        let longer = |head: &Vec<T>, item: &T| [head, std::slice::from_ref(item)].concat();
        let rows = heads
            .iter()
            .flat_map(|head| list.iter().map(|item| longer(head, item)));
        rows.collect()
    })
}

impl<'a> Semantics<'a> {
    pub fn machine(&self, node: &Node) -> Machine<'a> {
        Machine {
            network: self.network,
            overflow: self.overflow,
            locations: node.locations.clone(),
            cells: node.cells.clone(),
            sets: Vec::new(),
        }
    }

    /// The truth of a formula, and whether tests and trivial or diagonal constraints decide it. `None` if invalid.
    pub fn truth(
        &mut self,
        formula: &Formula,
        machine: &mut Machine,
        (region, deadlocked): (&Region, bool),
        stopped: &mut Vec<usize>,
    ) -> Option<(bool, bool)> {
        Some(match formula {
            Formula::Test(test) => (machine.eval(test)? != 0, true),
            Formula::Clock(it) => {
                let clocks = machine.clock_pair(&it.clock, it.minus.as_ref())?;
                let bound = machine.eval(&it.bound)?;
                let holds = region.satisfies(clocks, it.relation, bound, &mut self.limits);
                let is_trivial = match it.relation {
                    Relation::Less | Relation::GreaterEqual => bound <= 0,
                    _ => bound < 0,
                };
                (holds, is_trivial || it.minus.is_some())
            }
            Formula::Rate(rate) => {
                let clock = machine.address(&rate.0)?;
                let rate = machine.eval(&rate.1).filter(|it| (0..=1).contains(it))?;
                stopped.extend((rate == 0).then_some(clock));
                (true, true)
            }
            Formula::Deadlock => (deadlocked, false),
            Formula::Not(inner) => {
                let (holds, decided) = self.truth(inner, machine, (region, deadlocked), stopped)?;
                (!holds, decided)
            }
            Formula::And(parts) | Formula::Or(parts) => {
                let decisive = matches!(formula, Formula::Or(_));
                let (mut any, mut all_decided) = (false, true);
                for part in parts {
                    let (holds, decided) =
                        self.truth(part, machine, (region, deadlocked), stopped)?;
                    if decided && holds == decisive {
                        return Some((decisive, true));
                    }
                    any |= holds == decisive;
                    all_decided &= decided;
                }
                (any == decisive, all_decided)
            }
        })
    }

    /// Whether all invariants hold, and the clocks that they stop. `None` if one is invalid.
    pub fn invariant(&mut self, machine: &mut Machine, at: &Region) -> Option<(bool, Vec<usize>)> {
        let (mut all, mut stopped) = (true, Vec::new());
        for (index, process) in self.network.processes.iter().enumerate() {
            let invariant = &process.locations[machine.locations[index].index()].invariant;
            match self.truth(invariant, machine, (at, false), &mut stopped)? {
                (false, true) => return Some((false, stopped)),
                (holds, _) => all &= holds,
            }
        }
        Some((all, stopped))
    }

    /// Where time leads next, and where each action leads.
    pub fn successors(&mut self, node: &Node) -> (Option<Node>, Vec<Node>) {
        let network = self.network;
        let urgency = |process: usize| {
            network.processes[process].locations[node.locations[process].index()].urgency
        };
        let highest = (0..node.locations.len()).map(urgency).max();
        let may_move = |it| highest != Some(Urgency::Committed) || Some(urgency(it)) == highest;
        let mut machine = self.machine(node);
        let enabled = self.enabled(&mut machine, &node.region, &may_move);
        let mut may_wait = highest <= Some(Urgency::Normal);
        let (mut results, mut invalid) = (Vec::new(), None);
        for (channel, edges) in self.synchronisations(&enabled) {
            let channel = channel.map(|channel| &network.channels[channel]);
            may_wait &= !channel.is_some_and(|channel| channel.urgent);
            if edges.iter().any(|it| may_move(it.process)) {
                let processes = edges
                    .iter()
                    .map(|it| network.processes[it.process].priority);
                let level = channel.map_or(network.default_priority, |it| it.priority);
                let priority = Some((level, processes.max()));
                match self.take(node, &edges) {
                    Some(result) => results.extend(result.map(|result| (priority, result))),
                    None => invalid = invalid.max(priority),
                }
            }
        }
        let top = results.iter().map(|it| it.0).max().flatten();
        if invalid.is_some() {
            self.note_fault(invalid >= top);
        }
        results.retain(|it| it.0 == top);
        let later = may_wait.then(|| self.wait(&mut machine, node)).flatten();
        (later, results.into_iter().map(|it| it.1).collect())
    }

    pub fn note_fault(&mut self, certain: bool) {
        let seen = if certain {
            Faults::Certain
        } else {
            Faults::Possible
        };
        self.faults = self.faults.max(seen);
    }

    fn wait(&mut self, machine: &mut Machine, node: &Node) -> Option<Node> {
        let region = if self.whole_time {
            let (_, stopped) = self.invariant(machine, &node.region)?;
            node.region.ticked(&stopped, &self.limits)
        } else {
            node.region.later(&self.limits)
        };
        self.invariant(machine, &region)?.0.then(|| Node {
            region,
            ..node.clone()
        })
    }

    fn enabled(
        &mut self,
        machine: &mut Machine,
        region: &Region,
        may_move: &dyn Fn(usize) -> bool,
    ) -> Vec<Enabled<'a>> {
        let mut enabled = Vec::new();
        for (process, automaton) in self.network.processes.iter().enumerate() {
            let current = machine.locations[process];
            for edge in automaton.edges.iter().filter(|edge| edge.source == current) {
                let ranges = edge.select.iter().map(|&it| machine.range(it).collect());
                for selection in product(ranges) {
                    bind(machine, edge, &selection);
                    match self.offer(edge, machine, region) {
                        Some(offer) => enabled.extend(offer.map(|channel| Enabled {
                            process,
                            edge,
                            selection,
                            channel,
                        })),
                        None => {
                            let alone = edge.synchronisation == Synchronisation::Internal;
                            self.note_fault(alone && may_move(process));
                        }
                    }
                }
            }
        }
        enabled
    }

    /// The edge's channel, or 0 without one, if it is enabled. `None` if invalid.
    fn offer(&mut self, edge: &Edge, machine: &mut Machine, at: &Region) -> Option<Option<usize>> {
        let (holds, decided) = self.truth(&edge.guard, machine, (at, false), &mut Vec::new())?;
        let channel = match &edge.synchronisation {
            Synchronisation::Send(it) | Synchronisation::Receive(it) if holds || !decided => {
                machine.address(it)?
            }
            _ => 0,
        };
        Some(holds.then_some(channel))
    }

    /// The sets of edges that may move together, each with its channel.
    fn synchronisations<'e>(
        &self,
        enabled: &'e [Enabled<'a>],
    ) -> Vec<(Option<usize>, Vec<&'e Enabled<'a>>)> {
        let mut found = Vec::new();
        let processes = 0..self.network.processes.len();
        let of = |process| enabled.iter().filter(move |it| it.process == process);
        for first in enabled {
            match first.edge.synchronisation {
                Synchronisation::Internal => found.push((None, vec![first])),
                Synchronisation::Send(_) => {
                    let receives = |it: &&Enabled| {
                        matches!(it.edge.synchronisation, Synchronisation::Receive(_))
                            && it.channel == first.channel
                            && it.process != first.process
                    };
                    let mut parts = vec![vec![first]];
                    if self.network.channels[first.channel].broadcast {
                        parts.extend(
                            processes
                                .clone()
                                .map(|it| of(it).filter(receives).collect()),
                        );
                        parts.retain(|part| !part.is_empty());
                    } else {
                        parts.push(enabled.iter().filter(receives).collect());
                    }
                    found.extend(
                        product(parts)
                            .into_iter()
                            .map(|it| (Some(first.channel), it)),
                    );
                }
                _ => {}
            }
        }
        for vector in &self.network.vectors {
            let parts = vector.members.iter().filter_map(|member| {
                let label = Synchronisation::Event(member.event);
                let part: Vec<_> = of(member.process.index())
                    .filter(|it| it.edge.synchronisation == label)
                    .collect();
                (!member.weak || !part.is_empty()).then_some(part)
            });
            let moving = product(parts).into_iter().filter(|it| !it.is_empty());
            found.extend(moving.map(|edges| (None, edges)));
        }
        found
    }

    /// The result, unless an invariant forbids it. `None` if invalid.
    fn take(&mut self, node: &Node, edges: &[&Enabled]) -> Option<Option<Node>> {
        let mut machine = self.machine(node);
        for it in edges {
            bind(&mut machine, it.edge, &it.selection);
            (it.edge.update.iter()).try_for_each(|update| machine.eval(update).map(drop))?;
            machine.locations[it.process] = it.edge.target;
        }
        let mut region = node.region.clone();
        for &set in &machine.sets {
            region = region.set(set, &mut self.limits);
        }
        let (holds, _) = self.invariant(&mut machine, &region)?;
        Some(holds.then(|| self.node(machine.locations, machine.cells, region)))
    }

    /// Forgets the local cells.
    pub fn node(&self, locations: Vec<LocationId>, mut cells: Vec<i32>, region: Region) -> Node {
        for (cell, variable) in cells.iter_mut().zip(&self.network.variables) {
            *cell *= i32::from(variable.storage != Storage::Local);
        }
        Node {
            locations,
            cells,
            region,
        }
    }
}

fn bind(machine: &mut Machine, edge: &Edge, selection: &[i32]) {
    for (cell, &value) in edge.select.iter().zip(selection) {
        machine.cells[cell.index()] = value;
    }
}
