//! `tazo crud` and `tazo translate crud`.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Folder, Ran, example};

pub fn library() -> Folder {
    let folder = Folder::with(&[]);
    for name in [
        "library.puml",
        "faulty.puml",
        "extend.puml",
        "renew.puml",
        "renew.uml",
    ] {
        folder.write(name, example(&format!("library/{name}")));
    }
    folder
}

/// Each as `kind@line`.
fn findings(ran: &Ran) -> Vec<String> {
    let describe = |it: &Value| format!("{}@{}", it["kind"].as_str().unwrap(), it["line"]);
    ran.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

/// The rows of the table that a variable names, each with the path of its model.
fn rows(variable: &str) -> Vec<(PathBuf, HashMap<String, String>)> {
    let path = PathBuf::from(std::env::var_os(variable).expect(variable));
    let mut table = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .quoting(false)
        .from_path(&path)
        .unwrap();
    let rows: Vec<HashMap<String, String>> = table.deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty());
    rows.into_iter()
        .map(|row| (path.with_file_name(&row["model"]), row))
        .collect()
}

#[test]
fn the_library_passes_and_its_faulty_version_has_each_defect() {
    let folder = library();
    let ran = (folder.run("crud library.puml").exits(0))
        .prints("pass: 0 findings, 0 warnings in 6 use cases")
        .prints("Recognised as CRUD: 15 of 33 actions.");
    assert!(!ran.stdout.contains("no use case creates") && ran.stderr.is_empty());
    let ran = folder.run("crud faulty.puml --format json").exits(1);
    let expected = "postcondition@20 violation@35 violation@38 violation@53 violation@55 \
                    violation@69 violation@74 violation@76 stuck@90 unreachable@103";
    assert_eq!(findings(&ran).join(" "), expected);
    (folder.run("crud faulty.puml").exits(1))
        .prints("the read on line 33 may find nothing; guard it with `book is bound`")
        .prints("has no update; remove the action")
        .prints("a loop comes back to it")
        .prints("this path misses the create on line 53")
        .prints("in a parallel branch, may come first")
        .prints("note: Book is read, but no use case creates it");
}

#[test]
fn the_tutorial_is_what_tazo_prints() {
    let (folder, tutorial) = (library(), include_str!("../../../docs/crud-tutorial.md"));
    let diagram = folder.read("extend.puml");
    assert!(tutorial.contains(&diagram));
    assert!(tutorial.contains(&folder.run("crud extend.puml").exits(1).stdout));
    let explained = folder.run("crud extend.puml --explain").exits(1).stdout;
    assert!(tutorial.contains(explained.split("\n\n").next().unwrap()));
    let mend = tutorial.split("```plantuml\n").nth(2).unwrap();
    let mend = mend.split("```").next().unwrap();
    folder.write(
        "extend.puml",
        diagram.replace("if (Overdue?)", &format!("{mend}if (Overdue?)")),
    );
    folder.run("crud extend.puml").exits(0);
}

#[test]
fn the_json_says_how_each_action_and_guard_is_read() {
    let diagram =
        "@startuml\n:Find the book;\nif (Found?) then (yes)\n:Save and archive it;\nendif\n@enduml";
    let folder = Folder::with(&[("a.puml", diagram)]);
    let document = folder
        .run("crud a.puml --format json --explain")
        .exits(0)
        .json();
    let (action, guard) = (&document["actions"][1], &document["guards"][0]);
    assert_eq!(
        json!([
            action["reading"],
            action["object"],
            action["further"],
            action["guess"]
        ]),
        json!(["save", "book", [{"reading": "update", "object": "book"}], true])
    );
    assert_eq!(
        action["setting"],
        r#"actions."Save and archive it" = "none""#
    );
    assert_eq!(
        json!([guard["line"], guard["text"], guard["condition"]]),
        json!([3, "Found?", "book is bound"])
    );
}

#[test]
fn a_use_case_that_never_starts_is_no_pass() {
    let diagram = "@startuml\nstart\nnote right: pre: LoggedIn\n:update book;\n@enduml";
    let folder = Folder::with(&[("a.puml", diagram)]);
    (folder.run("crud a.puml").exits(3))
        .prints("1 of 1 action read as CRUD; 1 use case never started");
}

#[test]
fn plantuml_and_xmi_give_the_same_findings() {
    let folder = library();
    let [text, xmi] = ["renew.puml", "renew.uml"].map(|file| {
        let document = folder
            .run(&format!("crud {file} --format json"))
            .exits(1)
            .json();
        let words = |it: &Value| {
            json!([
                it["kind"],
                it["activity"],
                it["node"],
                it["edge"],
                it["event"],
                it["values"]
            ])
        };
        let findings = document["findings"].as_array().unwrap().iter();
        let steps = findings.flat_map(|it| {
            [it].into_iter()
                .chain(it["trace"]["steps"].as_array().unwrap())
        });
        (Vec::from_iter(steps.map(words)), document["matrix"].clone())
    });
    assert_eq!(text, xmi);
    assert_eq!(text.0[0][2], "update loan");
    folder.run("crud renew.uml").prints("(id _update)");
}

#[test]
fn the_export_fails_just_the_queries_of_the_findings() {
    let folder = library();
    folder
        .run("translate crud library.puml -o library.xml")
        .exits(0);
    folder.run("verify library.xml").exits(0);
    folder
        .run("translate crud faulty.puml -o faulty.xml")
        .exits(0);
    let xml = folder.read("faulty.xml");
    assert!(xml.contains("A[] not book.Error_U_U"));
    let verdicts = folder
        .run("verify faulty.xml --format json")
        .exits(1)
        .column("queries", "verdict");
    let queries = xml
        .split("<query>")
        .skip(1)
        .zip(verdicts.as_array().unwrap());
    let failed = queries
        .filter(|(_, verdict)| *verdict != "satisfied")
        .filter_map(|(query, _)| {
            let mut about = query.split_once("<comment>faulty.puml:")?.1.split(": ");
            let line = about.next()?;
            Some(format!("{}@{line}", about.next()?))
        });
    let mut found = BTreeSet::from_iter(findings(&folder.run("crud faulty.puml --format json")));
    // The rest of the dead stretch.
    found.extend(["unreachable@105", "unreachable@106"].map(String::from));
    assert_eq!(BTreeSet::from_iter(failed), found);
    (folder.run("translate crud renew.uml -o renew.uml").exits(2))
        .complains("is one of the inputs");
}

#[test]
fn without_a_known_verb_or_the_time_there_is_no_pass() {
    let folder = library();
    folder.write(
        "a.puml",
        "@startuml\n:Buch suchen;\n:Buch ändern;\n@enduml\n",
    );
    folder.write("words.toml", example("library/words.toml"));
    (folder.run("crud a.puml").exits(3))
        .prints("nothing to check")
        .prints("a.puml:3: Buch ändern");
    folder.run("crud a.puml --settings words.toml").exits(1);
    // The limit may be reached while the file is read, or later.
    let ran = folder.run("crud library.puml --time-limit 0").exits(3);
    assert!((ran.stdout + &ran.stderr).contains("time limit"));
    folder.write(
        "a.puml",
        "@startuml\n:get book;\nif (found?) then\n@enduml\n",
    );
    (folder.run("crud a.puml").exits(2)).complains("a.puml:3:1: error: this is never closed");
}

#[test]
#[ignore = "needs CRUD_FINDINGS, the path of a table of files and their findings"]
fn files_have_exactly_their_listed_findings() {
    for (file, row) in rows("CRUD_FINDINGS") {
        let ran = Ran::from(
            Folder::with(&[])
                .command("crud --format json")
                .arg(&file)
                .output()
                .unwrap(),
        );
        let expected = row["findings"].split(' ').filter(|&it| it != "none");
        assert_eq!(findings(&ran), Vec::from_iter(expected), "{file:?}");
        assert_eq!(ran.json()["doubts"], json!([]));
    }
}

/// A row labelled `either` is not scored, and `save` counts as a create or an update.
#[test]
#[ignore = "needs CRUD_ACTIONS, the path of a table of actions and their readings"]
fn labelled_actions_are_read_with_a_precision_and_a_recall_of_85_percent() {
    let (mut documents, mut right, mut read, mut labelled) = (HashMap::new(), 0, 0, 0);
    for (file, row) in rows("CRUD_ACTIONS")
        .into_iter()
        .filter(|it| it.1["reading"] != "either")
    {
        let document = documents.entry(file).or_insert_with_key(|file| {
            Ran::from(
                Folder::with(&[])
                    .command("crud --format json")
                    .arg(file)
                    .output()
                    .unwrap(),
            )
            .json()
        });
        let line: u64 = row["line"].parse().unwrap();
        let action = (document["actions"].as_array().unwrap().iter())
            .find(|it| it["line"] == line)
            .unwrap();
        let (event, label) = (&action["reading"], row["reading"].as_str());
        let object = action["object"].as_str().map(str::to_lowercase);
        let is_event = event == label || event == "save" && matches!(label, "create" | "update");
        right += usize::from(is_event && object.as_ref() == Some(&row["object"]));
        read += usize::from(object.is_some());
        labelled += usize::from(label != "none");
    }
    println!("{right} right, of {read} read and {labelled} labelled");
    assert!(right * 100 >= read.max(labelled) * 85);
}

#[test]
#[ignore = "needs UML_CENSUS, the path of a table of files"]
fn files_of_the_census_are_checked_to_the_end() {
    let folder = Folder::with(&[]);
    let run = |arguments, file: &PathBuf| {
        Ran::from(folder.command(arguments).arg(file).output().unwrap())
    };
    for (file, _) in rows("UML_CENSUS") {
        let ran = run(
            "crud --format json --time-limit 60 --memory-limit 2G",
            &file,
        );
        assert!(
            matches!(ran.code, Some(0 | 1 | 3)),
            "{file:?}: {}",
            ran.stderr
        );
        for doubt in ran.column("doubts", "message").as_array().unwrap() {
            let causes = ["is not supported", "several tokens", "no initial node"];
            assert!(
                causes.iter().any(|it| doubt.as_str().unwrap().contains(it)),
                "{doubt}"
            );
        }
        for arguments in ["translate crud -o out.xml", "prototype -o pages"] {
            assert!(
                matches!(run(arguments, &file).code, Some(0 | 3)),
                "{file:?}"
            );
        }
        folder.run("check out.xml").exits(0);
    }
}
