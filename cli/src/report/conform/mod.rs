//! The page of `tazo conform`: the models, the signals that passed between the two sides, how the
//! specification followed them, and either why it could not or what of it was covered.
//!
//! The specification's drawings come first, so each has the index of its activity or process.

mod cause;
mod coverage;
mod exchange;

use std::path::PathBuf;

use tazo_checker::conformance::{Explanation, Role};
use tazo_checker::network::{EdgeId, ProcessId};

use self::exchange::Exchange;
use super::diagrams::Decorations;
use super::explorer::{Explorer, Item, tone};
use super::page::{self, Page};
use super::{automata, diagrams};
use crate::conform::outcome::{Outcome, Verdict};
use crate::html::Html;
use crate::subject::Subject;

/// `models` has each model that was given after its role, the specification first. `covered` and
/// `explanation` are about that.
pub fn html(
    files: &[PathBuf],
    models: &[(Role, &Subject)],
    outcome: &Outcome,
    covered: &[(ProcessId, EdgeId)],
    explanation: Option<Explanation>,
) -> Html {
    let (mut explorer, specification) = (Explorer::default(), models[0].1);
    explorer.begin_scene(String::new());
    for &(role, subject) in models {
        let title = |name: &str| title(name, role);
        match subject {
            Subject::Automata(model) => automata::add_drawings(&mut explorer, model, title),
            Subject::Activities(it) => {
                diagrams::add_drawings(&mut explorer, it.diagrams(), &Decorations::new(), title);
            }
        }
    }
    let mut verdict = Item {
        tone: tone(outcome.status()),
        badge: outcome.verdict.name().to_owned(),
        text: outcome.explanation().to_owned(),
        details: vec![
            format!("inputs: {}", outcome.inputs.join(", ")),
            format!("outputs: {}", outcome.outputs.join(", ")),
        ],
        is_first: true,
        ..Item::default()
    };
    let mut summary = outcome.verdict.name().to_owned();
    let exchange =
        |title| Exchange::new(title, specification, &outcome.trace, explanation.as_ref());
    if outcome.verdict == Verdict::Fail {
        let mut run = exchange("Counter-example").run;
        if let Some(allowed) = &outcome.allowed {
            (run.ending, verdict.marks) =
                cause::describe(specification, outcome, explanation.as_ref());
            run.ending += &format!("\nAllowed instead:\n{allowed}");
        }
        verdict.run = run.finish();
        explorer.items.push(verdict);
        explorer.legend = vec![("path", "the path taken"), ("forbids", "what forbids it")];
    } else {
        let (words, marks) = coverage::describe(specification, covered);
        verdict.details.insert(0, words);
        explorer.items.push(Item { marks, ..verdict });
        explorer
            .items
            .extend((!outcome.trace.steps.is_empty()).then(|| Item {
                badge: "run".to_owned(),
                text: "the last run that was judged".to_owned(),
                run: exchange("Last run").run.finish(),
                ..Item::default()
            }));
        explorer.legend = vec![("covered", "covered"), ("uncovered", "not covered")];
        if !outcome.unused.is_empty() {
            summary += &format!("; never occurred: {}", outcome.unused.join(", "));
        }
    }
    let page = Page {
        command: "conform",
        title: page::title(files),
        summary,
        explorer,
    };
    page.html()
}

/// The title of the drawing of an activity or a process.
fn title(name: &str, role: Role) -> String {
    format!("{name} ({role})")
}
