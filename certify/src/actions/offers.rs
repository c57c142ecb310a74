//! The edges that are enabled in a discrete state, and the synchronisations that they can form.

use tazo_checker::limits::poll;
use tazo_checker::network::{Base, Member, Place, Synchronisation, Urgency, Vector};

use super::{Action, Move, Survey};
use crate::Flaw;
use crate::constraint::Constraint;
use crate::interpreter::Valid;

/// An edge whose integer tests do not fail, and what it asks of the clocks.
pub struct Offer {
    pub edge: Move,
    pub guard: Vec<Constraint>,
    /// Why its guard or its channel cannot be evaluated.
    pub flaw: Option<Flaw>,
}

/// A part in an action, and the offers that can play it.
pub struct Role {
    pub offers: Vec<Offer>,
    /// The role stays empty where none of its offers is enabled.
    pub is_optional: bool,
}

impl Role {
    fn needed(offers: Vec<Offer>) -> Self {
        let is_optional = false;
        Self {
            offers,
            is_optional,
        }
    }
}

/// Whether an address could lie in the array that a place indexes.
fn may_be(place: &Place, address: usize) -> bool {
    let Base::Fixed(base) = place.base else {
        return true;
    };
    let first = u128::from(base) + u128::from(place.offset);
    let spans =
        (place.indices.iter()).map(|it| u128::from(it.len.max(1) - 1) * u128::from(it.stride));
    (first..=first + spans.sum::<u128>()).contains(&(address as u128))
}

impl<'a> Survey<'_, 'a> {
    /// Visits the roles of each internal edge, sending edge and vector, with the priority of its channel.
    pub(super) fn each_synchronisation(
        &mut self,
        visit: impl Fn(&mut Self, &[Role], i32) -> Valid<()>,
    ) -> Valid<()> {
        let network = self.semantics.network;
        let is_free = self.respects_commitment([]);
        for process in self.processes() {
            let may_lead = is_free || self.urgency(process) == Urgency::Committed;
            let leads = |label: &Synchronisation| match label {
                Synchronisation::Internal => may_lead,
                label => matches!(label, Synchronisation::Send(_)),
            };
            for edge in self.moves(process, leads) {
                if !self.clocks.wants(&edge) {
                    continue;
                }
                let Some(offer) = self.offer(edge)? else {
                    continue;
                };
                let channel = match self.channel(&offer.edge) {
                    Ok(channel) => channel,
                    // It may have any partner, and any priority.
                    Err(flaw) => {
                        let flaw = self.semantics.blame([&offer.edge], &flaw);
                        self.actions.push(Action::flawed(
                            offer.guard,
                            (i32::MAX, Some(i32::MAX)),
                            flaw,
                        ));
                        continue;
                    }
                };
                let mut roles = vec![Role::needed(vec![offer])];
                if let Some(channel) = channel {
                    roles.extend(self.receivers(process, channel, may_lead)?);
                }
                let priority = channel.map(|it| network.channels[it].priority);
                visit(self, &roles, priority.unwrap_or(network.default_priority))?;
            }
        }
        for vector in &network.vectors {
            let roles = self.members(vector)?;
            visit(self, &roles, network.default_priority)?;
        }
        Ok(())
    }

    /// Edges on urgent channels have no clock guards. One that cannot be evaluated counts as enabled.
    pub(super) fn has_urgent_synchronisation(&mut self) -> Valid<bool> {
        let channels = &self.semantics.network.channels;
        for process in self.processes() {
            for edge in self.moves(process, |it| matches!(it, Synchronisation::Send(_))) {
                let (channel, label) = (
                    self.channel(&edge).unwrap_or(None),
                    &self.semantics.edge(&edge).synchronisation,
                );
                let is_urgent = |it: usize| {
                    channels[it].urgent
                        && matches!(label, Synchronisation::Send(on) if may_be(on, it))
                };
                let mut candidates = channel.map_or(0..channels.len(), |it| it..it + 1);
                if !candidates.any(is_urgent) || self.offer(edge)?.is_none() {
                    continue;
                }
                let roles = channel
                    .map(|it| self.receivers(process, it, true))
                    .transpose()?;
                if (roles.iter().flatten()).all(|it| it.is_optional || !it.offers.is_empty()) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The roles of those who receive from a sender. Unless that may lead, a lone receiver must.
    fn receivers(&mut self, sender: usize, channel: usize, may_lead: bool) -> Valid<Vec<Role>> {
        let is_optional = self.semantics.network.channels[channel].broadcast;
        let listens = |it: &_| matches!(it, Synchronisation::Receive(on) if may_be(on, channel));
        let mut roles = Vec::new();
        for process in self.processes().filter(|&it| it != sender) {
            let (moves, mut offers) = (self.moves(process, listens), Vec::new());
            for edge in moves {
                if (is_optional || may_lead || self.urgency(process) == Urgency::Committed)
                    && !self.channel(&edge).is_ok_and(|it| it != Some(channel))
                {
                    offers.extend(self.offer(edge)?);
                }
            }
            if !offers.is_empty() {
                roles.push(Role {
                    offers,
                    is_optional,
                });
            }
        }
        Ok(match is_optional {
            true => roles,
            false => vec![Role::needed(
                roles.into_iter().flat_map(|it| it.offers).collect(),
            )],
        })
    }

    /// The roles in a vector; or none, if one that is needed cannot be filled.
    fn members(&mut self, vector: &Vector) -> Valid<Vec<Role>> {
        let labelled = |event| move |it: &Synchronisation| *it == Synchronisation::Event(event);
        let is_in_place = |it: &&Member| {
            self.edges(it.process.index(), labelled(it.event))
                .next()
                .is_some()
        };
        let (present, absent): (Vec<&Member>, Vec<_>) =
            vector.members.iter().partition(is_in_place);
        if absent.iter().any(|it| !it.weak)
            || !self.respects_commitment(present.iter().map(|it| it.process.index()))
        {
            return Ok(Vec::new());
        }
        let mut roles = Vec::new();
        for member in &vector.members {
            let (mut offers, is_optional) = (Vec::new(), member.weak);
            for edge in self.moves(member.process.index(), labelled(member.event)) {
                offers.extend(self.offer(edge)?);
            }
            if offers.is_empty() && !is_optional {
                return Ok(Vec::new());
            }
            roles.push(Role {
                offers,
                is_optional,
            });
        }
        Ok(roles)
    }

    /// The edges out of a process's location that have some labels.
    fn edges(
        &self,
        process: usize,
        is_wanted: impl Fn(&Synchronisation) -> bool,
    ) -> impl Iterator<Item = usize> {
        let edges = &self.semantics.network.processes[process].edges;
        let outgoing = &self.semantics.outgoing[process][self.interpreter.locations[process]];
        (outgoing.iter().copied()).filter(move |&it| is_wanted(&edges[it].synchronisation))
    }

    /// Those [edges](Self::edges), once for each choice of values.
    fn moves(&self, process: usize, is_wanted: impl Fn(&Synchronisation) -> bool) -> Vec<Move> {
        let (network, mut moves) = (self.semantics.network, Vec::new());
        for edge in self.edges(process, is_wanted) {
            let cells = network.processes[process].edges[edge].select.iter();
            let ranges = cells
                .map(|it| &network.variables[it.index()])
                .map(|it| it.min..=it.max);
            moves.extend(choices(ranges).map(|selection| Move {
                process,
                edge,
                selection,
            }));
        }
        moves
    }

    /// The channel of an edge, if it has one.
    fn channel(&mut self, it: &Move) -> Valid<Option<usize>> {
        let edge = self.semantics.edge(it);
        let (Synchronisation::Send(place) | Synchronisation::Receive(place)) =
            &edge.synchronisation
        else {
            return Ok(None);
        };
        self.interpreter.begin(&edge.select, &it.selection);
        self.interpreter.channel(place).map(Some)
    }

    /// The offer of an edge, unless its tests fail.
    fn offer(&mut self, edge: Move) -> Valid<Option<Offer>> {
        let (labels, mut guard) = (self.semantics.edge(&edge), Vec::new());
        self.interpreter.begin(&labels.select, &edge.selection);
        let flaw = match self.interpreter.convex(&labels.guard, &mut guard) {
            Ok(true) => self.channel(&edge).err(),
            Ok(false) => return Ok(None),
            Err(flaw) => Some(flaw),
        };
        match flaw {
            Some(flaw) if self.clocks.needs_all_valid() => {
                Err(self.semantics.blame([&edge], &flaw))
            }
            flaw => Ok(Some(Offer { edge, guard, flaw })),
        }
    }
}

/// Every way to choose one item of each list.
pub fn choices<L: Iterator<Item: Copy> + Clone>(
    lists: impl Iterator<Item = L>,
) -> impl Iterator<Item = Vec<L::Item>> {
    let lists = Vec::from_iter(lists);
    let mut rests = lists.clone();
    let first: Option<Vec<_>> = rests.iter_mut().map(Iterator::next).collect();
    std::iter::successors(first, move |last| {
        poll();
        let mut next = last.clone();
        for at in (0..next.len()).rev() {
            if let Some(item) = rests[at].next() {
                next[at] = item;
                return Some(next);
            }
            rests[at] = lists[at].clone();
            next[at] = rests[at].next()?;
        }
        None
    })
}
