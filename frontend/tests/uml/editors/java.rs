//! Writes objects as Java's `ObjectOutputStream` does, after Astah's header.

use std::collections::HashMap;

#[derive(Clone)]
pub enum Value {
    Number(f64),
    Text(String),
    Object(usize),
}

/// Objects that may refer to each other. A list is a class that writes its items itself.
#[derive(Default)]
pub struct Heap(Vec<Object>);

struct Object {
    class: String,
    fields: Vec<(&'static str, Value)>,
    items: Vec<usize>,
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<usize> for Value {
    fn from(object: usize) -> Self {
        Self::Object(object)
    }
}

impl Heap {
    pub fn add(&mut self, class: &str, fields: &[(&'static str, Value)]) -> usize {
        let (class, fields, items) = (
            format!("JP.co.esm.caddies.{class}"),
            fields.to_vec(),
            Vec::new(),
        );
        self.0.push(Object {
            class,
            fields,
            items,
        });
        self.0.len() - 1
    }

    pub fn set(&mut self, object: usize, field: &'static str, value: impl Into<Value>) {
        self.0[object].fields.push((field, value.into()));
    }

    /// Adds an item to the list in a field.
    pub fn push(&mut self, object: usize, field: &'static str, item: usize) {
        let list = match self.0[object].fields.iter().find(|it| it.0 == field) {
            Some(&(_, Value::Object(list))) => list,
            _ => {
                let list = self.add("ArrayList", &[]);
                self.set(object, field, list);
                list
            }
        };
        self.0[list].items.push(item);
    }

    pub fn stream(&self, root: usize) -> Vec<u8> {
        let mut writer = Writer {
            heap: self,
            bytes: HEADER.to_vec(),
            handles: HashMap::new(),
            count: 0,
        };
        writer.object(root);
        writer.bytes.extend([0x70, 0x79]);
        writer.bytes
    }
}

pub const HEADER: [u8; 8] = [0xAC, 0xED, 0, 5, 0, 0xEE, 0, 1];

struct Writer<'a> {
    heap: &'a Heap,
    bytes: Vec<u8>,
    /// The handle of each object, string and class, by a description of it.
    handles: HashMap<String, u32>,
    count: u32,
}

impl Writer<'_> {
    /// Writes a reference to what was written before, and tells whether there was any.
    fn refers(&mut self, key: &str) -> bool {
        let handle = self.handles.get(key).copied();
        handle
            .inspect(|it| {
                self.bytes
                    .extend([0x71].into_iter().chain(it.to_be_bytes()))
            })
            .is_some()
    }

    fn register(&mut self, key: String) {
        self.handles.insert(key, 0x7E_0000 + self.count);
        self.count += 1;
    }

    fn text(&mut self, text: &str) {
        let bytes = cesu8::to_java_cesu8(text);
        self.bytes.extend((bytes.len() as u16).to_be_bytes());
        self.bytes.extend(bytes.iter());
    }

    fn string(&mut self, text: &str) {
        let key = format!("string {text}");
        if !self.refers(&key) {
            self.bytes.push(0x74);
            self.register(key);
            self.text(text);
        }
    }

    fn object(&mut self, index: usize) {
        let (key, object) = (format!("object {index}"), &self.heap.0[index]);
        if self.refers(&key) {
            return;
        }
        self.bytes.push(0x73);
        self.class(object);
        self.register(key);
        for (_, value) in &object.fields {
            match value {
                Value::Number(number) => self.bytes.extend(number.to_be_bytes()),
                Value::Text(text) => self.string(text),
                Value::Object(other) => self.object(*other),
            }
        }
        self.bytes.extend([0x77, 4]);
        self.bytes.extend((object.items.len() as u32).to_be_bytes());
        object.items.iter().for_each(|&item| self.object(item));
        self.bytes.push(0x78);
    }

    fn class(&mut self, Object { class, fields, .. }: &Object) {
        let key = format!(
            "class {class} {:?}",
            Vec::from_iter(fields.iter().map(|it| it.0))
        );
        if self.refers(&key) {
            return;
        }
        self.bytes.push(0x72);
        self.text(class);
        self.register(key);
        self.bytes.extend([0, 0, 0, 0, 0, 0, 0, 1, 3]);
        self.bytes.extend((fields.len() as u16).to_be_bytes());
        for (name, value) in fields {
            let is_number = matches!(value, Value::Number(_));
            self.bytes.push(if is_number { b'D' } else { b'L' });
            self.text(name);
            if !is_number {
                self.string("Ljava/lang/Object;");
            }
        }
        self.bytes.extend([0x78, 0x70]);
    }
}
