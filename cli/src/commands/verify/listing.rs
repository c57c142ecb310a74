//! Shows each answer as soon as it is known, and yet keeps stdout in the order of the queries.
//!
//! An answer that has to wait for an earlier query is announced on stderr in the meantime.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tazo_analysis::{Answer, Result, Session};
use tazo_support::order::InOrder;
use tazo_support::text;

use super::entry::Entry;
use crate::output;
use crate::progress::{Line, QUIET_START};

/// Prints an entry in full.
pub fn print(session: &Session, entry: &mut Entry) -> Result<()> {
    // Only a trace is long enough to be worth a watchdog thread.
    output::print(match entry.answer.trace {
        Some(_) => session.worded(entry, Entry::omit_trace, Entry::to_string),
        None => entry.to_string(),
    })
}

fn announcement(number: usize, answer: &Answer) -> String {
    let result = answer.result().replace("not-", "NOT ");
    format!(
        "query {number}: {result}: {}",
        text::one_line(&answer.formula)
    )
}

/// Takes in entries with their indices until there are no more, and gives them in order. Text is
/// printed on the way. JSON comes at the end, so its answers are announced, but only on a terminal.
pub fn list(
    entries: &Receiver<(usize, Entry)>,
    numbers: &[usize],
    session: &Session,
    line: &Line,
    is_text: bool,
) -> Result<Vec<Entry>> {
    let (start, announces) = (Instant::now(), is_text || io::stderr().is_terminal());
    let (mut listed, mut in_order, mut news) = (Vec::new(), InOrder::default(), Vec::new());
    loop {
        let wait = if news.is_empty() {
            Duration::MAX
        } else {
            QUIET_START.saturating_sub(start.elapsed())
        };
        match entries.recv_timeout(wait) {
            Ok((index, entry)) => {
                news.extend(
                    announces.then(|| (index, announcement(numbers[index], &entry.answer))),
                );
                for mut entry in in_order.push(index, entry) {
                    if is_text {
                        line.aside(|| print(session, &mut entry))?;
                    }
                    listed.push(entry);
                }
                news.retain(|it| !is_text || it.0 >= listed.len());
            }
            Err(RecvTimeoutError::Timeout) => {
                line.aside(|| news.drain(..).for_each(|it| output::note(it.1)))
            }
            Err(RecvTimeoutError::Disconnected) => return Ok(listed),
        }
    }
}
