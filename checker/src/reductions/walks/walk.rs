//! A run that is watched for what is sought, state by state.

use fastrand::Rng;
use hashbrown::HashMap;

use super::clocks::Window;
use super::compass::Compass;
use super::ground::Ground;
use super::quarry::{Aim, Quarry, Sought};
use super::run::Origin;
use super::runner::{Position, Runner};
use crate::symbolic::compile::Distance;
use crate::symbolic::halt::Fallible;
use crate::symbolic::successor::Residual;
use crate::zone::Constraint;

/// How the run so far shows what is sought. A premise is a number of actions: those before the
/// formula of a maximal run begins to hold.
#[derive(Clone, Copy)]
pub(super) enum Finding {
    /// The state is reached after a last delay.
    State(i64),
    /// The run can end in its last state.
    Ending { premise: usize },
    /// The actions after the first so many may repeat for ever. Only a replay can tell.
    Loop { premise: usize, start: usize },
}

/// What has become of a walk in its last state.
#[derive(Clone, Copy)]
pub(super) enum Sight {
    Nothing,
    /// It cannot go on, or not to what is sought.
    Lost,
    Found(Finding),
}

/// A [`Position`], with the premise that held there.
pub(super) struct Mark(pub Position, Option<usize>);

pub(super) struct Walk<'s> {
    pub runner: Runner<'s>,
    pub quarry: &'s Quarry<'s>,
    pub compass: Compass<'s>,
    pub seeks_loops: bool,
    /// The hash of each discrete state of the run, and its stay.
    pub trail: Vec<(u64, Window)>,
    /// Where on the trail a hash last was, unless the walk has gone back since.
    visits: HashMap<u64, usize>,
    /// While the run keeps to the formula: since when, for which delays it still will, and why.
    pub premise: Option<usize>,
    pub kept: Window,
    pub reasons: Vec<Constraint>,
}

impl<'s> Walk<'s> {
    pub fn new(ground: &'s Ground<'s>, quarry: &'s Quarry<'s>) -> Self {
        Self {
            runner: Runner::new(ground),
            quarry,
            compass: Compass::new(&quarry.terms),
            seeks_loops: true,
            trail: Vec::new(),
            visits: HashMap::new(),
            premise: None,
            kept: Window::ALWAYS,
            reasons: Vec::new(),
        }
    }

    pub fn restart(&mut self, origin: Origin, rng: &mut Rng) -> Fallible<Sight> {
        self.visits.clear();
        let is_valid = self.runner.restart(origin)?;
        self.land(is_valid, None, rng)
    }

    pub fn mark(&mut self) -> Mark {
        Mark(self.runner.position(), self.premise)
    }

    pub fn go_back(&mut self, Mark(position, premise): &Mark, rng: &mut Rng) -> Fallible<Sight> {
        let is_valid = self.runner.go_back(position)?;
        self.land(is_valid, *premise, rng)
    }

    fn land(&mut self, is_valid: bool, premise: Option<usize>, rng: &mut Rng) -> Fallible<Sight> {
        if !is_valid {
            return Ok(Sight::Lost);
        }
        self.premise = premise;
        self.trail.truncate(self.runner.run.len());
        self.runner.work += self.quarry.terms.whole_work;
        self.compass.reset(&mut self.runner.discrete.machine);
        self.look(rng)
    }

    /// Takes the step that the runner has drawn.
    pub fn advance(&mut self, delay: i64, rng: &mut Rng) -> Fallible<Sight> {
        let runner = &mut self.runner;
        if !runner.advance(delay)? {
            return Ok(Sight::Lost);
        }
        self.premise.take_if(|_| !self.kept.contains(delay));
        runner.work += self.quarry.terms.step_work;
        (self.compass).update(&mut runner.discrete.machine, &runner.draw.cells);
        self.look(rng)
    }

    fn look(&mut self, rng: &mut Rng) -> Fallible<Sight> {
        self.trail.push((self.runner.hash, self.runner.stay));
        let sight = match self.quarry.sought {
            Sought::State(goal) => self.look_for_state(goal, rng)?,
            Sought::Run(from, always) => self.look_for_run(from, always, rng)?,
        };
        let Runner {
            run,
            ground,
            clocks,
            ..
        } = &self.runner;
        let is_lost = run.len() >= ground.deepest
            || self.premise.is_none() && self.compass.distance >= Distance::HOPELESS
            || (clocks.narrow_by_all(Window::NOW, &self.quarry.deadlines)).is_empty();
        Ok(match sight {
            Sight::Nothing if is_lost => Sight::Lost,
            sight => sight,
        })
    }

    fn look_for_state(&mut self, goal: Aim<'_>, rng: &mut Rng) -> Fallible<Sight> {
        let runner = &mut self.runner;
        if self.compass.distance > 0 {
            debug_assert!(
                (runner.discrete.residual(goal.condition).ok())
                    .is_none_or(|it| it == Residual::Constant(false)),
                "a state at a distance may meet the goal"
            );
            return Ok(Sight::Nothing);
        }
        let formula = runner.discrete.residual(goal.condition)?;
        let not_deadlocked = match formula.mentions_deadlock() {
            true => runner.not_deadlocked(rng)?,
            false => Window::NEVER,
        };
        let delay = (runner.clocks).first_meeting(&formula, runner.stay, not_deadlocked);
        Ok(delay.map_or(Sight::Nothing, |it| Sight::Found(Finding::State(it))))
    }

    /// Whether a formula holds now. If so, appends constraints that hold now and imply it.
    pub fn holds(&mut self, aim: Aim<'_>, reasons: &mut Vec<Constraint>) -> Fallible<bool> {
        let formula = self.runner.discrete.residual(aim.condition)?;
        Ok(self.runner.clocks.holds_now(&formula, reasons))
    }

    fn look_for_run(
        &mut self,
        from: Option<Aim<'_>>,
        always: Aim<'_>,
        rng: &mut Rng,
    ) -> Fallible<Sight> {
        let (actions, mut reasons) = (self.runner.run.len(), std::mem::take(&mut self.reasons));
        reasons.clear();
        self.premise = match (self.holds(always, &mut reasons)?, self.premise, from) {
            (false, ..) => None,
            (_, Some(premise), _) => Some(premise),
            (.., None) => (actions == 0).then_some(0),
            (.., Some(from)) => (self.compass.distance == 0
                && self.holds(from, &mut Vec::new())?)
            .then_some(actions),
        };
        let stay = self.runner.stay;
        (self.kept, self.reasons) = (self.runner.clocks.narrow_by_all(stay, &reasons), reasons);
        let Some(premise) = self.premise else {
            return Ok(from.map_or(Sight::Lost, |_| Sight::Nothing));
        };
        if self.kept == stay
            && (stay.latest().is_none() || self.runner.not_deadlocked(rng)?.ends_before(stay))
        {
            return Ok(Sight::Found(Finding::Ending { premise }));
        }
        // A loop that leaves less time than it had is likely to run out of it.
        let earlier = self
            .visits
            .insert(self.runner.hash, actions)
            .filter(|&start| {
                (premise..actions).contains(&start)
                    && self.trail[start].0 == self.runner.hash
                    && !stay.ends_before(self.trail[start].1)
            });
        Ok(match earlier {
            Some(start) if self.seeks_loops => Sight::Found(Finding::Loop { premise, start }),
            _ => Sight::Nothing,
        })
    }
}
