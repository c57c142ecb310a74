//! Keeps the ranks of `tazo verify --mpi` in step, up to where the checker takes over.
//!
//! Every rank reads the files for itself. Rank 0 says for which point of a sweep, and alone prints.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tazo_analysis::{Error, Message, Result, Status, Stop, sweep};
use tazo_checker::{MOST_RANKS, Ranks};
use tazo_frontend::Model;

use super::{Args, Chosen, check, read};

/// Several ranks that run the same build.
pub struct Job(pub Arc<dyn Ranks>);

/// How many queries a rank has compiled; or the limit that it met, or else its error.
type Reading = Result<usize, Result<Stop, String>>;

/// The version, and the size of the program, which tells most builds of one version apart.
fn build() -> String {
    let size = std::env::current_exe().and_then(std::fs::metadata);
    let size = size.map_or(0, |it| it.len());
    format!("{} ({size} bytes)", env!("CARGO_PKG_VERSION"))
}

fn refusal(why: String) -> Error {
    Error::Usage(format!("the ranks refuse to start: {why}"))
}

/// Does this rank's part of the command.
pub fn take_part(args: &Args, ranks: Arc<dyn Ranks>) -> Result<Status> {
    match (ranks.rank(), ranks.count()) {
        (_, 1) => check(args, None),
        (0, _) => {
            let job = Job::start(ranks)?;
            let status = check(args, Some(&job));
            job.next_point(None);
            status
        }
        // The status of the job is that of rank 0, which also reports the others' errors.
        _ => {
            _ = Job::start(ranks).map(|job| job.follow(args));
            Ok(Status::Success)
        }
    }
}

impl Job {
    /// Every rank gets the same result.
    fn start(ranks: Arc<dyn Ranks>) -> Result<Self> {
        let job = Self(ranks);
        // All releases must take this first step in the same way.
        let builds = job.gather(&build());
        if let Some(rank) = builds.iter().position(|it| *it != builds[0]) {
            let (first, other) = (&builds[0], &builds[rank]);
            return Err(refusal(format!(
                "rank {rank} runs tazo {other}, and rank 0 runs {first}"
            )));
        }
        match builds.len() {
            ..=MOST_RANKS => Ok(job),
            count => Err(refusal(format!(
                "{count} are past the limit of {MOST_RANKS}; give each more --threads instead"
            ))),
        }
    }

    fn gather<V: Serialize + DeserializeOwned>(&self, own: &V) -> Vec<V> {
        let own = serde_json::to_vec(own).expect("it has no maps");
        let all = self.0.exchange(&vec![&own[..]; self.0.count()]);
        let read = |bytes: &Vec<u8>| serde_json::from_slice(bytes).expect("the ranks are in step");
        all.iter().map(read).collect()
    }

    /// On rank 0: reads the model at a point of the sweep, and has the others do so.
    pub(super) fn read_together(
        &self,
        point: usize,
        read: impl FnOnce() -> Result<(Model, Chosen)>,
    ) -> Result<(Model, Chosen)> {
        self.next_point(Some(point));
        self.agree(read())
    }

    /// On any other rank: reads each point that rank 0 does, and joins its searches.
    fn follow(&self, args: &Args) {
        let session = args.session(Some(self));
        let points = sweep::points(&args.sweep.settings).unwrap_or_default();
        while let Some(index) = self.next_point(None) {
            let read = match points.get(index) {
                Some(constants) => read(args, &session, constants, false),
                None => Err(Error::Usage("--set has other values".into())),
            };
            if let Ok((model, chosen)) = self.agree(read) {
                let session = args.session_at(&session, &points[index], points.len());
                _ = session.answer_each(&model, &chosen.queries, |_, _| {});
            }
        }
    }

    /// Gives every rank the point of the sweep that rank 0 takes next, if there is one.
    fn next_point(&self, own: Option<usize>) -> Option<usize> {
        let bytes = self
            .0
            .broadcast(own.map_or(Vec::new(), |it| it.to_le_bytes().into()));
        bytes.try_into().ok().map(usize::from_le_bytes)
    }

    /// Passes on what this rank has read, if every rank has read the like.
    fn agree(&self, read: Result<(Model, Chosen)>) -> Result<(Model, Chosen)> {
        let own: Reading = match &read {
            Ok((_, chosen)) => Ok(chosen.queries.iter().filter(|it| it.query.is_ok()).count()),
            Err(Error::Stopped(stop)) => Err(Ok(*stop)),
            Err(error) => Err(Err(Message::from(error).message)),
        };
        let (all, read) = (self.gather(&own), read?);
        for (rank, reading) in all.iter().enumerate() {
            match reading {
                Err(Ok(stop)) => return Err(Error::Stopped(*stop)),
                Err(Err(why)) => return Err(refusal(format!("on rank {rank}: {why}"))),
                Ok(_) if *reading == all[0] => {}
                Ok(_) => {
                    return Err(refusal(format!(
                        "rank {rank} has other queries than rank 0"
                    )));
                }
            }
        }
        Ok(read)
    }
}
