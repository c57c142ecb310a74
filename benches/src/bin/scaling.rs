//! Predicts how a search scales to many cores, from a run on one.
//!
//! `scaling MODEL QUERY` times each part of each phase that workers would share. All the rest of the
//! time is serial. On more cores a phase takes as long as its parts do when each goes to the first
//! core that is free, plus a barrier; and each byte of a message costs a transfer between cores.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tazo_checker::{Options, Reductions, verify};
use tazo_frontend::Model;

const CORES: [usize; 4] = [2, 8, 32, 64];
/// Assumed: the seconds to start and end a phase, for each doubling of the cores.
const BARRIER: f64 = 3e-6;
/// Assumed: the bytes that one core fetches from the others in a second.
const BANDWIDTH: f64 = 4e9;

#[derive(Default)]
struct Tally {
    phases: u64,
    shared: Duration,
    /// What the phases take on each number of cores.
    spans: [Duration; CORES.len()],
    bytes: usize,
    /// The time that this tally took, which is no part of the search.
    own: Duration,
}

/// When the last of some parts ends, if each goes to the first of so many cores that is free.
fn span(parts: &[Duration], cores: usize) -> Duration {
    let mut free = BinaryHeap::from(vec![Reverse(Duration::ZERO); cores]);
    for &part in parts {
        free.peek_mut().expect("there is a core").0 += part;
    }
    free.into_iter().map(|it| it.0).max().unwrap_or_default()
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, model, query] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: scaling MODEL QUERY".into());
    };
    let mut model = Model::load(model)?;
    let query = model.query(query).ok_or("the query is empty")?.query?;
    let (mut options, shared) = (Options::default(), Arc::new(Mutex::new(Tally::default())));
    (options.threads, options.reductions) = (1, Reductions::NONE);
    options.overflow = model.overflow();
    let tally = Arc::clone(&shared);
    options.observe_phase = Some(Arc::new(move |parts, bytes| {
        let (start, mut tally) = (Instant::now(), tally.lock().expect("one thread"));
        tally.bytes += bytes;
        if !parts.is_empty() {
            tally.phases += 1;
            tally.shared += parts.iter().sum();
            (tally.spans.iter_mut().zip(CORES)).for_each(|(sum, cores)| *sum += span(parts, cores));
        }
        tally.own += start.elapsed();
    }));
    let outcome = verify(model.network(), &[query], &options)?.remove(0);
    let tally = shared.lock().expect("one thread");
    let (whole, shared) = (
        (outcome.elapsed - tally.own).as_secs_f64(),
        tally.shared.as_secs_f64(),
    );
    let balance = shared / 64.0 / tally.spans[CORES.len() - 1].as_secs_f64();
    println!(
        "{}: {} explored in {whole:.1} s, {} phases",
        outcome.verdict, outcome.explored, tally.phases
    );
    println!(
        "serial {:.2}%, balance on 64 cores {:.0}%, {} bytes sent for each state",
        100.0 * (1.0 - shared / whole),
        100.0 * balance,
        tally.bytes as u64 / outcome.explored.max(1),
    );
    for (cores, span) in CORES.into_iter().zip(tally.spans) {
        let barriers = tally.phases as f64 * BARRIER * f64::from(cores.ilog2());
        let traffic = tally.bytes as f64 / BANDWIDTH / cores as f64;
        let predicted = whole - shared + span.as_secs_f64() + barriers + traffic;
        println!(
            "{cores} cores: {:.1} times as fast, predicted",
            whole / predicted
        );
    }
    Ok(())
}
