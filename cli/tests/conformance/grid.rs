//! Small automata, and their conformance by brute force on a grid of time.
//!
//! With internal steps all guards are closed and inputs are never ignored. A trace on the grid then
//! has a run if and only if it has one on the grid (Henzinger, Manna and Pnueli, 1992).

use std::collections::{BTreeSet, HashSet, VecDeque};

use fastrand::Rng;
use tazo_frontend::Model;

use crate::process;

const LARGEST: u32 = 3;
const RELATIONS: [&str; 5] = ["<=", "==", ">=", "<", ">"];
pub const SIGNALS: [&str; 3] = ["i0", "o0", "o1"];
const LOCATIONS: usize = 3;

#[derive(Clone, Debug)]
pub struct Edge {
    source: usize,
    target: usize,
    /// An index into [`SIGNALS`].
    pub signal: Option<usize>,
    /// A clock, a relation and a constant.
    guard: Option<(usize, usize, u32)>,
    resets: [bool; 2],
}

#[derive(Clone, Debug)]
pub struct Automaton {
    /// A bound on `x`. An edge into such a location resets `x`, unless it loops.
    ceilings: [Option<u32>; LOCATIONS],
    pub edges: Vec<Edge>,
    is_closed: bool,
}

/// A location, and the clocks in ticks.
pub type State = (usize, [u32; 2]);
pub type States = BTreeSet<State>;
pub const START: State = (0, [0, 0]);

impl Automaton {
    pub fn random(random: &mut Rng) -> Self {
        let mut automaton = Self {
            ceilings: [(); LOCATIONS].map(|()| random.bool().then(|| random.u32(1..=LARGEST))),
            edges: Vec::new(),
            is_closed: random.bool(),
        };
        for source in 0..LOCATIONS {
            // The way out of a deadline keeps time from stopping.
            let mut exit = automaton.edge(random, source);
            exit.signal = exit.signal.map(|it| it.max(1));
            exit.guard = automaton.ceilings[source]
                .map(|it| (0, 2, random.u32(1..=it)))
                .or(exit.guard);
            exit.resets[0] = true;
            let mut input = automaton.edge(random, source);
            (input.signal, input.guard) = (Some(0), input.guard.filter(|_| !automaton.is_closed));
            let more = random.bool().then(|| automaton.edge(random, source));
            automaton
                .edges
                .extend([exit, input].into_iter().chain(more));
        }
        automaton
    }

    fn edge(&self, random: &mut Rng, source: usize) -> Edge {
        let (target, relations) = (
            random.usize(..LOCATIONS),
            if self.is_closed { 3 } else { 5 },
        );
        let guard = (
            random.usize(..2),
            random.usize(..relations),
            random.u32(..=LARGEST),
        );
        let enters = self.ceilings[target].is_some() && target != source;
        Edge {
            source,
            target,
            signal: (!self.is_closed || random.u8(..3) > 0).then(|| random.usize(..3)),
            guard: (random.u8(..4) > 0).then_some(guard),
            resets: [enters || random.bool(), random.u8(..3) == 0],
        }
    }

    /// With one edge gone, added, or a little changed.
    pub fn mutated(&self, random: &mut Rng) -> Self {
        let (mut other, index) = (self.clone(), random.usize(..self.edges.len()));
        match (random.u8(..4), &mut other.edges[index]) {
            (
                0,
                Edge {
                    guard: Some(guard), ..
                },
            ) => guard.2 = random.u32(..=LARGEST),
            (1, edge) => edge.resets[1] ^= true,
            (2, edge) if !self.is_closed || edge.signal != Some(0) => _ = other.edges.remove(index),
            _ => other.edges.push(self.edge(random, index % LOCATIONS)),
        }
        other
    }

    pub fn model(&self) -> Model {
        let locations = self
            .ceilings
            .iter()
            .enumerate()
            .map(|(index, ceiling)| match ceiling {
                Some(ceiling) => format!("l{index} {{ x <= {ceiling} }}"),
                None => format!("l{index}"),
            });
        let edges = self.edges.iter().map(|edge| {
            let mut text = format!("l{} -> l{} {{", edge.source, edge.target);
            if let Some((clock, relation, constant)) = edge.guard {
                text += &format!(
                    " guard {} {} {constant};",
                    ["x", "y"][clock],
                    RELATIONS[relation]
                );
            }
            if let Some(signal) = edge.signal {
                text += &format!(
                    " sync {}{};",
                    SIGNALS[signal],
                    if signal == 0 { '?' } else { '!' }
                );
            }
            text + match edge.resets {
                [true, true] => " assign x = 0, y = 0; }",
                [true, false] => " assign x = 0; }",
                [false, true] => " assign y = 0; }",
                [false, false] => " }",
            }
        });
        process(
            &locations.collect::<Vec<_>>().join(", "),
            &edges.collect::<Vec<_>>().join(",\n"),
        )
    }
}

/// An automaton, with this many ticks to a unit of time.
#[derive(Clone, Copy)]
pub struct Grid<'a>(pub &'a Automaton, pub u32);

impl Grid<'_> {
    /// The results of the edges with a signal, or of the internal ones.
    pub fn successors(self, (location, clocks): State, signal: Option<usize>) -> Vec<State> {
        let holds = |(clock, relation, constant): (usize, usize, u32)| {
            let (a, b) = (clocks[clock], constant * self.1);
            [a <= b, a == b, a >= b, a < b, a > b][relation]
        };
        (self.0.edges.iter())
            .filter(|it| it.source == location && it.signal == signal && it.guard.is_none_or(holds))
            .map(|it| {
                (
                    it.target,
                    [0, 1].map(|i| if it.resets[i] { 0 } else { clocks[i] }),
                )
            })
            .collect()
    }

    pub fn ticked(self, (location, clocks): State) -> Option<State> {
        let may_wait = self.0.ceilings[location].is_none_or(|it| clocks[0] < it * self.1);
        may_wait.then_some((
            location,
            clocks.map(|it| (it + 1).min(LARGEST * self.1 + 1)),
        ))
    }

    pub fn closed(self, states: impl IntoIterator<Item = State>) -> States {
        let (mut all, mut waiting) = (States::new(), Vec::from_iter(states));
        while let Some(state) = waiting.pop() {
            if all.insert(state) {
                waiting.extend(self.successors(state, None));
            }
        }
        all
    }

    /// The states after a signal, or after a tick.
    pub fn after(self, states: &States, signal: Option<usize>) -> States {
        self.closed(states.iter().flat_map(|&state| match signal {
            None => Vec::from_iter(self.ticked(state)),
            Some(_) => {
                let mut results = self.successors(state, signal);
                let ignores =
                    signal == Some(0) && results.is_empty() && self.ticked(state).is_some();
                results.extend(ignores.then_some(state));
                results
            }
        }))
    }

    pub fn accepts_input(self, states: &States) -> bool {
        (states.iter()).any(|&state| !self.successors(state, Some(0)).is_empty())
    }
}

/// The fewest signals before a failing output or delay, among the first few hundred states.
pub fn shortest_failure(specification: Grid<'_>, implementation: Grid<'_>) -> Option<usize> {
    let start = (
        specification.closed([START]),
        implementation.closed([START]),
    );
    let (mut seen, mut waiting) = (HashSet::new(), VecDeque::from([(start, 0)]));
    while let Some((pair, signals)) = waiting.pop_front().filter(|_| seen.len() < 300) {
        if !seen.insert(pair.clone()) {
            continue;
        }
        for signal in [None, Some(0), Some(1), Some(2)] {
            let next = (
                specification.after(&pair.0, signal),
                implementation.after(&pair.1, signal),
            );
            if next.1.is_empty() || signal == Some(0) && !specification.accepts_input(&pair.0) {
                continue;
            }
            match signal {
                _ if next.0.is_empty() => return Some(signals),
                None => waiting.push_front((next, signals)),
                Some(_) => waiting.push_back((next, signals + 1)),
            }
        }
    }
    None
}
