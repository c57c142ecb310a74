//! A name that looks like markup, a formula or a shell command stays text in all that is written.
//! `batch_files` has the CSV and JUnit of a batch, and `slurm` its script.
#![cfg(unix)]

use crate::report::page;
use crate::{Folder, SMALL};

/// Also a path, of a folder and a file.
const NAME: &str = r#"=1+1<script>alert(1)</script>"; rm '><img src=x onerror=alert(2)>"#;

/// The name as a title, a lane, a signal, an object, a guard and a note.
fn diagram() -> String {
    format!(
        "@startuml\ntitle {NAME}\n|{NAME}|\nstart\n:{NAME}; <<output>>\nnote right: {NAME}
        if ({NAME}) then ({NAME})\n:delete {NAME};\n:delete {NAME};\nendif\nstop\n@enduml\n"
    )
}

/// A page of each kind with the name wherever a user can put one.
pub fn pages() -> (Folder, Vec<String>) {
    let file = format!("{NAME}.xta");
    let model = SMALL.replace("x > 1 &&", &format!("x > 1 /* {NAME} */ &&"));
    let folder = Folder::with(&[(&file, &model), ("u.puml", &diagram())]);
    let query = format!("E<> P.b /* {NAME} */ && true");
    let arguments = shlex::try_join([&file, "-q", &query]).unwrap();
    let commands = [
        format!("verify {arguments}"),
        format!("batch {arguments}"),
        "crud u.puml".to_owned(),
        "timed u.puml --times".to_owned(),
        "conform --spec u.puml --impl u.puml".to_owned(),
    ];
    let pages = commands.iter().enumerate().map(|(index, command)| {
        folder.write(&format!("{index}.html"), page(&folder, command));
        format!("{index}.html")
    });
    let pages = pages.collect();
    (folder, pages)
}

#[test]
fn names_stay_text_in_every_page() {
    let (folder, pages) = pages();
    for name in pages {
        let html = folder.read(&name);
        assert!(html.contains("=1+1&lt;script&gt;alert(1)"), "{name}");
        for markup in ["<script>alert", "<img", "\"; rm", "rm '>"] {
            assert!(!html.contains(markup), "{markup} in {name}");
        }
    }
}

#[test]
fn names_stay_text_in_every_export() {
    let folder = Folder::with(&[("u.puml", &diagram())]);
    for method in ["crud", "timed"] {
        (folder.run(&format!("translate {method} u.puml -o out.xml"))).exits(0);
        let xml = folder.read("out.xml");
        assert!(xml.contains("=1+1&lt;script&gt;alert(1)"), "{xml}");
        assert!(!xml.contains("<script") && !xml.contains("<img"), "{xml}");
        let ran = folder.run("check out.xml").exits(0);
        assert_eq!(ran.stderr, "");
    }
}

#[test]
fn an_export_renames_what_uppaal_reserves_or_what_would_clash() {
    let branch = |name| format!(":{name};\n:Job step;\n:read {name};\n");
    let forks = ["rate", "X", "Pmax", "select", "int8_t", "abs"].map(branch);
    let text = |title| {
        let forks = forks.join("fork again\n");
        format!(
            "@startuml\ntitle {title}\nstart\n:Job step;\nfork\n{forks}end fork\nstop\n@enduml\n"
        )
    };
    let folder = Folder::with(&[("u.puml", &(text("X") + &text("Job")))]);
    for method in ["crud", "timed"] {
        (folder.run(&format!("translate {method} u.puml -o out.xml"))).exits(0);
        let xml = folder.read("out.xml");
        assert!(xml.contains(">X_</name>"), "{xml}");
        for word in ["rate", "X", "Pmax", "select", "int8_t", "abs"] {
            assert!(!xml.contains(&format!(">{word}</name>")), "{word} in {xml}");
        }
        assert_eq!(folder.run("check out.xml").exits(0).stderr, "");
    }
}
