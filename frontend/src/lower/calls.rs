//! Calls of functions.

use tazo_checker::network::{Expr, FunctionId, Site, Storage, UnaryOp};

use super::assignments::Want;
use super::built_ins::BuiltIn;
use super::object::Object;
use super::postfix::{Call, Instruction};
use super::reach::Reach;
use super::scope::Symbol;
use super::signature::{Parameter, Signature};
use super::terms::{computed, sequence, unary};
use super::types::{INTEGERS, Kind, Sort, Type};
use super::value::{Opaque, Value};
use super::{Lowerer, TEMPORARY, Usage};
use crate::input::error::{Cause, Error, Result};
use crate::syntax::tree::{self, ExprKind};

#[derive(Default)]
struct Arguments {
    /// The expression passed for each parameter cell.
    passed: Vec<Expr>,
    /// The side effects of the arguments that take no cell and come before all that do.
    lost: Vec<Expr>,
}

impl Lowerer {
    pub(super) fn call(
        &mut self,
        callee: &tree::Expr,
        arguments: &[tree::Expr],
        site: Site,
    ) -> Result<Value> {
        match &callee.kind {
            ExprKind::Member(owner, name) if self.is_process(owner) => {
                self.in_process(owner, &mut |this, process| {
                    let symbol = this.member_symbol(process, *name)?;
                    this.call_symbol(symbol, callee.site, arguments, site)
                })
            }
            &ExprKind::Name(name) => match self.resolve(name, callee.site) {
                Ok(symbol) => self.call_symbol(symbol, callee.site, arguments, site),
                Err(empty) if empty.cause == Cause::Empty => Err(empty),
                Err(unknown) => {
                    let name = self.name(name).to_owned();
                    self.call_built_in(&name, arguments, site)?.ok_or(unknown)
                }
            },
            _ => Err(self.blame(callee.site, "is not a function")),
        }
    }

    pub(super) fn check_arity(&self, needed: usize, given: usize, site: Site) -> Result<()> {
        if needed == given {
            return Ok(());
        }
        let plural = if needed == 1 { "" } else { "s" };
        Err(self.blame(
            site,
            &format!("needs {needed} argument{plural}, not {given}"),
        ))
    }

    fn call_built_in(
        &mut self,
        name: &str,
        arguments: &[tree::Expr],
        site: Site,
    ) -> Result<Option<Value>> {
        let Some(function) = BuiltIn::named(name) else {
            return Ok(None);
        };
        self.check_arity(function.arity(), arguments.len(), site)?;
        let mut values = Vec::new();
        for argument in arguments {
            let value = self.value(argument)?;
            self.check_real(&value, argument.site)?;
            values.push(value);
        }
        if name == "abs" && matches!(values[0], Value::Integer(..)) {
            let number = self.number(values.remove(0), site)?;
            return Ok(Some(Value::Integer(
                unary(UnaryOp::Abs, number, site),
                Sort::Number,
            )));
        }
        Ok(Some(match function.is_determined() {
            true => self.real_instruction(
                Instruction::BuiltIn(function),
                values,
                function.sort(),
                site,
            ),
            false => (self.opaque(values, site)).double_if(function.sort().is_none()),
        }))
    }

    fn call_symbol(
        &mut self,
        symbol: Symbol,
        callee: Site,
        arguments: &[tree::Expr],
        site: Site,
    ) -> Result<Value> {
        match symbol {
            Symbol::Function(signature) => self.call_function(&signature, arguments, site),
            Symbol::Unfinished => {
                Err(self.blame(callee, "calls itself, and recursion is not allowed"))
            }
            Symbol::External => {
                let message = "external functions (`import`) are not supported";
                self.here.effects.write(Reach::STATE, site);
                self.refuse(Cause::Unsupported.at(site, message))?;
                Ok(self.opaque([], site))
            }
            Symbol::Empty(error) => Err(error),
            Symbol::Instance(_) => Err(self.blame(site, "is a process, not a value")),
            _ => Err(self.blame(callee, "is not a function")),
        }
    }

    fn call_function(
        &mut self,
        function: &Signature,
        syntax: &[tree::Expr],
        site: Site,
    ) -> Result<Value> {
        self.check_arity(function.parameters.len(), syntax.len(), site)?;
        self.reach_down(function.depth, site)?;
        let mut values = Vec::new();
        for (parameter, argument) in function.parameters.iter().zip(syntax) {
            values.push(match parameter.by_reference {
                true => self.term(argument, Want::Place)?,
                false => self.value(argument)?,
            });
        }
        let needs_doubles = function.body.is_err() || function.result.has_reals();
        match function.definition {
            Some(definition) if self.is_running() => self.run(definition, values, site),
            Some(definition) if needs_doubles && !self.here.dead && !function.writes() => {
                let unknown = self.network_call(function, values.clone(), syntax, site)?;
                Ok(self.call_with_doubles(definition, values, unknown, site))
            }
            _ => self.network_call(function, values, syntax, site),
        }
    }

    /// The result of a function that the network cannot compute, or failing that `unknown`.
    fn call_with_doubles(
        &mut self,
        definition: usize,
        arguments: Vec<Value>,
        unknown: Value,
        site: Site,
    ) -> Value {
        let arguments: Vec<_> = (arguments.into_iter().map(|it| self.load(it, site))).collect();
        let scalars = arguments
            .iter()
            .filter(|it| !matches!(it, Value::Object(_)));
        let computation = self.computation(scalars, site);
        let Some((call, computation)) = Call::new(definition, &arguments).zip(computation) else {
            return unknown;
        };
        let sort = match self.definitions[definition].result.kind {
            Kind::Integer(domain) => Some(domain.sort),
            Kind::Real => None,
            _ if !computation.operands.is_empty() => return unknown,
            _ => return self.run(definition, arguments, site).unwrap_or(unknown),
        };
        self.computed(
            computation.then(Instruction::Call(call)),
            sort,
            unknown,
            site,
        )
    }

    /// A call that the network makes, given the values of the arguments and their syntax.
    fn network_call(
        &mut self,
        function: &Signature,
        values: Vec<Value>,
        syntax: &[tree::Expr],
        site: Site,
    ) -> Result<Value> {
        let mut arguments = Arguments::default();
        let is_copied = |it: &Parameter| !it.by_reference && it.ty.is_aggregate();
        let first_copied = (function.parameters.iter().position(is_copied)).unwrap_or(values.len());
        let last_writer = (first_copied + 1..values.len())
            .rfind(|&it| !self.side_effects(values[it].clone()).is_empty());
        for (index, (parameter, mut value)) in function.parameters.iter().zip(values).enumerate() {
            // The function makes its copy on entry, by when a later argument may have changed the original.
            if Some(index) < last_writer && is_copied(parameter) && parameter.ty.is_data() {
                value = self
                    .temporary(&parameter.ty, value, syntax[index].site)?
                    .into();
            }
            let reach = self.pass(parameter, value, syntax[index].site, &mut arguments)?;
            if (function.effects.writes.parameters & Reach::parameter(index).parameters).any() {
                self.here.effects.write(reach, site);
            }
        }
        self.here.effects.reads.state |= function.effects.reads.state;
        if function.effects.writes.state {
            self.here.effects.write(Reach::STATE, site);
        }
        let Arguments {
            passed,
            lost: mut parts,
        } = arguments;
        let id = match &function.body {
            Ok(id) => *id,
            Err(refusal) => {
                if function.writes() {
                    self.refuse(refusal.clone())?;
                }
                parts.extend(
                    passed
                        .into_iter()
                        .filter(|argument| self.has_effects(argument)),
                );
                return Ok(Value::Opaque(Box::new(Opaque {
                    refusal: refusal.clone(),
                    effects: parts,
                    is_double: matches!(function.result.kind, Kind::Real),
                    constant: None,
                    computation: None,
                })));
            }
        };
        // A bound such as `x <= period(id)` abstracts far better as a number.
        let folds = matches!(self.here.usage, Usage::Guard | Usage::Invariant)
            && !self.here.dead
            && function.is_arithmetic()
            && passed
                .iter()
                .all(|argument| matches!(argument, Expr::Constant(_)));
        let call = Expr::Call(id, passed, site);
        parts.push(if folds { self.folded(call) } else { call });
        self.result(sequence(parts), id, &function.result, site)
    }

    fn result(&mut self, call: Expr, function: FunctionId, ty: &Type, site: Site) -> Result<Value> {
        match ty.kind {
            Kind::Integer(domain) => Ok(Value::Integer(call, domain.sort)),
            Kind::Void if self.network.functions[function.index()].body.is_empty() => Ok(
                Value::Void(self.side_effects(Value::Integer(call, Sort::Number))),
            ),
            Kind::Void => Ok(Value::Void(vec![call])),
            // The function's next call overwrites its own copy of the result.
            _ if ty.size()[INTEGERS] > 0 => {
                let result = Object {
                    ty: ty.clone(),
                    places: [Some(computed(call, site)), None, None],
                    reals: None,
                    reach: Reach::default(),
                    writable: false,
                };
                self.temporary(ty, result.into(), site).map(Value::from)
            }
            _ => {
                let value = self.opaque([Value::Integer(call, Sort::Number)], site);
                Ok(value.double_if(matches!(ty.kind, Kind::Real)))
            }
        }
    }

    /// An object that is filled with a value whenever its address is evaluated.
    fn temporary(&mut self, ty: &Type, value: Value, site: Site) -> Result<Object> {
        let mut object = self.allocate(TEMPORARY, ty, Storage::Local, site)?;
        object.writable = false;
        let fill = self.store(object.clone(), value, (site, site))?;
        Ok(object.after(fill))
    }

    /// Adds an argument, and gives the cells that the function can reach through it.
    fn pass(
        &mut self,
        parameter: &Parameter,
        value: Value,
        site: Site,
        arguments: &mut Arguments,
    ) -> Result<Reach> {
        let ty = &parameter.ty;
        let object = match (value, &ty.kind) {
            (Value::Object(object), _)
                if (parameter.by_reference || ty.is_aggregate()) && ty.admits(&object.ty) =>
            {
                if parameter.by_reference {
                    self.check_reference(ty, &object, site)?;
                }
                *object
            }
            (other, _) if parameter.by_reference && !ty.constant => {
                return Err(self.not_a_reference(ty, &other, site));
            }
            (other, Kind::Integer(domain)) if !parameter.by_reference => {
                arguments
                    .passed
                    .push(self.stored(self.load(other, site), domain.sort, site)?);
                return Ok(Reach::default());
            }
            (other, Kind::Real) => {
                let value = self.load(other, site);
                self.check_real(&value, site)?;
                let mut effects = self.side_effects(value);
                match arguments.passed.last_mut() {
                    None => arguments.lost.extend(effects),
                    Some(_) if effects.is_empty() => {}
                    Some(last) => {
                        let (store, cell) = self.stash(last.clone(), (i32::MIN, i32::MAX), site)?;
                        effects.insert(0, store);
                        effects.push(Expr::Load(cell));
                        *last = Expr::Sequence(effects);
                    }
                }
                return Ok(Reach::default());
            }
            (other, _) => self.temporary(ty, self.load(other, site), site)?,
        };
        let reach = object.reach;
        arguments.passed.extend(object.addresses());
        Ok(reach)
    }

    pub(super) fn check_reference(&self, ty: &Type, object: &Object, site: Site) -> Result<()> {
        if ty.constant || object.writable {
            return Ok(());
        }
        Err(self.blame(
            site,
            "cannot be changed, so a reference to it must be `const`",
        ))
    }

    pub(super) fn not_a_reference(&self, ty: &Type, found: &Value, site: Site) -> Error {
        match found {
            Value::Object(_) => self.mismatch(found, &ty.describe(), site),
            _ => self.blame(
                site,
                "is not a variable, so it cannot be passed by reference",
            ),
        }
    }
}
