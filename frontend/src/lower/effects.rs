//! Keeps track of side effects: forbids them, or keeps them where a value is dropped.

use tazo_checker::network::{Expr, Formula, Place};

use super::reach::Effects;
use super::terms::{conditional, fixed_address, sequence};
use super::types::Sort;
use super::value::{ClockSum, Value};
use super::{Lowerer, TEMPORARY};
use crate::input::error::Result;

impl Lowerer {
    /// Lowers something and gives its effects, which do not count as those of what surrounds it.
    pub(super) fn apart<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Effects)> {
        let outer = std::mem::take(&mut self.here.effects);
        let result = lower(self);
        let inner = std::mem::replace(&mut self.here.effects, outer);
        Ok((result?, inner))
    }

    /// Lowers something that may have no side effects; `what` names it.
    pub(super) fn pure<T>(
        &mut self,
        what: &str,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (result, effects) = self.apart(lower)?;
        if let Some(site) = effects.first_write {
            return Err(self.blame(
                site,
                &format!("has a side effect, which {what} may not have"),
            ));
        }
        self.here.effects.reads.join(effects.reads);
        Ok(result)
    }

    /// What has to be evaluated of a value that nothing uses.
    pub(super) fn side_effects(&self, value: Value) -> Vec<Expr> {
        let parts = match value {
            Value::Void(effects) => return effects,
            Value::Opaque(opaque) => return opaque.effects,
            Value::Integer(expr, _) => vec![expr],
            Value::Object(object) => object.addresses().collect(),
            Value::Clocks(sum) => {
                let clocks = sum.plus.into_iter().chain(sum.minus).map(Expr::Address);
                clocks.chain(sum.offset).collect()
            }
            Value::Choice(choice) => {
                let (condition, a, b) = *choice;
                let [a, b] = [a, b].map(|side| sequence(self.side_effects(side)));
                vec![conditional(condition, a, b)]
            }
            Value::Formula(formula) => return self.formula_effects(formula),
            Value::Rate(_) => Vec::new(),
        };
        parts
            .into_iter()
            .filter(|part| self.has_effects(part))
            .collect()
    }

    fn formula_effects(&self, formula: Formula) -> Vec<Expr> {
        match formula {
            Formula::Test(expr) => self.side_effects(Value::Integer(expr, Sort::Boolean)),
            Formula::Clock(constraint) => self.side_effects(Value::Clocks(Box::new(ClockSum {
                plus: Some(constraint.clock),
                minus: constraint.minus,
                offset: Some(constraint.bound),
            }))),
            Formula::Not(inner) => self.formula_effects(*inner),
            Formula::And(parts) | Formula::Or(parts) => parts
                .into_iter()
                .flat_map(|part| self.formula_effects(part))
                .collect(),
            Formula::Rate(_) | Formula::Deadlock => Vec::new(),
        }
    }

    /// Whether evaluating an expression may write anything that the model names.
    pub(super) fn has_effects(&self, expr: &Expr) -> bool {
        let is_named = |place: &Place| {
            fixed_address(place)
                .is_none_or(|at| !self.network.variables[at].name.contains(TEMPORARY))
        };
        let writes = match expr {
            Expr::Quantified(..) => return false,
            Expr::SetClock { .. } => true,
            Expr::Assign { place, .. } | Expr::Copy { to: place, .. } => is_named(place),
            Expr::Call(function, ..) => self.writers[function.index()],
            _ => false,
        };
        writes || expr.children().any(|child| self.has_effects(child))
    }
}
