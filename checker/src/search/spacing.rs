//! Which states are explored without being stored.
//!
//! A state *in transit* is committed, or is the only successor of its source. The worker that has
//! computed it may explore it at once and forget it. The risk is exploring it twice. So some of those
//! states, the *landmarks*, are stored all the same: they are picked by the hash of the discrete
//! state, and two paths that have joined meet at the next one.
//!
//! The landmarks are also a fair sample. While few of them turn out to be known already they are
//! spaced out, and while many do they close up, until every state is stored. All of that goes by
//! counts, so it is the same on any number of threads.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::symbolic::store::{Sample, Transit};

/// At the widest spacing, one state in two to this power is a landmark.
const WIDEST: u32 = 5;
/// A spacing is judged on at least this many landmarks, and on a part of all so far.
const LEAST_SAMPLE: usize = 64;
const PART_OF_ALL: usize = 8;
/// Landmarks are spaced out if under one in so many is wasted, and close up if over one in so many.
const LITTLE_WASTE: usize = 16;
const MUCH_WASTE: usize = 4;

/// For each kind of [`Transit`]: the logarithm of the spacing, and the counts when it was last judged.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Spacing([(u32, Sample); 2]);

impl Spacing {
    /// Every state is stored.
    pub const NONE: Self = Self::of(0, 0);
    /// A run of committed states is short, so little is risked on them. A chain may be a cycle.
    pub const INITIAL: Self = Self::of(WIDEST, 0);
    /// For tests: states of both kinds are both stored and skipped, however few there are.
    pub const NARROW: Self = Self::of(1, 2);

    const fn of(committed: u32, chain: u32) -> Self {
        let (received, wasted) = (0, 0);
        let none = Sample { received, wasted };
        Self([(committed, none), (chain, none)])
    }

    #[inline(always)]
    pub fn is_landmark(&self, transit: Transit, hash: u64) -> bool {
        // The hash is mixed again, or the landmarks would crowd into some shards or slots.
        let mixed = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - WIDEST);
        mixed.trailing_zeros() >= self.0[transit as usize].0
    }

    /// Takes in what has become of all the landmarks so far.
    pub fn adapt(&mut self, samples: [Sample; 2]) {
        for ((spacing, judged), now) in self.0.iter_mut().zip(samples) {
            let (received, wasted) = (now.received - judged.received, now.wasted - judged.wasted);
            if received < LEAST_SAMPLE.max(judged.received / PART_OF_ALL) {
                continue;
            }
            *judged = now;
            if wasted * LITTLE_WASTE < received {
                *spacing = WIDEST.min(*spacing + 1);
            } else if wasted * MUCH_WASTE > received {
                *spacing = spacing.saturating_sub(1);
            }
        }
    }
}
