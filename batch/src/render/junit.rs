//! JUnit XML: a suite for each model, and a case for each query. It keeps to `junit-10.xsd`, the
//! schema that Jenkins validates reports against.

use std::io;

use indexmap::IndexMap;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};
use tazo_support::text::one_line;

use crate::row::{Judgement, Report, Row};

type Xml = Writer<Vec<u8>>;

/// The report as JUnit XML, with a suite for each model and a case for each query.
pub fn junit(report: &Report) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_suites(&mut xml, report).expect("memory takes any write");
    String::from_utf8(xml.into_inner()).expect("the names are text") + "\n"
}

fn write_suites(xml: &mut Xml, report: &Report) -> io::Result<()> {
    let mut suites: IndexMap<_, Vec<&Row>> = IndexMap::new();
    for row in &report.rows {
        suites.entry(&row.record.subject).or_default().push(row);
    }
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all: Vec<_> = report.rows.iter().collect();
    write_group(xml, "testsuites", "tazo", &all, |xml| {
        suites.iter().try_for_each(|(subject, rows)| {
            write_group(xml, "testsuite", &subject.label(), rows, |xml| {
                rows.iter().try_for_each(|row| write_case(xml, row))
            })
        })
    })
}

/// The element that marks a case as not passed.
fn mark(row: &Row) -> Option<&'static str> {
    match row.result {
        Judgement::Mismatch => Some("failure"),
        Judgement::Error => Some("error"),
        Judgement::Undecided if row.expected.is_some() || row.is_interrupted() => Some("error"),
        Judgement::Undecided | Judgement::Skipped => Some("skipped"),
        Judgement::Match | Judgement::Unchecked => None,
    }
}

fn write_group(
    xml: &mut Xml,
    element: &str,
    name: &str,
    rows: &[&Row],
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let count = |kind| rows.iter().filter(|row| mark(row) == Some(kind)).count();
    let seconds = (rows.iter()).fold(0.0, |sum, row| sum + row.record.answer.seconds);
    let attributes = [
        ("name", legal(name)),
        ("tests", rows.len().to_string()),
        ("failures", count("failure").to_string()),
        ("errors", count("error").to_string()),
        ("skipped", count("skipped").to_string()),
        ("time", format!("{seconds:.3}")),
    ];
    // The schema gives the root no count of skipped cases.
    let is_allowed = |(key, _): &&(&str, String)| (element, *key) != ("testsuites", "skipped");
    let attributes = attributes.iter().filter(is_allowed);
    let attributes = attributes.map(|(key, value)| (*key, value.as_str()));
    (xml.create_element(element).with_attributes(attributes)).write_inner_content(content)?;
    Ok(())
}

fn write_case(xml: &mut Xml, row: &Row) -> io::Result<()> {
    let (subject, answer) = (row.record.subject.label(), &row.record.answer);
    let name = Some(&answer.formula).filter(|formula| !formula.is_empty());
    let case = xml.create_element("testcase").with_attributes([
        ("classname", legal(&subject).as_str()),
        ("name", legal(name.unwrap_or(&subject)).as_str()),
        ("time", format!("{:.3}", answer.seconds).as_str()),
    ]);
    match mark(row) {
        None => case.write_empty(),
        Some(mark) => case.write_inner_content(|xml| {
            let message = ("message", legal(&row.explanation()));
            let mark = xml.create_element(mark);
            (mark.with_attribute((message.0, message.1.as_str()))).write_empty()?;
            Ok(())
        }),
    }?;
    Ok(())
}

/// A text without the characters that XML cannot hold even when escaped.
fn legal(text: &str) -> String {
    one_line(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
