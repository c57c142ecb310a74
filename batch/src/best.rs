//! Choosing among guesses.

/// The candidate with the highest score, unless another ties with it.
pub fn sole_best<T>(mut scored: Vec<(usize, T)>) -> Option<T> {
    scored.sort_unstable_by_key(|&(score, _)| score);
    let (best, candidate) = scored.pop()?;
    (scored.last().is_none_or(|&(next, _)| next < best)).then_some(candidate)
}
