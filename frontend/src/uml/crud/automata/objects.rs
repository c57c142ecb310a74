//! A template for each lifecycle, and a process for each object.

use std::fmt::Write;

use hashbrown::HashMap;
use tazo_checker::network::{LocationId, Urgency};

use super::{Builder, EdgeMeaning};
use crate::uml::crud::model::lifecycle::{Event, Lifecycle};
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
    errors: Vec<(Event, String)>,
    meanings: Vec<EdgeMeaning>,
}

/// The templates so far, by the address of their lifecycle and their first state.
pub(super) type LifecycleTemplates = HashMap<(*const Lifecycle, usize), LifecycleTemplate>;

/// The names of one object.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub process: String,
    /// Mirrors the process's location, for guards to read.
    pub variable: String,
    /// The call and the return channel of each event.
    pub channels: [[String; 2]; 4],
    pub template: LifecycleTemplate,
}

impl Instance {
    /// The locations in which it refuses an event.
    pub fn errors(&self, event: Event) -> Vec<String> {
        let errors = self.template.errors.iter().filter(|it| it.0 == event);
        (errors.map(|(_, name)| format!("{}.{name}", self.process))).collect()
    }
}

impl Builder {
    /// `forget` is the channel on which it goes back to its first state, once its variable has.
    pub(super) fn add_object(&mut self, object: &Object, forget: &str) -> Instance {
        let key = (std::sync::Arc::as_ptr(&object.lifecycle), object.first);
        if !self.lifecycles.contains_key(&key) {
            let template = self.add_lifecycle(&object.lifecycle, object.first);
            self.lifecycles.insert(key, template);
        }
        let template = self.lifecycles[&key].clone();
        let process = self.names.fresh(&object.name);
        let variable = self.names.fresh(&format!("state_{process}"));
        let channels = Event::ALL.map(|event| {
            ['c', 'r'].map(|way| (self.names).fresh(&format!("{way}_{}_{process}", event.letter())))
        });
        let (list, first) = (
            channels.as_flattened().join(", "),
            &template.constants[object.first],
        );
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

    fn add_lifecycle(&mut self, lifecycle: &Lifecycle, first: usize) -> LifecycleTemplate {
        let mut name = format!("{}_lifecycle", lifecycle.name);
        if first != lifecycle.initial {
            name = format!("{name}_from_{}", lifecycle.states[first]);
        }
        let (mut names, mut constants) = (Identifiers::default(), Vec::new());
        let mut parameters = format!("int &{}, ", names.fresh("now"));
        _ = write!(parameters, "broadcast chan &{}", names.fresh("forget"));
        for letter in Event::ALL.map(Event::letter) {
            let [call, back] = ['c', 'r'].map(|way| names.fresh(&format!("{way}_{letter}")));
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
            for (event, &targets) in Event::ALL.into_iter().zip(targets) {
                let letter = event.letter();
                for target in lifecycle.members(lifecycle.after(States::only(state), event)) {
                    let name = match targets.is_empty() {
                        true => format!("Error_{letter}_{short}"),
                        false => format!("{letter}_{short}_to_{}", states[target]),
                    };
                    let middle = locate(&mut template, &name, Urgency::Committed);
                    if targets.is_empty() {
                        errors.push((event, template.locations[middle].name.clone()));
                    }
                    let mut call = edge(state, middle, format!("c_{letter}?"));
                    if target != state {
                        call.update = format!("now = {}", constants[target]);
                    }
                    (template.edges).extend([call, edge(middle, target, format!("r_{letter}!"))]);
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
