//! XML files: positions, drawings, saved results, and the ways in which files are saved.

use tazo_checker::network::{EdgeId, LocationId, ProcessId, Urgency};
use tazo_frontend::DiagnosticKind::{Invalid, Syntax, Unreadable};
use tazo_frontend::{Format, Label, Model, Point, list_queries};

use crate::support::{GATE, assert_refused, one_edge, parse};

fn gate() -> Model {
    parse(Format::UppaalXml, GATE).unwrap()
}

/// The same text as different programs save it.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let utf16 = format!("\u{feff}{}", text.replace("utf-8", "utf-16"));
    let latin1 = text.replace("utf-8", "ISO-8859-1");
    vec![
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        latin1.chars().map(|c| u8::try_from(c).unwrap()).collect(),
    ]
}

#[test]
fn an_error_has_the_same_exact_position_however_the_file_is_saved() {
    for bytes in savings(&GATE.replace("e != id", "e != idd")) {
        let error = parse(Format::UppaalXml, bytes).unwrap_err();
        let shown = "model:18:28: error: `idd` is not declared
 18 |   n &lt; 3 &amp;&amp; e != idd</label>
    |                            ^^^
    = in the guard of the edge Open -> id1, in template Gate";
        assert_eq!(error.to_string(), shown);
        let element = error.excerpt.unwrap().element.unwrap();
        assert_eq!(
            (&element.path[..], element.line),
            ("/nta/template[1]/transition[1]/label[2]", 2)
        );
    }
}

#[test]
fn a_model_is_the_same_however_the_file_is_saved() {
    for bytes in savings(GATE) {
        let mut model = parse(Format::UppaalXml, bytes).unwrap();
        assert_eq!(model.network(), gate().network());
        assert_eq!(
            model.edge(ProcessId(0), EdgeId(0)),
            gate().edge(ProcessId(0), EdgeId(0))
        );
        assert_eq!(model.own_queries()[0].comment, "Déjà vu");
    }
}

#[test]
fn bytes_that_are_not_text_matter_only_outside_comments() {
    let with = |declarations: &[u8]| {
        parse(
            Format::UppaalXta,
            [declarations, one_edge("", "").as_bytes()].concat(),
        )
    };
    assert_eq!(with(b"int a; // caf\xe9").unwrap().counts().variables, 1);
    assert_refused(with(b"int caf\xe9;"), Syntax, "\u{fffd}", "UTF-8");
    assert_refused(with(b"i\0n\0t\0"), Unreadable, "", "UTF-16");
    let unknown = parse(Format::UppaalXml, GATE.replace("utf-8", "klingon"));
    assert_refused(unknown, Unreadable, "", "klingon");
}

#[test]
fn labels_and_coordinates_are_kept() {
    let (model, second) = (gate(), ProcessId(1));
    let parts = |label: Option<Label>| label.map(|it| (it.text, it.at.map(|at| (at.x, at.y))));
    let text = |text: &str, at| Some((text.to_owned(), at));
    assert_eq!(model.template(second), "Gate");

    let open = model.location(second, LocationId(0));
    assert_eq!(
        (open.at, open.position.line),
        (Some(Point { x: 10, y: 20 }), 10)
    );
    assert_eq!(parts(open.name), text("Open", Some((1, 2))));
    assert_eq!(parts(open.invariant), text("x <= 5", Some((3, 4))));
    let unnamed = &model.network().processes[1].locations[1];
    assert_eq!(
        (&unnamed.name[..], unnamed.urgency),
        ("_id1", Urgency::Committed)
    );
    assert_eq!(model.location(second, LocationId(1)).name, None);

    let edge = model.edge(second, EdgeId(0));
    assert_eq!(
        parts(edge.guard),
        text("x >= 1 &&\n  n < 3 && e != id", Some((5, 6)))
    );
    assert_eq!(parts(edge.select), text("e : int[0,1]", None));
    assert_eq!(parts(edge.synchronisation), text("go[e]!", None));
    assert_eq!(parts(edge.update), text("n = n << 1", None));
    assert_eq!(
        (edge.position.line, edge.nails),
        (15, vec![Point { x: 50, y: 60 }])
    );

    let branch = model.edge(second, EdgeId(1));
    assert_eq!(parts(branch.update), text("n = 1, n++", None));
    assert_eq!(branch.nails, [Point { x: 7, y: 8 }]);
    let counts = model.counts();
    assert_eq!(
        (
            counts.processes,
            counts.edges,
            counts.clocks,
            counts.queries
        ),
        (2, 6, 2, 3)
    );
}

#[test]
fn queries_come_with_their_saved_results() {
    let queries = gate().own_queries();
    assert_eq!(queries[0].text, "E<> Gate(0).Open and n > 0");
    assert_eq!(
        queries[0].path.as_deref(),
        Some("/nta/queries/query[2]/formula")
    );
    let saved = queries.iter().map(|it| {
        it.saved
            .as_ref()
            .map(|it| (it.satisfied, it.value.as_deref()))
    });
    assert!(saved.eq([
        Some((Some(false), None)),
        Some((Some(true), Some("7"))),
        None
    ]));
    assert!(
        queries
            .iter()
            .map(|it| it.query.is_ok())
            .eq([true, true, false])
    );

    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("listed.XML");
    std::fs::write(&path, GATE.replace("int n;", "int")).unwrap();
    let listed = list_queries(&path).unwrap();
    assert!(
        listed
            .iter()
            .map(|it| &it.text)
            .eq(queries.iter().map(|it| &it.text))
    );
    assert_refused(Model::load(path), Syntax, "", "expected a name");
}

#[test]
fn broken_structure_is_refused() {
    let cases = [
        (
            Syntax,
            r#"<target ref="id1"/>"#,
            r#"<target ref="id9"/>"#,
            "<target",
            "`id9`",
        ),
        (
            Syntax,
            r#"location id="id1""#,
            r#"location id="id0""#,
            "<location",
            "`id` of its own",
        ),
        (
            Syntax,
            r#"kind="select""#,
            r#"kind="invariant""#,
            "<label",
            "`invariant`",
        ),
        (
            Syntax,
            r#"kind="synchronisation">go[e]!"#,
            r#"kind="guard">n"#,
            "<label",
            "repeated",
        ),
        (
            Syntax,
            "<system>system Gate;</system>",
            "",
            "<nta",
            "no `<system>`",
        ),
        (Syntax, "x &lt;= 5", "x <b/> 5", "<b", "`&lt;`"),
        (Syntax, "</template>", "", "", "well-formed"),
        (Syntax, "nta>", "model>", "<model>", "`<nta>`"),
        (
            Invalid,
            r#"<init ref="id0"/>"#,
            "",
            "Gate",
            "no initial location",
        ),
        (Invalid, "// none", "n > 0", "n > 0", "branch point"),
        (
            Invalid,
            r#""id2"/><target ref="id0""#,
            r#""id2"/><target ref="id2""#,
            "<transition",
            "cycle",
        ),
    ];
    for (kind, from, to, blamed, says) in cases {
        assert_refused(
            parse(Format::UppaalXml, GATE.replace(from, to)),
            kind,
            blamed,
            says,
        );
    }
}
