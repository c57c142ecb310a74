//! Which cells of the state some code reads and writes, and how long it may run.

use hashbrown::HashSet;

use super::fold::fixed_address;
use super::instances::Instance;
use super::machine::Cell;
use super::ranges::{Ranges, Span};
use crate::limits::checkpoint;
use crate::network::{Base, Expr, Network, Place, Statement, Storage, VariableId};

/// The analysis gives up after noting this many touches, so that it stays linear in the network.
const MAX_TOUCHES: usize = 1 << 21;
/// How often a loop is taken to run.
const LOOP_WEIGHT: u32 = 8;

/// A run of cells that starts somewhere in a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Touch {
    /// In a function, the span may be relative to the reference parameter with this index.
    via: Option<usize>,
    span: Span,
    len: u32,
}

impl Touch {
    /// Its cells in a memory of this size.
    pub fn cells(self, size: usize) -> impl Iterator<Item = usize> {
        let mut done = 0;
        self.span.within(size).flat_map(move |start| {
            let first = start.max(done);
            done = size.min(start + self.len as usize);
            first..done
        })
    }

    /// At least the number of its cells.
    pub fn size(self, size: usize) -> usize {
        size.min(self.span.within(size).size_hint().0 * self.len as usize)
    }
}

/// What an update, a test or a function does to the state.
#[derive(Clone, Debug, Default)]
pub(super) struct Access {
    /// The cells that it may read before it has written them.
    pub reads: Vec<Touch>,
    pub writes: Vec<Touch>,
    /// The cells that it always writes.
    pub kills: Vec<Cell>,
    /// A guess at the instructions that it takes.
    pub cost: u32,
}

/// Finds the [`Access`] of folded code.
pub(super) struct Accesses<'a> {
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

    /// A function must be given before any code that calls it.
    pub fn function(&mut self, ranges: &mut Ranges<'a>, function: &Instance) {
        let parameters = &self.network.functions[function.origin.index()].parameters;
        let access = self.walk(ranges, parameters, |walk| walk.statements(&function.body));
        super::put(&mut self.functions, function.id, access);
    }

    /// Of expressions that are evaluated one after another.
    pub fn of(&mut self, ranges: &mut Ranges<'a>, parts: &[Expr]) -> Access {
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
            killed: HashSet::new(),
            certain: None,
            returning: usize::MAX,
        };
        run(&mut walk);
        let mut access = walk.access;
        access.kills.truncate(walk.returning);
        for touches in [&mut access.reads, &mut access.writes] {
            touches.sort_unstable();
            touches.dedup();
        }
        access
    }
}

struct Walk<'w, 'a> {
    network: &'a Network,
    ranges: &'w mut Ranges<'a>,
    functions: &'w [Access],
    parameters: &'w [VariableId],
    touches: &'w mut usize,
    /// Its `kills` are the cells written on every way to this point.
    access: Access,
    killed: HashSet<Cell>,
    /// In code that may not run: how many of the kills came before it.
    certain: Option<usize>,
    /// How many of the kills came before the first `return`.
    returning: usize,
}

impl Walk<'_, '_> {
    /// Walks code that may not run, or run this many times.
    fn perhaps(&mut self, times: u32, run: impl FnOnce(&mut Self)) {
        let (kills, certain) = (self.access.kills.len(), self.certain);
        let before = std::mem::take(&mut self.access.cost);
        self.certain.get_or_insert(kills);
        run(self);
        for cell in self.access.kills.drain(kills..) {
            self.killed.remove(&cell);
        }
        self.certain = certain;
        self.access.cost = before.saturating_add(self.access.cost.saturating_mul(times));
    }

    fn values(&self, cell: VariableId) -> u32 {
        let variable = &self.network.variables[cell.index()];
        variable.max.abs_diff(variable.min).saturating_add(1)
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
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
                    self.perhaps(LOOP_WEIGHT, |walk| walk.all(step.as_slice()));
                }
                Statement::ForEach(cell, body) => {
                    self.perhaps(self.values(*cell), |walk| walk.statements(body));
                }
                Statement::Return(value, _) => {
                    self.all(value.as_slice());
                    let kills = self.certain.unwrap_or(self.access.kills.len());
                    self.returning = self.returning.min(kills);
                }
                Statement::Break | Statement::Continue => {}
            }
        }
    }

    fn all(&mut self, parts: &[Expr]) {
        parts.iter().for_each(|part| self.expr(part));
    }

    fn expr(&mut self, expr: &Expr) {
        checkpoint();
        self.access.cost = self.access.cost.saturating_add(1);
        match expr {
            Expr::Constant(_) => {}
            Expr::At(process, _) => self.read(Touch {
                via: None,
                span: Span::at(self.network.variables.len() as Cell + process.0),
                len: 1,
            }),
            Expr::Load(place) => {
                let touch = self.place(place, 1);
                self.read(touch);
            }
            Expr::Address(place) => _ = self.place(place, 1),
            Expr::Unary(_, operand, _) => self.expr(operand),
            Expr::Binary(_, a, b, _) => [a, b].into_iter().for_each(|part| self.expr(part)),
            Expr::And(parts) | Expr::Or(parts) => self.perhaps(1, |walk| walk.all(parts)),
            Expr::Conditional(condition, then, otherwise) => {
                self.expr(condition);
                self.perhaps(1, |walk| walk.expr(then));
                self.perhaps(1, |walk| walk.expr(otherwise));
            }
            Expr::Sequence(parts) => self.all(parts),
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
                for place in [clock].into_iter().chain(from) {
                    self.place(place, 1);
                }
                self.expr(value);
            }
        }
    }

    fn call(&mut self, function: usize, arguments: &[Expr]) {
        self.all(arguments);
        let callee = &self.functions[function];
        self.access.cost = self.access.cost.saturating_add(callee.cost);
        if *self.touches > MAX_TOUCHES {
            return;
        }
        let here = |walk: &mut Self, touch: Touch| {
            let Some(parameter) = touch.via else {
                return touch;
            };
            let (via, base) = walk.address(&arguments[parameter]);
            let span = base.plus(touch.span);
            Touch { via, span, ..touch }
        };
        for &touch in &callee.reads {
            let touch = here(self, touch);
            self.read(touch);
        }
        for &touch in &callee.writes {
            let touch = here(self, touch);
            self.write(touch);
        }
        callee.kills.iter().for_each(|&cell| self.kill(cell));
    }

    /// Walks the parts of a place, and gives the cells from it on.
    fn place(&mut self, place: &Place, len: u32) -> Touch {
        if let Base::Computed(base) = &place.base {
            self.expr(base);
        }
        place.indices.iter().for_each(|part| self.expr(&part.value));
        let (via, span) = self.locate(place);
        Touch { via, span, len }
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
    fn single(touch: Touch) -> Option<Cell> {
        let cell = touch.span.single()?;
        (touch.via.is_none() && touch.len == 1).then_some(cell)
    }

    fn is_state(&self, cell: Cell) -> bool {
        let variable = self.network.variables.get(cell as usize);
        variable.is_none_or(|it| matches!(it.storage, Storage::State | Storage::Meta))
    }

    fn read(&mut self, touch: Touch) {
        if Self::single(touch).is_none_or(|it| self.is_state(it) && !self.killed.contains(&it)) {
            *self.touches += 1;
            self.access.reads.push(touch);
        }
    }

    fn write(&mut self, touch: Touch) {
        if Self::single(touch).is_none_or(|cell| self.is_state(cell)) {
            *self.touches += 1;
            self.access.writes.push(touch);
        }
    }

    fn overwrite(&mut self, touch: Touch, place: &Place) {
        self.write(touch);
        if let Some(first) = fixed_address(place).filter(|_| *self.touches <= MAX_TOUCHES) {
            let end = first.saturating_add(touch.len);
            (first..end.min(self.network.variables.len() as Cell)).for_each(|cell| self.kill(cell));
        }
    }

    fn kill(&mut self, cell: Cell) {
        *self.touches += 1;
        if self.is_state(cell) && self.killed.insert(cell) {
            self.access.kills.push(cell);
        }
    }
}
