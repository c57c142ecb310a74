//! Checks the certificates that tazo gives with its verdicts.
//!
//! A certificate holds *proofs*. A proof is a set of symbolic states that covers all the reachable ones,
//! or else one run. This crate checks it with plain matrices and a plain interpreter. Of the engine's
//! crate it uses the types of networks and queries, their validation, and the limits on time and memory.
//! It takes nothing in the file on trust.
//!
//! Most programs want `tazo_analysis::certificate`, which reads the model and its queries too. This crate
//! promises no API; the format of its files is stable.

mod format;
mod read;
mod write;

mod constraint;
mod zone;

mod interpreter;

mod condition;

mod names;

mod actions;

mod run;
mod states;

use std::io::Read;

use rayon::ThreadPoolBuilder;
use tazo_checker::network::Network;
use tazo_checker::{Overflow, Query, limits};

use actions::Semantics;
use condition::Goal;
use format::Body;
pub use format::{Claim, Constants};
use read::Lines;
pub use read::Malformed;
pub use write::Draft;

/// Enough for the deepest valid expression, and a broadcast to thousands of processes.
const STACK_BYTES: usize = 64 << 20;

/// Why a proof does not hold, for people.
type Flaw = String;

/// For each query: whether it holds, or why the proof does not tell.
pub type Findings = Vec<Result<bool, String>>;

/// A file that is being read, one proof after another.
pub struct Certificate<R: Read>(Lines<R>);

/// One proof of a [`Certificate`], of which only the heading has been read.
pub struct Proof<'c, R: Read> {
    /// What the file says that the model was read with.
    pub constants: Constants,
    /// What the file says that it shows.
    pub claims: Vec<Claim>,
    body: Body,
    lines: &'c mut Lines<R>,
}

impl<R: Read + Send> Certificate<R> {
    /// Reads the first line.
    pub fn open(file: R) -> Result<Self, Malformed> {
        Lines::open(file).map(Self)
    }

    /// Gives nothing once the file has ended as it should.
    pub fn next_proof(&mut self) -> Result<Option<Proof<'_, R>>, Malformed> {
        Ok(self.0.next_heading()?.map(|heading| Proof {
            constants: heading.constants,
            claims: heading.claims,
            body: heading.body,
            lines: &mut self.0,
        }))
    }
}

impl<R: Read + Send> Proof<'_, R> {
    /// Whether it is a run, rather than a set of states.
    pub fn is_run(&self) -> bool {
        matches!(self.body, Body::Run(_))
    }

    /// Reads the proof, and finds what it shows of each query, whatever its claims are. With 0 threads,
    /// there is one on every core. They answer to the caller's [`limits`].
    pub fn check(
        self,
        network: &Network,
        overflow: Overflow,
        queries: &[Query],
        threads: usize,
    ) -> Result<Findings, Malformed> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .spawn_handler(|thread| {
                let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
                builder.spawn(limits::inherited(|| thread.run())).map(drop)
            });
        match pool.build() {
            Ok(pool) => pool.install(|| self.check_here(network, overflow, queries)),
            Err(error) => Ok(vec![
                Err(format!("no thread starts: {error}"));
                queries.len()
            ]),
        }
    }

    fn check_here(
        self,
        network: &Network,
        overflow: Overflow,
        queries: &[Query],
    ) -> Result<Findings, Malformed> {
        if let Err(invalid) = network.validate() {
            return Ok(vec![Err(invalid.to_string()); queries.len()]);
        }
        let goals = Vec::from_iter(queries.iter().map(|query| Goal::of(network, query)));
        let valid = Vec::from_iter(goals.iter().flatten().copied());
        let semantics = Semantics::new(network, overflow);
        let (flaws, is_reached) = match &self.body {
            Body::Run(start) => (run::check(&semantics, start, self.lines, &valid)?, true),
            Body::States(legend) => (
                states::check(&semantics, legend, self.lines, &valid)?,
                false,
            ),
        };
        let mut flaws = flaws.into_iter();
        let finding = |goal: Result<Goal<'_>, Flaw>| {
            let goal = goal?;
            flaws.next().expect("each valid goal has a result")?;
            Ok(is_reached != goal.is_negated)
        };
        Ok(goals.into_iter().map(finding).collect())
    }
}
