//! Saves a search in a [checkpoint](crate::Options::checkpoint), and goes on from it.
//!
//! A search's file holds its assumptions and what its [`Job`] keeps across attempts. Then comes its
//! result, or else the attempt that is under way. What follows from the network, such as the
//! abstraction and the symmetry, is worked out again. Where other ranks have [parts](Part) of the
//! attempt, the file is replaced only once they have saved theirs.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use borsh::{BorshDeserialize, BorshSerialize};

use super::cluster::{Lead, Part};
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

/// The start of a file: the assumptions, a result that has wrapped, and an attempt that is under way.
type Preamble<A> = (A, Option<Site>, Option<UnderWay>);

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
struct UnderWay {
    /// The digest of the [layout](crate::symbolic::abstraction::Abstraction::layout).
    layout: u128,
    /// How many ranks it is spread over, and the generation of their parts.
    ranks: usize,
    generation: u64,
}

/// One search's file. Without a checkpoint there is none, and nothing is saved.
pub(super) struct Saver<'c> {
    context: &'c Context<'c>,
    file: Option<(&'c Checkpoint, PathBuf)>,
    /// An attempt that is under way, and the rest of the file, until it is taken up.
    attempt: Option<(UnderWay, Reader)>,
    /// What the other ranks have saved, that the file goes with.
    pub part: Part,
}

impl<'c> Saver<'c> {
    pub fn new(context: &'c Context<'c>, job: &impl Job) -> Self {
        let search = (context.checkpoint).map_or(0, |_| digest(job.description()) as u64);
        let generation = 0;
        Self {
            context,
            file: (context.checkpoint).map(|it| (it, it.path(job.description()))),
            attempt: None,
            part: Part { search, generation },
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
            let (saved, wrapped, under_way) = Preamble::deserialize_reader(&mut reader)?;
            *assumptions = saved;
            wrapped.inspect(|&site| self.context.system.program.arithmetic.note_wrapped(site));
            job.load(self.context, &mut reader)?;
            let Some(under_way) = under_way else {
                return BorshDeserialize::deserialize_reader(&mut reader).map(Some);
            };
            self.part.generation = under_way.generation;
            self.attempt = Some((under_way, reader));
            Ok(None)
        };
        load().map_err(|error| Checkpoint::unreadable(path, error))
    }

    /// Whether the next attempt is one that was saved.
    pub fn has_attempt(&self) -> bool {
        self.attempt.is_some()
    }

    /// Reads the attempt that was saved, to go on over so many ranks, if it has not been taken up yet.
    pub fn load_attempt<A>(
        &mut self,
        graph: &ZoneGraph<'_>,
        ranks: usize,
        read: impl FnOnce(&mut Reader) -> io::Result<A>,
    ) -> Fallible<Option<A>> {
        let Some(((saved, mut reader), (_, path))) = self.attempt.take().zip(self.file.as_ref())
        else {
            return Ok(None);
        };
        let attempt = match saved.layout == digest(graph.abstraction.layout()) {
            true if saved.ranks != ranks => Err(io::Error::other(format!(
                "its number of ranks is {}, and not {ranks}",
                saved.ranks
            ))),
            true => read(&mut reader),
            false => Err(io::Error::other(
                "this tazo lays out the model's states in another way",
            )),
        };
        (attempt.map(Some)).map_err(|error| Checkpoint::unreadable(path, error).into())
    }

    /// Gives whether the file was replaced.
    fn save(
        &self,
        assumptions: &Assumptions,
        under_way: Option<UnderWay>,
        rest: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) -> bool {
        let Some((checkpoint, path)) = &self.file else {
            return false;
        };
        let wrapped = self.context.system.program.arithmetic.wrapped();
        let preamble: Preamble<_> = (assumptions, wrapped, under_way);
        checkpoint.save(path, self.context.options, |writer| {
            preamble.serialize(writer)?;
            rest(writer)
        })
    }

    /// Replaces what was saved of a job by its result.
    pub fn save_result<J: Job>(&self, job: &mut J, assumptions: &Assumptions, result: &J::Output) {
        let is_saved = self.save(assumptions, None, |writer| {
            job.save(writer)?;
            result.serialize(writer)
        });
        if let Some(cluster) = self.context.cluster.filter(|_| is_saved) {
            cluster.forget(self.part.search);
        }
    }

    /// Takes the steps of an attempt. Saves it when that is due, and when a limit ends it.
    pub fn run<A: Stepwise>(
        &mut self,
        graph: &ZoneGraph<'_>,
        lead: Option<&Lead<'_>>,
        mut attempt: A,
    ) -> Fallible<A::Output> {
        let context = self.context;
        let layout = (context.checkpoint).map_or(0, |_| digest(graph.abstraction.layout()));
        let mut save = |attempt: &mut A| {
            let part = self.part.next();
            let under_way = UnderWay {
                layout,
                ranks: lead.map_or(1, Lead::ranks),
                generation: part.generation,
            };
            let write = |writer: &mut Writer| match lead {
                Some(lead) => lead.save(part, || attempt.save(writer)),
                None => attempt.save(writer),
            };
            if self.save(&graph.abstraction.assumptions, Some(under_way), write) {
                self.part = part;
            }
        };
        let next_save = |last| context.checkpoint.map(|it| it.next_save(last));
        let (mut is_saved, mut due) = (true, next_save(Duration::ZERO));
        let steps = || {
            for _ in 0..context.options.steps.unwrap_or(u64::MAX) {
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
            context.options.interrupt.store(true, Relaxed);
            Err(Undecided::Interrupted.into())
        };
        let ended: Fallible<_> =
            (context.limits.enforce(steps)).unwrap_or_else(|why| Err(why.into()));
        let is_limit = |halt: &Halt| matches!(halt, Halt::Undecided(why) if why.is_limit());
        if !is_saved && ended.as_ref().is_err_and(|halt| is_limit(halt)) {
            save(&mut attempt);
        }
        ended
    }
}
