//! A UPPAAL model as its editor holds it: a drawing whose declarations and labels are text.
//!
//! A generated model is checked by loading what [`Document::to_xml`] writes, so the file that a
//! user opens in UPPAAL is the model that was checked, with coordinates added. An empty string is
//! an absent label.

use std::io;

use quick_xml::Writer;
use quick_xml::escape::partial_escape;
use quick_xml::events::{BytesDecl, BytesText, Event};
use tazo_checker::Overflow;
use tazo_checker::network::{LocationId, Urgency};

use crate::{Diagnostic, Format, Loader, Model, Point};

const DOCTYPE: &str = "nta PUBLIC '-//Uppaal Team//DTD Flat System 1.6//EN' \
                       'http://www.it.uu.se/research/group/darts/uppaal/flat-1_6.dtd'";

/// The height of a line of text in UPPAAL's editor.
pub(super) const LINE: i32 = 17;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Document {
    pub declarations: String,
    pub templates: Vec<Template>,
    /// Instantiations, then the `system` line.
    pub system: String,
    pub queries: Vec<Query>,
}

/// A template. In each of its processes, location `i` is `LocationId(i)` and edge `i` is
/// `EdgeId(i)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Template {
    pub name: String,
    pub parameters: String,
    pub declarations: String,
    pub locations: Vec<Location>,
    pub initial: LocationId,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Location {
    pub name: String,
    pub at: Option<Point>,
    /// The upper left corner of its name and labels, which are drawn one below the other.
    pub labels_at: Option<Point>,
    pub urgency: Urgency,
    pub invariant: String,
    pub comment: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Edge {
    pub source: LocationId,
    pub target: LocationId,
    pub select: String,
    pub guard: String,
    pub synchronisation: String,
    pub update: String,
    pub comment: String,
    pub nails: Vec<Point>,
    /// The upper left corner of its labels, which are drawn one below the other.
    pub labels_at: Option<Point>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Query {
    pub formula: String,
    pub comment: String,
}

type Xml = Writer<Vec<u8>>;

impl Document {
    /// The model that [`to_xml`](Self::to_xml) holds. Positions are in that text, under `name`.
    pub fn load(&self, name: &str) -> Result<Model, Diagnostic> {
        (Loader::new().overflow(Overflow::Error)).parse(name, Format::UppaalXml, self.to_xml())
    }

    /// The text of a file that UPPAAL opens.
    pub fn to_xml(&self) -> String {
        let mut xml = Writer::new_with_indent(Vec::new(), '\t', 1);
        self.write(&mut xml).expect("memory can be written to");
        String::from_utf8(xml.into_inner()).expect("only text was written") + "\n"
    }

    fn write(&self, xml: &mut Xml) -> io::Result<()> {
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("utf-8"), None)))?;
        xml.write_event(Event::DocType(BytesText::from_escaped(DOCTYPE)))?;
        xml.create_element("nta").write_inner_content(|xml| {
            text(xml, "declaration", &self.declarations)?;
            // Locations are identified across the whole file.
            let mut first_id = 0;
            for template in &self.templates {
                xml.create_element("template")
                    .write_inner_content(|xml| template.write(xml, first_id))?;
                first_id += template.locations.len();
            }
            text(xml, "system", &self.system)?;
            xml.create_element("queries").write_inner_content(|xml| {
                for query in &self.queries {
                    xml.create_element("query").write_inner_content(|xml| {
                        text(xml, "formula", &query.formula)?;
                        text(xml, "comment", &query.comment)
                    })?;
                }
                Ok(())
            })?;
            Ok(())
        })?;
        Ok(())
    }
}

impl Template {
    fn write(&self, xml: &mut Xml, first_id: usize) -> io::Result<()> {
        let id = |location: usize| format!("id{}", first_id + location);
        let reference = |xml: &mut Xml, tag, location: LocationId| {
            let element = xml.create_element(tag);
            let element = element.with_attribute(("ref", id(location.index()).as_str()));
            element.write_empty().map(drop)
        };
        text(xml, "name", &self.name)?;
        if !self.parameters.is_empty() {
            text(xml, "parameter", &self.parameters)?;
        }
        text(xml, "declaration", &self.declarations)?;
        for (index, location) in self.locations.iter().enumerate() {
            placed(xml, "location", Some(("id", &id(index))), location.at)
                .write_inner_content(|xml| location.write(xml))?;
        }
        reference(xml, "init", self.initial)?;
        for edge in &self.edges {
            xml.create_element("transition")
                .write_inner_content(|xml| {
                    reference(xml, "source", edge.source)?;
                    reference(xml, "target", edge.target)?;
                    labels(xml, &edge.labels(), edge.labels_at)?;
                    for &nail in &edge.nails {
                        placed(xml, "nail", None, Some(nail)).write_empty()?;
                    }
                    Ok(())
                })?;
        }
        Ok(())
    }
}

impl Edge {
    /// Each label with its kind, in the order in which they are drawn.
    pub(super) fn labels(&self) -> [(&'static str, &String); 5] {
        [
            ("select", &self.select),
            ("guard", &self.guard),
            ("synchronisation", &self.synchronisation),
            ("assignment", &self.update),
            ("comments", &self.comment),
        ]
    }
}

impl Location {
    fn write(&self, xml: &mut Xml) -> io::Result<()> {
        if !self.name.is_empty() {
            placed(xml, "name", None, self.labels_at).write_text_content(escaped(&self.name))?;
        }
        let texts = [("invariant", &self.invariant), ("comments", &self.comment)];
        labels(xml, &texts, below(self.labels_at, &self.name))?;
        match self.urgency {
            Urgency::Normal => Ok(()),
            Urgency::Urgent => xml.create_element("urgent").write_empty().map(drop),
            Urgency::Committed => xml.create_element("committed").write_empty().map(drop),
        }
    }
}

fn labels(xml: &mut Xml, texts: &[(&str, &String)], mut at: Option<Point>) -> io::Result<()> {
    for &(kind, text) in texts.iter().filter(|(_, text)| !text.is_empty()) {
        placed(xml, "label", Some(("kind", kind)), at).write_text_content(escaped(text))?;
        at = below(at, text);
    }
    Ok(())
}

/// Where the next label goes, after a text at this place.
fn below(at: Option<Point>, text: &str) -> Option<Point> {
    at.map(|Point { x, y }| Point {
        x,
        y: y + LINE * text.lines().count() as i32,
    })
}

fn placed<'a>(
    xml: &'a mut Xml,
    tag: &'a str,
    attribute: Option<(&str, &str)>,
    at: Option<Point>,
) -> quick_xml::ElementWriter<'a, Vec<u8>> {
    let element = xml.create_element(tag).with_attributes(attribute);
    match at {
        Some(at) => element
            .with_attribute(("x", at.x.to_string().as_str()))
            .with_attribute(("y", at.y.to_string().as_str())),
        None => element,
    }
}

fn text(xml: &mut Xml, tag: &str, text: &str) -> io::Result<()> {
    let element = xml.create_element(tag);
    element.write_text_content(escaped(text)).map(drop)
}

/// XML has no way to write most control characters, so they become spaces.
fn escaped(text: &str) -> BytesText<'static> {
    let forbidden = |c: char| {
        (c < ' ' && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    BytesText::from_escaped(partial_escape(text.replace(forbidden, " ")))
}

#[cfg(test)]
mod tests {
    use tazo_checker::network::{EdgeId, ProcessId};

    use super::*;

    #[test]
    fn what_is_written_is_read_back() {
        let location = |name: &str, urgency| Location {
            name: name.into(),
            at: Some(Point { x: 100, y: -20 }),
            urgency,
            ..Location::default()
        };
        let template = |name: &str| Template {
            name: name.into(),
            locations: vec![
                location("a", Urgency::Urgent),
                location("b", Urgency::Committed),
            ],
            initial: LocationId(1),
            edges: vec![Edge {
                source: LocationId(1),
                guard: "n < 1 && n > -1".into(),
                nails: vec![Point { x: 1, y: 2 }],
                ..Edge::default()
            }],
            ..Template::default()
        };
        let document = Document {
            declarations: "int n;".into(),
            templates: vec![template("P"), template("Q")],
            system: "system P, Q;".into(),
            queries: vec![Query {
                formula: "E<> Q.a".into(),
                comment: "</comment> & \u{1}]]>".into(),
            }],
        };
        let mut model = document.load("generated.xml").unwrap();
        let query = model.own_queries().remove(0);
        assert!(query.query.is_ok());
        assert_eq!(query.comment, "</comment> &  ]]>");
        let q = &model.network().processes[1];
        assert_eq!(
            (q.initial[0], q.locations[0].urgency),
            (LocationId(1), Urgency::Urgent)
        );
        let edge = model.edge(ProcessId(1), EdgeId(0));
        assert_eq!(edge.guard.unwrap().text, "n < 1 && n > -1");
        assert_eq!(edge.nails, [Point { x: 1, y: 2 }]);
    }
}
