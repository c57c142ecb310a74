//! An observable trace: signals, and the silences between them.

use std::fmt;

use serde::Serialize;
use tazo_checker::trace::Time;

use crate::text::Table;
use crate::trace::Exact;

/// The most digits in a part of a time, which keeps all arithmetic on it exact.
const MAX_DIGITS: usize = 18;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Timeline {
    pub steps: Vec<Moment>,
}

/// A delay, and what is seen after it.
#[derive(Clone, Debug, Serialize)]
pub struct Moment {
    pub delay: Exact,
    /// Since the start.
    pub time: Exact,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<String>,
    /// Who sends it to whom, in a simulation.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub parties: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Input,
    Output,
    /// From one part of the model to another.
    Signal,
    /// Nothing but the delay.
    Quiet,
    /// Nothing more happens without an input.
    Quiescent,
}

impl Timeline {
    pub fn push(&mut self, time: Time, kind: Kind, signal: Option<&str>, parties: String) {
        self.steps.push(Moment {
            delay: Exact(time - self.end()),
            time: Exact(time),
            kind,
            signal: signal.map(str::to_owned),
            parties,
        });
    }

    /// The time of its last step.
    pub fn end(&self) -> Time {
        self.steps.last().map_or(Time::ZERO, |last| last.time.0)
    }
}

impl fmt::Display for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&[">time", "event", ""]);
        for step in &self.steps {
            if step.delay.0 != Time::ZERO {
                let until = (step.kind == Kind::Quiet).then(|| step.time.to_string());
                table.push([until.unwrap_or_default(), format!("wait {}", step.delay)]);
            }
            let signal = step.signal.as_deref().unwrap_or_default();
            let event = match step.kind {
                Kind::Input => format!("input {signal}"),
                Kind::Output => format!("output {signal}"),
                Kind::Signal => format!("signal {signal}"),
                Kind::Quiescent => "quiescent".to_owned(),
                Kind::Quiet => continue,
            };
            table.push([step.time.to_string(), event, step.parties.clone()]);
        }
        table.fmt(f)
    }
}

/// A duration such as `40`, `81/2` or `40.5`.
pub fn parse_time(text: &str) -> Result<Time, String> {
    let number = |digits: &str| {
        let is_plain = digits.len() <= MAX_DIGITS && digits.bytes().all(|it| it.is_ascii_digit());
        digits.parse::<i128>().ok().filter(|_| is_plain)
    };
    let parsed = || match (text.split_once('/'), text.split_once('.')) {
        (Some((above, below)), _) => Some(Time::new(
            number(above)?,
            number(below).filter(|&it| it > 0)?,
        )),
        (_, Some((whole, part))) => {
            Some(Time::new(number(part)?, 10_i128.pow(part.len() as u32)) + number(whole)?)
        }
        _ => number(text).map(Time::from),
    };
    let is_small = |time: &Time| *time.numer() < 1 << 62;
    (parsed().filter(is_small)).ok_or_else(|| "give a time such as 40, 81/2 or 40.5".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_exact_and_never_negative() {
        assert_eq!(parse_time("40"), Ok(Time::from(40)));
        assert_eq!(parse_time("81/2"), Ok(Time::new(81, 2)));
        assert_eq!(parse_time("40.50"), Ok(Time::new(81, 2)));
        for bad in [
            "",
            "-1",
            "+1",
            "1/0",
            "1/",
            ".",
            "1e3",
            "nan",
            "1/2/3",
            &"9".repeat(40),
        ] {
            assert!(parse_time(bad).is_err(), "{bad}");
        }
    }
}
