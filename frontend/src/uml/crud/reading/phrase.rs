//! Texts as lists of words, compared without regard to case, spacing or quotes.

/// A word, a number or one symbol.
#[derive(Clone, Debug, Eq)]
pub(crate) struct Word {
    pub text: String,
    /// The word in lower case.
    pub key: String,
    /// What stands between it and the word before.
    pub joint: Joint,
    /// Whether it stands in double quotes.
    pub is_quoted: bool,
    /// Whether it belongs to the name of a class that starts before it.
    pub continues_name: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Joint {
    Space,
    Hyphen,
    /// The two are parts of `createOrder`.
    Capital,
    Underscore,
    /// The word before ends in `'s`.
    Possessive,
}

/// Words with a gap for an object, such as `look {} up`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pattern {
    pub before: Vec<Word>,
    after: Vec<Word>,
    /// The inflections of the first word.
    pub forms: Vec<String>,
}

/// Each verb, with its past and its participle.
const IRREGULAR: &[[&str; 3]] = &[
    ["buy", "bought", "bought"],
    ["draw", "drew", "drawn"],
    ["find", "found", "found"],
    ["freeze", "froze", "frozen"],
    ["get", "got", "gotten"],
    ["hold", "held", "held"],
    ["lend", "lent", "lent"],
    ["make", "made", "made"],
    ["overwrite", "overwrote", "overwritten"],
    ["pay", "paid", "paid"],
    ["sell", "sold", "sold"],
    ["send", "sent", "sent"],
    ["withdraw", "withdrew", "withdrawn"],
    ["write", "wrote", "written"],
];

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Word {
    pub fn is_any(&self, keys: &[&str]) -> bool {
        keys.contains(&self.key.as_str())
    }

    pub fn is_symbol(&self) -> bool {
        !self.text.starts_with(is_letter)
    }

    /// Whether it is a plural, or a verb in the third person.
    pub fn has_s(&self) -> bool {
        self.key.ends_with('s') && singular(&self.key) != self.key
    }

    /// Whether it is a regular participle, unlike `bed` and `speed`.
    pub fn has_ed(&self) -> bool {
        self.key.len() > 4 && self.key.ends_with("ed") && !self.key.ends_with("eed")
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '\u{300}'..='\u{36f}')
}

/// Whether a character is of a script that puts no spaces between words.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// The length of the word or symbol that a text starts with.
fn word_length(text: &str) -> usize {
    let mut pairs = text.char_indices().skip(1).zip(text.chars());
    let is_inner = |c| is_letter(c) && !stands_alone(c);
    let end = pairs.find(|&((_, c), before)| {
        !is_inner(before) || !is_inner(c) || c.is_uppercase() && before.is_lowercase()
    });
    end.map_or(text.len(), |((at, _), _)| at)
}

/// Splits a text, and the identifiers in it. Possessives, quotes, hyphens and full stops are
/// dropped, and `n't` becomes `not`.
pub(crate) fn words(text: &str) -> Vec<Word> {
    let text = text.replace('’', "'").replace("n't", " not");
    let (mut words, mut rest) = (Vec::new(), text.as_str());
    let (mut joint, mut is_quoted) = (Joint::Space, false);
    while let Some(first) = rest.chars().next() {
        let (word, after) = rest.split_at(word_length(rest));
        rest = after;
        is_quoted ^= "\"“”".contains(first);
        if first.is_whitespace() || "'\"`“”‘「」-_.?。？¿".contains(first) {
            joint = match (joint, first) {
                (Joint::Capital, '-') => Joint::Hyphen,
                (Joint::Capital, '_') => Joint::Underscore,
                (Joint::Possessive, _) => Joint::Possessive,
                _ => Joint::Space,
            };
            continue;
        }
        words.push(Word {
            text: word.to_owned(),
            key: word.to_lowercase(),
            joint,
            is_quoted,
            continues_name: false,
        });
        joint = match after.strip_prefix("'s") {
            _ if !is_letter(first) => Joint::Space,
            Some(next) if !next.starts_with(is_letter) => {
                rest = next;
                Joint::Possessive
            }
            _ => Joint::Capital,
        };
    }
    words
}

/// The first word, with the parts that hyphens join to it: `double-check`.
pub(crate) fn compound(words: &[Word]) -> &[Word] {
    let mut compounds = words.chunk_by(|_, next| next.joint == Joint::Hyphen);
    compounds.next().unwrap_or_default()
}

/// What two spellings of a name have in common: `order line`, `OrderLine` and `order_line` agree.
pub(crate) fn key(words: &[Word]) -> String {
    words.iter().map(|word| word.key.as_str()).collect()
}

/// The [`key`] of a text.
pub(crate) fn key_of(text: &str) -> String {
    key(&words(text))
}

fn singular(word: &str) -> String {
    match word.len() > 2 {
        true => pluralizer::pluralize(word, 1, false),
        false => word.to_owned(),
    }
}

/// The [`key`] of a name in the singular.
pub(crate) fn noun(words: &[Word]) -> String {
    let split = words.split_last();
    split.map_or_else(String::new, |(last, rest)| key(rest) + &singular(&last.key))
}

/// The [`noun`] of a text.
pub(crate) fn noun_of(text: &str) -> String {
    noun(&words(text))
}

/// Whether some words in a row of a text make up a name.
pub(crate) fn mentions(text: &[Word], name: &str) -> bool {
    let name = key_of(name);
    (0..text.len()).any(|start| {
        let mut rests = text[start..].iter().scan(name.as_str(), |rest, word| {
            *rest = rest.strip_prefix(&word.key)?;
            Some(*rest)
        });
        rests.any(str::is_empty)
    })
}

/// The words as written.
pub(crate) fn spelling(words: &[Word]) -> String {
    let mut text = String::new();
    for word in words {
        if !text.is_empty() {
            text.push_str(match word.joint {
                Joint::Space => " ",
                Joint::Hyphen => "-",
                Joint::Capital => "",
                Joint::Underscore => "_",
                Joint::Possessive => "'s ",
            });
        }
        text.push_str(&word.text);
    }
    text
}

/// The words as written, but for a plural `s`.
pub(crate) fn spelling_in_singular(words: &[Word]) -> String {
    let mut words = words.to_vec();
    if let Some(last) = words.last_mut().filter(|it| it.has_s()) {
        last.text = singular(&last.text);
    }
    spelling(&words)
}

/// A verb, and whatever the rules of English spelling could inflect it to.
fn inflections(verb: &str) -> Vec<String> {
    let doubled = verb.chars().next_back().map(|last| format!("{verb}{last}"));
    let stems: [(Option<&str>, &[&str]); 4] = [
        (Some(verb), &["", "s", "es", "ed", "ing"]),
        (verb.strip_suffix('e'), &["ed", "ing"]),
        (verb.strip_suffix('y'), &["ies", "ied"]),
        (doubled.as_deref(), &["ed", "ing"]),
    ];
    let regular = (stems.into_iter()).flat_map(|(stem, ends)| {
        ends.iter()
            .filter_map(move |end| Some([stem?, end].concat()))
    });
    let irregular = IRREGULAR.iter().filter(|forms| forms[0] == verb);
    (regular.chain(irregular.flatten().map(|&it| it.to_owned()))).collect()
}

/// The inflections of each verb that a word may be the participle of, and those of the word.
pub(crate) fn related_forms(word: &str) -> Vec<String> {
    let cuts = word.char_indices().rev().take(3).map(|(at, _)| &word[..at]);
    let cuts = cuts.filter(|_| word.ends_with("ed")).map(str::to_owned);
    let others = IRREGULAR.iter().map(|forms| forms[0].to_owned());
    let verbs = (cuts.chain(others)).chain(word.strip_suffix("ied").map(|it| format!("{it}y")));
    let each = verbs.chain([word.to_owned()]).map(|it| inflections(&it));
    let mut forms = Vec::from_iter(each.filter(|it| it.iter().any(|it| it == word)).flatten());
    forms.sort_unstable();
    forms.dedup();
    forms
}

impl Pattern {
    /// Parses a pattern. Without a `{}`, the gap is at the end.
    pub fn new(text: &str) -> Option<Self> {
        let (before, rest) = text.split_once("{}").unwrap_or((text, ""));
        let (before, after) = (words(before), words(rest));
        let forms = inflections(&before.first().or(after.first())?.key);
        (!rest.contains("{}")).then_some(Self {
            before,
            after,
            forms,
        })
    }

    pub fn len(&self) -> usize {
        self.before.len() + self.after.len()
    }

    /// The words in the gap. The first word of the pattern may be inflected, and so may one after a hyphen.
    pub fn gap<'w>(&self, words: &'w [Word]) -> Option<&'w [Word]> {
        let (before, rest) = words.split_at_checked(self.before.len())?;
        let (gap, after) = rest.split_at_checked(rest.len().checked_sub(self.after.len())?)?;
        let own = self.before.iter().chain(&self.after);
        let mut pairs = before.iter().chain(after).zip(own);
        let (first, _) = pairs.next()?;
        let fits = |(word, own): (&Word, &Word)| {
            word == own || own.joint == Joint::Hyphen && inflections(&own.key).contains(&word.key)
        };
        (self.forms.contains(&first.key) && pairs.all(fits)).then_some(gap)
    }

    /// The words that are not the pattern's own, if they start with it: `book by title` in
    /// `look book up by title`.
    pub fn rest(&self, words: &[Word]) -> Option<Vec<Word>> {
        let shortest = match self.before.is_empty() || self.after.is_empty() {
            true => words.len(),
            false => self.len(),
        };
        (shortest..=words.len())
            .find_map(|end| Some([self.gap(&words[..end])?, &words[end..]].concat()))
    }
}
