//! A name that looks like markup, a formula or a shell command stays text in all that is written.
//! `batch_files` has the CSV and JUnit of a batch, and `slurm` its script.
#![cfg(unix)]

use crate::report::page;
use crate::{Folder, SMALL};

/// Also a path, of a folder and a file.
const NAME: &str = r#"=1+1<script>alert(1)</script>"; rm '><img src=x onerror=alert(2)>"#;

/// A page of each kind with the name wherever a user can put one.
pub fn pages() -> (Folder, Vec<String>) {
    let file = format!("{NAME}.xta");
    let model = SMALL.replace("x > 1 &&", &format!("x > 1 /* {NAME} */ &&"));
    let folder = Folder::with(&[(&file, &model)]);
    let query = format!("E<> P.b /* {NAME} */ && true");
    let arguments = shlex::try_join([&file, "-q", &query]).unwrap();
    let commands = [format!("verify {arguments}"), format!("batch {arguments}")];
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
