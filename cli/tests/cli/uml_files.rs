//! UML files in `tazo check`.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::json;

use crate::{Folder, Ran};

const PLANTUML: &str =
    "@startuml\n!include style.puml\nstart\nif (due?) then\n:pay;\nendif\nstop\n@enduml\n";

const XMI: &str = r#"<uml:Activity xmlns:xmi="http://www.omg.org/XMI" name="Pay">
<node xmi:type="uml:InitialNode" xmi:id="i"/><node xmi:type="uml:OpaqueAction" xmi:id="a"/>
<edge source="i" target="a"/><edge source="a"/>
</uml:Activity>"#;

#[test]
fn diagrams_are_told_by_content_and_counted() {
    let folder = Folder::with(&[("a.txt", PLANTUML), ("b.xml", XMI), ("c.puml", XMI)]);
    (folder.run("check a.txt").exits(0))
        .prints("a.txt: 1 activity, 4 activity nodes, 5 activity edges, 1 action\n")
        .complains("a.txt:2:1: warning: included files");
    let ran = folder
        .run("check a.txt b.xml c.puml --format json")
        .exits(0);
    assert_eq!(ran.column("files", "activity_nodes"), json!([4, 2, 2]));
    assert_eq!(ran.column("files", "activity_edges"), json!([5, 2, 2]));
    assert_eq!(ran.column("files", "actions"), json!([1, 1, 1]));
}

#[test]
fn a_broken_diagram_is_bad_input() {
    let folder = Folder::with(&[("a.puml", &PLANTUML.replace("endif\n", ""))]);
    folder
        .run("check a.puml")
        .exits(2)
        .complains("a.puml:4:1: error: this is never closed");
}

#[test]
#[ignore = "needs UML_CENSUS, the path of a table of files and their counts"]
fn files_have_the_counts_of_their_census() {
    let census = PathBuf::from(std::env::var_os("UML_CENSUS").expect("UML_CENSUS is set"));
    let mut table = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .from_path(&census)
        .unwrap();
    let rows: Vec<HashMap<String, String>> = table.deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty());
    let folder = Folder::with(&[]);
    for row in rows {
        let file = census.with_file_name(&row["model"]);
        let output = folder.command("check --format json").arg(file).output();
        let document = Ran::from(output.unwrap()).exits(0).json();
        for field in ["activity_nodes", "activity_edges", "actions"] {
            let count = document["files"][0][field].to_string();
            assert!(
                row[field] == "-" || row[field] == count,
                "{count} {field} in {row:?}"
            );
        }
    }
}
