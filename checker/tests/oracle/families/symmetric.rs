//! Networks of like processes that know each other by ids, and the same with one thing askew.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use fastrand::Rng;
use tazo_checker::network::BinaryOp::{Add, Equal, Less, NotEqual, Remainder};
use tazo_checker::network::*;
use tazo_checker::{Progress, Quantity, Query, verify};

use crate::build::*;
use crate::campaign::campaign;
use crate::compare::Case;
use crate::setting::Setting;

/// A network on which a plain search explores more states is drawn again.
const MAX_EXPLORED: u64 = 2_000;

// The cells. Each array has room for the largest family, and is indexed by ids from 0.
const MOST: u32 = 5;
const OWNER: u32 = 0;
const COUNT: u32 = 1;
const FLAGS: u32 = 2;
const SAVED: u32 = FLAGS + MOST;
const PEERS: u32 = SAVED + MOST;
const OWN: u32 = PEERS + MOST;
const KNOWS: u32 = OWN + MOST;
const SELECT: u32 = KNOWS + MOST * MOST;
const BOUND: u32 = SELECT + 1;
const LOOPED: u32 = SELECT + 2;
const CHOSEN: u32 = SELECT + 3;
const TARGET: u32 = SELECT + 4;
const RESULT: u32 = SELECT + 5;

// The channels: one for each id, and two more.
const ALL: u32 = MOST;
const ANY: u32 = MOST + 1;

/// What makes a network only nearly symmetric.
#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    /// Ids are compared by order.
    Order,
    /// The last member has one different constant.
    Constant,
    /// The last member uses the first one's variable.
    Shared,
    /// A loop takes the last id that will do: for a global, or through a reference for a caller's local.
    LastFit,
    /// An id is written out.
    Named,
    Priority,
}

struct Family {
    rng: Rng,
    size: u32,
    flaw: Flaw,
    /// A random subset of the kinds of test and update, one to a bit.
    kinds: u32,
    /// The member that is being written, if it is no controller.
    me: Option<u32>,
    selects: bool,
}

impl Family {
    /// A kind below `count`, mostly one of those in use.
    fn kind(&mut self, count: u32, first_bit: u32) -> u32 {
        let kind = self.rng.u32(0..count);
        let used = |&kind: &u32| kind == 0 || self.kinds >> (first_bit + kind) & 1 == 1;
        (kind..count).find(used).unwrap_or(0)
    }

    fn is_flawed(&mut self, flaw: Flaw) -> bool {
        self.rng.bool() && self.flaw == flaw
    }

    fn is_last(&self) -> bool {
        self.me == Some(self.size - 1)
    }

    fn mine(&self) -> Expr {
        self.me.map_or(load(SELECT), |me| int(me as i32))
    }

    fn id(&mut self) -> Expr {
        match self.kind(4, 0) {
            _ if self.is_flawed(Flaw::Named) && self.rng.bool() => int(0),
            1 if self.selects => load(SELECT),
            2 => load(OWNER),
            3 => Expr::Load(self.of(PEERS, self.mine())),
            _ => self.mine(),
        }
    }

    fn of(&self, first: u32, id: Expr) -> Place {
        match id {
            Expr::Constant(id) => fixed(first + id as u32),
            id => element(first, self.size, id),
        }
    }

    fn own(&mut self) -> Place {
        let shared = self.is_flawed(Flaw::Shared) && self.is_last();
        self.of(OWN, if shared { int(0) } else { self.mine() })
    }

    fn knows(&mut self) -> Place {
        let (row, column) = (self.id(), self.id());
        let mut place = element(KNOWS, self.size, row);
        place.indices[0].stride = self.size;
        place.indices.extend(element(0, self.size, column).indices);
        place
    }

    /// 1 or 2.
    fn constant(&mut self) -> Expr {
        let (value, differs) = (self.rng.i32(1..=2), self.is_flawed(Flaw::Constant));
        int(if differs && self.is_last() {
            3 - value
        } else {
            value
        })
    }

    fn clock(&mut self) -> Place {
        match self.kind(3, 4) {
            1 => fixed(self.size),
            2 => {
                let id = self.id();
                self.of(0, id)
            }
            _ => self.of(0, self.mine()),
        }
    }

    fn constraint(&mut self) -> Formula {
        use Relation::*;
        let relation = [Less, LessEqual, GreaterEqual, GreaterEqual, Greater][self.rng.usize(0..5)];
        let minus = (self.kind(2, 7) == 1 && self.size < 4).then(|| self.clock());
        compare(self.clock(), minus, relation, self.constant())
    }

    fn test(&mut self) -> Expr {
        let equality = if self.rng.bool() { Equal } else { NotEqual };
        let flag = |this: &Self, id| binary(Expr::Load(this.of(FLAGS, id)), equality, int(1));
        match self.kind(8, 9) {
            _ if self.is_flawed(Flaw::Order) => binary(load(OWNER), Less, self.mine()),
            1 => {
                let id = self.id();
                flag(self, id)
            }
            2 => Expr::Quantified(
                Quantifier::Exists,
                VariableId(BOUND),
                flag(self, load(BOUND)).into(),
                HERE,
            ),
            3 => binary(Expr::Load(self.own()), equality, self.constant()),
            4 => binary(load(COUNT), Less, self.constant()),
            5 if self.size < 4 => binary(Expr::Load(self.knows()), equality, int(0)),
            6 => Expr::Equal(fixed(FLAGS), fixed(SAVED), self.size),
            7 => binary(Expr::Call(FunctionId(1), vec![], HERE), equality, int(1)),
            _ => binary(load(OWNER), equality, self.id()),
        }
    }

    fn update(&mut self) -> Expr {
        let bit = int(self.rng.i32(0..=1));
        match self.kind(9, 17) {
            _ if self.is_flawed(Flaw::LastFit) => {
                Expr::Call(FunctionId([2, 4][self.rng.usize(0..2)]), vec![], HERE)
            }
            1 | 2 => {
                let id = self.id();
                assign(self.of(FLAGS, id), bit)
            }
            3 => assign(self.own(), self.constant()),
            // Now and then it leaves its range.
            4 if self.rng.u8(0..4) == 0 => update(fixed(COUNT), Some(Add), int(1), true),
            4 => assign(
                fixed(COUNT),
                binary(binary(load(COUNT), Add, int(1)), Remainder, int(3)),
            ),
            5 if self.size < 4 => assign(self.knows(), bit),
            6 if self.size < 4 => Expr::Copy {
                to: fixed(SAVED),
                from: fixed(FLAGS),
                len: self.size,
            },
            7 => Expr::Call(FunctionId(0), vec![Expr::Address(fixed(FLAGS))], HERE),
            8 if self.size < 4 => assign(self.of(PEERS, self.mine()), self.id()),
            _ => assign(fixed(OWNER), self.id()),
        }
    }

    fn functions(&self) -> Vec<Function> {
        use Statement::*;
        let flag = || Expr::Load(self.of(FLAGS, load(LOOPED)));
        let each = |body| ForEach(VariableId(LOOPED), body);
        let passed = Place {
            base: through(TARGET).base,
            ..self.of(0, load(LOOPED))
        };
        let clear = vec![each(vec![Evaluate(assign(passed, int(0)))])];
        let found = vec![Return(Some(int(1)), HERE)];
        let any = vec![
            each(vec![If(flag(), found, vec![])]),
            Return(Some(int(0)), HERE),
        ];
        let choose = |place| {
            let take = vec![Evaluate(assign(place, load(LOOPED)))];
            vec![each(vec![If(flag(), vec![], take)])]
        };
        let delegate = [
            assign(fixed(CHOSEN), load(OWNER)),
            Expr::Call(FunctionId(3), vec![Expr::Address(fixed(CHOSEN))], HERE),
            assign(fixed(OWNER), load(CHOSEN)),
        ];
        let function = |name: &str, parameters, result, body| Function {
            name: name.into(),
            parameters,
            result,
            body,
        };
        vec![
            function("clear", vec![VariableId(TARGET)], None, clear),
            function("any", vec![], Some((0, 1)), any),
            function("choose", vec![], None, choose(fixed(OWNER))),
            function(
                "fill",
                vec![VariableId(RESULT)],
                None,
                choose(through(RESULT)),
            ),
            function("delegate", vec![], None, delegate.map(Evaluate).into()),
        ]
    }

    fn edge(&mut self, source: u32, target: u32) -> Edge {
        self.selects = self.rng.u8(0..4) == 0 || self.me.is_none();
        let role = [Synchronisation::Send, Synchronisation::Receive][self.rng.usize(0..2)];
        let synchronisation = match (self.rng.bool(), self.kind(5, 26)) {
            (true, 1) => {
                let id = self.id();
                role(self.of(0, id))
            }
            (true, 2) => role(fixed(ALL)),
            (true, 3) => role(fixed(ANY)),
            (true, 4) => Synchronisation::Event(EventId(self.rng.u32(0..2))),
            _ => Synchronisation::Internal,
        };
        let mut guard = Vec::new();
        guard.extend((self.rng.u8(0..3) == 0).then(|| Formula::Test(self.test())));
        guard.extend((self.rng.u8(0..3) == 0).then(|| self.constraint()));
        let mut update: Vec<_> = (0..self.rng.u8(0..=2)).map(|_| self.update()).collect();
        update.extend(
            self.rng
                .bool()
                .then(|| set_clock(self.clock(), None, int(0))),
        );
        Edge {
            source: LocationId(source),
            target: LocationId(target),
            select: Vec::from_iter(self.selects.then_some(VariableId(SELECT))),
            guard: Formula::And(guard),
            synchronisation,
            update,
        }
    }

    fn process(&mut self, name: String, count: u32) -> Process {
        let mut locations = Vec::new();
        for index in 0..count {
            let clock = fixed(self.me.unwrap_or(self.size));
            let invariant = compare(clock, None, Relation::LessEqual, self.constant());
            locations.push(Location {
                name: format!("l{index}"),
                urgency: [Urgency::Urgent, Urgency::Committed]
                    .get(self.rng.usize(0..16))
                    .copied()
                    .unwrap_or_default(),
                invariant: Formula::And(Vec::from_iter(
                    (self.rng.u8(0..3) == 0).then_some(invariant),
                )),
            });
        }
        let mut edges: Vec<_> = (0..count)
            .map(|it| self.edge(it, (it + 1) % count))
            .collect();
        for _ in 0..self.rng.u8(0..=2) {
            let (source, target) = (self.rng.u32(0..count), self.rng.u32(0..count));
            edges.push(self.edge(source, target));
        }
        let priority = i32::from(self.flaw == Flaw::Priority && self.is_last());
        Process {
            name,
            locations,
            initial: vec![LocationId(0)],
            edges,
            priority,
        }
    }

    /// Writes something once for each member, with the same random choices.
    fn each<T>(&mut self, mut write: impl FnMut(&mut Self, u32) -> T) -> Vec<T> {
        let (start, size) = (self.rng.clone(), self.size);
        let write = |me| {
            (self.rng, self.me) = (start.clone(), Some(me));
            write(self, me)
        };
        (0..size).map(write).collect()
    }

    fn variables(&mut self) -> Vec<Variable> {
        let ids = (0, self.size as i32 - 1);
        // Some start as nobody's, and some as the first member's.
        let owner = if self.kinds & 0b1100 == 0 { -1 } else { 0 };
        let own = if self.rng.u8(0..6) == 0 {
            Storage::Meta
        } else {
            Storage::State
        };
        let cell = |cell| match cell {
            OWNER => ("owner", (owner, ids.1), owner, Storage::State),
            COUNT => ("count", (0, 2), 0, Storage::State),
            FLAGS..SAVED => (
                "flag",
                (0, 1),
                i32::from(cell == FLAGS && self.rng.u8(0..4) == 0),
                Storage::State,
            ),
            PEERS..OWN => ("peer", ids, 0, Storage::State),
            OWN..KNOWS => ("own", (0, 2), 0, own),
            SELECT..CHOSEN => ("i", ids, 0, Storage::Local),
            CHOSEN => ("chosen", (owner, ids.1), 0, Storage::Local),
            TARGET | RESULT => ("target", (0, i32::MAX), 0, Storage::Local),
            _ => ("bit", (0, 1), 0, Storage::State),
        };
        let cells = (0..=RESULT).map(cell).zip(0..);
        cells
            .map(|((name, range, initial, storage), at)| {
                variable(&format!("{name}{at}"), range, initial, storage)
            })
            .collect()
    }

    fn network(&mut self) -> Network {
        let count = if self.size < 4 {
            self.rng.u32(2..=3)
        } else {
            2
        };
        let mut processes = self.each(|this, me| this.process(format!("P{me}"), count));
        let member = |process, event, weak| Member {
            process: ProcessId(process),
            event: EventId(event),
            weak,
        };
        let weak = self.rng.bool();
        let mut members: Vec<_> = (0..self.size).map(|it| member(it, 0, weak)).collect();
        self.rng.shuffle(&mut members);
        let mut vectors = vec![Vector { members }];
        if self.rng.bool() {
            self.me = None;
            processes.push(self.process("Control".into(), 2));
            let pair = |it| Vector {
                members: vec![member(self.size, 1, false), member(it, 1, false)],
            };
            vectors.extend((0..self.size).map(pair));
        }
        let (broadcast, priority) = (self.rng.bool(), i32::from(self.rng.u8(0..8) == 0));
        let channel = |at| Channel {
            name: format!("c{at}"),
            broadcast: at == ALL || (at < ALL && broadcast),
            urgent: false,
            priority: if at < ALL { priority } else { 0 },
        };
        Network {
            variables: self.variables(),
            clocks: clocks(self.size + 1),
            channels: (0..=ANY).map(channel).collect(),
            functions: self.functions(),
            processes,
            vectors,
            default_priority: 0,
        }
    }

    /// What holds of one member.
    fn property(&mut self, me: u32) -> Formula {
        (self.me, self.selects) = (Some(me), false);
        let more = match self.rng.u8(0..4) {
            0 => Formula::Test(self.test()),
            1 => self.constraint(),
            _ => Formula::default(),
        };
        Formula::And(vec![at(me, self.rng.u32(0..2)), more])
    }

    fn formula(&mut self) -> Formula {
        let properties = self.each(Self::property);
        match self.rng.u8(0..6) {
            0 => properties[0].clone(),
            1 => Formula::And(vec![properties[1].clone(), not(self.property(0))]),
            2 => Formula::Or(properties),
            3 => {
                let pairs = (0..properties.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
                let both =
                    |pair: [usize; 2]| Formula::And(pair.map(|it| properties[it].clone()).into());
                Formula::Or(pairs.map(both).collect())
            }
            _ => Formula::And(properties),
        }
    }

    fn queries(&mut self) -> Vec<Query> {
        let moved = self.each(|_, me| Expr::At(ProcessId(me), LocationId(1)));
        let sum = moved
            .into_iter()
            .fold(load(COUNT), |sum, more| binary(sum, Add, more));
        let clock = ClockId(if self.rng.bool() { 0 } else { self.size });
        let quantity = [
            Quantity::Integer(sum),
            Quantity::Integer(load(OWNER)),
            Quantity::Clock(clock),
        ];
        let measure = [Query::Supremum, Query::Infimum, Query::Bounds][self.rng.usize(0..3)];
        vec![
            Query::Possibly(Formula::And(vec![self.formula(), self.formula()])),
            Query::Invariantly(not(self.formula())),
            Query::Invariantly(not(Formula::Deadlock)),
            measure(self.formula(), vec![quantity[self.rng.usize(0..3)].clone()]),
            match self.rng.bool() {
                true => Query::Eventually(self.formula()),
                false => Query::LeadsTo(self.formula(), self.formula()),
            },
        ]
    }
}

fn is_small(case: &Case) -> bool {
    let mut options = Setting::PLAIN.options();
    let interrupt = options.interrupt.clone();
    options.progress = Some(Arc::new(move |progress: Progress| {
        interrupt.fetch_or(progress.explored > MAX_EXPLORED, Ordering::Relaxed);
    }));
    case.queries
        .chunks(1)
        .all(|query| verify(&case.network, query, &options).unwrap()[0].explored <= MAX_EXPLORED)
}

fn case(seed: u64, flaws: &[Flaw]) -> Case {
    let mut rng = Rng::with_seed(seed);
    let mut cases = std::iter::repeat_with(|| draw(rng.fork(), flaws));
    cases.find(is_small).expect("the draws never end")
}

fn draw(mut rng: Rng, flaws: &[Flaw]) -> Case {
    let size = [2, 2, 3, 3, 3, 4, 4, MOST][rng.usize(0..8)];
    // Each kind is used by a quarter of the networks, and those that synchronise by half.
    let mut kinds = rng.u32(..) & (rng.u32(..) | u32::MAX << 26);
    if size > 3 {
        kinds &= !(0b11 << 5);
    }
    let flaw = flaws[rng.usize(..flaws.len())];
    let mut family = Family {
        rng,
        size,
        flaw,
        kinds,
        me: None,
        selects: false,
    };
    Case {
        network: family.network(),
        queries: family.queries(),
        largest: 2,
        overflow: Default::default(),
        format: None,
    }
}

#[test]
fn symmetric_networks_keep_their_answers() {
    let tally = campaign(|seed| case(seed, &[Flaw::None]), 40);
    assert!(tally.of("answers with symmetry") > 150);
}

#[test]
fn nearly_symmetric_networks_keep_their_answers() {
    use Flaw::*;
    let tally = campaign(
        |seed| case(!seed, &[Order, Constant, Shared, LastFit, Named, Priority]),
        40,
    );
    assert!(tally.of("answers with symmetry") > 50);
}
