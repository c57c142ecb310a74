//! What each action of a use case does to which object.
//!
//! Names are learnt in order: from object nodes and notes, then from the actions that create and
//! read, then from the others. An action that names no object comes last, and looks at those before
//! it.

mod context;
mod names;
mod own_events;
mod reasons;
mod typed;
mod worded;

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::flow;
use super::objects::{Objects, Thing};
use super::reader::Reader;
use super::remarks::Remarks;
use super::sentence::Clause;
use super::settings::Meaning;
use super::steps::Step;
use crate::Diagnostic;
use crate::uml::crud::model::lifecycle::{CREATE, EventId, READ, SAVE};
use crate::uml::crud::model::object::ObjectId;
use crate::uml::model::NodeRef;

/// The objects of a use case, and what its actions do to them.
pub(super) struct Actions<'a> {
    /// The use case's own activity.
    pub activity: usize,
    pub objects: Objects<'a>,
    /// The events of each action, by the numbers of their clauses.
    accesses: HashMap<NodeRef, BTreeMap<usize, Vec<Access>>>,
    /// The known object of each action of the system whose verb is in no list.
    pub mentions: HashMap<NodeRef, ObjectId>,
    /// The objects that a `pre:` note gives a state.
    pub given: HashSet<ObjectId>,
    /// Those, and the objects that some action creates, reads or saves.
    pub sought: HashSet<ObjectId>,
    /// The objects of the object nodes and pins.
    pub drawn: HashSet<ObjectId>,
}

#[derive(Clone, Debug)]
pub(super) struct Access {
    pub object: ObjectId,
    pub event: EventId,
    /// Whether its verb is an event's name, and its direct object the object's.
    pub is_plain: bool,
    pub is_guess: bool,
    /// Whether it acts on all that a read in the plural has found, which may well be none.
    pub is_for_all: bool,
    rule: String,
}

/// One clause of a step of the system.
#[derive(Clone, Copy)]
struct Task<'t, 'a> {
    at: NodeRef,
    step: &'t Step<'a>,
    number: usize,
    clause: &'t Clause<'a>,
}

struct Resolver<'r, 'a> {
    reader: &'r mut Reader<'a>,
    remarks: &'r mut Remarks,
    actions: Actions<'a>,
    /// Why the first clause with a verb for data has no object.
    refusals: HashMap<NodeRef, String>,
    /// For each object that is read, whether that is only ever in the plural.
    is_listed: HashMap<ObjectId, bool>,
}

type Result<T = ()> = std::result::Result<T, Diagnostic>;

impl<'a> Actions<'a> {
    /// Reads the activities of one use case, its own first.
    pub fn read(
        reader: &mut Reader<'a>,
        activities: &[usize],
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let all = reader.steps.clone();
        let steps = activities.iter().flat_map(|&activity| {
            let steps = all[activity].list.iter();
            steps.map(move |step| (NodeRef::new(activity, step.node), step))
        });
        let steps =
            Vec::from_iter(steps.filter(|(at, _)| reader.callee(at.of(reader.diagrams)).is_none()));
        let is_typed = |at: NodeRef| at.of(reader.diagrams).object_action.is_some();
        let (typed, worded): (Vec<_>, Vec<_>) = (steps.iter().copied())
            .filter(|(_, step)| step.person.is_none())
            .partition(|(at, step)| is_typed(*at) && !step.is_replaced);
        let tasks = worded.into_iter().flat_map(|(at, step)| {
            let clauses = step.sentence.clauses.iter().enumerate();
            clauses.map(move |(number, clause)| Task {
                at,
                step,
                number,
                clause,
            })
        });
        let tasks = Vec::from_iter(tasks);
        let mut resolver = Resolver {
            actions: Self {
                objects: Objects::new(reader.settings, reader.domain.clone()),
                accesses: HashMap::new(),
                mentions: HashMap::new(),
                activity: activities[0],
                given: HashSet::new(),
                sought: HashSet::new(),
                drawn: HashSet::new(),
            },
            reader,
            remarks,
            refusals: HashMap::new(),
            is_listed: HashMap::new(),
        };
        resolver.add_drawn_objects(activities, &tasks)?;
        resolver.add_noted_objects(activities)?;
        resolver.read_typed(typed.into_iter().map(|(at, _)| at).collect())?;
        resolver.read_worded(&tasks)?;
        for (at, step) in steps {
            let reading = resolver.reading(at, step);
            resolver.reader.actions.entry(at).or_insert(reading);
        }
        let mut actions = resolver.actions;
        actions.sought = &actions.with_events(&[CREATE, READ, SAVE]) | &actions.given;
        Ok(actions)
    }

    /// The events of an action, in order.
    pub fn at(&self, node: NodeRef) -> impl DoubleEndedIterator<Item = &Access> {
        self.accesses
            .get(&node)
            .into_iter()
            .flat_map(|it| it.values().flatten())
    }

    /// The objects that some action has one of some events for.
    pub fn with_events(&self, events: &[EventId]) -> HashSet<ObjectId> {
        let all = self.accesses.values().flat_map(|it| it.values().flatten());
        all.filter(|it| events.contains(&it.event))
            .map(|it| it.object)
            .collect()
    }
}

impl<'a> Resolver<'_, 'a> {
    fn object(&mut self, thing: Thing) -> Result<ObjectId> {
        Ok(match thing {
            Thing::Object(object) => object,
            Thing::New { name, class } => {
                let lifecycle = self.reader.lifecycle(&class, self.remarks)?;
                self.actions.objects.add(&name, &class, lifecycle)
            }
        })
    }

    fn add(&mut self, at: NodeRef, clause: usize, access: Access) {
        let clauses = self.actions.accesses.entry(at).or_default();
        clauses.entry(clause).or_default().push(access);
    }

    /// The object node or pin that holds what a clause creates or reads.
    fn result(&self, task: Task) -> Option<(&'a str, Option<&'a str>)> {
        let diagrams = self.reader.diagrams;
        let (activity, node) = (&diagrams.activities[task.at.activity], task.at.of(diagrams));
        let yields = |it: &Clause| it.meaning() <= Meaning::Read;
        let is_last = task.step.sentence.clauses.iter().rposition(yields) == Some(task.number);
        is_last.then(|| flow::result(activity, node, &task.clause.rest))?
    }
}
