//! Lowering an expression, and converting its value to what its use needs.

use tazo_checker::network::{Expr, Formula, Place, Site};

use super::assignments::Want;
use super::object::Object;
use super::operators::Operands;
use super::reach::Reach;
use super::scope::Symbol;
use super::types::{Domain, Kind, Sort};
use super::value::Value;
use super::{Lowerer, terms};
use crate::input::error::{Cause, Error, Result};
use crate::syntax::Dialect;
use crate::syntax::tree::{self, ExprKind, Identifier};

impl Lowerer {
    /// Lowers an expression without reading the object that it may stand for.
    pub(super) fn term(&mut self, expr: &tree::Expr, want: Want) -> Result<Value> {
        match self.unevaluated_term(expr, want)? {
            Value::Integer(expr, sort) if self.is_running() => {
                Ok(Value::constant(self.evaluate(&expr)?, sort))
            }
            term => Ok(term),
        }
    }

    fn unevaluated_term(&mut self, expr: &tree::Expr, want: Want) -> Result<Value> {
        let site = expr.site;
        self.deeper(1, site, |this| match &expr.kind {
            &ExprKind::Integer(value) => Ok(Value::constant(value, Sort::Number)),
            &ExprKind::Boolean(value) => Ok(Value::truth(value)),
            &ExprKind::Real(value) => Ok(this.real(Some(value), site)),
            &ExprKind::Text(text) => Ok(Value::constant(text.0 as i32, Sort::Text)),
            &ExprKind::Name(name) => {
                let symbol = this.resolve(name, site)?;
                this.named(symbol, site)
            }
            ExprKind::Deadlock => Ok(Value::Formula(Formula::Deadlock)),
            ExprKind::Index(array, index) => {
                let object = this.object(array)?;
                let value = this.value(index)?;
                this.element(object, value, Operands::new(array.site, index.site, site))
            }
            ExprKind::Member(owner, name) if this.is_process(owner) => this
                .in_process(owner, &mut |this, process| {
                    this.member(process, *name, site)
                }),
            ExprKind::Member(record, name) => {
                let object = this.object(record)?;
                this.field(object, *name, record.site, site)
            }
            ExprKind::Call(callee, arguments) => this.call(callee, arguments, site),
            ExprKind::Rate(clock) => this.rate(clock, site),
            ExprKind::Negate(operand) => {
                let value = this.value(operand)?;
                this.negate(value, operand.site, site)
            }
            ExprKind::Not(operand) => {
                let value = this.value(operand)?;
                this.not(value, operand.site, site)
            }
            ExprKind::Chain(first, links) => this.chain(first, links),
            ExprKind::Conditional(parts) => this.conditional(parts, want, site),
            ExprKind::Assign(assignment) if this.is_running() => {
                this.run_assignment(assignment, want, site)
            }
            ExprKind::Assign(assignment) => this.assignment(assignment, want, site),
            ExprKind::Quantified(quantifier, binding, body) => {
                this.quantified(*quantifier, binding, body, site)
            }
        })
    }

    pub(super) fn value(&mut self, expr: &tree::Expr) -> Result<Value> {
        let term = self.term(expr, Want::Value)?;
        Ok(self.load(term, expr.site))
    }

    pub(super) fn object(&mut self, expr: &tree::Expr) -> Result<Object> {
        match self.term(expr, Want::Place)? {
            Value::Object(object) => Ok(*object),
            Value::Opaque(opaque) if opaque.constant.is_none() => Err(opaque.refusal),
            Value::Integer(..) | Value::Opaque(_) if matches!(expr.kind, ExprKind::Name(_)) => {
                Err(self.blame(expr.site, "is a constant, but a variable is needed here"))
            }
            other => Err(self.mismatch(&other, "a variable", expr.site)),
        }
    }

    /// Lowers expressions whose values are not used.
    pub(super) fn effects<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e tree::Expr>,
    ) -> Result<Vec<Expr>> {
        let mut effects = Vec::new();
        for expr in exprs {
            match self.term(expr, Want::Effects)? {
                Value::Integer(Expr::Constant(_), _) => {}
                Value::Integer(expr, _) => effects.push(expr),
                formula @ (Value::Formula(_) | Value::Rate(_)) => {
                    return Err(self.mismatch(&formula, "an assignment or a call", expr.site));
                }
                other => effects.extend(self.side_effects(other)),
            }
        }
        Ok(effects)
    }

    pub(super) fn named(&mut self, symbol: Symbol, site: Site) -> Result<Value> {
        let complaint = match symbol {
            Symbol::Constant(value, sort) => return Ok(Value::constant(value, sort)),
            Symbol::Real(value) => return Ok(self.real(Some(value), site)),
            Symbol::Bound(cell, sort) => {
                self.here.effects.reads.join(Reach::local(cell.0));
                return Ok(Value::Integer(Expr::Load(Place::fixed(cell.0, site)), sort));
            }
            Symbol::Object(mut object) => {
                self.here.effects.reads.join(object.reach);
                *object = object.at(site);
                return Ok(Value::Object(object));
            }
            Symbol::Locations(places) => {
                self.spend(places.len(), site)?;
                self.here.effects.reads.join(Reach::STATE);
                let tests = places
                    .iter()
                    .map(|&(process, location)| Expr::At(process, location));
                return Ok(Value::Integer(terms::any(tests.collect()), Sort::Boolean));
            }
            Symbol::Empty(error) => return Err(error),
            Symbol::Type(_) => "is a type, not a value",
            Symbol::Function(_) | Symbol::Unfinished | Symbol::External => {
                "is a function; call it with `(...)`"
            }
            Symbol::Instance(_) | Symbol::Chart => "is a template or a process, not a value",
            Symbol::Ambiguous => "names more than one variable, label or location",
        };
        Err(self.blame(site, complaint))
    }

    /// `array[index]`
    pub(super) fn element(
        &mut self,
        mut object: Object,
        index: Value,
        sites: Operands,
    ) -> Result<Value> {
        // TChecker declares only arrays, and lets one of length 1 go without its index.
        if self.dialect == Dialect::TChecker && !object.ty.is_aggregate() {
            object.ty = object
                .ty
                .array(Domain::new(Sort::Number, (0, 0)), sites.whole)?;
        }
        let Kind::Array(array) = object.ty.kind.clone() else {
            return Err(self.mismatch(&object.into(), "an array", sites.left));
        };
        let spaces = object.ty.spaces();
        let index = match index {
            // Which double is meant makes no difference.
            Value::Opaque(opaque) if spaces == 0 && opaque.effects.is_empty() => {
                object.reals = None;
                Expr::Constant(array.index.min)
            }
            index => self.of_sort(index, array.index.sort, sites.right)?,
        };
        if (spaces != 1 || object.ty.has_reals()) && self.has_effects(&index) {
            let message = "an index with a side effect is not supported in an array that holds \
                           doubles, or clocks as well as integers";
            self.refuse(Cause::Unsupported.at(sites.right, message))?;
        }
        Ok(object.element(&array, index).at(sites.whole).into())
    }

    /// `record.name`
    pub(super) fn field(
        &mut self,
        object: Object,
        name: Identifier,
        record_site: Site,
        site: Site,
    ) -> Result<Value> {
        let Kind::Record(record) = object.ty.kind.clone() else {
            return Err(self.mismatch(&object.into(), "a record", record_site));
        };
        let Some(&index) = record.by_name.get(&name.name) else {
            let record = self.quote(record_site);
            return Err(self.blame(name.site, &format!("is not a field of {record}")));
        };
        let field = &record.fields[index];
        let mut dropped = (object.places.iter().zip(field.ty.size())).filter(|it| it.1 == 0);
        if dropped.any(|it| {
            it.0.iter()
                .flat_map(Place::children)
                .any(|it| self.has_effects(it))
        }) {
            let message = "a side effect is not supported before a double or a clock of a record that \
                           holds other things too";
            self.refuse(Cause::Unsupported.at(record_site, message))?;
        }
        Ok(object.field(field).at(site).into())
    }

    pub(super) fn mismatch(&self, found: &Value, needed: &str, site: Site) -> Error {
        let complaint = match found.describe() {
            found if found == needed => format!("is {found} of another type than is needed here"),
            found => format!("is {found}, but {needed} is needed here"),
        };
        self.blame(site, &complaint)
    }

    /// A value that has been read, as an integer of a sort that mixes with `sort`.
    pub(super) fn of_sort(&mut self, value: Value, sort: Sort, site: Site) -> Result<Expr> {
        let refusal = match value {
            Value::Integer(expr, found) if found.mixes_with(sort) => return Ok(expr),
            Value::Opaque(opaque) if opaque.constant.is_none() => opaque.refusal,
            Value::Formula(_) if sort.is_numeric() => {
                let message = "a condition on clocks is supported only in a guard, an invariant \
                               or a query, and only under logical operators";
                Cause::Unsupported.at(site, message)
            }
            _ => return Err(self.mismatch(&value, sort.describe(), site)),
        };
        // The network never evaluates what stands in for a refused value.
        self.refuse(refusal).map(|()| Expr::Constant(0))
    }

    pub(super) fn number(&mut self, value: Value, site: Site) -> Result<Expr> {
        self.of_sort(value, Sort::Number, site)
    }

    /// A value that has been read, as it is stored in a cell: any true Boolean is 1.
    pub(super) fn stored(&mut self, value: Value, sort: Sort, site: Site) -> Result<Expr> {
        let is_number = matches!(value, Value::Integer(_, Sort::Number));
        let expr = self.of_sort(value, sort, site)?;
        Ok(if is_number && sort == Sort::Boolean {
            terms::truth_of(expr)
        } else {
            expr
        })
    }

    pub(super) fn formula(&mut self, value: Value, site: Site) -> Result<Formula> {
        match value {
            Value::Formula(formula) => Ok(formula),
            other => self.of_sort(other, Sort::Boolean, site).map(terms::test),
        }
    }
}
