//! End-to-end tests: each runs the binary in a folder of its own.

mod arithmetic;
mod batch;
mod batch_files;
mod browser;
mod certificates;
mod checkpoints;
mod conform;
mod conform_channels;
mod conform_data;
mod conform_parts;
mod conform_suites;
mod conform_timing;
mod crud;
mod limits;
mod mpi;
mod names;
mod outputs;
mod phases;
mod prototype;
mod pyuppaal;
mod reference;
mod released;
mod report;
mod report_conform;
mod resume;
mod signals;
mod simulate;
mod skipped;
mod slurm;
mod slurm_faults;
mod start;
mod store;
mod timed;
mod traces;
mod turns;
mod tutorial;
mod uml_files;
mod verify;
mod verifyta;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

/// The command under test: the binary, or the one that `TAZO_COMMAND` names by its absolute path,
/// such as that of the Python package.
fn tazo() -> String {
    std::env::var("TAZO_COMMAND").unwrap_or(env!("CARGO_BIN_EXE_tazo").to_owned())
}

/// `P` reaches `b` strictly between times 1 and 2, and sets `n` to `N`. It never reaches `c`.
const SMALL: &str = "const int N = 1;
int n;
process P() {
    clock x;
    state a, b, c;
    init a;
    trans a -> b { guard x > 1 && x < 2; assign n = N; };
}
system P;
";

/// The second `delete book` is a violation, and so is `update member` after a failed search.
const USE_CASE: &str = "@startuml
title Withdraw
|User|
start
:choose;
|System|
:create book;
if (lent?) then (yes)
  :get member;
  :update member;
else (no)
  :delete book;
  :delete book;
endif
stop
@enduml
";

/// No machine explores all of this, and it fills memory fast.
const HUGE: &str = "int[0, 9999] a[40];
process P() {
    state s;
    init s;
    trans s -> s { select i : int[0, 39]; assign a[i] = (a[i] * 7 + i + 1) % 10000; };
}
system P;
";

/// A time limit, in seconds, that leaves room for a trivial query even on a busy machine.
const AMPLE: u32 = 3;

/// As [`HUGE`], but so slow that it needs little memory.
fn slow() -> String {
    let spin =
        "bool spin(int k) { for (i : int[0, 30000]) k = (k + 1) % 7; return k >= 0; }\nprocess";
    (HUGE.replace("process", spin)).replace("assign", "guard spin(a[i]); assign")
}

/// A temporary folder, which is also where tazo runs.
struct Folder(tempfile::TempDir);

/// How a command ended.
struct Ran {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Writes a shell script that can be run.
    #[cfg(unix)]
    fn script(&self, name: &str, body: &str) {
        // Through a process of its own: a file that another test's child still holds open for
        // writing cannot be run.
        self.write("script-text", format!("#!/bin/sh\n{body}\n"));
        let mut install = Command::new("install");
        install.args([self.path("script-text"), self.path(name)]);
        assert!(install.status().unwrap().success());
    }

    /// Empty if there is no such file.
    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The arguments are split as a shell would split them.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(tazo());
        command.current_dir(self.0.path());
        command.args(shlex::split(arguments).unwrap());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "{text} in\n{}", self.stdout);
        self
    }

    #[track_caller]
    fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{text} in\n{}", self.stderr);
        self
    }

    #[track_caller]
    fn json(&self) -> Value {
        let document: Value = serde_json::from_str(&self.stdout).expect(&self.stdout);
        assert_eq!(document["schema"], 1);
        document
    }

    /// One field of each element of a list in the JSON document.
    #[track_caller]
    fn column(&self, list: &str, field: &str) -> Value {
        let document = self.json();
        let elements = document[list].as_array().expect(&self.stdout).iter();
        elements.map(|element| element[field].clone()).collect()
    }
}

/// The text of a file in `models/`.
fn example(name: &str) -> String {
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("../models");
    fs::read_to_string(models.join(name)).unwrap()
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed().as_secs() < 120, "it never happened");
        thread::sleep(Duration::from_millis(2));
    }
}

/// Brings up the loopback interface, and fails unless that is the only one.
#[cfg(target_os = "linux")]
fn use_only_loopback() {
    let routes = Command::new("ip").args(["-brief", "address"]).output();
    let interfaces = Ran::from(routes.unwrap()).exits(0).stdout;
    let isolated = |line: &str| line.starts_with("lo ") || line.contains(" DOWN");
    assert!(interfaces.lines().all(isolated), "run under unshare --net");
    // Slurm resolves no address while 127.0.0.1 is the only one.
    for arguments in ["link set lo up", "address replace 127.0.0.2/8 dev lo"] {
        let output = Command::new("ip").args(arguments.split(' ')).output();
        Ran::from(output.unwrap()).exits(0);
    }
}

/// Presses Ctrl-C.
#[cfg(unix)]
fn interrupt(child: Child) -> Ran {
    send(&child, nix::sys::signal::Signal::SIGINT);
    child.wait_with_output().unwrap().into()
}

#[cfg(unix)]
fn send(child: &Child, signal: nix::sys::signal::Signal) {
    let pid = nix::unistd::Pid::from_raw(child.id().try_into().unwrap());
    nix::sys::signal::kill(pid, signal).unwrap();
}
