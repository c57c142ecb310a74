//! The objects of one use case, and the names that they go by.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::domain::Domain;
use super::notes::Item;
use super::phrase::{Word, key, key_of, noun, noun_of, spelling, spelling_in_singular, words};
use super::settings::Settings;
use crate::ids::with_ids;
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::lifecycle::{CREATE, DELETE, Lifecycle, READ, UPDATE};
use crate::uml::crud::model::object::{Object, ObjectId};

/// No name is looked for in more words than this.
const LONGEST_NAME: usize = 12;

pub(super) struct Objects<'a> {
    pub settings: &'a Settings,
    pub domain: Arc<Domain<'a>>,
    pub list: Vec<Object>,
    by_key: HashMap<String, ObjectId>,
    by_noun: HashMap<String, ObjectId>,
    /// `None` for a class with several objects.
    by_class: HashMap<String, Option<ObjectId>>,
    /// By the last words of a longer name. `None` if they end several.
    by_ending: HashMap<String, Option<ObjectId>>,
}

/// Something that an action can act on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Thing {
    Object(ObjectId),
    /// An object that the use case does not have yet.
    New {
        name: String,
        class: String,
    },
}

impl<'a> Objects<'a> {
    pub fn new(settings: &'a Settings, domain: Arc<Domain<'a>>) -> Self {
        Self {
            settings,
            domain,
            list: Vec::new(),
            by_key: HashMap::new(),
            by_noun: HashMap::new(),
            by_class: HashMap::new(),
            by_ending: HashMap::new(),
        }
    }

    pub fn lifecycle(&self, object: ObjectId) -> &Lifecycle {
        &self.list[object].lifecycle
    }

    /// What an entry of a note says of an object.
    pub fn claim(&self, item: &Item) -> Option<Condition> {
        let (subject, state) = item.sentence.as_ref().filter(|_| item.is_claim)?;
        let object = self.called(subject)?;
        let states = self.lifecycle(object).named(state)?;
        let states = if item.held { states } else { !states };
        Some(Condition::Is(object, states))
    }

    /// The object that has just this name.
    pub fn named(&self, name: &str) -> Option<ObjectId> {
        self.by_key.get(&key_of(name)).copied()
    }

    /// The object that the words stand for: by its name, in either number, or by its class.
    pub fn called(&self, words: &[Word]) -> Option<ObjectId> {
        if words.len() > LONGEST_NAME {
            return None;
        }
        self.by_key.get(&key(words)).copied().or_else(|| {
            let noun = noun(words);
            (self.by_noun.get(&noun).copied()).or_else(|| *self.by_class.get(&noun)?)
        })
    }

    /// The one object whose longer name ends in the words: a `rental agreement` is an `agreement`.
    pub fn ending_in(&self, words: &[Word]) -> Option<ObjectId> {
        *self.by_ending.get(&noun(words))?
    }

    /// The use case's one object of a declared class, which may be new.
    pub fn of_class(&self, class: &str) -> Option<Thing> {
        match self.by_class.get(class) {
            Some(Some(object)) => Some(Thing::Object(*object)),
            _ => self.domain.name(class).map(Thing::called),
        }
    }

    /// The longest name of an object or a class in a phrase. Of two that are as long, the later is
    /// nearer to the phrase's head.
    pub fn find(&self, phrase: &[Word]) -> Option<(Range<usize>, Thing)> {
        let lengths = (1..=phrase.len().min(LONGEST_NAME)).rev();
        let mut spans = lengths.flat_map(|length| {
            let starts = (0..=phrase.len() - length).rev();
            starts.map(move |start| start..start + length)
        });
        spans.find_map(|span| {
            let words = &phrase[span.clone()];
            let thing = match self.called(words) {
                Some(object) => Thing::Object(object),
                None => {
                    let class = self.domain.name(&noun(words))?.to_owned();
                    let name = match key(words) == key_of(&class) {
                        true => spelling(words),
                        false => spelling_in_singular(words),
                    };
                    Thing::New { name, class }
                }
            };
            Some((span, thing))
        })
    }

    /// The name of a thing's class.
    pub fn class<'t>(&'t self, thing: &'t Thing) -> &'t str {
        match thing {
            Thing::Object(object) => &self.list[*object].class,
            Thing::New { class, .. } => class,
        }
    }

    /// The objects that a composition makes parts of an object.
    pub fn parts(&self, whole: ObjectId) -> Vec<ObjectId> {
        let class = noun_of(&self.list[whole].class);
        let parts = self.domain.parts(&class);
        // Where a class holds its own kind, nothing tells the whole from the part.
        let is_part = |object: &Object| {
            let own = noun_of(&object.class);
            own != class
                && self
                    .domain
                    .lineage(&own)
                    .iter()
                    .any(|it| parts.contains(it))
        };
        let objects = with_ids(&self.list).filter(|(_, it)| !parts.is_empty() && is_part(it));
        objects.map(|(id, _)| id).collect()
    }

    /// The object of that name, which is new unless there is one.
    pub fn add(&mut self, name: &str, class: &str, lifecycle: Arc<Lifecycle>) -> ObjectId {
        let object = ObjectId::new(self.list.len());
        if let Err(known) = self.by_key.try_insert(key_of(name), object) {
            return *known.entry.get();
        }
        let bare = self.settings.without_articles(&words(name));
        self.by_noun.entry(noun(&bare)).or_insert(object);
        let note = |table: &mut HashMap<_, Option<_>>, key| {
            (table.entry(key).and_modify(|only| *only = None)).or_insert(Some(object));
        };
        note(&mut self.by_class, noun_of(class));
        for start in (1..bare.len()).rev().take(LONGEST_NAME) {
            note(&mut self.by_ending, noun(&bare[start..]));
        }
        self.list.push(Object {
            name: name.to_owned(),
            class: class.to_owned(),
            first: lifecycle.initial,
            events: [CREATE, READ, UPDATE, DELETE].into(),
            is_declared: self.domain.name(&noun_of(class)).is_some(),
            lifecycle,
        });
        object
    }
}

impl Thing {
    /// An object whose class is its name.
    pub fn called(name: &str) -> Self {
        Self::New {
            name: name.to_owned(),
            class: name.to_owned(),
        }
    }
}
