//! `E[]`, `A<>` and `-->`: each asks for a maximal run that keeps to a formula.
//!
//! LU-simulation preserves infinite runs and endless delays. It does not preserve runs that end in
//! a deadlock, so the search starts with zones that cover all reachable valuations, and turns to
//! maximal bounds only if a deadlock that it finds in them is not real.
//!
//! Symmetry preserves all three kinds of run. But a cycle of canonical states is no cycle of the
//! network, and every run is replayed, so one that is found is sought again without it.

mod attempt;
mod lasso;
mod rules;
mod run;
mod segments;

use std::fmt::Debug;
use std::io;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

use super::explorer::{Explorer, Opening};
use super::portfolio::{Find, Portfolio, Tally, with_portfolio};
use super::route::Route;
use super::saving::Saver;
use super::target::Goal;
use super::{Context, Effort, Job, ZoneGraph};
use crate::reductions::symmetry::{Symmetry, SymmetryTrigger};
use crate::reductions::walks::Sought;
use crate::support::checkpoint::{Reader, Writer};
use crate::symbolic::abstraction::Requirements;
use crate::symbolic::halt::{Fallible, restart};
use crate::trace::Trace;
use crate::zone::{Lane, Subsumption};
use crate::{Fault, Reduction, ReductionUse, Undecided, Verdict};
use attempt::{Attempt, Reviews};
use rules::{Candidate, RunRules};
use run::Run;

/// Whether a maximal run keeps to the formula.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) enum Found {
    Yes,
    No,
    /// An error, or unknown.
    Failed(Verdict),
}

/// The search for a run, across all its attempts.
struct Liveness<'a, 'q> {
    rules: RunRules<'q>,
    /// See [`Requirements::maximal`].
    maximal: bool,
    effort: Effort,
    /// Why a run that stopwatch zones gave could not be confirmed.
    doubt: Option<Undecided>,
    trigger: SymmetryTrigger,
    /// Symmetry is set aside, to find a real run.
    without_symmetry: bool,
    /// See [`Requirements::repeats`]. It costs states, so without a trace it waits for a first
    /// cycle.
    repeats: bool,
    /// An invalid evaluation that is yet to be traced.
    fault: Option<Fault>,
    /// What became of symmetry; and the walk that found the run, if one did.
    record: Option<ReductionUse>,
    walks: Option<Tally>,
    portfolio: Portfolio<'q, 'a>,
}

/// Whether there is such a run, and the trace of that run or of a fault.
type Conclusion = (Found, Option<Trace>);

pub(crate) fn liveness(
    context: &Context<'_>,
    from: Option<&Goal>,
    always: &Goal,
) -> (Found, Option<Trace>, Effort, Vec<ReductionUse>) {
    let sought = Sought::Run(from.map(Goal::aim), always.aim());
    with_portfolio(context, [Ok(sought)].into_iter(), |portfolio| {
        let mut search = Liveness {
            rules: RunRules {
                from,
                always,
                timed: always.condition.is_timed(),
            },
            maximal: false,
            effort: Effort::default(),
            doubt: None,
            trigger: SymmetryTrigger::new(context.system, context.options.reductions),
            without_symmetry: false,
            repeats: context.options.trace.is_some() || context.system.has_stopwatches,
            fault: None,
            record: None,
            portfolio,
            walks: None,
        };
        search.maximal = context.system.has_priorities
            || context.system.has_stopwatches
            || search.mentions_deadlock();
        // A limit that ends this ends the search too, or else leaves it without symmetry.
        _ = context.limits.enforce(|| search.finds_symmetry(context));
        let concluded = (context.run(&mut search)).unwrap_or_else(|why| {
            (
                Found::Failed(context.stopped(why, search.fault.take())),
                None,
            )
        });
        let find = match &concluded.0 {
            Found::Failed(Verdict::Unknown(why)) => {
                let undecided = Vec::from_iter(why.leaves_room_for_walks().then_some(0));
                search.portfolio.last_resort(&undecided).pop()
            }
            _ => None,
        };
        let (found, trace) = find.map_or(concluded, |it| search.by_walk(it));
        let (walks, record) = search.walks.unwrap_or_else(|| search.portfolio.close(0));
        search.effort.walks = walks;
        let records = search.record.into_iter().chain([record]).collect();
        (found, trace, search.effort.timed(), records)
    })
}

fn failed((verdict, trace): (Verdict, Option<Trace>)) -> Conclusion {
    (Found::Failed(verdict), trace)
}

impl Job for Liveness<'_, '_> {
    type Output = Conclusion;

    fn description(&self) -> impl Debug {
        (
            "liveness",
            Vec::from_iter(self.goals().map(|goal| (goal.query, &goal.formula))),
        )
    }

    fn save(&mut self, writer: &mut Writer) -> io::Result<()> {
        self.effort = self.effort.timed();
        (
            self.maximal,
            self.without_symmetry,
            self.repeats,
            self.effort,
        )
            .serialize(writer)?;
        (
            &self.doubt,
            &self.trigger,
            &self.fault,
            &self.record,
            &self.walks,
        )
            .serialize(writer)
    }

    fn load(&mut self, context: &Context<'_>, reader: &mut Reader) -> io::Result<()> {
        (
            self.maximal,
            self.without_symmetry,
            self.repeats,
            self.effort,
        ) = BorshDeserialize::deserialize_reader(reader)?;
        (
            self.doubt,
            self.trigger,
            self.fault,
            self.record,
            self.walks,
        ) = BorshDeserialize::deserialize_reader(reader)?;
        self.effort = self.effort.timed();
        let goals: Vec<_> = self.goals().collect();
        (self.trigger).restore(context.system, |goal| goals[goal].subject());
        Ok(())
    }

    fn begin(&mut self) {
        self.doubt = None;
    }

    fn requirements(&self) -> Requirements<'_> {
        let from = self.rules.from.map(|from| (&from.condition, self.maximal));
        Requirements {
            conditions: from
                .into_iter()
                .chain([(&self.rules.always.condition, true)])
                .collect(),
            maximal: self.maximal,
            repeats: self.repeats,
            has_phases: from.is_some(),
            subsumption: if self.maximal {
                Subsumption::Simulation
            } else {
                Subsumption::Inclusion
            },
            ..Requirements::default()
        }
    }

    fn effort(&mut self) -> &mut Effort {
        &mut self.effort
    }

    fn symmetry(&self) -> Option<Arc<Symmetry>> {
        self.trigger.symmetry().filter(|_| !self.without_symmetry)
    }

    /// The pieces of `deadlock` bound differences of clocks, by sums of the constants.
    fn needs_widest(&self) -> bool {
        self.mentions_deadlock()
    }

    fn attempt<T: Lane>(
        &mut self,
        context: &Context<'_>,
        graph: &ZoneGraph<'_>,
        saver: &mut Saver<'_>,
    ) -> Fallible<Conclusion> {
        self.record = Some(
            match self.without_symmetry && self.trigger.symmetry().is_some() {
                true => Reduction::Symmetry
                    .unused("the run that it found had to be found again without it"),
                false => self.trigger.record(context.system, graph.quotient.as_ref()),
            },
        );
        let opening = Opening {
            strategy: context.strategy(false),
            probe: 0,
            seeks_cycles: true,
            sweeps: false,
            spreads: false,
            delays: self.rules.from.is_some() || !self.rules.timed,
        };
        let parts =
            match saver.load_attempt(graph, 1, |it| Attempt::<T>::load(context, graph, it))? {
                Some(parts) => parts,
                None => match Explorer::new(context, graph, opening)? {
                    Ok(explorer) => (explorer, Reviews::default()),
                    Err(initial) => {
                        return Route::<T>::initial_fault(context, graph, initial).map(failed);
                    }
                },
            };
        saver.run(graph, None, Attempt::new(self, context, graph, parts))
    }
}

impl<'q> Liveness<'_, 'q> {
    fn goals(&self) -> impl Iterator<Item = &'q Goal> + use<'q> {
        self.rules.from.into_iter().chain([self.rules.always])
    }

    /// Looks for symmetry if that is due, and gives whether there is some.
    fn finds_symmetry(&mut self, context: &Context<'_>) -> bool {
        let (explored, system) = (self.effort.explored, context.system);
        if !self.trigger.is_due(explored, self.goals().count()) {
            return false;
        }
        let goals: Vec<_> = self.goals().collect();
        let all = Vec::from_iter(0..goals.len());
        let found = (self.trigger).review(system, explored, &all, |goal| goals[goal].subject());
        self.record = Some(self.trigger.record(system, None));
        found
    }

    fn mentions_deadlock(&self) -> bool {
        self.goals().any(|goal| goal.condition.mentions_deadlock())
    }

    fn by_walk(&mut self, find: Find) -> Conclusion {
        self.walks = Some(find.tally);
        (Found::Yes, find.trace)
    }

    /// The conclusion of a whole search that has confirmed no run.
    fn without_run(&mut self) -> Conclusion {
        let doubt = self.doubt.take().map(Verdict::Unknown);
        (doubt.map_or(Found::No, Found::Failed), None)
    }

    /// Confirms a candidate that some choices lead to. Gives nothing if the search should go on.
    fn confirm<T: Lane>(
        &mut self,
        context: &Context<'_>,
        graph: &ZoneGraph<'_>,
        choices: &[u32],
        candidate: Candidate,
    ) -> Fallible<Option<Conclusion>> {
        if let Candidate::StepFault(fault) | Candidate::Fault(fault) = &candidate {
            self.fault = Some(fault.clone());
        }
        let is_on_the_way = Run::<T>::start(self.rules, choices).is_none();
        let (route, run) = (
            || Route::<T>::follow(graph, choices),
            || Run::<T>::follow(self.rules, graph, choices),
        );
        let is_cycle = matches!(candidate, Candidate::Cycle(_));
        let is_imprecise = is_cycle && !self.repeats && context.system.splits_zones;
        let may_be_unreal =
            matches!(candidate, Candidate::Ending { is_deadlock: true }) && !self.maximal;
        let realised = match candidate {
            Candidate::StepFault(_) if is_on_the_way => {
                return Ok(Some(failed(route()?.into_fault(context)?)));
            }
            _ if is_imprecise || graph.quotient.is_some() => {
                self.without_symmetry = true;
                self.repeats |= is_cycle;
                return restart();
            }
            Candidate::Fault(fault) if is_on_the_way => {
                return Ok(Some(failed(route()?.blame(context, fault))));
            }
            Candidate::Fault(fault) => return Ok(Some(failed(run()?.into_fault(context, fault)?))),
            Candidate::StepFault(_) => return Ok(Some(failed(run()?.into_step_fault(context)?))),
            Candidate::Cycle(steps) => run()?.repeat(context, steps),
            Candidate::Ending { .. } => run()?.end(context)?,
        };
        Ok(match realised {
            Ok(trace) => {
                Some((self.portfolio.rival(0)).map_or((Found::Yes, trace), |it| self.by_walk(it)))
            }
            Err(_) if may_be_unreal => {
                (self.maximal, self.without_symmetry) = (true, false);
                return restart();
            }
            Err(why) if context.system.has_stopwatches => {
                self.doubt = Some(context.why_undecided(why, "the run that they give"));
                None
            }
            Err(why) => Some(failed((
                Verdict::Unknown(context.why_undecided(why, "the run found")),
                None,
            ))),
        })
    }
}
