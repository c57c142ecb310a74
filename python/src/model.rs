//! Loading automata and verifying them.

use std::path::PathBuf;

use pyo3::prelude::*;
use tazo_analysis::{Answer, Format, Queries, Session};

use crate::item::{Item, Model};
use crate::options::{Reading, Search, parsed};
use crate::task::{Sink, Task};

/// Reads a model from a file.
#[pyfunction]
pub fn load(path: PathBuf, reading: Reading) -> PyResult<Task> {
    Task::start(move |sink| {
        let (loader, session) = (reading.loader()?, sink.session(Default::default()));
        let model = session.within(|| tazo_analysis::Model::load(path, &loader))??;
        sink.send(Item::loaded(model));
        Ok(())
    })
}

/// Reads a model from the contents of a file, in the format that this extension stands for.
#[pyfunction]
pub fn parse(name: String, format: String, contents: Vec<u8>, reading: Reading) -> PyResult<Task> {
    Task::start(move |sink| {
        let format = parsed("format", &format, |extension| {
            let format = Format::of(format!("model.{extension}"));
            format.ok_or_else(|| "give one of xml, xta, ta, tck".to_owned())
        })?;
        let (loader, session) = (reading.loader()?, sink.session(Default::default()));
        let read = || tazo_analysis::Model::parse(&name, format, contents, &loader);
        sink.send(Item::loaded(session.within(read)??));
        Ok(())
    })
}

/// Answers one query, which must compile.
#[pyfunction]
pub fn verify(model: Model, formula: String, search: Search, explain: bool) -> PyResult<Task> {
    Task::start(move |sink| {
        let session = sink.session(search.options()?);
        send(
            sink,
            &session,
            model.inner().verify(&formula, &session)?,
            explain,
        );
        Ok(())
    })
}

/// Answers the queries of a file and then some formulas; with neither, the model's own.
#[pyfunction]
pub fn verify_each(
    model: Model,
    file: Option<PathBuf>,
    formulas: Vec<String>,
    search: Search,
    explain: bool,
) -> PyResult<Task> {
    Task::start(move |sink| {
        let (session, mut queries) = (sink.session(search.options()?), Queries::formulas(formulas));
        queries.file = file;
        (model.inner()).verify_each(&queries, &session, |it| send(sink, &session, it, explain))
    })
}

fn send(sink: &Sink, session: &Session, mut answer: Answer, explain_reductions: bool) {
    if explain_reductions {
        answer.explain_reductions();
    }
    sink.send(session.worded(&mut answer, Answer::omit_trace, Item::result));
}
