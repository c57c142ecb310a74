//! JUnit XML. It keeps to `junit-10.xsd`, the schema that Jenkins validates reports against.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::text::one_line;

type Xml = Writer<Vec<u8>>;

/// Some cases under one name.
pub struct Suite {
    /// The name, which is also the class of each case.
    pub name: String,
    /// The cases.
    pub cases: Vec<Case>,
}

/// One test, and how it ended.
pub struct Case {
    /// The name.
    pub name: String,
    /// How long the test took.
    pub seconds: f64,
    /// Why the test has not passed, if it has not.
    pub mark: Option<(Mark, String)>,
    /// More about that, in any number of lines.
    pub details: String,
}

/// How a case has not passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// The result is wrong.
    Failure,
    /// There is no result, though one was wanted.
    Error,
    /// There is no result.
    Skipped,
}

/// The text of a report.
pub fn report(suites: &[Suite]) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_suites(&mut xml, suites).expect("memory takes any write");
    String::from_utf8(xml.into_inner()).expect("the names are text") + "\n"
}

fn write_suites(xml: &mut Xml, suites: &[Suite]) -> io::Result<()> {
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all = Vec::from_iter(suites.iter().flat_map(|it| &it.cases));
    write_group(xml, "testsuites", "tazo", &all, |xml| {
        suites.iter().try_for_each(|Suite { name, cases }| {
            write_group(xml, "testsuite", name, &Vec::from_iter(cases), |xml| {
                cases
                    .iter()
                    .try_for_each(|case| write_case(xml, name, case))
            })
        })
    })
}

fn write_group(
    xml: &mut Xml,
    element: &str,
    name: &str,
    cases: &[&Case],
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let count = |kind| {
        cases
            .iter()
            .filter(|case| case.mark.as_ref().is_some_and(|it| it.0 == kind))
            .count()
    };
    let seconds = cases.iter().fold(0.0, |sum, case| sum + case.seconds);
    let attributes = [
        ("name", legal(name)),
        ("tests", cases.len().to_string()),
        ("failures", count(Mark::Failure).to_string()),
        ("errors", count(Mark::Error).to_string()),
        ("skipped", count(Mark::Skipped).to_string()),
        ("time", format!("{seconds:.3}")),
    ];
    // The schema gives the root no count of skipped cases.
    let is_allowed = |(key, _): &&(&str, String)| (element, *key) != ("testsuites", "skipped");
    let attributes = attributes.iter().filter(is_allowed);
    let attributes = attributes.map(|(key, value)| (*key, value.as_str()));
    (xml.create_element(element).with_attributes(attributes)).write_inner_content(content)?;
    Ok(())
}

fn write_case(xml: &mut Xml, class: &str, case: &Case) -> io::Result<()> {
    let element = xml.create_element("testcase").with_attributes([
        ("classname", legal(class).as_str()),
        ("name", legal(&case.name).as_str()),
        ("time", format!("{:.3}", case.seconds).as_str()),
    ]);
    let Some((mark, message)) = &case.mark else {
        return element.write_empty().map(drop);
    };
    let inner = |xml: &mut Xml| {
        let mark = xml.create_element(match mark {
            Mark::Failure => "failure",
            Mark::Error => "error",
            Mark::Skipped => "skipped",
        });
        let mark = mark.with_attribute(("message", legal(message).as_str()));
        match Vec::from_iter(case.details.lines().map(legal)).join("\n") {
            none if none.is_empty() => mark.write_empty().map(drop),
            details => mark.write_text_content(BytesText::new(&details)).map(drop),
        }
    };
    element.write_inner_content(inner).map(drop)
}

/// A text without the characters that XML cannot hold even when escaped.
fn legal(text: &str) -> String {
    one_line(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
