//! The lines that the tester and a program exchange, in virtual and in real time.

use std::ffi::OsString;
use std::io;
use std::time::{Duration, Instant};

use tazo_analysis::spelling::parse_time;
use tazo_checker::Undecided;
use tazo_checker::conformance::{Breach, Program};
use tazo_checker::trace::Time;
use tazo_frontend::uml::timed::Message;
use tazo_support::text;

use super::process::{Heard, Process};
use crate::lines::MAX_LINE;
use crate::output;

/// How long a program has to end once its stdin is closed, or to be seen dead.
const GRACE: Duration = Duration::from_secs(1);

/// Real time is measured in these parts of the model's unit.
const RESOLUTION: i128 = 1000;

/// A command, run anew for each test.
pub struct Runner<'a> {
    command: &'a [OsString],
    /// How long a unit of the model's time is; none in virtual time.
    unit: Option<Duration>,
    /// How long an answer may take in virtual time.
    patience: Duration,
    deadline: Option<Instant>,
    process: Option<Process>,
    started: Instant,
    /// An output that came just after the wait for it had ended.
    held: Option<(String, Instant)>,
    /// The program has failed to end by itself before.
    lingers: bool,
    /// Why it could not be started.
    pub failure: Option<io::Error>,
}

/// A real duration in units of the model's time, rounded up.
pub fn in_units(duration: Duration, unit: Duration) -> Time {
    let parts = (duration.as_nanos() * RESOLUTION as u128).div_ceil(unit.as_nanos());
    Time::new(parts as i128, RESOLUTION)
}

fn quoted(line: &str) -> String {
    format!("`{}`", text::shortened(line, 60))
}

fn broken<T>(why: &str) -> Result<T, Breach> {
    Err(Breach::Protocol(format!("the program {why}")))
}

/// A program's line as text, without the space around it.
pub fn text(line: Vec<u8>) -> Result<String, Breach> {
    if line.len() > MAX_LINE {
        return broken(&format!("wrote a line of more than {MAX_LINE} bytes"));
    }
    match String::from_utf8(line) {
        Ok(line) => Ok(line.trim_start_matches('\u{feff}').trim().to_owned()),
        Err(_) => broken("wrote a line that is not UTF-8"),
    }
}

/// The output that answers a wait, with its delay.
pub fn answer(line: &str, delay: Time) -> Result<Option<(String, Time)>, Breach> {
    let (answer, mut words) = (quoted(line), line.split_whitespace());
    let (first, last) = (words.next(), words.next_back());
    let name = words.collect::<Vec<_>>().join(" ");
    let why = match (first, last.map(parse_time)) {
        (Some("quiet"), None) => return Ok(None),
        (Some("output"), Some(Ok(after))) if !name.is_empty() => {
            if *after.denom() >= 1 << 32 {
                let why = format!("the time in {answer} is too fine to be kept exact");
                return Err(Breach::Stopped(Undecided::Beyond(why)));
            }
            if after <= delay {
                return Ok(Some((Message::parse(&name).to_string(), after)));
            }
            "which lies beyond the end of the wait"
        }
        _ => "which is neither `quiet` nor `output NAME DELAY`",
    };
    broken(&format!("answered `wait {delay}` with {answer}, {why}"))
}

impl<'a> Runner<'a> {
    pub fn new(
        command: &'a [OsString],
        unit: Option<Duration>,
        patience: Duration,
        time_limit: Option<Duration>,
    ) -> Self {
        Self {
            command,
            unit,
            patience,
            deadline: time_limit.map(|limit| Instant::now() + limit),
            process: None,
            started: Instant::now(),
            held: None,
            lingers: false,
            failure: None,
        }
    }

    fn process(&mut self) -> &mut Process {
        self.process.as_mut().expect("a test has been started")
    }

    /// The next line that is not blank, if one comes in time. `when` ends the sentence that says
    /// that the program has ended; without it, an end is silence.
    fn line(
        &mut self,
        until: Instant,
        when: Option<&str>,
    ) -> Result<Option<(String, Instant)>, Breach> {
        let deadline = self.deadline.filter(|&it| it < until);
        loop {
            match (self.process().hear(deadline.unwrap_or(until)), when) {
                (Heard::Line(line, at), _) => {
                    let line = text(line)?;
                    if !line.is_empty() {
                        return Ok(Some((line, at)));
                    }
                    if at < deadline.unwrap_or(until) {
                        continue;
                    }
                }
                (Heard::Interrupted, _) => return Err(Breach::Stopped(Undecided::Interrupted)),
                (Heard::End, Some(when)) => {
                    return broken(&match self.process().status(Instant::now() + GRACE) {
                        Some(status) => format!("ended ({status}) {when}"),
                        None => format!("closed its stdout {when}"),
                    });
                }
                (Heard::End, None) => return Ok(None),
                (Heard::Nothing, _) => {}
            }
            return deadline.map_or(Ok(None), |_| Err(Breach::Stopped(Undecided::TimeLimit)));
        }
    }

    fn wait_virtually(&mut self, delay: Time) -> Result<Option<(String, Time)>, Breach> {
        let order = format!("wait {delay}");
        self.process().say(&order);
        let when = format!("without answering `{order}`");
        let Some((line, _)) = self.line(Instant::now() + self.patience, Some(&when))? else {
            return Err(Breach::Protocol(format!(
                "the program hangs: it did not answer `{order}` within {:?} \
                 (it must flush its stdout after each line)",
                self.patience
            )));
        };
        answer(&line, delay)
    }

    fn wait_really(
        &mut self,
        until: Time,
        unit: Duration,
    ) -> Result<Option<(String, Time)>, Breach> {
        let nanos = (until * unit.as_nanos() as i128).to_integer();
        let until = self.started + Duration::from_nanos(nanos.try_into().unwrap_or(u64::MAX));
        if self.held.is_none() {
            self.held = self.line(until, Some("in the middle of a test"))?;
        }
        let output = self.held.take_if(|(_, at)| *at <= until);
        let time = |at: Instant| in_units(at.saturating_duration_since(self.started), unit);
        Ok(output.map(|(name, at)| (Message::parse(&name).to_string(), time(at))))
    }
}

impl Program for Runner<'_> {
    fn start(&mut self) -> Result<(), Breach> {
        (self.process, self.held, self.started) = (None, None, Instant::now());
        self.process = Some(Process::spawn(self.command).map_err(|error| {
            let why = Undecided::Beyond(error.to_string());
            self.failure = Some(error);
            Breach::Stopped(why)
        })?);
        Ok(())
    }

    fn input(&mut self, signal: &str, now: Time) -> Result<Time, Breach> {
        let signal = text::one_line(signal);
        let Some(unit) = self.unit else {
            self.process().say(&format!("input {signal}"));
            return Ok(now);
        };
        self.process().say(&signal);
        Ok(in_units(self.started.elapsed(), unit))
    }

    fn wait(&mut self, now: Time, until: Time) -> Result<Option<(String, Time)>, Breach> {
        match self.unit {
            Some(unit) => self.wait_really(until, unit),
            None => {
                Ok((self.wait_virtually(until - now)?).map(|(name, after)| (name, now + after)))
            }
        }
    }

    fn finish(&mut self) -> Result<(), Breach> {
        self.process().close();
        let until = Instant::now() + if self.lingers { GRACE / 100 } else { GRACE };
        // In real time, an output may well fall due after the test.
        if self.unit.is_none()
            && let Some((line, _)) = self.line(until, None)?
        {
            let why = format!(
                "the program wrote {}, which answers no `wait`",
                quoted(&line)
            );
            return Err(Breach::Protocol(why));
        }
        if self.process().status(until).is_none() && !std::mem::replace(&mut self.lingers, true) {
            output::warn("the program does not end when its stdin closes, so it is killed");
        }
        self.process = None;
        Ok(())
    }
}
