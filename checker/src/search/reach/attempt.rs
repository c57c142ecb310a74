//! One exploration for the open targets: its rounds, and what they find.

use std::io;

use borsh::{BorshDeserialize, BorshSerialize};

use super::{End, Reach};
use crate::reductions::partial_order::{Account, PartialOrder};
use crate::search::cluster::Lead;
use crate::search::explorer::{Explorer, TRIAL_BATCH};
use crate::search::recording::record;
use crate::search::route::Route;
use crate::search::saving::Stepwise;
use crate::search::successors::Findings;
use crate::search::target::{BestValue, GoalCheck, Hit, Note, Objective, Sense, observed};
use crate::search::{Context, Job, ZoneGraph};
use crate::support::checkpoint::{Reader, Writer};
use crate::symbolic::halt::{Fallible, Halt, restart};
use crate::symbolic::store::{Strategy, Way};
use crate::trace::Trace;
use crate::zone::{Bound, Lane};
use crate::{Reduction, Undecided, Verdict};

/// With stopwatches, this many candidates are all tried, and then ever fewer.
const EAGER_ATTEMPTS: u64 = 64;

/// What one attempt has seen of each target.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Seen {
    pub best_values: Vec<BestValue>,
    /// How many candidates were not confirmed, and why the last was not.
    pub doubts: Vec<(u64, Option<Undecided>)>,
    stubborn_sets: Account,
    /// Whether the use of the sweep line has been recorded.
    has_swept: bool,
}

impl Seen {
    pub fn nothing(targets: usize) -> Self {
        Self {
            best_values: vec![BestValue::default(); targets],
            doubts: vec![(0, None); targets],
            stubborn_sets: Account::default(),
            has_swept: false,
        }
    }
}

/// One attempt, on one zone graph.
pub(super) struct Attempt<'r, 'a, 'q, T: Lane> {
    pub(super) reach: &'r mut Reach<'a, 'q>,
    pub(super) context: &'r Context<'r>,
    graph: &'r ZoneGraph<'r>,
    explorer: Explorer<'r, T>,
    /// Present if other ranks have explorers too.
    lead: Option<&'r Lead<'r>>,
    pub(super) seen: Seen,
    /// The targets that have no answer yet.
    open: Vec<usize>,
    partial_order: PartialOrder<'r>,
}

impl<T: Lane> Stepwise for Attempt<'_, '_, '_, T> {
    type Output = ();

    /// Explores one round, unless every target has its answer or can be given it.
    fn step(&mut self) -> Fallible<Option<()>> {
        if !self.open.is_empty() && !self.explorer.is_under_way() {
            if self.explorer.is_done() || self.is_overtaken() {
                self.record_states()?;
                self.conclude(&self.reach.open())?;
                self.open.clear();
            } else {
                self.steer()?;
            }
        }
        if self.open.is_empty() {
            return Ok(Some(()));
        }
        let (explorer, effort) = (&mut self.explorer, &mut self.reach.effort);
        effort.waiting = explorer.waiting();
        (self.context.limits).report(effort.explored, explorer.stored(), effort.waiting)?;
        let check = GoalCheck {
            targets: &self.reach.targets,
            best_values: &self.seen.best_values,
            open: &self.open,
            partial_order: &self.partial_order,
            stubborn_sets: self.seen.stubborn_sets,
            explored: explorer.explored(),
        };
        let findings = match self.lead {
            Some(lead) => lead.expand(explorer, check),
            None => explorer.expand(&check),
        };
        effort.traffic = explorer.traffic();
        let findings = findings?;
        let has_forgotten = explorer.store.statistics().forgotten > 0;
        if has_forgotten && !std::mem::replace(&mut self.seen.has_swept, true) {
            let record =
                Reduction::SweepLine.used("states behind the progress measure were forgotten");
            self.reach.reductions.push(record);
        }
        let stubborn_sets = findings.stubborn_sets;
        effort.update(explorer.explored() + findings.explored, explorer.stored());
        if !findings.notes.is_empty() || findings.fault.is_some() {
            self.take_all(findings)?;
            self.review_open();
        }
        if self.open.is_empty() {
            return Ok(Some(()));
        }
        self.reach.effort.sent_bytes += match self.lead {
            Some(lead) => lead.commit(&mut self.explorer),
            None => self.explorer.commit(),
        }?;
        if self.seen.stubborn_sets.add(stubborn_sets) {
            self.record_partial_order();
        }
        (self.reach.effort).update(self.explorer.explored(), self.explorer.stored());
        Ok(None)
    }

    fn save(&mut self, writer: &mut Writer) -> io::Result<()> {
        self.reach.save(writer)?;
        self.explorer.save(writer)?;
        self.seen.serialize(writer)
    }
}

impl<'r, 'a, 'q, T: Lane> Attempt<'r, 'a, 'q, T> {
    pub fn new(
        reach: &'r mut Reach<'a, 'q>,
        context: &'r Context<'r>,
        graph: &'r ZoneGraph<'r>,
        lead: Option<&'r Lead<'r>>,
        (explorer, seen): (Explorer<'r, T>, Seen),
    ) -> Self {
        let (system, is_symmetric) = (context.system, graph.quotient.is_some());
        let mut attempt = Self {
            open: Vec::new(),
            partial_order: PartialOrder::new(system, context.options, reach.strategy, is_symmetric),
            reach,
            context,
            graph,
            explorer,
            lead,
            seen,
        };
        attempt.review_open();
        attempt
    }

    /// Takes note of which targets are still open.
    fn review_open(&mut self) {
        let open = self.reach.open();
        if open != self.open {
            let observed = observed(self.context.system, &self.reach.targets, &open);
            self.open = open;
            self.partial_order.observe(observed);
            self.record_partial_order();
        }
    }

    fn record_partial_order(&mut self) {
        let record = self.partial_order.record(self.seen.stubborn_sets);
        self.reach.reductions.push(record);
    }

    /// Reads what [`Stepwise::save`] wrote after the job.
    pub fn load(
        context: &'r Context<'r>,
        graph: &'r ZoneGraph<'r>,
        reader: &mut Reader,
    ) -> io::Result<(Explorer<'r, T>, Seen)> {
        let explorer = Explorer::load(context, graph, reader)?;
        Ok((explorer, Seen::deserialize_reader(reader)?))
    }

    /// Records the states of a search that has found no witness. A limit costs only the evidence.
    fn record_states(&mut self) -> Fallible {
        let (context, objective) = (self.context, self.reach.targets[0].objective);
        let Some(recorder) =
            (context.options.recorder.as_deref()).filter(|_| objective == Objective::Witness)
        else {
            return Ok(());
        };
        let record = || record(recorder, context, self.graph, &self.explorer.store);
        match context
            .limits
            .enforce(record)
            .unwrap_or_else(|why| Err(why.into()))
        {
            Ok(evidence) => self.reach.evidence = Some(evidence),
            Err(halt) if matches!(*halt, Halt::Undecided(_)) => {}
            Err(halt) => return Err(halt),
        }
        Ok(())
    }

    /// Gives each reduction its turn, between two batches.
    fn steer(&mut self) -> Fallible {
        let (reach, context, graph) = (&mut *self.reach, self.context, self.graph);
        if reach.trigger.is_due(reach.effort.explored, self.open.len()) {
            if reach.finds_symmetry(context, &self.open) {
                return restart();
            }
            reach.record_symmetry(context, graph);
        }
        let finds = reach.portfolio.between_rounds(&reach.effort);
        if !finds.is_empty() {
            finds.into_iter().for_each(|it| reach.settle_by_walk(it));
            self.review_open();
            return if self.open.is_empty() {
                Ok(())
            } else {
                self.steer()
            };
        }
        let (explorer, quotient) = (&mut self.explorer, graph.quotient.as_ref());
        let (explored, statistics) = (explorer.explored(), explorer.store.statistics());
        (reach.policy).steer(
            &mut explorer.local,
            &graph.abstraction,
            quotient,
            explored,
            statistics,
        )?;
        if reach.policy.hurries(explored) {
            explorer.store.probe(TRIAL_BATCH + 1);
        }
        Ok(())
    }

    /// Takes in what a round came across.
    fn take_all(&mut self, findings: Findings<Note>) -> Fallible {
        if let Some((_, fault)) = &findings.fault {
            self.reach.faults.fill(Some(fault.clone()));
        }
        for (way, note) in findings.notes {
            // Whether a state is a deadlock means nothing if a step from it is invalid.
            let goal = self.reach.targets[note.target].goal;
            let is_moot = findings.fault.is_some() && goal.condition.mentions_deadlock();
            if !is_moot && self.reach.answers[note.target].is_none() {
                self.take(way, note)?;
            }
        }
        if let Some((way, _)) = findings.fault {
            let route = self.route(way)?;
            let (verdict, trace) = route.into_fault(self.context)?;
            self.reach.fail_all(&verdict, trace);
        }
        Ok(())
    }

    pub(super) fn choices(&self, way: Way) -> Vec<u32> {
        match self.lead {
            Some(lead) => lead.choices(&self.explorer, way),
            None => self.explorer.store.choices(&way),
        }
    }

    pub(super) fn route(&self, way: Way) -> Fallible<Route<'r, T>> {
        Route::to(self.graph, &self.explorer.local, &self.choices(way))
    }

    pub(super) fn settle(&mut self, target: usize, end: End, trace: Option<Trace>) {
        self.reach.settle(
            target,
            end,
            std::mem::take(&mut self.seen.best_values[target]),
            trace,
        );
    }

    /// Whether, in a search by time, nothing that waits can be earlier than what was found.
    fn is_overtaken(&self) -> bool {
        let overtaken = |(score, _): (i64, Way)| {
            (self.explorer.store)
                .lowest_rank()
                .is_some_and(|rank| i64::from(rank) >= 1 - score)
        };
        self.reach.strategy == Strategy::Earliest
            && self.seen.best_values[0].best.is_some_and(overtaken)
    }

    fn take(&mut self, way: Way, Note { target, hit }: Note) -> Fallible {
        let (objective, seen) = (
            self.reach.targets[target].objective,
            &mut self.seen.best_values[target],
        );
        match hit {
            Hit::Fault(fault) => {
                self.reach.faults[target] = Some(fault.clone());
                let (verdict, trace) = self.confirm_fault(target, way, fault)?;
                self.settle(target, End::Failed(verdict), trace);
            }
            Hit::Score(_) if objective == Objective::Witness => {
                return self.witness(target, way);
            }
            Hit::Score(score) => {
                seen.best = seen
                    .best
                    .filter(|&(best, _)| best >= score)
                    .or(Some((score, way)));
                if matches!(objective, Objective::Clock(_, Sense::Greatest, horizon) if score > Bound::new(horizon, false).0)
                {
                    self.settle(target, End::Horizon, None);
                }
            }
            Hit::Interval(low, high) => seen.intervals.add(low, high),
            Hit::Endless(low) => {
                seen.endless = Some(seen.endless.map_or(low, |known| known.min(low)));
                if matches!(objective, Objective::Clock(_, Sense::Greatest, _)) {
                    seen.best = Some((Bound::INFINITY.0, way));
                    self.conclude(&[target])?;
                }
            }
        }
        Ok(())
    }

    /// Confirms a witness. A deadlock that is not real restarts the search, with maximal bounds.
    fn witness(&mut self, target: usize, way: Way) -> Fallible {
        if let Some(find) = self.reach.portfolio.rival(target) {
            self.reach.settle_by_walk(find);
            return Ok(());
        }
        let stopwatches = self.context.system.has_stopwatches;
        let may_be_unreal = self.reach.targets[target]
            .goal
            .condition
            .mentions_deadlock()
            && !self.reach.maximal;
        let attempts = self.seen.doubts[target].0;
        let is_tried =
            attempts < EAGER_ATTEMPTS || attempts.is_multiple_of(attempts.next_power_of_two() / 16);
        let run = (is_tried.then(|| self.confirm(target, way, None, &[]))).transpose()?;
        // An attempt that a limit has cut short is made again by a search that is resumed.
        self.seen.doubts[target].0 += 1;
        let Some(run) = run else { return Ok(()) };
        match run {
            Ok(trace) => {
                self.seen.best_values[target].best = Some((0, way));
                self.settle(target, End::Complete, trace);
            }
            Err(_) if may_be_unreal => {
                self.reach.maximal = true;
                return restart();
            }
            Err(why) => {
                let why = self.context.why_undecided(why, "the state that they reach");
                if stopwatches {
                    self.seen.doubts[target].1 = Some(why);
                } else {
                    self.settle(target, End::Failed(Verdict::Unknown(why)), None);
                }
            }
        }
        Ok(())
    }
}
