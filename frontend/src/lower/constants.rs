//! Values that are needed while the model is read.

use tazo_checker::network::{Expr, Place, Site, Storage};

use super::assignments::Want;
use super::object::Object;
use super::operators::Operands;
use super::terms::fixed_address;
use super::types::{INTEGERS, Sort};
use super::value::Value;
use super::{Lowerer, TEMPORARY};
use crate::input::error::{Cause, Error, Result};
use crate::syntax::tree::{self, ExprKind};

impl Lowerer {
    pub(super) fn constant(&mut self, expr: &tree::Expr) -> Result<i32> {
        let value = self.constant_value(expr)?;
        self.known_integer(value, Sort::Number, expr.site)
    }

    /// A result of [`constant_value`](Self::constant_value), as it is stored in a cell.
    pub(super) fn known_integer(&mut self, value: Value, sort: Sort, site: Site) -> Result<i32> {
        match value {
            Value::Opaque(opaque) if opaque.constant.is_none() => Err(opaque.refusal),
            value => {
                let expr = self.stored(value, sort, site)?;
                self.evaluate(&expr)
            }
        }
    }

    /// A double as it is stored in a constant cell. A function that is being run must know it.
    pub(super) fn known_real(&mut self, value: Value, site: Site) -> Result<Option<f64>> {
        if !self.here.running {
            return Ok(value.real_constant());
        }
        match self.constant_real(value, site)? {
            Value::Opaque(opaque) if opaque.constant.is_none() => Err(opaque.refusal),
            known => Ok(known.real_constant()),
        }
    }

    /// An integer constant, a double, or an aggregate in constant cells.
    pub(super) fn constant_value(&mut self, expr: &tree::Expr) -> Result<Value> {
        let (savepoint, first) = (self.savepoint(), self.network.variables.len());
        // What stands in for a refused value must not be evaluated, so refusals cannot wait.
        let function = self.here.function.take();
        let dead = std::mem::take(&mut self.here.dead);
        let lowered = self.apart(|this| this.value(expr));
        (self.here.function, self.here.dead) = (function, dead);
        let (value, effects) = lowered?;
        let is_constant = effects.reads.is_within(first) && effects.first_write.is_none();
        match value {
            Value::Integer(expr, sort) if is_constant => {
                let value = self.evaluate(&expr)?;
                self.roll_back(savepoint);
                Ok(Value::constant(value, sort))
            }
            Value::Object(object) if is_constant => self.frozen(*object, expr.site),
            Value::Choice(_) | Value::Opaque(_) if is_constant => {
                self.constant_real(value, expr.site)
            }
            Value::Void(_) => Err(self.mismatch(&value, "a constant", expr.site)),
            _ => Err(self.complain(Cause::NotConstant, expr.site, "must be a constant here")),
        }
    }

    /// A double that reads no state, with its value unless that is random.
    fn constant_real(&mut self, value: Value, site: Site) -> Result<Value> {
        let Some(computation) = self.computation([&value], site) else {
            let is_double = value.is_double();
            return Ok(self.opaque([value], site).double_if(is_double));
        };
        let operands = computation.operands.iter().map(|it| self.evaluate(it));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        match self.compute(&computation.instructions, operands, site) {
            Err(error) if error.cause == Cause::Value => Err(error),
            result => Ok(self.real(result.ok(), site)),
        }
    }

    /// The error for an element whose constant index is out of range.
    pub(super) fn outside(&self, site: Site) -> Error {
        self.complain(Cause::Value, site, "is outside its array")
    }

    pub(super) fn evaluate(&self, expr: &Expr) -> Result<i32> {
        if let &Expr::Constant(value) = expr {
            return Ok(value);
        }
        let (value, wrapped) = (self.network.evaluate_with(expr, self.overflow))
            .map_err(|fault| Cause::Value.at(fault.site, fault.message))?;
        if let Some(site) = wrapped {
            self.wrapped.get_or_init(|| site);
        }
        Ok(value)
    }

    /// The value of an expression that reads no state. If it fails or overflows, that is left to
    /// when it is run, and no more are tried, since each could be an endless loop.
    pub(super) fn folded(&mut self, expr: Expr) -> Expr {
        if self.folding_failed {
            return expr;
        }
        let value = self.network.evaluate(&expr);
        self.folding_failed = value.is_err();
        value.map_or(expr, Expr::Constant)
    }

    /// A constant aggregate at a fixed address, such as a copy of what a function returns.
    fn frozen(&mut self, mut object: Object, site: Site) -> Result<Value> {
        if let Some(place) = object.places[INTEGERS].take_if(|place| fixed_address(place).is_none())
        {
            let length = object.ty.size()[INTEGERS];
            // The whole is computed anew for each cell.
            self.spend(length as usize * length as usize / 16, site)?;
            let first = self.network.variables.len();
            object = Object {
                reals: object.reals,
                ..self.allocate(TEMPORARY, &object.ty, Storage::Constant, site)?
            };
            for index in 0..length {
                let offset = place.offset + index;
                let value = self.evaluate(&Expr::Load(Place {
                    offset,
                    ..place.clone()
                }))?;
                self.set_initial(first + index as usize, value, site)?;
            }
        }
        if let Some(place) = &mut object.reals {
            for index in std::mem::take(&mut place.indices) {
                let position = i64::from(self.evaluate(&index.value)?) - i64::from(index.low);
                let position = u32::try_from(position).ok().filter(|&it| it < index.len);
                place.offset += position.ok_or_else(|| self.outside(site))? * index.stride;
            }
        }
        object.writable = false;
        Ok(object.into())
    }

    /// An object whose indices are all constant, or else a [constant](Self::constant_value).
    pub(super) fn fixed_term(&mut self, expr: &tree::Expr) -> Result<Value> {
        let part = match &expr.kind {
            ExprKind::Name(_) => match self.apart(|this| this.term(expr, Want::Place))?.0 {
                object @ Value::Object(_) => object,
                _ => return self.constant_value(expr),
            },
            ExprKind::Index(array, index) => {
                let (object, value) = (self.fixed_object(array)?, self.constant_value(index)?);
                self.element(
                    object,
                    value,
                    Operands::new(array.site, index.site, expr.site),
                )?
            }
            ExprKind::Member(record, name) => {
                let object = self.fixed_object(record)?;
                self.field(object, *name, record.site, expr.site)?
            }
            _ => return self.constant_value(expr),
        };
        if matches!(&part, Value::Object(part) if !part.is_fixed()) {
            return Err(self.outside(expr.site));
        }
        Ok(part)
    }

    fn fixed_object(&mut self, expr: &tree::Expr) -> Result<Object> {
        match self.fixed_term(expr)? {
            Value::Object(object) => Ok(*object),
            other => Err(self.mismatch(&other, "an array or a record", expr.site)),
        }
    }
}
