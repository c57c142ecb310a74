//! Values for a model's constants, and sweeps over them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tazo_checker::Overflow;
use tazo_frontend::Loader;

use crate::error::{Error, Result};

/// The most combinations of values in one sweep.
const MAX_POINTS: usize = 100_000;

/// The values that one constant takes in turn. It is parsed from `N=5`, `N=2..12` or `N=2,4,8`.
#[derive(Clone, Debug)]
pub struct Setting {
    name: String,
    values: Vec<i32>,
}

/// One value for each overridden constant: a point of a sweep.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Constants(pub BTreeMap<String, i32>);

/// Every combination of the settings' values. The last setting varies fastest.
pub fn points(settings: &[Setting]) -> Result<Vec<Constants>> {
    let mut points = vec![Constants::default()];
    for Setting { name, values } in settings {
        if points[0].0.contains_key(name) {
            return Err(Error::Usage(format!("{name} is set twice")));
        }
        if points.len().saturating_mul(values.len()) > MAX_POINTS {
            return Err(Error::Usage(too_many()));
        }
        let extend = |point: &Constants, value: i32| {
            let mut point = point.clone();
            point.0.insert(name.clone(), value);
            point
        };
        points = (points.iter())
            .flat_map(|point| values.iter().map(|&value| extend(point, value)))
            .collect();
    }
    Ok(points)
}

fn too_many() -> String {
    format!("a sweep has at most {MAX_POINTS} combinations of values")
}

impl Setting {
    /// Whether one of `others` sets the same constant.
    pub fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.name == self.name)
    }
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) = (text.split_once('='))
            .filter(|(name, _)| !name.trim().is_empty())
            .ok_or("write NAME=5, NAME=2..12 or NAME=2,4,8")?;
        let mut values = Vec::new();
        for item in list.split(',') {
            let (first, last) = item.split_once("..").unwrap_or((item, item));
            let range = parse_value(first)?..=parse_value(last)?;
            if range.is_empty() {
                return Err(format!("the range {item} is empty"));
            }
            values.extend(range.take(MAX_POINTS + 1));
            if values.len() > MAX_POINTS {
                return Err(too_many());
            }
        }
        let name = name.trim().to_owned();
        Ok(Self { name, values })
    }
}

fn parse_value(text: &str) -> Result<i32, String> {
    match text.trim() {
        "true" => Ok(1),
        "false" => Ok(0),
        other => (other.parse()).map_err(|_| format!("`{other}` is not a 32-bit integer")),
    }
}

impl Constants {
    /// Whether the model is taken as it is written.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A loader that sets these constants, and the rule for overflow if one is given.
    pub fn loader(&self, overflow: Option<Overflow>) -> Loader {
        let loader = overflow.into_iter().fold(Loader::new(), Loader::overflow);
        (self.0.iter()).fold(loader, |loader, (name, &value)| loader.set(name, value))
    }

    /// `N=5` for each constant.
    fn assignments(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, value)| format!("{name}={value}"))
    }

    /// A model's name with these values, such as `fischer.xml [N=5]`.
    pub fn label(&self, model: &str) -> String {
        match self.is_empty() {
            true => model.to_owned(),
            false => format!("{model} [{self}]"),
        }
    }
}

impl fmt::Display for Constants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.assignments().collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sweep(settings: &[&str]) -> Result<Vec<String>> {
        let settings: Vec<Setting> = settings.iter().map(|s| s.parse().unwrap()).collect();
        Ok(points(&settings)?.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn ranges_include_both_ends_and_settings_combine() {
        assert_eq!(sweep(&[]).unwrap(), [""]);
        assert_eq!(
            sweep(&["A=-1..0,7", "B=true"]).unwrap(),
            ["A=-1 B=1", "A=0 B=1", "A=7 B=1"]
        );
    }

    #[test]
    fn bad_settings_are_refused() {
        for bad in ["N", "=1", "N=", "N=3..2", "N=1.5", "N=0..2000000000"] {
            assert!(bad.parse::<Setting>().is_err(), "{bad}");
        }
        assert!(sweep(&["N=1", "N=2"]).is_err());
        assert!(sweep(&["A=1..1000", "B=1..1000"]).is_err());
    }
}
