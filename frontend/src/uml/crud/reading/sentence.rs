//! The grammar of an action's text: a subject, and clauses that each start with a verb.

use super::domain::Domain;
use super::phrase::{Joint, Word, compound, key, key_of, noun, spelling, words};
use super::settings::{List, Meaning, Settings, Verb};

/// The words after this many are not read.
const LONGEST: usize = 60;
/// A subject has at most this many words.
const LONGEST_SUBJECT: usize = 5;

pub(super) struct Sentence<'s> {
    pub subject: Subject,
    pub clauses: Vec<Clause<'s>>,
}

/// Who a sentence says that it is done by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    /// Nobody, or whoever the lane names.
    Unnamed,
    System,
    Role(String),
    /// Words that are in no list.
    Other(String),
}

pub(super) struct Clause<'s> {
    /// The words from the verb on, without articles.
    pub words: Vec<Word>,
    pub verb: Option<&'s Verb>,
    /// The words that are not the verb's own, without articles.
    pub rest: Vec<Word>,
    pub is_passive: bool,
}

/// Parses sentences.
pub(super) struct Grammar<'s, 't> {
    pub settings: &'s Settings,
    pub domain: &'t Domain<'t>,
}

impl<'s> Grammar<'s, '_> {
    pub fn sentence(&self, text: &str, lane: &str) -> Sentence<'s> {
        let mut words = words(text);
        words.truncate(LONGEST);
        self.mark_names(&mut words);
        let words = self.after_numbering(&words);
        let (subject, predicate) = self.subject(words, lane);
        let (subject, clauses) = match self.passive(words) {
            Some(clause) => (Subject::Unnamed, vec![clause]),
            None => (subject, self.clauses(predicate)),
        };
        Sentence { subject, clauses }
    }

    /// Holds the words of a class's name together, as in `bill of materials`.
    fn mark_names(&self, words: &mut [Word]) {
        for start in 0..words.len() {
            let mut ends = (start + 2..=words.len().min(start + LONGEST_SUBJECT)).rev();
            let end = ends.find(|&end| self.domain.name(&noun(&words[start..end])).is_some());
            for word in &mut words[start + 1..end.unwrap_or(start + 1)] {
                word.continues_name = true;
            }
        }
    }

    /// Whether a word is a verb that only a lifecycle knows.
    fn is_trigger(&self, word: &Word) -> bool {
        !self.domain.triggers(word).is_empty()
    }

    /// What follows `3a.`, `(2.1)` or `Step 4:`.
    fn after_numbering<'w>(&self, words: &'w [Word]) -> &'w [Word] {
        let is_numbering = |word: &&Word| {
            word.is_symbol()
                || word.key.len() <= 4 && word.key.contains(|c: char| c.is_ascii_digit())
                || word.key.parse::<u32>().is_ok()
                || self.settings.is(List::Numbering, word)
        };
        let words = &words[words.iter().take_while(is_numbering).count()..];
        match words {
            // `b)` and `3.b`.
            [letter, rest @ ..] if letter.key.len() == 1 && !rest.is_empty() => {
                let is_word = self.settings.is(List::Articles, letter) && !rest[0].is_symbol();
                match is_word || rest[0].joint == Joint::Hyphen {
                    true => words,
                    false => &rest[usize::from(rest[0].is_symbol())..],
                }
            }
            _ => words,
        }
    }

    fn starts_with_verb(&self, words: &[Word]) -> bool {
        self.settings.verb(words).is_some() || words.first().is_some_and(|it| self.is_trigger(it))
    }

    /// What follows `shall automatically`, `tries to` and their like.
    fn at_verb<'w>(&self, words: &'w [Word]) -> &'w [Word] {
        let leads_in = |word: &&Word| {
            let is = |list| self.settings.is(list, word);
            word.key == ":" || is(List::Auxiliaries) || is(List::Fillers) && word.key != "if"
        };
        match &words[words.iter().take_while(leads_in).count()..] {
            [verb, to, rest @ ..]
                if to.key == "to"
                    && self.settings.is(List::Attempts, verb)
                    && self.starts_with_verb(rest) =>
            {
                rest
            }
            words => words,
        }
    }

    /// The subject, and the words from the verb on.
    fn subject<'w>(&self, words: &'w [Word], lane: &str) -> (Subject, &'w [Word]) {
        let (settings, lane) = (self.settings, key_of(lane));
        let is_article = |word: &Word| settings.is(List::Articles, word);
        let named = &words[usize::from(words.first().is_some_and(is_article))..];
        let is_order = self.starts_with_verb(self.at_verb(words));
        let mut other = None;
        for end in 1..named.len().min(LONGEST_SUBJECT + 1) {
            let (subject, predicate) = (&named[..end], self.at_verb(&named[end..]));
            let Some(verb) = compound(predicate).last() else {
                break;
            };
            let is_known = self.starts_with_verb(predicate);
            if named[end].joint != Joint::Hyphen
                && settings.is(List::Prepositions, &subject[end - 1])
            {
                break;
            }
            // `Store manager approves` starts with a verb too.
            let is_name = key(subject) == lane || settings.lists(List::Roles, subject);
            if is_order && !(is_name && is_known && verb.has_s() && predicate.len() > 1) {
                continue;
            }
            let is_finite = is_known || verb.has_s() || predicate.len() < named.len() - end;
            let [role, system] =
                [List::Roles, List::Systems].map(|it| settings.ending(it, subject));
            match spelling(subject) {
                _ if !is_finite => {}
                _ if key(subject) == lane => return (Subject::Unnamed, predicate),
                name if role > system => return (Subject::Role(name), predicate),
                _ if system.is_some() => return (Subject::System, predicate),
                name if is_known && verb.has_s() && self.has_object(predicate) => {
                    other = other.or(Some((Subject::Other(name), predicate)));
                }
                _ => {}
            }
        }
        other.unwrap_or((Subject::Unnamed, self.at_verb(words)))
    }

    fn has_object(&self, predicate: &[Word]) -> bool {
        let rest = self.settings.verb(predicate).map(|(_, rest)| rest);
        !direct_object(self.settings, rest.as_deref().unwrap_or(&predicate[1..]))
            .0
            .is_empty()
    }

    /// `The order is removed from the list`, as `removed order from list`.
    fn passive(&self, words: &[Word]) -> Option<Clause<'s>> {
        let is = words
            .iter()
            .position(|it| it.is_any(&["is", "are", "gets"]))?;
        let (subject, predicate) = (&words[..is], self.at_verb(&words[is + 1..]));
        let (participle, tail) = predicate.split_first()?;
        let is_noun = |it: &Word| !it.is_symbol() && !self.settings.is(List::Prepositions, it);
        let is_phrase = (1..=LONGEST_SUBJECT).contains(&is) && subject.iter().all(is_noun);
        // `Show order is saved` is a message, but `Record is saved` is none.
        let is_message = is > 1 && self.starts_with_verb(subject);
        let is_participle =
            participle.has_ed() || participle.key == "set" || self.is_trigger(participle);
        let is_by_role = (tail.iter().skip_while(|it| it.key != "by"))
            .any(|it| self.settings.is(List::Roles, it));
        let is_denied = subject
            .iter()
            .any(|it| self.settings.is(List::Negations, it));
        (is_phrase && is_participle && !is_message && !is_by_role && !is_denied).then(|| Clause {
            is_passive: true,
            ..self.clause(&[std::slice::from_ref(participle), subject, tail].concat())
        })
    }

    fn clause(&self, words: &[Word]) -> Clause<'s> {
        let (verb, rest) = self.settings.verb(words).unzip();
        let words = self.settings.without_articles(words);
        Clause {
            rest: rest.unwrap_or_else(|| words.get(1..).unwrap_or_default().to_vec()),
            words,
            verb,
            is_passive: false,
        }
    }

    /// Splits at each conjunction that a verb follows. In `check and save order`, the first clause
    /// shares the object of the second.
    fn clauses(&self, words: &[Word]) -> Vec<Clause<'s>> {
        let (mut clauses, mut end) = (Vec::<Clause>::new(), words.len());
        for at in (0..words.len()).rev() {
            let joins = at > 0
                && is_conjunction(&words[at])
                && !words[at].is_quoted
                && !words[at].continues_name;
            let own = if joins {
                self.at_verb(&words[at + 1..end])
            } else {
                &words[at..end]
            };
            let is_clause = || {
                let verb = self.settings.verb(own);
                let is_known = verb.is_some() || own.first().is_some_and(|it| self.is_trigger(it));
                // In `name and saved cards`, `saved` is no verb.
                is_known && own[0].has_ed() == words[0].has_ed()
            };
            if at == 0 || joins && is_clause() {
                let own = &own
                    [..own.len() - own.iter().rev().take_while(|it| is_conjunction(it)).count()];
                let mut clause = self.clause(own);
                if let Some(next) = clauses.last().filter(|_| clause.rest.is_empty()) {
                    clause.words.extend(next.rest.iter().cloned());
                    clause.rest.clone_from(&next.rest);
                }
                clauses.push(clause);
                end = at;
            }
        }
        clauses.reverse();
        clauses
    }
}

impl Clause<'_> {
    /// Whether it ends in a condition, as `create the cart if there is none` does.
    pub fn is_conditional(&self) -> bool {
        (self.rest.iter().skip(1)).any(|it| it.is_any(&["if", "unless"]) && !it.is_quoted)
    }

    pub fn meaning(&self) -> Meaning {
        self.verb.map_or(Meaning::None, |verb| verb.meaning)
    }
}

pub(super) fn is_conjunction(word: &Word) -> bool {
    word.is_any(&["and", "then", ",", ";", "&", "+"])
}

/// Splits the words after a verb or a preposition into a noun phrase and what follows it.
pub(super) fn direct_object<'w>(
    settings: &Settings,
    words: &'w [Word],
) -> (&'w [Word], &'w [Word]) {
    let leads_in = |word: &&Word| {
        word.is_any(&["for", "that", "(", ":", "[", "<", "{"]) || settings.is(List::Fillers, word)
    };
    let words = &words[words.iter().take_while(leads_in).count()..];
    let ends = |word: &Word| {
        let is = |list| word.joint != Joint::Hyphen && settings.is(list, word);
        word.is_symbol()
            || word.is_any(&["and", "or"])
            || word.is_quoted != words[0].is_quoted && word.is_quoted
            || [
                List::Prepositions,
                List::Auxiliaries,
                List::Negations,
                List::Fillers,
            ]
            .into_iter()
            .any(is)
    };
    words.split_at(
        words
            .iter()
            .position(|it| !it.continues_name && ends(it))
            .unwrap_or(words.len()),
    )
}
