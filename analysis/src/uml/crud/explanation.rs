//! How each action and guard was read, and why, as text.

use std::fmt;

use tazo_support::text;

use super::coverage::{ActionView, Coverage};

impl ActionView {
    /// The reading, such as `read order, delete order`.
    pub fn in_words(&self) -> String {
        let Some(object) = &self.object else {
            return self.reading.clone();
        };
        let further = self
            .further
            .iter()
            .map(|it| format!(", {} {}", it.reading, it.object));
        format!("{} {object}{}", self.reading, String::from_iter(further))
    }
}

impl Coverage {
    /// The text of `--explain`: each action and guard, with its reading, the rules that gave it,
    /// and the line of a settings file that would change it.
    pub fn explanation(&self) -> impl fmt::Display {
        let actions = self
            .actions
            .iter()
            .map(|it| (&it.at, &it.at.node, it.in_words(), &it.account));
        let guards = (self.guards.iter())
            .map(|it| (&it.at, &it.text, it.in_words().to_owned(), &it.account));
        let mut entries = Vec::from_iter(actions.chain(guards));
        entries.sort_by_key(|(at, ..)| (&at.file, &at.page, at.line));
        fmt::from_fn(move |f| {
            for (at, words, reading, account) in &entries {
                let guess = if account.guess { " (a guess)" } else { "" };
                let heading = text::one_line(&format!("{words} => {reading}{guess}"));
                writeln!(f, "{}: {heading}", at.origin())?;
                writeln!(f, "  rule: {}", text::one_line(&account.rule))?;
                if let Some(setting) = &account.setting {
                    writeln!(f, "  to change it: {setting}")?;
                }
            }
            writeln!(f)
        })
    }
}
