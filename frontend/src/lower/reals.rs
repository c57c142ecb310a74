//! Doubles and other values that only simulation knows.
//!
//! They are no part of the state. What is assigned to them is dropped, and a model is refused only
//! if an integer, a clock or a condition depends on one. A double that is constant is computed,
//! and one that is a function of integers keeps its [`Computation`].

use tazo_checker::network::{BinaryOp, Expr, Site};

use super::Lowerer;
use super::operators::Operands;
use super::postfix::{Computation, Instruction, apply_operator};
use super::reach::Reach;
use super::rounding::as_integer;
use super::terms::is_comparison;
use super::types::Sort;
use super::value::{Opaque, Value};
use crate::input::error::{Cause, Error, Result};

const FLOATING: &str = "is a floating-point value; that is supported only where no guard, \
                        invariant, integer, clock or query depends on it, or where it is computed \
                        from integers and constants and at once compared or passed to `fint`";
const NONLINEAR: &str = "is not supported: a clock, or the difference of two, can only be \
                         compared with an integer, in a guard, an invariant or a query";

impl Value {
    /// Whether the value can be converted to a double.
    pub fn is_real(&self) -> bool {
        match self {
            Self::Integer(_, sort) => sort.is_numeric(),
            Self::Opaque(_) | Self::Clocks(_) | Self::Choice(_) | Self::Formula(_) => true,
            Self::Object(_) | Self::Rate(_) | Self::Void(_) => false,
        }
    }

    pub fn is_double(&self) -> bool {
        match self {
            Self::Opaque(opaque) => opaque.is_double,
            Self::Choice(choice) => choice.1.is_double() || choice.2.is_double(),
            _ => false,
        }
    }

    /// Says whether an opaque value is a double.
    pub fn double_if(mut self, is_double: bool) -> Self {
        if let Self::Opaque(opaque) = &mut self {
            opaque.is_double = is_double;
        }
        self
    }

    pub fn real_constant(&self) -> Option<f64> {
        match self {
            Self::Integer(Expr::Constant(value), sort) if sort.is_numeric() => {
                Some((*value).into())
            }
            Self::Opaque(opaque) => opaque.constant,
            _ => None,
        }
    }
}

impl Lowerer {
    /// The refusal of something that depends on the double at `site`.
    pub(super) fn floating(&self, site: Site) -> Error {
        self.complain(Cause::Unsupported, site, FLOATING)
    }

    /// A double, with its value if that is constant.
    pub(super) fn real(&self, constant: Option<f64>, site: Site) -> Value {
        Value::Opaque(Box::new(Opaque {
            refusal: self.floating(site),
            effects: Vec::new(),
            is_double: true,
            constant,
            computation: None,
        }))
    }

    /// Something unknown that is computed from these operands. The first unknown one is blamed.
    pub(super) fn opaque(&self, operands: impl IntoIterator<Item = Value>, site: Site) -> Value {
        let (mut refusal, mut effects, mut complaint) = (None, Vec::new(), FLOATING);
        for operand in operands {
            match &operand {
                Value::Opaque(opaque)
                    if refusal.is_none()
                        && opaque.constant.is_none()
                        && opaque.computation.is_none() =>
                {
                    refusal = Some(opaque.refusal.clone());
                }
                Value::Clocks(_) | Value::Formula(_) => complaint = NONLINEAR,
                _ => {}
            }
            // Taking over the first list keeps a long chain linear.
            match self.side_effects(operand) {
                first if effects.is_empty() => effects = first,
                more => effects.extend(more),
            }
        }
        Value::Opaque(Box::new(Opaque {
            refusal: refusal.unwrap_or_else(|| self.complain(Cause::Unsupported, site, complaint)),
            effects,
            is_double: false,
            constant: None,
            computation: None,
        }))
    }

    pub(super) fn check_real(&self, value: &Value, site: Site) -> Result<()> {
        if value.is_real() {
            return Ok(());
        }
        Err(self.mismatch(value, "a number", site))
    }

    pub(super) fn real_operation(
        &mut self,
        operator: BinaryOp,
        left: Value,
        right: Value,
        sites: Operands,
    ) -> Result<Value> {
        self.check_real(&left, sites.left)?;
        self.check_real(&right, sites.right)?;
        let (instruction, site) = (Instruction::Binary(operator), sites.whole);
        if apply_operator(operator, 0.0, 0.0).is_some() {
            let sort = is_comparison(operator).then_some(Sort::Boolean);
            return Ok(self.real_instruction(instruction, vec![left, right], sort, site));
        }
        match left.real_constant().zip(right.real_constant()) {
            Some(_) => Err(self.blame(site, "applies an integer operator to a double")),
            None => Ok(self.opaque([left, right], site)),
        }
    }

    /// The result of one instruction on some arguments: an integer of some sort, or else a double.
    pub(super) fn real_instruction(
        &mut self,
        instruction: Instruction,
        arguments: Vec<Value>,
        sort: Option<Sort>,
        site: Site,
    ) -> Value {
        let computation = self.computation(&arguments, site);
        let is_double = sort.is_none()
            && (matches!(instruction, Instruction::BuiltIn(_))
                || arguments.iter().any(Value::is_double));
        let unknown = self.opaque(arguments, site).double_if(is_double);
        match computation {
            Some(computation) => self.computed(computation.then(instruction), sort, unknown, site),
            None => unknown,
        }
    }

    /// The result of a computation, or failing that the opaque value `unknown`, with the reason.
    pub(super) fn computed(
        &mut self,
        mut computation: Computation,
        sort: Option<Sort>,
        unknown: Value,
        site: Site,
    ) -> Value {
        let Value::Opaque(mut unknown) = unknown else {
            return unknown;
        };
        let effects = self.here.effects;
        if effects.reads == Reach::default() && effects.first_write.is_none() && !self.here.dead {
            let operands = computation.operands.into_iter();
            computation.operands = operands.map(|operand| self.folded(operand)).collect();
        }
        let constant = |operand: &Expr| match *operand {
            Expr::Constant(value) => Some(value),
            _ => None,
        };
        let constants: Option<Vec<i32>> = computation.operands.iter().map(constant).collect();
        let result = match (constants, sort) {
            (Some(operands), _) => (self.compute(&computation.instructions, operands, site))
                .and_then(|result| self.constant_result(result, sort, site)),
            (None, Some(sort)) if !self.here.dead => self.rounded(computation, sort, site),
            (None, _) => {
                unknown.computation = sort.is_none().then_some(computation);
                return Value::Opaque(unknown);
            }
        };
        result.unwrap_or_else(|refusal| {
            Value::Opaque(Box::new(Opaque {
                refusal,
                ..*unknown
            }))
        })
    }

    fn constant_result(&self, result: f64, sort: Option<Sort>, site: Site) -> Result<Value> {
        match (sort, as_integer(result)) {
            (None, _) => Ok(self.real(Some(result), site)),
            (Some(sort), Some(whole)) => Ok(Value::constant(whole, sort)),
            (Some(_), None) => Err(self.complain(Cause::Value, site, "does not fit 32 bits")),
        }
    }
}
