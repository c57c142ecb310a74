//! Relativised timed input/output conformance (rtioco).
//!
//! After every timed trace that the environment allows, each output and each delay of the
//! implementation must be one that the specification allows. [`check`] decides that for an
//! implementation that is a model, and [`test()`] tries it on a running [`Program`]. [`generate`]
//! writes tests that can be kept, [`run`] runs them, and [`judge`] judges a recorded trace.
//!
//! The three are separate networks, which meet only at their [`Port`]s:
//!
//! - An input is given only when the specification may be ready for it. An environment that sends
//!   on an urgent channel waits for that, and sends by the time that it is sure to be ready. With
//!   *eager* inputs, it is also given when the specification would ignore it.
//! - An output waits for nobody.
//! - Whoever is not ready for a signal, and is not about to move on, ignores it.
//!
//! An [`Interface`] works the ports out from the [`Alphabet`] of each party.

mod alphabet;
mod estimate;
mod explanation;
mod inclusion;
mod interface;
mod knowledge;
mod monitor;
mod outcome;
mod outlook;
mod parties;
mod planner;
mod program;
mod script;
mod shrink;
mod suite;
mod tester;
mod time_locks;
mod times;
mod trial;
mod witness;

pub use alphabet::{Alphabet, Signal};
pub use explanation::{Cause, ExplainedStep, Explanation, explain};
pub use inclusion::{check, check_eagerly};
pub use interface::{Interface, Mismatch, Wiring, forbid};
pub use outcome::{Allowed, Event, Failure, Observation, Outcome, Verdict};
pub use parties::{Direction, InvalidParty, Party, Port, Role};
pub use program::{Breach, Program, Testing};
pub use script::{Script, judge, run};
pub use suite::{Boundary, Suite, generate};
pub use tester::test;

use parties::Signals;
