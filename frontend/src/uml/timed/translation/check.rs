//! Turns the answers to a translation's own queries into findings.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;
use tazo_checker::network::Network;
use tazo_checker::trace::{State, Trace};
use tazo_checker::{InvalidNetwork, Options, Outcome, Query, TraceKind, Verdict, verify};

use super::Translation;
use super::properties::Property;
use crate::ids::{IdSet, with_ids};
use crate::uml::finding::TRACE_LOST;
use crate::uml::generated::budget::Budget;
use crate::uml::model::NodeRef;
use crate::uml::timed::automata::automaton::{Event, Phase, Shortage, Sojourn};
use crate::uml::timed::processes::games;
use crate::uml::{EdgeId, Finding, FindingKind, NodeId, NodeKind, Visit};
use crate::{Diagnostic, DiagnosticKind};

/// What [`Translation::check_with`] has found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The findings, in the order of the diagrams.
    pub findings: Vec<Finding>,
    /// The defects that were found behind something that the network leaves out, and so may be none.
    pub withheld: Vec<Diagnostic>,
    /// Why there may be more: a limit, or a branch with too many tokens.
    pub undecided: Option<String>,
    /// Whether a run may be cut short for want of room for a token, so that no query about all runs
    /// is decided.
    pub crowded: bool,
    /// An invalid evaluation, such as a variable out of its range, with the run that leads to it.
    pub fault: Option<(Diagnostic, Vec<Visit>)>,
    /// The most states that one of the searches stored.
    pub stored: u64,
}

impl Report {
    /// Why a verdict on one of the translation's queries may not hold for the diagrams: some runs
    /// were cut short for want of room for a token. A state that was reached stays reached.
    pub fn doubt(&self, query: &Query, verdict: &Verdict) -> Option<&str> {
        let is_reached = matches!(
            (query, verdict),
            (Query::Possibly(_), Verdict::Satisfied)
                | (Query::Invariantly(_), Verdict::NotSatisfied)
        );
        (self.undecided.as_deref()).filter(|_| self.crowded && !is_reached)
    }
}

impl Translation {
    /// Looks for stuck tokens, deadlocks, endless loops and unreachable nodes.
    ///
    /// The check runs a few searches, which share the time limit of the options. It chooses their
    /// traces and their rule for overflow.
    pub fn check_with(&mut self, options: &Options) -> Result<Report, InvalidNetwork> {
        let budget = Budget::new(options);
        self.find_defects(|network, queries, trace| {
            let mut options = budget.remaining();
            options.trace = trace;
            verify(network, queries, &options)
        })
    }

    /// As [`check_with`](Self::check_with), but `search` answers the queries about the network,
    /// with traces of the given kind.
    #[deprecated(note = "use `check_with`, which takes the checker's options")]
    pub fn check<E>(
        &mut self,
        search: impl FnMut(&Network, &[Query], Option<TraceKind>) -> Result<Vec<Outcome>, E>,
    ) -> Result<Report, E> {
        self.find_defects(search)
    }

    fn find_defects<E>(
        &mut self,
        mut search: impl FnMut(&Network, &[Query], Option<TraceKind>) -> Result<Vec<Outcome>, E>,
    ) -> Result<Report, E> {
        let mut report = Report::default();
        let (mut entries, mut defects): (Vec<_>, Vec<_>) = self
            .properties
            .iter()
            .cloned()
            .partition(|it| matches!(it.0, Property::Entry(_)));
        let (mut deadlocked, mut entered) = (BTreeSet::new(), BTreeSet::new());
        // Each round finds a shortest deadlock with a token at a node that is not yet reported.
        while !defects.is_empty() {
            let (properties, queries): (Vec<_>, Vec<_>) =
                std::mem::take(&mut defects).into_iter().unzip();
            let outcomes = search(self.model.network(), &queries, Some(TraceKind::Shortest))?;
            for (property, outcome) in properties.into_iter().zip(&outcomes) {
                let holds = self.decided(outcome, &mut report);
                report.crowded |= matches!(property, Property::Crowding(..)) && holds != Some(true);
                let trace = match (holds, &outcome.trace) {
                    (Some(false), Some(trace)) => trace,
                    (Some(false), None) => {
                        report
                            .undecided
                            .get_or_insert_with(|| TRACE_LOST.to_owned());
                        continue;
                    }
                    _ => continue,
                };
                entered.extend(self.nodes_on(trace));
                match property {
                    Property::Defect(kind, at) => {
                        report.findings.push(self.defect(kind, at, trace))
                    }
                    Property::Crowding(at, shortage) => {
                        report.undecided = Some(self.crowding(at, shortage))
                    }
                    Property::Deadlock | Property::Entry(_) => {
                        report
                            .findings
                            .extend(self.deadlocks(trace, &mut deadlocked));
                        let rest = self.formulas.deadlock(|at| !deadlocked.contains(at));
                        let rest =
                            rest.and_then(|rest| self.model.query(&format!("A[] not {rest}")));
                        defects.extend(rest.map(|rest| {
                            (
                                property,
                                rest.query.expect("a part of a query that compiled"),
                            )
                        }));
                    }
                }
            }
        }
        if report.undecided.is_none() && report.fault.is_none() {
            // Each witness is replayed, so none is sought for a node that a trace has passed already.
            entries.retain(|it| !matches!(it.0, Property::Entry(at) if entered.contains(&at)));
            let (properties, queries): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
            for (property, outcome) in
                properties
                    .iter()
                    .zip(search(self.model.network(), &queries, None)?)
            {
                if let (Property::Entry(at), Some(true)) =
                    (property, self.decided(&outcome, &mut report))
                {
                    entered.insert(*at);
                }
            }
            if report.undecided.is_none() && report.fault.is_none() {
                report.findings.extend(self.unreachable(&entered));
            }
        }
        report.findings.sort_by_key(|it| {
            (
                it.activity,
                self.diagrams.activities[it.activity][it.node].origin.line,
                it.node,
                it.kind,
            )
        });
        self.withhold(&mut report);
        Ok(report)
    }

    /// The nodes that the tokens of a run have been at.
    fn nodes_on(&self, trace: &Trace) -> BTreeSet<NodeRef> {
        let states = trace.steps.iter().map(|it| &it.state);
        let places = (states.chain([&trace.initial])).flat_map(|it| with_ids(&it.locations));
        let mut nodes = BTreeSet::new();
        for (process, &location) in places.collect::<HashSet<_>>() {
            let location = self.location(process, location);
            let own = location
                .node
                .iter()
                .flat_map(|it| location.passed.iter().chain([it]));
            nodes.extend(own.map(|&it| NodeRef::new(self.activity(process), it)));
        }
        nodes
    }

    fn crowding(&self, at: NodeRef, shortage: Shortage) -> String {
        let (node, room) = (at.of(&self.diagrams), self.options.tokens.max(1));
        let what = match shortage {
            Shortage::Tokens => {
                format!("more than {room} tokens can be in one branch here at a time")
            }
            _ => shortage.describe(node.title()),
        };
        let can_grow = matches!(shortage, Shortage::Tokens | Shortage::Objects);
        format!(
            "{}: {what}{}",
            node.origin,
            if can_grow {
                "; --tokens makes more room"
            } else {
                ""
            }
        )
    }

    /// Takes out the findings that depend on something that the network leaves out.
    fn withhold(&self, report: &mut Report) {
        report.findings.retain(|finding| {
            let at = NodeRef::new(finding.activity, finding.node);
            let Some(&gap) = self.dependence.nodes.get(&at) else {
                return true;
            };
            let message = format!(
                "there may be a defect here ({}: {}), but it depends on what is not understood at {}",
                finding.kind, finding.message, self.remarks.gaps[gap].origin
            );
            let doubt = at.of(&self.diagrams).origin.diagnostic(DiagnosticKind::Warning, message);
            report.withheld.extend((!finding.kind.is_warning()).then_some(doubt));
            false
        });
    }

    /// Whether the query holds. If that is not known, the report learns why.
    fn decided(&self, outcome: &Outcome, report: &mut Report) -> Option<bool> {
        report.stored = report.stored.max(outcome.stored);
        match &outcome.verdict {
            Verdict::Satisfied => return Some(true),
            Verdict::NotSatisfied => return Some(false),
            Verdict::Unknown(why) => _ = report.undecided.get_or_insert_with(|| why.to_string()),
            Verdict::Error(fault) if report.fault.is_none() => {
                let trace = outcome.trace.as_ref();
                let origin = trace.and_then(|trace| self.culprit(trace));
                let origin = origin.unwrap_or(&self.diagrams.activities[0].origin);
                let visits = trace.map(|trace| self.visits(trace)).unwrap_or_default();
                report.fault = Some((
                    origin.diagnostic(DiagnosticKind::Invalid, &fault.message),
                    visits,
                ));
            }
            Verdict::Error(_) => {}
        }
        None
    }

    fn finding(
        &self,
        kind: FindingKind,
        NodeRef { activity, node }: NodeRef,
        trace: Vec<Visit>,
        describe: impl FnOnce(&str) -> String,
    ) -> Finding {
        let diagram = &self.diagrams.activities[activity];
        let message = describe(&format!("`{}` in {}", diagram[node].title(), diagram.name));
        Finding {
            kind,
            message,
            activity,
            node,
            trace,
        }
    }

    fn defect(&self, kind: FindingKind, at: NodeRef, trace: &Trace) -> Finding {
        let visits = self.visits(trace);
        let last = visits
            .iter()
            .rfind(|visit| NodeRef::new(visit.activity, visit.node) == at);
        let values = last.iter().flat_map(|visit| &visit.values);
        let values =
            Vec::from_iter(values.map(|(name, value)| format!("{name} = {value}"))).join(", ");
        let room = self.options.queue.unwrap_or_default();
        self.finding(kind, at, visits, |place| match kind {
            FindingKind::Stuck if values.is_empty() => format!("no enabled edge out of {place}"),
            FindingKind::Stuck => format!("no enabled edge out of {place}, at {values}"),
            FindingKind::FullQueue => {
                format!("{place} sends to a full queue, which has room for {room}")
            }
            _ => format!("the loop at {place} takes no time and has no way out, so time stops"),
        })
    }

    /// A finding for each node that has a token at the end of the trace, and is not yet `known`.
    fn deadlocks(&self, trace: &Trace, known: &mut BTreeSet<NodeRef>) -> Vec<Finding> {
        let waits = self.waits(
            trace
                .steps
                .last()
                .map_or(&trace.initial, |step| &step.state),
        );
        let mut visits = self.visits(trace);
        let time = Some(self.unscaled(trace.steps.iter().map(|step| step.delay).sum()));
        visits.extend(
            waits
                .iter()
                .map(|(&NodeRef { activity, node }, event)| Visit {
                    activity,
                    node,
                    edge: None,
                    time,
                    event: event.clone(),
                    values: Vec::new(),
                }),
        );
        let describe =
            |what: &str, place: &str| format!("{place} {what}, and no other token can move");
        let new = waits.iter().filter(|(at, _)| known.insert(**at));
        new.map(|(&at, what)| {
            self.finding(FindingKind::Deadlock, at, visits.clone(), |place| {
                describe(what, place)
            })
        })
        .collect()
    }

    /// What the tokens of a deadlock wait for.
    fn waits(&self, state: &State) -> BTreeMap<NodeRef, String> {
        let at_join = || "waits for its other branches".to_owned();
        let counters = self.automata.counters.iter().zip(&self.cells.counters);
        let counted = counters.filter(|&(_, &cell)| state.variables[cell] > 0);
        let mut waits: BTreeMap<_, _> = counted
            .map(|(it, _)| (NodeRef::new(it.activity, it.join), at_join()))
            .collect();
        for (automaton, at) in self.automata.list.iter().zip(&state.locations) {
            let location = &automaton.locations[at.index()];
            let Some(node) = location
                .node
                .filter(|_| location.sojourn == Sojourn::Blocked)
            else {
                continue;
            };
            let exits = automaton.edges.iter().filter(|step| step.source == *at);
            let (mut verb, mut names) = ("", Vec::new());
            for event in exits.flat_map(|step| &step.transition.events) {
                if let Event::Signal(_, exchange) = event {
                    verb = if exchange.sends { "send" } else { "accept" };
                    names.push(self.signals[exchange.signal].name.as_str());
                }
            }
            names.dedup();
            let what = match location.phase {
                Phase::Gathering(_) => at_join(),
                _ if names.is_empty() => "waits for an object".to_owned(),
                _ => format!("waits to {verb} {}", names.join(" or ")),
            };
            waits.insert(NodeRef::new(automaton.activity, node), what);
        }
        waits
    }

    /// The first node of each stretch that no run enters.
    fn unreachable(&self, entered: &BTreeSet<NodeRef>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (index, (game, objects)) in games(&self.diagrams).iter().enumerate() {
            let activity = game.activity;
            let entered = IdSet::from_fn(activity.nodes.len(), |node| {
                entered.contains(&NodeRef::new(index, node))
            });
            // An activity that is never called lies behind its calls.
            if !game.starts.is_empty() && !game.starts.iter().any(|&node| entered[node]) {
                continue;
            }
            // A node that only gets objects from dead nodes lies behind those.
            let is_first = |&node: &NodeId| {
                let mut flows = objects.inlets(node).iter().flat_map(|it| &it.edges);
                let is_behind = |edge: EdgeId| {
                    let source = activity[edge].source;
                    !entered[source] && !matches!(activity[source].kind, NodeKind::Object { .. })
                };
                !objects.runs_on_objects(node) || !flows.all(|&it| is_behind(it))
            };
            let first = game
                .first_unreachable(&entered)
                .into_keys()
                .filter(is_first);
            findings.extend(first.map(|node| {
                let describe = |place: &str| format!("no run enters {place}");
                self.finding(
                    FindingKind::Unreachable,
                    NodeRef::new(index, node),
                    Vec::new(),
                    describe,
                )
            }));
        }
        findings
    }
}
