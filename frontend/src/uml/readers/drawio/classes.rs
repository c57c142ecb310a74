//! The classes of a page.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;

use super::drawing::{Drawing, Vertex};
use super::form::Form;
use super::label::without_html;
use super::links::Link;
use crate::uml::Class;
use crate::uml::readers::plantuml::attribute;
use crate::uml::words::{one_line, take_stereotypes};

/// Reads the classes, and their generalisations and compositions. In a class diagram, a plain box
/// is a class.
pub(super) fn read(drawing: &Drawing, links: &[Link], is_class_diagram: bool) -> Vec<Class> {
    let is_class = |it: &Vertex| {
        it.form == Form::Class || is_class_diagram && it.form == Form::Square && !it.is_container
    };
    let mut classes = Vec::new();
    let mut places = HashMap::new();
    for (index, vertex) in drawing.wholes().filter(|(_, vertex)| is_class(vertex)) {
        let class = class(vertex);
        if !class.name.is_empty() {
            places.insert(index, classes.len());
            classes.push(class);
        }
    }
    for row in drawing.vertices.iter().filter(|it| it.form == Form::Text) {
        if let Some(&class) = row.whole.and_then(|whole| places.get(&whole)) {
            add_members(&mut classes[class], &row.text, row);
        }
    }
    let names: Vec<Arc<str>> = classes.iter().map(|it| it.name.as_str().into()).collect();
    let mut compositions = BTreeSet::new();
    for link in links {
        let [Some(&tail), Some(&head)] = link.ends.map(|end| places.get(&end?)) else {
            continue;
        };
        let line = &drawing.lines[link.lines[link.lines.len() - 1]];
        let (source, target) = if line.is_reversed {
            (head, tail)
        } else {
            (tail, head)
        };
        let ends = [
            ("startArrow", "startFill", source, target),
            ("endArrow", "endFill", target, source),
        ];
        for (marker, fill, marked, other) in ends {
            match (line.style.get(marker), !line.style.is(fill, "0")) {
                (Some("block"), false) => classes[other].parents.push(names[marked].clone()),
                (Some("diamond" | "diamondThin"), true) => _ = compositions.insert((marked, other)),
                _ => {}
            }
        }
    }
    for (whole, part) in compositions {
        classes[whole].parts.push(names[part].to_string());
    }
    classes
}

fn class(vertex: &Vertex) -> Class {
    let ruled = vertex.cell.value.split_once("<hr");
    let title = ruled.map_or_else(|| vertex.text.clone(), |(title, _)| without_html(title));
    let mut class = Class {
        origin: vertex.origin.clone(),
        ..Class::default()
    };
    class.name = one_line(&take_stereotypes(&title, &mut class.stereotypes));
    if let Some((_, members)) = ruled {
        add_members(&mut class, &without_html(&format!("<hr{members}")), vertex);
    }
    class
}

fn add_members(class: &mut Class, text: &str, row: &Vertex) {
    let members = text.lines().filter_map(|line| attribute(line, &row.origin));
    match class.stereotypes.has("enumeration") || class.stereotypes.has("enum") {
        true => class.literals.extend(members.map(|member| member.name)),
        false => class.attributes.extend(members),
    }
}
