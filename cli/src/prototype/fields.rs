//! From the attributes of a class to the fields of a form.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::crud::Form;

/// The literals of each enumeration.
pub struct Enumerations<'a>(HashMap<&'a str, &'a [String]>);

#[derive(Serialize)]
pub struct FormView<'a> {
    object: &'a str,
    class: &'a str,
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

impl<'a> FormView<'a> {
    /// An object without attributes is one field.
    pub fn new(form: &'a Form, enumerations: &Enumerations<'a>) -> Self {
        let field = |name, type_name: &str, value: &'a str, many| Field {
            name,
            kind: kind(type_name),
            value: value.trim_matches(['"', '\'']),
            options: enumerations.0.get(type_name).copied().unwrap_or_default(),
            many,
        };
        let class = form.classes.last().map_or("", |class| &class.name);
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
        let mut fields: Vec<_> = fields.collect();
        if fields.is_empty() {
            fields.push(field(&form.object, class, "", false));
        }
        Self {
            object: &form.object,
            class,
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
