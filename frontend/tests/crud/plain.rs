//! Plays the token game on every use case and every object at once, with no automata.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use tazo_frontend::uml::FindingKind;

use crate::generate::{BOOK_LABEL, Edge, Kind, Node, System};

/// By kind and line, with the length of the shortest run to a violation or a broken claim.
pub type Findings = BTreeMap<(FindingKind, u32), Option<usize>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Token {
    /// The node that called its activity.
    caller: Option<usize>,
    node: usize,
    port: usize,
    /// Whether it has done the node's action or call.
    is_done: bool,
}

/// Between use cases there is no token.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    labels: [bool; 3],
    objects: [usize; 3],
    tokens: Vec<Token>,
}

pub struct Played {
    pub findings: Findings,
    /// The lines of all nodes that no run enters.
    pub dead: BTreeSet<u32>,
}

/// The successors of one state, each with the number of nodes that it enters.
struct Moves<'m> {
    system: &'m System,
    from: &'m State,
    list: Vec<(State, usize)>,
}

impl Token {
    fn at(caller: Option<usize>, node: usize) -> Self {
        Self {
            caller,
            node,
            port: 0,
            is_done: false,
        }
    }
}

fn is_choosing(node: &Node, token: &Token) -> bool {
    node.kind == Kind::Plain || token.is_done
}

impl Moves<'_> {
    fn push(&mut self, mut state: State, added: &[Token]) {
        let is_entry = |it: &&Token| !it.is_done && self.system.nodes[it.node].is_drawn;
        state.tokens.extend(added);
        state.tokens.sort();
        if state.tokens.is_empty() {
            state.objects = [0; 3];
        }
        self.list
            .push((state, added.iter().filter(is_entry).count()));
    }

    fn start(&mut self) {
        for (start, pre) in &self.system.use_cases {
            if pre.iter().all(|it| self.from.labels[it.label] == it.held) {
                let mut state = self.from.clone();
                (pre.iter().flat_map(|it| it.state))
                    .for_each(|(it, first)| state.objects[it] = first);
                self.push(state, &[Token::at(None, *start)]);
            }
        }
    }

    fn advance(&mut self, index: usize) {
        let (mut rest, system) = (self.from.clone(), self.system);
        let token = rest.tokens.remove(index);
        let node = &system.nodes[token.node];
        let over = |edge: &Edge| Token {
            port: edge.port,
            ..Token::at(token.caller, edge.target)
        };
        match &node.kind {
            _ if is_choosing(node, &token) => {
                for edge in node
                    .edges
                    .iter()
                    .filter(|it| it.guard.may_be(true, &rest.objects))
                {
                    self.push(rest.clone(), &[over(edge)]);
                }
            }
            &Kind::Access(object, event) => {
                let before = rest.objects[object];
                let targets = &system.lifecycles[object][before][event];
                for &after in targets.iter().chain(targets.is_empty().then_some(&before)) {
                    rest.objects[object] = after;
                    self.push(
                        rest.clone(),
                        &[Token {
                            is_done: true,
                            ..token
                        }],
                    );
                }
            }
            // A branch enters its first node when it is its turn, so a short run need not start all.
            Kind::Fork if token.port == 0 => {
                let branches = (1..=node.edges.len()).map(|port| Token { port, ..token });
                rest.tokens.extend(branches);
                self.push(rest, &[]);
            }
            Kind::Fork => self.push(rest, &[over(&node.edges[token.port - 1])]),
            &Kind::Join(ports) => {
                let is_here = |it: &Token| (it.caller, it.node) == (token.caller, token.node);
                if token.port == 0
                    && rest.tokens.iter().filter(|it| is_here(it)).count() + 1 == ports
                {
                    rest.tokens.retain(|it| !is_here(it));
                    self.push(rest, &[over(&node.edges[0])]);
                }
            }
            &Kind::Call(start) => self.push(rest, &[Token::at(Some(token.node), start)]),
            Kind::Final(post) => {
                rest.tokens
                    .retain(|it| token.caller.is_some() && it.caller != token.caller);
                post.iter().for_each(|it| rest.labels[it.label] = it.held);
                if node.may_lose_book && token.caller.is_none() && rest.objects[0] == 0 {
                    rest.labels[BOOK_LABEL] = false;
                }
                let back = token.caller.map(|it| Token {
                    is_done: true,
                    ..Token::at(None, it)
                });
                self.push(rest, back.as_slice());
            }
            Kind::Plain | Kind::FlowFinal => self.push(rest, &[]),
        }
    }
}

/// Every state with its distance from the start, and for each the states that lead to it.
fn explore(system: &System) -> (Vec<(State, usize)>, Vec<Vec<usize>>) {
    let (mut states, mut sources) = (vec![(State::default(), 0)], vec![Vec::new()]);
    let mut numbers = HashMap::from([(State::default(), 0)]);
    let mut queue = VecDeque::from([(0, 0)]);
    while let Some((number, reached)) = queue.pop_front() {
        let (from, distance) = states[number].clone();
        if reached > distance {
            continue;
        }
        let mut moves = Moves {
            system,
            from: &from,
            list: Vec::new(),
        };
        if from.tokens.is_empty() {
            moves.start();
        }
        (0..from.tokens.len()).for_each(|index| moves.advance(index));
        for (state, length) in moves.list {
            let next = *numbers.entry(state.clone()).or_insert_with(|| {
                states.push((state, usize::MAX));
                sources.push(Vec::new());
                states.len() - 1
            });
            sources[next].push(number);
            if distance + length < states[next].1 {
                states[next].1 = distance + length;
                match length {
                    0 => queue.push_front((next, distance)),
                    _ => queue.push_back((next, distance + length)),
                }
            }
        }
    }
    (states, sources)
}

pub fn play(system: &System) -> Played {
    let (states, sources) = explore(system);
    let (mut findings, mut is_live) = (Findings::new(), vec![false; system.nodes.len()]);
    let mut note = |kind, node: &Node, length: Option<usize>| {
        let known = findings.entry((kind, node.line)).or_insert(length);
        *known = length.min(*known);
    };
    let (mut blocked, mut free) = (HashSet::new(), Vec::new());
    let has_move: HashSet<_> = sources.iter().flatten().collect();
    for (number, (state, distance)) in states.iter().enumerate() {
        let is_at_join = |it: &Token| matches!(system.nodes[it.node].kind, Kind::Join(_));
        for token in &state.tokens {
            let node = &system.nodes[token.node];
            is_live[token.node] = true;
            match &node.kind {
                _ if is_choosing(node, token) => {
                    match node
                        .edges
                        .iter()
                        .any(|it| it.guard.may_be(true, &state.objects))
                    {
                        true => free.push((number, *token)),
                        false => _ = blocked.insert((number, *token)),
                    }
                }
                &Kind::Access(it, event)
                    if system.lifecycles[it][state.objects[it]][event].is_empty() =>
                {
                    note(FindingKind::Violation, node, Some(*distance));
                }
                Kind::Final(post)
                    if post
                        .iter()
                        .flat_map(|it| it.state)
                        .any(|(it, claim)| state.objects[it] != claim) =>
                {
                    note(FindingKind::Postcondition, node, Some(*distance));
                }
                Kind::Final(_) if node.must_keep_book && state.objects[0] == 0 => {
                    note(FindingKind::Postcondition, node, Some(*distance));
                }
                Kind::Join(_)
                    if !has_move.contains(&number) && state.tokens.iter().all(is_at_join) =>
                {
                    note(FindingKind::Stuck, node, None);
                }
                _ => {}
            }
        }
    }
    // A blocked token is not stuck if some run frees it.
    while let Some((number, token)) = free.pop() {
        let earlier = sources[number].iter().map(|&source| (source, token));
        free.extend(earlier.filter(|it| blocked.remove(it)));
    }
    for (_, token) in blocked {
        note(FindingKind::Stuck, &system.nodes[token.node], None);
    }
    let live = system.nodes.iter().zip(&is_live).filter(|it| *it.1);
    let next = live.flat_map(|(node, _)| node.edges.iter().map(|edge| edge.target));
    let mut heads = Vec::from_iter(next.chain(system.use_cases.iter().map(|it| it.0)));
    while let Some(head) = heads.pop() {
        match &system.nodes[head] {
            _ if is_live[head] => {}
            node if node.is_drawn => note(FindingKind::Unreachable, node, None),
            node => heads.extend(node.edges.iter().map(|edge| edge.target)),
        }
    }
    let dead = system
        .nodes
        .iter()
        .zip(&is_live)
        .filter(|(node, live)| node.is_drawn && !**live);
    Played {
        findings,
        dead: dead.map(|(node, _)| node.line).collect(),
    }
}
