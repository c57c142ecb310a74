//! Guards, invariants, state formulas and integer tests, with negations pushed inwards.

use super::Describer;
use super::draft::{Numeric, PartId};
use super::expressions::{Value, is_comparison};
use super::places::Usage;
use crate::network::{
    BinaryOp, ClockConstraint, Expr, Formula, MAX_CLOCK_CONSTANT, Quantifier, Relation, UnaryOp,
};
use crate::reductions::symmetry::terms::Head;

/// A conjunction or a disjunction. Each part is marked with whether it is safe: it can neither be
/// invalid nor write.
pub(super) struct Truth {
    conjunction: bool,
    parts: Vec<(PartId, bool)>,
}

impl Truth {
    fn constant(value: bool) -> Self {
        Self {
            conjunction: value,
            parts: Vec::new(),
        }
    }

    pub fn known(&self) -> Option<bool> {
        self.parts.is_empty().then_some(self.conjunction)
    }

    fn is_safe(&self) -> bool {
        self.parts.iter().all(|part| part.1)
    }
}

impl Describer<'_> {
    /// Safe operands that follow each other may be evaluated in any order.
    pub(super) fn seal(&mut self, truth: Truth) -> PartId {
        let mut runs = Vec::new();
        for run in truth.parts.chunk_by(|a, b| a.1 && b.1) {
            let parts: Vec<_> = run.iter().map(|part| part.0).collect();
            runs.push(match parts[..] {
                [only] => only,
                _ => self.draft.node(Head::Junction(truth.conjunction), &parts),
            });
        }
        match runs[..] {
            [only] => only,
            _ => self.draft.node(Head::Chain(truth.conjunction), &runs),
        }
    }

    fn junction<P>(
        &mut self,
        conjunction: bool,
        parts: &[P],
        describe: impl Fn(&mut Self, &P) -> Truth,
    ) -> Truth {
        let mut whole = Truth::constant(conjunction);
        for part in parts {
            let part = describe(self, part);
            if part.parts.len() == 1 || part.conjunction == conjunction {
                whole.parts.extend(part.parts);
            } else if part.known().is_some() && whole.is_safe() {
                return part;
            } else {
                let safe = part.is_safe();
                whole.parts.push((self.seal(part), safe));
            }
        }
        whole
    }

    /// A test that was described since the count of risks was this.
    fn leaf(&mut self, mut part: PartId, negated: bool, risks: u32) -> Truth {
        if negated {
            part = self.draft.node(Head::Not, &[part]);
        }
        Truth {
            conjunction: true,
            parts: vec![(part, risks == self.risks)],
        }
    }

    pub(super) fn condition(&mut self, formula: &Formula) -> PartId {
        let truth = self.formula(formula, false);
        self.seal(truth)
    }

    pub(super) fn decision(&mut self, expr: &Expr) -> PartId {
        let truth = self.test(expr, false);
        self.seal(truth)
    }

    /// A test as 0 or 1.
    pub(super) fn boolean(&mut self, expr: &Expr) -> Value {
        let truth = self.test(expr, false);
        if let Some(known) = truth.known() {
            return self.literal(known.into());
        }
        let part = self.seal(truth);
        self.computed(part, Some((0, 1)))
    }

    fn formula(&mut self, formula: &Formula, negated: bool) -> Truth {
        let risks = self.risks;
        let timed = matches!(
            formula,
            Formula::And(_) | Formula::Clock(_) | Formula::Rate(_)
        );
        self.refusals += u32::from(!timed);
        let part = match formula {
            Formula::Test(expr) => return self.test(expr, negated),
            Formula::Not(inner) => return self.formula(inner, !negated),
            Formula::And(parts) | Formula::Or(parts) => {
                let conjunction = matches!(formula, Formula::And(_)) != negated;
                return self.junction(conjunction, parts, |this, part| this.formula(part, negated));
            }
            Formula::Clock(constraint) => self.clock_constraint(constraint),
            Formula::Rate(rate) => {
                let clock = self.place(&rate.0, Usage::Clock);
                let value = self.number(&rate.1, Numeric::Timed);
                self.fault_unless(value.lies_in(0, 1));
                self.draft.node(Head::Rate, &[clock.part, value.part])
            }
            Formula::Deadlock => self.draft.node(Head::Deadlock, &[]),
        };
        self.leaf(part, negated, risks)
    }

    fn clock_constraint(&mut self, constraint: &ClockConstraint) -> PartId {
        let mut parts = Vec::new();
        for place in [&constraint.clock].into_iter().chain(&constraint.minus) {
            parts.push(self.place(place, Usage::Clock).part);
        }
        let bound = self.number(&constraint.bound, Numeric::Timed);
        self.fault_unless(bound.lies_in(-MAX_CLOCK_CONSTANT, MAX_CLOCK_CONSTANT));
        let satisfiable = match constraint.relation {
            Relation::Less => bound.interval.0 > 0,
            Relation::LessEqual | Relation::Equal => bound.interval.0 >= 0,
            Relation::GreaterEqual | Relation::Greater => true,
        };
        self.refusals += u32::from(!satisfiable || constraint.minus.is_some());
        parts.push(bound.part);
        self.draft.node(Head::Clock(constraint.relation), &parts)
    }

    pub(super) fn test(&mut self, expr: &Expr, negated: bool) -> Truth {
        let risks = self.risks;
        let part = match expr {
            Expr::Unary(UnaryOp::Not, inner, _) => return self.test(inner, !negated),
            Expr::And(parts) | Expr::Or(parts) => {
                let conjunction = matches!(expr, Expr::And(_)) != negated;
                return self.junction(conjunction, parts, |this, part| this.test(part, negated));
            }
            Expr::At(process, location) => {
                let process = self.atom(self.layout.process(process.0));
                self.draft.node(Head::At(location.0), &[process])
            }
            Expr::Quantified(quantifier, cell, body, _) if *quantifier != Quantifier::Sum => {
                let parts = [self.binder(*cell), self.decision(body)];
                if risks != self.risks {
                    self.draft.count(cell.0, Numeric::Iterated);
                }
                self.draft.node(Head::Quantified(*quantifier), &parts)
            }
            Expr::Binary(operator, a, b, _) if is_comparison(*operator) => {
                return self.comparison(*operator, a, b, negated);
            }
            _ => return self.comparison(BinaryOp::NotEqual, expr, &Expr::Constant(0), negated),
        };
        self.leaf(part, negated, risks)
    }

    fn comparison(&mut self, operator: BinaryOp, a: &Expr, b: &Expr, negated: bool) -> Truth {
        let risks = self.risks;
        let [a, b] = [a, b].map(|operand| self.value(operand));
        if let Some(value) = a.known.zip(b.known).and_then(|(a, b)| operator.apply(a, b)) {
            return Truth::constant((value != 0) != negated);
        }
        self.draft.unite(a.sort, b.sort);
        let head = match operator {
            BinaryOp::Equal | BinaryOp::NotEqual if risks == self.risks => Head::Same,
            BinaryOp::Equal | BinaryOp::NotEqual => Head::Binary(BinaryOp::Equal),
            _ => {
                self.draft.count(a.sort, Numeric::Ordered);
                Head::Binary(operator)
            }
        };
        let part = self.draft.node(head, &[a.part, b.part]);
        self.leaf(part, negated != (operator == BinaryOp::NotEqual), risks)
    }
}
