//! Timing with stopwatches: a linear programme over the delays, which minimises their sum.
//!
//! An exact dual simplex takes the stages one at a time. A constraint is dropped as soon as it
//! cannot fail, and a variable as soon as it must be zero, so forced delays cost next to nothing.
//! A strict bound is met by a margin, which is an infinitesimal until the end.

use std::collections::{BTreeMap, BTreeSet};

use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, One, Signed, Zero};

use super::{NEAR, Preference, dimension};
use crate::limits::poll;
use crate::network::ClockId;
use crate::replay::Unrealised;
use crate::replay::path::Stage;
use crate::trace::Time;
use crate::zone::{ClockIndex, Constraint};

/// How many coefficients may be computed before giving up.
const MAX_WORK: u64 = 200_000_000;

type Solved<T = ()> = Result<T, Unrealised>;

/// `constant + margins * MARGIN + the sum of the terms`, over variables that are at zero.
#[derive(Clone, Default)]
struct Form {
    constant: Time,
    margins: Time,
    terms: BTreeMap<usize, Time>,
}

fn exact(result: Option<Time>) -> Solved<Time> {
    // Leaves room for a negation, which has no checked form.
    let result = result.filter(|it| *it.numer() != i128::MIN);
    result.ok_or_else(Unrealised::too_large)
}

/// `a * b + c`. Most are small whole numbers, which need no common denominator.
#[inline]
fn multiply_add(a: Time, b: Time, c: Time) -> Solved<Time> {
    let small = |it: Time| i32::try_from(*it.numer()).ok().filter(|_| it.is_integer());
    match [a, b, c].map(small) {
        [Some(a), Some(b), Some(c)] => Ok((i128::from(a) * i128::from(b) + i128::from(c)).into()),
        _ => exact(a.checked_mul(&b).and_then(|it| c.checked_add(&it))),
    }
}

impl Form {
    fn variable(variable: usize) -> Self {
        Self {
            terms: BTreeMap::from([(variable, Time::one())]),
            ..Self::default()
        }
    }

    fn add(&mut self, factor: Time, other: &Self) -> Solved {
        poll();
        let sum = |a: Time, b: &Time| multiply_add(factor, *b, a);
        self.constant = sum(self.constant, &other.constant)?;
        self.margins = sum(self.margins, &other.margins)?;
        for (&variable, coefficient) in &other.terms {
            let old = self.terms.remove(&variable).unwrap_or_default();
            let new = sum(old, coefficient)?;
            if !new.is_zero() {
                self.terms.insert(variable, new);
            }
        }
        Ok(())
    }

    fn shift(&mut self, by: i64) -> Solved {
        self.constant = multiply_add(Time::one(), i128::from(by).into(), self.constant)?;
        Ok(())
    }

    /// Replaces a variable by its definition, and counts the work.
    fn substitute(&mut self, variable: usize, definition: &Self) -> Solved<usize> {
        match self.terms.remove(&variable) {
            Some(factor) => (self.add(factor, definition)).map(|()| definition.terms.len() + 1),
            None => Ok(0),
        }
    }

    fn sign(&self) -> std::cmp::Ordering {
        (self.constant, self.margins).cmp(&Default::default())
    }
}

/// All variables are non-negative. The first are the delays, and the rest are slacks.
#[derive(Default)]
struct Tableau {
    stages: usize,
    variables: usize,
    /// The basic variables that could still turn negative.
    rows: BTreeMap<usize, Form>,
    /// The delays that cannot, and that depend on no variable.
    settled: Vec<(usize, Form)>,
    /// The rows that are negative.
    violated: BTreeSet<usize>,
    /// The value of each clock; but for one that runs, less the total of the delays.
    clocks: Vec<Form>,
    runs: Vec<bool>,
    total: Form,
    /// The least whole number whose reciprocal can serve as the margin.
    grain: i128,
    work: u64,
}

pub(super) fn delays(stages: &[&Stage], preference: Preference) -> Solved<Vec<Time>> {
    let mut tableau = Tableau {
        stages: stages.len(),
        variables: stages.len(),
        clocks: vec![Form::default(); dimension(stages)],
        runs: vec![false; dimension(stages)],
        grain: 1,
        ..Tableau::default()
    };
    for (delay, stage) in stages.iter().enumerate() {
        tableau.stage(delay, stage)?;
    }
    let mut rows = std::mem::take(&mut tableau.settled);
    rows.extend(std::mem::take(&mut tableau.rows));
    for (_, row) in &rows {
        tableau.fit_margin(row)?;
    }
    if preference != Preference::Round {
        let excess = exact(tableau.total.margins.checked_mul(&NEAR.into()))?;
        tableau.grain = tableau.grain.max(excess.ceil().to_integer());
    }
    let mut delays = vec![Time::zero(); stages.len()];
    for (variable, row) in rows {
        if let Some(delay) = delays.get_mut(variable) {
            let margin = exact(row.margins.checked_div(&tableau.grain.into()))?;
            *delay = exact(row.constant.checked_add(&margin))?;
        }
    }
    Ok(delays)
}

impl Tableau {
    fn stage(&mut self, delay: usize, stage: &Stage) -> Solved {
        stage.invariant.iter().try_for_each(|it| self.require(it))?;
        if stage.can_delay {
            self.run_all_but(&stage.stopped)?;
            self.total.add(Time::one(), &Form::variable(delay))?;
        }
        // Lower bounds come first, so that an upper bound that meets one finds the delay forced.
        let again = stage.invariant.iter().filter(|_| stage.can_delay);
        (stage.guard.iter().chain(again)).try_for_each(|it| self.require(it))?;
        let sources: Vec<_> = (stage.updates.iter())
            .map(|update| {
                (
                    self.clocks[update.from.index()].clone(),
                    self.runs[update.from.index()],
                )
            })
            .collect();
        for (update, (mut source, runs)) in stage.updates.iter().zip(sources) {
            source.shift(update.offset)?;
            (
                self.clocks[update.clock.index()],
                self.runs[update.clock.index()],
            ) = (source, runs);
        }
        Ok(())
    }

    fn run_all_but(&mut self, stopped: &[ClockId]) -> Solved {
        let mut runs = vec![true; self.runs.len()];
        for clock in stopped
            .iter()
            .map(|&it| ClockIndex::from(it))
            .chain([ClockIndex::ZERO])
        {
            if let Some(runs) = runs.get_mut(clock.index()) {
                *runs = false;
            }
        }
        for (clock, (&old, &new)) in self.clocks.iter_mut().zip(self.runs.iter().zip(&runs)) {
            if old != new {
                clock.add((i128::from(old) - i128::from(new)).into(), &self.total)?;
            }
        }
        self.runs = runs;
        Ok(())
    }

    fn require(&mut self, constraint: &Constraint) -> Solved {
        let mut slack = self.clocks[constraint.right.index()].clone();
        slack.add(-Time::one(), &self.clocks[constraint.left.index()])?;
        let [left, right] = [constraint.left, constraint.right].map(|it| self.runs[it.index()]);
        if left != right {
            slack.add((i128::from(right) - i128::from(left)).into(), &self.total)?;
        }
        slack.shift(constraint.bound.value())?;
        if constraint.bound.is_strict() {
            slack.margins = exact(slack.margins.checked_add(&-Time::one()))?;
        }
        self.spend(slack.terms.len())?;
        self.variables += 1;
        self.place(self.variables, slack)?;
        // Always taking the least variable is Bland's rule, which rules out cycling.
        while let Some(leaving) = self.violated.pop_first() {
            self.pivot(leaving)?;
        }
        Ok(())
    }

    /// Files a new or changed row.
    fn place(&mut self, variable: usize, row: Form) -> Solved {
        let sign = row.sign();
        if sign.is_lt() {
            self.violated.insert(variable);
        } else {
            self.violated.remove(&variable);
            if variable < self.stages && row.terms.is_empty() {
                self.settled.push((variable, row));
                return Ok(());
            }
            if variable >= self.stages && row.terms.values().all(Signed::is_positive) {
                return self.fit_margin(&row);
            }
        }
        let forced = sign.is_eq() && row.terms.values().all(Signed::is_negative);
        let zeros: Vec<usize> = row.terms.keys().copied().filter(|_| forced).collect();
        self.rows.insert(variable, row);
        (zeros.into_iter()).try_for_each(|zero| self.substitute(zero, &Form::default()))
    }

    fn pivot(&mut self, leaving: usize) -> Solved {
        let mut row = self.rows.remove(&leaving).unwrap_or_default();
        let mut best = None;
        for (&variable, &coefficient) in row.terms.iter().filter(|(_, it)| it.is_positive()) {
            let cost = self.total.terms.get(&variable).copied().unwrap_or_default();
            let price = exact(cost.checked_div(&coefficient))?;
            if best.is_none_or(|(least, _, _)| price < least) {
                best = Some((price, variable, coefficient));
            }
        }
        let (_, entering, coefficient) = best.ok_or(Unrealised::Infeasible)?;
        row.terms.remove(&entering);
        row.terms.insert(leaving, -Time::one());
        let mut definition = Form::default();
        definition.add(-coefficient.recip(), &row)?;
        self.rows.insert(entering, Form::variable(entering));
        self.substitute(entering, &definition)
    }

    fn substitute(&mut self, variable: usize, definition: &Form) -> Solved {
        let mut work = self.rows.len() / 8;
        for form in self.clocks.iter_mut().chain([&mut self.total]) {
            work += form.substitute(variable, definition)?;
        }
        let mut changed = Vec::new();
        for (&basic, row) in &mut self.rows {
            let spent = row.substitute(variable, definition)?;
            changed.extend((spent > 0).then_some(basic));
            work += spent;
        }
        self.spend(work)?;
        changed.into_iter().try_for_each(|basic| {
            let row = self.rows.remove(&basic);
            row.map_or(Ok(()), |row| self.place(basic, row))
        })
    }

    /// Makes the margin small enough for the row to stay non-negative.
    fn fit_margin(&mut self, row: &Form) -> Solved {
        if row.margins.is_negative() {
            let least = exact((-row.margins).checked_div(&row.constant))?;
            self.grain = self.grain.max(least.ceil().to_integer());
        }
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Solved {
        self.work += work as u64;
        if self.work > MAX_WORK {
            return Err(Unrealised::TooMuchWork);
        }
        Ok(())
    }
}
