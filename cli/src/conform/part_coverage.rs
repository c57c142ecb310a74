//! The edges of a whole specification that the comparisons of its parts have covered.

use std::collections::HashSet;

use tazo_checker::network::{EdgeId, ProcessId};
use tazo_frontend::uml;

use crate::subject::Subject;

/// Edges of the diagrams, each with its activity. A part has them under the ids of the whole.
#[derive(Default)]
pub struct PartCoverage(HashSet<(usize, uml::EdgeId)>);

impl PartCoverage {
    /// Adds some edges of a part's network.
    pub fn add(&mut self, part: &Subject, covered: &[(ProcessId, EdgeId)]) {
        if let Some(translation) = part.translation() {
            (self.0).extend(
                covered
                    .iter()
                    .flat_map(|it| translation.crossed(it.0, it.1)),
            );
        }
    }

    /// The edges of the whole's network that cross only what is covered.
    pub fn in_whole(&self, whole: &Subject) -> Vec<(ProcessId, EdgeId)> {
        let processes = (0..).map(ProcessId).zip(&whole.model().network().processes);
        let edges = processes
            .flat_map(|(id, it)| (0..it.edges.len() as u32).map(move |edge| (id, EdgeId(edge))));
        let is_covered = |&(process, edge): &_| {
            let crossed = whole.translation().map(|it| it.crossed(process, edge));
            crossed.is_some_and(|all| all.iter().all(|it| self.0.contains(it)))
        };
        edges.filter(is_covered).collect()
    }
}
