//! Local-time zones with sync-subsumption (Govind, Herbreteau, Srivathsan and Walukiewicz, 2019).
//!
//! An ordinary zone records the order in which independent actions happened, so `n` of them make
//! up to `n!` zones. In a local zone each [timeline](timelines) has its own present, and all those
//! orders lead to one zone. Its *synchronised* valuations, in which the presents agree, are the
//! union of the ordinary zones.
//!
//! A search stores, compares and inspects only the synchronised part, as an ordinary key. The local
//! zone stays beside it while the state waits, and makes its successors larger. Two facts make that
//! exact:
//!
//! - a synchronised valuation is reachable, by the same actions [sorted by time](path);
//! - the synchronised part of a local successor includes the ordinary successor of the synchronised
//!   part, so nothing is missed, though steps are tried only if that part can take them.
//!
//! Both still hold if a state forgets its local zone. So a search can take up local time, and drop
//! it, at any point: see [`pace`].

mod pace;
mod path;
mod resources;
mod stepper;
mod timelines;
mod timing;

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

pub(crate) use pace::Pace;
pub(crate) use stepper::{Satchel, Stepper};

use crate::halt::Flow;
use crate::store::{NodeId, Outbox, Waiting};
use crate::successor::Cursor;
use crate::zone::{Block, Lane};
use pace::Samples;
use timelines::Timelines;

/// A successor's rank, and where its local zone lies: with which task, at which blocks.
struct Ticket {
    rank: u32,
    task: usize,
    blocks: Range<usize>,
}

/// The local zones of one exploration. By default there are none, and none are made.
#[derive(Default)]
pub(crate) struct LocalTime<T> {
    /// Known from the first round in local time on.
    timelines: Option<Arc<Timelines>>,
    /// Whether this round is in local time.
    active: bool,
    /// Of the waiting states that have one.
    zones: HashMap<NodeId, Box<[Block<T>]>>,
    tickets: Vec<Ticket>,
    samples: Samples,
}

impl<T: Lane> LocalTime<T> {
    /// In a round in local time, prepares a worker's stepper for the states that its cursor holds.
    #[inline]
    pub fn enter<'w>(
        &self,
        stepper: &'w mut Option<Stepper<T>>,
        cursor: &mut Cursor<'_, T>,
        group: &[Waiting],
    ) -> Flow<Option<&'w mut Stepper<T>>> {
        let Some(timelines) = self.timelines.as_ref().filter(|_| self.active) else {
            return Ok(None);
        };
        let abstraction = cursor.position.abstraction;
        let stepper = stepper.get_or_insert_with(|| Stepper::new(timelines.clone(), abstraction));
        let zones = (group.iter()).map(|waiting| self.zones.get(&waiting.node).map(|it| &it[..]));
        stepper.enter(cursor, zones)?;
        Ok(Some(stepper))
    }

    /// Ends the exploration of a batch. Each successor's rank gives way to a ticket, by which those
    /// that the store keeps [redeem](Self::redeem) their local zones.
    pub fn issue_tickets(
        &mut self,
        batch: &[Waiting],
        outboxes: &mut [Outbox<T>],
        satchels: &[Satchel<T>],
    ) {
        self.tickets.clear();
        if !self.zones.is_empty() {
            batch.iter().for_each(|it| _ = self.zones.remove(&it.node));
        }
        let tasks = outboxes.iter_mut().zip(satchels).enumerate();
        for (index, (outbox, satchel)) in tasks.filter(|_| self.active) {
            self.samples += satchel.samples;
            for (candidate, blocks) in outbox.candidates.iter_mut().zip(&satchel.places) {
                let rank = std::mem::replace(&mut candidate.rank, self.tickets.len() as u32);
                self.tickets.push(Ticket {
                    rank,
                    task: index,
                    blocks: blocks.clone(),
                });
            }
        }
    }

    /// Gives a state that was just stored its rank and its local zone.
    #[inline]
    pub fn redeem(&mut self, mut waiting: Waiting, satchels: &[Satchel<T>]) -> Waiting {
        if self.active {
            let ticket = &self.tickets[waiting.rank as usize];
            let zone = &satchels[ticket.task].blocks[ticket.blocks.clone()];
            if !zone.is_empty() {
                self.zones.insert(waiting.node, zone.into());
            }
            waiting.rank = ticket.rank;
        }
        waiting
    }
}
