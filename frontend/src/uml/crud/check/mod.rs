//! The check: each use case on its own, then the navigation between them.

mod explain;
mod navigation;
mod refinement;
mod replay;
mod searches;
mod tour;
mod unreachable;

use std::collections::BTreeMap;

use tazo_checker::Options;

use super::model::use_case::{Literal, ROOT, UseCase};
use super::reading::UseCases;
use crate::Diagnostic;
use crate::ids::IdSet;
use crate::uml::model::NodeRef;
use crate::uml::{Finding, FindingKind, NodeKind, Visit};
use explain::{Explainer, with_guesses};
use navigation::Navigation;
use refinement::Refinement;
use replay::{TraceEntry, UseCaseTrace};
use searches::Searches;
use tour::Completion;

/// What a check finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The findings in the order of the diagrams, once for each node and kind.
    pub findings: Vec<Finding>,
    /// What could not be understood or decided. With any, there may be more findings.
    pub doubts: Vec<Diagnostic>,
    /// How many use cases never start, and so are not checked.
    pub never_started: usize,
}

/// The shortest finding of each kind at each node, with its length.
type Findings = BTreeMap<(NodeRef, FindingKind), (u32, Finding)>;

/// What a use case does once it has started.
struct Checked<'u> {
    entered: Vec<NodeRef>,
    /// The ends that it reaches and that change labels: each with the length of a run, and the run.
    ends: Vec<(&'u [Literal], u32, Vec<Visit>)>,
    /// Whether the use case surely reaches no other such end.
    has_all_ends: bool,
    /// Why some of this is not known.
    doubt: Option<String>,
}

impl UseCases<'_> {
    /// Looks for every defect. Of the options, only the threads, limits and progress count.
    pub fn check(&self, options: &Options) -> Outcome {
        check(self, options)
    }
}

fn check(all: &UseCases, options: &Options) -> Outcome {
    let (diagrams, searches) = (all.diagrams, Searches::new(options));
    let each = all.list.iter().map(|it| check_one(all, it, &searches));
    let (checked, found): (Vec<_>, Vec<_>) = each.unzip();
    let ends = (checked.iter().enumerate())
        .flat_map(|(use_case, checked)| checked.ends.iter().map(move |end| (use_case, end)));
    let ends: Vec<_> = ends.collect();
    let completions = ends
        .iter()
        .map(|&(use_case, &(post, length, _))| Completion {
            use_case,
            post,
            length,
        });
    let pre = all.list.iter().map(|it| &it.pre[..]);
    let navigation = Navigation::new(pre.collect(), completions.collect(), all.labels.len());
    let is_sure = checked.iter().all(|it| it.has_all_ends);
    let (mut remarks, mut findings) = (all.remarks.clone(), Findings::new());
    let (mut ways, mut entered, mut never_started) = (BTreeMap::new(), Vec::new(), 0);
    for (index, (checked, found)) in checked.iter().zip(found).enumerate() {
        let (use_case, pre) = (&all.list[index], &all.list[index].pre);
        // Only a finding's trace shows the way.
        let way = match found.is_empty() && navigation.surely_starts(index) {
            true => &Ok(Some(Vec::new())),
            false => &*(ways.entry(pre)).or_insert_with(|| navigation.way_to(index, &searches)),
        };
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
                never_started += 1;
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
        never_started,
    }
}

fn check_one<'u>(
    all: &UseCases,
    use_case: &'u UseCase,
    searches: &Searches,
) -> (Checked<'u>, Findings) {
    let refinement = Refinement::run(use_case, all.diagrams, searches);
    let explainer = Explainer {
        diagrams: all.diagrams,
        use_case,
        liveness: &refinement.liveness,
    };
    let mut findings = Findings::new();
    let mut checked = Checked {
        entered: unreachable::entered(use_case, &refinement.answers),
        ends: Vec::new(),
        has_all_ends: (refinement.answers.iter())
            .all(|(goal, answer)| answer.is_ok() || goal.post(use_case).is_none()),
        doubt: (refinement.answers.values()).find_map(|answer| answer.as_ref().err().cloned()),
    };
    for (&goal, answer) in &refinement.answers {
        let (Ok(Some(run)), place) = (answer, goal.place(use_case)) else {
            continue;
        };
        let length = length(use_case, run);
        if let Some(kind) = goal.kind(use_case) {
            let node_ref = use_case.places[place].node_ref;
            let mut finding = finding(kind, node_ref, explainer.message(goal, run));
            finding.trace = explainer.visits(run);
            keep_shorter(&mut findings, length, finding);
        } else if let Some(post) = goal.post(use_case) {
            checked.ends.push((post, length, explainer.visits(run)));
        }
    }
    (checked, findings)
}

fn length(use_case: &UseCase, run: &UseCaseTrace) -> u32 {
    let length = |step: &TraceEntry| match *step {
        TraceEntry::Arrow(arrow) => use_case.arrows[arrow].length,
        TraceEntry::Access { .. } => 0,
    };
    run.steps.iter().map(length).sum()
}

fn finding(kind: FindingKind, node_ref: NodeRef, message: String) -> Finding {
    Finding {
        kind,
        message,
        activity: node_ref.activity,
        node: node_ref.node,
        trace: Vec::new(),
    }
}

fn keep_shorter(findings: &mut Findings, length: u32, finding: Finding) {
    let (activity, node) = (finding.activity, finding.node);
    let key = (NodeRef { activity, node }, finding.kind);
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
        use_case.places[ROOT].node_ref,
        message,
    )
}

/// An activity that no run enters is itself part of a dead stretch.
fn add_unreachable(all: &UseCases, entered: Vec<NodeRef>, findings: &mut Findings) {
    let mut live = BTreeMap::new();
    for node_ref in entered {
        let count = all.diagrams.activities[node_ref.activity].nodes.len();
        let nodes = live
            .entry(node_ref.activity)
            .or_insert_with(|| IdSet::new(count));
        nodes.insert(node_ref.node);
        findings.remove(&(node_ref, FindingKind::Unreachable));
    }
    for (index, entered) in live {
        let activity = &all.diagrams.activities[index];
        // What is not understood may lead anywhere.
        let mut kinds = activity.nodes.iter().map(|node| &node.kind);
        if kinds.any(|kind| matches!(kind, NodeKind::Unsupported { .. })) {
            continue;
        }
        for (node, edge) in all.games[index].first_unreachable(&entered) {
            let node_ref = NodeRef {
                activity: index,
                node,
            };
            let guesses = edge.into_iter().flat_map(|edge| {
                let source = NodeRef::new(index, activity[edge].source);
                all.guards
                    .range((source, None)..)
                    .take_while(move |it| it.0.0 == source)
            });
            let guesses = guesses.map(|it| &it.1.account).filter(|it| it.is_guess);
            let guesses = Vec::from_iter(guesses.map(|it| it.rule.as_str()));
            let message = with_guesses(
                unreachable::message(activity, node, edge),
                guesses.into_iter(),
            );
            keep_shorter(
                findings,
                0,
                finding(FindingKind::Unreachable, node_ref, message),
            );
        }
    }
}
