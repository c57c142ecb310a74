//! What a batch is to find out: a wanted row for each query at each point of each sweep.

mod inputs;
mod listing;
mod sources;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use inputs::Names;
pub use listing::Listing;
pub use sources::Sources;

use super::expected::Expected;
use super::job::{Identity, Subject};
use super::local;
use super::manifest::{Entry, Exception, same_formula};
use super::reference::Reference;
use super::supervise::Limits;
use crate::answer::{Answer, Stop, Verdict};
use crate::args::cores;
use crate::commands::batch::Args;
use crate::error::Result;
use crate::output;
use crate::sweep::{self, Constants};

/// The most models whose queries one process lists.
const LISTED_TOGETHER: usize = 32;

/// One row to be.
pub struct Wanted {
    pub identity: Identity,
    pub path: PathBuf,
    pub expected: Option<Expected>,
    /// Where the expectation comes from.
    pub evidence: Option<String>,
    /// What a verifyta log says.
    pub logged: Option<Reference>,
    /// The answer, if there is nothing to run.
    pub settled: Option<Answer>,
    /// An exception leaves it out.
    pub skipped: bool,
}

type Listings<'a> = HashMap<&'a Path, Result<Listing, Box<Answer>>>;

/// A formula, what is expected of it, and on what evidence.
type Question = (String, Option<Expected>, Option<String>);

pub fn rows(args: &Args, sources: &Sources, limits: Limits) -> Result<Vec<Wanted>> {
    let Sources {
        entries,
        exceptions,
        names,
        logs,
        ..
    } = sources;
    let needs_own = |entry: &&Entry| entry.formula.is_none() && args.formulas.is_empty();
    let to_list = (entries.iter()).filter(|entry| needs_own(entry) || logs.cover(&entry.path));
    let to_list: IndexSet<&Path> = to_list.map(|entry| entry.path.as_path()).collect();
    let listings = list(Vec::from_iter(to_list), args, limits);

    let mut rows = Vec::new();
    for entry in entries {
        let listing = listings.get(entry.path.as_path());
        let overridden = |setting: &&sweep::Setting| !setting.is_among(&entry.settings);
        let settings = args.sweep.settings.iter().filter(overridden);
        let settings: Vec<_> = settings.chain(&entry.settings).cloned().collect();
        for constants in sweep::points(&settings)? {
            // What UPPAAL found holds for the model as it is written.
            let as_written = constants.is_empty();
            let row = |question| wanted(entry, names, &constants, question);
            match questions(entry, args, listing, as_written) {
                Ok(questions) => rows.extend(questions.into_iter().map(row).map(|mut row| {
                    if let Some(listing) = listing.filter(|_| as_written) {
                        row.logged = logs.result(&entry.path, listing, &row.identity.formula);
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
    if args.reference_log.is_some() && rows.iter().all(|row| row.logged.is_none()) {
        return Err(crate::error::Error::Usage(
            "no result in --reference-log belongs to a query of this batch".to_owned(),
        ));
    }
    for exception in exceptions {
        apply(exception, &mut rows);
    }
    Ok(rows)
}

fn list<'a>(models: Vec<&'a Path>, args: &Args, limits: Limits) -> Listings<'a> {
    let unread = |&model| (model, Err(Answer::stopped(Stop::Interrupted).into()));
    let mut listings: Listings = models.iter().map(unread).collect();
    let line = super::ledger::progress(models.len(), "models read");
    let slots = args.jobs.unwrap_or_else(cores).min(cores()).get();
    let groups = models.chunks(models.len().div_ceil(slots).clamp(1, LISTED_TOGETHER));
    let groups: Vec<_> = groups.collect();
    let work = |group: &&[&Path]| Listing::of_all(group, limits);
    local::in_parallel(&groups, slots, work, |group, found| {
        line.inc(group.len() as u64);
        listings.extend(group.iter().copied().zip(found));
        true
    });
    line.finish_and_clear();
    listings
}

/// Fails with the answer for an entry that has no question to ask.
fn questions(
    entry: &Entry,
    args: &Args,
    listing: Option<&Result<Listing, Box<Answer>>>,
    as_written: bool,
) -> Result<Vec<Question>, Box<Answer>> {
    if let Some(formula) = &entry.formula {
        let (expected, evidence) = (entry.expected.clone(), entry.evidence.clone());
        return Ok(vec![(formula.clone(), expected, evidence)]);
    }
    if !args.formulas.is_empty() {
        let formulas = args.formulas.iter().cloned();
        return Ok(formulas.map(|formula| (formula, None, None)).collect());
    }
    let listing = listing.expect("a model without formulas is listed");
    let queries = listing.as_ref().map_err(Clone::clone)?.queries();
    if queries.is_empty() {
        let reason = "nothing to check: the model has no queries, and no .q file beside it";
        return Err(Answer::without_search("", Verdict::Unknown, reason).into());
    }
    let questions = queries.into_iter().map(|query| {
        let saved = query.saved.filter(|_| as_written);
        let expected: Option<Expected> = saved.and_then(|saved| saved.parse().ok());
        let evidence = expected.as_ref().map(|_| "saved by UPPAAL".to_owned());
        (query.formula, expected, evidence)
    });
    Ok(questions.collect())
}

fn wanted(entry: &Entry, names: &Names, constants: &Constants, question: Question) -> Wanted {
    let (formula, expected, evidence) = question;
    let subject = Subject {
        model: names.of(&entry.path),
        command: entry.checker,
        constants: constants.clone(),
    };
    Wanted {
        identity: Identity { subject, formula },
        path: entry.path.clone(),
        expected,
        evidence,
        logged: None,
        settled: None,
        skipped: false,
    }
}

fn apply(exception: &Exception, rows: &mut [Wanted]) {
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
            row.evidence = Some(exception.reason.clone());
        } else {
            let (formula, reason) = (&row.identity.formula, &exception.reason);
            row.settled = Some(Answer::without_search(formula, Verdict::Unknown, reason));
            row.skipped = true;
        }
    }
    if !used {
        let model = exception.model.display();
        output::warn(format_args!("an exception for {model} fits no row"));
    }
}
