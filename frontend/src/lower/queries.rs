//! Queries, and the processes that only they can name.

use std::ops::Range;

use tazo_checker::network::{BinaryOp, ClockId, Expr, Formula, ProcessId, Site};
use tazo_checker::{Quantity, Query};

use super::assignments::Want;
use super::operators::Operands;
use super::reach::Reach;
use super::scope::Symbol;
use super::terms::{binary, fixed_address};
use super::types::{ANY_INTEGER, Domain, Sort};
use super::value::Value;
use super::{Here, Lowerer, Usage};
use crate::input::error::{Cause, Result};
use crate::syntax::tree::{self, ExprKind, Identifier, Measure};

/// Lowers what a query asks of one process.
type PerProcess<'a> = &'a mut dyn FnMut(&mut Lowerer, ProcessId) -> Result<Value>;

impl Lowerer {
    /// A query may add local cells to the network. One that fails adds none.
    pub fn query(&mut self, syntax: &tree::Query) -> Result<Query> {
        let savepoint = self.savepoint();
        (self.terms, self.double_steps) = (0, 0);
        self.here = Here {
            usage: Usage::Query,
            ..Here::default()
        };
        let query = self.pure("a query", |this| this.query_parts(syntax));
        query.inspect_err(|_| self.roll_back(savepoint))
    }

    fn query_parts(&mut self, syntax: &tree::Query) -> Result<Query> {
        Ok(match syntax {
            tree::Query::Possibly(p) => Query::Possibly(self.state_formula(p)?),
            tree::Query::Invariantly(p) => Query::Invariantly(self.state_formula(p)?),
            tree::Query::PotentiallyAlways(p) => Query::PotentiallyAlways(self.state_formula(p)?),
            tree::Query::Eventually(p) => Query::Eventually(self.state_formula(p)?),
            tree::Query::LeadsTo(p, q) => {
                Query::LeadsTo(self.state_formula(p)?, self.state_formula(q)?)
            }
            tree::Query::Measure(measure, condition, quantities) => {
                let condition = condition
                    .as_ref()
                    .map(|p| self.state_formula(p))
                    .transpose()?;
                let quantities = quantities.iter().map(|it| self.quantity(it));
                let query = match measure {
                    Measure::Supremum => Query::Supremum,
                    Measure::Infimum => Query::Infimum,
                    Measure::Bounds => Query::Bounds,
                };
                query(
                    condition.unwrap_or_default(),
                    quantities.collect::<Result<_>>()?,
                )
            }
        })
    }

    fn state_formula(&mut self, expr: &tree::Expr) -> Result<Formula> {
        let value = self.value(expr)?;
        self.formula(value, expr.site)
    }

    fn quantity(&mut self, expr: &tree::Expr) -> Result<Quantity> {
        match self.value(expr)? {
            Value::Clocks(sum) => match sum.plus.as_ref().and_then(fixed_address) {
                Some(clock) if sum.minus.is_none() && sum.offset.is_none() => {
                    Ok(Quantity::Clock(ClockId(clock as u32)))
                }
                _ => {
                    let message = "`sup`, `inf` and `bounds` of an expression over clocks are not \
                                   supported; name one clock";
                    Err(Cause::Unsupported.at(expr.site, message))
                }
            },
            formula @ Value::Formula(_) => {
                Err(self.mismatch(&formula, "an integer or a clock", expr.site))
            }
            other => self.number(other, expr.site).map(Quantity::Integer),
        }
    }

    /// Whether an expression is `P` or `P(...)` for a template `P`.
    pub(super) fn is_process(&self, expr: &tree::Expr) -> bool {
        let (&ExprKind::Name(name), _) = split(expr) else {
            return false;
        };
        matches!(self.scope.find(name), Some(Symbol::Instance(_)))
    }

    /// Lowers something for the process that an expression stands for.
    pub(super) fn in_process(&mut self, expr: &tree::Expr, lower: PerProcess) -> Result<Value> {
        let site = expr.site;
        if self.here.usage != Usage::Query {
            return Err(self.blame(site, "is a process, which only a query can look into"));
        }
        let (callee, arguments) = split(expr);
        let set = match callee {
            ExprKind::Name(name) => self.process_sets.get(name).cloned(),
            _ => None,
        };
        let set = set
            .ok_or_else(|| self.blame(site, "is not a process: it is not on the `system` line"))?;
        self.check_arity(set.parameters.len(), arguments.len(), site)?;
        self.reach_down(2 * arguments.len(), site)?;
        let mut number = Expr::Constant(0);
        for (argument, &domain) in arguments.iter().zip(&set.parameters) {
            let index = self.process_index(argument, domain)?;
            let count = Expr::Constant(domain.count() as i32);
            number = binary(
                BinaryOp::Add,
                binary(BinaryOp::Multiply, number, count, site),
                index,
                site,
            );
        }
        if let Expr::Constant(number) = number {
            return lower(self, ProcessId(set.first.0 + number as u32));
        }
        // Which process is meant depends on the state, so search for it by halves. There is
        // always one choice, so that the arguments are always checked.
        let count: u32 = set
            .parameters
            .iter()
            .map(|domain| domain.count() as u32)
            .product();
        let (store, cell) = self.stash(number, ANY_INTEGER, site)?;
        self.among(
            0..count.max(2),
            (store, &Expr::Load(cell)),
            site,
            &mut |this, ProcessId(number)| {
                lower(this, ProcessId(set.first.0 + number.min(count - 1)))
            },
        )
    }

    /// How far an argument of a process is from the least value of its parameter.
    fn process_index(&mut self, argument: &tree::Expr, domain: Domain) -> Result<Expr> {
        let site = argument.site;
        let value = self.value(argument)?;
        // Traces show the elements of a scalar set as numbers, so a query may too.
        let sort = match value {
            Value::Integer(Expr::Constant(_), Sort::Number) => Sort::Number,
            _ => domain.sort,
        };
        let checked = match self.of_sort(value, sort, site)? {
            Expr::Constant(value) if domain.contains(value) => Expr::Constant(value),
            Expr::Constant(_) if self.here.dead => Expr::Constant(domain.min),
            Expr::Constant(value) if self.scope.frames.is_empty() => {
                let (min, max) = domain.range();
                let message =
                    format!("there is no process for {value}: its range is [{min},{max}]");
                return Err(Cause::Value.at(site, message));
            }
            varying if self.here.may_unroll && !matches!(varying, Expr::Constant(_)) => {
                return Err(self.complain(Cause::NotConstant, site, "must be a constant here"));
            }
            unchecked => self.stash(unchecked, domain.range(), site)?.0,
        };
        Ok(binary(
            BinaryOp::Subtract,
            checked,
            Expr::Constant(domain.min),
            site,
        ))
    }

    /// Chooses by a number that is read with `first` at the top and with `later` below.
    fn among(
        &mut self,
        range: Range<u32>,
        (first, later): (Expr, &Expr),
        site: Site,
        lower: PerProcess,
    ) -> Result<Value> {
        if range.len() == 1 {
            return lower(self, ProcessId(range.start));
        }
        self.spend(4, site)?;
        self.deeper(2, site, |this| {
            let middle = range.start.midpoint(range.end);
            let low = this.among(range.start..middle, (later.clone(), later), site, lower)?;
            let high = this.among(middle..range.end, (later.clone(), later), site, lower)?;
            let is_low = binary(BinaryOp::Less, first, Expr::Constant(middle as i32), site);
            this.choose(
                is_low,
                low,
                high,
                Want::Value,
                Operands::new(site, site, site),
            )
        })
    }

    /// `process.name`
    pub(super) fn member(
        &mut self,
        process: ProcessId,
        name: Identifier,
        site: Site,
    ) -> Result<Value> {
        let template = &self.members[process.index()].template;
        if let Some(&location) = template.locations_by_name.get(&name.name) {
            self.here.effects.reads.join(Reach::STATE);
            return Ok(Value::Integer(Expr::At(process, location), Sort::Boolean));
        }
        self.named(self.member_symbol(process, name)?, site)
    }

    pub(super) fn member_symbol(&self, process: ProcessId, name: Identifier) -> Result<Symbol> {
        let symbol = self.members[process.index()].frame.get(&name.name).cloned();
        symbol.ok_or_else(|| {
            if self.name(name.name) == "location" {
                let message = "`.location` is not supported; test for a location by its name";
                return Cause::Unsupported.at(name.site, message);
            }
            let process = &self.network.processes[process.index()].name;
            self.blame(
                name.site,
                &format!("is not a location or a variable of `{process}`"),
            )
        })
    }
}

/// `P(a, b)` as `P` and its arguments, and anything else as itself with none.
fn split(expr: &tree::Expr) -> (&ExprKind, &[tree::Expr]) {
    match &expr.kind {
        ExprKind::Call(callee, arguments) => (&callee.kind, arguments),
        other => (other, &[]),
    }
}
