//! Why an action or a guard is read as it is. The fields are the JSON form.

use serde::Serialize;
use tazo_frontend::uml::crud::{Account, Guard};
use tazo_frontend::uml::{Diagrams, NodeId};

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
    /// The activity's index in the diagrams, and the node.
    #[serde(skip)]
    pub ids: (usize, NodeId),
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
    /// The reading, such as `order is bound` or `either way`.
    pub fn in_words(&self) -> &str {
        self.condition.as_deref().unwrap_or("either way")
    }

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
            ids: (guard.activity, guard.node),
        }
    }
}
