//! What a batch is to find out: a wanted row for each query at each point of each sweep.

mod inputs;
mod pattern;
mod sources;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use tazo_analysis::sweep::{self, Constants};
use tazo_analysis::{Answer, Error, Result, Stop, Verdict};
use tazo_support::usage::cores;

pub use self::sources::Sources;
use crate::batch::Batch;
use crate::event::{Event, Notify, Phase};
use crate::input::expected::Expected;
use crate::input::manifest::{Entry, Exception, same_formula};
use crate::listing::{Listing, ModelFiles};
use crate::process::Limits;
use crate::record::{Checker, Identity, NOTHING_TO_CHECK, Reference, Subject};

/// The most models whose queries one process lists.
const LISTED_TOGETHER: usize = 32;

/// A row that the batch is to fill in.
pub struct Wanted {
    pub identity: Identity,
    pub path: PathBuf,
    /// The file that the formula comes from, or `--query`.
    pub source: Option<String>,
    pub expected: Option<Expected>,
    /// Where the expectation comes from.
    pub evidence: Option<String>,
    /// The manifest's line that has the expectation, as `FILE:LINE`.
    pub expected_at: Option<String>,
    /// What a verifyta log says.
    pub logged: Option<Reference>,
    /// The answer, if there is nothing to run.
    pub settled: Option<Answer>,
    /// An exception leaves it out.
    pub skipped: bool,
}

type Listings<'a> = HashMap<&'a Path, Result<Listing, Box<Answer>>>;

/// A formula, with the fields of its [`Wanted`] row that every point of a sweep shares.
#[derive(Default)]
struct Question {
    formula: String,
    source: Option<String>,
    expected: Option<Expected>,
    evidence: Option<String>,
}

pub fn rows(
    batch: &Batch,
    sources: &Sources,
    limits: Limits,
    notify: Notify<'_>,
) -> Result<Vec<Wanted>> {
    let Sources {
        entries,
        exceptions,
        models,
        logs,
        ..
    } = sources;
    let needs_own = |entry: &&Entry| entry.formula.is_none() && batch.formulas.is_empty();
    let to_list = (entries.iter()).filter(|entry| needs_own(entry) || logs.cover(&entry.path));
    let to_list: IndexSet<&Path> = to_list.map(|entry| entry.path.as_path()).collect();
    let to_list = to_list.into_iter().map(|path| &models[path]).collect();
    let listings = list(to_list, batch, limits, notify);

    let mut rows = Vec::new();
    for entry in entries {
        let (model, listing) = (&models[&entry.path], listings.get(entry.path.as_path()));
        let overridden = |setting: &&sweep::Setting| !setting.is_among(&entry.settings);
        let settings = batch.settings.iter().filter(overridden);
        let settings: Vec<_> = settings.chain(&entry.settings).cloned().collect();
        for constants in sweep::points(&settings)? {
            // What UPPAAL found holds for the model as it is written.
            let as_written = constants.is_empty();
            let row = |question| wanted(entry, model, &constants, question);
            match questions(entry, batch, sources, listing, as_written) {
                Ok(questions) => rows.extend(questions.into_iter().map(row).map(|mut row| {
                    if let Some(listing) = listing.filter(|_| as_written) {
                        row.logged = logs.result(model, listing, &row.identity.formula);
                    }
                    row
                })),
                Err(answer) => rows.push(Wanted {
                    settled: Some(*answer),
                    ..row(Question::default())
                }),
            }
        }
    }
    if batch.reference_log.is_some() && rows.iter().all(|row| row.logged.is_none()) {
        return Err(Error::Usage(
            "no result in --reference-log belongs to a query of this batch".to_owned(),
        ));
    }
    for exception in exceptions {
        apply(exception, &mut rows, notify);
    }
    Ok(rows)
}

fn list<'a>(
    models: Vec<&'a ModelFiles>,
    batch: &Batch,
    limits: Limits,
    notify: Notify<'_>,
) -> Listings<'a> {
    let path = |model: &&'a ModelFiles| model.path.as_path();
    let unread = |path| (path, Err(Answer::stopped(Stop::Interrupted).into()));
    let mut listings: Listings = models.iter().map(path).map(unread).collect();
    let (launcher, phase, total, mut done) = (batch.launcher(), Phase::Reading, models.len(), 0);
    notify(Event::Progress { phase, done, total });
    let slots = batch.jobs.unwrap_or_else(cores).min(cores()).get();
    let groups = models.chunks(models.len().div_ceil(slots).clamp(1, LISTED_TOGETHER));
    let groups: Vec<_> = groups.collect();
    let work = |group: &&[&ModelFiles]| Listing::of_all(launcher, group, limits);
    launcher.in_parallel(&groups, slots, work, |group, found| {
        done += group.len();
        notify(Event::Progress { phase, done, total });
        listings.extend(group.iter().map(path).zip(found));
        true
    });
    listings
}

/// Fails with the answer for an entry that has no question to ask.
fn questions(
    entry: &Entry,
    batch: &Batch,
    sources: &Sources,
    listing: Option<&Result<Listing, Box<Answer>>>,
    as_written: bool,
) -> Result<Vec<Question>, Box<Answer>> {
    if let Some(formula) = &entry.formula {
        return Ok(vec![Question {
            formula: formula.clone(),
            source: Some(sources.names.of(&entry.manifest)),
            expected: entry.expected.clone(),
            evidence: entry.evidence.clone(),
        }]);
    }
    if !batch.formulas.is_empty() {
        let given = |formula: &String| Question {
            formula: formula.clone(),
            source: Some("--query".to_owned()),
            ..Question::default()
        };
        return Ok(batch.formulas.iter().map(given).collect());
    }
    let listing = listing.expect("a model without formulas is listed");
    let listing = listing.as_ref().map_err(Clone::clone)?;
    let queries = listing.queries();
    if queries.is_empty() {
        let reason = match entry.checker {
            Checker::Timed => "a `timed` row needs a query",
            Checker::Verify => {
                "the model has no queries, and no .q file beside it; \
                 --query-file names others"
            }
        };
        let reason = &format!("{NOTHING_TO_CHECK}: {reason}");
        return Err(Answer::without_search("", Verdict::Unknown, reason).into());
    }
    let model = &sources.models[&entry.path];
    let questions = queries.into_iter().enumerate().map(|(index, query)| {
        let file = (model.queries.as_ref()).filter(|_| index < listing.paired.len());
        let saved = query.saved.filter(|_| as_written);
        let expected: Option<Expected> = saved.and_then(|saved| saved.parse().ok());
        Question {
            formula: query.formula,
            source: Some(sources.names.of(file.unwrap_or(&model.path))),
            evidence: expected.as_ref().map(|_| "saved by UPPAAL".to_owned()),
            expected,
        }
    });
    Ok(questions.collect())
}

fn wanted(entry: &Entry, model: &ModelFiles, constants: &Constants, question: Question) -> Wanted {
    let subject = Subject {
        model: model.name.clone(),
        command: entry.checker,
        constants: constants.clone(),
    };
    let formula = question.formula;
    let line = || format!("{}:{}", entry.manifest.display(), entry.line);
    Wanted {
        identity: Identity { subject, formula },
        path: entry.path.clone(),
        source: question.source,
        expected: question.expected,
        evidence: question.evidence,
        expected_at: entry.expected.is_some().then(line),
        logged: None,
        settled: None,
        skipped: false,
    }
}

fn apply(exception: &Exception, rows: &mut [Wanted], notify: Notify<'_>) {
    let concerns = |row: &&mut Wanted| {
        let formula = exception.formula.as_deref();
        formula.is_none_or(|formula| same_formula(formula, &row.identity.formula))
            && inputs::full(&row.path).ends_with(&exception.model)
    };
    let mut used = false;
    for row in rows.iter_mut().filter(concerns) {
        used = true;
        if exception.expected.is_some() {
            row.expected.clone_from(&exception.expected);
            (row.evidence, row.expected_at) = (Some(exception.reason.clone()), None);
        } else {
            let (formula, reason) = (&row.identity.formula, &exception.reason);
            row.settled = Some(Answer::without_search(formula, Verdict::Unknown, reason));
            row.skipped = true;
        }
    }
    if !used {
        let model = exception.model.display();
        notify(Event::Warning(format!(
            "an exception for {model} fits no row"
        )));
    }
}
