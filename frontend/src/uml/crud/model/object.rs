//! The objects that a use case acts on.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::lifecycle::{EventId, Lifecycle};
use crate::ids::list_id;

list_id! {
    /// An index into the objects of a use case.
    ObjectId
}

/// A variable of a use case.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub name: String,
    pub class: String,
    pub lifecycle: Arc<Lifecycle>,
    /// The object's state at the start.
    pub first: usize,
    /// The four events of CRUD, and any other that the use case has for it.
    pub events: BTreeSet<EventId>,
    /// Whether a diagram declares its class, or draws it as an object node.
    pub is_declared: bool,
}
