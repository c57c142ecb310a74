//! Colour refinement: tells atoms apart by the parts that they play in a term.
//!
//! Atoms of different colours cannot be exchanged. Those of one colour often can, but that is only
//! a guess.

use super::terms::{Atom, Term, Terms};
use crate::limits::poll;

/// Differences travel along a chain of processes by one link a round, and a chain has no symmetry
/// to find anyway.
const MAX_ROUNDS: u32 = 8;

#[inline(always)]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15) * u128::from(b ^ 0xD1B5_4A32_D192_ED03);
    product as u64 ^ (product >> 64) as u64
}

/// The atoms, by colour and then by number.
pub(super) fn by_colour(colours: &[u64]) -> Vec<(u64, Atom)> {
    let mut sorted: Vec<_> = colours.iter().copied().zip(0..).collect();
    sorted.sort_unstable();
    sorted
}

pub(super) struct ColourRefinement<'t> {
    terms: &'t Terms,
    /// The root, and all [below](Terms::below) it.
    pub below: Vec<Term>,
    heads: Vec<u64>,
    /// For each term, a digest of what it holds, and one of where it occurs.
    content: Vec<u64>,
    context: Vec<u64>,
}

impl<'t> ColourRefinement<'t> {
    pub fn new(terms: &'t Terms, root: Term) -> Self {
        let below = terms.below(root);
        Self {
            terms,
            heads: below.iter().map(|&term| terms.head_hash(term)).collect(),
            below,
            content: vec![0; terms.len()],
            context: vec![0; terms.len()],
        }
    }

    /// Refines colours until no more atoms come apart. Gives the number of rounds that took.
    pub fn refine(&mut self, colours: &mut [u64]) -> u32 {
        let count = |colours: &[u64]| {
            let mut sorted = colours.to_vec();
            sorted.sort_unstable();
            sorted.dedup();
            sorted.len()
        };
        let mut classes = count(colours);
        for round in 1..MAX_ROUNDS {
            self.round(colours);
            if std::mem::replace(&mut classes, count(colours)) == classes {
                return round;
            }
        }
        self.round(colours);
        MAX_ROUNDS
    }

    pub fn round(&mut self, colours: &mut [u64]) {
        poll();
        let terms = self.terms;
        self.content[..colours.len()].copy_from_slice(colours);
        for (&term, &head) in self.below.iter().zip(&self.heads) {
            let children = terms.children(term).iter();
            let children = children.map(|&child| self.content[child as usize]);
            self.content[term as usize] = match terms.head(term).is_ordered() {
                true => children.fold(head, mix),
                false => children.fold(head, |sum, child| sum.wrapping_add(mix(head, child))),
            };
        }
        self.context.fill(0);
        for &term in self.below.iter().rev() {
            let whole = mix(self.context[term as usize], self.content[term as usize]);
            let stride = u64::from(terms.head(term).is_ordered());
            for (place, &child) in (0..).zip(terms.children(term)) {
                let context = &mut self.context[child as usize];
                *context = context.wrapping_add(mix(whole, place * stride));
            }
        }
        for (colour, &context) in colours.iter_mut().zip(&self.context) {
            *colour = mix(*colour, context);
        }
    }
}
