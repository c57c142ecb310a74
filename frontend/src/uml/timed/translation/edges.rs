//! The edges of the diagrams behind an edge of the network.

use tazo_checker::network::{EdgeId, ProcessId};

use super::Translation;
use crate::uml;
use crate::uml::timed::automata::automaton::Event;

impl Translation {
    /// The edges of the diagrams that an edge of the network takes, each with its activity.
    pub fn edges_behind(&self, process: ProcessId, edge: EdgeId) -> Vec<(usize, uml::EdgeId)> {
        let automaton = &self.automata.list[process.index()];
        let events = automaton.edges[edge.index()].transition.events.iter();
        let edges = events.filter_map(|event| match event {
            Event::Enter(_, edge) => *edge,
            _ => None,
        });
        edges.map(|edge| (automaton.activity, edge)).collect()
    }
}
