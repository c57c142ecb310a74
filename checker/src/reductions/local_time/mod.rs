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

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

pub(crate) use policy::{LocalTimePolicy, Samples};
pub(crate) use stepper::Stepper;

use crate::symbolic::abstraction::Abstraction;
use crate::zone::Lane;
use timelines::Timelines;

/// The part that local time has in one exploration: by default, none. The store keeps the local
/// zones, as [attachments](crate::symbolic::store::Attachments).
#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct LocalTime {
    /// Whether any step may have been taken in local time. The timelines are known from then on.
    pub has_begun: bool,
    #[borsh(skip)]
    timelines: Option<Arc<Timelines>>,
    /// Whether this round is in local time.
    pub active: bool,
    /// The round is only to take samples, and so should be small.
    pub is_on_trial: bool,
    /// How many states had been explored when those two were last set.
    steered_at: Option<u64>,
    pub samples: Samples,
}

impl LocalTime {
    /// Works out again what a checkpoint leaves out.
    pub fn restore(&mut self, abstraction: &Abstraction<'_>) {
        if self.has_begun {
            self.timelines = Timelines::new(abstraction).ok().map(Arc::new);
        }
    }

    /// Does as another rank has decided.
    pub fn imitate(&mut self, other: &Self, abstraction: &Abstraction<'_>) {
        *self = Self {
            timelines: self.timelines.take(),
            ..*other
        };
        if self.timelines.is_none() {
            self.restore(abstraction);
        }
    }

    /// A worker's stepper. Local time must have begun.
    pub fn stepper<T: Lane>(&self, abstraction: &Abstraction<'_>) -> Stepper<T> {
        let timelines = self.timelines.clone();
        Stepper::new(timelines.expect("local time has begun"), abstraction)
    }
}
