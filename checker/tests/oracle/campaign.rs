//! Runs a family of cases, and shrinks those that fail.

use std::time::Duration;

use crate::compare::{Case, Failure, Tally, compare};
use crate::setting::Setting;
use crate::{edit, show};

/// Testing stops once this many networks have failed.
const MAX_FAILURES: usize = 5;

/// Shrinking tries a case hundreds of times, so it cannot wait long for one that never ends.
const PATIENCE_IN_SHRINKING: Duration = Duration::from_millis(250);

fn number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

/// Compares the cases of `count` seeds, or of those that the environment names.
pub fn campaign(case: fn(u64) -> Case, count: u64) -> Tally {
    let first = number("TAZO_ORACLE_SEED", 0);
    let mut tally = Tally::default();
    let failing = (first..first + number("TAZO_ORACLE_COUNT", count)).filter_map(|seed| {
        if (seed - first) % 5_000 == 4_999 {
            eprintln!("at seed {seed}, after {} networks", tally.of("networks"));
        }
        let case = case(seed);
        let settings = Setting::covering(seed).map(|it| Setting {
            ranks: number("TAZO_ORACLE_RANKS", it.ranks as u64) as usize,
            ..it
        });
        let failure = compare(&case, &settings, &mut tally).err()?;
        let (case, Failure { setting, message }) = shrink(case, failure);
        let case = show::show(&case);
        eprintln!("seed {seed}: {message}\n{setting:?}\n{case}\n");
        Some(seed)
    });
    let failing: Vec<u64> = failing.take(MAX_FAILURES).collect();
    for (what, count) in &tally.0 {
        println!("{count:>9} {what}");
    }
    assert!(failing.is_empty(), "seeds {failing:?} fail");
    tally
}

/// A case that still fails, and from which nothing more can be taken away.
fn shrink(mut case: Case, mut failure: Failure) -> (Case, Failure) {
    let timed_out = failure.timed_out();
    failure.setting.patience = PATIENCE_IN_SHRINKING;
    let fails = |case: &Case, setting| {
        case.network.validate().ok()?;
        let failure = compare(case, &[setting], &mut Tally::default()).err();
        failure.filter(|failure| failure.timed_out() == timed_out)
    };
    let mut shrank = true;
    while std::mem::take(&mut shrank) {
        let mut nth = 0;
        while let Some(simpler) = edit::simplified(&case, nth) {
            match fails(&simpler, failure.setting) {
                Some(same) => (case, failure, shrank) = (simpler, same, true),
                None => nth += 1,
            }
        }
        while let Some(same) = failure.setting.plainer().find_map(|it| fails(&case, it)) {
            (failure, shrank) = (same, true);
        }
    }
    (case, failure)
}
