//! A signal with its values, as traces and the test protocol spell it: `Data(0,true)`.

use std::fmt;

use super::syntax::{Expr, application};
use super::tokens::{Token, tokens};

/// One value of a signal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Datum {
    Boolean(bool),
    Integer(i32),
    /// A string, or a literal of an enumeration.
    Literal(String),
}

/// A signal with its values. It is displayed without spaces, as `Data(0,true)`.
///
/// ```
/// use tazo_frontend::uml::timed::Message;
///
/// let message = Message::parse("Drink(\"strong\", 02)");
/// assert_eq!((message.signal(), message.to_string().as_str()), ("Drink", "Drink(strong,2)"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Message {
    pub(crate) signal: String,
    pub(crate) values: Vec<Datum>,
}

impl Datum {
    /// The value that an expression spells out, in which any name is a literal.
    pub fn of(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::Number(number) if number.is_integer() => {
                number.to_integer().try_into().ok().map(Self::Integer)
            }
            Expr::Binary("-", zero, operand) if **zero == Expr::Number(0.into()) => {
                match Self::of(operand)? {
                    Self::Integer(value) => Some(Self::Integer(-value)),
                    _ => None,
                }
            }
            &Expr::Truth(value) => Some(Self::Boolean(value)),
            Expr::Name(name) => Some(Self::Literal(name.own.clone())),
            _ => None,
        }
    }
}

impl Message {
    /// Reads `NAME` or `NAME(VALUES)`. Any other text is the name of a signal without values.
    pub fn parse(text: &str) -> Self {
        let valued = application(text).and_then(|(signal, arguments)| {
            Some((
                signal,
                arguments.iter().map(Datum::of).collect::<Option<_>>()?,
            ))
        });
        let (signal, values) = valued.unwrap_or((text, Vec::new()));
        let signal = signal.to_owned();
        Self { signal, values }
    }

    /// The name of the signal.
    pub fn signal(&self) -> &str {
        &self.signal
    }
}

impl fmt::Display for Datum {
    /// A literal has quotes unless it is one word, and no truth value.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Literal(text) => {
                let is_word = matches!(tokens(text)[..], [(Token::Word(word), _)] if word == text);
                match is_word && text.to_lowercase().parse::<bool>().is_err() {
                    true => f.write_str(text),
                    false => write!(f, "\"{text}\""),
                }
            }
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = Vec::from_iter(self.values.iter().map(Datum::to_string));
        match values.is_empty() {
            true => f.write_str(&self.signal),
            false => write!(f, "{}({})", self.signal, values.join(",")),
        }
    }
}
