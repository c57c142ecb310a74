//! The values of `--query`: formulas, or the numbers of a file's queries.

use std::ops::RangeInclusive;
use std::str::FromStr;

use tazo_analysis::{Error, Result};

/// One value of `--query`. No formula is only numbers, commas and dots.
#[derive(Clone, Debug)]
pub enum QueryArg {
    Formula(String),
    /// Counted from 1.
    Numbers(Vec<RangeInclusive<usize>>),
}

impl FromStr for QueryArg {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_numeric = |it: char| it.is_ascii_digit() || ",. ".contains(it);
        if text.trim().is_empty() || !text.chars().all(is_numeric) {
            return Ok(Self::Formula(text.to_owned()));
        }
        let range = |item: &str| {
            let (first, last) = item.split_once("..").unwrap_or((item, item));
            let range = first.trim().parse().ok()?..=last.trim().parse().ok()?;
            (*range.start() > 0 && !range.is_empty()).then_some(range)
        };
        let ranges: Option<_> = text.split(',').map(range).collect();
        (ranges.map(Self::Numbers))
            .ok_or_else(|| "write numbers from 1 on, as in 2,5..7".to_owned())
    }
}

impl QueryArg {
    pub fn formula(&self) -> Option<&str> {
        match self {
            Self::Formula(formula) => Some(formula),
            Self::Numbers(_) => None,
        }
    }

    /// The numbers that some values choose among so many queries, in order. If they have none, that is
    /// all.
    pub fn chosen(values: &[Self], count: usize) -> Result<Vec<usize>> {
        let ranges: Vec<_> = (values.iter())
            .flat_map(|value| match value {
                Self::Formula(_) => &[][..],
                Self::Numbers(ranges) => ranges,
            })
            .collect();
        if let Some(beyond) = ranges.iter().map(|it| *it.end()).find(|&it| it > count) {
            let message = format!(
                "--query {beyond} names no query: they count from 1, and there are {count}"
            );
            return Err(Error::Usage(message));
        }
        let is_chosen =
            |number: &usize| ranges.is_empty() || ranges.iter().any(|it| it.contains(number));
        Ok((1..=count).filter(is_chosen).collect())
    }
}
