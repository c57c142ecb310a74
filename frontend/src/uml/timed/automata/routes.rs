//! The channels and queues by which each signal travels.

use std::collections::BTreeMap;

use tazo_checker::network::{ChannelId, LocationId, ProcessId};

use super::automaton::{
    Automata, Automaton, AutomatonEdge, ChannelKind, Location, Phase, Sojourn, Transition,
};
use super::fifo::Fifo;
use crate::ids::with_ids;
use crate::uml::timed::labels::condition::Case;
use crate::uml::timed::labels::resolve::number_data;
use crate::uml::timed::names::Names;
use crate::uml::timed::processes::Processes;
use crate::uml::timed::signals::Signal;
use crate::uml::timed::text::message::Message;
use crate::uml::timed::values::{Domain, Messages};

/// Where a sender and a receiver within the network meet.
pub(crate) struct Meeting {
    /// The sender that has it for itself. All share that of a signal without values.
    pub sender: Option<ProcessId>,
    pub channel: ChannelId,
    /// The variables in which the sender offers its values, for the receiver to test and take.
    pub offered: Vec<String>,
}

/// One message to or from the outside. It has a channel if its signal is external.
pub(crate) struct Passage {
    pub values: Vec<i32>,
    pub channel: Option<ChannelId>,
}

#[derive(Default)]
pub(crate) struct Route {
    pub meetings: Vec<Meeting>,
    pub queue: Option<Fifo>,
    pub inputs: Vec<Passage>,
    pub outputs: Vec<Passage>,
    /// See [`Domain::listed`].
    pub listed: Option<Vec<Vec<i32>>>,
}

pub(crate) struct Router<'r> {
    pub processes: &'r Processes<'r>,
    /// The length of the queues, if there are any.
    pub queue: Option<usize>,
    pub automata: &'r mut Automata,
    pub names: &'r mut Names,
}

impl Router<'_> {
    /// Gives the signal its channels.
    pub fn route(&mut self, signal: &mut Signal, domain: Domain) -> Route {
        let mut route = Route::default();
        let is_fed = signal.accepted && (!signal.open || signal.is_external);
        if let Some(room) = self.queue.filter(|_| is_fed) {
            route.queue = Some(Fifo::new(
                &signal.name,
                domain.arity,
                room,
                self.automata,
                self.names,
            ));
        } else if !signal.open {
            route.meetings = self.meetings(signal, domain.arity);
        }
        let mut channels: BTreeMap<&Message, Option<ChannelId>> = BTreeMap::new();
        let bare = route
            .meetings
            .iter()
            .find(|it| it.sender.is_none())
            .map(|it| it.channel);
        for message in domain
            .inputs
            .keys()
            .chain(domain.outputs.keys())
            .chain(&domain.given)
        {
            channels.entry(message).or_insert_with(|| match bare {
                Some(shared) if message.values.is_empty() => Some(shared),
                _ => signal
                    .is_external
                    .then(|| self.channel(&message.to_string())),
            });
        }
        let passages = |messages: &Messages| {
            let passages = messages.iter().map(|(message, values)| Passage {
                values: values.clone(),
                channel: channels[message],
            });
            passages
                .filter(|it| bare.is_none() || it.channel != bare)
                .collect()
        };
        (route.inputs, route.outputs) = (passages(&domain.inputs), passages(&domain.outputs));
        signal.channel = bare.or(channels
            .iter()
            .find(|it| it.0.values.is_empty())
            .and_then(|it| *it.1));
        signal.messages = channels
            .into_iter()
            .map(|(it, channel)| (it.clone(), channel))
            .collect();
        route.listed = domain.listed;
        route
    }

    fn channel(&mut self, title: &str) -> ChannelId {
        let name = self.names.fresh_for_labels(&format!("{title}_signal"));
        self.automata.add_channel(name, ChannelKind::Signal)
    }

    fn meetings(&mut self, signal: &Signal, arity: usize) -> Vec<Meeting> {
        let processes = self.processes;
        let sends = |process: ProcessId| {
            let activity = processes.activity_of(process);
            let thread = &processes.threads[activity].list[processes.list[process.index()].thread];
            (signal.nodes[0].iter())
                .any(|it| it.activity == activity && thread.nodes.contains(&it.node))
        };
        let senders = with_ids(&processes.list)
            .map(|it| it.0)
            .filter(|&it| sends(it))
            .map(Some);
        let senders = if arity == 0 {
            vec![None]
        } else {
            senders.collect()
        };
        let meeting = |sender| {
            let offer = |_| {
                let name = self
                    .names
                    .fresh_for_labels(&format!("{}_offered", signal.name));
                (self.automata.declarations).push(format!("{} {name};", self.automata.integer));
                name
            };
            Meeting {
                sender,
                offered: (0..arity).map(offer).collect(),
                channel: self.channel(&signal.name),
            }
        };
        senders.into_iter().map(meeting).collect()
    }
}

impl Passage {
    /// The values as operands.
    pub fn texts(&self) -> Vec<String> {
        self.values.iter().map(|&it| number_data(it).text).collect()
    }
}

impl Route {
    /// The process that puts inputs into the signal's queue while that has room, if it needs one.
    pub fn inbox(&self, signal: &Signal, names: &mut Names) -> Option<Automaton> {
        let queue = self.queue.as_ref().filter(|_| signal.is_external)?;
        let edge = |input: &Passage| {
            let transition = Transition::to(Phase::Idle)
                .when(Case::of_texts([queue.has_room(1)]))
                .receiving(input.channel?)
                .with_updates(queue.push(&input.texts()));
            Some(AutomatonEdge {
                source: LocationId(0),
                target: LocationId(0),
                transition: transition.contended(true),
            })
        };
        Some(Automaton {
            name: names.global(&format!("{}_inbox", signal.name)),
            activity: signal.first_node().activity,
            declarations: Vec::new(),
            locations: vec![Location {
                phase: Phase::Idle,
                name: String::new(),
                node: None,
                passed: Vec::new(),
                sojourn: Sojourn::Passive,
            }],
            edges: self.inputs.iter().filter_map(edge).collect(),
            stoppable: false,
        })
    }
}
