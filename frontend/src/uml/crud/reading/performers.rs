//! Tells the steps of people from those of the system.

use super::phrase::{Word, words};
use super::sentence::{Sentence, Subject};
use super::settings::{List, Settings, Side, list_line};
use crate::uml::{Activity, Node};

/// Who takes part in one activity.
pub(super) struct Performers {
    /// Whose each lane is.
    pub sides: Vec<Side>,
    /// Whether some lane or step is not a person's. Without one, the roles' steps are all there is.
    has_system: bool,
    /// Whether the system's steps name it as their subject.
    names_system: bool,
}

/// Why a step is a person's, and the settings line that would make it the system's.
pub(super) struct Person {
    pub rule: String,
    pub setting: String,
}

/// Whose a lane is, if the settings name it or its last words.
fn listed_side(settings: &Settings, lane: &str) -> Option<Side> {
    let words = words(lane);
    let name = words.split(|it| it.key == "(").next().unwrap_or_default();
    let [role, system] = [List::Roles, List::Systems].map(|it| settings.ending(it, name));
    let by_ending = (role > system)
        .then_some(Side::User)
        .or(system.and(Some(Side::System)));
    settings.side(lane).or(by_ending)
}

/// Whether a word ends as the names of occupations do: `underwriter`, `florist`.
fn is_agent_noun(word: &Word) -> bool {
    let endings = ["er", "or", "ist", "ian", "ant", "ee", "man"];
    word.key.len() > 6 && endings.iter().any(|it| word.key.ends_with(it))
}

impl Performers {
    /// `steps` are the activity's actions, each with its sentence.
    pub fn new<'n>(
        settings: &Settings,
        activity: &Activity,
        steps: impl Iterator<Item = (&'n Node, &'n Sentence<'n>)>,
    ) -> Self {
        let mut has_gestures = vec![false; activity.lanes.len()];
        let (mut has_system, mut names_system) = (false, false);
        for (node, Sentence { subject, clauses }) in steps {
            names_system |= *subject == Subject::System;
            has_system |=
                names_system || node.lane.is_none() && !matches!(subject, Subject::Role(_));
            if let (Some(lane), Subject::Unnamed) = (node.lane, subject) {
                let mut verbs = clauses.iter().filter_map(|it| it.words.first());
                has_gestures[lane.index()] |= verbs.any(|it| settings.is(List::Gestures, it));
            }
        }
        let lanes = || activity.lanes.iter().map(|lane| lane.name.as_str());
        let listed = Vec::from_iter(lanes().map(|it| listed_side(settings, it)));
        let is_beside_system = listed.contains(&Some(Side::System));
        let sides = lanes()
            .zip(listed)
            .zip(has_gestures)
            .map(|((name, listed), has_gestures)| {
                let is_person = has_gestures
                    || is_beside_system && words(name).last().is_some_and(is_agent_noun);
                listed.unwrap_or(if is_person { Side::User } else { Side::System })
            });
        let sides = Vec::from_iter(sides);
        has_system |= sides.contains(&Side::System);
        Self {
            sides: match has_system {
                true => sides,
                false => lanes()
                    .map(|it| settings.side(it).unwrap_or(Side::System))
                    .collect(),
            },
            has_system,
            names_system,
        }
    }

    /// Why a step is a person's, if it is.
    pub fn person(
        &self,
        settings: &Settings,
        activity: &Activity,
        node: &Node,
        subject: &Subject,
    ) -> Option<Person> {
        if let Some(lane) = node
            .lane
            .filter(|it| self.sides[it.index()] != Side::System)
        {
            let name = &activity[lane].name;
            let rule = match settings.side(name) {
                Some(Side::Interaction) => format!("`{name}` is an interaction lane"),
                Some(_) => format!("`{name}` is a user's lane"),
                None if *subject == Subject::System => return None,
                None => format!("the lane `{name}` is a role beside a system"),
            };
            let setting = list_line("lanes.system", name);
            return Some(Person { rule, setting });
        }
        let (name, rule) = match subject {
            Subject::Role(name) if self.has_system => (name, "is a role beside a system"),
            Subject::Other(name) if self.names_system => {
                (name, "is not the system that other steps name")
            }
            _ => return None,
        };
        (settings.side(name) != Some(Side::System)).then(|| Person {
            rule: format!("the subject `{name}` {rule}"),
            setting: list_line("lanes.system", name),
        })
    }
}
