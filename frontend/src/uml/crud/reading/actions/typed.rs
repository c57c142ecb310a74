//! The events of XMI's typed actions, which need no words.

use hashbrown::HashMap;

use super::{Access, Resolver, Result};
use crate::uml::crud::model::lifecycle::{CREATE, DELETE, READ, UPDATE};
use crate::uml::crud::reading::flow;
use crate::uml::crud::reading::objects::Thing;
use crate::uml::crud::reading::phrase::noun_of;
use crate::uml::model::{NodeRef, ObjectActionKind};

impl Resolver<'_, '_> {
    /// XMI's typed actions. Each create makes an object of its own, which flows to the others. One
    /// that comes from elsewhere, as through a parameter, exists from the start.
    pub(super) fn read_typed(&mut self, mut nodes: Vec<NodeRef>) -> Result {
        let diagrams = self.reader.diagrams;
        let typed = |at: NodeRef| at.of(diagrams).object_action.as_ref();
        nodes.sort_by_key(|&at| typed(at).is_some_and(|it| it.kind != ObjectActionKind::Create));
        let mut counts = HashMap::<&str, usize>::new();
        for at in nodes {
            let Some((kind, class)) =
                typed(at).and_then(|it| Some((it.kind, it.class.as_deref()?)))
            else {
                self.refusals
                    .insert(at, "the file does not give its object's class".to_owned());
                continue;
            };
            let activity = &diagrams.activities[at.activity];
            let supplied = flow::supplier(activity, at.node, |node| {
                let access = self.actions.at(NodeRef { node, ..at }).next();
                let object = access.filter(|it| it.event == CREATE)?.object;
                let lineage = self
                    .reader
                    .domain
                    .lineage(&noun_of(&self.actions.objects.list[object].class));
                lineage.contains(&noun_of(class)).then_some(object)
            });
            let name = match kind {
                ObjectActionKind::Create => {
                    match *counts.entry(class).and_modify(|it| *it += 1).or_insert(1) {
                        1 => class.to_owned(),
                        number => format!("{class} {number}"),
                    }
                }
                ObjectActionKind::ReadExtent => format!("every {class}"),
                _ => format!("given {class}"),
            };
            let has_input = !matches!(
                kind,
                ObjectActionKind::Create | ObjectActionKind::ReadExtent
            );
            let is_given = has_input && supplied.is_none();
            let class = class.to_owned();
            let object = match supplied.filter(|_| has_input) {
                Some(object) => object,
                None => self.object(Thing::New { name, class })?,
            };
            if is_given {
                let given = &mut self.actions.objects.list[object];
                let present = given.lifecycle.members(!given.lifecycle.absent).next();
                given.first = present.unwrap_or(given.first);
                self.actions.given.insert(object);
            }
            let access = Access {
                object,
                event: match kind {
                    ObjectActionKind::Create => CREATE,
                    ObjectActionKind::ReadExtent | ObjectActionKind::ReadFeature => READ,
                    ObjectActionKind::WriteFeature => UPDATE,
                    ObjectActionKind::Destroy => DELETE,
                },
                is_plain: true,
                is_guess: is_given,
                is_for_all: false,
                rule: "a typed action says what it does, and its pin to what".to_owned(),
            };
            self.add(at, 0, access);
        }
        Ok(())
    }
}
