//! The ways to run the checker, none of which may change an answer.

use std::time::Duration;

use fastrand::Rng;
use tazo_checker::network::MAX_CLOCK_CONSTANT;
use tazo_checker::{Options, Order, Reductions, TraceKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    pub order: Order,
    pub threads: usize,
    pub ranks: usize,
    pub width: u32,
    pub reductions: bool,
    /// With reductions, the rounds that are in local time, as bits.
    pub local_rounds: u64,
    /// With reductions: random walks come first, and so leave the others few witnesses to find.
    pub walks: bool,
    /// The store and liveness work as they do in a large search.
    pub stressed: bool,
    /// Each search is also stopped after every so many steps, and goes on from a checkpoint.
    pub steps: Option<u64>,
    pub trace: Option<TraceKind>,
    /// All queries go into one call, so that they may share an exploration.
    pub together: bool,
    /// The constants are multiplied until the largest is about this; 0 leaves them alone.
    pub magnitude: i32,
    /// The checker may not divide them again.
    pub keeps_unit: bool,
    /// How many twins each clock gets, and how many variables are added.
    pub ballast: u32,
    /// The network is written in its format, if it has one, and read again.
    pub rereads: bool,
    /// The verdicts are to have a certificate, unless there are ranks or checkpoints.
    pub certifies: bool,
    /// A search that takes longer counts as not checked.
    pub patience: Duration,
}

impl Setting {
    pub const PLAIN: Self = Self {
        order: Order::Auto,
        threads: 1,
        ranks: 1,
        width: 16,
        reductions: false,
        local_rounds: u64::MAX,
        walks: false,
        stressed: false,
        steps: None,
        trace: None,
        together: false,
        magnitude: 0,
        keeps_unit: true,
        ballast: 0,
        rereads: false,
        certifies: false,
        patience: Duration::from_secs(20),
    };

    /// Four settings that have, between them, every value of every option, in random company.
    pub fn covering(seed: u64) -> [Self; 4] {
        fn shuffled<T>(rng: &mut Rng, mut values: [T; 4]) -> [T; 4] {
            rng.shuffle(&mut values);
            values
        }
        let rng = &mut Rng::with_seed(!seed);
        let orders = [
            Order::Auto,
            Order::BreadthFirst,
            Order::DepthFirst,
            Order::Random,
        ];
        let kinds = [TraceKind::Some, TraceKind::Shortest, TraceKind::Fastest].map(Some);
        // Around where bounds outgrow 16 bits, and from where they outgrow 32 to the very limit.
        let narrow = rng.i32(1_000..4_000) << rng.u8(0..5);
        let wide = MAX_CLOCK_CONSTANT >> rng.u8(0..8).saturating_sub(3);
        let traces = shuffled(rng, [None, kinds[0], kinds[1], kinds[2]]);
        let threads = shuffled(rng, [1, 1, 1, 2]);
        let widths = shuffled(rng, [16, 16, 32, 64]);
        let reductions = shuffled(rng, [false, false, true, true]);
        let together = shuffled(rng, [false, false, true, true]);
        let magnitudes = shuffled(rng, [0, 0, narrow, wide]);
        let stressed = shuffled(rng, [false, false, true, true]);
        let settings = std::array::from_fn(|i| Self {
            order: orders[i],
            threads: threads[i],
            width: widths[i],
            reductions: reductions[i],
            local_rounds: if rng.u8(0..3) == 0 {
                rng.u64(..)
            } else {
                u64::MAX
            },
            walks: rng.u8(0..3) == 0,
            stressed: stressed[i],
            steps: (rng.u8(..) < 6).then(|| rng.u64(1..8)),
            trace: traces[i],
            together: together[i],
            magnitude: magnitudes[i],
            keeps_unit: rng.u8(0..3) != 0,
            ranks: if rng.u8(..16) == 0 {
                rng.usize(2..=3)
            } else {
                1
            },
            ..Self::PLAIN
        });
        settings.map(|it| Self {
            threads: if it.threads > 1 && rng.u8(..4) == 0 {
                rng.usize(3..=8)
            } else {
                it.threads
            },
            ballast: rng
                .choice([6, 6, 6, 9, 24])
                .filter(|_| rng.u8(..16) == 0)
                .unwrap_or(0),
            rereads: it.trace.is_none() && rng.bool(),
            certifies: !it.reductions && rng.bool(),
            ..it
        })
    }

    pub fn with_ballast_if(self, is_small: bool) -> Self {
        let ballast = self.ballast * u32::from(is_small);
        Self { ballast, ..self }
    }

    pub fn scale(self, largest: i32) -> i32 {
        (self.magnitude / largest).max(1)
    }

    pub fn options(self) -> Options {
        let mut options = Options::default();
        options.order = self.order;
        options.threads = self.threads;
        options.always_share = true;
        options.least_width = self.width;
        options.keeps_unit = self.keeps_unit;
        options.stresses_store = self.stressed;
        options.trace = self.trace;
        options.time_limit = Some(self.patience);
        options.local_time_rounds = Some(self.local_rounds);
        options.forces_stubborn_sets = true;
        options.walk_work = Some(if self.walks { 600 } else { 0 });
        if !self.reductions {
            options.reductions = Reductions::NONE;
        }
        options
    }

    /// This setting with one option made plain, for each that is not.
    pub fn plainer(self) -> impl Iterator<Item = Self> {
        let edits: [fn(&mut Self); 15] = [
            |it| it.order = Self::PLAIN.order,
            |it| it.threads = Self::PLAIN.threads,
            |it| it.ranks = Self::PLAIN.ranks,
            |it| it.width = Self::PLAIN.width,
            |it| it.reductions = Self::PLAIN.reductions,
            |it| it.walks = Self::PLAIN.walks,
            |it| it.stressed = Self::PLAIN.stressed,
            |it| it.steps = Self::PLAIN.steps,
            |it| it.trace = Self::PLAIN.trace,
            |it| it.together = Self::PLAIN.together,
            |it| it.magnitude = Self::PLAIN.magnitude,
            |it| it.keeps_unit = Self::PLAIN.keeps_unit,
            |it| it.ballast = Self::PLAIN.ballast,
            |it| it.rereads = Self::PLAIN.rereads,
            |it| it.certifies = Self::PLAIN.certifies,
        ];
        edits.into_iter().filter_map(move |edit| {
            let mut plainer = self;
            edit(&mut plainer);
            (plainer != self).then_some(plainer)
        })
    }
}
