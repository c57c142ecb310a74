//! The words that the translator knows.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::phrase::{Pattern, Word, key_of, split_identifier, words};
use crate::input::source::{Source, read_bytes};
use crate::uml::crud::model::lifecycle::Event;
use crate::{Diagnostic, DiagnosticKind};

/// Verbs, guard phrases and lane names. A file adds to the default ones.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The longest come first.
    verbs: Vec<(Pattern, Event)>,
    /// The guard phrases, each with the key of the state that it stands for.
    pub(super) phrases: Vec<(Pattern, String)>,
    lanes: Vec<(String, Side)>,
    answers: Vec<(String, bool)>,
    articles: Vec<String>,
}

type List = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    verbs: Verbs,
    guards: BTreeMap<String, List>,
    lanes: Lanes,
    words: Words,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Verbs {
    create: List,
    read: List,
    update: List,
    delete: List,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Lanes {
    user: Vec<String>,
    interaction: Vec<String>,
    system: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Words {
    yes: Vec<String>,
    no: Vec<String>,
    articles: Vec<String>,
}

const DEFAULTS: &str = r#"
[verbs]
create = ["create", "generate"]
read = ["read", "get", "search"]
update = ["update", "add", "insert", "change"]
delete = ["delete"]

[lanes]
user = ["User", "Actor"]
interaction = ["Interaction"]

[words]
yes = ["yes", "y", "true"]
no = ["no", "n", "false"]
articles = ["a", "an", "the"]
"#;

impl Default for Settings {
    fn default() -> Self {
        let none = Self {
            verbs: Vec::new(),
            phrases: Vec::new(),
            lanes: Vec::new(),
            answers: Vec::new(),
            articles: Vec::new(),
        };
        (none.with(&Source::new("", DEFAULTS))).expect("the defaults are well formed")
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
        let invalid = |text: &Spanned<String>, message: &str| {
            source.diagnostic(DiagnosticKind::Invalid, text.span(), message)
        };
        let pattern = |text: &Spanned<String>| {
            Pattern::new(text.get_ref())
                .ok_or_else(|| invalid(text, "this needs a word, and at most one `{}`"))
        };
        let verbs = file.verbs;
        let lists = [verbs.create, verbs.read, verbs.update, verbs.delete];
        let mut verbs = Vec::new();
        for (list, event) in lists.iter().zip(Event::ALL) {
            let earlier = verbs.len();
            for text in list {
                let verb = pattern(text)?;
                if let Some((_, other)) = verbs[..earlier].iter().find(|(it, _)| *it == verb) {
                    return Err(invalid(text, &format!("this is a verb for {other} too")));
                }
                verbs.push((verb, event));
            }
        }
        self.verbs.splice(..0, verbs);
        (self.verbs).sort_by_key(|(verb, _)| std::cmp::Reverse(verb.len()));
        for (state, list) in &file.guards {
            for text in list {
                if !text.get_ref().contains("{}") {
                    return Err(invalid(text, "a guard phrase needs `{}` for its object"));
                }
                self.phrases.push((pattern(text)?, key_of(state)));
            }
        }
        (self.phrases).sort_by_key(|(phrase, _)| std::cmp::Reverse(phrase.len()));
        let (lanes, words) = (file.lanes, file.words);
        self.lanes.splice(..0, keyed(lanes.user, Side::User));
        (self.lanes).splice(..0, keyed(lanes.interaction, Side::Interaction));
        self.lanes.splice(..0, keyed(lanes.system, Side::System));
        self.answers.splice(..0, keyed(words.yes, true));
        self.answers.splice(..0, keyed(words.no, false));
        (self.articles).extend(words.articles.iter().map(|article| key_of(article)));
        Ok(self)
    }

    /// Whose lane it is.
    pub(crate) fn side(&self, lane: &str) -> Side {
        look_up(&self.lanes, lane).unwrap_or(Side::System)
    }

    /// Whether a label says yes or no.
    pub(super) fn answer(&self, label: &str) -> Option<bool> {
        look_up(&self.answers, label)
    }

    /// Drops articles. A last word is none: `item A` is a name.
    pub(super) fn without_articles(&self, words: &[Word]) -> Vec<Word> {
        let is_kept = |&(at, word): &(usize, &Word)| {
            let ends_name = words.get(at + 1).is_none_or(|next| next.key == "is");
            ends_name || !self.articles.contains(&word.key)
        };
        let kept = words.iter().enumerate().filter(is_kept);
        kept.map(|(_, word)| word.clone()).collect()
    }

    /// The event of a text's verb, and its other words. Before the verb there may be the number of
    /// a step, and `system` or the lane's name as a subject.
    pub(super) fn verb(&self, text: &str, lane: &str) -> Option<(Event, Vec<Word>)> {
        let words = words(text);
        let is_numbering = |word: &&Word| word.is_symbol() || word.key.parse::<u32>().is_ok();
        let words = &words[words.iter().take_while(is_numbering).count()..];
        let find = |words: &[Word]| {
            let mut verbs = self.verbs.iter();
            verbs.find_map(|(verb, event)| Some((*event, self.without_articles(verb.gap(words)?))))
        };
        let in_identifier = || {
            let (first, rest) = words.split_first()?;
            find(&[&split_identifier(first)?[..], rest].concat())
        };
        let after_subject = || {
            let words = self.without_articles(words);
            let (subject, rest) = words.split_first()?;
            (subject.is_any(&["system", &key_of(lane)])).then(|| find(rest))?
        };
        find(words).or_else(in_identifier).or_else(after_subject)
    }
}

fn keyed<T: Copy>(names: Vec<String>, value: T) -> impl Iterator<Item = (String, T)> {
    names.into_iter().map(move |name| (key_of(&name), value))
}

fn look_up<T: Copy>(table: &[(String, T)], name: &str) -> Option<T> {
    let key = key_of(name);
    let entry = table.iter().find(|(known, _)| *known == key);
    entry.filter(|_| !key.is_empty()).map(|&(_, value)| value)
}

/// Whose lane a node lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    User,
    Interaction,
    System,
}
