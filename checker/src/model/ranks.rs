//! The processes that share one search.

/// The processes of a job, such as the ranks of MPI, as one of them sees them.
///
/// Every rank makes the same calls in the same order, one at a time but from any thread. A call that
/// cannot be completed must end the job.
#[doc(hidden)]
pub trait Ranks: Send + Sync {
    /// The number of this rank, from 0.
    fn rank(&self) -> usize;
    /// How many ranks there are: at most [`MOST_RANKS`].
    fn count(&self) -> usize;
    /// Gives every rank the bytes of rank 0. The others may have long to wait.
    fn broadcast(&self, bytes: Vec<u8>) -> Vec<u8>;
    /// Sends each rank its bytes, and gives those that each has sent to this one.
    fn exchange(&self, outgoing: &[&[u8]]) -> Vec<Vec<u8>>;
}

/// Each rank needs a shard of the store.
#[doc(hidden)]
pub const MOST_RANKS: usize = 64;

/// What has passed between the ranks of a search, since it last started or was resumed.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Traffic {
    pub ranks: usize,
    pub rounds: u64,
    /// The successors that were sent to other ranks.
    pub sent_bytes: u64,
    /// The states that were explored or sent: by all ranks, and by the busiest of each round.
    pub work: u64,
    pub busiest: u64,
}
