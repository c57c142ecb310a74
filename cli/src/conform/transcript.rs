//! A run as lines of text: those of the protocol, or events with their times.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use tazo_analysis::spelling::parse_time;
use tazo_analysis::{Error, Result};
use tazo_checker::conformance::{Event, Observation};
use tazo_checker::trace::Time;
use tazo_frontend::uml::timed::Message;
use tazo_support::text::{one_line, shortened};

use crate::lines::MAX_LINE;

/// The most bytes in a log or a suite.
const MAX_BYTES: u64 = 64 << 20;

/// The checker keeps times exact up to this, and in parts of a unit down to its inverse.
const MAX_TIME: i128 = 1 << 31;

/// A line's number, and what is wrong with it.
pub type Fault = (u64, String);

/// The inputs that a file names, each with its first line.
#[derive(Default)]
pub struct Inputs(pub BTreeMap<String, u64>);

impl Inputs {
    pub fn messages(&self) -> Vec<Message> {
        self.0.keys().map(|it| Message::parse(it)).collect()
    }
}

/// Reads a file, and gives a fault in it its position.
pub fn load<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, Fault>) -> Result<T> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(Error::io("read", path))? as u64 > MAX_BYTES {
        let message = format!("this is past the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Error::in_file(path, None, message));
    }
    let parsed = decode(&bytes).and_then(|text| parse(&text));
    parsed.map_err(|(line, why)| Error::in_file(path, Some(line), why))
}

/// UTF-8, or what a byte order mark says. Lines may end in LF, CRLF or CR.
pub fn decode(bytes: &[u8]) -> Result<String, Fault> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match (1..)
        .zip(text.lines())
        .find(|it| is_malformed && it.1.contains('\u{fffd}'))
    {
        Some((line, _)) => Err((line, "this is not UTF-8; save the file as that".to_owned())),
        None => Ok(text),
    }
}

/// A line without the space around it, unless it is blank or a comment.
pub fn content(line: &str) -> Result<Option<&str>, String> {
    match line.len() > MAX_LINE {
        true => Err(format!("a line has at most {MAX_LINE} bytes")),
        false => Ok(Some(line.trim()).filter(|it| !it.is_empty() && !it.starts_with('#'))),
    }
}

/// The events of a log.
pub fn log(text: &str) -> Result<(Vec<Event>, Inputs), Fault> {
    let (mut transcript, mut inputs) = (Transcript::default(), Inputs::default());
    transcript.has_answers = true;
    for (number, line) in (1..).zip(text.lines()) {
        let read = content(line).and_then(|line| match line {
            // The heading of a trace as tazo prints it.
            Some(line) if !line.split_whitespace().eq(["time", "event"]) => {
                transcript.read(line, number, &mut inputs)
            }
            _ => Ok(()),
        });
        read.map_err(|why| (number, why))?;
    }
    Ok((transcript.events(), inputs))
}

/// The events that some lines have told so far.
#[derive(Default)]
pub struct Transcript {
    events: Vec<Event>,
    /// The time before the wait that is not yet answered.
    now: Time,
    /// The time at the end of that wait.
    due: Time,
    /// An output may have its delay after it, as a program answers.
    has_answers: bool,
}

impl Transcript {
    pub fn read(&mut self, line: &str, number: u64, inputs: &mut Inputs) -> Result<(), String> {
        let mut words = Vec::from_iter(line.split_whitespace());
        let stamp = match words[0].starts_with(|c: char| c.is_ascii_digit()) {
            true => Some(time(words.remove(0))?),
            false => None,
        };
        let name = |words: &[&str]| Message::parse(&one_line(&words.join(" "))).to_string();
        let (at, observation) = match words[..] {
            ["wait", delay] if stamp.is_none() => {
                (self.now, self.due) = (self.due, later(self.due, delay)?);
                return Ok(());
            }
            ["quiet" | "end"] | ["wait", _] => (self.due, Observation::Quiet),
            ["input", _, ..] => (self.due, Observation::Input(name(&words[1..]))),
            ["output", _, .., delay]
                if self.has_answers && stamp.is_none() && parse_time(delay).is_ok() =>
            {
                let at = later(self.now, delay)?;
                if at > self.due {
                    return Err("this output lies beyond the end of its wait".to_owned());
                }
                (at, Observation::Output(name(&words[1..words.len() - 1])))
            }
            ["output", _, ..] => (self.due, Observation::Output(name(&words[1..]))),
            _ => {
                let line = shortened(line, 60);
                return Err(format!(
                    "`{line}` is none of `input NAME`, `output NAME`, `wait DELAY` and `quiet`"
                ));
            }
        };
        let time = stamp.unwrap_or(at);
        if time < self.now {
            return Err(format!(
                "the time {time} is before that of an earlier line, {}",
                self.now
            ));
        }
        match &observation {
            Observation::Input(name) | Observation::Output(name) if name.is_empty() => {
                return Err("the signal has no name".to_owned());
            }
            Observation::Input(name) => _ = inputs.0.entry(name.clone()).or_insert(number),
            _ => {}
        }
        (self.now, self.due) = (time, time);
        self.events
            .extend((observation != Observation::Quiet).then_some(Event { time, observation }));
        Ok(())
    }

    /// The events, and the silence after the last.
    pub fn events(mut self) -> Vec<Event> {
        if self.due > self.events.last().map_or(Time::ZERO, |it| it.time) {
            self.events.push(Event {
                time: self.due,
                observation: Observation::Quiet,
            });
        }
        self.events
    }
}

fn time(text: &str) -> Result<Time, String> {
    later(Time::ZERO, text)
}

/// A time, after a delay that is written out.
fn later(start: Time, delay: &str) -> Result<Time, String> {
    let exact = |time: Time| match time.to_integer() < MAX_TIME && *time.denom() < MAX_TIME {
        true => Ok(time),
        false => Err(format!(
            "the time {time} is too large or too fine to be kept exact"
        )),
    };
    let delay = parse_time(delay)
        .map_err(|hint| format!("`{}` is no time: {hint}", shortened(delay, 40)))?;
    exact(start + exact(delay)?)
}

/// The lines that tell some events, each after its wait.
pub fn lines(events: &[Event]) -> Vec<String> {
    let (mut lines, mut now) = (Vec::new(), Time::ZERO);
    for Event { time, observation } in events {
        lines.extend((*time > now).then(|| format!("wait {}", time - now)));
        now = *time;
        lines.extend(match observation {
            Observation::Input(name) => Some(format!("input {}", one_line(name))),
            Observation::Output(name) => Some(format!("output {}", one_line(name))),
            Observation::Quiet => None,
        });
    }
    lines
}
