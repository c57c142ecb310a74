//! What a clause means only in the light of the other steps.

use super::{Actions, Resolver, Task};
use crate::uml::NodeId;
use crate::uml::crud::model::lifecycle::{CREATE, SAVE};
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::reading::flow;
use crate::uml::crud::reading::objects::Thing;
use crate::uml::crud::reading::sentence::direct_object;
use crate::uml::crud::reading::settings::{List, Meaning};
use crate::uml::crud::reading::targets::Target;
use crate::uml::model::NodeRef;

/// What the other actions of a use case do to an object.
pub(super) struct Elsewhere {
    pub is_created: bool,
    /// Whether an earlier `add` has it, perhaps on another branch.
    pub is_added: bool,
    pub is_read: bool,
}

impl Resolver<'_, '_> {
    /// What the clauses or the steps before act on, or else what the title does.
    pub(super) fn thing_at_hand(&self, task: Task, target: &Target) -> Option<Thing> {
        let (at, objects) = (task.at, &self.actions.objects);
        let clauses = self.actions.accesses.get(&at);
        let earlier = clauses.and_then(|it| it.range(..task.number).next_back()?.1.last());
        let last = |node| Some(self.actions.at(NodeRef { node, ..at }).next_back()?.object);
        let before = || flow::before(&self.reader.diagrams.activities[at.activity], at.node, last);
        let latest = earlier
            .map(|it| it.object)
            .or_else(|| Some(before()?.value));
        let topic = || {
            let words = self.reader.steps[at.activity].topic.as_ref()?;
            objects.target(Meaning::Update, words).ok()?.thing
        };
        let own = || target.last_resort.as_deref().map(Thing::called);
        match target.meaning {
            Meaning::Create | Meaning::Read if earlier.is_none() => topic().or_else(own),
            _ => latest.map(Thing::Object).or_else(topic).or_else(own),
        }
    }

    /// `add X` creates X, unless the use case has it from elsewhere.
    pub(super) fn meaning_of_add(
        &self,
        task: Task,
        object: ObjectId,
        elsewhere: Elsewhere,
    ) -> Meaning {
        let (settings, at) = (self.reader.settings, task.at);
        let Elsewhere {
            is_created,
            is_added,
            is_read,
        } = elsewhere;
        let (phrase, tail) = direct_object(settings, &task.clause.rest);
        let is_stored = tail.iter().any(|it| {
            [List::Stores, List::Records, List::Collections]
                .iter()
                .any(|&list| settings.is(list, it))
        });
        let reads = |node: NodeId| {
            let mut accesses = self.actions.at(NodeRef { node, ..at });
            accesses.any(|it| it.object == object).then_some(())
        };
        let activity = &self.reader.diagrams.activities[at.activity];
        let is_tested =
            flow::before(activity, at.node, reads).is_some_and(|it| it.is_past_decision);
        let is_new = phrase.iter().any(|it| it.key == "new");
        match () {
            _ if (is_created || is_added) && (is_new || is_stored) => Meaning::Save,
            _ if is_new
                || !(is_created || is_added || is_read || self.actions.given.contains(&object)) =>
            {
                Meaning::Create
            }
            _ if is_stored && is_tested => Meaning::Create,
            _ if is_stored || is_tested && !is_created || is_added => Meaning::Save,
            _ => Meaning::Update,
        }
    }

    /// After `get the bookings`, `create a booking` makes one more, whether or not any was found.
    pub(super) fn create_beside_lists(&mut self) {
        let Actions {
            accesses,
            objects,
            drawn,
            ..
        } = &mut self.actions;
        for access in accesses
            .values_mut()
            .flat_map(|it| it.values_mut().flatten())
        {
            let is_listed = self.is_listed.get(&access.object) == Some(&true)
                && !drawn.contains(&access.object);
            if access.event == CREATE
                && is_listed
                && objects.lifecycle(access.object).origin.is_none()
            {
                access.event = SAVE;
                access.rule += "; it is one more beside those that are read, so this saves it";
            }
        }
    }
}
