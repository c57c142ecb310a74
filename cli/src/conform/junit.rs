//! The result of `tazo conform` as JUnit XML: a case for each written test, or else one for all.

use tazo_support::junit::{self, Case, Mark, Suite};

use super::outcome::{Effort, Outcome, Verdict};

pub fn report(name: String, outcome: &Outcome) -> String {
    let cases = match &outcome.effort {
        Effort::Suite { cases, .. } => {
            let each = cases.iter();
            each.map(|it| {
                case(
                    &it.name,
                    it.verdict,
                    it.reason.as_deref(),
                    it.details.clone(),
                    it.seconds,
                )
            })
            .collect()
        }
        _ => vec![case(
            "conformance",
            outcome.verdict,
            outcome.reason.as_deref(),
            outcome.evidence(),
            outcome.seconds,
        )],
    };
    junit::report(&[Suite { name, cases }])
}

fn case(name: &str, verdict: Verdict, reason: Option<&str>, details: String, seconds: f64) -> Case {
    let mark = match verdict {
        Verdict::Pass => None,
        Verdict::Fail => Some(Mark::Failure),
        Verdict::Inconclusive | Verdict::Error => Some(Mark::Error),
    };
    Case {
        name: name.to_owned(),
        seconds,
        mark: mark.map(|mark| (mark, reason.unwrap_or_default().to_owned())),
        details,
    }
}
