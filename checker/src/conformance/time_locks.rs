//! Finds whether an implementation can stop time: it cannot wait, and no steps of its own lead to where it can.
//!
//! The search from a zone takes no time. It keeps a copy of the clocks as they were at its start, which tells
//! for which of the zone's valuations a way out has been found.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::estimate::{Member, lift, outer, reduced};
use crate::limits::Limits;
use crate::symbolic::passed_waiting::{Ended, Search, Visit, Waiting, explore};
use crate::symbolic::product::{Automaton, StateId, Stop};
use crate::zone::{ClockIndex, Constraint, Dbm};

/// The most zones that are tried for a way out of one.
const BUDGET: usize = 100_000;

/// The states in which an implementation cannot wait, though its environment can.
pub(super) struct Hurries {
    /// The number of clocks before the implementation's, and up to its last.
    offset: usize,
    inner: usize,
    members: Vec<Member>,
}

impl Hurries {
    pub fn new(offset: usize, inner: usize) -> Self {
        Self {
            offset,
            inner,
            members: Vec::new(),
        }
    }

    /// Notes what a zone says of the implementation's clocks.
    pub fn add(&mut self, state: StateId, zone: &Dbm) {
        let mut clocks = zone.identity();
        clocks.truncate(self.inner + 1);
        clocks[..=self.offset].fill((ClockIndex::ZERO, 0));
        self.members.push(Member::new(state, zone.mapped(&clocks)));
    }

    /// Whether some valuation has no way out, or none within the budget.
    pub fn may_lock(
        &mut self,
        automaton: &mut Automaton<'_>,
        limits: &Limits,
    ) -> Result<bool, Stop> {
        let mut search = WayOut {
            automaton,
            inner: self.inner,
            cleared: HashMap::new(),
            trapped: Vec::new(),
        };
        // A member mostly leads to one that was met later, so in this order the searches are short.
        for member in reduced(self.members.drain(..)).into_iter().rev() {
            let mut clocks = member.zone.identity();
            clocks.extend_from_within(self.offset + 1..);
            let start = member.with(member.zone.mapped(&clocks));
            search.trapped = vec![outer(&start.zone, self.inner)];
            if let Ended::Exhausted(_) =
                explore(&mut search, VecDeque::from([(start, ())]), limits)?
            {
                return Ok(true);
            }
            let cleared = search.cleared.entry(member.state).or_default();
            cleared.push(member.zone.constraints().collect());
        }
        Ok(false)
    }
}

/// The search along internal steps and outputs.
struct WayOut<'a, 's> {
    automaton: &'a mut Automaton<'s>,
    inner: usize,
    /// The zones from which every valuation is known to have a way out.
    cleared: HashMap<StateId, Vec<Vec<Constraint>>>,
    /// The first valuations for which none has been found yet.
    trapped: Vec<Dbm>,
}

impl Search for WayOut<'_, '_> {
    type Node = Member;
    type Path = ();
    type Found = ();
    type Error = Stop;

    fn expand(
        &mut self,
        Visit { node, number, .. }: Visit<'_, Self>,
        waiting: &mut Waiting<Self>,
    ) -> Result<Option<()>, Stop> {
        let mode = self.automaton.mode(node.state)?;
        let (delayable, cleared) = (mode.delayable(), self.cleared.get(&node.state));
        let exits = delayable.iter().chain(cleared.into_iter().flatten().rev());
        for part in exits.filter_map(|it| node.zone.within(it)) {
            let freed = lift(&outer(&part, self.inner), 0);
            let left = self.trapped.drain(..).flat_map(|it| it.outside([&freed]));
            self.trapped = left.collect();
            if self.trapped.is_empty() {
                return Ok(Some(()));
            }
        }
        for step in mode.steps.iter().filter(|it| !it.is_inward()) {
            if number < BUDGET
                && let (Some(zone), Ok(state)) = (node.zone.within(&step.guard), step.target())
            {
                waiting.push_front((Member::new(state, step.apply(zone)), ()));
            }
        }
        Ok(None)
    }
}
