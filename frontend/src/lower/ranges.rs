//! Bounds on the value of an expression, from the declared ranges of what it reads.

use tazo_checker::network::{Base, Expr, Place, Quantifier};

use super::Lowerer;
use super::types::ANY_INTEGER;

/// The least and the greatest of some values, or any integer if one does not fit 32 bits.
fn hull<const N: usize>(values: [i64; N]) -> (i32, i32) {
    let narrow = |value: Option<i64>| i32::try_from(value?).ok();
    let (min, max) = (values.into_iter().min(), values.into_iter().max());
    narrow(min).zip(narrow(max)).unwrap_or(ANY_INTEGER)
}

impl Lowerer {
    /// A range that holds every value that an expression can have.
    pub(super) fn range_of(&self, expr: &Expr) -> (i32, i32) {
        let wide = |expr| {
            let (min, max) = self.range_of(expr);
            (i64::from(min), i64::from(max))
        };
        match expr {
            &Expr::Constant(value) => (value, value),
            Expr::Load(place) | Expr::Assign { place, .. } => self.declared_range(place),
            Expr::Unary(operator, operand, _) => operator.range(self.range_of(operand)),
            Expr::Binary(operator, a, b, _) => operator.range(self.range_of(a), self.range_of(b)),
            Expr::Conditional(_, then, otherwise) => {
                let ((a, b), (c, d)) = (wide(then), wide(otherwise));
                hull([a, b, c, d])
            }
            Expr::Sequence(parts) => parts.last().map_or((0, 0), |last| self.range_of(last)),
            Expr::Quantified(Quantifier::Sum, cell, body, _) => {
                let (cell, (min, max)) = (&self.network.variables[cell.index()], wide(body));
                let count = i64::from(cell.max.abs_diff(cell.min)) + 1;
                hull([min.saturating_mul(count), max.saturating_mul(count)])
            }
            Expr::Call(function, ..) => {
                (self.network.functions[function.index()].result).unwrap_or((0, 0))
            }
            Expr::At(..) | Expr::And(_) | Expr::Or(_) | Expr::Equal(..) | Expr::Quantified(..) => {
                (0, 1)
            }
            Expr::Address(_) | Expr::Copy { .. } | Expr::SetClock { .. } => ANY_INTEGER,
        }
    }

    /// The elements of an array share their range, but a reference can be to any integer.
    fn declared_range(&self, place: &Place) -> (i32, i32) {
        let Base::Fixed(base) = place.base else {
            return ANY_INTEGER;
        };
        let cell = &self.network.variables[(base + place.offset) as usize];
        (cell.min, cell.max)
    }
}
