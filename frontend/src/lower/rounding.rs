//! Integers that are computed through doubles, such as `fint(sqrt(n))` or `n / 3.0 < 1`.
//!
//! The network has no doubles. So the result is worked out here for every value of the integer
//! operands, and becomes a function that looks it up, by halving and in tables.

use tazo_checker::network::{
    BinaryOp, Expr, Function, FunctionId, Place, Site, Statement, Storage, VariableId,
};

use super::postfix::{Computation, Instruction};
use super::terms::{assign, binary, fixed_address};
use super::types::{ANY_INTEGER, Domain, INTEGERS, Kind, Sort, Type};
use super::value::Value;
use super::{Lowerer, TEMPORARY, monotone};
use crate::input::error::{Cause, Result};
use crate::input::limits;

/// What a [`CaseRange`] counts for in the limit on terms. A table is used where it counts for less.
const RANGE_WEIGHT: usize = 4;

/// A computation without the expressions of its operands. Equal ones share a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Rounding {
    instructions: Vec<Instruction>,
    /// For each [`Instruction::Operand`], the parameter that it reads.
    reads: Vec<usize>,
    parameters: Vec<Domain>,
}

/// Consecutive cases with one result, or with none since the evaluation is invalid.
///
/// A case is the value of the only parameter, or else numbers a combination of values from 0, with
/// the last parameter varying fastest.
#[derive(Clone, Copy)]
struct CaseRange {
    first: i32,
    last: i32,
    result: Option<i32>,
}

/// A whole double as an integer, if it fits.
pub(super) fn as_integer(value: f64) -> Option<i32> {
    (f64::from(value as i32) == value).then_some(value as i32)
}

impl Rounding {
    fn count(&self) -> usize {
        let counts = self.parameters.iter().map(|domain| domain.count());
        counts.fold(1, usize::saturating_mul)
    }

    /// The first case and the last.
    fn cases(&self) -> (i32, i32) {
        match self.parameters[..] {
            [only] => only.range(),
            _ => (0, self.count() as i32 - 1),
        }
    }

    /// The value of each operand in a case.
    fn operands(&self, case: i32) -> impl Iterator<Item = i32> {
        let mut rest = case.abs_diff(self.cases().0) as usize;
        let mut values = vec![0; self.parameters.len()];
        for (value, domain) in values.iter_mut().zip(&self.parameters).rev() {
            *value = domain.min.wrapping_add((rest % domain.count()) as i32);
            rest /= domain.count();
        }
        self.reads.iter().map(move |&parameter| values[parameter])
    }

    /// The case that the values in some parameter cells make.
    fn case(&self, cells: &[VariableId], site: Site) -> Expr {
        let load = |cell: &VariableId| Expr::Load(Place::fixed(cell.0, site));
        if let [only] = cells {
            return load(only);
        }
        let with = |operator, a, b: i32| binary(operator, a, Expr::Constant(b), site);
        let digits = cells.iter().zip(&self.parameters);
        digits.fold(Expr::Constant(0), |case, (cell, domain)| {
            let shifted = with(BinaryOp::Multiply, case, domain.count() as i32);
            let digit = with(BinaryOp::Subtract, load(cell), domain.min);
            binary(BinaryOp::Add, shifted, digit, site)
        })
    }

    /// The result that all cases of a monotone rounding from `first` to `last` are known to have.
    fn shared_result(&self, first: i32, last: i32) -> Option<Option<i32>> {
        let [a, b] = monotone::results_at(&self.instructions, [first, last])?;
        let same_side = a.is_nan() || (a < 0.0) == (b < 0.0);
        let result = as_integer(a);
        (result == as_integer(b) && same_side).then_some(result)
    }
}

impl Lowerer {
    /// The integer that a computation with whole results gives.
    pub(super) fn rounded(
        &mut self,
        computation: Computation,
        sort: Sort,
        site: Site,
    ) -> Result<Value> {
        let (rounding, arguments) = self.parametrised(computation);
        let function = match self.roundings.get(&rounding) {
            Some(&function) => function,
            None => {
                let (savepoint, terms) = (self.savepoint(), self.terms);
                let function = self.lookup_function(&rounding, site).inspect_err(|_| {
                    self.roll_back(savepoint);
                    self.terms = terms;
                })?;
                self.roundings.insert(rounding, function);
                function
            }
        };
        // Halving a range of 32 bits takes a statement and a block for each bit at most.
        self.reach_down(2 * 32, site)?;
        Ok(Value::Integer(Expr::Call(function, arguments, site), sort))
    }

    /// Splits a computation into a rounding and its arguments. A variable is passed only once.
    fn parametrised(&self, computation: Computation) -> (Rounding, Vec<Expr>) {
        let Computation {
            instructions,
            operands,
        } = computation;
        let is_pure = !operands.iter().any(|operand| self.has_effects(operand));
        let variable = |expr: &Expr| match expr {
            Expr::Load(place) if is_pure => fixed_address(place),
            _ => None,
        };
        let (mut arguments, mut reads) = (Vec::new(), Vec::new());
        for operand in operands {
            let is_same =
                |other| variable(other).is_some() && variable(other) == variable(&operand);
            let earlier = arguments.iter().position(is_same);
            reads.push(earlier.unwrap_or(arguments.len()));
            arguments.extend(earlier.is_none().then_some(operand));
        }
        let domain = |argument| Domain::new(Sort::Number, self.range_of(argument));
        let parameters = arguments.iter().map(domain).collect();
        let rounding = Rounding {
            instructions,
            reads,
            parameters,
        };
        (rounding, arguments)
    }

    fn ranges(&mut self, rounding: &Rounding, site: Site) -> Result<Vec<CaseRange>> {
        let is_monotone = monotone::is_monotone(&rounding.instructions);
        let check = |cases| {
            limits::ROUNDED_CASES.check(cases, site).map_err(|error| {
                let advice = "give the integers in it narrower ranges";
                Cause::Limit.at(site, format!("{}; {advice}", error.message))
            })
        };
        if !is_monotone {
            check(rounding.count())?;
        }
        let (mut ranges, mut waiting) = (Vec::<CaseRange>::new(), vec![rounding.cases()]);
        let mut computed = 0;
        while let Some((first, last)) = waiting.pop() {
            let shared = is_monotone.then(|| rounding.shared_result(first, last));
            let result = match shared.flatten() {
                Some(result) => result,
                None if first < last => {
                    let middle = first.wrapping_add((last.abs_diff(first) / 2) as i32);
                    waiting.extend([(middle + 1, last), (first, middle)]);
                    continue;
                }
                None => {
                    match self.compute(&rounding.instructions, rounding.operands(first), site) {
                        Ok(result) => as_integer(result),
                        Err(error) if error.cause == Cause::Value => None,
                        Err(error) => return Err(error),
                    }
                }
            };
            computed += 1;
            check(computed)?;
            self.spend_on_doubles(1 + rounding.instructions.len() / 8, site)?;
            match ranges.last_mut() {
                Some(range) if range.result == result => range.last = last,
                _ => ranges.push(CaseRange {
                    first,
                    last,
                    result,
                }),
            }
        }
        Ok(ranges)
    }

    /// Adds a function that returns the result for its arguments, and fails where there is none.
    fn lookup_function(&mut self, rounding: &Rounding, site: Site) -> Result<FunctionId> {
        let ranges = self.ranges(rounding, site)?;
        let parameters = (rounding.parameters.iter())
            .map(|domain| self.local(TEMPORARY, domain.range(), site))
            .collect::<Result<Vec<_>>>()?;
        let case = Place::fixed(self.local(TEMPORARY, ANY_INTEGER, site)?.0, site);
        let start = assign(case.clone(), rounding.case(&parameters, site), site);
        let mut body = vec![Statement::Evaluate(start)];
        body.extend(self.look_up(&ranges, &Expr::Load(case), site)?);
        self.network.functions.push(Function {
            name: "this computation with doubles".into(),
            parameters,
            result: Some(result_range(&ranges)),
            body,
        });
        self.writers.push(false);
        Ok(FunctionId(self.network.functions.len() as u32 - 1))
    }

    /// A statement that returns the result of the range that `case` lies in.
    fn look_up(
        &mut self,
        ranges: &[CaseRange],
        case: &Expr,
        site: Site,
    ) -> Result<Option<Statement>> {
        self.spend(RANGE_WEIGHT / 2, site)?;
        let cases = Domain::new(
            Sort::Number,
            (ranges[0].first, ranges[ranges.len() - 1].last),
        );
        let is_dense = cases.count() <= ranges.len() * RANGE_WEIGHT;
        let result = match ranges {
            [only] => only.result.map(Expr::Constant),
            _ if is_dense && ranges.iter().all(|range| range.result.is_some()) => {
                self.table(ranges, cases, case, site)?
            }
            _ => {
                let (low, high) = ranges.split_at(ranges.len() / 2);
                let border = Expr::Constant(high[0].first);
                return Ok(Some(Statement::If(
                    binary(BinaryOp::Less, case.clone(), border, site),
                    Vec::from_iter(self.look_up(low, case, site)?),
                    Vec::from_iter(self.look_up(high, case, site)?),
                )));
            }
        };
        Ok(result.map(|result| Statement::Return(Some(result), site)))
    }

    /// The element for `case` in a new constant array of the results of some valid ranges.
    fn table(
        &mut self,
        ranges: &[CaseRange],
        cases: Domain,
        case: &Expr,
        site: Site,
    ) -> Result<Option<Expr>> {
        let ty = Type::integer(Sort::Number, result_range(ranges)).array(cases, site)?;
        let first = self.network.variables.len();
        let mut table = self.allocate(TEMPORARY, &ty, Storage::Constant, site)?;
        let results =
            (ranges.iter()).flat_map(|range| (range.first..=range.last).flat_map(|_| range.result));
        for (cell, result) in self.network.variables[first..].iter_mut().zip(results) {
            cell.initial = result;
        }
        if let Kind::Array(array) = &ty.kind {
            table = table.element(array, case.clone());
        }
        Ok(table.take(INTEGERS).map(Expr::Load))
    }
}

fn result_range(ranges: &[CaseRange]) -> (i32, i32) {
    let results = ranges.iter().filter_map(|range| range.result);
    results.clone().min().zip(results.max()).unwrap_or_default()
}
