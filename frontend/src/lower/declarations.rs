//! Declarations of variables, constants and types, and their initialisers.

use bitvec::bitvec;
use tazo_checker::network::{Expr, Place, Site, Storage};

use super::object::Object;
use super::scope::Symbol;
use super::terms::{assign, fixed_address};
use super::types::{ANY_INTEGER, INTEGERS, Kind, REALS, Type};
use super::value::Value;
use super::{Lowerer, TEMPORARY};
use crate::input::error::{Cause, Result};
use crate::syntax::tree::{self, Declaration, Declarator, Identifier, Initialiser};

/// A local with more cells than this is cleared by one copy rather than cell by cell.
const FEW_CELLS: usize = 8;

/// Gives one part of an object its first value.
type Leaf<'a> = &'a mut dyn FnMut(&mut Lowerer, Object, &tree::Expr) -> Result<()>;

impl Lowerer {
    /// Declares names, and gives the assignments that initialise the locals of a function.
    pub(super) fn declaration(&mut self, declaration: &Declaration) -> Result<Vec<Expr>> {
        let mut assignments = Vec::new();
        let variables = match declaration {
            Declaration::Variables(variables) => variables,
            Declaration::Types(names) => return self.type_names(names).map(|()| assignments),
            Declaration::Function(function) => {
                return self.function(function).map(|()| assignments);
            }
        };
        let base = self.base_type(&variables.base)?;
        for declarator in &variables.declarators {
            let ty = self.declared_type(&base, declarator)?;
            if ty.constant && declarator.initialiser.is_none() {
                return Err(self.blame(declarator.name.site, "is a constant, so it needs a value"));
            }
            let symbol = match self.here.function {
                Some(_) => self.local_variable(&ty, declarator, &mut assignments)?,
                None => self.lasting_variable(&ty, declarator)?,
            };
            self.declare(declarator.name, symbol)?;
        }
        Ok(assignments)
    }

    fn type_names(&mut self, names: &tree::Variables) -> Result<()> {
        let base = self.base_type(&names.base);
        for declarator in &names.declarators {
            let ty = (base.clone()).and_then(|base| self.declared_type(&base, declarator));
            self.declare(declarator.name, Symbol::unless_empty(ty.map(Symbol::Type))?)?;
        }
        Ok(())
    }

    /// A variable of the state, or a constant.
    fn lasting_variable(&mut self, ty: &Type, declarator: &Declarator) -> Result<Symbol> {
        let name = declarator.name;
        if let Some(Initialiser::Expr(expr)) = &declarator.initialiser {
            let value = match self.overridden(name, ty) {
                Some(value) => value,
                None => self.constant_value(expr)?,
            };
            return self.initialised(name, ty, value, expr.site);
        }
        let object = self.allocate_lasting(name, ty)?;
        if let Some(initialiser) = &declarator.initialiser {
            self.initialise(object.clone(), initialiser, &mut |this, part, expr| {
                let value = this.constant_value(expr)?;
                this.start_with(&part, value, expr.site)
            })?;
        }
        Ok(self.finished(object))
    }

    pub(super) fn allocate_lasting(&mut self, name: Identifier, ty: &Type) -> Result<Object> {
        let storage = if ty.constant || self.here.running {
            Storage::Constant
        } else {
            Storage::State
        };
        self.allocate_named(name, ty, storage)
    }

    /// A constant or a variable of the state that starts with a constant value from `site`.
    pub(super) fn initialised(
        &mut self,
        name: Identifier,
        ty: &Type,
        value: Value,
        site: Site,
    ) -> Result<Symbol> {
        match (&ty.kind, value.real_constant()) {
            (&Kind::Integer(domain), _) if ty.constant => {
                let value = self.known_integer(value, domain.sort, site)?;
                check_range(value, domain.range(), self.name(name.name), site)?;
                Ok(Symbol::Constant(value, domain.sort))
            }
            (Kind::Real, Some(real)) if ty.constant => Ok(Symbol::Real(real)),
            _ => {
                let object = self.allocate_lasting(name, ty)?;
                self.start_with(&object, value, site)?;
                Ok(self.finished(object))
            }
        }
    }

    /// Narrows the cells of a `const int` table, which have no range, to the values in it.
    fn finished(&mut self, object: Object) -> Symbol {
        if let Some(first) = object.fixed(INTEGERS).filter(|_| object.ty.constant) {
            let cells = &mut self.network.variables[first..][..object.ty.size()[INTEGERS] as usize];
            let hull = cells.iter().fold((i32::MAX, i32::MIN), |(min, max), cell| {
                (min.min(cell.initial), max.max(cell.initial))
            });
            for cell in cells
                .iter_mut()
                .filter(|cell| (cell.min, cell.max) == ANY_INTEGER)
            {
                (cell.min, cell.max) = hull;
            }
        }
        Symbol::Object(Box::new(object))
    }

    /// Sets the initial value of an object at a fixed address to a constant.
    pub(super) fn start_with(&mut self, target: &Object, value: Value, site: Site) -> Result<()> {
        match (&target.ty.kind, target.fixed(INTEGERS), value) {
            (Kind::Integer(domain), Some(cell), value) => {
                let value = self.known_integer(value, domain.sort, site)?;
                self.set_initial(cell, value, site)
            }
            (Kind::Real, _, value) => {
                self.check_real(&value, site)?;
                if let Some(address) = target.reals.as_ref().and_then(fixed_address) {
                    self.reals[address] = self.known_real(value, site)?;
                }
                Ok(())
            }
            (Kind::Clock, _, value) if value.real_constant() == Some(0.0) => Ok(()),
            (Kind::Clock, _, value) if value.is_real() => {
                let message = match value {
                    Value::Opaque(_) => {
                        "hybrid models are not supported: this clock starts at a floating-point value"
                    }
                    _ => {
                        "a clock that does not start at 0 is not supported; set it on an edge \
                          from a committed initial location"
                    }
                };
                Err(Cause::Unsupported.at(site, message))
            }
            (_, to, Value::Object(source))
                if target.ty.admits(&source.ty) && target.ty.is_data() =>
            {
                if !source.is_fixed() {
                    return Err(self.outside(site));
                }
                self.copy_reals(target, &source);
                let (to, from) = to.zip(source.fixed(INTEGERS)).unwrap_or_default();
                (0..target.ty.size()[INTEGERS] as usize).try_for_each(|index| {
                    self.set_initial(
                        to + index,
                        self.network.variables[from + index].initial,
                        site,
                    )
                })
            }
            (.., Value::Opaque(opaque)) if opaque.constant.is_none() => match target.ty.spaces() {
                0 if !self.here.running => Ok(()),
                _ => Err(opaque.refusal),
            },
            (.., other) => Err(self.mismatch(&other, &target.ty.describe(), site)),
        }
    }

    fn copy_reals(&mut self, target: &Object, source: &Object) {
        let [to, from] = [target, source].map(|it| it.reals.as_ref().and_then(fixed_address));
        let length = target.ty.size()[REALS] as usize;
        match (to, from) {
            (Some(to), Some(from)) => self.reals.copy_within(from..from + length, to),
            (Some(to), None) => self.reals[to..to + length].fill(None),
            (None, _) => {}
        }
    }

    pub(super) fn set_initial(&mut self, address: usize, value: i32, site: Site) -> Result<()> {
        let cell = &mut self.network.variables[address];
        check_range(value, (cell.min, cell.max), &cell.name, site)?;
        cell.initial = value;
        Ok(())
    }

    /// Hands each expression of an initialiser to `leaf`, with the part that it is for.
    fn initialise(&mut self, target: Object, initialiser: &Initialiser, leaf: Leaf) -> Result<()> {
        let (elements, site) = match (initialiser, &target.ty.kind) {
            (Initialiser::Each(expr), Kind::Array(array)) => {
                return (array.index.min..=array.index.max).try_for_each(|index| {
                    leaf(
                        self,
                        target.clone().element(array, Expr::Constant(index)),
                        expr,
                    )
                });
            }
            (Initialiser::Expr(expr) | Initialiser::Each(expr), _) => {
                return leaf(self, target, expr);
            }
            (Initialiser::List(elements, site), _) => (elements, *site),
        };
        let wrong_length = |cause: Cause, needed: usize| {
            let given = elements.len();
            Err(cause.at(
                site,
                format!("this list has {given} values, but must have {needed}"),
            ))
        };
        match &target.ty.kind {
            Kind::Array(array) if array.index.count() != elements.len() => {
                wrong_length(Cause::Value, array.index.count())
            }
            Kind::Array(array) => {
                for (index, (name, element)) in (array.index.min..=array.index.max).zip(elements) {
                    if let Some(name) = name {
                        return Err(self.blame(name.site, "names a field, but this is an array"));
                    }
                    let part = target.clone().element(array, Expr::Constant(index));
                    self.initialise(part, element, leaf)?;
                }
                Ok(())
            }
            Kind::Record(record) if record.fields.len() != elements.len() => {
                wrong_length(Cause::Type, record.fields.len())
            }
            Kind::Record(record) => {
                let (mut given, mut next) = (bitvec![0; elements.len()], 0);
                for (name, element) in elements {
                    if let Some(name) = name {
                        let unknown = || self.blame(name.site, "is not a field of this record");
                        next = *record.by_name.get(&name.name).ok_or_else(unknown)?;
                    }
                    if next >= given.len() || given.replace(next, true) {
                        return Err(Cause::Type.at(site, "this list must give each field once"));
                    }
                    self.initialise(target.clone().field(&record.fields[next]), element, leaf)?;
                    next += 1;
                }
                Ok(())
            }
            _ => Err(self.blame(site, &format!("cannot initialise {}", target.ty.describe()))),
        }
    }

    fn local_variable(
        &mut self,
        ty: &Type,
        declarator: &Declarator,
        assignments: &mut Vec<Expr>,
    ) -> Result<Symbol> {
        let name = declarator.name;
        if !ty.is_data() {
            let complaint = "holds a clock or a channel, which a function cannot declare";
            return Err(self.blame(name.site, complaint));
        }
        if ty.constant {
            let savepoint = self.savepoint();
            match self.lasting_variable(ty, declarator) {
                Err(error) if error.cause != Cause::Limit => self.roll_back(savepoint),
                known => return known,
            }
        }
        let object = self.allocate_named(name, ty, Storage::Local)?;
        match &declarator.initialiser {
            Some(initialiser) => {
                self.initialise(object.clone(), initialiser, &mut |this, part, expr| {
                    let value = this.value(expr)?;
                    assignments.extend(this.store(part, value, (expr.site, expr.site))?);
                    Ok(())
                })?
            }
            None => assignments.extend(self.clear(object.clone(), name.site)?),
        }
        Ok(Symbol::Object(Box::new(object)))
    }

    /// Assigns its default value to each cell of a local.
    fn clear(&mut self, object: Object, site: Site) -> Result<Vec<Expr>> {
        let length = object.ty.size()[INTEGERS] as usize;
        if length > FEW_CELLS {
            let defaults = self.allocate(TEMPORARY, &object.ty, Storage::Constant, site)?;
            return self.store(object, defaults.into(), (site, site));
        }
        let first = object.fixed(INTEGERS).unwrap_or_default();
        let reset = |address: usize| {
            let value = Expr::Constant(self.network.variables[address].initial);
            assign(Place::fixed(address as u32, site), value, site)
        };
        Ok((first..first + length).map(reset).collect())
    }
}

fn check_range(value: i32, (min, max): (i32, i32), name: &str, site: Site) -> Result<()> {
    if (min..=max).contains(&value) {
        return Ok(());
    }
    Err(Cause::Value.at(
        site,
        format!("{value} is outside the range [{min},{max}] of {name}"),
    ))
}
