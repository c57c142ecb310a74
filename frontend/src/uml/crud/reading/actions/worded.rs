//! The events of the actions that are written as sentences.

use hashbrown::HashSet;

use super::context::Elsewhere;
use super::{Access, Resolver, Result, Task};
use crate::uml::crud::model::lifecycle::{CREATE, DELETE, READ, SAVE, UPDATE};
use crate::uml::crud::reading::objects::Thing;
use crate::uml::crud::reading::sentence::{Clause, Subject, direct_object};
use crate::uml::crud::reading::settings::{Certainty, List, Meaning};
use crate::uml::crud::reading::targets::{Found, Target};

impl<'a> Resolver<'_, 'a> {
    pub(super) fn read_worded(&mut self, tasks: &[Task<'_, 'a>]) -> Result {
        let settings = self.reader.settings;
        self.tell_creations_apart(tasks)?;
        self.add_handled_objects(tasks)?;
        // A short name is known by the time that a longer phrase holds it.
        let mut order = tasks.to_vec();
        order.sort_by_cached_key(|it| {
            let phrase = direct_object(settings, &it.clause.rest).0;
            let length = self.actions.objects.without_leading_modifiers(phrase).len();
            (
                it.clause.meaning().max(Meaning::Read),
                length,
                it.clause.meaning(),
            )
        });
        let mut later = Vec::new();
        for task in order {
            if self.read_own_event(task)? {
                continue;
            }
            match self.target(task) {
                Ok(target) if target.thing.is_none() => later.push((task, target)),
                Ok(target) if target.meaning == Meaning::Add => {
                    let thing = target.thing.map(|it| self.object(it)).transpose()?;
                    let thing = thing.map(Thing::Object);
                    later.push((task, Target { thing, ..target }));
                }
                Ok(target) => self.settle(task, target)?,
                Err(_) if task.clause.meaning() == Meaning::None => self.note_mention(task),
                Err(why) => _ = self.refusals.entry(task.at).or_insert(why),
            }
        }
        later.sort_by_key(|(task, _)| (task.at, task.number));
        let (created, read) = (
            self.actions.with_events(&[CREATE, SAVE]),
            self.actions.with_events(&[READ]),
        );
        let mut added = HashSet::new();
        for (task, mut target) in later {
            target.thing = target
                .thing
                .take()
                .or_else(|| self.thing_at_hand(task, &target));
            let Some(thing) = target.thing.clone() else {
                self.refusals
                    .entry(task.at)
                    .or_insert_with(|| "it has no object".to_owned());
                continue;
            };
            if target.meaning == Meaning::Add {
                let object = self.object(thing)?;
                let elsewhere = Elsewhere {
                    is_created: created.contains(&object),
                    is_added: !added.insert(object),
                    is_read: read.contains(&object),
                };
                target.meaning = self.meaning_of_add(task, object, elsewhere);
            }
            self.settle(task, target)?;
        }
        self.create_beside_lists();
        Ok(())
    }

    fn target(&self, task: Task) -> Found {
        let (objects, Clause { rest, .. }) = (&self.actions.objects, task.clause);
        if let Some(object) = self.result(task).and_then(|(name, _)| objects.named(name)) {
            let target = Target::new(
                Thing::Object(object),
                task.clause.meaning(),
                "the object node after it",
            );
            return Ok(Target {
                is_plain: true,
                ..target
            });
        }
        match task.clause.meaning() {
            Meaning::None if task.clause.verb.is_none() => {
                // Whatever is done to `a new order` makes one, unless the verb is known not to.
                let phrase = direct_object(objects.settings, rest).0;
                let found = objects
                    .find(phrase)
                    .filter(|(span, _)| *span == (1..phrase.len()));
                let (_, thing) = found.filter(|_| phrase[0].key == "new").ok_or("")?;
                let target =
                    Target::new(thing, Meaning::Create, "its direct object, which is `new`");
                Ok(Target {
                    is_guess: true,
                    ..target
                })
            }
            Meaning::None => Err(String::new()),
            // `Order is found` tells what a read gave.
            Meaning::Read if task.clause.is_passive && !task.clause.words[0].has_ed() => {
                Err(String::new())
            }
            Meaning::Create | Meaning::Add if task.clause.is_conditional() => {
                objects.target(Meaning::Save, rest)
            }
            Meaning::Update | Meaning::Delete if task.clause.is_conditional() => {
                Err("it has a condition of its own; draw that as a decision".to_owned())
            }
            meaning => objects.target(meaning, rest),
        }
    }

    fn note_mention(&mut self, task: Task) {
        let objects = &self.actions.objects;
        let phrase = direct_object(objects.settings, &task.clause.rest).0;
        if let Some((_, Thing::Object(object))) =
            objects.find(phrase).filter(|_| task.clause.verb.is_none())
        {
            self.actions.mentions.insert(task.at, object);
        }
    }

    /// Adds the event of a clause, for its target and for each known object that `and` joins to it.
    fn settle(&mut self, task: Task, target: Target) -> Result {
        let (objects, clause) = (&self.actions.objects, task.clause);
        let mut things = objects.joined(&target, &clause.rest);
        things.splice(..0, target.thing);
        let certainty = clause.verb.map_or(Certainty::Guess, |it| it.certainty);
        let verb = clause.verb.map_or(&clause.words[0].key, |it| &it.text);
        let means = match certainty {
            Certainty::Guess => "is taken to mean",
            _ => "means",
        };
        let is_unsure =
            clause.is_passive || matches!(task.step.sentence.subject, Subject::Other(_));
        let phrase = direct_object(objects.settings, &clause.rest).0;
        let is_plural = phrase.last().is_some_and(|it| {
            it.has_s() && !objects.settings.is(List::Masses, it)
                || objects.settings.is(List::Collections, it)
        });
        let mut seen = HashSet::new();
        for thing in things {
            let object = self.object(thing)?;
            let event = match target.meaning {
                Meaning::Create => CREATE,
                Meaning::Read => READ,
                Meaning::Delete => DELETE,
                Meaning::Save => SAVE,
                _ => UPDATE,
            };
            if event == READ {
                *self.is_listed.entry(object).or_insert(true) &= is_plural;
            }
            let lifecycle = self.actions.objects.lifecycle(object);
            let own = lifecycle
                .event_into(&clause.rest)
                .filter(|_| event == UPDATE);
            let event = own.unwrap_or(event);
            let (event_name, name) = (
                &lifecycle.events[event],
                &self.actions.objects.list[object].name,
            );
            let access = Access {
                object,
                event,
                is_plain: certainty == Certainty::Definite
                    && target.is_plain
                    && !is_unsure
                    && !is_plural,
                is_for_all: is_plural && self.is_listed.get(&object) == Some(&true),
                is_guess: certainty == Certainty::Guess || target.is_guess || is_unsure,
                rule: format!("`{verb}` {means} {event_name}; {name}: {}", target.rule),
            };
            if seen.insert(object) {
                self.add(task.at, task.number, access);
            }
        }
        Ok(())
    }
}
