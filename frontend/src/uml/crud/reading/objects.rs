//! The objects of a use case, and what each action does to which.

use std::sync::Arc;

use hashbrown::HashMap;

use super::notes::{self, Item};
use super::phrase::{Word, key, key_of, spelling, words};
use super::reader::Reader;
use super::remarks::Remarks;
use super::settings::{Settings, Side};
use crate::Diagnostic;
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::lifecycle::{Event, Lifecycle};
use crate::uml::crud::model::object::{Object, ObjectId};
use crate::uml::model::NodeRef;
use crate::uml::{Activity, Node, NodeKind};

/// No name is looked for in more words than this.
const LONGEST_NAME: usize = 24;

pub(super) struct Objects<'a> {
    pub settings: &'a Settings,
    pub list: Vec<Object>,
    /// What each CRUD action does.
    pub accesses: HashMap<NodeRef, (ObjectId, Event)>,
    by_name: HashMap<String, ObjectId>,
    /// `None` for a class with several objects.
    by_class: HashMap<String, Option<ObjectId>>,
}

impl<'a> Objects<'a> {
    /// Reads the activities of one use case, its own first.
    pub fn read(
        reader: &mut Reader<'a>,
        activities: &[usize],
        remarks: &mut Remarks,
    ) -> Result<Self, Diagnostic> {
        let (diagrams, settings) = (reader.diagrams, reader.settings);
        let mut objects = Self {
            settings,
            list: Vec::new(),
            accesses: HashMap::new(),
            by_name: HashMap::new(),
            by_class: HashMap::new(),
        };
        let node_refs = activities.iter().flat_map(|&activity| {
            let nodes = diagrams.activities[activity].node_ids();
            nodes.map(move |node| NodeRef { activity, node })
        });
        let node_refs: Vec<_> = node_refs.collect();
        let mut actions = Vec::new();
        let mut drawn = Vec::new();
        for &node_ref in &node_refs {
            let (activity, node) = (
                &diagrams.activities[node_ref.activity],
                node_ref.of(diagrams),
            );
            if let NodeKind::Object { class, .. } = &node.kind {
                drawn.push((node.name.as_str(), class.as_deref()));
            }
            let lane = node.lane.map_or("", |lane| &activity[lane].name);
            if reader.is_plain_action(node)
                && settings.side(lane) == Side::System
                && let Some((event, rest)) = settings.verb(&node.name, lane)
            {
                let yielded = (event <= Event::Read).then(|| result(activity, node, &rest));
                drawn.extend(yielded.flatten());
                actions.push((node_ref, event, rest, yielded.flatten()));
            }
        }
        // One mention with a class types all the others.
        drawn.sort_by_key(|(_, class)| class.is_none());
        for (name, class) in drawn {
            objects.add(
                name,
                reader.lifecycle(class.unwrap_or(name), remarks)?,
                class,
            );
        }
        let pre = notes::pre(&diagrams.activities[activities[0]], settings);
        let post =
            (node_refs.iter()).flat_map(|node_ref| notes::post(node_ref.of(diagrams), settings));
        for item in pre.iter().cloned().chain(post) {
            let Some((subject, state)) = &item.sentence else {
                continue;
            };
            let name = spelling(subject);
            if objects.called(subject).is_none() {
                let lifecycle = reader.lifecycle(&name, remarks)?;
                if lifecycle.named(state).is_some() {
                    objects.add(&name, lifecycle, None);
                }
            }
        }
        // What is created or read has a name by the time that it is updated.
        actions.sort_by_key(|&(_, event, ..)| event > Event::Read);
        for (node_ref, event, rest, yielded) in actions {
            let known = match yielded {
                Some((name, _)) => objects.by_name.get(&key_of(name)).copied(),
                None => objects.first_named(&rest, event > Event::Read),
            };
            let name = spelling(own_name(&rest, event));
            let object = match known {
                None if name.is_empty() => None,
                None => objects.add(&name, reader.lifecycle(&name, remarks)?, None),
                known => known,
            };
            (objects.accesses).extend(object.map(|object| (node_ref, (object, event))));
        }
        for item in pre.iter().filter(|item| item.held) {
            if let Some(Condition::Is(object, states)) = objects.claim(item) {
                let object = &mut objects.list[object];
                let first = object.lifecycle.members(states).next();
                object.first = first.unwrap_or(object.first);
            }
        }
        Ok(objects)
    }

    pub fn lifecycle(&self, object: ObjectId) -> &Lifecycle {
        &self.list[object].lifecycle
    }

    /// What an entry of a note says of an object.
    pub fn claim(&self, item: &Item) -> Option<Condition> {
        let (subject, state) = item.sentence.as_ref()?;
        let object = self.called(subject)?;
        let states = self.lifecycle(object).named(state)?;
        let states = if item.held { states } else { !states };
        Some(Condition::Is(object, states))
    }

    /// The object that the words stand for: by its name, in either number, or by its class.
    pub fn called(&self, words: &[Word]) -> Option<ObjectId> {
        let key = (words.len() <= LONGEST_NAME).then(|| key(words))?;
        let other = |from: &str, to: &str| {
            let name = format!("{}{to}", key.strip_suffix(from)?);
            self.by_name.get(&name).copied()
        };
        let endings = [("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("", "s")];
        let mut endings = endings.iter().filter(|_| !key.is_empty());
        (endings.find_map(|(from, to)| other(from, to))).or_else(|| *self.by_class.get(&key)?)
    }

    fn first_named(&self, words: &[Word], is_lenient: bool) -> Option<ObjectId> {
        // Of two names that start together, the longer is meant.
        let stretches = (0..words.len()).flat_map(|start| {
            let ends = start + 1..=words.len().min(start + LONGEST_NAME);
            ends.rev().map(move |end| &words[start..end])
        });
        let exact = |words| self.by_name.get(&key(words)).copied();
        (stretches.clone().find_map(exact))
            .or_else(|| (stretches.filter(|_| is_lenient)).find_map(|words| self.called(words)))
    }

    /// The object of that name, which is new unless there is one.
    fn add(
        &mut self,
        name: &str,
        lifecycle: Arc<Lifecycle>,
        class: Option<&str>,
    ) -> Option<ObjectId> {
        let key = key_of(name);
        if key.is_empty() || self.by_name.contains_key(&key) {
            return self.by_name.get(&key).copied();
        }
        let (object, class) = (ObjectId::new(self.list.len()), class.unwrap_or(name));
        let bare = self.settings.without_articles(&words(name));
        self.by_name.insert(key, object);
        self.by_name.entry(self::key(&bare)).or_insert(object);
        (self.by_class.entry(key_of(class)))
            .and_modify(|only| *only = None)
            .or_insert(Some(object));
        self.list.push(Object {
            name: name.to_owned(),
            class: class.to_owned(),
            first: lifecycle.initial,
            lifecycle,
        });
        Some(object)
    }
}

/// The name and class of the object node after an action, or else of its typed output pin.
fn result<'a>(
    activity: &'a Activity,
    action: &'a Node,
    text: &[Word],
) -> Option<(&'a str, Option<&'a str>)> {
    let next = (action.outgoing.iter()).map(|&edge| &activity[activity[edge].target]);
    let nodes = next.filter_map(|node| match &node.kind {
        NodeKind::Object { class, .. } => Some((node.name.as_str(), class.as_deref())),
        _ => None,
    });
    let pins = action.pins.iter().filter(|pin| pin.output);
    let pins = pins.filter_map(|pin| {
        let class = pin.class.as_deref()?;
        let is_filler = ["", "result", "output", "out"].contains(&key_of(&pin.name).as_str());
        Some((if is_filler { class } else { &pin.name }, Some(class)))
    });
    let text = key(text);
    let named = nodes
        .chain(pins)
        .filter(|(name, _)| !key_of(name).is_empty());
    named.min_by_key(|(name, _)| !text.contains(&key_of(name)))
}

/// The words that name a new object: `book` in `search for book by title`.
fn own_name(words: &[Word], event: Event) -> &[Word] {
    let leads_in = |word: &&Word| word.is_symbol() || word.is_any(&["for", "new"]);
    let words = &words[words.iter().take_while(leads_in).count()..];
    let says_how = |word: &Word| word.is_any(&["by", "from", "with", "using", "via"]);
    let ends =
        |word: &Word| word.is_any(&["(", ",", ";"]) || event == Event::Read && says_how(word);
    &words[..words.iter().position(ends).unwrap_or(words.len())]
}
