//! How large the rounds of an exploration are, and how a round is cut into tasks.

use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

/// The messages of a round should stay in the cache, and yet be work enough to share. Work is counted
/// in states explored and sent.
const ROUND_BYTES: usize = 3 << 19;
const ROUND_WORK: usize = 1 << 14;
/// Those two grow by as much again for each so many states, up to a factor. Rounds then keep many
/// cores busy, and still take a small part of the memory.
const STATES_PER_GROWTH: usize = 1 << 20;
const MOST_GROWTH: usize = 64;
/// A round of the first size has this many tasks, and none has more than the most.
const TASKS: usize = 24;
const MOST_TASKS: usize = 256;
/// A task leaves the rest of its states to the next round, once it has sent this many times its share.
const EXCESS: usize = 4;

/// A part of one shard's batch.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(super) struct Piece {
    pub shard: usize,
    pub sources: Range<usize>,
}

/// What a round took in and gave out.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Volume {
    /// The states that were explored from the store.
    pub sources: usize,
    pub work: usize,
    pub bytes: usize,
}

impl std::ops::AddAssign for Volume {
    fn add_assign(&mut self, other: Self) {
        self.sources += other.sources;
        self.work += other.work;
        self.bytes += other.bytes;
    }
}

/// The sizes that suit the next round, going by the last.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Pace {
    /// In states.
    pub batch: usize,
    task: usize,
    round_bytes: usize,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            batch: 1,
            task: 1,
            round_bytes: ROUND_BYTES,
        }
    }
}

impl Pace {
    /// Takes in a round, given how many states have been explored and are stored.
    pub fn adapt(&mut self, volume: Volume, explored: usize, stored: usize) {
        let Volume {
            sources,
            work,
            bytes,
        } = volume;
        if sources == 0 {
            return;
        }
        let fitting = |most_work: usize, most_bytes: usize| {
            (sources * most_work / work.max(1)).min(sources * most_bytes / bytes.max(1))
        };
        let growth = |states: usize| (states / STATES_PER_GROWTH).clamp(1, MOST_GROWTH);
        self.round_bytes = ROUND_BYTES * growth(stored);
        let batch = fitting(ROUND_WORK * growth(explored), self.round_bytes);
        self.batch = batch.clamp(16, 4 * self.batch.max(4));
        self.task = (fitting(ROUND_WORK, ROUND_BYTES) / TASKS).max(1);
    }

    /// The bytes after which each of so many tasks stops.
    pub fn most_bytes(&self, tasks: usize) -> usize {
        EXCESS * self.round_bytes / tasks
    }

    /// Cuts pieces into smaller ones where they are large, and gives the runs of those that make a
    /// task each. With `finely`, a task is as small as can be.
    pub fn cut(
        &self,
        pieces: &[Piece],
        finely: bool,
        cuts: &mut Vec<Piece>,
        tasks: &mut Vec<Range<usize>>,
    ) {
        let total: usize = pieces.iter().map(|piece| piece.sources.len()).sum();
        let size = if finely { 1 } else { self.task }.max(total.div_ceil(MOST_TASKS));
        let (mut start, mut load) = (0, 0);
        cuts.clear();
        tasks.clear();
        for &Piece { shard, ref sources } in pieces {
            let parts = if sources.len() < 2 * size {
                1
            } else {
                sources.len() / size
            };
            let mut first = sources.start;
            for left in (1..=parts).rev() {
                let end = if left == 1 {
                    sources.end
                } else {
                    first + (sources.end - first) / left
                };
                cuts.push(Piece {
                    shard,
                    sources: first..end,
                });
                load += end - std::mem::replace(&mut first, end);
                if 4 * load > 3 * size && total > size {
                    tasks.push(std::mem::replace(&mut start, cuts.len())..cuts.len());
                    load = 0;
                }
            }
        }
        tasks.extend((load > 0).then_some(start..cuts.len()));
    }
}
