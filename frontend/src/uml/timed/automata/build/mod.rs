//! Builds each process by following its token from phase to phase.

mod choices;
mod frames;
mod nodes;
mod objects;
mod signals;
mod stores;

use hashbrown::{HashMap, HashSet};
use tazo_checker::limits::poll;
use tazo_checker::network::{ChannelId, LocationId, ProcessId};

use self::frames::Shared;
use self::stores::Stores;
use super::automaton::{
    Automata, Automaton, AutomatonEdge, ChannelKind, Location, Phase, Sojourn, Transition,
};
use super::routes::Route;
use crate::ids::{Id, with_ids};
use crate::uml::generated::identifiers::Identifiers;
use crate::uml::limits::TIMED_MOVES;
use crate::uml::semantics::TokenGame;
use crate::uml::timed::labels::label::Labels;
use crate::uml::timed::labels::symbols::{SymbolId, Symbols};
use crate::uml::timed::names::Names;
use crate::uml::timed::processes::objects::ObjectFlows;
use crate::uml::timed::processes::threads::Threads;
use crate::uml::timed::processes::{Frame, Processes};
use crate::uml::timed::signals::Signal;
use crate::uml::timed::slot::Slot;
use crate::uml::{NodeId, NodeKind};
use crate::{Diagnostic, DiagnosticKind};

/// The most phases that one transition goes on through. It cuts a loop that takes no time.
const MAX_SHORTENED: usize = 64;

/// The longest queue of objects that the shape of a diagram can ask for.
const MAX_ROOM: usize = 100;

type Result<T> = std::result::Result<T, Diagnostic>;

/// How long a process stays in a phase, and its transitions.
type Exits = (Sojourn, Vec<Transition>);

/// What the diagrams have been found to say.
pub(crate) struct Plan<'p> {
    pub processes: &'p Processes<'p>,
    pub labels: &'p [Labels],
    pub symbols: &'p Symbols,
    pub signals: &'p [Signal],
    pub routes: &'p [Route],
    /// A node needs no location of its own, as no query can ask for it.
    pub is_condensed: bool,
}

/// Builds one process.
struct Builder<'b> {
    plan: &'b Plan<'b>,
    all_shared: &'b [Shared],
    automata: &'b mut Automata,
    names: &'b mut Names,
    process: ProcessId,
    activity: usize,
    frame: &'b Frame,
    shared: &'b Shared,
    game: &'b TokenGame<'b>,
    threads: &'b Threads,
    objects: &'b ObjectFlows<'b>,
    labels: &'b Labels,
    declarations: Vec<String>,
    prompts: HashMap<(NodeId, &'static str), ChannelId>,
}

impl Plan<'_> {
    /// Adds the processes to a network that has its signals.
    pub fn build(&self, automata: &mut Automata, names: &mut Names) -> Result<()> {
        let processes = self.processes;
        // An inlet has room for an object from each flow that may have fed it.
        let widest = processes
            .objects
            .iter()
            .map(ObjectFlows::widest_inlet)
            .max();
        let objects = processes.tokens.max(widest.unwrap_or(0).min(MAX_ROOM));
        let shared = |frame| {
            let stores = Stores::new(self, frame, objects, automata, names);
            Shared::new(processes, frame, stores, automata, names)
        };
        let all_shared = Vec::from_iter(processes.frames.iter().map(shared));
        let mut room = TIMED_MOVES.max;
        for (process, own) in with_ids(&processes.list) {
            poll();
            let activity = processes.activity_of(process);
            let builder = Builder {
                plan: self,
                all_shared: &all_shared,
                automata,
                names,
                process,
                activity,
                frame: &processes.frames[own.frame],
                shared: &all_shared[own.frame],
                game: &processes.games[activity],
                threads: &processes.threads[activity],
                objects: &processes.objects[activity],
                labels: &self.labels[activity],
                declarations: Vec::new(),
                prompts: HashMap::new(),
            };
            let automaton = builder.automaton(&mut room)?;
            automata.list.push(automaton);
        }
        let inboxes = self.routes.iter().zip(self.signals);
        automata
            .list
            .extend(inboxes.filter_map(|(route, signal)| route.inbox(signal, names)));
        for automaton in &mut automata.list {
            name_locations(automaton, &processes.games[automaton.activity], names);
        }
        Ok(())
    }
}

impl Builder<'_> {
    fn automaton(mut self, room: &mut usize) -> Result<Automaton> {
        let mut phases = vec![self.first_phase()];
        let mut numbers: HashMap<_, _> = HashMap::from([(phases[0].clone(), LocationId(0))]);
        let (mut locations, mut edges) = (Vec::new(), Vec::new());
        while let Some(phase) = phases.get(locations.len()).cloned() {
            let (sojourn, mut transitions) = self.exits(&phase)?;
            transitions.extend(self.second_run(&phase, &sojourn));
            transitions.extend(self.stops(&phase));
            let origin = &self.game.activity.origin;
            let past_limit = || origin.diagnostic(DiagnosticKind::Limit, TIMED_MOVES.exceeded());
            *room = room.checked_sub(transitions.len()).ok_or_else(past_limit)?;
            for transition in transitions {
                let transition = self.shortened(transition)?;
                let transition = self.freeing(transition);
                let target = *numbers.entry(transition.target.clone()).or_insert_with(|| {
                    phases.push(transition.target.clone());
                    LocationId::from_index(phases.len() - 1)
                });
                edges.push(AutomatonEdge {
                    source: LocationId::from_index(locations.len()),
                    target,
                    transition,
                });
            }
            let passed = match phase {
                Phase::Won(edge, _) => self
                    .approach(edge)
                    .iter()
                    .map(|&edge| self.game.activity[edge].target)
                    .collect(),
                _ => Vec::new(),
            };
            locations.push(Location {
                node: self.node(&phase),
                phase,
                name: String::new(),
                passed,
                sojourn,
            });
        }
        Ok(Automaton {
            name: self.plan.processes.list[self.process.index()].name.clone(),
            activity: self.activity,
            declarations: self.declarations,
            locations,
            edges,
            stoppable: !self.frame.aborting_frames.is_empty(),
        })
    }

    fn exits(&mut self, phase: &Phase) -> Result<Exits> {
        let instant = |transitions| (Sojourn::Instant, transitions);
        Ok(match *phase {
            Phase::Idle | Phase::Final => (Sojourn::Passive, self.beginnings()),
            Phase::Resting => (Sojourn::Passive, self.last_token()),
            Phase::Returning => instant(self.returning()),
            Phase::Crowded(..) => instant(Vec::new()),
            Phase::Stuck(_) | Phase::Overflowing(_) => (Sojourn::Passive, Vec::new()),
            Phase::Gathering(node) => (Sojourn::Blocked, self.gather(node)),
            Phase::Counting(edge) => instant(self.count(edge)),
            Phase::At(node) if self.objects.awaits_objects(node) => self.await_objects(node),
            Phase::At(node) | Phase::Ready(node) => self.work(node)?,
            Phase::Offering(node) => self.send(node, self.sent_at(node).expect("the node sends")),
            Phase::Leaving(node) => instant(self.go_on(node)?),
            Phase::Settling(node) => self.settle(node),
            Phase::Delivering(edge) => instant(self.deliver(edge)),
            Phase::Timing(node) => self.timing(node),
            Phase::Calling(node) => (Sojourn::Passive, self.await_return(node)),
            Phase::Done(node) | Phase::Won(_, node) => instant(self.leave(node)?),
            Phase::Branch(edge) => instant(self.choose(self.game.activity[edge].source, &[edge])?),
            Phase::Waiting(edge) => self.waiting(edge),
            Phase::Race(_, ref edges) => self.race(edges),
        })
    }

    fn node(&self, phase: &Phase) -> Option<NodeId> {
        match *phase {
            Phase::Idle | Phase::Resting | Phase::Returning | Phase::Final => None,
            Phase::Counting(edge) => Some(self.game.activity[edge].target),
            Phase::Branch(edge) | Phase::Waiting(edge) | Phase::Delivering(edge) => {
                Some(self.game.activity[edge].source)
            }
            Phase::Crowded(node, _)
            | Phase::Ready(node)
            | Phase::Offering(node)
            | Phase::Leaving(node)
            | Phase::Settling(node)
            | Phase::Overflowing(node)
            | Phase::Gathering(node)
            | Phase::At(node)
            | Phase::Timing(node)
            | Phase::Calling(node)
            | Phase::Done(node)
            | Phase::Race(node, _)
            | Phase::Won(_, node)
            | Phase::Stuck(node) => Some(node),
        }
    }

    /// Goes on through phases that have one way out, which no other process can notice. A node that
    /// is entered keeps a location, unless the network is condensed.
    fn shortened(&mut self, mut transition: Transition) -> Result<Transition> {
        for _ in 0..MAX_SHORTENED {
            if !matches!(
                transition.target,
                Phase::At(_)
                    | Phase::Done(_)
                    | Phase::Leaving(_)
                    | Phase::Branch(_)
                    | Phase::Counting(_)
            ) {
                break;
            }
            let (sojourn, mut transitions) = self.exits(&transition.target)?;
            let (Sojourn::Instant, Some(next), true) =
                (sojourn, transitions.pop(), transitions.is_empty())
            else {
                break;
            };
            let is_own =
                |symbol: SymbolId| self.plan.symbols.list[symbol].process == Some(self.process);
            let waits = matches!(
                next.target,
                Phase::Waiting(_) | Phase::Timing(_) | Phase::Race(..)
            );
            // A query can see the values between two assignments.
            let both_write = [&transition, &next]
                .iter()
                .all(|it| it.writes().next().is_some());
            if !next.guard.is_true()
                || both_write && !self.plan.is_condensed
                || next.channel.is_some()
                || !next.reads().chain(next.writes()).all(is_own)
                || matches!(transition.target, Phase::At(_)) && !waits && !self.plan.is_condensed
                || matches!(next.target, Phase::Offering(_))
                || !next.values.is_empty()
            {
                break;
            }
            transition.target = next.target;
            transition.updates.extend(next.updates);
            transition.events.extend(next.events);
            transition.shown.extend(next.shown);
        }
        Ok(transition)
    }

    /// The name of a clock or variable of this process.
    fn local(&mut self, type_name: &str, name: &str) -> String {
        let name = self.names.for_labels(name);
        let declaration = format!("{type_name} {name};");
        if !self.declarations.contains(&declaration) {
            self.declarations.push(declaration);
        }
        name
    }

    /// The variable in which this process holds a slot's value, if that is known.
    fn register(&mut self, slot: Slot) -> Option<String> {
        self.plan.symbols.slots.get(&slot)?;
        Some(self.local(&self.automata.integer.clone(), &slot.register().title()))
    }

    /// The channel that makes a step of this process at a node happen as soon as its guard holds.
    fn prompt(&mut self, node: NodeId, step: &'static str) -> ChannelId {
        *self.prompts.entry((node, step)).or_insert_with(|| {
            let process = &self.plan.processes.list[self.process.index()].name;
            let name = self.names.fresh_for_labels(&format!("{process}_{step}"));
            self.automata
                .add_channel(name, ChannelKind::UrgentBroadcast)
        })
    }
}

/// The first location at each node has the node's name.
fn name_locations(automaton: &mut Automaton, game: &TokenGame, names: &mut Names) {
    let mut named = HashSet::new();
    let describe = |(index, location): (usize, &Location)| {
        let word = match location.phase {
            Phase::Idle => "idle",
            Phase::Resting => "resting",
            Phase::Returning => "returning",
            Phase::Final => return (0, index, "final".to_owned()),
            Phase::Crowded(..) => "crowded",
            Phase::Overflowing(_) => "overflowing",
            Phase::Stuck(_) => "stuck",
            Phase::Done(_) | Phase::Won(..) | Phase::Leaving(_) => "done",
            Phase::At(_)
            | Phase::Ready(_)
            | Phase::Branch(_)
            | Phase::Counting(_)
            | Phase::Delivering(_) => "passing",
            _ => "waiting",
        };
        let Some(id) = location.node else {
            return (2, index, word.to_owned());
        };
        let node = &game.activity[id];
        let title = match node.kind {
            NodeKind::Final if node.name.is_empty() => "stop",
            _ => node.title(),
        };
        match !matches!(word, "stuck" | "crowded" | "overflowing") && named.insert(id) {
            true => (1, index, title.to_owned()),
            false => (2, index, format!("{title}_{word}")),
        }
    };
    let mut texts: Vec<_> = automaton
        .locations
        .iter()
        .enumerate()
        .map(describe)
        .collect();
    texts.sort();
    let mut identifiers = Identifiers::default();
    for (_, index, text) in texts {
        automaton.locations[index].name = names.location(&mut identifiers, &text);
    }
}
