//! The two checks of UML diagrams.

use std::path::PathBuf;

use pyo3::prelude::*;
use tazo_analysis::Diagrams;
use tazo_analysis::crud::{Settings, UseCases, check};
use tazo_analysis::timed::{Activities, Request};

use crate::item::Item;
use crate::options::{Search, parse_number, parsed};
use crate::task::Task;

/// Checks the data lifecycles of use cases.
#[pyfunction]
pub fn crud(files: Vec<PathBuf>, settings: Option<PathBuf>, search: Search) -> PyResult<Task> {
    Task::start(move |sink| {
        let session = sink.session(search.options()?);
        let settings = settings
            .map(Settings::load)
            .transpose()?
            .unwrap_or_default();
        let diagrams = session.within(|| Diagrams::load(files))??;
        let use_cases = session.within(|| UseCases::new(&diagrams, &settings))??;
        sink.send(Item::result(&check(&diagrams, &use_cases, &session)));
        Ok(())
    })
}

/// Checks timed activities.
#[pyfunction]
pub fn timed(
    files: Vec<PathBuf>,
    formulas: Vec<String>,
    times: bool,
    tokens: Option<String>,
    every_order: bool,
    queue: Option<String>,
    search: Search,
) -> PyResult<Task> {
    Task::start(move |sink| {
        let (session, mut request) = (sink.session(search.options()?), Request::default());
        (request.formulas, request.times, request.every_order) = (formulas, times, every_order);
        if let Some(tokens) = tokens {
            request.tokens = parsed("tokens", &tokens, parse_number)?;
        }
        if let Some(queue) = queue {
            request.queue = Some(parsed("queue", &queue, parse_number)?);
        }
        let translate = || Activities::new(Diagrams::load(files)?, &request);
        sink.send(Item::result(&session.within(translate)??.check(&session)?));
        Ok(())
    })
}
