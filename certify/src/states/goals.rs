//! Checks that no valuation of a state is a goal.

use tazo_checker::limits::poll;

use super::source::Source;
use crate::actions::{Action, Semantics, Survey};
use crate::condition::{Condition, Goal};
use crate::constraint::Constraint;
use crate::interpreter::{Interpreter, Valid};
use crate::zone::Zone;

/// The interpreter is in the source, whose actions these are.
pub fn exclude<'a>(
    goal: Goal<'_>,
    semantics: &Semantics<'a>,
    interpreter: &mut Interpreter<'a>,
    source: &Source<'_>,
    actions: &[Action],
) -> Valid<()> {
    let condition = interpreter.goal(goal)?;
    if matches!(condition, Condition::Known(false)) {
        return Ok(());
    }
    let can_delay =
        condition.mentions_deadlock() && Survey::new(semantics, interpreter, source).can_delay()?;
    let judge = Judge {
        source,
        actions,
        can_delay,
    };
    let Some(zone) = judge.restrict(source.zones.clone(), &condition)?.pop() else {
        return Ok(());
    };
    let verb = if goal.is_negated {
        "violates"
    } else {
        "satisfies"
    };
    Err(format!(
        "it {verb} the query with {}",
        source.entry.describe(source.layout, &zone)
    ))
}

struct Judge<'s> {
    source: &'s Source<'s>,
    actions: &'s [Action],
    /// Only `deadlock` asks.
    can_delay: bool,
}

impl Judge<'_> {
    /// The parts of some zones in which a condition holds.
    fn restrict(&self, zones: Vec<Zone>, condition: &Condition) -> Valid<Vec<Zone>> {
        poll();
        let within = |sets: &[Vec<Constraint>]| {
            let parts = |set| zones.iter().filter_map(move |zone: &Zone| zone.and(set));
            Vec::from_iter(sets.iter().flat_map(|set| parts(&set[..])))
        };
        Ok(match condition {
            _ if zones.is_empty() => zones,
            Condition::Known(true) => zones,
            Condition::Known(false) => Vec::new(),
            Condition::Holds(it) => within(self.source.cut(&[*it])?.as_slice()),
            Condition::Deadlock(false) => within(&self.live(false)?),
            Condition::Deadlock(true) => self.live(true)?.iter().fold(zones, |zones, set| {
                zones.into_iter().flat_map(|it| it.without(set)).collect()
            }),
            Condition::All(parts) => parts
                .iter()
                .try_fold(zones, |zones, it| self.restrict(zones, it))?,
            Condition::Any(parts) => {
                let (mut all, mut rest) = (Vec::new(), zones);
                for part in parts {
                    all.extend(self.restrict(rest.clone(), part)?);
                    // The later parts need not find the same valuations again.
                    if let Condition::Holds(it) = part
                        && let Some(cut) = self.source.cut(&[*it])?
                    {
                        rest = rest.into_iter().flat_map(|it| it.without(&cut)).collect();
                    }
                }
                all
            }
        })
    }

    /// For each action, the valuations that can take it, now or after a delay.
    ///
    /// A valuation that simulates a deadlock is one too only if it meets no more of these constraints. So
    /// where deadlocks are sought, their negations must be within the bounds as well.
    fn live(&self, seeks_deadlocks: bool) -> Valid<Vec<Vec<Constraint>>> {
        let source = self.source;
        let locate = |constraints: &[Constraint]| {
            let negations = constraints.iter().map(|it| it.negated());
            source.locate(&Vec::from_iter(negations.filter(|_| seeks_deadlocks)))?;
            source.locate(constraints)
        };
        let guards = Vec::from_iter(self.actions.iter().filter_map(|it| source.open(&it.guard)));
        if guards.iter().any(Vec::is_empty) {
            return Ok(vec![Vec::new()]);
        }
        let allowed = Zone::universe(source.entry.clocks.len()).and(&locate(&source.invariant)?);
        let mut live = Vec::new();
        for guard in &guards {
            let guard = locate(guard)?;
            if let Some(zone) = allowed.as_ref().and_then(|it| it.and(&guard)) {
                let earlier = zone
                    .constraints()
                    .filter(|it| !self.can_delay || it.left != 0);
                live.push(earlier.collect());
            }
        }
        Ok(live)
    }
}
