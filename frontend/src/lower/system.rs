//! A whole model.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use tazo_checker::network::{Expr, LocationId, ProcessId, Site, Synchronisation};

use super::Lowerer;
use super::processes::{Instance, Origin};
use super::scope::Symbol;
use super::types::CHANNELS;
use super::value::Value;
use crate::input::error::{Cause, Result};
use crate::syntax::Name;
use crate::syntax::system::{FlatSystem, Instantiation, Item, System};
use crate::syntax::tree::{self, Identifier};

/// What is declared at the top level but applies once every process exists.
#[derive(Default)]
struct Pending {
    priorities: Option<Priorities>,
    before_update: Vec<Expr>,
    after_update: Vec<Expr>,
    after_update_site: Site,
}

#[derive(Default)]
struct Priorities {
    /// Runs of channels, with their levels.
    listed: Vec<(Range<usize>, i32)>,
    default: i32,
}

impl Lowerer {
    pub fn uppaal(&mut self, system: &System) -> Result<()> {
        let mut pending = Pending::default();
        for item in &system.items {
            self.item(item, &mut pending)?;
        }
        for &(name, priority) in &system.processes {
            self.add_processes(name, priority)?;
        }
        self.check_overrides()?;
        self.check_unused()?;
        self.check_hooks()?;
        (system.progress.iter()).for_each(|measure| self.progress_measure(measure));
        if let Some(Priorities { listed, default }) = pending.priorities.take() {
            self.network.default_priority = default;
            let channels = &mut self.network.channels;
            for (run, level) in [(0..channels.len(), default)].into_iter().chain(listed) {
                channels[run]
                    .iter_mut()
                    .for_each(|channel| channel.priority = level);
            }
        }
        self.surround_updates(&pending)
    }

    /// Lowers a TChecker model, and names its labels and locations for queries.
    pub fn tchecker(&mut self, system: FlatSystem) -> Result<()> {
        self.check_overrides()?;
        for declaration in &system.variables {
            self.declaration(declaration)?;
        }
        let mut tests = Vec::new();
        for (id, template) in (0..).map(ProcessId).zip(system.processes) {
            let name = self.name(template.name.name).to_owned();
            self.here.prefix = format!("{name}.");
            let (process, members) =
                self.in_frame(|this| this.process(&name, &Arc::new(template)))?;
            for (location, it) in (0..).map(LocationId).zip(&process.locations) {
                let test = format!("{name}.{}", it.name);
                self.spend_on_name(&test, members.template.name.site)?;
                tests.push((self.texts.names.intern(&test), vec![(id, location)]));
            }
            self.add_process(process, members)?;
        }
        let mut by_label = HashMap::<Name, Vec<_>>::new();
        for (label, process, location) in system.labels {
            by_label.entry(label).or_default().push((process, location));
        }
        for (name, locations) in tests.into_iter().chain(by_label) {
            if self.scope.bind(name, Symbol::Locations(locations.into())) {
                self.scope.bind(name, Symbol::Ambiguous);
            }
        }
        self.network.vectors = system.vectors;
        Ok(())
    }

    fn item(&mut self, item: &Item, pending: &mut Pending) -> Result<()> {
        match item {
            Item::Declaration(declaration) => _ = self.declaration(declaration)?,
            Item::Template(template) => {
                self.add_instance(template.name, Origin::Template(template.clone()))?
            }
            Item::Instantiation(partial) => self.instantiation(partial)?,
            &Item::ChannelPriorities(_, site) if pending.priorities.is_some() => {
                return Err(
                    Cause::Type.at(site, "a model can declare channel priorities only once")
                );
            }
            Item::ChannelPriorities(channels, _) => {
                let priorities = pending.priorities.insert(Priorities::default());
                for (channel, level) in channels {
                    match channel {
                        Some(channel) => {
                            priorities.listed.push((self.channel_run(channel)?, *level))
                        }
                        None => priorities.default = *level,
                    }
                }
            }
            Item::BeforeUpdate(update, site) => {
                pending
                    .before_update
                    .extend(self.procedure("before_update", update, *site)?);
            }
            Item::AfterUpdate(update, site) => {
                pending
                    .after_update
                    .extend(self.procedure("after_update", update, *site)?);
                pending.after_update_site = *site;
            }
            &Item::External(name) => self.declare(name, Symbol::External)?,
            &Item::Chart(name) => self.declare(name, Symbol::Chart)?,
        }
        Ok(())
    }

    fn add_instance(&mut self, name: Identifier, origin: Origin) -> Result<()> {
        self.instances.push(Instance {
            origin,
            horizon: self.scope.globals.len(),
            used: false,
        });
        self.declare(name, Symbol::Instance(self.instances.len() - 1))
    }

    fn instantiation(&mut self, partial: &Arc<Instantiation>) -> Result<()> {
        let template = partial.template;
        match self.resolve(template.name, template.site)? {
            Symbol::Instance(index) => {
                let arity = self.instances[index].origin.arity();
                self.check_arity(arity, partial.arguments.len(), template.site)?;
                self.add_instance(partial.name, Origin::Partial(partial.clone(), index))
            }
            Symbol::Chart => self.declare(partial.name, Symbol::Chart),
            _ => Err(self.blame(template.site, "is not a template")),
        }
    }

    /// The channels that one entry of a priority declaration stands for.
    fn channel_run(&mut self, expr: &tree::Expr) -> Result<Range<usize>> {
        let value = self.fixed_term(expr)?;
        if let Value::Object(object) = &value
            && let Some(first) = object.fixed(CHANNELS)
        {
            let length = object.ty.size()[CHANNELS] as usize;
            self.spend(length, expr.site)?;
            return Ok(first..first + length);
        }
        Err(self.mismatch(&value, "a channel", expr.site))
    }

    /// Refuses the functions that UPPAAL calls before a verification, if they change the state.
    fn check_hooks(&mut self) -> Result<()> {
        for hook in ["__ON_CONSTRUCT__", "__ON_BEGIN__"] {
            let name = self.texts.names.intern(hook);
            let locals = self
                .members
                .iter()
                .filter_map(|members| members.frame.get(&name));
            for symbol in locals.chain(self.scope.find(name)) {
                if let Symbol::Empty(error) = symbol {
                    return Err(error.clone());
                }
                if let Symbol::Function(function) = symbol
                    && function.effects.writes.state
                {
                    let site = function.effects.first_write.unwrap_or_default();
                    let message = format!("`{hook}` is not supported where it changes the state");
                    return Err(Cause::Unsupported.at(site, message));
                }
            }
        }
        Ok(())
    }

    /// Puts `before_update` on the edge that updates first and `after_update` on the last.
    fn surround_updates(&mut self, pending: &Pending) -> Result<()> {
        let (before, after) = (&pending.before_update, &pending.after_update);
        let site = pending.after_update_site;
        if !after.is_empty()
            && self
                .network
                .channels
                .iter()
                .any(|channel| channel.broadcast)
        {
            let message = "`after_update` is not supported in a model with broadcast channels";
            return Err(Cause::Unsupported.at(site, message));
        }
        let edges: usize = self
            .network
            .processes
            .iter()
            .map(|process| process.edges.len())
            .sum();
        if !before.is_empty() || !after.is_empty() {
            self.spend(edges.saturating_mul(before.len() + after.len()), site)?;
        }
        for edge in self
            .network
            .processes
            .iter_mut()
            .flat_map(|process| &mut process.edges)
        {
            if !matches!(edge.synchronisation, Synchronisation::Receive(_)) {
                edge.update.splice(..0, before.iter().cloned());
            }
            if !matches!(edge.synchronisation, Synchronisation::Send(_)) {
                edge.update.extend_from_slice(after);
            }
        }
        Ok(())
    }
}
