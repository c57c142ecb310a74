//! Stretches of time.

use std::fmt;

use crate::trace::Time;

/// An interval of time that is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// Where the window begins.
    pub from: Limit,
    /// Where the window ends, if it does.
    pub to: Option<Limit>,
}

/// One end of a [`Window`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The time at this end.
    pub time: Time,
    /// Whether the window excludes that time.
    pub strict: bool,
}

impl Window {
    /// Whether a time lies in the window.
    pub fn contains(&self, time: Time) -> bool {
        let from = self.from;
        (time > from.time || time == from.time && !from.strict)
            && (self.to).is_none_or(|to| time < to.time || time == to.time && !to.strict)
    }

    /// The same window, with both ends converted by an increasing function.
    #[must_use]
    pub fn map(self, convert: impl Fn(Time) -> Time) -> Self {
        let limit = |Limit { time, strict }| Limit {
            time: convert(time),
            strict,
        };
        Self {
            from: limit(self.from),
            to: self.to.map(limit),
        }
    }
}

impl fmt::Display for Window {
    /// `40`, `[2, 5)` or `(3, unbounded)`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, from) = (if self.from.strict { '(' } else { '[' }, self.from.time);
        match self.to {
            Some(to) if to.time == from => write!(f, "{from}"),
            Some(Limit { time, strict }) => {
                write!(f, "{open}{from}, {time}{}", if strict { ')' } else { ']' })
            }
            None => write!(f, "{open}{from}, unbounded)"),
        }
    }
}
