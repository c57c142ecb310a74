//! Members that are alike in the state that is being explored. Only one of them needs to move.
//!
//! Say that exchanging a member with the one before it leaves a symbolic state as it is. A step
//! that moves the member and not the one before is then the renaming of a step with lower members,
//! and the two lead to renamings of one state. So the first is left out.

use super::Canonicaliser;
use crate::reductions::symmetry::group::{Member, generators};
use crate::symbolic::successor::{DiscreteState, Zones};
use crate::zone::{Block, Lane, trimmed};

/// Finding twins costs about as much as two successors.
const LEAST_FAMILY: usize = 4;
const LEAST_RUN: usize = 3;

#[derive(Default)]
pub(super) struct Twins<T> {
    /// The member that each process belongs to; or empty if twins are not sought.
    members: Vec<Option<Member>>,
    /// For each member, the zones in which it is a twin of the one before, one to a bit.
    zones: Vec<u64>,
    any: bool,
    key: Vec<T>,
}

impl<T: Lane> Twins<T> {
    pub fn new(quotient: &crate::reductions::symmetry::Quotient) -> Self {
        let (group, layout) = (
            &quotient.symmetry.group,
            quotient.symmetry.description.layout,
        );
        let member = |process| match group.memberships(process) {
            [] => Some(None),
            [membership] if !membership.is_shared() => Some(Some(membership.first)),
            _ => None,
        };
        let members: Option<Vec<_>> = layout.processes().map(member).collect();
        let worthwhile = quotient
            .families()
            .any(|it| it.members.len() >= LEAST_FAMILY);
        Self {
            members: members.filter(|_| worthwhile).unwrap_or_default(),
            zones: vec![0; group.members()],
            ..Self::default()
        }
    }
}

impl<T: Lane> Canonicaliser<'_, T> {
    /// Finds the twins in the current discrete state, for each of at most 64 of its zones.
    pub fn enter<'k>(
        &mut self,
        discrete: &DiscreteState<'_>,
        zones: &Zones<'_, T>,
        keys: impl Iterator<Item = &'k [Block<T>]>,
    ) {
        if self.twins.members.is_empty() {
            return;
        }
        self.twins.any = false;
        self.twins.zones.fill(0);
        self.digest(&discrete.machine.memory);
        zones.source_clocks(&mut self.rows.clocks, &mut self.columns.clocks);
        (self.has_clocks, self.prepared) = (true, false);
        if !self
            .digests
            .windows(LEAST_RUN)
            .any(|run| run[0] == run[LEAST_RUN - 1])
        {
            return;
        }
        let (quotient, mut shuffle) = (self.quotient, self.quotient.symmetry.group.identity());
        for (zone, key) in (0..u64::BITS).zip(keys) {
            let key = trimmed(key).as_flattened();
            self.measure_ages(key);
            for family in quotient.families() {
                let (mut start, end) = (family.members.start as usize, family.members.end as usize);
                while start < end {
                    let looks = |member: usize| (self.digests[member], self.ages[member]);
                    let run = start
                        ..(start..end)
                            .find(|&it| looks(it) != looks(start))
                            .unwrap_or(end);
                    start = run.end;
                    if run.len() >= LEAST_RUN
                        && self.are_twins(&run, &mut shuffle, discrete, zones, key)
                    {
                        self.twins.any = true;
                        for zones in &mut self.twins.zones[run.start + 1..run.end] {
                            *zones |= 1 << zone;
                        }
                    }
                }
            }
        }
    }

    /// Whether every permutation of some members leaves the source as it is. Leaves the shuffle as
    /// it found it, which moves nothing.
    fn are_twins(
        &mut self,
        run: &std::ops::Range<usize>,
        shuffle: &mut [u32],
        discrete: &DiscreteState<'_>,
        zones: &Zones<'_, T>,
        key: &[T],
    ) -> bool {
        let (group, first) = (&self.quotient.symmetry.group, shuffle[run.start]);
        let mut renamed = std::mem::take(&mut self.twins.key);
        let alike = generators(run.len() as u32).iter().all(|places| {
            for (to, place) in shuffle[run.clone()].iter_mut().zip(places) {
                *to = first + place;
            }
            let image = |atom| group.image(atom, shuffle);
            self.plan(image, discrete, &discrete.source, zones)
                .is_some()
                && self.state == discrete.source
                && {
                    key.clone_into(&mut renamed);
                    self.permute(&mut renamed);
                    renamed == key
                }
        });
        shuffle[run.clone()]
            .iter_mut()
            .zip(first..)
            .for_each(|(to, place)| *to = place);
        self.twins.key = renamed;
        alike
    }

    /// Starts on the current step. Gives the zones, one to a bit, for which it can be left out.
    #[inline]
    pub fn begin(&mut self, discrete: &DiscreteState<'_>) -> u64 {
        self.prepared = false;
        if !self.twins.any {
            return 0;
        }
        let edges = discrete.step.edges.iter();
        let processes = edges.map(|&edge| discrete.system.edges[edge].process);
        let movers = processes.filter_map(|process| self.twins.members[process.index()]);
        let needless = |member: Member| match self.twins.zones[member as usize] {
            0 => 0,
            _ if movers.clone().any(|other| other + 1 == member) => 0,
            zones => zones,
        };
        movers
            .clone()
            .map(needless)
            .fold(0, |all, zones| all | zones)
    }
}
