//! The code for control flow.

use super::Emitter;
use crate::network::{Expr, Site, Statement};
use crate::symbolic::compile::code::{Label, Op};

/// The jumps that leave one loop, and those that start its next iteration.
#[derive(Default)]
pub(super) struct Exits {
    breaks: Vec<Label>,
    continues: Vec<Label>,
}

impl Emitter<'_> {
    pub(super) fn leave(&mut self, value: Option<&Expr>, site: Site) {
        let function = self.function.index();
        let result = self.program.network.functions[function].result;
        let value = match (value.map(|value| self.value(value)), result) {
            (Some(value), Some(_)) => value,
            (None, Some(_)) => {
                self.push(Op::FallOff, site);
                return;
            }
            (_, None) => self.literal(0),
        };
        let (min, max) = result.unwrap_or_default();
        self.push(
            Op::Return {
                value,
                min,
                max,
                function: function as u32,
            },
            site,
        );
    }

    /// Emits a loop's body, and gives the jumps that leave it.
    fn loop_body(&mut self, body: &[Statement]) -> Vec<Label> {
        self.loops.push(Exits::default());
        self.statements(body);
        let exits = self.loops.pop().unwrap_or_default();
        self.land(exits.continues);
        exits.breaks
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            let (in_use, mut jumps) = (self.in_use, Vec::new());
            match statement {
                Statement::Evaluate(expr) => self.effect(expr),
                Statement::If(condition, then, otherwise) => {
                    self.branch(condition, false, &mut jumps);
                    self.statements(then);
                    if !otherwise.is_empty() {
                        let past = self.jump();
                        self.land(std::mem::replace(&mut jumps, vec![past]));
                        self.statements(otherwise);
                    }
                }
                Statement::Loop {
                    condition,
                    body_first,
                    body,
                    step,
                    site,
                } => {
                    if !body_first {
                        self.branch(condition, false, &mut jumps);
                    }
                    let (top, mut again) = (self.push(Op::Tick, *site), Vec::new());
                    jumps.extend(self.loop_body(body));
                    step.iter().for_each(|step| self.effect(step));
                    self.branch(condition, true, &mut again);
                    self.patch(again, top);
                }
                Statement::ForEach(cell, body) => {
                    self.for_each(*cell, Site::default(), |this| jumps = this.loop_body(body));
                }
                Statement::Break | Statement::Continue => {
                    let jump = self.jump();
                    let exits = self.loops.last_mut().expect("the network was validated");
                    match statement {
                        Statement::Break => exits.breaks.push(jump),
                        _ => exits.continues.push(jump),
                    }
                }
                Statement::Return(value, site) => self.leave(value.as_ref(), *site),
                Statement::Assert(expr, site) => {
                    self.branch(expr, true, &mut jumps);
                    self.push(Op::FailAssertion, *site);
                }
            }
            self.land(jumps);
            self.in_use = in_use;
        }
    }
}
