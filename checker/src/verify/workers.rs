//! The threads that searches run on.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Enough for the deepest valid expression, and a broadcast to thousands of processes.
const STACK_BYTES: usize = 64 << 20;

/// Pools of one size. A search that waits for its turn keeps its own, so there may be several.
pub(super) struct Workers {
    threads: usize,
    idle: Mutex<Option<ThreadPool>>,
}

impl Workers {
    /// With 0 threads, each pool has one on every core.
    pub fn new(threads: usize) -> Self {
        let threads = match threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        let idle = Mutex::default();
        Self { threads, idle }
    }

    fn idle(&self) -> MutexGuard<'_, Option<ThreadPool>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does some work in a pool, and tells it how many threads that has. Where none can be started,
    /// the caller's gives the same results.
    pub fn run<T: Send>(&self, work: impl FnOnce(usize) -> T + Send) -> T {
        let builder = ThreadPoolBuilder::new().num_threads(self.threads);
        let idle = self.idle().take();
        let Some(pool) = idle.or_else(|| builder.stack_size(STACK_BYTES).build().ok()) else {
            return work(1);
        };
        let result = pool.install(|| work(pool.current_num_threads()));
        *self.idle() = Some(pool);
        result
    }
}
