//! Chooses, at run time, the width of bounds and the kernels for this processor's instructions.
#![allow(unsafe_code)]

use super::frame::{Cut, Frame, Plan};
use super::key::{Order, Signature};
use super::local::{self, Advanced, LocalPlan};
use super::vector::{Block, LANES, Portable, Scalar};
use super::{kernel, key};

type Advance<T> = fn(&[Block<T>], &Plan<T>, &mut [Block<T>], &mut [Block<T>]) -> bool;
type AdvanceLocally<T> = fn(&[Block<T>], &Plan<T>, &LocalPlan<T>, [&mut [Block<T>]; 3]) -> Advanced;
type Decode<T> = fn(&[Block<T>], &Frame<T>, &mut [Block<T>]);
type Pairwise<T, R> = fn(&[Block<T>], &[Block<T>]) -> R;

/// The functions of [`kernel`] and [`key`], compiled for one instruction set.
#[derive(Clone, Copy)]
pub(crate) struct Kernels<T> {
    pub name: &'static str,
    pub constrain: fn(&mut [Block<T>], usize, Cut<T>) -> bool,
    pub advance: Advance<T>,
    pub advance_locally: AdvanceLocally<T>,
    pub decode: Decode<T>,
    pub compare: Pairwise<T, Order>,
    pub signature: Pairwise<T, Signature>,
    pub sift: fn(&[Signature], Signature) -> (u64, u64),
}

/// A width of bounds that has kernels.
pub(crate) trait Lane: Scalar {
    /// The kernels for this processor's vector instructions, the fastest first.
    fn tuned() -> Vec<Kernels<Self>> {
        wide_kernels()
    }
}

impl Lane for i16 {
    fn tuned() -> Vec<Kernels<Self>> {
        narrow_kernels()
    }
}

impl Lane for i32 {}

impl Lane for i64 {}

/// Work that can be done with bounds of any width.
pub(crate) trait OnLanes {
    type Output;

    fn run<T: Lane>(self) -> Self::Output;
}

/// Does work with the narrowest bounds of at least `least_bits` that are exact for matrices of this
/// dimension, with constants up to `largest`.
pub(crate) fn on_narrowest_lanes<W: OnLanes>(
    dimension: usize,
    largest: i64,
    least_bits: u32,
    work: W,
) -> W::Output {
    // A key's first entry holds its length.
    let is_short = dimension.pow(2) / LANES < i16::MAX as usize;
    if least_bits <= 16 && largest <= i16::MAX_CONSTANT && is_short {
        work.run::<i16>()
    } else if least_bits <= 32 && largest <= i32::MAX_CONSTANT {
        work.run::<i32>()
    } else {
        work.run::<i64>()
    }
}

/// The largest constant that needs no wider bounds than this one does.
pub(crate) fn largest_in_lane_of(constant: i64) -> i64 {
    let mut largest = [i16::MAX_CONSTANT, i32::MAX_CONSTANT].into_iter();
    (largest.find(|&it| it >= constant)).unwrap_or(i64::MAX_CONSTANT)
}

impl<T: Lane> Kernels<T> {
    /// Every set that this processor can run, the fastest first.
    pub fn available() -> Vec<Self> {
        let mut all = T::tuned();
        all.push(Self {
            // NEON is part of every AArch64 processor, so the portable loops are compiled to it.
            name: if cfg!(target_arch = "aarch64") {
                "NEON"
            } else {
                "portable"
            },
            constrain: kernel::constrain::<Portable<T>>,
            advance: kernel::advance::<Portable<T>>,
            advance_locally: local::advance::<Portable<T>>,
            decode: key::decode::<Portable<T>>,
            compare: key::compare::<Portable<T>>,
            signature: key::signature::<Portable<T>>,
            sift: key::sift,
        });
        all
    }

    pub fn fastest() -> Self {
        Self::available()[0]
    }
}

impl<T: Lane> Default for Kernels<T> {
    fn default() -> Self {
        Self::fastest()
    }
}

/// The instruction set that zones are computed with on this processor: `AVX-512`, `AVX2`, `NEON`
/// or `portable`.
pub fn vector_kernel() -> &'static str {
    Kernels::<i16>::fastest().name
}

/// Defines a function that gives the kernels for a vector type, if all the features are detected.
#[cfg(target_arch = "x86_64")]
macro_rules! instruction_set {
    ($function:ident, $name:literal, $($feature:tt),+) => {
        fn $function<V: super::vector::Vector>() -> Option<Kernels<V::Lane>> {
            $(#[target_feature(enable = $feature)])+
            fn enabled<V: super::vector::Vector>() -> Kernels<V::Lane> {
                // Closures inherit the features of the function that defines them.
                Kernels {
                    name: $name,
                    constrain: |matrix, height, cut| kernel::constrain::<V>(matrix, height, cut),
                    advance: |from, plan, scratch, key| kernel::advance::<V>(from, plan, scratch, key),
                    advance_locally: |from, plan, own, out| local::advance::<V>(from, plan, own, out),
                    decode: |key, frame, matrix| key::decode::<V>(key, frame, matrix),
                    compare: |a, b| key::compare::<V>(a, b),
                    signature: |key, pivot| key::signature::<V>(key, pivot),
                    sift: |signatures, new| key::sift(signatures, new),
                }
            }
            let detected = $(std::arch::is_x86_feature_detected!($feature))&&+;
            // SAFETY: the features were just detected.
            detected.then(|| unsafe { enabled::<V>() })
        }
    };
}

#[cfg(target_arch = "x86_64")]
instruction_set!(
    avx512, "AVX-512", "avx2", "avx512f", "avx512bw", "avx512vl", "avx512dq"
);
#[cfg(target_arch = "x86_64")]
instruction_set!(avx2, "AVX2", "avx2");

fn narrow_kernels() -> Vec<Kernels<i16>> {
    #[cfg(target_arch = "x86_64")]
    let sets = [
        avx512::<super::x86::Avx<true>>(),
        avx2::<super::x86::Avx<false>>(),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let sets = [None];
    sets.into_iter().flatten().collect()
}

fn wide_kernels<T: Lane>() -> Vec<Kernels<T>> {
    #[cfg(target_arch = "x86_64")]
    let sets = [avx512::<Portable<T>>(), avx2::<Portable<T>>()];
    #[cfg(not(target_arch = "x86_64"))]
    let sets = [None];
    sets.into_iter().flatten().collect()
}

/// Asks for a cache line that is about to be read.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
