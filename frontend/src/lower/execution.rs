//! Running a function that computes with doubles, while the model is read.
//!
//! Its body is lowered again with known arguments. Its variables are constant cells that an
//! assignment overwrites at once, so every expression folds and every branch is decided.

use std::sync::Arc;

use tazo_checker::network::{Site, Storage};

use super::assignments::Want;
use super::object::Object;
use super::operators::Operands;
use super::postfix::Call;
use super::reach::Reach;
use super::scope::{Frame, Symbol};
use super::signature::Parameter;
use super::types::{INTEGERS, Kind, Sort, Type};
use super::value::Value;
use super::{Here, Lowerer, TEMPORARY};
use crate::input::error::{Cause, Result};
use crate::syntax::tree::{self, Assignment, Statement};

/// A function that neither reads nor writes the state.
#[derive(Debug)]
pub(super) struct Definition {
    pub syntax: Arc<tree::Function>,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// The meanings of the names that it uses without declaring them.
    pub captured: Frame,
}

/// How a statement ends.
enum Completion {
    Next,
    Break,
    Continue,
    Return(Option<(Value, Site)>),
}

impl Call {
    /// `None` if an array or a record among the arguments is not constant.
    pub fn new(definition: usize, arguments: &[Value]) -> Option<Self> {
        let aggregates = arguments.iter().map(|argument| match argument {
            Value::Object(object) => (object.reach == Reach::default() && object.is_fixed())
                .then(|| Some([object.places[INTEGERS].clone(), object.reals.clone()])),
            _ => Some(None),
        });
        Some(Self {
            definition,
            aggregates: aggregates.collect::<Option<_>>()?,
        })
    }
}

impl Lowerer {
    /// Whether what is lowered now is also run.
    pub(super) fn is_running(&self) -> bool {
        self.here.running && !self.here.dead
    }

    /// The scalar result of a call, given its scalar arguments.
    pub(super) fn compute_call(&mut self, call: &Call, scalars: &[f64], site: Site) -> Result<f64> {
        let definition = self.definitions[call.definition].clone();
        let mut scalars = scalars.iter().copied();
        let parameters = definition.parameters.iter().zip(&call.aggregates);
        let arguments =
            parameters.map(
                |(parameter, aggregate)| match (aggregate, &parameter.ty.kind) {
                    (Some([integers, reals]), _) => Value::from(Object {
                        ty: parameter.ty.clone(),
                        places: [integers.clone(), None, None],
                        reals: reals.clone(),
                        reach: Reach::default(),
                        writable: false,
                    }),
                    (_, Kind::Integer(domain)) => {
                        let sort = Some(domain.sort).filter(|sort| !sort.is_numeric());
                        let value = scalars.next().unwrap_or_default();
                        Value::constant(value as i32, sort.unwrap_or(Sort::Number))
                    }
                    _ => self.real(scalars.next(), site),
                },
            );
        match self.run(call.definition, arguments.collect(), site)? {
            Value::Integer(expr, _) => self.evaluate(&expr).map(f64::from),
            other => other.real_constant().ok_or_else(|| self.floating(site)),
        }
    }

    /// Runs one of [`Lowerer::definitions`] on known arguments.
    pub(super) fn run(&mut self, index: usize, arguments: Vec<Value>, site: Site) -> Result<Value> {
        let definition = self.definitions[index].clone();
        let savepoint = self.savepoint();
        let inside = Here {
            running: true,
            depth: self.here.depth,
            ..Here::default()
        };
        let outside = std::mem::replace(&mut self.here, inside);
        let frames = vec![definition.captured.clone(), Frame::new()];
        let frames = std::mem::replace(&mut self.scope.frames, frames);
        let horizon = self.scope.horizon.replace(0);
        let result = self.run_call(&definition, arguments, site);
        (self.here, self.scope.frames, self.scope.horizon) = (outside, frames, horizon);
        if !matches!(result, Ok(Value::Object(_))) {
            self.roll_back(savepoint);
        }
        result
    }

    /// Leaves behind no cells but those of the result.
    fn run_call(
        &mut self,
        definition: &Definition,
        arguments: Vec<Value>,
        site: Site,
    ) -> Result<Value> {
        let mut result = self.allocate(TEMPORARY, &definition.result, Storage::Constant, site)?;
        let savepoint = self.savepoint();
        self.run_body(definition, arguments, &result, site)?;
        self.roll_back(savepoint);
        result.writable = false;
        Ok(match result.ty.kind {
            Kind::Void => Value::Void(Vec::new()),
            _ => self.load(result.into(), site),
        })
    }

    fn run_body(
        &mut self,
        definition: &Definition,
        arguments: Vec<Value>,
        result: &Object,
        site: Site,
    ) -> Result<()> {
        for (parameter, argument) in definition.parameters.iter().zip(arguments) {
            let symbol = match argument {
                Value::Object(object) if !object.is_fixed() => return Err(self.outside(site)),
                Value::Object(object) if parameter.by_reference => Symbol::Object(object),
                value => self.initialised(parameter.name, &parameter.ty, value, site)?,
            };
            self.declare(parameter.name, symbol)?;
        }
        match (
            self.run_block(&definition.syntax.body, site)?,
            &result.ty.kind,
        ) {
            (_, Kind::Void) => Ok(()),
            (Completion::Return(Some((value, from))), _) => self.start_with(result, value, from),
            _ => Err(self.complain(Cause::Value, site, "ends without returning a value")),
        }
    }

    fn run_block(&mut self, statements: &[Statement], site: Site) -> Result<Completion> {
        self.deeper(1, site, |this| {
            this.in_frame(|this| {
                for statement in statements {
                    match this.run_statement(statement, site)? {
                        Completion::Next => {}
                        jump => return Ok(jump),
                    }
                }
                Ok(Completion::Next)
            })
        })
    }

    fn run_statement(&mut self, statement: &Statement, site: Site) -> Result<Completion> {
        match statement {
            Statement::Declare(declaration) => _ = self.declaration(declaration)?,
            Statement::Evaluate(expr) => _ = self.effects([expr])?,
            Statement::Block(inner) => return self.run_block(inner, site),
            Statement::If(condition, then, otherwise) => {
                let holds = self.holds(condition)?;
                return self.run_block(if holds { then } else { otherwise }, site);
            }
            Statement::Loop(looped) => {
                self.effects(&looped.start)?;
                let mut untested = looped.body_first;
                while std::mem::take(&mut untested) || self.holds(&looped.condition)? {
                    if let Some(exit) = self.run_iteration(&looped.body, looped.site)? {
                        return Ok(exit);
                    }
                    self.effects(&looped.step)?;
                }
            }
            Statement::ForEach(binding, body) => {
                let domain = self.domain(&binding.domain)?;
                for value in domain.min..=domain.max {
                    let exit = self.in_frame(|this| {
                        this.declare(binding.name, Symbol::Constant(value, domain.sort))?;
                        this.run_iteration(body, binding.name.site)
                    })?;
                    if let Some(exit) = exit {
                        return Ok(exit);
                    }
                }
            }
            Statement::Break(_) => return Ok(Completion::Break),
            Statement::Continue(_) => return Ok(Completion::Continue),
            Statement::Return(expr, _) => {
                let value = expr.as_ref().map(|expr| Ok((self.value(expr)?, expr.site)));
                return value.transpose().map(Completion::Return);
            }
            Statement::Assert(expr) => {
                if !self.holds(std::slice::from_ref(expr))? {
                    return Err(self.complain(Cause::Value, expr.site, "is asserted, but false"));
                }
            }
        }
        Ok(Completion::Next)
    }

    /// Runs the body of a loop once. Gives how the loop ends, if it does.
    fn run_iteration(&mut self, body: &[Statement], site: Site) -> Result<Option<Completion>> {
        let savepoint = self.savepoint();
        let exit = match self.run_block(body, site)? {
            Completion::Next | Completion::Continue => None,
            Completion::Break => Some(Completion::Next),
            // What is returned may lie in the cells of this iteration.
            returned => return Ok(Some(returned)),
        };
        self.roll_back(savepoint);
        Ok(exit)
    }

    /// Whether the last of a list of expressions is true, or the list is empty.
    fn holds(&mut self, condition: &[tree::Expr]) -> Result<bool> {
        let Some((last, before)) = condition.split_last() else {
            return Ok(true);
        };
        self.effects(before)?;
        let value = self.value(last)?;
        Ok(self.known_integer(value, Sort::Boolean, last.site)? != 0)
    }

    pub(super) fn run_assignment(
        &mut self,
        assignment: &Assignment,
        want: Want,
        site: Site,
    ) -> Result<Value> {
        let target = self.object(&assignment.target)?;
        if !target.is_fixed() {
            return Err(self.outside(assignment.target.site));
        }
        let mut value = self.value(&assignment.value)?;
        let old = self.load(target.clone().into(), site);
        if let Some(operator) = assignment.operator {
            let sites = Operands::new(assignment.target.site, assignment.value.site, site);
            value = self.operation(operator, old.clone(), value, sites)?;
        }
        self.start_with(&target, value, site)?;
        Ok(match want {
            _ if assignment.postfix => old,
            Want::Place => target.into(),
            Want::Value | Want::Effects => self.load(target.into(), site),
        })
    }
}
