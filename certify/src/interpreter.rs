//! Evaluates expressions and statements by walking their trees.
//!
//! A variable may have been *forgotten*. An evaluation that depends on one fails, so one that succeeds has
//! the same result for every value that it could have.

use tazo_checker::Overflow;
use tazo_checker::limits::poll;
use tazo_checker::network::{
    Base, BinaryOp, Expr, FunctionId, MAX_CLOCK_CONSTANT, MAX_LOOP_ITERATIONS, Network, Place,
    Quantifier, Statement, Storage, UnaryOp, VariableId,
};

use crate::Flaw;
use crate::constraint::{Constraint, Resets};

pub type Valid<T> = Result<T, Flaw>;

pub fn invalid<T>(why: impl std::fmt::Display) -> Valid<T> {
    Err(format!("an evaluation is invalid: {why}"))
}

/// The locations and the variables of a discrete state, and what has been done to them.
pub struct Interpreter<'a> {
    pub network: &'a Network,
    overflow: Overflow,
    pub locations: Vec<usize>,
    pub memory: Vec<Option<i32>>,
    pub resets: Resets,
    /// The truth of a diagonal constraint before the resets, if that is known.
    pub diagonals: Box<dyn Fn(Constraint) -> Option<bool> + 'a>,
    /// The variables that have been written, but for local ones, with their values before that.
    log: Vec<(usize, Option<i32>)>,
    is_logged: Vec<bool>,
    /// Counts the assignments to variables and clocks.
    assignments: u64,
    iterations: u64,
    /// The forgotten variable that was last read.
    missed: usize,
}

/// How a statement ends.
enum Completion {
    Next,
    Break,
    Continue,
    Return(Option<i32>),
}

impl<'a> Interpreter<'a> {
    /// Starts with the initial values, and each process in its location 0.
    pub fn new(network: &'a Network, overflow: Overflow) -> Self {
        Self {
            network,
            overflow,
            locations: vec![0; network.processes.len()],
            memory: (network.variables.iter().map(|it| Some(it.initial))).collect(),
            resets: Resets::default(),
            diagonals: Box::new(|_| None),
            log: Vec::new(),
            is_logged: vec![false; network.variables.len()],
            assignments: 0,
            iterations: 0,
            missed: 0,
        }
    }

    /// Begins a guard or an update, with these values for the cells of its `select`.
    pub fn begin(&mut self, cells: &[VariableId], values: &[i32]) {
        self.iterations = 0;
        for (cell, &value) in cells.iter().zip(values) {
            self.memory[cell.index()] = Some(value);
        }
    }

    /// Takes back all assignments, and gives them.
    pub fn undo(&mut self) -> (Vec<(usize, Option<i32>)>, Resets) {
        let mut writes = std::mem::take(&mut self.log);
        for (cell, value) in &mut writes {
            std::mem::swap(&mut self.memory[*cell], value);
            self.is_logged[*cell] = false;
        }
        (writes, std::mem::take(&mut self.resets))
    }

    /// Why an evaluation that has read a forgotten variable fails.
    pub fn forgotten(&self) -> Flaw {
        let name = &self.network.variables[self.missed].name;
        format!("`{name}` is read, but the certificate has forgotten it")
    }

    pub fn value(&mut self, expr: &Expr) -> Valid<i32> {
        self.partial(expr)?.ok_or_else(|| self.forgotten())
    }

    /// Gives nothing if the value, but nothing else, depends on a forgotten variable. So `v == 1 && false`
    /// is false, whatever `v` is.
    pub fn partial(&mut self, expr: &Expr) -> Valid<Option<i32>> {
        Ok(Some(match expr {
            Expr::Constant(value) => *value,
            Expr::Load(place) => return self.cells(place, 1).map(|cell| self.peek(cell)),
            Expr::Address(place) => self.address(place, 1, 1 << 31)? as i32,
            Expr::At(process, at) => (self.locations[process.index()] == at.index()).into(),
            Expr::Unary(UnaryOp::Not, a, _) => {
                return Ok(self.partial(a)?.map(|a| (a == 0).into()));
            }
            Expr::Unary(UnaryOp::Negate, a, _) => {
                let a = self.value(a)?;
                self.fit(a.overflowing_neg())?
            }
            Expr::Unary(UnaryOp::Abs, a, _) => {
                let a = self.value(a)?;
                self.fit(a.overflowing_abs())?
            }
            Expr::Binary(operator, a, b, _) => {
                let (a, b) = (self.partial(a)?, self.partial(b)?);
                return self.partial_binary(*operator, a, b);
            }
            Expr::And(parts) => return self.junction(false, parts, Self::partial),
            Expr::Or(parts) => return self.junction(true, parts, Self::partial),
            Expr::Conditional(condition, then, otherwise) => match self.value(condition)? {
                0 => return self.partial(otherwise),
                _ => return self.partial(then),
            },
            Expr::Sequence(parts) => parts.iter().try_fold(0, |_, part| self.value(part))?,
            Expr::Quantified(quantifier, cell, body, _) => {
                return self.quantified(*quantifier, *cell, body);
            }
            Expr::Call(function, arguments, _) => self.call(*function, arguments)?,
            Expr::Assign {
                place,
                operator,
                value,
                postfix,
                ..
            } => {
                let (cell, value) = (self.cells(place, 1)?, self.value(value)?);
                let new = match operator {
                    Some(operator) => self
                        .load(cell)
                        .and_then(|it| self.binary(*operator, it, value))?,
                    None => value,
                };
                let result = if *postfix { self.load(cell)? } else { new };
                self.store(cell, new).map(|()| result)?
            }
            Expr::Copy { to, from, len } => {
                let (to, from) = (self.cells(to, *len)?, self.cells(from, *len)?);
                for offset in 0..*len as usize {
                    let value = self.load(from + offset)?;
                    self.store(to + offset, value)?;
                }
                0
            }
            Expr::Equal(a, b, len) => {
                let (a, b) = (self.cells(a, *len)?, self.cells(b, *len)?);
                for offset in 0..*len as usize {
                    if self.load(a + offset)? != self.load(b + offset)? {
                        return Ok(Some(0));
                    }
                }
                1
            }
            Expr::SetClock {
                clock, from, value, ..
            } => {
                let clock = self.clock(clock)?;
                let from = from.as_ref().map_or(Ok(0), |from| self.clock(from))?;
                let offset = self.clock_constant(value)?;
                self.assignments += 1;
                if offset < 0 || !self.resets.then(clock, from, offset) {
                    return invalid("a clock is set out of its range");
                }
                0
            }
        }))
    }

    /// A clock, counted from 1.
    pub fn clock(&mut self, place: &Place) -> Valid<usize> {
        Ok(1 + self.address(place, 1, self.network.clocks.len())?)
    }

    pub fn channel(&mut self, place: &Place) -> Valid<usize> {
        self.address(place, 1, self.network.channels.len())
    }

    pub fn clock_constant(&mut self, expr: &Expr) -> Valid<i64> {
        match i64::from(self.value(expr)?) {
            value if value.abs() <= MAX_CLOCK_CONSTANT.into() => Ok(value),
            value => invalid(format_args!("{value} is too large for a clock")),
        }
    }

    /// The first of so many variables.
    fn cells(&mut self, place: &Place, width: u32) -> Valid<usize> {
        self.address(place, width, self.network.variables.len())
    }

    fn address(&mut self, place: &Place, width: u32, space: usize) -> Valid<usize> {
        let mut address = i128::from(place.offset);
        address += match &place.base {
            Base::Fixed(base) => i128::from(*base),
            Base::Computed(base) => self.value(base)?.into(),
        };
        for index in &place.indices {
            let value = self.value(&index.value)?;
            let position = i128::from(value) - i128::from(index.low);
            if !(0..index.len.into()).contains(&position) {
                return invalid(format_args!("the index {value} is out of range"));
            }
            address += position * i128::from(index.stride);
        }
        match address >= 0 && address + i128::from(width) <= space as i128 {
            true => Ok(address as usize),
            false => invalid("an address is out of range"),
        }
    }

    fn peek(&mut self, cell: usize) -> Option<i32> {
        if self.memory[cell].is_none() {
            self.missed = cell;
        }
        self.memory[cell]
    }

    fn load(&mut self, cell: usize) -> Valid<i32> {
        self.peek(cell).ok_or_else(|| self.forgotten())
    }

    fn store(&mut self, cell: usize, value: i32) -> Valid<()> {
        let it = &self.network.variables[cell];
        if it.storage == Storage::Constant || !(it.min..=it.max).contains(&value) {
            return invalid(format_args!("`{}` cannot hold {value}", it.name));
        }
        if it.storage != Storage::Local && !std::mem::replace(&mut self.is_logged[cell], true) {
            self.log.push((cell, self.memory[cell]));
        }
        self.memory[cell] = Some(value);
        self.assignments += 1;
        Ok(())
    }

    fn fit(&self, (wrapped, overflows): (i32, bool)) -> Valid<i32> {
        match overflows && self.overflow != Overflow::Wrap {
            true => invalid("a result is past 32 bits"),
            false => Ok(wrapped),
        }
    }

    /// An operand may be without a value only where no value could make the operation invalid.
    fn partial_binary(
        &self,
        operator: BinaryOp,
        a: Option<i32>,
        b: Option<i32>,
    ) -> Valid<Option<i32>> {
        use BinaryOp::*;
        match (operator, a, b) {
            (_, Some(a), Some(b)) => self.binary(operator, a, b).map(Some),
            (Add, Some(0), _) | (Add | Subtract, _, Some(0)) => Ok(None),
            (Multiply, Some(1), _) | (Multiply | Divide, _, Some(1)) => Ok(None),
            _ if compare(operator, 0, 0).is_some() => Ok(None),
            _ => Err(self.forgotten()),
        }
    }

    fn binary(&self, operator: BinaryOp, a: i32, b: i32) -> Valid<i32> {
        use BinaryOp::*;
        self.fit(match operator {
            Divide | Remainder if b == 0 => return invalid("a division by zero"),
            Power | ShiftLeft | ShiftRight if b < 0 => return invalid("a count is negative"),
            Add => a.overflowing_add(b),
            Subtract => a.overflowing_sub(b),
            Multiply => a.overflowing_mul(b),
            Divide => a.overflowing_div(b),
            Remainder => a.overflowing_rem(b),
            Power => a.overflowing_pow(b as u32),
            ShiftLeft => a.overflowing_shl(b as u32),
            ShiftRight => a.overflowing_shr(b as u32),
            BitAnd => (a & b, false),
            BitOr => (a | b, false),
            BitXor => (a ^ b, false),
            Min => (a.min(b), false),
            Max => (a.max(b), false),
            _ => ((compare(operator, a, b) == Some(true)).into(), false),
        })
    }

    /// Evaluates parts until one has the deciding truth. Those after a part without a value might not be
    /// evaluated at all, and so must assign nothing.
    fn junction<P>(
        &mut self,
        deciding: bool,
        parts: impl IntoIterator<Item = P>,
        mut evaluate: impl FnMut(&mut Self, P) -> Valid<Option<i32>>,
    ) -> Valid<Option<i32>> {
        let mut is_in_doubt = false;
        for part in parts {
            let before = self.assignments;
            match evaluate(self, part)? {
                _ if is_in_doubt && self.assignments != before => return Err(self.forgotten()),
                Some(value) if (value != 0) == deciding => return Ok(Some(deciding.into())),
                value => is_in_doubt |= value.is_none(),
            }
        }
        Ok((!is_in_doubt).then_some((!deciding).into()))
    }

    fn quantified(
        &mut self,
        kind: Quantifier,
        cell: VariableId,
        body: &Expr,
    ) -> Valid<Option<i32>> {
        let variable = &self.network.variables[cell.index()];
        let mut values = variable.min..=variable.max;
        let body = |own: &mut Self, value| {
            own.memory[cell.index()] = Some(value);
            own.iterate().and_then(|()| own.partial(body))
        };
        if kind != Quantifier::Sum {
            return self.junction(kind == Quantifier::Exists, values, body);
        }
        values.try_fold(Some(0), |sum, value| {
            let term = body(self, value)?;
            self.partial_binary(BinaryOp::Add, sum, term)
        })
    }

    fn iterate(&mut self) -> Valid<()> {
        poll();
        self.iterations += 1;
        match self.iterations > MAX_LOOP_ITERATIONS {
            true => invalid("a loop does not end"),
            false => Ok(()),
        }
    }

    fn call(&mut self, id: FunctionId, arguments: &[Expr]) -> Valid<i32> {
        poll();
        let function = &self.network.functions[id.index()];
        let values = arguments.iter().map(|argument| self.value(argument));
        for (parameter, value) in
            (function.parameters.iter()).zip(values.collect::<Valid<Vec<_>>>()?)
        {
            self.store(parameter.index(), value)?;
        }
        match (function.result, self.block(&function.body)?) {
            (None, _) => Ok(0),
            (Some((min, max)), Completion::Return(Some(it))) if (min..=max).contains(&it) => Ok(it),
            _ => invalid(format_args!(
                "`{}` has no result in its range",
                function.name
            )),
        }
    }

    fn block(&mut self, statements: &[Statement]) -> Valid<Completion> {
        for statement in statements {
            match self.statement(statement)? {
                Completion::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Completion::Next)
    }

    fn statement(&mut self, statement: &Statement) -> Valid<Completion> {
        match statement {
            Statement::Evaluate(expr) => _ = self.partial(expr)?,
            Statement::If(condition, then, otherwise) => {
                let holds = self.value(condition)? != 0;
                return self.block(if holds { then } else { otherwise });
            }
            Statement::Loop {
                condition,
                body_first,
                body,
                step,
                ..
            } => {
                let mut is_untested = *body_first;
                while std::mem::take(&mut is_untested) || self.value(condition)? != 0 {
                    if let Some(exit) = self.iteration(body)? {
                        return Ok(exit);
                    }
                    step.as_ref().map(|it| self.partial(it)).transpose()?;
                }
            }
            Statement::ForEach(cell, body) => {
                let variable = &self.network.variables[cell.index()];
                for value in variable.min..=variable.max {
                    self.memory[cell.index()] = Some(value);
                    if let Some(exit) = self.iteration(body)? {
                        return Ok(exit);
                    }
                }
            }
            Statement::Break => return Ok(Completion::Break),
            Statement::Continue => return Ok(Completion::Continue),
            Statement::Return(value, _) => {
                let value = value.as_ref().map(|it| self.value(it)).transpose()?;
                return Ok(Completion::Return(value));
            }
            Statement::Assert(expr, _) if self.value(expr)? == 0 => {
                return invalid("an assertion fails");
            }
            Statement::Assert(..) => {}
        }
        Ok(Completion::Next)
    }

    /// Runs a loop's body once. Gives how the loop ends, if it does.
    fn iteration(&mut self, body: &[Statement]) -> Valid<Option<Completion>> {
        self.iterate()?;
        Ok(match self.block(body)? {
            Completion::Next | Completion::Continue => None,
            Completion::Break => Some(Completion::Next),
            exit @ Completion::Return(_) => Some(exit),
        })
    }
}

/// Gives nothing unless the operator is a comparison.
fn compare(operator: BinaryOp, a: i32, b: i32) -> Option<bool> {
    Some(match operator {
        BinaryOp::Less => a < b,
        BinaryOp::LessEqual => a <= b,
        BinaryOp::Equal => a == b,
        BinaryOp::NotEqual => a != b,
        BinaryOp::GreaterEqual => a >= b,
        BinaryOp::Greater => a > b,
        _ => return None,
    })
}
