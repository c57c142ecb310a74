//! Which task has the next turn, and what part of the time is due to it.
//!
//! At first all tasks have equal parts, so that no cheap query starves. But the searches of one network
//! are often alike in size, and with equal parts of a time limit none of them might end. So late in the
//! limit they go one after another. Each has only a part of what is left, as it may never end.

use std::cmp::Reverse;
use std::time::Duration;

/// The parts are equal until every task has had this long, however late it is.
const EQUAL_UNTIL: Duration = Duration::from_millis(500);

/// What decides a task's turns.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    /// It has run out of memory beside others, and waits for them to end.
    pub needs_room: bool,
    pub had: Duration,
    pub whole_turns: u32,
    /// The number of its questions that are still open.
    pub open: usize,
}

/// A task's turn.
pub(super) struct Turn<K> {
    pub task: K,
    /// Its part of the time that is left.
    pub share: Duration,
    /// It takes all of that in one piece.
    pub is_whole: bool,
}

/// The turn of the task that is furthest behind; or, if it is late, of that with most open questions.
pub(super) fn next_turn<K>(
    claims: impl Iterator<Item = (K, Claim)> + Clone,
    left: Duration,
    is_late: bool,
) -> Option<Turn<K>> {
    let count = claims.clone().count() as u32;
    let may_be_cheap = (claims.clone()).any(|(_, it)| !it.needs_room && it.had < EQUAL_UNTIL);
    let is_whole = is_late && !may_be_cheap && count > 1;
    let (task, share) = if is_whole {
        let (task, claim) =
            claims.min_by_key(|(_, it)| (it.needs_room, it.whole_turns, Reverse(it.open)))?;
        let weight = 1 + claim.open.max(1).ilog2();
        (task, left / (weight + 1) * weight)
    } else {
        let (task, _) = claims.min_by_key(|(_, it)| (it.needs_room, it.had))?;
        (task, left / count)
    };
    Some(Turn {
        task,
        share,
        is_whole,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each task has its milliseconds, its whole turns, its open questions and its need of room.
    fn next(tasks: &[(u64, u32, usize, bool)], is_late: bool) -> Option<(usize, u64, bool)> {
        let claim = |&(had, whole_turns, open, needs_room): &(u64, u32, usize, bool)| Claim {
            needs_room,
            had: Duration::from_millis(had),
            whole_turns,
            open,
        };
        let claims = tasks.iter().map(claim).enumerate();
        let turn = next_turn(claims, Duration::from_secs(120), is_late);
        turn.map(|it| (it.task, it.share.as_secs(), it.is_whole))
    }

    #[test]
    fn parts_are_equal_while_it_is_early_or_a_task_may_be_cheap() {
        let tasks = [(1500, 0, 4, false), (640, 0, 1, false), (0, 0, 1, true)];
        assert_eq!(next(&tasks, false), Some((1, 40, false)));
        let tasks = [(640, 0, 4, false), (320, 0, 1, false)];
        assert_eq!(next(&tasks, true), Some((1, 60, false)));
        assert_eq!(next(&[], true), None);
    }

    #[test]
    fn late_in_the_limit_each_task_has_a_whole_turn_and_many_queries_go_first() {
        let mut tasks = [(640, 0, 1, false), (1500, 0, 4, false), (0, 0, 9, true)];
        assert_eq!(next(&tasks, true), Some((1, 90, true)));
        tasks[1].1 = 1;
        assert_eq!(next(&tasks, true), Some((0, 60, true)));
        assert_eq!(next(&tasks[..1], true), Some((0, 120, false)));
    }
}
