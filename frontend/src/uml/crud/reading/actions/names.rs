//! The objects that are known before the actions are read one by one.

use std::collections::BTreeMap;

use super::{Resolver, Result, Task};
use crate::uml::NodeKind;
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::reading::notes;
use crate::uml::crud::reading::objects::Thing;
use crate::uml::crud::reading::phrase::{Word, key, key_of, noun, spelling, spelling_in_singular};
use crate::uml::crud::reading::sentence::direct_object;
use crate::uml::crud::reading::settings::{List, Meaning};

impl Resolver<'_, '_> {
    pub(super) fn add_drawn_objects(&mut self, activities: &[usize], tasks: &[Task]) -> Result {
        let diagrams = self.reader.diagrams;
        let nodes = activities
            .iter()
            .flat_map(|&it| &diagrams.activities[it].nodes);
        let nodes = nodes.filter_map(|node| match &node.kind {
            NodeKind::Object { class, .. } => Some((node.name.as_str(), class.as_deref())),
            _ => None,
        });
        let mut drawn = Vec::from_iter(nodes.chain(tasks.iter().filter_map(|&it| self.result(it))));
        // One mention with a class types all the others.
        drawn.sort_by_key(|(_, class)| class.is_none());
        for (name, class) in drawn
            .into_iter()
            .filter(|(name, _)| !key_of(name).is_empty())
        {
            let object = self.object(Thing::New {
                name: name.to_owned(),
                class: class.unwrap_or(name).to_owned(),
            })?;
            self.actions.objects.list[object].is_declared = true;
            self.actions.drawn.insert(object);
        }
        Ok(())
    }

    pub(super) fn add_noted_objects(&mut self, activities: &[usize]) -> Result {
        let (diagrams, settings) = (self.reader.diagrams, self.reader.settings);
        let pre = notes::pre(&diagrams.activities[activities[0]], settings);
        let nodes = activities
            .iter()
            .flat_map(|&it| &diagrams.activities[it].nodes);
        for item in pre
            .iter()
            .cloned()
            .chain(nodes.flat_map(|it| notes::post(it, settings)))
        {
            if let Some((subject, state)) = item.sentence.as_ref().filter(|_| item.is_claim)
                && self.actions.objects.called(subject).is_none()
                && let name = spelling(subject)
                && self
                    .reader
                    .lifecycle(&name, self.remarks)?
                    .named(state)
                    .is_some()
            {
                self.object(Thing::called(&name))?;
            }
        }
        for item in pre.iter().filter(|item| item.held) {
            if let Some(Condition::Is(id, states)) = self.actions.objects.claim(item) {
                let object = &mut self.actions.objects.list[id];
                let first = object.lifecycle.members(states).next();
                object.first = first.unwrap_or(object.first);
                self.actions.given.insert(id);
            }
        }
        Ok(())
    }

    /// `create debit entry` and `create credit entry` make two objects, even if `Entry` is a class.
    /// So do `get old card` and `create new card`.
    pub(super) fn tell_creations_apart(&mut self, tasks: &[Task]) -> Result {
        let objects = &self.actions.objects;
        let mut qualified = BTreeMap::<String, Vec<(&[Word], usize)>>::new();
        for &task in tasks
            .iter()
            .filter(|it| it.clause.meaning() <= Meaning::Read)
        {
            let phrase = direct_object(objects.settings, &task.clause.rest).0;
            if let Some((span, Thing::New { class, .. })) = objects.find(phrase)
                && span.start > 0
                && span.end == phrase.len()
                && self.result(task).is_none()
            {
                qualified
                    .entry(class)
                    .or_default()
                    .push((phrase, span.len()));
            }
        }
        let mut things = Vec::new();
        for (class, phrases) in qualified {
            let differ = phrases.iter().any(|it| key(it.0) != key(phrases[0].0));
            for &(phrase, length) in phrases.iter().filter(|_| differ) {
                let name = objects.without_leading_modifiers(phrase);
                let name = spelling_in_singular(if name.len() < length { phrase } else { name });
                things.push(Thing::New {
                    name,
                    class: class.clone(),
                });
            }
        }
        things
            .into_iter()
            .try_for_each(|it| self.object(it).map(drop))
    }

    /// What one action makes and another changes, or one finds and another deletes, is an object,
    /// even if it is called a `page` or a `key`.
    pub(super) fn add_handled_objects(&mut self, tasks: &[Task]) -> Result {
        let objects = &self.actions.objects;
        let mut meanings = BTreeMap::<_, (_, Vec<_>)>::new();
        for Task { clause, .. } in tasks {
            let name =
                objects.without_leading_modifiers(direct_object(objects.settings, &clause.rest).0);
            let is = |list| objects.settings.lists(list, name);
            if objects.find(name).is_none()
                && [List::Interface, List::Values, List::Masses]
                    .into_iter()
                    .any(is)
            {
                meanings
                    .entry(noun(name))
                    .or_insert((name, Vec::new()))
                    .1
                    .push(clause.meaning());
            }
        }
        let pairs = [
            (Meaning::Create, Meaning::Update),
            (Meaning::Create, Meaning::Delete),
            (Meaning::Read, Meaning::Delete),
        ];
        let handled = meanings.into_values().filter(|(_, all)| {
            pairs
                .iter()
                .any(|(a, b)| all.contains(a) && all.contains(b))
        });
        let things =
            Vec::from_iter(handled.map(|(name, _)| Thing::called(&spelling_in_singular(name))));
        things
            .into_iter()
            .try_for_each(|it| self.object(it).map(drop))
    }
}
