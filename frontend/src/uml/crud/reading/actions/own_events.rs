//! The clauses that are a lifecycle's own events.

use super::{Access, Resolver, Result, Task};
use crate::uml::crud::reading::objects::Thing;
use crate::uml::crud::reading::phrase::noun_of;
use crate::uml::crud::reading::sentence::direct_object;
use crate::uml::crud::reading::settings::List;

impl Resolver<'_, '_> {
    /// Reads a clause as a lifecycle's own event, if it starts with one and is about its class.
    pub(super) fn read_own_event(&mut self, task: Task) -> Result<bool> {
        let (domain, words) = (self.reader.domain.clone(), &task.clause.words);
        let mut triggers =
            Vec::from_iter(words.first().into_iter().flat_map(|it| domain.triggers(it)));
        triggers.sort_by_key(|it| std::cmp::Reverse(it.words.len()));
        let is_sole = triggers.len() == 1;
        for trigger in triggers {
            let Some(rest) = words[1..].strip_prefix(&trigger.words[1..]) else {
                continue;
            };
            let objects = &self.actions.objects;
            let (phrase, tail) = direct_object(objects.settings, rest);
            let is_own = |thing: &Thing| noun_of(objects.class(thing)) == trigger.class;
            let named = objects.find(phrase).filter(|(span, _)| {
                span.end == phrase.len()
                    || objects.settings.lists(List::Records, &phrase[span.end..])
            });
            let thing = match named
                .map(|it| it.1)
                .or_else(|| objects.ending_in(phrase).map(Thing::Object))
            {
                Some(thing) => Some(thing).filter(is_own),
                None if !phrase.is_empty() && !objects.settings.lists(List::Pronouns, phrase) => {
                    None
                }
                None => (objects.find(tail).map(|it| it.1).filter(is_own))
                    .or_else(|| objects.of_class(&trigger.class).filter(|_| is_sole)),
            };
            let Some(thing) = thing else { continue };
            let object = self.object(thing)?;
            let lifecycle = self.actions.objects.lifecycle(object);
            if let Some(event) = lifecycle.own_event(&trigger.words) {
                let access = Access {
                    object,
                    event,
                    is_plain: true,
                    is_guess: task.clause.is_passive,
                    is_for_all: false,
                    rule: format!(
                        "`{}` is a trigger of the lifecycle `{}`",
                        lifecycle.events[event], lifecycle.name
                    ),
                };
                self.add(task.at, task.number, access);
                return Ok(true);
            }
        }
        Ok(false)
    }
}
