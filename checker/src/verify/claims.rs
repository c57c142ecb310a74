//! Which task has the next turn, and what part of the time is due to it.
//!
//! At first all tasks have equal parts, so that no cheap query starves. Then a search that would answer
//! many queries has more. Its weight is only the logarithm of their number, as it may never end.

use std::time::Duration;

/// The parts are equal until every task has had this long.
const EQUAL_UNTIL: Duration = Duration::from_millis(500);

/// What decides a task's turns.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    /// It has run out of memory beside others, and waits for them to end.
    pub needs_room: bool,
    pub had: Duration,
    /// The number of its questions that are still open.
    pub open: usize,
}

/// The task that is furthest behind, and its part of the time that is left.
pub(super) fn next_turn<K>(
    claims: impl Iterator<Item = (K, Claim)> + Clone,
    left: Duration,
) -> Option<(K, Duration)> {
    let are_equal = (claims.clone()).any(|(_, it)| !it.needs_room && it.had < EQUAL_UNTIL);
    let weight = |claim: &Claim| match are_equal {
        true => 1,
        false => 1 + claim.open.max(1).ilog2(),
    };
    let total: u32 = claims.clone().map(|(_, it)| weight(&it)).sum();
    let (task, claim) = claims.min_by_key(|(_, it)| (it.needs_room, it.had / weight(it)))?;
    Some((task, left / total * weight(&claim)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(tasks: &[(u64, usize, bool)]) -> Option<(usize, u64)> {
        let claim = |&(had, open, needs_room): &(u64, usize, bool)| Claim {
            needs_room,
            had: Duration::from_millis(had),
            open,
        };
        let turn = next_turn(
            tasks.iter().map(claim).enumerate(),
            Duration::from_secs(100),
        );
        turn.map(|(task, part)| (task, part.as_secs()))
    }

    #[test]
    fn many_queries_earn_more_time_only_once_no_task_may_be_cheap() {
        assert_eq!(next(&[(640, 4, false), (320, 1, false)]), Some((1, 50)));
        assert_eq!(next(&[(1500, 4, false), (640, 1, false)]), Some((0, 75)));
        assert_eq!(next(&[(2000, 4, false), (640, 1, false)]), Some((1, 25)));
        assert_eq!(next(&[(0, 1, true), (640, 4, false)]), Some((1, 75)));
        assert_eq!(next(&[]), None);
    }
}
