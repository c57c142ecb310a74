//! Texts as lists of words, compared without regard to case, spacing or quotes.

/// A word, a number or one symbol.
#[derive(Clone, Debug, Eq)]
pub(crate) struct Word {
    pub text: String,
    /// The word in lower case and without underscores.
    pub key: String,
}

/// Words with a gap for an object, such as `look {} up`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pattern {
    before: Vec<Word>,
    after: Vec<Word>,
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Word {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            key: text.to_lowercase().replace('_', ""),
        }
    }

    pub fn is_any(&self, keys: &[&str]) -> bool {
        keys.contains(&self.key.as_str())
    }

    pub fn is_symbol(&self) -> bool {
        !self.text.starts_with(is_letter)
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '\u{300}'..='\u{36f}')
}

/// Whether a character is of a script that puts no spaces between words.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Splits a text. Possessives, quotes, hyphens and full stops are dropped, and `n't` becomes `not`.
pub(crate) fn words(text: &str) -> Vec<Word> {
    let text = text.replace('’', "'").replace("n't", " not");
    let (mut words, mut rest) = (Vec::new(), text.as_str());
    while let Some(first) = rest.chars().next() {
        let length = match is_letter(first) && !stands_alone(first) {
            true => (rest.find(|c| !is_letter(c) || stands_alone(c))).unwrap_or(rest.len()),
            false => first.len_utf8(),
        };
        let (word, after) = rest.split_at(length);
        let possessive = after.strip_prefix("'s");
        rest = (possessive.filter(|next| is_letter(first) && !next.starts_with(is_letter)))
            .unwrap_or(after);
        if !first.is_whitespace() && !"'\"`“”‘「」-.?。？¿".contains(first) {
            words.push(Word::new(word));
        }
    }
    words.retain(|word| !word.key.is_empty());
    words
}

/// What two spellings of a name have in common: `order line`, `OrderLine` and `order_line` agree.
pub(crate) fn key(words: &[Word]) -> String {
    words.iter().map(|word| word.key.as_str()).collect()
}

/// The [`key`] of a text.
pub(crate) fn key_of(text: &str) -> String {
    key(&words(text))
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
        if text.ends_with(|c| !stands_alone(c)) && !word.text.starts_with(stands_alone) {
            text.push(' ');
        }
        text.push_str(&word.text);
    }
    text
}

/// Splits the first word of `createOrder` or `get_user` off.
pub(crate) fn split_identifier(word: &Word) -> Option<[Word; 2]> {
    let mut pairs = word.text.char_indices().skip(1).zip(word.text.chars());
    let ((at, _), _) =
        pairs.find(|&((_, c), before)| c == '_' || c.is_uppercase() && before.is_lowercase())?;
    let (start, tail) = word.text.split_at(at);
    let tail = tail.trim_start_matches('_');
    (!tail.is_empty()).then(|| [Word::new(start), Word::new(tail)])
}

/// Whether a word is an English inflection of a verb, or the verb itself.
fn inflects(word: &str, verb: &str) -> bool {
    let ends = |stem: Option<&str>, endings: &[&str]| {
        let ending = stem.and_then(|stem| word.strip_prefix(stem));
        ending.is_some_and(|ending| endings.contains(&ending))
    };
    let doubled = verb.chars().next_back().map(|last| format!("{verb}{last}"));
    let irregular = [
        ("get", "got"),
        ("get", "gotten"),
        ("find", "found"),
        ("make", "made"),
        ("write", "wrote"),
        ("write", "written"),
    ];
    ends(Some(verb), &["", "s", "es", "ed", "ing"])
        || ends(verb.strip_suffix('e'), &["ed", "ing"])
        || ends(verb.strip_suffix('y'), &["ies", "ied"])
        || ends(doubled.as_deref(), &["ed", "ing"])
        || irregular.contains(&(verb, word))
}

impl Pattern {
    /// Parses a pattern. Without a `{}`, the gap is at the end.
    pub fn new(text: &str) -> Option<Self> {
        let (before, after) = text.split_once("{}").unwrap_or((text, ""));
        let pattern = Self {
            before: words(before),
            after: words(after),
        };
        (pattern.len() > 0 && !after.contains("{}")).then_some(pattern)
    }

    pub fn len(&self) -> usize {
        self.before.len() + self.after.len()
    }

    /// The words in the gap. The first word of the pattern may be inflected.
    pub fn gap<'w>(&self, words: &'w [Word]) -> Option<&'w [Word]> {
        let (before, rest) = words.split_at_checked(self.before.len())?;
        let (gap, after) = rest.split_at_checked(rest.len().checked_sub(self.after.len())?)?;
        let own = self.before.iter().chain(&self.after);
        let mut pairs = before.iter().chain(after).zip(own);
        let (first, verb) = pairs.next()?;
        (inflects(&first.key, &verb.key) && pairs.all(|(a, b)| a.key == b.key)).then_some(gap)
    }
}
