//! Writes a small set of tests that covers a specification.
//!
//! The [`graph`] has the situations that a tester can bring about, by inputs at and beside the
//! boundaries of guards. Each of its steps meets some [`goals`]. A [`tour`] then goes from goal to
//! goal, and after each it listens to what follows, so that a wrong state has a chance to show.

mod goals;
mod graph;
mod tour;

use self::goals::{Aim, Subject};
use self::graph::Graph;
use super::script::{Script, with_setting};
use super::trial::Trial;
use super::{InvalidParty, Outcome, Party, Testing, Verdict};
use crate::Options;
use crate::network::{ClockId, EdgeId, ProcessId};
use crate::trace::Time;
use crate::zone::{ClockIndex, Constraint};

/// The tests that [`generate`] has written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Suite {
    /// The tests.
    pub scripts: Vec<Script>,
    /// A pass, unless a limit or an invalid evaluation ended the work. It has the edges that the
    /// tests cover, and the signals that they exchange.
    pub outcome: Outcome,
    /// How many boundaries of guards the tests meet.
    pub met: usize,
    /// The boundaries of guards that were seen, and that no test meets.
    pub missed: Vec<Boundary>,
}

/// A bound on a clock in the guard of an edge. A test meets it by taking the edge with the clock at
/// the bound or, if that is strict, just beside it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Boundary {
    /// The process.
    pub process: ProcessId,
    /// The edge.
    pub edge: EdgeId,
    /// The clock.
    pub clock: ClockId,
    /// The clock that is subtracted from it, if one is.
    pub minus: Option<ClockId>,
    /// `<`, `<=`, `>=` or `>`.
    pub relation: &'static str,
    /// The bound, in the unit of the traces.
    pub bound: Time,
}

/// Writes tests that take each edge of the specification, and meet each boundary of its guards.
/// As far as a small suite allows, they also take each edge in each state that it can be taken in.
///
/// Of the settings for testing, only that for eager inputs counts. The same models give the same
/// tests.
///
/// # Errors
///
/// If a party is malformed.
pub fn generate(
    specification: &Party<'_>,
    environment: Option<&Party<'_>>,
    testing: &Testing,
    options: &Options,
) -> Result<Suite, InvalidParty> {
    let (mut suite, mut exact) = (Suite::default(), Testing::default());
    exact.eager_inputs = testing.eager_inputs;
    let ended = with_setting(
        specification,
        environment,
        &exact,
        options,
        |setting, automata| {
            let mut graph =
                Graph::new(Trial::new(setting, automata)?.models, setting.parties.grain)?;
            graph.explore()?;
            let tours = tour::tours(&mut graph)?;
            suite = Suite::default();
            let signals = &setting.parties.signals;
            suite.outcome.exchanged = signals.names(&tours.exchanged);
            suite.outcome.withheld = signals.names(&graph.models.withheld);
            suite.outcome.tests = tours.scripts.len() as u64;
            suite.outcome.steps = tours.scripts.iter().map(|it| it.events.len() as u64).sum();
            suite.scripts = tours.scripts;
            for (id, goal) in graph.goals.iter().filter(|it| it.1.state.is_none()) {
                match (goal.subject, goal.aim, tours.met.contains(&id)) {
                    (Subject::Edge(process, edge), Aim::Any, true) => {
                        suite.outcome.covered.push((process, edge))
                    }
                    (_, Aim::Bound(_), true) => suite.met += 1,
                    (Subject::Edge(process, edge), Aim::Bound(bound), false) => {
                        suite.missed.push(Boundary::new(
                            process,
                            edge,
                            bound,
                            graph.models.specification.grain(),
                        ));
                    }
                    _ => {}
                }
            }
            Ok(Verdict::Pass)
        },
    )?;
    (suite.outcome.verdict, suite.outcome.wrapped) = (ended.verdict, ended.wrapped);
    Ok(suite)
}

impl Boundary {
    fn new(process: ProcessId, edge: EdgeId, constraint: Constraint, grain: i64) -> Self {
        let Constraint { left, right, bound } = constraint;
        let clock = |it: ClockIndex| it.0.checked_sub(1).map(ClockId);
        let time = Time::new(bound.value().into(), grain.into());
        let is_lower = left == ClockIndex::ZERO;
        Self {
            process,
            edge,
            clock: clock(left)
                .or(clock(right))
                .expect("a constraint has a clock"),
            minus: clock(right).filter(|_| !is_lower),
            relation: [["<=", "<"], [">=", ">"]][usize::from(is_lower)]
                [usize::from(bound.is_strict())],
            bound: if is_lower { -time } else { time },
        }
    }
}
