//! How a verification runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::evidence::Recorder;
use super::ranks::Ranks;
use crate::Overflow;

/// Settings for [`verify`](crate::verify). Start from [`Options::default`].
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The number of workers; 0 for one on every core. No result depends on it.
    pub threads: usize,
    /// Which waiting state is explored next.
    pub order: Order,
    /// The reductions that may be used, each only where it is sound.
    pub reductions: Reductions,
    /// What becomes of arithmetic past 32 bits.
    pub overflow: Overflow,
    /// Which trace to give, where the verdict has one. A [`Fault`](crate::Fault) has one even with
    /// `None`. The run is replayed whether or not it is asked for.
    pub trace: Option<TraceKind>,
    /// Seeds every random choice.
    pub seed: u64,
    /// For all the queries together, which take turns, and for every [phase](crate::limits) of the work.
    pub time_limit: Option<Duration>,
    /// For each query, not counting the time that it waits for others. Only a
    /// [`Verifier`](crate::Verifier) heeds it.
    pub query_time_limit: Option<Duration>,
    /// The limit on the process's resident memory, in bytes.
    pub memory_limit: Option<u64>,
    /// Setting this flag ends the search soon, and leaves the open queries unknown.
    pub interrupt: Arc<AtomicBool>,
    /// Called about ten times a second during a search.
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    /// A folder in which searches are saved: at intervals, at a limit, on an interrupt and at their
    /// end. The same queries on the same network then go on from there, with any threads and limits.
    /// A folder that is damaged, in use, or of anything else is
    /// [refused](crate::Undecided::Checkpoint). Only a [`Verifier`](crate::Verifier) heeds it.
    pub checkpoint: Option<PathBuf>,
    /// Called with what has gone wrong but does not stop a search, such as a full disk.
    pub warn: Option<Warn>,
    /// The processes that the searches for states are spread over. Each must verify the same, and
    /// only rank 0 gets outcomes. For `tazo verify --mpi`.
    #[doc(hidden)]
    pub ranks: Option<Arc<dyn Ranks>>,
    /// Gets the states behind each verdict of `A[]` and `E<>`, whose outcomes then have
    /// [evidence](crate::Outcome::evidence). For `tazo verify --certificate`.
    #[doc(hidden)]
    pub recorder: Option<Arc<dyn Recorder>>,
    /// The least width of a zone's bounds, in bits: 16, 32 or 64. For tests; a wider one is taken
    /// whenever the constants need it.
    #[doc(hidden)]
    pub least_width: u32,
    /// Leaves clock constants as they are, whatever their common factor. For tests.
    #[doc(hidden)]
    pub keeps_unit: bool,
    /// Shares even the smallest round between the workers. For tests.
    #[doc(hidden)]
    pub always_share: bool,
    /// The rounds that are in local time wherever it is sound, whether or not it pays: a bit for
    /// each, from the lowest, over and over. For tests.
    #[doc(hidden)]
    pub local_time_rounds: Option<u64>,
    /// Takes a stubborn set wherever one is found, whether or not it pays. For tests.
    #[doc(hidden)]
    pub forces_stubborn_sets: bool,
    /// Random walks look at this many steps before a search, however short, and as many after it
    /// if it is undecided. For tests.
    #[doc(hidden)]
    pub walk_work: Option<u64>,
    /// Treats a small search as a large one: states are compressed, skipped, collected and forgotten
    /// from the first round on, and liveness does not begin depth first. For tests.
    #[doc(hidden)]
    pub stresses_store: bool,
    /// Sets `interrupt` once a search has taken this many rounds, or steps in depth. For tests.
    #[doc(hidden)]
    pub steps: Option<u64>,
    /// Makes the workers take turns, and hears how long each part of a phase of shared work took,
    /// or else how many bytes a round sends. For benchmarks.
    #[doc(hidden)]
    pub observe_phase: Option<ObservePhase>,
}

type Warn = Arc<dyn Fn(&str) + Send + Sync>;
type ObservePhase = Arc<dyn Fn(&[Duration], usize) + Send + Sync>;

/// The order in which states are explored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// The order expected to visit the fewest states.
    #[default]
    Auto,
    /// Breadth first.
    BreadthFirst,
    /// Depth first.
    DepthFirst,
    /// Depth first, with successors shuffled.
    Random,
}

/// Which of the possible traces to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceKind {
    /// The first found.
    Some,
    /// A trace with the fewest actions.
    Shortest,
    /// A trace that takes the least time.
    Fastest,
}

/// Which reductions may be used. The default allows all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reductions {
    /// Explore one of each set of states that differ by a renaming of processes.
    pub symmetry: bool,
    /// Let each process keep its own time between synchronisations.
    pub local_time: bool,
    /// Look for witnesses with random concrete runs.
    pub walks: bool,
    /// Where time cannot pass, take independent steps in one order.
    pub partial_order: bool,
    /// Forget the states that the network's
    /// [progress measure](crate::network::Network::PROGRESS_MEASURE) has left behind.
    pub sweep_line: bool,
}

impl Reductions {
    /// No reduction. Extrapolation, subsumption and inactive clocks still apply.
    pub const NONE: Self = Self {
        symmetry: false,
        local_time: false,
        walks: false,
        partial_order: false,
        sweep_line: false,
    };
}

impl Default for Reductions {
    fn default() -> Self {
        Self {
            symmetry: true,
            local_time: true,
            walks: true,
            partial_order: true,
            sweep_line: true,
        }
    }
}

/// How far the current search has come.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// States whose successors have been computed.
    pub explored: u64,
    /// States kept.
    pub stored: u64,
    /// States yet to be explored.
    pub waiting: u64,
    /// States explored in a second, since progress was last shown.
    pub states_per_second: u64,
    /// The process's resident memory, in bytes.
    pub resident_bytes: u64,
}
