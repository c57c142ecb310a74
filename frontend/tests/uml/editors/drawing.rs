//! Writes the cells of draw.io.

pub const START: &str = "ellipse;html=1;shape=startState;";
pub const END: &str = "ellipse;html=1;shape=endState;";
pub const BOX: &str = "rounded=1;whiteSpace=wrap;html=1;";
pub const DIAMOND: &str = "rhombus;html=1;";
pub const TEXT: &str = "text;html=1;strokeColor=none;fillColor=none;";

/// What an end of an edge is attached to, or where it is.
#[derive(Clone, Copy)]
pub enum End<'a> {
    On(&'a str),
    At(i32, i32),
}

#[derive(Default)]
pub struct Drawing {
    cells: Vec<String>,
    parent: Option<String>,
}

fn escaped(text: &str) -> String {
    quick_xml::escape::escape(text).replace('\n', "&#10;")
}

impl Drawing {
    /// The cells that follow are children of this one, or of the layer `1`.
    pub fn within(mut self, parent: &str) -> Self {
        self.parent = Some(parent.to_owned());
        self
    }

    pub fn cell(mut self, xml: &str) -> Self {
        self.cells.push(xml.to_owned());
        self
    }

    pub fn shape(self, id: &str, style: &str, text: &str, [x, y, width, height]: [i32; 4]) -> Self {
        let (text, parent) = (escaped(text), self.parent.as_deref().unwrap_or("1"));
        let xml = format!(
            r#"<mxCell id="{id}" value="{text}" style="{style}" vertex="1" parent="{parent}">
<mxGeometry x="{x}" y="{y}" width="{width}" height="{height}" as="geometry"/></mxCell>"#
        );
        self.cell(&xml)
    }

    /// A box of 100 by 40 whose id is its text.
    pub fn action(self, text: &str, x: i32, y: i32) -> Self {
        self.shape(text, BOX, text, [x, y, 100, 40])
    }

    /// An edge whose id is `e` and its index among the cells.
    pub fn line(self, ends: [End; 2], style: &str, text: &str) -> Self {
        let (mut terminals, mut points) = (String::new(), String::new());
        for (role, end) in ["source", "target"].into_iter().zip(ends) {
            // An attached end keeps a stale point.
            let (x, y) = match end {
                End::At(x, y) => (x, y),
                End::On(id) => {
                    terminals += &format!(r#" {role}="{id}""#);
                    (5, 5)
                }
            };
            points += &format!(r#"<mxPoint x="{x}" y="{y}" as="{role}Point"/>"#);
        }
        let (id, parent) = (self.cells.len(), self.parent.as_deref().unwrap_or("1"));
        let xml = format!(
            r#"<mxCell id="e{id}" value="{}" style="{style}" edge="1" parent="{parent}"{terminals}>
<mxGeometry relative="1" as="geometry">{points}</mxGeometry></mxCell>"#,
            escaped(text)
        );
        self.cell(&xml)
    }

    pub fn arrow(self, source: &str, target: &str, text: &str) -> Self {
        self.line(
            [End::On(source), End::On(target)],
            "edgeStyle=orthogonalEdgeStyle;html=1;",
            text,
        )
    }

    /// Arrows from each shape to the next.
    pub fn chain(self, ids: &[&str]) -> Self {
        ids.windows(2)
            .fold(self, |drawing, ends| drawing.arrow(ends[0], ends[1], ""))
    }

    pub fn model(&self) -> String {
        let cells = self.cells.join("\n");
        format!(
            r#"<mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/>{cells}</root></mxGraphModel>"#
        )
    }

    pub fn page(&self, name: &str) -> String {
        format!(r#"<diagram name="{name}">{}</diagram>"#, self.model())
    }

    pub fn file(&self, name: &str) -> String {
        format!("<mxfile>{}</mxfile>", self.page(name))
    }
}
