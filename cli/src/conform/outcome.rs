//! The result of `tazo conform`. The fields are the JSON form; `Display` is the text.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;
use tazo_analysis::Status;
use tazo_analysis::run::{Exact, ObservationKind, RunView, Timeline};
use tazo_checker::conformance::{self as checker, Allowed, Direction, Event, Failure, Observation};
use tazo_checker::trace::Time;
use tazo_checker::{Limit, Window};
use tazo_frontend::uml::timed::Message;
use tazo_support::text::{self, count, indented, one_line};

pub use super::coverage::Coverage;
use super::coverage::WrittenSuite;
use super::wiring::Wired;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    Fail,
    Inconclusive,
    Error,
}

/// What is wrong with an implementation that fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Defect {
    Wrong,
    Early,
    Late,
    Missing,
    Protocol,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Why it is not a pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Defect>,
    /// Where a failing trace ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Exact>,
    /// The one that fails; otherwise the last test's.
    pub trace: Timeline,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed: Option<AllowedView>,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// The inputs and outputs that never occurred.
    pub unused: Vec<String>,
    /// The inputs that were not given at some time, as the specification was not ready for them.
    pub withheld: Vec<String>,
    /// The failure, as a test of a suite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The files that the test was saved in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub saved: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suite: Option<WrittenSuite>,
    #[serde(flatten)]
    pub effort: Effort,
    pub seconds: f64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Effort {
    Exhaustive {
        explored: u64,
    },
    Online {
        seed: u64,
        tests: u64,
        steps: u64,
        /// The tolerance in units of the model's time; in real time only.
        #[serde(skip_serializing_if = "Option::is_none")]
        tolerance: Option<Exact>,
        coverage: Coverage,
    },
    /// Written tests were run.
    Suite {
        tests: u64,
        steps: u64,
        cases: Vec<CaseView>,
        coverage: Coverage,
    },
    /// A log was judged.
    Recorded {
        steps: u64,
        coverage: Coverage,
    },
    /// A suite was written, and nothing was judged.
    Written {},
}

/// How one written test ended.
#[derive(Clone, Debug, Serialize)]
pub struct CaseView {
    pub name: String,
    pub verdict: Verdict,
    /// Why it is not a pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Why it ended before its last step, though nothing was wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_short: Option<String>,
    pub seconds: f64,
    /// The trace and what was allowed instead, as text.
    #[serde(skip)]
    pub details: String,
}

/// What the specification allows in place of the last step of the trace.
#[derive(Clone, Debug, Serialize)]
pub struct AllowedView {
    pub outputs: Vec<OutputView>,
    /// How long silence may last: `<=40`, `<40` or `unbounded`.
    pub quiet: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct OutputView {
    pub signal: String,
    /// Times since the start, such as `40` or `[2, 5)`.
    pub times: Vec<String>,
}

impl Outcome {
    /// The parties are in the order of their roles.
    pub fn new(
        outcome: &checker::Outcome,
        parties: [Option<&Wired>; 3],
        wires: &[(String, Direction)],
        effort: Effort,
        seconds: f64,
    ) -> Self {
        let names = |direction| {
            let own = wires.iter().filter(move |wire| wire.1 == direction);
            own.map(|wire| wire.0.clone())
        };
        let all = names(Direction::Input).chain(names(Direction::Output));
        let [exchanged, withheld]: [HashSet<_>; 2] =
            [&outcome.exchanged, &outcome.withheld].map(|messages| {
                messages
                    .iter()
                    .map(|it| Message::parse(it).signal().to_owned())
                    .collect()
            });
        let mut view = Self {
            verdict: Verdict::Pass,
            reason: None,
            failure: None,
            time: None,
            trace: timeline(&outcome.trace),
            allowed: None,
            inputs: names(Direction::Input).collect(),
            outputs: names(Direction::Output).collect(),
            unused: all.filter(|it| !exchanged.contains(it)).collect(),
            withheld: names(Direction::Input)
                .filter(|it| withheld.contains(it))
                .collect(),
            test: None,
            saved: Vec::new(),
            suite: None,
            effort,
            seconds,
        };
        let doubt = parties.iter().flatten().find_map(|party| party.doubt());
        let (verdict, reason) = match &outcome.verdict {
            checker::Verdict::Error(role, fault) => {
                let party = parties[*role as usize].expect("only a model that is given evaluates");
                match party.dead_end(fault.site) {
                    Some(why) => (Verdict::Inconclusive, format!("in the {role}, {why}")),
                    None => (
                        Verdict::Error,
                        format!("in the {role}: {}", party.subject.blame(fault)),
                    ),
                }
            }
            checker::Verdict::Inconclusive(why) => (Verdict::Inconclusive, why.to_string()),
            _ if doubt.is_some() => (Verdict::Inconclusive, doubt.unwrap_or_default()),
            checker::Verdict::Pass if outcome.exchanged.is_empty() => {
                let why = "no input or output ever occurred, so there was nothing to check";
                (Verdict::Inconclusive, why.to_owned())
            }
            checker::Verdict::Pass => return view,
            checker::Verdict::Fail(failure) => (Verdict::Fail, view.blame(failure, &outcome.trace)),
        };
        (view.verdict, view.reason) = (verdict, Some(one_line(&reason)));
        view
    }

    /// Records a failure, and gives its reason.
    fn blame(&mut self, failure: &Failure, trace: &[Event]) -> String {
        let time = self.trace.end();
        self.time = Some(Exact(time));
        let (defect, reason) = match failure {
            Failure::Protocol(why) => (Defect::Protocol, why.clone()),
            Failure::Unspecified(allowed) => {
                self.allowed = Some(AllowedView::new(allowed));
                diagnose(trace.last().map(|last| &last.observation), time, allowed)
            }
        };
        self.failure = Some(defect);
        reason
    }

    pub fn status(&self) -> Status {
        match self.verdict {
            Verdict::Pass => Status::Success,
            Verdict::Fail => Status::Failed,
            Verdict::Inconclusive => Status::Undecided,
            Verdict::Error => Status::Invalid,
        }
    }
}

fn timeline(events: &[Event]) -> Timeline {
    let mut timeline = Timeline::default();
    for event in events {
        let (kind, signal) = match &event.observation {
            Observation::Input(name) => (ObservationKind::Input, Some(name.as_str())),
            Observation::Output(name) => (ObservationKind::Output, Some(name.as_str())),
            Observation::Quiet => (ObservationKind::Quiet, None),
        };
        timeline.push(event.time, kind, signal, String::new());
    }
    timeline
}

fn diagnose(last: Option<&Observation>, time: Time, allowed: &Allowed) -> (Defect, String) {
    let due = |limit: Limit| match limit.strict {
        true => format!("before time {}", limit.time),
        false => format!("by time {}", limit.time),
    };
    let Some(Observation::Output(name)) = last else {
        let deadline = allowed.deadline.map_or("sooner".to_owned(), due);
        return (
            Defect::Missing,
            match allowed.outputs.is_empty() {
                true => format!("the specification stops time {deadline}, and allows no output"),
                false => format!("an output is due {deadline}, but none has come at time {time}"),
            },
        );
    };
    let windows = allowed.outputs.iter().find(|it| it.0 == *name);
    let windows: &[Window] = windows.map_or(&[], |it| &it.1);
    let name = text::shortened(name, 60);
    match windows.last() {
        None => (
            Defect::Wrong,
            format!("the output {name} at time {time} is not allowed"),
        ),
        Some(last) if last.from.time >= time && !last.contains(time) => (
            Defect::Early,
            format!("the output {name} at time {time} is too early"),
        ),
        Some(_) => (
            Defect::Late,
            format!("the output {name} at time {time} is too late"),
        ),
    }
}

impl AllowedView {
    fn new(allowed: &Allowed) -> Self {
        let output = |(signal, windows): &(String, Vec<Window>)| OutputView {
            signal: signal.clone(),
            times: windows.iter().map(ToString::to_string).collect(),
        };
        let bound = |it: Limit| format!("<{}{}", if it.strict { "" } else { "=" }, it.time);
        Self {
            outputs: allowed.outputs.iter().map(output).collect(),
            quiet: allowed.deadline.map_or("unbounded".to_owned(), bound),
        }
    }
}

impl fmt::Display for AllowedView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for OutputView { signal, times } in &self.outputs {
            let times = text::shortened(&times.join(" or "), 70);
            writeln!(f, "output {} at time {times}", one_line(signal))?;
        }
        match self.quiet.as_str() {
            "unbounded" => writeln!(f, "no output, for any length of time"),
            bound => match bound.strip_prefix("<=") {
                Some(time) => writeln!(f, "no output, up to time {time}"),
                None => writeln!(f, "no output, until just before time {}", &bound[1..]),
            },
        }
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Inconclusive => "inconclusive",
            Self::Error => "error",
        }
    }
}

impl Outcome {
    /// The reason for any verdict, even a pass.
    pub fn explanation(&self) -> &str {
        self.reason.as_deref().unwrap_or(match self.effort {
            Effort::Exhaustive { .. } => {
                "the specification allows all that the implementation does"
            }
            Effort::Online { .. } | Effort::Suite { .. } => {
                "the specification allows all that the program did"
            }
            Effort::Recorded { .. } => "the specification allows all that the log shows",
            Effort::Written {} => "the suite is written",
        })
    }

    /// The trace, unless it passes, and what was allowed in place of its last step.
    pub fn evidence(&self) -> String {
        let is_shown = self.verdict != Verdict::Pass && !self.trace.steps.is_empty();
        let trace = is_shown.then(|| format!("{}\n", indented(&self.trace)));
        let allowed = self
            .allowed
            .as_ref()
            .map(|it| format!("Allowed instead:\n{}\n", indented(it)));
        trace.into_iter().chain(allowed).collect()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}\n", self.verdict.name(), self.explanation())?;
        f.write_str(&self.evidence())?;
        match (&self.test, &self.saved[..]) {
            (None, _) => {}
            (Some(test), []) => writeln!(
                f,
                "As a test, which --save-failure FILE adds to a suite:\n{}",
                indented(test)
            )?,
            (Some(_), files) => {
                writeln!(f, "Saved as a test in {}.", one_line(&files.join(" and ")))?
            }
        }
        let listed = |names: &[String]| text::shortened(&names.join(", "), 200);
        if self.verdict != Verdict::Fail && !self.unused.is_empty() {
            writeln!(f, "Never occurred: {}", listed(&self.unused))?;
        }
        if self.verdict != Verdict::Fail && !self.withheld.is_empty() {
            writeln!(
                f,
                "Inputs withheld while the specification was not ready: {}",
                listed(&self.withheld)
            )?;
            writeln!(
                f,
                "--eager-inputs gives them then too, and expects them to be ignored."
            )?;
        }
        self.suite.iter().try_for_each(|it| it.fmt(f))?;
        writeln!(f, "{} {}", self.effort, text::seconds(self.seconds))
    }
}

impl fmt::Display for Effort {
    /// All but the time that it took.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |number: &u64, noun| count(*number as usize, noun);
        match self {
            Self::Exhaustive { explored } => write!(f, "{} explored in", count(explored, "state")),
            Self::Online {
                seed,
                tests,
                steps,
                tolerance,
                coverage,
            } => {
                let time = match tolerance {
                    Some(it) => format!("in real time, with a tolerance of {it} time units"),
                    None => "in virtual time".to_owned(),
                };
                let (tests, steps) = (count(tests, "test"), count(steps, "step"));
                write!(f, "{coverage}{tests} and {steps} {time}, seed {seed},")
            }
            Self::Suite {
                tests,
                steps,
                cases,
                coverage,
            } => {
                for case in cases {
                    match (&case.reason, &case.cut_short) {
                        (Some(why), _) => {
                            writeln!(f, "{}: {}: {why}", case.name, case.verdict.name())?
                        }
                        (_, Some(why)) => {
                            writeln!(f, "{}: cut short: {}", case.name, one_line(why))?
                        }
                        _ => {}
                    }
                }
                let passed = cases
                    .iter()
                    .filter(|it| it.verdict == Verdict::Pass)
                    .count();
                write!(
                    f,
                    "{coverage}{passed} of {} passed, with {}, in",
                    count(tests, "test"),
                    count(steps, "step")
                )
            }
            Self::Recorded { steps, coverage } => {
                write!(f, "{coverage}{} judged in", count(steps, "event"))
            }
            Self::Written {} => write!(f, "Done in"),
        }
    }
}
