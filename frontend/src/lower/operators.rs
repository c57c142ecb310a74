//! Arithmetic and comparison.

use tazo_checker::network::{BinaryOp, Expr, Site, UnaryOp};

use super::object::Object;
use super::postfix::Instruction;
use super::terms::{binary, is_comparison, unary};
use super::types::{ANY_INTEGER, INTEGERS, Sort};
use super::value::{ClockSum, Value};
use super::{Lowerer, terms};
use crate::input::error::{Cause, Result};
use crate::syntax::tree::{self, Link, Operator};

/// How many operators of a chain are nested before the result so far goes through a cell.
const LONGEST_NESTED: usize = 32;

/// The sites of two operands and of the operation on them.
#[derive(Clone, Copy)]
pub(super) struct Operands {
    pub left: Site,
    pub right: Site,
    pub whole: Site,
}

impl Operands {
    pub fn new(left: Site, right: Site, whole: Site) -> Self {
        Self { left, right, whole }
    }
}

/// A value that operators are applied to one after another, without the tree growing deep.
pub(super) struct Accumulator {
    value: Value,
    site: Site,
    /// The last operator, and how many levels the operators have added to `value`.
    last: Option<Operator>,
    height: usize,
    /// Assignments that have to be evaluated before `value`.
    spilled: Vec<Expr>,
}

impl Accumulator {
    pub fn new(value: Value, site: Site) -> Self {
        Self {
            value,
            site,
            last: None,
            height: 0,
            spilled: Vec::new(),
        }
    }

    /// Whether the next operand would never be evaluated.
    pub fn short_circuits(&self, operator: Operator) -> bool {
        match operator {
            Operator::And | Operator::Imply => self.value.known() == Some(false),
            Operator::Or => self.value.known() == Some(true),
            _ => false,
        }
    }

    fn attach_spilled(&mut self) {
        if let Value::Integer(expr, _) = &mut self.value
            && !self.spilled.is_empty()
        {
            self.spilled
                .push(std::mem::replace(expr, Expr::Constant(0)));
            *expr = Expr::Sequence(std::mem::take(&mut self.spilled));
        }
    }

    pub fn finish(mut self) -> Value {
        self.attach_spilled();
        self.value
    }
}

/// Whether an operator deepens the tree when it follows `last`. `&&` and `||` extend a list.
fn deepens(operator: Operator, last: Option<Operator>) -> bool {
    !matches!(operator, Operator::And | Operator::Or) || last != Some(operator)
}

impl Lowerer {
    pub(super) fn chain(&mut self, first: &tree::Expr, links: &[Link]) -> Result<Value> {
        let levels = links
            .windows(2)
            .filter(|pair| deepens(pair[1].operator, Some(pair[0].operator)));
        self.deeper(levels.count().min(LONGEST_NESTED), first.site, |this| {
            let mut result = Accumulator::new(this.value(first)?, first.site);
            for link in links {
                let dead = result.short_circuits(link.operator);
                let operand = this.dead_if(dead, |this| this.value(&link.operand))?;
                this.accumulate(
                    &mut result,
                    link.operator,
                    operand,
                    (link.operand.site, link.site),
                )?;
            }
            Ok(result.finish())
        })
    }

    /// Applies an operator to `result` and an operand, given the sites of the operand and of the
    /// new result.
    pub(super) fn accumulate(
        &mut self,
        result: &mut Accumulator,
        operator: Operator,
        operand: Value,
        (right, whole): (Site, Site),
    ) -> Result<()> {
        let is_integer = matches!(operand, Value::Integer(..));
        if !is_integer {
            result.attach_spilled();
        }
        let mut left = std::mem::replace(&mut result.value, Value::truth(true));
        let deepens = deepens(operator, result.last);
        if deepens && left.known().is_none() {
            result.height += 1;
        }
        if deepens && result.height > LONGEST_NESTED {
            left = match left {
                Value::Integer(expr, sort) if is_integer => {
                    let (store, cell) = self.stash(expr, ANY_INTEGER, result.site)?;
                    result.spilled.push(store);
                    result.height = 1;
                    Value::Integer(Expr::Load(cell), sort)
                }
                opaque @ Value::Opaque(_) => opaque,
                other => self.reach_down(result.height, whole).map(|()| other)?,
            };
        }
        let sites = Operands::new(result.site, right, whole);
        result.value = match operator {
            Operator::Binary(operator) => self.operation(operator, left, operand, sites)?,
            _ => self.logical(operator, left, operand, sites)?,
        };
        if result.value.known().is_some() {
            result.attach_spilled();
        }
        (result.site, result.last) = (whole, Some(operator));
        Ok(())
    }

    pub(super) fn operation(
        &mut self,
        operator: BinaryOp,
        left: Value,
        right: Value,
        sites: Operands,
    ) -> Result<Value> {
        let equality = matches!(operator, BinaryOp::Equal | BinaryOp::NotEqual);
        match (left, right) {
            (Value::Rate(clock), rate) | (rate, Value::Rate(clock))
                if operator == BinaryOp::Equal =>
            {
                self.rate_equation(clock, rate, sites.whole)
            }
            (Value::Object(a), Value::Object(b)) if equality => {
                let equal = self.equal_objects(*a, *b, sites)?;
                match operator {
                    BinaryOp::Equal => Ok(equal),
                    _ => self.not(equal, sites.whole, sites.whole),
                }
            }
            (a @ Value::Clocks(_), b) | (a, b @ Value::Clocks(_)) => {
                self.clock_operation(operator, a, b, sites)
            }
            (a @ (Value::Opaque(_) | Value::Choice(_)), b)
            | (a, b @ (Value::Opaque(_) | Value::Choice(_))) => {
                self.real_operation(operator, a, b, sites)
            }
            (left, right) => {
                // Scalars and strings can be told apart, and nothing more.
                let sort = match left {
                    Value::Integer(_, sort) if equality && !sort.is_numeric() => sort,
                    _ => Sort::Number,
                };
                let left = self.of_sort(left, sort, sites.left)?;
                let right = self.of_sort(right, sort, sites.right)?;
                let sort = if is_comparison(operator) {
                    Sort::Boolean
                } else {
                    Sort::Number
                };
                Ok(Value::Integer(
                    binary(operator, left, right, sites.whole),
                    sort,
                ))
            }
        }
    }

    fn equal_objects(&mut self, mut a: Object, mut b: Object, sites: Operands) -> Result<Value> {
        if !a.ty.admits(&b.ty) {
            return Err(self.mismatch(&b.into(), &a.ty.describe(), sites.right));
        }
        if !a.ty.is_data() {
            let message = "channels, and arrays and records of clocks, cannot be compared";
            return Err(Cause::Type.at(sites.whole, message));
        }
        if a.ty.has_reals() {
            return Ok(self.opaque([a.into(), b.into()], sites.whole));
        }
        Ok(match a.take(INTEGERS).zip(b.take(INTEGERS)) {
            Some((left, right)) => Value::Integer(
                Expr::Equal(left, right, a.ty.size()[INTEGERS]),
                Sort::Boolean,
            ),
            None => self.opaque([], sites.whole),
        })
    }

    pub(super) fn negate(&mut self, value: Value, operand: Site, site: Site) -> Result<Value> {
        Ok(match value {
            Value::Opaque(_) | Value::Choice(_) => {
                self.real_instruction(Instruction::Negate, vec![value], None, site)
            }
            Value::Clocks(sum) => Value::Clocks(Box::new(ClockSum {
                plus: sum.minus,
                minus: sum.plus,
                offset: sum
                    .offset
                    .map(|offset| unary(UnaryOp::Negate, offset, site)),
            })),
            other => {
                let number = self.number(other, operand)?;
                Value::Integer(unary(UnaryOp::Negate, number, site), Sort::Number)
            }
        })
    }

    pub(super) fn not(&mut self, value: Value, operand: Site, site: Site) -> Result<Value> {
        Ok(match value {
            Value::Formula(formula) => Value::Formula(terms::negation(formula)),
            Value::Opaque(ref opaque) if opaque.constant.is_none() => self.opaque([value], site),
            other => {
                let test = self.of_sort(other, Sort::Boolean, operand)?;
                Value::Integer(unary(UnaryOp::Not, test, site), Sort::Boolean)
            }
        })
    }
}
