//! Batches on a mock of Slurm's commands, for what a one-node cluster cannot show.
#![cfg(unix)]

use std::process::Child;

use serde_json::json;

use crate::{Folder, Ran, SMALL, interrupt, wait_until};

/// Notes the array's name and its script, which is the last argument.
const ACCEPT: &str = r#"for word; do case $word in --job-name=*) echo "${word#*=}" > name;; esac; done
echo "$word" > script"#;

const RUN_TASK: &str = r#"SLURM_ARRAY_TASK_ID=0 sh "$(cat script)""#;

/// Each command appends its arguments to a file of its name.
fn mock(sbatch: &str, squeue: &str) -> Folder {
    let folder = Folder::with(&[("m.xta", SMALL), ("bin/.keep", "")]);
    let commands = [
        ("scontrol", "echo 'MaxArraySize = 10'"),
        ("scancel", ""),
        ("sbatch", sbatch),
        ("squeue", squeue),
    ];
    for (name, body) in commands {
        let body = format!("echo \"$*\" >> {name}\n{body}");
        folder.script(&format!("bin/{name}"), &body);
    }
    folder
}

fn batch(folder: &Folder, options: &str) -> Child {
    let arguments = "batch m.xta -q 'E<> P.b' --slurm --results r.jsonl --format json";
    let mut command = folder.command(&format!("{arguments} {options}"));
    let path = format!("{}:/usr/bin:/bin", folder.path("bin").display());
    command.env("PATH", path).spawn().unwrap()
}

fn verdicts(batch: Child) -> serde_json::Value {
    Ran::from(batch.wait_with_output().unwrap()).column("rows", "verdict")
}

#[test]
fn the_chosen_cluster_is_asked_and_told_to_cancel() {
    let folder = mock(
        &format!("{ACCEPT}; echo '7;west'"),
        "echo $(cat name) 0 RUNNING",
    );
    let batch = batch(&folder, "--slurm-arg=-M --slurm-arg=east,west");
    wait_until(|| folder.path("squeue").exists());
    interrupt(batch).exits(3);
    let asked = "--clusters=east show config\n--clusters=west show config\n";
    assert_eq!(folder.read("scontrol"), asked);
    assert!(folder.read("squeue").starts_with("--clusters=west "));
    let cancelled = format!("--clusters=west --name={}", folder.read("name"));
    assert_eq!(folder.read("scancel"), cancelled);
}

#[test]
fn an_array_whose_acceptance_was_lost_is_waited_for_and_not_submitted_again() {
    let lost = "echo 'sbatch: error: Socket timed out on send/recv operation' >&2; exit 1";
    let squeue = format!(
        "case $(($(wc -l < squeue))) in
            1) echo 'slurm_load_jobs error: Unable to contact slurm controller' >&2; exit 1;;
            2) echo 'slurm_load_jobs error: Unable to contact slurm controller' >&2;;
            3) echo $(cat name) 0 RUNNING;;
            *) {RUN_TASK};;
        esac"
    );
    let folder = mock(&format!("{ACCEPT}; {lost}"), &squeue);
    assert_eq!(verdicts(batch(&folder, "")), json!(["satisfied"]));
    assert_eq!(folder.read("sbatch").lines().count(), 1);
}

#[test]
fn an_array_that_never_arrived_is_submitted_again() {
    let sbatch = format!("[ -e squeue ] || exit 1\n{ACCEPT}; {RUN_TASK}");
    let folder = mock(&sbatch, "[ $(($(wc -l < squeue))) -gt 1 ]");
    assert_eq!(verdicts(batch(&folder, "")), json!(["satisfied"]));
    assert_eq!(folder.read("sbatch").lines().count(), 2);
}
