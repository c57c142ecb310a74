//! What `--report` writes. The `browser` tests use the pages.

use crate::{Folder, SMALL, example};

/// Makes a page, whatever the verdicts.
pub fn page(folder: &Folder, command: &str) -> String {
    let ran = folder.run(&format!("{command} --report page.html"));
    assert!(
        matches!(ran.code, Some(0 | 1)),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
    folder.read("page.html")
}

#[test]
fn a_process_is_drawn_where_its_author_put_it() {
    let folder = Folder::with(&[("m.xml", &example("train-gate.xml"))]);
    let html = page(&folder, "verify m.xml -q 'E<> Train(0).Near'");
    // `Crossing` is at (340, 170), its name at (364, 153), and a nail at (340, 0).
    for drawn in [
        r#"d="M327.0,170.0A13.0"#,
        r#"<text x="364" y="166" class="name">Crossing<"#,
        "Q340.0,0.0 ",
    ] {
        assert_eq!(html.matches(drawn).count(), 4, "{drawn}");
    }
    assert!(!html.contains("http:") && !html.contains("https:"));
}

#[test]
fn a_large_model_shows_the_processes_that_move_and_the_end_of_the_trace() {
    let model = "int n;
        process P(const int[1, 100] i) {
            state s; init s; trans s -> s { guard i == 99 && n < 600; assign n++; };
        }
        system P;";
    let html = page(
        &Folder::with(&[("m.xta", model)]),
        "verify m.xta -q 'E<> n == 600'",
    );
    assert!(html.contains("<figcaption>P(99)<") && html.contains("52 more processes"));
    assert!(html.contains("<th>600</th>") && html.contains("100 earlier steps"));
    assert!(!html.contains("<th>99</th>"));
}

#[test]
fn a_sweep_draws_each_model_that_has_a_trace() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    let html = page(&folder, "verify m.xta --set N=1..3 -q 'E<> n == 3'");
    assert!(html.contains("P [N=1]") && !html.contains("P [N=2]"));
    assert!(html.contains(r#"data-scene="1" data-culprit="" aria-controls="run3""#));
}

#[test]
fn a_bad_path_is_refused_before_the_work_and_bad_input_keeps_the_old_page() {
    let folder = Folder::with(&[("m.xta", SMALL), ("bad.xta", "?"), ("old.html", "old")]);
    for command in ["verify m.xta -q 'E<> P.b'", "batch m.xta -q 'E<> P.b'"] {
        for (path, message) in [
            ("absent/r.html", "cannot write absent/r.html"),
            ("m.xta", ".html"),
        ] {
            let ran = folder.run(&format!("{command} --report {path}"));
            assert_eq!(ran.exits(2).complains(message).stdout, "");
        }
    }
    for name in ["old.html", "new.html"] {
        folder
            .run(&format!("verify bad.xta --report {name}"))
            .exits(2);
    }
    assert_eq!(folder.read("old.html"), "old");
    assert!(!folder.path("new.html").exists());
}
