//! The promising states that walks have passed, for later walks to go on from.
//!
//! A state is promising if it is the nearest to the goal; if it has come nearest in time to an edge that
//! no walk has taken; or if it is the first with some *feature*: an edge taken, a value of a variable, or
//! a distance. What is found late is rare, so the latest finds are favoured. A state is kept as the run to
//! it.

use std::cmp::Reverse;
use std::sync::Arc;

use fastrand::Rng;
use hashbrown::HashMap;

use super::run::Run;
use super::style::Style;
use crate::support::hash::hash_words;
use crate::symbolic::compile::{Cell, InstanceId, Metric};

const FEATURES: usize = 1 << 16;
/// An archive whose runs take more than this is given up.
const MOST_BYTES: usize = 8 << 20;
/// Values below this are told apart exactly.
const EXACT_VALUES: u32 = 256;
/// A [miss](Miss::lack) by no more than this is narrow.
const NARROW: u64 = 125;

/// A hash of something that a walk has met.
#[derive(Clone, Copy)]
pub(super) struct Feature(u16);

/// Tells magnitudes apart by their highest three bits.
#[inline]
fn bucket(value: u64) -> u64 {
    let shift = (value | 4).ilog2() - 2;
    value >> shift << shift
}

impl Feature {
    #[inline]
    fn of(kind: u64, subject: u32, value: u64) -> Self {
        Self(hash_words(&[kind << 32 | u64::from(subject), value]) as u16)
    }

    #[inline]
    pub fn edge(edge: InstanceId) -> Self {
        Self::of(0, edge.0, 0)
    }

    #[inline]
    pub fn value(cell: Cell, value: i32) -> Self {
        match value.unsigned_abs() {
            0..EXACT_VALUES => Self::of(1, cell.0, value as u64),
            large => Self::of(1, cell.0, bucket(large.into())),
        }
    }

    #[inline]
    pub fn distance(distance: u64) -> Self {
        Self::of(2, 0, distance)
    }
}

#[derive(Clone)]
pub(super) struct Features(Box<[u64; FEATURES / 64]>);

impl Default for Features {
    fn default() -> Self {
        Self(Box::new([0; FEATURES / 64]))
    }
}

impl Features {
    #[inline]
    pub fn contains(&self, Feature(feature): Feature) -> bool {
        self.0[usize::from(feature / 64)] >> (feature % 64) & 1 != 0
    }

    /// Gives whether it is new.
    #[inline]
    pub fn insert(&mut self, feature: Feature) -> bool {
        let is_new = !self.contains(feature);
        self.0[usize::from(feature.0 / 64)] |= 1 << (feature.0 % 64);
        is_new
    }
}

/// An edge that has lacked only time, after so many actions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Miss {
    pub edge: InstanceId,
    /// The largest constant of its guard, in ticks, and how many thousandths of that it has lacked.
    pub span: i64,
    pub lack: u64,
    pub actions: usize,
}

impl Miss {
    /// A longer run costs more to take again: one of twice the length must lack an eighth less.
    fn weight(self) -> u128 {
        u128::from(self.lack.min(1 << 16) + 1).pow(5) * (self.actions as u128 + 256)
    }
}

/// A state that a run reaches after so many actions, and the style that led there.
#[derive(Clone)]
pub(super) struct Foothold {
    pub run: Arc<Run>,
    pub actions: usize,
    pub style: Style,
}

/// What one walk has to add to an archive.
pub(super) struct Report {
    pub run: Arc<Run>,
    pub style: Style,
    /// Each with the number of actions after which it was met, in their order.
    pub features: Vec<(Feature, usize)>,
    pub nearest: Option<(u64, usize)>,
    pub misses: Vec<Miss>,
}

pub(super) struct Archive {
    /// Counts the archives before it.
    pub number: u64,
    pub features: Features,
    footholds: Vec<Foothold>,
    /// The least distance, and the last state at it.
    pub nearest: u64,
    summit: Option<Foothold>,
    /// The nearest miss of each edge, and those edges from the furthest to the nearest.
    misses: HashMap<InstanceId, (Miss, Foothold)>,
    missed: Vec<InstanceId>,
    /// The runs to the footholds and the misses, each once.
    runs: Vec<Arc<Run>>,
}

impl Archive {
    pub fn new(number: u64) -> Self {
        Self {
            number,
            features: Features::default(),
            footholds: Vec::new(),
            nearest: u64::MAX,
            summit: None,
            misses: HashMap::new(),
            missed: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub fn metric(&self) -> Metric {
        [Metric::Difference, Metric::Hamming][self.number as usize % 2]
    }

    pub fn is_full(&mut self) -> bool {
        self.runs.retain(|run| Arc::strong_count(run) > 1);
        self.runs.iter().map(|run| run.bytes()).sum::<usize>() > MOST_BYTES
    }

    /// Gives whether anything was new.
    pub fn add(&mut self, report: &Report) -> bool {
        let (before, mut last) = (self.footholds.len(), None);
        let foothold = |actions| Foothold {
            run: Arc::clone(&report.run),
            actions,
            style: report.style,
        };
        for &(feature, actions) in &report.features {
            if self.features.insert(feature) && last.replace(actions) != Some(actions) {
                self.footholds.push(foothold(actions));
            }
        }
        if let Some((distance, actions)) = report.nearest.filter(|&it| {
            it <= (
                self.nearest,
                self.summit.as_ref().map_or(0, |it| it.actions),
            )
        }) {
            (self.nearest, self.summit) = (distance, Some(foothold(actions)));
        }
        let mut is_new = self.footholds.len() > before;
        for &miss in &report.misses {
            if self.is_nearer(miss) {
                self.misses
                    .insert(miss.edge, (miss, foothold(miss.actions)));
                is_new = true;
            }
        }
        if is_new {
            (self.misses).retain(|&edge, _| !self.features.contains(Feature::edge(edge)));
            self.missed = self.misses.keys().copied().collect();
            (self.missed).sort_unstable_by_key(|edge| (Reverse(self.misses[edge].0.lack), *edge));
        }
        self.runs.extend(is_new.then(|| Arc::clone(&report.run)));
        is_new
    }

    /// Whether no walk has taken an edge, or come so near to it.
    #[inline]
    pub fn is_nearer(&self, miss: Miss) -> bool {
        !self.features.contains(Feature::edge(miss.edge))
            && self
                .misses
                .get(&miss.edge)
                .is_none_or(|(known, _)| miss.weight() < known.weight())
    }

    /// The edges that no walk has taken, but that one has only just missed.
    pub fn narrow_misses(&self) -> impl Iterator<Item = Miss> {
        let misses = self.missed.iter().rev().map(|edge| self.misses[edge].0);
        misses.take_while(|it| it.lack <= NARROW)
    }

    /// How many walks start before a miss, for each that starts in each of the other ways.
    fn appeal(&self) -> u8 {
        match self.narrow_misses().next() {
            Some(_) => 8,
            None => u8::from(!self.missed.is_empty()),
        }
    }

    /// Where a walk is to start, unless that is an initial state; and how many actions before a foothold
    /// that is. The foothold itself may be a dead end, or too late to do better.
    pub fn draw(&self, rng: &mut Rng) -> Option<(Foothold, usize)> {
        let last =
            |count: usize, rng: &mut Rng| count.checked_sub(1 + below_by_magnitude(count, rng));
        let somewhat_before =
            |it: &Foothold, rng: &mut Rng| (it.clone(), below_by_magnitude(it.actions, rng));
        let (mut foothold, back) = match rng.u8(..3 + self.appeal()) {
            0 => return None,
            1 => somewhat_before(self.summit.as_ref()?, rng),
            2 => somewhat_before(&self.footholds[last(self.footholds.len(), rng)?], rng),
            _ => {
                // What has delayed the edge lies about as far back as its guard counts.
                let (miss, foothold) = &self.misses[&self.missed[last(self.missed.len(), rng)?]];
                let ticks = rng.i64(0..=miss.span.saturating_mul(3) / 2);
                (
                    foothold.clone(),
                    foothold.run.actions_within(foothold.actions, ticks),
                )
            }
        };
        foothold.actions -= back;
        Some((foothold, back))
    }
}

/// A number below `end`, or else zero. Each order of magnitude has the same chance.
fn below_by_magnitude(end: usize, rng: &mut Rng) -> usize {
    let bits = rng.u32(..=end.next_power_of_two().ilog2());
    rng.usize(..end.clamp(1, 1 << bits))
}
