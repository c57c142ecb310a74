//! The machine that runs register code: where guards and updates are evaluated.
//!
//! Writes to the state are logged, so that a successor costs only what it changes and is undone as
//! cheaply.

use bitvec::prelude::BitSlice;

use super::access::CellSpan;
use super::code::{Cell, Label, Op, Operand};
use crate::Undecided;
use crate::limits::poll;
use crate::model::arithmetic::Arithmetic;
use crate::model::fault;
use crate::network::{
    BinaryOp, MAX_CLOCK_CONSTANT, MAX_LOOP_ITERATIONS, Network, Site, Storage, VariableId,
};
use crate::support::index::Id;
use crate::symbolic::halt::{Fallible, Halt, Refinement};
use crate::zone::{ClockIndex, ClockUpdate};

/// What a meta variable that is not kept in the state holds until it is written.
pub(crate) const UNWRITTEN: i32 = i32::MIN;

/// What a write to a variable must check and do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WriteCheck {
    /// The analysed range; empty for a constant.
    pub min: i32,
    pub max: i32,
    pub logged: bool,
}

/// The cells that some costly tests read. States that agree on them agree on those tests.
#[derive(Debug)]
pub(crate) struct View {
    pub reads: Vec<CellSpan>,
    pub tests: u32,
}

/// One of the tests of a view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Costly {
    pub(super) entry: Label,
    pub view: u32,
    pub index: u32,
}

/// All the code of one network and its queries.
pub(crate) struct Program<'a> {
    pub network: &'a Network,
    pub arithmetic: Arithmetic,
    pub(super) code: Vec<Op>,
    pub(super) sites: Vec<Site>,
    pub views: Vec<View>,
    pub costly: Vec<Costly>,
    /// The memory at the start.
    pub memory: Vec<i32>,
    pub limits: Vec<WriteCheck>,
}

/// Counts instructions; or as `()`, costs nothing.
trait Counter {
    #[inline(always)]
    fn count(&mut self) {}
}

impl Counter for () {}

impl Counter for &mut u64 {
    #[inline(always)]
    fn count(&mut self) {
        **self += 1;
    }
}

/// One worker's memory.
pub(crate) struct Machine<'a> {
    program: &'a Program<'a>,
    pub memory: Vec<i32>,
    /// The cells of the state that were written, each with the value it had.
    pub log: Vec<(Cell, i32)>,
    /// The net effect on each clock that was set.
    pub updates: Vec<ClockUpdate>,
    /// The meta variables that the state leaves out, among all the variables.
    dropped: &'a BitSlice,
    calls: Vec<(Label, Cell)>,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program<'a>, memory: Vec<i32>, dropped: &'a BitSlice) -> Self {
        let (log, updates, calls) = Default::default();
        Self {
            program,
            memory,
            log,
            updates,
            dropped,
            calls,
        }
    }

    /// Writes a cell of the state, unchecked.
    #[inline]
    pub fn set(&mut self, cell: Cell, value: i32) {
        let old = std::mem::replace(&mut self.memory[cell], value);
        self.log.push((cell, old));
    }

    /// Undoes the writes after the first `mark` of the log.
    #[inline]
    pub fn undo(&mut self, mark: usize) {
        while self.log.len() > mark
            && let Some((cell, old)) = self.log.pop()
        {
            self.memory[cell] = old;
        }
    }

    /// The old clock and the offset that a clock now equals.
    #[inline]
    pub fn origin(&self, clock: ClockIndex) -> (ClockIndex, i64) {
        let update = self.updates.iter().find(|update| update.clock == clock);
        update.map_or((clock, 0), |update| (update.from, update.offset))
    }

    #[inline]
    pub fn set_clock(&mut self, clock: ClockIndex, from: ClockIndex, value: i64) {
        let (from, offset) = if from == ClockIndex::ZERO {
            (from, 0)
        } else {
            self.origin(from)
        };
        let update = ClockUpdate {
            clock,
            from,
            offset: offset + value,
        };
        match self.updates.iter_mut().find(|old| old.clock == clock) {
            Some(old) => *old = update,
            None => self.updates.push(update),
        }
    }

    /// The clock at an address.
    #[inline]
    pub fn clock(&self, address: i32, site: Site) -> Fallible<ClockIndex> {
        if address < 0 || address as usize >= self.program.network.clocks.len() {
            return Err(fault::bad_address(site).into());
        }
        Ok(ClockIndex(address as u32 + 1))
    }

    #[inline]
    pub fn evaluate(&mut self, operand: Operand) -> Fallible<i32> {
        match operand {
            Operand::Constant(value) => Ok(value),
            Operand::Cell(cell) => Ok(self.memory[cell]),
            Operand::Code(entry) => self.run(entry, ()),
            Operand::Costly(test) => self.run(self.program.costly[test as usize].entry, ()),
        }
    }

    /// The value of some code, and how many instructions it took.
    pub(super) fn evaluate_counting(&mut self, entry: Label) -> Fallible<(i32, u64)> {
        let mut count = 0;
        Ok((self.run(entry, &mut count)?, count))
    }

    fn run(&mut self, entry: Label, mut counter: impl Counter) -> Fallible<i32> {
        let program = self.program;
        let Self { memory, log, .. } = self;
        let (mut memory, mut log) = (memory.as_mut_slice(), log);
        let (mut next, mut iterations) = (entry.index(), 0);
        self.calls.clear();
        loop {
            let here = next;
            next += 1;
            counter.count();
            let site = || program.sites[here];
            let get = |cell: Cell| memory[cell];
            let binary = |operator: BinaryOp, a: Cell, b: Cell| {
                program.arithmetic.binary(operator, get(a), get(b), site)
            };
            let position = |index: Cell, low: i32, len: u32| {
                let position = (i64::from(get(index)) - i64::from(low)) as u64;
                match position < u64::from(len) {
                    true => Ok(position as u32),
                    false => Err(fault::bad_index(site(), get(index), low, len)),
                }
            };
            let mut jump_if = |condition: bool, to: Label| {
                if condition {
                    next = to.index();
                }
            };
            match program.code[here] {
                Op::Move { to, from } => memory[to] = get(from),
                Op::Add { to, a, b } => memory[to] = binary(BinaryOp::Add, a, b)?,
                Op::Subtract { to, a, b } => memory[to] = binary(BinaryOp::Subtract, a, b)?,
                Op::Binary { operator, to, a, b } => memory[to] = binary(operator, a, b)?,
                Op::Unary { operator, to, a } => {
                    memory[to] = program.arithmetic.unary(operator, get(a), site)?;
                }
                Op::Jump { to } => jump_if(true, to),
                Op::JumpIfEqual { a, b, to } => jump_if(get(a) == get(b), to),
                Op::JumpIfUnequal { a, b, to } => jump_if(get(a) != get(b), to),
                Op::JumpIfLess { a, b, to } => jump_if(get(a) < get(b), to),
                Op::JumpIfAtMost { a, b, to } => jump_if(get(a) <= get(b), to),
                Op::Next { cell, last, to } => {
                    if get(cell) < last {
                        memory[cell] += 1;
                        next = to.index();
                    }
                }
                Op::Tick => {
                    poll();
                    iterations += 1;
                    if iterations > MAX_LOOP_ITERATIONS {
                        return Err(fault::endless_loop(site()).into());
                    }
                }
                Op::Index {
                    to,
                    base,
                    index,
                    low,
                    len,
                    stride,
                } => {
                    let cells = position(index, low, len)?.wrapping_mul(stride);
                    memory[to] = get(base).wrapping_add(cells as i32);
                }
                Op::Element {
                    to,
                    base,
                    index,
                    low,
                    len,
                    stride,
                } => {
                    memory[to] = get(Cell(base + position(index, low, len)? * stride));
                }
                Op::Load { to, address } => {
                    memory[to] = load(memory, self.dropped, get(address), site)?;
                }
                Op::SetLocal {
                    cell,
                    value,
                    min,
                    max,
                } => {
                    let value = get(value);
                    if value < min || value > max {
                        return Err(program.refuse(cell.index(), value, site()));
                    }
                    memory[cell] = value;
                }
                Op::Store { address, value } => {
                    let (address, value) = (get(address), get(value));
                    program.store(memory, log, address, value, site)?;
                }
                Op::Copy { to, from, len } => {
                    let (to, from) = (get(to), get(from));
                    for cell in 0..len as i32 {
                        let value = load(memory, self.dropped, from.wrapping_add(cell), site)?;
                        program.store(memory, log, to.wrapping_add(cell), value, site)?;
                    }
                }
                Op::Same { to, a, b, len } => {
                    let read = |base: Cell, cell| {
                        load(memory, self.dropped, get(base).wrapping_add(cell), site)
                    };
                    let mut same = true;
                    for cell in 0..len as i32 {
                        same &= read(a, cell)? == read(b, cell)?;
                    }
                    memory[to] = i32::from(same);
                }
                Op::SetClock { clock, from, value } => {
                    let (clock, from, value) = (get(clock), get(from), get(value));
                    self.assign_clock(clock, from, value, site())?;
                    (memory, log) = (&mut self.memory, &mut self.log);
                }
                Op::Call { entry, to } => {
                    poll();
                    self.calls.push((Label::at(next), to));
                    next = entry.index();
                }
                Op::Return {
                    value,
                    min,
                    max,
                    function,
                } => {
                    let value = get(value);
                    if value < min || value > max {
                        let function = &program.network.functions[function as usize];
                        return Err(fault::bad_result(site(), value, function).into());
                    }
                    let (after, to) = self.calls.pop().expect("a function was called");
                    memory[to] = value;
                    next = after.index() + 1;
                }
                Op::FallOff => next = self.calls.pop().expect("a function was called").0.index(),
                Op::MissingResult { function } => {
                    let function = &program.network.functions[function as usize];
                    return Err(fault::missing_result(site(), function).into());
                }
                Op::FailAssertion => return Err(fault::failed_assertion(site()).into()),
                Op::Halt { value } => return Ok(get(value)),
            }
        }
    }

    fn assign_clock(&mut self, clock: i32, from: i32, value: i32, site: Site) -> Fallible {
        if value < 0 {
            return Err(fault::negative_clock_value(site, value).into());
        }
        if value > MAX_CLOCK_CONSTANT {
            return Err(fault::clock_constant_too_large(site, value).into());
        }
        let from = if from == -1 {
            ClockIndex::ZERO
        } else {
            self.clock(from, site)?
        };
        self.set_clock(self.clock(clock, site)?, from, value.into());
        Ok(())
    }
}

#[inline(always)]
fn load(
    memory: &[i32],
    dropped: &BitSlice,
    address: i32,
    site: impl Fn() -> Site,
) -> Fallible<i32> {
    if address as usize >= dropped.len() {
        return Err(fault::bad_address(site()).into());
    }
    let value = memory[address as usize];
    if value == UNWRITTEN && dropped[address as usize] {
        return Err(Refinement::Meta(VariableId(address as u32)).into());
    }
    Ok(value)
}

impl Program<'_> {
    #[inline(always)]
    fn store(
        &self,
        memory: &mut [i32],
        log: &mut Vec<(Cell, i32)>,
        address: i32,
        value: i32,
        site: impl Fn() -> Site,
    ) -> Fallible {
        let cell = address as usize;
        let Some(limits) = self.limits.get(cell) else {
            return Err(fault::bad_address(site()).into());
        };
        if value < limits.min || value > limits.max {
            return Err(self.refuse(cell, value, site()));
        }
        let old = std::mem::replace(&mut memory[cell], value);
        if limits.logged && old != value {
            log.push((Cell::at(cell), old));
        }
        Ok(())
    }

    /// Explains a write outside the analysed range. Checking that range rather than the declared
    /// one costs nothing more, and keeps a wrong analysis from corrupting a packed state.
    #[cold]
    fn refuse(&self, cell: usize, value: i32, site: Site) -> Box<Halt> {
        let variable = &self.network.variables[cell];
        if variable.storage == Storage::Constant {
            fault::bad_address(site).into()
        } else if value < variable.min || value > variable.max {
            fault::out_of_range(site, value, variable).into()
        } else {
            let name = &variable.name;
            let why = format!("{name} took the value {value}, which the analysis had ruled out");
            Undecided::Defect(why).into()
        }
    }
}
