//! The meaning of the texts in timed activities: clocks and variables, tests, waits, assignments
//! and the values that are passed on.

mod branches;
pub(super) mod condition;
mod decisions;
pub(super) mod label;
pub(super) mod literals;
pub(super) mod passing;
mod primitives;
mod reader;
pub(super) mod remarks;
pub(super) mod resolve;
mod review;
pub(super) mod symbols;
pub(super) mod term;
mod texts;
mod usage;
mod uses;
mod vocabulary;

use self::label::Labels;
use self::passing::SignalName;
use self::reader::Reader;
use self::remarks::Remarks;
use self::resolve::Scale;
use self::review::Review;
use self::symbols::Symbols;
use self::texts::Texts;
use self::uses::Uses;
use super::names::Names;
use super::processes::Processes;
use super::text::message::Message;
use super::types::Types;
use crate::Diagnostic;
use crate::uml::Diagrams;
use crate::uml::semantics::CallGraph;

/// The meaning of all the names and texts.
pub(super) struct Meanings {
    pub symbols: Symbols,
    pub labels: Vec<Labels>,
    pub signals: Vec<SignalName>,
    pub remarks: Remarks,
}

/// `given` are the messages that other parties may exchange with the activities.
pub(super) fn read(
    diagrams: &Diagrams,
    types: &Types,
    processes: &Processes,
    given: &[Message],
    scale: &mut Scale,
    names: &mut Names,
) -> Result<Meanings, Diagnostic> {
    let (signals, passing) = passing::read(processes, types);
    let (mut texts, strings) = (Vec::new(), decisions::strings(&diagrams.activities));
    for (index, passing) in passing.into_iter().enumerate() {
        let mut own = Texts::new(index, &diagrams.activities[index], passing);
        own.test_objects(&processes.objects[index], &strings);
        texts.push(own);
    }
    let literals = vocabulary::literals(diagrams, types, &texts, &signals, given, names);
    let (mut uses, mut remarks) = (
        Uses::new(diagrams, types, literals, names),
        Remarks::default(),
    );
    texts.iter().for_each(|texts| uses.add(texts));
    uses.add_signals(&signals);
    let symbols = uses.settle(&processes.sole_processes(), names, &mut remarks.warnings);
    let (calls, meaningful) = (CallGraph::new(&diagrams.activities), symbols.meaningful());
    let mut all = Vec::new();
    for (texts, game) in texts.iter().zip(&processes.games) {
        let reader = Reader {
            texts,
            game,
            symbols: &symbols,
            signals: &signals,
            types,
            scale,
            remarks: &mut remarks,
        };
        let labels = reader.read()?;
        let review = Review {
            texts,
            labels: &labels,
            symbols: &symbols,
            processes,
            calls: &calls,
            meaningful: &meaningful,
            remarks: &mut remarks,
        };
        review.run();
        all.push(labels);
    }
    drop(meaningful);
    Ok(Meanings {
        symbols,
        labels: all,
        signals,
        remarks,
    })
}
