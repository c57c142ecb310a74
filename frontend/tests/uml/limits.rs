//! Input past a limit is refused with the limit named. Large input below it loads.

use tazo_frontend::DiagnosticKind;
use tazo_frontend::uml::Diagrams;

use crate::{activity, diagram, model, read, zipped};

fn assert_refused(content: impl AsRef<[u8]>, limit: &str) {
    let error = Diagrams::parse("test", content).map(drop).unwrap_err();
    assert!(
        error.kind == DiagnosticKind::Limit && error.message.contains(limit),
        "{error}"
    );
}

#[test]
fn deep_nesting_is_refused() {
    for text in [
        diagram(&"if (a)\n".repeat(1000)),
        diagram(&"state A {\n".repeat(1000)),
        model(&"<a>".repeat(1000), ""),
    ] {
        assert_refused(text, "levels of nesting");
    }
}

#[test]
fn entities_are_never_expanded() {
    let doctype = r#"<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>"#;
    for content in [r#"<node name="&b;"/>"#, "<body>&b;</body>"] {
        assert_refused(format!("{doctype}{}", model(content, "")), "XML entities");
    }
}

#[test]
fn unzipped_members_count_together() {
    let half = vec![b' '; 33 << 20];
    assert_refused(
        zipped(&[("a.mdxml", &half), ("b.mdxml", &half)]),
        "bytes unzipped",
    );
}

#[test]
fn references_cannot_multiply_a_file() {
    let class = format!(
        r#"<packagedElement xmi:id="c" name="{}"/>"#,
        "a".repeat(100_000)
    );
    assert_refused(
        model(
            &r#"<node xmi:type="uml:DataStoreNode" type="c"/>"#.repeat(1000),
            &class,
        ),
        "references",
    );
}

#[test]
fn a_cycle_of_references_ends() {
    let guard = r#"<guard xmi:id="g" specification="g" expression="g" expr="g" script="g"/>"#;
    let edges = r#"<edge source="act" target="act" guard="g"/>"#.repeat(1000);
    assert_eq!(
        read(&model(&edges, guard)).activities[0].edges[0].guard,
        None
    );
}

#[test]
fn too_many_lines_are_refused() {
    assert_refused(diagram(&"'\n".repeat(500_000)), "lines of PlantUML");
}

#[test]
fn long_diagrams_load() {
    let chain = format!("if (a)\n{}endif", ":b;\nelseif (a)\n".repeat(5_000));
    assert_eq!(activity(&chain).nodes.len(), 10_004);
    let step = |n| {
        format!(
            r#"<node xmi:type="uml:OpaqueAction" xmi:id="n{n}"/><edge source="n0" target="n{n}"/>"#
        )
    };
    let text = model(&(0..10_000).map(step).collect::<String>(), "");
    assert_eq!(read(&text).activities[0].edges.len(), 10_000);
}
