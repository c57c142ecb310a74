//! Finds exact delays that meet the constraints of a sequence of stages.

mod differences;
mod simplex;
#[cfg(test)]
mod tests;

use super::Unrealised;
use super::path::Stage;
use crate::trace::Time;

/// Which of the possible timings to prefer. All are as early as their grain allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Preference {
    /// Whole numbers, or else small denominators.
    Round,
    /// The least total time, or at most `1 / NEAR` more than an infimum that no run attains.
    Fastest,
    /// Strict bounds are passed by so little that the excess never adds up to a whole unit.
    Fine,
}

const NEAR: i128 = 10;

/// How long each stage lasts.
pub(super) fn delays(stages: &[&Stage], preference: Preference) -> Result<Vec<Time>, Unrealised> {
    if stages.iter().all(|stage| stage.stopped.is_empty()) {
        differences::delays(stages, preference)
    } else {
        simplex::delays(stages, preference)
    }
}

/// One more than the greatest clock that the stages mention.
pub(super) fn dimension(stages: &[&Stage]) -> usize {
    let mentioned = stages.iter().flat_map(|stage| {
        let constraints = stage.invariant.iter().chain(&stage.guard);
        (constraints.map(|it| it.left.max(it.right)))
            .chain(stage.updates.iter().map(|it| it.clock.max(it.from)))
    });
    mentioned.max().unwrap_or_default().index() + 1
}
