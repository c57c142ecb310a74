//! What `--report` writes. The `browser` tests use the pages.

use serde_json::{Value, json};

use crate::batch::manifest;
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

/// Each text between two marks, with the references to characters resolved.
pub fn between(html: &str, before: &str, after: &str) -> Vec<String> {
    let texts = html
        .split(before)
        .skip(1)
        .map(|it| it.split(after).next().unwrap());
    (texts.map(|it| quick_xml::escape::unescape(it).unwrap().into_owned())).collect()
}

/// The JSON in each `data-NAME` attribute.
pub fn data(html: &str, name: &str) -> Vec<Value> {
    let texts = between(html, &format!(" data-{name}=\""), "\"");
    (texts.iter().map(|it| serde_json::from_str(it).unwrap())).collect()
}

/// Three models, a manifest and a log, and the batch's command. The last row is a mismatch.
pub fn mismatched_batch() -> (Folder, &'static str) {
    let rows = [
        ["m1499.xta", "E<> false", "not-satisfied"],
        ["m9.xta", "E<> false", "not-satisfied"],
        ["it's 3.xta", "E<> n == 3", "not-satisfied"],
    ];
    let (folder, mut log) = (
        Folder::with(&[("list.tsv", &manifest(&rows))]),
        String::new(),
    );
    for ([name, query, _], last) in rows.into_iter().zip([1499, 9, 3]) {
        // Each state has a choice, and so is stored.
        let edges = format!("s -> s {{ guard n < {last}; assign n++; }}, -> s {{ assign n = 0; }}");
        let model = format!("int n; process P() {{ state s; init s; trans {edges}; }} system P;");
        folder.write(name, model);
        folder.write(&name.replace("xta", "q"), query);
        log += &format!(
            "Verifying formula 1 at {}:1\n -- Formula is NOT satisfied.\n \
             -- CPU user time used : {last} ms\n -- Resident memory used : {} KiB\n",
            name.replace("xta", "q"),
            (6 << 20) / last
        );
    }
    folder.write("all.log", log);
    (
        folder,
        "batch list.tsv --reduce none --threads 1 --memory-limit 1G --reference-log all.log",
    )
}

/// The arguments of the first command that a batch's page gives to repeat a row.
pub fn repeating_command(html: &str) -> String {
    between(html, r#"<pre class="command">tazo "#, "</pre>").remove(0)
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
        assert_eq!(html.matches(drawn).count(), 1, "{drawn}");
    }
    let train = json!({"title": "Train(3)", "figure": 0});
    assert_eq!(data(&html, "drawings")[0][3], train);
    assert!(!html.contains("http:") && !html.contains("https:"));
}

#[test]
fn a_large_trace_is_whole_and_takes_room_only_for_its_changes() {
    let folder = Folder::with(&[("m.xta", &example("../benches/ring.xta"))]);
    let command = "verify m.xta --set N=100 -q 'E<> passes == STEPS' --set STEPS=";
    let [short, long] = [100, 1100].map(|steps| page(&folder, &format!("{command}{steps}")));
    let run = &data(&long, "run")[0];
    let count = |field: &str| run[field].as_array().unwrap().len();
    assert_eq!(
        ["lifelines", "entries", "steps"].map(count),
        [101, 203, 1101]
    );
    assert!(long.len() - short.len() < 1000 * 100, "{}", long.len());
}

#[test]
fn a_sweep_draws_each_model_that_has_a_trace() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    let html = page(&folder, "verify m.xta --set N=1..3 -q 'E<> n == 3'");
    assert_eq!(between(&html, " data-name=\"", "\""), ["N=1", "N=3"]);
    assert_eq!(data(&html, "scene"), [0, 0, 1]);
}

#[test]
fn each_page_tells_what_made_it() {
    let folder = crate::crud::library();
    folder.write("a b.xta", SMALL);
    folder.write("a b.q", "E<> P.b");
    folder.write("t.puml", example("coffee/machine.puml"));
    let commands = [
        (
            "verify 'a b.xta' --seed 7 --report p.html",
            "a b.xta, a b.q",
        ),
        ("batch 'a b.xta' --report p.html", "a b.xta, a b.q"),
        ("crud library.puml --report p.html", "library.puml"),
        ("timed t.puml --report p.html", "t.puml"),
        (
            "conform --spec t.puml --impl t.puml --report p.html",
            "t.puml",
        ),
        ("prototype library.puml -o out", "library.puml"),
    ];
    for (command, files) in commands {
        folder.run(command).exits(0);
        let html = folder.read(if command.ends_with("out") {
            "out/step-1.html"
        } else {
            "p.html"
        });
        let codes = |class| between(&html, &format!("<code class=\"{class}\">"), "<").join(", ");
        assert_eq!(
            (codes("command"), codes("file")),
            (format!("tazo {command}"), files.to_owned())
        );
        assert!(html.contains(concat!("tazo ", env!("CARGO_PKG_VERSION"), ", <time>")));
        humantime::parse_rfc3339(&between(&html, "<time>", "<")[0]).unwrap();
    }
}

#[test]
fn the_command_for_a_mismatch_repeats_it_with_the_options_of_the_batch() {
    let (folder, command) = mismatched_batch();
    let html = page(&folder, command);
    let repeated = repeating_command(&html);
    assert!(repeated.ends_with("--threads 1 --reduce none --memory-limit 1024M --trace some"));
    (folder.run(&repeated).exits(0)).prints("Witness (3 steps");
    assert!(html.contains(">Witness, 3 steps</a>"));

    folder.write("m.xta", SMALL);
    folder.write(
        "sweep.tsv",
        "model\tquery\texpected\tset\nm.xta\tE<> n == 3\tsatisfied\tN=2..3\n",
    );
    let html = page(&folder, "batch sweep.tsv --memory-limit 999999999");
    assert!(html.contains("No single run shows this result.") && data(&html, "run").is_empty());
    let ran = folder.run(&format!("{} --format json", repeating_command(&html)));
    assert_eq!(
        ran.exits(1).column("queries", "constants"),
        json!([{"N": 2}])
    );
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

#[cfg(target_os = "linux")]
#[test]
fn a_page_holds_no_second_copy_of_its_trace() {
    let folder = Folder::with(&[("m.xta", &example("../benches/ring.xta"))]);
    let peak_mebibytes = |output: &str| {
        let options = "--set N=500 --set STEPS=10000 --threads 1 -q 'E<> passes == STEPS'";
        let ran = folder.run(&format!("verify m.xta {options} {output}"));
        let summary = ran.exits(0).stdout.lines().last().unwrap().to_owned();
        let peak = summary.split(", ").find_map(|it| it.strip_suffix(" MiB"));
        peak.unwrap().parse::<f64>().unwrap()
    };
    let [printed, paged] = ["--trace some", "--report page.html"].map(peak_mebibytes);
    assert!(paged < 1.2 * printed, "{paged} MiB against {printed}");
}
