//! How much of some use cases the CRUD check saw. The fields are the JSON form; `Display` is the text.

use std::fmt;

use serde::Serialize;
use tazo_frontend::uml::crud::{Effect, Reading, Usage, UseCases};
use tazo_frontend::uml::{Diagrams, NodeId};
use tazo_support::text::{self, Table};

use super::account::{AccountView, GuardView};
use crate::run::NodeView;

/// The actions, and the CRUD matrix.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The names of the use cases.
    pub use_cases: Vec<String>,
    /// How many actions create, read, update or delete an object.
    pub recognised: usize,
    /// Every action.
    pub actions: Vec<ActionView>,
    /// Every question and every label of a branch, other than yes and no.
    pub guards: Vec<GuardView>,
    /// A row of the CRUD matrix for each class.
    pub matrix: Vec<UsageView>,
}

/// An action, and how it is read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ActionView {
    /// The action's node.
    #[serde(flatten)]
    pub at: NodeView,
    /// The name of an event, or `call`, `dialogue` or `unrecognised`.
    pub reading: String,
    /// The object of the event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// The events after the first, as in `find and delete the order`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub further: Vec<EffectView>,
    /// Why it is read so.
    #[serde(flatten)]
    pub account: AccountView,
    /// The activity's index in the diagrams, and the node.
    #[serde(skip)]
    pub ids: (usize, NodeId),
    /// For each event, the letter of the nearest of create, read, update and delete.
    #[serde(skip)]
    pub letters: String,
}

/// An event on an object.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EffectView {
    /// The event's name.
    pub reading: String,
    /// The object's name.
    pub object: String,
}

/// A class's part of the matrix.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UsageView {
    /// The name of the class.
    pub class: String,
    /// For each use case, letters such as `RU`.
    pub events: Vec<String>,
    /// The class is read, but no use case creates it.
    pub never_created: bool,
}

impl Coverage {
    pub(super) fn new(diagrams: &Diagrams, use_cases: &UseCases) -> Self {
        let actions = use_cases.actions().into_iter().map(|action| {
            let letters = action.effects.iter().map(|it| it.kind.letter()).collect();
            let mut effects = action.effects.into_iter();
            let (reading, object) = match (effects.next(), action.reading) {
                (Some(effect), _) => (effect.event, Some(effect.object)),
                (None, Reading::Call) => ("call".to_owned(), None),
                (None, Reading::Dialogue) => ("dialogue".to_owned(), None),
                (None, _) => ("unrecognised".to_owned(), None),
            };
            let view = |Effect { event, object, .. }| EffectView {
                reading: event,
                object,
            };
            let at = NodeView::new(diagrams, action.activity, action.node);
            ActionView {
                at,
                reading,
                object,
                further: effects.map(view).collect(),
                account: action.account.into(),
                ids: (action.activity, action.node),
                letters,
            }
        });
        let actions: Vec<_> = actions.collect();
        let view = |usage: Usage| UsageView {
            never_created: usage.is_read_but_never_created(),
            events: (usage.events.iter())
                .map(|events| events.iter().map(|event| event.letter()).collect())
                .collect(),
            class: usage.class,
        };
        Self {
            use_cases: use_cases.names().map(str::to_owned).collect(),
            recognised: actions.iter().filter(|it| it.object.is_some()).count(),
            actions,
            guards: (use_cases.guards().into_iter())
                .map(|it| GuardView::new(diagrams, it))
                .collect(),
            matrix: use_cases.matrix().into_iter().map(view).collect(),
        }
    }

    fn write_matrix(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A leading `>` would align the column instead.
        let names = self.use_cases.iter().map(|name| name.replace('>', "›"));
        let names: Vec<_> = names.map(|name| text::shortened(&name, 24)).collect();
        let titles = ["class"]
            .into_iter()
            .chain(names.iter().map(String::as_str));
        let mut table = Table::new(&Vec::from_iter(titles));
        for usage in &self.matrix {
            let cells = usage
                .events
                .iter()
                .map(|it| if it.is_empty() { "-" } else { it });
            table.push(
                [usage.class.as_str()]
                    .into_iter()
                    .chain(cells)
                    .map(str::to_owned),
            );
        }
        write!(f, "CRUD matrix:\n{}", text::indented(table))?;
        for usage in self.matrix.iter().filter(|usage| usage.never_created) {
            let class = text::one_line(&usage.class);
            writeln!(f, "note: {class} is read, but no use case creates it")?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.recognised > 0 {
            self.write_matrix(f)?;
        }
        let all = text::count(self.actions.len(), "action");
        let recognised = text::number(self.recognised as u64);
        writeln!(f, "Recognised as CRUD: {recognised} of {all}.")?;
        for (reading, heading) in [
            ("unrecognised", "No CRUD verb or no object"),
            ("dialogue", "People's steps and dialogue"),
            ("call", "Calls"),
        ] {
            let is_listed = |it: &&ActionView| it.object.is_none() && it.reading == reading;
            let mut actions = self.actions.iter().filter(is_listed).peekable();
            if actions.peek().is_some() {
                writeln!(f, "{heading}:")?;
            }
            for ActionView { at, .. } in actions {
                writeln!(f, "  {}: {}", at.origin(), text::shortened(&at.node, 80))?;
            }
        }
        Ok(())
    }
}
