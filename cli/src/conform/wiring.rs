//! Connecting automata or activities to the interface of a specification.

use tazo_analysis::{Error, Result};
use tazo_checker::conformance::{
    Alphabet, Direction, Interface, InvalidParty, Mismatch, Party, Port, Role, Signal, forbid,
};
use tazo_checker::network::{Network, Site};
use tazo_frontend::uml::timed::{self, Message, Translation, likely_meant};
use tazo_support::text::one_line;

use crate::output;
use crate::subject::{Subject, same};

pub const ROLES: [Role; 3] = [Role::Specification, Role::Environment, Role::Implementation];

/// The parties tell each other of their values at most this often. A counter that goes back and
/// forth grows by a value each time.
const MAX_ROUNDS: usize = 300;

/// The specification, and the other models that were given, each with its ports.
pub struct Parties {
    pub specification: Wired,
    pub environment: Option<Wired>,
    pub implementation: Option<Wired>,
    /// The inputs and outputs, without their values.
    pub signals: Vec<(String, Direction)>,
}

/// A subject with its ports.
pub struct Wired {
    pub subject: Subject,
    network: Network,
    ports: Vec<Port>,
    /// What has happened at each location where the network of some activities stops.
    dead_ends: Vec<String>,
}

impl Parties {
    /// The subjects are in the order of their roles. The inputs and outputs are those that are
    /// `named`, or else those that lead out of the specification. `recorded` are messages that a log
    /// or a suite has.
    pub fn connect(
        mut subjects: [Option<Subject>; 3],
        named: [Option<&[String]>; 2],
        recorded: &[Message],
    ) -> Result<Self> {
        let specification = |subjects: &[Option<Subject>; 3]| {
            alphabet(subjects[0].as_ref().expect("it is required"))
        };
        let mut interface =
            Interface::new(specification(&subjects), named[0], named[1]).map_err(refused)?;
        let (signals, mut external) = (interface.signals().to_vec(), Vec::new());
        for (subject, role) in subjects.iter().zip(ROLES) {
            let wiring = subject
                .as_ref()
                .map(|it| interface.wire(&alphabet(it), role));
            external.push(
                wiring
                    .transpose()
                    .map_err(refused)?
                    .unwrap_or_default()
                    .external,
            );
        }
        let given = exchange_values(&subjects, &external, recorded)?;
        for (index, subject) in subjects.iter_mut().enumerate() {
            if let Some(Subject::Activities(translation)) = subject {
                **translation = translation.exposed(&external[index], &given[index])?;
            }
        }
        if let Some(Subject::Activities(_)) = subjects[0] {
            let [inputs, outputs] = [Direction::Input, Direction::Output].map(|way| {
                Vec::from_iter(
                    signals
                        .iter()
                        .filter(|it| it.1 == way)
                        .map(|it| it.0.clone()),
                )
            });
            interface = Interface::new(specification(&subjects), Some(&inputs), Some(&outputs))
                .map_err(refused)?;
        }
        let mut wire = |role: Role| {
            let subject = subjects[role as usize].take();
            subject
                .inspect(|it| warn_of_misspellings(it, role, &signals))
                .map(|it| Wired::new(it, role, &interface))
                .transpose()
        };
        Ok(Self {
            specification: wire(Role::Specification)?.expect("it is required"),
            environment: wire(Role::Environment)?,
            implementation: wire(Role::Implementation)?,
            signals,
        })
    }

    /// The parties, in the order of their roles.
    pub fn all(&self) -> [Option<&Wired>; 3] {
        [
            Some(&self.specification),
            self.environment.as_ref(),
            self.implementation.as_ref(),
        ]
    }
}

/// For each party, the messages that the others may exchange. What one sends can depend on what it
/// is given, so they are asked until nothing changes.
fn exchange_values(
    subjects: &[Option<Subject>; 3],
    external: &[Vec<String>],
    recorded: &[Message],
) -> Result<[Vec<Message>; 3]> {
    let mut own: [Vec<Message>; 3] = Default::default();
    let others = |own: &[Vec<Message>; 3], index: usize| {
        let mut all = [recorded, &own[(index + 1) % 3], &own[(index + 2) % 3]].concat();
        all.sort();
        all.dedup();
        all
    };
    for _ in 0..MAX_ROUNDS {
        let before = own.clone();
        for (index, subject) in subjects.iter().enumerate() {
            if let Some(translation) = subject.as_ref().and_then(Subject::translation) {
                own[index] = translation.messages(&external[index], &others(&own, index))?;
            }
        }
        if own == before {
            break;
        }
    }
    Ok([0, 1, 2].map(|index| others(&own, index)))
}

/// Each message that has a channel is a signal of its own.
fn alphabet(subject: &Subject) -> Alphabet {
    let Some(translation) = subject.translation() else {
        return Alphabet::of(subject.model().network());
    };
    let signals = translation
        .signals()
        .iter()
        .flat_map(|declared: &timed::Signal| {
            let messages = declared.messages.iter().filter(|it| it.1.is_some());
            let mut names = Vec::from_iter(messages.map(|it| (it.0.to_string(), it.1)));
            names.extend(
                names
                    .is_empty()
                    .then(|| (declared.name.clone(), declared.channel)),
            );
            names.into_iter().map(|(name, channel)| {
                let mut signal = Signal::default();
                (signal.name, signal.channel) = (name, channel);
                (signal.sends, signal.receives) = (declared.sent, declared.accepted);
                (signal.is_internal, signal.is_hidden) = (!declared.open, !declared.observable);
                signal
            })
        });
    Alphabet::declared(signals.collect())
}

/// Warns of each open signal of a party that is nearly one of the specification's.
fn warn_of_misspellings(subject: &Subject, role: Role, signals: &[(String, Direction)]) {
    let own = subject
        .translation()
        .filter(|_| role != Role::Specification);
    let own = own.map_or(&[][..], Translation::signals);
    let is_foreign =
        |it: &&timed::Signal| it.open && signals.iter().all(|known| !same(&known.0, &it.name));
    let unused = || {
        signals
            .iter()
            .map(|it| it.0.as_str())
            .filter(|name| own.iter().all(|it| !same(name, &it.name)))
    };
    for signal in own.iter().filter(is_foreign) {
        if let Some(likely) = likely_meant(&signal.name, unused()) {
            let text = format!(
                "the {role} has {}, and the specification {likely}; is one of them misspelt?",
                signal.name
            );
            output::warn(one_line(&text));
        }
    }
}

fn refused(mismatch: Mismatch) -> Error {
    let hint = match mismatch {
        Mismatch::Closed => ": give it without its environment, which goes after --env",
        _ => "",
    };
    Error::Usage(one_line(&format!("{mismatch}{hint}")))
}

pub fn invalid(error: InvalidParty) -> Error {
    Error::Network(error.to_string())
}

impl Wired {
    fn new(subject: Subject, role: Role, interface: &Interface) -> Result<Self> {
        let alphabet = alphabet(&subject);
        let wiring = interface.wire(&alphabet, role).map_err(refused)?;
        for signal in wiring.unheard.iter().map(|it| one_line(it)) {
            output::warn(format_args!(
                "the environment sends {signal}, which is no input of the specification"
            ));
        }
        Ok(Self::with_ports(subject, wiring.ports(&alphabet)))
    }

    /// To come to a dead end is an invalid evaluation, at a site that counts down from the last.
    pub fn with_ports(subject: Subject, ports: Vec<Port>) -> Self {
        let (mut network, mut dead_ends) = (subject.model().network().clone(), Vec::new());
        for (process, location, what) in subject
            .translation()
            .map(Translation::dead_ends)
            .unwrap_or_default()
        {
            forbid(
                &mut network,
                process,
                location,
                Site(u32::MAX - dead_ends.len() as u32),
            );
            dead_ends.push(what);
        }
        Self {
            subject,
            network,
            ports,
            dead_ends,
        }
    }

    pub fn party(&self) -> Party<'_> {
        Party {
            network: &self.network,
            scale: self.subject.scale(),
            ports: self.ports.clone(),
        }
    }

    /// Whether the party has a port for an input.
    pub fn has_input(&self, name: &str) -> bool {
        self.ports
            .iter()
            .any(|it| it.direction == Direction::Input && it.signal == name)
    }

    /// What has happened, if an invalid evaluation at this site stands for a dead end.
    pub fn dead_end(&self, site: Site) -> Option<&str> {
        self.dead_ends
            .get((u32::MAX - site.0) as usize)
            .map(String::as_str)
    }

    /// Why its network may not mean what its diagrams do.
    pub fn doubt(&self) -> Option<String> {
        let doubts = self.subject.translation()?.doubts();
        doubts
            .first()
            .map(|it| tazo_analysis::Message::from(it).message)
    }
}
