//! A whole translation: its network, its queries, and the way back to the diagrams.

mod cells;
mod check;
mod dependence;
mod end_times;
mod opening;
mod options;
mod parts;
mod properties;
mod query;
mod reading;
mod trace;

use tazo_checker::Query;

pub use check::Report;
pub use end_times::{EndTime, EndTimes};
pub use options::Options;
pub use parts::Part;
pub use trace::Token;

use self::cells::Cells;
use self::dependence::Dependence;
use self::properties::Property;
use self::query::QueryNames;
use self::reading::Reading;
use super::automata::automaton::Automata;
use super::automata::build::Plan;
use super::automata::export::Exporter;
use super::automata::formulas::StateFormulas;
use super::automata::ordering::{self, Visible};
use super::automata::routes::Router;
use super::automata::turns::take_turns;
use super::labels::Meanings;
use super::labels::remarks::{Gap, Remarks, Scope};
use super::labels::symbols::Symbols;
use super::signals::Signal;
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
    options: Options,
    cells: Cells,
    properties: Vec<(Property, Query)>,
    queries: Vec<Result<Query, Diagnostic>>,
    /// For each query, the activities that it names.
    subjects: Vec<Vec<usize>>,
    remarks: Remarks,
    dependence: Dependence,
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
        let Reading {
            processes,
            meanings,
            mut signals,
            domains,
            mut scale,
            mut names,
        } = Reading::new(&diagrams, options)?;
        let dependence = Dependence::new(&processes, &meanings, &signals);
        let Meanings {
            mut symbols,
            labels,
            remarks,
            ..
        } = meanings;
        let mut automata = Automata {
            integer: scale.integer_type(
                symbols
                    .list
                    .iter()
                    .map(|it| it.initial.saturating_abs())
                    .max()
                    .unwrap_or(0),
            ),
            ..Automata::default()
        };
        let mut router = Router {
            processes: &processes,
            queue: options.queue.map(|it| it.max(1)),
            automata: &mut automata,
            names: &mut names,
        };
        let routes = signals
            .iter_mut()
            .zip(domains)
            .map(|(it, domain)| router.route(it, domain));
        let routes = Vec::from_iter(routes);
        Plan {
            processes: &processes,
            labels: &labels,
            symbols: &symbols,
            signals: &signals,
            routes: &routes,
            is_condensed: options.is_condensed,
        }
        .build(&mut automata, &mut names)?;
        if options.is_condensed {
            automata.drop_unread_clocks(&mut symbols);
        }

        let (formulas, mut visible) = (
            StateFormulas::new(&automata, activities),
            Visible::default(),
        );
        let mut query_names = QueryNames {
            activities,
            symbols: &symbols,
            automata: &automata,
            formulas: &formulas,
            labels: &labels,
            visible: &mut visible,
            subjects: Vec::new(),
        };
        let (resolved, subjects): (Vec<_>, _) = options
            .queries
            .iter()
            .map(|text| {
                (
                    query_names.resolve(text, &mut scale),
                    std::mem::take(&mut query_names.subjects),
                )
            })
            .collect();
        ordering::order(
            &mut automata,
            &processes,
            symbols.list.len(),
            &visible,
            options.interleaving,
            &mut names,
        );
        take_turns(&mut automata, &processes, &signals, &visible, &mut names);

        let (properties, mut written): (Vec<_>, Vec<_>) =
            properties::properties(&formulas, activities)
                .into_iter()
                .filter(|_| !options.is_condensed)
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

        drop(processes);
        Ok(Self {
            cells: Cells::new(model.network(), &symbols, &automata),
            signals,
            scale: scale.factor,
            diagrams,
            document,
            model,
            automata,
            symbols,
            formulas,
            options: options.clone(),
            properties,
            queries,
            subjects,
            remarks,
            dependence,
        })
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

    /// What affects behaviour and is left out of the network. With any, the verdict is not certain.
    pub fn doubts(&self) -> Vec<Diagnostic> {
        let doubts = self.remarks.gaps.iter().filter(|it| it.is_doubt());
        doubts.map(Gap::diagnostic).collect()
    }

    /// One of the [`doubts`](Self::doubts) that the answer to a query, by its index, depends on.
    pub fn query_doubt(&self, query: usize) -> Option<Diagnostic> {
        let (gaps, subjects) = (&self.remarks.gaps, self.subjects.get(query)?);
        let own = subjects
            .iter()
            .find_map(|it| (self.dependence.activities.get(it)).or(self.dependence.owners.get(it)));
        let is_general =
            |it: &&Gap| it.scope == Scope::Everything || it.is_doubt() && subjects.is_empty();
        own.map(|&it| &gaps[it])
            .or(gaps.iter().find(is_general))
            .map(Gap::diagnostic)
    }

    /// The indices of the activities that are not understood in full: something in them, or in one
    /// that they call, is left out of the network.
    pub fn incomplete(&self) -> &[usize] {
        &self.dependence.incomplete
    }
}

/// A query of a kind that is not supported is called so, rather than wrong.
fn refusal(model: &mut Model, text: &str, message: String) -> Diagnostic {
    let own = model.query(text).and_then(|query| query.query.err());
    (own.filter(|own| own.kind == DiagnosticKind::Unsupported))
        .unwrap_or_else(|| Diagnostic::in_file(DiagnosticKind::Invalid, "<query>", message))
}
