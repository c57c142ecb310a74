//! The values that each cell can take, whatever the order in which assignments run.
//!
//! They decide how many bits a cell takes in a state, which cells are constant, and which clocks
//! and channels a computed address can mean. Addresses are just more integers here.

use crate::limits::poll;
use crate::network::{
    Base, BinaryOp, ClockId, Expr, Formula, FunctionId, Interval, Network, Place, Quantifier,
    Statement, Storage, Synchronisation,
};
use crate::zone::ClockIndex;

/// From this round on, a bound that still moves jumps to its declared limit.
const WIDENING_ROUND: u32 = 3;
/// In this round, every cell that can be written takes its declared range.
const LAST_ROUND: u32 = 24;

/// The addresses that a place can have: every `step`th in an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    addresses: Interval,
    step: u32,
}

impl From<Interval> for Span {
    fn from(addresses: Interval) -> Self {
        let step = u32::from(addresses.single().is_none());
        Self { addresses, step }
    }
}

impl Span {
    pub fn at(address: u32) -> Self {
        Interval::new(address, address).into()
    }

    /// The only address, if there is exactly one.
    pub fn single(self) -> Option<u32> {
        self.addresses.single()?.try_into().ok()
    }

    /// The sums of an address of each.
    pub fn plus(self, other: Self) -> Self {
        Self {
            addresses: self.addresses.combine(BinaryOp::Add, other.addresses),
            step: gcd(self.step, other.step),
        }
    }

    /// The addresses that lie in a space of this size.
    pub fn within(self, size: usize) -> impl Iterator<Item = usize> + Clone {
        let Interval { low, high } = self.addresses.meet(Interval::new(0, size as i64 - 1));
        let step = if self.addresses.low < 0 {
            1
        } else {
            self.step.max(1)
        };
        (low as usize..high as usize + 1).step_by(step as usize)
    }

    /// The clocks at these addresses, in a network with this many.
    pub fn clocks(self, count: usize) -> impl Iterator<Item = ClockIndex> + Clone {
        self.within(count).map(|clock| ClockId(clock as u32).into())
    }

    fn shifted(mut self, by: u32) -> Self {
        self.addresses = self.addresses.combine(BinaryOp::Add, Interval::new(by, by));
        self
    }
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The result of the analysis.
pub(crate) struct Ranges<'a> {
    network: &'a Network,
    cells: Vec<Interval>,
    results: Vec<Interval>,
    /// The network's function that each [copy](super::fold::FunctionCopy) is.
    pub origins: Vec<FunctionId>,
    round: u32,
    changed: bool,
    /// Counts the indices, operators and calls that have been met and may be invalid.
    doubts: u64,
}

impl<'a> Ranges<'a> {
    /// Analyses the network together with all that will be asked of it.
    pub fn new(network: &'a Network, formulas: &[&Formula], expressions: &[&Expr]) -> Self {
        let start = |cell: &crate::network::Variable| match cell.storage {
            Storage::Local => Interval::EMPTY,
            _ => Interval::new(cell.initial, cell.initial),
        };
        let mut ranges = Self {
            network,
            cells: network.variables.iter().map(start).collect(),
            results: vec![Interval::EMPTY; network.functions.len()],
            origins: (0..network.functions.len() as u32)
                .map(FunctionId)
                .collect(),
            round: 0,
            changed: true,
            doubts: 0,
        };
        while std::mem::take(&mut ranges.changed) {
            if ranges.round == LAST_ROUND {
                (0..ranges.cells.len()).for_each(|cell| ranges.write(cell, Interval::ANY));
            }
            formulas.iter().for_each(|formula| ranges.formula(formula));
            expressions.iter().for_each(|expr| _ = ranges.value(expr));
            ranges.processes();
            // Callers come later, so this order passes an argument down a whole chain of calls.
            for (index, function) in network.functions.iter().enumerate().rev() {
                ranges.statements(index, &function.body);
            }
            ranges.round += 1;
        }
        ranges
    }

    pub fn cell(&self, cell: usize) -> Interval {
        self.cells[cell]
    }

    fn processes(&mut self) {
        for process in &self.network.processes {
            for location in &process.locations {
                self.formula(&location.invariant);
            }
            for edge in &process.edges {
                edge.select
                    .iter()
                    .for_each(|cell| self.write(cell.index(), Interval::ANY));
                self.formula(&edge.guard);
                if let Synchronisation::Send(place) | Synchronisation::Receive(place) =
                    &edge.synchronisation
                {
                    self.span(place);
                }
                edge.update.iter().for_each(|expr| _ = self.value(expr));
            }
        }
    }

    fn write(&mut self, cell: usize, value: Interval) {
        let variable = &self.network.variables[cell];
        let declared = Interval::new(variable.min, variable.max);
        let old = self.cells[cell];
        let mut new = old.hull(value.meet(declared));
        if new == old || variable.storage == Storage::Constant {
            return;
        }
        if self.round >= WIDENING_ROUND && !old.is_empty() {
            new.low = if new.low < old.low {
                declared.low
            } else {
                new.low
            };
            new.high = if new.high > old.high {
                declared.high
            } else {
                new.high
            };
        }
        self.cells[cell] = new;
        self.changed = true;
    }

    fn read(&self, span: Span) -> Interval {
        let cells = span.within(self.cells.len());
        cells.fold(Interval::EMPTY, |all, cell| all.hull(self.cells[cell]))
    }

    fn write_span(&mut self, span: Span, value: Interval) {
        span.within(self.cells.len())
            .for_each(|cell| self.write(cell, value));
    }

    fn formula(&mut self, formula: &Formula) {
        for (clocks, integer) in formula.atoms().map(Formula::operands) {
            let parts = clocks.flat_map(Place::children).chain(integer);
            parts.for_each(|part| _ = self.value(part));
        }
    }

    fn statements(&mut self, function: usize, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Evaluate(expr) | Statement::Assert(expr, _) => _ = self.value(expr),
                Statement::If(condition, then, otherwise) => {
                    self.value(condition);
                    self.statements(function, then);
                    self.statements(function, otherwise);
                }
                Statement::Loop {
                    condition,
                    body,
                    step,
                    ..
                } => {
                    self.value(condition);
                    self.statements(function, body);
                    step.iter().for_each(|step| _ = self.value(step));
                }
                Statement::ForEach(cell, body) => {
                    self.write(cell.index(), Interval::ANY);
                    self.statements(function, body);
                }
                Statement::Return(Some(expr), _) => {
                    let (min, max) = self.network.functions[function].result.unwrap_or_default();
                    let value = self.value(expr).meet(Interval::new(min, max));
                    let result = self.results[function].hull(value);
                    self.changed |= result != self.results[function];
                    self.results[function] = result;
                }
                Statement::Return(None, _) | Statement::Break | Statement::Continue => {}
            }
        }
    }

    /// The addresses of a place in the network or its queries.
    pub fn span(&mut self, place: &Place) -> Span {
        let base = self.base(place);
        self.span_from(base, place)
    }

    /// The channels that a label is to be evaluated for. If it may be invalid, each index but a valid constant
    /// counts as any in range, so that a receiver's invalid evaluation is met whatever the sender's indices.
    pub fn channel_span(&mut self, place: &Place) -> Span {
        let doubts = self.doubts;
        let base = self.base(place);
        let span = self.span_from(base, place);
        if self.doubts == doubts {
            return span;
        }
        self.span_by(base, place, |index, found, valid| match index {
            Expr::Constant(_) if found.meet(valid) == found => found,
            _ => valid,
        })
    }

    fn base(&mut self, place: &Place) -> Span {
        match &place.base {
            Base::Fixed(address) => Span::at(*address),
            Base::Computed(expr) => self.value(expr).into(),
        }
    }

    /// The addresses of a place whose base is in this span.
    pub fn span_from(&mut self, base: Span, place: &Place) -> Span {
        self.span_by(base, place, |_, found, valid| found.meet(valid))
    }

    /// `positions` gives those of an index that count, from the ones that it is found to have and the valid ones.
    fn span_by(
        &mut self,
        base: Span,
        place: &Place,
        positions: fn(&Expr, Interval, Interval) -> Interval,
    ) -> Span {
        poll();
        let mut span = base.shifted(place.offset);
        for index in &place.indices {
            let found = self
                .value(&index.value)
                .combine(BinaryOp::Subtract, Interval::new(index.low, index.low));
            let valid = Interval::new(0, i64::from(index.len) - 1);
            self.doubts += u64::from(found.is_empty() || found.meet(valid) != found);
            let position = positions(&index.value, found, valid);
            let cells = position.combine(
                BinaryOp::Multiply,
                Interval::new(index.stride, index.stride),
            );
            span.addresses = span.addresses.combine(BinaryOp::Add, cells);
            if position.single().is_none() {
                span.step = gcd(span.step, index.stride);
            }
        }
        span
    }

    /// The values of an expression in the network or its queries. It also records the writes,
    /// which changes nothing once the analysis is done.
    pub fn value(&mut self, expr: &Expr) -> Interval {
        poll();
        match expr {
            Expr::Constant(value) => Interval::new(*value, *value),
            Expr::Load(place) => {
                let span = self.span(place);
                self.read(span)
            }
            Expr::Address(place) => self.span(place).addresses,
            Expr::Unary(operator, operand, _) => {
                let operand = self.value(operand);
                self.doubts += u64::from(operand.low == Interval::ANY.low);
                operand.apply(*operator)
            }
            Expr::Binary(operator, a, b, _) => {
                let (a, b) = (self.value(a), self.value(b));
                self.doubts += u64::from(a.checked(*operator, b).is_none());
                a.combine(*operator, b)
            }
            Expr::At(..) | Expr::And(_) | Expr::Or(_) | Expr::Equal(..) => {
                expr.children().for_each(|child| _ = self.value(child));
                Interval::BOOLEAN
            }
            Expr::Conditional(condition, then, otherwise) => {
                self.value(condition);
                self.value(then).hull(self.value(otherwise))
            }
            Expr::Sequence(parts) => parts
                .iter()
                .fold(Interval::new(0, 0), |_, part| self.value(part)),
            Expr::Quantified(quantifier, cell, body, _) => {
                self.write(cell.index(), Interval::ANY);
                self.value(body);
                if *quantifier == Quantifier::Sum {
                    self.doubts += 1;
                    Interval::ANY
                } else {
                    Interval::BOOLEAN
                }
            }
            Expr::Call(function, arguments, _) => {
                self.doubts += 1;
                let function = self.origins[function.index()];
                let callee = &self.network.functions[function.index()];
                for (parameter, argument) in callee.parameters.iter().zip(arguments) {
                    let value = self.value(argument);
                    self.write(parameter.index(), value);
                }
                callee
                    .result
                    .map_or(Interval::new(0, 0), |_| self.results[function.index()])
            }
            Expr::Assign {
                place,
                operator,
                value,
                postfix,
                ..
            } => {
                let span = self.span(place);
                let mut value = self.value(value);
                if let Some(operator) = operator {
                    value = self.read(span).combine(*operator, value);
                }
                self.write_span(span, value);
                if *postfix { self.read(span) } else { value }
            }
            Expr::Copy { to, from, len } => {
                let (to, from) = (self.span(to), self.span(from));
                for cell in 0..*len {
                    poll();
                    self.write_span(to.shifted(cell), self.read(from.shifted(cell)));
                }
                Interval::new(0, 0)
            }
            Expr::SetClock { .. } => {
                expr.children().for_each(|child| _ = self.value(child));
                Interval::new(0, 0)
            }
        }
    }
}
