//! The zone kernels, for each instruction set that this processor has.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion};
use tazo_checker::network;

// The kernels are private to the checker, so their source is compiled a second time here.
#[allow(dead_code, unused_imports)]
#[path = "../../checker/src/zone/mod.rs"]
mod zone;

/// What the zones' source needs of the checker's limits, of which a benchmark has none.
mod limits {
    pub use tazo_checker::limits::poll;

    pub fn reserve(_bytes: usize) {}
}

use zone::{Block, Bound, Cut, Delay, Kernels, LANES, Plan, Subsumption};

/// With the reference, these fill half a vector, one, and four.
const CLOCKS: [usize; 3] = [7, 15, 63];
const CONSTANT: i64 = 100;

/// A step that waits for one clock to reach 1, resets another, and lets time pass.
fn step(clocks: usize, reset: usize) -> Plan<i16> {
    let dimension = clocks + 1;
    let mut plan = Plan::with_capacity(dimension, Subsumption::Simulation);
    let frame = &mut plan.target;
    (frame.rows, frame.columns) = (dimension, dimension);
    for clock in 1..dimension {
        let source = if clock == reset { 0 } else { clock as u16 };
        frame.lower.as_flattened_mut()[clock] = 2 * CONSTANT as i16;
        frame.upper[clock] = 2 * CONSTANT as i16;
        frame.pivots.push((clock as u16, clock as u16));
        plan.row_sources.as_flattened_mut()[clock] = source;
        plan.column_sources[clock] = source;
    }
    (plan.source_height, plan.source_size) = (frame.height(), frame.size());
    plan.guard.push(Cut {
        column: 0,
        row: (reset - 1).max(1) as u16,
        bound: Bound::new(-1, false).0 as i16,
    });
    plan.delay = Delay::All;
    plan
}

fn blocks(count: usize) -> Vec<Block<i16>> {
    vec![[Bound::ZERO.0 as i16; LANES]; count]
}

/// The keys of the zones after each clock in turn has been reset.
fn staircase(kernels: &Kernels<i16>, clocks: usize) -> Vec<Vec<Block<i16>>> {
    let mut matrix = blocks(step(clocks, 1).source_size);
    let advance = |reset: usize| {
        let mut plan = step(clocks, reset);
        if reset == 1 {
            plan.guard.clear();
        }
        let mut key = blocks(plan.target.key_size() + 1);
        let scratch = &mut blocks(plan.scratch_size());
        assert!((kernels.advance)(&matrix, &plan, scratch, &mut key));
        (kernels.decode)(&key, &plan.target, &mut matrix);
        key
    };
    (1..=clocks).map(advance).collect()
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for clocks in CLOCKS {
        let mut group = criterion.benchmark_group(format!("{clocks} clocks"));
        for kernels in Kernels::<i16>::available() {
            let (keys, plan) = (staircase(&kernels, clocks), step(clocks, clocks));
            let (before, after) = (&keys[clocks - 2], &keys[clocks - 1]);
            let (mut matrix, mut scratch) = (blocks(plan.source_size), blocks(plan.scratch_size()));
            let (mut key, size) = (after.clone(), plan.target.key_size());
            (kernels.decode)(before, &plan.target, &mut matrix);
            let id = |kernel: &str| BenchmarkId::new(kernel, kernels.name);
            group.bench_function(id("advance"), |bencher| {
                bencher
                    .iter(|| (kernels.advance)(black_box(&matrix), &plan, &mut scratch, &mut key));
            });
            group.bench_function(id("decode"), |bencher| {
                bencher.iter(|| (kernels.decode)(black_box(before), &plan.target, &mut matrix));
            });
            group.bench_function(id("compare"), |bencher| {
                bencher.iter(|| (kernels.compare)(black_box(&before[..size]), &after[..size]));
            });
            group.bench_function(id("signature"), |bencher| {
                bencher.iter(|| (kernels.signature)(black_box(&before[..size]), &after[..size]));
            });
        }
    }
    criterion.final_summary();
}
