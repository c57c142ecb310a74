//! How one walk makes its choices.
//!
//! No one way of choosing suits every model, so each walk draws its own.

use fastrand::Rng;

use super::clocks::Window;
use crate::network::ProcessId;
use crate::support::hash::hash_words;

/// A walk ends after some actions that bring nothing new. For ordinary walks and for deep ones: the least
/// number of those, and the odds against each doubling of it.
const DEPTH: (usize, u8) = (8, 3);
const GREAT_DEPTH: (usize, u8) = (64, 2);
const DOUBLINGS: u32 = 12;

/// The ticks in one unit of time. Whole delays read best; strict bounds need finer ones.
const GRAINS: [i64; 6] = [1, 1, 1, 2, 10, 1000];

/// In percent, how often a delay is the least possible and how often the greatest. Otherwise it is
/// uniform. Rare states mostly lie at the ends of windows.
const DELAYS: [(u8, u8); 9] = [
    (100, 0),
    (95, 5),
    (80, 20),
    (60, 40),
    (40, 40),
    (0, 0),
    (30, 70),
    (5, 95),
    (0, 100),
];

/// How many more edges are tried, once a step is known that is not ideal.
const PATIENCE: [u32; 4] = [4, 16, 64, 256];

/// Which step a walk takes, of those that are otherwise alike.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Tempo {
    #[default]
    Any,
    /// The first that is enabled, and as soon as it is.
    Eager,
    /// The last that is enabled, and as late as it can.
    Lazy,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub depth: usize,
    pub patience: u32,
    pub delays: (u8, u8),
    pub tempo: Tempo,
    /// Favours the steps that bring the goal nearer.
    pub is_guided: bool,
    /// A depth-first probe: enters no discrete state twice, and goes back where it is stuck.
    pub is_probe: bool,
    /// If not zero, decides which processes are neglected.
    pub salt: u64,
}

pub(super) fn grain(rng: &mut Rng) -> i64 {
    GRAINS[rng.usize(..GRAINS.len())]
}

impl Style {
    pub fn new(is_deep: bool, rng: &mut Rng) -> Self {
        let (least, odds) = if is_deep { GREAT_DEPTH } else { DEPTH };
        let (tempo, delays) = match rng.u64(..4) {
            0 => (Tempo::Eager, DELAYS[rng.usize(..2)]),
            1 => (Tempo::Lazy, DELAYS[DELAYS.len() - 1 - rng.usize(..2)]),
            _ => (Tempo::Any, DELAYS[rng.usize(..DELAYS.len())]),
        };
        let is_thorough = tempo != Tempo::Any && rng.u8(..4) != 0;
        Self {
            depth: least << (0..DOUBLINGS).take_while(|_| rng.u8(..odds) == 0).count(),
            patience: PATIENCE[if is_thorough {
                PATIENCE.len() - 1
            } else {
                rng.usize(..PATIENCE.len())
            }],
            delays,
            tempo,
            is_guided: rng.bool(),
            is_probe: rng.u64(..8) == 0,
            salt: if rng.u64(..4) == 0 { rng.u64(..) } else { 0 },
        }
    }

    /// How much later or sooner than it likes a step is first enabled, in ticks.
    #[inline]
    pub fn mistiming(&self, earliest: i64, stay: Window) -> u64 {
        match self.tempo {
            Tempo::Any => 0,
            Tempo::Eager => earliest as u64,
            Tempo::Lazy => stay.latest().map_or(0, |latest| latest.abs_diff(earliest)),
        }
    }

    /// A salt neglects from a half to nearly all of the processes.
    #[inline]
    pub fn neglects(&self, process: ProcessId) -> bool {
        self.salt != 0
            && hash_words(&[self.salt, process.0.into()]).trailing_zeros() <= self.salt as u32 % 4
    }

    /// A whole delay in a window that has one. `longest` stands in for a missing upper bound.
    #[inline]
    pub fn delay(&self, window: Window, longest: i64, rng: &mut Rng) -> i64 {
        let earliest = window.earliest().unwrap_or(0);
        let latest = window.latest().unwrap_or(earliest + longest);
        if earliest == latest {
            return earliest;
        }
        match rng.u8(..100) {
            drawn if drawn < self.delays.0 => earliest,
            drawn if drawn < self.delays.0 + self.delays.1 => latest,
            _ => rng.i64(earliest..=latest),
        }
    }
}
