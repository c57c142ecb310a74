//! From templates and their arguments to processes.

use std::sync::Arc;

use tazo_checker::network::{Process, ProcessId, Site};

use super::scope::Symbol;
use super::types::{ANY_INTEGER, Domain, Kind, Sort, Type};
use super::value::Value;
use super::{Here, Lowerer, Members};
use crate::input::error::{Cause, Result};
use crate::input::limits;
use crate::syntax::system::Instantiation;
use crate::syntax::template::Template;
use crate::syntax::tree::{self, Identifier, Parameters};

/// Something that the `system` line can name.
#[derive(Clone, Debug)]
pub(super) struct Instance {
    pub origin: Origin,
    /// How many globals are declared before it.
    pub horizon: usize,
    /// A process has been made from it.
    pub used: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Template(Arc<Template>),
    /// A partial instantiation, with the index of the instance that it gives arguments to.
    Partial(Arc<Instantiation>, usize),
}

/// The processes of one name on the `system` line, the last parameter varying fastest.
#[derive(Clone, Debug)]
pub(super) struct ProcessSet {
    pub first: ProcessId,
    pub parameters: Vec<Domain>,
}

/// Where the arguments of an instance come from.
enum Arguments<'a> {
    Given(std::vec::IntoIter<(Value, Site)>),
    /// Values for the free parameters of a name on the `system` line.
    Free(std::slice::Iter<'a, i32>),
    /// Made up, to check a template that no process uses.
    Invented,
}

impl Origin {
    fn parameters(&self) -> &[Parameters] {
        match self {
            Self::Template(template) => &template.parameters,
            Self::Partial(partial, _) => &partial.parameters,
        }
    }

    pub fn arity(&self) -> usize {
        self.parameters()
            .iter()
            .map(|group| group.variables.declarators.len())
            .sum()
    }
}

impl Lowerer {
    /// Lowers something in the scope of an instance, for the process `name`.
    fn in_instance<T>(
        &mut self,
        index: usize,
        name: &str,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scope.horizon = Some(self.instances[index].horizon);
        self.here.prefix = format!("{name}.");
        let result = self.in_frame(lower);
        (self.scope.horizon, self.here) = (None, Here::default());
        result
    }

    /// Adds the processes for one name on the `system` line.
    pub(super) fn add_processes(&mut self, name: Identifier, priority: i32) -> Result<()> {
        let index = match self.resolve(name.name, name.site)? {
            Symbol::Instance(_) if self.process_sets.contains_key(&name.name) => {
                return Err(self.blame(name.site, "is on the `system` line twice"));
            }
            Symbol::Instance(index) => index,
            Symbol::Chart => return Ok(()),
            _ => return Err(self.blame(name.site, "is not a template")),
        };
        let parameters = self.in_instance(index, "", |this| this.free_domains(index, name.site))?;
        let count = parameters
            .iter()
            .fold(1_usize, |count, it| count.saturating_mul(it.count()));
        let first = self.network.processes.len();
        limits::PROCESSES.check(count.saturating_add(first), name.site)?;
        for mut number in 0..count {
            let mut values = vec![0; parameters.len()];
            for (value, domain) in values.iter_mut().zip(&parameters).rev() {
                *value = domain.min + (number % domain.count()) as i32;
                number /= domain.count();
            }
            let mut text = self.name(name.name).to_owned();
            if !values.is_empty() {
                let values: Vec<String> = values.iter().map(i32::to_string).collect();
                text = format!("{text}({})", values.join(","));
            }
            let (process, members) =
                self.instantiate(index, &text, Arguments::Free(values.iter()))?;
            self.add_process(
                Process {
                    priority,
                    ..process
                },
                members,
            )?;
        }
        let first = ProcessId(first as u32);
        self.process_sets
            .insert(name.name, ProcessSet { first, parameters });
        Ok(())
    }

    pub(super) fn add_process(&mut self, process: Process, members: Members) -> Result<()> {
        let name = members.template.name;
        limits::PROCESSES.check(self.members.len() + 1, name.site)?;
        if process.initial.is_empty() {
            return Err(self.blame(name.site, "has no initial location"));
        }
        self.network.processes.push(process);
        self.members.push(members);
        Ok(())
    }

    fn free_domains(&mut self, index: usize, site: Site) -> Result<Vec<Domain>> {
        let is_bounded = |domain: Domain| {
            domain.sort != Sort::Text && domain != Domain::INT && domain.range() != ANY_INTEGER
        };
        let (origin, mut domains) = (self.instances[index].origin.clone(), Vec::new());
        for group in origin.parameters() {
            let base = self.base_type(&group.variables.base)?;
            for declarator in &group.variables.declarators {
                match self.declared_type(&base, declarator)?.kind {
                    Kind::Integer(domain) if !group.by_reference && is_bounded(domain) => {
                        domains.push(domain)
                    }
                    _ => {
                        let complaint = format!(
                            "needs an argument for {}: only a bounded integer or a scalar that is \
                             passed by value can be left free",
                            self.quote(declarator.name.site)
                        );
                        return Err(self.blame(site, &complaint));
                    }
                }
            }
        }
        Ok(domains)
    }

    /// Reports the type errors of the templates and instantiations that no process uses.
    pub(super) fn check_unused(&mut self) -> Result<()> {
        for index in (0..self.instances.len()).rev() {
            if self.instances[index].used {
                continue;
            }
            let (savepoint, edge_instances) = (self.savepoint(), self.edge_instances);
            match self.instantiate(index, "", Arguments::Invented) {
                Err(error) if matches!(error.cause, Cause::Type | Cause::NotConstant) => {
                    return Err(error);
                }
                _ => self.roll_back(savepoint),
            }
            self.edge_instances = edge_instances;
        }
        Ok(())
    }

    fn instantiate(
        &mut self,
        mut index: usize,
        name: &str,
        mut arguments: Arguments,
    ) -> Result<(Process, Members)> {
        loop {
            self.instances[index].used = true;
            let origin = self.instances[index].origin.clone();
            match &origin {
                Origin::Template(template) => {
                    return self.in_instance(index, name, |this| {
                        this.here.template = Some(template.name.name);
                        this.bind_parameters(&origin, &mut arguments)?;
                        this.process(name, template)
                    });
                }
                Origin::Partial(partial, next) => {
                    let given = self.in_instance(index, name, |this| {
                        this.spend_on_name(name, partial.name.site)?;
                        this.bind_parameters(&origin, &mut arguments)?;
                        let lower = |expr: &tree::Expr| Ok((this.fixed_term(expr)?, expr.site));
                        partial
                            .arguments
                            .iter()
                            .map(lower)
                            .collect::<Result<Vec<_>>>()
                    })?;
                    (index, arguments) = (*next, Arguments::Given(given.into_iter()));
                }
            }
        }
    }

    fn bind_parameters(&mut self, origin: &Origin, arguments: &mut Arguments) -> Result<()> {
        for group in origin.parameters() {
            let mut base = self.base_type(&group.variables.base)?;
            // An instantiation only hands its values on.
            base.constant |= matches!(origin, Origin::Partial(..)) && !group.by_reference;
            for declarator in &group.variables.declarators {
                let name = declarator.name;
                let ty = self.parameter_type(&base, declarator, group.by_reference)?;
                let (value, site) = self.next_argument(arguments, &ty, name, group.by_reference)?;
                let symbol = match value {
                    Value::Object(mut object) if group.by_reference && ty.admits(&object.ty) => {
                        self.check_reference(&ty, &object, site)?;
                        object.writable &= !ty.constant;
                        Symbol::Object(object)
                    }
                    other if group.by_reference && !ty.constant => {
                        return Err(self.not_a_reference(&ty, &other, site));
                    }
                    Value::Object(object) if object.reach.state => {
                        let complaint = "is passed by value, so it must be a constant";
                        return Err(self.complain(Cause::NotConstant, site, complaint));
                    }
                    other => {
                        // The value of a free parameter tells the processes apart.
                        let is_given = matches!(arguments, Arguments::Given(_));
                        let set = is_given.then(|| self.overridden(name, &ty)).flatten();
                        let value = set.unwrap_or_else(|| self.load(other, site));
                        self.initialised(name, &ty, value, site)?
                    }
                };
                self.declare(name, symbol)?;
            }
        }
        Ok(())
    }

    fn next_argument(
        &mut self,
        arguments: &mut Arguments,
        ty: &Type,
        name: Identifier,
        by_reference: bool,
    ) -> Result<(Value, Site)> {
        let value = match (arguments, &ty.kind) {
            (Arguments::Given(values), _) => match values.next() {
                Some(given) => return Ok(given),
                None => None,
            },
            (Arguments::Free(values), Kind::Integer(domain)) => values
                .next()
                .map(|&value| Value::constant(value, domain.sort)),
            (Arguments::Free(_), _) => None,
            // Zero would make many a size empty.
            (Arguments::Invented, Kind::Integer(domain)) if !by_reference => Some(Value::constant(
                1.clamp(domain.min, domain.max),
                domain.sort,
            )),
            (Arguments::Invented, _) => {
                let constant = ty.constant || !by_reference;
                Some(
                    self.allocate_lasting(
                        name,
                        &Type {
                            constant,
                            ..ty.clone()
                        },
                    )?
                    .into(),
                )
            }
        };
        let value = value.ok_or_else(|| self.blame(name.site, "has no argument"))?;
        Ok((value, name.site))
    }

    /// Lowers a template in the innermost frame, which holds its parameters.
    pub(super) fn process(
        &mut self,
        name: &str,
        template: &Arc<Template>,
    ) -> Result<(Process, Members)> {
        self.spend_on_name(name, template.name.site)?;
        for declaration in &template.declarations {
            self.declaration(declaration)?;
        }
        let mut process = Process {
            name: name.to_owned(),
            locations: Vec::with_capacity(template.locations.len()),
            initial: template.initial.clone(),
            edges: Vec::with_capacity(template.edges.len()),
            priority: 0,
        };
        for location in &template.locations {
            process.locations.push(self.location(location)?);
        }
        for edge in &template.edges {
            process.edges.push(self.edge(template, edge)?);
        }
        let frame = self
            .scope
            .frames
            .last_mut()
            .map(std::mem::take)
            .unwrap_or_default();
        let mut clashes = template
            .locations
            .iter()
            .filter(|it| frame.contains_key(&it.name));
        if let Some(label) = clashes.find_map(|location| location.label.as_ref()) {
            return Err(self.blame(label.site, "is already declared in this template"));
        }
        let template = template.clone();
        Ok((process, Members { template, frame }))
    }
}
