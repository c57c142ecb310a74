//! Processes that keep to their own clocks, but for a few couplings: networks for local time,
//! the sweep line, and bounds from the current values of variables.
//!
//! The processes run through short schedules, so that what they can reach together depends on the
//! order in time of the few actions that are coupled.

use fastrand::Rng;
use tazo_checker::network::Relation::*;
use tazo_checker::network::*;
use tazo_checker::{Quantity, Query, network};

use crate::build::*;
use crate::campaign::campaign;
use crate::compare::Case;

/// The shared variables are an array of two. A function's reference parameter follows.
const SHARED: u32 = 0;
const PARAMETER: u32 = 2;
const LOCATIONS: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Coupling {
    Handshake,
    Broadcast,
    UrgentChannel,
    Vector,
    Urgency,
    Variable,
    /// Invariants read the shared variables.
    WatchedVariable,
    /// Counting the shared variables up may overflow them.
    Overflow,
    Clock,
    /// Invariants bound the clocks of other processes.
    WatchedClock,
    Difference,
    /// The first process compares its clock with a variable, which only it writes.
    OwnBound,
    /// There is a progress measure, which may well decrease or be invalid.
    Progress,
}

use Coupling::*;

struct Generator {
    rng: Rng,
    couplings: Vec<Coupling>,
    processes: u32,
    largest: i32,
}

impl Generator {
    fn pick<T, const N: usize>(&mut self, items: [T; N]) -> T {
        self.rng.choice(items).expect("there is a choice")
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(0..100) < percent
    }

    fn uses(&mut self, coupling: Coupling, percent: u8) -> bool {
        self.couplings.contains(&coupling) && self.chance(percent)
    }

    fn constant(&mut self) -> Expr {
        int(self.rng.i32(0..=self.largest))
    }

    fn any_clock(&mut self) -> Place {
        fixed(self.rng.u32(0..self.processes))
    }

    fn shared(&mut self) -> Place {
        match self.chance(15) {
            true => element(SHARED, 2, load(SHARED)),
            false => fixed(SHARED + self.pick([0, 0, 0, 1])),
        }
    }

    fn test(&mut self) -> Formula {
        let (value, other) = (Expr::Load(self.shared()), int(self.rng.i32(0..=1)));
        Formula::Test(binary(value, BinaryOp::Equal, other))
    }

    fn constraint(&mut self, clock: Place, minus: Option<Place>) -> Formula {
        let relation = self.pick([Less, LessEqual, Equal, Equal, GreaterEqual, Greater]);
        compare(clock, minus, relation, self.constant())
    }

    /// One of `0..=largest`, by a variable.
    fn own_bound(&mut self) -> Expr {
        let (own, factor) = (load(SHARED + 1), self.rng.i32(1..=self.largest));
        let own = self.pick([binary(int(1), BinaryOp::Subtract, own.clone()), own]);
        binary(own, BinaryOp::Multiply, int(factor))
    }

    fn location(&mut self, process: u32, index: u32) -> Location {
        let mut parts = Vec::new();
        if process == 0 && self.uses(OwnBound, 30) {
            parts.push(compare(fixed(process), None, LessEqual, self.own_bound()));
        } else if self.chance(35) {
            let (relation, bound) = (self.pick([Less, LessEqual]), self.rng.i32(1..=self.largest));
            parts.push(compare(fixed(process), None, relation, int(bound)));
        }
        if index > 0 && self.uses(WatchedVariable, 40) {
            let bound = binary(load(SHARED), BinaryOp::Add, int(1));
            let choices = [self.test(), compare(fixed(process), None, LessEqual, bound)];
            parts.push(self.pick(choices));
        }
        if index > 0 && self.uses(WatchedClock, 40) {
            let relation = self.pick([LessEqual, LessEqual, GreaterEqual]);
            parts.push(compare(self.any_clock(), None, relation, self.constant()));
        }
        Location {
            name: format!("l{index}"),
            urgency: if self.uses(Urgency, 30) {
                self.pick([network::Urgency::Urgent, network::Urgency::Committed])
            } else {
                network::Urgency::Normal
            },
            invariant: Formula::And(parts),
        }
    }

    /// With whether the edge may have a clock guard.
    fn synchronisation(&mut self) -> (Synchronisation, bool) {
        if self.uses(Vector, 35) {
            return (Synchronisation::Event(EventId(0)), self.chance(40));
        }
        let channel = [Handshake, Broadcast, UrgentChannel]
            .into_iter()
            .position(|it| self.uses(it, 40));
        let Some(channel) = channel else {
            return (Synchronisation::Internal, true);
        };
        let place = fixed(channel as u32);
        match self.rng.bool() {
            true => (Synchronisation::Send(place), channel < 2),
            false => (
                Synchronisation::Receive(place),
                channel == 0 || channel == 1 && self.chance(25),
            ),
        }
    }

    fn edge(&mut self, process: u32, source: u32, target: u32) -> Edge {
        let (synchronisation, timed) = self.synchronisation();
        let (mut guard, mut updates) = (Vec::new(), Vec::new());
        if timed && self.chance(70) {
            let clock = if self.uses(Clock, 30) {
                self.any_clock()
            } else {
                fixed(process)
            };
            guard.push(self.constraint(clock, None));
        }
        if process == 0 && timed && self.uses(OwnBound, 60) {
            let relation = self.pick([Less, LessEqual, Equal, GreaterEqual, Greater]);
            guard = vec![compare(fixed(process), None, relation, self.own_bound())];
        }
        if process == 0 && self.uses(OwnBound, 50) {
            updates.push(update(
                fixed(SHARED + 1),
                Some(BinaryOp::BitXor),
                int(1),
                false,
            ));
        }
        if self.uses(Difference, 30) && timed {
            let other = fixed((process + 1) % self.processes);
            guard.push(self.constraint(fixed(process), Some(other)));
        }
        if self.uses(Variable, 30) {
            guard.push(self.test());
        }
        if self.chance(45) && !self.uses(OwnBound, 50) {
            let clock = if self.uses(Clock, 30) {
                self.any_clock()
            } else {
                fixed(process)
            };
            let from = self.uses(Clock, 20).then(|| self.any_clock());
            let value = i32::from(from.is_none() && self.chance(10));
            updates.push(set_clock(clock, from, int(value)));
        }
        if self.uses(Variable, 30) || self.uses(WatchedVariable, 25) {
            let choices = [
                assign(self.shared(), int(self.rng.i32(0..=1))),
                Expr::Call(FunctionId(0), vec![Expr::Address(self.shared())], HERE),
            ];
            updates.push(self.pick(choices));
        }
        if self.uses(Overflow, 20) {
            let choices = [
                update(fixed(SHARED), Some(BinaryOp::Add), int(1), false),
                assign(fixed(SHARED), int(0)),
            ];
            updates.push(self.pick(choices));
        }
        Edge {
            source: LocationId(source),
            target: LocationId(target),
            guard: Formula::And(guard),
            synchronisation,
            update: updates,
            select: Vec::new(),
        }
    }

    fn process(&mut self, index: u32) -> Process {
        let count = self.rng.u32(3..=LOCATIONS);
        let mut ends: Vec<_> = (1..count).map(|target| (target - 1, target)).collect();
        for _ in 0..self.rng.u32(0..=2) {
            ends.push((self.rng.u32(0..count), self.rng.u32(0..count)));
        }
        let edges = ends
            .into_iter()
            .map(|(from, to)| self.edge(index, from, to));
        Process {
            edges: edges.collect(),
            name: format!("P{index}"),
            locations: (0..count).map(|it| self.location(index, it)).collect(),
            initial: vec![LocationId(0)],
            priority: 0,
        }
    }

    fn network(&mut self) -> Network {
        let flipped = binary(int(1), BinaryOp::Subtract, Expr::Load(through(PARAMETER)));
        let channel = |name: &str, broadcast, urgent| Channel {
            name: name.into(),
            broadcast,
            urgent,
            priority: 0,
        };
        let members = (0..self.rng.u32(2..=self.processes)).map(|process| Member {
            process: ProcessId(process),
            event: EventId(0),
            weak: self.rng.bool(),
        });
        let mut network = Network {
            vectors: vec![network::Vector {
                members: members.collect(),
            }],
            variables: vec![
                variable("v[0]", (0, 1), 0, Storage::State),
                variable("v[1]", (0, 1), 0, Storage::State),
                variable("flip.bit", (0, 1), 0, Storage::Local),
            ],
            clocks: clocks(self.processes),
            channels: vec![
                channel("pair", false, false),
                channel("all", true, false),
                channel("now", self.chance(30), true),
            ],
            functions: vec![Function {
                name: "flip".into(),
                parameters: vec![VariableId(PARAMETER)],
                result: None,
                body: vec![Statement::Evaluate(assign(through(PARAMETER), flipped))],
            }],
            processes: (0..self.processes).map(|it| self.process(it)).collect(),
            default_priority: 0,
        };
        if self.couplings.contains(&Progress) {
            let quotient = binary(int(1), BinaryOp::Divide, load(SHARED));
            let number = binary(load(SHARED), BinaryOp::Subtract, load(SHARED + 1));
            let measure = self.pick([number.clone(), number, load(SHARED), quotient]);
            network.functions.push(Function {
                name: Network::PROGRESS_MEASURE.into(),
                parameters: Vec::new(),
                result: Some((-1, 1)),
                body: vec![Statement::Return(Some(measure), HERE)],
            });
        }
        network
    }

    /// Two processes are somewhere past their start.
    fn meeting(&mut self) -> Vec<Formula> {
        let first = self.rng.u32(0..self.processes);
        let pair = [first, (first + 1) % self.processes];
        pair.map(|process| at(process, self.rng.u32(1..=2))).into()
    }

    fn queries(&mut self, network: &Network) -> Vec<Query> {
        let mut timed = self.meeting();
        for _ in 0..2 {
            let clock = self.any_clock();
            timed.push(self.constraint(clock, None));
        }
        let clock = Quantity::Clock(ClockId(self.rng.u32(0..self.processes)));
        let measure = self.pick([Query::Supremum, Query::Infimum]);
        let number = vec![Quantity::Integer(state_number(network))];
        vec![
            Query::Bounds(Formula::default(), number.clone()),
            Query::Supremum(Formula::default(), number),
            Query::Possibly(Formula::And(timed)),
            Query::Possibly(Formula::And(
                [self.meeting(), vec![Formula::Deadlock]].concat(),
            )),
            measure(Formula::And(self.meeting()), vec![clock]),
        ]
    }
}

/// Differs for any two discrete states, so that its `bounds` say which are reachable.
pub fn state_number(network: &Network) -> Expr {
    let mut number = binary(load(SHARED), BinaryOp::Multiply, int(2));
    number = binary(number, BinaryOp::Add, load(SHARED + 1));
    for (index, process) in (0..).zip(&network.processes) {
        number = binary(number, BinaryOp::Multiply, int(LOCATIONS as i32));
        for location in 1..process.locations.len() as u32 {
            let here = Expr::At(ProcessId(index), LocationId(location));
            let digit = binary(here, BinaryOp::Multiply, int(location as i32));
            number = binary(number, BinaryOp::Add, digit);
        }
    }
    number
}

/// Has all that are `always`, one of the couplings, and each of the others by chance.
fn case(seed: u64, always: &[Coupling], couplings: &[Coupling], others: &[Coupling]) -> Case {
    let mut rng = Rng::with_seed(seed);
    let mut chosen = vec![couplings[rng.usize(..couplings.len())]];
    chosen.extend(
        couplings
            .iter()
            .chain(others)
            .filter(|_| rng.u8(0..100) < 18),
    );
    chosen.extend(always);
    let mut generator = Generator {
        couplings: chosen,
        processes: [2, 3, 3, 3, 4][rng.usize(0..5)],
        largest: rng.i32(2..=3),
        rng,
    };
    let network = generator.network();
    Case {
        queries: generator.queries(&network),
        network,
        largest: generator.largest,
        overflow: Default::default(),
        format: None,
    }
}

const SYNCHRONISING: [Coupling; 5] = [Handshake, Broadcast, UrgentChannel, Vector, Urgency];
const SHARING: [Coupling; 6] = [
    Variable,
    WatchedVariable,
    Overflow,
    Clock,
    WatchedClock,
    Difference,
];

#[test]
fn local_time_keeps_the_answers_of_processes_that_only_synchronise() {
    let tally = campaign(|seed| case(seed, &[], &SYNCHRONISING, &[]), 100);
    assert!(tally.of("answers with local-time") > 500);
}

#[test]
fn local_time_keeps_the_answers_of_processes_that_share_variables_and_clocks() {
    let tally = campaign(|seed| case(seed, &[], &SHARING, &SYNCHRONISING), 150);
    assert!(tally.of("answers with local-time") > 500);
    assert!(tally.of("errors") > 0);
}

#[test]
fn the_sweep_line_keeps_the_answers_under_any_measure() {
    let tally = campaign(
        |seed| case(seed, &[Progress, Variable], &SHARING, &SYNCHRONISING),
        200,
    );
    assert!(tally.of("answers with sweep-line") > 50);
}

#[test]
fn bounds_from_current_values_keep_the_answers() {
    let tally = campaign(
        |seed| {
            case(
                seed,
                &[OwnBound],
                &[Handshake, Broadcast, Clock, WatchedClock],
                &[Variable],
            )
        },
        100,
    );
    assert!(tally.of("values") > 200);
}
