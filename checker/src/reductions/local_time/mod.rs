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
//! it, at any point: see [`policy`].

mod path;
mod policy;
mod resources;
mod stepper;
mod timelines;
mod timing;

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

pub(crate) use policy::LocalTimePolicy;
pub(crate) use stepper::{Payloads, Stepper};

use crate::symbolic::halt::Fallible;
use crate::symbolic::store::{NodeId, SuccessorBuffer, Waiting};
use crate::symbolic::successor::SymbolicState;
use crate::zone::{Block, Lane};
use policy::Samples;
use timelines::Timelines;

/// A successor's rank, and where its local zone lies: with which task, at which blocks.
struct PayloadRef {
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
    /// The local zones of the waiting states that have one.
    zones: HashMap<NodeId, Box<[Block<T>]>>,
    refs: Vec<PayloadRef>,
    samples: Samples,
}

impl<T: Lane> LocalTime<T> {
    /// In a round in local time, prepares a worker's stepper for the zones that the worker has
    /// loaded.
    #[inline]
    pub fn enter<'w>(
        &self,
        stepper: &'w mut Option<Stepper<T>>,
        symbolic: &mut SymbolicState<'_, T>,
        group: &[Waiting],
    ) -> Fallible<Option<&'w mut Stepper<T>>> {
        let Some(timelines) = self.timelines.as_ref().filter(|_| self.active) else {
            return Ok(None);
        };
        let abstraction = symbolic.discrete.abstraction;
        let stepper = stepper.get_or_insert_with(|| Stepper::new(timelines.clone(), abstraction));
        let zones = (group.iter()).map(|waiting| self.zones.get(&waiting.node).map(|it| &it[..]));
        stepper.enter(symbolic, zones)?;
        Ok(Some(stepper))
    }

    /// Ends the exploration of a batch. Each successor's rank gives way to the index of its
    /// payload, by which those that the store keeps [get back](Self::attach_payload) their ranks
    /// and local zones.
    pub fn index_payloads(
        &mut self,
        batch: &[Waiting],
        buffers: &mut [SuccessorBuffer<T>],
        task_payloads: &[Payloads<T>],
    ) {
        self.refs.clear();
        if !self.zones.is_empty() {
            batch.iter().for_each(|it| _ = self.zones.remove(&it.node));
        }
        let tasks = buffers.iter_mut().zip(task_payloads).enumerate();
        for (index, (buffer, payloads)) in tasks.filter(|_| self.active) {
            self.samples += payloads.samples;
            for (candidate, blocks) in buffer.candidates.iter_mut().zip(&payloads.places) {
                let rank = std::mem::replace(&mut candidate.rank, self.refs.len() as u32);
                self.refs.push(PayloadRef {
                    rank,
                    task: index,
                    blocks: blocks.clone(),
                });
            }
        }
    }

    /// Gives a state that was just stored its rank and its local zone.
    #[inline]
    pub fn attach_payload(
        &mut self,
        mut waiting: Waiting,
        task_payloads: &[Payloads<T>],
    ) -> Waiting {
        if self.active {
            let payload = &self.refs[waiting.rank as usize];
            let zone = &task_payloads[payload.task].blocks[payload.blocks.clone()];
            if !zone.is_empty() {
                self.zones.insert(waiting.node, zone.into());
            }
            waiting.rank = payload.rank;
        }
        waiting
    }
}
