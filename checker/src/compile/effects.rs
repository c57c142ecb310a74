//! Which clocks an update sets.

use super::fold::fixed_address;
use super::ranges::{Ranges, Span};
use crate::limits::checkpoint;
use crate::network::{Base, Expr, Place, Statement};
use crate::zone::Axis;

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
    /// The clocks that it always sets.
    pub kills: Vec<Axis>,
    pub assignments: Vec<Assignment>,
}

/// Collects the [`Effects`] of folded code.
pub(super) struct Collector<'r, 'a> {
    pub ranges: &'r mut Ranges<'a>,
    /// Those of the functions that it may call.
    pub functions: &'r [Effects],
    pub effects: Effects,
}

impl Collector<'_, '_> {
    /// `certain` says whether the statements are sure to start. Gives whether they are sure to
    /// run to their end.
    pub fn statements(&mut self, statements: &[Statement], mut certain: bool) -> bool {
        let mut completes = true;
        for statement in statements {
            completes &= match statement {
                Statement::Evaluate(expr) | Statement::Assert(expr, _) => {
                    self.expr(expr, certain);
                    true
                }
                Statement::If(condition, then, otherwise) => {
                    self.expr(condition, certain);
                    self.statements(then, false) & self.statements(otherwise, false)
                }
                Statement::Loop {
                    condition,
                    body,
                    step,
                    ..
                } => {
                    step.iter()
                        .chain([condition])
                        .for_each(|expr| self.expr(expr, false));
                    self.statements(body, false)
                }
                Statement::ForEach(_, body) => self.statements(body, false),
                Statement::Return(value, _) => {
                    value.iter().for_each(|value| self.expr(value, certain));
                    false
                }
                Statement::Break | Statement::Continue => false,
            };
            certain &= completes;
        }
        completes
    }

    fn place(&mut self, place: &Place) {
        if let Base::Computed(base) = &place.base {
            self.expr(base, false);
        }
        place
            .indices
            .iter()
            .for_each(|index| self.expr(&index.value, false));
    }

    fn add(&mut self, assignment: Assignment) {
        checkpoint();
        if !self.effects.assignments.contains(&assignment) {
            self.effects.assignments.push(assignment);
        }
    }

    fn kill(&mut self, axis: Axis) {
        if !self.effects.kills.contains(&axis) {
            self.effects.kills.push(axis);
        }
    }

    pub fn expr(&mut self, expr: &Expr, certain: bool) {
        match expr {
            Expr::Constant(_) | Expr::At(..) => {}
            Expr::Load(place) | Expr::Address(place) => self.place(place),
            Expr::Unary(_, a, _) | Expr::Quantified(_, _, a, _) => self.expr(a, false),
            Expr::Binary(_, a, b, _) => {
                [a, b].into_iter().for_each(|part| self.expr(part, certain))
            }
            Expr::And(parts) | Expr::Or(parts) => {
                parts.iter().for_each(|part| self.expr(part, false))
            }
            Expr::Conditional(a, b, c) => [a, b, c]
                .into_iter()
                .for_each(|part| self.expr(part, false)),
            Expr::Sequence(parts) => parts.iter().for_each(|part| self.expr(part, certain)),
            Expr::Call(function, arguments, _) => {
                arguments
                    .iter()
                    .for_each(|argument| self.expr(argument, certain));
                let callee = &self.functions[function.index()];
                callee
                    .assignments
                    .iter()
                    .for_each(|&assignment| self.add(assignment));
                callee
                    .kills
                    .iter()
                    .filter(|_| certain)
                    .for_each(|&axis| self.kill(axis));
            }
            Expr::Assign { place, value, .. } => {
                self.place(place);
                self.expr(value, certain);
            }
            Expr::Copy { to: a, from: b, .. } | Expr::Equal(a, b, _) => {
                self.place(a);
                self.place(b);
            }
            Expr::SetClock {
                clock, from, value, ..
            } => {
                from.iter()
                    .chain([clock])
                    .for_each(|place| self.place(place));
                self.expr(value, certain);
                let assignment = Assignment {
                    clock: self.ranges.span(clock),
                    from: from.as_ref().map(|from| self.ranges.span(from)),
                    largest: self.ranges.value(value).high,
                };
                self.add(assignment);
                if let Some(address) = fixed_address(clock).filter(|_| certain) {
                    self.kill(Axis(address.saturating_add(1)));
                }
            }
        }
    }
}
