//! Batches against another tool, or its log.

use serde_json::json;

use crate::batch::saved;
use crate::{Folder, SMALL};

const XML_LOG: &str = "Verifying formula 1 at /nta/queries/query[2]/formula\r
 -- Formula is NOT satisfied.\r
 -- States stored : 9 states\r
";

const Q_LOG: &str = "Verifying formula 1 at /home/u/d/m.q:2
 -- Formula is satisfied.
Verifying formula 2 at /home/u/d/m.q:3
 -- Formula is NOT satisfied.
";

fn models() -> Folder {
    Folder::with(&[
        ("d/m.xta", SMALL),
        ("d/m.q", "// Two queries.\nE<> P.b\nE<> P.c\n"),
        ("d/s.xml", &saved("failure")),
    ])
}

#[test]
fn a_run_in_a_log_need_not_start_with_the_first_formula() {
    let queries = "E<> P.a\nE<> P.b\n";
    let folder = Folder::with(&[
        ("a.xta", SMALL),
        ("a.q", queries),
        ("b.xta", SMALL),
        ("b.q", queries),
    ]);
    let run =
        |name, not| format!("Verifying formula 2 at {name}.q:2\n -- Formula is {not}satisfied.\n");
    folder.write("all.log", run("a", "") + &run("b", "NOT "));
    let ran = folder.run("batch a.xta b.xta --reference-log all.log --format json");
    let results = json!(["unchecked", "match", "unchecked", "mismatch"]);
    assert_eq!(ran.column("rows", "result"), results);
}

#[test]
fn a_log_is_the_reference_whether_whole_or_one_for_each_model() {
    let folder = models();
    folder.write(
        "all.log",
        format!("{Q_LOG}+ verifyta -u d/s.xml\n{XML_LOG}"),
    );
    folder.write("logs/m.log", Q_LOG);
    folder.write("logs/s.xml.log", XML_LOG);
    for log in ["all.log", "logs"] {
        let ran = folder.run(&format!("batch d --reference-log {log} --format json"));
        let results = json!(["match", "match", "mismatch", "match"]);
        assert_eq!(ran.column("rows", "result"), results);
        assert_eq!(ran.exits(1).column("rows", "reference")[2]["stored"], 9);
    }
}

#[test]
fn patterns_find_query_files_and_logs_and_each_row_says_where_its_query_is_from() {
    let folder = models();
    folder.write("d/m-asked.txt", "E<> P.b\nE<> n == 5\n");
    folder.write("out/m/run.txt", Q_LOG.replace("m.q", "first name.q"));
    let batch =
        "batch d --query-file '{dir}/{name}-asked.txt' --reference-log 'out/{name}/run.txt'";
    let ran = folder.run(&format!("{batch} --format json"));
    assert_eq!(ran.column("rows", "formula")[1], "E<> n == 5");
    assert_eq!(ran.column("rows", "evidence")[1], "verifyta");
    assert_eq!(ran.column("rows", "result")[1], "match");
    let sources = json!(["m-asked.txt", "m-asked.txt", "s.xml", "s.xml"]);
    assert_eq!(ran.column("rows", "query_source"), sources);
    ran.complains("--query-file finds no file for 1 model; the first would be d/s-asked.txt");
    (folder.run(batch).prints("m.xta  m-asked.txt\n")).prints("s.xml  itself\n");
    let ran = folder.run("batch d --query-file '{name}.q'").exits(2);
    ran.complains("no file for 2 models");
}

#[test]
fn a_query_file_of_another_name_counts_unless_it_is_clearly_another_file() {
    let folder = models();
    let renamed = Q_LOG.replace("m.q", "old.q");
    let opposite = renamed.replace(" is satisfied", " is NOT satisfied");
    let third = "Verifying formula 3 at old.q:4\n -- Formula is satisfied.\n";
    for (log, results) in [
        (renamed.clone(), Some(json!(["match", "match"]))),
        (
            format!("{Q_LOG}{opposite}"),
            Some(json!(["match", "match"])),
        ),
        (format!("{renamed}{third}"), None),
        (renamed.clone() + &Q_LOG.replace("m.q", "older.q"), None),
    ] {
        folder.write("logs/m.log", &log);
        let ran = folder.run("batch d/m.xta --reference-log logs --format json");
        match results {
            Some(results) => assert_eq!(ran.column("rows", "result"), results, "{log}"),
            None => drop(ran.exits(2).complains("no result in --reference-log")),
        }
    }
    folder.write("m.log", renamed);
    let ran = folder.run("batch d --reference-log m.log --format json");
    assert_eq!(ran.column("rows", "evidence")[0], "verifyta");
}

#[test]
fn a_log_that_fits_no_model_is_refused() {
    let folder = models();
    folder.write("other.log", XML_LOG);
    let ran = folder.run("batch d --reference-log other.log").exits(2);
    ran.complains("no result in --reference-log");
    let ran = folder.run("batch d --reference ./absent").exits(2);
    ran.complains("absent");
}

#[cfg(unix)]
mod programs {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_verifyta_is_run_on_each_row() {
        let folder = models();
        symlink(crate::tazo(), folder.path("verifyta")).unwrap();
        let ran = folder.run("batch d/m.xta --reference ./verifyta --format json");
        assert_eq!(ran.column("rows", "matches"), json!([true, true]));
        let reference = &ran.exits(0).column("rows", "reference")[1];
        assert_eq!(reference["verdict"], "not-satisfied");
        assert_eq!(reference["stored"], 2);
    }

    #[test]
    fn a_tck_reach_is_asked_for_labels() {
        let folder = Folder::with(&[("f.tck", &crate::example("fischer.tck"))]);
        let body = "echo \"$1 $2 $3 $4\" > asked; echo REACHABLE true; echo STORED_STATES 71";
        folder.script("tck-reach", body);
        let queries = "-q 'E<> critical1 && P2.critical' -q 'E<> owner == 1'";
        let ran = folder.run(&format!("batch f.tck {queries} --reference ./tck-reach"));
        (ran.exits(1).prints("expected satisfied (tck-reach)")).prints("1 mismatch, 1 unchecked");
        let asked = "-a covreach -l critical1,P2.critical\n";
        assert_eq!(folder.read("asked"), asked);
    }

    #[test]
    fn a_reference_that_hangs_or_fails_costs_only_its_own_cells() {
        let folder = models();
        folder.script("hangs", "sleep 600 & wait");
        folder.script("fails", "echo no licence >&2; exit 1");
        for (program, reason) in [("hangs", "time limit"), ("fails", "no licence")] {
            let options = format!(
                "--reference ./{program} --time-limit {} --format json",
                crate::AMPLE
            );
            let ran = folder.run(&format!("batch d/m.xta {options}")).exits(0);
            let reference = &ran.column("rows", "reference")[0];
            assert!(reference["reason"].as_str().unwrap().contains(reason));
        }
        let ran = folder.run("batch d/m.xta --reference ./fails");
        ran.prints("verifyta gave no verdict on 2 rows");
    }
}
