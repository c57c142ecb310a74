//! What a vertex stands for, by its form, its text and its arrows.

use hashbrown::{HashMap, HashSet};

use super::drawing::{Drawing, Vertex};
use super::form::Form;
use crate::uml::NodeKind;
use crate::uml::readers::page::{Degree, Shape, quoted, unsupported};
use crate::uml::words::{has_effect, object, one_line, time_event};

const STARTS: &[&str] = &["start", "begin", "initial"];
const ENDS: &[&str] = &["end", "stop", "finish", "final"];

/// The longest name of a connector, in characters.
const CONNECTOR: usize = 2;

/// How the author of a page uses the forms that can mean several things.
pub(super) struct Habits {
    is_machine: bool,
    /// The forms that stand, with a text, in the middle of a flow, or that most texts stand in.
    steps: HashSet<Form>,
    /// Whether square boxes are few and hold only nouns, beside steps of another form.
    squares_are_objects: bool,
    /// How many ellipses have each short text.
    letters: HashMap<String, usize>,
}

impl Habits {
    pub fn new(drawing: &Drawing, degrees: &[Degree], is_machine: bool) -> Self {
        let joined = || {
            (drawing.wholes())
                .filter(|(index, it)| !degrees[*index].is_zero() && !it.text.is_empty())
        };
        let of_form = |form| joined().map(|it| it.1).filter(move |it| it.form == form);
        let in_flow = joined().filter(|&(index, vertex)| {
            let Degree { incoming, outgoing } = degrees[index];
            incoming > 0 && outgoing > 0 && !is_mark(vertex)
        });
        let mut steps: HashSet<_> = in_flow.map(|(_, vertex)| vertex.form).collect();
        if !joined().any(|(_, vertex)| vertex.form.is_box()) {
            steps.extend([Form::Ellipse, Form::Terminator]);
        }
        let is_noun = |it: &Vertex| is_typed(&it.text) || is_word(&it.text);
        let mut letters = HashMap::new();
        for vertex in of_form(Form::Ellipse).filter(|it| is_letter(it)) {
            *letters.entry(vertex.text.clone()).or_default() += 1;
        }
        Self {
            is_machine,
            steps,
            squares_are_objects: of_form(Form::Square).all(is_noun)
                && of_form(Form::Square).count()
                    <= of_form(Form::Rounded).filter(|it| !is_mark(it)).count(),
            letters,
        }
    }

    /// Whether a shape that no arrow meets looks like the page's steps.
    pub fn is_step(&self, vertex: &Vertex) -> bool {
        vertex.form.is_box() && self.steps.contains(&vertex.form) && !vertex.text.is_empty()
    }

    pub fn shape(&self, vertex: &Vertex, degree: Degree) -> Shape {
        let origin = vertex.origin.clone();
        let mut shape = Shape::new(NodeKind::Action, self.title(vertex), vertex.bounds, origin);
        shape.is_connector = self.is_connector(vertex, degree);
        let node = &mut shape.node;
        node.kind = match vertex.form {
            _ if shape.is_connector => NodeKind::Merge,
            _ if vertex.is_container && self.is_machine => NodeKind::Action,
            _ if vertex.is_container => unsupported("structured node"),
            Form::Diamond => NodeKind::Decision,
            Form::Bar => NodeKind::Fork,
            Form::FlowEnd if degree.outgoing == 0 => NodeKind::FlowFinal,
            Form::FlowEnd => NodeKind::Merge,
            Form::Send => NodeKind::Send {
                signal: node.name.clone(),
            },
            Form::Accept => NodeKind::Accept {
                signals: vec![node.name.clone()],
            },
            Form::Hourglass => time_event(&node.name),
            Form::Foreign | Form::Pin => {
                unsupported(format!("shape {}", quoted(vertex.cell.style.shape())))
            }
            _ if self.is_start_or_end(vertex, degree) => match degree {
                Degree { outgoing: 0, .. } => NodeKind::Final,
                Degree { incoming: 0, .. } => NodeKind::Initial,
                _ if vertex.form == Form::End => unsupported("final node with a way out"),
                _ if vertex.form == Form::Start || is_one_of(vertex, STARTS) => NodeKind::Initial,
                _ => NodeKind::Merge,
            },
            _ if self.is_object(vertex) => {
                let (name, kind) = object(&node.name);
                node.name = name;
                kind
            }
            _ => NodeKind::Action,
        };
        if vertex.form == Form::Call {
            node.stereotypes.0.push("call".to_owned());
        }
        shape
    }

    /// A state's name stands above its behaviours, such as `entry / open`.
    fn title<'a>(&self, vertex: &'a Vertex) -> &'a str {
        let text = vertex.text.as_str();
        let above = text
            .split_once('/')
            .and_then(|(before, _)| before.rsplit_once('\n'));
        above
            .filter(|_| self.is_machine)
            .map_or(text, |(name, _)| name)
    }

    fn is_connector(&self, vertex: &Vertex, degree: Degree) -> bool {
        match vertex.form {
            _ if self.is_machine => false,
            Form::Connector => true,
            Form::Ellipse => {
                let is_last = degree.outgoing == 0 && !self.steps.contains(&vertex.form);
                self.letters.get(&vertex.text) > Some(&1) || is_last && is_page_link(vertex)
            }
            _ => false,
        }
    }

    fn is_start_or_end(&self, vertex: &Vertex, degree: Degree) -> bool {
        let is_terminal = degree.incoming == 0 || degree.outgoing == 0;
        match vertex.form {
            Form::Start | Form::End => true,
            Form::Ellipse | Form::Terminator => {
                is_mark(vertex)
                    || is_terminal && !self.is_machine && !self.steps.contains(&vertex.form)
            }
            _ => {
                let says = |word| vertex.text.eq_ignore_ascii_case(word);
                says("start") && degree.incoming == 0 || says("end") && degree.outgoing == 0
            }
        }
    }

    fn is_object(&self, vertex: &Vertex) -> bool {
        let is_declared = || {
            is_typed(&vertex.text) && (vertex.text.starts_with(':') || vertex.text.contains(" : "))
        };
        match vertex.form {
            _ if self.is_machine => false,
            Form::Data => true,
            Form::Square => self.squares_are_objects || is_declared(),
            Form::Text => is_declared() || is_word(&vertex.text),
            _ => false,
        }
    }
}

/// Whether a shape says nothing, or only that the flow starts or ends there.
pub(super) fn is_mark(vertex: &Vertex) -> bool {
    vertex.text.is_empty() || is_one_of(vertex, STARTS) || is_one_of(vertex, ENDS)
}

fn is_one_of(vertex: &Vertex, words: &[&str]) -> bool {
    words
        .iter()
        .any(|word| vertex.text.eq_ignore_ascii_case(word))
}

/// Whether a text is one word, and no assignment such as `i++`.
fn is_word(text: &str) -> bool {
    !text.contains(char::is_whitespace) && !has_effect(text)
}

fn is_letter(vertex: &Vertex) -> bool {
    vertex.text.chars().count() <= CONNECTOR
}

/// Whether a shape has one letter or digit that does not abbreviate an end.
fn is_page_link(vertex: &Vertex) -> bool {
    matches!(vertex.text.as_bytes(), [it] if it.is_ascii_alphanumeric() && !b"EFSXefsx".contains(it))
}

/// Whether a text is `name : Class` or `name [state]`, with at most one word for each name.
fn is_typed(text: &str) -> bool {
    let (name, kind) = object(&one_line(text));
    match kind {
        NodeKind::Object {
            class: Some(class), ..
        } => is_word(&name) && is_word(&class),
        NodeKind::Object { state, .. } => is_word(&name) && state.is_some(),
        _ => false,
    }
}
