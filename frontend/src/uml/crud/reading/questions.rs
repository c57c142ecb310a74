//! From the words of a guard to a condition: the states of objects, and whether they exist.

use super::objects::{Objects, Thing};
use super::phrase::{Joint, Word, key, spelling, words};
use super::sentence::direct_object;
use super::settings::{List, Meaning};
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::states::States;

/// A longer text is prose.
const LONGEST: usize = 400;

/// Reads one guard.
pub(super) struct Parser<'p, 'o> {
    objects: &'p Objects<'o>,
    /// The object that a bare state is said of.
    subject: Option<ObjectId>,
    last_read: &'p dyn Fn() -> Option<LastRead>,
    findings: Findings,
}

/// The read that comes last before a guard.
#[derive(Clone, Copy)]
pub(super) struct LastRead {
    pub object: ObjectId,
    /// Whether no decision has come since.
    pub is_untested: bool,
    /// What was read before it, with no decision since.
    pub previous: Option<ObjectId>,
}

/// What a parser learns besides the condition.
#[derive(Default)]
pub(super) struct Findings {
    pub rules: Vec<String>,
    /// The objects that the guard is only guessed to be about.
    pub guessed: Vec<ObjectId>,
    /// The objects whose existence it asks about by name, in everyday words.
    pub sought: Vec<ObjectId>,
    /// Words that were likely meant to test an object, and why they do not.
    pub slips: Vec<String>,
}

/// What a guard demands, where `subject` is what its question is about.
pub(super) fn parse(
    text: &str,
    objects: &Objects,
    subject: Option<ObjectId>,
    last_read: &dyn Fn() -> Option<LastRead>,
) -> (Condition, Findings) {
    let mut parser = Parser {
        objects,
        subject,
        last_read,
        findings: Findings::default(),
    };
    let condition = match &objects.settings.without_articles(&words(text))[..] {
        words if words.is_empty() || words.len() > LONGEST => Condition::Open,
        words => parser.condition(words),
    };
    (condition, parser.findings)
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
    fn is_negation(&self, word: &Word) -> bool {
        word.key == "!" || self.objects.settings.is(List::Negations, word)
    }

    /// Whether a word only links a subject to what is said of it.
    fn is_link(&self, word: &Word) -> bool {
        let is = |list| self.objects.settings.is(list, word);
        word.is_any(&["=", ":", "(", ")"]) || is(List::Auxiliaries) || is(List::Fillers)
    }

    fn condition(&mut self, words: &[Word]) -> Condition {
        if let Some(condition) = self.phrase(words).or_else(|| self.state(words)) {
            return condition;
        }
        let (any, all) = (split(words, &["or", "|"]), split(words, &["and", "&"]));
        if any.len() > 1 {
            return Condition::Any(self.each(&any));
        }
        if all.len() > 1 {
            return Condition::All(self.each(&all));
        }
        match words {
            [open, inner @ .., close] if open.key == "(" && close.key == ")" => {
                self.condition(inner)
            }
            [not, rest @ ..] if self.is_negation(not) => self.condition(rest).negated(),
            _ => self.existence(words).unwrap_or_else(|| {
                self.note_slip(words);
                Condition::Open
            }),
        }
    }

    /// The condition of each part. In `book and member exist`, a bare name shares the last part's
    /// verb.
    fn each(&mut self, parts: &[&[Word]]) -> Vec<Condition> {
        let (objects, last) = (self.objects, parts[parts.len() - 1]);
        let name = (1..last.len())
            .rev()
            .find(|&end| objects.called(&last[..end]).is_some());
        let shared = name.map(|end| &last[end..]);
        let is_verb = |words: &&[Word]| !words.iter().any(|it| it.is_symbol() || it.key == "and");
        let shared = shared.filter(is_verb).unwrap_or_default();
        let condition = |part: &&[Word]| {
            let bare = &part[part.iter().take_while(|it| self.is_link(it)).count()..];
            match objects.called(bare) {
                Some(_) => self.condition(&[bare, shared].concat()),
                None => self.condition(part),
            }
        };
        parts.iter().map(condition).collect()
    }

    fn is(&mut self, object: ObjectId, states: States, rule: impl Into<String>) -> Condition {
        self.findings.rules.push(rule.into());
        Condition::Is(object, states)
    }

    /// The condition that the words stand for, if they are just a phrase and an object's name.
    fn phrase(&mut self, words: &[Word]) -> Option<Condition> {
        let (objects, mut is_open) = (self.objects, false);
        for (phrase, state) in &objects.settings.phrases {
            let Some(gap) = phrase.gap(words) else {
                continue;
            };
            let object = objects.called(gap);
            if let Some(object) = object
                && let Some(states) = objects.lifecycle(object).with_key(state)
                && !is_open
            {
                // A state's own name comes before an everyday word.
                if objects
                    .lifecycle(object)
                    .state(&key(&words[gap.len()..]))
                    .is_some()
                {
                    return None;
                }
                self.findings.sought.extend(
                    ["bound", "unbound"]
                        .contains(&state.as_str())
                        .then_some(object),
                );
                self.subject = Some(object);
                return Some(self.is(object, states, format!("a phrase for `{state}`")));
            }
            is_open |= state == "none" && (object.is_some() || gap.is_empty());
        }
        is_open.then(|| {
            self.findings
                .rules
                .push("the settings take this phrase away".to_owned());
            Condition::Open
        })
    }

    /// `OBJECT is STATE` and its kin.
    fn state(&mut self, words: &[Word]) -> Option<Condition> {
        let asks = words.first().is_some_and(|word| self.is_link(word));
        for start in 0..=usize::from(asks) {
            for end in (start + 1..words.len()).rev() {
                if let Some(object) = self.objects.called(&words[start..end])
                    && let Some(states) = self.predicate(object, &words[end..])
                {
                    // In `order is not paid or shipped`, the reach of `not` is unclear.
                    let is_negated = words[end..].iter().any(|word| self.is_negation(word));
                    self.subject = (!is_negated).then_some(object);
                    return Some(self.is(object, states, "it names an object and a state"));
                }
            }
        }
        let (object, rule) = match self.subject {
            Some(object) => (object, "it names a state of the object in question"),
            None => (
                (self.last_read)()?.object,
                "it names a state of what was read last",
            ),
        };
        Some(self.is(object, self.predicate(object, words)?, rule))
    }

    fn predicate(&self, object: ObjectId, mut words: &[Word]) -> Option<States> {
        let (lifecycle, mut is_negated) = (self.objects.lifecycle(object), false);
        loop {
            // `found` and `exists` are everyday words, unless a state has that name.
            let key = key(words);
            if lifecycle.state(&key).is_some() || matches!(key.as_str(), "bound" | "unbound") {
                let states = lifecycle.with_key(&key)?;
                return Some(if is_negated { !states } else { states });
            }
            let (first, rest) = words.split_first()?;
            if self.is_negation(first) {
                is_negated = !is_negated;
            } else if first.key == "("
                || !self.is_link(first) && !first.is_any(&["in", "state", "status"])
            {
                return None;
            }
            words = rest;
        }
    }

    /// An everyday question about existence, such as `Does the order already exist in the shop?`.
    fn existence(&mut self, words: &[Word]) -> Option<Condition> {
        let (objects, settings) = (self.objects, self.objects.settings);
        let is_negated = words.iter().filter(|it| self.is_negation(it)).count() % 2 == 1;
        let plain = words
            .iter()
            .filter(|it| !self.is_negation(it) && !self.is_link(it));
        let plain = Vec::from_iter(plain.cloned());
        let signed = |condition: Condition| {
            if is_negated {
                condition.negated()
            } else {
                condition
            }
        };
        if plain.iter().any(|it| it.is_symbol()) {
            return None;
        }
        // What follows a preposition tells only where or how.
        let is_end = |&end: &usize| {
            (plain.get(end))
                .is_none_or(|it| it.joint != Joint::Hyphen && settings.is(List::Prepositions, it))
        };
        for end in (1..=plain.len()).rev().filter(is_end) {
            for (phrase, state) in &settings.phrases {
                let Some(gap) = phrase.gap(&plain[..end]) else {
                    continue;
                };
                if state == "none" {
                    return None;
                }
                // `There are errors` asks nothing of the last read, unlike `Duplicate found`.
                let may_guess = phrase.before.is_empty();
                let Some((object, how)) = self.asked_of(gap, may_guess) else {
                    continue;
                };
                let Some(states) = objects.lifecycle(object).with_key(state) else {
                    continue;
                };
                let mut condition =
                    self.is(object, states, format!("a phrase for `{state}`, {how}"));
                if words.iter().any(|it| it.key == "both")
                    && objects.called(gap).is_none()
                    && let Some(other) = (self.last_read)().and_then(|it| it.previous)
                    && let Some(states) = objects.lifecycle(other).with_key(state)
                {
                    condition = Condition::All(vec![Condition::Is(other, states), condition]);
                }
                return Some(signed(condition));
            }
        }
        let is_counted = is_negated || words.iter().any(|it| it.key == "any");
        self.implied_by_read(&plain, is_counted).map(signed)
    }

    /// Words that ask about existence only because they follow a read: `No match`, `New customer?`,
    /// `Voucher valid?`. They are counted if they have lost an `any` or a `no`.
    fn implied_by_read(&mut self, words: &[Word], is_counted: bool) -> Option<Condition> {
        let (objects, settings) = (self.objects, self.objects.settings);
        let LastRead {
            object,
            is_untested,
            ..
        } = (self.last_read)()?;
        let absent = objects.lifecycle(object).absent;
        let is_about_it = |name: &[Word]| {
            let name = &name[..name.len() - settings.ending(List::Values, name).unwrap_or(0)];
            objects.called(name).or_else(|| objects.ending_in(name)) == Some(object)
        };
        if is_untested
            && (settings.lists(List::Results, words)
                || is_counted && objects.called(words) == Some(object))
        {
            return Some(self.is(object, !absent, "it asks what the last read gave"));
        }
        let ends = [words.split_last()?, words.split_first()?].into_iter();
        let mut ends = ends.filter(|(_, name)| {
            is_about_it(name)
                || is_untested
                    && (name.is_empty() || settings.ending(List::Results, name).is_some())
        });
        let condition = ends.find_map(|(adjective, _)| match () {
            _ if adjective.key == "new" && is_untested => {
                Some(self.is(object, absent, "what is `new` was not found"))
            }
            _ if settings.is(List::Signs, adjective) && is_untested => Some(self.is(
                object,
                !absent,
                format!("straight after a read, `{}` means found", adjective.text),
            )),
            _ if settings.is(List::Qualities, adjective) || settings.is(List::Signs, adjective) => {
                let rule = format!("only what exists is `{}`", adjective.text);
                Some(Condition::All(vec![
                    self.is(object, !absent, rule),
                    Condition::Open,
                ]))
            }
            _ => None,
        })?;
        self.findings.guessed.push(object);
        Some(condition)
    }

    /// The object that the subject of a question about existence stands for, and why.
    fn asked_of(&mut self, words: &[Word], may_guess: bool) -> Option<(ObjectId, &'static str)> {
        let (objects, settings) = (self.objects, self.objects.settings);
        let phrase = direct_object(settings, words).0;
        let name = objects.without_leading_modifiers(phrase);
        let is_anything = |list| settings.lists(list, name);
        if let Some(object) = objects.called(phrase).or_else(|| objects.ending_in(name)) {
            self.findings.sought.push(object);
            return Some((object, "said of its subject"));
        }
        if words.is_empty()
            || [List::Results, List::Records, List::Pronouns]
                .into_iter()
                .any(is_anything)
        {
            return match self.subject {
                Some(object) => Some((object, "said of the object in question")),
                None => Some(((self.last_read)()?.object, "said of what was read last")),
            };
        }
        let target = objects.target(Meaning::Delete, phrase).ok();
        match target
            .filter(|it| it.meaning == Meaning::Delete)
            .and_then(|it| it.thing)
        {
            Some(Thing::Object(object)) => {
                self.findings.sought.push(object);
                return Some((object, "said of its subject"));
            }
            Some(Thing::New { class, .. }) if objects.find(&self::words(&class)).is_some() => {
                return None;
            }
            _ => {}
        }
        let is_other = settings.ending(List::Interface, phrase).is_some();
        let read = (self.last_read)().filter(|it| it.is_untested && may_guess && !is_other)?;
        self.findings.guessed.push(read.object);
        Some((read.object, "taken to be said of what was just read"))
    }

    fn note_slip(&mut self, words: &[Word]) {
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
        (self.findings.slips).push(format!("`{}` can go either way: {cause}", spelling(words)));
    }
}
