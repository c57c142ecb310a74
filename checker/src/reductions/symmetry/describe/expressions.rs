//! Integer expressions.

use super::Describer;
use super::draft::{Numeric, Part, PartId, Sort};
use super::order::Touch;
use super::places::{ANY, Reach, Usage, fixed_address, plain_cell};
use crate::network::{BinaryOp, Expr, Interval, Place, Quantifier, UnaryOp, VariableId};
use crate::reductions::symmetry::terms::Head;

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub part: PartId,
    pub sort: Sort,
    pub interval: (i64, i64),
    /// The value, if the part is a literal.
    pub known: Option<i32>,
}

impl Value {
    pub fn lies_in(&self, low: impl Into<i64>, high: impl Into<i64>) -> bool {
        low.into() <= self.interval.0 && self.interval.1 <= high.into()
    }

    fn magnitude(&self) -> i64 {
        self.interval.0.abs().max(self.interval.1.abs())
    }
}

pub(super) fn is_comparison(operator: BinaryOp) -> bool {
    use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    matches!(
        operator,
        Less | LessEqual | Equal | NotEqual | GreaterEqual | Greater
    )
}

/// Bounds on the result, unless the operation may overflow or be invalid, for all that is known.
fn bounds(operator: BinaryOp, a: (i64, i64), b: (i64, i64)) -> Option<(i64, i64)> {
    let [a, b] = [a, b].map(|(low, high)| Interval { low, high });
    a.checked(operator, b).map(|it| (it.low, it.high))
}

impl Describer<'_> {
    pub(super) fn literal(&mut self, value: i32) -> Value {
        let sort = self.draft.sort();
        Value {
            part: self.draft.add(Part::Value(sort, value)),
            sort,
            interval: (value.into(), value.into()),
            known: Some(value),
        }
    }

    pub(super) fn result(&mut self, part: PartId, sort: Sort, interval: (i64, i64)) -> Value {
        Value {
            part,
            sort,
            interval,
            known: None,
        }
    }

    /// The result of a computation, which may be invalid if it has no bounds.
    pub(super) fn computed(&mut self, part: PartId, interval: Option<(i64, i64)>) -> Value {
        self.fault_unless(interval.is_some());
        let sort = self.draft.sort();
        self.draft.count(sort, Numeric::Computed);
        self.result(part, sort, interval.unwrap_or(ANY))
    }

    pub(super) fn number(&mut self, expr: &Expr, cause: Numeric) -> Value {
        let value = self.value(expr);
        self.draft.count(value.sort, cause);
        value
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        // What a cell of one value is called must not matter.
        if let Some(cell) = plain_cell(expr).filter(|&cell| cell < self.layout.processes)
            && let (low, high) = self.interval(cell)
            && low == high
        {
            return self.literal(low as i32);
        }
        // A call that gives an address has filled the cells there, so it must stay.
        let before = (self.risks, self.calls);
        let value = self.unfolded(expr);
        match value.interval {
            (low, high)
                if low == high && value.known.is_none() && before == (self.risks, self.calls) =>
            {
                self.literal(low as i32)
            }
            _ => value,
        }
    }

    fn unfolded(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Constant(value) => self.literal(*value),
            Expr::Load(place) => {
                let place = self.place(place, Usage::Cell);
                self.touch(place.reach, Touch::Read);
                let part = self.draft.node(Head::Load, &[place.part]);
                self.result(part, place.sort, place.interval)
            }
            Expr::Address(place) => {
                let place = self.place(place, Usage::Address);
                self.result(place.part, place.sort, place.interval)
            }
            Expr::At(..)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Unary(UnaryOp::Not, ..)
            | Expr::Quantified(Quantifier::Forall | Quantifier::Exists, ..) => self.boolean(expr),
            Expr::Binary(operator, ..) if is_comparison(*operator) => self.boolean(expr),
            Expr::Binary(BinaryOp::Add, ..) => self.sum(expr),
            Expr::Binary(operator, a, b, _) => self.arithmetic(*operator, a, b),
            Expr::Unary(operator, operand, _) => self.unary(*operator, operand),
            Expr::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise)
            }
            Expr::Sequence(parts) => self.sequence(parts),
            Expr::Quantified(Quantifier::Sum, cell, body, _) => self.sum_over(*cell, body),
            Expr::Call(function, arguments, _) => self.call(*function, arguments),
            Expr::Assign { .. } => self.assignment(expr, false),
            Expr::Copy { to, from, len } => self.runs(Head::Copy, to, from, *len),
            Expr::Equal(a, b, len) => self.runs(Head::EqualRuns, a, b, *len),
            Expr::SetClock {
                clock, from, value, ..
            } => self.set_clock(clock, from.as_ref(), value),
        }
    }

    fn unary(&mut self, operator: UnaryOp, operand: &Expr) -> Value {
        let operand = self.number(operand, Numeric::Computed);
        if let Some(value) = operand.known.and_then(|known| operator.apply(known)) {
            return self.literal(value);
        }
        let part = self.draft.node(Head::Unary(operator), &[operand.part]);
        let most = operand.magnitude();
        self.computed(part, (most <= ANY.1).then_some((-most, most)))
    }

    fn arithmetic(&mut self, operator: BinaryOp, a: &Expr, b: &Expr) -> Value {
        let [a, b] = [a, b].map(|operand| self.number(operand, Numeric::Computed));
        if let Some(value) = a.known.zip(b.known).and_then(|(a, b)| operator.apply(a, b)) {
            return self.literal(value);
        }
        let part = self.draft.node(Head::Binary(operator), &[a.part, b.part]);
        self.computed(part, bounds(operator, a.interval, b.interval))
    }

    /// A tree of additions, whose operands may come in any order if nothing can go wrong.
    fn sum(&mut self, expr: &Expr) -> Value {
        let (risks, mut waiting, mut operands) = (self.risks, vec![(expr, 0)], Vec::new());
        while let Some((expr, depth)) = waiting.pop() {
            match expr {
                Expr::Binary(BinaryOp::Add, a, b, _) => {
                    waiting.extend([(&**b, depth + 1), (&**a, depth + 1)]);
                }
                _ => operands.push((self.number(expr, Numeric::Computed), depth)),
            }
        }
        let total = |of: fn(&Value) -> i64| operands.iter().map(|it| of(&it.0)).sum::<i64>();
        let interval = (total(Value::magnitude) <= ANY.1)
            .then(|| (total(|it| it.interval.0), total(|it| it.interval.1)));
        let free = interval.is_some() && risks == self.risks;
        let mut parts = Vec::new();
        for (operand, depth) in operands {
            parts.push(operand.part);
            parts.extend((!free).then(|| self.draft.node(Head::Number(depth), &[])));
        }
        let part = self
            .draft
            .node(if free { Head::Sum } else { Head::OrderedSum }, &parts);
        self.computed(part, interval)
    }

    /// A cell that takes each value of its range.
    pub(super) fn binder(&mut self, cell: VariableId) -> PartId {
        let variable = &self.network.variables[cell.index()];
        self.draft.mention(cell.0, variable.min, variable.max);
        self.atom(cell.0)
    }

    fn sum_over(&mut self, cell: VariableId, body: &Expr) -> Value {
        let (risks, binder) = (self.risks, self.binder(cell));
        let body = self.number(body, Numeric::Computed);
        let variable = &self.network.variables[cell.index()];
        let count = (i64::from(variable.max) - i64::from(variable.min) + 1).max(0);
        let interval = (body.magnitude().saturating_mul(count) <= ANY.1)
            .then(|| (body.interval.0 * count, body.interval.1 * count));
        if interval.is_none() || risks != self.risks {
            self.draft.count(cell.0, Numeric::Iterated);
        }
        let part = self
            .draft
            .node(Head::Quantified(Quantifier::Sum), &[binder, body.part]);
        self.computed(part, interval)
    }

    fn conditional(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Value {
        let condition = self.test(condition, false);
        if let Some(known) = condition.known() {
            return self.value(if known { then } else { otherwise });
        }
        let condition = self.seal(condition);
        let [a, b] = [then, otherwise].map(|branch| self.value(branch));
        self.draft.unite(a.sort, b.sort);
        let part = self
            .draft
            .node(Head::Conditional, &[condition, a.part, b.part]);
        let interval = (
            a.interval.0.min(b.interval.0),
            a.interval.1.max(b.interval.1),
        );
        self.result(part, a.sort, interval)
    }

    fn sequence(&mut self, parts: &[Expr]) -> Value {
        let Some((last, before)) = parts.split_last() else {
            return self.literal(0);
        };
        let (before, last) = (self.effects(before), self.value(last));
        let part = self.draft.node(Head::List, &[before, last.part]);
        self.result(part, last.sort, last.interval)
    }

    /// An [`Expr::Assign`], whose value may be of no interest.
    pub(super) fn assignment(&mut self, expr: &Expr, discarded: bool) -> Value {
        let Expr::Assign {
            place,
            operator,
            value,
            postfix,
            ..
        } = expr
        else {
            return self.value(expr);
        };
        let (mut operator, mut value) = (*operator, &**value);
        // `n = n + 1` is `n += 1`.
        if let Expr::Binary(inner @ (BinaryOp::Add | BinaryOp::Subtract), a, b, _) = value
            && operator.is_none()
            && matches!(**b, Expr::Constant(_))
            && fixed_address(place).is_some_and(|cell| plain_cell(a) == Some(cell))
        {
            (operator, value) = (Some(*inner), b);
        }
        let (place, value) = (self.place(place, Usage::Cell), self.value(value));
        let (mut stored, (low, high)) = (Some(value.interval), value.interval);
        if let Some(operator) = operator {
            self.draft.count(place.sort, Numeric::Computed);
            self.draft.count(value.sort, Numeric::Computed);
            stored = bounds(operator, place.interval, value.interval);
        } else {
            self.draft.unite(place.sort, value.sort);
        }
        let fits = matches!((&place.reach, stored), (&Reach::Atom(cell), Some((low, high))) if {
            let variable = &self.network.variables[cell as usize];
            i64::from(variable.min) <= low && high <= variable.max.into()
        });
        self.fault_unless(fits);
        let touch = match (operator, value.known) {
            (None, Some(known)) if discarded => Touch::Set(known),
            (Some(operator @ (BinaryOp::Add | BinaryOp::Subtract)), _)
                if discarded && stored.is_some() && (low >= 0 || high <= 0) =>
            {
                Touch::Shift((low >= 0) == (operator == BinaryOp::Add))
            }
            _ => Touch::Write,
        };
        self.touch(place.reach, touch);
        let part = self
            .draft
            .node(Head::Assign(operator, *postfix), &[place.part, value.part]);
        self.result(part, place.sort, place.interval)
    }

    /// Copies or compares two runs of cells. Their positions are names too.
    fn runs(&mut self, head: Head, a: &Place, b: &Place, len: u32) -> Value {
        let [a, b] = [a, b].map(|place| self.place(place, Usage::Run(len)));
        if let (&Reach::Table(a, _), &Reach::Table(b, _)) = (&a.reach, &b.reach) {
            let sorts = |table: usize| {
                let table = &self.tables[table];
                table.indices.last().into_iter().chain(&table.elements)
            };
            for (&a, &b) in sorts(a).zip(sorts(b)) {
                self.draft.unite(a, b);
            }
        }
        let copies = head == Head::Copy;
        self.touch(a.reach, if copies { Touch::Write } else { Touch::Read });
        self.touch(b.reach, Touch::Read);
        self.fault_unless(!copies);
        let part = self.draft.node(head, &[a.part, b.part]);
        self.computed(part, Some((0, 1)))
    }

    fn set_clock(&mut self, clock: &Place, from: Option<&Place>, value: &Expr) -> Value {
        let clock = self.place(clock, Usage::Clock);
        let from = from.map(|from| self.place(from, Usage::Clock));
        let value = self.number(value, Numeric::Timed);
        let mut parts = vec![clock.part, value.part];
        let known = value.known.filter(|_| from.is_none());
        self.touch(clock.reach, known.map_or(Touch::Write, Touch::Set));
        if let Some(from) = from {
            parts.push(from.part);
            self.touch(from.reach, Touch::Read);
        }
        self.fault_unless(known == Some(0));
        let part = self.draft.node(Head::SetClock, &parts);
        self.computed(part, Some((0, 0)))
    }
}
