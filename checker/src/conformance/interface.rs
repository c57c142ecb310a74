//! Which signals pass between the parties, and on which of their channels.

use super::alphabet::{Alphabet, Signal, stem};
use super::{Direction, Port, Role};
use crate::network::{BinaryOp, Edge, Expr, LocationId, Network, ProcessId, Site, array_of};

/// The most signals that an error lists.
const MAX_LISTED: usize = 20;

/// The inputs and outputs of a specification.
#[derive(Clone, Debug)]
pub struct Interface {
    specification: Alphabet,
    signals: Vec<(String, Direction)>,
}

/// How the signals of one party meet an [`Interface`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Wiring {
    /// The party's own names for the signals that lead out of it.
    pub external: Vec<String>,
    /// The signals that an environment sends, though they are no inputs.
    pub unheard: Vec<String>,
    /// For each of the party's signals, what it is in the interface.
    links: Vec<Vec<(String, Direction)>>,
}

/// Why a party does not fit an [`Interface`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// A signal was named that the specification lacks. Some of those that it has follow.
    #[error("the specification has no signal {0}; it has: {known}", known = .1.join(", "))]
    Unknown(String, Vec<String>),
    /// No signal leads out of the specification.
    #[error("the specification has no inputs or outputs")]
    Closed,
    /// A party uses a signal the wrong way round, or answers it itself.
    #[error("{signal} is an {direction} of the system under test, but the {role} {misuse} it")]
    #[non_exhaustive]
    Misused {
        /// The party's name for the signal.
        signal: String,
        /// Which way the signal should go.
        direction: Direction,
        /// The party.
        role: Role,
        /// What the party does: `sends`, `receives`, or `both sends and receives`.
        misuse: &'static str,
    },
}

impl Interface {
    /// The signals that are named, each by itself, by its array or without its values. Where none are named for a
    /// direction, those that lead out of the specification that way.
    ///
    /// # Errors
    ///
    /// If a name is unknown, or there is no signal at all.
    pub fn new(
        specification: Alphabet,
        inputs: Option<&[String]>,
        outputs: Option<&[String]>,
    ) -> Result<Self, Mismatch> {
        let (all, mut signals) = (specification.signals.iter(), Vec::new());
        for (names, direction) in [(inputs, Direction::Input), (outputs, Direction::Output)] {
            let link = |signal: &Signal| (signal.name.clone(), direction);
            let Some(names) = names else {
                let goes = |signal: &&Signal| match direction {
                    Direction::Input => signal.receives,
                    Direction::Output => signal.sends,
                };
                signals.extend(
                    all.clone()
                        .filter(|it| it.is_observable())
                        .filter(goes)
                        .map(link),
                );
                continue;
            };
            for name in names.iter().map(|it| it.trim()).filter(|it| !it.is_empty()) {
                let is_named = |it: &&Signal| {
                    specification.means(name, it)
                        || name == array_of(&it.name)
                        || name == stem(&it.name)
                };
                let before = signals.len();
                signals.extend(all.clone().filter(is_named).map(link));
                if signals.len() == before {
                    let known = all.take(MAX_LISTED).map(|it| it.name.clone());
                    return Err(Mismatch::Unknown(name.to_owned(), known.collect()));
                }
            }
        }
        signals.sort_by_key(|(name, direction)| (*direction == Direction::Output, name.clone()));
        signals.dedup();
        match signals.is_empty() {
            true => Err(Mismatch::Closed),
            false => Ok(Self {
                specification,
                signals,
            }),
        }
    }

    /// The inputs, then the outputs, each in the order of their names.
    pub fn signals(&self) -> &[(String, Direction)] {
        &self.signals
    }

    /// Matches the signals of a party with those of the interface.
    ///
    /// # Errors
    ///
    /// If the party uses one the wrong way round, or answers it itself.
    pub fn wire(&self, party: &Alphabet, role: Role) -> Result<Wiring, Mismatch> {
        let mut wiring = Wiring::default();
        for signal in &party.signals {
            let links = self.signals.iter().filter(|it| party.means(&it.0, signal));
            let mut links: Vec<_> = links.cloned().collect();
            // A channel that the specification only declares hides nothing.
            let hides = |it: &Signal| (it.sends || it.receives) && party.means(&it.name, signal);
            let is_foreign =
                || signal.is_observable() && !self.specification.signals.iter().any(hides);
            let is_external = if links.is_empty() {
                if role == Role::Environment && signal.sends && is_foreign() {
                    wiring.unheard.push(signal.name.clone());
                }
                role == Role::Implementation && is_foreign()
            } else {
                check_directions(signal, role, &links)?;
                true
            };
            // What an implementation sends out, other than an output, is a wrong output.
            let is_output = links.iter().any(|it| it.1 == Direction::Output);
            if is_external && role == Role::Implementation && signal.sends && !is_output {
                links.push((signal.name.clone(), Direction::Output));
            }
            wiring
                .external
                .extend(is_external.then(|| signal.name.clone()));
            wiring.links.push(links);
        }
        Ok(wiring)
    }
}

impl Wiring {
    /// The party's ports. Its signals must be those that were wired, though their channels may
    /// have changed since.
    pub fn ports(&self, party: &Alphabet) -> Vec<Port> {
        let mut ports = Vec::new();
        for (signal, links) in party.signals.iter().zip(&self.links) {
            ports.extend(links.iter().filter_map(|(name, direction)| {
                Some(Port {
                    channel: signal.channel?,
                    signal: name.clone(),
                    direction: *direction,
                })
            }));
        }
        ports
    }
}

fn check_directions(
    signal: &Signal,
    role: Role,
    links: &[(String, Direction)],
) -> Result<(), Mismatch> {
    let is_sent =
        |link: &(_, Direction)| (role == Role::Environment) == (link.1 == Direction::Input);
    let (may_send, may_receive) = (links.iter().any(is_sent), !links.iter().all(is_sent));
    // A computed channel may never be this one, which the party also uses the right way round.
    let both_ways = signal.sends && signal.receives;
    // A channel on which a party waits for the others is neither urgent nor of any priority.
    let only_waits = !may_send || role == Role::Environment && !may_receive;
    let misuse = if may_send && !may_receive && signal.is_broadcast {
        // The party's own processes may listen in.
        (signal.receives && !signal.sends).then_some("receives")
    } else if signal.is_internal || signal.is_pressing && only_waits {
        Some("both sends and receives")
    } else if signal.sends && !may_send && !(both_ways && signal.perhaps_sends) {
        Some("sends")
    } else {
        (signal.receives && !may_receive && !(both_ways && signal.perhaps_receives))
            .then_some("receives")
    };
    misuse.map_or(Ok(()), |misuse| {
        Err(Mismatch::Misused {
            signal: signal.name.clone(),
            direction: links[0].1,
            role,
            misuse,
        })
    })
}

/// Makes being in a location an invalid evaluation at a site. A location that marks the end of what
/// a network can model would otherwise be a dead end, and pass for behaviour.
pub fn forbid(network: &mut Network, process: ProcessId, location: LocationId, site: Site) {
    let zero = || Box::new(Expr::Constant(0));
    network.processes[process.index()].edges.push(Edge {
        source: location,
        target: location,
        update: vec![Expr::Binary(BinaryOp::Divide, zero(), zero(), site)],
        ..Edge::default()
    });
}
