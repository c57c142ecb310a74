//! Which variables and clocks some code reads and writes, and how long it may run.
//!
//! Dead variables, clock bounds, remembered tests and the reductions all rest on this one analysis.

use hashbrown::HashSet;

use super::code::Cell;
use super::filling::filled;
use super::fold::fixed_address;
use super::ranges::{Ranges, Span};
use crate::limits::poll;
use crate::network::{
    Base, ClockId, Expr, FunctionId, Network, Place, ProcessId, Statement, Storage, VariableId,
};
use crate::support::index::Id;
use crate::zone::ClockIndex;

/// The analysis gives up after noting this many touches, so that it stays linear in the network.
const MAX_TOUCHES: usize = 1 << 21;
/// How often a loop is taken to run.
const LOOP_WEIGHT: u32 = 8;

/// A run of cells that starts somewhere in a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CellSpan {
    /// In a function, the span may be relative to the reference parameter with this index.
    via: Option<usize>,
    span: Span,
    len: u32,
}

impl CellSpan {
    /// The cells of the span, in a memory of this size.
    pub fn cells(self, size: usize) -> impl Iterator<Item = usize> {
        let mut done = 0;
        self.span.within(size).flat_map(move |start| {
            let first = start.max(done);
            done = size.min(start + self.len as usize);
            first..done
        })
    }

    /// An upper bound on the number of cells in the span.
    pub fn size(self, size: usize) -> usize {
        size.min(self.span.within(size).size_hint().0 * self.len as usize)
    }
}

/// Who uses a cell in some way, such as by reading it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Users {
    None,
    One(ProcessId),
    Several,
}

impl Users {
    pub fn add(&mut self, process: ProcessId) {
        *self = match self.has_none_but(process) {
            true => Self::One(process),
            false => Self::Several,
        };
    }

    pub fn has_none_but(self, process: ProcessId) -> bool {
        self == Self::None || self == Self::One(process)
    }
}

/// An assignment to a clock that may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Assignment {
    pub clock: Span,
    pub from: Option<Span>,
    /// The largest integer part.
    pub largest: i64,
}

/// What an update or a function does to clocks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Effects {
    /// The clocks that are always set.
    pub kills: Vec<ClockIndex>,
    pub assignments: Vec<Assignment>,
}

/// What an update, a test or a function does to the state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    /// The cells that it may read before it has written them.
    pub reads: Vec<CellSpan>,
    pub writes: Vec<CellSpan>,
    /// The cells that are always written.
    pub kills: Vec<Cell>,
    /// What the code does to clocks. That is complete even where the analysis of variables has
    /// given up.
    pub clocks: Effects,
    /// A guess at the instructions that the code takes.
    pub cost: u32,
}

/// What the parts of a system do to its state.
#[derive(Default)]
pub(crate) struct Usage {
    pub queries: Vec<CellSpan>,
    /// What the invariant of each location reads.
    pub locations: Vec<Vec<CellSpan>>,
    /// For each edge instance: all that it does to variables, what its guard and its channel's
    /// address read, and the channels that it may use.
    pub edges: Vec<Access>,
    pub guards: Vec<Vec<CellSpan>>,
    pub channels: Vec<Option<Span>>,
}

/// Finds the [`Access`] of code. Folding it first makes the result more precise.
pub(crate) struct Accesses<'a> {
    network: &'a Network,
    functions: Vec<Access>,
    touches: usize,
}

impl<'a> Accesses<'a> {
    pub fn new(network: &'a Network) -> Self {
        Self {
            network,
            functions: Vec::new(),
            touches: 0,
        }
    }

    /// Whether every result so far is complete.
    pub fn is_exact(&self) -> bool {
        self.touches <= MAX_TOUCHES
    }

    /// Takes in the function `id`, which is the network's function `origin` or a copy of it. That
    /// must come before any code that calls it.
    pub fn function(
        &mut self,
        ranges: &mut Ranges<'a>,
        id: FunctionId,
        origin: FunctionId,
        body: &[Statement],
    ) {
        let parameters = &self.network.functions[origin.index()].parameters;
        let access = self.walk(ranges, parameters, |walk| walk.statements(body));
        super::put(&mut self.functions, id, access);
    }

    /// Whether an expression may set a clock.
    pub fn sets_clocks(&self, expr: &Expr) -> bool {
        expr.contains(&|part| match part {
            Expr::Call(id, ..) => !self.functions[id.index()].clocks.assignments.is_empty(),
            other => matches!(other, Expr::SetClock { .. }),
        })
    }

    /// The accesses of expressions that are evaluated one after another.
    pub fn of<'e>(
        &mut self,
        ranges: &mut Ranges<'a>,
        parts: impl IntoIterator<Item = &'e Expr>,
    ) -> Access {
        self.walk(ranges, &[], |walk| walk.all(parts))
    }

    fn walk(
        &mut self,
        ranges: &mut Ranges<'a>,
        parameters: &[VariableId],
        run: impl FnOnce(&mut Walk<'_, 'a>),
    ) -> Access {
        let mut walk = Walk {
            network: self.network,
            ranges,
            functions: &self.functions,
            parameters,
            touches: &mut self.touches,
            access: Access::default(),
            kills: Vec::new(),
            killed: HashSet::new(),
            certain: None,
            returning: usize::MAX,
        };
        run(&mut walk);
        let mut access = walk.access;
        for kill in walk.kills.into_iter().take(walk.returning) {
            match kill {
                Kill::Variable(cell) => access.kills.push(cell),
                Kill::Clock(clock) => access.clocks.kills.push(clock),
            }
        }
        for touches in [&mut access.reads, &mut access.writes] {
            touches.sort_unstable();
            touches.dedup();
        }
        access
    }
}

/// What is sure to be overwritten.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kill {
    Variable(Cell),
    Clock(ClockIndex),
}

struct Walk<'w, 'a> {
    network: &'a Network,
    ranges: &'w mut Ranges<'a>,
    functions: &'w [Access],
    parameters: &'w [VariableId],
    touches: &'w mut usize,
    /// The accesses so far, without the kills.
    access: Access,
    /// What is written on every way to this point: in order, and as a set.
    kills: Vec<Kill>,
    killed: HashSet<Kill>,
    /// In code that may not run: how many of the kills came before it.
    certain: Option<usize>,
    /// How many of the kills came before the first `return`.
    returning: usize,
}

impl Walk<'_, '_> {
    /// Walks code that may not run, or run this many times.
    fn perhaps(&mut self, times: u32, run: impl FnOnce(&mut Self)) {
        let (kills, certain) = (self.kills.len(), self.certain);
        let before = std::mem::take(&mut self.access.cost);
        self.certain.get_or_insert(kills);
        run(self);
        for kill in self.kills.drain(kills..) {
            self.killed.remove(&kill);
        }
        self.certain = certain;
        self.access.cost = before.saturating_add(self.access.cost.saturating_mul(times));
    }

    fn values(&self, cell: VariableId) -> u32 {
        let variable = &self.network.variables[cell.index()];
        variable.max.abs_diff(variable.min).saturating_add(1)
    }

    fn statements(&mut self, statements: &[Statement]) {
        for (index, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Evaluate(expr) | Statement::Assert(expr, _) => self.expr(expr),
                Statement::If(condition, then, otherwise) => {
                    self.expr(condition);
                    self.perhaps(1, |walk| walk.statements(then));
                    self.perhaps(1, |walk| walk.statements(otherwise));
                }
                Statement::Loop {
                    condition,
                    body,
                    step,
                    ..
                } => {
                    self.perhaps(LOOP_WEIGHT, |walk| walk.expr(condition));
                    self.perhaps(LOOP_WEIGHT, |walk| walk.statements(body));
                    self.perhaps(LOOP_WEIGHT, |walk| walk.all(step.as_ref()));
                }
                Statement::ForEach(cell, body) => {
                    self.perhaps(self.values(*cell), |walk| walk.statements(body));
                }
                Statement::Return(value, _) => {
                    self.all(value.as_ref());
                    let kills = self.certain.unwrap_or(self.kills.len());
                    self.returning = self.returning.min(kills);
                }
                Statement::Break | Statement::Continue => {}
            }
            let cells = filled(self.network, statements[..index].last(), statement);
            (cells.into_iter().flatten()).for_each(|cell| self.kill_variable(cell));
        }
    }

    fn all<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expr>) {
        parts.into_iter().for_each(|part| self.expr(part));
    }

    fn expr(&mut self, expr: &Expr) {
        poll();
        self.access.cost = self.access.cost.saturating_add(1);
        match expr {
            Expr::Constant(_) | Expr::Unary(..) | Expr::Binary(..) | Expr::Sequence(_) => {
                self.all(expr.children());
            }
            Expr::At(process, _) => self.read(CellSpan {
                via: None,
                span: Span::at(Cell::location_of(*process, self.network).0),
                len: 1,
            }),
            Expr::Load(place) => {
                let touch = self.place(place, 1);
                self.read(touch);
            }
            Expr::Address(place) => _ = self.place(place, 1),
            Expr::And(parts) | Expr::Or(parts) => self.perhaps(1, |walk| walk.all(parts)),
            Expr::Conditional(condition, then, otherwise) => {
                self.expr(condition);
                self.perhaps(1, |walk| walk.expr(then));
                self.perhaps(1, |walk| walk.expr(otherwise));
            }
            Expr::Quantified(_, cell, body, _) => {
                self.perhaps(self.values(*cell), |walk| walk.expr(body));
            }
            Expr::Call(function, arguments, _) => self.call(function.index(), arguments),
            Expr::Assign {
                place,
                operator,
                value,
                postfix,
                ..
            } => {
                let touch = self.place(place, 1);
                self.expr(value);
                if operator.is_some() || *postfix {
                    self.read(touch);
                }
                self.overwrite(touch, place);
            }
            Expr::Copy { to, from, len } => {
                let (written, read) = (self.place(to, *len), self.place(from, *len));
                self.read(read);
                self.overwrite(written, to);
            }
            Expr::Equal(a, b, len) => {
                let touches = [self.place(a, *len), self.place(b, *len)];
                touches.into_iter().for_each(|touch| self.read(touch));
            }
            Expr::SetClock {
                clock, from, value, ..
            } => {
                self.all(expr.children());
                let assignment = Assignment {
                    clock: self.ranges.span(clock),
                    from: from.as_ref().map(|from| self.ranges.span(from)),
                    largest: self.ranges.value(value).high,
                };
                self.assign(assignment);
                if let Some(address) = fixed_address(clock).filter(|&it| it < u32::MAX) {
                    self.kill(Kill::Clock(ClockId(address).into()));
                }
            }
        }
    }

    fn call(&mut self, function: usize, arguments: &[Expr]) {
        self.all(arguments);
        let callee = &self.functions[function];
        self.access.cost = self.access.cost.saturating_add(callee.cost);
        (callee.clocks.assignments.iter()).for_each(|&assignment| self.assign(assignment));
        (callee.clocks.kills.iter()).for_each(|&clock| self.kill(Kill::Clock(clock)));
        if *self.touches > MAX_TOUCHES {
            return;
        }
        let here = |walk: &mut Self, touch: CellSpan| {
            let Some(parameter) = touch.via else {
                return touch;
            };
            let (via, base) = walk.address(&arguments[parameter]);
            let span = base.plus(touch.span);
            CellSpan { via, span, ..touch }
        };
        for &touch in &callee.reads {
            let touch = here(self, touch);
            self.read(touch);
        }
        for &touch in &callee.writes {
            let touch = here(self, touch);
            self.write(touch);
        }
        callee
            .kills
            .iter()
            .for_each(|&cell| self.kill_variable(cell));
    }

    /// Walks the parts of a place, and gives the cells from it on.
    fn place(&mut self, place: &Place, len: u32) -> CellSpan {
        self.all(place.children());
        let (via, span) = self.locate(place);
        CellSpan { via, span, len }
    }

    fn locate(&mut self, place: &Place) -> (Option<usize>, Span) {
        let (via, base) = match &place.base {
            Base::Fixed(address) => (None, Span::at(*address)),
            Base::Computed(base) => self.address(base),
        };
        (via, self.ranges.span_from(base, place))
    }

    /// Where an expression points.
    fn address(&mut self, expr: &Expr) -> (Option<usize>, Span) {
        match expr {
            Expr::Address(place) => self.locate(place),
            Expr::Load(place)
                if let Some(cell) = fixed_address(place)
                    && let Some(index) = self.parameters.iter().position(|it| it.0 == cell) =>
            {
                (Some(index), Span::at(0))
            }
            _ => (None, self.ranges.value(expr).into()),
        }
    }

    /// The one cell that a touch is, if it is known.
    fn single(touch: CellSpan) -> Option<Cell> {
        let cell = touch.span.single()?;
        (touch.via.is_none() && touch.len == 1).then_some(Cell(cell))
    }

    fn is_state(&self, cell: Cell) -> bool {
        let variable = self.network.variables.get(cell.index());
        variable.is_none_or(|it| matches!(it.storage, Storage::State | Storage::Meta))
    }

    fn read(&mut self, touch: CellSpan) {
        if Self::single(touch)
            .is_none_or(|it| self.is_state(it) && !self.killed.contains(&Kill::Variable(it)))
        {
            *self.touches += 1;
            self.access.reads.push(touch);
        }
    }

    fn write(&mut self, touch: CellSpan) {
        if Self::single(touch).is_none_or(|cell| self.is_state(cell)) {
            *self.touches += 1;
            self.access.writes.push(touch);
        }
    }

    fn overwrite(&mut self, touch: CellSpan, place: &Place) {
        self.write(touch);
        if let Some(first) = fixed_address(place).filter(|_| *self.touches <= MAX_TOUCHES) {
            let end = first.saturating_add(touch.len);
            (first..end.min(self.network.variables.len() as u32))
                .for_each(|cell| self.kill_variable(Cell(cell)));
        }
    }

    fn assign(&mut self, assignment: Assignment) {
        poll();
        let assignments = &mut self.access.clocks.assignments;
        if !assignments.contains(&assignment) {
            assignments.push(assignment);
        }
    }

    fn kill_variable(&mut self, cell: Cell) {
        *self.touches += 1;
        if self.is_state(cell) {
            self.kill(Kill::Variable(cell));
        }
    }

    fn kill(&mut self, kill: Kill) {
        if self.killed.insert(kill) {
            self.kills.push(kill);
        }
    }
}
