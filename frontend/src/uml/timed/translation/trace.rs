//! States and runs of the network, in the diagram's words and times.

use tazo_checker::Value;
use tazo_checker::network::{EdgeId, LocationId, ProcessId};
use tazo_checker::trace::{Ending, Move, State, Time, Trace};

use super::Translation;
use crate::ids::{ids, with_ids};
use crate::uml::timed::automata::automaton::{Event, Exchange, Location, Phase, Transition};
use crate::uml::timed::labels::symbols::{Sort, SymbolId};
use crate::uml::timed::text::message::{Datum, Message};
use crate::uml::{self, NodeId, Origin, Visit};

/// A token in a state of the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token {
    /// An index into [`Diagrams::activities`](crate::uml::Diagrams::activities).
    pub activity: usize,
    /// Where the token is.
    pub node: NodeId,
    /// Whether the token has stopped for good.
    pub stuck: bool,
}

impl Translation {
    pub(super) fn location(&self, process: ProcessId, location: LocationId) -> &Location {
        &self.automata.list[process.index()].locations[location.index()]
    }

    fn transition(&self, process: ProcessId, edge: EdgeId) -> &Transition {
        &self.automata.list[process.index()].edges[edge.index()].transition
    }

    pub(super) fn activity(&self, process: ProcessId) -> usize {
        self.automata.list[process.index()].activity
    }

    /// The activity and the node of a process's token, if it has one in this location.
    pub fn node(&self, process: ProcessId, location: LocationId) -> Option<(usize, NodeId)> {
        Some((
            self.activity(process),
            self.location(process, location).node?,
        ))
    }

    /// Where that node is written, or else the process's activity.
    pub fn origin(&self, process: ProcessId, location: LocationId) -> &Origin {
        let activity = &self.diagrams.activities[self.activity(process)];
        let node = self.location(process, location).node;
        node.map_or(&activity.origin, |node| &activity[node].origin)
    }

    /// The nodes that an edge of the network enters, each with its activity.
    pub fn entered(&self, process: ProcessId, edge: EdgeId) -> Vec<(usize, NodeId)> {
        self.transition(process, edge)
            .entered()
            .map(|node| (self.activity(process), node))
            .collect()
    }

    /// The edges of the diagrams that an edge of the network takes, each with its activity.
    pub fn crossed(&self, process: ProcessId, edge: EdgeId) -> Vec<(usize, uml::EdgeId)> {
        let events = self.transition(process, edge).events.iter();
        let crossed = events.filter_map(|event| match event {
            Event::Enter(_, edge) => *edge,
            _ => None,
        });
        crossed.map(|edge| (self.activity(process), edge)).collect()
    }

    /// The signal with its values that a move has sent or accepted, from the state `after` it.
    pub fn message(&self, step: &Move, after: &State) -> Option<Message> {
        let exchange = self.exchange(step.process, step.edge)?;
        Some(Message {
            signal: self.signals[exchange.signal].name.clone(),
            values: self.carried(step, after),
        })
    }

    /// The values of a move's signal, or of the objects that it takes.
    fn carried(&self, step: &Move, after: &State) -> Vec<Datum> {
        let process = &self.automata.list[step.process.index()].name;
        let value = |(register, sort): &(String, Sort)| {
            let cell = self.cells.variables[&format!("{process}.{register}")];
            self.symbols.literals.decode(after.variables[cell], *sort)
        };
        self.transition(step.process, step.edge)
            .values
            .iter()
            .map(value)
            .collect()
    }

    /// The signal that an edge of the network sends or accepts.
    pub fn exchange(&self, process: ProcessId, edge: EdgeId) -> Option<Exchange> {
        self.transition(process, edge)
            .events
            .iter()
            .find_map(|event| match event {
                Event::Signal(_, exchange) => Some(*exchange),
                _ => None,
            })
    }

    /// The locations at which the network has no room for what follows, such as a branch with more
    /// than [`tokens`](super::Options::tokens) tokens. It stops there, so nothing more is known.
    pub fn crowded(&self) -> Vec<(ProcessId, LocationId)> {
        let ends = self.dead_ends().into_iter().map(|it| (it.0, it.1));
        ends.filter(|&(process, at)| matches!(self.location(process, at).phase, Phase::Crowded(..)))
            .collect()
    }

    /// The [`crowded`](Self::crowded) locations and those of a full queue, each with a clause that
    /// says what has happened there.
    pub fn dead_ends(&self) -> Vec<(ProcessId, LocationId, String)> {
        let mut found = Vec::new();
        for (process, automaton) in with_ids(&self.automata.list) {
            for (id, location) in automaton.numbered_locations() {
                let title =
                    |node: NodeId| self.diagrams.activities[automaton.activity][node].title();
                found.push((
                    process,
                    id,
                    match location.phase {
                        Phase::Crowded(node, shortage) => shortage.describe(title(node)),
                        Phase::Overflowing(node) => {
                            format!("`{}` is sent to a full queue", title(node))
                        }
                        _ => continue,
                    },
                ));
            }
        }
        found
    }

    /// Whether a process is in one of the [`crowded`](Self::crowded) locations.
    pub fn is_crowded(&self, locations: &[LocationId]) -> bool {
        let mut own = with_ids(locations).take(self.automata.list.len());
        own.any(|(process, &at)| matches!(self.location(process, at).phase, Phase::Crowded(..)))
    }

    /// The tokens of a state.
    pub fn tokens(&self, state: &State) -> Vec<Token> {
        let mut tokens = Vec::new();
        for (automaton, at) in self.automata.list.iter().zip(&state.locations) {
            let location = &automaton.locations[at.index()];
            let stuck = location.phase.is_stopped();
            tokens.extend(location.node.map(|node| Token {
                activity: automaton.activity,
                node,
                stuck,
            }));
        }
        for (counter, &cell) in self.automata.counters.iter().zip(&self.cells.counters) {
            let token = Token {
                activity: counter.activity,
                node: counter.join,
                stuck: false,
            };
            tokens.extend((0..state.variables[cell]).map(|_| token));
        }
        tokens
    }

    /// Each clock and variable of the diagrams, by the name that queries use.
    pub fn values(&self, state: &State) -> Vec<(String, String)> {
        ids(&self.symbols.list)
            .filter_map(|symbol| self.value(symbol, None, state))
            .collect()
    }

    fn value(
        &self,
        id: SymbolId,
        within: Option<usize>,
        state: &State,
    ) -> Option<(String, String)> {
        let (symbol, cell) = (&self.symbols.list[id], self.cells.symbols[id]?);
        let name = match symbol.owner.filter(|&owner| Some(owner) != within) {
            Some(owner) => format!("{}.{}", self.diagrams.activities[owner].name, symbol.name),
            None => symbol.name.clone(),
        };
        let value = match symbol.sort {
            Sort::Clock => self.unscaled(state.clocks[cell]).to_string(),
            sort => self
                .symbols
                .literals
                .decode(state.variables[cell], sort)
                .to_string(),
        };
        Some((name, value))
    }

    /// A time of the network, in the diagram's unit.
    pub fn unscaled(&self, time: Time) -> Time {
        time / i128::from(self.scale)
    }

    /// The bounds of a clock that a query has found, in the diagram's unit: `<=5/2`.
    pub fn clock_bounds(&self, value: &Value) -> String {
        let (text, mut result) = (value.to_string(), String::new());
        for run in text
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        {
            let run = String::from_utf8_lossy(run);
            result += &run.parse().map_or(run.to_string(), |time: i128| {
                self.unscaled(time.into()).to_string()
            });
        }
        result
    }

    /// A visit for each token of the initial state.
    pub fn start(&self, state: &State) -> Vec<Visit> {
        let tokens = self.tokens(state).into_iter();
        tokens
            .map(|token| visit(token.activity, token.node, 0.into()))
            .collect()
    }

    /// The visits of one action of the network, which happens at its time `now` and leads to
    /// `after`.
    pub fn step(&self, moves: &[Move], after: &State, now: Time) -> Vec<Visit> {
        let mut visits = Vec::new();
        self.describe(moves, after, now, &mut visits);
        visits
    }

    /// A whole run.
    pub fn visits(&self, trace: &Trace) -> Vec<Visit> {
        self.visits_and_loop(trace).0
    }

    /// A whole run, and the first of the visits that repeat for ever, if some do.
    pub fn visits_and_loop(&self, trace: &Trace) -> (Vec<Visit>, Option<usize>) {
        let (mut visits, mut now, mut loop_start) =
            (self.start(&trace.initial), Time::default(), None);
        let mut cycle = Vec::new();
        for (index, step) in trace.steps.iter().enumerate() {
            if matches!(trace.ending, Ending::Loop { start, .. } if start == index) {
                loop_start = Some(visits.len());
            }
            now += step.delay;
            self.describe(
                &step.moves,
                &step.state,
                now,
                if loop_start.is_some() {
                    &mut cycle
                } else {
                    &mut visits
                },
            );
        }
        visits.extend(cycle);
        (visits, loop_start)
    }

    /// Where the text is whose evaluation is invalid at the end of a run.
    pub fn culprit(&self, trace: &Trace) -> Option<&Origin> {
        let Ending::Fault { moves } = &trace.ending else {
            return None;
        };
        let computes = |step: &&Move| {
            let transition = self.transition(step.process, step.edge);
            transition
                .reads()
                .chain(transition.writes())
                .next()
                .is_some()
        };
        let step = moves.iter().find(computes).or(moves.first())?;
        let automaton = &self.automata.list[step.process.index()];
        let (activity, step) = (
            &self.diagrams.activities[automaton.activity],
            &automaton.edges[step.edge.index()],
        );
        let written = step
            .transition
            .events
            .iter()
            .find_map(|event| match *event {
                Event::Enter(_, Some(edge)) => Some(&activity[edge])
                    .filter(|edge| edge.label.is_some() || edge.guard.is_some()),
                _ => None,
            });
        let node = automaton
            .location(step.source)
            .node
            .map(|node| &activity[node].origin);
        written.map(|edge| &edge.origin).or(node)
    }

    fn describe(&self, moves: &[Move], after: &State, now: Time, visits: &mut Vec<Visit>) {
        let now = self.unscaled(now);
        // A sender and its receiver both act before either goes on.
        let mut onwards = Vec::new();
        for step in moves {
            let (activity, transition) = (
                self.activity(step.process),
                self.transition(step.process, step.edge),
            );
            let mut own = Vec::from_iter(transition.events.iter().map(|event| match *event {
                Event::Enter(node, edge) => Visit {
                    edge,
                    ..visit(activity, node, now)
                },
                Event::Remark(node, words) => Visit {
                    event: words.to_owned(),
                    ..visit(activity, node, now)
                },
                Event::Signal(node, exchange) => Visit {
                    event: self.words(exchange, step, moves, after),
                    ..visit(activity, node, now)
                },
                Event::Objects(node) => {
                    let values =
                        Vec::from_iter(self.carried(step, after).iter().map(Datum::to_string));
                    Visit {
                        event: values
                            .first()
                            .map_or(String::new(), |_| format!("takes {}", values.join(", "))),
                        ..visit(activity, node, now)
                    }
                }
            }));
            let mut symbols = Vec::from_iter(
                transition
                    .reads()
                    .chain(transition.writes())
                    .chain(transition.shown.iter().copied()),
            );
            symbols.sort_unstable();
            symbols.dedup();
            let automaton = &self.automata.list[step.process.index()];
            if own.is_empty() && !symbols.is_empty() {
                own.extend(
                    automaton
                        .location(automaton.edges[step.edge.index()].source)
                        .node
                        .map(|node| visit(activity, node, now)),
                );
            }
            if let Some(last) = own.last_mut() {
                last.values = symbols
                    .iter()
                    .filter_map(|&id| self.value(id, Some(activity), after))
                    .collect();
            }
            let acts = own.iter().rposition(|visit| !visit.event.is_empty());
            onwards.extend(own.split_off(acts.map_or(0, |last| last + 1)));
            own.into_iter().for_each(|visit| append(visits, visit));
        }
        onwards.into_iter().for_each(|visit| append(visits, visit));
    }

    fn words(&self, exchange: Exchange, own: &Move, moves: &[Move], after: &State) -> String {
        let (verb, preposition) = if exchange.sends {
            ("sends", "to")
        } else {
            ("accepts", "from")
        };
        let name = self.message(own, after).expect("the move has a signal");
        match moves.iter().find(|other| other.process != own.process) {
            Some(other) => format!(
                "{verb} {name} {preposition} {}",
                self.diagrams.activities[self.activity(other.process)].name
            ),
            None => format!("{verb} {name}"),
        }
    }
}

fn visit(activity: usize, node: NodeId, time: Time) -> Visit {
    Visit {
        activity,
        node,
        edge: None,
        time: Some(time),
        event: String::new(),
        values: Vec::new(),
    }
}

/// What happens at a node straight after the token has entered it is told in the same visit.
fn append(visits: &mut Vec<Visit>, new: Visit) {
    match visits.last_mut() {
        Some(last)
            if new.edge.is_none()
                && last.event.is_empty()
                && (last.activity, last.node, last.time) == (new.activity, new.node, new.time) =>
        {
            last.event = new.event;
            last.values
                .retain(|(name, _)| new.values.iter().all(|(other, _)| other != name));
            last.values.extend(new.values);
        }
        _ => visits.push(new),
    }
}
