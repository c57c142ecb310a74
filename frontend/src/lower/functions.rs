//! Definitions of functions.

use std::sync::Arc;

use tazo_checker::network::{
    Expr, Function, FunctionId, Network, Place, Site, Statement, Storage, VariableId,
};

use super::allocation::ADDRESSES;
use super::execution::Definition;
use super::object::Object;
use super::reach::Reach;
use super::scope::{Captured, Frame, Symbol};
use super::signature::{Parameter, Signature};
use super::terms::computed;
use super::types::{ANY_INTEGER, INTEGERS, Kind, Type};
use super::{Here, Lowerer};
use crate::input::error::{Error, Result};
use crate::syntax::tree::{self, Declarator, Identifier, Parameters};

/// The function whose body is being lowered.
#[derive(Clone, Debug)]
pub(super) struct Unfinished {
    pub result: Type,
    /// Where an array or a record is put to be returned.
    pub result_cells: Option<Object>,
    /// How many loops are around the present statement.
    pub loops: usize,
    /// The first thing in it that only simulation can do.
    pub refusal: Option<Error>,
}

impl Lowerer {
    pub(super) fn function(&mut self, syntax: &Arc<tree::Function>) -> Result<()> {
        let savepoint = self.savepoint();
        let result = self.base_type(&syntax.result);
        self.declare(syntax.name, Symbol::Unfinished)?;
        let signature = result.and_then(|result| self.named_function(syntax, result));
        let symbol = signature.map(|signature| Symbol::Function(Arc::new(signature)));
        let symbol = Symbol::unless_empty(symbol.inspect_err(|_| self.roll_back(savepoint)))?;
        self.scope.bind(syntax.name.name, symbol);
        Ok(())
    }

    fn named_function(&mut self, syntax: &Arc<tree::Function>, result: Type) -> Result<Signature> {
        if !result.is_data() {
            return Err(self.blame(syntax.result.site, "cannot be the result of a function"));
        }
        let (name, site) = (self.name(syntax.name.name).to_owned(), syntax.name.site);
        let (mut signature, captured) =
            self.define(&name, result, &syntax.parameters, &syntax.body, site)?;
        let is_constant = |symbol: &Symbol| match symbol {
            Symbol::Object(object) => object.reach == Reach::default(),
            Symbol::Function(function) => function.definition.is_some(),
            other => matches!(
                other,
                Symbol::Constant(..) | Symbol::Real(_) | Symbol::Type(_)
            ),
        };
        if captured.values().all(is_constant) {
            signature.definition = Some(self.definitions.len());
            self.definitions.push(Arc::new(Definition {
                syntax: syntax.clone(),
                parameters: signature.parameters.clone(),
                result: signature.result.clone(),
                captured,
            }));
        }
        Ok(signature)
    }

    /// A call of a new function that has neither parameters nor a result.
    pub(super) fn procedure(
        &mut self,
        name: &str,
        body: &[tree::Statement],
        site: Site,
    ) -> Result<Option<Expr>> {
        let (signature, _) = self.define(name, Kind::Void.into(), &[], body, site)?;
        let id = signature.body?;
        let idle = self.network.functions[id.index()].body.is_empty();
        Ok((!idle).then(|| Expr::Call(id, Vec::new(), site)))
    }

    /// Adds a progress measure to the network, unless it is no plain integer.
    pub(super) fn progress_measure(&mut self, expr: &tree::Expr) {
        let savepoint = self.savepoint();
        let value = self.deeper(2, expr.site, |this| {
            this.pure("a measure", |it| it.value(expr))
        });
        let Ok(measure) = value.and_then(|value| self.number(value, expr.site)) else {
            return self.roll_back(savepoint);
        };
        self.writers.push(false);
        self.network.functions.push(Function {
            name: Network::PROGRESS_MEASURE.into(),
            parameters: Vec::new(),
            result: Some(ANY_INTEGER),
            body: vec![Statement::Return(Some(measure), expr.site)],
        });
    }

    /// Adds a function to the network. Also gives the names from outside that it uses.
    fn define(
        &mut self,
        name: &str,
        result: Type,
        parameters: &[Parameters],
        body: &[tree::Statement],
        site: Site,
    ) -> Result<(Signature, Frame)> {
        let name = format!("{}{name}", self.here.prefix);
        self.spend_on_name(&name, site)?;
        let inside = Here {
            prefix: format!("{name}."),
            captured: Some(Captured {
                outer_frames: self.scope.frames.len(),
                symbols: Frame::new(),
            }),
            ..Here::default()
        };
        let mut function = Function {
            name,
            parameters: Vec::new(),
            result: match result.kind {
                Kind::Integer(domain) => Some(domain.range()),
                _ => (result.size()[INTEGERS] > 0).then_some(ADDRESSES),
            },
            body: Vec::new(),
        };
        let outside = std::mem::replace(&mut self.here, inside);
        let parameters = self.in_frame(|this| {
            let parameters = this.declare_parameters(parameters, &mut function)?;
            let allocate = || this.allocate("(result)", &result, Storage::Local, site);
            this.here.function = Some(Unfinished {
                result_cells: result.is_aggregate().then(allocate).transpose()?,
                result: result.clone(),
                loops: 0,
                refusal: None,
            });
            function.body.extend(this.block(body, site)?);
            Ok(parameters)
        });
        let inside = std::mem::replace(&mut self.here, outside);
        let signature = Signature {
            parameters: parameters?,
            body: match inside.function.and_then(|function| function.refusal) {
                Some(refusal) => Err(refusal),
                None => Ok(FunctionId(self.network.functions.len() as u32)),
            },
            result,
            effects: inside.effects,
            depth: inside.deepest,
            definition: None,
        };
        if signature.body.is_ok() {
            self.network.functions.push(function);
            self.writers.push(signature.writes());
        }
        Ok((
            signature,
            inside.captured.map(|it| it.symbols).unwrap_or_default(),
        ))
    }

    fn declare_parameters(
        &mut self,
        groups: &[Parameters],
        function: &mut Function,
    ) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        for group in groups {
            let base = self.base_type(&group.variables.base)?;
            for declarator in &group.variables.declarators {
                let (name, by_reference) = (declarator.name, group.by_reference);
                let ty = self.parameter_type(&base, declarator, by_reference)?;
                let object = match by_reference {
                    true => {
                        self.reference(name, &ty, Reach::parameter(parameters.len()), function)?
                    }
                    false => self.own_copy(name, &ty, function)?,
                };
                self.declare(name, Symbol::Object(Box::new(object)))?;
                parameters.push(Parameter {
                    name,
                    ty,
                    by_reference,
                });
            }
        }
        Ok(parameters)
    }

    pub(super) fn parameter_type(
        &mut self,
        base: &Type,
        declarator: &Declarator,
        by_reference: bool,
    ) -> Result<Type> {
        let ty = self.declared_type(base, declarator)?;
        if !by_reference && !ty.is_data() {
            let complaint = "holds a clock or a channel, so it must be a reference, with `&`";
            return Err(self.blame(declarator.name.site, complaint));
        }
        Ok(ty)
    }

    /// What the caller passes the addresses of, one for each address space.
    fn reference(
        &mut self,
        name: Identifier,
        ty: &Type,
        reach: Reach,
        function: &mut Function,
    ) -> Result<Object> {
        let mut places = [None, None, None];
        for (slot, cells) in places.iter_mut().zip(ty.size()) {
            if cells > 0 {
                let cell =
                    self.local(&format!("&{}", self.name(name.name)), ADDRESSES, name.site)?;
                function.parameters.push(cell);
                *slot = Some(computed(
                    Expr::Load(Place::fixed(cell.0, name.site)),
                    name.site,
                ));
            }
        }
        Ok(Object {
            ty: ty.clone(),
            places,
            reals: None,
            reach,
            writable: !ty.constant,
        })
    }

    /// A parameter that is passed by value.
    fn own_copy(&mut self, name: Identifier, ty: &Type, function: &mut Function) -> Result<Object> {
        let object = self.allocate_named(name, ty, Storage::Local)?;
        if ty.is_aggregate() {
            let original = self.reference(name, ty, Reach::default(), function)?;
            let copy = self.store(object.clone(), original.into(), (name.site, name.site))?;
            function
                .body
                .extend(copy.into_iter().map(Statement::Evaluate));
        } else if let Some(address) = object.fixed(INTEGERS) {
            function.parameters.push(VariableId(address as u32));
        }
        Ok(object)
    }
}
