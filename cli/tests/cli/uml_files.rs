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

/// An order is updated after it is deleted. The last arrow ends at `LAST`.
const DRAWING: &str = r#"<mxfile><diagram name="Cancel &lt;i&gt;"><mxGraphModel><root>
<mxCell id="s" style="shape=startState" vertex="1"><mxGeometry x="35" width="30" height="30"/></mxCell>
<mxCell id="c" value="Create order" vertex="1"><mxGeometry y="100" width="100" height="50"/></mxCell>
<mxCell id="d" value="Delete order" vertex="1"><mxGeometry y="200" width="100" height="50"/></mxCell>
<mxCell id="u" value="Update order" vertex="1"><mxGeometry x="500" y="200" width="100" height="50"/></mxCell>
<mxCell id="1" edge="1" source="s" target="c"/><mxCell id="2" edge="1" source="c" target="d"/>
<mxCell id="3" edge="1" source="d"><mxGeometry><mxPoint x="LAST" y="225" as="targetPoint"/></mxGeometry></mxCell>
</root></mxGraphModel></diagram></mxfile>"#;

#[test]
fn a_finding_in_a_drawing_names_its_page_and_its_report_keeps_the_layout() {
    let folder = Folder::with(&[("a.xml", &DRAWING.replace("LAST", "495"))]);
    (folder.run("check a.xml").exits(0)).prints("1 activity, 4 activity nodes, 3 activity edges");
    folder.run("timed a.xml").exits(0);
    (folder.run("crud a.xml --report page.html").exits(1))
        .prints("a.xml: page \"Cancel <i>\", element 4: violation: ")
        .prints("on page \"Cancel <i>\", element 3")
        .prints("(id u)");
    let finding = &folder.run("crud a.xml --format json").json()["findings"][0];
    assert_eq!([&finding["page"], &finding["id"]], ["Cancel <i>", "u"]);
    let html = folder.read("page.html");
    // The box is at (500, 200) with round corners, and is drawn a fifth larger.
    assert!(html.contains("M612.0,240.0h96.0") && !html.contains("Cancel <i>"));
}

#[test]
fn a_loose_arrow_is_no_pass() {
    let folder = Folder::with(&[("a.drawio", &DRAWING.replace("LAST", "300"))]);
    for command in ["crud", "timed"] {
        (folder.run(&format!("{command} a.drawio")).exits(3))
            .complains("the arrow from `Delete order` ends on no shape");
    }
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
