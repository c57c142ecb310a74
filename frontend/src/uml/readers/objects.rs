//! A project as StarUML and Astah save it: objects of named classes, whose fields refer to each
//! other. The graph has cycles, so objects are entries of one list.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use tazo_checker::limits::poll;

use crate::input::limits::{Limit, NESTING};
use crate::uml::limits::{OBJECT_REREADS, OBJECT_VALUES};
use crate::uml::words::one_line;
use crate::{Diagnostic, DiagnosticKind};

/// What reading an item of a list counts as. The item may become an element of a diagram.
const ITEM_BYTES: usize = 256;

/// The value of a field, or an item of a list. Null is left out.
#[derive(Clone)]
pub(super) enum Value {
    /// A number, or 1 for true and 0 for false.
    Number(f64),
    Text(Rc<str>),
    /// An index into the objects.
    Object(u32),
}

#[derive(Default)]
pub(super) struct Entry {
    pub class: Option<Rc<str>>,
    /// The fields by name. The items of a list have none.
    pub values: Vec<(Option<Rc<str>>, Value)>,
}

pub(super) struct Objects {
    pub entries: Vec<Entry>,
    count: usize,
    /// References let a small file name one large object very often. This bounds that work.
    allowance: Cell<usize>,
}

/// One of the [`Objects`].
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    objects: &'a Objects,
    index: u32,
}

impl Objects {
    /// No objects yet, for a file of this size.
    pub fn new(bytes: usize) -> Self {
        Self {
            entries: Vec::new(),
            count: 0,
            allowance: Cell::new(bytes.max(1 << 20) * OBJECT_REREADS.max),
        }
    }

    /// Counts things that take memory.
    pub fn reserve(&mut self, count: usize) -> Result<(), Limit> {
        poll();
        self.count += count;
        (self.count <= OBJECT_VALUES.max)
            .then_some(())
            .ok_or(OBJECT_VALUES)
    }

    /// Adds an object without fields, and returns its index.
    pub fn add(&mut self, class: Option<Rc<str>>) -> Result<u32, Limit> {
        self.reserve(1)?;
        let values = Vec::new();
        self.entries.push(Entry { class, values });
        Ok(self.entries.len() as u32 - 1)
    }

    /// Gives an object a field, or an item.
    pub fn set(&mut self, object: u32, field: Option<Rc<str>>, value: Value) -> Result<(), Limit> {
        self.reserve(1)?;
        self.entries[object as usize].values.push((field, value));
        Ok(())
    }

    /// All objects, in the order of the file.
    pub fn iter(&self) -> impl Iterator<Item = Object<'_>> {
        (0..self.entries.len() as u32).map(|index| Object {
            objects: self,
            index,
        })
    }

    /// The outcome of reading the objects. Past the limit they seem empty, and any other fault may
    /// come of that.
    pub fn within_limit(
        &self,
        file: &str,
        outcome: Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        match self.allowance.get() {
            0 => Err(Diagnostic::in_file(
                DiagnosticKind::Limit,
                file,
                OBJECT_REREADS.exceeded(),
            )),
            _ => outcome,
        }
    }

    /// Counts some work, and tells whether it is allowed.
    fn spend(&self, amount: usize) -> bool {
        poll();
        (self.allowance).set(self.allowance.get().saturating_sub(amount));
        self.allowance.get() > 0
    }
}

impl<'a> Object<'a> {
    /// The name of the object's class, without its package.
    pub fn class(self) -> &'a str {
        let class = self.entry().class.as_deref();
        class
            .filter(|it| self.objects.spend(it.len() / 32))
            .unwrap_or_default()
    }

    /// The object that a field refers to.
    pub fn get(self, field: &str) -> Option<Self> {
        self.object(self.value(field)?)
    }

    /// The objects in the list that a field refers to.
    pub fn all(self, field: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(field).into_iter().flat_map(Self::items)
    }

    /// The objects in a list. Java's `Vector` keeps them in an array.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let values = self
            .get("elementData")
            .unwrap_or(self)
            .entry()
            .values
            .iter();
        (values.take_while(move |_| self.objects.spend(ITEM_BYTES)))
            .filter_map(move |(field, value)| self.object(value).filter(|_| field.is_none()))
    }

    /// The text of a field, which is empty if it has none.
    pub fn text(self, field: &str) -> &'a str {
        match self.value(field) {
            Some(Value::Text(text)) if self.objects.spend(text.len()) => text,
            _ => "",
        }
    }

    /// The text of a field, on one line.
    pub fn line(self, field: &str) -> String {
        one_line(self.text(field))
    }

    pub fn number(self, field: &str) -> Option<f64> {
        match self.value(field)? {
            Value::Number(number) => Some(*number),
            _ => self.text(field).parse().ok(),
        }
    }

    /// The objects that follow each other from this one, as owners do. A cycle is cut off.
    pub fn chain(self, next: impl Fn(Self) -> Option<Self>) -> impl Iterator<Item = Self> {
        std::iter::successors(next(self), move |&object| next(object)).take(NESTING.max)
    }

    fn entry(self) -> &'a Entry {
        &self.objects.entries[self.index as usize]
    }

    fn value(self, field: &str) -> Option<&'a Value> {
        let values = &self.entry().values;
        let mut fields = self
            .objects
            .spend(1 + values.len() / 16)
            .then(|| values.iter())?;
        Some(&fields.find(|(name, _)| name.as_deref() == Some(field))?.1)
    }

    fn object(self, value: &Value) -> Option<Self> {
        match *value {
            Value::Object(index) => Some(Self { index, ..self }),
            _ => None,
        }
    }
}

impl PartialEq for Object<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Object<'_> {}

impl Hash for Object<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}
