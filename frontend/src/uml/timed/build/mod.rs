//! Builds each process by following its token from phase to phase.

mod choices;
mod frames;
mod nodes;

use hashbrown::{HashMap, HashSet};
use tazo_checker::limits::checkpoint;

use self::frames::Wiring;
use super::automaton::{Automaton, Location, Move, Net, Phase, Stay, Way};
use super::cast::{Cast, Frame};
use super::labels::Labels;
use super::names::Names;
use super::signals::Signals;
use super::strands::Strands;
use super::symbols::Symbols;
use crate::uml::generated::identifiers::Identifiers;
use crate::uml::limits::TIMED_MOVES;
use crate::uml::semantics::TokenGame;
use crate::uml::{NodeId, NodeKind};
use crate::{Diagnostic, DiagnosticKind};

type Result<T> = std::result::Result<T, Diagnostic>;

/// How long a process stays in a phase, and its ways out.
type Exits = (Stay, Vec<Way>);

/// What the diagrams have been found to say.
pub(super) struct Plan<'p> {
    pub cast: &'p Cast<'p>,
    pub labels: &'p [Labels],
    pub symbols: &'p Symbols,
    pub signals: &'p Signals,
}

/// Builds one process.
struct Builder<'b> {
    plan: &'b Plan<'b>,
    wirings: &'b [Wiring],
    names: &'b mut Names,
    process: usize,
    activity: usize,
    frame: &'b Frame,
    wiring: &'b Wiring,
    game: &'b TokenGame<'b>,
    strands: &'b Strands,
    labels: &'b Labels,
    declarations: Vec<String>,
}

impl Plan<'_> {
    /// Adds the processes to a network that has its signals.
    pub fn build(&self, net: &mut Net, names: &mut Names) -> Result<()> {
        let cast = self.cast;
        let wirings: Vec<_> = (cast.frames.iter())
            .map(|frame| Wiring::new(cast, frame, net, names))
            .collect();
        let mut room = TIMED_MOVES.max;
        for (process, role) in cast.roles.iter().enumerate() {
            checkpoint();
            let activity = cast.activity_of(process);
            let builder = Builder {
                plan: self,
                wirings: &wirings,
                names,
                process,
                activity,
                frame: &cast.frames[role.frame],
                wiring: &wirings[role.frame],
                game: &cast.games[activity],
                strands: &cast.strands[activity],
                labels: &self.labels[activity],
                declarations: Vec::new(),
            };
            net.automata.push(builder.automaton(&mut room)?);
        }
        for automaton in &mut net.automata {
            name_locations(automaton, &cast.games[automaton.activity], names);
        }
        Ok(())
    }
}

impl Builder<'_> {
    fn automaton(mut self, room: &mut usize) -> Result<Automaton> {
        let mut phases = vec![self.first_phase()];
        let mut numbers: HashMap<_, _> = HashMap::from([(phases[0].clone(), 0)]);
        let (mut locations, mut moves) = (Vec::new(), Vec::new());
        while let Some(phase) = phases.get(locations.len()).cloned() {
            let (stay, mut ways) = self.exits(&phase)?;
            ways.extend(self.stops(&phase));
            let origin = &self.game.activity.origin;
            let past_limit = || origin.diagnostic(DiagnosticKind::Limit, TIMED_MOVES.exceeded());
            *room = room.checked_sub(ways.len()).ok_or_else(past_limit)?;
            for way in ways {
                let way = self.shortened(way)?;
                let way = self.freeing(way);
                let target = *numbers.entry(way.target.clone()).or_insert_with(|| {
                    phases.push(way.target.clone());
                    phases.len() - 1
                });
                moves.push(Move {
                    source: locations.len(),
                    target,
                    way,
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
                stay,
            });
        }
        Ok(Automaton {
            name: self.plan.cast.roles[self.process].name.clone(),
            activity: self.activity,
            declarations: self.declarations,
            locations,
            moves,
            stoppable: !self.frame.stoppers.is_empty(),
        })
    }

    fn exits(&mut self, phase: &Phase) -> Result<Exits> {
        let instant = |ways| (Stay::Instant, ways);
        Ok(match *phase {
            Phase::Idle | Phase::Final => (Stay::Passive, self.beginnings()),
            Phase::Resting => (Stay::Passive, self.last_token()),
            Phase::Returning => instant(self.returning()),
            Phase::Crowded(_) => instant(Vec::new()),
            Phase::Stuck(_) => (Stay::Passive, Vec::new()),
            Phase::Gathering(node) => (Stay::Blocked, self.gather(node)),
            Phase::Counting(edge) => instant(self.count(edge)),
            Phase::At(node) => self.work(node)?,
            Phase::Timing(node) => self.timing(node),
            Phase::Calling(node) => (Stay::Passive, self.await_return(node)),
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
            Phase::Branch(edge) | Phase::Waiting(edge) => Some(self.game.activity[edge].source),
            Phase::Crowded(node)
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
    /// is entered keeps a location.
    fn shortened(&mut self, mut way: Way) -> Result<Way> {
        while matches!(
            way.target,
            Phase::At(_) | Phase::Done(_) | Phase::Branch(_) | Phase::Counting(_)
        ) {
            let (stay, mut ways) = self.exits(&way.target)?;
            let (Stay::Instant, Some(next), true) = (stay, ways.pop(), ways.is_empty()) else {
                break;
            };
            let is_own =
                |symbol: usize| self.plan.symbols.list[symbol].process == Some(self.process);
            let waits = matches!(
                next.target,
                Phase::Waiting(_) | Phase::Timing(_) | Phase::Race(..)
            );
            if !next.guard.is_true()
                || next.channel.is_some()
                || !next.reads().chain(next.writes()).all(is_own)
                || matches!(way.target, Phase::At(_)) && !waits
            {
                break;
            }
            way.target = next.target;
            way.updates.extend(next.updates);
            way.events.extend(next.events);
            way.shown.extend(next.shown);
        }
        Ok(way)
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
            Phase::Crowded(_) => "crowded",
            Phase::Stuck(_) => "stuck",
            Phase::Done(_) | Phase::Won(..) => "done",
            Phase::At(_) | Phase::Branch(_) | Phase::Counting(_) => "passing",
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
        match !matches!(word, "stuck" | "crowded") && named.insert(id) {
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
