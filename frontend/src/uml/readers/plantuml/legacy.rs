//! Activity diagrams in the old syntax, which names both ends of each arrow: `(*) --> "Pay"`.

use hashbrown::HashMap;

use super::Result;
use super::activity::box_node;
use super::cursor::{Cursor, Item};
use super::lanes::Lanes;
use super::lines::Line;
use super::markup::plain;
use super::syntax::{self, is_any, is_words};
use crate::uml::words::{after_words, one_line};
use crate::uml::{Activity, Edge, LaneId, Node, NodeId, NodeKind, Note, Origin};

#[derive(Default)]
struct Reader {
    activity: Activity,
    lanes: Lanes,
    lane: Option<LaneId>,
    named: HashMap<String, NodeId>,
    /// Where an arrow without a source starts.
    last: Option<NodeId>,
    decisions: Vec<NodeId>,
    after_else: bool,
}

pub(super) fn read(cursor: &mut Cursor) -> Result<Activity> {
    let mut reader = Reader::default();
    while let Some(item) = cursor.next()? {
        match item {
            Item::Line(line) => reader.line(line, cursor)?,
            Item::Note(head, note) => reader.note(head, note),
        }
    }
    reader.activity.lanes = reader.lanes.list;
    reader.activity.tell_joins_from_forks();
    Ok(reader.activity)
}

impl Reader {
    fn line(&mut self, line: &Line, cursor: &mut Cursor) -> Result<()> {
        let origin = cursor.origin(line);
        let text = line.text.as_str();
        if let Some(rest) = after_words(text, "partition") {
            self.lanes
                .open_group(Some(syntax::group_name(rest)), &mut self.lane, &origin);
        } else if is_any(text, &["}", "end partition"]) {
            self.lanes
                .close_group(&mut self.lane)
                .ok_or_else(|| cursor.error(line, "no partition is open here"))?;
        } else if is_words(text, "else") {
            let decision = self
                .decisions
                .last()
                .ok_or_else(|| cursor.error(line, "this `else` has no `if`"))?;
            (self.last, self.after_else) = (Some(*decision), true);
        } else if is_words(text, "end if") {
            self.decisions
                .pop()
                .ok_or_else(|| cursor.error(line, "this `endif` has no `if`"))?;
        } else {
            let mut text = text.to_owned();
            let mut quotes = text.matches('"').count();
            while quotes % 2 == 1 {
                let next = cursor.raw().ok_or_else(|| cursor.unclosed(line, "\""))?;
                quotes += next.text.matches('"').count();
                text.extend(["\n", &next.text]);
            }
            let message = "expected an arrow between activities, such as `\"Order\" --> \"Pay\"`";
            self.arrow(&text, origin)
                .ok_or_else(|| cursor.error(line, message))?;
        }
        Ok(())
    }

    fn arrow(&mut self, text: &str, origin: Origin) -> Option<()> {
        let is_if = |text| after_words(text, "if").is_some();
        let after_else = std::mem::take(&mut self.after_else);
        let (source, mut rest) =
            match syntax::arrow(text).is_some() && !text.starts_with("==") || is_if(text) {
                true => (self.last?, text),
                false => self.end(text, NodeKind::Initial, &origin)?,
            };
        let otherwise = after_else && self.decisions.last() == Some(&source);
        let (mut label, mut hidden, mut reversed) = ("", false, false);
        if !is_if(rest) {
            let (arrow, after) = syntax::arrow(rest)?;
            (hidden, reversed) = (arrow.hidden, arrow.heads.0 == "<");
            let end = after.starts_with('[').then(|| after.find(']')).flatten();
            (label, rest) = end.map_or(("", after), |end| {
                (&after[1..end], after[end + 1..].trim_start())
            });
        }
        let target = match after_words(rest, "if") {
            Some(rest) => self.decision(rest, &origin)?,
            None => {
                self.end(rest, NodeKind::Final, &origin)
                    .filter(|(_, rest)| rest.is_empty())?
                    .0
            }
        };
        let mut edge = match reversed {
            true => Edge::new(target, source, origin),
            false => Edge::new(source, target, origin),
        };
        edge.otherwise = otherwise;
        edge.set_text(
            &plain(label),
            self.activity[edge.source].kind == NodeKind::Decision,
        );
        if !hidden {
            self.activity.add_edge(edge);
        }
        self.last = Some(target);
        Some(())
    }

    fn decision(&mut self, text: &str, origin: &Origin) -> Option<NodeId> {
        let declared = syntax::declared(text).filter(|_| text.starts_with('"'));
        let question = match &declared {
            Some(declared) => declared.name.clone(),
            None => one_line(&plain(text.strip_suffix("then")?)),
        };
        let node = self.add(Node::new(
            NodeKind::Decision,
            question.as_str(),
            origin.clone(),
        ));
        if let Some(declared) = declared.filter(|declared| declared.key != question) {
            self.named.insert(declared.key.to_owned(), node);
        }
        self.decisions.push(node);
        Some(node)
    }

    /// The node at the start of a text, where `(*)` is a node of the kind `star`.
    fn end<'t>(
        &mut self,
        text: &'t str,
        star: NodeKind,
        origin: &Origin,
    ) -> Option<(NodeId, &'t str)> {
        let control = |kind, name: &str| Node::new(kind, name, origin.clone());
        let (key, node, rest) = if let Some(rest) = text
            .strip_prefix("(*)")
            .or_else(|| text.strip_prefix("(*top)"))
        {
            (format!("(*){star:?}"), control(star, ""), rest)
        } else if text.starts_with("==") {
            let (name, rest) = text.trim_start_matches('=').split_once("==")?;
            (
                format!("=={}", name.trim()),
                control(NodeKind::Fork, name.trim()),
                rest.trim_start_matches('='),
            )
        } else {
            let declared = syntax::declared(text)?;
            let marks = declared
                .rest
                .starts_with("<<")
                .then(|| declared.rest.find(">>"))
                .flatten();
            let (marks, rest) = declared.rest.split_at(marks.map_or(0, |end| end + 2));
            let node = box_node(
                &format!("{} {marks}", declared.name),
                ';',
                true,
                origin.clone(),
            );
            (declared.key.to_owned(), node, rest)
        };
        let id = match self.named.get(&key) {
            Some(&id) => id,
            None => {
                let id = self.add(node);
                self.named.insert(key, id);
                id
            }
        };
        let mut rest = syntax::after_colour(rest.trim_start());
        if let Some((lane, after)) = after_words(rest, "in").and_then(syntax::name) {
            self.activity.nodes[id.index()].lane = Some(self.lanes.get(lane, origin.clone()));
            rest = syntax::after_colour(after);
        }
        Some((id, rest))
    }

    fn add(&mut self, mut node: Node) -> NodeId {
        node.lane = self.lane;
        self.activity.add_node(node)
    }

    fn note(&mut self, head: &str, note: Note) {
        let activity = &mut self.activity;
        let subject = head
            .split_once(" of ")
            .and_then(|(_, name)| syntax::name(name.trim()));
        let node = subject.map_or(self.last, |(key, _)| self.named.get(key).copied());
        // `(*)` as a source is never the last node, so its `pre:` note follows the first arrow.
        let initial = self
            .named
            .get("(*)Initial")
            .filter(|_| after_words(&note.text, "pre").is_some());
        match (activity.edges.last_mut(), initial.copied().or(node)) {
            (Some(edge), _) if head.contains("on link") => edge.notes.push(note),
            (_, Some(node)) => activity.nodes[node.index()].notes.push(note),
            _ => activity.notes.push(note),
        }
    }
}
