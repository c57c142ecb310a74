//! Random concrete runs, which find witnesses in networks too large to exhaust (Kiviriga, Larsen
//! and Nyman, "Randomized reachability analysis in UPPAAL", 2021).
//!
//! A walk draws one of the steps that some delay enables, and then a delay that enables it. It
//! takes its steps from the discrete half of the successor function and keeps one value for each
//! clock in place of a zone, so it is exact for stopwatches too. It can never show that a state is
//! unreachable.
//!
//! Walks go in rounds. Each [lane] walks on for a fixed amount of work, and only reads the [archive];
//! then what the lanes have met is added to that, in their order. So the walks depend on the seed and on
//! what is sought, and not on the threads or the time.

mod archive;
mod clocks;
mod compass;
mod draw;
mod ground;
mod lane;
mod quarry;
mod roster;
mod run;
mod runner;
mod shorten;
mod style;
mod walk;
mod witness;

use fastrand::Rng;

pub(crate) use ground::Ground;
pub(crate) use quarry::{Aim, Quarry, Sought};

use crate::limits::Limits;
use crate::replay::{Replay, Unrealised};
use crate::support::team::Team;
use crate::symbolic::compile::InstanceId;
use crate::symbolic::halt::{Fallible, Halt};
use crate::trace::Trace;
use crate::{TraceKind, Undecided};
use archive::{Archive, Feature, Features};
use lane::Lane;
use shorten::shorten;
use walk::{Finding, Walk};

/// The work of one lane in a round.
const STRETCH: u64 = 4_000;
/// The lanes grow with the square root of the work, within these bounds. More would only make one long
/// walk wait for the others.
const LEAST_LANES: usize = 2;
const MOST_LANES: usize = 256;
/// An archive is given up once it has had nothing new for this many times as long as it had before.
const STALE: u64 = 2;
/// A witness that is to be shown is shortened with as much work as it took to find, and this much.
const SHORTENING: u64 = 300_000;
/// After a loop that the replay did not confirm, walks look for no other for this much work for each
/// of its actions.
const LOOP_WORK: u64 = 2_000;

/// What the walks for one quarry go by.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub team: Team<'a>,
    pub limits: &'a Limits,
    /// Whether a witness is to be shown.
    pub is_traced: bool,
    /// A round takes no more work for each lane than this.
    pub most_work: u64,
}

/// A run that the plain interpreter has replayed. It has a trace if that is wanted, and fits in memory.
pub(crate) struct Witness(pub Option<Trace>);

/// The walks for one quarry.
pub(crate) struct Hunt<'s> {
    ground: &'s Ground<'s>,
    quarry: &'s Quarry<'s>,
    rng: Rng,
    lanes: Vec<Lane<'s>>,
    archive: Archive,
    /// The work at which the archive began, and at which it last had something new.
    began: u64,
    refreshed: u64,
    /// Of all archives together: the features, and the least distance by each metric.
    features: Features,
    nearest: [u64; 2],
    /// About how many edges have been tried.
    pub work: u64,
    /// The work at which there was last a new feature, and at which the goal last came nearer.
    pub novel_at: u64,
    pub nearer_at: u64,
    /// A [narrow miss](Self::narrow_miss), and the work at which there was last news while it stood.
    pub missed: Option<(InstanceId, u64)>,
    /// How many walks have begun.
    pub walks: u64,
    loops_from: u64,
}

impl<'s> Hunt<'s> {
    pub fn new(ground: &'s Ground<'s>, quarry: &'s Quarry<'s>, seed: u64) -> Self {
        Self {
            ground,
            quarry,
            rng: Rng::with_seed(seed),
            lanes: Vec::new(),
            archive: Archive::new(0),
            began: 0,
            refreshed: 0,
            features: Features::default(),
            nearest: [u64::MAX; 2],
            work: 0,
            novel_at: 0,
            nearer_at: 0,
            missed: None,
            walks: 0,
            loops_from: 0,
        }
    }

    pub fn drop_lanes(&mut self) {
        self.lanes.clear();
    }

    /// After an error, the lanes are of no more use.
    pub fn round(&mut self, rules: Rules<'_>) -> Result<Option<Witness>, Undecided> {
        let width = ((self.work / STRETCH).isqrt() as usize / 4).clamp(LEAST_LANES, MOST_LANES);
        while self.lanes.len() < width {
            let lane = self.lane(self.lanes.len());
            self.lanes.push(lane);
        }
        let (archive, seeks_loops) = (&self.archive, self.work >= self.loops_from);
        let results = rules.team.map(&mut self.lanes, |_, lane| {
            let before = lane.walk.runner.work;
            lane.walk.seeks_loops = seeks_loops;
            let walk_on = || lane.walk_on(archive, STRETCH.min(rules.most_work), rules.team);
            let result = (rules.limits.enforce(walk_on)).unwrap_or_else(|why| Err(why.into()));
            (result, lane.walk.runner.work - before)
        });
        self.work += results.iter().map(|it| it.1).sum::<u64>();
        self.take_reports();
        for (lane, (result, _)) in results.into_iter().enumerate() {
            let confirm =
                |found: Option<_>| found.map_or(Ok(None), |it| self.confirm(lane, it, rules));
            match result.and_then(confirm).map_err(|halt| *halt) {
                Ok(None) => {}
                // A replay that was broken off has left another run than the lane has notes on.
                Err(Halt::Fault(_) | Halt::Enough | Halt::Restart(None)) => {
                    self.lanes[lane] = self.lane(lane);
                }
                Ok(witness) => return Ok(witness),
                Err(Halt::Undecided(why)) => return Err(why),
                Err(Halt::Restart(Some(refinement))) => {
                    self.ground = self.ground.refined(refinement)?;
                    self.lanes.clear();
                    break;
                }
            }
        }
        Ok(None)
    }

    /// One lane in four is deep, but not the first two.
    fn lane(&mut self, index: usize) -> Lane<'s> {
        Lane::new(
            Walk::new(self.ground, self.quarry),
            index % 4 == 2,
            self.rng.fork(),
        )
    }

    /// An edge that could meet a part of the goal, and for which a walk has only just lacked the time.
    /// No walk of any archive has taken it.
    fn narrow_miss(&self) -> Option<InstanceId> {
        let system = self.ground.abstraction.system;
        let mut edges = self.archive.narrow_misses().map(|miss| miss.edge);
        edges.find(|&it| !self.has_taken(it) && self.quarry.distance.may_fall_by(system, it))
    }

    fn has_taken(&self, edge: InstanceId) -> bool {
        self.features.contains(Feature::edge(edge))
    }

    fn take_reports(&mut self) {
        for lane in &mut self.lanes {
            self.walks += std::mem::take(&mut lane.walks);
            for report in lane.reports.drain(..) {
                if self.archive.add(&report) {
                    self.refreshed = self.work;
                }
                if report
                    .features
                    .iter()
                    .filter(|it| self.features.insert(it.0))
                    .count()
                    > 0
                {
                    self.novel_at = self.work;
                }
            }
        }
        let news = (self.refreshed == self.work).then(|| self.narrow_miss());
        let standing = self.missed.filter(|it| !self.has_taken(it.0));
        self.missed = news.flatten().map(|edge| (edge, self.work)).or(standing);
        let nearest = &mut self.nearest[self.archive.metric() as usize];
        if self.archive.nearest < *nearest {
            self.nearer_at = if *nearest == u64::MAX {
                self.nearer_at
            } else {
                self.work
            };
            *nearest = self.archive.nearest;
        }
        let is_stale = self.refreshed > self.began
            && self.work - self.refreshed > STALE * (self.refreshed - self.began);
        if is_stale || self.archive.is_full() {
            self.archive = Archive::new(self.archive.number + 1);
            (self.began, self.refreshed) = (self.work, self.work);
        }
    }

    /// Replays what a lane has found: the shortened run if there is to be a trace, and else its own.
    fn confirm(
        &mut self,
        lane: usize,
        finding: Finding,
        rules: Rules<'_>,
    ) -> Fallible<Option<Witness>> {
        let (system, walk) = (self.ground.abstraction.system, &mut self.lanes[lane].walk);
        let replay = |walk: &mut Walk<'_>, run: &run::Run, finding, is_traced: bool| {
            let fits = || {
                rules
                    .limits
                    .afford(Trace::bytes(system.network, run.len()))
                    .is_ok()
            };
            let replay = Replay {
                network: system.network,
                arithmetic: &system.program.arithmetic,
                trace: (is_traced && fits()).then_some(TraceKind::Some),
                sightings: &[],
            };
            witness::replay(walk, run, finding, replay)
        };
        let (run, is_loop) = (
            walk.runner.run.clone(),
            matches!(finding, Finding::Loop { .. }),
        );
        if is_loop && self.work < self.loops_from {
            return Ok(None);
        }
        let shortened = (rules.is_traced).then(|| {
            shorten(
                walk,
                finding,
                self.work + SHORTENING.min(rules.most_work.saturating_mul(8)),
            )
        });
        let shortened = shortened.filter(|it| it.0.len() < run.len());
        for (run, finding) in shortened
            .iter()
            .map(|it| (&it.0, it.1))
            .chain([(&run, finding)])
        {
            match replay(walk, run, finding, rules.is_traced)? {
                Ok(trace) => return Ok(Some(Witness(trace))),
                Err(Unrealised::Rejected(why)) if !matches!(finding, Finding::Loop { .. }) => {
                    return Err(Undecided::Replay(why).into());
                }
                Err(_) => {}
            }
        }
        self.loops_from = self.work + self.work / 16 + LOOP_WORK * run.len() as u64;
        self.lanes[lane] = self.lane(lane);
        Ok(None)
    }
}
