//! A template for each lifecycle, and a process for each object.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use hashbrown::HashMap;
use tazo_checker::network::{LocationId, Urgency};

use super::{Builder, EdgeMeaning};
use crate::uml::crud::model::lifecycle::{EventId, Lifecycle};
use crate::uml::crud::model::object::Object;
use crate::uml::crud::model::states::States;
use crate::uml::generated::document::{Edge, Location, Template};
use crate::uml::generated::identifiers::Identifiers;

/// The names in a lifecycle's template.
#[derive(Clone, Debug)]
pub(crate) struct LifecycleTemplate {
    name: String,
    /// The constant for each state.
    pub constants: Vec<String>,
    /// The template's error locations.
    errors: Vec<(EventId, String)>,
    meanings: Vec<EdgeMeaning>,
}

/// The templates so far, by the address of their lifecycle, their first state and their events.
pub(super) type LifecycleTemplates =
    HashMap<(*const Lifecycle, usize, BTreeSet<EventId>), LifecycleTemplate>;

/// The names of one object.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub process: String,
    /// Mirrors the process's location, for guards to read.
    pub variable: String,
    /// The call and the return channel of each event.
    pub channels: BTreeMap<EventId, [String; 2]>,
    pub template: LifecycleTemplate,
}

impl Instance {
    /// The locations in which it refuses an event.
    pub fn errors(&self, event: EventId) -> Vec<String> {
        let errors = self.template.errors.iter().filter(|it| it.0 == event);
        (errors.map(|(_, name)| format!("{}.{name}", self.process))).collect()
    }
}

impl Builder {
    /// `forget` is the channel on which it goes back to its first state, once its variable has.
    pub(super) fn add_object(&mut self, object: &Object, forget: &str) -> Instance {
        let (lifecycle, events) = (&object.lifecycle, &object.events);
        let key = (
            std::sync::Arc::as_ptr(lifecycle),
            object.first,
            events.clone(),
        );
        if !self.lifecycles.contains_key(&key) {
            let template = self.add_lifecycle(object);
            self.lifecycles.insert(key.clone(), template);
        }
        let template = self.lifecycles[&key].clone();
        let process = self.names.fresh(&object.name);
        let variable = self.names.fresh(&format!("state_{process}"));
        let channels = channels(object, |name| {
            self.names.fresh(&format!("{name}_{process}"))
        });
        let list = Vec::from_iter(channels.values().flatten().map(String::as_str)).join(", ");
        let first = &template.constants[object.first];
        self.declare(format_args!("int {variable} = {first};\nchan {list};"));
        let (system, name) = (&mut self.document.system, &template.name);
        _ = writeln!(system, "{process} = {name}({variable}, {forget}, {list});");
        self.processes
            .push((process.clone(), template.meanings.clone()));
        Instance {
            process,
            variable,
            channels,
            template,
        }
    }

    fn add_lifecycle(&mut self, object: &Object) -> LifecycleTemplate {
        let (lifecycle, first) = (&object.lifecycle, object.first);
        let mut name = format!("{}_lifecycle", lifecycle.name);
        if first != lifecycle.initial {
            name = format!("{name}_from_{}", lifecycle.states[first]);
        }
        let (mut names, mut constants) = (Identifiers::default(), Vec::new());
        let mut parameters = format!("int &{}, ", names.fresh("now"));
        _ = write!(parameters, "broadcast chan &{}", names.fresh("forget"));
        let channels = channels(object, |name| names.fresh(name));
        for [call, back] in channels.values() {
            _ = write!(parameters, ", chan &{call}, chan &{back}");
        }
        for (index, state) in lifecycle.states.iter().enumerate() {
            let constant = self.constants.entry((state.clone(), index));
            let constant = constant.or_insert_with(|| {
                let constant = self.names.fresh(&format!("is_{state}"));
                let declarations = &mut self.document.declarations;
                _ = writeln!(declarations, "const int {constant} = {index};");
                constant
            });
            constants.push(constant.clone());
            names.fresh(constant);
        }
        let mut template = Template {
            name: self.names.fresh(&name),
            parameters,
            initial: LocationId(first as u32),
            ..Template::default()
        };
        let mut locate = |template: &mut Template, name: &str, urgency| {
            template.locations.push(Location {
                name: names.fresh(name),
                urgency,
                ..Location::default()
            });
            template.locations.len() - 1
        };
        for state in &lifecycle.states {
            locate(&mut template, &capitalised(state), Urgency::Normal);
        }
        let states = Vec::from_iter(template.locations.iter().map(|it| it.name.clone()));
        let (mut errors, mut meanings) = (Vec::new(), Vec::new());
        for (state, targets) in lifecycle.targets.iter().enumerate() {
            let is_ambiguous = |it: &&String| it[..1] == states[state][..1];
            let short = match states.iter().filter(is_ambiguous).count() {
                1 => &states[state][..1],
                _ => &states[state],
            };
            for (&event, [call, back]) in &channels {
                let (letter, targets) = (lifecycle.short_name(event), targets[event]);
                for target in lifecycle.members(lifecycle.after(States::only(state), event)) {
                    let name = match targets.is_empty() {
                        true => format!("Error_{letter}_{short}"),
                        false => format!("{letter}_{short}_to_{}", states[target]),
                    };
                    let middle = locate(&mut template, &name, Urgency::Committed);
                    if targets.is_empty() {
                        errors.push((event, template.locations[middle].name.clone()));
                    }
                    let mut call = edge(state, middle, format!("{call}?"));
                    if target != state {
                        call.update = format!("now = {}", constants[target]);
                    }
                    (template.edges).extend([call, edge(middle, target, format!("{back}!"))]);
                    meanings.extend([EdgeMeaning::Change(target), EdgeMeaning::None]);
                }
            }
            if state != first {
                template.edges.push(Edge {
                    guard: format!("now == {}", constants[first]),
                    ..edge(state, first, "forget?".to_owned())
                });
                meanings.push(EdgeMeaning::None);
            }
        }
        let names = LifecycleTemplate {
            name: template.name.clone(),
            constants,
            errors,
            meanings,
        };
        self.document.templates.push(template);
        names
    }
}

/// The call and the return channel of each event of an object, under the names that `fresh` gives.
fn channels(
    object: &Object,
    mut fresh: impl FnMut(&str) -> String,
) -> BTreeMap<EventId, [String; 2]> {
    let pair = |&event: &EventId| {
        let name = object.lifecycle.short_name(event);
        (event, ['c', 'r'].map(|way| fresh(&format!("{way}_{name}"))))
    };
    object.events.iter().map(pair).collect()
}

fn edge(source: usize, target: usize, synchronisation: String) -> Edge {
    Edge {
        source: LocationId(source as u32),
        target: LocationId(target as u32),
        synchronisation,
        ..Edge::default()
    }
}

fn capitalised(name: &str) -> String {
    let mut name = name.to_owned();
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    name
}
