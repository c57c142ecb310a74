//! Copies of functions for the constant arguments that they are called with.
//!
//! Templates often pass their id to a global function. In a copy the id is folded in, so the code
//! is shorter, and the analyses see which element of each array it touches.

use hashbrown::{HashMap, HashSet};

use super::Folder;
use crate::network::{Expr, FunctionId, Statement, VariableId};

/// No more copies are made once they have this many expressions together.
const BUDGET: usize = 1 << 16;

/// A folded function. Those for any arguments keep the network's ids, and copies come after them.
pub(in crate::symbolic::compile) struct FunctionCopy {
    pub id: FunctionId,
    pub origin: FunctionId,
    pub body: Vec<Statement>,
}

#[derive(Default)]
pub(in crate::symbolic::compile) struct Copies {
    /// The cells that folded code writes, takes the address of, or computes an address from. A
    /// parameter among them is never bound.
    pub pinned: HashSet<u32>,
    /// The copies that are yet to be compiled, each after those that it calls.
    pub pending: Vec<FunctionCopy>,
    ids: HashMap<(FunctionId, Vec<Option<i32>>), FunctionId>,
    size: usize,
}

impl Folder<'_> {
    /// The function to call with these folded arguments.
    pub(super) fn copy_for(&mut self, origin: FunctionId, arguments: &[Expr]) -> FunctionId {
        let (function, before) = (&self.network.functions[origin.index()], self.folded);
        let constant = |(argument, cell): (&Expr, &VariableId)| match argument {
            Expr::Constant(value) if !self.copies.pinned.contains(&cell.0) => Some(*value),
            _ => None,
        };
        let values = arguments.iter().zip(&function.parameters).map(constant);
        let values: Vec<_> = values.collect();
        if values.iter().all(Option::is_none) {
            return origin;
        }
        let key = (origin, values);
        match self.copies.ids.get(&key) {
            Some(&id) => return id,
            None if self.copies.size > BUDGET => return origin,
            None => {}
        }
        let bind = |(cell, value): (&VariableId, &Option<i32>)| {
            let known = &mut self.known[cell.index()];
            std::mem::replace(known, value.or(*known))
        };
        let saved: Vec<_> = function.parameters.iter().zip(&key.1).map(bind).collect();
        let in_base = std::mem::take(&mut self.in_base);
        let body = self.statements(&function.body);
        self.in_base = in_base;
        for (cell, known) in function.parameters.iter().zip(saved) {
            self.known[cell.index()] = known;
        }
        let copies = &mut self.copies;
        copies.size += 1 + std::mem::replace(&mut self.folded, before) - before;
        let id = FunctionId((self.network.functions.len() + copies.ids.len()) as u32);
        copies.ids.insert(key, id);
        copies.pending.push(FunctionCopy { id, origin, body });
        id
    }
}
