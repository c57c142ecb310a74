//! The page of `tazo crud`: the findings, how each action and guard was read, what was not checked,
//! and the CRUD matrix.

use std::path::PathBuf;

use serde::Serialize;
use tazo_analysis::crud::{AccountView, ActionView, GuardView, Report, UsageView};
use tazo_frontend::uml::{Diagrams, Finding, FindingKind, NodeKind};

use super::activity::{Decoration, node_id};
use super::diagrams;
use super::path::Paths;
use crate::html::Html;

#[derive(Serialize)]
struct Views<'a> {
    actions: Vec<Reading<'a>>,
    guards: Vec<Reading<'a>>,
    /// Why some use cases were not checked in full, or not at all.
    gaps: Vec<&'a str>,
    /// The number of gaps, and of readings that are unchecked.
    unchecked: usize,
    use_cases: &'a [String],
    matrix: &'a [UsageView],
}

/// How an action or a guard was read.
#[derive(Serialize)]
struct Reading<'a> {
    activity: &'a str,
    origin: String,
    /// Its node, in the scene.
    drawing: usize,
    part: String,
    text: &'a str,
    reading: String,
    account: &'a AccountView,
    /// Whether the check knows nothing of what it does to objects, or asks of them.
    is_unchecked: bool,
}

pub fn html(files: &[PathBuf], diagrams: &Diagrams, report: &Report) -> Html {
    let (coverage, findings) = (&report.coverage, report.findings.source());
    let decorations = coverage.actions.iter().map(|it| (it.ids, decoration(it)));
    let paths = Paths::new(diagrams, None);
    let mut page = diagrams::Report::new("crud", paths, findings, decorations.collect());
    page.add_remarks(&report.doubts, &report.warnings);
    let mut page = page.page(files, report.summary());
    page.explorer.legend = vec![
        ("reading", "how an action is read"),
        ("unread", "not read as CRUD"),
    ];

    let actions = Vec::from_iter(coverage.actions.iter().map(Reading::of_action));
    let guards = Vec::from_iter(coverage.guards.iter().map(Reading::of_guard));
    let never_started = findings.iter().filter(|it| never_starts(diagrams, it));
    let gaps = never_started.map(|it| it.message.as_str());
    let gaps = Vec::from_iter(gaps.chain(report.doubts.iter().map(|it| it.message.as_str())));
    let unchecked = actions.iter().chain(&guards).filter(|it| it.is_unchecked);
    let views = Views {
        unchecked: gaps.len() + unchecked.count(),
        actions,
        guards,
        gaps,
        use_cases: &coverage.use_cases,
        matrix: &coverage.matrix,
    };
    page.html_with("use_cases.html", views)
}

fn never_starts(diagrams: &Diagrams, finding: &Finding) -> bool {
    let node = &diagrams.activities[finding.activity][finding.node];
    finding.kind == FindingKind::Unreachable && node.kind == NodeKind::Initial
}

fn is_unread(action: &ActionView) -> bool {
    action.object.is_none() && action.reading == "unrecognised"
}

fn decoration(action: &ActionView) -> Decoration {
    let doubt = if action.account.guess { "?" } else { "" };
    Decoration {
        classes: Vec::from_iter(is_unread(action).then_some("unread")),
        badge: format!("{}{doubt}", action.letters),
        hint: format!("{}: {}", action.in_words(), action.account.rule),
    }
}

impl<'a> Reading<'a> {
    fn of_action(action: &'a ActionView) -> Self {
        Self {
            activity: &action.at.activity,
            origin: action.at.origin(),
            drawing: action.ids.0,
            part: node_id(action.ids.1),
            text: &action.at.node,
            reading: action.in_words(),
            account: &action.account,
            is_unchecked: is_unread(action),
        }
    }

    fn of_guard(guard: &'a GuardView) -> Self {
        Self {
            activity: &guard.at.activity,
            origin: guard.at.origin(),
            drawing: guard.ids.0,
            part: node_id(guard.ids.1),
            text: &guard.text,
            reading: guard.in_words().to_owned(),
            account: &guard.account,
            is_unchecked: guard.condition.is_none(),
        }
    }
}
