//! When a search uses local time.
//!
//! A step costs more in local time, which can only merge the zones of one discrete state. So a
//! search tries it once discrete states have several zones, and compares a sample of the successors
//! with the ordinary ones. If few are larger, it drops local time for a long while. If many are, a
//! young search starts again in local time, as the small zones that it has would breed more. All of
//! that goes by counts, so it is the same on any number of threads.
//!
//! A search uses either symmetry or local time. Symmetry goes first, unless it is
//! [slight](crate::reductions::symmetry::Quotient::is_slight): then it is set aside for one trial,
//! and for good if that is passed.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

use super::LocalTime;
use super::timelines::{Obstacle, Timelines};
use crate::reductions::symmetry::Quotient;
use crate::symbolic::abstraction::Abstraction;
use crate::symbolic::halt::{Fallible, restart};
use crate::symbolic::store::Statistics;
use crate::{Options, Reduction, ReductionUse};

/// The states explored before the first trial.
const FIRST_TRIAL: u64 = 32;
/// After local time is dropped, the search must grow by this factor before the next trial.
const PATIENCE: u64 = 16;
/// Only the successors of local zones are samples, and those wait behind the rest of their rank. So a
/// trial goes depth first once it has explored so many states, and fails after so many.
const SLOW_TRIAL: u64 = 512;
const LONGEST_TRIAL: u64 = 8_192;
/// A search that has explored more states than this does not start again.
const YOUNG: u64 = 1 << 15;

/// Of at least `samples` successors, this part must be larger.
struct Standard {
    samples: u32,
    percent: u32,
}

const TO_PASS: Standard = Standard {
    samples: 64,
    percent: 40,
};
const TO_GO_ON: Standard = Standard {
    samples: 1024,
    percent: 8,
};

/// Local successors that were compared with the ordinary ones.
#[derive(Clone, Copy, Debug, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Samples {
    pub(super) taken: u32,
    pub(super) larger: u32,
}

impl std::ops::AddAssign for Samples {
    fn add_assign(&mut self, other: Self) {
        self.taken += other.taken;
        self.larger += other.larger;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
enum Phase {
    /// Until this many states are explored.
    Off(u64),
    /// Since this many were.
    Trial(u64),
    On,
    /// See [`Options::local_time_rounds`].
    Forced(u64),
}

/// What local time has done about a slight symmetry.
#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
enum SlightSymmetry {
    NotYet,
    SetAside,
    GivenBack,
}

/// Decides, round by round, whether a search is in local time. It outlives the search's restarts.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct LocalTimePolicy {
    phase: Phase,
    /// The phase in which each exploration begins.
    opening: Phase,
    has_paid: bool,
    slight_symmetry: SlightSymmetry,
    record: ReductionUse,
}

impl LocalTimePolicy {
    /// With `by_time`, the search ranks states by global time, which rules local time out.
    pub fn new(options: &Options, by_time: bool) -> Self {
        let phase = match options.local_time_rounds {
            _ if by_time || !options.reductions.local_time => Phase::Off(u64::MAX),
            Some(rounds) => Phase::Forced(rounds),
            None => Phase::Off(FIRST_TRIAL),
        };
        let why = match by_time {
            true => "the search for a fastest trace goes by global time",
            false => "the search met too few zones that it could merge",
        };
        Self {
            phase,
            opening: phase,
            has_paid: false,
            slight_symmetry: SlightSymmetry::NotYet,
            record: Reduction::LocalTime.unused(why),
        }
    }

    /// Whether the next exploration may use symmetry.
    pub fn allows_symmetry(&self) -> bool {
        self.slight_symmetry != SlightSymmetry::SetAside
    }

    /// What has become of local time so far, and of symmetry if that is set aside.
    pub fn records(&self) -> Vec<ReductionUse> {
        let aside = Reduction::Symmetry.unused("it is slight, and was set aside for local time");
        let aside = (!self.allows_symmetry()).then_some(aside);
        aside.into_iter().chain([self.record.clone()]).collect()
    }

    /// Sets whether the next round is in local time. It may restart the search.
    pub fn steer(
        &mut self,
        local: &mut LocalTime,
        abstraction: &Abstraction<'_>,
        quotient: Option<&Quotient>,
        explored: u64,
        statistics: &Statistics,
    ) -> Fallible {
        // A limit may have come between this and the round, which is then begun again.
        if local.steered_at == Some(explored) {
            return Ok(());
        }
        if explored == 0 {
            self.phase = self.opening;
        }
        let was_active = local.active;
        match self.phase {
            Phase::Off(until)
                if explored >= until && 8 * statistics.stored() >= 9 * statistics.discrete() =>
            {
                self.phase = Phase::Trial(explored);
            }
            Phase::Off(_) => {}
            Phase::Trial(since) if explored - since > LONGEST_TRIAL => self.fail(local, explored),
            Phase::Trial(_) => {
                self.judge(local, TO_PASS, explored);
                if self.phase == Phase::On && self.opening != Phase::On && explored <= YOUNG {
                    self.opening = Phase::On;
                    return restart();
                }
            }
            Phase::On => self.judge(local, TO_GO_ON, explored),
            Phase::Forced(rounds) => self.phase = Phase::Forced(rounds.rotate_right(1)),
        }
        let is_off = matches!(self.phase, Phase::Off(_));
        if is_off
            && was_active
            && self.slight_symmetry == SlightSymmetry::SetAside
            && explored <= YOUNG
        {
            (self.slight_symmetry, self.opening) =
                (SlightSymmetry::GivenBack, Phase::Off(u64::MAX));
            self.record = Reduction::LocalTime.unused(Obstacle::Symmetry.to_string());
            return restart();
        }
        if !is_off && local.timelines.is_none() {
            self.analyse(local, abstraction, quotient, explored)?;
        }
        local.is_on_trial = matches!(self.phase, Phase::Trial(_));
        local.active = match self.phase {
            Phase::Off(_) => false,
            Phase::Trial(_) | Phase::On => true,
            Phase::Forced(rounds) => rounds >> 63 == 1,
        };
        local.steered_at = Some(explored);
        Ok(())
    }

    /// Whether the next round is to go depth first.
    pub fn hurries(&self, explored: u64) -> bool {
        matches!(self.phase, Phase::Trial(since) if explored - since > SLOW_TRIAL)
    }

    /// Finds the timelines. It may restart the search without symmetry.
    fn analyse(
        &mut self,
        local: &mut LocalTime,
        abstraction: &Abstraction<'_>,
        quotient: Option<&Quotient>,
        explored: u64,
    ) -> Fallible {
        let may_try = self.slight_symmetry == SlightSymmetry::NotYet && explored <= YOUNG;
        let timelines = match quotient {
            None => Timelines::new(abstraction),
            Some(symmetry) if may_try && symmetry.is_slight() => {
                let timelines = Timelines::new(abstraction);
                if timelines.is_ok() {
                    self.slight_symmetry = SlightSymmetry::SetAside;
                    return restart();
                }
                timelines
            }
            Some(_) => Err(Obstacle::Symmetry),
        };
        match timelines {
            Ok(timelines) => {
                self.record = used(&timelines);
                (local.timelines, local.has_begun) = (Some(Arc::new(timelines)), true);
            }
            Err(obstacle) => {
                self.record = Reduction::LocalTime.unused(obstacle.to_string());
                self.phase = Phase::Off(u64::MAX);
            }
        }
        Ok(())
    }

    fn judge(&mut self, local: &mut LocalTime, standard: Standard, explored: u64) {
        let Samples { taken, larger } = local.samples;
        if taken < standard.samples {
            return;
        }
        if larger * 100 < taken * standard.percent {
            return self.fail(local, explored);
        }
        (self.phase, self.has_paid, local.samples) = (Phase::On, true, Samples::default());
        self.record = used(local.timelines.as_ref().expect("samples were taken"));
    }

    fn fail(&mut self, local: &mut LocalTime, explored: u64) {
        let Samples { taken, larger } = std::mem::take(&mut local.samples);
        self.phase = Phase::Off(explored.saturating_mul(PATIENCE));
        if !self.has_paid {
            let why = format!("in a trial it enlarged only {larger} of {taken} zones");
            self.record = Reduction::LocalTime.unused(why);
        }
    }
}

fn used(timelines: &Timelines) -> ReductionUse {
    Reduction::LocalTime.used(format!("{} timelines", timelines.count))
}
