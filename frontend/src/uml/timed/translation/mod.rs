//! A whole translation: its network, its queries, and the way back to the diagrams.

mod cells;
mod check;
mod edges;
mod end_times;
mod options;
mod properties;
mod query;
mod trace;

use tazo_checker::Query;

pub use check::Report;
pub use end_times::{EndTime, EndTimes};
pub use options::Options;
pub use trace::Token;

use self::cells::Cells;
use self::properties::Property;
use self::query::QueryNames;
use super::automata::automaton::Automata;
use super::automata::build::Plan;
use super::automata::export::Exporter;
use super::automata::formulas::StateFormulas;
use super::automata::ordering::{self, Interleaving, Visible};
use super::automata::signals::{Signal, Signals};
use super::labels;
use super::labels::remarks::Remarks;
use super::labels::resolve::Scale;
use super::labels::symbols::Symbols;
use super::names::Names;
use super::processes::Processes;
use crate::uml::Diagrams;
use crate::uml::generated::document::{self, Document};
use crate::{Diagnostic, DiagnosticKind, Model};

/// What positions in the generated model call it.
const GENERATED: &str = "<translation>";

/// The network for some activities, and the way back to them.
pub struct Translation {
    diagrams: Diagrams,
    document: Document,
    model: Model,
    automata: Automata,
    symbols: Symbols,
    signals: Vec<Signal>,
    formulas: StateFormulas,
    scale: u32,
    room: usize,
    cells: Cells,
    properties: Vec<(Property, Query)>,
    queries: Vec<Result<Query, Diagnostic>>,
    remarks: Remarks,
}

impl Translation {
    /// Whether the diagrams have an activity with a node.
    pub fn is_possible(diagrams: &Diagrams) -> bool {
        diagrams
            .activities
            .iter()
            .any(|activity| !activity.nodes.is_empty())
    }

    /// Translates all the activities. Those that no other calls run side by side.
    pub fn new(diagrams: Diagrams, options: &Options) -> Result<Self, Diagnostic> {
        if !Self::is_possible(&diagrams) {
            return Err(Diagnostic::in_file(
                DiagnosticKind::Invalid,
                GENERATED,
                "the files hold no activity",
            ));
        }
        let activities = &diagrams.activities[..];
        let (mut names, mut automata, mut remarks) =
            (Names::default(), Automata::default(), Remarks::default());
        let (mut scale, room) = (Scale::new(options.scale), options.tokens.max(1));
        names.for_labels("time");
        let processes = Processes::new(activities, room, &mut names)?;
        let (symbols, labels) =
            labels::read(&diagrams, &processes, &mut scale, &mut names, &mut remarks)?;
        let signals = Signals::new(&processes, &options.external, &mut automata, &mut names);
        Plan {
            processes: &processes,
            labels: &labels,
            symbols: &symbols,
            signals: &signals,
        }
        .build(&mut automata, &mut names)?;

        let (formulas, mut visible) = (
            StateFormulas::new(&automata, activities),
            Visible::default(),
        );
        let mut query_names = QueryNames {
            activities,
            symbols: &symbols,
            automata: &automata,
            formulas: &formulas,
            visible: &mut visible,
        };
        let resolved: Vec<_> = options
            .queries
            .iter()
            .map(|text| query_names.resolve(text, &mut scale))
            .collect();
        ordering::order(
            &mut automata,
            symbols.list.len(),
            &visible,
            options.interleaving,
            &mut names,
        );

        let (properties, mut written): (Vec<_>, Vec<_>) =
            properties::properties(&formulas, activities)
                .into_iter()
                .unzip();
        for (query, text) in resolved.iter().zip(&options.queries) {
            let formula = query.as_ref().ok().map(|query| query.text(scale.factor));
            written.extend(formula.map(|formula| document::Query {
                formula,
                comment: text.clone(),
            }));
        }
        let document = Exporter {
            activities,
            symbols: &symbols,
            automata: &automata,
            scale: &scale,
        }
        .document(written);
        let mut model = document.load(GENERATED)?;
        let mut compiled = model.own_queries().into_iter().map(|query| query.query);
        let properties = properties
            .into_iter()
            .zip(&mut compiled)
            .map(|(property, query)| Ok((property, query?)));
        let properties = properties.collect::<Result<_, Diagnostic>>()?;
        let queries = resolved
            .into_iter()
            .zip(&options.queries)
            .map(|(query, text)| match query {
                Ok(_) => compiled.next().expect("each query was written"),
                Err(message) => Err(refusal(&mut model, text, message)),
            });
        let queries = queries.collect();

        Ok(Self {
            cells: Cells::new(model.network(), &symbols, &automata),
            signals: signals.list,
            scale: scale.factor,
            diagrams,
            document,
            model,
            automata,
            symbols,
            formulas,
            room,
            properties,
            queries,
            remarks,
        })
    }

    /// The same activities with a channel for each `external` signal, to be joined to other
    /// processes. It has none of this translation's queries or other options.
    ///
    /// A large translation takes independent steps in one order, which the outside cannot tell from
    /// any other. But it would take a signal that it both sends and accepts for such a step, so if
    /// one of those is external, every order is kept.
    pub fn opened(&self, external: Vec<String>) -> Result<Self, Diagnostic> {
        let mut options = Options::default();
        let is_external = |signal: &Signal| {
            let name = signal.name.to_lowercase();
            external.iter().any(|it| it.to_lowercase() == name)
        };
        if (self.signals.iter()).any(|it| it.sent && it.accepted && is_external(it)) {
            options.interleaving = Interleaving::Every;
        }
        options.external = external;
        Self::new(self.diagrams.clone(), &options)
    }

    /// The diagrams that were translated.
    pub fn diagrams(&self) -> &Diagrams {
        &self.diagrams
    }

    /// The network.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The network and all its queries, as a file that UPPAAL opens.
    pub fn to_xml(&self) -> String {
        self.document.clone().arranged().to_xml()
    }

    /// How many units of the network's time make one of the diagram's. It is the least number that
    /// makes every time in the diagrams and the queries whole.
    pub fn scale(&self) -> u32 {
        self.scale
    }

    /// The signals, in the order in which they first appear.
    pub fn signals(&self) -> &[Signal] {
        &self.signals
    }

    /// Each of [`Options::queries`], or why it has no meaning.
    pub fn queries(&self) -> &[Result<Query, Diagnostic>] {
        &self.queries
    }

    /// What may not say what its author meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.remarks.warnings
    }

    /// What affects behaviour and is left out of the network. With any, no result is certain.
    pub fn doubts(&self) -> Vec<Diagnostic> {
        self.remarks.doubts.clone()
    }
}

/// A query of a kind that is not supported is called so, rather than wrong.
fn refusal(model: &mut Model, text: &str, message: String) -> Diagnostic {
    let own = model.query(text).and_then(|query| query.query.err());
    (own.filter(|own| own.kind == DiagnosticKind::Unsupported))
        .unwrap_or_else(|| Diagnostic::in_file(DiagnosticKind::Invalid, "<query>", message))
}
