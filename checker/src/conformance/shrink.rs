//! Makes a failing trace shorter, by running the program again with fewer and earlier inputs.

use super::script::Script;
use super::trial::Setting;
use super::{Allowed, Event, Failure, Observation, Program, Verdict};
use crate::symbolic::product::{Automaton, Stop};
use crate::trace::Time;

/// With at most this many inputs, every stretch of them is tried for removal.
const FEW: usize = 10;

/// The inputs of a trace and its end, each with the delay since the one before.
type Steps = Vec<(Time, Observation)>;

struct Shrinker<'a, 's> {
    setting: Setting<'a>,
    automata: &'a mut [Automaton<'s>],
    program: &'a mut dyn Program,
    trace: &'a mut Vec<Event>,
    allowed: &'a mut Allowed,
    /// How many more runs there may be.
    runs: u64,
    tried: Vec<Steps>,
}

/// Replaces a failing trace, and what was allowed at its end, with the least that is found.
pub(super) fn shrink(
    setting: Setting<'_>,
    automata: &mut [Automaton<'_>],
    program: &mut dyn Program,
    trace: &mut Vec<Event>,
    allowed: &mut Allowed,
) -> Result<(), Stop> {
    let mut shrinker = Shrinker {
        setting,
        automata,
        program,
        trace,
        allowed,
        runs: setting.testing.shrink_runs,
        tried: Vec::new(),
    };
    while shrinker.improve(without_start)?
        || shrinker.improve(without_stretch)?
        || shrinker.improve(sooner)?
    {}
    // Silence is shown to be wrong just after its deadline.
    if let Some(deadline) = shrinker.allowed.deadline {
        let mut steps = steps(shrinker.trace);
        let excess = shrinker
            .trace
            .last()
            .map_or(Time::ZERO, |it| it.time - deadline.time - 1);
        if let Some(end) = steps
            .last_mut()
            .filter(|it| it.0 >= excess && excess > Time::ZERO)
        {
            end.0 -= excess;
            shrinker.attempt(steps)?;
        }
    }
    Ok(())
}

impl Shrinker<'_, '_> {
    /// Takes the first of some candidates that fails with a lesser trace. Tells whether one does.
    fn improve(&mut self, candidates: fn(&Steps) -> Vec<Steps>) -> Result<bool, Stop> {
        // The last run is kept for the end of a silence.
        if self.runs <= 1 {
            return Ok(false);
        }
        for candidate in candidates(&steps(self.trace)) {
            if self.runs > 1 && self.attempt(candidate)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn attempt(&mut self, steps: Steps) -> Result<bool, Stop> {
        if self.runs == 0 || self.tried.contains(&steps) {
            return Ok(false);
        }
        let (mut script, mut time) = (Script::default(), Time::ZERO);
        for (delay, observation) in steps.iter().cloned() {
            time += delay;
            script.events.push(Event { time, observation });
        }
        self.runs -= 1;
        self.tried.push(steps);
        let outcome = match script.perform(self.setting, self.automata, self.program) {
            Err(restart @ Stop::Restart(..)) => return Err(restart),
            outcome => outcome.ok(),
        };
        match outcome.map(|it| (it.verdict, it.trace)) {
            Some((Verdict::Fail(Failure::Unspecified(allowed)), trace)) => {
                let is_less = size(&trace) < size(self.trace);
                if is_less {
                    (*self.trace, *self.allowed) = (trace, allowed);
                }
                return Ok(is_less);
            }
            Some((Verdict::Pass, _)) => {}
            // After a limit or a breach of the protocol, the failure stands as it is.
            _ => self.runs = 0,
        }
        Ok(false)
    }
}

fn steps(trace: &[Event]) -> Steps {
    let (events, mut before) = (Script::repeating(trace, false).events, Time::ZERO);
    let step = |it: Event| {
        (
            it.time - std::mem::replace(&mut before, it.time),
            it.observation,
        )
    };
    events.into_iter().map(step).collect()
}

/// Fewer inputs count first, then fewer events, and then an earlier end.
fn size(trace: &[Event]) -> (usize, usize, Option<Time>) {
    (
        steps(trace).len(),
        trace.len(),
        trace.last().map(|it| it.time),
    )
}

/// The steps without `length` of them from `first` on. The next step keeps its own delay, or takes
/// the place of the first that is removed, or keeps its time.
fn without(steps: &Steps, first: usize, length: usize) -> [Steps; 3] {
    let removed: Time = steps[first..first + length].iter().map(|it| it.0).sum();
    let own = steps[first + length].0;
    [own, steps[first].0, removed + own].map(|delay| {
        let mut rest = [&steps[..first], &steps[first + length..]].concat();
        rest[first].0 = delay;
        rest
    })
}

/// The ends of the trace, from the shortest: most of a long test only leads back to its start.
fn without_start(steps: &Steps) -> Vec<Steps> {
    let lengths = (1..steps.len()).rev().take(2 * FEW);
    lengths
        .flat_map(|length| without(steps, 0, length).into_iter().take(2))
        .collect()
}

fn without_stretch(steps: &Steps) -> Vec<Steps> {
    let inputs = steps.len().saturating_sub(1);
    let is_tried = |&length: &usize| inputs <= FEW || length.is_power_of_two();
    let stretches = (1..=inputs).rev().filter(is_tried).flat_map(|length| {
        let firsts = (0..=inputs - length).step_by(if inputs <= FEW { 1 } else { length });
        firsts.map(move |first| (first, length))
    });
    stretches
        .flat_map(|(first, length)| without(steps, first, length))
        .take(1000)
        .collect()
}

/// Each input at once, or after a whole number of units.
fn sooner(steps: &Steps) -> Vec<Steps> {
    let mut candidates = Vec::new();
    for (index, (delay, _)) in steps
        .iter()
        .enumerate()
        .take(steps.len().saturating_sub(1).min(10 * FEW))
    {
        for less in [Time::ZERO, delay.floor()]
            .into_iter()
            .filter(|it| it < delay)
        {
            let mut candidate = steps.clone();
            candidate[index].0 = less;
            candidates.push(candidate);
        }
    }
    candidates
}
