//! From use cases to UPPAAL models.
//!
//! One translation serves the export, which holds every use case whole, and the check, which asks
//! the checker about one [`Slice`] at a time.

mod eager;
mod edges;
mod export;
mod formulas;
mod goal;
mod inert;
mod liveness;
mod objects;
mod slice;
mod threads;

use std::fmt::{self, Write};

use hashbrown::HashMap;

pub(super) use goal::Goal;
pub(super) use inert::Inert;
pub(super) use liveness::Liveness;
pub(super) use slice::{Link, Slice};

use super::model::use_case::PlaceId;
use crate::uml::Diagrams;
use crate::uml::generated::document::{Document, Query};
use crate::uml::generated::identifiers::Identifiers;
use edges::Mode;
use threads::Threads;

/// A clock that makes each step take as long as it is, so that the fastest run is the shortest.
pub(super) const LENGTH_CLOCK: &str = "length";

/// What an edge does in the use case.
#[derive(Clone, Copy, Debug)]
pub(super) enum EdgeMeaning {
    None,
    /// A token takes a link out of a place, by its number.
    Link(PlaceId, usize),
    /// A CRUD action calls its object.
    Call(PlaceId),
    /// The object that is called goes to a state.
    Change(usize),
}

/// What a model of a slice is best at. Both have the same edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Objective {
    /// The model's fastest runs are the shortest of the use case.
    Length,
    /// The model leaves out most orders of parallel steps.
    Size,
}

/// A model in the making.
#[derive(Default)]
pub(crate) struct Builder {
    document: Document,
    names: Identifiers,
    /// The constant for a state, by its name and number.
    constants: HashMap<(String, usize), String>,
    lifecycles: objects::LifecycleTemplates,
    /// The name of each process, with the meanings of its edges.
    processes: Vec<(String, Vec<EdgeMeaning>)>,
}

impl Builder {
    fn declare(&mut self, text: fmt::Arguments) {
        _ = writeln!(self.document.declarations, "{text}");
    }

    fn ask(&mut self, formula: String, comment: String) {
        self.document.queries.push(Query { formula, comment });
    }

    /// The document, and the meaning of each edge of each process.
    fn finish(mut self) -> (Document, Vec<Vec<EdgeMeaning>>) {
        let (names, meanings): (Vec<_>, Vec<_>) = self.processes.into_iter().unzip();
        _ = write!(self.document.system, "system {};", names.join(",\n    "));
        (self.document, meanings)
    }
}

/// A model of one slice, with a reachability query for each goal, and the meanings of its edges.
pub(super) fn translate(
    slice: &Slice,
    goals: &[Goal],
    objective: Objective,
    liveness: &Liveness,
    diagrams: &Diagrams,
) -> (Document, Vec<Vec<EdgeMeaning>>) {
    let mut builder = Builder::default();
    let mode = match objective {
        Objective::Length => {
            let clock = builder.names.fresh(LENGTH_CLOCK);
            builder.declare(format_args!("clock {clock};"));
            Mode::Weighted
        }
        Objective::Size => Mode::Eager(&eager::places(slice, goals)),
    };
    let threads = Threads::new(&mut builder, slice, diagrams);
    threads.write(&mut builder, liveness, mode);
    for &goal in goals {
        builder.ask(format!("E<> {}", threads.formula(goal)), String::new());
    }
    builder.finish()
}
