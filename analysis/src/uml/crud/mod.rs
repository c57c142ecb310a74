//! The data-lifecycle check of UML use cases, as `tazo crud` does it.
//!
//! ```
//! use tazo_analysis::crud::{self, Settings, UseCases};
//! use tazo_analysis::{Conclusion, Diagrams, Session};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).unwrap();
//! let diagrams = Diagrams::load(["models/library/faulty.puml"])?;
//! let settings = Settings::default();
//! let use_cases = UseCases::new(&diagrams, &settings)?;
//! let report = crud::check(&diagrams, &use_cases, &Session::default());
//! assert_eq!(report.verdict, Conclusion::Fail);
//! for finding in report.findings.iter() {
//!     println!("line {}: {}", finding.at.line, finding.message);
//! }
//! # Ok::<(), tazo_analysis::Error>(())
//! ```

mod account;
mod coverage;
mod explanation;

use std::fmt;

use serde::{Serialize, Serializer};
#[doc(no_inline)]
pub use tazo_frontend::uml::crud::{Settings, UseCases};
use tazo_frontend::uml::{Diagrams, Finding};
use tazo_support::text;

pub use self::account::{AccountView, GuardView};
pub use self::coverage::{ActionView, Coverage, EffectView, UsageView};
use super::conclusion::Conclusion;
use super::finding::{self, FindingView};
use crate::message::Message;
use crate::session::{Resources, Session};

/// The results of the check. The fields are the JSON form; `Display` is the text.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The verdict on all the use cases.
    pub verdict: Conclusion,
    /// The defects and the warnings about the lifecycles.
    pub findings: Findings<'a>,
    /// What was not understood or decided.
    pub doubts: Vec<Message>,
    /// What was read but may not say what its author meant.
    pub warnings: Vec<Message>,
    /// How many use cases never start, and so are not checked.
    pub never_started: usize,
    /// How much of the use cases the check saw.
    #[serde(flatten)]
    pub coverage: Coverage,
    /// What the check ran on and what it used.
    #[serde(flatten)]
    pub resources: Resources,
}

/// The findings of a [`Report`]. Their paths may be many and long, so only one at a time is put
/// into words.
pub struct Findings<'a> {
    diagrams: &'a Diagrams,
    all: Vec<Finding>,
}

impl Findings<'_> {
    /// Each finding, in the diagrams' words.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = FindingView> {
        (self.all.iter()).map(|it| FindingView::new(self.diagrams, it))
    }

    /// The findings as the frontend gives them, by the ids of their nodes.
    pub fn source(&self) -> &[Finding] {
        &self.all
    }
}

impl Serialize for Findings<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// Checks the use cases that were read from these diagrams.
pub fn check<'a>(diagrams: &'a Diagrams, use_cases: &UseCases, session: &Session) -> Report<'a> {
    let coverage = Coverage::new(diagrams, use_cases);
    let outcome = (coverage.recognised > 0).then(|| use_cases.check(&session.options()));
    let outcome = outcome.map(|it| (it.findings, it.doubts, it.never_started));
    let (all, doubts, never_started) = outcome.unwrap_or_default();
    let verdict = match all.iter().any(|finding| !finding.kind.is_warning()) {
        true => Conclusion::Fail,
        false if coverage.recognised == 0 => Conclusion::NothingToCheck,
        false if doubts.is_empty() && never_started == 0 => Conclusion::Pass,
        false => Conclusion::Unknown,
    };
    let warnings = diagrams.warnings.iter().chain(use_cases.warnings());
    Report {
        verdict,
        findings: Findings { diagrams, all },
        doubts: doubts.iter().map(Message::from).collect(),
        warnings: warnings.map(Message::from).collect(),
        never_started,
        coverage,
        resources: session.resources(),
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in self.findings.iter() {
            write!(f, "{finding}")?;
            if finding.trace.is_none() {
                writeln!(f)?;
            }
        }
        writeln!(f, "{}", self.coverage)?;
        for doubt in &self.doubts {
            writeln!(f, "{}", text::one_line(&doubt.message))?;
        }
        writeln!(f, "{}", self.summary())
    }
}

impl Report<'_> {
    /// The last line of the text, such as
    /// `fail: 1 finding, 0 warnings in 2 use cases; 5 of 9 actions read as CRUD`.
    pub fn summary(&self) -> String {
        let found = finding::summary(self.findings.all.iter().map(|it| it.kind.is_warning()));
        let use_cases = text::count(self.coverage.use_cases.len(), "use case");
        let actions = text::count(self.coverage.actions.len(), "action");
        let mut extent = format!(
            "{} of {actions} read as CRUD",
            text::number(self.coverage.recognised as u64)
        );
        if self.never_started > 0 {
            extent += &format!(
                "; {} never started",
                text::count(self.never_started, "use case")
            );
        }
        match self.verdict {
            Conclusion::Unknown => {
                format!("unknown: {found}, but not all could be checked; {extent}")
            }
            Conclusion::NothingToCheck => "nothing to check: no action is read as CRUD; \
                                           --explain tells why, and --settings adds verbs"
                .to_owned(),
            verdict => format!("{verdict}: {found} in {use_cases}; {extent}"),
        }
    }
}
