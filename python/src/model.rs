//! Loading automata and verifying them.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use serde_json::json;
use tazo::Outputs;
use tazo_analysis::certificate::Draft;
use tazo_analysis::{Answer, Format, Queries, Result, Session};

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
        searching(sink, &search, None, |session| {
            send(
                sink,
                session,
                model.inner().verify(&formula, session)?,
                explain,
            );
            Ok(())
        })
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
        let mut queries = Queries::formulas(formulas);
        queries.file = file;
        searching(sink, &search, queries.file.as_deref(), |session| {
            (model.inner()).verify_each(&queries, session, |it| send(sink, session, it, explain))
        })
    })
}

/// Checks a certificate.
#[pyfunction]
pub fn certify(
    model: Model,
    file: PathBuf,
    formulas: Vec<String>,
    search: Search,
) -> PyResult<Task> {
    Task::start(move |sink| {
        let report = (model.inner()).certify(&file, &formulas, &sink.session(search.options()?))?;
        let fields = json!({ "accepted": report.is_accepted(), "claims": report.claims });
        sink.send(Item::new("result", &fields, report));
        Ok(())
    })
}

/// Does some searches, and then saves their certificate if one is wanted. It spares the file of queries.
fn searching(
    sink: &Sink,
    search: &Search,
    queries: Option<&Path>,
    work: impl FnOnce(&Session) -> Result<()>,
) -> Result<()> {
    let session = sink.session(search.options()?);
    let Some(file) = search.certificate() else {
        return work(&session);
    };
    let file = Outputs::sparing(queries).claim(file)?;
    let draft = Draft::new()?;
    work(&session.with_certificate(&draft))?;
    file.write_with(|it| draft.write_to(it))
}

fn send(sink: &Sink, session: &Session, mut answer: Answer, explain_reductions: bool) {
    if explain_reductions {
        answer.explain_reductions();
    }
    sink.send(session.worded(&mut answer, Answer::omit_trace, Item::result));
}
