//! What a step takes in or shows, as far as its words tell. A prototype chooses its fields by that.

use super::phrase::Word;
use super::sentence::{Clause, Subject};
use super::settings::{List, Meaning, Settings};
use super::steps::Step;

/// A clause that takes in data, or shows it.
#[derive(Clone, Debug)]
pub(crate) struct Topic {
    pub is_input: bool,
    /// The words that name what is taken in or shown: `title of book` in `show the title of the
    /// book to the member`. What a message says is no part of them.
    pub object: Vec<Word>,
    /// All the words after the verb.
    pub rest: Vec<Word>,
    /// Whether they ask for all of an object, as `details` does.
    pub is_whole: bool,
    /// Those of them that are nouns for a single value, such as `number`.
    pub values: Vec<Word>,
}

impl Topic {
    pub(super) fn all_of(settings: &Settings, step: &Step) -> Vec<Self> {
        let clauses = step.sentence.clauses.iter().filter(|it| !it.is_passive);
        (clauses.filter_map(|clause| Self::of(settings, step, clause))).collect()
    }

    fn of(settings: &Settings, step: &Step, clause: &Clause) -> Option<Self> {
        let is_in = |lists: &[List], word: &Word| lists.iter().any(|&it| settings.is(it, word));
        let verb = clause.words.first()?;
        let is_input = match &step.person {
            Some(_) => is_in(&[List::Entries], verb) || clause.meaning() <= Meaning::Update,
            None => is_in(&[List::Entries], verb) && step.sentence.subject != Subject::System,
        };
        let containers = [List::Records, List::Collections, List::Interface];
        let rest = match &clause.words[..] {
            _ if is_input || is_in(&[List::Displays], verb) => &clause.rest[..],
            // `Order details` has no verb.
            [_, noun] if clause.verb.is_none() && is_in(&containers, noun) => &clause.words[..],
            _ => return None,
        };
        let rest = Vec::from_iter(rest.iter().filter(|it| !it.is_quoted).cloned());
        let ends = |word: &Word| {
            let is_joined = word.continues_name || word.key == "of";
            !is_joined
                && is_in(
                    &[List::Prepositions, List::Negations, List::Auxiliaries],
                    word,
                )
        };
        let particles = rest
            .iter()
            .take_while(|it| it.is_any(&["in", "out", "for"]));
        let object = rest[particles.count()..].iter().take_while(|it| !ends(it));
        let object = Vec::from_iter(object.cloned());
        let values = object
            .iter()
            .filter(|it| is_in(&[List::Values, List::Attributes], it));
        Some(Self {
            is_input,
            is_whole: (object.iter()).any(|it| is_in(&[List::Records], it) || it.key == "form"),
            values: values.cloned().collect(),
            object,
            rest,
        })
    }
}
