//! Compiles a network and its queries to the tables and code that successors are computed from.

mod access;
mod code;
mod condition;
mod costly;
mod dead;
mod distance;
mod edges;
mod emit;
mod filling;
mod fold;
mod machine;
mod private;
mod progress;
mod ranges;
mod slots;
mod system;
mod unit;

pub(crate) use access::{Accesses, CellSpan, Effects, Usage, Users};
pub(crate) use condition::{ClockPlace, Condition, Varying, Within, decided};

pub(crate) use code::{Cell, Operand};
pub(crate) use distance::{Distance, Metric};
pub(crate) use machine::{Costly, Machine, UNWRITTEN};
pub(crate) use ranges::{Ranges, Span};
pub(crate) use system::{
    CompiledLocation, EdgeInstance, EffectsId, InstanceId, Listener, LocationIndex, Part, Role,
    SlotKind, System, VectorId,
};

use crate::Overflow;
use crate::model::arithmetic::Arithmetic;
use crate::network::{Expr, Formula, FunctionId, Network, Place, Storage};
use emit::Emitter;
use fold::{Folder, FunctionCopy};
use machine::{Program, WriteCheck};

/// Compiles the conditions and expressions of queries, and then the [`System`].
pub(crate) struct Compiler<'a> {
    network: &'a Network,
    ranges: Ranges<'a>,
    folder: Folder<'a>,
    emitter: Emitter<'a>,
    slots: slots::Slots,
    accesses: Accesses<'a>,
    /// The cells read by the code that has been [folded](Self::fold) since this was last taken.
    reads: Vec<CellSpan>,
    costly: costly::Known,
    distance_tables: distance::Tables,
}

impl<'a> Compiler<'a> {
    /// The network must be valid. Only the given formulas and expressions, or parts of them, may
    /// be compiled later.
    pub fn new(
        network: &'a Network,
        overflow: Overflow,
        formulas: &[&Formula],
        expressions: &[&Expr],
    ) -> Self {
        let ranges = Ranges::new(network, formulas, expressions);
        let cells = 0..network.variables.len();
        let limits = cells.clone().map(|cell| {
            let (range, storage) = (ranges.cell(cell), network.variables[cell].storage);
            let (min, max) = match storage {
                Storage::Constant => (1, 0),
                _ => (range.low as i32, range.high as i32),
            };
            WriteCheck {
                min,
                max,
                logged: storage != Storage::Local,
            }
        });
        let mut memory: Vec<_> = network.variables.iter().map(|cell| cell.initial).collect();
        // The spare cell keeps the memory from being empty.
        memory.resize(memory.len() + network.processes.len() + 1, 0);
        let (code, sites, views, costly) = Default::default();
        let program = Program {
            network,
            arithmetic: Arithmetic::new(overflow),
            code,
            sites,
            views,
            costly,
            memory,
            limits: limits.collect(),
        };
        let mut compiler = Self {
            network,
            folder: Folder::new(
                network,
                cells.map(|cell| ranges.cell(cell).single()).collect(),
            ),
            ranges,
            emitter: Emitter::new(program),
            slots: slots::Slots::default(),
            accesses: Accesses::new(network),
            reads: Vec::new(),
            costly: costly::Known::default(),
            distance_tables: distance::Tables::default(),
        };
        for (id, function) in (0..).map(FunctionId).zip(&network.functions) {
            let body = compiler.folder.statements(&function.body);
            compiler.compile_copies();
            let origin = id;
            compiler.function(&FunctionCopy { id, origin, body });
        }
        compiler
    }

    fn function(&mut self, function: &FunctionCopy) {
        put(&mut self.ranges.origins, function.id, function.origin);
        self.emitter.function(function);
        let FunctionCopy { id, origin, body } = function;
        self.accesses.function(&mut self.ranges, *id, *origin, body);
    }

    /// Compiles the copies of functions that folding has made. It must follow each folding.
    fn compile_copies(&mut self) {
        for copy in std::mem::take(&mut self.folder.copies.pending) {
            self.function(&copy);
        }
    }

    /// Compiles a state formula, or its negation.
    pub fn formula(&mut self, formula: &Formula, negated: bool) -> Condition {
        self.condition(formula, negated)
    }

    /// The cells that the formulas and expressions so far may read, in their order.
    pub fn reads(&self) -> &[CellSpan] {
        &self.reads
    }

    pub fn expression(&mut self, expr: &Expr) -> Operand {
        let folded = self.fold(expr);
        self.emitter.operand(&folded)
    }

    /// Folds an expression that writes no state, and notes what it reads.
    fn fold(&mut self, expr: &Expr) -> Expr {
        let folded = self.folder.expr(expr);
        self.note_reads(&folded);
        folded
    }

    /// Folds the address of a clock or a channel, and notes what that reads.
    fn fold_place(&mut self, place: &Place) -> Place {
        let folded = self.folder.place(place);
        if fold::fixed_address(&folded).is_none() {
            self.note_reads(&Expr::Address(folded.clone()));
        }
        folded
    }

    fn note_reads(&mut self, folded: &Expr) {
        self.compile_copies();
        let access = self.accesses.of(&mut self.ranges, [folded]);
        self.reads.extend(access.reads);
    }
}

/// Sets a function's element of a table, which grows as needed.
fn put<T: Default>(table: &mut Vec<T>, id: FunctionId, value: T) {
    table.resize_with(table.len().max(id.index() + 1), T::default);
    table[id.index()] = value;
}
