//! Rebuilds the path to a state from its choices.

use super::{Context, ZoneGraph};
use crate::network::ProcessId;
use crate::reductions::local_time::LocalTime;
use crate::reductions::symmetry::PathLifter;
use crate::replay::path::{Claim, Path};
use crate::replay::{Realised, Replay, Sighting, Unrealised, realise};
use crate::symbolic::halt::{Fallible, Halt, enough, stopped_early};
use crate::symbolic::store::Choices;
use crate::symbolic::successor::{DiscreteState, SymbolicState, Zones};
use crate::trace::Trace;
use crate::zone::{Keys, Lane};
use crate::{Fault, TraceKind, Undecided, Verdict};

/// A path so far, and the symbolic state at its end.
pub(super) struct Route<'s, T> {
    pub path: Path,
    pub symbolic: SymbolicState<'s, T>,
}

pub(super) fn lost() -> Box<Halt> {
    Undecided::Replay("a stored step is not among its source's successors".into()).into()
}

impl<'s, T: Lane> Route<'s, T> {
    /// Starts in an initial state, with all clocks at zero and no stage yet.
    pub fn at_origin(graph: &'s ZoneGraph<'s>, initial: u32) -> Self {
        let mut symbolic = SymbolicState::new(&graph.abstraction);
        symbolic.load_initial(initial.into());
        let path = Path {
            initial: symbolic.discrete.locations(),
            ..Path::default()
        };
        Self { path, symbolic }
    }

    /// Follows the [choices](crate::symbolic::store::Store::choices) of a way in global time, to a
    /// stay in the last state.
    pub fn follow(graph: &'s ZoneGraph<'s>, choices: &[u32]) -> Fallible<Self> {
        let mut route = Self::at_origin(graph, choices[0]);
        let SymbolicState {
            discrete, zones, ..
        } = &mut route.symbolic;
        let mut keys = Keys::default();
        discrete.stay()?;
        route.path.stages.push(discrete.stage());
        zones.plan(discrete);
        zones.advance(0, &mut keys).then_some(()).ok_or_else(lost)?;
        zones.clear();
        zones.push(keys.from(0));
        let mut lifter =
            (graph.quotient.as_ref()).map(|it| PathLifter::new(&graph.abstraction, it));
        for &choice in &choices[1..] {
            if let Some(lifter) = &mut lifter {
                let SymbolicState {
                    discrete, zones, ..
                } = &route.symbolic;
                (lifter.canonicaliser).enter(discrete, zones, [keys.from(0)].into_iter());
            }
            let leader = Choices::leader(choice);
            let (mut target, mut seen) = (Vec::new(), Choices::of(leader));
            route.take(leader, |discrete, zones| {
                let is_needless = |it: &mut PathLifter<'_, T>| {
                    it.canonicaliser.begin(discrete) != 0 && leader.is_none()
                };
                if !discrete.leads_on() || lifter.as_mut().is_some_and(is_needless) {
                    return false;
                }
                keys.truncate(0);
                zones.plan(discrete);
                if !zones.advance(0, &mut keys) || seen.next(false) != choice {
                    return false;
                }
                target.extend(match &mut lifter {
                    Some(lifter) => lifter.canonicalise(discrete, zones, keys.edit(0)),
                    None => &discrete.step.target,
                });
                true
            })?;
            if let Some((lifter, stage)) = lifter.as_mut().zip(route.path.stages.last_mut()) {
                lifter.follow(stage).ok_or_else(lost)?;
            }
            route.enter(&target, &keys)?;
        }
        if let Some(lifter) = &mut lifter {
            let SymbolicState {
                discrete, zones, ..
            } = &mut route.symbolic;
            zones.plan(discrete);
            let real = lifter.arrive(discrete, zones, keys.edit(0));
            route.path.stages.pop();
            route.enter(&real.ok_or_else(lost)?, &keys)?;
        }
        Ok(route)
    }

    /// The route along the choices of an exploration that may have used local time.
    pub fn to(graph: &'s ZoneGraph<'s>, local: &LocalTime, choices: &[u32]) -> Fallible<Self> {
        if !local.has_begun {
            return Self::follow(graph, choices);
        }
        let mut route = Self::follow(graph, &choices[..1])?;
        route.path.stages.clear();
        let found = local.follow(&choices[1..], &mut route.symbolic, &mut route.path)?;
        found.then_some(route).ok_or_else(lost)
    }

    /// Moves to a state, whose zone is the first of the keys.
    pub fn load(&mut self, state: &[u64], keys: &Keys<T>) {
        self.symbolic.load(state);
        self.symbolic.zones.push(keys.from(0));
    }

    /// [Loads](Self::load) a state, and starts a stay in it.
    fn enter(&mut self, state: &[u64], keys: &Keys<T>) -> Fallible {
        self.load(state, keys);
        self.symbolic.discrete.stay()?;
        self.path.stages.push(self.symbolic.discrete.stage());
        Ok(())
    }

    /// Ends the last stage with the first step that is wanted, of all or of one process's.
    fn take(
        &mut self,
        leader: Option<ProcessId>,
        mut wanted: impl FnMut(&mut DiscreteState<'s>, &mut Zones<'s, T>) -> bool,
    ) -> Fallible {
        let stage = self.path.last_stage();
        let searched = self.symbolic.expand_from(leader, |discrete, zones| {
            if !wanted(discrete, zones) {
                return Ok(());
            }
            discrete.finish_stage(stage);
            enough()
        });
        stopped_early(searched)?.then_some(()).ok_or_else(lost)
    }

    /// The verdict for a last stay from which some step is an invalid evaluation.
    pub fn into_fault(mut self, context: &Context<'_>) -> Fallible<(Verdict, Option<Trace>)> {
        let mut fault = None;
        self.take(None, |discrete, zones| {
            let step = &discrete.step;
            fault = (step.fault.clone()).filter(|_| zones.meets(0, &step.guard));
            fault.is_some()
        })?;
        Ok(self.blame(context, fault.ok_or_else(lost)?))
    }

    /// The verdict for an initial state whose invariant is an invalid evaluation.
    pub fn initial_fault(
        context: &Context<'_>,
        graph: &'s ZoneGraph<'s>,
        initial: u32,
    ) -> Fallible<(Verdict, Option<Trace>)> {
        let mut route = Self::at_origin(graph, initial);
        let Err(Halt::Fault(fault)) = route.symbolic.discrete.stay().map_err(|halt| *halt) else {
            return Err(lost());
        };
        route.path.stages.push(Default::default());
        Ok(route.blame(context, fault))
    }

    /// The verdict for a fault in the last stage's moves; or, if it has none, in its state.
    pub fn blame(mut self, context: &Context<'_>, fault: Fault) -> (Verdict, Option<Trace>) {
        let last = self.path.last_stage();
        let moves = std::mem::take(&mut last.moves);
        last.updates.clear();
        context.verdict_on(fault, context.realise(&self.path, Claim::Faults(&moves)))
    }
}

impl Context<'_> {
    /// The verdict for a fault, given what became of the run to it.
    pub(super) fn verdict_on(&self, fault: Fault, run: Realised) -> (Verdict, Option<Trace>) {
        match run {
            Ok(trace) => (Verdict::Error(fault), trace),
            Err(Unrealised::GaveUp(_)) if !self.system.has_stopwatches => {
                (Verdict::Error(fault), None)
            }
            Err(why) => {
                let what = format!("the invalid evaluation ({fault})");
                (Verdict::Unknown(self.why_undecided(why, &what)), None)
            }
        }
    }

    /// Gives a path its delays, and replays it. Keeps the trace if it is wanted and fits in memory.
    pub(super) fn realise(&self, path: &Path, claim: Claim<'_>) -> Realised {
        self.realise_stretched(&path.stretched(self.system.unit), claim, &[])
    }

    /// As [`Self::realise`], for a path in the model's own unit of time. Looks out for some values on the way.
    pub(super) fn realise_stretched(
        &self,
        path: &Path,
        claim: Claim<'_>,
        sightings: &[Sighting<'_>],
    ) -> Realised {
        let network = self.system.network;
        let bytes = Trace::bytes(network, path.stages.len());
        let of_fault =
            matches!(claim, Claim::Faults(_) | Claim::IsInvalid(..)).then_some(TraceKind::Some);
        let replay = Replay {
            network,
            arithmetic: &self.system.program.arithmetic,
            trace: (self.options.trace.or(of_fault)).filter(|_| self.limits.afford(bytes).is_ok()),
            sightings,
        };
        realise(replay, path, claim)
    }

    /// Why there is no verdict, when the path to something could not be realised.
    pub(super) fn why_undecided(&self, why: Unrealised, what: &str) -> Undecided {
        match why {
            Unrealised::TooMuchWork => Undecided::OverApproximation(what.into()),
            _ if self.system.has_stopwatches => Undecided::OverApproximation(what.into()),
            Unrealised::Infeasible => Undecided::Replay("no delays fit its constraints".into()),
            Unrealised::Rejected(why) => Undecided::Replay(why),
            Unrealised::GaveUp(obstacle) => obstacle.into(),
        }
    }

    /// The verdict of a search that was stopped, perhaps while it traced a fault that it had found.
    /// Zones are exact for what is reachable, so only with stopwatches does the fault need its run.
    pub(super) fn stopped(&self, why: Undecided, found: Option<Fault>) -> Verdict {
        match found {
            Some(fault) if why.is_limit() && !self.system.has_stopwatches => Verdict::Error(fault),
            _ => Verdict::Unknown(why),
        }
    }
}
