//! Java's serialization stream, as objects. Only its grammar is followed: no class is loaded, and
//! nothing is run. The grammar is in chapter 6 of the Java Object Serialization Specification.
//!
//! An object stands where it is first referred to, so a stream may nest as deep as it is long. The
//! objects that are being read are therefore kept on a stack of the parser's own.

use std::rc::Rc;

use crate::input::limits::Limit;
use crate::uml::limits::JAVA_FIELDS;
use crate::uml::readers::objects::{Objects, Value};
use crate::{Diagnostic, DiagnosticKind};

const MAGIC: [u8; 4] = [0xAC, 0xED, 0, 5];
/// Astah writes four bytes of its own after Java's header.
const HEADER: usize = MAGIC.len() + 4;
const FIRST_HANDLE: u32 = 0x7E_0000;

const NULL: u8 = 0x70;
const REFERENCE: u8 = 0x71;
const CLASS_DESCRIPTOR: u8 = 0x72;
const OBJECT: u8 = 0x73;
const STRING: u8 = 0x74;
const ARRAY: u8 = 0x75;
const CLASS: u8 = 0x76;
const BLOCK: u8 = 0x77;
const END_OF_BLOCKS: u8 = 0x78;
const RESET: u8 = 0x79;
const LONG_BLOCK: u8 = 0x7A;
const LONG_STRING: u8 = 0x7C;
const ENUM: u8 = 0x7E;

/// The flags of a class that writes more than its fields, by `writeObject` or `writeExternal`.
const WRITES_MORE: u8 = 0x01 | 0x08;
const EXTERNALIZABLE: u8 = 0x04;

type Result<T> = std::result::Result<T, (DiagnosticKind, String)>;

/// A class, as the stream describes it.
struct Class {
    /// The name without a package. That of an array is the letter of its elements' type.
    name: Rc<str>,
    /// What an object of the class has in the stream, from its farthest superclass on.
    parts: Vec<Part>,
}

#[derive(Clone)]
enum Part {
    /// A field, with the letter of its type.
    Field(u8, Rc<str>),
    /// Blocks and objects up to an end marker. Lists keep their items there.
    Annotation,
}

/// What a later reference may name.
#[derive(Clone)]
enum Handle {
    Class(Rc<Class>),
    Value(Value),
    /// A class whose description is not complete, or an instance of `Class`.
    Opaque,
}

/// An object or an array that is being read.
enum Open {
    Object {
        index: u32,
        class: Rc<Class>,
        next: usize,
    },
    Array {
        index: u32,
        left: usize,
    },
}

struct Parser<'a> {
    rest: &'a [u8],
    objects: Objects,
    handles: Vec<Handle>,
    open: Vec<Open>,
}

pub(super) fn parse(file: &str, bytes: &[u8]) -> std::result::Result<Objects, Diagnostic> {
    let mut parser = Parser {
        rest: bytes,
        objects: Objects::new(bytes.len()),
        handles: Vec::new(),
        open: Vec::new(),
    };
    match parser.stream() {
        Ok(()) => Ok(parser.objects),
        Err((kind, message)) => {
            let message = format!(
                "the project, at byte {}: {message}",
                bytes.len() - parser.rest.len()
            );
            Err(Diagnostic::in_file(kind, file, message))
        }
    }
}

fn damaged<T>(what: &str) -> Result<T> {
    Err((
        DiagnosticKind::Unreadable,
        format!("{what}; the file is damaged, or of an unknown version of Astah"),
    ))
}

fn exceeded(limit: Limit) -> (DiagnosticKind, String) {
    (DiagnosticKind::Limit, limit.exceeded())
}

impl<'a> Parser<'a> {
    fn stream(&mut self) -> Result<()> {
        if !self.take(HEADER)?.starts_with(&MAGIC) {
            return damaged("this is no stream of Java objects");
        }
        while !self.rest.is_empty() {
            if self.skip(RESET) {
                self.handles.clear();
            } else {
                self.content()?;
            }
            while let Some(open) = self.open.pop() {
                self.resume(open)?;
            }
        }
        Ok(())
    }

    /// Reads the next part of an object. If that opens another, the other is finished first.
    fn resume(&mut self, open: Open) -> Result<()> {
        let (index, field, value) = match open {
            Open::Array { left: 0, .. } => return Ok(()),
            Open::Array { index, left } => {
                self.open.push(Open::Array {
                    index,
                    left: left - 1,
                });
                (index, None, self.content()?)
            }
            Open::Object { index, class, next } => {
                let Some(part) = class.parts.get(next).cloned() else {
                    return Ok(());
                };
                let goes_on = matches!(part, Part::Annotation) && !self.skip(END_OF_BLOCKS);
                let next = next + usize::from(!goes_on);
                self.open.push(Open::Object { index, class, next });
                match part {
                    Part::Annotation if goes_on => (index, None, self.content()?),
                    Part::Annotation => return Ok(()),
                    Part::Field(b'L' | b'[', name) => (index, Some(name), self.content()?),
                    Part::Field(letter, name) => (index, Some(name), self.primitive(letter)?),
                }
            }
        };
        value.map_or(Ok(()), |value| {
            self.objects.set(index, field, value).map_err(exceeded)
        })
    }

    /// Reads a value. An object or an array is only opened.
    fn content(&mut self) -> Result<Option<Value>> {
        let value = match self.byte()? {
            NULL => None,
            REFERENCE => match self.reference()? {
                Handle::Value(value) => Some(value),
                _ => None,
            },
            tag @ (STRING | LONG_STRING) => Some(Value::Text(self.new_string(tag)?)),
            OBJECT => {
                let (index, class) = self.new_object()?;
                self.open.push(Open::Object {
                    index,
                    class,
                    next: 0,
                });
                Some(Value::Object(index))
            }
            ARRAY => {
                let (index, class) = self.new_object()?;
                let left = self.unsigned(4)?;
                match class.name.bytes().next().and_then(width) {
                    Some(width) => _ = self.take(left.saturating_mul(width))?,
                    None => self.open.push(Open::Array { index, left }),
                }
                Some(Value::Object(index))
            }
            ENUM => {
                let (index, _) = self.new_object()?;
                self.string()?;
                Some(Value::Object(index))
            }
            CLASS => {
                self.class()?;
                self.register(Handle::Opaque)?;
                None
            }
            tag @ (BLOCK | LONG_BLOCK) => {
                let length = self.unsigned(if tag == BLOCK { 1 } else { 4 })?;
                self.take(length)?;
                None
            }
            tag => return damaged(&format!("no value starts with the byte {tag:#04x}")),
        };
        Ok(value)
    }

    fn new_object(&mut self) -> Result<(u32, Rc<Class>)> {
        let Some(class) = self.class()? else {
            return damaged("an object has no class");
        };
        let index = self
            .objects
            .add(Some(class.name.clone()))
            .map_err(exceeded)?;
        self.handles.push(Handle::Value(Value::Object(index)));
        Ok((index, class))
    }

    /// Reads a class. Its description ends with that of its superclass.
    fn class(&mut self) -> Result<Option<Rc<Class>>> {
        let mut described = Vec::new();
        let mut parent = loop {
            match self.byte()? {
                NULL => break None,
                REFERENCE => match self.reference()? {
                    Handle::Class(class) => break Some(class),
                    _ => return damaged("a reference to a class names something else"),
                },
                CLASS_DESCRIPTOR => described.push((self.handles.len(), self.own_description()?)),
                tag => return damaged(&format!("no class starts with the byte {tag:#04x}")),
            }
        };
        for (handle, mut class) in described.into_iter().rev() {
            let inherited = parent.iter().flat_map(|parent| &parent.parts);
            class.parts.splice(..0, inherited.cloned());
            if class.parts.len() > JAVA_FIELDS.max {
                return Err(exceeded(JAVA_FIELDS));
            }
            self.objects.reserve(class.parts.len()).map_err(exceeded)?;
            let class = Rc::new(class);
            self.handles[handle] = Handle::Class(class.clone());
            parent = Some(class);
        }
        Ok(parent)
    }

    /// Reads a class's name and its own fields.
    fn own_description(&mut self) -> Result<Class> {
        let name = self.text(2)?;
        let name = name.strip_prefix('[').or_else(|| name.rsplit('.').next());
        let name = name.unwrap_or_default().into();
        // The serialVersionUID, which Astah keeps when it adds fields.
        self.take(8)?;
        self.register(Handle::Opaque)?;
        let (flags, count) = (self.byte()?, self.unsigned(2)?);
        self.objects.reserve(count).map_err(exceeded)?;
        let mut parts = Vec::new();
        for _ in 0..count {
            let letter = self.byte()?;
            parts.push(Part::Field(letter, self.text(2)?));
            if matches!(letter, b'L' | b'[') {
                self.string()?;
            }
        }
        if flags & WRITES_MORE != 0 {
            parts.push(Part::Annotation);
        } else if flags & EXTERNALIZABLE != 0 {
            return damaged("a class writes data that only it can read");
        }
        match self.skip(END_OF_BLOCKS) {
            true => Ok(Class { name, parts }),
            false => damaged("a class has an annotation"),
        }
    }

    /// Reads a string, or a reference to one.
    fn string(&mut self) -> Result<()> {
        match self.byte()? {
            REFERENCE => self.reference().map(drop),
            tag @ (STRING | LONG_STRING) => self.new_string(tag).map(drop),
            _ => damaged("a string is missing"),
        }
    }

    fn new_string(&mut self, tag: u8) -> Result<Rc<str>> {
        let text = self.text(if tag == STRING { 2 } else { 8 })?;
        self.register(Handle::Value(Value::Text(text.clone())))?;
        Ok(text)
    }

    /// Reads a length of so many bytes, and then a text in Java's modified UTF-8.
    fn text(&mut self, length_bytes: usize) -> Result<Rc<str>> {
        let length = self.unsigned(length_bytes)?;
        cesu8::from_java_cesu8(self.take(length)?)
            .map_or_else(|_| damaged("a string is no text"), |it| Ok(it.into()))
    }

    fn register(&mut self, handle: Handle) -> Result<()> {
        self.handles.push(handle);
        self.objects.reserve(1).map_err(exceeded)
    }

    fn reference(&mut self) -> Result<Handle> {
        let index = (self.unsigned(4)? as u32).wrapping_sub(FIRST_HANDLE);
        let handle = self.handles.get(index as usize).cloned();
        handle.map_or_else(|| damaged("a reference names nothing"), Ok)
    }

    /// Reads a number. Zero and false are left out, as null is.
    fn primitive(&mut self, letter: u8) -> Result<Option<Value>> {
        let Some(width) = width(letter) else {
            return damaged("a field has no type");
        };
        let bits = self.bits(width)?;
        let spare = 64 - 8 * width;
        let number = match letter {
            b'D' => f64::from_bits(bits),
            b'F' => f32::from_bits(bits as u32).into(),
            _ => ((bits << spare) as i64 >> spare) as f64,
        };
        Ok((number != 0.0).then_some(Value::Number(number)))
    }

    fn bits(&mut self, bytes: usize) -> Result<u64> {
        Ok((self.take(bytes)?.iter()).fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn unsigned(&mut self, bytes: usize) -> Result<usize> {
        Ok(self.bits(bytes)?.try_into().unwrap_or(usize::MAX))
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    /// Passes over a marker, and tells whether it was next.
    fn skip(&mut self, marker: u8) -> bool {
        self.rest.first() == Some(&marker) && self.rest.split_off_first().is_some()
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest
            .split_off(..count)
            .map_or_else(|| damaged("it ends too early"), Ok)
    }
}

/// How many bytes a primitive type has.
fn width(letter: u8) -> Option<usize> {
    match letter {
        b'B' | b'Z' => Some(1),
        b'C' | b'S' => Some(2),
        b'I' | b'F' => Some(4),
        b'J' | b'D' => Some(8),
        _ => None,
    }
}
