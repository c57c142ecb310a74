//! The region graph, and the answers that are read off it.

use std::collections::{BTreeSet, VecDeque};

use hashbrown::HashMap;
use tazo_checker::network::{Formula, Network};
use tazo_checker::trace::{State, Time};
use tazo_checker::{Overflow, Quantity, Query};

use crate::region::{Limits, Region};
use crate::successors::{Faults, Node, Semantics, product};

/// The graph would have more nodes than allowed.
pub struct TooLarge;

pub struct Graph<'a> {
    semantics: Semantics<'a>,
    nodes: Vec<Node>,
    index: HashMap<Node, usize>,
    /// The initial nodes come first.
    initial: usize,
    later: Vec<Option<usize>>,
    actions: Vec<Vec<usize>>,
}

/// The formulas of a query.
pub fn formulas(query: &Query) -> Vec<&Formula> {
    match query {
        Query::LeadsTo(p, q) => vec![p, q],
        Query::Possibly(p) | Query::Invariantly(p) => vec![p],
        Query::PotentiallyAlways(p) | Query::Eventually(p) => vec![p],
        Query::Supremum(p, _) | Query::Infimum(p, _) | Query::Bounds(p, _) => vec![p],
        _ => unreachable!("the oracle does not know {query:?}"),
    }
}

impl<'a> Graph<'a> {
    /// Explores with regions at least as fine as `limits`, and fine enough for the formulas.
    pub fn new(
        network: &'a Network,
        overflow: Overflow,
        formulas: &[&Formula],
        mut limits: Limits,
        max_nodes: usize,
    ) -> Result<Self, TooLarge> {
        loop {
            let mut graph = Self {
                semantics: Semantics {
                    network,
                    overflow,
                    limits: limits.clone(),
                    faults: Faults::None,
                    whole_time: has_stopwatches(network),
                },
                nodes: Vec::new(),
                index: HashMap::new(),
                initial: 0,
                later: Vec::new(),
                actions: Vec::new(),
            };
            graph.start();
            while graph.semantics.limits == limits {
                let Some(node) = graph.nodes.get(graph.later.len()).cloned() else {
                    return Ok(graph);
                };
                if graph.nodes.len() > max_nodes {
                    return Err(TooLarge);
                }
                graph.expand(&node, formulas);
            }
            limits = graph.semantics.limits;
        }
    }

    fn start(&mut self) {
        let network = self.semantics.network;
        let zero = vec![Time::default(); network.clocks.len()];
        let region = Region::around(&zero, &self.semantics.limits);
        for locations in product(network.processes.iter().map(|it| it.initial.clone())) {
            let cells = network.variables.iter().map(|it| it.initial).collect();
            let node = self.semantics.node(locations, cells, region.clone());
            let mut machine = self.semantics.machine(&node);
            match self.semantics.invariant(&mut machine, &region) {
                Some((true, _)) => drop(self.intern(node)),
                Some((false, _)) => {}
                None => self.semantics.note_fault(false),
            }
        }
        self.initial = self.nodes.len();
    }

    fn expand(&mut self, node: &Node, formulas: &[&Formula]) {
        let mut machine = self.semantics.machine(node);
        for formula in formulas {
            // Only so that its constants raise the limits.
            (self.semantics).truth(
                formula,
                &mut machine,
                (&node.region, false),
                &mut Vec::new(),
            );
        }
        let (later, actions) = self.semantics.successors(node);
        let later = later.map(|node| self.intern(node));
        let actions = actions.into_iter().map(|it| self.intern(it)).collect();
        self.later.push(later);
        self.actions.push(actions);
    }

    fn intern(&mut self, node: Node) -> usize {
        *self.index.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn faults(&self) -> Faults {
        self.semantics.faults
    }

    pub fn limits(&self) -> &Limits {
        &self.semantics.limits
    }

    /// The node of a concrete state whose clocks run `scale` times as fast, if it is reachable.
    pub fn find(&self, state: &State, scale: i32) -> Option<usize> {
        // The rest is ballast.
        let network = self.semantics.network;
        let variables = state.variables[..network.variables.len()].to_vec();
        let clocks: Vec<_> = state.clocks[..network.clocks.len()]
            .iter()
            .map(|it| it / i128::from(scale))
            .collect();
        let region = Region::around(&clocks, self.limits());
        let node = (self.semantics).node(state.locations.clone(), variables, region);
        self.index.get(&node).copied()
    }

    fn is_deadlocked(&self, node: usize) -> bool {
        let next = |&node: &usize| self.later[node].filter(|&later| later != node);
        std::iter::successors(Some(node), next).all(|node| self.actions[node].is_empty())
    }

    /// For each node, whether the formula has this truth value.
    pub fn label(&mut self, formula: &Formula, sought: bool) -> Vec<bool> {
        let truths = self.truths(formula).into_iter();
        truths.map(|it| it == Some(sought)).collect()
    }

    /// Whether a formula of the query is an invalid evaluation in some node, or an integer where it is measured.
    pub fn is_invalid(&mut self, query: &Query) -> bool {
        formulas(query).into_iter().any(|formula| {
            let truths = self.truths(formula);
            let has_invalid_integer = |node| {
                quantities(query).into_iter().flatten().any(|it| {
                    matches!(it, Quantity::Integer(it) if self.semantics.machine(node).eval(it).is_none())
                })
            };
            (truths.into_iter().zip(&self.nodes))
                .any(|(truth, node)| truth.is_none_or(|holds| holds && has_invalid_integer(node)))
        })
    }

    /// The truth of a formula in each node; `None` where it is invalid.
    fn truths(&mut self, formula: &Formula) -> Vec<Option<bool>> {
        let ids = 0..self.nodes.len();
        let label = |id: usize| {
            let (node, deadlocked) = (&self.nodes[id], self.is_deadlocked(id));
            let (mut machine, at) = (self.semantics.machine(node), (&node.region, deadlocked));
            let truth = (self.semantics).truth(formula, &mut machine, at, &mut Vec::new());
            truth.map(|it| it.0)
        };
        ids.map(label).collect()
    }

    /// The nodes with a maximal run that stays within the set.
    fn staying(&self, mut within: Vec<bool>) -> Vec<bool> {
        let mut shrank = true;
        while std::mem::take(&mut shrank) {
            for node in (0..within.len()).rev() {
                let mut next = self.later[node]
                    .iter()
                    .chain(&self.actions[node])
                    .peekable();
                if within[node] && next.peek().is_some() && !next.any(|&next| within[next]) {
                    (within[node], shrank) = (false, true);
                }
            }
        }
        within
    }

    /// The nodes from which a run shows that the query holds, or for `A[]`, `A<>` and `-->`, that
    /// it does not. For a measure, those that meet its condition.
    pub fn evidence(&mut self, query: &Query) -> Vec<bool> {
        let last = formulas(query).pop().expect("every query has a formula");
        let labels = self.label(last, !is_universal(query));
        match query {
            Query::PotentiallyAlways(_) | Query::Eventually(_) => self.staying(labels),
            Query::LeadsTo(p, _) => {
                let both = self.staying(labels).into_iter().zip(self.label(p, true));
                both.map(|(stays, premise)| stays && premise).collect()
            }
            _ => labels,
        }
    }

    pub fn is_satisfied(&self, query: &Query, evidence: &[bool]) -> bool {
        let counted = match query {
            Query::PotentiallyAlways(_) | Query::Eventually(_) => &evidence[..self.initial],
            _ => evidence,
        };
        counted.contains(&true) != is_universal(query)
    }

    /// The values of an integer, or the halves of a clock, over a set of nodes.
    pub fn values(&self, quantity: &Quantity, over: &[bool]) -> BTreeSet<i32> {
        let nodes = self.nodes.iter().zip(over).filter(|(_, counts)| **counts);
        let value = |(node, _): (&Node, _)| match quantity {
            Quantity::Integer(expr) => self.semantics.machine(node).eval(expr),
            Quantity::Clock(clock) => Some(node.region.halves(clock.index())),
            _ => None,
        };
        nodes
            .map(|it| value(it).expect("the query is valid"))
            .collect()
    }

    pub fn fewest_actions(&self, goal: &[bool]) -> Option<usize> {
        let mut queue: VecDeque<_> = (0..self.initial).map(|node| (node, 0)).collect();
        let mut seen = vec![false; goal.len()];
        while let Some((node, actions)) = queue.pop_front() {
            if goal[node] {
                return Some(actions);
            }
            if !std::mem::replace(&mut seen[node], true) {
                queue.extend(self.actions[node].iter().map(|&next| (next, actions + 1)));
                if let Some(later) = self.later[node] {
                    queue.push_front((later, actions));
                }
            }
        }
        None
    }
}

/// What a `sup`, an `inf` or a `bounds` measures.
pub fn quantities(query: &Query) -> Option<&Vec<Quantity>> {
    match query {
        Query::Supremum(_, it) | Query::Infimum(_, it) | Query::Bounds(_, it) => Some(it),
        _ => None,
    }
}

/// Whether a trace refutes the query, rather than confirming it.
pub fn is_universal(query: &Query) -> bool {
    matches!(
        query,
        Query::Invariantly(_) | Query::Eventually(_) | Query::LeadsTo(..)
    )
}

pub fn mentions(formula: &Formula, sought: fn(&Formula) -> bool) -> bool {
    match formula {
        Formula::Not(inner) => mentions(inner, sought),
        Formula::And(parts) | Formula::Or(parts) => parts.iter().any(|it| mentions(it, sought)),
        _ => sought(formula),
    }
}

pub fn has_stopwatches(network: &Network) -> bool {
    let mut locations = network.processes.iter().flat_map(|it| &it.locations);
    locations.any(|it| mentions(&it.invariant, |it| matches!(it, Formula::Rate(_))))
}
