//! Class diagrams: classes, their attributes, parents and parts.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Result;
use super::cursor::{Cursor, Item};
use super::lines::Line;
use super::markup::plain;
use super::syntax::{self, Declared, Link};
use crate::uml::words::{after_words, non_empty, one_line, take_stereotypes};
use crate::uml::{Attribute, Class, Origin, Stereotypes};

const CLASSES: &[&str] = &[
    "abstract class",
    "static class",
    "class",
    "abstract",
    "interface",
    "enum",
    "entity",
    "struct",
    "record",
    "dataclass",
    "annotation",
    "exception",
    "protocol",
    "metaclass",
    "stereotype",
];

#[derive(Default)]
struct Reader<'a> {
    classes: Vec<Class>,
    named: HashMap<&'a str, usize>,
    enumerations: HashSet<usize>,
    /// Notes are linked to classes as classes are to each other.
    notes: HashSet<&'a str>,
    /// Each child and its parent. An alias may be declared after its use.
    parents: Vec<(usize, usize)>,
    /// Each whole and its part.
    parts: Vec<(usize, usize)>,
}

/// Whether only a class diagram has this line.
pub(super) fn is_telling(text: &str) -> bool {
    match declaration(text) {
        // Sequence and component diagrams have these too, but without a body.
        Some(("entity" | "interface", _)) => text.ends_with('{'),
        Some(_) => true,
        None => {
            syntax::link(text).is_some_and(|link| matches!(link.arrow.heads, ("*", _) | (_, "*")))
        }
    }
}

fn declaration(text: &str) -> Option<(&'static str, Declared<'_>)> {
    let text = text.trim_start_matches(['+', '-', '#', '~']);
    (CLASSES.iter()).find_map(|word| Some((*word, syntax::declared(after_words(text, word)?)?)))
}

pub(super) fn read<'a>(cursor: &mut Cursor<'a>) -> Result<Vec<Class>> {
    let mut reader = Reader::default();
    let mut last = None;
    while let Some(item) = cursor.next()? {
        let line = match item {
            Item::Line(line) => line,
            Item::Note(head, _) => {
                reader.notes.extend(
                    after_words(head, "as")
                        .and_then(syntax::name)
                        .map(|(name, _)| name),
                );
                continue;
            }
        };
        let text = line.text.as_str();
        let origin = cursor.origin(line);
        let declared_before = last.take();
        if let Some((word, declared)) = declaration(text) {
            let body = declared.rest.split_once('{').map(|(_, body)| body);
            let class = reader.declare(word, declared, &origin);
            match body.map(|body| body.strip_suffix('}').ok_or(body)) {
                Some(Ok(members)) => members
                    .split(';')
                    .for_each(|text| reader.member(class, text, &origin)),
                Some(Err(first)) => {
                    reader.member(class, first, &origin);
                    reader.body(class, line, cursor)?;
                }
                None => last = Some(class),
            }
        } else if let Some(class) = declared_before.filter(|_| text == "{") {
            reader.body(class, line, cursor)?;
        } else if let Some(link) = syntax::link(text) {
            reader.link(&link, &origin);
        } else if let Some((key, rest)) = syntax::name(text)
            && let Some(member) = rest.strip_prefix(':')
        {
            let class = reader.class(key, &origin);
            reader.member(class, member, &origin);
        } else if ["object", "map", "json"]
            .iter()
            .any(|word| after_words(text, word).is_some())
        {
            cursor.skip_braces(line)?;
        } else if !(text.ends_with('{') || text == "}" || after_words(text, "package").is_some()) {
            cursor.warn(
                line,
                "this is not a class, a member or a relation, so it is skipped",
            );
        }
    }
    let names: Vec<Arc<str>> = reader
        .classes
        .iter()
        .map(|class| class.name.as_str().into())
        .collect();
    for (child, parent) in reader.parents {
        reader.classes[child].parents.push(names[parent].clone());
    }
    for (whole, part) in reader.parts {
        reader.classes[whole].parts.push(names[part].to_string());
    }
    Ok(reader.classes)
}

impl<'a> Reader<'a> {
    fn class(&mut self, key: &'a str, origin: &Origin) -> usize {
        *self.named.entry(key).or_insert_with(|| {
            self.classes.push(Class {
                name: key.rsplit('.').next().unwrap_or(key).to_owned(),
                origin: origin.clone(),
                ..Class::default()
            });
            self.classes.len() - 1
        })
    }

    fn declare(&mut self, word: &str, declared: Declared<'a>, origin: &Origin) -> usize {
        let index = self.class(declared.key, origin);
        let class = &mut self.classes[index];
        if declared.name != declared.key {
            class.name = declared.name;
        }
        class.origin = origin.clone();
        let head = declared.rest.split('{').next().unwrap_or_default();
        take_stereotypes(head, &mut class.stereotypes);
        if word == "enum" || class.stereotypes.has("enumeration") {
            self.enumerations.insert(index);
        }
        let mut depth = 0;
        let outside_generics = |word: &&str| {
            let before = depth;
            depth += word.matches('<').count() as isize - word.matches('>').count() as isize;
            before == 0
        };
        let is_keyword = |word: &&str| matches!(*word, "extends" | "implements");
        let words = head
            .split([' ', ','])
            .filter(outside_generics)
            .skip_while(|word| !is_keyword(word));
        for (parent, _) in words
            .filter(|word| !is_keyword(word))
            .filter_map(syntax::name)
        {
            let parent = self.class(parent, origin);
            self.parents.push((index, parent));
        }
        index
    }

    fn body(&mut self, class: usize, start: &Line, cursor: &mut Cursor) -> Result<()> {
        while let Some(line) = cursor.raw() {
            if line.text == "}" {
                return Ok(());
            }
            if line.text.ends_with('{') && declaration(&line.text).is_some() {
                break;
            }
            self.member(class, &line.text, &cursor.origin(line));
        }
        Err(cursor.unclosed(start, "}"))
    }

    fn member(&mut self, class: usize, text: &str, origin: &Origin) {
        let text = text.trim();
        if ["--", "..", "==", "__"]
            .iter()
            .any(|rule| text.starts_with(rule) && text.ends_with(rule))
        {
            return;
        }
        if self.enumerations.contains(&class) {
            let literals = text.split(',').filter_map(|text| syntax::name(text.trim()));
            self.classes[class]
                .literals
                .extend(literals.map(|(name, _)| name.to_owned()));
        } else {
            self.classes[class]
                .attributes
                .extend(attribute(text, origin));
        }
    }

    fn link(&mut self, link: &Link<'a>, origin: &Origin) {
        if self.notes.contains(link.left) || self.notes.contains(link.right) {
            return;
        }
        let (left, right) = (
            self.class(link.left, origin),
            self.class(link.right, origin),
        );
        match link.arrow.heads {
            ("<|" | "^", _) => self.parents.push((right, left)),
            (_, "|>" | "^") => self.parents.push((left, right)),
            ("*", _) | (_, "*") if link.arrow.hidden => {}
            ("*", _) => self.parts.push((left, right)),
            (_, "*") => self.parts.push((right, left)),
            _ => {}
        }
    }
}

/// Reads `name : Type [*] = value` or `Type name = value`. An operation is no attribute.
pub(in crate::uml::readers) fn attribute(text: &str, origin: &Origin) -> Option<Attribute> {
    let mut stereotypes = Stereotypes::default();
    let text = plain(&take_stereotypes(text, &mut stereotypes));
    // `{static}`, `{readOnly}` and their kin say nothing that is used.
    let bare: String = text
        .split('{')
        .map(|part| part.split_once('}').map_or(part, |(_, after)| after))
        .collect();
    let bare = bare
        .trim_start_matches(['+', '-', '#', '~', '*', '/', ' '])
        .trim_end_matches([';', ' ']);
    let (declared, default) = bare.split_once('=').unwrap_or((bare, ""));
    let (name, type_name) = match declared.trim().split_once(':') {
        Some(pair) => pair,
        None if declared.contains('(') => (declared, ""),
        None => declared
            .trim()
            .rsplit_once(' ')
            .map_or((declared, ""), |(type_name, name)| (name, type_name)),
    };
    if text.contains("{method}") || name.contains('(') && !text.contains("{field}") {
        return None;
    }
    let bounds = declared
        .split_once('[')
        .map(|(_, bounds)| bounds.split(']').next().unwrap_or(bounds));
    let unbounded = |text: &str| non_empty(one_line(text.split('[').next().unwrap_or(text)));
    Some(Attribute {
        name: unbounded(name)?,
        type_name: unbounded(type_name),
        default: non_empty(one_line(default)),
        many: bounds.is_some_and(|bounds| !matches!(bounds, "1" | "0..1" | "1..1")),
        stereotypes,
        origin: origin.clone(),
    })
}
