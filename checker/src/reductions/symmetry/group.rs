//! Families of interchangeable members, and what a shuffle of the members does to each atom.

use std::ops::Range;

use bitvec::prelude::bitvec;
use smallvec::SmallVec;

use super::terms::Atom;

/// A member of a family. Those of all families are numbered together.
pub(super) type Member = u32;

/// Members, such as processes with all that is theirs, that may be permuted at will.
pub(super) struct Family {
    pub members: Range<Member>,
    /// The atom by which each member was found.
    pub seeds: Vec<Atom>,
}

/// How an atom belongs to one member of a family, or to two as `a[i][j]` does.
#[derive(Clone, Copy)]
pub(super) struct Membership {
    pub family: u32,
    /// Where the atoms of its orbit start in [`Group::orbits`].
    orbit: u32,
    pub first: Member,
    /// The same as `first`, with a stride of 0, for an atom of one member.
    pub second: Member,
    stride: u32,
}

impl Membership {
    pub fn is_shared(&self) -> bool {
        self.stride != 0
    }
}

/// For each member, the place within its family that it moves to.
pub(super) type Shuffle = [u32];

pub(super) struct Group {
    pub families: Vec<Family>,
    /// The memberships of each atom, in the order of the families.
    memberships: Vec<SmallVec<[Membership; 1]>>,
    orbits: Vec<Atom>,
}

/// The two permutations of `size` places that generate all: an exchange, and a rotation.
pub(super) fn generators(size: u32) -> [Vec<u32>; 2] {
    let exchange = (0..size).map(|place| if place < 2 { 1 - place } else { place });
    let rotation = (0..size).map(|place| (place + 1) % size);
    [exchange.collect(), rotation.collect()]
}

const NONE: Atom = Atom::MAX;

/// Lays out the orbit of an atom that belongs to member 0 and, with a stride, to member 1. Fails
/// unless the atoms then follow their members under both generators.
fn orbit(atom: Atom, stride: u32, moves: &[(Vec<u32>, &[Atom])]) -> Option<Vec<Atom>> {
    let size = moves[0].0.len();
    let mut orbit = vec![NONE; size * stride.max(1) as usize];
    let mut waiting = vec![(0, u32::from(stride != 0), atom)];
    while let Some((first, second, atom)) = waiting.pop() {
        match std::mem::replace(&mut orbit[(first + stride * second) as usize], atom) {
            NONE => waiting.extend(moves.iter().map(|(places, atoms)| {
                let [first, second] = [first, second].map(|place| places[place as usize]);
                (first, second, atoms[atom as usize])
            })),
            known if known != atom => return None,
            _ => {}
        }
    }
    Some(orbit)
}

impl Group {
    pub fn new(atoms: usize) -> Self {
        Self {
            families: Vec::new(),
            memberships: vec![SmallVec::new(); atoms],
            orbits: Vec::new(),
        }
    }

    pub fn members(&self) -> usize {
        let last = self.families.last();
        last.map_or(0, |family| family.members.end as usize)
    }

    #[inline(always)]
    pub fn memberships(&self, atom: Atom) -> &[Membership] {
        &self.memberships[atom as usize]
    }

    /// The shuffle that moves nothing.
    pub fn identity(&self) -> Vec<u32> {
        let places = |family: &Family| 0..family.members.len() as u32;
        self.families.iter().flat_map(places).collect()
    }

    /// Adds a family, given what its two [`generators`] do to the atoms. Fails unless each atom
    /// that they move belongs to one member or to two. Otherwise [`Self::image`] is a
    /// homomorphism that agrees with them, so every shuffle gives a product of the two.
    pub fn add(&mut self, seeds: Vec<Atom>, [exchange, rotation]: [&[Atom]; 2]) -> bool {
        let size = seeds.len() as u32;
        let moves: Vec<_> = generators(size)
            .into_iter()
            .zip([exchange, rotation])
            .collect();
        let mut back = vec![0; rotation.len()];
        (0..)
            .zip(rotation)
            .for_each(|(from, &to)| back[to as usize] = from);
        let moved = |atom: Atom| exchange[atom as usize] != atom;
        let (mut placed, mut found) = (bitvec![0; rotation.len()], Vec::new());
        for stride in [0, size] {
            for atom in (0..rotation.len() as Atom).filter(|&atom| moved(atom)) {
                // What belongs to member 0 is member 1's after a rotation, and the reverse.
                let likely = moved(rotation[atom as usize])
                    && (stride == 0 || moved(back[atom as usize]))
                    && stride as usize * (size as usize - 1) <= rotation.len();
                if likely
                    && !placed[atom as usize]
                    && let Some(orbit) = orbit(atom, stride, &moves)
                {
                    for &atom in orbit.iter().filter(|&&atom| atom != NONE) {
                        if placed.replace(atom as usize, true) {
                            return false;
                        }
                    }
                    found.push((stride, orbit));
                }
            }
        }
        let fixed = |atom: Atom| !moved(atom) && rotation[atom as usize] == atom;
        if !(0..)
            .zip(placed)
            .all(|(atom, placed)| placed || fixed(atom))
        {
            return false;
        }
        let start = self.members() as Member;
        for (stride, orbit) in found {
            for (place, &atom) in (0..).zip(&orbit).filter(|(_, atom)| **atom != NONE) {
                let first = start + place % size;
                self.memberships[atom as usize].push(Membership {
                    family: self.families.len() as u32,
                    orbit: self.orbits.len() as u32,
                    first,
                    second: if stride == 0 {
                        first
                    } else {
                        start + place / size
                    },
                    stride,
                });
            }
            self.orbits.extend(orbit);
        }
        let members = start..start + size;
        self.families.push(Family { members, seeds });
        true
    }

    /// Where an atom goes when each family is shuffled in turn.
    #[inline(always)]
    pub fn image(&self, mut atom: Atom, shuffle: &Shuffle) -> Atom {
        let mut family = 0;
        while let Some(membership) = self
            .memberships(atom)
            .iter()
            .find(|membership| membership.family >= family)
        {
            let place = shuffle[membership.first as usize]
                + membership.stride * shuffle[membership.second as usize];
            atom = self.orbits[(membership.orbit + place) as usize];
            family = membership.family + 1;
        }
        atom
    }

    /// The shuffles that generate those of one family.
    pub fn generators(&self, family: &Family) -> [Vec<u32>; 2] {
        generators(family.members.len() as u32).map(|places| {
            let mut shuffle = self.identity();
            shuffle[family.members.start as usize..][..places.len()].copy_from_slice(&places);
            shuffle
        })
    }

    /// For each atom, one that stands for all those that shuffles can take it to.
    pub fn leaders(&self) -> Vec<Atom> {
        let mut sets = crate::support::graph::UnionFind::new(self.memberships.len());
        for (atom, memberships) in (0..).zip(&self.memberships) {
            for membership in memberships {
                sets.union(atom, self.orbits[membership.orbit as usize + 1]);
            }
        }
        sets.leaders()
    }
}
