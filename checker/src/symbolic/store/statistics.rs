//! What a store has done, in counts that only grow.

use borsh::{BorshDeserialize, BorshSerialize};

use super::Ones;

/// A kind of message, which its sender chooses: a number below [`CLASSES`].
pub(crate) type Class = u8;
pub(crate) const CLASSES: usize = 64;

/// What became of the states in the sampled messages of one class.
#[derive(Clone, Copy, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct Sample {
    pub received: usize,
    /// How many subsumed a stored state, or were subsumed by one.
    pub wasted: usize,
}

/// A sample for each class, and which of them have grown since they were last taken.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Samples {
    all: Vec<Sample>,
    grown: Ones,
}

impl Samples {
    #[inline]
    pub fn add(&mut self, class: Class, more: Sample) {
        let class = usize::from(class);
        if self.all.len() <= class {
            self.all.resize(class + 1, Sample::default());
        }
        self.all[class].received += more.received;
        self.all[class].wasted += more.wasted;
        self.grown.set(class, true);
    }

    #[inline]
    pub fn take_grown(&mut self) -> impl Iterator<Item = (Class, &mut Sample)> {
        let grown = std::mem::take(&mut self.grown);
        let samples = self.all.iter_mut().take(grown.end()).enumerate();
        samples.filter_map(move |(class, it)| grown.contains(class).then_some((class as Class, it)))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct Statistics {
    /// The discrete states that were stored, and those among them that have been forgotten.
    pub(super) entered: usize,
    pub(super) abandoned: usize,
    /// The states that a stored one subsumed on their arrival.
    pub rejected: usize,
    /// The states that were stored, and those among them that another has since subsumed.
    pub(super) admitted: usize,
    pub(super) retired: usize,
    /// The states that the [sweep line](super::sweep) has left behind.
    pub forgotten: usize,
    /// The states that have stopped waiting.
    pub(super) taken: usize,
    /// The states that were given out to be explored, and those among them that another has since
    /// subsumed.
    pub(super) selected: usize,
    pub(super) wasted: usize,
}

impl Statistics {
    pub fn stored(&self) -> usize {
        self.admitted - self.retired - self.forgotten
    }

    pub fn discrete(&self) -> usize {
        self.entered - self.abandoned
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
        self.entered += news.entered;
        self.abandoned += news.abandoned;
        self.forgotten += news.forgotten;
        self.rejected += news.rejected;
        self.admitted += news.admitted;
        self.retired += news.retired;
        self.taken += news.taken;
        self.selected += news.selected;
        self.wasted += news.wasted;
    }
}
