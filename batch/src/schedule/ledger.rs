//! Which rows are done, and what is left to run.

use std::collections::HashMap;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use tazo_analysis::{Answer, Result, Stop};

use crate::batch::Batch;
use crate::event::{Event, Notify, Phase};
use crate::job::{self, Job, Settings};
use crate::journal::{Journal, Lines};
use crate::plan::Wanted;
use crate::record::{Checker, Identity, Record, Subject};
use crate::row::Row;

/// The state of a batch.
pub struct Ledger<'a> {
    pub batch: &'a Batch,
    wanted: &'a [Wanted],
    pub settings: &'a Settings,
    signature: String,
    journal: Option<Journal>,
    /// The rows still to run, each with its model's path and key.
    open: IndexMap<&'a Identity, (&'a Path, String)>,
    /// Each record, and whether an earlier run made it.
    done: HashMap<Identity, (Record, bool)>,
    pub notify: Notify<'a>,
}

impl<'a> Ledger<'a> {
    /// Takes over what the journal has, unless the batch is to be fresh.
    pub fn new(
        batch: &'a Batch,
        wanted: &'a [Wanted],
        settings: &'a Settings,
        mut journal: Option<Journal>,
        notify: Notify<'a>,
    ) -> Result<Self> {
        let earlier = journal.as_mut().map(Journal::take_earlier);
        let mut earlier: Lines = earlier.filter(|_| !batch.fresh).unwrap_or_default();
        let signature = settings.signature(&batch.program);
        let goes_on = |record: &Record| {
            settings.checkpoints.is_some()
                && record.subject.command == Checker::Verify
                && record.answer.stopped == Some(Stop::TimeLimit)
        };
        let (mut keys, mut open, mut done) = (HashMap::new(), IndexMap::new(), HashMap::new());
        for row in wanted.iter().filter(|row| row.settled.is_none()) {
            let key = (keys.entry(&row.path)).or_insert_with(|| job::key(&row.path, &signature));
            match earlier.swap_remove(&row.identity) {
                Some(line)
                    if line.serves(key, settings.limits)
                        && !goes_on(&line.record)
                        && (line.record.shared == 1 || !batch.separate) =>
                {
                    done.insert(row.identity.clone(), (line.record, true));
                }
                _ if done.contains_key(&row.identity) => {}
                _ => drop(open.insert(&row.identity, (row.path.as_path(), key.clone()))),
            }
        }
        if let Some(journal) = &mut journal {
            note_unreadable(wanted, &earlier, settings, journal)?;
        }
        let ledger = Self {
            batch,
            wanted,
            settings,
            signature,
            journal,
            open,
            done,
            notify,
        };
        if batch.fresh {
            (ledger.jobs().iter()).for_each(|job| job.remove_checkpoint(settings));
        }
        ledger.show_progress();
        Ok(ledger)
    }

    /// Jobs for the open rows: one for each subject, or if they are to be separate, for each row.
    pub fn jobs(&self) -> Vec<Job> {
        // States and times compare with a reference's only if each query has its own search. And a
        // checkpoint is of its job's queries, which must be the same in the next run.
        let Settings {
            reference,
            checkpoints,
            ..
        } = self.settings;
        let separate = self.batch.separate || reference.is_some() || checkpoints.is_some();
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
            if let Some(warning) = &record.unsaved {
                (self.notify)(Event::Warning(format!(
                    "{}: {warning}",
                    job.subject.label()
                )));
            }
            if record.answer.stopped.is_none() {
                job.remove_checkpoint(self.settings);
            }
            self.open.swap_remove(&identity);
            self.done.insert(identity, (record, false));
        }
        self.show_progress();
        (self.notify)(Event::Status(job.subject.label()));
        let alone = |formula| job.with_formulas(vec![formula]);
        Ok(again.into_iter().map(alone).collect())
    }

    fn show_progress(&self) {
        let (phase, done) = (Phase::Checking, self.done.len());
        let total = done + self.open.len();
        (self.notify)(Event::Progress { phase, done, total });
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
