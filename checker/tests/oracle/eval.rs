//! The oracle's own interpreter. It knows that an evaluation is invalid, but not why.

use tazo_checker::Overflow;
use tazo_checker::network::{
    Base, BinaryOp, Expr, LocationId, Network, Place, Quantifier, Statement, VariableId,
};

use crate::arithmetic::{binary, unary};

/// `clock := from + offset`.
pub type ClockSet = (usize, Option<usize>, i32);

pub struct Machine<'a> {
    pub network: &'a Network,
    pub overflow: Overflow,
    pub locations: Vec<LocationId>,
    pub cells: Vec<i32>,
    pub sets: Vec<ClockSet>,
}

enum Jump {
    Break,
    Continue,
    Return(Option<i32>),
    Invalid,
}

impl Machine<'_> {
    pub fn address(&mut self, place: &Place) -> Option<usize> {
        let mut address = match &place.base {
            Base::Fixed(base) => *base,
            Base::Computed(base) => u32::try_from(self.eval(base)?).ok()?,
        } + place.offset;
        for index in &place.indices {
            let position = u32::try_from(self.eval(&index.value)? - index.low).ok();
            address += position.filter(|&it| it < index.len)? * index.stride;
        }
        Some(address as usize)
    }

    pub fn range(&self, cell: VariableId) -> std::ops::RangeInclusive<i32> {
        let variable = &self.network.variables[cell.index()];
        variable.min..=variable.max
    }

    fn store(&mut self, cell: usize, value: i32) -> Option<()> {
        let fits = self.range(VariableId(cell as u32)).contains(&value);
        fits.then(|| self.cells[cell] = value)
    }

    pub fn eval(&mut self, expr: &Expr) -> Option<i32> {
        Some(match expr {
            Expr::Constant(value) => *value,
            Expr::Load(place) => self.address(place).map(|cell| self.cells[cell])?,
            Expr::Address(place) => self.address(place)? as i32,
            Expr::At(process, location) => (self.locations[process.index()] == *location).into(),
            Expr::Unary(operator, a, _) => unary(*operator, self.eval(a)?, self.overflow)?,
            Expr::Binary(operator, a, b, _) => {
                binary(*operator, self.eval(a)?, self.eval(b)?, self.overflow)?
            }
            Expr::And(parts) | Expr::Or(parts) => {
                let decisive = matches!(expr, Expr::Or(_));
                for part in parts {
                    if (self.eval(part)? != 0) == decisive {
                        return Some(decisive.into());
                    }
                }
                (!decisive).into()
            }
            Expr::Conditional(test, then, otherwise) => match self.eval(test)? {
                0 => self.eval(otherwise)?,
                _ => self.eval(then)?,
            },
            Expr::Sequence(parts) => parts.iter().try_fold(0, |_, part| self.eval(part))?,
            Expr::Quantified(quantifier, cell, body, _) => {
                let mut sum = 0;
                for bound in self.range(*cell) {
                    self.cells[cell.index()] = bound;
                    match (quantifier, self.eval(body)?) {
                        (Quantifier::Sum, value) => {
                            sum = binary(BinaryOp::Add, sum, value, self.overflow)?
                        }
                        (Quantifier::Forall, 0) => return Some(0),
                        (Quantifier::Exists, value) if value != 0 => return Some(1),
                        _ => {}
                    }
                }
                sum + i32::from(*quantifier == Quantifier::Forall)
            }
            Expr::Call(id, arguments, _) => {
                let function = &self.network.functions[id.index()];
                let values: Option<Vec<i32>> = arguments.iter().map(|it| self.eval(it)).collect();
                for (parameter, value) in function.parameters.iter().zip(values?) {
                    self.store(parameter.index(), value)?;
                }
                match (self.run(&function.body), function.result) {
                    (Err(Jump::Return(Some(it))), Some((min, max))) if min <= it && it <= max => it,
                    (Err(Jump::Invalid), _) | (_, Some(_)) => return None,
                    (_, None) => 0,
                }
            }
            Expr::Assign {
                place,
                operator,
                value,
                postfix,
                ..
            } => {
                let (cell, value) = (self.address(place)?, self.eval(value)?);
                let old = self.cells[cell];
                let new =
                    operator.map_or(Some(value), |it| binary(it, old, value, self.overflow))?;
                self.store(cell, new)?;
                if *postfix { old } else { new }
            }
            Expr::Copy { to, from, len } => {
                let (to, from) = (self.address(to)?, self.address(from)?);
                (0..*len as usize).try_for_each(|i| self.store(to + i, self.cells[from + i]))?;
                0
            }
            Expr::Equal(a, b, len) => {
                let (a, b, len) = (self.address(a)?, self.address(b)?, *len as usize);
                (self.cells[a..a + len] == self.cells[b..b + len]).into()
            }
            Expr::SetClock {
                clock, from, value, ..
            } => {
                let (clock, from) = self.clock_pair(clock, from.as_ref())?;
                let offset = self.eval(value).filter(|&it| it >= 0)?;
                self.sets.push((clock, from, offset));
                0
            }
        })
    }

    pub fn clock_pair(&mut self, a: &Place, b: Option<&Place>) -> Option<(usize, Option<usize>)> {
        let first = self.address(a)?;
        Some((first, b.map_or(Some(None), |b| self.address(b).map(Some))?))
    }

    fn value(&mut self, expr: &Expr) -> Result<i32, Jump> {
        self.eval(expr).ok_or(Jump::Invalid)
    }

    /// Whether the loop goes on.
    fn iterate(&mut self, body: &[Statement]) -> Result<bool, Jump> {
        match self.run(body) {
            Ok(()) | Err(Jump::Continue) => Ok(true),
            Err(Jump::Break) => Ok(false),
            Err(jump) => Err(jump),
        }
    }

    fn run(&mut self, statements: &[Statement]) -> Result<(), Jump> {
        for statement in statements {
            match statement {
                Statement::Evaluate(expr) => drop(self.value(expr)?),
                Statement::If(test, then, otherwise) => match self.value(test)? {
                    0 => self.run(otherwise)?,
                    _ => self.run(then)?,
                },
                Statement::Loop {
                    condition,
                    body_first,
                    body,
                    step,
                    ..
                } => {
                    let mut goes_on = *body_first || self.value(condition)? != 0;
                    while goes_on && self.iterate(body)? {
                        step.as_ref().map(|step| self.value(step)).transpose()?;
                        goes_on = self.value(condition)? != 0;
                    }
                }
                Statement::ForEach(cell, body) => {
                    for bound in self.range(*cell) {
                        self.cells[cell.index()] = bound;
                        if !self.iterate(body)? {
                            break;
                        }
                    }
                }
                Statement::Break => return Err(Jump::Break),
                Statement::Continue => return Err(Jump::Continue),
                Statement::Return(result, _) => {
                    let result = result.as_ref().map(|it| self.value(it)).transpose()?;
                    return Err(Jump::Return(result));
                }
                Statement::Assert(test, _) if self.value(test)? == 0 => return Err(Jump::Invalid),
                Statement::Assert(..) => {}
            }
        }
        Ok(())
    }
}
