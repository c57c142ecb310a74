//! Progress on stderr, which is drawn only on a terminal.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tazo_analysis::{Progress, Session};
use tazo_batch::{Event, Phase};
use tazo_support::text;

use crate::output;

/// A search that ends sooner shows no progress line.
pub const QUIET_START: Duration = Duration::from_millis(300);

/// How often the progress of a batch is logged where stderr is no terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

/// The progress line of a search, if there is one.
#[derive(Default)]
pub struct Line(Option<ProgressBar>);

impl Line {
    /// Takes the line off the terminal while something else is written.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(line) if line.elapsed() > QUIET_START => line.suspend(write),
            _ => write(),
        }
    }
}

/// Calls `work` with a session that shows a progress line, which is gone when `work` returns.
pub fn shown<T>(session: &Session, work: impl FnOnce(&Session) -> T) -> T {
    shown_beside(session, |session, _| work(session))
}

/// As [`shown`], for work that writes to the terminal too.
pub fn shown_beside<T>(session: &Session, work: impl FnOnce(&Session, &Line) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(session, &Line::default());
    }
    let line = styled(ProgressBar::no_length(), "{elapsed_precise}  {wide_msg}");
    let shown = line.clone();
    let session = session.clone().with_progress(move |progress| {
        if shown.elapsed() > QUIET_START {
            shown.set_message(describe(progress));
        }
    });
    let result = work(&session, &Line(Some(line.clone())));
    line.finish_and_clear();
    result
}

/// Shows the events of a batch, with a bar for each phase. The bar is gone when this is dropped.
#[derive(Default)]
pub struct BatchProgress {
    /// The current phase, its bar, and when it began or was last logged.
    current: Option<(Phase, ProgressBar, Instant)>,
}

impl BatchProgress {
    pub fn show(&mut self, event: Event) {
        let bar = (self.current.as_ref()).map_or_else(ProgressBar::hidden, |it| it.1.clone());
        match event {
            Event::Warning(text) => bar.suspend(|| output::warn(text)),
            Event::Note(text) => bar.suspend(|| output::note(text)),
            Event::Status(text) => bar.set_message(text),
            Event::Progress { phase, done, total } => self.count(phase, done, total),
            _ => {}
        }
    }

    fn count(&mut self, phase: Phase, done: usize, total: usize) {
        if self.current.as_ref().is_some_and(|it| it.0 != phase) {
            *self = Self::default();
        }
        let unit = match phase {
            Phase::Reading => "models read",
            Phase::Checking => "rows",
        };
        let begin = || (phase, bar(total, unit), Instant::now());
        let (_, bar, logged) = self.current.get_or_insert_with(begin);
        bar.set_position(done as u64);
        if phase == Phase::Checking && bar.is_hidden() && logged.elapsed() > LOG_INTERVAL {
            *logged = Instant::now();
            output::note(format_args!("{done} of {total} rows done"));
        }
    }
}

impl Drop for BatchProgress {
    fn drop(&mut self) {
        if let Some((_, bar, _)) = &self.current {
            bar.finish_and_clear();
        }
    }
}

/// A bar that counts up to `total` of some unit.
fn bar(total: usize, unit: &'static str) -> ProgressBar {
    let template = "{elapsed_precise} {bar:30} {human_pos}/{human_len} {prefix}  {wide_msg}";
    let bar = styled(ProgressBar::new(total as u64), template).with_prefix(unit);
    if io::stderr().is_terminal() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    bar
}

fn styled(line: ProgressBar, template: &'static str) -> ProgressBar {
    line.with_style(ProgressStyle::with_template(template).expect("the template is well formed"))
}

fn describe(progress: Progress) -> String {
    format!(
        "{} explored, {} states/s, {} stored, {} waiting, {}",
        text::number(progress.explored),
        text::number(progress.states_per_second),
        text::number(progress.stored),
        text::number(progress.waiting),
        text::bytes(progress.resident_bytes),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_gives_the_pace_the_waiting_states_and_the_memory() {
        let mut progress = Progress::default();
        (progress.explored, progress.stored, progress.waiting) = (5_000, 4_000, 300);
        (progress.states_per_second, progress.resident_bytes) = (2_500, 3 << 20);
        let line = "5,000 explored, 2,500 states/s, 4,000 stored, 300 waiting, ";
        assert_eq!(describe(progress), line.to_owned() + &text::bytes(3 << 20));
    }
}
