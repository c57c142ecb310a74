//! One walk after another, each from an initial state or from the archive.

use std::sync::Arc;

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};

use super::archive::{Archive, Feature, Features, Foothold, Miss, Report};
use super::clocks::Window;
use super::quarry::Sought;
use super::run::Origin;
use super::runner::target_hash;
use super::style::{Style, grain};
use super::walk::{Finding, Mark, Sight, Walk};
use crate::network::Storage;
use crate::support::index::Id;
use crate::support::team::Team;
use crate::symbolic::compile::InstanceId;
use crate::symbolic::halt::{Fallible, Halt};
use crate::symbolic::successor::{DiscreteState, Residual};

/// A probe keeps no more states to go back to than fit in this.
const PROBE_BYTES: usize = 1 << 20;
/// Of the cells that one step writes, the last so many count as features.
const MOST_CELLS: usize = 32;
/// One action in so many takes the first step that it finds, whatever the style.
const CARELESS: u8 = 32;
/// Walks on idle workers look so often whether the search needs those again.
const WORK_BETWEEN_PAUSES: u64 = 128;

/// What a step can have against it.
mod penalty {
    pub const NO_NEARER: u32 = 1;
    pub const NEGLECTED: u32 = 2;
    pub const FURTHER: u32 = 4;
    pub const BREAKS_FORMULA: u32 = 16;
    /// Each counts for more than any mistiming.
    pub const SHIFT: u32 = 58;
}

enum Course {
    Idle,
    /// On the way to a state so many actions before a foothold.
    Following(Foothold, usize),
    /// So many actions have brought nothing new.
    Walking(usize),
}

/// A state that several walks start from, for as much work again as it took to get there.
struct Anchor {
    mark: Mark,
    until: u64,
    /// Of the foothold, which is so many actions further on.
    style: Style,
    back: usize,
}

impl Anchor {
    /// How a walk goes on from here, at least as far as the foothold: in a new style, or in the
    /// foothold's after a stretch in a new one.
    fn styles(&self, is_deep: bool, rng: &mut Rng) -> (Style, Option<(usize, Style)>) {
        let mut new = Style::new(is_deep, rng);
        new.depth += self.back;
        let old = Style {
            depth: new.depth,
            is_probe: new.is_probe,
            ..self.style
        };
        let stretch = rng.usize(..=self.back);
        (
            new,
            (rng.u8(..3) != 0).then_some((self.mark.0.actions + stretch, old)),
        )
    }
}

pub(super) struct Lane<'s> {
    pub walk: Walk<'s>,
    rng: Rng,
    /// Its walks are far longer than those of the others.
    is_deep: bool,
    style: Style,
    /// The style that takes over after so many actions.
    relapse: Option<(usize, Style)>,
    course: Course,
    anchor: Option<Anchor>,
    began: u64,
    /// A probe's states on the way here, and the hashes of all that it has entered.
    stack: Vec<Mark>,
    entered: HashSet<u64>,
    /// The number of the archive, and the features that this lane has met since that began.
    archive: u64,
    met: Features,
    /// What the current walk has to report: new features, its least distance, and near misses.
    features: Vec<(Feature, usize)>,
    nearest: Option<(u64, usize)>,
    misses: HashMap<InstanceId, Miss>,
    /// Its least distance, whether reported or not.
    least: u64,
    pub reports: Vec<Report>,
    /// How many walks have begun.
    pub walks: u64,
}

impl<'s> Lane<'s> {
    pub fn new(walk: Walk<'s>, is_deep: bool, rng: Rng) -> Self {
        Self {
            is_deep,
            walk,
            rng,
            style: Style::default(),
            relapse: None,
            course: Course::Idle,
            anchor: None,
            began: 0,
            stack: Vec::new(),
            entered: HashSet::new(),
            archive: 0,
            met: Features::default(),
            features: Vec::new(),
            nearest: None,
            misses: HashMap::new(),
            least: u64::MAX,
            reports: Vec::new(),
            walks: 0,
        }
    }

    /// Walks on for some work, or until its run shows what is sought.
    pub fn walk_on(
        &mut self,
        archive: &Archive,
        work: u64,
        team: Team<'_>,
    ) -> Fallible<Option<Finding>> {
        if std::mem::replace(&mut self.archive, archive.number) != archive.number {
            (self.met, self.anchor) = (Features::default(), None);
        }
        let (end, mut pause) = (self.walk.runner.work + work, 0);
        while self.walk.runner.work < end {
            if self.walk.runner.work >= pause {
                team.give_way();
                pause = self.walk.runner.work + WORK_BETWEEN_PAUSES;
            }
            let sight = match std::mem::replace(&mut self.course, Course::Idle) {
                Course::Idle => self.begin(archive),
                Course::Following(foothold, back) => self.follow(foothold, back),
                Course::Walking(idle) => self.step(archive, idle),
            };
            match sight {
                Ok(Sight::Nothing) => continue,
                Ok(Sight::Lost) => {}
                Ok(Sight::Found(finding)) => {
                    self.course = Course::Idle;
                    return Ok(Some(finding));
                }
                // An invalid evaluation only ends the walk: it is for the search to report.
                Err(halt) if matches!(*halt, Halt::Fault(_)) => {}
                Err(halt) => return Err(halt),
            }
            self.course = Course::Idle;
        }
        Ok(None)
    }

    /// Hands over what the run so far has met, before any of it is undone.
    fn report(&mut self, archive: &Archive) {
        let is_current = self.walk.compass.metric == archive.metric();
        let nearest = self
            .nearest
            .take()
            .filter(|it| is_current && it.0 <= archive.nearest);
        if !self.features.is_empty() || nearest.is_some() || !self.misses.is_empty() {
            let mut misses = Vec::from_iter(self.misses.drain().map(|it| it.1));
            misses.sort_unstable();
            let lengths =
                (self.features.last().map(|it| it.1).into_iter()).chain(nearest.map(|it| it.1));
            let actions = lengths
                .chain(misses.iter().map(|it| it.actions))
                .fold(0, usize::max);
            self.walk.runner.work += actions as u64 / 32;
            self.reports.push(Report {
                run: Arc::new(self.walk.runner.run.prefix(actions)),
                style: self.style,
                features: std::mem::take(&mut self.features),
                nearest,
                misses,
            });
        }
    }

    fn begin(&mut self, archive: &Archive) -> Fallible<Sight> {
        self.report(archive);
        self.stack.clear();
        self.entered.clear();
        self.least = u64::MAX;
        let (walk, rng) = (&mut self.walk, &mut self.rng);
        walk.compass.metric = archive.metric();
        (self.walks, self.began, self.course) =
            (self.walks + 1, walk.runner.work, Course::Walking(0));
        if let Some(anchor) = self.anchor.as_ref().filter(|it| self.began < it.until) {
            (self.style, self.relapse) = anchor.styles(self.is_deep, rng);
            return walk.go_back(&anchor.mark, rng);
        }
        self.anchor = None;
        let Some((foothold, back)) = archive.draw(rng) else {
            (self.style, self.relapse) = (Style::new(self.is_deep, rng), None);
            let (start, grain) = (rng.usize(..walk.runner.ground.starts.len()), grain(rng));
            return walk.restart(Origin { start, grain }, rng);
        };
        let origin = foothold.run.origin;
        self.course = Course::Following(foothold, back);
        walk.restart(origin, rng)
    }

    fn follow(&mut self, foothold: Foothold, back: usize) -> Fallible<Sight> {
        let (walk, rng) = (&mut self.walk, &mut self.rng);
        let taken = walk.runner.run.len();
        if taken < foothold.actions
            && let Some(delay) = walk.runner.choose_again(foothold.run.action(taken), rng)?
        {
            self.course = Course::Following(foothold, back);
            return walk.advance(delay, rng);
        }
        let until = 2 * walk.runner.work - self.began;
        let anchor = self.anchor.insert(Anchor {
            mark: walk.mark(),
            until,
            style: foothold.style,
            back,
        });
        (self.style, self.relapse) = anchor.styles(self.is_deep, rng);
        self.course = Course::Walking(0);
        Ok(Sight::Nothing)
    }

    fn step(&mut self, archive: &Archive, idle: usize) -> Fallible<Sight> {
        if idle > self.style.depth {
            return Ok(Sight::Lost);
        }
        self.course = Course::Walking(idle + 1);
        if let Some((_, style)) = self
            .relapse
            .take_if(|it| self.walk.runner.run.len() >= it.0)
        {
            self.style = style;
        }
        let window = self.choose()?;
        let mut is_new = self.note_near_misses(archive);
        let Some(window) = window else {
            return self.backtrack(archive);
        };
        if self.style.is_probe
            && self
                .stack
                .first()
                .is_none_or(|it| self.stack.len() * it.0.bytes() < PROBE_BYTES)
        {
            self.stack.push(self.walk.mark());
        }
        let (walk, rng) = (&mut self.walk, &mut self.rng);
        let kept = Some(window.cut_by(walk.kept))
            .filter(|it| walk.premise.is_some() && it.earliest().is_some());
        let longest = (walk.runner.ground.horizon + 1).saturating_mul(walk.runner.run.origin.grain);
        let delay = self.style.delay(kept.unwrap_or(window), longest, rng);
        let sight = walk.advance(delay, rng)?;
        if self.style.is_probe {
            self.entered.insert(walk.runner.hash);
        }
        match sight {
            Sight::Nothing => is_new |= self.note_state(archive),
            Sight::Lost => return self.backtrack(archive),
            Sight::Found(_) => {}
        }
        if is_new {
            self.course = Course::Walking(0);
        }
        Ok(sight)
    }

    /// Only a probe has a state to go back to.
    fn backtrack(&mut self, archive: &Archive) -> Fallible<Sight> {
        let Some(mark) = self.stack.pop() else {
            return Ok(Sight::Lost);
        };
        self.report(archive);
        self.walk.go_back(&mark, &mut self.rng)
    }

    /// Draws a step by the walk's style.
    fn choose(&mut self) -> Fallible<Option<Window>> {
        let (walk, style, entered) = (&mut self.walk, self.style, &self.entered);
        let (compass, hash, kept, mut foreseen) =
            (&mut walk.compass, walk.runner.hash, walk.kept, 0);
        let stay = walk.runner.stay;
        let always = match walk.quarry.sought {
            Sought::Run(_, always) if walk.premise.is_some() => Some(always.condition),
            _ => None,
        };
        // Where there is no distance to go, and where a loop is wanted, those styles are of no use.
        let is_guided = style.is_guided && always.is_none() && compass.distance > 0;
        let is_probe = style.is_probe && always.is_none();
        let judge = &mut |discrete: &mut DiscreteState<'s>, window: Window| {
            let earliest = window.earliest()?;
            if is_probe && entered.contains(&target_hash(discrete, hash)) {
                return None;
            }
            let leader = discrete.edge(discrete.step.edges[0]).process;
            let mut sum = penalty::NEGLECTED * u32::from(style.neglects(leader));
            if is_guided {
                foreseen += 1;
                sum += match compass
                    .foresee(&mut discrete.machine)
                    .cmp(&compass.distance)
                {
                    std::cmp::Ordering::Less => 0,
                    std::cmp::Ordering::Equal => penalty::NO_NEARER,
                    std::cmp::Ordering::Greater => penalty::FURTHER,
                };
            }
            let breaks = always.is_some_and(|always| {
                !kept.contains(earliest)
                    || matches!(discrete.residual(always), Ok(Residual::Constant(false)))
            });
            sum += penalty::BREAKS_FORMULA * u32::from(breaks);
            Some(u64::from(sum) << penalty::SHIFT | style.mistiming(earliest, stay))
        };
        let is_careless = always.is_none() && self.rng.u8(..CARELESS) == 0;
        let patience = if is_careless { 0 } else { style.patience };
        let window = walk.runner.choose(patience, judge, &mut self.rng);
        walk.runner.work += foreseen * walk.quarry.terms.step_work;
        window
    }

    /// Takes note of a feature of the last state, and gives whether it is new.
    #[inline]
    fn note(&mut self, archive: &Archive, feature: Feature) -> bool {
        let is_new = !archive.features.contains(feature) && self.met.insert(feature);
        (self.features).extend(is_new.then(|| (feature, self.walk.runner.run.len())));
        is_new
    }

    /// Gives whether any is the nearest so far.
    fn note_near_misses(&mut self, archive: &Archive) -> bool {
        let (runner, mut is_new) = (&self.walk.runner, false);
        for &(edge, window) in &runner.near_misses {
            if archive.features.contains(Feature::edge(edge)) {
                continue;
            }
            let bounds = runner.discrete.edge(edge).constraints.iter();
            let largest = bounds.fold(1, |largest, it| it.bound.value().abs().max(largest));
            let span = largest.saturating_mul(runner.run.origin.grain);
            let lack = (1000.0 * window.shortfall() as f32 / span as f32) as u64;
            let miss = Miss {
                edge,
                span,
                lack,
                actions: runner.run.len(),
            };
            if archive.is_nearer(miss) && self.misses.get(&edge).is_none_or(|it| lack < it.lack) {
                self.misses.insert(edge, miss);
                is_new = true;
            }
        }
        is_new
    }

    /// Gives whether the state has a new feature, or is the walk's nearest to the goal.
    fn note_state(&mut self, archive: &Archive) -> bool {
        let (system, distance) = (self.walk.runner.discrete.system, self.walk.compass.distance);
        let mut is_new = self.note(archive, Feature::distance(distance));
        let run = &self.walk.runner.run;
        if distance < self.least {
            (self.least, self.nearest, is_new) = (distance, Some((distance, run.len())), true);
        }
        for index in 0..self.walk.runner.draw.edges.len() {
            is_new |= self.note(archive, Feature::edge(self.walk.runner.draw.edges[index]));
        }
        for index in (0..self.walk.runner.draw.cells.len())
            .rev()
            .take(MOST_CELLS)
        {
            let (runner, variables) = (&self.walk.runner, &system.network.variables);
            let cell = runner.draw.cells[index];
            let is_stored = variables
                .get(cell.index())
                .is_some_and(|it| it.storage == Storage::State);
            if is_stored && !system.unread[cell.index()] {
                is_new |= self.note(
                    archive,
                    Feature::value(cell, runner.discrete.machine.memory[cell]),
                );
            }
        }
        is_new
    }
}
