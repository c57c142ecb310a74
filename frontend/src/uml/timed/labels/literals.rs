//! The strings and enumeration literals. In the network each is a number, from 1.

use hashbrown::{HashMap, HashSet};

use super::condition::Data;
use super::term::Sort;
use crate::uml::timed::names::Names;
use crate::uml::timed::text::message::Datum;
use crate::uml::timed::text::syntax::Name;

#[derive(Default)]
pub(crate) struct Literals {
    /// Each literal's text and identifier. The last is one that no diagram mentions.
    list: Vec<(String, String)>,
    codes: HashMap<String, i32>,
    /// The literals that need no quotes, as no variable has their name.
    bare: HashSet<String>,
}

impl Literals {
    pub fn new(mut texts: Vec<String>, bare: HashSet<String>, names: &mut Names) -> Self {
        let mut other = "other".to_owned();
        while texts.contains(&other) {
            other.push('_');
        }
        texts.extend((!texts.is_empty()).then_some(other));
        let mut literals = Self {
            bare,
            ..Self::default()
        };
        for text in texts {
            let code = literals.list.len() as i32 + 1;
            if literals.codes.try_insert(text.clone(), code).is_ok() {
                let identifier = names.fresh_for_labels(&format!("literal {text}"));
                literals.list.push((text, identifier));
            }
        }
        literals
    }

    /// The code of the literal that a name is, as in `strong`, `"strong"` or `Kind::strong`.
    pub fn named(&self, name: &Name) -> Option<i32> {
        let is_own = matches!(name.owner.as_deref(), Some("self" | "this"));
        let code = *self.codes.get(&name.own)?;
        (name.is_quoted || self.bare.contains(&name.own) && !is_own).then_some(code)
    }

    /// The code of a literal that equals none that the diagrams mention.
    pub fn other(&self) -> i32 {
        self.list.len() as i32
    }

    pub fn data(&self, code: i32) -> Data {
        Data::constant(&self.list[code as usize - 1].1, code, Sort::Literal)
    }

    /// The number that stands for a value, if that is of the sort.
    pub fn encode(&self, datum: &Datum, sort: Sort) -> Option<i32> {
        match (datum, sort) {
            (&Datum::Integer(value), Sort::Integer) => Some(value),
            (&Datum::Boolean(value), Sort::Boolean) => Some(value.into()),
            (Datum::Literal(text), Sort::Literal) => self.codes.get(text).copied(),
            _ => None,
        }
    }

    /// A variable of literals is `null` until it is set.
    pub fn decode(&self, value: i32, sort: Sort) -> Datum {
        match sort {
            Sort::Boolean => Datum::Boolean(value != 0),
            Sort::Literal => {
                let known = self.list.get((value as usize).wrapping_sub(1));
                Datum::Literal(known.map_or("null", |it| &it.0).to_owned())
            }
            Sort::Integer | Sort::Clock => Datum::Integer(value),
        }
    }

    /// The constants that the network needs for them.
    pub fn declarations(&self) -> impl Iterator<Item = String> {
        let numbered = self.list.iter().zip(1..);
        numbered.map(|((_, identifier), code)| format!("const int {identifier} = {code};"))
    }
}
