//! Evaluates expressions and statements by walking their trees.

use hashbrown::HashMap;

use crate::limits::poll;
use crate::model::arithmetic::Arithmetic;
use crate::model::fault;
use crate::network::{
    Base, BinaryOp, ChannelId, ClockId, Expr, Function, FunctionId, LocationId, MAX_CLOCK_CONSTANT,
    MAX_LOOP_ITERATIONS, Network, Place, Quantifier, Site, Statement, Storage, VariableId,
};
use crate::{Fault, Overflow};

impl Network {
    /// The value of an expression in the initial state. What it writes is forgotten.
    ///
    /// It looks only at the cells and functions that the expression uses, so the rest of the
    /// network may be unfinished.
    ///
    /// # Errors
    ///
    /// If the evaluation is invalid, or overflows.
    pub fn evaluate(&self, expr: &Expr) -> Result<i32, Fault> {
        Ok(self.evaluate_with(expr, Overflow::Error)?.0)
    }

    /// As [`Self::evaluate`], under a rule for overflow. Also gives an expression whose result
    /// has wrapped, if any has.
    ///
    /// # Errors
    ///
    /// If the evaluation is invalid.
    pub fn evaluate_with(
        &self,
        expr: &Expr,
        overflow: Overflow,
    ) -> Result<(i32, Option<Site>), Fault> {
        let arithmetic = Arithmetic::new(overflow);
        let value = Interpreter::new(self, &arithmetic, &[], &[]).value(expr)?;
        Ok((value, arithmetic.wrapped()))
    }
}

/// `clock := from + offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClockSet {
    pub clock: ClockId,
    pub from: Option<ClockId>,
    pub offset: i32,
}

/// Evaluates in one discrete state, and keeps what is written apart from it.
pub(super) struct Interpreter<'a> {
    network: &'a Network,
    arithmetic: &'a Arithmetic,
    /// Where these two are too short, the initial state fills in.
    locations: &'a [LocationId],
    variables: &'a [i32],
    /// The cells written so far.
    pub written: HashMap<VariableId, i32>,
    /// The assignments to clocks so far, in order.
    pub clock_sets: Vec<ClockSet>,
    iterations: u64,
    /// The function being run and the site of its call.
    running: Option<(FunctionId, Site)>,
}

/// How a statement ends.
enum Completion {
    Next,
    Break,
    Continue,
    Return(Option<(i32, Site)>),
}

impl<'a> Interpreter<'a> {
    pub fn new(
        network: &'a Network,
        arithmetic: &'a Arithmetic,
        locations: &'a [LocationId],
        variables: &'a [i32],
    ) -> Self {
        poll();
        Self {
            network,
            arithmetic,
            locations,
            variables,
            written: HashMap::new(),
            clock_sets: Vec::new(),
            iterations: 0,
            running: None,
        }
    }

    /// Forgets all that it has evaluated.
    pub fn restart(&mut self) {
        self.written.clear();
        self.clock_sets.clear();
        (self.iterations, self.running) = (0, None);
    }

    pub fn value(&mut self, expr: &Expr) -> Result<i32, Fault> {
        match expr {
            Expr::Constant(value) => Ok(*value),
            Expr::Load(place) => self.cells(place, 1).map(|cell| self.load(cell)),
            Expr::Address(place) => self.address(place, 1, 1 << 31).map(u32::cast_signed),
            Expr::At(process, location) => {
                let initial = || self.network.processes.get(process.index())?.initial.first();
                let current = self.locations.get(process.index()).or_else(initial);
                Ok(i32::from(current == Some(location)))
            }
            Expr::Unary(operator, a, site) => {
                self.arithmetic.unary(*operator, self.value(a)?, || *site)
            }
            Expr::Binary(operator, a, b, site) => {
                self.arithmetic
                    .binary(*operator, self.value(a)?, self.value(b)?, || *site)
            }
            Expr::And(parts) => self.any_is(false, parts).map(|any| i32::from(!any)),
            Expr::Or(parts) => self.any_is(true, parts).map(i32::from),
            Expr::Conditional(condition, then, otherwise) => {
                let holds = self.truth(condition)?;
                self.value(if holds { then } else { otherwise })
            }
            Expr::Sequence(parts) => parts.iter().try_fold(0, |_, part| self.value(part)),
            Expr::Quantified(quantifier, cell, body, site) => {
                self.quantified(*quantifier, *cell, body, *site)
            }
            Expr::Call(function, arguments, site) => self.call(*function, arguments, *site),
            Expr::Assign {
                place,
                operator,
                value,
                postfix,
                site,
            } => {
                let (old, new) = self.assign(place, *operator, value, *site)?;
                Ok(if *postfix { old } else { new })
            }
            Expr::Copy { to, from, len } => self.copy(to, from, *len).map(|()| 0),
            Expr::Equal(a, b, len) => self.equal(a, b, *len).map(i32::from),
            Expr::SetClock {
                clock,
                from,
                value,
                site,
            } => self
                .set_clock(clock, from.as_ref(), value, *site)
                .map(|()| 0),
        }
    }

    pub fn truth(&mut self, expr: &Expr) -> Result<bool, Fault> {
        Ok(self.value(expr)? != 0)
    }

    pub fn clock(&mut self, place: &Place) -> Result<ClockId, Fault> {
        let space = self.network.clocks.len();
        self.address(place, 1, space).map(ClockId)
    }

    pub fn channel(&mut self, place: &Place) -> Result<ChannelId, Fault> {
        let space = self.network.channels.len();
        self.address(place, 1, space).map(ChannelId)
    }

    /// Binds the cells of a `select`.
    pub fn select(&mut self, cells: &[VariableId], values: &[i32]) {
        let bindings = cells.iter().copied().zip(values.iter().copied());
        self.written.extend(bindings);
    }

    /// A value that a clock is compared with or set to.
    pub fn clock_constant(&mut self, expr: &Expr, site: Site) -> Result<i32, Fault> {
        let value = self.value(expr)?;
        if (-MAX_CLOCK_CONSTANT..=MAX_CLOCK_CONSTANT).contains(&value) {
            Ok(value)
        } else {
            Err(fault::clock_constant_too_large(site, value))
        }
    }

    /// The first of `width` cells in an address space of `space` cells.
    fn address(&mut self, place: &Place, width: u32, space: usize) -> Result<u32, Fault> {
        let mut address = i128::from(place.offset)
            + match &place.base {
                Base::Fixed(base) => i128::from(*base),
                Base::Computed(base) => i128::from(self.value(base)?),
            };
        for index in &place.indices {
            let value = self.value(&index.value)?;
            let position = i128::from(value) - i128::from(index.low);
            if !(0..i128::from(index.len)).contains(&position) {
                return Err(fault::bad_index(place.site, value, index.low, index.len));
            }
            address += position * i128::from(index.stride);
        }
        u32::try_from(address)
            .ok()
            .filter(|&first| u64::from(first) + u64::from(width) <= space as u64)
            .ok_or_else(|| fault::bad_address(place.site))
    }

    fn cells(&mut self, place: &Place, width: u32) -> Result<VariableId, Fault> {
        let space = self.network.variables.len();
        self.address(place, width, space).map(VariableId)
    }

    fn load(&self, cell: VariableId) -> i32 {
        let value = self.written.get(&cell).or(self.variables.get(cell.index()));
        *value.unwrap_or(&self.network.variables[cell.index()].initial)
    }

    fn store(&mut self, cell: VariableId, value: i32, site: Site) -> Result<(), Fault> {
        let variable = (self.network.variables.get(cell.index()))
            .filter(|variable| variable.storage != Storage::Constant)
            .ok_or_else(|| fault::bad_address(site))?;
        if !(variable.min..=variable.max).contains(&value) {
            return Err(fault::out_of_range(site, value, variable));
        }
        self.written.insert(cell, value);
        Ok(())
    }

    fn range(&self, cell: VariableId, site: Site) -> Result<std::ops::RangeInclusive<i32>, Fault> {
        let variable = self.network.variables.get(cell.index());
        let variable = variable.ok_or_else(|| fault::bad_address(site))?;
        Ok(variable.min..=variable.max)
    }

    fn any_is(&mut self, sought: bool, parts: &[Expr]) -> Result<bool, Fault> {
        for part in parts {
            if self.truth(part)? == sought {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The old value and the new.
    fn assign(
        &mut self,
        place: &Place,
        operator: Option<BinaryOp>,
        value: &Expr,
        site: Site,
    ) -> Result<(i32, i32), Fault> {
        let cell = self.cells(place, 1)?;
        let value = self.value(value)?;
        let old = self.load(cell);
        let new = operator.map_or(Ok(value), |operator| {
            self.arithmetic.binary(operator, old, value, || site)
        })?;
        self.store(cell, new, site)?;
        Ok((old, new))
    }

    fn copy(&mut self, to: &Place, from: &Place, len: u32) -> Result<(), Fault> {
        let (target, source) = (self.cells(to, len)?.0, self.cells(from, len)?.0);
        (0..len).try_for_each(|i| {
            let value = self.load(VariableId(source + i));
            self.store(VariableId(target + i), value, to.site)
        })
    }

    fn equal(&mut self, a: &Place, b: &Place, len: u32) -> Result<bool, Fault> {
        let (a, b) = (self.cells(a, len)?.0, self.cells(b, len)?.0);
        Ok((0..len).all(|i| self.load(VariableId(a + i)) == self.load(VariableId(b + i))))
    }

    fn set_clock(
        &mut self,
        clock: &Place,
        from: Option<&Place>,
        value: &Expr,
        site: Site,
    ) -> Result<(), Fault> {
        let set = ClockSet {
            clock: self.clock(clock)?,
            from: from.map(|from| self.clock(from)).transpose()?,
            offset: self.clock_constant(value, site)?,
        };
        if set.offset < 0 {
            return Err(fault::negative_clock_value(site, set.offset));
        }
        self.clock_sets.push(set);
        Ok(())
    }

    fn iterate(&mut self, site: Site) -> Result<(), Fault> {
        poll();
        self.iterations += 1;
        if self.iterations > MAX_LOOP_ITERATIONS {
            return Err(fault::endless_loop(site));
        }
        Ok(())
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        cell: VariableId,
        body: &Expr,
        site: Site,
    ) -> Result<i32, Fault> {
        let mut total = i32::from(quantifier == Quantifier::Forall);
        for bound in self.range(cell, site)? {
            self.iterate(site)?;
            self.written.insert(cell, bound);
            match (quantifier, self.value(body)?) {
                (Quantifier::Sum, value) => {
                    total = self
                        .arithmetic
                        .binary(BinaryOp::Add, total, value, || site)?
                }
                (Quantifier::Forall, 0) => return Ok(0),
                (Quantifier::Forall, _) | (Quantifier::Exists, 0) => {}
                (Quantifier::Exists, _) => return Ok(1),
            }
        }
        Ok(total)
    }

    fn call(&mut self, id: FunctionId, arguments: &[Expr], site: Site) -> Result<i32, Fault> {
        poll();
        let function: &Function = (self.network.functions.get(id.index()))
            .filter(|_| self.running.is_none_or(|(caller, _)| id < caller))
            .ok_or_else(|| fault::bad_call(site))?;
        let values = arguments.iter().map(|argument| self.value(argument));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        for (&parameter, value) in function.parameters.iter().zip(values) {
            self.store(parameter, value, site)?;
        }
        let caller = self.running.replace((id, site));
        let flow = self.block(&function.body);
        self.running = caller;
        match (function.result, flow?) {
            (None, _) => Ok(0),
            (Some((min, max)), Completion::Return(Some((value, site)))) => (min..=max)
                .contains(&value)
                .then_some(value)
                .ok_or_else(|| fault::bad_result(site, value, function)),
            (Some(_), _) => Err(fault::missing_result(site, function)),
        }
    }

    fn block(&mut self, statements: &[Statement]) -> Result<Completion, Fault> {
        for statement in statements {
            match self.statement(statement)? {
                Completion::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Completion::Next)
    }

    fn statement(&mut self, statement: &Statement) -> Result<Completion, Fault> {
        match statement {
            Statement::Evaluate(expr) => drop(self.value(expr)?),
            Statement::If(condition, then, otherwise) => {
                let holds = self.truth(condition)?;
                return self.block(if holds { then } else { otherwise });
            }
            Statement::Loop {
                condition,
                body_first,
                body,
                step,
                site,
            } => {
                let mut untested = *body_first;
                while std::mem::take(&mut untested) || self.truth(condition)? {
                    if let Some(exit) = self.iteration(body, *site)? {
                        return Ok(exit);
                    }
                    if let Some(step) = step {
                        self.value(step)?;
                    }
                }
            }
            Statement::ForEach(cell, body) => {
                let (_, site) = self.running.unwrap_or_default();
                for bound in self.range(*cell, site)? {
                    self.written.insert(*cell, bound);
                    if let Some(exit) = self.iteration(body, site)? {
                        return Ok(exit);
                    }
                }
            }
            Statement::Break => return Ok(Completion::Break),
            Statement::Continue => return Ok(Completion::Continue),
            Statement::Return(None, _) => return Ok(Completion::Return(None)),
            Statement::Return(Some(expr), site) => {
                return Ok(Completion::Return(Some((self.value(expr)?, *site))));
            }
            Statement::Assert(expr, site) => {
                if !self.truth(expr)? {
                    return Err(fault::failed_assertion(*site));
                }
            }
        }
        Ok(Completion::Next)
    }

    /// Runs a loop's body once. Gives how the loop ends, if it does.
    fn iteration(&mut self, body: &[Statement], site: Site) -> Result<Option<Completion>, Fault> {
        self.iterate(site)?;
        Ok(match self.block(body)? {
            Completion::Next | Completion::Continue => None,
            Completion::Break => Some(Completion::Next),
            exit @ Completion::Return(_) => Some(exit),
        })
    }
}
