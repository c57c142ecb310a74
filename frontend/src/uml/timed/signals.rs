//! Which signals there are, and which of them have both a sender and a receiver.

use tazo_checker::network::ChannelId;

use super::labels::Meanings;
use super::processes::Processes;
use super::text::message::Message;
use crate::uml::model::NodeRef;

/// With more open signals than this, none is looked at for a misspelling.
const MAX_COMPARED: usize = 500;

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
    /// The signal's urgent channel. It has none if it is open and not
    /// [external](crate::uml::timed::Options::external), if it carries values, or if it goes from
    /// one activity to another's queue.
    pub channel: Option<ChannelId>,
    /// What it may bring from the outside or, if it is external, take there. Each message of an
    /// external signal has a channel.
    pub messages: Vec<(Message, Option<ChannelId>)>,
    /// The name of an open signal that is likely this one's counterpart, misspelt.
    pub likely: Option<String>,
    /// Whether the signal stands for a parameter of an activity that no other calls.
    pub parameter: bool,
    /// The nodes that send it, and those that accept it.
    pub(crate) nodes: [Vec<NodeRef>; 2],
    pub(crate) is_external: bool,
}

impl Signal {
    /// The first node that sends it, or else the first that accepts it.
    pub(crate) fn first_node(&self) -> NodeRef {
        *self
            .nodes
            .iter()
            .flatten()
            .next()
            .expect("a node has named it")
    }
}

/// The signals, still without channels. With queues, one token can be its own counterpart.
pub(crate) fn list(
    processes: &Processes,
    meanings: &mut Meanings,
    external: &[String],
    has_queues: bool,
) -> Vec<Signal> {
    let external = Vec::from_iter(external.iter().map(|name| name.to_lowercase()));
    let mut signals = Vec::from_iter(meanings.signals.iter().map(|it| Signal {
        name: it.name.clone(),
        accepted: false,
        sent: false,
        open: true,
        observable: false,
        channel: None,
        messages: Vec::new(),
        likely: None,
        parameter: it.is_parameter,
        nodes: Default::default(),
        is_external: external.contains(&it.name.to_lowercase()),
    }));
    for (activity, game) in processes.games.iter().enumerate() {
        for (node, label) in game
            .activity
            .node_ids()
            .zip(&meanings.labels[activity].nodes)
        {
            for used in &label.signals {
                let signal = &mut signals[used.signal];
                signal.observable |= game.activity[node].stereotypes.has("ObservableIO");
                signal.nodes[usize::from(!used.sends)].push(NodeRef { activity, node });
            }
        }
    }
    let is_any_marked = signals.iter().any(|signal| signal.observable);
    for signal in &mut signals {
        let [senders, receivers] = &signal.nodes;
        (signal.sent, signal.accepted) = (!senders.is_empty(), !receivers.is_empty());
        let is_alone = |it: &NodeRef| {
            it.activity == senders[0].activity && processes.threads[it.activity].list.len() == 1
        };
        signal.open = !signal.sent
            || !signal.accepted
            || !has_queues && senders.iter().chain(receivers).all(is_alone);
        signal.observable |= !is_any_marked;
    }
    find_misspellings(&mut signals, processes, meanings);
    signals
}

/// Pairs a signal that nobody accepts with one of another activity that nobody sends.
fn find_misspellings(signals: &mut [Signal], processes: &Processes, meanings: &mut Meanings) {
    let is_lone = |&it: &usize| signals[it].sent != signals[it].accepted && !signals[it].parameter;
    let lone = Vec::from_iter((0..signals.len()).filter(is_lone));
    for &own in lone.iter().filter(|_| lone.len() <= MAX_COMPARED) {
        let (signal, at) = (&signals[own], signals[own].first_node());
        let others = lone.iter().map(|&it| &signals[it]);
        let others =
            others.filter(|it| it.sent != signal.sent && it.first_node().activity != at.activity);
        let likely =
            likely_meant(&signal.name, others.map(|it| it.name.as_str())).map(str::to_owned);
        if let Some(likely) = likely.as_ref().filter(|_| signal.sent) {
            let message = format!(
                "nothing accepts `{}`, and nothing sends `{likely}`; is one of them misspelt?",
                signal.name
            );
            let origin = &processes.games[at.activity].activity[at.node].origin;
            meanings.remarks.warn(origin, message);
        }
        signals[own].likely = likely;
    }
}

/// The candidate that a name is most likely a misspelling of: one slip away for each five letters
/// or part of five, and at most two. Case and punctuation count as nothing, and digits must agree.
pub fn likely_meant<'c>(
    name: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<&'c str> {
    let parts = |name: &str| -> (String, String) {
        let kept = name.chars().filter(|c| c.is_alphanumeric()).take(100);
        kept.flat_map(char::to_lowercase)
            .partition(|c| c.is_alphabetic())
    };
    let (letters, digits) = parts(name);
    let slips = |candidate: &'c str| {
        let other = parts(candidate);
        let length = letters.chars().count().min(other.0.chars().count());
        let allowed = if length < 3 {
            0
        } else {
            length.div_ceil(5).min(2)
        };
        let slips = (digits == other.1).then(|| strsim::osa_distance(&letters, &other.0))?;
        (slips <= allowed).then_some((slips, candidate))
    };
    candidates
        .into_iter()
        .filter_map(slips)
        .min()
        .map(|it| it.1)
}
