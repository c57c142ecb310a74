//! The JSON of a project, as objects. `_type` is an object's class, and `{"$ref": ID}` refers to the
//! object with that `_id`.

use std::fmt;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::input::limits::Limit;
use crate::input::source::Source;
use crate::uml::readers::objects::{Objects, Value};
use crate::{Diagnostic, DiagnosticKind};

struct Builder {
    objects: Objects,
    /// The names of fields, each stored once.
    keys: HashSet<Rc<str>>,
    ids: HashMap<Rc<str>, u32>,
    /// The id that each `{"$ref": ID}` names.
    references: HashMap<u32, Rc<str>>,
}

/// The objects of a file. The first is its root.
pub(super) fn parse(source: &Source) -> Result<Objects, Diagnostic> {
    let mut builder = Builder {
        objects: Objects::new(source.text().len()),
        keys: HashSet::new(),
        ids: HashMap::new(),
        references: HashMap::new(),
    };
    let mut json = serde_json::Deserializer::from_str(source.text());
    let parsed = builder.deserialize(&mut json).and_then(|_| json.end());
    parsed.map_err(|error| refusal(source, &error))?;
    for entry in &mut builder.objects.entries {
        entry.values.retain_mut(|(_, value)| match value {
            Value::Object(index) => match builder.references.get(index) {
                Some(id) => builder.ids.get(id).map(|&target| *index = target).is_some(),
                None => true,
            },
            _ => true,
        });
    }
    Ok(builder.objects)
}

fn refusal(source: &Source, error: &serde_json::Error) -> Diagnostic {
    let lines = source.text().split_inclusive('\n');
    let before: usize = lines
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let at = before + error.column().saturating_sub(1);
    let text = error.to_string();
    let cause = text
        .rsplit_once(" at line ")
        .map_or(text.as_str(), |(cause, _)| cause);
    let (kind, message) = match cause {
        "recursion limit exceeded" => (DiagnosticKind::Limit, JSON_NESTING.exceeded()),
        _ if error.is_data() => (DiagnosticKind::Limit, cause.to_owned()),
        _ => (
            DiagnosticKind::Syntax,
            format!("this is not well-formed JSON: {cause}"),
        ),
    };
    source.diagnostic(kind, at..at, message)
}

/// The limit that `serde_json` sets.
const JSON_NESTING: Limit = Limit::new(127, "levels of nesting in JSON");

fn exceeded<E: Error>(limit: Limit) -> E {
    E::custom(limit.exceeded())
}

impl<'de> DeserializeSeed<'de> for &mut Builder {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Some(Value::Number(value.into())))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Some(Value::Number(value as f64)))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Some(Value::Number(value as f64)))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Some(Value::Number(value)))
    }

    fn visit_str<E>(self, value: &str) -> Result<Self::Value, E> {
        Ok(Some(Value::Text(value.into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let list = self.objects.add(None).map_err(exceeded)?;
        while let Some(item) = items.next_element_seed(&mut *self)? {
            if let Some(item) = item {
                self.objects.set(list, None, item).map_err(exceeded)?;
            }
        }
        Ok(Some(Value::Object(list)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let object = self.objects.add(None).map_err(exceeded)?;
        while let Some(key) = fields.next_key::<String>()? {
            let Some(value) = fields.next_value_seed(&mut *self)? else {
                continue;
            };
            match (key.as_str(), value) {
                ("_type", Value::Text(class)) => {
                    self.objects.entries[object as usize].class = Some(class)
                }
                ("$ref", Value::Text(id)) => _ = self.references.insert(object, id),
                (key, value) => {
                    if let ("_id", Value::Text(id)) = (key, &value) {
                        self.ids.entry(id.clone()).or_insert(object);
                    }
                    let key = self.keys.get_or_insert_with(key, |key| key.into()).clone();
                    self.objects
                        .set(object, Some(key), value)
                        .map_err(exceeded)?;
                }
            }
        }
        Ok(Some(Value::Object(object)))
    }
}
