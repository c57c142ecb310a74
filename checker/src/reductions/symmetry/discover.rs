//! Guesses families from colours, and keeps those whose generators prove to be automorphisms.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::colours::{ColourRefinement, by_colour, mix};
use super::describe::Description;
use super::group::{Group, generators};
use super::terms::{Atom, Terms};

/// Each guess takes a few passes over the whole network.
const MAX_FAMILIES: usize = 16;
const MAX_FAILURES: usize = 4;

/// The group, and the colours that it was guessed from.
pub(super) fn discover(description: &Description) -> (Group, Vec<u64>) {
    let terms = &description.terms;
    let mut painter = ColourRefinement::new(terms, description.root);
    let mut colours = description.layout.colours(terms.atoms);
    painter.refine(&mut colours);
    let mut finder = Finder {
        terms,
        painter,
        colours,
        group: Group::new(terms.atoms),
    };
    let mut guesses = finder.classes(description.layout.processes(), &finder.colours);
    // Values that are stored can be symmetric without any process being so.
    let mut values: Vec<_> = description.stored_sorts();
    values.retain(|sort| sort.len() > 1);
    for sort in values {
        guesses.extend(finder.classes(sort, &finder.colours));
    }
    let (mut guesses, mut failures) = (VecDeque::from(guesses), 0);
    while let Some(seeds) = guesses.pop_front()
        && finder.group.families.len() < MAX_FAMILIES
        && failures < MAX_FAILURES
    {
        let is_new = |&seed: &Atom| finder.group.memberships(seed).is_empty();
        if seeds.iter().all(is_new) && !finder.prove(&seeds) {
            failures += 1;
            guesses.extend(finder.split(&seeds));
        }
    }
    (finder.group, finder.colours)
}

struct Finder<'t> {
    terms: &'t Terms,
    painter: ColourRefinement<'t>,
    colours: Vec<u64>,
    group: Group,
}

impl Finder<'_> {
    /// The sets of two or more of these atoms that have one colour, the largest first.
    fn classes(&self, atoms: impl Iterator<Item = Atom>, colours: &[u64]) -> Vec<Vec<Atom>> {
        let mut atoms: Vec<_> = atoms.collect();
        atoms.sort_by_key(|&atom| colours[atom as usize]);
        let classes = atoms.chunk_by(|&a, &b| colours[a as usize] == colours[b as usize]);
        let mut classes: Vec<_> = classes.filter(|it| it.len() > 1).map(Vec::from).collect();
        classes.sort_by_key(|class| (Reverse(class.len()), class[0]));
        classes
    }

    /// The colours, with each seed marked by a label.
    fn labelled(&self, seeds: &[Atom], labels: impl IntoIterator<Item = u32>) -> Vec<u64> {
        let mut colours = self.colours.clone();
        for (&seed, label) in seeds.iter().zip(labels) {
            colours[seed as usize] = mix(colours[seed as usize], label.into());
        }
        colours
    }

    /// Adds the family of these seeds, if they have one.
    ///
    /// Labels spread from the seeds to all that belongs to them. With the labels permuted, each
    /// atom takes the colour that its image had.
    fn prove(&mut self, seeds: &[Atom]) -> bool {
        let mut colours = self.labelled(seeds, 0..);
        let rounds = self.painter.refine(&mut colours);
        let images = by_colour(&colours);
        let mut proved: Vec<Vec<Atom>> = Vec::new();
        // With two seeds, the two generators are one.
        for labels in generators(seeds.len() as u32)
            .into_iter()
            .take(seeds.len() - 1)
        {
            let mut colours = self.labelled(seeds, labels);
            (0..rounds).for_each(|_| self.painter.round(&mut colours));
            let mut permutation = vec![0; colours.len()];
            for ((colour, atom), &(wanted, image)) in by_colour(&colours).into_iter().zip(&images) {
                if colour != wanted {
                    return false;
                }
                permutation[atom as usize] = image;
            }
            if !self.terms.is_invariant(&self.painter.below, &permutation) {
                return false;
            }
            proved.push(permutation);
        }
        self.group
            .add(seeds.to_vec(), [&proved[0], &proved[proved.len() - 1]])
    }

    /// Seeds that look alike may be several families, such as the clients of two like servers.
    /// Gives the first seed with its nearest kin, and the rest.
    fn split(&mut self, seeds: &[Atom]) -> Vec<Vec<Atom>> {
        let mut colours = self.labelled(&seeds[..1], [0]);
        self.painter.refine(&mut colours);
        let colour = |seed: Atom| colours[seed as usize];
        let mut sorted = seeds[1..].to_vec();
        sorted.sort_by_key(|&seed| colour(seed));
        let classes: Vec<_> = sorted.chunk_by(|&a, &b| colour(a) == colour(b)).collect();
        let [a, b] = classes[..] else {
            return Vec::new();
        };
        let (kin, rest) = if (a.len(), a[0]) < (b.len(), b[0]) {
            (a, b)
        } else {
            (b, a)
        };
        let mut guesses = vec![[&seeds[..1], kin].concat(), rest.to_vec()];
        guesses.retain(|seeds| seeds.len() > 1);
        guesses
    }
}
