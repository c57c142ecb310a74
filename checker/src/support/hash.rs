//! A fast hash of packed states, which is the same in every run.

/// Both halves of a full product, folded together.
#[inline(always)]
pub(crate) fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub(crate) fn hash_words(words: &[u64]) -> u64 {
    let hash = words.iter().fold(0x243f_6a88_85a3_08d3, |hash, &word| {
        fold(hash ^ word, 0x9e37_79b9_7f4a_7c15)
    });
    fold(hash, 0xd6e8_feb8_6659_fd93)
}
