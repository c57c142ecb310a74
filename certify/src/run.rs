//! Checks that a run is one of the network, and ends in a goal.

use std::io::Read;

use crate::Flaw;
use crate::actions::{Clocks, Move, Semantics, Stay, Survey};
use crate::condition::{Condition, Goal};
use crate::constraint::Constraint;
use crate::format::{Start, StepLine};
use crate::interpreter::{Interpreter, Valid};
use crate::read::{Lines, Malformed};

/// The values of the clocks, from clock 0 on, in ticks.
#[derive(Clone)]
struct Valuation {
    values: Vec<i128>,
    ticks: i128,
}

impl Valuation {
    /// Whether some constraints all hold now; or, with `may_wait`, after some delay.
    fn meets<'c>(&self, all: impl IntoIterator<Item = &'c Constraint>, may_wait: bool) -> bool {
        // The delay's range. A point `t` counts as `2t`, and the open interval above it as `2t + 1`.
        let (mut least, mut most) = (0, if may_wait { i128::MAX } else { 0 });
        for it in all {
            let difference = self.values[it.left] - self.values[it.right];
            let room = i128::from(it.bound.value()) * self.ticks - difference;
            let room = 2 * room - i128::from(it.bound.is_strict());
            match (it.left != 0, it.right != 0) {
                (true, false) => most = most.min(room),
                (false, true) => least = least.max(-room),
                _ if room < 0 => return false,
                _ => {}
            }
        }
        least <= most
    }

    /// Tells an interpreter the truth of the diagonal constraints, which no delay changes.
    fn load(&self, interpreter: &mut Interpreter<'_>) {
        let valuation = self.clone();
        interpreter.diagonals = Box::new(move |it| Some(valuation.meets([&it], false)));
    }
}

/// A valuation, and the actions that are sought from it.
struct Outlook<'r> {
    valuation: &'r Valuation,
    /// Present if those after a delay count too.
    stay: Option<&'r Stay>,
    moves: Option<&'r [Move]>,
}

impl Clocks for Outlook<'_> {
    fn admits(&self, guard: &[Constraint]) -> Valid<bool> {
        let invariant = self.stay.iter().flat_map(|it| &it.invariant);
        let may_wait = self.stay.is_some_and(|it| it.can_delay);
        Ok(self.valuation.meets(invariant.chain(guard), may_wait))
    }

    fn needs_all_valid(&self) -> bool {
        false
    }

    fn wants(&self, it: &Move) -> bool {
        self.moves.is_none_or(|moves| moves.contains(it))
    }
}

/// The state that a run has reached.
struct Run<'s, 'a> {
    semantics: &'s Semantics<'a>,
    interpreter: Interpreter<'a>,
    valuation: Valuation,
    stay: Stay,
}

/// For each goal, whether the run ends in it.
pub fn check(
    semantics: &Semantics<'_>,
    start: &Start,
    lines: &mut Lines<impl Read>,
    goals: &[Goal<'_>],
) -> Result<Vec<Valid<()>>, Malformed> {
    let mut run = Run::new(semantics, start);
    while let (Ok(going), Some(line)) = (&mut run, lines.next_in_body()?) {
        if let Err(flaw) = going.take(line.parse()?) {
            run = Err(format!("line {}: {flaw}", line.number));
        }
    }
    let ends_in = |&goal| run.as_mut().map_err(|flaw| flaw.clone())?.ends_in(goal);
    Ok(goals.iter().map(ends_in).collect())
}

impl<'s, 'a> Run<'s, 'a> {
    fn new(semantics: &'s Semantics<'a>, start: &Start) -> Valid<Self> {
        let (network, mut interpreter) = (semantics.network, semantics.interpreter());
        let mut pairs = network.processes.iter().zip(&start.locations);
        if start.ticks == 0
            || start.locations.len() != network.processes.len()
            || !pairs.all(|(process, &at)| process.initial.iter().any(|it| it.0 == at))
        {
            return Err("the run does not start in an initial state of this model".into());
        }
        interpreter.locations = start.locations.iter().map(|&it| it as usize).collect();
        let valuation = Valuation {
            values: vec![0; network.clocks.len() + 1],
            ticks: start.ticks.into(),
        };
        valuation.load(&mut interpreter);
        let (stay, moves) = (None, None);
        let outlook = Outlook {
            valuation: &valuation,
            stay,
            moves,
        };
        let stay = Survey::new(semantics, &mut interpreter, &outlook).first_stay()?;
        Ok(Self {
            semantics,
            interpreter,
            valuation,
            stay: stay.ok_or("the initial state breaks its invariant")?,
        })
    }

    fn take(&mut self, (delay, moves): StepLine) -> Valid<()> {
        let valuation = &mut self.valuation;
        (valuation.values[1..].iter_mut()).for_each(|it| *it += i128::from(delay));
        if delay > 0 && !self.stay.can_delay || !valuation.meets(&self.stay.invariant, false) {
            return Err("the delay is not possible".into());
        }
        if moves.is_empty() {
            return Ok(());
        }
        let moves = Vec::from_iter(moves.into_iter().map(|(process, edge, selection)| Move {
            process: process as usize,
            edge: edge as usize,
            selection,
        }));
        let outlook = Outlook {
            valuation,
            stay: None,
            moves: Some(&moves[..]).filter(|_| !self.semantics.has_priorities),
        };
        let Survey { actions, flaw, .. } =
            Survey::new(self.semantics, &mut self.interpreter, &outlook).run()?;
        let Some(action) = actions.into_iter().find(|it| it.moves == moves) else {
            return Err(flaw.unwrap_or_else(|| self.impossible(&moves)));
        };
        for it in &moves {
            self.interpreter.locations[it.process] = self.semantics.edge(it).target.index();
        }
        for (cell, value) in action.writes {
            self.interpreter.memory[cell] = value;
        }
        let origins = (0..valuation.values.len()).map(|clock| action.resets.origin(clock));
        let value = |(from, offset): (usize, i64)| {
            Some(valuation.values[from] + i128::from(offset) * valuation.ticks)
                .filter(|it| it >> 120 == 0)
        };
        valuation.values =
            (origins.map(value).collect::<Option<_>>()).ok_or("a clock is too large")?;
        valuation.load(&mut self.interpreter);
        self.stay = action.target;
        Ok(())
    }

    fn impossible(&self, moves: &[Move]) -> Flaw {
        let processes = &self.semantics.network.processes;
        let exists = |it: &Move| {
            processes
                .get(it.process)
                .is_some_and(|own| it.edge < own.edges.len())
        };
        match moves.iter().all(exists) {
            true => self.semantics.blame(moves, "it is not possible"),
            false => "the step has an edge that this model lacks".into(),
        }
    }

    fn ends_in(&mut self, goal: Goal<'_>) -> Valid<()> {
        let condition = self.interpreter.goal(goal)?;
        match (self.holds(&condition)?, goal.is_negated) {
            (true, _) => Ok(()),
            (false, true) => Err("the run ends in a state that does not violate the query".into()),
            (false, false) => Err("the run ends in a state that does not satisfy the query".into()),
        }
    }

    fn holds(&mut self, condition: &Condition) -> Valid<bool> {
        Ok(match condition {
            Condition::Known(truth) => *truth,
            Condition::Holds(constraint) => self.valuation.meets([constraint], false),
            Condition::Deadlock(wanted) => {
                let outlook = Outlook {
                    valuation: &self.valuation,
                    stay: Some(&self.stay),
                    moves: None,
                };
                let survey = Survey::new(self.semantics, &mut self.interpreter, &outlook).run()?;
                match (survey.actions.is_empty(), survey.flaw) {
                    (true, Some(flaw)) => return Err(flaw),
                    (is_stuck, _) => is_stuck == *wanted,
                }
            }
            Condition::All(parts) => parts
                .iter()
                .try_fold(true, |all, it| Valid::Ok(all && self.holds(it)?))?,
            Condition::Any(parts) => parts
                .iter()
                .try_fold(false, |any, it| Valid::Ok(any || self.holds(it)?))?,
        })
    }
}
