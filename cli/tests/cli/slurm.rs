//! Batches on a real, one-node Slurm. Its daemons trust anyone, so they run only in a network
//! namespace that has nothing but the loopback interface:
//!
//! ```sh
//! unshare --net cargo test --offline --test cli -- --ignored --test-threads=1 slurm::
//! ```
#![cfg(target_os = "linux")]

use std::fs::File;
use std::process::{Child, Command};

use serde_json::json;

use crate::batch::{manifest, saved};
use crate::checkpoints::files;
use crate::{AMPLE, Folder, Ran, SMALL, slow, use_only_loopback, wait_until};

const CONFIG: &str = "ClusterName=test
SlurmctldHost=HOST(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=DIR/state
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/slurmd.pid
MaxArraySize=3
NodeName=node NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=main Nodes=node Default=YES
";

const LIMITS: &str = "--memory-limit 1G --time-limit 200 --format json";

struct Cluster {
    home: Folder,
    daemons: Vec<Child>,
}

impl Cluster {
    fn start() -> Self {
        use_only_loopback();
        let home = Folder::with(&[("cgroup.conf", "CgroupPlugin=cgroup/v1\n")]);
        let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
        let config = CONFIG.replace("HOST", host.trim().split('.').next().unwrap());
        let config = config.replace("DIR", home.0.path().to_str().unwrap());
        home.write("slurm.conf", config);
        let daemons = Vec::new();
        let mut cluster = Self { home, daemons };
        for daemon in ["/usr/sbin/slurmctld -D", "/usr/sbin/slurmd -D -N node"] {
            let name = format!("{}.log", cluster.daemons.len());
            let log = File::create(cluster.home.path(&name)).unwrap();
            let daemon = cluster.command(daemon).stderr(log).spawn().unwrap();
            cluster.daemons.push(daemon);
        }
        wait_until(|| cluster.ask("sinfo --noheader --format=%T").trim() == "idle");
        cluster
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words);
        command.env("SLURM_CONF", self.home.path("slurm.conf"));
        command
    }

    fn ask(&self, line: &str) -> String {
        Ran::from(self.command(line).output().unwrap()).stdout
    }

    fn batch(&self, folder: &Folder, arguments: &str) -> Child {
        let mut command = folder.command(&format!("batch {arguments} --slurm {LIMITS}"));
        command.env("SLURM_CONF", self.home.path("slurm.conf"));
        command.spawn().unwrap()
    }

    /// The ids of the running tasks, once there are this many.
    fn running(&self, count: usize) -> Vec<String> {
        let mut ids = Vec::new();
        wait_until(|| {
            let listing = self.ask("squeue --noheader --array --states=R --sort=i --format=%i");
            ids = listing.lines().map(String::from).collect();
            ids.len() == count
        });
        ids
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}{}", self.home.read("0.log"), self.home.read("1.log"));
            self.ask("scancel --user=root");
        }
        for daemon in &mut self.daemons {
            let _ = daemon.kill().and_then(|()| daemon.wait());
        }
    }
}

fn finish(batch: Child) -> Ran {
    batch.wait_with_output().unwrap().into()
}

#[test]
#[ignore = "needs Slurm, root and a network namespace"]
fn rows_are_the_same_as_locally() {
    let odd = "it's \"; rm $HOME `x` %j.xta";
    let rows = [
        [odd, "E<> P.b", "satisfied"],
        [odd, "E<> P.c", "satisfied"],
        ["bad.xta", "E<> true", ""],
    ];
    let folder = Folder::with(&[
        (&format!("d/{odd}"), SMALL),
        ("d/bad.xta", "?"),
        ("d/expected.tsv", &manifest(&rows)),
    ]);
    (0..5).for_each(|i| folder.write(&format!("d/{i}.xml"), saved("failure")));
    let cluster = Cluster::start();
    let remote = finish(cluster.batch(&folder, "d --results \"a b'%a.jsonl\"")).exits(2);
    let local = folder.run(&format!("batch d --threads 1 {LIMITS}"));
    for field in "model formula verdict reason expected matches stored".split(' ') {
        assert_eq!(remote.column("rows", field), local.column("rows", field));
    }
    assert_eq!(remote.column("rows", "model").as_array().unwrap().len(), 13);
    // Seven jobs, in arrays of at most three.
    assert_eq!(remote.stderr.matches("submitted").count(), 3);
    assert!(!folder.path("a b'%a.jsonl.slurm").exists());

    // A relative directory is taken from where tazo runs.
    let elsewhere = "--slurm-arg=--chdir=d --slurm-arg=--mem-per-cpu=1200M --results r.jsonl";
    let ran = finish(cluster.batch(&folder, &format!("d/0.xml {elsewhere}"))).exits(0);
    assert_eq!(ran.column("rows", "result"), json!(["match", "match"]));

    let refused = cluster.batch(&folder, "d --slurm-arg=--partition=absent");
    finish(refused).exits(2).complains("partition");
}

#[test]
#[ignore = "needs Slurm, root and a network namespace"]
fn a_cancelled_or_killed_task_costs_its_row_and_a_killed_batch_finds_its_tasks() {
    let folder = Folder::with(&[
        ("d/a.xta", SMALL),
        ("d/b.xta", &slow()),
        ("d/c.xta", &slow()),
    ]);
    let cluster = Cluster::start();
    let arguments = "d -q 'E<> false' --results r.jsonl";
    let mut first = cluster.batch(&folder, arguments);
    wait_until(|| folder.read("r.jsonl").lines().count() == 2);
    first.kill().unwrap();
    first.wait().unwrap();

    let ids = cluster.running(2);
    let second = cluster.batch(&folder, arguments);
    // Tasks that end before the batch is back are simply submitted again.
    std::thread::sleep(std::time::Duration::from_secs(2));
    cluster.ask(&format!("scancel {}", ids[0]));
    cluster.ask(&format!("scancel --batch --signal=KILL {}", ids[1]));
    let ran = finish(second).exits(3);
    assert!(!ran.stderr.contains("submitted"), "{}", ran.stderr);
    assert_eq!(ran.column("rows", "resumed"), json!([true, false, false]));
    let reasons = ran.column("rows", "reason");
    for row in [1, 2] {
        let reason = reasons[row].as_str().unwrap();
        assert!(reason.starts_with("its Slurm task ended as"), "{reason}");
    }

    // The same command redoes those two, and Ctrl-C takes them off the cluster.
    let third = cluster.batch(&folder, arguments);
    cluster.running(2);
    crate::interrupt(third).exits(3).complains("2 tasks");
    cluster.running(0);
}

#[test]
#[ignore = "needs Slurm, root and a network namespace"]
fn a_task_that_slurm_ends_leaves_a_checkpoint_to_go_on_from() {
    let (folder, cluster) = (Folder::with(&[("m.xta", &slow())]), Cluster::start());
    let arguments = "m.xta -q 'E<> false' --checkpoint c";
    let first = cluster.batch(&folder, arguments);
    let task = cluster.running(1).remove(0);
    wait_until(|| !files(&folder.path("c"), "checkpoint").is_empty());
    // As at its time limit, Slurm sends SIGTERM to all the task's processes.
    cluster.ask(&format!("scancel {task}"));
    finish(first).exits(3);
    let ran = folder.run(&format!(
        "batch {arguments} --time-limit {AMPLE} --format json"
    ));
    assert!(ran.exits(3).column("rows", "seconds")[0].as_f64() > Some(f64::from(AMPLE) + 0.5));
}
