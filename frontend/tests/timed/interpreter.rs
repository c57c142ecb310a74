//! Plays the token game on a graph, through every state. It knows nothing of automata or zones:
//! time moves from one region to the next.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};

use crate::graph::{Effect, Graph, Kind, MAX, Payload, Test, Wait};

const MAX_STATES: usize = 3_000;
const MAX_TOKENS: usize = 7;

/// A whole part, and the rank of the fraction among all clocks'. Rank 0 is no fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Clock(u8, u8);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Doing {
    Arrived,
    /// To send a signal with this value.
    Offering(u8),
    Leaving(Vec<usize>),
    /// For the first event along these edges.
    Racing(Vec<usize>),
    /// For the time on an edge.
    Waiting(usize),
    Timing,
    Joining(usize),
    /// With a number that tells this call from others.
    Calling(usize),
    Stuck,
    Overflowing,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Token {
    /// Its outermost activity, then the number of each call.
    run: Vec<usize>,
    node: usize,
    doing: Doing,
    waited: Option<Clock>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    tokens: Vec<Token>,
    /// That of each activity, then the master clock.
    clocks: Vec<Clock>,
    variable: u8,
    /// The values that wait, for each signal.
    queues: [Vec<u8>; 3],
}

#[derive(Default)]
pub struct Seen {
    pub entered: BTreeSet<usize>,
    pub stuck: BTreeSet<usize>,
    pub deadlocked: BTreeSet<usize>,
    pub overflowing: BTreeSet<usize>,
    /// Each node with each value of the variable while a token is there.
    pub values: BTreeSet<(usize, u8)>,
    /// Whether the first activity has ended, with the master clock.
    pub moments: BTreeSet<(bool, Clock)>,
}

struct Game<'g> {
    graph: &'g Graph,
    seen: Seen,
}

impl Clock {
    const BEYOND: Self = Self(MAX + 1, 0);

    pub fn is(self, relation: &str, bound: u8) -> bool {
        holds(self.cmp(&Self(bound, 0)), relation)
    }
}

fn holds(order: Ordering, relation: &str) -> bool {
    relation.contains(['<', '=', '>'][(order as i8 + 1) as usize])
}

/// `None` if there are too many states or tokens.
pub fn explore(graph: &Graph) -> Option<Seen> {
    let mut game = Game {
        graph,
        seen: Seen::default(),
    };
    let is_called = |activity| graph.nodes.iter().any(|it| it.1 == Kind::Call(activity));
    let roots = (0..graph.activities).filter(|&activity| !is_called(activity));
    let tokens = roots
        .map(|activity| game.start(activity, vec![activity]))
        .collect();
    let clocks = vec![Clock::default(); graph.activities + 1];
    let (mut ahead, mut known) = (
        vec![State {
            tokens,
            clocks,
            variable: 0,
            queues: Default::default(),
        }],
        HashSet::new(),
    );
    while let Some(mut state) = ahead.pop() {
        state.tidy();
        if known.len() > MAX_STATES || state.tokens.len() > MAX_TOKENS {
            return None;
        }
        if known.insert(state.clone()) {
            ahead.extend(game.successors(&state));
        }
    }
    Some(game.seen)
}

impl State {
    fn running(&mut self) -> Vec<&mut Clock> {
        let timers = self
            .tokens
            .iter_mut()
            .filter_map(|token| token.waited.as_mut());
        timers
            .chain(&mut self.clocks)
            .filter(|clock| **clock != Clock::BEYOND)
            .collect()
    }

    fn tidy(&mut self) {
        let clocks = self.running();
        let ranks: BTreeSet<_> = clocks.iter().map(|clock| clock.1).chain([0]).collect();
        for clock in clocks {
            clock.1 = ranks.range(..clock.1).count() as u8;
        }
        self.tokens.sort();
    }

    fn later(&self) -> Self {
        let mut next = self.clone();
        let clocks = next.running();
        let is_whole = clocks.iter().any(|clock| clock.1 == 0);
        let top = clocks.iter().map(|clock| clock.1).max();
        for clock in clocks {
            *clock = match *clock {
                Clock(MAX, _) => Clock::BEYOND,
                Clock(whole, rank) if is_whole => Clock(whole, rank + 1),
                Clock(whole, rank) if Some(rank) == top => Clock(whole + 1, 0),
                same => same,
            };
        }
        next
    }

    fn with(&self, index: usize, doing: Doing, waited: Option<Clock>) -> Self {
        let mut next = self.clone();
        (next.tokens[index].doing, next.tokens[index].waited) = (doing, waited);
        next
    }
}

impl Game<'_> {
    fn start(&self, activity: usize, run: Vec<usize>) -> Token {
        let node = self
            .graph
            .nodes
            .iter()
            .position(|it| *it == (activity, Kind::Initial));
        Token {
            run,
            node: node.unwrap(),
            doing: Doing::Arrived,
            waited: None,
        }
    }

    fn successors(&mut self, state: &State) -> Vec<State> {
        let has_ended = state.tokens.iter().all(|token| token.run[0] != 0);
        self.seen
            .moments
            .insert((has_ended, state.clocks[self.graph.activities]));
        let (mut urgent, mut optional, mut may_wait, mut is_timed) =
            (Vec::new(), Vec::new(), true, false);
        for (index, token) in state.tokens.iter().enumerate() {
            self.seen.entered.insert(token.node);
            self.seen
                .stuck
                .extend((token.doing == Doing::Stuck).then_some(token.node));
            urgent.extend(self.steps(state, index));
            self.seen.values.insert((token.node, state.variable));
            self.seen
                .overflowing
                .extend((token.doing == Doing::Overflowing).then_some(token.node));
            for (signal, path) in self.offers(token) {
                if self.is_open(signal) {
                    optional
                        .extend((0..3).filter_map(|value| self.accept(state, index, &path, value)));
                } else if let Some(&value) = state.queues[signal as usize].first() {
                    let mut rest = state.clone();
                    rest.queues[signal as usize].remove(0);
                    urgent.extend(self.accept(&rest, index, &path, value));
                } else if self.graph.queue.is_none() {
                    for (sender, other) in state.tokens.iter().enumerate() {
                        if let Doing::Offering(value) = other.doing
                            && self.graph.kind(other.node) == Kind::Send(signal)
                        {
                            let accepted = self.accept(state, index, &path, value);
                            urgent.extend(accepted.map(|it| self.done(&it, sender)));
                        }
                    }
                }
            }
            for (wait, path) in self.timers(token) {
                let (clock, least, most) = match wait {
                    Wait::After(least, most) => (token.waited.unwrap(), least, most),
                    Wait::When(time) => (state.clocks[self.graph.nodes[token.node].0], time, time),
                };
                is_timed = true;
                may_wait &= clock.is("<", most);
                if clock.is(">=", least) {
                    optional.push(match path[..] {
                        [edge] if self.graph.edges[edge].wait.is_some() => {
                            self.cross(state, index, edge)
                        }
                        _ => self.win(state, index, &path),
                    });
                }
            }
        }
        let is_stuck = state
            .tokens
            .iter()
            .any(|token| matches!(token.doing, Doing::Stuck | Doing::Overflowing));
        if urgent.is_empty() && optional.is_empty() && !is_timed && !is_stuck {
            let waiting = state
                .tokens
                .iter()
                .filter(|token| !matches!(token.doing, Doing::Calling(_)));
            self.seen.deadlocked.extend(waiting.map(|token| token.node));
        }
        optional.extend((urgent.is_empty() && may_wait).then(|| state.later()));
        [urgent, optional].concat()
    }

    /// What one token does at once.
    fn steps(&mut self, state: &State, index: usize) -> Vec<State> {
        let (token, mut next) = (&state.tokens[index], state.clone());
        match (&token.doing, self.graph.kind(token.node)) {
            (Doing::Arrived, Kind::Final) => {
                next.tokens
                    .retain(|other| !other.run.starts_with(&token.run));
                vec![self.returned(next, &token.run)]
            }
            (Doing::Arrived, Kind::Accept(_)) => Vec::new(),
            (Doing::Arrived, Kind::Send(_)) => {
                let value = match self.graph.payloads[token.node] {
                    Payload::None => 0,
                    Payload::Constant(value) => value,
                    Payload::Variable => state.variable,
                };
                vec![state.with(index, Doing::Offering(value), None)]
            }
            (&Doing::Offering(value), Kind::Send(signal)) => match self.graph.queue {
                _ if self.is_open(signal) => vec![self.done(state, index)],
                None => Vec::new(),
                Some(room) if state.queues[signal as usize].len() == room => {
                    vec![state.with(index, Doing::Overflowing, None)]
                }
                Some(_) => {
                    next.queues[signal as usize].push(value);
                    vec![self.done(&next, index)]
                }
            },
            (Doing::Arrived, Kind::After(_)) => {
                vec![state.with(index, Doing::Timing, Some(Clock::default()))]
            }
            (Doing::Arrived, Kind::Call(callee)) => {
                let is_free = |&number: &usize| {
                    state
                        .tokens
                        .iter()
                        .all(|it| it.run != token.run || it.doing != Doing::Calling(number))
                };
                let number = (0..).find(is_free).unwrap();
                next.tokens[index].doing = Doing::Calling(number);
                next.tokens
                    .push(self.start(callee, [&token.run[..], &[number]].concat()));
                vec![next]
            }
            (Doing::Arrived, _) => vec![self.done(state, index)],
            (Doing::Leaving(edges), _) if edges.is_empty() => {
                next.tokens.remove(index);
                vec![self.returned(next, &token.run)]
            }
            (Doing::Leaving(edges), Kind::Fork) if edges.len() > 1 => {
                next.tokens.remove(index);
                next.tokens.extend(edges.iter().map(|&edge| Token {
                    doing: Doing::Leaving(vec![edge]),
                    ..token.clone()
                }));
                vec![next]
            }
            (Doing::Leaving(edges), _) => self.choose(state, index, edges),
            (Doing::Joining(_), _) => {
                for edge in self.graph.incoming(token.node) {
                    match next
                        .tokens
                        .iter()
                        .position(|it| it.run == token.run && it.doing == Doing::Joining(edge))
                    {
                        Some(found) => _ = next.tokens.remove(found),
                        None => return Vec::new(),
                    }
                }
                next.tokens.push(Token {
                    doing: Doing::Arrived,
                    ..token.clone()
                });
                vec![next]
            }
            _ => Vec::new(),
        }
    }

    fn choose(&mut self, state: &State, index: usize, edges: &[usize]) -> Vec<State> {
        let enabled = edges
            .iter()
            .copied()
            .filter(|&edge| self.is_enabled(state, edge));
        let (racing, mut free): (Vec<_>, Vec<_>) = enabled.partition(|&edge| self.can_race(edge));
        let race = state.with(index, Doing::Racing(racing.clone()), Some(Clock::default()));
        let mut options = Vec::new();
        match racing.len() > 1 && !self.offers(&race.tokens[index]).is_empty() {
            true => options.push(race),
            false => free.extend(racing),
        }
        options.extend(
            free.into_iter()
                .map(|edge| match self.graph.edges[edge].wait {
                    Some(_) => state.with(index, Doing::Waiting(edge), Some(Clock::default())),
                    None => self.cross(state, index, edge),
                }),
        );
        if options.is_empty() {
            options.push(state.with(index, Doing::Stuck, None));
        }
        options
    }

    fn is_enabled(&self, state: &State, id: usize) -> bool {
        let edge = self.graph.edges[id];
        let clock = state.clocks[self.graph.nodes[edge.source].0];
        let is_late = matches!(edge.wait, Some(Wait::When(time)) if clock.is(">", time));
        !is_late
            && match edge.test {
                Some(Test::Clock(relation, bound)) => clock.is(relation, bound),
                Some(Test::Variable(relation, value)) => {
                    holds(state.variable.cmp(&value), relation)
                }
                Some(Test::Else) => (self.graph.outgoing(edge.source).iter())
                    .all(|&other| other == id || !self.is_enabled(state, other)),
                Some(Test::Unknown) | None => true,
            }
    }

    /// The edge and those after it through merges, and the kind of node at their end.
    fn path(&self, edge: usize) -> (Vec<usize>, Kind) {
        let mut path = vec![edge];
        loop {
            let node = self.graph.edges[path[path.len() - 1]].target;
            let is_bare = |next: &usize| {
                self.graph.edges[*next].test.is_none() && self.graph.edges[*next].wait.is_none()
            };
            match (
                self.graph.kind(node),
                self.graph.outgoing(node).pop().filter(is_bare),
            ) {
                (Kind::Merge, Some(next)) => path.push(next),
                (kind, _) => return (path, kind),
            }
        }
    }

    fn can_race(&self, edge: usize) -> bool {
        let is_event = matches!(self.path(edge).1, Kind::Accept(_) | Kind::After(_));
        self.graph.edges[edge].test != Some(Test::Unknown)
            && (is_event || self.graph.edges[edge].wait.is_some())
    }

    /// The signals that a token waits for, each with the edges to its node.
    fn offers(&self, token: &Token) -> Vec<(u8, Vec<usize>)> {
        let offer = |&edge: &usize| match (self.graph.edges[edge].wait, self.path(edge)) {
            (None, (path, Kind::Accept(signal))) => Some((signal, path)),
            _ => None,
        };
        match (&token.doing, self.graph.kind(token.node)) {
            (Doing::Arrived, Kind::Accept(signal)) => vec![(signal, Vec::new())],
            (Doing::Racing(edges), _) => edges.iter().filter_map(offer).collect(),
            _ => Vec::new(),
        }
    }

    /// The times that a token waits for, likewise.
    fn timers(&self, token: &Token) -> Vec<(Wait, Vec<usize>)> {
        let timer = |&edge: &usize| match (self.graph.edges[edge].wait, self.path(edge)) {
            (Some(wait), _) => Some((wait, vec![edge])),
            (None, (path, Kind::After(time))) => Some((Wait::After(time, time), path)),
            _ => None,
        };
        match (&token.doing, self.graph.kind(token.node)) {
            (Doing::Timing, Kind::After(time)) => vec![(Wait::After(time, time), Vec::new())],
            (Doing::Waiting(edge), _) => Vec::from_iter(timer(edge)),
            (Doing::Racing(edges), _) => edges.iter().filter_map(timer).collect(),
            _ => Vec::new(),
        }
    }

    /// A signal needs a sender and a receiver. Without a queue they must be able to be two tokens.
    fn is_open(&self, signal: u8) -> bool {
        let activities = |kind| {
            BTreeSet::from_iter(
                self.graph
                    .nodes
                    .iter()
                    .filter(|it| it.1 == kind)
                    .map(|it| it.0),
            )
        };
        let (senders, receivers) = (
            activities(Kind::Send(signal)),
            activities(Kind::Accept(signal)),
        );
        let is_alone = senders == receivers
            && senders.len() == 1
            && senders.is_disjoint(&activities(Kind::Fork));
        senders.is_empty() || receivers.is_empty() || is_alone && self.graph.queue.is_none()
    }

    fn cross(&mut self, state: &State, index: usize, id: usize) -> State {
        let edge = self.graph.edges[id];
        let is_join = self.graph.kind(edge.target) == Kind::Join;
        let mut next = state.with(
            index,
            if is_join {
                Doing::Joining(id)
            } else {
                Doing::Arrived
            },
            None,
        );
        next.tokens[index].node = edge.target;
        self.seen.entered.insert(edge.target);
        match edge.effect {
            Some(Effect::Reset) => next.clocks[self.graph.nodes[edge.source].0] = Clock::default(),
            Some(Effect::Set(value)) => next.variable = value,
            Some(Effect::Step) => next.variable = (next.variable + 1) % 3,
            None => {}
        }
        next
    }

    /// The event at the end of the path has happened.
    fn win(&mut self, state: &State, index: usize, path: &[usize]) -> State {
        let state = path.iter().fold(state.clone(), |state, &edge| {
            self.cross(&state, index, edge)
        });
        self.done(&state, index)
    }

    /// The accept at the end of the path takes a value, unless it asks for another.
    fn accept(&mut self, state: &State, index: usize, path: &[usize], value: u8) -> Option<State> {
        let node = path
            .last()
            .map_or(state.tokens[index].node, |&it| self.graph.edges[it].target);
        let payload = self.graph.payloads[node];
        if matches!(payload, Payload::Constant(asked) if asked != value) {
            return None;
        }
        let mut next = self.win(state, index, path);
        if payload == Payload::Variable {
            next.variable = value;
        }
        Some(next)
    }

    fn done(&self, state: &State, index: usize) -> State {
        state.with(
            index,
            Doing::Leaving(self.graph.outgoing(state.tokens[index].node)),
            None,
        )
    }

    /// Lets the caller of a run go on, if the run has no token left.
    fn returned(&self, state: State, run: &[usize]) -> State {
        let (&number, outer) = run.split_last().unwrap();
        let caller = state
            .tokens
            .iter()
            .position(|it| it.run == outer && it.doing == Doing::Calling(number));
        match caller.filter(|_| state.tokens.iter().all(|it| it.run != run)) {
            Some(caller) => self.done(&state, caller),
            None => state,
        }
    }
}
