//! The labels that use cases need, and those that they lose by changing an object.

use hashbrown::{HashMap, HashSet};

use super::notes::{self, Item};
use super::objects::Objects;
use super::phrase::{noun, noun_of};
use super::reader::Reader;
use super::remarks::Remarks;
use super::settings::Settings;
use crate::ids::with_ids;
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::states::States;
use crate::uml::crud::model::use_case::{
    Claim, Ending, Literal, OUTERMOST, Place, ROOT, Role, UseCase,
};
use crate::uml::{Activity, NodeKind};

/// The most cases that are told apart at one final node.
const MOST_ENDINGS: usize = 64;

pub(super) struct Labels {
    /// What each activity needs to start.
    pub pre: Vec<Vec<Item>>,
    /// For the key of each label in a `pre:` note, the first two activities that need it held.
    needed: HashMap<String, Vec<usize>>,
    /// The labels `OBJECT is STATE` of the `pre:` notes, by the noun of their object.
    about: HashMap<String, Vec<Item>>,
}

/// A label that holds while an object is in some states.
struct StateLabel<'i> {
    label: usize,
    item: &'i Item,
    states: States,
}

impl Labels {
    pub fn new(activities: &[Activity], settings: &Settings) -> Self {
        let nodes = activities.iter().flat_map(|it| &it.nodes);
        let posted: HashSet<_> = nodes
            .flat_map(|it| notes::post(it, settings))
            .map(|it| it.key)
            .collect();
        let mut labels = Self {
            pre: activities
                .iter()
                .map(|it| notes::pre(it, settings))
                .collect(),
            needed: HashMap::new(),
            about: HashMap::new(),
        };
        for (activity, pre) in labels.pre.iter_mut().enumerate() {
            pre.retain(|item| !item.is_everyday || posted.contains(&item.key));
            for item in pre {
                if let Some((subject, _)) = &item.sentence {
                    let known = labels.about.entry(noun(subject)).or_default();
                    if known.iter().all(|it| it.key != item.key) {
                        known.push(Item {
                            held: true,
                            is_claim: true,
                            ..item.clone()
                        });
                    }
                }
                let needers = labels.needed.entry_ref(&item.key).or_default();
                needers.extend((item.held && needers.len() < 2).then_some(activity));
            }
        }
        labels
    }

    pub fn is_needed(&self, item: &Item) -> bool {
        self.needed.contains_key(&item.key)
    }

    /// Gives a use case its `pre:` labels, and its ends the labels that may be lost there.
    pub fn add_to(
        &self,
        use_case: &mut UseCase,
        objects: &Objects,
        reader: &mut Reader,
        remarks: &mut Remarks,
    ) {
        use_case.pre = self.pre[use_case.activity]
            .iter()
            .map(|it| reader.literal(it))
            .collect();
        let touched = use_case.places.iter().filter_map(|place| match place.role {
            Role::Access(object, _) => Some(object),
            _ => None,
        });
        let touched = HashSet::<_>::from_iter(touched);
        let mut at_stake = Vec::new();
        for (id, object) in with_ids(&objects.list).filter(|(id, _)| touched.contains(id)) {
            let mut names = vec![noun_of(&object.name), noun_of(&object.class)];
            names.dedup();
            let items = names.iter().filter_map(|it| self.about.get(it)).flatten();
            let labels = items.filter_map(|item| match objects.claim(item)? {
                Condition::Is(object, states) if object == id => Some(StateLabel {
                    label: reader.literal(item).label,
                    item,
                    states,
                }),
                _ => None,
            });
            let labels = Vec::from_iter(labels);
            at_stake.extend((!labels.is_empty()).then_some((id, labels)));
        }
        let (activity, diagrams) = (use_case.activity, reader.diagrams);
        if at_stake.is_empty() {
            return;
        }
        let has = |role| use_case.places.iter().any(|it| it.role == role);
        let has_forks = has(Role::Fork);
        if has_forks && !has(Role::Finish) {
            let message =
                "the labels that parallel branches lose are followed only to a final node";
            remarks.doubt(
                &use_case.places[ROOT].node_ref.of(diagrams).origin,
                message.to_owned(),
            );
        }
        let is_end = |place: &&mut Place| match place.role {
            _ if place.scope != OUTERMOST => false,
            Role::Finish => place.node_ref.of(diagrams).kind == NodeKind::Final,
            Role::End => !has_forks && !place.incoming.is_empty(),
            _ => false,
        };
        for place in use_case.places.iter_mut().filter(is_end) {
            for (object, labels) in &at_stake {
                let is_own = |it: &&StateLabel| {
                    self.pre[activity]
                        .iter()
                        .any(|own| own.held && own.key == it.item.key)
                };
                let is_noted = labels
                    .iter()
                    .any(|it| place.post.iter().any(|post| post.label == it.label))
                    || place
                        .claims
                        .iter()
                        .any(|it| it.condition.objects().contains(object));
                let absent = objects.lifecycle(*object).absent;
                let relied_on = labels
                    .iter()
                    .filter(is_own)
                    .filter(|it| (it.states & absent).is_empty());
                let mut needers = relied_on.filter_map(|it| {
                    Some((
                        it,
                        self.needed[&it.item.key]
                            .iter()
                            .find(|&&other| other != activity)?,
                    ))
                });
                if let Some((label, &other)) = needers.next().filter(|_| !is_noted) {
                    place.claims.push(Claim {
                        text: label.item.text.clone(),
                        condition: Condition::Is(*object, !absent),
                        needed_by: Some(diagrams.activities[other].name.clone()),
                    });
                }
            }
            match endings(place, &at_stake, objects) {
                Some(endings) => place.endings = endings,
                None => remarks.doubt(
                    &place.node_ref.of(diagrams).origin,
                    "labels can be lost here in too many ways to follow".to_owned(),
                ),
            }
        }
    }
}

/// The cases at a final node, unless they are too many. Its `post:` note has the last word on the
/// labels that it lists.
fn endings(
    place: &Place,
    at_stake: &[(ObjectId, Vec<StateLabel>)],
    objects: &Objects,
) -> Option<Vec<Ending>> {
    let mut cases = vec![(Vec::new(), Vec::new())];
    for (object, labels) in at_stake {
        let mut groups: Vec<(Vec<usize>, States)> = Vec::new();
        for state in objects.lifecycle(*object).members(!States::NONE) {
            let is_lost = |it: &&StateLabel| {
                !it.states.contains(state) && place.post.iter().all(|post| post.label != it.label)
            };
            let lost = Vec::from_iter(labels.iter().filter(is_lost).map(|it| it.label));
            match groups.iter_mut().find(|it| it.0 == lost) {
                Some((_, states)) => *states |= States::only(state),
                None => groups.push((lost, States::only(state))),
            }
        }
        if groups.iter().all(|it| it.0.is_empty()) {
            continue;
        }
        let both = cases
            .iter()
            .flat_map(|(conditions, lost): &(Vec<_>, Vec<_>)| {
                groups.iter().map(move |(more, states)| {
                    (
                        [conditions, &[Condition::Is(*object, *states)][..]].concat(),
                        [&lost[..], more].concat(),
                    )
                })
            });
        cases = both.collect();
        if cases.len() > MOST_ENDINGS {
            return None;
        }
    }
    let cases = cases
        .into_iter()
        .filter(|(conditions, _)| !conditions.is_empty());
    let ending = |(conditions, lost): (_, Vec<usize>)| {
        let lost = lost.into_iter().map(|label| Literal { label, held: false });
        Ending {
            condition: Condition::All(conditions),
            post: place.post.iter().copied().chain(lost).collect(),
        }
    };
    Some(cases.map(ending).collect())
}
