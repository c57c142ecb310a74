//! From the words on a branch to a condition.

use super::objects::Objects;
use super::phrase::{Word, key, key_of, spelling, words};
use super::remarks::Remarks;
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::states::States;
use crate::uml::{Activity, EdgeId, NodeId, NodeKind, Origin};

/// A longer text is prose.
const LONGEST: usize = 400;

const NEGATIONS: &[&str] = &["not", "no", "!"];
const AUXILIARIES: &[&str] = &[
    "is", "are", "was", "were", "does", "do", "has", "been", "in", "state",
];

struct Parser<'a, 'o> {
    objects: &'a Objects<'o>,
    /// The object that a bare state is said of.
    subject: Option<ObjectId>,
    origin: &'a Origin,
    remarks: &'a mut Remarks,
}

/// For each of some edges out of a node, what it demands of the objects.
pub(super) fn read(
    activity: &Activity,
    node: NodeId,
    edges: &[EdgeId],
    objects: &Objects,
    remarks: &mut Remarks,
) -> Vec<Option<Condition>> {
    let settings = objects.settings;
    let node = &activity[node];
    let question = match node.kind {
        NodeKind::Decision => node.name.as_str(),
        _ => "",
    };
    let mut parse = |text: &str, origin, subject| {
        let mut parser = Parser {
            objects,
            subject,
            origin,
            remarks,
        };
        match &settings.without_articles(&words(text))[..] {
            words if words.len() > LONGEST => Condition::Open,
            words => parser.condition(words),
        }
    };
    let asked = parse(question, &node.origin, None);
    let subject = match asked.objects()[..] {
        [object] => Some(object),
        _ => objects.called(&settings.without_articles(&words(question))),
    };
    let label = |&edge: &EdgeId| activity[edge].guard.as_deref();
    let answer = |edge: &EdgeId| settings.answer(label(edge)?);
    let is_else = |edge: &EdgeId| match label(edge) {
        None => activity[*edge].otherwise,
        Some(_) if answer(edge) == Some(false) => question.is_empty(),
        Some(label) => key_of(label) == "otherwise",
    };
    let (mut own, mut is_answered) = (Vec::new(), false);
    for edge in edges {
        // Of two branches, one without a label gives the answer that the other leaves.
        let left = || match edges {
            [a, b] if label(edge).is_none() => {
                let other = if a == edge { b } else { a };
                let is_last = activity[*other].otherwise.then_some(true);
                answer(other).map(|yes| !yes).or(is_last)
            }
            _ => None,
        };
        own.push(match (answer(edge).or_else(left), label(edge)) {
            _ if is_else(edge) => None,
            (Some(yes), _) => {
                is_answered = true;
                Some(if yes { asked.clone() } else { asked.negated() })
            }
            (None, Some(label)) => Some(parse(label, &activity[*edge].origin, subject)),
            (None, None) => Some(Condition::Open),
        });
    }
    let others = Condition::Any(own.iter().flatten().cloned().collect());
    if !is_answered && others.objects().is_empty() && !asked.objects().is_empty() {
        let message = format!("no branch says yes or no, so `{question}` can go either way");
        remarks.warn(&node.origin, message);
    }
    let own = own
        .into_iter()
        .map(|it| it.unwrap_or_else(|| others.negated()));
    own.map(|guard| guard.about(&|_| true)).collect()
}

/// Splits words at those of the given ones that no bracket encloses.
fn split<'w>(words: &'w [Word], separators: &[&str]) -> Vec<&'w [Word]> {
    let mut depth = 0;
    let parts = words.split(|word| {
        depth += i32::from(word.key == "(") - i32::from(word.key == ")");
        depth == 0 && word.is_any(separators)
    });
    parts.filter(|part| !part.is_empty()).collect()
}

impl Parser<'_, '_> {
    fn condition(&mut self, words: &[Word]) -> Condition {
        if let Some(condition) = self.phrase(words) {
            return condition;
        }
        let (any, all) = (split(words, &["or", "|"]), split(words, &["and", "&"]));
        if any.len() > 1 {
            return Condition::Any(any.iter().map(|part| self.condition(part)).collect());
        }
        if all.len() > 1 {
            return Condition::All(all.iter().map(|part| self.condition(part)).collect());
        }
        match words {
            [open, inner @ .., close] if open.key == "(" && close.key == ")" => {
                self.condition(inner)
            }
            [not, rest @ ..] if not.is_any(NEGATIONS) => self.condition(rest).negated(),
            _ => self.sentence(words),
        }
    }

    /// The condition that the words stand for, if they are one of the user's own phrases.
    fn phrase(&self, words: &[Word]) -> Option<Condition> {
        self.objects
            .settings
            .phrases
            .iter()
            .find_map(|(it, state)| {
                let object = self.objects.called(it.gap(words)?)?;
                let states = self.objects.lifecycle(object).with_key(state)?;
                Some(Condition::Is(object, states))
            })
    }

    /// `OBJECT is STATE` and its kin.
    fn sentence(&mut self, words: &[Word]) -> Condition {
        let asks = words.first().is_some_and(|word| word.is_any(AUXILIARIES));
        for start in 0..=usize::from(asks) {
            for end in (start + 1..words.len()).rev() {
                if let Some(object) = self.objects.called(&words[start..end])
                    && let Some(states) = self.predicate(object, &words[end..])
                {
                    // In `order is not paid or shipped`, the reach of `not` is unclear.
                    let is_negated = words[end..].iter().any(|word| word.is_any(NEGATIONS));
                    self.subject = (!is_negated).then_some(object);
                    return Condition::Is(object, states);
                }
            }
        }
        if let Some(object) = self.subject
            && let Some(states) = self.predicate(object, words)
        {
            return Condition::Is(object, states);
        }
        self.warn_of_slip(words);
        Condition::Open
    }

    fn predicate(&self, object: ObjectId, mut words: &[Word]) -> Option<States> {
        let mut is_negated = false;
        loop {
            if let Some(states) = self.objects.lifecycle(object).named(words) {
                return Some(if is_negated { !states } else { states });
            }
            let (first, rest) = words.split_first()?;
            if first.is_any(NEGATIONS) {
                is_negated = !is_negated;
            } else if !first.is_any(AUXILIARIES) {
                return None;
            }
            words = rest;
        }
    }

    /// Tells of words that were likely meant to test an object.
    fn warn_of_slip(&mut self, words: &[Word]) {
        let Some(is) = words.iter().position(|word| word.key == "is") else {
            return;
        };
        let (subject, state) = (&words[..is], &words[is + 1..]);
        let cause = match self.objects.called(subject) {
            Some(object) if self.objects.lifecycle(object).origin.is_some() => {
                let states = self.objects.lifecycle(object).describe(!States::NONE);
                format!("{} can only be {states}", spelling(subject))
            }
            None if key(state).ends_with("bound") && !subject.is_empty() => {
                format!("no object is called `{}`", spelling(subject))
            }
            _ => return,
        };
        let message = format!("`{}` can go either way: {cause}", spelling(words));
        self.remarks.warn(self.origin, message);
    }
}
