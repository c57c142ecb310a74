//! Whole searches of the example models, without start-up and reading.

use criterion::{BenchmarkId, Criterion};
use tazo_checker::{Options, Reductions, Verdict, verify};
use tazo_frontend::Loader;

/// Each takes some tens of milliseconds.
const SEARCHES: [(&str, i32, &str); 6] = [
    ("fischer.xml", 8, "E<> false"),
    ("csma-cd.xta", 8, "E<> false"),
    ("fddi.xta", 16, "E<> false"),
    ("train-gate.xml", 7, "E<> false"),
    ("fischer.xml", 7, "A[] not deadlock"),
    ("fischer.xml", 6, "P(1).request --> P(1).wait"),
];

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut thread_counts = vec![1, cores];
    thread_counts.dedup();
    for (file, size, formula) in SEARCHES {
        let path = format!("{}/../models/{file}", env!("CARGO_MANIFEST_DIR"));
        let mut model = Loader::new().set("N", size).load(path).unwrap();
        let queries = [model.query(formula).unwrap().query.unwrap()];
        let mut group = criterion.benchmark_group(format!("{file} N={size} {formula}"));
        for &threads in &thread_counts {
            let mut options = Options::default();
            options.threads = threads;
            options.reductions = Reductions::NONE;
            group.bench_function(BenchmarkId::new("threads", threads), |bencher| {
                bencher.iter(|| {
                    let outcomes = verify(model.network(), &queries, &options).unwrap();
                    let verdict = &outcomes[0].verdict;
                    assert!(matches!(
                        verdict,
                        Verdict::Satisfied | Verdict::NotSatisfied
                    ));
                });
            });
        }
    }
    criterion.final_summary();
}
