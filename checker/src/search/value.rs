//! Turns what a search has seen of a quantity into its value.

use super::target::{BestValue, Objective, Sense};
use crate::zone::Bound;
use crate::{Endpoint, Value};

fn endpoint(bound: Bound, unit: i64) -> Endpoint {
    Endpoint {
        value: bound.value().abs() * unit,
        strict: bound.is_strict(),
    }
}

fn extreme(objective: Objective, score: i64, unit: i64) -> Value {
    match objective {
        Objective::Clock(_, Sense::Least, _) => Value::AtLeast(endpoint(Bound(score), unit)),
        Objective::Clock(..) if score == Bound::INFINITY.0 => Value::Unbounded,
        Objective::Clock(..) => Value::AtMost(endpoint(Bound(score), unit)),
        Objective::Integer(_, Sense::Least) => Value::Integer(-score as i32),
        _ => Value::Integer(score as i32),
    }
}

pub(super) fn describe(objective: Objective, score: i64, unit: i64) -> String {
    format!(
        "the value {}, which is a safe bound",
        extreme(objective, score, unit)
    )
}

/// The value of a quantity after a complete search, unless its condition never held. Clocks were
/// counted in this [unit](crate::symbolic::compile::System::unit).
pub(crate) fn value(objective: Objective, seen: &BestValue, unit: i64) -> Option<Value> {
    if let Some((score, _)) = seen.best {
        return Some(extreme(objective, score, unit));
    }
    let interval = |(&low, &high): (&i64, &i64)| match objective {
        Objective::Clock(..) => (
            endpoint(Bound(1 - low), unit),
            (high < i64::MAX).then(|| endpoint(Bound(high + 1), unit)),
        ),
        _ => (
            Endpoint {
                value: low,
                strict: false,
            },
            Some(Endpoint {
                value: high,
                strict: false,
            }),
        ),
    };
    (!seen.intervals.0.is_empty())
        .then(|| Value::Intervals(seen.intervals.0.iter().map(interval).collect()))
}
