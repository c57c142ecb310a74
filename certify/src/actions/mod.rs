//! The actions out of a discrete state: who may move together, when, and with what effect.

mod offers;

use tazo_checker::Overflow;
use tazo_checker::limits::poll;
use tazo_checker::network::{Edge, Location, Network, Urgency};

use crate::constraint::{Constraint, Resets};
use crate::interpreter::{Interpreter, Valid};
use crate::{Flaw, names};
pub use offers::choices;
use offers::{Offer, Role};

/// A network, with its edges by their sources.
pub struct Semantics<'a> {
    pub network: &'a Network,
    overflow: Overflow,
    outgoing: Vec<Vec<Vec<usize>>>,
    pub has_priorities: bool,
    has_urgent_channels: bool,
}

/// What is known of the valuations of a discrete state.
pub trait Clocks {
    /// False only if no valuation meets all of a guard.
    fn admits(&self, guard: &[Constraint]) -> Valid<bool>;
    /// Whether an edge whose labels cannot be evaluated is a flaw, even if it is in no action.
    fn needs_all_valid(&self) -> bool;
    /// Whether the actions with this move are of interest.
    fn wants(&self, _: &Move) -> bool {
        true
    }
}

/// An edge, with values for its `select`.
#[derive(Clone, PartialEq, Eq)]
pub struct Move {
    pub process: usize,
    pub edge: usize,
    pub selection: Vec<i32>,
}

/// How time passes in a discrete state.
#[derive(Clone, Default)]
pub struct Stay {
    pub invariant: Vec<Constraint>,
    pub can_delay: bool,
}

/// Edges that are taken together.
#[derive(Clone, Default)]
pub struct Action {
    pub moves: Vec<Move>,
    /// Just when it is possible: the edges' guards, the target's invariant before the resets, and that
    /// nothing else must join it or goes before it.
    pub guard: Vec<Constraint>,
    pub resets: Resets,
    pub writes: Vec<(usize, Option<i32>)>,
    pub target: Stay,
    /// That of its channel, then that of its processes.
    priority: (i32, Option<i32>),
    /// Why it cannot be evaluated. It then may be possible wherever its guard holds, and has no effect.
    flaw: Option<Flaw>,
}

/// Works out the actions of an interpreter's state, which it leaves as it was.
pub struct Survey<'s, 'a> {
    semantics: &'s Semantics<'a>,
    interpreter: &'s mut Interpreter<'a>,
    clocks: &'s dyn Clocks,
    pub actions: Vec<Action>,
    /// The constraints along which the guard of an action has been split.
    pub cuts: Vec<Constraint>,
    /// Of the first action that may be possible, but cannot be evaluated. It is not among the others.
    pub flaw: Option<Flaw>,
}

impl<'a> Semantics<'a> {
    pub fn new(network: &'a Network, overflow: Overflow) -> Self {
        let (processes, channels) = (&network.processes, &network.channels);
        let outgoing = processes.iter().map(|process| {
            let mut outgoing = vec![Vec::new(); process.locations.len()];
            for (index, edge) in process.edges.iter().enumerate() {
                outgoing[edge.source.index()].push(index);
            }
            outgoing
        });
        Self {
            network,
            overflow,
            outgoing: outgoing.collect(),
            has_priorities: channels
                .iter()
                .any(|it| it.priority != network.default_priority)
                || processes
                    .iter()
                    .any(|it| it.priority != processes[0].priority),
            has_urgent_channels: channels.iter().any(|it| it.urgent),
        }
    }

    pub fn interpreter(&self) -> Interpreter<'a> {
        Interpreter::new(self.network, self.overflow)
    }

    pub fn edge(&self, it: &Move) -> &'a Edge {
        &self.network.processes[it.process].edges[it.edge]
    }

    /// Says which step has a flaw.
    pub fn blame<'m>(&self, moves: impl IntoIterator<Item = &'m Move>, flaw: &str) -> Flaw {
        let name =
            |it: &Move| names::edge(&self.network.processes[it.process], it.edge, &it.selection);
        format!(
            "the step {}: {flaw}",
            names::list(moves.into_iter().map(name))
        )
    }
}

impl Action {
    /// What leads to an initial state, in which time passes so.
    pub fn start(network: &Network, target: Stay) -> Self {
        let resets = Resets::all(network.clocks.len());
        Self {
            moves: Vec::new(),
            guard: target
                .invariant
                .iter()
                .map(|&it| resets.before(it))
                .collect(),
            resets,
            writes: Vec::new(),
            target,
            priority: (0, None),
            flaw: None,
        }
    }

    fn flawed(guard: Vec<Constraint>, priority: (i32, Option<i32>), flaw: Flaw) -> Self {
        Self {
            guard,
            priority,
            flaw: Some(flaw),
            ..Self::default()
        }
    }
}

impl<'s, 'a> Survey<'s, 'a> {
    pub fn new(
        semantics: &'s Semantics<'a>,
        interpreter: &'s mut Interpreter<'a>,
        clocks: &'s dyn Clocks,
    ) -> Self {
        Self {
            semantics,
            interpreter,
            clocks,
            actions: Vec::new(),
            cuts: Vec::new(),
            flaw: None,
        }
    }

    /// Finds every action that a valuation may take.
    pub fn run(mut self) -> Valid<Self> {
        self.each_synchronisation(|own, roles, priority| {
            own.fill(roles, &[], Vec::new(), priority)
        })?;
        if self.semantics.has_priorities {
            let all = std::mem::take(&mut self.actions);
            for action in &all {
                let higher = all.iter().filter(|it| it.priority > action.priority);
                let pieces = self.excluding(action.guard.clone(), higher.map(|it| &it.guard[..]));
                for guard in pieces.map_err(|flaw| self.semantics.blame(&action.moves, &flaw))? {
                    self.actions.push(Action {
                        guard,
                        ..action.clone()
                    });
                }
            }
        }
        self.flaw = self.actions.iter().find_map(|it| it.flaw.clone());
        self.actions.retain(|it| it.flaw.is_none());
        Ok(self)
    }

    /// How time passes in an initial state, unless its invariant is false with every clock at zero.
    pub fn first_stay(&mut self) -> Valid<Option<Stay>> {
        let found = invariant(self.interpreter)?;
        let found = found.filter(|it| it.iter().all(|it| it.holds_at_zero()));
        let stay = |invariant| {
            Ok(Stay {
                invariant,
                can_delay: self.can_delay()?,
            })
        };
        found.map(stay).transpose()
    }

    fn urgency(&self, process: usize) -> Urgency {
        location(self.interpreter, process).urgency
    }

    fn processes(&self) -> std::ops::Range<usize> {
        0..self.interpreter.locations.len()
    }

    pub fn can_delay(&mut self) -> Valid<bool> {
        Ok(self
            .processes()
            .all(|it| self.urgency(it) == Urgency::Normal)
            && !(self.semantics.has_urgent_channels && self.has_urgent_synchronisation()?))
    }

    /// Tries each way to fill the roles that are left.
    fn fill(
        &mut self,
        roles: &[Role],
        chosen: &[&Offer],
        guard: Vec<Constraint>,
        priority: i32,
    ) -> Valid<()> {
        poll();
        let Some((role, rest)) = roles.split_first() else {
            self.fire(chosen, guard, priority);
            return Ok(());
        };
        let (semantics, clocks) = (self.semantics, self.clocks);
        for offer in role.offers.iter().filter(|it| clocks.wants(&it.edge)) {
            let (chosen, guard) = (
                [chosen, &[offer]].concat(),
                [&guard[..], &offer.guard].concat(),
            );
            let blame = |flaw: Flaw| semantics.blame(chosen.iter().map(|it| &it.edge), &flaw);
            if offer.guard.is_empty() || clocks.admits(&guard).map_err(blame)? {
                self.fill(rest, &chosen, guard, priority)?;
            }
        }
        if role.is_optional {
            let pieces = self.excluding(guard, role.offers.iter().map(|it| &it.guard[..]));
            let moves = role.offers.iter().map(|it| &it.edge);
            for guard in pieces.map_err(|flaw| semantics.blame(moves, &flaw))? {
                self.fill(rest, chosen, guard, priority)?;
            }
        }
        Ok(())
    }

    /// Splits a guard into guards that each break all of some others.
    fn excluding<'c>(
        &mut self,
        guard: Vec<Constraint>,
        others: impl Iterator<Item = &'c [Constraint]>,
    ) -> Valid<Vec<Vec<Constraint>>> {
        let mut pieces = vec![guard];
        for other in others {
            self.cuts.extend(other);
            for mut piece in std::mem::take(&mut pieces) {
                poll();
                if !self.clocks.admits(&[&piece, other].concat())? {
                    pieces.push(piece);
                    continue;
                }
                for &constraint in other {
                    let outside = [&piece[..], &[constraint.negated()]].concat();
                    if self.clocks.admits(&outside)? {
                        pieces.push(outside);
                        piece.push(constraint);
                    }
                }
            }
        }
        Ok(pieces)
    }

    /// While a process is committed, an action must move one that is.
    fn respects_commitment(&self, movers: impl IntoIterator<Item = usize>) -> bool {
        let is_committed = |process| self.urgency(process) == Urgency::Committed;
        movers.into_iter().any(is_committed) || !self.processes().any(is_committed)
    }

    fn fire(&mut self, offers: &[&Offer], mut guard: Vec<Constraint>, priority: i32) {
        if offers.is_empty() || !self.respects_commitment(offers.iter().map(|it| it.edge.process)) {
            return;
        }
        let (moves, given) = (
            Vec::from_iter(offers.iter().map(|it| it.edge.clone())),
            guard.len(),
        );
        let arrived = match offers.iter().find_map(|it| it.flaw.clone()) {
            Some(flaw) => Err(flaw),
            None => self.arrive(&moves, &mut guard),
        };
        let (writes, resets) = self.interpreter.undo();
        for it in &moves {
            self.interpreter.locations[it.process] = self.semantics.edge(it).source.index();
        }
        let processes = &self.semantics.network.processes;
        let priority = (
            priority,
            moves.iter().map(|it| processes[it.process].priority).max(),
        );
        match arrived {
            Ok(None) => {}
            Ok(Some(target)) => self.actions.push(Action {
                moves,
                guard,
                resets,
                writes,
                target,
                priority,
                flaw: None,
            }),
            Err(flaw) => {
                guard.truncate(given);
                let flaw = self.semantics.blame(&moves, &flaw);
                self.actions.push(Action {
                    moves,
                    ..Action::flawed(guard, priority, flaw)
                });
            }
        }
    }

    /// Runs the updates, and adds the target's invariant to the guard. Gives nothing if that cannot hold.
    fn arrive(&mut self, moves: &[Move], guard: &mut Vec<Constraint>) -> Valid<Option<Stay>> {
        for it in moves {
            let edge = self.semantics.edge(it);
            self.interpreter.begin(&edge.select, &it.selection);
            for update in &edge.update {
                self.interpreter.partial(update)?;
            }
            self.interpreter.locations[it.process] = edge.target.index();
        }
        let Some(invariant) = invariant(self.interpreter)? else {
            return Ok(None);
        };
        guard.extend(
            invariant
                .iter()
                .map(|&it| self.interpreter.resets.before(it)),
        );
        if !self.clocks.admits(guard)? {
            return Ok(None);
        }
        let can_delay = self.can_delay()?;
        Ok(Some(Stay {
            invariant,
            can_delay,
        }))
    }
}

fn location<'a>(interpreter: &Interpreter<'a>, process: usize) -> &'a Location {
    &interpreter.network.processes[process].locations[interpreter.locations[process]]
}

/// What the current locations ask of the clocks, unless that cannot hold.
pub fn invariant(interpreter: &mut Interpreter<'_>) -> Valid<Option<Vec<Constraint>>> {
    let mut invariant = Vec::new();
    for process in 0..interpreter.locations.len() {
        interpreter.begin(&[], &[]);
        if !interpreter.convex(&location(interpreter, process).invariant, &mut invariant)? {
            return Ok(None);
        }
    }
    Ok(Some(invariant))
}
