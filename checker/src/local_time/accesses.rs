//! Which variables and clocks a piece of a network may read and write.

use crate::abstraction::Abstraction;
use crate::compile::Ranges;
use crate::network::{Base, Expr, Formula, Network, Place, Statement, Storage};

/// A variable by its address, or a clock by its address after all the variables.
pub(super) type Resource = usize;

/// The analysis gives up after listing this many accesses.
const BUDGET: usize = 1 << 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Accesses {
    pub reads: Vec<Resource>,
    pub writes: Vec<Resource>,
}

impl Accesses {
    pub fn tidy(&mut self) {
        for list in [&mut self.reads, &mut self.writes] {
            list.sort_unstable();
            list.dedup();
        }
    }
}

/// What is left of the work that the analysis may do.
pub(super) struct Budget(usize);

impl Budget {
    /// Returns false, now and from now on, if there is not that much left.
    pub fn spend(&mut self, work: usize) -> bool {
        self.0 = self.0.saturating_sub(work);
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }
}

/// Collects [`Accesses`]. They are incomplete if the budget is spent.
pub(super) struct Collector<'a> {
    network: &'a Network,
    /// For each variable, whether it carries nothing from one transition to the next.
    dropped: &'a [bool],
    pub ranges: Ranges<'a>,
    pub budget: Budget,
    functions: Vec<Accesses>,
    found: Accesses,
}

impl<'a> Collector<'a> {
    pub fn new(abstraction: &'a Abstraction<'a>) -> Self {
        let network = abstraction.system.network;
        let mut collector = Self {
            network,
            dropped: &abstraction.assumptions.dropped,
            ranges: Ranges::new(network, &[], &[]),
            budget: Budget(BUDGET),
            functions: Vec::new(),
            found: Accesses::default(),
        };
        for function in &network.functions {
            collector.statements(&function.body);
            let accesses = collector.take();
            collector.functions.push(accesses);
        }
        collector
    }

    /// Gives what has been collected since the last call.
    pub fn take(&mut self) -> Accesses {
        self.found.tidy();
        std::mem::take(&mut self.found)
    }

    pub fn formula(&mut self, formula: &Formula) {
        match formula {
            Formula::Test(expr) => self.expr(expr),
            Formula::Clock(constraint) => {
                for place in constraint.minus.iter().chain([&constraint.clock]) {
                    self.clock(place, false);
                }
                self.expr(&constraint.bound);
            }
            Formula::Rate(rate) => {
                self.clock(&rate.0, false);
                self.expr(&rate.1);
            }
            Formula::Deadlock => {}
            Formula::Not(inner) => self.formula(inner),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().for_each(|part| self.formula(part));
            }
        }
    }

    /// Takes in what computing an address reads.
    pub fn address(&mut self, place: &Place) {
        if let Base::Computed(base) = &place.base {
            self.expr(base);
        }
        for index in &place.indices {
            self.expr(&index.value);
        }
    }

    pub fn expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Constant(_) | Expr::At(..) => {}
            Expr::Load(place) => self.cells(place, 1, false),
            Expr::Address(place) => self.address(place),
            Expr::Unary(_, a, _) | Expr::Quantified(_, _, a, _) => self.expr(a),
            Expr::Binary(_, a, b, _) => [a, b].into_iter().for_each(|part| self.expr(part)),
            Expr::Conditional(a, b, c) => [a, b, c].into_iter().for_each(|part| self.expr(part)),
            Expr::And(parts) | Expr::Or(parts) | Expr::Sequence(parts) => {
                parts.iter().for_each(|part| self.expr(part));
            }
            Expr::Call(function, arguments, _) => {
                arguments.iter().for_each(|argument| self.expr(argument));
                let Accesses { reads, writes } = &self.functions[function.index()];
                if self.budget.spend(reads.len() + writes.len()) {
                    self.found.reads.extend(reads);
                    self.found.writes.extend(writes);
                }
            }
            Expr::Assign { place, value, .. } => {
                self.cells(place, 1, true);
                self.expr(value);
            }
            Expr::Copy { to, from, len } => {
                self.cells(to, *len, true);
                self.cells(from, *len, false);
            }
            Expr::Equal(a, b, len) => {
                self.cells(a, *len, false);
                self.cells(b, *len, false);
            }
            Expr::SetClock {
                clock, from, value, ..
            } => {
                self.clock(clock, true);
                from.iter().for_each(|from| self.clock(from, false));
                self.expr(value);
            }
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Evaluate(expr) | Statement::Assert(expr, _) => self.expr(expr),
                Statement::If(condition, then, otherwise) => {
                    self.expr(condition);
                    self.statements(then);
                    self.statements(otherwise);
                }
                Statement::Loop {
                    condition,
                    body,
                    step,
                    ..
                } => {
                    (step.iter().chain([condition])).for_each(|expr| self.expr(expr));
                    self.statements(body);
                }
                Statement::ForEach(_, body) => self.statements(body),
                Statement::Return(value, _) => value.iter().for_each(|value| self.expr(value)),
                Statement::Break | Statement::Continue => {}
            }
        }
    }

    /// Returns false if the budget is spent.
    fn add(&mut self, resource: Resource, written: bool) -> bool {
        let storage = self.network.variables.get(resource).map(|it| it.storage);
        let lasts = match storage {
            None | Some(Storage::State) => true,
            Some(Storage::Meta) => !self.dropped[resource],
            Some(Storage::Constant | Storage::Local) => false,
        };
        match written {
            true => self.found.writes.extend(lasts.then_some(resource)),
            false => self.found.reads.extend(lasts.then_some(resource)),
        }
        self.budget.spend(1)
    }

    fn cells(&mut self, place: &Place, len: u32, written: bool) {
        self.address(place);
        let count = self.network.variables.len();
        let firsts = self.ranges.span(place).within(count);
        let mut cells = firsts.flat_map(|first| first..count.min(first + len as usize));
        _ = cells.all(|cell| self.add(cell, written));
    }

    fn clock(&mut self, place: &Place, written: bool) {
        self.address(place);
        let (variables, count) = (self.network.variables.len(), self.network.clocks.len());
        let mut clocks = self.ranges.span(place).within(count);
        _ = clocks.all(|clock| self.add(variables + clock, written));
    }
}
