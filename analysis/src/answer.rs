//! The answer to one query, as text and JSON give it.

use std::fmt;

use serde::{Deserialize, Serialize};
use tazo_checker::{Outcome, Query};
use tazo_frontend::{Diagnostic, DiagnosticKind, Excerpt, Model};
use tazo_support::text;

use crate::backing::Backing;
use crate::message::{Message, Place};
use crate::run::TraceView;
use crate::spread::Spread;
use crate::verdict::{Stop, Verdict};

/// How a reduction was used, or why it was not.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReductionView {
    /// The name of the reduction, such as `symmetry`.
    pub name: String,
    /// Whether the search used the reduction.
    pub used: bool,
    /// How or why, for people.
    pub detail: String,
}

/// The answer to one query.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The query as it was written.
    pub formula: String,
    /// Whether the query holds.
    pub verdict: Verdict,
    /// Why the verdict is unknown, unsupported or an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What ended the search early, if anything did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
    /// The text at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,
    /// Where the text at fault is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Place>,
    /// The results of `sup`, `inf` or `bounds`, such as `7` or `<=5`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// The states whose successors had been computed when the answer was known.
    pub explored: u64,
    /// The states that were kept when the answer was known.
    pub stored: u64,
    /// The states that were yet to be explored, if a limit ended the search.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub waiting: u64,
    /// The random walks that found no witness, if the verdict is unknown.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub walks: u64,
    /// The time that the search took.
    pub seconds: f64,
    /// The reductions that were used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reductions: Vec<ReductionView>,
    /// The reductions that were not used, until they are [asked for](Self::explain_reductions).
    #[serde(skip)]
    unused_reductions: Vec<ReductionView>,
    /// Present if a [certificate](crate::Session::with_certificate) was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub certificate: Option<Backing>,
    /// Present in a job of several ranks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) mpi: Option<Spread>,
    /// The witness, the counter-example or the run to an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<TraceView>,
    /// The verdict has a trace, which did not fit within the limits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trace_omitted: bool,
    /// The warning about a result that has wrapped at 32 bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<Message>,
    /// The text at fault, with its source line.
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
    /// The trace shows the query to hold, rather than to fail.
    #[serde(skip)]
    witnessed: bool,
    /// The error in the query, if it did not compile.
    #[serde(skip)]
    pub(crate) refusal: Option<Box<Diagnostic>>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Answer {
    /// What the checker found, in the model's own names, but for the trace.
    pub(crate) fn new(model: &Model, formula: &str, query: &Query, outcome: &Outcome) -> Self {
        let reductions = outcome.reductions.iter().map(|record| ReductionView {
            name: record.reduction.to_string(),
            used: record.used,
            detail: record.detail.clone(),
        });
        let (reductions, unused_reductions) = reductions.partition(|view| view.used);
        let is_unknown = matches!(outcome.verdict, tazo_checker::Verdict::Unknown(_));
        let answer = Self {
            walks: if is_unknown { outcome.walks } else { 0 },
            reductions,
            unused_reductions,
            formula: formula.to_owned(),
            values: outcome.values.iter().map(ToString::to_string).collect(),
            explored: outcome.explored,
            stored: outcome.stored,
            waiting: outcome.waiting,
            seconds: outcome.elapsed.as_secs_f64(),
            trace_omitted: outcome.trace_omitted,
            warning: model
                .wrap_warning(outcome.wrapped)
                .as_ref()
                .map(Message::from),
            witnessed: !matches!(
                query,
                Query::Invariantly(_) | Query::Eventually(_) | Query::LeadsTo(..)
            ),
            ..Self::default()
        };
        match &outcome.verdict {
            tazo_checker::Verdict::Satisfied => answer.with_verdict(Verdict::Satisfied),
            tazo_checker::Verdict::NotSatisfied => answer.with_verdict(Verdict::NotSatisfied),
            tazo_checker::Verdict::Unknown(why) => Self {
                reason: Some(why.to_string()),
                stopped: Stop::of(why),
                ..answer
            },
            tazo_checker::Verdict::Error(fault) => {
                let reason = Message::of_fault(model, fault).message;
                (answer.with_verdict(Verdict::Error)).blaming(reason, model.excerpt(fault.site))
            }
        }
    }

    /// The answer to a query that did not compile.
    pub(crate) fn refused(formula: &str, diagnostic: &Diagnostic) -> Self {
        let answer = Self::without_search(formula, Verdict::Unsupported, &diagnostic.message);
        if diagnostic.kind == DiagnosticKind::Unsupported {
            return answer;
        }
        let excerpt = diagnostic.excerpt.as_deref().cloned();
        Self {
            verdict: Verdict::Error,
            refusal: Some(Box::new(diagnostic.clone())),
            ..answer.blaming(Message::from(diagnostic).message, excerpt)
        }
    }

    /// An answer that is only a reason.
    pub fn without_search(formula: &str, verdict: Verdict, reason: &str) -> Self {
        Self {
            formula: formula.to_owned(),
            verdict,
            reason: Some(reason.to_owned()),
            ..Self::default()
        }
    }

    /// The answer of a search that was ended from outside.
    pub fn stopped(stop: Stop) -> Self {
        Self {
            stopped: Some(stop),
            ..Self::without_search("", Verdict::Unknown, &stop.reason().to_string())
        }
    }

    /// The answer of a process that gave none.
    pub fn aborted(reason: &str) -> Self {
        Self {
            stopped: Some(Stop::Aborted),
            ..Self::without_search("", Verdict::Unknown, reason)
        }
    }

    /// Lists the reductions that were not used, too.
    pub fn explain_reductions(&mut self) {
        self.reductions.append(&mut self.unused_reductions);
    }

    /// Lets go of the trace, and says so.
    pub fn omit_trace(&mut self) {
        self.trace_omitted |= self.trace.take().is_some();
    }

    /// The values of a satisfied query, or else the verdict, as a manifest gives them.
    pub fn result(&self) -> String {
        self.verdict.or_values(&self.values)
    }

    fn with_verdict(self, verdict: Verdict) -> Self {
        Self { verdict, ..self }
    }

    fn blaming(self, reason: String, excerpt: Option<Excerpt>) -> Self {
        Self {
            reason: Some(reason),
            expression: excerpt.as_ref().map(|at| at.text.clone()),
            position: excerpt.as_ref().map(|at| Place::from(&at.position)),
            excerpt,
            ..self
        }
    }

    /// A heading for the trace, such as `Counter-example`.
    pub fn trace_title(&self) -> &'static str {
        match self.verdict {
            Verdict::Error => "Trace to the error",
            _ if self.witnessed => "Witness",
            _ => "Counter-example",
        }
    }
}

impl fmt::Display for Answer {
    /// The formula, and indented under it the verdict, the reason and the trace.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.formula.is_empty() {
            writeln!(f, "{}", text::one_line(&self.formula))?;
        }
        match self.verdict {
            Verdict::NotSatisfied => write!(f, "  NOT satisfied")?,
            verdict => write!(f, "  {verdict}")?,
        }
        if !self.values.is_empty() {
            write!(f, ": {}", self.values.join(", "))?;
        }
        if let Some(reason) = &self.reason {
            write!(f, ": {}", text::one_line(reason))?;
        }
        if self.seconds > 0.0 {
            let (explored, stored) = (text::number(self.explored), text::number(self.stored));
            let time = text::seconds(self.seconds);
            write!(f, "  ({explored} explored, {stored} stored, ")?;
            for (count, what) in [(self.waiting, "waiting"), (self.walks, "walks")] {
                if count > 0 {
                    write!(f, "{} {what}, ", text::number(count))?;
                }
            }
            write!(f, "{time})")?;
        }
        writeln!(f)?;
        for ReductionView { name, used, detail } in &self.reductions {
            let no = if *used { "" } else { "no " };
            writeln!(f, "  {no}{name}: {}", text::one_line(detail))?;
        }
        if let Some(backing) = &self.certificate {
            writeln!(f, "  {backing}")?;
        }
        if let Some(spread) = &self.mpi {
            writeln!(f, "  {spread}")?;
        }
        if let Some(excerpt) = &self.excerpt {
            f.write_str(&text::indented(excerpt))?;
        }
        if self.trace_omitted {
            writeln!(f, "  no trace: it does not fit within the limits")?;
        }
        if let Some(trace) = &self.trace {
            write!(
                f,
                "\n{}\n",
                text::indented(trace.titled(self.trace_title()))
            )?;
        }
        Ok(())
    }
}
