//! The discrete states met so far, each with its steps.

use std::rc::Rc;

use hashbrown::HashMap;

use super::{OpenPort, Opened, SignalId, Stop};
use crate::network::LocationId;
use crate::replay::path::Stage;
use crate::symbolic::abstraction::{Abstraction, UNUSED};
use crate::symbolic::halt::{Fallible, Halt};
use crate::symbolic::successor::{DiscreteState, Opener, Steps, SymbolicState, Visitor};
use crate::trace::Move;
use crate::zone::{Bound, ClockIndex, ClockUpdate, Constraint, Dbm};
use crate::{Fault, Obstacle};

/// A discrete state of one [`Automaton`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct StateId(u32);

/// All that a discrete state allows.
pub(crate) struct Mode {
    pub invariant: Vec<Constraint>,
    pub can_delay: bool,
    /// The greatest constant that each clock can still be compared with; negative if none.
    pub limits: Vec<(ClockIndex, i64)>,
    pub steps: Vec<ProductStep>,
}

/// A transition.
pub(crate) struct ProductStep {
    /// The port that the step synchronises on; none for an internal step.
    pub port: Option<OpenPort>,
    /// The guard, together with the target's invariant.
    pub guard: Vec<Constraint>,
    pub updates: Vec<ClockUpdate>,
    /// The edges taken, without that of the outside.
    pub moves: Vec<Move>,
    target: Result<StateId, (usize, Fault)>,
}

impl ProductStep {
    pub fn signal(&self) -> Option<SignalId> {
        self.port.map(|port| port.signal)
    }

    /// Whether the step receives from the outside.
    pub fn is_inward(&self) -> bool {
        self.port.is_some_and(|port| port.inward)
    }

    /// The state that the step leads to, unless it is an invalid evaluation.
    pub fn target(&self) -> Result<StateId, Stop> {
        (self.target.clone()).map_err(|(index, fault)| Stop::Fault(index, fault))
    }

    /// Adds the step's clock updates to a map for [`Dbm::mapped`].
    pub fn assign(&self, clocks: &mut [(ClockIndex, i64)]) {
        for update in &self.updates {
            clocks[update.clock.index()] = (update.from, update.offset);
        }
    }

    /// The result of the step's clock updates, for valuations that meet the guard.
    pub fn apply(&self, zone: Dbm) -> Dbm {
        if self.updates.is_empty() {
            return zone;
        }
        let mut clocks = zone.identity();
        self.assign(&mut clocks);
        zone.mapped(&clocks)
    }
}

impl Mode {
    /// The steps with this signal, or the internal ones.
    pub fn steps_on(&self, signal: Option<SignalId>) -> impl Iterator<Item = &ProductStep> {
        self.steps.iter().filter(move |it| it.signal() == signal)
    }

    /// Where some time can still pass, if anywhere.
    pub fn delayable(&self) -> Option<Vec<Constraint>> {
        let strict = |it: &Constraint| match it.right {
            ClockIndex::ZERO => {
                Constraint::new(it.left, it.right, Bound::new(it.bound.value(), true))
            }
            _ => *it,
        };
        (self.can_delay).then(|| self.invariant.iter().map(strict).collect())
    }

    /// Forgets the clocks whose values can no longer make a difference.
    pub fn forget(&self, zone: &mut Dbm) {
        let mut floors = Vec::with_capacity(self.limits.len());
        for &(clock, limit) in &self.limits {
            let floor = match limit {
                ..0 => Bound::ZERO,
                _ => Bound::new(-limit, true),
            };
            if zone.bound(ClockIndex::ZERO, clock) <= floor {
                floors.push((clock, floor));
            }
        }
        zone.release(&floors);
    }
}

/// A network, seen as a single automaton.
pub(crate) struct Automaton<'s> {
    index: usize,
    ports: &'s [OpenPort],
    discrete: DiscreteState<'s>,
    steps: Steps,
    table: Table,
    placement: Placement,
    /// The largest constant known so far, in the network's unit.
    largest: i64,
}

/// A discrete state, as the successor function packs it.
type Packed = Rc<[u64]>;

#[derive(Default)]
struct Table {
    ids: HashMap<Packed, StateId>,
    states: Vec<(Packed, Option<Rc<Mode>>)>,
}

/// How the network's clocks lie in a zone.
#[derive(Clone, Copy, PartialEq)]
struct Placement {
    /// The number of other clocks before the network's.
    offset: u32,
    /// The number of ticks in the network's unit.
    grain: i64,
}

impl Placement {
    fn clock(self, clock: ClockIndex) -> ClockIndex {
        match clock {
            ClockIndex::ZERO => clock,
            _ => ClockIndex(clock.0 + self.offset),
        }
    }

    fn constraints(self, constraints: &[Constraint]) -> Vec<Constraint> {
        let placed = |it: &Constraint| {
            let bound = Bound::new(it.bound.value() * self.grain, it.bound.is_strict());
            Constraint::new(self.clock(it.left), self.clock(it.right), bound)
        };
        constraints.iter().map(placed).collect()
    }

    fn update(self, update: &ClockUpdate) -> ClockUpdate {
        ClockUpdate {
            clock: self.clock(update.clock),
            from: self.clock(update.from),
            offset: update.offset * self.grain,
        }
    }
}

impl Table {
    fn intern(&mut self, packed: &[u64]) -> StateId {
        if let Some(&id) = self.ids.get(packed) {
            return id;
        }
        let (id, packed) = (StateId(self.states.len() as u32), Packed::from(packed));
        self.ids.insert(Rc::clone(&packed), id);
        self.states.push((packed, None));
        id
    }
}

struct Collect<F>(F);

impl<'s, F: FnMut(&DiscreteState<'s>)> Visitor<'s> for Collect<F> {
    fn admits(&mut self, _: &[Constraint]) -> bool {
        true
    }

    fn visit(&mut self, discrete: &mut DiscreteState<'s>) -> Fallible {
        self.0(discrete);
        Ok(())
    }
}

impl<'s> Automaton<'s> {
    pub(super) fn new(
        index: usize,
        abstraction: &'s Abstraction<'s>,
        opened: &'s Opened,
        largest: i64,
    ) -> Self {
        Self {
            index,
            ports: &opened.ports,
            discrete: DiscreteState::new(abstraction),
            steps: Steps::default(),
            table: Table::default(),
            placement: Placement {
                offset: 0,
                grain: 1,
            },
            largest,
        }
    }

    pub fn clocks(&self) -> usize {
        self.discrete.system.network.clocks.len()
    }

    pub fn ports(&self) -> &'s [OpenPort] {
        self.ports
    }

    /// The ticks in a unit of the network's time.
    pub fn grain(&self) -> i64 {
        self.placement.grain
    }

    /// The largest constant known so far, in ticks.
    pub fn largest(&self) -> i64 {
        self.largest * self.placement.grain
    }

    /// From now on its clocks come after `offset` others, and count `grain` ticks to the unit.
    pub fn place(&mut self, offset: usize, grain: i64) {
        let offset = offset as u32;
        let placement = Placement { offset, grain };
        if std::mem::replace(&mut self.placement, placement) != placement {
            self.table.states.iter_mut().for_each(|it| it.1 = None);
        }
    }

    /// The initial states whose invariants hold, each with its locations.
    pub fn initial(&mut self) -> Result<Vec<(StateId, Vec<LocationId>)>, Stop> {
        let mut symbolic = SymbolicState::<i64>::new(self.discrete.abstraction);
        let origin = Dbm::origin(1 + self.placement.offset as usize + self.clocks());
        let (mut states, mut number) = (Vec::new(), 0);
        while symbolic.load_initial(number) {
            number += 1;
            if symbolic.discrete.stay().map_err(|it| self.stop(*it))? {
                let id = self.table.intern(&symbolic.discrete.source);
                if origin.within(&self.mode(id)?.invariant).is_some() {
                    states.push((id, symbolic.discrete.locations()));
                }
            }
        }
        match states.is_empty() {
            true => Err(Obstacle::NoInitialState.into()),
            false => Ok(states),
        }
    }

    pub fn mode(&mut self, id: StateId) -> Result<Rc<Mode>, Stop> {
        let (packed, known) = &self.table.states[id.0 as usize];
        if let Some(mode) = known {
            return Ok(Rc::clone(mode));
        }
        self.discrete.load(packed);
        let mode = Rc::new(self.describe().map_err(|it| self.stop(*it))?);
        self.table.states[id.0 as usize].1 = Some(Rc::clone(&mode));
        let guards = mode.steps.iter().flat_map(|step| &step.guard);
        for constraint in guards.chain(&mode.invariant) {
            let constant = constraint.bound.value().abs() / self.placement.grain;
            self.largest = self.largest.max(constant);
        }
        Ok(mode)
    }

    fn stop(&self, halt: Halt) -> Stop {
        Stop::of(self.index, halt)
    }

    fn describe(&mut self) -> Fallible<Mode> {
        self.discrete.stay()?;
        let stay = self.discrete.stage();
        let mut mode = Mode {
            invariant: self.placement.constraints(&stay.invariant),
            can_delay: stay.can_delay,
            limits: self.limits(),
            steps: Vec::new(),
        };
        mode.steps = self.collect(None)?;
        // Priorities choose among the receivers of what comes from outside, but do not hold it back.
        let system = self.discrete.system;
        if system.has_priorities {
            mode.steps.retain(|step| !step.is_inward());
            let outside = system.locations.last().expect("the outside has a location");
            for send in outside.leading.clone() {
                mode.steps.extend(self.collect(Some(Opener::Edge(send)))?);
            }
        }
        Ok(mode)
    }

    fn limits(&self) -> Vec<(ClockIndex, i64)> {
        let DiscreteState {
            system,
            abstraction,
            machine,
            ..
        } = &self.discrete;
        let bounds = &abstraction.bounds;
        let locations = system
            .processes()
            .map(|it| system.location_of(it, &machine.memory));
        let mut limits = vec![UNUSED; system.dimension()];
        for lu in locations
            .flat_map(|it| &bounds.locations[it])
            .chain(&bounds.base)
        {
            let limit = &mut limits[lu.clock.index()];
            *limit = lu.lower.max(lu.upper).max(*limit);
        }
        let placed = |index: usize| {
            let clock = self.placement.clock(ClockIndex(index as u32));
            (clock, limits[index] * self.placement.grain)
        };
        (1..=self.clocks()).map(placed).collect()
    }

    /// All the steps, or those of one opener as if there were no other.
    fn collect(&mut self, opener: Option<Opener>) -> Fallible<Vec<ProductStep>> {
        let (mut steps, outside) = (Vec::new(), self.discrete.system.processes().len() - 1);
        let mut visitor = Collect(|discrete: &DiscreteState<'s>| {
            let (mut guard, mut stage) = (Vec::new(), Stage::default());
            if !discrete.enabling(&mut guard) {
                return;
            }
            discrete.finish_stage(&mut stage);
            let mut moves = stage.moves;
            let port = moves.iter().position(|it| it.process.index() == outside);
            let updates = stage.updates.iter().map(|it| self.placement.update(it));
            steps.push(ProductStep {
                port: port.map(|port| self.ports[moves.remove(port).edge.index()]),
                guard: self.placement.constraints(&guard),
                updates: updates.collect(),
                moves,
                target: match &discrete.step.fault {
                    Some(fault) => Err((self.index, fault.clone())),
                    None => Ok(self.table.intern(&discrete.step.target)),
                },
            });
        });
        match opener {
            None => self.steps.each(&mut self.discrete, &mut visitor)?,
            Some(it) => (self.steps).each_of_alone(it, &mut self.discrete, &mut visitor)?,
        }
        Ok(steps)
    }
}
