//! Timed activities, through the public API.

mod graph;
mod interpreter;
mod meaning;
mod objects;
mod random;
mod refusals;
mod selection;
mod values;

use tazo_checker::{Outcome, TraceKind, verify};
use tazo_frontend::Diagnostic;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::timed::{Interleaving, Options, Report, Translation};

/// Activities `A`, `B`, ... with ` | ` between their lines. The first statement is on line 4.
fn plantuml(bodies: &[&str]) -> String {
    let diagram = |(body, name): (&&str, char)| {
        format!(
            "@startuml\ntitle {name}\nstart\n{}\nstop\n@enduml\n",
            body.replace(" | ", "\n")
        )
    };
    bodies.iter().zip('A'..).map(diagram).collect()
}

fn translate(text: &str, queries: &[&str]) -> Result<Translation, Diagnostic> {
    translate_in(Interleaving::default(), text, queries)
}

/// With the steps that cannot affect each other in one order, however few they are.
fn in_one_order(text: &str, queries: &[&str]) -> Translation {
    translate_in(Interleaving::One, text, queries).unwrap()
}

fn translate_in(
    interleaving: Interleaving,
    text: &str,
    queries: &[&str],
) -> Result<Translation, Diagnostic> {
    let mut options = Options::default();
    options.queries = queries.iter().map(|&query| query.to_owned()).collect();
    options.interleaving = interleaving;
    Translation::new(Diagrams::parse("test", text)?, &options)
}

fn options(trace: Option<TraceKind>) -> tazo_checker::Options {
    let mut options = tazo_checker::Options::default();
    (options.threads, options.trace) = (1, trace);
    options
}

fn check(translation: &mut Translation) -> Report {
    translation.check_with(&options(None)).unwrap()
}

/// For the translation's queries, which must all have a meaning.
fn outcomes(translation: &Translation) -> Vec<Outcome> {
    let queries = translation.queries().iter().map(|it| it.clone().unwrap());
    verify(
        translation.model().network(),
        &Vec::from_iter(queries),
        &options(None),
    )
    .unwrap()
}
