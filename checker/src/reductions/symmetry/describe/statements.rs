//! Updates, functions and their statements.

use hashbrown::HashSet;

use super::Describer;
use super::draft::{Numeric, Part, PartId, Sort};
use super::expressions::Value;
use super::order::{Access, Iteration, Touch};
use super::places::{ANY, Reach};
use crate::network::{Expr, FunctionId, Statement, VariableId};
use crate::reductions::symmetry::terms::{Atom, Head};

/// What callers need to know of a function.
#[derive(Clone)]
pub(super) struct Summary {
    part: PartId,
    sort: Sort,
    interval: (i64, i64),
    may_fault: bool,
    /// The function's accesses, but for those to its own cells.
    accesses: Vec<Access>,
}

/// How the statements of the current function so far may leave early.
#[derive(Default)]
pub(super) struct Exits {
    /// The value of each `return`.
    returns: Vec<Option<Value>>,
    /// Out of the innermost loop.
    breaks: u32,
}

/// A statement, and the cell or clock that it sets to a constant if that is all it does.
type Effect = (PartId, Option<Atom>);

fn always_returns(statements: &[Statement]) -> bool {
    match statements.last() {
        Some(Statement::Return(value, _)) => value.is_some(),
        Some(Statement::If(_, then, otherwise)) => {
            always_returns(then) && always_returns(otherwise)
        }
        _ => false,
    }
}

impl Describer<'_> {
    fn effect(&mut self, expr: &Expr) -> Effect {
        let before = self.accesses.len();
        let value = self.assignment(expr, true);
        let is_store = matches!(expr, Expr::Assign { .. } | Expr::SetClock { .. });
        let stored = match self.accesses[before..] {
            [
                Access {
                    reach: Reach::Atom(atom),
                    touch: Touch::Set(_),
                },
            ] if is_store => Some(atom),
            _ => None,
        };
        (self.draft.node(Head::Evaluate, &[value.part]), stored)
    }

    /// Constants may be stored in different places in any order.
    fn in_turn(&mut self, effects: &[Effect]) -> PartId {
        let mut parts = Vec::new();
        for run in effects.chunk_by(|a, b| a.1.is_some() && b.1.is_some()) {
            let start = parts.len();
            parts.extend(run.iter().map(|effect| effect.0));
            if run.len() > 1 && run.iter().map(|it| it.1).collect::<HashSet<_>>().len() == run.len()
            {
                let set = self.draft.node(Head::Set, &parts[start..]);
                parts.truncate(start);
                parts.push(set);
            }
        }
        self.draft.node(Head::List, &parts)
    }

    pub(super) fn effects(&mut self, exprs: &[Expr]) -> PartId {
        let (mut waiting, mut effects): (Vec<_>, _) = (exprs.iter().rev().collect(), Vec::new());
        while let Some(expr) = waiting.pop() {
            match expr {
                Expr::Sequence(parts) => waiting.extend(parts.iter().rev()),
                _ => effects.push(self.effect(expr)),
            }
        }
        self.in_turn(&effects)
    }

    fn block(&mut self, statements: &[Statement]) -> PartId {
        let effects: Vec<_> = statements.iter().map(|it| self.statement(it)).collect();
        self.in_turn(&effects)
    }

    fn statement(&mut self, statement: &Statement) -> Effect {
        let (head, parts) = match statement {
            Statement::Evaluate(expr) => return self.effect(expr),
            Statement::If(condition, then, otherwise) => {
                let condition = self.decision(condition);
                (
                    Head::If,
                    vec![condition, self.block(then), self.block(otherwise)],
                )
            }
            Statement::Loop {
                condition,
                body_first,
                body,
                step,
                ..
            } => {
                self.fault_unless(false);
                let (breaks, condition) = (self.exits.breaks, self.decision(condition));
                let parts = vec![condition, self.block(body), self.effects(step.as_slice())];
                self.exits.breaks = breaks;
                (Head::Loop(*body_first), parts)
            }
            Statement::ForEach(cell, body) => (Head::ForEach, self.for_each(*cell, body)),
            Statement::Break => {
                self.exits.breaks += 1;
                (Head::Break, Vec::new())
            }
            Statement::Continue => (Head::Continue, Vec::new()),
            Statement::Return(value, _) => {
                let value = value.as_ref().map(|value| self.value(value));
                self.exits.returns.push(value);
                (Head::Return, Vec::from_iter(value.map(|value| value.part)))
            }
            Statement::Assert(expr, _) => {
                self.fault_unless(false);
                (Head::Assert, vec![self.decision(expr)])
            }
        };
        (self.draft.node(head, &parts), None)
    }

    /// The order of iterations does not matter if all run and none disturbs another; or if they
    /// only look for a reason to return one constant.
    fn for_each(&mut self, cell: VariableId, body: &[Statement]) -> Vec<PartId> {
        let (risks, accesses) = (self.risks, self.accesses.len());
        let (returns, breaks) = (self.exits.returns.len(), self.exits.breaks);
        let parts = vec![self.binder(cell), self.block(body)];
        let broken = std::mem::replace(&mut self.exits.breaks, breaks) != breaks;
        let results = self.exits.returns[returns..].iter();
        let results: Vec<_> = results
            .map(|value| value.map_or(Some(0), |it| it.known))
            .collect();
        let agreed = results
            .iter()
            .all(|result| result.is_some() && *result == results[0]);
        if broken || !agreed || (!results.is_empty() && risks != self.risks) {
            self.draft.count(cell.0, Numeric::Iterated);
        } else if risks != self.risks && self.spend(self.accesses.len() - accesses) {
            let accesses = self.accesses[accesses..].to_vec();
            self.iterations.push(Iteration {
                cell: cell.0,
                accesses,
            });
        }
        parts
    }

    fn function(&mut self, id: FunctionId) -> Summary {
        let function = &self.network.functions[id.index()];
        let outer = (
            std::mem::take(&mut self.accesses),
            std::mem::take(&mut self.exits),
        );
        let (faults, risks) = (self.faults, self.risks);
        let parameters: Vec<_> = function
            .parameters
            .iter()
            .map(|it| self.atom(it.0))
            .collect();
        let mut parts = vec![
            self.draft.node(Head::List, &parameters),
            self.block(&function.body),
        ];
        let exits = std::mem::replace(&mut self.exits, outer.1);
        let (sort, mut interval) = (self.draft.sort(), None);
        if let Some((min, max)) = function.result {
            parts.push(self.draft.add(Part::Range(sort, min, max)));
            self.fault_unless(always_returns(&function.body));
            for value in exits.returns {
                self.fault_unless(value.is_some_and(|value| value.lies_in(min, max)));
                let Some(value) = value else { continue };
                self.draft.unite(sort, value.sort);
                let (low, high) = interval.unwrap_or(value.interval);
                interval = Some((value.interval.0.min(low), value.interval.1.max(high)));
            }
        } else {
            self.draft.count(sort, Numeric::Computed);
        }
        let (mut accesses, mut seen) = (
            std::mem::replace(&mut self.accesses, outer.0),
            HashSet::new(),
        );
        accesses.retain_mut(|access| {
            if let Reach::Table(_, cells) = &mut access.reach {
                cells.clear();
            }
            !self.is_own(&access.reach) && seen.insert(access.clone())
        });
        let may_fault = self.faults != faults;
        (self.faults, self.risks) = (faults, risks);
        let part = self.draft.node(Head::Function, &parts);
        Summary {
            part,
            sort,
            interval: interval.unwrap_or(ANY),
            may_fault,
            accesses,
        }
    }

    /// Whether a place in a function is among its own cells.
    fn is_own(&self, reach: &Reach) -> bool {
        match *reach {
            Reach::Atom(atom) => self.is_local(atom),
            Reach::Table(table, _) => self.tables[table].is_local,
        }
    }

    pub(super) fn call(&mut self, id: FunctionId, arguments: &[Expr]) -> Value {
        let summary = match self.functions[id.index()].clone() {
            Some(summary) => summary,
            None => {
                let summary = self.function(id);
                self.functions[id.index()].insert(summary).clone()
            }
        };
        self.calls += 1;
        let mut parts = vec![summary.part];
        for (argument, cell) in arguments
            .iter()
            .zip(&self.network.functions[id.index()].parameters)
        {
            let (value, variable) = (self.value(argument), &self.network.variables[cell.index()]);
            self.draft.unite(value.sort, cell.0);
            self.fault_unless(value.lies_in(variable.min, variable.max));
            parts.push(value.part);
        }
        self.fault_unless(!summary.may_fault);
        if self.spend(summary.accesses.len()) {
            for access in summary.accesses {
                self.touch(access.reach, access.touch);
            }
        }
        let part = self.draft.node(Head::Call, &parts);
        self.result(part, summary.sort, summary.interval)
    }
}
