//! Saves a search in a [checkpoint](crate::Options::checkpoint), and goes on from it.
//!
//! A search's file holds its assumptions and what its [`Job`] keeps across attempts. Then comes its
//! result, or else the attempt that is under way. What follows from the network, such as the
//! abstraction and the symmetry, is worked out again.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use borsh::{BorshDeserialize, BorshSerialize};

use super::{Context, Job, ZoneGraph};
use crate::Undecided;
use crate::network::Site;
use crate::support::checkpoint::{Checkpoint, Reader, Writer, digest};
use crate::symbolic::abstraction::Assumptions;
use crate::symbolic::halt::{Fallible, Halt};

/// An attempt that can be saved between two steps, and also after a limit has ended a step: that
/// step is then taken again, to the same effect.
pub(super) trait Stepwise {
    type Output;

    fn step(&mut self) -> Fallible<Option<Self::Output>>;
    /// Writes its [job](Job::save), and then itself.
    fn save(&mut self, writer: &mut Writer) -> io::Result<()>;
}

/// The start of a file: the assumptions, a result that has wrapped, and the digest of the
/// [layout](crate::symbolic::abstraction::Abstraction::layout) if an attempt is under way.
type Preamble<A> = (A, Option<Site>, Option<u128>);

/// One search's file. Without a checkpoint there is none, and nothing is saved.
pub(super) struct Saver<'c> {
    context: &'c Context<'c>,
    file: Option<(&'c Checkpoint, PathBuf)>,
    /// The layout of an attempt that is under way, and the rest of the file, until it is taken up.
    attempt: Option<(u128, Reader)>,
}

impl<'c> Saver<'c> {
    pub fn new(context: &'c Context<'c>, job: &impl Job) -> Self {
        Self {
            context,
            file: (context.checkpoint).map(|it| (it, it.path(job.description()))),
            attempt: None,
        }
    }

    /// Takes up what was saved of a job. Gives its result, if it had ended.
    pub fn load<J: Job>(
        &mut self,
        job: &mut J,
        assumptions: &mut Assumptions,
    ) -> Result<Option<J::Output>, Undecided> {
        let Some((_, path)) = &self.file else {
            return Ok(None);
        };
        let mut load = || {
            let Some(mut reader) = Checkpoint::read(path)? else {
                return Ok(None);
            };
            let (saved, wrapped, layout) = Preamble::deserialize_reader(&mut reader)?;
            *assumptions = saved;
            wrapped.inspect(|&site| self.context.system.program.arithmetic.note_wrapped(site));
            job.load(self.context, &mut reader)?;
            let Some(layout) = layout else {
                return BorshDeserialize::deserialize_reader(&mut reader).map(Some);
            };
            self.attempt = Some((layout, reader));
            Ok(None)
        };
        load().map_err(|error| Checkpoint::unreadable(path, error))
    }

    /// Whether the next attempt is one that was saved.
    pub fn has_attempt(&self) -> bool {
        self.attempt.is_some()
    }

    /// Reads the attempt that was saved, if it has not been taken up yet.
    pub fn load_attempt<A>(
        &mut self,
        graph: &ZoneGraph<'_>,
        read: impl FnOnce(&mut Reader) -> io::Result<A>,
    ) -> Fallible<Option<A>> {
        let Some(((layout, mut reader), (_, path))) = self.attempt.take().zip(self.file.as_ref())
        else {
            return Ok(None);
        };
        let attempt = match layout == digest(graph.abstraction.layout()) {
            true => read(&mut reader),
            false => Err(io::Error::other(
                "this tazo lays out the model's states in another way",
            )),
        };
        (attempt.map(Some)).map_err(|error| Checkpoint::unreadable(path, error).into())
    }

    fn save(
        &self,
        assumptions: &Assumptions,
        layout: Option<u128>,
        rest: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) {
        let Some((checkpoint, path)) = &self.file else {
            return;
        };
        let wrapped = self.context.system.program.arithmetic.wrapped();
        let preamble: Preamble<_> = (assumptions, wrapped, layout);
        checkpoint.save(path, self.context.options, |writer| {
            preamble.serialize(writer)?;
            rest(writer)
        });
    }

    /// Replaces what was saved of a job by its result.
    pub fn save_result<J: Job>(&self, job: &mut J, assumptions: &Assumptions, result: &J::Output) {
        self.save(assumptions, None, |writer| {
            job.save(writer)?;
            result.serialize(writer)
        });
    }

    /// Takes the steps of an attempt. Saves it when that is due, and when a limit ends it.
    pub fn run<A: Stepwise>(&self, graph: &ZoneGraph<'_>, mut attempt: A) -> Fallible<A::Output> {
        let layout = (self.file.as_ref()).map(|_| digest(graph.abstraction.layout()));
        let save = |attempt: &mut A| {
            self.save(&graph.abstraction.assumptions, layout, |it| {
                attempt.save(it)
            })
        };
        let next_save = |last| (self.file.as_ref()).map(|it| it.0.next_save(last));
        let (mut is_saved, mut due) = (true, next_save(Duration::ZERO));
        let steps = || {
            for _ in 0..self.context.options.steps.unwrap_or(u64::MAX) {
                if let Some(output) = attempt.step()? {
                    return Ok(output);
                }
                is_saved = due.is_some_and(|due| Instant::now() >= due);
                if is_saved {
                    let start = Instant::now();
                    save(&mut attempt);
                    due = next_save(start.elapsed());
                }
            }
            self.context.options.interrupt.store(true, Relaxed);
            Err(Undecided::Interrupted.into())
        };
        let ended: Fallible<_> =
            (self.context.limits.enforce(steps)).unwrap_or_else(|why| Err(why.into()));
        let is_limit = |halt: &Halt| matches!(halt, Halt::Undecided(why) if why.is_limit());
        if !is_saved && ended.as_ref().is_err_and(|halt| is_limit(halt)) {
            save(&mut attempt);
        }
        ended
    }
}
