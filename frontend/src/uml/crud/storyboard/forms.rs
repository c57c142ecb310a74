//! Which objects a step of the dialogue takes in or shows.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::Form;
use super::possible::Possible;
use crate::ids::with_ids;
use crate::uml::crud::model::lifecycle::Event;
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::use_case::{PlaceId, Role, UseCase};
use crate::uml::crud::reading::{Side, Topic, UseCases, Word, key_of, mentions, noun, noun_of};
use crate::uml::model::NodeRef;
use crate::uml::{Class, Diagrams, NodeId, NodeKind};

/// The name of an object or a class is looked for in at most this many words in a row.
const LONGEST_NAME: usize = 5;

/// How many places ahead of a step the object that it is about is looked for.
const FORESIGHT: usize = 50;

/// The classes, by the nouns of their names.
pub(super) struct Classes<'d>(HashMap<String, &'d Class>);

impl<'d> Classes<'d> {
    pub fn new(diagrams: &'d Diagrams) -> Self {
        let classes = diagrams.classes.iter().rev();
        Self(classes.map(|class| (noun_of(&class.name), class)).collect())
    }

    /// A class, after its ancestors.
    fn lineage(&self, name: &str) -> Vec<&'d Class> {
        let (mut lineage, mut seen, mut stack) = (Vec::new(), HashSet::new(), vec![noun_of(name)]);
        while let Some(key) = stack.pop() {
            if let Some(&class) = self.0.get(&key).filter(|_| seen.insert(key.clone())) {
                lineage.push(class);
                stack.extend(class.parents.iter().map(|parent| noun_of(parent)));
            }
        }
        lineage.reverse();
        lineage
    }
}

/// Finds the forms of one use case's steps.
pub(super) struct Forms<'w, 'd> {
    all: &'w UseCases<'d>,
    use_case: &'w UseCase,
    classes: &'w Classes<'d>,
    /// The objects by the nouns of their names, or else of their classes.
    objects: HashMap<String, ObjectId>,
    /// Whether some step is a person's.
    has_people: bool,
}

impl<'w, 'd> Forms<'w, 'd> {
    pub fn new(all: &'w UseCases<'d>, use_case: &'w UseCase, classes: &'w Classes<'d>) -> Self {
        let objects = Vec::from_iter(with_ids(&use_case.objects));
        let by_class = objects
            .iter()
            .rev()
            .map(|(id, it)| (noun_of(&it.class), *id));
        let by_name = objects
            .iter()
            .rev()
            .map(|(id, it)| (noun_of(&it.name), *id));
        let mut readings = (use_case.places.iter()).filter_map(|it| all.actions.get(&it.node_ref));
        Self {
            all,
            use_case,
            classes,
            objects: by_class.chain(by_name).collect(),
            has_people: readings.any(|it| it.is_dialogue),
        }
    }

    /// The objects that are drawn beside a step, or else those that it acts on, and those that its
    /// words take in or show. An object that surely does not exist is not shown.
    pub fn at(&self, place: PlaceId, possible: &Possible) -> Vec<Form<'d>> {
        let node_ref = self.use_case.places[place].node_ref;
        let mut forms = self.drawn(node_ref);
        let has_input = forms.iter().any(|it| it.is_input);
        let is_missing = |form: &Form| {
            let object = self.objects.get(&noun_of(&form.object));
            !form.is_input && object.is_some_and(|&it| !possible.may_exist(self.use_case, it))
        };
        let reading = self.all.actions.get(&node_ref);
        let topics = reading.into_iter().flat_map(|it| &it.topics);
        for topic in topics.filter(|it| !(it.is_input && has_input)) {
            forms.extend(self.worded(place, topic));
        }
        forms.retain(|it| !is_missing(it));
        // Where nobody is drawn who could enter an object, the step that stores it takes it in.
        let effects = reading
            .into_iter()
            .flat_map(|it| &it.effects)
            .map(|effect| {
                let stores = matches!(effect.kind, Event::Create | Event::Update);
                self.form(&effect.object, None, stores && !self.has_people)
            });
        let mut seen = HashSet::new();
        let forms = effects
            .chain(forms)
            .filter(|it| seen.insert(key_of(&it.object)));
        let mut forms = Vec::from_iter(forms);
        forms.sort_by_key(|form| form.is_input);
        forms
    }

    fn form(&self, object: &str, class: Option<&str>, is_input: bool) -> Form<'d> {
        let known = || self.objects.get(&noun_of(object));
        let class = class.or_else(|| Some(&self.use_case.objects[*known()?].class));
        Form {
            object: object.to_owned(),
            is_input,
            classes: self.classes.lineage(class.unwrap_or(object)),
            only: Vec::new(),
        }
    }

    fn form_of(&self, object: ObjectId, is_input: bool) -> Form<'d> {
        let object = &self.use_case.objects[object];
        self.form(&object.name, Some(&object.class), is_input)
    }

    /// The object nodes and pins. A user fills in those after their action. All others are shown:
    /// those after any other action, and those that the system hands to it.
    fn drawn(&self, node_ref: NodeRef) -> Vec<Form<'d>> {
        let activity = &self.all.diagrams.activities[node_ref.activity];
        let side = |node| self.all.side(NodeRef { node, ..node_ref });
        let is_entered = side(node_ref.node) == Side::User || self.takes_in(node_ref);
        let node = &activity[node_ref.node];
        let is_from_system = |object: &NodeId| {
            let mut edges = activity[*object].incoming.iter();
            edges.all(|&it| side(activity[it].source) == Side::System)
        };
        let before = node.incoming.iter().map(|&edge| activity[edge].source);
        let before = before.filter(is_from_system).map(|it| (it, false));
        let after = (node.outgoing.iter()).map(|&edge| (activity[edge].target, is_entered));
        let nodes = after.chain(before).filter_map(|(id, is_input)| {
            let NodeKind::Object { class, .. } = &activity[id].kind else {
                return None;
            };
            Some(self.form(&activity[id].name, class.as_deref(), is_input))
        });
        let pins = node.pins.iter().filter_map(|pin| {
            let class = pin.class.as_deref()?;
            let name = if pin.name.is_empty() {
                class
            } else {
                &pin.name
            };
            Some(self.form(name, Some(class), pin.output && is_entered))
        });
        nodes.chain(pins).collect()
    }

    fn takes_in(&self, node_ref: NodeRef) -> bool {
        let reading = self.all.actions.get(&node_ref);
        reading.is_some_and(|it| it.topics.iter().any(|topic| topic.is_input))
    }

    /// The objects and classes that a topic names. If it takes in data and names none, it is about
    /// an object of the actions ahead: one with an attribute that it names, or for `details` the next
    /// one that is stored.
    fn worded(&self, place: PlaceId, topic: &Topic) -> Vec<Form<'d>> {
        let mut forms = self.named(topic);
        if forms.is_empty() && topic.is_input {
            let mut ahead = self.accesses_after(place).into_iter();
            forms.extend(ahead.find_map(|(object, event)| {
                let mut form = self.form_of(object, true);
                form.only = attributes_in(&form, topic);
                let stores = matches!(event, Event::Create | Event::Update);
                (!form.only.is_empty() || topic.is_whole && stores).then_some(form)
            }));
        }
        forms
    }

    /// The longest name counts: an `order line` is no `order`.
    fn named(&self, topic: &Topic) -> Vec<Form<'d>> {
        let (mut forms, mut words) = (Vec::new(), &topic.object[..]);
        while !words.is_empty() {
            let mut lengths = (1..=words.len().min(LONGEST_NAME)).rev();
            let found =
                lengths.find_map(|it| Some((it, self.called(&words[..it], topic.is_input)?)));
            words = &words[found.as_ref().map_or(1, |it| it.0)..];
            let Some((_, mut form)) = found else {
                continue;
            };
            form.only = attributes_in(&form, topic);
            // The `order number` is one value, though the class may not list it.
            let value = words.first().filter(|it| topic.values.contains(it));
            if form.only.is_empty() && topic.is_input {
                form.only.extend(value.map(|it| it.text.clone()));
            }
            forms.push(form);
        }
        forms
    }

    /// The object, or else the class, that has just these words as its name.
    fn called(&self, words: &[Word], is_input: bool) -> Option<Form<'d>> {
        let noun = noun(words);
        let object = self
            .objects
            .get(&noun)
            .map(|&it| self.form_of(it, is_input));
        let class = self
            .classes
            .0
            .get(&noun)
            .filter(|it| !it.attributes.is_empty());
        object.or_else(|| class.map(|it| self.form(&it.name, Some(&it.name), is_input)))
    }

    /// The objects that the places after one act on, the nearest first, each with its event.
    fn accesses_after(&self, place: PlaceId) -> Vec<(ObjectId, Event)> {
        let (mut waiting, mut seen) = (VecDeque::from([place]), HashSet::new());
        let mut accesses = Vec::new();
        while let Some(place) = waiting.pop_front().filter(|_| seen.len() < FORESIGHT) {
            let place = &self.use_case.places[place];
            if let Role::Access(object, event) = place.role {
                accesses.push((object, self.use_case.objects[object].lifecycle.kind(event)));
            }
            let next = place
                .outgoing
                .iter()
                .map(|&it| self.use_case.arrows[it].target);
            waiting.extend(next.filter(|&it| seen.insert(it)));
        }
        accesses
    }
}

/// The attributes of a form's class that a topic singles out.
fn attributes_in(form: &Form, topic: &Topic) -> Vec<String> {
    let words = if topic.is_input {
        &topic.rest
    } else {
        &topic.object
    };
    let attributes = form.classes.iter().flat_map(|class| &class.attributes);
    let named = attributes.filter(|it| !topic.is_whole && mentions(words, &it.name));
    named.map(|it| it.name.clone()).collect()
}
