//! Exact delays for a symbolic path, and the replay of the resulting run by
//! [`concrete`](crate::concrete).
//!
//! Nothing here knows which search found a path, or how.

mod finite;
mod lasso;
pub(crate) mod path;
mod repetition;
mod run;
mod timing;

pub(crate) use finite::{confirm, round_delays};
pub(crate) use run::{Replay, Sighting, is_exactly_computable};

use crate::Obstacle;
use crate::trace::Trace;
use path::{Claim, Path};

/// Why a path gave no trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unrealised {
    /// No timing meets the path's constraints.
    Infeasible,
    /// A timing exists, but the replay refutes the run or the claim.
    Rejected(String),
    /// The run cannot be given exact delays, or its loop cannot be closed.
    GaveUp(Obstacle),
    /// Timing the path's stopwatches takes too much work.
    TooMuchWork,
}

impl Unrealised {
    fn too_large() -> Self {
        Self::GaveUp(Obstacle::InexactTimes)
    }
}

/// A run that has been replayed, with its trace if that was kept.
pub(crate) type Realised = Result<Option<Trace>, Unrealised>;

/// Times a path, replays it, and confirms the claim.
pub(crate) fn realise(replay: Replay<'_>, path: &Path, claim: Claim<'_>) -> Realised {
    match path.loop_start {
        Some(loop_start) => lasso::realise(replay, path, loop_start, claim),
        None => finite::realise(replay, path, claim),
    }
}
