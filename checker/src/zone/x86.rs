//! Sixteen 16-bit bounds in one x86 register.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::vector::{Block, LANES, Vector};

/// Uses AVX2, and with `MASKS` also AVX-512's mask registers and word permutes.
///
/// Most zones have under 16 rows, and wider registers would only hold padding.
///
/// This type is named only by the kernels that `dispatch` hands out after detecting those
/// instructions, which is what every `unsafe` block below relies on.
#[derive(Clone, Copy)]
pub(super) struct Avx<const MASKS: bool>(__m256i);

#[derive(Clone, Copy)]
pub(super) struct Selector {
    /// With masks, the source of each word. Without, the source of each byte within its half.
    sources: __m256i,
    mask: u16,
    /// The words that are replaced, and those of them that come from the upper half.
    chosen: __m256i,
    upper: __m256i,
}

macro_rules! lanewise {
    ($($name:ident = $intrinsic:ident,)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            // SAFETY: AVX2 was detected; see the type.
            Self(unsafe { $intrinsic(self.0, other.0) })
        }
    )*};
}

impl<const MASKS: bool> Vector for Avx<MASKS> {
    type Lane = i16;
    type Selector = Selector;

    lanewise! {
        min = _mm256_min_epi16,
        max = _mm256_max_epi16,
        plus = _mm256_adds_epi16,
        and = _mm256_and_si256,
    }

    #[inline(always)]
    fn load(block: &Block<i16>) -> Self {
        Self(bytemuck::cast(*block))
    }

    #[inline(always)]
    fn store(self, block: &mut Block<i16>) {
        *block = bytemuck::cast(self.0);
    }

    #[inline(always)]
    fn splat(value: i16) -> Self {
        // SAFETY: AVX2 was detected; see the type.
        Self(unsafe { _mm256_set1_epi16(value) })
    }

    #[inline(always)]
    fn add_bound(self, bound: i16) -> Self {
        let (bound, even) = (Self::splat(bound), Self::splat(!1));
        // SAFETY: AVX2 was detected; see the type.
        let strictness = Self(unsafe { _mm256_or_si256(bound.0, even.0) });
        self.and(strictness).plus(bound.and(even))
    }

    #[inline(always)]
    fn greater(self, other: Self) -> u16 {
        // SAFETY: the instructions that `MASKS` selects were detected; see the type.
        unsafe {
            if MASKS {
                return _mm256_cmpgt_epi16_mask(self.0, other.0);
            }
            let words = _mm256_cmpgt_epi16(self.0, other.0);
            let upper = _mm256_extracti128_si256::<1>(words);
            _mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(words), upper)) as u16
        }
    }

    #[inline(always)]
    fn release(self, limit: Self) -> Self {
        let infinity = Self::splat(i16::MAX).0;
        // SAFETY: AVX2 was detected; see the type.
        Self(unsafe { _mm256_blendv_epi8(infinity, self.0, _mm256_cmpgt_epi16(limit.0, self.0)) })
    }

    #[inline(always)]
    fn selector(sources: &[u16; LANES], block: usize) -> Option<Selector> {
        let sources: __m256i = bytemuck::cast(*sources);
        let splat = |value: i16| Self::splat(value).0;
        // SAFETY: the instructions that `MASKS` selects were detected; see the type.
        unsafe {
            let blocks = _mm256_srli_epi16::<4>(sources);
            let chosen = _mm256_cmpeq_epi16(blocks, splat(block as i16));
            if MASKS {
                let mask = _mm256_cmpeq_epi16_mask(blocks, splat(block as i16));
                let upper = chosen;
                return (mask != 0).then_some(Selector {
                    sources,
                    mask,
                    chosen,
                    upper,
                });
            }
            // Word `w` of a half is its bytes `2w` and `2w + 1`.
            let words = _mm256_and_si256(sources, splat(7));
            let bytes = _mm256_add_epi16(_mm256_mullo_epi16(words, splat(0x0202)), splat(0x0100));
            let upper = _mm256_cmpeq_epi16(_mm256_and_si256(sources, splat(8)), splat(8));
            let selector = Selector {
                sources: bytes,
                mask: 0,
                chosen,
                upper,
            };
            (_mm256_movemask_epi8(chosen) != 0).then_some(selector)
        }
    }

    #[inline(always)]
    fn pick(self, from: Self, selector: Selector) -> Self {
        let Selector {
            sources,
            mask,
            chosen,
            upper,
        } = selector;
        // SAFETY: the instructions that `MASKS` selects were detected; see the type.
        unsafe {
            if MASKS {
                return Self(_mm256_mask_permutexvar_epi16(self.0, mask, sources, from.0));
            }
            let low = _mm256_shuffle_epi8(_mm256_permute4x64_epi64::<0x44>(from.0), sources);
            let high = _mm256_shuffle_epi8(_mm256_permute4x64_epi64::<0xEE>(from.0), sources);
            Self(_mm256_blendv_epi8(
                self.0,
                _mm256_blendv_epi8(low, high, upper),
                chosen,
            ))
        }
    }
}
