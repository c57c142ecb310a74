//! Lets the tasks take turns, so that cheap ones end first and none starves.
//!
//! One task runs at a time, on all the cores. The one that is [furthest behind](next_turn) goes next, for
//! as long as it has had so far. A task that waits keeps its states, so no work is done twice. Once those
//! take much memory, or late in a time limit, a turn lasts until the task ends, or has had its part of
//! the time that is left.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use super::claims::{Claim, Turn, next_turn};
use super::question::Question;
use super::solo::{SoloTrials, unaffected};
use super::task::{News, Task};
use super::workers::Workers;
use crate::limits::{Reins, resident_bytes};
use crate::search::Context;
use crate::symbolic::store::trim_heap;
use crate::{Options, Outcome, Undecided, Verdict};

const SHORTEST_TURN: Duration = Duration::from_millis(20);
/// Until a task has had this long, its turns are short whatever the memory.
const CHEAP: Duration = Duration::from_millis(250);
/// They stay short while the process has grown by less than this, and by less than one part in so
/// many of what its memory limit allows.
const ROOM_BYTES: u64 = 256 << 20;
const PART_OF_LIMIT: u64 = 4;
/// Each task that is under way has threads of its own. Beyond this many, one gets a single turn.
const MOST_UNDER_WAY: usize = 32;
/// It is late once one part in so many of the time limit has passed.
const PART_EARLY: u32 = 4;

enum Event<'s> {
    News(News<'s>),
    /// With the task, unless it has panicked.
    Ended(Option<Task<'s>>),
}

/// Tells what a task does, and that it has ended even if it panics.
struct Reporter<'s>(usize, Sender<(usize, Event<'s>)>, Option<Task<'s>>);

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        _ = self.1.send((self.0, Event::Ended(self.2.take())));
    }
}

/// A task that has not ended.
struct Entry<'s> {
    /// Until it is under way.
    task: Option<Task<'s>>,
    reins: Arc<Reins>,
    claim: Claim,
    /// The time that its questions had before it began.
    before: Duration,
    /// The questions for which it has just run out of memory beside others.
    crowded_out: Vec<usize>,
}

/// Leaves no thread waiting, if whoever takes the outcomes panics.
impl Drop for Entry<'_> {
    fn drop(&mut self) {
        self.reins.stop(Undecided::Interrupted);
    }
}

struct Turns<'t, 's> {
    options: &'s Options,
    entries: BTreeMap<usize, Entry<'s>>,
    added: usize,
    /// Above this many resident bytes, turns are long.
    room: u64,
    events: Receiver<(usize, Event<'s>)>,
    /// The outcomes of the questions that are tried again, in case there is no time for that.
    provisional: BTreeMap<usize, Outcome>,
    trials: SoloTrials<'t>,
}

/// Gives the trials the outcome of each question, as soon as that is known.
pub(super) fn take_turns<'s>(
    workers: &Workers,
    context: &Context<'s>,
    (questions, tasks): (&[Question], Vec<Task<'s>>),
    trials: SoloTrials<'_>,
) {
    let (sender, events) = mpsc::channel();
    // Measuring takes as long as a small search, and one question never has to wait.
    let resident = match questions.len() {
        1 => 0,
        _ => resident_bytes(),
    };
    let allowed = (context.options.memory_limit).map_or(u64::MAX, |it| it.saturating_sub(resident));
    let lone = tasks.iter().filter(|it| it.questions.len() == 1);
    let mut lone = Vec::from_iter(lone.map(|it| it.questions[0]));
    let times = || context.limits.time_left().zip(context.options.time_limit);
    let is_late = || times().is_some_and(|(left, limit)| left <= limit - limit / PART_EARLY);
    thread::scope(|scope| {
        let mut turns = Turns {
            options: context.options,
            entries: BTreeMap::new(),
            added: 0,
            room: resident + ROOM_BYTES.min(allowed / PART_OF_LIMIT),
            events,
            provisional: BTreeMap::new(),
            trials,
        };
        (tasks.into_iter()).for_each(|task| turns.add(task, Duration::ZERO, false));
        while let Some(turn) = turns.next(is_late()) {
            let id = turn.task;
            let entry = turns.entries.get_mut(&id).expect("it has a claim");
            entry.reins.release();
            if let Some(task) = entry.task.take() {
                start(
                    scope,
                    Reporter(id, sender.clone(), Some(task)),
                    workers,
                    questions,
                );
            }
            turns.wait_out(turn);
            if is_late() && turns.entries.len() > 1 && !lone.is_empty() {
                let lone = std::mem::take(&mut lone);
                (turns.trials).waive(&workers.run(|_| unaffected(context, questions, lone)));
            }
            turns.hold_trials_if_due();
        }
    });
}

/// Where no thread can be started, the task runs to its end on this one.
fn start<'scope, 's: 'scope>(
    scope: &'scope Scope<'scope, '_>,
    reporter: Reporter<'s>,
    workers: &'scope Workers,
    questions: &'scope [Question],
) {
    let run = |mut reporter: Reporter<'s>| {
        let Reporter(id, sender, Some(task)) = &mut reporter else {
            return;
        };
        workers.run(|threads| {
            task.context.threads = threads;
            task.run(questions, &|news| _ = sender.send((*id, Event::News(news))));
        });
    };
    let (hand_over, handed) = mpsc::channel();
    _ = thread::Builder::new().spawn_scoped(scope, move || handed.recv().map(run).is_ok());
    if let Err(unsent) = hand_over.send(reporter) {
        run(unsent.0);
    }
}

impl<'s> Turns<'_, 's> {
    fn add(&mut self, task: Task<'s>, before: Duration, needs_room: bool) {
        let entry = Entry {
            reins: Arc::clone(&task.context.limits.reins),
            claim: Claim {
                needs_room,
                had: Duration::ZERO,
                whole_turns: 0,
                open: task.questions.len(),
            },
            task: Some(task),
            before,
            crowded_out: Vec::new(),
        };
        self.entries.insert(self.added, entry);
        self.added += 1;
    }

    fn under_way(&self) -> usize {
        self.entries.values().filter(|it| it.task.is_none()).count()
    }

    fn hold_trials_if_due(&mut self) {
        if self.trials.are_due() {
            self.entries.values().for_each(|it| it.reins.hold());
            self.trials.try_all();
            if self.trials.are_all_answered() {
                (self.entries.values()).for_each(|it| it.reins.stop(Undecided::Interrupted));
            }
        }
    }

    fn next(&self, is_late: bool) -> Option<Turn<usize>> {
        let claims = self.entries.iter().map(|(&id, it)| (id, it.claim));
        let left = self.trials.time_left().unwrap_or(Duration::MAX);
        next_turn(claims, left, is_late)
    }

    /// Takes in events until a task has ended, or its turn has.
    fn wait_out(&mut self, turn: Turn<usize>) {
        let (id, share) = (turn.task, turn.share.max(SHORTEST_TURN));
        (self.entries.entry(id)).and_modify(|it| it.claim.whole_turns += u32::from(turn.is_whole));
        let (entry, is_last_turn) = (&self.entries[&id], self.under_way() > MOST_UNDER_WAY);
        let had = entry.claim.had;
        let is_long = turn.is_whole || is_last_turn || entry.claim.needs_room;
        let limit = self.options.query_time_limit.unwrap_or(Duration::MAX);
        let allowed = limit.saturating_sub(entry.before + had);
        if !self.has_run_for(id, allowed.min(had.max(SHORTEST_TURN)).min(share)) {
            return;
        }
        let is_cheap = self.entries[&id].claim.had < CHEAP;
        if is_long || !is_cheap && self.entries.len() > 1 && resident_bytes() > self.room {
            let rest = allowed
                .min(share)
                .saturating_sub(self.entries[&id].claim.had - had);
            if !self.has_run_for(id, rest) {
                return;
            }
        }
        let entry = &self.entries[&id];
        if entry.before + entry.claim.had >= limit
            || is_last_turn
            || entry.claim.needs_room && self.entries.len() > 1
        {
            entry.reins.stop(Undecided::TimeLimit);
            self.has_run_for(id, Duration::MAX);
        } else if self.entries.len() > 1 {
            entry.reins.hold();
        }
    }

    /// Takes in events for so long. Gives false as soon as the task has ended.
    fn has_run_for(&mut self, id: usize, time: Duration) -> bool {
        let (start, had) = (Instant::now(), self.entries[&id].claim.had);
        loop {
            let event = self
                .events
                .recv_timeout(time.saturating_sub(start.elapsed()));
            (self.entries.entry(id)).and_modify(|it| it.claim.had = had + start.elapsed());
            let Ok((from, event)) = event else {
                return true;
            };
            self.handle(from, event);
            if !self.entries.contains_key(&id) {
                return false;
            }
        }
    }

    fn handle(&mut self, from: usize, event: Event<'s>) {
        let has_company = self.under_way() > 1;
        let entry = self.entries.get_mut(&from).expect("it has not ended");
        let spent = entry.before + entry.claim.had;
        entry.claim.open -= usize::from(matches!(event, Event::News(_)));
        match event {
            Event::News(News::Sequel(task)) => self.add(task, spent, false),
            Event::News(News::Outcome(question, outcome)) => match &outcome.verdict {
                Verdict::Unknown(Undecided::MemoryLimit)
                    if has_company && !entry.claim.needs_room =>
                {
                    entry.crowded_out.push(question);
                    self.provisional.insert(question, outcome);
                }
                Verdict::Unknown(Undecided::TimeLimit | Undecided::Interrupted) => {
                    let earlier = self.provisional.remove(&question);
                    let further = earlier.filter(|it| it.explored > outcome.explored);
                    self.trials.take(question, further.unwrap_or(outcome));
                }
                _ => self.trials.take(question, outcome),
            },
            Event::Ended(task) => {
                let (questions, was_long) = (
                    std::mem::take(&mut entry.crowded_out),
                    entry.claim.had > SHORTEST_TURN,
                );
                self.entries.remove(&from);
                if let Some(task) = task.filter(|_| !questions.is_empty()) {
                    self.add(task.again(questions), spent, true);
                }
                if was_long && !self.entries.is_empty() {
                    trim_heap();
                }
            }
        }
    }
}
