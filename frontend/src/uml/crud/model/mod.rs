//! A use case once its words are read: objects with lifecycles, and a graph of places and arrows.

pub(super) mod condition;
pub(super) mod lifecycle;
pub(super) mod object;
pub(super) mod states;
pub(super) mod use_case;
