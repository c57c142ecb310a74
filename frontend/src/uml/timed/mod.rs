//! Timed activities, translated into a network of timed automata.
//!
//! The network is the UPPAAL model that [`Translation::to_xml`] writes, read back in without
//! its coordinates.
//!
//! ```
//! use tazo_frontend::uml::Diagrams;
//! use tazo_frontend::uml::timed::{Options, Translation};
//!
//! let text = "@startuml\ntitle Clerk\nstart\n:Request<\n-> x when 12;\n:Report>\nstop\n@enduml";
//! let mut translation = Translation::new(Diagrams::parse("clerk.puml", text)?, &Options::default())?;
//! let report = translation.check_with(&tazo_checker::Options::default())?;
//! assert!(report.findings[0].message.starts_with("no enabled edge out of `Request` in Clerk"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The steps are: the control `flow` of each activity; its `strands`, one for each token; the
//! `cast` of processes, with those for calls; the `symbols` and `labels`; an `automaton` for each
//! process, which `build` makes; each `query`; the `ordering` of independent steps; the `export`.

mod automaton;
mod build;
mod cast;
mod check;
mod condition;
mod end_times;
mod export;
mod labels;
mod marks;
mod names;
mod ordering;
mod query;
mod remarks;
mod resolve;
mod signals;
mod story;
mod strands;
mod symbols;
mod syntax;
mod tokens;

use hashbrown::HashMap;
use tazo_checker::Query;

pub use automaton::Exchange;
pub use check::Report;
pub use end_times::{EndTime, EndTimes};
pub use signals::Signal;
pub use story::Token;

use self::automaton::Net;
use self::build::Plan;
use self::cast::Cast;
use self::check::Probe;
use self::export::Exporter;
use self::labels::{Labels, Reader, Texts};
use self::marks::Marks;
use self::names::Names;
use self::ordering::Visible;
use self::query::Vocabulary;
use self::remarks::Remarks;
use self::resolve::Scale;
use self::signals::Signals;
use self::symbols::{Census, Sort, Symbols};
use super::Diagrams;
use crate::uml::generated::document::{self, Document};
use crate::{Diagnostic, DiagnosticKind, Model};

/// What positions in the generated model call it.
const GENERATED: &str = "<translation>";

/// Settings for a [`Translation`]. Start from [`Options::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Queries in the diagram's names.
    pub queries: Vec<String>,
    /// Signals whose counterpart lies outside the network. Each gets a channel even if it is open.
    pub external: Vec<String>,
    /// The [scale](Translation::scale) is a multiple of this.
    pub scale: u32,
    /// How many tokens a branch has room for, if it can be started again while it runs.
    pub tokens: usize,
    /// Whether independent steps are explored in every order.
    pub interleaving: Interleaving,
}

/// Whether steps that happen at one instant, and cannot affect each other, are explored in every
/// order. No finding depends on it, nor does the answer to any of [`Options::queries`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interleaving {
    /// In one order if there are many such steps.
    #[default]
    Auto,
    /// In every order.
    Every,
    /// In one order, which channel priorities fix.
    One,
}

/// The network for some activities, and the way back to them.
pub struct Translation {
    diagrams: Diagrams,
    document: Document,
    model: Model,
    net: Net,
    symbols: Symbols,
    signals: Vec<Signal>,
    marks: Marks,
    scale: u32,
    room: usize,
    /// The index of each symbol among the network's clocks or variables.
    symbol_cells: Vec<usize>,
    counter_cells: Vec<usize>,
    probes: Vec<(Probe, Query)>,
    queries: Vec<Result<Query, Diagnostic>>,
    remarks: Remarks,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            queries: Vec::new(),
            external: Vec::new(),
            scale: 1,
            tokens: 3,
            interleaving: Interleaving::Auto,
        }
    }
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
        let (mut names, mut net, mut remarks) =
            (Names::default(), Net::default(), Remarks::default());
        let (mut scale, room) = (Scale::new(options.scale), options.tokens.max(1));
        names.for_labels("time");
        let cast = Cast::new(activities, room, &mut names)?;
        let (symbols, labels) = read(&diagrams, &cast, &mut scale, &mut names, &mut remarks)?;
        let signals = Signals::new(&cast, &options.external, &mut net, &mut names);
        Plan {
            cast: &cast,
            labels: &labels,
            symbols: &symbols,
            signals: &signals,
        }
        .build(&mut net, &mut names)?;

        let (marks, mut visible) = (Marks::new(&net, activities), Visible::default());
        let mut vocabulary = Vocabulary {
            activities,
            symbols: &symbols,
            net: &net,
            marks: &marks,
            visible: &mut visible,
        };
        let questions: Vec<_> = options
            .queries
            .iter()
            .map(|text| vocabulary.question(text, &mut scale))
            .collect();
        ordering::order(
            &mut net,
            symbols.list.len(),
            &visible,
            options.interleaving,
            &mut names,
        );

        let (probes, mut written): (Vec<_>, Vec<_>) =
            check::probes(&marks, activities).into_iter().unzip();
        for (question, text) in questions.iter().zip(&options.queries) {
            let formula = question
                .as_ref()
                .ok()
                .map(|question| question.text(scale.factor));
            written.extend(formula.map(|formula| document::Query {
                formula,
                comment: text.clone(),
            }));
        }
        let document = Exporter {
            activities,
            symbols: &symbols,
            net: &net,
            scale: &scale,
        }
        .document(written);
        let mut model = document.load(GENERATED)?;
        let mut compiled = model.own_queries().into_iter().map(|query| query.query);
        let probes = probes
            .into_iter()
            .zip(&mut compiled)
            .map(|(probe, query)| Ok((probe, query?)));
        let probes = probes.collect::<Result<_, Diagnostic>>()?;
        let queries = questions
            .into_iter()
            .zip(&options.queries)
            .map(|(question, text)| match question {
                Ok(_) => compiled.next().expect("each question was written"),
                Err(message) => Err(refusal(&mut model, text, message)),
            });
        let queries = queries.collect();

        let network = model.network();
        let clocks: HashMap<_, _> = network
            .clocks
            .iter()
            .map(|it| it.name.as_str())
            .zip(0..)
            .collect();
        let variables: HashMap<_, _> = network
            .variables
            .iter()
            .map(|it| it.name.as_str())
            .zip(0..)
            .collect();
        let cell = |id: usize| {
            let cells = if symbols.list[id].sort == Sort::Clock {
                &clocks
            } else {
                &variables
            };
            cells[query::qualified(&symbols, &net, id).as_str()]
        };
        let symbol_cells = (0..symbols.list.len()).map(cell).collect();
        let counter_cells = net
            .counters
            .iter()
            .map(|counter| variables[counter.name.as_str()])
            .collect();
        drop((clocks, variables));
        Ok(Self {
            symbol_cells,
            counter_cells,
            signals: signals.list,
            scale: scale.factor,
            diagrams,
            document,
            model,
            net,
            symbols,
            marks,
            room,
            probes,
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

/// The meaning of all the names and texts.
fn read(
    diagrams: &Diagrams,
    cast: &Cast,
    scale: &mut Scale,
    names: &mut Names,
    remarks: &mut Remarks,
) -> Result<(Symbols, Vec<Labels>), Diagnostic> {
    let activities = diagrams.activities.iter().enumerate();
    let texts: Vec<_> = activities
        .map(|(index, activity)| Texts::new(index, activity))
        .collect();
    let mut census = Census::new(diagrams, names);
    texts.iter().for_each(|texts| texts.record(&mut census));
    let symbols = census.settle(&cast.sole_processes(), names, &mut remarks.warnings);
    let mut labels = Vec::new();
    for (texts, game) in texts.iter().zip(&cast.games) {
        labels.push(
            Reader {
                texts,
                game,
                symbols: &symbols,
                scale,
                remarks,
            }
            .read()?,
        );
    }
    remarks.review_nodes(diagrams, &symbols);
    Ok((symbols, labels))
}

/// A query of a kind that is not supported is called so, rather than wrong.
fn refusal(model: &mut Model, text: &str, message: String) -> Diagnostic {
    let own = model.query(text).and_then(|query| query.query.err());
    (own.filter(|own| own.kind == DiagnosticKind::Unsupported))
        .unwrap_or_else(|| Diagnostic::in_file(DiagnosticKind::Invalid, "<query>", message))
}
