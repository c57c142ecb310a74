//! What the class and state diagrams say: which things there are, their attributes, their parts
//! and their own events.

use hashbrown::{HashMap, HashSet};

use super::machines;
use super::phrase::{Word, noun, noun_of, related_forms};
use super::settings::Settings;
use crate::uml::{Class, Diagrams};

/// Classes are known by the [`noun`] of their names.
pub(super) struct Domain<'d> {
    /// The name of each class that is declared or has a state diagram.
    names: HashMap<String, String>,
    classes: HashMap<String, Vec<&'d Class>>,
    /// The classes that have an attribute.
    owners: HashMap<String, Vec<String>>,
    /// The lifecycles' own events, by each form of their first word.
    triggers: HashMap<String, Vec<Trigger>>,
}

/// A lifecycle's own event.
#[derive(Clone, Debug)]
pub(super) struct Trigger {
    pub class: String,
    pub words: Vec<Word>,
}

impl<'d> Domain<'d> {
    pub fn new(diagrams: &'d Diagrams, settings: &Settings) -> Self {
        let mut domain = Self {
            names: HashMap::new(),
            classes: HashMap::new(),
            owners: HashMap::new(),
            triggers: HashMap::new(),
        };
        // An enumeration is the type of an attribute: `OrderStatus` is no object.
        for class in diagrams.classes.iter().filter(|it| it.literals.is_empty()) {
            let key = noun_of(&class.name);
            for attribute in &class.attributes {
                let owners = domain.owners.entry(noun_of(&attribute.name));
                owners.or_default().push(key.clone());
            }
            domain.classes.entry_ref(&key).or_default().push(class);
            (domain.names.entry(key)).or_insert_with(|| class.name.clone());
        }
        for machine in &diagrams.state_machines {
            let triggers = machine.transitions.iter().flat_map(|it| &it.triggers);
            let own = triggers.filter_map(|it| machines::event(machine, it, settings).err());
            let (own, mut seen) = (Vec::from_iter(own), HashSet::new());
            for (class, name) in machines::subjects(machine) {
                for words in own
                    .iter()
                    .filter(|it| seen.insert((class.clone(), noun(it))))
                {
                    for form in words.iter().take(1).flat_map(|it| related_forms(&it.key)) {
                        domain.triggers.entry(form).or_default().push(Trigger {
                            class: class.clone(),
                            words: words.clone(),
                        });
                    }
                }
                domain.names.entry(class).or_insert(name);
            }
        }
        domain.names.remove("");
        domain
    }

    pub fn name(&self, class: &str) -> Option<&str> {
        self.names.get(class).map(String::as_str)
    }

    /// The classes that declare an attribute of that name.
    pub fn owners(&self, attribute: &[Word]) -> &[String] {
        self.owners.get(&noun(attribute)).map_or(&[], Vec::as_slice)
    }

    /// The own events that may start with a word.
    pub fn triggers(&self, verb: &Word) -> &[Trigger] {
        self.triggers.get(&verb.key).map_or(&[], Vec::as_slice)
    }

    /// A class and its ancestors.
    pub fn lineage(&self, class: &str) -> Vec<String> {
        let (mut lineage, mut seen) = (
            vec![class.to_owned()],
            HashSet::<_>::from([class.to_owned()]),
        );
        let mut next = 0;
        while let Some(class) = lineage.get(next) {
            let declared = self.classes.get(class).into_iter().flatten();
            let parents = declared.flat_map(|it| &it.parents).map(|it| noun_of(it));
            lineage.extend(parents.filter(|it| seen.insert(it.clone())));
            next += 1;
        }
        lineage
    }

    /// The parts of a class and of its ancestors, and their parts.
    pub fn parts(&self, class: &str) -> HashSet<String> {
        let (mut parts, mut wholes) = (HashSet::new(), vec![class.to_owned()]);
        while let Some(whole) = wholes.pop() {
            for class in self.lineage(&whole) {
                let declared = self.classes.get(&class).into_iter().flatten();
                let own = declared.flat_map(|it| &it.parts).map(|it| noun_of(it));
                wholes.extend(own.filter(|it| parts.insert(it.clone())));
            }
        }
        parts
    }
}
