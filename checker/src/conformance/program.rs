//! A program under test, and how it is tested.

use num_traits::Zero;

use crate::Undecided;
use crate::trace::Time;

/// An implementation under test. All times count from the last [`start`](Self::start).
///
/// Each method fails if the program does not keep to its protocol, or if testing must end.
#[allow(clippy::missing_errors_doc)]
pub trait Program {
    /// Starts the program anew.
    fn start(&mut self) -> Result<(), Breach>;
    /// Gives the program an input, which is due `now`. The result is when that really happened.
    fn input(&mut self, signal: &str, now: Time) -> Result<Time, Breach>;
    /// Waits from `now` for its next output, and its time, but no longer than `until`.
    fn wait(&mut self, now: Time, until: Time) -> Result<Option<(String, Time)>, Breach>;
    /// Ends a test that the program has passed so far.
    fn finish(&mut self) -> Result<(), Breach>;
}

/// Why a [`Program`] cannot go on.
#[derive(Clone, Debug)]
pub enum Breach {
    /// The program is at fault, as this clause says.
    Protocol(String),
    /// The program is not at fault: a limit was reached, or the like.
    Stopped(Undecided),
}

/// How a [`Program`] is tested. Start from [`Testing::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Testing {
    /// The number of tests.
    pub tests: u64,
    /// The most waits in one test. Each may end in an input or an output.
    pub steps: u64,
    /// Waiting costs nothing, so some waits are long.
    pub is_virtual: bool,
    /// How much sooner or later than it is seen a signal may have been sent or received.
    pub tolerance: Time,
    /// How long the program may take to start. The environment starts after that.
    pub start_up: Time,
    /// Inputs are also given when the specification is not ready for them, and must then be ignored.
    pub eager_inputs: bool,
    /// How often the program may be started again to find a shorter trace with a failure.
    pub shrink_runs: u64,
}

impl Default for Testing {
    /// 100 tests of 100 steps, in exact virtual time.
    fn default() -> Self {
        Self {
            tests: 100,
            steps: 100,
            is_virtual: true,
            tolerance: Time::zero(),
            start_up: Time::zero(),
            eager_inputs: false,
            shrink_runs: 0,
        }
    }
}
