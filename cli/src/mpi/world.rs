//! The checker's [`Ranks`], on `MPI_COMM_WORLD`. MPI ends the job when a call fails.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{panic, thread};

use mpi::Threading;
use mpi::request::{self, WaitGuard};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};
use tazo_analysis::{Error, Result};
use tazo_checker::Ranks;
use tazo_support::stack::PANIC_STATUS;

/// MPI counts in 32 bits, so more bytes than this go as several messages.
const LONGEST_MESSAGE: usize = 1 << 30;

/// MPI waits by spinning. So a rank that has waited this long for rank 0 naps: for a part of the time
/// so far, and at most as long again as this.
const PATIENCE: Duration = Duration::from_millis(2);
const PART_NAPPED: u32 = 16;

/// Does some work between the start and the end of MPI. A panic ends the whole job.
pub fn with_ranks<T>(work: impl FnOnce(Arc<dyn Ranks>) -> Result<T>) -> Result<T> {
    let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized)
        .ok_or_else(|| Error::Usage("MPI has been started already".into()))?;
    if threading < Threading::Serialized {
        let why = "this MPI does not offer MPI_THREAD_SERIALIZED, which --mpi needs";
        return Err(Error::Usage(why.into()));
    }
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        SimpleCommunicator::world().abort(PANIC_STATUS.into());
    }));
    let world = universe.world();
    work(Arc::new(World {
        rank: world.rank() as usize,
        count: world.size() as usize,
    }))
}

struct World {
    rank: usize,
    count: usize,
}

impl Ranks for World {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.count
    }

    fn broadcast(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        let world = SimpleCommunicator::world();
        let (root, mut length, start) = (world.process_at_rank(0), bytes.len(), Instant::now());
        request::scope(|scope| {
            let mut request = root.immediate_broadcast_into(scope, &mut length);
            while let Err(pending) = request.test() {
                request = pending;
                match start.elapsed() {
                    waited if waited < PATIENCE => thread::yield_now(),
                    waited => thread::sleep(PATIENCE.min(waited / PART_NAPPED)),
                }
            }
        });
        bytes.resize(length, 0);
        (bytes.chunks_mut(LONGEST_MESSAGE)).for_each(|chunk| root.broadcast_into(chunk));
        bytes
    }

    fn exchange(&self, outgoing: &[&[u8]]) -> Vec<Vec<u8>> {
        let world = SimpleCommunicator::world();
        let sent = Vec::from_iter(outgoing.iter().map(|bytes| bytes.len()));
        let mut lengths = vec![0_usize; self.count];
        world.all_to_all_into(&sent[..], &mut lengths[..]);
        let mut incoming = Vec::from_iter(lengths.into_iter().map(|length| vec![0; length]));
        request::scope(|scope| {
            let mut pending = Vec::new();
            for (rank, (from, to)) in (0..).zip(incoming.iter_mut().zip(outgoing)) {
                let peer = world.process_at_rank(rank);
                for chunk in from.chunks_mut(LONGEST_MESSAGE) {
                    pending.push(WaitGuard::from(peer.immediate_receive_into(scope, chunk)));
                }
                for chunk in to.chunks(LONGEST_MESSAGE) {
                    pending.push(WaitGuard::from(peer.immediate_send(scope, chunk)));
                }
            }
        });
        incoming
    }
}
