//! Lists every action of a concrete state, with the delays after which it is possible.

use std::cell::RefCell;

use super::delays::Delays;
use super::offer::{Label, Offer};
use super::stay::Stay;
use crate::Fault;
use crate::network::{ChannelId, Synchronisation};
use crate::trace::Move;

/// Edges that can be tried together.
pub(crate) struct Attempt {
    pub moves: Vec<Move>,
    /// Not empty.
    pub delays: Delays,
    /// The invalid evaluation that trying the moves runs into.
    pub fault: Option<Fault>,
}

impl Stay<'_> {
    /// All the attempts, unless there are more than `most`.
    pub fn attempts(&self, most: usize) -> Option<Vec<Attempt>> {
        let (within, found) = (self.delays(), RefCell::new(Vec::new()));
        let note = |offers: &[&Offer], at: &Delays| {
            self.respects_commitment(offers).then_some(())?;
            let (delays, fault) = match self.effect(offers).and_then(|it| self.arrives(&it, at)) {
                Ok(arrives) => (arrives, None),
                Err(fault) => (at.clone(), Some(fault)),
            };
            let moves = offers.iter().map(|offer| offer.edge.clone()).collect();
            let mut found = found.borrow_mut();
            found.push((
                self.priority(offers),
                Attempt {
                    moves,
                    delays,
                    fault,
                },
            ));
            (found.len() > most).then_some(())
        };
        if self
            .synchronisations()
            .any(|roles| self.choose(&roles, &within, &note).is_some())
        {
            return None;
        }
        let mut found = found.into_inner();
        found.sort_by_key(|(priority, _)| std::cmp::Reverse(*priority));
        let mut blocked = Delays::NONE;
        for peers in found.chunk_by_mut(|a, b| a.0 == b.0) {
            let higher = blocked.clone();
            for (_, attempt) in peers {
                blocked = blocked.or(&attempt.delays);
                attempt.delays = attempt.delays.without(&higher);
            }
        }
        let mut attempts: Vec<_> = found.into_iter().map(|(_, attempt)| attempt).collect();
        attempts.extend(self.invalid_guards(&within));
        attempts.retain(|attempt| !attempt.delays.is_empty());
        Some(attempts)
    }

    /// The channel that an edge sends on.
    pub fn channel(&self, sender: &Move) -> Option<ChannelId> {
        match self.offer(sender).ok()??.label {
            Label::Send(channel) => Some(channel),
            _ => None,
        }
    }

    /// A receiver's guard is evaluated only for a sender, so it is not among these.
    fn invalid_guards(&self, within: &Delays) -> impl Iterator<Item = Attempt> {
        let leading = self.outgoing().filter(|&(process, edge)| {
            let edge = &self.network.processes[process.index()].edges[edge.index()];
            !matches!(edge.synchronisation, Synchronisation::Receive(_))
        });
        let instances = leading.flat_map(|(process, edge)| self.instances(process, edge));
        instances.filter_map(|instance| {
            Some(Attempt {
                fault: Some(self.offer(&instance).err()?),
                moves: vec![instance],
                delays: within.clone(),
            })
        })
    }
}
