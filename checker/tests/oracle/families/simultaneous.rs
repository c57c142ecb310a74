//! Short processes that must all act at once: networks for stubborn sets.
//!
//! Each network has a few kinds of interference, and little else. So the order of two steps often
//! decides where a run ends, and only one rule says that those two are dependent.

use fastrand::Rng;
use tazo_checker::network::Relation::*;
use tazo_checker::network::*;
use tazo_checker::{Quantity, Query};

use super::loosely_coupled::state_number;
use crate::build::*;
use crate::campaign::campaign;
use crate::compare::Case;

#[derive(Clone, Copy, PartialEq)]
enum Interference {
    /// Guards test a variable, by a range check or by code.
    Test,
    /// Guards divide by a variable.
    Division,
    /// Invariants test a variable.
    Invariant,
    /// Guards read the first clock, and updates set it.
    Clock,
    Commitment,
    Handshake,
    Broadcast,
    /// A variable picks the channel, among two of one kind.
    Index,
    UrgentChannel,
    Vector,
    /// Some edges lead back.
    Cycle,
}

use Interference::*;

const ALL: [Interference; 11] = [
    Test,
    Division,
    Invariant,
    Clock,
    Commitment,
    Handshake,
    Broadcast,
    Index,
    UrgentChannel,
    Vector,
    Cycle,
];

struct Generator {
    rng: Rng,
    kinds: Vec<Interference>,
}

impl Generator {
    fn pick<T, const N: usize>(&mut self, items: [T; N]) -> T {
        self.rng.choice(items).expect("there is a choice")
    }

    fn uses(&mut self, kind: Interference, percent: u8) -> bool {
        self.kinds.contains(&kind) && self.rng.u8(0..100) < percent
    }

    fn bit(&mut self) -> Expr {
        int(self.rng.i32(0..=1))
    }

    fn test(&mut self) -> Formula {
        let sum = binary(load(0), BinaryOp::Add, load(1));
        let value = self.pick([load(0), sum]);
        Formula::Test(binary(value, BinaryOp::Equal, self.bit()))
    }

    fn location(&mut self, process: u32, index: u32) -> Location {
        let (mut parts, mut urgency) = (Vec::new(), Urgency::Normal);
        match self.rng.u8(0..if index == 0 { 4 } else { 9 }) {
            _ if self.uses(Commitment, 35) => urgency = Urgency::Committed,
            _ if self.uses(UrgentChannel, 50) => {}
            0..=2 => urgency = Urgency::Urgent,
            3 => parts.push(compare(fixed(process), None, LessEqual, self.bit())),
            _ => {}
        }
        if index > 0 && self.uses(Invariant, 40) {
            parts.push(self.test());
        } else if self.uses(Invariant, 30) {
            let sum = binary(load(0), BinaryOp::Add, load(1));
            let ceiling = compare(fixed(process), None, LessEqual, load(0));
            parts.push(self.pick([ceiling, Formula::Test(binary(sum, BinaryOp::Less, int(2)))]));
        }
        Location {
            name: format!("l{index}"),
            urgency,
            invariant: Formula::And(parts),
        }
    }

    fn indexed_channel(&mut self) -> Place {
        let index = self.rng.u32(0..2);
        self.pick([fixed(3 + index), element(3, 2, load(0))])
    }

    fn edge(&mut self, process: u32, (source, target): (u32, u32)) -> Edge {
        let channel = [Handshake, Broadcast, UrgentChannel]
            .into_iter()
            .position(|it| self.uses(it, 45));
        let place = match channel {
            None if self.uses(Index, 55) => Some(self.indexed_channel()),
            channel => channel.map(|it| fixed(it as u32)),
        };
        let synchronisation = match place {
            Some(place) if self.rng.bool() => Synchronisation::Send(place),
            Some(place) => Synchronisation::Receive(place),
            None if self.uses(Vector, 45) => Synchronisation::Event(EventId(0)),
            None => Synchronisation::Internal,
        };
        let (mut guard, mut update) = (Vec::new(), Vec::new());
        if self.uses(Test, 45) {
            guard.push(self.test());
        }
        if channel != Some(2) && self.uses(Clock, 45) {
            let relation = self.pick([GreaterEqual, GreaterEqual, Less]);
            guard.push(compare(fixed(0), None, relation, int(1)));
        } else if channel != Some(2) && (self.uses(Division, 20) || self.rng.u8(0..10) == 0) {
            guard.push(compare(fixed(process), None, GreaterEqual, int(1)));
            update.push(set_clock(fixed(process), None, int(0)));
        }
        if self.uses(Division, 25) {
            let divisor = binary(int(1), BinaryOp::Subtract, load(0));
            guard.push(Formula::Test(binary(int(1), BinaryOp::Divide, divisor)));
        }
        if self.uses(Clock, 30) {
            update.push(set_clock(fixed(0), None, self.bit()));
        }
        if [Test, Division, Invariant, Index]
            .into_iter()
            .any(|it| self.uses(it, 35))
        {
            update.push(assign(
                fixed(self.pick([0, 0, 1])),
                int(self.pick([0, 1, 1])),
            ));
        }
        Edge {
            source: LocationId(source),
            target: LocationId(target),
            guard: Formula::And(guard),
            synchronisation,
            update,
            select: Vec::new(),
        }
    }

    fn process(&mut self, index: u32) -> Process {
        let mut ends = vec![(0, 1)];
        ends.extend(
            [(0, 2), (1, 2), (1, 3), (2, 3)]
                .into_iter()
                .filter(|_| self.rng.bool()),
        );
        ends.extend(
            [(1, 0), (1, 1), (2, 0)]
                .into_iter()
                .filter(|_| self.uses(Cycle, 40)),
        );
        Process {
            name: format!("P{index}"),
            edges: ends.into_iter().map(|it| self.edge(index, it)).collect(),
            locations: (0..4).map(|it| self.location(index, it)).collect(),
            initial: vec![LocationId(0)],
            priority: 0,
        }
    }
}

fn case(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    let kinds = Vec::from_iter((0..rng.u8(2..=3)).map(|_| ALL[rng.usize(..ALL.len())]));
    let (count, mut generator) = (rng.u32(2..=3), Generator { rng, kinds });
    let channel = |name: &str, broadcast, urgent| Channel {
        name: name.into(),
        broadcast,
        urgent,
        priority: 0,
    };
    let member = |process| Member {
        process: ProcessId(process),
        event: EventId(0),
        weak: process > 0 && seed.is_multiple_of(2),
    };
    let network = Network {
        variables: ["v[0]", "v[1]"]
            .map(|it| variable(it, (0, 1), 0, Storage::State))
            .into(),
        clocks: clocks(count),
        channels: vec![
            channel("pair", false, false),
            channel("all", true, false),
            channel("now", seed.is_multiple_of(3), true),
            channel("some[0]", !seed.is_multiple_of(5), false),
            channel("some[1]", !seed.is_multiple_of(5), false),
        ],
        vectors: vec![tazo_checker::network::Vector {
            members: (0..2).map(member).collect(),
        }],
        processes: (0..count).map(|it| generator.process(it)).collect(),
        ..Network::default()
    };
    // A query that looks at more than a little leaves no key, unless it is about deadlocks alone.
    let (process, location) = (generator.rng.u32(0..count), generator.rng.u32(1..4));
    let queries = vec![
        Query::Bounds(
            Formula::Deadlock,
            vec![Quantity::Integer(state_number(&network))],
        ),
        Query::Bounds(at(process, location), vec![Quantity::Integer(load(1))]),
        Query::Possibly(Formula::And(vec![
            at(0, location),
            at(1, generator.rng.u32(0..4)),
        ])),
        Query::Supremum(
            at(count - 1, location),
            vec![Quantity::Clock(ClockId(process))],
        ),
        Query::Invariantly(Formula::Or(vec![at(process, 0), Formula::Deadlock])),
    ];
    Case {
        network,
        queries,
        largest: 1,
        overflow: Default::default(),
        format: None,
    }
}

#[test]
fn stubborn_sets_keep_the_answers() {
    let tally = campaign(case, 500);
    assert!(tally.of("answers with partial-order") > 500);
    assert!(tally.of("errors") > 0);
}
