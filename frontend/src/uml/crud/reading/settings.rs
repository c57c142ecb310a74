//! The words that the translator knows. The built-in ones are in `words.toml`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use hashbrown::{HashMap, HashSet};
use serde::Deserialize;
use toml::Spanned;

use super::phrase::{Pattern, Word, key_of, noun, noun_of};
use crate::input::source::{Source, read_bytes};
use crate::{Diagnostic, DiagnosticKind};

/// No entry of a list of words is looked for in more words than this.
const LONGEST_ENTRY: usize = 3;

/// Verbs, guard phrases, lane names and other words. A file adds to the default ones, and takes
/// some away.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The longest come first.
    verbs: Vec<Verb>,
    /// For each word, the verbs that can start with it. The empty word has those that come last.
    verbs_by_form: HashMap<String, Vec<usize>>,
    /// The guard phrases, each with the key of the state that it stands for.
    pub(super) phrases: Vec<(Pattern, String)>,
    lanes: HashMap<String, Side>,
    /// The entries of each list, in the singular.
    lists: BTreeMap<List, HashSet<String>>,
    /// What to read in the place of some actions, by the keys of their texts.
    actions: HashMap<String, String>,
}

#[derive(Clone, Debug)]
pub(super) struct Verb {
    pub text: String,
    pub pattern: Pattern,
    pub meaning: Meaning,
    pub certainty: Certainty,
}

/// What a verb does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Meaning {
    Create,
    Read,
    Save,
    /// Creates its object, or updates what that is added to.
    Add,
    Update,
    Delete,
    /// Touches no stored data.
    None,
}

/// The table that a verb stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Certainty {
    Definite,
    Synonym,
    Guess,
}

/// A list of the table `[words]`. `words.toml` says what each is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum List {
    Yes,
    No,
    Articles,
    Negations,
    Auxiliaries,
    Fillers,
    Prepositions,
    Pronouns,
    Modifiers,
    Qualities,
    Signs,
    Attempts,
    Gestures,
    Entries,
    Displays,
    Records,
    Masses,
    Collections,
    Attributes,
    Values,
    Interface,
    Stores,
    Results,
    Numbering,
    Roles,
    Systems,
    /// Takes words out of all the other lists.
    None,
}

/// Whose lane a node lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    User,
    Interaction,
    System,
}

type Entries = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    verbs: BTreeMap<Meaning, Entries>,
    synonyms: BTreeMap<Meaning, Entries>,
    guesses: BTreeMap<Meaning, Entries>,
    guards: BTreeMap<String, Entries>,
    lanes: BTreeMap<Side, Vec<String>>,
    words: BTreeMap<List, Vec<String>>,
    actions: BTreeMap<String, String>,
}

impl Meaning {
    pub fn name(self) -> &'static str {
        ["create", "read", "save", "add", "update", "delete", "none"][self as usize]
    }
}

impl List {
    /// Nouns are compared in the singular, and other words as they are.
    fn has_nouns(self) -> bool {
        self >= Self::Records
    }
}

impl Default for Settings {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Settings> = LazyLock::new(|| {
            let none = Settings {
                verbs: Vec::new(),
                verbs_by_form: HashMap::new(),
                phrases: Vec::new(),
                lanes: HashMap::new(),
                lists: BTreeMap::new(),
                actions: HashMap::new(),
            };
            let source = Source::new("", include_str!("words.toml"));
            none.with(&source).expect("the defaults are well formed")
        });
        BUILT_IN.clone()
    }
}

impl Settings {
    /// Reads a TOML file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        Self::parse(&path.display().to_string(), read_bytes(path)?)
    }

    /// Reads the content of a file. The name is used in messages.
    pub fn parse(name: &str, content: impl AsRef<[u8]>) -> Result<Self, Diagnostic> {
        Self::default().with(&Source::decode(name, content.as_ref())?)
    }

    /// What the file says comes before what was known, and so overrides it.
    fn with(mut self, source: &Source) -> Result<Self, Diagnostic> {
        let file: File = toml::from_str(source.text()).map_err(|error| {
            let range = error.span().unwrap_or_default();
            source.diagnostic(DiagnosticKind::Syntax, range, error.message())
        })?;
        self.add_verbs(&file, source)?;
        let mut phrases = Vec::new();
        for (state, entries) in &file.guards {
            for text in entries {
                if !text.get_ref().contains("{}") {
                    let message = "a guard phrase needs `{}` for its object";
                    return Err(invalid(source, text, message));
                }
                phrases.push((pattern(source, text)?, key_of(state)));
            }
        }
        self.phrases.splice(..0, phrases);
        (self.phrases).sort_by_key(|(phrase, _)| Reverse(phrase.len()));
        for (side, names) in file.lanes {
            (self.lanes).extend(names.iter().map(|name| (key_of(name), side)));
        }
        self.add_words(&file.words);
        let actions = file.actions.into_iter();
        (self.actions).extend(actions.map(|(text, plain)| (key_of(&text), plain)));
        Ok(self)
    }

    fn add_verbs(&mut self, file: &File, source: &Source) -> Result<(), Diagnostic> {
        let tables = [
            (&file.verbs, Certainty::Definite),
            (&file.synonyms, Certainty::Synonym),
            (&file.guesses, Certainty::Guess),
        ];
        let (mut verbs, mut meanings) = (Vec::new(), HashMap::new());
        for (table, certainty) in tables {
            for (&meaning, entries) in table {
                for text in entries {
                    let other = *meanings.entry(key_of(text.get_ref())).or_insert(meaning);
                    if other != meaning {
                        let message = format!("this is a verb for {} too", other.name());
                        return Err(invalid(source, text, &message));
                    }
                    verbs.push(Verb {
                        text: text.get_ref().clone(),
                        pattern: pattern(source, text)?,
                        meaning,
                        certainty,
                    });
                }
            }
        }
        self.verbs.splice(..0, verbs);
        self.verbs.sort_by_key(|verb| Reverse(verb.pattern.len()));
        self.verbs_by_form.clear();
        for (index, Verb { pattern, .. }) in self.verbs.iter().enumerate() {
            for form in &pattern.forms {
                let form = if pattern.before.is_empty() { "" } else { form };
                let verbs = self.verbs_by_form.entry_ref(form).or_default();
                verbs.extend((verbs.last() != Some(&index)).then_some(index));
            }
        }
        Ok(())
    }

    /// A word leaves the opposite of the list that it is added to, and for `none` every list.
    fn add_words(&mut self, lists: &BTreeMap<List, Vec<String>>) {
        let key = |list: List, text: &str| match list.has_nouns() {
            true => noun_of(text),
            false => key_of(text),
        };
        for (&list, known) in &mut self.lists {
            let opposite = match list {
                List::Yes => List::No,
                List::No => List::Yes,
                List::Roles => List::Systems,
                List::Systems => List::Roles,
                _ => List::None,
            };
            for text in [opposite, List::None]
                .iter()
                .filter_map(|it| lists.get(it))
                .flatten()
            {
                known.remove(&key(list, text));
            }
        }
        for (&list, entries) in lists {
            let known = self.lists.entry(list).or_default();
            known.extend(entries.iter().map(|text| key(list, text)));
            known.remove("");
        }
    }

    /// Whose lane it is, if the settings name it.
    pub(super) fn side(&self, lane: &str) -> Option<Side> {
        self.lanes.get(&key_of(lane)).copied()
    }

    /// What is to be read in the place of an action's text.
    pub(super) fn replacement(&self, action: &str) -> Option<&str> {
        self.actions.get(&key_of(action)).map(String::as_str)
    }

    /// Whether a label says yes or no, as `Yes, found` does.
    pub(super) fn answer(&self, label: &str) -> Option<bool> {
        let key = key_of(
            label
                .split([',', ':', '('])
                .next()
                .filter(|it| !it.is_empty())
                .unwrap_or(label),
        );
        let says = |list| self.lists[&list].contains(&key);
        (says(List::Yes) || says(List::No)).then(|| says(List::Yes))
    }

    /// Whether some words are an entry of a list.
    pub(super) fn lists(&self, list: List, words: &[Word]) -> bool {
        let entries = &self.lists[&list];
        match words {
            [word] if !list.has_nouns() => entries.contains(&word.key),
            _ => words.len() <= LONGEST_ENTRY && entries.contains(&noun(words)),
        }
    }

    pub(super) fn is(&self, list: List, word: &Word) -> bool {
        self.lists(list, std::slice::from_ref(word))
    }

    /// How many of the last words are an entry of a list, if any are.
    pub(super) fn ending(&self, list: List, words: &[Word]) -> Option<usize> {
        let mut lengths = (1..=words.len().min(LONGEST_ENTRY)).rev();
        lengths.find(|length| self.lists(list, &words[words.len() - length..]))
    }

    /// Drops articles. A last word is none: `item A` is a name.
    pub(super) fn without_articles(&self, words: &[Word]) -> Vec<Word> {
        let is_kept = |&(at, word): &(usize, &Word)| {
            let ends_name = words.get(at + 1).is_none_or(|next| next.key == "is");
            ends_name || !self.is(List::Articles, word)
        };
        let kept = words.iter().enumerate().filter(is_kept);
        kept.map(|(_, word)| word.clone()).collect()
    }

    /// The verb that some words start or end with, and the other words without their articles.
    pub(super) fn verb(&self, words: &[Word]) -> Option<(&Verb, Vec<Word>)> {
        let forms = [words.first()?.key.as_str(), ""];
        let candidates = forms.iter().filter_map(|&it| self.verbs_by_form.get(it));
        let mut candidates = Vec::from_iter(candidates.flatten());
        candidates.sort_unstable();
        let bare = (!candidates.is_empty()).then(|| self.without_articles(words))?;
        candidates.into_iter().find_map(|&index| {
            let verb = &self.verbs[index];
            let rest = (verb.pattern.rest(&bare)).or_else(|| verb.pattern.rest(words))?;
            Some((verb, self.without_articles(&rest)))
        })
    }
}

fn invalid(source: &Source, text: &Spanned<String>, message: &str) -> Diagnostic {
    source.diagnostic(DiagnosticKind::Invalid, text.span(), message)
}

fn pattern(source: &Source, text: &Spanned<String>) -> Result<Pattern, Diagnostic> {
    Pattern::new(text.get_ref())
        .ok_or_else(|| invalid(source, text, "this needs a word, and at most one `{}`"))
}

/// The line of a settings file that adds an entry to a list, such as `verbs.none = ["close"]`.
pub(super) fn list_line(list: &str, entry: &str) -> String {
    format!("{list} = [{}]", quoted(entry))
}

/// The line of a settings file that has an action read as other words.
pub(super) fn action_line(action: &str, plain: &str) -> String {
    format!("actions.{} = {}", quoted(action), quoted(plain))
}

fn quoted(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", text.replace(char::is_control, " "))
}
