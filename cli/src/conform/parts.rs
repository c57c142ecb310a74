//! Compares two models, part by part where they fall into the same independent parts.
//!
//! Parts can only prove a pass. A failure is always found in the whole, so its trace is real.

use std::collections::BTreeSet;

use tazo_analysis::Result;
use tazo_checker::Options;
use tazo_checker::conformance::{self, Direction, Outcome, Party, Port, Verdict};
use tazo_frontend::uml::timed::{Message, Part};

use super::part_coverage::PartCoverage;
use super::wiring::{Parties, Wired, invalid};
use crate::subject::Subject;

/// Fewer parts are compared as a whole, which is quick and gives the shortest trace.
const FEWEST_PARTS: usize = 3;

pub struct Comparison<'a> {
    pub parties: &'a Parties,
    pub implementation: &'a Wired,
    pub is_eager: bool,
    /// The options for the next search.
    pub options: &'a dyn Fn() -> Options,
}

impl Comparison<'_> {
    pub fn run(&self) -> Result<Outcome> {
        let environment = self.parties.environment.as_ref().map(Wired::party);
        let wholes = [&self.parties.specification, self.implementation].map(Wired::party);
        // Under an environment that gives nothing, it is for the whole to tell if anything happens.
        let is_idle = |it: &Party<'_>| {
            it.ports
                .iter()
                .all(|port| port.direction == Direction::Output)
        };
        let pairs = if environment.as_ref().is_some_and(is_idle) {
            Vec::new()
        } else {
            self.pairs()?
        };
        let (mut total, mut unproven) = (Outcome::default(), Vec::new());
        let mut covered = PartCoverage::default();
        for (index, pair) in pairs.iter().enumerate() {
            let (outcome, is_proven) = self.compare_parts(pair, &mut covered)?;
            total.steps += outcome.steps;
            total.exchanged.extend(outcome.exchanged);
            total.withheld.extend(outcome.withheld);
            total.wrapped.extend(outcome.wrapped);
            unproven.extend((!is_proven).then_some((outcome.trace.len(), index)));
        }
        match (unproven.iter().min(), &environment) {
            (None, _) if !pairs.is_empty() => {
                total.covered = covered.in_whole(&self.parties.specification.subject);
                return Ok(as_seen(total, &wholes[0], environment.as_ref()));
            }
            // The failure may need none of the inputs of the parts beside the one that is at fault.
            (Some(&(_, suspect)), None) => {
                let beside = pairs
                    .iter()
                    .enumerate()
                    .filter(|(index, [it, _])| *index != suspect && (it.is_exact || it.is_branch));
                let idle: BTreeSet<_> = beside.flat_map(|(_, [it, _])| &it.signals).collect();
                let mut narrowed = wholes.clone();
                for party in &mut narrowed {
                    party.ports.retain(|it| {
                        it.direction == Direction::Output || !idle.contains(&key(&it.signal))
                    });
                }
                let mut outcome = self.compare(&narrowed, None, self.is_eager)?;
                outcome.steps += total.steps;
                if let Verdict::Fail(_) = outcome.verdict {
                    return Ok(outcome);
                }
                total.steps = outcome.steps;
            }
            _ => {}
        }
        let mut outcome = self.compare(&wholes, environment.as_ref(), self.is_eager)?;
        outcome.steps += total.steps;
        Ok(outcome)
    }

    /// Each part of the specification with that of the implementation, if all have one.
    fn pairs(&self) -> Result<Vec<[Part; 2]>> {
        let translations =
            [&self.parties.specification, self.implementation].map(|it| it.subject.translation());
        let [Some(allowed), Some(judged)] = translations else {
            return Ok(Vec::new());
        };
        let mut all = [allowed.parts()?, judged.parts()?];
        all.iter_mut()
            .for_each(|own| own.sort_by(|a, b| a.signals.cmp(&b.signals)));
        let [allowed, judged] = all;
        let are_alike = allowed
            .iter()
            .map(|it| &it.signals)
            .eq(judged.iter().map(|it| &it.signals));
        let pairs = allowed.into_iter().zip(judged).map(Into::into);
        Ok(Some(Vec::from_iter(pairs))
            .filter(|it| are_alike && it.len() >= FEWEST_PARTS)
            .unwrap_or_default())
    }

    /// Tells too whether the parts do their share of a pass. Where the whole may be ready for more
    /// inputs than the part, the part must conform whatever inputs it gets.
    fn compare_parts(
        &self,
        pair: &[Part; 2],
        covered: &mut PartCoverage,
    ) -> Result<(Outcome, bool)> {
        let is_exact = pair.iter().all(|it| it.is_exact);
        let wired = [wire(&pair[0])?, wire(&pair[1])?];
        let outcome = self.compare(
            &wired.each_ref().map(Wired::party),
            None,
            self.is_eager || !is_exact,
        )?;
        covered.add(&wired[0].subject, &outcome.covered);
        let is_proven =
            outcome.verdict == Verdict::Pass && (is_exact || outcome.withheld.is_empty());
        Ok((outcome, is_proven))
    }

    fn compare(
        &self,
        [allowed, judged]: &[Party<'_>; 2],
        environment: Option<&Party<'_>>,
        is_eager: bool,
    ) -> Result<Outcome> {
        let check = if is_eager {
            conformance::check_eagerly
        } else {
            conformance::check
        };
        check(allowed, environment, judged, &(self.options)()).map_err(invalid)
    }
}

/// The name of a message's signal, as parts list it.
fn key(message: &str) -> String {
    Message::parse(message).signal().to_lowercase()
}

/// A part with a port for each message of its signals, which is named in lower case.
fn wire(part: &Part) -> Result<Wired> {
    let (translation, mut ports) = (part.translate()?, Vec::new());
    for signal in translation
        .signals()
        .iter()
        .filter(|it| part.signals.contains(&it.name.to_lowercase()))
    {
        let directions = [
            (signal.accepted, Direction::Input),
            (signal.sent, Direction::Output),
        ];
        for (_, direction) in directions.into_iter().filter(|it| it.0) {
            ports.extend(signal.messages.iter().filter_map(|(message, channel)| {
                Some(Port {
                    channel: (*channel)?,
                    signal: signal.name.to_lowercase() + &message.to_string()[signal.name.len()..],
                    direction,
                })
            }));
        }
    }
    Ok(Wired::with_ports(
        Subject::Activities(Box::new(translation)),
        ports,
    ))
}

/// The outcome of all parts, in the specification's names. The parts have had every input, but only
/// those that the environment has count as exchanged.
fn as_seen(
    mut total: Outcome,
    specification: &Party<'_>,
    environment: Option<&Party<'_>>,
) -> Outcome {
    let is_given = |port: &&Port| {
        let has_port = |it: &Party<'_>| it.ports.iter().any(|it| it.signal == port.signal);
        port.direction == Direction::Output || environment.is_none_or(has_port)
    };
    let ports = || specification.ports.iter().filter(is_given);
    for names in [&mut total.exchanged, &mut total.withheld] {
        let keys: BTreeSet<_> = names.iter().map(|it| key(it)).collect();
        *names = ports()
            .map(|it| it.signal.clone())
            .filter(|it| keys.contains(&key(it)))
            .collect();
    }
    total
}
