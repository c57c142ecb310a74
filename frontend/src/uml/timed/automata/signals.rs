//! Which signals there are, and which of them have both a sender and a receiver.

use hashbrown::HashMap;
use tazo_checker::network::ChannelId;

use super::automaton::{Automata, ChannelKind};
use crate::uml::NodeKind;
use crate::uml::timed::names::Names;
use crate::uml::timed::processes::Processes;

/// A signal that some activity sends or accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signal {
    /// The name as it is first written. Names match in any case.
    pub name: String,
    /// Whether an activity accepts it.
    pub accepted: bool,
    /// Whether an activity sends it.
    pub sent: bool,
    /// Whether the signal has no counterpart among the activities.
    pub open: bool,
    /// Whether the signal is marked «ObservableIO», or no signal is.
    pub observable: bool,
    /// The signal's urgent channel, unless it is open and not
    /// [external](crate::uml::timed::Options::external).
    pub channel: Option<ChannelId>,
}

pub(crate) struct Signals {
    pub list: Vec<Signal>,
    numbers: HashMap<String, usize>,
}

impl Signals {
    /// Gives the network its first channels.
    pub fn new(
        processes: &Processes,
        external: &[String],
        automata: &mut Automata,
        names: &mut Names,
    ) -> Self {
        let mut signals = Self {
            list: Vec::new(),
            numbers: HashMap::new(),
        };
        // The activities that send each signal, and those that accept it.
        let mut parties: Vec<[Vec<usize>; 2]> = Vec::new();
        for (activity, game) in processes.games.iter().enumerate() {
            for node in &game.activity.nodes {
                let (own, side) = match &node.kind {
                    NodeKind::Send { signal } => (std::slice::from_ref(signal), 0),
                    NodeKind::Accept { signals } => (&signals[..], 1),
                    _ => continue,
                };
                for name in own {
                    let number = signals.add(name);
                    signals.list[number].observable |= node.stereotypes.has("ObservableIO");
                    parties.resize(signals.list.len(), Default::default());
                    parties[number][side].push(activity);
                }
            }
        }
        let is_any_marked = signals.list.iter().any(|signal| signal.observable);
        let external: Vec<_> = external.iter().map(|name| name.to_lowercase()).collect();
        for (signal, [senders, receivers]) in signals.list.iter_mut().zip(&parties) {
            (signal.sent, signal.accepted) = (!senders.is_empty(), !receivers.is_empty());
            // One token cannot be its own counterpart.
            let is_alone = |&activity: &usize| {
                activity == senders[0] && processes.threads[activity].list.len() == 1
            };
            signal.open =
                !signal.sent || !signal.accepted || senders.iter().chain(receivers).all(is_alone);
            signal.observable |= !is_any_marked;
            if !signal.open || external.contains(&signal.name.to_lowercase()) {
                let name = names.fresh_for_labels(&format!("{}_signal", signal.name));
                signal.channel = Some(automata.add_channel(name, ChannelKind::Signal));
            }
        }
        signals
    }

    pub fn number(&self, name: &str) -> usize {
        self.numbers[&name.to_lowercase()]
    }

    fn add(&mut self, name: &str) -> usize {
        *self.numbers.entry(name.to_lowercase()).or_insert_with(|| {
            self.list.push(Signal {
                name: name.to_owned(),
                accepted: false,
                sent: false,
                open: true,
                observable: false,
                channel: None,
            });
            self.list.len() - 1
        })
    }
}
