//! Seeded random networks and queries.
//!
//! Each network uses a random few of the features, which finds more faults than using them all
//! at once and keeps the region graphs small.

mod data;

use fastrand::Rng;
use tazo_checker::network::Relation::*;
use tazo_checker::network::*;
use tazo_checker::{Overflow, Quantity, Query};
use tazo_frontend::Format;

use crate::build::*;
use crate::compare::Case;

#[derive(Clone, Copy)]
struct Uses {
    arrays: bool,
    /// Values are looked up in an array of constants.
    table: bool,
    arithmetic: bool,
    /// The arithmetic goes past 32 bits.
    overflows: bool,
    functions: bool,
    meta: bool,
    select: bool,
    channels: bool,
    vectors: bool,
    urgency: bool,
    several_initial: bool,
    odd_invariants: bool,
    channel_priorities: bool,
    process_priorities: bool,
    diagonals: bool,
    variable_bounds: bool,
    clock_arrays: bool,
    offsets: bool,
    copies: bool,
    faults: bool,
    stopwatches: bool,
    /// Each process keeps to one clock.
    own_clocks: bool,
    /// The processes differ in nothing but their clocks.
    twins: bool,
    /// There is a variable of either sign, and one of all 32 bits.
    signs: bool,
}

struct Generator {
    rng: Rng,
    uses: Uses,
    clocks: u32,
    own_clock: Option<u32>,
    /// The greatest constant that a clock meets.
    largest: i32,
    /// The local cells, with values in `0..=2`, that may be read.
    scope: Vec<u32>,
    can_work: bool,
}

pub fn case(seed: u64) -> Case {
    generate(seed, Flavour::General)
}

/// A case with up to five clocks, and with variables that are negative or wrap around.
pub fn wide_case(seed: u64) -> Case {
    generate(!seed, Flavour::Wide)
}

/// A case that mostly keeps to what TChecker's format has.
pub fn tchecker_case(seed: u64) -> Case {
    generate(seed ^ 1 << 62, Flavour::TChecker)
}

/// A case that is rich in invalid evaluations, and in all that may spare a search from meeting them.
pub fn faulty_case(seed: u64) -> Case {
    generate(seed ^ 1 << 61, Flavour::Faulty)
}

#[derive(Clone, Copy, PartialEq)]
enum Flavour {
    General,
    Wide,
    TChecker,
    Faulty,
}

fn generate(seed: u64, flavour: Flavour) -> Case {
    let mut rng = Rng::with_seed(seed);
    let mut percent = |chance| rng.u8(0..100) < chance;
    let stopwatches = percent(5);
    let mut uses = Uses {
        arrays: percent(15),
        table: flavour != Flavour::TChecker,
        arithmetic: percent(20),
        functions: percent(20),
        meta: percent(10),
        select: percent(25),
        channels: percent(60),
        vectors: percent(20),
        urgency: percent(35),
        several_initial: percent(10),
        odd_invariants: percent(25),
        channel_priorities: percent(20),
        process_priorities: percent(20),
        diagonals: percent(25) && !stopwatches,
        variable_bounds: percent(25),
        clock_arrays: percent(15),
        offsets: percent(25),
        copies: percent(15),
        faults: percent(8) && !stopwatches,
        stopwatches,
        own_clocks: percent(30),
        twins: percent(10),
        overflows: percent(50),
        signs: flavour == Flavour::Wide,
    };
    if flavour == Flavour::TChecker {
        (uses.vectors, uses.select, uses.channels) = (uses.channels, false, false);
        (
            uses.arrays,
            uses.arithmetic,
            uses.functions,
            uses.stopwatches,
        ) = Default::default();
        (uses.channel_priorities, uses.process_priorities) = (false, false);
    }
    let has_faulty_queries = flavour == Flavour::Faulty && seed.is_multiple_of(2);
    if flavour == Flavour::Faulty {
        (uses.faults, uses.stopwatches) = (!has_faulty_queries, false);
        for used in [
            &mut uses.arrays,
            &mut uses.arithmetic,
            &mut uses.diagonals,
            &mut uses.variable_bounds,
            &mut uses.odd_invariants,
        ] {
            *used |= percent(50);
        }
    }
    let mut generator = Generator {
        uses,
        clocks: [1, 2, 2, 2, 2, 3, 3][rng.usize(0..7)].max(1 + u32::from(uses.diagonals)),
        own_clock: None,
        largest: rng.i32(2..=3),
        scope: Vec::new(),
        can_work: false,
        rng,
    };
    if flavour == Flavour::Wide {
        generator.clocks += generator.rng.u32(0..=2);
    }
    let network = generator.network();
    let overflow = generator.pick([Overflow::Wrap, Overflow::Wrap, Overflow::Error]);
    generator.uses.faults = has_faulty_queries;
    generator.uses.overflows &= has_faulty_queries || overflow == Overflow::Wrap;
    generator.largest += generator.pick([0, 0, 0, 2]);
    Case {
        queries: generator.queries(&network),
        network,
        largest: generator.largest,
        overflow,
        format: Some(match flavour {
            Flavour::TChecker => Format::TChecker,
            _ => [Format::UppaalXta, Format::UppaalXml][seed as usize % 2],
        }),
    }
}

impl Generator {
    fn pick<T, const N: usize>(&mut self, items: [T; N]) -> T {
        self.rng.choice(items).expect("there is a choice")
    }

    fn percent(&mut self, chance: u8) -> bool {
        self.rng.u8(0..100) < chance
    }

    /// Whether to write something that may be an invalid evaluation.
    fn slips(&mut self) -> bool {
        self.uses.faults && self.percent(25)
    }

    fn priority(&mut self, used: bool) -> i32 {
        self.rng.i32(0..=2) * i32::from(used)
    }

    fn network(&mut self) -> Network {
        let (variables, functions) = (self.variables(), self.functions());
        // Two channels that form an array, and a third.
        let kinds = [(); 2].map(|()| (self.rng.bool(), self.percent(20)));
        let channels: Vec<_> = [("c[0]", kinds[0]), ("c[1]", kinds[0]), ("d", kinds[1])]
            .map(|(name, (broadcast, urgent))| Channel {
                name: name.into(),
                broadcast,
                urgent,
                priority: self.priority(self.uses.channel_priorities),
            })
            .into();
        let count = self
            .pick([1, 2, 2, 2, 3, 3])
            .max(1 + u32::from(self.uses.channels));
        let first = self.rng.clone();
        let processes = (0..count).map(|index| {
            if self.uses.twins {
                self.rng = first.clone();
            }
            self.own_clock =
                (self.uses.own_clocks || self.uses.twins).then_some(index % self.clocks);
            self.process(index, 6 - count, &channels)
        });
        let processes = processes.collect();
        self.own_clock = None;
        let vectors = if self.uses.vectors {
            self.rng.u32(2..=3)
        } else {
            0
        };
        Network {
            variables,
            clocks: clocks(self.clocks),
            channels,
            functions,
            processes,
            vectors: (0..vectors).map(|it| self.vector(count, it % 2)).collect(),
            default_priority: self.priority(self.uses.channel_priorities),
        }
    }

    fn vector(&mut self, processes: u32, event: u32) -> Vector {
        let mut members: Vec<_> = (0..processes)
            .map(|process| Member {
                process: ProcessId(process),
                event: EventId(event ^ u32::from(self.percent(15))),
                weak: self.percent(40),
            })
            .collect();
        self.rng.shuffle(&mut members);
        members.truncate(self.pick([1, 2, 2, 3, 3]));
        Vector { members }
    }

    fn process(&mut self, index: u32, most: u32, channels: &[Channel]) -> Process {
        let count = self.rng.u32(2..=most);
        let locations = (0..count).map(|it| self.location(it)).collect();
        // A ring keeps most locations reachable, and the other edges go anywhere.
        let edges = (0..count + self.rng.u32(0..=4) - 1).map(|it| {
            let ring = (it < count).then_some((it, (it + 1) % count));
            let ends = ring.unwrap_or_else(|| (self.rng.u32(0..count), self.rng.u32(0..count)));
            self.edge(ends, channels)
        });
        let edges = edges.collect();
        let initial = 0..=u32::from(self.uses.several_initial && self.rng.bool());
        Process {
            name: format!("P{index}"),
            locations,
            initial: initial.map(LocationId).collect(),
            edges,
            priority: self.priority(self.uses.process_priorities),
        }
    }

    fn location(&mut self, index: u32) -> Location {
        let mut parts = Vec::new();
        if self.percent(45) {
            let (relation, bound) = match self.pick([Less, LessEqual, LessEqual]) {
                relation if self.uses.variable_bounds && self.rng.bool() => {
                    (relation, self.small(1))
                }
                relation => (relation, int(self.rng.i32(1..=self.largest))),
            };
            parts.push(compare(self.clock(), None, relation, bound));
        }
        if self.uses.odd_invariants && self.percent(if index == 0 { 10 } else { 50 }) {
            parts.push(self.conjunct(true));
        }
        if self.uses.stopwatches && self.percent(40) {
            let rate = self.below(2);
            parts.push(Formula::Rate(Box::new((self.clock(), rate))));
        }
        let urgent = self.uses.urgency && self.percent(30);
        Location {
            name: format!("l{index}"),
            urgency: match urgent {
                true => self.pick([Urgency::Urgent, Urgency::Committed]),
                false => Urgency::Normal,
            },
            invariant: Formula::And(parts),
        }
    }

    fn edge(&mut self, (source, target): (u32, u32), channels: &[Channel]) -> Edge {
        if self.uses.select && self.percent(40) {
            self.scope = (data::SELECT..data::SELECT + self.pick([1, 1, 2])).collect();
        }
        let mut timed = true;
        let synchronisation = if self.uses.vectors && self.percent(45) {
            Synchronisation::Event(EventId(self.rng.u32(0..2)))
        } else if self.uses.channels && self.percent(60) {
            let (first, channel) = match self.percent(35) {
                true => (0, element(0, 2, self.below(2))),
                false => (2, fixed(2)),
            };
            timed = !channels[first].urgent;
            self.pick([Synchronisation::Send, Synchronisation::Receive])(channel)
        } else {
            Synchronisation::Internal
        };
        let guard = (0..self.pick([0, 0, 1, 1, 1, 2])).map(|_| self.conjunct(timed));
        let guard = Formula::And(guard.collect());
        let update = (0..self.pick([0, 1, 1, 1, 2, 2, 3])).map(|_| match self.percent(65) {
            true => self.reset(),
            false => self.assignment(),
        });
        Edge {
            source: LocationId(source),
            target: LocationId(target),
            guard,
            synchronisation,
            update: update.collect(),
            select: self.scope.drain(..).map(VariableId).collect(),
        }
    }

    fn clock(&mut self) -> Place {
        self.own_clock.map_or_else(|| self.any_clock(), fixed)
    }

    fn any_clock(&mut self) -> Place {
        if self.uses.clock_arrays && self.rng.bool() {
            return element(0, self.clocks, self.below(self.clocks));
        }
        fixed(self.rng.u32(0..self.clocks))
    }

    fn constraint(&mut self) -> Formula {
        let relation = self.pick([Less, LessEqual, Equal, GreaterEqual, GreaterEqual, Greater]);
        let clock = self.clock();
        let mut minus = (self.uses.diagonals && self.percent(45)).then(|| self.any_clock());
        if minus.as_ref() == Some(&clock) {
            minus = Some(self.any_clock());
        }
        let bound = match self.uses.variable_bounds && self.rng.bool() {
            true if self.uses.signs && self.percent(40) => load(data::SIGNED),
            true if self.percent(20) => binary(self.small(0), BinaryOp::Subtract, int(1)),
            true => self.small(1),
            false if minus.is_some() => int(self.rng.i32(-2..=2)),
            false => int(self.rng.i32(0..=self.largest)),
        };
        compare(clock, minus, relation, bound)
    }

    /// A convex formula.
    fn conjunct(&mut self, timed: bool) -> Formula {
        match self.rng.u8(0..12) {
            _ if !timed => Formula::Test(self.test()),
            0..=2 => Formula::Test(self.test()),
            3 => Formula::Or(vec![Formula::Test(self.test()), self.constraint()]),
            4 => {
                let negated = not(Formula::And(vec![self.constraint(), self.conjunct(false)]));
                Some(negated).filter(Formula::is_convex).unwrap_or_default()
            }
            _ => self.constraint(),
        }
    }

    fn formula(&mut self, network: &Network, depth: u32) -> Formula {
        if depth > 0 && self.percent(65) {
            let parts = vec![
                self.formula(network, depth - 1),
                self.formula(network, depth - 1),
            ];
            return self.pick([Formula::And, Formula::Or])(parts);
        }
        let atom = match self.rng.u8(0..12) {
            0 => Formula::Deadlock,
            1 | 2 => Formula::Test(self.test()),
            3..=6 => self.constraint(),
            _ => {
                let process = self.rng.usize(..network.processes.len());
                let location = self.rng.usize(..network.processes[process].locations.len());
                at(process as u32, location as u32)
            }
        };
        if self.percent(30) { not(atom) } else { atom }
    }

    fn queries(&mut self, network: &Network) -> Vec<Query> {
        let measured = Quantity::Clock(ClockId(self.rng.u32(0..self.clocks)));
        let quantities = vec![Quantity::Integer(self.any(1)), measured];
        let measure = self.pick([
            Query::Supremum,
            Query::Supremum,
            Query::Infimum,
            Query::Bounds,
        ]);
        let mut formula = |depth| self.formula(network, depth);
        let mut queries = vec![
            Query::Possibly(Formula::And(vec![formula(0), formula(0), formula(1)])),
            Query::Invariantly(Formula::Or(vec![formula(0), formula(2)])),
            Query::Invariantly(Formula::Or(vec![not(Formula::Deadlock), formula(0)])),
            Query::PotentiallyAlways(Formula::Or(vec![formula(0), formula(1)])),
            Query::Eventually(formula(1)),
            Query::LeadsTo(formula(1), formula(1)),
            measure(formula(1), quantities),
        ];
        if self.uses.faults {
            // What comes before an invalid part may spare it. What comes after may not.
            let quotient = binary(int(1), BinaryOp::Divide, self.small(0));
            let parts = vec![
                self.constraint(),
                Formula::Test(quotient),
                self.formula(network, 0),
            ];
            queries.push(Query::Possibly(Formula::And(parts)));
        }
        queries
    }
}
