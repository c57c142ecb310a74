//! Tests that take so long that it pays to remember their results.

use hashbrown::HashMap;

use super::Compiler;
use super::access::CellSpan;
use super::code::Operand;
use super::machine::{Costly, View};
use crate::network::{Expr, UnaryOp};

/// About the instructions that looking a result up costs.
const LEAST_COST: u32 = 40;

/// The tests and views so far, by what they are. The instances of a `select` share many.
#[derive(Default)]
pub(super) struct Known {
    tests: HashMap<Expr, Operand>,
    views: HashMap<Vec<CellSpan>, u32>,
}

/// Whether a test is a call or a loop, or compares some. Long chains of `&&` and `||` mostly end
/// early.
fn runs_to_the_end(expr: &Expr) -> bool {
    match expr {
        Expr::Call(..) | Expr::Quantified(..) => true,
        Expr::Unary(UnaryOp::Not, operand, _) => runs_to_the_end(operand),
        Expr::Binary(_, a, b, _) => runs_to_the_end(a) || runs_to_the_end(b),
        Expr::And(parts) | Expr::Or(parts) => parts.iter().any(runs_to_the_end),
        _ => false,
    }
}

impl Compiler<'_> {
    /// Compiles a folded test as an [`Operand::Costly`], if it is one.
    pub(super) fn costly(&mut self, test: &Expr) -> Option<Operand> {
        if !runs_to_the_end(test) {
            return None;
        }
        if let Some(&operand) = self.costly.tests.get(test) {
            return Some(operand);
        }
        let access = self.accesses.of(&mut self.ranges, [test]);
        if access.cost < LEAST_COST || !self.accesses.is_exact() {
            return None;
        }
        let entry = self.emitter.test(test);
        let program = &mut self.emitter.program;
        let known = self.costly.views.entry(access.reads);
        let view = *known.or_insert_with_key(|reads| {
            let reads = reads.clone();
            program.views.push(View { reads, tests: 0 });
            program.views.len() as u32 - 1
        });
        let index = program.views[view as usize].tests;
        program.views[view as usize].tests += 1;
        let operand = Operand::Costly(program.costly.len() as u32);
        program.costly.push(Costly { entry, view, index });
        self.costly.tests.insert(test.clone(), operand);
        Some(operand)
    }
}
