//! Results in the words of UPPAAL's verifyta, which scripts and wrappers match on.

mod ignored;
mod traces;
mod version;

use std::time::Duration;

pub use ignored::ignored_flags;
use tazo_analysis::spelling::Keyword;
use tazo_analysis::{Answer, Order, Verdict};
use tazo_frontend::{Excerpt, ModelQuery};
use tazo_support::text::one_line;
use tazo_support::usage;
pub use traces::{trace, xtr};
pub use version::Version;

use crate::args::SearchArgs;

/// The block that `-q` leaves out.
pub fn options(options: &SearchArgs) -> String {
    let trace = options.trace.map_or("no", Keyword::word);
    let order = match options.order {
        Order::BreadthFirst => "breadth first",
        Order::DepthFirst => "depth first",
        Order::Random => "random depth first",
        _ => "automatic",
    };
    let seed = options.seed;
    format!(
        "Options for the verification:\n  Generating {trace} trace\n  \
         Search order is {order}\n  Seed is {seed}\n"
    )
}

/// A query's heading, verdict and values.
pub fn result(number: usize, query: &ModelQuery, answer: &Answer) -> String {
    let in_file = || format!("{}:{}", query.position.file, query.position.line);
    let position = query.path.clone().unwrap_or_else(in_file);
    let verdict = match answer.verdict {
        Verdict::Satisfied => "Formula is satisfied.".to_owned(),
        Verdict::NotSatisfied => "Formula is NOT satisfied.".to_owned(),
        Verdict::Unknown | Verdict::Unsupported => {
            let reason = one_line(answer.reason.as_deref().unwrap_or_default());
            format!("Formula MAY be satisfied.\n -- Reason: {reason}")
        }
        Verdict::Error => "Aborted.".to_owned(),
    };
    let values = values(&answer.formula, &answer.values);
    format!("\nVerifying formula {number} at {position}\n -- {verdict}\n{values}")
}

/// `sup:`, and a line such as `x <= 5` for each expression.
fn values(formula: &str, values: &[String]) -> String {
    if values.is_empty() {
        return String::new();
    }
    let kind = formula.split([':', '{']).next().unwrap_or_default().trim();
    let lines = quantities(formula).into_iter().zip(values);
    let lines = lines.map(|(quantity, value)| {
        let bound = value.trim_start_matches(['<', '>', '=']);
        let relation = &value[..value.len() - bound.len()];
        let (relation, bound) = match (relation, kind) {
            _ if bound == "unbounded" => ("<", "inf"),
            ("", "sup") => ("<=", bound),
            ("", "inf") => (">=", bound),
            ("", _) => ("in", bound),
            _ => (relation, bound),
        };
        format!("{quantity} {relation} {bound}\n")
    });
    format!("{kind}:\n{}", lines.collect::<String>())
}

/// The expressions after the colon of `sup{...}: a, f(b, c)`.
fn quantities(formula: &str) -> Vec<&str> {
    let (mut depth, mut start, mut parts) = (0, 0, Vec::new());
    for (at, c) in formula.char_indices() {
        let separator = if parts.is_empty() { ':' } else { ',' };
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ if depth == 0 && c == separator => {
                parts.push(formula[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(formula[start..].trim());
    parts.split_off(1)
}

/// What `-u` prints.
pub fn statistics(answer: &Answer, user_time: Duration) -> String {
    format!(
        " -- States stored : {} states\n -- States explored : {} states\n \
         -- CPU user time used : {} ms\n -- Virtual memory used : {} KiB\n \
         -- Resident memory used : {} KiB\n",
        answer.stored,
        answer.explored,
        user_time.as_millis(),
        usage::peak_virtual_bytes() / 1024,
        usage::peak_bytes() / 1024,
    )
}

/// `FILE:XPATH:LINE: [error] MESSAGE`, or outside XML `FILE:LINE: [error] MESSAGE`.
pub fn error(file: &str, at: Option<&Excerpt>, message: &str) -> String {
    let place = at.map_or(String::new(), |at| match &at.element {
        Some(element) => format!(":{}:{}", element.path, element.line),
        None => format!(":{}", at.position.line),
    });
    format!("{file}{place}: [error] {message}")
}

/// The error line for a query whose verdict is `error`.
pub fn failure(query: &ModelQuery, answer: &Answer) -> String {
    let at = answer.excerpt.as_ref();
    let position = at.map_or(&query.position, |at| &at.position);
    let reason = answer.reason.as_deref().unwrap_or_default();
    let message = reason.strip_prefix(&format!("{position}: "));
    error(&position.file, at, message.unwrap_or(reason))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_stands_beside_its_expression() {
        let found = ["<4", "-7", "unbounded"].map(String::from);
        assert_eq!(
            values("sup{forall (i : t) a ? b : c}: x, f(a[1], 2), y", &found),
            "sup:\nx < 4\nf(a[1], 2) <= -7\ny < inf\n"
        );
        assert_eq!(
            values("inf: a ? 1 : 2", &["1".into()]),
            "inf:\na ? 1 : 2 >= 1\n"
        );
    }
}
