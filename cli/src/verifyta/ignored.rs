//! The flags of verifyta that cannot change the answer to a symbolic query.

use clap::{Arg, ArgAction};

/// The flags that take no value: of the store, of approximations, and for symbolic traces.
const SWITCHES: [&str; 7] = ["-C", "-T", "-U", "-A", "-Z", "-y", "-Y"];

/// The flags that take a value.
const OPTIONS: &[&str] = &[
    // The store and the abstraction.
    "-H",
    "-n",
    "-S",
    "--extrapolation",
    "--hashtable-size",
    "--state-representation",
    // The licence.
    "--key",
    // Statistical queries.
    "-a",
    "-B",
    "-D",
    "-E",
    "--alpha",
    "--beta",
    "--epsilon",
    // Learning.
    "--eval-runs",
    "--filter",
    "--good-runs",
    "--learning-method",
    "--max-iterations",
    "--max-reset-learning",
    "--reset-no-better",
    "--runs-pr-state",
    "--total-runs",
];

/// Arguments that are accepted, and that nothing reads.
pub fn ignored_flags() -> impl Iterator<Item = Arg> {
    let switches = SWITCHES.map(|name| flag(name).action(ArgAction::SetTrue));
    let option = |&name| flag(name).value_name("VALUE").allow_negative_numbers(true);
    switches.into_iter().chain(OPTIONS.iter().map(option))
}

fn flag(name: &'static str) -> Arg {
    let hidden = Arg::new(name).hide(true);
    match name.strip_prefix("--") {
        Some(long) => hidden.long(long),
        None => hidden.short(name.chars().last()),
    }
}
