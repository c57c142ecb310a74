//! Finds the stubborn processes of a symbolic state.
//!
//! A set starts from one process that stops time, and takes in every process that could interfere
//! with a member before time passes. What a process could do by then is told from its graph alone:
//! it can follow every edge but those that need a clock to grow.

use super::conflicts::{Conflicts, ListId, Resource, Use};
use super::keys::Keys;
use super::{Account, BURST, PartialOrder};
use crate::network::{ProcessId, Urgency};
use crate::support::index::Id;
use crate::symbolic::compile::{EdgeInstance, InstanceId, LocationIndex, Operand, Role};
use crate::symbolic::successor::{DiscreteState, SymbolicState, Zones};
use crate::zone::{Bound, ClockIndex, Constraint, Lane};

/// A set is sought from at most this many of the processes that stop time.
const MOST_SEEDS: usize = 8;
/// The credit for a state that need not be explored.
const GAIN: i64 = 8;
/// So many looks at an edge cost one unit of credit.
const LOOKS_PER_UNIT: usize = 8;

/// A set of numbers that is emptied at no cost.
#[derive(Default)]
struct Marks {
    stamps: Vec<u64>,
    stamp: u64,
}

impl Marks {
    /// Empties the set, and makes room for the numbers below `end`.
    fn clear(&mut self, end: usize) {
        self.stamps.resize(end, 0);
        self.stamp += 1;
    }

    fn contains(&self, number: usize) -> bool {
        self.stamps[number] == self.stamp
    }

    /// Gives whether the number is new.
    fn insert(&mut self, number: usize) -> bool {
        std::mem::replace(&mut self.stamps[number], self.stamp) != self.stamp
    }
}

/// One worker's working space.
#[derive(Default)]
pub(crate) struct Stubborn {
    /// The stubborn processes, once they have been [found](Self::find).
    pub processes: Vec<ProcessId>,
    /// The processes that stop time; or the committed ones, if there are any.
    stoppers: Vec<ProcessId>,
    /// How many of them are not stubborn.
    left_out: usize,
    /// The ceilings of the state's invariant, and perhaps its other constraints.
    invariant: Vec<Constraint>,
    /// The set that is being tried, as a list and as marks, and the lists that it has taken in.
    members: Vec<ProcessId>,
    is_member: Marks,
    is_taken: Marks,
    /// The processes of which it is known where they can get without a delay, and those locations.
    is_flooded: Marks,
    is_reached: Marks,
    flood: Vec<LocationIndex>,
    constraints: Vec<Constraint>,
    looks: usize,
}

impl Stubborn {
    /// Looks for a stubborn set that is worth trying, and gives whether there is one.
    pub fn find<T: Lane>(
        &mut self,
        order: &PartialOrder<'_>,
        needs_burst: bool,
        symbolic: &mut SymbolicState<'_, T>,
        account: &mut Account,
    ) -> bool {
        self.looks = LOOKS_PER_UNIT;
        let least = if needs_burst {
            BURST
        } else {
            2 - usize::from(order.is_forced)
        };
        let found = self.find_stoppers(symbolic).is_some()
            && self.stoppers.len() >= least
            && (order.analysis()).is_some_and(|it| self.choose(order, it, symbolic));
        // An evaluation that halts gives up the set. The search meets it again if it matters.
        symbolic.discrete.rewind();
        account.credit -= (self.looks / LOOKS_PER_UNIT) as i64;
        found
    }

    /// Whether the current step, which is a stubborn one, is a [key](super::keys).
    pub fn is_key<T: Lane>(
        &mut self,
        order: &PartialOrder<'_>,
        discrete: &DiscreteState<'_>,
        zones: &Zones<'_, T>,
    ) -> bool {
        self.constraints.clear();
        let is_implied =
            |&it| (0..zones.len()).all(|zone| zones.implies(zone, &self.invariant, it));
        discrete.step.fault.is_none()
            && (order.analysis()).is_some_and(|(_, keys)| keys.admits(&discrete.step.edges))
            && discrete.enabling(&mut self.constraints)
            && self.constraints.iter().all(is_implied)
    }

    /// Takes note that only the stubborn steps were taken. Any of the other stoppers might have gone
    /// first, in any company.
    pub fn credit(&self, account: &mut Account) {
        account.credit += GAIN * ((1 << self.left_out.min(20)) - 1);
        account.has_reduced = true;
    }

    fn find_stoppers<T: Lane>(&mut self, symbolic: &mut SymbolicState<'_, T>) -> Option<()> {
        let (discrete, zones) = (&mut symbolic.discrete, &symbolic.zones);
        self.stoppers.clear();
        self.invariant.clear();
        let is_reached = |ceiling: &Constraint| {
            let floor = Bound::new(-ceiling.bound.value(), false);
            let is_there = |zone| {
                (zones.bound(zone, ClockIndex::ZERO, ceiling.left)).is_some_and(|it| it <= floor)
                    || floor >= Bound::ZERO
            };
            ceiling.right == ClockIndex::ZERO && (0..zones.len()).all(is_there)
        };
        for process in discrete.system.processes() {
            let (location, first) = (discrete.location(process), self.invariant.len());
            self.invariant.extend(&location.ceilings);
            if !location.invariant.is_empty() {
                (discrete.all_hold(&location.invariant, &mut self.invariant)).ok()?;
            }
            let stops = match discrete.committed {
                0 => {
                    location.urgency == Urgency::Urgent
                        || self.invariant[first..].iter().any(is_reached)
                        || !location.urgent.is_empty() && discrete.sends_urgently(process).ok()?
                }
                _ => location.urgency == Urgency::Committed,
            };
            self.stoppers.extend(stops.then_some(process));
        }
        Some(())
    }

    /// Tries some seeds, and keeps the smallest set.
    fn choose<T: Lane>(
        &mut self,
        order: &PartialOrder<'_>,
        (conflicts, keys): (&Conflicts, &Keys),
        symbolic: &mut SymbolicState<'_, T>,
    ) -> bool {
        let system = symbolic.discrete.system;
        self.is_flooded.clear(system.processes().len());
        self.is_reached.clear(system.locations.len());
        let (mut limit, mut seeds) = (system.processes().len(), MOST_SEEDS);
        for index in 0..self.stoppers.len() {
            let mut closure = Closure {
                work: self,
                conflicts,
                keys,
                discrete: &mut symbolic.discrete,
                zones: &symbolic.zones,
                limit,
                may_have_key: false,
            };
            let is_closed = closure.close(index, order.observed.deadlocks).is_some();
            let is_outside = |it: &&ProcessId| !self.is_member.contains(it.index());
            let left_out = self.stoppers.iter().filter(is_outside).count();
            if is_closed && (left_out > 0 || order.is_forced) {
                (limit, self.left_out) = (self.members.len(), left_out);
                self.processes.clone_from(&self.members);
            }
            seeds -= usize::from(is_closed || self.members.len() > 1);
            if limit == 1 || seeds == 0 {
                break;
            }
        }
        limit < system.processes().len()
    }
}

/// The growth of one set. Each method gives nothing once the set is of no use.
struct Closure<'a, 's, T> {
    work: &'a mut Stubborn,
    conflicts: &'a Conflicts,
    keys: &'a Keys,
    discrete: &'a mut DiscreteState<'s>,
    zones: &'a Zones<'s, T>,
    /// The set must stay smaller than this.
    limit: usize,
    may_have_key: bool,
}

impl<T: Lane> Closure<'_, '_, T> {
    /// Grows the set from one of the stoppers.
    fn close(&mut self, stopper: usize, keeps_deadlocks: bool) -> Option<()> {
        let (system, conflicts) = (self.discrete.system, self.conflicts);
        self.work.members.clear();
        self.work.is_member.clear(system.processes().len());
        self.work.is_taken.clear(conflicts.lists.len());
        self.join(self.work.stoppers[stopper])?;
        // A process that is stuck in a committed location disables the key.
        if keeps_deadlocks && self.discrete.committed == 0 {
            self.take(&[conflicts.committing])?;
        }
        let mut done = 0;
        while let Some(&process) = self.work.members.get(done) {
            let location = self.location(process);
            self.take(&conflicts.invariants[location])?;
            (system.locations[location].edges.clone()).try_for_each(|edge| self.shield(edge))?;
            done += 1;
        }
        self.may_have_key.then_some(())
    }

    fn location(&self, process: ProcessId) -> LocationIndex {
        (self.discrete.system).location_of(process, &self.discrete.machine.memory)
    }

    fn join(&mut self, process: ProcessId) -> Option<()> {
        self.work.is_member.insert(process.index());
        self.work.members.push(process);
        (self.work.members.len() < self.limit).then_some(())
    }

    /// Takes in the processes that could make one of the listed uses before time passes.
    fn take(&mut self, lists: &[ListId]) -> Option<()> {
        for &list in lists {
            if !self.work.is_taken.insert(list.index()) {
                continue;
            }
            for user in &self.conflicts.lists[list] {
                self.work.looks += 1;
                if !self.work.is_member.contains(user.process.index()) && self.is_imminent(user) {
                    self.join(user.process)?;
                }
            }
        }
        Some(())
    }

    /// Takes in those who could interfere with an edge out of a member's location.
    fn shield(&mut self, id: InstanceId) -> Option<()> {
        let (conflicts, system) = (self.conflicts, self.discrete.system);
        let (edge, rivals) = (&system.edges[id], &conflicts.edges[id]);
        self.work.looks += 1;
        if self.is_barred(edge) {
            return Some(());
        }
        // The guards of a vector are evaluated if its members are in place, whatever their values.
        self.take(&rivals.members)?;
        if !edge.first_test.holds(&self.discrete.machine.memory) {
            return self.shield_from(id, &[Resource(edge.first_test.cell.index()).writers()]);
        }
        let needs_delay = self.needs_delay(edge);
        if !needs_delay || may_fault(edge) {
            self.take(&rivals.of_guard)?;
        }
        self.work.constraints.clear();
        if !(self.discrete.enables(edge, &mut self.work.constraints)).ok()? {
            return self.shield_from(id, &rivals.of_guard);
        }
        if matches!(edge.role, Role::Receive(address, _) if !matches!(address, Operand::Constant(_)))
        {
            self.shield_from(id, &rivals.of_guard)?;
        }
        if let Role::Send(address, site) | Role::Receive(address, site) = edge.role {
            let (index, channel) = self.discrete.channel(address, site).ok()?;
            let (partners, needs_one) = match edge.role {
                Role::Send(..) => (conflicts.channel(index).readers(), !channel.broadcast),
                _ => (conflicts.channel(index).writers(), true),
            };
            self.take(&[partners])?;
            if needs_one && !self.has_other_in_place(partners, edge.process) {
                return Some(());
            }
        }
        if needs_delay {
            return Some(());
        }
        // A step that commits a process holds up all the others.
        if self.discrete.committed == 0 && edge.commitment_change > 0 {
            return None;
        }
        self.may_have_key |= self.keys.admits(&[id]);
        self.take(&rivals.of_update)?;
        self.take(&conflicts.invariants[edge.target])?;
        self.take(&conflicts.callers[edge.target])
    }

    /// Takes in those who could enable an edge, or change its channel. If a step of theirs could do so at once, it
    /// would alter the broadcasts that the edge then receives, so their senders are taken in too.
    fn shield_from(&mut self, id: InstanceId, writers: &[ListId]) -> Option<()> {
        self.take(writers)?;
        let (broadcasters, process) = (
            &self.conflicts.edges[id].broadcasters,
            self.discrete.edge(id).process,
        );
        if !broadcasters.is_empty()
            && writers
                .iter()
                .any(|&it| self.has_other_in_place(it, process))
        {
            self.take(broadcasters)?;
        }
        Some(())
    }

    /// Whether another process than this is in a location where it makes one of the listed uses.
    fn has_other_in_place(&self, list: ListId, process: ProcessId) -> bool {
        let is_in_place =
            |it: &Use| it.process != process && self.location(it.process) == it.location;
        self.conflicts.lists[list].iter().any(is_in_place)
    }

    /// Whether an edge is not even tried while a member stays committed.
    fn is_barred(&self, edge: &EdgeInstance) -> bool {
        self.discrete.committed != 0
            && matches!(edge.role, Role::Internal)
            && self.discrete.system.locations[edge.source].urgency != Urgency::Committed
    }

    /// Whether an edge needs a clock to grow first.
    fn needs_delay(&self, edge: &EdgeInstance) -> bool {
        edge.constraints.iter().any(|&floor| {
            floor.left == ClockIndex::ZERO
                && self.conflicts.is_only_reset[floor.right.index()]
                && !(0..self.zones.len()).any(|zone| self.zones.may_meet(zone, floor))
        })
    }

    /// Whether a use could be made before time passes. A guard's tests are evaluated, and may be
    /// invalid, even where its clocks rule the edge out.
    fn is_imminent(&mut self, user: &Use) -> bool {
        self.flood(user.process);
        self.work.is_reached.contains(user.location.index())
            && user.edge.is_none_or(|edge| {
                let edge = self.discrete.edge(edge);
                !self.is_barred(edge) && (may_fault(edge) || !self.needs_delay(edge))
            })
    }

    /// Marks the locations that a process could reach before time passes.
    fn flood(&mut self, process: ProcessId) {
        if !self.work.is_flooded.insert(process.index()) {
            return;
        }
        let (system, start) = (self.discrete.system, self.location(process));
        self.work.is_reached.insert(start.index());
        self.work.flood.push(start);
        while let Some(location) = self.work.flood.pop() {
            for edge in &system.edges[system.locations[location].edges.range()] {
                self.work.looks += 1;
                if !self.work.is_reached.contains(edge.target.index())
                    && !self.is_barred(edge)
                    && !self.needs_delay(edge)
                {
                    self.work.is_reached.insert(edge.target.index());
                    self.work.flood.push(edge.target);
                }
            }
        }
    }
}

/// Whether trying an edge runs any code, be it its own or a partner's.
fn may_fault(edge: &EdgeInstance) -> bool {
    !edge.tests.is_empty()
        || !matches!(
            edge.role,
            Role::Internal | Role::Receive(Operand::Constant(_), _)
        )
}
