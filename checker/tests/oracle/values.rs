//! The results of `sup`, `inf` and `bounds`, worded from the values in a region graph.

use std::collections::BTreeSet;

use tazo_checker::Query;

/// The first and last of each stretch of consecutive numbers.
fn stretches(numbers: &BTreeSet<i32>) -> Vec<(i32, i32)> {
    let numbers: Vec<i32> = numbers.iter().copied().collect();
    let stretches = numbers.chunk_by(|a, b| a + 1 == *b);
    stretches.map(|it| (it[0], it[it.len() - 1])).collect()
}

pub fn integer_value(query: &Query, values: &BTreeSet<i32>) -> String {
    let stretches = stretches(values);
    let intervals = stretches
        .iter()
        .map(|(low, high)| format!("[{low},{high}]"));
    match query {
        Query::Supremum(..) => stretches[stretches.len() - 1].1.to_string(),
        Query::Infimum(..) => stretches[0].0.to_string(),
        _ => intervals.collect::<Vec<_>>().join(" "),
    }
}

pub fn clock_value(query: &Query, halves: &BTreeSet<i32>, ceiling: i32, scale: i64) -> String {
    let stretches = stretches(halves);
    let sign = |halves: i32, signs: [&'static str; 2]| signs[(halves % 2) as usize];
    let below = |halves: i32| i64::from(halves / 2) * scale;
    let above = |halves: i32| below(halves + 1);
    let intervals = stretches.iter().map(|&(low, high)| {
        let start = format!("{}{}", sign(low, ["[", "("]), below(low));
        match high > 2 * ceiling {
            true => format!("{start},unbounded)"),
            false => format!("{start},{}{}", above(high), sign(high, ["]", ")"])),
        }
    });
    let (low, high) = (stretches[0].0, stretches[stretches.len() - 1].1);
    match query {
        Query::Supremum(..) if high > 2 * ceiling => "unbounded".into(),
        Query::Supremum(..) => format!("{}{}", sign(high, ["<=", "<"]), above(high)),
        Query::Infimum(..) => format!("{}{}", sign(low, [">=", ">"]), below(low)),
        _ => intervals.collect::<Vec<_>>().join(" "),
    }
}
