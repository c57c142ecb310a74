//! Which states are explored without being stored.
//!
//! A state *in transit* is committed, or is the only successor of its source. The worker that has
//! computed it may explore it at once and forget it. The risk is exploring it twice. So some of those
//! states, the *landmarks*, are stored all the same: they are picked by the hash of the discrete
//! state, and two paths that have joined meet at the next one.
//!
//! The landmarks are also a sample. While few of them turn out to be known already they are spaced
//! out, and while many do they close up, until every state is stored. Paths join at some edges and
//! never at others, so each class of edges has its own spacing. All of that goes by counts, so it is
//! the same on any number of threads.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::support::hash::hash_words;
use crate::symbolic::store::{CLASSES, Class, Sample, Statistics};
use crate::symbolic::successor::DiscreteState;

/// At the widest spacing, one state in two to this power is a landmark.
const WIDEST: u8 = 5;
/// A spacing is judged on at least this many landmarks, and on a part of all so far, unless it is
/// plainly wasteful.
const LEAST_SAMPLE: usize = 64;
const PART_OF_ALL: usize = 16;
/// Landmarks are spaced out if under one in so many is wasted, and close up if over one in so many.
const LITTLE_WASTE: usize = 24;
const MUCH_WASTE: usize = 8;

/// The class of the current step's target. It is odd if that is committed.
#[inline(always)]
pub(super) fn class(discrete: &DiscreteState<'_>) -> Class {
    let first = discrete.step.edges.first();
    let edge = first.map_or(0, |&it| discrete.system.edges[it].origin.0);
    2 * edge as Class % CLASSES as Class + Class::from(discrete.step.is_committed)
}

#[inline(always)]
pub(super) fn is_committed(class: Class) -> bool {
    class % 2 == 1
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Spacing {
    /// For each class: the logarithm of its spacing, and its sample when that was last judged.
    logarithms: [u8; CLASSES],
    judged: [Sample; CLASSES],
}

impl Spacing {
    /// Every state is stored.
    pub const NONE: Self = Self::of(0, 0);
    /// A run of committed states is short, so little is risked on them. A chain may be a cycle.
    pub const INITIAL: Self = Self::of(WIDEST, 0);
    /// For tests: states of both kinds are both stored and skipped, however few there are.
    pub const NARROW: Self = Self::of(1, 2);

    const fn of(committed: u8, chain: u8) -> Self {
        let (mut logarithms, mut class) = ([chain; CLASSES], 1);
        while class < CLASSES {
            logarithms[class] = committed;
            class += 2;
        }
        let (received, wasted) = (0, 0);
        let judged = [Sample { received, wasted }; CLASSES];
        Self { logarithms, judged }
    }

    #[inline(always)]
    pub fn is_landmark(&self, class: Class, hash: u64) -> bool {
        // The hash is mixed again, or the landmarks would crowd into some shards or slots.
        let logarithm = self.logarithms[usize::from(class)];
        logarithm == 0 || hash_words(&[hash]).trailing_zeros() >= logarithm.into()
    }

    /// Takes in what has become of all the landmarks so far, of the classes that have had new ones.
    pub fn adapt(
        &mut self,
        samples: impl Iterator<Item = (Class, Sample)>,
        all: &Statistics,
        explored: usize,
    ) {
        // A state of a chain may also follow a source with other successors, and then be stored all
        // the same. No sample shows that, but it is common only where many paths join.
        let paths_join = 2 * all.rejected > explored;
        for (class, now) in samples {
            let judged = &mut self.judged[usize::from(class)];
            let (received, wasted) = (now.received - judged.received, now.wasted - judged.wasted);
            let is_wasteful = wasted * MUCH_WASTE > received.max(LEAST_SAMPLE);
            if !is_wasteful && received < LEAST_SAMPLE.max(judged.received / PART_OF_ALL) {
                continue;
            }
            *judged = now;
            let logarithm = &mut self.logarithms[usize::from(class)];
            if wasted * 2 > received || paths_join && !is_committed(class) {
                *logarithm = 0;
            } else if is_wasteful {
                *logarithm = logarithm.saturating_sub(1);
            } else if wasted * LITTLE_WASTE < received {
                *logarithm = WIDEST.min(*logarithm + 1);
            }
        }
    }
}
