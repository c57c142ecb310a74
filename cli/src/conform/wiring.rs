//! Which signals pass between the parties, and on which of their channels.

use tazo_analysis::{Error, Result};
use tazo_checker::conformance::{Direction, Party, Port, Role};
use tazo_checker::network::{BinaryOp, ChannelId, Edge, Expr, Network, Site};

use super::dangling;
use crate::output;
use crate::subject::{Subject, opened, same};

/// Blamed when a branch of an activity holds more tokens than its translation has room for.
pub const CROWDED: Site = Site(u32::MAX);

/// A signal that passes between the parties.
pub type Wire = (String, Direction);

/// A signal or a channel of one party.
struct Terminal {
    name: String,
    sends: bool,
    receives: bool,
    /// Nothing within the party answers it, and it is not hidden.
    is_loose: bool,
    /// The party sends it and also receives it, within itself.
    is_closed: bool,
    /// See [`dangling::Use::only_perhaps`].
    only_perhaps: [bool; 2],
    channel: Option<ChannelId>,
}

fn terminals(subject: &Subject) -> Vec<Terminal> {
    match subject {
        Subject::Activities(translation) => (translation.signals().iter())
            .map(|signal| Terminal {
                name: signal.name.clone(),
                sends: signal.sent,
                receives: signal.accepted,
                is_loose: signal.open && signal.observable,
                is_closed: !signal.open,
                only_perhaps: [false; 2],
                channel: signal.channel,
            })
            .collect(),
        Subject::Automata(model) => {
            let channels = model.network().channels.iter().zip(0..);
            (channels.zip(dangling::uses(model.network())))
                .map(|((channel, index), used)| Terminal {
                    name: channel.name.clone(),
                    sends: used.sends,
                    receives: used.receives,
                    is_loose: (used.sends || used.receives) && !used.is_closed,
                    is_closed: used.is_closed,
                    only_perhaps: used.only_perhaps,
                    channel: Some(ChannelId(index)),
                })
                .collect()
        }
    }
}

/// Whether a name that comes from elsewhere means one of a party's own.
fn means(subject: &Subject, name: &str, own: &str) -> bool {
    match subject {
        Subject::Activities(_) => same(name, own),
        Subject::Automata(_) => name == own,
    }
}

/// The specification's inputs and outputs: those that are named, or else its loose ends.
pub fn interface(
    specification: &Subject,
    inputs: Option<&[String]>,
    outputs: Option<&[String]>,
) -> Result<Vec<Wire>> {
    let (terminals, mut wires) = (terminals(specification), Vec::new());
    for (names, direction) in [(inputs, Direction::Input), (outputs, Direction::Output)] {
        let goes =
            |it: &&Terminal| [it.sends, it.receives][usize::from(direction == Direction::Input)];
        let Some(names) = names else {
            let loose = terminals.iter().filter(|it| it.is_loose).filter(goes);
            wires.extend(loose.map(|it| (it.name.clone(), direction)));
            continue;
        };
        for name in names.iter().map(|it| it.trim()).filter(|it| !it.is_empty()) {
            let is_named = |it: &&Terminal| {
                let array = it.name.split('[').next().unwrap_or_default();
                means(specification, name, &it.name) || name == array
            };
            let named: Vec<_> = terminals.iter().filter(is_named).collect();
            if named.is_empty() {
                let known: Vec<_> = terminals
                    .iter()
                    .take(20)
                    .map(|it| it.name.as_str())
                    .collect();
                let known = known.join(", ");
                let message = format!("the specification has no signal {name}; it has: {known}");
                return Err(Error::Usage(message));
            }
            wires.extend(named.iter().map(|it| (it.name.clone(), direction)));
        }
    }
    wires.sort_by_key(|(name, direction)| (*direction == Direction::Output, name.clone()));
    wires.dedup();
    if wires.is_empty() {
        return Err(Error::Usage(
            "the specification has no inputs or outputs: give it without its environment, \
             which goes after --env"
                .to_owned(),
        ));
    }
    Ok(wires)
}

/// A subject with its ports.
pub struct Wired {
    pub subject: Subject,
    network: Network,
    ports: Vec<Port>,
}

impl Wired {
    pub fn party(&self) -> Party<'_> {
        Party {
            network: &self.network,
            scale: self.subject.scale(),
            ports: self.ports.clone(),
        }
    }

    /// Why its network may not mean what its diagrams do.
    pub fn doubt(&self) -> Option<String> {
        let Subject::Activities(translation) = &self.subject else {
            return None;
        };
        let doubts = translation.doubts();
        doubts
            .first()
            .map(|it| tazo_analysis::Message::from(it).message)
    }

    /// Connects a party to the wires. `specification` is none for the specification itself.
    pub fn new(
        mut subject: Subject,
        role: Role,
        wires: &[Wire],
        specification: Option<&Subject>,
    ) -> Result<Self> {
        let (mut links, mut external) = (Vec::new(), Vec::new());
        // A channel that the specification only declares hides nothing.
        let mut hidden = specification.map(terminals).unwrap_or_default();
        hidden.retain(|it| it.sends || it.receives);
        for terminal in terminals(&subject) {
            let own = wires
                .iter()
                .filter(|it| means(&subject, &it.0, &terminal.name));
            let mut own: Vec<_> = own.cloned().collect();
            let is_foreign = own.is_empty()
                && terminal.is_loose
                && !hidden
                    .iter()
                    .any(|it| means(&subject, &it.name, &terminal.name));
            match role {
                // What the specification has never heard of is a wrong output, or is never given.
                Role::Implementation if is_foreign => {
                    external.push(terminal.name.clone());
                    own.extend(
                        terminal
                            .sends
                            .then(|| (terminal.name.clone(), Direction::Output)),
                    );
                }
                Role::Environment if is_foreign && terminal.sends => output::warn(format_args!(
                    "the environment sends {}, which is no input of the specification",
                    tazo_support::text::one_line(&terminal.name)
                )),
                _ if own.is_empty() => {}
                _ => {
                    check(&subject, role, &terminal, &own)?;
                    // An input that the implementation turns out to send is a wrong output.
                    let is_input = own.iter().all(|it| it.1 == Direction::Input);
                    if role == Role::Implementation && terminal.sends && is_input {
                        own.push((terminal.name.clone(), Direction::Output));
                    }
                    external.push(terminal.name.clone());
                }
            }
            links.push(own);
        }
        if let Subject::Activities(translation) = &mut subject {
            **translation = opened(translation, external)?;
        }
        let mut ports = Vec::new();
        for (terminal, own) in terminals(&subject).iter().zip(links) {
            let port = |(signal, direction)| {
                let channel = terminal.channel?;
                Some(Port {
                    channel,
                    signal,
                    direction,
                })
            };
            ports.extend(own.into_iter().filter_map(port));
        }
        Ok(Self {
            network: network(&subject),
            subject,
            ports,
        })
    }
}

/// Refuses a party that uses a signal the wrong way round, or answers it itself.
fn check(subject: &Subject, role: Role, terminal: &Terminal, wires: &[Wire]) -> Result<()> {
    let is_sent = |wire: &Wire| (role == Role::Environment) == (wire.1 == Direction::Input);
    let (may_send, may_receive) = (wires.iter().any(is_sent), !wires.iter().all(is_sent));
    let channels = &subject.model().network().channels;
    let is_broadcast = matches!(subject, Subject::Automata(_))
        && terminal
            .channel
            .is_some_and(|it| channels[it.index()].broadcast);
    // A computed channel may never be this one, which the party also uses the right way round.
    let is_excused = |way: usize| terminal.only_perhaps[way] && terminal.sends && terminal.receives;
    let fault = if may_send && !may_receive && is_broadcast {
        // Its own processes may listen in.
        (terminal.receives && !terminal.sends).then_some("receives")
    } else if terminal.is_closed {
        Some("both sends and receives")
    } else if terminal.sends && !may_send && !is_excused(0) {
        Some("sends")
    } else {
        (terminal.receives && !may_receive && !is_excused(1)).then_some("receives")
    };
    let Some(fault) = fault else {
        return Ok(());
    };
    let kind = match wires[0].1 {
        Direction::Input => "input",
        Direction::Output => "output",
    };
    let (role, name) = (title(role), tazo_support::text::one_line(&terminal.name));
    Err(Error::Usage(format!(
        "{name} is an {kind} of the system under test, but the {role} {fault} it"
    )))
}

pub fn title(role: Role) -> &'static str {
    match role {
        Role::Specification => "specification",
        Role::Environment => "environment",
        Role::Implementation => "implementation",
    }
}

/// A crowded branch is a dead end, which would pass for behaviour. Here it is an invalid evaluation.
fn network(subject: &Subject) -> Network {
    let mut network = subject.model().network().clone();
    if let Subject::Activities(translation) = subject {
        for (process, location) in translation.crowded() {
            let zero = || Box::new(Expr::Constant(0));
            network.processes[process.index()].edges.push(Edge {
                source: location,
                target: location,
                update: vec![Expr::Binary(BinaryOp::Divide, zero(), zero(), CROWDED)],
                ..Edge::default()
            });
        }
    }
    network
}
