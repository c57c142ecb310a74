//! Holds the checker's outcomes against the region graph.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use tazo_checker::network::{ClockId, Formula, Network};
use tazo_checker::trace::{Ending, Time, Trace};
use tazo_checker::{
    Obstacle, Outcome, Overflow, Quantity, Query, TraceKind, Undecided, Value, Verdict,
};
use tazo_frontend::Format;

use crate::ballast::{bears_twins, with_ballast};
use crate::certificates::{certify, draft};
use crate::edit::scaled;
use crate::graph::{
    Graph, TooLarge, formulas, has_stopwatches, is_universal, mentions, quantities,
};
use crate::ranks::verify;
use crate::region::Limits;
use crate::resume::resumes_to;
use crate::setting::Setting;
use crate::successors::Faults;
use crate::text::reread;
use crate::values::{clock_value, integer_value};

/// With a larger region graph, the checker is only compared with itself.
pub const MAX_NODES: usize = 3_000;

/// With a larger one, ballast would make the searches too slow.
const MAX_NODES_WITH_BALLAST: usize = 500;

/// A clock that exceeds this, and every value that the checker names, counts as unbounded.
const HORIZON: i32 = 10;

/// What a query counts as whose search met the time limit.
const UNFINISHED: &str = "queries not checked, as they met the time limit";

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub network: Network,
    pub queries: Vec<Query>,
    /// No clock is compared with or set to more.
    pub largest: i32,
    pub overflow: Overflow,
    /// A format to write it in, if its names and its arrays are as a file would have them.
    pub format: Option<Format>,
}

#[derive(Debug)]
pub struct Failure {
    pub setting: Setting,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Tally {
    /// How often each kind of thing has been checked.
    pub counts: BTreeMap<String, u64>,
    /// The searches that have not ended.
    pub unfinished: Vec<String>,
}

impl Tally {
    pub fn count(&mut self, what: impl Into<String>) {
        *self.counts.entry(what.into()).or_default() += 1;
    }

    pub fn of(&self, what: &str) -> u64 {
        self.counts.get(what).copied().unwrap_or(0)
    }
}

type Checked = Result<(), String>;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(otherwise()) }
}

pub fn compare(case: &Case, settings: &[Setting], tally: &mut Tally) -> Result<(), Failure> {
    let all: Vec<&Formula> = case.queries.iter().flat_map(formulas).collect();
    let limits = Limits::new(case.network.clocks.len());
    let Ok(mut graph) = Graph::new(&case.network, case.overflow, &all, limits, MAX_NODES) else {
        tally.count("networks too large for a region graph");
        return compare_with_plain(case, settings, tally);
    };
    tally.count("networks");
    let evidence: Vec<_> = case.queries.iter().map(|it| graph.evidence(it)).collect();
    let invalid: Vec<_> = case.queries.iter().map(|it| graph.is_invalid(it)).collect();

    let bears_ballast = graph.len() <= MAX_NODES_WITH_BALLAST && bears_twins(case);
    let mut judge = Judge {
        network: &case.network,
        overflow: case.overflow,
        graph: &graph,
        measured: BTreeMap::new(),
        tally,
    };
    for &setting in settings {
        let setting = setting.with_ballast_if(bears_ballast);
        let fail = |message| Failure { setting, message };
        let scale = setting.scale(case.largest);
        let shown = scaled(case, scale);
        let outcomes = run(&shown, setting, judge.tally).map_err(fail)?;
        for (index, outcome) in outcomes.iter().enumerate() {
            let asked = Asked {
                index,
                query: &case.queries[index],
                evidence: &evidence[index],
                is_invalid: invalid[index],
                scale,
                trace: setting.trace,
            };
            let checked = judge.outcome(&asked, outcome);
            checked.map_err(|message| fail(format!("query {index}: {message}")))?;
        }
    }
    Ok(())
}

/// Holds the outcomes under each setting that has reductions or a certificate against those under the plain one.
fn compare_with_plain(case: &Case, settings: &[Setting], tally: &mut Tally) -> Result<(), Failure> {
    let decided = |it: &Outcome| matches!(it.verdict, Verdict::Satisfied | Verdict::NotSatisfied);
    let mut plain = None;
    for &setting in settings.iter().filter(|it| it.reductions || it.certifies) {
        let setting = setting.with_ballast_if(false);
        let fail = |message| Failure { setting, message };
        let plain = match &mut plain {
            Some(plain) => plain,
            None => {
                let plainly = Setting {
                    patience: setting.patience,
                    ..Setting::PLAIN
                };
                plain.insert(run(case, plainly, tally).map_err(fail)?)
            }
        };
        let outcomes = run(case, setting, tally).map_err(fail)?;
        for (index, (plain, other)) in plain.iter().zip(&outcomes).enumerate() {
            let [expected, found] = [plain, other].map(|it| (&it.verdict, &it.values));
            if decided(plain) && decided(other) && expected != found {
                return Err(fail(format!("query {index}: {found:?}, not {expected:?}")));
            }
        }
    }
    Ok(())
}

/// The case as the checker is to get it: read from a file, or else with ballast.
fn presented(case: &Case, setting: Setting, tally: &mut Tally) -> Result<Case, String> {
    if let Some(format) = case.format.filter(|_| setting.rereads) {
        match reread(case, format)? {
            Ok(case) => {
                tally.count(format!("networks read as {format:?}"));
                return Ok(case);
            }
            Err(why) => tally.count(format!("networks not read: {why}")),
        }
    }
    (setting.ballast > 0).then(|| tally.count("networks with ballast"));
    Ok(with_ballast(case, setting.ballast))
}

/// The outcomes, with their traces replayed and their certificate checked.
fn run(case: &Case, setting: Setting, tally: &mut Tally) -> Result<Vec<Outcome>, String> {
    let case = &presented(case, setting, tally)?;
    let batch = if setting.together {
        case.queries.len().max(1)
    } else {
        1
    };
    let (mut outcomes, mut options) = (Vec::new(), setting.options());
    options.overflow = case.overflow;
    let certifies = setting.certifies && setting.ranks == 1 && setting.steps.is_none();
    let draft = certifies.then(|| draft(&mut options));
    for queries in case.queries.chunks(batch) {
        let verified = AssertUnwindSafe(|| verify(&case.network, queries, &options, setting.ranks));
        let start = Instant::now();
        let verified = catch_unwind(verified).map_err(|_| "the checker panicked")?;
        let verified = verified.map_err(|error| error.to_string())?;
        // In the last third of the time limit, an outcome may be that of a query's trial on its own.
        let is_late = start.elapsed() >= setting.patience * 2 / 3;
        match setting.steps.filter(|_| !setting.walks) {
            None => {}
            Some(_) if is_late => tally.count("searches not resumed, as they took too long"),
            Some(steps) => {
                let run = (options.clone(), setting.ranks);
                let runs = resumes_to(&verified, &case.network, queries, run, steps)?;
                (1..runs).for_each(|_| tally.count("searches resumed from a checkpoint"));
            }
        }
        outcomes.extend(verified);
    }
    require(outcomes.len() == case.queries.len(), || {
        "outcomes are missing".into()
    })?;
    for (index, outcome) in outcomes.iter().enumerate() {
        if let Verdict::Unknown(why) = &outcome.verdict {
            let excused = is_excused(why, &case.network, &case.queries[index]);
            match why {
                Undecided::TimeLimit => {
                    let explored = outcome.explored;
                    tally.unfinished.push(format!(
                        "query {index} has not ended after {explored} states: {setting:?}"
                    ));
                    tally.count(UNFINISHED);
                }
                _ => require(excused, || format!("query {index}: unknown: {why}"))?,
            }
        }
        if outcome.traffic.is_some_and(|it| it.sent_bytes > 0) {
            tally.count("answers from several ranks");
        }
        if outcome.wrapped.is_some() {
            require(case.overflow == Overflow::Wrap, || {
                "a result has wrapped".into()
            })?;
            tally.count("answers with wrapped results");
        }
        for record in outcome.reductions.iter().filter(|record| record.used) {
            tally.count(format!("answers with {}", record.reduction));
        }
        if let Some(trace) = &outcome.trace {
            let replayed = trace.replay(&case.network);
            replayed.map_err(|why| format!("query {index}: the trace does not replay: {why}"))?;
            tally.count(format!("traces that end in {}", ending(trace)));
            if (outcome.reductions.iter())
                .any(|it| it.used && it.reduction == tazo_checker::Reduction::Walks)
            {
                tally.count(format!("walks that end in {}", ending(trace)));
            }
        }
    }
    (draft.iter()).try_for_each(|draft| certify(draft, case, &outcomes, tally))?;
    Ok(outcomes)
}

/// Whether the documented bounds of the checker allow this reason. A defect is never allowed.
fn is_excused(why: &Undecided, network: &Network, query: &Query) -> bool {
    match why {
        Undecided::OverApproximation(_) => has_stopwatches(network),
        Undecided::Unsupported(Obstacle::UnlistableValues(_)) => matches!(query, Query::Bounds(..)),
        _ => false,
    }
}

/// One query, as it was put to the checker.
struct Asked<'a> {
    index: usize,
    query: &'a Query,
    evidence: &'a [bool],
    /// The query itself is an invalid evaluation somewhere.
    is_invalid: bool,
    /// What the constants were multiplied by.
    scale: i32,
    trace: Option<TraceKind>,
}

struct Judge<'a> {
    network: &'a Network,
    overflow: Overflow,
    graph: &'a Graph<'a>,
    /// The halves of a clock over the evidence, by query, clock and ceiling.
    measured: BTreeMap<(usize, ClockId, i32), Option<BTreeSet<i32>>>,
    tally: &'a mut Tally,
}

impl Judge<'_> {
    fn outcome(&mut self, asked: &Asked, outcome: &Outcome) -> Checked {
        let (query, verdict) = (asked.query, &outcome.verdict);
        let stopwatches = has_stopwatches(self.network);
        let satisfied = match verdict {
            Verdict::Satisfied => true,
            Verdict::NotSatisfied => false,
            Verdict::Error(fault) => {
                self.tally.count("errors");
                let traced = outcome
                    .trace
                    .as_ref()
                    .is_some_and(|it| ending(it) == "a fault");
                require(traced, || format!("no trace leads to the error: {fault}"))?;
                asked
                    .is_invalid
                    .then(|| self.tally.count("errors in queries"));
                // Runs in whole units may all miss a fault whose trace has been replayed.
                let real = asked.is_invalid || stopwatches || self.graph.faults() != Faults::None;
                return require(real, || format!("no evaluation is invalid, yet: {fault}"));
            }
            Verdict::Unknown(why) if is_excused(why, self.network, query) => {
                self.tally.count(match stopwatches {
                    true => "unknown, with stopwatches".into(),
                    false => format!("unknown: {why}").replace(|it: char| it.is_numeric(), ""),
                });
                return Ok(());
            }
            Verdict::Unknown(Undecided::TimeLimit) => return Ok(()),
            Verdict::Unknown(why) => return Err(format!("unknown: {why}")),
        };
        let witnessed = satisfied != is_universal(query);
        let expected = self.graph.is_satisfied(query, asked.evidence);
        let reachability = matches!(query, Query::Possibly(_) | Query::Invariantly(_));
        let quantities = quantities(query);
        let traced = outcome.trace.is_some() || asked.trace.is_none();
        require(traced || !witnessed || quantities.is_some(), || {
            "there is no trace".into()
        })?;
        let deadlock = formulas(query)
            .iter()
            .any(|it| mentions(it, |it| *it == Formula::Deadlock));
        if stopwatches {
            // Runs in whole units are only some of the runs, and cannot tell a deadlock.
            self.tally.count("verdicts with stopwatches");
            let missed = reachability && !deadlock && !witnessed && satisfied != expected;
            return require(!missed, || {
                format!("a run in whole units refutes {verdict:?}")
            });
        }
        let searched_all = reachability && !witnessed || matches!(query, Query::Bounds(..));
        let is_certain = asked.is_invalid || self.graph.faults() == Faults::Certain;
        require(!(searched_all && is_certain), || {
            format!("{verdict:?} overlooks an invalid evaluation")
        })?;
        if asked.is_invalid && !reachability {
            self.tally
                .count("verdicts that come before an invalid evaluation of their query");
            return Ok(());
        }
        require(satisfied == expected, || format!("{verdict:?} is wrong"))?;
        self.tally.count(format!("verdicts {verdict:?}"));
        match (quantities, &outcome.trace) {
            (Some(quantities), _) if satisfied => {
                require(quantities.len() == outcome.values.len(), || {
                    "values are missing".into()
                })?;
                let mut pairs = quantities.iter().zip(&outcome.values);
                pairs.try_for_each(|(quantity, value)| self.value(asked, quantity, value))
            }
            (None, Some(trace)) if reachability => self.finite_trace(asked, trace),
            (None, Some(trace)) => self.maximal_trace(asked, trace),
            _ => Ok(()),
        }
    }

    /// The node of each state of a trace.
    fn nodes(&self, asked: &Asked, trace: &Trace) -> Result<Vec<usize>, String> {
        let states = [&trace.initial]
            .into_iter()
            .chain(trace.steps.iter().map(|it| &it.state));
        let nodes: Option<_> = states.map(|it| self.graph.find(it, asked.scale)).collect();
        nodes.ok_or("the trace has an unreachable state".into())
    }

    fn maximal_trace(&mut self, asked: &Asked, trace: &Trace) -> Checked {
        let maximal = !matches!(trace.ending, Ending::Reached | Ending::Fault { .. });
        require(maximal, || "the trace is not maximal".into())?;
        let stays = self
            .nodes(asked, trace)?
            .iter()
            .all(|&it| asked.evidence[it]);
        let late_start = matches!(asked.query, Query::LeadsTo(..));
        require(stays || late_start, || {
            "the trace leaves its formula".into()
        })
    }

    fn finite_trace(&mut self, asked: &Asked, trace: &Trace) -> Checked {
        let arrives = self
            .nodes(asked, trace)?
            .last()
            .is_some_and(|&it| asked.evidence[it]);
        require(arrives, || "the trace does not end in its goal".into())?;
        match asked.trace {
            Some(TraceKind::Shortest) => {
                let actions = trace.steps.iter().filter(|it| !it.moves.is_empty()).count();
                let fewest = self.graph.fewest_actions(asked.evidence);
                self.tally.count("shortest traces");
                require(fewest == Some(actions), || {
                    format!("{actions} actions, not {fewest:?}")
                })
            }
            Some(TraceKind::Fastest) => {
                let total: Time = trace.steps.iter().map(|step| step.delay).sum();
                let ceiling = (total / i128::from(asked.scale)).ceil().to_integer();
                let stopwatch = ClockId(self.network.clocks.len() as u32);
                let Some(halves) = self.halves(asked, stopwatch, ceiling as i32) else {
                    return Ok(());
                };
                let least = halves.first().copied().unwrap_or_default();
                let late = total - i128::from(least / 2) * i128::from(asked.scale);
                self.tally.count("fastest traces");
                let fastest = late == 0.into() || least % 2 == 1 && late < 1.into();
                require(fastest, || {
                    format!("the trace takes {total}, which is {late} too long")
                })
            }
            _ => Ok(()),
        }
    }

    /// The halves that a clock takes over the evidence. One past the last clock is the total time.
    fn halves(&mut self, asked: &Asked, clock: ClockId, ceiling: i32) -> Option<BTreeSet<i32>> {
        let measure = || {
            let (mut network, mut limits) = (self.network.clone(), self.graph.limits().clone());
            if clock.index() == network.clocks.len() {
                network.clocks = crate::build::clocks(clock.0 + 1);
                limits.ceilings.push(0);
            }
            limits.raise(clock.index(), ceiling);
            let mut graph = Graph::new(
                &network,
                self.overflow,
                &formulas(asked.query),
                limits,
                4 * MAX_NODES,
            )?;
            let evidence = graph.evidence(asked.query);
            let halves = graph.values(&Quantity::Clock(clock), &evidence).into_iter();
            Ok::<_, TooLarge>(halves.map(|it| it.min(2 * ceiling + 1)).collect())
        };
        let known = self.measured.entry((asked.index, clock, ceiling));
        let halves = known.or_insert_with(|| measure().ok()).clone();
        if halves.is_none() {
            self.tally.count("clock measures skipped as too large");
        }
        halves
    }

    fn value(&mut self, asked: &Asked, quantity: &Quantity, value: &Value) -> Checked {
        let expected = if let Quantity::Clock(clock) = quantity {
            let named = match value {
                Value::AtMost(end) | Value::AtLeast(end) => end.value,
                Value::Intervals(all) => all.last().map_or(0, |it| it.1.unwrap_or(it.0).value),
                _ => 0,
            };
            let named = (named / i64::from(asked.scale)).min(999) as i32 + 1;
            let open_ended = value.to_string().contains("unbounded");
            let ceiling = if open_ended {
                named.max(HORIZON)
            } else {
                named
            };
            let Some(halves) = self.halves(asked, *clock, ceiling) else {
                return Ok(());
            };
            clock_value(asked.query, &halves, ceiling, asked.scale.into())
        } else {
            integer_value(asked.query, &self.graph.values(quantity, asked.evidence))
        };
        self.tally.count("values");
        require(value.to_string() == expected, || {
            format!("the value is {expected}, not {value}")
        })
    }
}

fn ending(trace: &Trace) -> &'static str {
    match trace.ending {
        Ending::Deadlock { .. } => "a deadlock",
        Ending::WaitsForever => "waiting",
        Ending::Loop { zeno: true, .. } => "a Zeno loop",
        Ending::Loop { .. } => "a loop",
        Ending::Fault { .. } => "a fault",
        _ => "their goal",
    }
}
