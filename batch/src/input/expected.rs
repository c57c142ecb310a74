//! What a row should give.

use std::fmt;
use std::str::FromStr;

use tazo_analysis::{Answer, Stop, Verdict};

/// An expected result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expected {
    Verdict(Verdict),
    /// The values of `sup`, `inf` or `bounds`, joined by commas.
    Values(String),
}

impl Expected {
    /// What another tool's answer leads one to expect, if it is definite.
    pub fn of(verdict: Verdict, values: &[String]) -> Option<Self> {
        match verdict {
            Verdict::Satisfied if !values.is_empty() => Some(Self::Values(values.join(","))),
            Verdict::Satisfied | Verdict::NotSatisfied => Some(Self::Verdict(verdict)),
            _ => None,
        }
    }

    pub fn is_met_by(&self, answer: &Answer) -> bool {
        // `unknown` may be expected of a limit, but not of a job that never ended.
        let ended = !matches!(answer.stopped, Some(Stop::Interrupted | Stop::Aborted));
        // Nor of a verdict whose proof is rejected.
        let has_proof = (answer.certificate.as_ref()).is_some_and(|it| it.evidence.is_some());
        match self {
            Self::Verdict(Verdict::Unknown) if has_proof => false,
            Self::Verdict(verdict) => ended && answer.verdict == *verdict,
            Self::Values(values) => {
                answer.verdict == Verdict::Satisfied
                    && same_values(values, &answer.values.join(","))
            }
        }
    }
}

/// Whether two lists of values agree. UPPAAL prints the greatest value of an integer as `<= 7`,
/// and saves that of a clock as `7`, so a bare number equals a bound that is attained.
fn same_values(left: &str, right: &str) -> bool {
    let split = |values: &str| -> Vec<String> {
        let values: String = values.split_whitespace().collect();
        values.split(',').map(String::from).collect()
    };
    let attains = |bound: &str, number: &str| {
        (bound.strip_prefix("<=").or(bound.strip_prefix(">="))) == Some(number)
    };
    let (left, right) = (split(left), split(right));
    let mut pairs = left.iter().zip(&right);
    left.len() == right.len() && pairs.all(|(a, b)| a == b || attains(a, b) || attains(b, a))
}

impl FromStr for Expected {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let word = text.replace([' ', '_'], "-");
        let verdict = match word.as_str() {
            "true" => Some(Verdict::Satisfied),
            "false" => Some(Verdict::NotSatisfied),
            word => Verdict::ALL.into_iter().find(|known| known.name() == word),
        };
        if let Some(verdict) = verdict {
            return Ok(Self::Verdict(verdict));
        }
        let values = text.replace('≤', "<=").replace('≥', ">=");
        let values = values.replace('−', "-");
        let numbers = values.replace("unbounded", "0");
        let is_value = |c: char| c.is_ascii_digit() || "<=>-,[]() ".contains(c);
        match numbers.chars().all(is_value) && numbers.contains(|c: char| c.is_ascii_digit()) {
            true => Ok(Self::Values(values)),
            false => Err(format!(
                "`{text}` is no result: write satisfied, not-satisfied, unknown, unsupported, \
                 error, or values such as <=5,7"
            )),
        }
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Verdict(verdict) => verdict.name(),
            Self::Values(values) => values,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings() {
        for text in ["not-satisfied", "NOT satisfied", "FALSE"] {
            assert_eq!(text.parse(), Ok(Expected::Verdict(Verdict::NotSatisfied)));
        }
        assert_eq!("≤ 5".parse(), Ok(Expected::Values("<= 5".into())));
        for bad in ["satisfed", "1.5", "-", "1e3"] {
            assert!(bad.parse::<Expected>().is_err(), "{bad}");
        }
    }

    #[test]
    fn strictness_and_direction_matter() {
        assert!(same_values("<= 7, 3", "7,3"));
        assert!(same_values("[0,2] (3,unbounded)", "[0,2](3,unbounded)"));
        for (left, right) in [("<7", "7"), ("<7", "<=7"), ("<=7", ">=7"), ("7", "7,7")] {
            assert!(!same_values(left, right), "{left} {right}");
        }
    }
}
