//! Waiting in a concrete state.

use std::cell::{OnceCell, RefCell};

use num_traits::Zero;

use super::condition::{Comparison, Condition, Diagonals};
use super::delays::Delays;
use super::interpreter::{ClockSet, Interpreter};
use super::offer::Offer;
use crate::Fault;
use crate::model::arithmetic::Arithmetic;
use crate::network::{ClockId, Expr, Formula, Location, Network, ProcessId, Relation, Urgency};
use crate::trace::{State, Time};

/// A state, and all that waiting in it leads to.
pub(crate) struct Stay<'a> {
    pub(super) network: &'a Network,
    pub(super) arithmetic: &'a Arithmetic,
    pub(super) state: &'a State,
    invariant: Condition,
    stopped: Vec<ClockId>,
    pub(super) offers: OnceCell<Vec<Offer>>,
    consulted: RefCell<Vec<Comparison>>,
}

impl<'a> Stay<'a> {
    /// Fails if the invariant is an invalid evaluation.
    pub fn new(
        network: &'a Network,
        arithmetic: &'a Arithmetic,
        state: &'a State,
    ) -> Result<Self, Fault> {
        Self::under(network, arithmetic, state, locations(network, state))
    }

    /// As [`Self::new`], but with the invariants of only these locations.
    pub(super) fn under(
        network: &'a Network,
        arithmetic: &'a Arithmetic,
        state: &'a State,
        locations: impl IntoIterator<Item = &'a Location>,
    ) -> Result<Self, Fault> {
        let mut stay = Self {
            network,
            arithmetic,
            state,
            invariant: Condition::Known(true),
            stopped: Vec::new(),
            offers: OnceCell::new(),
            consulted: RefCell::default(),
        };
        let invariants = Vec::from_iter(locations.into_iter().map(|it| &it.invariant));
        (stay.invariant, stay.stopped) = stay.evaluate(&Delays::all(), &[], |diagonals| {
            let (parts, mut stopped) = (invariants.iter().copied(), Vec::new());
            Ok((
                stay.interpreter()
                    .junction(parts, false, diagonals, &mut stopped)?,
                stopped,
            ))
        })?;
        stay.stopped.sort_unstable();
        Ok(stay)
    }

    /// Whether the state itself meets its invariant.
    pub fn is_allowed(&self) -> bool {
        self.keeps_invariant(Time::zero())
    }

    pub(super) fn keeps_invariant(&self, delay: Time) -> bool {
        self.when(&self.invariant, &[]).contains(delay)
    }

    /// The delays that are possible: none if the state violates its invariant.
    pub fn delays(&self) -> Delays {
        let invariant = self.when(&self.invariant, &[]);
        if !invariant.contains(Time::zero()) {
            return Delays::NONE;
        }
        let urgent = locations(self.network, self.state).any(|it| it.urgency != Urgency::Normal);
        if urgent || self.has_urgent_synchronisation() {
            return Delays::exactly(Time::zero());
        }
        invariant
    }

    /// The delays after which a state formula holds.
    pub fn satisfying(&self, formula: &Formula) -> Result<Delays, Fault> {
        let condition = self.evaluate(&Delays::all(), &[], |diagonals| {
            self.interpreter()
                .condition(formula, diagonals, &mut Vec::new())
        })?;
        Ok(self.when(&condition, &[]))
    }

    /// The value of an integer expression that has no side effects.
    pub fn value(&self, expr: &Expr) -> Result<i32, Fault> {
        self.interpreter().value(expr)
    }

    /// The state after a delay.
    pub fn after(&self, delay: Time) -> State {
        let mut state = self.state.clone();
        if !delay.is_zero() {
            for (clock, value) in (0..).map(ClockId).zip(&mut state.clocks) {
                *value = self.value_after(clock, delay);
            }
        }
        state
    }

    pub fn value_after(&self, clock: ClockId, delay: Time) -> Time {
        let value = self.state.clocks[clock.index()];
        match !delay.is_zero() && self.runs(clock) {
            true => sum(value, delay),
            false => value,
        }
    }

    /// The clocks that stand still.
    pub fn stopped(&self) -> &[ClockId] {
        &self.stopped
    }

    /// Every comparison of this state's clocks that an answer so far has depended on.
    pub fn take_consulted(&self) -> Vec<Comparison> {
        self.consulted.take()
    }

    /// Runs the evaluation of a formula, for some delays and assignments to clocks. If that is invalid, it runs
    /// again with the truth of the diagonal constraints, as one of them may spare the invalid part.
    pub(super) fn evaluate<T>(
        &self,
        delays: &Delays,
        sets: &[ClockSet],
        evaluation: impl Fn(Diagonals<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let truth = |it| self.when(&Condition::Compare(it), sets).settles(delays);
        evaluation(&|_| None).or_else(|_| evaluation(&truth))
    }

    pub(super) fn interpreter(&self) -> Interpreter<'a> {
        Interpreter::new(
            self.network,
            self.arithmetic,
            &self.state.locations,
            &self.state.variables,
        )
    }

    pub(super) fn location(&self, process: ProcessId) -> &'a Location {
        let current = self.state.locations[process.index()];
        &self.network.processes[process.index()].locations[current.index()]
    }

    /// The delays after which, once the clocks have been set, the condition holds.
    pub(super) fn when(&self, condition: &Condition, sets: &[ClockSet]) -> Delays {
        match condition {
            Condition::Known(true) => Delays::all(),
            Condition::Known(false) => Delays::NONE,
            Condition::Compare(comparison) => {
                self.compare(sets.iter().rfold(*comparison, Comparison::before))
            }
            Condition::Deadlock => self.deadlocked(),
            Condition::Not(inner) => Delays::all().without(&self.when(inner, sets)),
            Condition::And(parts) => {
                (parts.iter()).fold(Delays::all(), |all, part| all.and(&self.when(part, sets)))
            }
            Condition::Or(parts) => {
                (parts.iter()).fold(Delays::NONE, |any, part| any.or(&self.when(part, sets)))
            }
        }
    }

    fn runs(&self, clock: ClockId) -> bool {
        self.stopped.binary_search(&clock).is_err()
    }

    fn compare(&self, comparison: Comparison) -> Delays {
        self.consulted.borrow_mut().push(comparison);
        let Comparison { left, right, .. } = comparison;
        let value =
            |clock: Option<ClockId>| clock.map_or(Time::zero(), |it| self.state.clocks[it.index()]);
        let runs = |clock: Option<ClockId>| clock.is_some_and(|clock| self.runs(clock));
        let gap = sum(
            sum(value(right), -value(left)),
            i128::from(comparison.bound).into(),
        );
        match (runs(left), runs(right)) {
            (true, false) => Delays::related(comparison.relation, gap),
            (false, true) => Delays::related(mirrored(comparison.relation), -gap),
            _ if Delays::related(comparison.relation, gap).contains(Time::zero()) => Delays::all(),
            _ => Delays::NONE,
        }
    }
}

/// The location of each process.
pub(super) fn locations<'a>(
    network: &'a Network,
    state: &State,
) -> impl Iterator<Item = &'a Location> {
    (network.processes.iter().zip(&state.locations))
        .map(|(process, location)| &process.locations[location.index()])
}

/// Most times are whole, and need no common denominator.
fn sum(a: Time, b: Time) -> Time {
    match a.is_integer() && b.is_integer() {
        true => (a.numer() + b.numer()).into(),
        false => a + b,
    }
}

fn mirrored(relation: Relation) -> Relation {
    match relation {
        Relation::Less => Relation::Greater,
        Relation::LessEqual => Relation::GreaterEqual,
        Relation::Equal => Relation::Equal,
        Relation::GreaterEqual => Relation::LessEqual,
        Relation::Greater => Relation::Less,
    }
}
