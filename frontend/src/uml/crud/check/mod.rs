//! The check: each use case on its own, then the navigation between them.

mod engine;
mod explain;
mod navigation;
mod replay;
mod search;
mod unreachable;

use std::collections::BTreeMap;

use tazo_checker::Options;

use super::automata::Goal;
use super::use_case::{Place, ROOT, UseCase};
use super::{Outcome, UseCases};
use crate::ids::IdSet;
use crate::uml::{Finding, FindingKind, NodeKind, Visit};
use engine::Engine;
use explain::Explainer;
use navigation::{Navigation, Passage};
use replay::{Run, Step};
use search::Search;

/// The shortest finding of each kind at each node, with its length.
type Findings = BTreeMap<(Place, FindingKind), (u32, Finding)>;

/// What a use case does once it has started.
struct Checked {
    entered: Vec<Place>,
    /// The final nodes with labels that it reaches: each with the length of a run, and the run.
    ends: Vec<(usize, u32, Vec<Visit>)>,
    /// Whether it surely reaches no others.
    has_all_ends: bool,
    /// Why some of this is not known.
    doubt: Option<String>,
}

pub(super) fn check(all: &UseCases, options: &Options) -> Outcome {
    let (diagrams, engine) = (all.diagrams, Engine::new(options));
    let each = all.list.iter().map(|it| check_one(all, it, &engine));
    let (checked, found): (Vec<_>, Vec<_>) = each.unzip();
    let ends = (all.list.iter().zip(&checked))
        .flat_map(|(use_case, checked)| checked.ends.iter().map(move |end| (use_case, end)));
    let ends: Vec<_> = ends.collect();
    let passages = ends.iter().map(|(use_case, (spot, length, _))| Passage {
        pre: &use_case.pre,
        post: &use_case.spots[*spot].post,
        length: *length,
    });
    let navigation = Navigation::new(passages.collect());
    let is_sure = checked.iter().all(|it| it.has_all_ends);
    let (mut remarks, mut findings) = (all.remarks.clone(), Findings::new());
    let (mut ways, mut entered) = (BTreeMap::new(), Vec::new());
    for ((use_case, checked), found) in all.list.iter().zip(&checked).zip(found) {
        let pre = &use_case.pre;
        let way = ways
            .entry(pre)
            .or_insert_with(|| navigation.way_to(pre, &engine));
        if let Some(why) = checked.doubt.as_ref().or(way.as_ref().err()) {
            let message = format!("{} is not checked in full: {why}", use_case.name);
            remarks.doubt(&diagrams.activities[use_case.activity].origin, message);
        }
        match way {
            Ok(Some(way)) => {
                let before: u32 = way.iter().map(|&end| ends[end].1.1).sum();
                for (length, mut finding) in found.into_values() {
                    let runs = way.iter().flat_map(|&end| &ends[end].1.2);
                    finding.trace.splice(..0, runs.cloned());
                    keep_shorter(&mut findings, before + length, finding);
                }
                entered.extend(&checked.entered);
            }
            Ok(None) if is_sure => {
                let finding = never_starts(all, use_case, navigation.missing(pre));
                keep_shorter(&mut findings, 0, finding);
            }
            _ => entered.extend(&checked.entered),
        }
    }
    add_unreachable(all, entered, &mut findings);
    let mut findings = Vec::from_iter(findings.into_values().map(|(_, finding)| finding));
    findings.sort_by_key(|it| {
        (
            it.activity,
            diagrams.activities[it.activity][it.node].origin.line,
        )
    });
    Outcome {
        findings,
        doubts: remarks.doubts,
    }
}

fn check_one(all: &UseCases, use_case: &UseCase, engine: &Engine) -> (Checked, Findings) {
    let search = Search::run(use_case, all.diagrams, engine);
    let explainer = Explainer {
        diagrams: all.diagrams,
        use_case,
        liveness: &search.liveness,
    };
    let mut findings = Findings::new();
    let mut checked = Checked {
        entered: unreachable::entered(use_case, &search.answers),
        ends: Vec::new(),
        has_all_ends: (search.answers.iter())
            .all(|(goal, answer)| answer.is_ok() || !matches!(goal, Goal::Reached(_))),
        doubt: (search.answers.values()).find_map(|answer| answer.as_ref().err().cloned()),
    };
    for (&goal, answer) in &search.answers {
        let (Ok(Some(run)), spot) = (answer, goal.spot(use_case)) else {
            continue;
        };
        let length = length(use_case, run);
        if let Some(kind) = goal.kind() {
            let place = use_case.spots[spot].place;
            let mut finding = finding(kind, place, explainer.message(goal, run));
            finding.trace = explainer.visits(run);
            keep_shorter(&mut findings, length, finding);
        } else if goal == Goal::Reached(spot) && !use_case.spots[spot].post.is_empty() {
            checked.ends.push((spot, length, explainer.visits(run)));
        }
    }
    (checked, findings)
}

fn length(use_case: &UseCase, run: &Run) -> u32 {
    let length = |step: &Step| match *step {
        Step::Arrow(arrow) => use_case.arrows[arrow].length,
        Step::Access { .. } => 0,
    };
    run.steps.iter().map(length).sum()
}

fn finding(kind: FindingKind, place: Place, message: String) -> Finding {
    Finding {
        kind,
        message,
        activity: place.activity,
        node: place.node,
        trace: Vec::new(),
    }
}

fn keep_shorter(findings: &mut Findings, length: u32, finding: Finding) {
    let (activity, node) = (finding.activity, finding.node);
    let key = (Place { activity, node }, finding.kind);
    if findings.get(&key).is_none_or(|known| length < known.0) {
        findings.insert(key, (length, finding));
    }
}

fn never_starts(all: &UseCases, use_case: &UseCase, missing: Option<usize>) -> Finding {
    let cause = match missing {
        Some(label) => format!(
            "no run grants `{}`; add it to the `post:` note of a final node",
            all.labels[label]
        ),
        None => "the labels in its `pre:` note are never held together".to_owned(),
    };
    let message = format!(
        "{} never starts, and so is not checked: {cause}",
        use_case.name
    );
    finding(
        FindingKind::Unreachable,
        use_case.spots[ROOT].place,
        message,
    )
}

/// An activity that no run enters is itself part of a dead stretch.
fn add_unreachable(all: &UseCases, entered: Vec<Place>, findings: &mut Findings) {
    let mut live = BTreeMap::new();
    for place in entered {
        let count = all.diagrams.activities[place.activity].nodes.len();
        let nodes = live
            .entry(place.activity)
            .or_insert_with(|| IdSet::new(count));
        nodes.insert(place.node);
        findings.remove(&(place, FindingKind::Unreachable));
    }
    for (index, entered) in live {
        let activity = &all.diagrams.activities[index];
        // What is not understood may lead anywhere.
        let mut kinds = activity.nodes.iter().map(|node| &node.kind);
        if kinds.any(|kind| matches!(kind, NodeKind::Unsupported { .. })) {
            continue;
        }
        for (node, edge) in all.games[index].first_unreachable(&entered) {
            let place = Place {
                activity: index,
                node,
            };
            let message = unreachable::message(activity, node, edge);
            keep_shorter(
                findings,
                0,
                finding(FindingKind::Unreachable, place, message),
            );
        }
    }
}
