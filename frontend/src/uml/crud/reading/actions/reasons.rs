//! The account of how an action was read.

use super::Resolver;
use crate::uml::crud::reading::account::{Account, ActionReading, Effect};
use crate::uml::crud::reading::phrase::{compound, spelling};
use crate::uml::crud::reading::settings::{action_line, list_line};
use crate::uml::crud::reading::steps::Step;
use crate::uml::crud::reading::topic::Topic;
use crate::uml::model::NodeRef;

impl Resolver<'_, '_> {
    pub(super) fn reading(&self, at: NodeRef, step: &Step) -> ActionReading {
        let (objects, text) = (&self.actions.objects, &at.of(self.reader.diagrams).name);
        let accesses = Vec::from_iter(self.actions.at(at));
        let effects = accesses.iter().map(|access| {
            let object = &objects.list[access.object];
            Effect {
                event: object.lifecycle.events[access.event].clone(),
                kind: object.lifecycle.kind(access.event),
                object: object.name.clone(),
            }
        });
        let clause = step.sentence.clauses.first();
        let first = spelling(clause.map_or(&[], |it| compound(&it.words))).to_lowercase();
        let mut account = match (
            &step.person,
            self.refusals.get(&at),
            clause.and_then(|it| it.verb),
        ) {
            (Some(person), ..) => Account::new(&person.rule, Some(person.setting.clone())),
            _ if !accesses.is_empty() => Account {
                rule: Vec::from_iter(accesses.iter().map(|it| it.rule.as_str())).join("; "),
                setting: Some(action_line(text, "none")),
                is_guess: accesses.iter().any(|it| it.is_guess),
            },
            (_, Some(why), _) if !why.is_empty() => {
                Account::new(why, Some(action_line(text, "update OBJECT")))
            }
            (_, _, Some(verb)) => Account::new(
                format!("`{}` touches no stored data", verb.text),
                Some(list_line("verbs.update", &verb.text)),
            ),
            _ if first.is_empty() => Account::new("it has no text", None),
            _ => Account::new(
                format!("`{first}` is in no list of verbs"),
                Some(list_line("verbs.update", &first)),
            ),
        };
        if step.is_replaced {
            let plain = objects.settings.replacement(text).unwrap_or_default();
            account.rule = format!("the settings read it as `{plain}`");
            account.setting = None;
        }
        ActionReading {
            effects: effects.collect(),
            is_dialogue: step.person.is_some(),
            topics: Topic::all_of(objects.settings, step),
            account,
        }
    }
}
