//! The process that does a job's work.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{self, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use tazo_analysis::certificate::{Backing, Draft};
use tazo_analysis::contents::Reader;
use tazo_analysis::timed::{self, Activities};
use tazo_analysis::{
    Answer, Diagrams, Error, Loader, Options, Queries, Result, Session, Status, json,
};
use tazo_support::usage::{self, Scope};

use super::program::WORKER_COMMAND;
use super::request::{Check, Checked, Request};
use super::supervise::{self, Limits};
use crate::record::Checker;

/// How long an abandoned worker has to stop what it started, besides saving its search.
const WIND_DOWN: Duration = Duration::from_secs(1);

/// Serves the request on stdin, and prints the reply.
pub fn serve(interrupt: Arc<AtomicBool>) -> Result<Status> {
    let mut line = String::new();
    (io::stdin().read_line(&mut line)).map_err(Error::io("read", "stdin"))?;
    let misuse = |_| Error::Usage(format!("only `tazo batch` starts `tazo {WORKER_COMMAND}`"));
    let request = serde_json::from_str(&line).map_err(misuse)?;
    let saving = match &request {
        Request::Check(check) => {
            check.limits.with_saving(check.checkpoint.is_some()).seconds - check.limits.seconds
        }
        _ => 0.0,
    };
    let abandoned = Arc::clone(&interrupt);
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        abandoned.store(true, Ordering::Relaxed);
        thread::sleep(WIND_DOWN + Duration::try_from_secs_f64(saving).unwrap_or_default());
        process::exit(Status::Undecided.code().into());
    });
    let reply = match request {
        Request::Check(request) => check(request, interrupt),
        Request::Read(files) => Ok(read(&files)),
        Request::Supervise(program, arguments, limits) => {
            supervise(&program, &arguments, limits, &interrupt)
        }
    };
    let reply = reply.unwrap_or_else(|error| error.to_json());
    (io::stdout().write_all(reply.as_bytes())).map_err(Error::io("write to", "stdout"))?;
    Ok(Status::Success)
}

fn check(check: Check, interrupt: Arc<AtomicBool>) -> Result<String> {
    let (mut options, overflow) = check.options().map_err(Error::Usage)?;
    let unsaved = Arc::new(OnceLock::new());
    let warned = Arc::clone(&unsaved);
    options.warn = Some(Arc::new(move |warning| _ = warned.set(warning.to_owned())));
    options.interrupt = interrupt;
    let certifying = check.strategy.certifies.then(|| options.clone());
    let (session, path) = (Session::new(options), Path::new(&check.path));
    let constants = check.subject.constants;
    let queries = match check.subject.command {
        Checker::Verify => verify(
            path,
            &constants.loader(overflow),
            check.formulas,
            &session,
            certifying,
        )?,
        Checker::Timed if constants.is_empty() => {
            let mut answers = timed(path, check.formulas, &session)?;
            let backing = certifying.map(|_| Backing::lacking("diagrams have no certificates yet"));
            (answers.iter_mut()).for_each(|it| it.certificate.clone_from(&backing));
            answers
        }
        Checker::Timed => {
            return Err(Error::Usage(
                "--set is for automata, not for UML".to_owned(),
            ));
        }
    };
    let mut checked = Checked {
        queries,
        peak_bytes: usage::peak_bytes(),
        unsaved: unsaved.get().cloned(),
    };
    let omit_traces = |it: &mut Checked| it.queries.iter_mut().for_each(Answer::omit_trace);
    Ok(session.worded(&mut checked, omit_traces, json::line))
}

/// With options for `certifying`, it also makes a certificate, and checks that under them.
fn verify(
    path: &Path,
    loader: &Loader,
    formulas: Vec<String>,
    session: &Session,
    certifying: Option<Options>,
) -> Result<Vec<Answer>> {
    let (count, queries) = (formulas.len(), Queries::formulas(formulas));
    let read = || {
        let mut model = loader.load(path)?;
        queries
            .compile(&mut model, None)
            .map(|compiled| (model, compiled))
    };
    match session.within(read).flatten() {
        Ok((model, compiled)) if let Some(options) = certifying => {
            let draft = Draft::new()?;
            let mut answers =
                (session.clone().with_certificate(&draft)).answers(&model, &compiled)?;
            draft.certify(&model, &mut answers, &Session::new(options));
            Ok(answers)
        }
        Ok((model, compiled)) => match session.answers(&model, &compiled) {
            // The fault is not the row's, so a later batch must run it again.
            Err(Error::Checkpoint(cause)) => Ok(vec![Answer::aborted(&cause); count]),
            answers => answers,
        },
        Err(Error::Stopped(stop)) => Ok(queries.unread(stop)),
        Err(error) => Err(error),
    }
}

fn timed(path: &Path, formulas: Vec<String>, session: &Session) -> Result<Vec<Answer>> {
    let mut request = timed::Request::default();
    request.formulas = formulas;
    let mut activities =
        session.within(|| Activities::new(Diagrams::load([path])?, &request))??;
    let queries = activities.check(session)?.queries;
    Ok(queries.into_iter().map(|query| query.answer).collect())
}

fn read(files: &[(OsString, bool)]) -> String {
    let mut reader = Reader::default();
    let contents =
        (files.iter()).map(|(path, holds_queries)| reader.read(path.as_ref(), *holds_queries));
    json::line(&contents.collect::<Vec<_>>())
}

fn supervise(
    program: &OsString,
    arguments: &[OsString],
    limits: Limits,
    interrupt: &AtomicBool,
) -> Result<String> {
    let mut command = Command::new(program);
    let finished = supervise::run(
        command.args(arguments),
        None,
        limits,
        Scope::Tree,
        interrupt,
    );
    let mut finished = finished.map_err(Error::io("run", program))?;
    // A short program ends before it is first measured. It is this worker's only large child.
    finished.peak_bytes = finished.peak_bytes.max(usage::peak_child_bytes());
    Ok(json::line(&finished))
}
