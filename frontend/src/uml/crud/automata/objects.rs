//! A template for each lifecycle, and a process for each object.

use std::fmt::Write;

use hashbrown::HashMap;
use tazo_checker::network::{LocationId, Urgency};

use super::{Builder, Meaning};
use crate::uml::crud::lifecycle::{Event, Lifecycle};
use crate::uml::crud::use_case::Object;
use crate::uml::generated::document::{Edge, Location, Template};
use crate::uml::generated::identifiers::Identifiers;

/// The names in a lifecycle's template.
#[derive(Clone, Debug)]
pub(crate) struct Mould {
    template: String,
    /// The constant for each state.
    pub constants: Vec<String>,
    /// Its error locations.
    errors: Vec<(Event, String)>,
    meanings: Vec<Meaning>,
}

/// The moulds so far, by the address of their lifecycle and their first state.
pub(super) type Moulds = HashMap<(*const Lifecycle, usize), Mould>;

/// The names of one object.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub process: String,
    /// Mirrors the process's location, for guards to read.
    pub variable: String,
    /// The call and the return channel of each event.
    pub channels: [[String; 2]; 4],
    pub mould: Mould,
}

impl Instance {
    /// The locations in which it refuses an event.
    pub fn errors(&self, event: Event) -> Vec<String> {
        let errors = self.mould.errors.iter().filter(|it| it.0 == event);
        (errors.map(|(_, name)| format!("{}.{name}", self.process))).collect()
    }
}

impl Builder {
    /// `forget` is the channel on which it goes back to its first state, once its variable has.
    pub(super) fn add_object(&mut self, object: &Object, forget: &str) -> Instance {
        let key = (std::sync::Arc::as_ptr(&object.lifecycle), object.first);
        if !self.moulds.contains_key(&key) {
            let mould = self.add_lifecycle(&object.lifecycle, object.first);
            self.moulds.insert(key, mould);
        }
        let mould = self.moulds[&key].clone();
        let process = self.names.fresh(&object.name);
        let variable = self.names.fresh(&format!("state_{process}"));
        let channels = Event::ALL.map(|event| {
            ['c', 'r'].map(|way| (self.names).fresh(&format!("{way}_{}_{process}", event.letter())))
        });
        let (list, first) = (
            channels.as_flattened().join(", "),
            &mould.constants[object.first],
        );
        self.declare(format_args!("int {variable} = {first};\nchan {list};"));
        let (system, template) = (&mut self.document.system, &mould.template);
        _ = writeln!(
            system,
            "{process} = {template}({variable}, {forget}, {list});"
        );
        self.processes
            .push((process.clone(), mould.meanings.clone()));
        Instance {
            process,
            variable,
            channels,
            mould,
        }
    }

    fn add_lifecycle(&mut self, lifecycle: &Lifecycle, first: usize) -> Mould {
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
                for target in lifecycle.members(lifecycle.after(1 << state, event)) {
                    let name = match targets {
                        0 => format!("Error_{letter}_{short}"),
                        _ => format!("{letter}_{short}_to_{}", states[target]),
                    };
                    let middle = locate(&mut template, &name, Urgency::Committed);
                    if targets == 0 {
                        errors.push((event, template.locations[middle].name.clone()));
                    }
                    let mut call = edge(state, middle, format!("c_{letter}?"));
                    if target != state {
                        call.update = format!("now = {}", constants[target]);
                    }
                    (template.edges).extend([call, edge(middle, target, format!("r_{letter}!"))]);
                    meanings.extend([Meaning::Change(target), Meaning::None]);
                }
            }
            if state != first {
                template.edges.push(Edge {
                    guard: format!("now == {}", constants[first]),
                    ..edge(state, first, "forget?".to_owned())
                });
                meanings.push(Meaning::None);
            }
        }
        let mould = Mould {
            template: template.name.clone(),
            constants,
            errors,
            meanings,
        };
        self.document.templates.push(template);
        mould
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
