//! What a store has done, in counts that only grow.

use borsh::{BorshDeserialize, BorshSerialize};

/// What became of the states of one kind of [`Transit`](super::Transit) that were sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct Sample {
    pub received: usize,
    /// How many subsumed a stored state, or were subsumed by one.
    pub wasted: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct Statistics {
    pub discrete: usize,
    /// The states that were stored, and those among them that another has since subsumed.
    pub(super) admitted: usize,
    pub(super) retired: usize,
    /// The states that have stopped waiting, and those that came in to replace an explored one.
    pub(super) taken: usize,
    pub(super) corrections: usize,
    pub transits: [Sample; 2],
}

impl Statistics {
    pub fn stored(&self) -> usize {
        self.admitted - self.retired
    }

    /// It includes the states that have been subsumed since they began to wait.
    pub fn waiting(&self) -> usize {
        self.admitted - self.taken
    }

    /// Whether no state has stopped waiting.
    pub fn is_fresh(&self) -> bool {
        self.taken == 0
    }

    #[inline]
    pub(super) fn add(&mut self, news: Self) {
        self.discrete += news.discrete;
        self.admitted += news.admitted;
        self.retired += news.retired;
        self.taken += news.taken;
        self.corrections += news.corrections;
        for (sample, new) in self.transits.iter_mut().zip(news.transits) {
            sample.received += new.received;
            sample.wasted += new.wasted;
        }
    }
}
