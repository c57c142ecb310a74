//! JUnit XML: a suite for each model, and a case for each query.

use indexmap::IndexMap;
use tazo_support::junit::{self, Case, Mark, Suite};

use crate::row::{Judgement, Report, Row};

/// The report as JUnit XML, with a suite for each model and a case for each query.
pub fn junit(report: &Report) -> String {
    let mut suites: IndexMap<_, Vec<_>> = IndexMap::new();
    for row in &report.rows {
        suites
            .entry(&row.record.subject)
            .or_default()
            .push(case(row));
    }
    let suites = suites.into_iter().map(|(subject, cases)| Suite {
        name: subject.label(),
        cases,
    });
    junit::report(&Vec::from_iter(suites))
}

fn case(row: &Row) -> Case {
    let answer = &row.record.answer;
    let mark = match row.result {
        Judgement::Mismatch => Some(Mark::Failure),
        Judgement::Error => Some(Mark::Error),
        Judgement::Undecided if row.expected.is_some() || row.is_interrupted() => Some(Mark::Error),
        Judgement::Undecided | Judgement::Skipped => Some(Mark::Skipped),
        Judgement::Match | Judgement::Unchecked => None,
    };
    let name = Some(answer.formula.clone()).filter(|formula| !formula.is_empty());
    Case {
        name: name.unwrap_or_else(|| row.record.subject.label()),
        seconds: answer.seconds,
        mark: mark.map(|mark| (mark, row.explanation())),
        details: String::new(),
    }
}
