//! The work spent on an answer.

use std::time::{Duration, Instant};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Traffic;
use crate::limits::now;

#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Effort {
    /// The states explored in all attempts together, and in those before the last.
    pub explored: u64,
    before: u64,
    /// The states stored in the last attempt.
    pub stored: u64,
    /// Those of them that were yet to be explored, when progress was last reported.
    #[borsh(skip)]
    pub waiting: u64,
    /// The size of all the successors, since the start or since a checkpoint.
    #[borsh(skip)]
    pub(super) sent_bytes: u64,
    /// The walks that were taken beside the search, for one target.
    #[borsh(skip)]
    pub walks: u64,
    #[borsh(skip)]
    pub traffic: Option<Traffic>,
    /// The nanoseconds spent until `since`.
    nanos: u64,
    #[borsh(skip)]
    since: Option<Instant>,
}

impl Default for Effort {
    fn default() -> Self {
        Self {
            explored: 0,
            before: 0,
            stored: 0,
            waiting: 0,
            sent_bytes: 0,
            walks: 0,
            traffic: None,
            nanos: 0,
            since: Some(now()),
        }
    }
}

impl Effort {
    pub(super) fn begin_attempt(&mut self) {
        self.before = self.explored;
    }

    /// The states explored in the last attempt.
    pub(super) fn in_attempt(&self) -> u64 {
        self.explored - self.before
    }

    /// Sets the counts of the last attempt.
    pub(super) fn update(&mut self, explored: u64, stored: u64) {
        (self.explored, self.stored) = (self.before + explored, stored);
    }

    /// The time spent when it was last [timed](Self::timed).
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.nanos)
    }

    /// This effort, with the time until now. One from a checkpoint counts on from here.
    pub(super) fn timed(self) -> Self {
        let now = now();
        Self {
            nanos: self.nanos + (now - self.since.unwrap_or(now)).as_nanos() as u64,
            since: Some(now),
            ..self
        }
    }

    /// This effort, together with one that came before it.
    pub fn after(self, earlier: Self) -> Self {
        Self {
            explored: earlier.explored + self.explored,
            nanos: earlier.nanos + self.nanos,
            ..self
        }
    }
}
