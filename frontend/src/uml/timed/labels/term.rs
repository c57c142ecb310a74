//! Expressions over integers as trees, from which their sorts and their values are worked out.

use crate::ids::list_id;
use crate::uml::timed::slot::Slot;

list_id! {
    /// An index into the list of clocks and variables.
    SymbolId
}

/// The master clock.
pub(crate) const TIME: SymbolId = SymbolId::new(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Clock,
    Integer,
    Boolean,
    /// A string or an enumeration's literal.
    Literal,
}

/// What holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Holder {
    Symbol(SymbolId),
    Slot(Slot),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Constant(i32, Sort),
    Held(Holder),
    Not(Box<Term>),
    Binary(&'static str, Box<Term>, Box<Term>),
    /// A clock, or text of the translation's own.
    Opaque,
}

impl Term {
    pub fn binary(operator: &'static str, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    /// Calls `visit` on itself and on all that it holds.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Self)) {
        visit(self);
        match self {
            Self::Not(inner) => inner.walk(visit),
            Self::Binary(_, left, right) => [left, right].iter().for_each(|it| it.walk(visit)),
            _ => {}
        }
    }

    pub fn holders(&self) -> Vec<Holder> {
        let mut holders = Vec::new();
        self.walk(&mut |part| {
            if let Self::Held(holder) = part {
                holders.push(*holder);
            }
        });
        holders
    }
}
