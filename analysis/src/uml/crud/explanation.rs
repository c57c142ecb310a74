//! How each action and guard was read, and why. The fields are the JSON form.

use std::fmt;

use serde::Serialize;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::crud::{Account, Guard};
use tazo_support::text;

use super::coverage::{ActionView, Coverage};
use crate::run::NodeView;

/// The reasons for a reading.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AccountView {
    /// The rules that gave the reading.
    pub rule: String,
    /// Whether the words could well mean something else.
    pub guess: bool,
    /// A line of a settings file that would change the reading, if one can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<String>,
}

/// A decision's question or a branch's label, and how it is read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GuardView {
    /// The node that the branches leave, with the line of the guard.
    #[serde(flatten)]
    pub at: NodeView,
    /// The guard as written.
    pub text: String,
    /// What the guard demands of objects. There is nothing if it can go either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// Why it is read so.
    #[serde(flatten)]
    pub account: AccountView,
}

impl From<Account> for AccountView {
    fn from(account: Account) -> Self {
        Self {
            rule: account.rule,
            guess: account.is_guess,
            setting: account.setting,
        }
    }
}

impl GuardView {
    pub(super) fn new(diagrams: &Diagrams, guard: Guard) -> Self {
        let mut at = NodeView::new(diagrams, guard.activity, guard.node);
        if let Some(edge) = guard.edge {
            at.line = diagrams.activities[guard.activity][edge].origin.line;
        }
        Self {
            at,
            text: guard.text,
            condition: guard.condition,
            account: guard.account.into(),
        }
    }
}

impl ActionView {
    /// Such as `read order, delete order`.
    fn in_words(&self) -> String {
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
        let guards = self.guards.iter().map(|it| {
            let condition = it.condition.as_deref().unwrap_or("either way");
            (&it.at, &it.text, condition.to_owned(), &it.account)
        });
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
