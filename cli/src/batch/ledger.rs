//! Which rows are done, and what is left to run.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};
use indicatif::ProgressBar;

use super::job::{self, Identity, Job, Record, Settings, Subject};
use super::journal::{Journal, Lines};
use super::plan::Wanted;
use super::row::Row;
use crate::answer::{Answer, Stop};
use crate::error::Result;
use crate::output;
use crate::search::progress_line;

/// How often progress is logged where stderr is no terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

/// A progress bar on stderr, if that is a terminal.
pub fn progress(total: usize, unit: &'static str) -> ProgressBar {
    let template = "{elapsed_precise} {bar:30} {human_pos}/{human_len} {prefix}  {wide_msg}";
    let line = progress_line(ProgressBar::new(total as u64), template).with_prefix(unit);
    if io::stderr().is_terminal() {
        line.enable_steady_tick(Duration::from_millis(250));
    }
    line
}

/// The state of a batch.
pub struct Ledger<'a> {
    wanted: &'a [Wanted],
    pub settings: &'a Settings,
    signature: String,
    journal: Option<Journal>,
    /// The rows still to run, each with its model's path and key.
    open: IndexMap<&'a Identity, (&'a Path, String)>,
    /// Each record, and whether an earlier run made it.
    done: HashMap<Identity, (Record, bool)>,
    pub line: ProgressBar,
    logged: Instant,
}

impl<'a> Ledger<'a> {
    /// Takes over what the journal has, unless `fresh`.
    pub fn new(
        wanted: &'a [Wanted],
        settings: &'a Settings,
        mut journal: Option<Journal>,
        fresh: bool,
    ) -> Result<Self> {
        let earlier = journal.as_mut().map(Journal::take_earlier);
        let mut earlier: Lines = earlier.filter(|_| !fresh).unwrap_or_default();
        let signature = settings.signature();
        let (mut keys, mut open, mut done) = (HashMap::new(), IndexMap::new(), HashMap::new());
        for row in wanted.iter().filter(|row| row.settled.is_none()) {
            let key = (keys.entry(&row.path)).or_insert_with(|| job::key(&row.path, &signature));
            match earlier.swap_remove(&row.identity) {
                Some(line) if line.serves(key, settings.limits) => {
                    done.insert(row.identity.clone(), (line.record, true));
                }
                _ if done.contains_key(&row.identity) => {}
                _ => drop(open.insert(&row.identity, (row.path.as_path(), key.clone()))),
            }
        }
        if let Some(journal) = &mut journal {
            note_unreadable(wanted, &earlier, settings, journal)?;
        }
        let line = progress(open.len() + done.len(), "rows");
        line.set_position(done.len() as u64);
        Ok(Self {
            wanted,
            settings,
            signature,
            journal,
            open,
            done,
            line,
            logged: Instant::now(),
        })
    }

    /// Jobs for the open rows: one for each subject, or if `separate` one for each row.
    pub fn jobs(&self, separate: bool) -> Vec<Job> {
        let mut groups: IndexMap<(&Subject, usize), Job> = IndexMap::new();
        for (index, (identity, (path, key))) in self.open.iter().enumerate() {
            let group = groups.entry((&identity.subject, if separate { index } else { 0 }));
            let job = group.or_insert_with(|| Job {
                subject: identity.subject.clone(),
                path: path.into(),
                key: key.clone(),
                formulas: Vec::new(),
            });
            job.formulas.push(identity.formula.clone());
        }
        groups.into_values().collect()
    }

    /// Whether a job, perhaps of an earlier run, would settle an open row.
    pub fn wants(&self, job: &Job) -> bool {
        job.formulas.iter().any(|formula| {
            let (subject, formula) = (job.subject.clone(), formula.clone());
            self.is_open(&Identity { subject, formula }, &job.key)
        })
    }

    fn is_open(&self, identity: &Identity, key: &str) -> bool {
        (self.open.get(identity)).is_some_and(|(_, wanted)| wanted == key)
    }

    /// Takes the records of an attempt, and gives the jobs to try next.
    ///
    /// A query that was answered in company was answered within its own limits. One that was
    /// stopped may have been starved by another, so it gets a process of its own.
    pub fn settle(&mut self, job: &Job, records: Vec<Record>) -> Result<Vec<Job>> {
        // If the model was edited meanwhile, it is not known which version was checked.
        let unchanged = job::key(Path::new(&job.path), &self.signature) == job.key;
        let mut again = IndexSet::new();
        for record in records {
            let identity = record.identity();
            if !self.is_open(&identity, &job.key) {
                continue;
            }
            let interrupted = record.met(Stop::Interrupted);
            if record.answer.stopped.is_some() && job.formulas.len() > 1 && !interrupted {
                again.insert(identity.formula);
                continue;
            }
            if let Some(journal) = self.journal.as_mut().filter(|_| !interrupted) {
                let key = if unchanged { &job.key } else { "" };
                journal.append(record.clone(), key, self.settings.limits)?;
            }
            self.open.swap_remove(&identity);
            self.done.insert(identity, (record, false));
            self.line.inc(1);
        }
        self.show(job);
        let alone = |formula| job.with_formulas(vec![formula]);
        Ok(again.into_iter().map(alone).collect())
    }

    fn show(&mut self, last: &Job) {
        self.line.set_message(last.subject.label());
        if self.line.is_hidden() && self.logged.elapsed() > LOG_INTERVAL {
            self.logged = Instant::now();
            let (done, total) = (self.done.len(), self.done.len() + self.open.len());
            output::note(format_args!("{done} of {total} rows done"));
        }
    }

    /// A row for each wanted one. Those still open were interrupted.
    pub fn finish(self) -> Vec<Row> {
        let row = |wanted: &Wanted| {
            let Identity { subject, formula } = &wanted.identity;
            let bare = |answer| (Record::bare(subject, formula, answer), false);
            let (record, resumed) = match (&wanted.settled, self.done.get(&wanted.identity)) {
                (Some(answer), _) => bare(answer.clone()),
                (None, Some(done)) => done.clone(),
                (None, None) => bare(Answer::stopped(Stop::Interrupted)),
            };
            Row::new(wanted, record, resumed)
        };
        self.wanted.iter().map(row).collect()
    }
}

/// Records the models that gave no queries, so that `tazo compare` sees one that stopped loading.
fn note_unreadable(
    wanted: &[Wanted],
    earlier: &Lines,
    settings: &Settings,
    journal: &mut Journal,
) -> Result<()> {
    for row in wanted.iter().filter(|row| !row.skipped) {
        let Some(answer) = &row.settled else { continue };
        let before = earlier.get(&row.identity);
        let is_noted = before.is_some_and(|line| line.record.answer.reason == answer.reason);
        if !is_noted && answer.stopped != Some(Stop::Interrupted) {
            let record = Record::bare(&row.identity.subject, "", answer.clone());
            journal.append(record, "", settings.limits)?;
        }
    }
    Ok(())
}

impl Drop for Ledger<'_> {
    fn drop(&mut self) {
        self.line.finish_and_clear();
    }
}
