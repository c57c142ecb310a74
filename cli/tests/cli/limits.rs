//! Inputs at and past the limits, with a gigabyte of address space.
#![cfg(target_os = "linux")]

use std::io::{Cursor, Write};
use std::process::Command;

use crate::{Folder, Ran, tazo};

fn capped(command: &str, name: &str, contents: impl AsRef<[u8]>) -> Ran {
    let folder = Folder::with(&[]);
    folder.write(name, contents);
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 1048576 && exec \"$@\"", "sh", &tazo()]);
    shell.args(shlex::split(command).unwrap()).arg(name);
    let output = shell.current_dir(folder.path("")).output();
    output.unwrap().into()
}

fn guarded(declarations: &str, guard: &str) -> String {
    let process = format!("state a, b; init a; trans a -> b {{ guard {guard}; }};");
    format!("{declarations} process P() {{ {process} }} system P;")
}

fn processes(count: u32) -> String {
    format!(
        "process P(const int[1, {count}] i) {{ clock x; state a {{ x <= i }}; init a; }} system P;"
    )
}

#[test]
fn a_model_past_a_limit_is_refused_by_name() {
    let brackets = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    let entity = |i| format!("<!ENTITY e{} '{}'>", i + 1, format!("&e{i};").repeat(10));
    let entities: String = (0..10).map(entity).collect();
    let bomb =
        format!("<!DOCTYPE nta [<!ENTITY e0 'ha'>{entities}]><nta><system>&e10;</system></nta>");
    for (name, text, limit) in [
        ("m.xta", guarded("", &brackets), "limit of 400 levels"),
        (
            "m.xta",
            guarded("int a[2000000000];", "1"),
            "limit of 2000000 variables",
        ),
        (
            "m.xta",
            processes(1_000_000_000),
            "limit of 16000 processes",
        ),
        ("m.xml", bomb, "limit of 0 XML entities"),
    ] {
        capped("verify", name, text).exits(2).complains(limit);
    }
}

#[test]
fn a_zip_bomb_is_refused() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    zip.start_file("0.mdxml", options).unwrap();
    zip.write_all(&vec![b' '; 8 << 20]).unwrap();
    for copy in 1..200 {
        zip.deep_copy_file("0.mdxml", &format!("{copy}.mdxml"))
            .unwrap();
    }
    let ran = capped("check", "m.mdzip", zip.finish().unwrap().into_inner());
    ran.exits(2).complains("limit of 67108864 bytes unzipped");
}

#[test]
fn a_long_guard_and_many_processes_load() {
    let conjuncts: Vec<_> = (1..=5000).map(|i| format!("n < {i} && x < {i}")).collect();
    let model = guarded("int n; clock x;", &conjuncts.join(" && "));
    capped("verify -q 'E<> P.b'", "m.xta", model).exits(0);
    let ran = capped("check", "m.xta", processes(2000));
    ran.exits(0).prints("2,000 processes");
}
