//! Puts the queries of a generated model to the checker.

use tazo_checker::trace::Trace;
use tazo_checker::{Options, Order, Reductions, TraceKind, Verdict, limits, verify};

use crate::Diagnostic;
use crate::uml::finding::TRACE_LOST;
use crate::uml::generated::budget::Budget;
use crate::uml::generated::document::Document;

/// A model with fewer processes is done before more workers could start.
const SHARED_FROM: usize = 12;

/// The searches of one check, which share its time limit.
pub(super) struct Searches<'o> {
    budget: Budget<'o>,
}

/// A run to the state that a query asks for, if there is one; or why that is not known.
pub(super) type Reply = Result<Option<Trace>, String>;

impl<'o> Searches<'o> {
    pub fn new(options: &'o Options) -> Self {
        let budget = Budget::new(options);
        Self { budget }
    }

    /// A reply to each query, all of which are `E<>`.
    pub fn ask(&self, document: &Document, kind: TraceKind) -> Vec<Reply> {
        (self.replies(document, kind)).unwrap_or_else(|why| vec![Err(why); document.queries.len()])
    }

    fn replies(&self, document: &Document, kind: TraceKind) -> Result<Vec<Reply>, String> {
        let load = || {
            let mut model = document.load("generated")?;
            let queries = model.own_queries().into_iter().map(|query| query.query);
            Ok::<_, Diagnostic>((queries.collect::<Result<Vec<_>, _>>()?, model))
        };
        let loaded =
            limits::within(&self.budget.remaining(), load).map_err(|why| why.to_string())?;
        let (queries, model) = loaded.map_err(|it| it.message)?;
        let mut options = self.budget.remaining();
        (options.trace, options.reductions) = (Some(kind), Reductions::NONE);
        options.order = match kind {
            TraceKind::Some => Order::DepthFirst,
            _ => Order::Auto,
        };
        if model.network().processes.len() < SHARED_FROM {
            options.threads = 1;
        }
        let outcomes = verify(model.network(), &queries, &options).map_err(|it| it.to_string())?;
        let replies = outcomes.into_iter().map(|outcome| match outcome.verdict {
            Verdict::Satisfied => outcome.trace.map(Some).ok_or_else(|| TRACE_LOST.to_owned()),
            Verdict::NotSatisfied => Ok(None),
            Verdict::Unknown(why) => Err(why.to_string()),
            Verdict::Error(fault) => Err(fault.to_string()),
        });
        Ok(replies.collect())
    }
}
