//! Runs a family of cases, and shrinks those that fail.

use std::ops::Range;
use std::time::Duration;

use crate::compare::{Case, Failure, Tally, compare};
use crate::setting::Setting;
use crate::{edit, text};

/// Testing stops once this many networks have failed.
const MAX_FAILURES: usize = 5;

/// A campaign fails if more than one network in so many has a search that does not end in time.
const NETWORKS_PER_UNFINISHED: u64 = 10_000;

/// Shrinking tries a case hundreds of times, so it cannot wait long for one that never ends.
const PATIENCE_IN_SHRINKING: Duration = Duration::from_millis(250);

fn number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

/// So many seeds, or those that the environment names.
pub fn seeds(count: u64) -> Range<u64> {
    let first = number("TAZO_ORACLE_SEED", 0);
    first..first + number("TAZO_ORACLE_COUNT", count)
}

/// Compares the cases of some [seeds].
pub fn campaign(case: fn(u64) -> Case, count: u64) -> Tally {
    let (seeds, mut tally, mut unfinished) = (seeds(count), Tally::default(), Vec::new());
    let failing = seeds.clone().filter_map(|seed| {
        if (seed - seeds.start) % 5_000 == 4_999 {
            eprintln!("at seed {seed}, after {} networks", tally.of("networks"));
        }
        let case = case(seed);
        let settings = Setting::covering(seed).map(|it| Setting {
            ranks: number("TAZO_ORACLE_RANKS", it.ranks as u64) as usize,
            patience: Duration::from_secs(number("TAZO_ORACLE_SECONDS", it.patience.as_secs())),
            ..it
        });
        let compared = compare(&case, &settings, &mut tally);
        if !tally.unfinished.is_empty() {
            eprintln!(
                "seed {seed} is not checked in full\n{}\n{}\n",
                std::mem::take(&mut tally.unfinished).join("\n"),
                text::show(&case)
            );
            unfinished.push(seed);
        }
        let (case, Failure { setting, message }) = shrink(case, compared.err()?);
        eprintln!(
            "seed {seed}: {message}\n{setting:?}\n{}\n",
            text::show(&case)
        );
        Some(seed)
    });
    let failing: Vec<u64> = failing.take(MAX_FAILURES).collect();
    for (what, count) in &tally.counts {
        println!("{count:>9} {what}");
    }
    assert!(failing.is_empty(), "seeds {failing:?} fail");
    let allowed = (seeds.end - seeds.start) / NETWORKS_PER_UNFINISHED;
    assert!(
        unfinished.len() as u64 <= allowed,
        "seeds {unfinished:?} do not end"
    );
    tally
}

/// A case that still fails, and from which nothing more can be taken away.
fn shrink(mut case: Case, mut failure: Failure) -> (Case, Failure) {
    failure.setting.patience = PATIENCE_IN_SHRINKING;
    let fails = |case: &Case, setting| {
        case.network.validate().ok()?;
        compare(case, &[setting], &mut Tally::default()).err()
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
