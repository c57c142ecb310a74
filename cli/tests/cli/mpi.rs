//! `verify --mpi`, on a real Open MPI. Its daemons trust anyone, so they run only in a network
//! namespace that has nothing but the loopback interface:
//!
//! ```sh
//! MPI_CORPUS=$PWD/../shared/corpus unshare --net \
//!     cargo test --offline --workspace --features mpi --test cli -- --ignored --test-threads=1 mpi::
//! ```
//!
//! In place of `--features mpi`, `TAZO_COMMAND` may name a build that has it.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::checkpoints::{files, saved};
use crate::store::{ALL_DONE, WIDE, findings};
use crate::{AMPLE, Folder, HUGE, Ran, SMALL, example, slow, tazo, use_only_loopback, wait_until};

/// Runs a line of shell on each of so many ranks. It may use `$rank` and `$tazo`.
fn start(folder: &Folder, ranks: usize, line: &str) -> Child {
    use_only_loopback();
    let script = format!("rank=$OMPI_COMM_WORLD_RANK; echo $$ > pid$rank; exec {line}");
    let mut mpirun = Command::new("mpirun");
    let options = "--allow-run-as-root --oversubscribe --bind-to none --quiet --timeout 300 \
        --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader --mca odls_base_sigkill_timeout 0";
    mpirun.args(options.split_whitespace());
    mpirun.args(["-n", &ranks.to_string(), "sh", "-c", &script]);
    mpirun.env("tazo", tazo()).current_dir(folder.path(""));
    mpirun.stdout(Stdio::piped()).stderr(Stdio::piped());
    mpirun.stdin(Stdio::null()).spawn().unwrap()
}

fn verify(folder: &Folder, ranks: usize, arguments: &str) -> Child {
    start(
        folder,
        ranks,
        &format!("\"$tazo\" verify --mpi {arguments}"),
    )
}

fn ended(job: Child) -> Ran {
    job.wait_with_output().unwrap().into()
}

fn signal(folder: &Folder, rank: usize, signal: Signal) {
    let pid = folder.read(&format!("pid{rank}")).trim().parse().unwrap();
    kill(Pid::from_raw(pid), signal).unwrap();
}

#[test]
#[ignore = "needs Open MPI, and a network namespace"]
fn rank_0_reports_as_one_process_would_and_says_what_was_spread() {
    let folder = Folder::with(&[("m.xta", WIDE), ("f.xml", &example("fischer.xml"))]);
    let queries = format!("-q 'E<> {ALL_DONE}' -q 'A<> {ALL_DONE}' -q 'sup: n[0] + n[1]'");
    let arguments =
        format!("m.xta {queries} --set TOP=7,9 --reduce none --trace shortest --format json");
    let (alone, spread) = (
        folder.run(&format!("verify {arguments}")).exits(0),
        ended(verify(&folder, 3, &format!("{arguments} --threads 2"))).exits(0),
    );
    for field in ["verdict", "values", "stored"] {
        assert_eq!(
            spread.column("queries", field),
            alone.column("queries", field)
        );
    }
    let steps = |ran: &Ran| {
        ran.column("queries", "trace")[3]["steps"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(steps(&spread), steps(&alone));
    let parts = spread.column("queries", "mpi");
    assert!(parts[0]["ranks"] == 3 && parts[0]["sent_bytes"].as_u64() > Some(0));
    assert_eq!(
        parts[1],
        json!({"ranks": 1, "reason": "a search for cycles cannot be spread"})
    );

    let arguments = "f.xml -q 'A[] not deadlock' -q 'A<> P(1).critical' --report r.html";
    let ran = ended(verify(&folder, 2, arguments)).exits(1);
    let ran = ran.prints("on 2 ranks: ").prints("on one rank: ");
    assert_eq!(ran.stdout.matches("2 queries").count(), 1);
    assert!(folder.read("r.html").contains("critical"));
}

#[test]
#[ignore = "needs Open MPI, and a network namespace"]
fn ranks_that_differ_refuse_to_start() {
    let other = SMALL.replace("x < 2", "x < 3");
    let folder = Folder::with(&[("m0.xta", SMALL), ("m1.xta", &other), ("only0.xta", SMALL)]);
    for (arguments, cause) in [
        ("m$rank.xta -q 'E<> P.b'", "rank 1 has another model"),
        ("m0.xta -q \"E<> n == $rank\"", "rank 1 has other queries"),
        ("m0.xta -q \"E<> P.${rank#0}b\"", "rank 1 has other queries"),
        (
            "m0.xta -q 'E<> P.b' --seed $rank",
            "rank 1 has other options",
        ),
        ("only$rank.xta -q 'E<> P.b'", "on rank 1: "),
    ] {
        let ran = ended(verify(&folder, 2, arguments))
            .exits(2)
            .complains(cause);
        assert_eq!(ran.stderr.matches("refuse to start").count(), 1);
    }
    folder.script(
        "longer",
        "cp \"$tazo\" t$1 && head -c $1 /dev/zero >> t$1 && exec ./t$1 verify --mpi m0.xta",
    );
    let ran = ended(start(&folder, 2, "./longer $rank"));
    ran.exits(2).complains("rank 1 runs tazo");
}

#[test]
#[ignore = "needs Open MPI, and a network namespace"]
fn a_limit_or_an_error_on_one_rank_ends_all_with_one_result() {
    let faulty = WIDE.replace("n[id] * 7 % 100", "n[id] * 9");
    let folder = Folder::with(&[
        ("m.xta", HUGE),
        ("slow.xta", &slow()),
        ("faulty.xta", &faulty),
    ]);
    let time = format!("slow.xta --time-limit $(({AMPLE} + 999 * (1 - rank)))");
    for (arguments, stop) in [
        (
            "m.xta --memory-limit $((150 + 9999 * (1 - rank)))M",
            "memory-limit",
        ),
        (&time, "time-limit"),
    ] {
        let arguments = format!("{arguments} -q 'E<> false' --threads 1 --format json");
        let ran = ended(verify(&folder, 2, &arguments)).exits(3);
        assert_eq!(ran.column("queries", "stopped"), json!([stop]));
    }
    let ran = ended(verify(&folder, 4, "faulty.xta -q 'E<> false' --threads 1")).exits(2);
    ran.prints("index 108 is outside 0..99")
        .prints("Trace to the error");
}

#[test]
#[ignore = "needs Open MPI, and a network namespace"]
fn a_signal_to_a_rank_ends_all_even_if_it_is_idle() {
    // No run can wait for ever, and the counter keeps any from closing a cycle.
    let model = (slow().replace("state s;", "clock x; state s { x <= 1 };"))
        .replace("assign", "assign k++, x = 0,");
    let model = format!("int[0, 999999999] k; {model}");
    for query in ["E<> false", "A<> k < 0"] {
        let folder = Folder::with(&[("m.xta", &model)]);
        let arguments = format!("m.xta -q '{query}' --threads 1 --checkpoint c --format json");
        let job = verify(&folder, 2, &arguments);
        wait_until(|| !saved(&folder).is_empty());
        signal(&folder, 1, Signal::SIGTERM);
        let ran = ended(job).exits(3);
        assert_eq!(ran.column("queries", "stopped"), json!(["interrupted"]));
    }
}

#[test]
#[ignore = "needs Open MPI, and a network namespace"]
fn a_job_that_has_lost_a_rank_goes_on_from_its_checkpoint() {
    let spin =
        "int spin() { int k; for (i : int[0, 9999]) k = (k + n[0]) % 7; return k; }\nprocess";
    let model = (WIDE.replace("process", spin)).replace("x >= 1;", "x >= 1 && spin() >= 0;");
    let folder = Folder::with(&[("m.xta", &model)]);
    let queries = format!("-q 'E<> {ALL_DONE}' -q 'sup: n[0] + n[1]'");
    let options = "--reduce none --trace some --threads 1 --format json";
    let mut runs = (24..).step_by(8).map(|top| {
        let arguments = format!("m.xta {queries} --set TOP={top} {options}");
        let uncut = ended(verify(&folder, 3, &arguments)).exits(0).json();
        (arguments, uncut)
    });
    // The first save comes after a second, and the search must outlast it in any build.
    let (arguments, uncut) = (runs.find(|it| it.1["seconds"].as_f64() > Some(6.0))).unwrap();

    let arguments = format!("{arguments} --checkpoint c");
    let job = verify(&folder, 3, &arguments);
    let is_own = |file: &PathBuf| file.parent().is_some_and(|it| it.ends_with("c"));
    wait_until(|| files(&folder.path("c"), "checkpoint").iter().any(is_own));
    signal(&folder, 2, Signal::SIGKILL);
    let lost = ended(job);
    assert!(
        lost.code != Some(0) && lost.stdout.is_empty(),
        "{}",
        lost.stdout
    );

    let before = saved(&folder);
    (ended(verify(&folder, 2, &arguments)).exits(2))
        .complains("its number of ranks is 3, and not 2");
    fs::rename(folder.path("c/rank-1"), folder.path("aside")).unwrap();
    ended(verify(&folder, 3, &arguments))
        .exits(2)
        .complains("it is missing");
    fs::rename(folder.path("aside"), folder.path("c/rank-1")).unwrap();
    assert_eq!(saved(&folder), before);

    let resumed = ended(verify(&folder, 3, &arguments)).exits(0).json();
    assert_eq!(findings(&resumed), findings(&uncut));
    let rounds = |document: &Value| document["queries"][0]["mpi"]["rounds"].as_u64();
    assert!(rounds(&resumed) < rounds(&uncut));
    assert!(saved(&folder).keys().all(is_own));
}

/// The rows of a table that is separated by tabs, each by the names of the columns.
fn rows(table: &Path) -> Vec<BTreeMap<String, String>> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(b'\t')
        .quoting(false)
        .flexible(true)
        .comment(Some(b'#'));
    let mut reader = builder.from_path(table).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

/// The models take turns on one to four ranks. `MPI_TURN`, from 0 to 3, shifts the turns.
#[test]
#[ignore = "needs Open MPI, a network namespace, and MPI_CORPUS, the path of the corpus"]
fn the_corpus_has_its_answers_on_one_to_four_ranks() {
    let corpus = PathBuf::from(std::env::var_os("MPI_CORPUS").expect("MPI_CORPUS is set"));
    let turn: usize = std::env::var("MPI_TURN").map_or(0, |it| it.parse().unwrap());
    let exceptions =
        rows(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../.ci/corpus-exceptions.tsv"));
    let mut models = BTreeMap::<PathBuf, Vec<_>>::new();
    for group in ["language", "random", "tchecker", "uppaal"].map(|it| corpus.join(it)) {
        for row in rows(&group.join("expected.tsv")) {
            let is_it =
                |it: &&BTreeMap<_, _>| ["model", "query"].iter().all(|&key| it[key] == row[key]);
            let expected = exceptions.iter().find(is_it).unwrap_or(&row)["expected"].clone();
            let is_spread = ["E<>", "A[]", "sup", "inf"]
                .iter()
                .any(|it| row["query"].starts_with(it));
            if is_spread && !expected.is_empty() {
                let queries = models.entry(group.join(&row["model"])).or_default();
                queries.push((row["query"].clone(), expected));
            }
        }
    }
    let (folder, mut checked, mut traces) = (Folder::with(&[]), 0, 0);
    for (index, (model, rows)) in models.iter().enumerate() {
        let queries = rows.iter().flat_map(|it| ["-q", &it.0]);
        let words = shlex::try_join(queries.chain(model.to_str())).unwrap();
        let (ranks, options) = (
            1 + (index + turn) % 4,
            "--threads 1 --trace some --format json",
        );
        let document = ended(verify(&folder, ranks, &format!("{words} {options}"))).json();
        assert_eq!(document["queries"].as_array().unwrap().len(), rows.len());
        for (answer, (query, expected)) in document["queries"].as_array().unwrap().iter().zip(rows)
        {
            let values = answer["values"].as_array().into_iter().flatten();
            let values = Vec::from_iter(values.filter_map(Value::as_str)).join(",");
            let is_right = answer["verdict"] == *expected || values == expected.replace(' ', "");
            assert!(is_right, "{model:?} on {ranks} ranks: {query}: {answer}");
            let witnessed = if query.starts_with("A[]") {
                "not-satisfied"
            } else {
                "satisfied"
            };
            assert!(
                expected != witnessed || !values.is_empty() || answer["trace"].is_object(),
                "{answer}"
            );
            traces += usize::from(answer["trace"].is_object());
            checked += 1;
        }
    }
    println!("{checked} rows, {traces} traces");
    assert!(traces > 0);
}
