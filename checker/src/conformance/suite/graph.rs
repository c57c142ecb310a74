//! The situations that a tester can bring about, and the steps between them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hashbrown::{HashMap, HashSet};

use super::goals::{Aim, GoalId, Goals, Subject, TICK, ends};
use crate::conformance::alphabet::stem;
use crate::conformance::estimate::{self, Edges, Member};
use crate::conformance::monitor::too_many;
use crate::conformance::outlook::{BUDGET, Models, Outlook, readiness};
use crate::conformance::times::{HalfTick, Times, confine, span};
use crate::symbolic::product::{SignalId, StateId, Stop};
use crate::zone::{ClockIndex, Dbm};

/// The search ends once it has tried this many steps.
const MAX_STEPS: usize = 40_000;

/// The search ends after this many situations in a row that have shown no new goal.
const PATIENCE: usize = 100;

/// An input with at most this many values is given with each of them where it is ignored.
const FEW_VALUES: usize = 4;

/// An index into [`Graph::situations`]. The first is the start.
pub(super) type SituationId = usize;

/// All the states that the specification and the environment may be in, just after an event.
struct Situation {
    members: [Vec<Member>; 2],
    steps: Option<Vec<Step>>,
}

/// A delay, and then an input, an output or nothing.
#[derive(Clone)]
pub(super) struct Step {
    pub delay: HalfTick,
    pub signal: Option<SignalId>,
    pub is_input: bool,
    pub target: SituationId,
    pub goals: Vec<GoalId>,
}

pub(super) struct Graph<'a, 's> {
    pub models: Models<'a, 's>,
    pub goals: Goals<'a>,
    /// The cells in a unit of the models' time.
    unit: HalfTick,
    /// The name under which each input is a goal where it is ignored.
    ignored: HashMap<SignalId, &'a str>,
    situations: Vec<Situation>,
    numbers: HashMap<[Vec<(StateId, Dbm)>; 2], SituationId>,
}

impl<'a, 's> Graph<'a, 's> {
    /// The models' own unit is the fraction `1 / units` of the traces' unit.
    pub fn new(models: Models<'a, 's>, units: i64) -> Result<Self, Stop> {
        let (signals, mut counts) = (models.signals, HashMap::new());
        let inputs = || signals.inputs().map(|it| (it, signals.name(it)));
        inputs().for_each(|(_, name)| *counts.entry(stem(name)).or_insert(0) += 1);
        let goal_name = |name| {
            if counts[stem(name)] > FEW_VALUES {
                stem(name)
            } else {
                name
            }
        };
        let mut graph = Self {
            ignored: inputs().map(|(it, name)| (it, goal_name(name))).collect(),
            unit: 2 * models.specification.grain() / units,
            models,
            goals: Goals::default(),
            situations: Vec::new(),
            numbers: HashMap::new(),
        };
        graph.current()?;
        Ok(graph)
    }

    /// The steps out of a situation, as far as they are known.
    pub fn steps(&self, situation: SituationId) -> &[Step] {
        self.situations[situation]
            .steps
            .as_deref()
            .unwrap_or_default()
    }

    /// The discrete states of the specification in a situation.
    pub fn states(&self, situation: SituationId) -> Vec<StateId> {
        self.situations[situation].members[0]
            .iter()
            .map(|it| it.state)
            .collect()
    }

    /// Looks first where a basic goal is new or in sight, then where any is, and last elsewhere.
    pub fn explore(&mut self) -> Result<(), Stop> {
        let mut waiting: [VecDeque<SituationId>; 3] =
            [VecDeque::from([0]), VecDeque::new(), VecDeque::new()];
        let (mut seen, mut tried, mut in_vain) = (HashSet::new(), 0, 0);
        while let Some(situation) = waiting.iter_mut().find_map(VecDeque::pop_front) {
            if tried > MAX_STEPS || in_vain > PATIENCE {
                break;
            }
            if self.situations[situation].steps.is_some() {
                continue;
            }
            let known = self.situations.len();
            self.expand(situation)?;
            in_vain += 1;
            for Step {
                target, mut goals, ..
            } in self.steps(situation).to_vec()
            {
                if target >= known {
                    goals.extend(self.prospect(target)?);
                }
                goals.retain(|&it| seen.insert(it));
                let rank = goals
                    .iter()
                    .map(|&it| usize::from(!self.goals.is_basic(it)))
                    .min();
                waiting[rank.unwrap_or(2)].push_back(target);
                (tried, in_vain) = (tried + 1, if goals.is_empty() { in_vain } else { 0 });
            }
        }
        Ok(())
    }

    /// Finds the steps out of a situation, unless they are known.
    pub fn expand(&mut self, situation: SituationId) -> Result<(), Stop> {
        if self.situations[situation].steps.is_some() {
            return Ok(());
        }
        let (outlook, mut steps) = (self.outlook(situation)?, Vec::new());
        for (delay, signal) in self.moves(&outlook)? {
            self.restore(situation);
            steps.extend(self.step(&outlook, delay, signal)?);
        }
        self.situations[situation].steps = Some(steps);
        Ok(())
    }

    fn restore(&mut self, situation: SituationId) {
        let [specification, environment] = &self.situations[situation].members;
        self.models.specification.restore(specification);
        self.models.environment.restore(environment);
    }

    /// The situation that the models are in.
    fn current(&mut self) -> Result<SituationId, Stop> {
        let members = [
            self.models.specification.snapshot()?,
            self.models.environment.snapshot()?,
        ];
        let key = members
            .each_ref()
            .map(|own| own.iter().map(|it| (it.state, it.zone.clone())).collect());
        Ok(*self.numbers.entry(key).or_insert_with(|| {
            let steps = None;
            self.situations.push(Situation { members, steps });
            self.situations.len() - 1
        }))
    }

    fn outlook(&mut self, situation: SituationId) -> Result<Outlook, Stop> {
        self.restore(situation);
        let mut units = 4 * self.models.largest() / self.unit + 2;
        while units > 0 {
            if let Some(outlook) = self.models.outlook(0, units * self.unit, BUDGET)? {
                return Ok(outlook);
            }
            units /= 2;
        }
        Err(too_many())
    }

    /// The goals that the specification can meet from a situation by its internal steps.
    fn prospect(&mut self, situation: SituationId) -> Result<Vec<GoalId>, Stop> {
        self.restore(situation);
        let horizon = 4 * self.models.largest() + 2 * self.unit;
        let future = self
            .models
            .specification
            .outlook(None, horizon, &[], BUDGET)?;
        self.internal_goals(&future.unwrap_or_default(), horizon, None)
    }

    /// Outputs come first, from the earliest, then silence, and then the inputs. No input is given
    /// at the instant at which an output is due, as a program would give the output first.
    fn moves(&mut self, outlook: &Outlook) -> Result<Vec<(HalfTick, Option<SignalId>)>, Stop> {
        let [silence, patience] = outlook.ends(&self.models, 0);
        let (specification, mut outputs) =
            (&mut self.models.specification, BTreeMap::<_, Vec<_>>::new());
        let time = specification.time();
        for member in &outlook.specification {
            for step in &specification.automaton.mode(member.state)?.steps {
                if let Some(port) = step.port.filter(|it| !it.inward) {
                    let times = member
                        .zone
                        .within(&step.guard)
                        .map(|it| span(&it, time, ClockIndex::ZERO));
                    outputs.entry(port.signal).or_default().extend(times);
                }
            }
        }
        let mut moves = BTreeSet::new();
        for (signal, spans) in outputs {
            let times = Times::from_iter(spans).and(&Times::from_iter([(0, patience)]));
            let ends = times
                .runs()
                .iter()
                .flat_map(|run| [run.0, run.1])
                .filter(|&it| it < outlook.horizon);
            moves.extend(
                ends.filter_map(|it| times.nearest(it))
                    .map(|it| (it, Some(signal))),
            );
        }
        let mut moves = Vec::from_iter(moves);
        moves.extend((silence >= patience && patience > 0).then_some((patience, None)));
        let is_due = silence < outlook.horizon;
        let in_time = Times::from_iter([(
            0,
            if is_due {
                silence - 1
            } else {
                outlook.horizon - 1
            },
        )]);
        for offer in &outlook.offers {
            let times = offer.times.and(&in_time);
            let boundaries = outlook.boundaries(specification, offer)?.into_iter();
            let boundaries = boundaries.filter(|&it| it < outlook.horizon);
            let cells = boundaries.flat_map(|it| [it - TICK, it, it + TICK]);
            let ends = times.runs().iter().flat_map(|run| [run.0, run.1]);
            let ends = ends.filter(|&it| it < outlook.horizon - 1);
            let cells = cells.chain(ends.filter_map(|it| times.nearest(it)));
            let cells: BTreeSet<_> = cells.filter(|&it| times.contains(it)).collect();
            moves.extend(cells.into_iter().map(|it| (it, Some(offer.signal))));
        }
        moves.retain(|it| it.0 % TICK == 0);
        Ok(moves)
    }

    /// Takes a step from the current situation, if both models can.
    fn step(
        &mut self,
        outlook: &Outlook,
        delay: HalfTick,
        signal: Option<SignalId>,
    ) -> Result<Option<Step>, Stop> {
        let Models {
            specification,
            environment,
            signals,
            ..
        } = &mut self.models;
        let (time, is_input) = (
            specification.time_of(delay),
            signal.is_some_and(|it| signals.is_input(it)),
        );
        let (input, output) = (signal.filter(|_| is_input), signal.filter(|_| !is_input));
        let ready = readiness(&outlook.ready, environment.time(), 1);
        let is_possible = environment.observe(time, input, &ready)?
            && output.map_or(Ok(true), |it| environment.give(time, it))?
            && match input {
                Some(input) => specification.give(time, input)?,
                None => specification.observe(time, output, &[])?,
            };
        if !is_possible {
            return Ok(None);
        }
        let taken = specification.taken();
        let mut goals = self.internal_goals(&outlook.specification, delay, Some(&taken))?;
        if let Some(signal) = signal {
            self.add_signal_goals(outlook, delay, signal, &mut goals)?;
        }
        goals.sort_unstable();
        goals.dedup();
        Ok(Some(Step {
            delay,
            signal,
            is_input,
            target: self.current()?,
            goals,
        }))
    }

    /// The goals of the internal steps up to a cell, on any edges or only on those `taken`.
    fn internal_goals(
        &mut self,
        future: &[Member],
        until: HalfTick,
        taken: Option<&Edges>,
    ) -> Result<Vec<GoalId>, Stop> {
        let (specification, mut goals) = (&mut self.models.specification, Vec::new());
        let so_far = confine(specification.time(), (0, until));
        for member in future {
            let mode = specification.automaton.mode(member.state)?;
            for step in mode.steps_on(None) {
                let is_taken = |all: &Edges| {
                    step.moves
                        .iter()
                        .all(|it| all.contains(&(it.process, it.edge)))
                };
                let zone = taken
                    .is_none_or(is_taken)
                    .then(|| member.zone.within(&so_far)?.within(&step.guard));
                if let Some(zone) = zone.flatten() {
                    self.goals.add_step(member, &mode, step, &zone, &mut goals);
                }
            }
        }
        Ok(goals)
    }

    fn add_signal_goals(
        &mut self,
        outlook: &Outlook,
        cell: HalfTick,
        signal: SignalId,
        goals: &mut Vec<GoalId>,
    ) -> Result<(), Stop> {
        let (specification, signals) = (&mut self.models.specification, self.models.signals);
        let (time, is_input) = (specification.time(), signals.is_input(signal));
        for member in &outlook.specification {
            let Some(now) = member.zone.within(&confine(time, (cell, cell))) else {
                continue;
            };
            let mode = specification.automaton.mode(member.state)?;
            for step in mode.steps_on(Some(signal)) {
                let Some((zone, whole)) =
                    now.within(&step.guard).zip(member.zone.within(&step.guard))
                else {
                    continue;
                };
                self.goals.add_step(member, &mode, step, &zone, goals);
                if let Some(first) = step.moves.first().filter(|_| is_input) {
                    let aims = ends(&whole, time, cell, outlook.horizon);
                    self.goals.add(
                        Subject::Edge(first.process, first.edge),
                        &aims,
                        member.state,
                        goals,
                    );
                }
            }
            if self.models.is_eager
                && is_input
                && !estimate::ignoring(&mode, &now, signal, false).is_empty()
            {
                let aims = [
                    vec![Aim::Any],
                    ends(&member.zone, time, cell, outlook.horizon),
                ]
                .concat();
                self.goals.add(
                    Subject::Ignored(self.ignored[&signal]),
                    &aims,
                    member.state,
                    goals,
                );
            }
        }
        Ok(())
    }
}
