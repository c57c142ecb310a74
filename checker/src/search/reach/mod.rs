//! One exploration that serves several targets.

mod attempt;
mod confirmation;

use std::fmt::Debug;
use std::io;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

use super::cluster::{Brief, Cluster, Lead, Start};
use super::explorer::{Explorer, Opening};
use super::portfolio::{Find, Portfolio, Tally, with_portfolio};
use super::route::Route;
use super::saving::Saver;
use super::target::{BestValue, Objective, Sense, Target, requirements};
use super::{Context, Effort, Job, ZoneGraph};
use crate::evidence::Evidence;
use crate::reductions::local_time::LocalTimePolicy;
use crate::reductions::symmetry::{Symmetry, SymmetryTrigger};
use crate::reductions::walks::Sought;
use crate::support::checkpoint::{Reader, Writer, digest};
use crate::symbolic::abstraction::{Assumptions, Requirements};
use crate::symbolic::halt::Fallible;
use crate::symbolic::store::{Strategy, Way};
use crate::trace::Trace;
use crate::zone::Lane;
use crate::{Fault, Reduction, ReductionUse, Undecided, Verdict};
use attempt::{Attempt, Seen};

/// A probe at the start of an attempt explores one state for so many that earlier attempts did.
const PART_PROBED: usize = 4;

/// How the search for a target ended.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) enum End {
    /// Every value has been seen; or, for a witness, one has been found or there is none.
    Complete,
    /// The clock's extreme value lies beyond the horizon.
    Horizon,
    /// An error, or unknown.
    Failed(Verdict),
}

/// What a search found for one target.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Answer {
    pub end: End,
    pub seen: BestValue,
    /// How far the values of a clock are exact.
    pub horizon: i64,
    pub trace: Option<Trace>,
    pub effort: Effort,
    pub reductions: Vec<ReductionUse>,
    /// What the search assumed at the time. Further searches for the target start from that.
    pub assumptions: Arc<Assumptions>,
    /// The states that show that there is no witness, if they were recorded.
    #[borsh(skip)]
    pub evidence: Option<Evidence>,
}

/// The search for some targets, across all its attempts.
struct Reach<'a, 'q> {
    targets: Vec<Target<'q>>,
    strategy: Strategy,
    answers: Vec<Option<Answer>>,
    /// Which answers have been given out, and to whom.
    told: Vec<bool>,
    tell: &'q mut (dyn FnMut(usize, Answer) + Sync),
    /// A checkpoint needs their traces too.
    is_saved: bool,
    /// The targets that were open when the attempt began.
    served: Vec<usize>,
    /// For each target, an invalid evaluation that is yet to be traced.
    faults: Vec<Option<Fault>>,
    /// Whether the abstraction preserves deadlocks. Otherwise each that is found must be confirmed.
    maximal: bool,
    assumptions: Arc<Assumptions>,
    policy: LocalTimePolicy,
    effort: Effort,
    /// Of several records of one reduction, the last counts.
    reductions: Vec<ReductionUse>,
    trigger: SymmetryTrigger,
    portfolio: Portfolio<'q, 'a>,
    /// Present once the search has ended, and its states have been recorded.
    evidence: Option<Evidence>,
}

/// Explores until every target has its answer.
pub(crate) fn reach(
    context: &Context<'_>,
    targets: &[Target<'_>],
    strategy: Strategy,
) -> Vec<Answer> {
    let mut answers = vec![None; targets.len()];
    reach_each(context, targets, strategy, &mut |target, it| {
        answers[target] = Some(it)
    });
    answers.into_iter().flatten().collect()
}

/// As [`reach`], but calls `tell` with the index and the answer of each target as soon as that is final.
pub(crate) fn reach_each(
    context: &Context<'_>,
    targets: &[Target<'_>],
    strategy: Strategy,
    tell: &mut (dyn FnMut(usize, Answer) + Sync),
) {
    let system = context.system;
    let optimistic =
        !system.has_priorities && !system.has_stopwatches && strategy != Strategy::Earliest;
    let needs_maximal = |target: &Target<'_>| {
        target.goal.condition.mentions_deadlock()
            && (!optimistic || target.objective != Objective::Witness)
    };
    let sought = targets.iter().map(|target| match target.objective {
        Objective::Witness => Ok(Sought::State(target.goal.aim())),
        _ => Err("a walk cannot find a bound"),
    });
    with_portfolio(context, sought, |portfolio| {
        let mut reach = Reach {
            targets: targets.to_vec(),
            strategy,
            answers: vec![None; targets.len()],
            told: vec![false; targets.len()],
            tell: &mut |target, answer| tell(target, answer),
            is_saved: context.checkpoint.is_some(),
            served: Vec::new(),
            faults: vec![None; targets.len()],
            maximal: targets.iter().any(needs_maximal),
            assumptions: Arc::new(context.assumptions().clone()),
            policy: LocalTimePolicy::new(context.options, strategy == Strategy::Earliest),
            effort: Effort::default(),
            reductions: Vec::new(),
            trigger: SymmetryTrigger::new(system, context.options.reductions),
            portfolio,
            evidence: None,
        };
        // A limit that ends this ends the search too, or else leaves it without symmetry.
        _ = (context.limits).enforce(|| reach.finds_symmetry(context, &reach.open()));
        let ended = context.run(&mut reach);
        reach.finish(context, ended);
    });
}

impl Job for Reach<'_, '_> {
    type Output = ();

    fn description(&self) -> impl Debug {
        let targets = self
            .targets
            .iter()
            .map(|it| (it.goal.query, &it.goal.formula, it.objective));
        ("reach", self.strategy, Vec::from_iter(targets))
    }

    fn save(&mut self, writer: &mut Writer) -> io::Result<()> {
        self.effort = self.effort.timed();
        (&self.answers, &self.served, &self.faults, self.maximal).serialize(writer)?;
        (&self.policy, self.effort, &self.reductions, &self.trigger).serialize(writer)
    }

    fn load(&mut self, context: &Context<'_>, reader: &mut Reader) -> io::Result<()> {
        (self.answers, self.served, self.faults, self.maximal) =
            BorshDeserialize::deserialize_reader(reader)?;
        (self.policy, self.effort, self.reductions, self.trigger) =
            BorshDeserialize::deserialize_reader(reader)?;
        self.effort = self.effort.timed();
        (self.trigger).restore(context.system, |target| self.targets[target].subject());
        for target in 0..self.targets.len() {
            if !self.is_left_to_walks(target) {
                self.tell(target, None);
            }
        }
        Ok(())
    }

    /// A clock seldom passes the cap of another, so that is worth a first try as its horizon.
    fn assume(&mut self, context: &Context<'_>, assumptions: &Assumptions) {
        self.assumptions = Arc::new(assumptions.clone());
        for target in &mut self.targets {
            if let Objective::Clock(_, Sense::Greatest | Sense::Every, horizon) =
                &mut target.objective
            {
                *horizon = assumptions.highest_cap(context.system).max(*horizon);
            }
        }
    }

    fn begin(&mut self) {
        self.served = self.open();
    }

    fn requirements(&self) -> Requirements<'_> {
        let is_symmetric = self.symmetry().is_some();
        requirements(&self.targets, &self.served, self.maximal, is_symmetric)
    }

    fn effort(&mut self) -> &mut Effort {
        &mut self.effort
    }

    fn symmetry(&self) -> Option<Arc<Symmetry>> {
        (self.trigger.symmetry()).filter(|_| self.policy.allows_symmetry())
    }

    fn attempt<T: Lane>(
        &mut self,
        context: &Context<'_>,
        graph: &ZoneGraph<'_>,
        saver: &mut Saver<'_>,
    ) -> Fallible {
        let ranks = context.cluster.map_or(1, Cluster::count);
        let saved =
            saver.load_attempt(graph, ranks, |it| Attempt::<T>::load(context, graph, it))?;
        let (mut parts, start) = match saved {
            Some(parts) => (parts, Start::Saved(saver.part)),
            None => {
                let opening = self.opening(context, graph);
                match Explorer::new(context, graph, opening)? {
                    Ok(explorer) => (
                        (explorer, Seen::nothing(self.targets.len())),
                        Start::New(opening),
                    ),
                    Err(initial) => {
                        let (verdict, trace) = Route::<T>::initial_fault(context, graph, initial)?;
                        self.fail_all(&verdict, trace);
                        return Ok(());
                    }
                }
            }
        };
        let open = |it| {
            Lead::open(
                (it, &context.limits),
                self.brief(graph, start),
                &mut parts.0,
            )
        };
        let lead = context.cluster.map(open).transpose()?;
        let attempt = Attempt::new(self, context, graph, lead.as_ref(), parts);
        saver.run(graph, lead.as_ref(), attempt)
    }
}

impl Reach<'_, '_> {
    /// How a new attempt begins. Records what that means for the reductions.
    fn opening(&mut self, context: &Context<'_>, graph: &ZoneGraph<'_>) -> Opening {
        self.record_symmetry(context, graph);
        let why_no_sweep = self.why_no_sweep(context);
        let why = why_no_sweep.unwrap_or("the search could keep all its states");
        self.reductions.push(Reduction::SweepLine.unused(why));
        // Where a limit was too low, others may be. Depth first finds that out at little cost.
        let probes =
            self.strategy == Strategy::Progress && graph.abstraction.assumptions.is_refined();
        Opening {
            strategy: self.strategy,
            probe: if probes {
                self.effort.explored as usize / PART_PROBED
            } else {
                0
            },
            seeks_cycles: false,
            delays: true,
            sweeps: why_no_sweep.is_none(),
            spreads: true,
        }
    }

    /// What the other ranks must know of an attempt.
    fn brief(&self, graph: &ZoneGraph<'_>, start: Start) -> Brief {
        Brief {
            assumptions: graph.abstraction.assumptions.clone(),
            targets: (self.targets.iter().map(|it| (it.goal.query, it.objective))).collect(),
            served: self.served.clone(),
            symmetric: self.symmetry().and(self.trigger.queries()).map(Vec::from),
            maximal: self.maximal,
            layout: digest(graph.abstraction.layout()),
            start,
        }
    }

    fn open(&self) -> Vec<usize> {
        (0..self.answers.len())
            .filter(|&target| self.answers[target].is_none())
            .collect()
    }

    /// Looks for symmetry if that is due, and gives whether there is more than was known.
    fn finds_symmetry(&mut self, context: &Context<'_>, open: &[usize]) -> bool {
        let subject = |target: usize| self.targets[target].subject();
        (self.trigger).review(context.system, self.effort.explored, open, subject)
    }

    fn why_no_sweep(&self, context: &Context<'_>) -> Option<&'static str> {
        match self.strategy {
            _ if !context.options.reductions.sweep_line => Some("it is switched off"),
            _ if context.system.measures.is_empty() => Some("the model has no progress measure"),
            Strategy::Progress | Strategy::Breadth => None,
            _ => Some("it does not go with the order or the trace that was asked for"),
        }
    }

    fn record_symmetry(&mut self, context: &Context<'_>, graph: &ZoneGraph<'_>) {
        let record = self.trigger.record(context.system, graph.quotient.as_ref());
        self.reductions.push(record);
    }

    fn record(&mut self, target: usize, end: End, seen: BestValue, trace: Option<Trace>) {
        self.answers[target] = Some(Answer {
            end,
            seen,
            horizon: match self.targets[target].objective {
                Objective::Clock(.., horizon) => horizon,
                _ => 0,
            },
            trace,
            effort: self.effort.timed(),
            reductions: [&self.reductions[..], &self.policy.records()].concat(),
            assumptions: Arc::clone(&self.assumptions),
            evidence: self.evidence.clone(),
        });
    }

    fn settle(&mut self, target: usize, end: End, seen: BestValue, trace: Option<Trace>) {
        self.record(target, end, seen, trace);
        if !self.is_left_to_walks(target) {
            self.tell(target, None);
        }
    }

    /// Gives out a target's answer, if it has one that has not been given out. Without a record of
    /// the walk that found it, it is the search's.
    fn tell(&mut self, target: usize, walks: Option<Tally>) {
        let Some(answer) = self.answers[target].as_mut().filter(|_| !self.told[target]) else {
            return;
        };
        self.told[target] = true;
        let (walks, record) = walks.unwrap_or_else(|| self.portfolio.close(target));
        answer.effort.walks = walks;
        // Of several records the last counts, and an answer from a checkpoint has its own.
        answer.reductions.insert(0, record);
        let trace = if self.is_saved {
            answer.trace.clone()
        } else {
            answer.trace.take()
        };
        (self.tell)(
            target,
            Answer {
                trace,
                ..answer.clone()
            },
        );
    }

    /// Whether zones could not settle a target, but a concrete run still might.
    fn is_left_to_walks(&self, target: usize) -> bool {
        matches!(
            self.answers[target].as_ref().map(|answer| &answer.end),
            Some(End::Failed(Verdict::Unknown(why))) if why.leaves_room_for_walks()
        )
    }

    fn settle_by_walk(&mut self, find: Find) {
        let seen = BestValue {
            best: Some((0, Way::default())),
            ..BestValue::default()
        };
        self.record(find.target, End::Complete, seen, find.trace);
        self.tell(find.target, Some(find.tally));
    }

    /// Gives out the answers that are left when the search has ended.
    fn finish(&mut self, context: &Context<'_>, ended: Result<(), Undecided>) {
        if let Err(why) = ended {
            for target in self.open() {
                let verdict = context.stopped(why.clone(), self.faults[target].take());
                self.record(target, End::Failed(verdict), BestValue::default(), None);
            }
        }
        let targets = 0..self.targets.len();
        let undecided = Vec::from_iter(targets.clone().filter(|&it| self.is_left_to_walks(it)));
        for find in self.portfolio.last_resort(&undecided) {
            self.settle_by_walk(find);
        }
        for &target in &undecided {
            (self.answers[target].iter_mut()).for_each(|it| it.effort = it.effort.timed());
        }
        targets.for_each(|target| self.tell(target, None));
    }

    fn fail_all(&mut self, verdict: &Verdict, trace: Option<Trace>) {
        for target in self.open() {
            self.settle(
                target,
                End::Failed(verdict.clone()),
                BestValue::default(),
                trace.clone(),
            );
        }
    }
}
