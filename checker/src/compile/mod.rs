//! Compiles a network and its queries to the tables and code that successors are computed from.

mod condition;
mod edges;
mod effects;
mod emit;
mod fold;
mod machine;
mod progress;
mod ranges;
mod system;

use hashbrown::HashMap;

pub(crate) use condition::{ClockPlace, Condition, Varying, Within, decided};
pub(crate) use effects::Effects;
pub(crate) use machine::{Cell, Flow, Halt, Machine, Operand, Refinement, UNWRITTEN};
pub(crate) use system::{Action, ActionId, Listener, Part, Role, Spot, System};

use crate::network::{Expr, Formula, Network, Site, Storage};
use effects::Collector;
use emit::Emitter;
use fold::Folder;
use machine::{Limits, Program};
use ranges::Ranges;

/// Compiles the conditions and expressions of queries, and then the [`System`].
pub(crate) struct Compiler<'a> {
    network: &'a Network,
    ranges: Ranges<'a>,
    folder: Folder<'a>,
    emitter: Emitter<'a>,
    function_effects: Vec<Effects>,
    /// The slot of each clock bound, from 1. Slot 0 is for the values that clocks are set to.
    slots: HashMap<Site, u32>,
}

impl<'a> Compiler<'a> {
    /// The network must be valid. Only the given formulas and expressions, or parts of them, may
    /// be compiled later.
    pub fn new(network: &'a Network, formulas: &[&Formula], expressions: &[&Expr]) -> Self {
        let ranges = Ranges::new(network, formulas, expressions);
        let cells = 0..network.variables.len();
        let limits = cells.clone().map(|cell| {
            let (range, storage) = (ranges.cell(cell), network.variables[cell].storage);
            let (min, max) = match storage {
                Storage::Constant => (1, 0),
                _ => (range.low as i32, range.high as i32),
            };
            Limits {
                min,
                max,
                logged: storage != Storage::Local,
            }
        });
        let mut memory: Vec<_> = network.variables.iter().map(|cell| cell.initial).collect();
        // The spare cell keeps the memory from being empty.
        memory.resize(memory.len() + network.processes.len() + 1, 0);
        let (code, sites) = Default::default();
        let program = Program {
            network,
            code,
            sites,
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
            function_effects: Vec::new(),
            slots: HashMap::new(),
        };
        for function in &network.functions {
            let body = compiler.folder.statements(&function.body);
            compiler.emitter.function(function, &body);
            let effects = compiler.effects(|collector| _ = collector.statements(&body, true));
            compiler.function_effects.push(effects);
        }
        compiler
    }

    /// Compiles a state formula, or its negation.
    pub fn formula(&mut self, formula: &Formula, negated: bool) -> Condition {
        self.condition(formula, negated)
    }

    pub fn expression(&mut self, expr: &Expr) -> Operand {
        let folded = self.folder.expr(expr);
        self.emitter.operand(&folded)
    }

    fn effects(&mut self, collect: impl FnOnce(&mut Collector<'_, 'a>)) -> Effects {
        let mut collector = Collector {
            ranges: &mut self.ranges,
            functions: &self.function_effects,
            effects: Effects::default(),
        };
        collect(&mut collector);
        collector.effects
    }
}
