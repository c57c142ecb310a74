//! From use cases to UPPAAL models.
//!
//! One translation serves the export, which holds every use case whole, and the check, which asks
//! the engine about one [`Slice`] at a time.

mod eager;
mod edges;
mod export;
mod goal;
mod liveness;
mod objects;
mod slice;
mod threads;

use std::fmt::{self, Write};

use hashbrown::HashMap;

pub(super) use export::export;
pub(super) use goal::Goal;
pub(super) use liveness::Liveness;
pub(super) use slice::{Link, Slice};

use super::use_case::SpotId;
use crate::uml::Diagrams;
use crate::uml::generated::document::{Document, Query};
use crate::uml::generated::identifiers::Identifiers;
use edges::Mode;
use threads::Threads;

/// A clock that makes each step take as long as it is, so that the fastest run is the shortest.
pub(super) const PACE: &str = "pace";

/// What an edge does in the use case.
#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    None,
    /// A token takes a link out of a spot, by its number.
    Link(SpotId, usize),
    /// A CRUD action calls its object.
    Call(SpotId),
    /// The object that is called goes to a state.
    Change(usize),
}

/// What a model of a slice is best at. Both have the same edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    /// Its fastest runs are the shortest of the use case.
    Length,
    /// It leaves out most orders of parallel steps.
    Size,
}

/// A model in the making.
#[derive(Default)]
pub(crate) struct Builder {
    document: Document,
    names: Identifiers,
    /// The constant for a state, by its name and number.
    constants: HashMap<(String, usize), String>,
    moulds: objects::Moulds,
    /// Each with the meanings of its edges.
    processes: Vec<(String, Vec<Meaning>)>,
}

impl Builder {
    fn declare(&mut self, text: fmt::Arguments) {
        _ = writeln!(self.document.declarations, "{text}");
    }

    fn ask(&mut self, formula: String, comment: String) {
        self.document.queries.push(Query { formula, comment });
    }

    /// Also gives the meaning of each edge of each process.
    fn finish(mut self) -> (Document, Vec<Vec<Meaning>>) {
        let (names, meanings): (Vec<_>, Vec<_>) = self.processes.into_iter().unzip();
        _ = write!(self.document.system, "system {};", names.join(",\n    "));
        (self.document, meanings)
    }
}

/// A model of one slice, with a reachability query for each goal, and the meanings of its edges.
pub(super) fn translate(
    slice: &Slice,
    goals: &[Goal],
    aim: Aim,
    liveness: &Liveness,
    diagrams: &Diagrams,
) -> (Document, Vec<Vec<Meaning>>) {
    let mut builder = Builder::default();
    let mode = match aim {
        Aim::Length => {
            let pace = builder.names.fresh(PACE);
            builder.declare(format_args!("clock {pace};"));
            Mode::Paced
        }
        Aim::Size => Mode::Eager(&eager::spots(slice, goals)),
    };
    let threads = Threads::new(&mut builder, slice, diagrams);
    threads.write(&mut builder, liveness, mode);
    for &goal in goals {
        builder.ask(format!("E<> {}", threads.formula(goal)), String::new());
    }
    builder.finish()
}
