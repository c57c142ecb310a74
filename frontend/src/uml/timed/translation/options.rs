//! What a caller can choose about a translation.

use crate::uml::timed::automata::ordering::Interleaving;
use crate::uml::timed::text::message::Message;

/// Settings for a [`Translation`](super::Translation). Start from [`Options::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Queries in the diagram's names.
    pub queries: Vec<String>,
    /// Signals whose counterpart lies outside the network. Each gets a channel even if it is open.
    pub external: Vec<String>,
    /// The [scale](super::Translation::scale) is a multiple of this.
    pub scale: u32,
    /// How many tokens a branch has room for, if it can be started again while it runs.
    pub tokens: usize,
    /// Whether independent steps are explored in every order.
    pub interleaving: Interleaving,
    /// The length of the queue that each signal has, from 1. Without queues, a sender waits for its
    /// receiver.
    pub queue: Option<usize>,
    /// The messages that other parties may exchange with the activities.
    pub(super) given: Vec<Message>,
    /// The network need only show the external signals.
    pub(super) is_condensed: bool,
    /// The only activities that run, with those that they call.
    pub(super) roots: Option<Vec<usize>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            queries: Vec::new(),
            external: Vec::new(),
            scale: 1,
            tokens: 3,
            interleaving: Interleaving::Auto,
            queue: None,
            given: Vec::new(),
            is_condensed: false,
            roots: None,
        }
    }
}
