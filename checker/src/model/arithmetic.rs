//! Arithmetic past 32 bits, by one rule for the searches and the replay.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Fault;
use crate::model::fault;
use crate::network::{BinaryOp, Site, UnaryOp};

/// What becomes of a result that does not fit 32 bits, and of a shift by 32 or more.
///
/// A division by zero, a negative exponent or shift count, and a store outside a variable's range
/// are invalid evaluations either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum Overflow {
    /// The result wraps around in two's complement, as in UPPAAL, and a shift count is taken
    /// modulo 32.
    #[default]
    Wrap,
    /// Such a result is an invalid evaluation.
    Error,
}

/// Above every site.
const NOWHERE: u64 = u64::MAX;

/// Applies operators under one rule for overflow, and notes where a result has wrapped.
pub(crate) struct Arithmetic {
    pub overflow: Overflow,
    /// The least such site, which does not depend on the order in which the workers meet them.
    wrapped: AtomicU64,
}

impl Arithmetic {
    pub fn new(overflow: Overflow) -> Self {
        let wrapped = AtomicU64::new(NOWHERE);
        Self { overflow, wrapped }
    }

    /// An expression whose result has wrapped, if any has.
    pub fn wrapped(&self) -> Option<Site> {
        self.wrapped.load(Relaxed).try_into().ok().map(Site)
    }

    /// Notes that a result has wrapped, here or in the run that saved a checkpoint.
    pub fn note_wrapped(&self, site: Site) {
        // Reading first keeps the workers from fighting over the cache line.
        if u64::from(site.0) < self.wrapped.load(Relaxed) {
            self.wrapped.fetch_min(site.0.into(), Relaxed);
        }
    }

    #[inline(always)]
    pub fn unary(&self, operator: UnaryOp, a: i32, site: impl Fn() -> Site) -> Result<i32, Fault> {
        (operator.apply(a))
            .or_else(|| self.wrap(Some(operator.wrapping(a)), site()))
            .ok_or_else(|| fault::invalid_unary(site(), operator, a))
    }

    #[inline(always)]
    pub fn binary(
        &self,
        operator: BinaryOp,
        a: i32,
        b: i32,
        site: impl Fn() -> Site,
    ) -> Result<i32, Fault> {
        match operator.apply(a, b) {
            Some(result) => Ok(result),
            None => self.overflowed(operator, a, b, site()),
        }
    }

    #[cold]
    fn overflowed(&self, operator: BinaryOp, a: i32, b: i32, site: Site) -> Result<i32, Fault> {
        (self.wrap(operator.wrapping(a, b), site))
            .ok_or_else(|| fault::invalid_binary(site, operator, a, b))
    }

    /// The wrapped result, if there is one and the rule allows it.
    fn wrap(&self, result: Option<i32>, site: Site) -> Option<i32> {
        let result = result.filter(|_| self.overflow == Overflow::Wrap)?;
        self.note_wrapped(site);
        Some(result)
    }
}

impl UnaryOp {
    /// The result under [`Overflow::Wrap`].
    pub(crate) fn wrapping(self, a: i32) -> i32 {
        match self {
            Self::Negate => a.wrapping_neg(),
            Self::Not => i32::from(a == 0),
            Self::Abs => a.wrapping_abs(),
        }
    }
}

impl BinaryOp {
    /// The result under [`Overflow::Wrap`], or `None` if the evaluation is invalid even so.
    pub(crate) fn wrapping(self, a: i32, b: i32) -> Option<i32> {
        match self {
            Self::Add => Some(a.wrapping_add(b)),
            Self::Subtract => Some(a.wrapping_sub(b)),
            Self::Multiply => Some(a.wrapping_mul(b)),
            Self::Divide => (b != 0).then(|| a.wrapping_div(b)),
            Self::Remainder => (b != 0).then(|| a.wrapping_rem(b)),
            Self::Power => Some(a.wrapping_pow(b.try_into().ok()?)),
            Self::ShiftLeft => Some(a.wrapping_shl(b.try_into().ok()?)),
            Self::ShiftRight => Some(a.wrapping_shr(b.try_into().ok()?)),
            _ => self.apply(a, b),
        }
    }
}
