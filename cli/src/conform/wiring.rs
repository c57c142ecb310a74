//! Connecting automata or activities to the interface of a specification.

use tazo_analysis::{Error, Message, Result};
use tazo_checker::conformance::{Alphabet, Interface, Mismatch, Party, Port, Role, Signal, forbid};
use tazo_checker::network::{Network, Site};
use tazo_support::text::one_line;

use crate::output;
use crate::subject::Subject;

/// Blamed when a branch of an activity holds more tokens than its translation has room for.
pub const CROWDED: Site = Site(u32::MAX);

fn alphabet(subject: &Subject) -> Alphabet {
    let translation = match subject {
        Subject::Automata(model) => return Alphabet::of(model.network()),
        Subject::Activities(translation) => translation,
    };
    let signals = translation.signals().iter().map(|declared| {
        let mut signal = Signal::default();
        (signal.name, signal.channel) = (declared.name.clone(), declared.channel);
        (signal.sends, signal.receives) = (declared.sent, declared.accepted);
        (signal.is_internal, signal.is_hidden) = (!declared.open, !declared.observable);
        signal
    });
    Alphabet::declared(signals.collect())
}

/// The specification's inputs and outputs: those that are named, or else those that lead out of it.
pub fn interface(
    specification: &Subject,
    inputs: Option<&[String]>,
    outputs: Option<&[String]>,
) -> Result<Interface> {
    Interface::new(alphabet(specification), inputs, outputs).map_err(refused)
}

fn refused(mismatch: Mismatch) -> Error {
    let hint = match mismatch {
        Mismatch::Closed => ": give it without its environment, which goes after --env",
        _ => "",
    };
    Error::Usage(one_line(&format!("{mismatch}{hint}")))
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
        doubts.first().map(|it| Message::from(it).message)
    }

    /// Connects a party to the interface.
    pub fn new(mut subject: Subject, role: Role, interface: &Interface) -> Result<Self> {
        let wiring = interface.wire(&alphabet(&subject), role).map_err(refused)?;
        for signal in wiring.unheard.iter().map(|it| one_line(it)) {
            output::warn(format_args!(
                "the environment sends {signal}, which is no input of the specification"
            ));
        }
        let mut crowded = Vec::new();
        if let Subject::Activities(translation) = &mut subject {
            **translation = translation.opened(wiring.external.clone())?;
            crowded.extend(translation.crowded());
        }
        let mut network = subject.model().network().clone();
        for (process, location) in crowded {
            forbid(&mut network, process, location, CROWDED);
        }
        Ok(Self {
            ports: wiring.ports(&alphabet(&subject)),
            subject,
            network,
        })
    }
}
