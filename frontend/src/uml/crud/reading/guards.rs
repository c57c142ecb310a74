//! From a decision's question and the labels of its branches to a condition for each branch.

use super::account::{Account, GuardReading};
use super::actions::Actions;
use super::flow;
use super::objects::{Objects, Thing};
use super::phrase::{spelling, words};
use super::questions::{self, LastRead};
use super::reader::Reader;
use super::remarks::Remarks;
use super::settings::list_line;
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::lifecycle::READ;
use crate::uml::crud::model::object::ObjectId;
use crate::uml::model::NodeRef;
use crate::uml::{Activity, EdgeId, NodeKind};

/// What some edges out of a node demand of the objects.
#[derive(Default)]
pub(super) struct Branches {
    /// A guard for each edge, unless it can always be taken.
    pub guards: Vec<Option<Condition>>,
    /// The objects that the node itself must look for, as no action does.
    pub looked_up: Vec<ObjectId>,
    pub guesses: Vec<(ObjectId, String)>,
}

struct Decision<'d, 'a> {
    reader: &'d mut Reader<'a>,
    remarks: &'d mut Remarks,
    activity: &'a Activity,
    at: NodeRef,
    actions: &'d Actions<'a>,
    branches: Branches,
}

impl Branches {
    pub fn read<'a>(
        reader: &mut Reader<'a>,
        at: NodeRef,
        edges: &[EdgeId],
        actions: &Actions<'a>,
        remarks: &mut Remarks,
    ) -> Self {
        let mut decision = Decision {
            activity: &reader.diagrams.activities[at.activity],
            reader,
            remarks,
            at,
            actions,
            branches: Self::default(),
        };
        let guards = decision.guards(edges);
        Self {
            guards,
            ..decision.branches
        }
    }
}

impl Decision<'_, '_> {
    fn guards(&mut self, edges: &[EdgeId]) -> Vec<Option<Condition>> {
        let (activity, objects) = (self.activity, &self.actions.objects);
        let (settings, node) = (objects.settings, &activity[self.at.node]);
        let question = match node.kind {
            NodeKind::Decision => node.name.as_str(),
            _ => "",
        };
        let asked = self.parse(question, None, None);
        let subject = match asked.objects()[..] {
            [object] => Some(object),
            _ => {
                let words = settings.without_articles(&words(question));
                // `Order?`, and `Order status?`.
                let name = words
                    .split_last()
                    .filter(|it| it.0.is_any(&["state", "status"]));
                objects.called(&words).or_else(|| objects.called(name?.1))
            }
        };
        let label = |&edge: &EdgeId| activity[edge].guard.as_deref();
        let answer = |edge: &EdgeId| settings.answer(label(edge)?);
        let is_else = |edge: &EdgeId| match label(edge) {
            None => activity[*edge].otherwise,
            Some(_) => answer(edge) == Some(false) && question.is_empty(),
        };
        let (mut own, mut is_answered) = (Vec::new(), false);
        for edge in edges {
            // Of two branches, one that says nothing of any object gives the answer that the other leaves.
            let other = edges
                .iter()
                .find(|&it| it != edge)
                .filter(|_| edges.len() == 2);
            let left = other.and_then(answer).map(|yes| !yes);
            let said = match (answer(edge), label(edge)) {
                _ if is_else(edge) => {
                    own.push(None);
                    continue;
                }
                (Some(yes), _) => Ok(yes),
                (None, Some(label)) => {
                    let parsed = self.parse(label, Some(*edge), subject);
                    left.filter(|_| parsed.objects().is_empty()).ok_or(parsed)
                }
                (None, None) => {
                    let is_first = other.is_some_and(|&it| activity[it].otherwise);
                    left.or(is_first.then_some(true)).ok_or(Condition::Open)
                }
            };
            is_answered |= said.is_ok();
            own.push(Some(match said {
                Ok(true) => asked.clone(),
                Ok(false) => asked.negated(),
                Err(condition) => condition,
            }));
        }
        let others = Condition::Any(own.iter().flatten().cloned().collect());
        if !is_answered && others.objects().is_empty() && !asked.objects().is_empty() {
            let message = format!("no branch says yes or no, so `{question}` can go either way");
            self.remarks.warn(&node.origin, message);
        }
        if !is_answered {
            self.reader.guards.remove(&(self.at, None));
        }
        if others.objects().is_empty() {
            self.note_open_question(question, edges);
        }
        let own = own
            .into_iter()
            .map(|it| it.unwrap_or_else(|| others.negated()));
        own.map(|guard| guard.about(&|_| true)).collect()
    }

    fn last_read(&self) -> Option<LastRead> {
        let read = |node| {
            let mut accesses = self.actions.at(NodeRef { node, ..self.at });
            Some(accesses.rfind(|it| it.event == READ)?.object)
        };
        // An action may have guards on its own edges.
        let own = read(self.at.node).map(|object| (object, false));
        let (object, is_tested) = own.or_else(|| {
            flow::before(self.activity, self.at.node, read)
                .map(|it| (it.value, it.is_past_decision))
        })?;
        let previous = flow::before(self.activity, self.at.node, |it| {
            read(it).filter(|&it| it != object)
        });
        Some(LastRead {
            object,
            is_untested: !is_tested,
            previous: previous
                .filter(|it| !it.is_past_decision)
                .map(|it| it.value),
        })
    }

    /// Reads the question, or an edge's label.
    fn parse(&mut self, text: &str, edge: Option<EdgeId>, subject: Option<ObjectId>) -> Condition {
        if text.is_empty() {
            return Condition::Open;
        }
        let (objects, last_read) = (&self.actions.objects, self.last_read());
        let (condition, mut findings) = questions::parse(text, objects, subject, &|| last_read);
        let origin = edge.map_or(&self.activity[self.at.node].origin, |it| {
            &self.activity[it].origin
        });
        for slip in findings.slips {
            self.remarks.warn(origin, slip);
        }
        for object in findings.sought {
            if self.needs_look_up(object) {
                self.branches.looked_up.push(object);
                findings.rules.push(format!(
                    "no action reads {}, so the question does",
                    objects.list[object].name
                ));
            }
        }
        for &object in &findings.guessed {
            let guess = format!(
                "`{text}` is taken to ask whether {} exists",
                objects.list[object].name
            );
            self.branches.guesses.push((object, guess));
        }
        let is_open = condition.objects().is_empty();
        if findings.rules.is_empty() {
            findings
                .rules
                .push("it names no state, and is no phrase for existence".to_owned());
        }
        let list = if is_open {
            "guards.bound"
        } else {
            "guards.none"
        };
        let reading = GuardReading {
            text: text.to_owned(),
            condition: (!is_open).then(|| describe(&condition, objects)),
            account: Account {
                rule: findings.rules.join("; "),
                setting: Some(list_line(list, &phrase_for(text, objects))),
                is_guess: !findings.guessed.is_empty(),
            },
        };
        self.reader.guards.entry((self.at, edge)).or_insert(reading);
        condition
    }

    /// Whether only the question can find an object, as nothing acts on it before. An object node
    /// is a variable that only actions bind.
    fn needs_look_up(&self, object: ObjectId) -> bool {
        let actions = self.actions;
        let acts = |node| {
            actions
                .at(NodeRef { node, ..self.at })
                .any(|it| it.object == object)
        };
        let may_be_known = match self.at.activity == actions.activity {
            true => flow::follows(self.activity, self.at.node, acts),
            false => actions.sought.contains(&object),
        };
        let lifecycle = actions.objects.lifecycle(object);
        !may_be_known
            && !actions.given.contains(&object)
            && !actions.drawn.contains(&object)
            && !self.branches.looked_up.contains(&object)
            && lifecycle
                .members(!lifecycle.allowing(READ))
                .next()
                .is_none()
    }

    /// A question that is not understood may yet be meant to test the object that it names.
    fn note_open_question(&mut self, question: &str, edges: &[EdgeId]) {
        let labels = edges
            .iter()
            .filter_map(|&it| self.activity[it].guard.as_deref());
        for text in [question].into_iter().chain(labels) {
            if let Some((_, Thing::Object(object))) = self.actions.objects.find(&words(text)) {
                let guess = format!("`{text}` is taken to go either way");
                return self.branches.guesses.push((object, guess));
            }
        }
    }
}

/// A guard as a phrase of the settings, with `{}` for the object that it names.
fn phrase_for(text: &str, objects: &Objects) -> String {
    let words = objects.settings.without_articles(&words(text));
    let span = objects.find(&words).map_or(0..0, |(span, _)| span);
    let phrase = format!(
        "{} {{}} {}",
        spelling(&words[..span.start]),
        spelling(&words[span.end..])
    );
    phrase.trim().to_owned()
}

fn describe(condition: &Condition, objects: &Objects) -> String {
    let each = |parts: &[Condition], word| {
        let part = |it: &Condition| match it {
            Condition::All(_) | Condition::Any(_) => format!("({})", describe(it, objects)),
            _ => describe(it, objects),
        };
        Vec::from_iter(parts.iter().map(part)).join(word)
    };
    match condition {
        Condition::Is(object, states) => {
            let object = &objects.list[*object];
            format!("{} is {}", object.name, object.lifecycle.describe(*states))
        }
        Condition::All(parts) => each(parts, " and "),
        Condition::Any(parts) => each(parts, " or "),
        Condition::Open => "something else".to_owned(),
    }
}
