//! The sentence of each action, and who performs it. That does not depend on the use case.

use super::domain::Domain;
use super::performers::{Performers, Person};
use super::phrase::Word;
use super::sentence::{Clause, Grammar, Sentence, Subject, direct_object};
use super::settings::{Meaning, Settings, Side};
use crate::uml::{Activity, NodeId, NodeKind};

/// The actions of one activity.
pub(super) struct Steps<'s> {
    pub list: Vec<Step<'s>>,
    /// Whose each lane is.
    pub sides: Vec<Side>,
    /// The title's direct object, with what follows it, if its verb acts on data.
    pub topic: Option<Vec<Word>>,
}

pub(super) struct Step<'s> {
    pub node: NodeId,
    pub sentence: Sentence<'s>,
    pub person: Option<Person>,
    /// Whether the settings give other words for it.
    pub is_replaced: bool,
}

impl<'s> Steps<'s> {
    pub fn new(activity: &Activity, settings: &'s Settings, domain: &Domain) -> Self {
        let grammar = Grammar { settings, domain };
        let is_step =
            |&it: &NodeId| matches!(activity[it].kind, NodeKind::Action | NodeKind::Call { .. });
        let step = |node: NodeId| {
            let (text, lane) = (&activity[node].name, activity[node].lane);
            let replacement = settings.replacement(text);
            let lane = lane.map_or("", |lane| &activity[lane].name);
            Step {
                node,
                sentence: grammar.sentence(replacement.unwrap_or(text), lane),
                person: None,
                is_replaced: replacement.is_some(),
            }
        };
        let mut list = Vec::from_iter(activity.node_ids().filter(is_step).map(step));
        let subjects = list.iter().map(|it| (&activity[it.node], &it.sentence));
        let performers = Performers::new(settings, activity, subjects);
        for step in list.iter_mut().filter(|it| !it.is_replaced) {
            let node = &activity[step.node];
            step.person = performers.person(settings, activity, node, &step.sentence.subject);
        }
        let title = grammar.sentence(&activity.name, "");
        let is_topic = |it: &Clause| {
            let length = direct_object(settings, &it.rest).0.len();
            it.meaning() != Meaning::None && (1..=2).contains(&length)
        };
        let topic = title.clauses.into_iter().find(is_topic);
        Self {
            list,
            sides: performers.sides,
            topic: topic
                .filter(|_| title.subject == Subject::Unnamed)
                .map(|it| it.rest),
        }
    }
}
