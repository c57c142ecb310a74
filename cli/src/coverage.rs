//! How much of some use cases the CRUD check saw. The fields are the JSON form; `Display` is the text.

use std::fmt;

use serde::Serialize;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::crud::{Reading, Usage, UseCases};

use crate::finding::NodeView;
use crate::text::{self, Table};

/// The actions, and the CRUD matrix.
#[derive(Serialize)]
pub struct Coverage {
    pub use_cases: Vec<String>,
    pub recognised: usize,
    pub actions: Vec<ActionView>,
    pub matrix: Vec<UsageView>,
}

/// An action, and how it is read.
#[derive(Serialize)]
pub struct ActionView {
    #[serde(flatten)]
    pub at: NodeView,
    /// An event, or `call`, `dialogue` or `unrecognised`.
    pub reading: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
}

/// A class's part of the matrix.
#[derive(Serialize)]
pub struct UsageView {
    pub class: String,
    /// For each use case, letters such as `RU`.
    pub events: Vec<String>,
    pub never_created: bool,
}

impl Coverage {
    pub fn new(diagrams: &Diagrams, use_cases: &UseCases) -> Self {
        let actions = use_cases.actions().into_iter().map(|action| {
            let (reading, object) = match action.reading {
                Reading::Crud { event, object } => (event.to_string(), Some(object)),
                Reading::Call => ("call".to_owned(), None),
                Reading::Dialogue => ("dialogue".to_owned(), None),
                Reading::Unrecognised => ("unrecognised".to_owned(), None),
            };
            let at = NodeView::new(diagrams, action.activity, action.node);
            ActionView {
                at,
                reading,
                object,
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
            ("dialogue", "In a user's or an interaction lane"),
            ("call", "Calls"),
        ] {
            let mut actions = (self.actions.iter().filter(|it| it.reading == reading)).peekable();
            if actions.peek().is_some() {
                writeln!(f, "{heading}:")?;
            }
            for ActionView { at, .. } in actions {
                writeln!(
                    f,
                    "  {}:{}: {}",
                    at.file,
                    at.line,
                    text::shortened(&at.node, 80)
                )?;
            }
        }
        Ok(())
    }
}
