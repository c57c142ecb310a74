//! The locations and edges of one process.

use tazo_checker::network::{self, Edge, Expr, Formula, Location, Site};

use super::operators::Accumulator;
use super::types::{CHANNELS, Kind};
use super::value::Value;
use super::{Lowerer, Usage};
use crate::input::error::{Cause, Result};
use crate::input::limits;
use crate::syntax::template::{self, Label, Synchronisation, Template, Transition};
use crate::syntax::tree::{self, Operator, Statement};

/// What a location or an edge counts for in the limit on terms, given its size in memory.
const WEIGHT: usize = 2;

impl Lowerer {
    pub(super) fn location(&mut self, location: &template::Location) -> Result<Location> {
        let name = self.name(location.name).to_owned();
        self.spend_on_name(&name, location.site)?;
        self.spend(WEIGHT, location.site)?;
        self.check_only(&location.rate)?;
        Ok(Location {
            name,
            urgency: location.urgency,
            invariant: self.conjunction(&location.invariant, Usage::Invariant)?,
        })
    }

    /// Checks expressions that only simulation evaluates.
    fn check_only<'e>(&mut self, exprs: impl IntoIterator<Item = &'e tree::Expr>) -> Result<()> {
        let savepoint = self.savepoint();
        for expr in exprs {
            let value = self.dead_if(true, |this| this.value(expr))?;
            self.check_real(&value, expr.site)?;
        }
        self.roll_back(savepoint);
        Ok(())
    }

    /// Lowers a label that may have no side effects; `what` names it.
    fn pure_label(&mut self, expr: &tree::Expr, usage: Usage, what: &str) -> Result<Value> {
        self.here.usage = usage;
        let value = self.pure(what, |this| this.value(expr));
        self.here.usage = Usage::Code;
        value
    }

    fn conjunction(&mut self, labels: &[Label<tree::Expr>], usage: Usage) -> Result<Formula> {
        let Some(first) = labels.first() else {
            return Ok(Formula::default());
        };
        let what = if usage == Usage::Guard {
            "a guard"
        } else {
            "an invariant"
        };
        let mut all = Accumulator::new(Value::truth(true), first.site);
        for label in labels {
            let value = self.pure_label(&label.value, usage, what)?;
            if matches!(&value, Value::Formula(formula) if !formula.is_convex()) {
                let message = format!(
                    "{what} must be a conjunction of clock constraints: it cannot have `||` \
                     between two of them, or `!=` on a clock"
                );
                return Err(Cause::Type.at(label.site, message));
            }
            self.accumulate(&mut all, Operator::And, value, (label.site, label.site))?;
        }
        match all.finish() {
            always if always.known() == Some(true) => Ok(Formula::default()),
            value => self.formula(value, first.site).map(without_repetitions),
        }
    }

    pub(super) fn edge(&mut self, template: &Template, syntax: &template::Edge) -> Result<Edge> {
        let mut edge = Edge {
            source: syntax.source,
            target: syntax.target,
            ..Edge::default()
        };
        let (mut instances, mut site) = (1_usize, Site::default());
        for transition in template.path(syntax) {
            site = transition
                .select
                .as_ref()
                .map_or(transition.site, |select| select.site);
            self.spend(WEIGHT, site)?;
            self.in_frame(|this| {
                for binding in transition.select.iter().flat_map(|select| &select.value) {
                    let domain = this.domain(&binding.domain)?;
                    instances = instances.saturating_mul(domain.count());
                    edge.select.push(this.bind_cell(binding.name, domain)?);
                }
                this.labels(transition, &mut edge)
            })?;
        }
        self.edge_instances = self.edge_instances.saturating_add(instances);
        limits::EDGE_INSTANCES.check(self.edge_instances, site)?;
        edge.update.shrink_to_fit();
        Ok(edge)
    }

    /// Only the first transition of an edge can have a guard or a synchronisation.
    fn labels(&mut self, transition: &Transition, edge: &mut Edge) -> Result<()> {
        if !transition.guard.is_empty() {
            edge.guard = self.conjunction(&transition.guard, Usage::Guard)?;
        }
        if let Some(label) = &transition.synchronisation {
            edge.synchronisation = self.synchronisation(&label.value, transition, &edge.guard)?;
        }
        let never = edge.guard == Formula::Test(Expr::Constant(0));
        for update in &transition.update {
            edge.update
                .extend(self.dead_if(never, |this| this.edge_update(update))?);
        }
        self.check_only(&transition.weight)
    }

    fn synchronisation(
        &mut self,
        syntax: &Synchronisation,
        transition: &Transition,
        guard: &Formula,
    ) -> Result<network::Synchronisation> {
        let (expr, direction): (_, fn(_) -> _) = match syntax {
            Synchronisation::Send(channel) => (channel, network::Synchronisation::Send),
            Synchronisation::Receive(channel) => (channel, network::Synchronisation::Receive),
            &Synchronisation::Event(event) => return Ok(network::Synchronisation::Event(event)),
            Synchronisation::Unshared => return Ok(network::Synchronisation::Internal),
        };
        let mut value = self.pure_label(expr, Usage::Guard, "a synchronisation")?;
        if let Value::Object(channel) = &mut value
            && let Kind::Channel(kind) = channel.ty.kind
            && let Some(place) = channel.take(CHANNELS)
        {
            if kind.urgent && guard.is_timed() {
                let name = self.quote(expr.site);
                let message =
                    format!("an edge on the urgent channel {name} cannot have a clock guard");
                return Err(Cause::Type.at(transition.guard[0].site, message));
            }
            return Ok(direction(place));
        }
        Err(self.mismatch(&value, "a channel", expr.site))
    }

    /// An update with control flow, which TChecker allows, becomes a call.
    fn edge_update(&mut self, update: &Label<Vec<Statement>>) -> Result<Vec<Expr>> {
        let plain = update.value.iter().map(|statement| match statement {
            Statement::Evaluate(expr) => Some(expr),
            _ => None,
        });
        if plain.clone().all(|expr| expr.is_some()) {
            return self.effects(plain.flatten());
        }
        self.procedure("(update)", &update.value, update.site)
            .map(Vec::from_iter)
    }
}

/// `forall (i : T) a && forall (j : T) b` unrolls to all of `b` for each `i`. Once is enough.
fn without_repetitions(formula: Formula) -> Formula {
    let Formula::And(parts) = formula else {
        return formula;
    };
    let mut seen = hashbrown::HashSet::new();
    let is_new: Vec<_> = parts.iter().map(|part| seen.insert(part)).collect();
    drop(seen);
    Formula::And(
        parts
            .into_iter()
            .zip(is_new)
            .filter_map(|(part, is_new)| is_new.then_some(part))
            .collect(),
    )
}
