//! From the attributes of a class to the fields of a form.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::Serialize;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::crud::{Form, Storyboard};

/// The literals of each enumeration.
pub struct Enumerations<'a>(HashMap<&'a str, &'a [String]>);

/// For each use case and class, the objects that are shown and those that are filled in.
pub struct Instances<'a>(HashMap<(usize, &'a str), [HashSet<&'a str>; 2]>);

#[derive(Serialize)]
pub struct FormView<'a> {
    object: &'a str,
    class: &'a str,
    /// The name that its values are kept under, from one page to the next.
    key: &'a str,
    is_input: bool,
    fields: Vec<Field<'a>>,
}

#[derive(Serialize)]
struct Field<'a> {
    name: &'a str,
    /// The `type` of its `input` element.
    kind: &'static str,
    /// The attribute's default.
    value: &'a str,
    options: &'a [String],
    many: bool,
}

impl<'a> Enumerations<'a> {
    pub fn new(diagrams: &'a Diagrams) -> Self {
        let classes = diagrams.classes.iter().filter(|it| !it.literals.is_empty());
        Self(classes.map(|it| (&*it.name, &*it.literals)).collect())
    }
}

impl<'a> Instances<'a> {
    pub fn new(board: &'a Storyboard) -> Self {
        let mut instances = HashMap::<_, [HashSet<_>; 2]>::new();
        for screen in &board.screens {
            for form in &screen.forms {
                let objects = instances.entry((screen.entry, class(form))).or_default();
                objects[usize::from(form.is_input)].insert(form.object.as_str());
            }
        }
        Self(instances)
    }

    /// What is typed into `details : Member` is shown as `member : Member`, unless the use case
    /// has several of the class.
    pub fn key(&self, entry: usize, form: &'a Form) -> &'a str {
        let is_sole = self.0[&(entry, class(form))].iter().all(|it| it.len() <= 1);
        match class(form) {
            class if is_sole && !class.is_empty() => class,
            _ => &form.object,
        }
    }
}

/// The name of a form's class, if that is drawn.
fn class<'a>(form: &'a Form) -> &'a str {
    form.classes.last().map_or("", |class| &class.name)
}

impl<'a> FormView<'a> {
    /// An object without attributes is one field.
    pub fn new(form: &'a Form, key: &'a str, enumerations: &Enumerations<'a>) -> Self {
        let field = |name, type_name: &str, value: &'a str, many| Field {
            name,
            kind: kind(type_name),
            value: value.trim_matches(['"', '\'']),
            options: enumerations.0.get(type_name).copied().unwrap_or_default(),
            many,
        };
        let class = class(form);
        // A class may redefine what it inherits.
        let attributes = form.classes.iter().flat_map(|class| &class.attributes);
        let attributes: IndexMap<_, _> = attributes.map(|it| (&*it.name, it)).collect();
        let fields = attributes.into_iter().map(|(name, it)| {
            let type_name = it.type_name.as_deref().unwrap_or_default();
            field(
                name,
                type_name,
                it.default.as_deref().unwrap_or_default(),
                it.many,
            )
        });
        let is_meant =
            |it: &Field| form.only.is_empty() || form.only.iter().any(|name| name == it.name);
        let mut fields: Vec<_> = fields.filter(is_meant).collect();
        if fields.is_empty() {
            fields.push(field(
                form.only.first().unwrap_or(&form.object),
                class,
                "",
                false,
            ));
        }
        Self {
            object: &form.object,
            class,
            key,
            is_input: form.is_input,
            fields,
        }
    }
}

fn kind(type_name: &str) -> &'static str {
    match type_name.to_lowercase().as_str() {
        "int" | "integer" | "long" | "short" | "unlimitednatural" | "real" | "float" | "double"
        | "decimal" | "number" => "number",
        "bool" | "boolean" => "checkbox",
        "date" => "date",
        "time" => "time",
        "datetime" | "timestamp" => "datetime-local",
        "email" => "email",
        "password" => "password",
        _ => "text",
    }
}
