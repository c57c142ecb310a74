//! Replaces a symbolic state by the one with the members of each family sorted.
//!
//! Members are sorted by a digest of their locations and variables, and then by the age of their
//! clocks. No renaming changes either, so states that differ by a renaming mostly end up the same.

mod twins;

use smallvec::SmallVec;

use super::colours::mix;
use super::group::{Member, Shuffle};
use super::terms::Atom;
use super::{Quotient, Symmetry};
use crate::symbolic::abstraction::Abstraction;
use crate::symbolic::successor::{DiscreteState, Zones};
use crate::zone::{Block, ClockIndex, Lane};
use twins::Twins;

/// How often digests pass between members that refer to each other.
const LINK_ROUNDS: usize = 2;
/// Entries of a key count up to this much, so that their sums cannot overflow.
const LARGEST_ENTRY: i64 = 1 << 32;

/// The members that a variable and its value belong to.
type Owners = SmallVec<[Member; 4]>;

/// The clocks of the rows of a key, or of its columns.
#[derive(Default)]
struct Side {
    clocks: Vec<ClockIndex>,
    /// Each clock after a renaming, with its place before it; in ascending order.
    renamed: Vec<(ClockIndex, u32)>,
}

impl Side {
    /// Renames the clocks, and gives whether any changes its place.
    fn rename(&mut self, clock: impl Fn(ClockIndex) -> ClockIndex) -> bool {
        self.renamed.clear();
        self.renamed
            .extend(self.clocks.iter().map(|&it| clock(it)).zip(0..));
        let moves = !self.renamed.is_sorted();
        self.renamed.sort_unstable();
        moves
    }
}

/// Makes symbolic states canonical. Each worker has its own.
pub(crate) struct Canonicaliser<'s, T> {
    abstraction: &'s Abstraction<'s>,
    quotient: &'s Quotient,
    /// Whether what follows describes the step that is being taken.
    prepared: bool,
    digests: Vec<u64>,
    earlier: Vec<u64>,
    links: Vec<(u64, Owners)>,
    /// The members in the order of their families and digests, and then also of their ages.
    by_digest: Vec<Member>,
    by_age: Vec<Member>,
    /// The parts of `by_digest` that have one digest.
    ties: Vec<std::ops::Range<usize>>,
    ages: Vec<i64>,
    sums: Vec<i64>,
    rows: Side,
    columns: Side,
    has_clocks: bool,
    /// The order that the next three stand for; or empty.
    applied: Vec<Member>,
    shuffle: Vec<u32>,
    state: Vec<u64>,
    moves_entries: bool,
    entries: Vec<T>,
    twins: Twins<T>,
}

impl<'s, T: Lane> Canonicaliser<'s, T> {
    pub fn new(abstraction: &'s Abstraction<'s>, quotient: &'s Quotient) -> Self {
        let group = &quotient.symmetry.group;
        Self {
            abstraction,
            quotient,
            prepared: false,
            digests: vec![0; group.members()],
            earlier: Vec::new(),
            links: Vec::new(),
            by_digest: Vec::new(),
            by_age: Vec::new(),
            ties: Vec::new(),
            ages: vec![0; group.members()],
            sums: Vec::new(),
            rows: Side::default(),
            columns: Side::default(),
            has_clocks: false,
            applied: Vec::new(),
            shuffle: group.identity(),
            state: Vec::new(),
            moves_entries: false,
            entries: Vec::new(),
            twins: Twins::new(quotient),
        }
    }

    /// Sorts the target of the current step, with a key that the zones' plan gave. Changes the
    /// key in place, and gives the packed state. Call [`Self::begin`] first for each step.
    pub fn canonicalise(
        &mut self,
        discrete: &DiscreteState<'_>,
        zones: &Zones<'_, T>,
        key: &mut [Block<T>],
    ) -> &[u64] {
        if !std::mem::replace(&mut self.prepared, true) {
            self.has_clocks = false;
            self.applied.clear();
            self.digest(&discrete.machine.memory);
            self.order_by_digest();
        }
        self.by_age.clone_from(&self.by_digest);
        if !self.ties.is_empty() {
            self.read_clocks(zones);
            self.measure_ages(key.as_flattened());
            for tie in &self.ties {
                self.by_age[tie.clone()].sort_by_key(|&member| self.ages[member as usize]);
            }
        }
        if self.applied != self.by_age {
            self.applied.clone_from(&self.by_age);
            self.shuffle_state(discrete, zones);
        }
        self.permute(key.as_flattened_mut());
        &self.state
    }

    /// The shuffle that the last sorting applied.
    pub(super) fn shuffle(&self) -> &Shuffle {
        &self.shuffle
    }

    /// As [`Self::canonicalise`], with any renaming.
    pub(super) fn rename(
        &mut self,
        image: impl Fn(Atom) -> Atom + Copy,
        discrete: &DiscreteState<'_>,
        zones: &Zones<'_, T>,
        key: &mut [Block<T>],
    ) -> Option<&[u64]> {
        (self.prepared, self.has_clocks) = (false, false);
        self.plan(image, discrete, &discrete.step.target, zones)?;
        self.permute(key.as_flattened_mut());
        Some(&self.state)
    }

    fn digest(&mut self, memory: &[i32]) {
        let Symmetry { description, group } = &*self.quotient.symmetry;
        let leader = |atom: Atom| u64::from(self.quotient.leaders[atom as usize]);
        self.digests.fill(0);
        self.links.clear();
        let mut add = |digest: u64, atoms: &[Atom]| {
            let mut owners = Owners::new();
            for membership in atoms.iter().flat_map(|&atom| group.memberships(atom)) {
                owners.push(membership.first);
                if membership.is_shared() {
                    owners.push(membership.second);
                }
            }
            spread(&mut self.digests, digest, &owners);
            if owners.iter().any(|&owner| owner != owners[0]) {
                self.links.push((digest, owners));
            }
        };
        let items = self.quotient.items.iter();
        for item in items.filter(|item| !item.is_dead(self.abstraction.system, memory)) {
            let value = memory[item.cell];
            match item
                .values
                .as_ref()
                .and_then(|it| description.value(it, value))
            {
                Some(name) => add(mix(leader(item.atom), leader(name)), &[item.atom, name]),
                None => add(mix(leader(item.atom), value as u64), &[item.atom]),
            }
        }
        for diagonal in &self.abstraction.diagonals {
            if diagonal.is_active(self.abstraction.system, memory)
                && let [Some(x), Some(y)] =
                    [diagonal.x, diagonal.y].map(|it| description.layout.clock_atom(it))
            {
                // Seen from either clock, since a renaming may exchange them.
                let class = memory[diagonal.cell] as u64;
                let opposite = diagonal.thresholds.len() as u64 - class;
                add(mix(mix(leader(x), leader(y)), class), &[x, y]);
                add(mix(mix(leader(y), leader(x)), opposite), &[y, x]);
            }
        }
        for _ in 0..if self.links.is_empty() {
            0
        } else {
            LINK_ROUNDS
        } {
            self.earlier.clone_from(&self.digests);
            for (digest, owners) in &self.links {
                let ends = owners.iter().map(|&owner| self.earlier[owner as usize]);
                spread(&mut self.digests, ends.fold(*digest, mix), owners);
            }
        }
    }

    fn order_by_digest(&mut self) {
        let digest = |&member: &Member| self.digests[member as usize];
        self.by_digest.clear();
        self.ties.clear();
        for family in self.quotient.families() {
            let mut start = self.by_digest.len();
            self.by_digest.extend(family.members.clone());
            self.by_digest[start..].sort_by_key(digest);
            for tie in self.by_digest[start..].chunk_by(|a, b| digest(a) == digest(b)) {
                self.ties
                    .extend((tie.len() > 1).then_some(start..start + tie.len()));
                start += tie.len();
            }
        }
    }

    fn read_clocks(&mut self, zones: &Zones<'_, T>) {
        if !std::mem::replace(&mut self.has_clocks, true) {
            zones.target_clocks(&mut self.rows.clocks, &mut self.columns.clocks);
        }
    }

    /// The older a clock is, the higher are the bounds in its row and the lower those in its
    /// column.
    fn measure_ages(&mut self, key: &[T]) {
        let Symmetry { description, group } = &*self.quotient.symmetry;
        let (rows, columns) = (&self.rows.clocks, &self.columns.clocks);
        self.ages.fill(0);
        self.sums.clear();
        self.sums.resize(rows.len(), 0);
        let mut credit = |clock: ClockIndex, age: i64| {
            let Some(atom) = description.layout.clock_atom(clock) else {
                return;
            };
            // The clocks of one member count unequally, or two could cancel out.
            let weight = 1 + (mix(self.quotient.leaders[atom as usize].into(), 0) >> 56) as i64;
            for membership in group.memberships(atom) {
                let sum = &mut self.ages[membership.first as usize];
                *sum = sum.wrapping_add(age.wrapping_mul(weight));
            }
        };
        for (column, &clock) in key.chunks_exact(rows.len()).zip(columns) {
            let mut total = 0;
            for (sum, &entry) in self.sums.iter_mut().zip(column) {
                let entry = entry.into().clamp(-LARGEST_ENTRY, LARGEST_ENTRY);
                (*sum, total) = (*sum + entry, total + entry);
            }
            credit(clock, -total);
        }
        for (&clock, &sum) in rows.iter().zip(&self.sums) {
            credit(clock, sum);
        }
    }

    /// Moves each member to its place in `by_age`, if that can be done.
    fn shuffle_state(&mut self, discrete: &DiscreteState<'_>, zones: &Zones<'_, T>) {
        let (quotient, mut members) = (self.quotient, self.by_age.iter());
        let mut shuffle = std::mem::take(&mut self.shuffle);
        for family in quotient.families() {
            for (place, &member) in (0..family.members.len() as u32).zip(&mut members) {
                shuffle[member as usize] = place;
            }
        }
        let group = &quotient.symmetry.group;
        let moves = !self.by_age.is_sorted();
        if !moves
            || self
                .plan(
                    |atom| group.image(atom, &shuffle),
                    discrete,
                    &discrete.step.target,
                    zones,
                )
                .is_none()
        {
            self.state.clone_from(&discrete.step.target);
            self.moves_entries = false;
            if moves {
                shuffle = group.identity();
            }
        }
        self.shuffle = shuffle;
    }

    /// Renames the packed form of the current memory, and prepares to do the same to keys.
    #[inline]
    fn plan(
        &mut self,
        image: impl Fn(Atom) -> Atom + Copy,
        discrete: &DiscreteState<'_>,
        state: &[u64],
        zones: &Zones<'_, T>,
    ) -> Option<()> {
        let (memory, layout) = (
            &discrete.machine.memory,
            self.quotient.symmetry.description.layout,
        );
        state.clone_into(&mut self.state);
        self.quotient
            .rename(self.abstraction, image, memory, &mut self.state)?;
        self.read_clocks(zones);
        let clock = |clock| layout.renamed_clock(clock, image);
        self.moves_entries = self.rows.rename(clock) | self.columns.rename(clock);
        Some(())
    }

    fn permute(&mut self, key: &mut [T]) {
        if !self.moves_entries {
            return;
        }
        let (rows, columns) = (&self.rows.renamed, &self.columns.renamed);
        self.entries.clear();
        self.entries.extend(&key[..rows.len() * columns.len()]);
        for (column, &(_, from)) in key.chunks_exact_mut(rows.len()).zip(columns) {
            let source = &self.entries[from as usize * rows.len()..][..rows.len()];
            for (entry, &(_, from)) in column.iter_mut().zip(rows) {
                *entry = source[from as usize];
            }
        }
    }
}

/// Adds a digest to those of its owners, in a way that tells them apart.
#[inline(always)]
fn spread(digests: &mut [u64], digest: u64, owners: &[Member]) {
    let mut share = digest;
    for &owner in owners {
        // Whether a member refers to itself shows in no other way.
        share = mix(share, u64::from(owner == owners[0]));
        digests[owner as usize] = digests[owner as usize].wrapping_add(share);
    }
}
