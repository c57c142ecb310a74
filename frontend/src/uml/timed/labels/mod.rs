//! The meaning of the texts in timed activities: clocks and variables, tests, waits and
//! assignments.

pub(super) mod condition;
pub(super) mod label;
mod reader;
pub(super) mod remarks;
pub(super) mod resolve;
pub(super) mod symbols;
mod texts;
mod uses;

use self::label::Labels;
use self::reader::Reader;
use self::remarks::Remarks;
use self::resolve::Scale;
use self::symbols::Symbols;
use self::texts::Texts;
use self::uses::Uses;
use super::names::Names;
use super::processes::Processes;
use crate::Diagnostic;
use crate::uml::Diagrams;

/// The meaning of all the names and texts.
pub(super) fn read(
    diagrams: &Diagrams,
    processes: &Processes,
    scale: &mut Scale,
    names: &mut Names,
    remarks: &mut Remarks,
) -> Result<(Symbols, Vec<Labels>), Diagnostic> {
    let activities = diagrams.activities.iter().enumerate();
    let texts: Vec<_> = activities
        .map(|(index, activity)| Texts::new(index, activity))
        .collect();
    let mut uses = Uses::new(diagrams, names);
    texts.iter().for_each(|texts| texts.record(&mut uses));
    let symbols = uses.settle(&processes.sole_processes(), names, &mut remarks.warnings);
    let mut labels = Vec::new();
    for (texts, game) in texts.iter().zip(&processes.games) {
        labels.push(
            Reader {
                texts,
                game,
                symbols: &symbols,
                scale,
                remarks,
            }
            .read()?,
        );
    }
    remarks.review_nodes(diagrams, &symbols);
    Ok((symbols, labels))
}
