//! Traces as verifyta prints them, and as XTR files.

use std::fmt::Display;

use tazo_analysis::run::{EdgeView, Moment, RunView, StateView, TraceView};
use tazo_checker::network::{Formula, Network};
use tazo_checker::trace::Time;
use tazo_support::text::one_line;

use super::Version;

/// Blocks of `State:`, `Delay:` and `Transition:`.
pub fn trace(network: &Network, trace: &TraceView, version: Version) -> String {
    let mut text = state_block(&trace.initial, Time::ZERO);
    let all_clocks_run = !has_stopwatch(network);
    for moment in trace.moments() {
        let step = moment.step;
        if moment.starts_loop {
            text += "\nLoop:\n";
        }
        if let Some(wait) = moment.wait {
            text += &format!("\nDelay: {}\n", decimal(wait));
            // A trace does not say which clocks ran, so with stopwatches this state is left out.
            if all_clocks_run && !step.edges.is_empty() {
                text += &state_block(trace.state_before(moment.index), wait);
            }
        }
        if !step.edges.is_empty() {
            text += version.transition_heading();
            text.extend(step.edges.iter().map(edge_line));
        }
        text += &state_block(&step.state, Time::ZERO);
    }
    text
}

fn state_block(state: &StateView, delay: Time) -> String {
    let locations = spaced((state.locations.iter()).map(|(name, at)| format!("{name}.{at}")));
    let clocks = (state.clocks.iter()).map(|(x, at)| format!("{x}={}", decimal(at.0 + delay)));
    let variables = (state.variables.iter()).map(|(name, value)| format!("{name}={value}"));
    let values = spaced(clocks.chain(variables));
    format!("\nState:\n( {locations})\n{}\n", values.trim_end())
}

fn edge_line(edge: &EdgeView) -> String {
    let label = |label: &Option<String>, empty| one_line(label.as_deref().unwrap_or(empty));
    let (guard, update) = (label(&edge.guard, "1"), label(&edge.update, "1"));
    let (process, sync) = (&edge.process, label(&edge.sync, "tau"));
    let (from, to) = (&edge.from, &edge.to);
    format!("  {process}.{from}->{process}.{to} {{ {guard}, {sync}, {update} }}\n")
}

fn decimal(time: Time) -> f64 {
    *time.numer() as f64 / *time.denom() as f64
}

/// Each item, followed by a space.
fn spaced(items: impl Iterator<Item = impl Display>) -> String {
    items.map(|item| format!("{item} ")).collect()
}

fn has_stopwatch(network: &Network) -> bool {
    fn has_rate(formula: &Formula) -> bool {
        match formula {
            Formula::Rate(_) => true,
            Formula::Not(inner) => has_rate(inner),
            Formula::And(parts) | Formula::Or(parts) => parts.iter().any(has_rate),
            _ => false,
        }
    }
    let mut locations = (network.processes.iter()).flat_map(|process| &process.locations);
    locations.any(|location| has_rate(&location.invariant))
}

/// The format that UPPAAL's `tracer` reads: the first state, then each further state followed by
/// the transition that leads to it. Everything is a number, and each part ends in a dot.
///
/// XTR states are symbolic. Each gets a zone with integer bounds around the stay of this one run.
pub fn xtr(network: &Network, trace: &TraceView) -> String {
    let all_clocks_run = !has_stopwatch(network);
    let stay = |step: usize| trace.steps.get(step).map_or(Time::ZERO, |s| s.delay.0);
    let state = |state: &StateView, now: Time, stay: Time| {
        let locations = network.processes.iter().zip(&state.locations.values);
        let locations = locations
            .filter_map(|(process, name)| process.locations.iter().position(|l| l.name == **name));
        // UPPAAL's clock 0 is the constant zero, and its clock 1 is the time since the start.
        let clocks = state.clocks.values.iter().map(|value| value.0);
        let clocks: Vec<_> = [Time::ZERO, now].into_iter().chain(clocks).collect();
        let zone = zone(&clocks, stay, all_clocks_run);
        let (locations, variables) = (spaced(locations), spaced(state.variables.values.iter()));
        format!("{locations}\n.\n{zone}.\n{variables}\n.\n")
    };
    let mut text = state(&trace.initial, Time::ZERO, stay(0));
    for Moment {
        index, step, time, ..
    } in trace.moments()
    {
        if step.edges.is_empty() {
            break;
        }
        text += &state(&step.state, time.unwrap_or(Time::ZERO), stay(index + 1));
        for edge in &step.edges {
            let process = step.state.locations.index_of(&edge.process);
            let (process, select) = (process.unwrap_or(0), spaced(edge.select.values()));
            text += &format!("{process} {} {select}; ", edge.index);
        }
        text += ".\n";
    }
    text + ".\n"
}

/// Lines `i j b` for `clock i - clock j <= b / 2`, or `<` if `b` is odd.
fn zone(clocks: &[Time], stay: Time, all_clocks_run: bool) -> String {
    let line = |i: usize, j: usize, difference: Time| {
        let bound = 2 * difference.ceil().to_integer() + i128::from(!difference.is_integer());
        format!("{i} {j} {bound}\n.\n")
    };
    let mut text = String::new();
    for (i, &value) in clocks.iter().enumerate().skip(1) {
        text += &(line(0, i, -value) + &line(i, 0, value + stay));
        if all_clocks_run && i > 1 {
            text += &(line(1, i, clocks[1] - value) + &line(i, 1, value - clocks[1]));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_lies_strictly_between_integers() {
        // From 3/2 to 4: -x < -1 and x <= 4.
        let zone = zone(&[Time::ZERO, Time::new(3, 2)], Time::new(5, 2), true);
        assert_eq!(zone, "0 1 -1\n.\n1 0 8\n.\n");
    }
}
