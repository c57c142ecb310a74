//! An edge that a process offers to take.

use super::condition::Condition;
use crate::network::{ChannelId, EventId};
use crate::trace::Move;

/// An edge, with its `select` bound, whose integer tests hold.
pub(super) struct Offer {
    pub edge: Move,
    pub guard: Condition,
    pub label: Label,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Internal,
    Send(ChannelId),
    Receive(ChannelId),
    Event(EventId),
}
