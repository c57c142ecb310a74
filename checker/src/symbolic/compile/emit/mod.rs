//! Turns folded expressions and statements into register code.

mod statements;

use hashbrown::HashMap;

use super::code::{Cell, Label, Op, Operand};
use super::fold::{FunctionCopy, fixed_address, opposite};
use super::machine::Program;
use crate::network::{
    Base, BinaryOp, Expr, FunctionId, Place, Quantifier, Site, Storage, UnaryOp, VariableId,
};
use crate::support::index::Id;
use statements::Exits;

/// The target of a jump until it is [patched](Emitter::patch).
const UNPATCHED: Label = Label(0);

pub(super) struct Emitter<'a> {
    pub program: Program<'a>,
    literals: HashMap<i32, Cell>,
    /// The temporaries of the code being emitted, and how many are in use. Each function has its
    /// own, which is enough because none recurses.
    temporaries: Vec<Cell>,
    in_use: usize,
    /// Where each instance starts, and which of the network's functions it is.
    entries: Vec<(Label, FunctionId)>,
    /// The one being emitted.
    function: FunctionId,
    loops: Vec<Exits>,
    has_meta: bool,
}

/// Whether evaluating an expression may write a cell that an earlier operand has been read from.
fn may_write(expr: &Expr) -> bool {
    use Expr::{Assign, Call, Copy, Quantified};
    expr.contains(&|part| {
        matches!(
            part,
            Assign { .. } | Copy { .. } | Call(..) | Quantified(..)
        )
    })
}

impl<'a> Emitter<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let has_meta = program
            .network
            .variables
            .iter()
            .any(|cell| cell.storage == Storage::Meta);
        let (literals, temporaries, entries, loops) = Default::default();
        Self {
            program,
            literals,
            temporaries,
            in_use: 0,
            entries,
            function: FunctionId::default(),
            loops,
            has_meta,
        }
    }

    /// A function must be given before any code that calls it.
    pub fn function(&mut self, function: &FunctionCopy) {
        let outer = std::mem::take(&mut self.temporaries);
        self.function = function.origin;
        let entry = (self.here(), function.origin);
        super::put(&mut self.entries, function.id, entry);
        self.statements(&function.body);
        match self.program.network.functions[function.origin.index()].result {
            Some(_) => _ = self.push(Op::FallOff, Site::default()),
            None => self.leave(None, Site::default()),
        }
        (self.temporaries, self.in_use) = (outer, 0);
    }

    /// The cell that a place is, if it can be read with no check.
    pub fn plain_cell(&self, place: &Place) -> Option<Cell> {
        let cell = fixed_address(place)?;
        (self.program.network.variables.get(cell as usize)?.storage != Storage::Meta)
            .then_some(Cell(cell))
    }

    pub fn operand(&mut self, expr: &Expr) -> Operand {
        match expr {
            Expr::Constant(value) => Operand::Constant(*value),
            Expr::Load(place) if let Some(cell) = self.plain_cell(place) => Operand::Cell(cell),
            _ => {
                let entry = self.here();
                let value = self.value(expr);
                self.halt(entry, value)
            }
        }
    }

    /// Code that gives 1 or 0.
    pub fn test(&mut self, expr: &Expr) -> Label {
        let (entry, mut jumps) = (self.here(), Vec::new());
        self.branch(expr, false, &mut jumps);
        let (yes, no) = (self.literal(1), self.literal(0));
        self.halt(entry, yes);
        self.land(jumps);
        self.halt(entry, no);
        entry
    }

    pub fn effects(&mut self, parts: &[Expr]) -> Operand {
        let entry = self.here();
        parts.iter().for_each(|part| self.effect(part));
        let nothing = self.literal(0);
        self.halt(entry, nothing)
    }

    fn halt(&mut self, entry: Label, value: Cell) -> Operand {
        self.push(Op::Halt { value }, Site::default());
        self.in_use = 0;
        Operand::Code(entry)
    }

    fn here(&self) -> Label {
        Label::at(self.program.code.len())
    }

    fn push(&mut self, op: Op, site: Site) -> Label {
        let label = self.here();
        self.program.code.push(op);
        self.program.sites.push(site);
        label
    }

    /// Makes these jumps go to a label.
    fn patch(&mut self, jumps: Vec<Label>, target: Label) {
        for jump in jumps {
            if let Op::Jump { to }
            | Op::JumpIfEqual { to, .. }
            | Op::JumpIfUnequal { to, .. }
            | Op::JumpIfLess { to, .. }
            | Op::JumpIfAtMost { to, .. } = &mut self.program.code[jump]
            {
                *to = target;
            }
        }
    }

    fn land(&mut self, jumps: Vec<Label>) {
        self.patch(jumps, self.here());
    }

    fn jump(&mut self) -> Label {
        self.push(Op::Jump { to: UNPATCHED }, Site::default())
    }

    fn literal(&mut self, value: i32) -> Cell {
        let memory = &mut self.program.memory;
        *self.literals.entry(value).or_insert_with(|| {
            memory.push(value);
            Cell::at(memory.len() - 1)
        })
    }

    fn temporary(&mut self) -> Cell {
        if self.in_use == self.temporaries.len() {
            self.temporaries.push(Cell::at(self.program.memory.len()));
            self.program.memory.push(0);
        }
        self.in_use += 1;
        self.temporaries[self.in_use - 1]
    }

    /// Emits an instruction that leaves its result in a new temporary.
    fn compute(&mut self, site: Site, op: impl FnOnce(Cell) -> Op) -> Cell {
        let to = self.temporary();
        self.push(op(to), site);
        to
    }

    fn copy(&mut self, to: Cell, from: Cell) {
        self.push(Op::Move { to, from }, Site::default());
    }

    /// A cell that keeps this one's value while later operands, which may write, are evaluated.
    fn hold(&mut self, from: Cell, threatened: bool) -> Cell {
        if threatened && from.index() < self.program.limits.len() {
            self.compute(Site::default(), |to| Op::Move { to, from })
        } else {
            from
        }
    }

    fn pair(&mut self, a: &Expr, b: &Expr) -> (Cell, Cell) {
        let first = self.value(a);
        let first = self.hold(first, may_write(b));
        (first, self.value(b))
    }

    fn binary(&mut self, operator: BinaryOp, a: Cell, b: Cell, site: Site) -> Cell {
        self.compute(site, |to| match operator {
            BinaryOp::Add => Op::Add { to, a, b },
            BinaryOp::Subtract => Op::Subtract { to, a, b },
            _ => Op::Binary { operator, to, a, b },
        })
    }

    /// `threatened` says whether operands that may write are evaluated before the address is used.
    fn address(&mut self, place: &Place, threatened: bool) -> Cell {
        let mut base = match &place.base {
            Base::Fixed(address) => self.literal(address.wrapping_add(place.offset) as i32),
            Base::Computed(expr) => {
                let base = self.value(expr);
                if place.offset == 0 {
                    self.hold(base, threatened || place.children().any(may_write))
                } else {
                    let offset = self.literal(place.offset as i32);
                    self.binary(BinaryOp::Add, base, offset, place.site)
                }
            }
        };
        for part in &place.indices {
            let (index, low, len, stride) =
                (self.value(&part.value), part.low, part.len, part.stride);
            base = self.compute(place.site, |to| Op::Index {
                to,
                base,
                index,
                low,
                len,
                stride,
            });
        }
        base
    }

    fn load(&mut self, place: &Place) -> Cell {
        if let Some(cell) = self.plain_cell(place) {
            return cell;
        }
        if let (Base::Fixed(address), [part]) = (&place.base, &place.indices[..]) {
            let (base, low, len, stride) =
                (address + place.offset, part.low, part.len, part.stride);
            let last = base as usize + len.saturating_sub(1) as usize * stride as usize;
            let cells = self.program.network.variables.get(base as usize..=last);
            if cells.is_some_and(|cells| {
                !self.has_meta || cells.iter().all(|cell| cell.storage != Storage::Meta)
            }) {
                let index = self.value(&part.value);
                return self.compute(place.site, |to| Op::Element {
                    to,
                    base,
                    index,
                    low,
                    len,
                    stride,
                });
            }
        }
        let address = self.address(place, false);
        self.compute(place.site, |to| Op::Load { to, address })
    }

    fn store(&mut self, cell: Cell, value: Cell, site: Site) {
        let op = match self.program.limits.get(cell.index()) {
            Some(limits) if !limits.logged => Op::SetLocal {
                cell,
                value,
                min: limits.min,
                max: limits.max,
            },
            _ => Op::Store {
                address: self.literal(cell.0 as i32),
                value,
            },
        };
        self.push(op, site);
    }

    /// Jumps, by instructions added to `jumps`, if the truth of the expression is `when`.
    fn branch(&mut self, expr: &Expr, when: bool, jumps: &mut Vec<Label>) {
        let in_use = self.in_use;
        let (comparison, a, b) = match expr {
            Expr::Constant(value) => {
                jumps.extend(((*value != 0) == when).then(|| self.jump()));
                return;
            }
            Expr::Unary(UnaryOp::Not, operand, _) => return self.branch(operand, !when, jumps),
            Expr::And(parts) | Expr::Or(parts) if let Some((last, others)) = parts.split_last() => {
                let decisive = matches!(expr, Expr::Or(_));
                let mut past = Vec::new();
                for part in others {
                    self.branch(
                        part,
                        decisive,
                        if decisive == when { jumps } else { &mut past },
                    );
                }
                self.branch(last, when, jumps);
                return self.land(past);
            }
            Expr::At(process, location) => {
                let cell = Cell::location_of(*process, self.program.network);
                (BinaryOp::Equal, cell, self.literal(location.0 as i32))
            }
            Expr::Binary(operator, a, b, _) if opposite(*operator).is_some() => {
                let (a, b) = self.pair(a, b);
                (*operator, a, b)
            }
            _ => (BinaryOp::NotEqual, self.value(expr), self.literal(0)),
        };
        let op = match if when {
            Some(comparison)
        } else {
            opposite(comparison)
        } {
            Some(BinaryOp::Equal) => Op::JumpIfEqual {
                a,
                b,
                to: UNPATCHED,
            },
            Some(BinaryOp::Less) => Op::JumpIfLess {
                a,
                b,
                to: UNPATCHED,
            },
            Some(BinaryOp::LessEqual) => Op::JumpIfAtMost {
                a,
                b,
                to: UNPATCHED,
            },
            Some(BinaryOp::Greater) => Op::JumpIfLess {
                a: b,
                b: a,
                to: UNPATCHED,
            },
            Some(BinaryOp::GreaterEqual) => Op::JumpIfAtMost {
                a: b,
                b: a,
                to: UNPATCHED,
            },
            _ => Op::JumpIfUnequal {
                a,
                b,
                to: UNPATCHED,
            },
        };
        jumps.push(self.push(op, Site::default()));
        self.in_use = in_use;
    }

    fn choice(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Cell {
        let (result, mut jumps) = (self.temporary(), Vec::new());
        self.branch(condition, false, &mut jumps);
        let value = self.value(then);
        self.copy(result, value);
        let past = self.jump();
        self.land(jumps);
        let value = self.value(otherwise);
        self.copy(result, value);
        self.land(vec![past]);
        result
    }

    fn effect(&mut self, expr: &Expr) {
        let in_use = self.in_use;
        match expr {
            Expr::Assign {
                place,
                operator,
                value,
                site,
                ..
            } => {
                self.assign(place, *operator, value, false, *site);
            }
            _ => _ = self.value(expr),
        }
        self.in_use = in_use;
    }

    fn assign(
        &mut self,
        place: &Place,
        operator: Option<BinaryOp>,
        value: &Expr,
        postfix: bool,
        site: Site,
    ) -> Cell {
        let address = self.address(place, may_write(value));
        let mut new = self.value(value);
        let mut old = new;
        if operator.is_some() || postfix {
            old = match self.plain_cell(place) {
                Some(cell) => self.hold(cell, postfix),
                None => self.compute(place.site, |to| Op::Load { to, address }),
            };
        }
        if let Some(operator) = operator {
            new = self.binary(operator, old, new, site);
        }
        match fixed_address(place) {
            Some(address) => self.store(Cell(address), new, site),
            None => {
                _ = self.push(
                    Op::Store {
                        address,
                        value: new,
                    },
                    site,
                )
            }
        }
        if postfix { old } else { new }
    }

    fn value(&mut self, expr: &Expr) -> Cell {
        match expr {
            Expr::Constant(value) => self.literal(*value),
            Expr::Load(place) => self.load(place),
            Expr::Address(place) => self.address(place, false),
            Expr::At(process, location) => {
                let cell = Cell::location_of(*process, self.program.network);
                let location = self.literal(location.0 as i32);
                self.binary(BinaryOp::Equal, cell, location, Site::default())
            }
            Expr::Unary(operator, operand, site) => {
                let (operator, a) = (*operator, self.value(operand));
                self.compute(*site, |to| Op::Unary { operator, to, a })
            }
            Expr::Binary(operator, a, b, site) => {
                let (a, b) = self.pair(a, b);
                self.binary(*operator, a, b, *site)
            }
            Expr::And(parts) | Expr::Or(parts) if parts.is_empty() => {
                self.literal(i32::from(matches!(expr, Expr::And(_))))
            }
            Expr::And(_) | Expr::Or(_) => self.choice(expr, &Expr::Constant(1), &Expr::Constant(0)),
            Expr::Conditional(condition, then, otherwise) => {
                self.choice(condition, then, otherwise)
            }
            Expr::Sequence(parts) => {
                let Some((last, others)) = parts.split_last() else {
                    return self.literal(0);
                };
                others.iter().for_each(|part| self.effect(part));
                self.value(last)
            }
            Expr::Quantified(quantifier, cell, body, site) => {
                self.quantified(*quantifier, *cell, body, *site)
            }
            Expr::Call(function, arguments, site) => self.call(function.0, arguments, *site),
            Expr::Assign {
                place,
                operator,
                value,
                postfix,
                site,
            } => self.assign(place, *operator, value, *postfix, *site),
            Expr::Copy { to, from, len } => {
                let site = to.site;
                let (to, from) = (self.address(to, true), self.address(from, false));
                self.push(
                    Op::Copy {
                        to,
                        from,
                        len: *len,
                    },
                    site,
                );
                self.literal(0)
            }
            Expr::Equal(first, second, len) => {
                let (a, b) = (self.address(first, true), self.address(second, false));
                self.compute(first.site, |to| Op::Same {
                    to,
                    a,
                    b,
                    len: *len,
                })
            }
            Expr::SetClock {
                clock,
                from,
                value,
                site,
            } => {
                let clock = self.address(clock, true);
                let from = match from {
                    Some(from) => self.address(from, true),
                    None => self.literal(-1),
                };
                let value = self.value(value);
                self.push(Op::SetClock { clock, from, value }, *site);
                self.literal(0)
            }
        }
    }

    fn call(&mut self, copy: u32, arguments: &[Expr], site: Site) -> Cell {
        let (entry, FunctionId(function)) = self.entries[copy as usize];
        let parameters = &self.program.network.functions[function as usize].parameters;
        let mut values = Vec::with_capacity(arguments.len());
        for (index, argument) in arguments.iter().enumerate() {
            let value = self.value(argument);
            let threatened = arguments[index + 1..].iter().any(may_write)
                || parameters.contains(&VariableId(value.0));
            values.push(self.hold(value, threatened));
        }
        for (parameter, value) in parameters.iter().zip(values) {
            self.store((*parameter).into(), value, site);
        }
        let result = self.compute(site, |to| Op::Call { entry, to });
        self.push(Op::MissingResult { function }, site);
        result
    }

    /// Runs what `body` emits once for each value of a bound cell.
    fn for_each(&mut self, cell: VariableId, site: Site, body: impl FnOnce(&mut Self)) {
        let variable = &self.program.network.variables[cell.index()];
        let first = self.literal(variable.min);
        self.copy(cell.into(), first);
        let top = self.push(Op::Tick, site);
        body(self);
        self.push(
            Op::Next {
                cell: cell.into(),
                last: variable.max,
                to: top,
            },
            site,
        );
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        cell: VariableId,
        body: &Expr,
        site: Site,
    ) -> Cell {
        let (result, mut decided) = (self.temporary(), Vec::new());
        let from = self.literal(i32::from(quantifier == Quantifier::Exists));
        self.copy(result, from);
        self.for_each(cell, site, |this| match quantifier {
            Quantifier::Sum => {
                let b = this.value(body);
                this.push(
                    Op::Add {
                        to: result,
                        a: result,
                        b,
                    },
                    site,
                );
            }
            _ => this.branch(body, quantifier == Quantifier::Exists, &mut decided),
        });
        if quantifier != Quantifier::Sum {
            let from = self.literal(i32::from(quantifier == Quantifier::Forall));
            self.copy(result, from);
        }
        self.land(decided);
        result
    }
}
