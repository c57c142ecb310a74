//! Gives an expression its meaning, and finds the scale that makes every time a whole number.

use hashbrown::HashMap;
use tazo_checker::network::MAX_CLOCK_CONSTANT;
use tazo_checker::trace::Time;

use super::condition::{Amount, ClockTest, Condition, Data};
use super::symbols::{Meaning, Sort, SymbolId, Symbols};
use super::term::{Holder, Term};
use crate::uml::timed::slot::Slot;
use crate::uml::timed::text::syntax::{COMPARISONS, Expr, Name};

/// Constants stay below this, so that one more operation cannot overflow.
const MAX_PART: i128 = 1 << 60;

/// UPPAAL's `int` reaches this far.
const PLAIN_INTEGER: i32 = 32_767;

/// What an expression stands for.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// A number that is written out, and the same with each `/` rounded as for integers.
    Constant(Time, Time),
    Integer(Data),
    Literal(Data),
    /// A clock, or the difference of two.
    Clock(Data),
    Condition(Condition),
    Unknown,
}

/// What is wrong with an expression, as a clause.
pub(crate) type Result<T> = std::result::Result<T, String>;

/// The constants met so far.
pub(crate) struct Scale {
    /// The network has this many units of time for one of the diagram.
    pub factor: u32,
    longest: Time,
    /// The greatest magnitude of an integer.
    pub widest: i32,
}

pub(crate) struct Resolver<'r> {
    pub scale: &'r mut Scale,
    pub slots: &'r HashMap<Slot, Data>,
    pub lookup: &'r mut dyn FnMut(&Name) -> Result<Value>,
}

impl Scale {
    pub fn new(factor: u32) -> Self {
        Self {
            factor: factor.max(1),
            longest: 1.into(),
            widest: 0,
        }
    }

    /// The type of the network's integers. `initial` is a value that it must hold besides the
    /// constants.
    pub fn integer_type(&self, initial: i32) -> String {
        match self.widest.max(initial.saturating_abs()).saturating_mul(2) {
            ..=PLAIN_INTEGER => "int".to_owned(),
            reach => format!("int[-{reach},{reach}]"),
        }
    }

    fn admit(&mut self, time: Time) -> Result<()> {
        let factor = i128::from(self.factor);
        let factor = factor * (time * factor).denom();
        let longest = self.longest.max(time).max(-time);
        let limit = Time::from(i128::from(MAX_CLOCK_CONSTANT));
        if longest > limit / factor {
            return Err(format!(
                "the longest time, {longest}, is past the limit of {limit} steps of 1/{factor}, the finest that the times need"
            ));
        }
        (self.factor, self.longest) = (factor as u32, longest);
        Ok(())
    }
}

impl Symbols {
    /// The value of a name, with each symbol spelt by `spell`.
    pub fn value(&self, meaning: Meaning, spell: impl Fn(SymbolId) -> String) -> Value {
        match meaning {
            Meaning::Constant(value) => Value::Constant(value, value),
            Meaning::Truth(value) => Value::Condition(Condition::Known(value)),
            Meaning::Unknown => Value::Unknown,
            Meaning::Literal(code) => Value::Literal(self.literals.data(code)),
            Meaning::Symbol(id) => {
                let data = Data {
                    text: spell(id),
                    reads: vec![id],
                    term: Term::Held(Holder::Symbol(id)),
                };
                match self.list[id].sort {
                    Sort::Clock => Value::Clock(data),
                    Sort::Integer | Sort::Literal => Value::Integer(data),
                    Sort::Boolean => Value::Condition(Condition::Data(data)),
                }
            }
        }
    }
}

impl Resolver<'_> {
    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        Ok(match expr {
            &Expr::Number(value) => Value::Constant(value, value),
            &Expr::Truth(value) => Value::Condition(Condition::Known(value)),
            Expr::Name(name) => (self.lookup)(name)?,
            Expr::Slot(slot) => self
                .slots
                .get(slot)
                .cloned()
                .map_or(Value::Unknown, Value::Integer),
            Expr::Unknown => Value::Unknown,
            Expr::Not(inner) => Value::Condition(self.condition(inner)?.negated()),
            Expr::Binary(operator @ ("&&" | "||" | "imply"), left, right) => {
                let (left, right) = (self.condition(left)?, self.condition(right)?);
                Value::Condition(match *operator {
                    "imply" => connect("||", left.negated(), right),
                    _ => connect(operator, left, right),
                })
            }
            Expr::Binary(operator, left, right) => match (self.value(left)?, self.value(right)?) {
                (Value::Unknown, _) | (_, Value::Unknown) => Value::Unknown,
                // Literals have no order, and equal no number.
                (literal @ Value::Literal(_), other) | (other, literal @ Value::Literal(_)) => {
                    match (*operator, &other) {
                        ("==" | "!=", Value::Literal(_) | Value::Integer(_)) => {
                            Value::Condition(self.compare(operator, other, literal)?)
                        }
                        _ => Value::Unknown,
                    }
                }
                (left, right) if COMPARISONS.contains(operator) => {
                    Value::Condition(self.compare(operator, left, right)?)
                }
                (left, right) => self.compute(operator, left, right)?,
            },
        })
    }

    pub fn condition(&mut self, expr: &Expr) -> Result<Condition> {
        Ok(match self.value(expr)? {
            Value::Condition(condition) => condition,
            Value::Integer(data) => Condition::Data(data),
            Value::Constant(..) | Value::Literal(_) | Value::Clock(_) | Value::Unknown => {
                Condition::Unknown
            }
        })
    }

    /// A length of time, unless it is unknown.
    pub fn amount(&mut self, value: Value) -> Result<Option<Amount>> {
        Ok(Some(match value {
            Value::Constant(time, _) => {
                self.scale.admit(time)?;
                Amount::Fixed(time)
            }
            Value::Unknown | Value::Literal(_) | Value::Condition(_) => return Ok(None),
            other => Amount::Varying(self.integer(other)?),
        }))
    }

    pub fn integer(&mut self, value: Value) -> Result<Data> {
        match value {
            Value::Integer(data) | Value::Literal(data) => Ok(data),
            Value::Constant(_, number) => {
                let whole = number
                    .is_integer()
                    .then(|| i32::try_from(number.to_integer()).ok());
                let whole = whole.flatten().filter(|&whole| whole != i32::MIN);
                let whole = whole.ok_or(format!("{number} is not a 32-bit integer"))?;
                self.scale.widest = self.scale.widest.max(whole.abs());
                Ok(number_data(whole))
            }
            Value::Condition(condition) => as_data(&condition).ok_or_else(|| {
                "a test of a clock or of something unknown cannot be used as a value".to_owned()
            }),
            Value::Clock(_) => {
                Err("a clock can only be compared, as in `x < 5` or `x - y < 5`".to_owned())
            }
            Value::Unknown => Err("the value is not known".to_owned()),
        }
    }

    fn compare(&mut self, operator: &'static str, left: Value, right: Value) -> Result<Condition> {
        let zero = Value::Constant(0.into(), 0.into());
        Ok(match (left, right) {
            (left @ Value::Clock(_), right @ Value::Clock(_)) => {
                let difference = self.compute("-", left, right)?;
                self.compare(operator, difference, zero)?
            }
            (left @ Value::Clock(_), right) if operator == "!=" => {
                self.compare("==", left, right)?.negated()
            }
            (Value::Clock(clock), bound) => {
                self.amount(bound)?.map_or(Condition::Unknown, |bound| {
                    Condition::Clock(ClockTest {
                        clock,
                        relation: operator,
                        bound,
                    })
                })
            }
            (bound, clock @ Value::Clock(_)) => self.compare(mirrored(operator), clock, bound)?,
            (Value::Constant(left, _), Value::Constant(right, _)) => {
                Condition::Known(match operator {
                    "<" => left < right,
                    "<=" => left <= right,
                    "==" => left == right,
                    "!=" => left != right,
                    ">=" => left >= right,
                    _ => left > right,
                })
            }
            (left, right) => {
                Condition::Data(joined(operator, self.integer(left)?, self.integer(right)?))
            }
        })
    }

    fn compute(&mut self, operator: &'static str, left: Value, right: Value) -> Result<Value> {
        Ok(match (left, right) {
            (Value::Constant(left, whole_left), Value::Constant(right, whole_right)) => {
                let whole = fold(operator, whole_left, whole_right)?;
                let rounds = operator == "/" && whole_left.is_integer() && whole_right.is_integer();
                Value::Constant(
                    fold(operator, left, right)?,
                    if rounds { whole.trunc() } else { whole },
                )
            }
            (Value::Clock(left), Value::Clock(right))
                if operator == "-" && left.reads.len() + right.reads.len() == 2 =>
            {
                let text = format!("{} - {}", left.text, right.text);
                Value::Clock(Data {
                    text,
                    reads: [left.reads, right.reads].concat(),
                    term: Term::Opaque,
                })
            }
            (left, right) => {
                Value::Integer(joined(operator, self.integer(left)?, self.integer(right)?))
            }
        })
    }
}

/// An integer, as an operand.
pub(crate) fn number_data(value: i32) -> Data {
    let text = match value {
        ..0 => format!("({value})"),
        _ => value.to_string(),
    };
    Data::constant(text, value, Sort::Integer)
}

fn truth_data(value: bool) -> Data {
    Data::constant(value.to_string(), value.into(), Sort::Boolean)
}

fn mirrored(operator: &'static str) -> &'static str {
    match operator {
        "<" => ">",
        "<=" => ">=",
        ">=" => "<=",
        ">" => "<",
        other => other,
    }
}

fn fold(operator: &str, left: Time, right: Time) -> Result<Time> {
    let value = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        ">?" => left.max(right),
        "<?" => left.min(right),
        _ if right == 0.into() => return Err("this divides by zero".to_owned()),
        "/" => left / right,
        _ => left % right,
    };
    let fits = value.numer().abs() < MAX_PART && *value.denom() < MAX_PART;
    fits.then_some(value)
        .ok_or_else(|| "a number is too large".to_owned())
}

fn joined(operator: &'static str, left: Data, right: Data) -> Data {
    Data {
        text: format!("({} {operator} {})", left.text, right.text),
        reads: [left.reads, right.reads].concat(),
        term: Term::binary(operator, left.term, right.term),
    }
}

/// Tests of integers stay one expression, so that `n != 0 && 6 / n > 1` never divides by zero.
fn connect(operator: &'static str, left: Condition, right: Condition) -> Condition {
    let is_test = |part: &Condition| as_data(part).filter(|data| !data.reads.is_empty());
    match (is_test(&left).zip(is_test(&right)), operator, left) {
        (Some((left, right)), ..) => Condition::Data(joined(operator, left, right)),
        (None, "&&", Condition::All(parts)) => Condition::All([parts, vec![right]].concat()),
        (None, "&&", left) => Condition::All(vec![left, right]),
        (None, _, Condition::Any(parts)) => Condition::Any([parts, vec![right]].concat()),
        (None, _, left) => Condition::Any(vec![left, right]),
    }
}

/// A condition as an expression over integers, if it is one.
fn as_data(condition: &Condition) -> Option<Data> {
    match condition {
        Condition::Known(value) => Some(truth_data(*value)),
        Condition::Data(data) => Some(data.clone()),
        Condition::Not(inner) => as_data(inner).map(|data| Data {
            text: format!("!{}", data.text),
            reads: data.reads,
            term: Term::Not(Box::new(data.term)),
        }),
        Condition::All(parts) | Condition::Any(parts) => {
            let operator = if matches!(condition, Condition::All(_)) {
                "&&"
            } else {
                "||"
            };
            let parts: Vec<_> = parts.iter().map(as_data).collect::<Option<_>>()?;
            let all = parts
                .into_iter()
                .reduce(|left, right| joined(operator, left, right));
            Some(all.unwrap_or_else(|| truth_data(operator == "&&")))
        }
        Condition::Unknown | Condition::Clock(_) => None,
    }
}
