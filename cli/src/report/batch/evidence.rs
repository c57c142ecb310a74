//! What a reader needs to judge a row that went wrong: where the expectation comes from, the lines
//! of the log, the trace, and the command that repeats it.

use std::collections::HashMap;

use serde::Serialize;
use tazo_analysis::{Answer, Verdict};
use tazo_batch::{Batch, Checker, Judgement, Reference, Row, Subject};
use tazo_support::text;

use crate::report::automata;
use crate::report::explorer::{Explorer, Item, tone};

/// Mismatches are checked again for their traces, as long as they took at most this long together
/// in the batch, and are at most this many.
const RETRACED_SECONDS: f64 = 30.0;
const RETRACED_ROWS: usize = 100;

/// The time limit of one such check. A trace may cost more than the verdict alone.
const RETRACE_LIMIT: f64 = 2.0 * RETRACED_SECONDS;

#[derive(Serialize)]
pub struct Evidence {
    /// Whether it is shown from the start.
    is_open: bool,
    /// What was expected, and by whom.
    expectation: Option<String>,
    log: Option<Log>,
    /// The trace's title, or why the page has none.
    trace: Option<String>,
    /// The number of the explorer's item that has the trace, from 1.
    result: Option<usize>,
    command: String,
}

#[derive(Serialize)]
struct Log {
    source: String,
    lines: Vec<(usize, String)>,
}

/// Gathers the evidence of a batch's rows, with their traces in an explorer.
pub struct Collector<'a> {
    batch: &'a Batch,
    pub explorer: Explorer,
    scenes: HashMap<&'a Subject, usize>,
    /// The rows that were checked again, and the seconds that they had taken.
    retraced: (usize, f64),
}

impl<'a> Collector<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        Self {
            batch,
            explorer: Explorer::default(),
            scenes: HashMap::new(),
            retraced: (0, 0.0),
        }
    }

    pub fn evidence(&mut self, row: &'a Row) -> Evidence {
        let mut evidence = Evidence {
            is_open: row.result == Judgement::Mismatch,
            expectation: expectation(row),
            log: row.record.reference.as_ref().and_then(log),
            trace: None,
            result: None,
            command: self.batch.command_for(row),
        };
        let is_traced = self.batch.search.trace.is_some();
        let again = (!is_traced && evidence.is_open).then(|| self.retrace(row));
        let again = again.flatten();
        let answer = is_traced.then_some(&row.record.answer).or(again.as_ref());
        if let Some(title) = answer.and_then(|it| self.add_trace(row, it)) {
            (evidence.trace, evidence.result) = (Some(title), Some(self.explorer.items.len()));
        } else if evidence.is_open {
            let why = match answer.is_some_and(|it| !it.trace_omitted) {
                true => "No single run shows this result.",
                false => "None was kept. The command below gives it, if the result has one.",
            };
            evidence.trace = Some(why.to_owned());
        }
        evidence
    }

    fn retrace(&mut self, row: &Row) -> Option<Answer> {
        let (rows, seconds) = self.retraced;
        let (rows, seconds) = (rows + 1, seconds + row.record.answer.seconds);
        if rows > RETRACED_ROWS || seconds > RETRACED_SECONDS {
            return None;
        }
        self.retraced = (rows, seconds);
        self.batch.trace(row, RETRACE_LIMIT)
    }

    /// Lists an answer's trace, if it has one, and gives the words for a link to it.
    fn add_trace(&mut self, row: &'a Row, answer: &Answer) -> Option<String> {
        // A stored answer does not know its kind of query, but the verdict tells as much.
        let title = match answer.verdict {
            Verdict::Satisfied => "Witness",
            _ => answer.trace_title(),
        };
        let trace = answer.trace.as_ref()?;
        let mut details = vec![row.record.subject.label()];
        details.extend(row.expected.iter().map(|it| format!("expected {it}")));
        let item = Item {
            tone: row.result.status().map_or("", tone),
            details,
            scene: self.scene(row),
            run: automata::run(title, trace),
            ..Item::query(answer)
        };
        self.explorer.items.push(item);
        Some(format!(
            "{title}, {}",
            text::count(trace.steps.len(), "step")
        ))
    }

    /// The trace of activities is one of their translation, and so has no drawings.
    fn scene(&mut self, row: &'a Row) -> usize {
        let subject = &row.record.subject;
        *self.scenes.entry(subject).or_insert_with(|| {
            let scene = self.explorer.begin_scene(subject.label());
            if subject.command == Checker::Verify
                && let Ok(model) = subject
                    .constants
                    .loader(self.batch.overflow)
                    .load(&row.path)
            {
                automata::add_drawings(&mut self.explorer, &model, str::to_owned);
            }
            scene
        })
    }
}

fn expectation(row: &Row) -> Option<String> {
    let sources = row.expected_at.iter().chain(&row.evidence).cloned();
    let (expected, sources) = (row.expected.as_ref()?, Vec::from_iter(sources));
    Some(format!("{expected} ({})", sources.join("; ")))
}

fn log(reference: &Reference) -> Option<Log> {
    let quotation = &reference.quotation;
    (!quotation.lines.is_empty()).then(|| Log {
        source: match &quotation.file {
            Some(file) => file.display().to_string(),
            None => format!("The output of {}", reference.tool),
        },
        lines: quotation.lines.clone(),
    })
}
