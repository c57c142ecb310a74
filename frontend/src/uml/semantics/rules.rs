//! Where the translators read an activity differently, and why.

/// The two points on which the translators differ on purpose.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub implicit_join: ImplicitJoin,
    /// Whether the text of a guard is a condition. In a timed activity it may only wait or assign.
    pub is_condition: fn(&str) -> bool,
}

/// When several edges into an action are a join. UML says always, but people draw alternatives in
/// the same way, so all other such edges are a merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImplicitJoin {
    /// The action joins the edges that come from different branches of a fork. In a use case, a
    /// merge there would run the action twice, and so report a violation that nobody drew.
    ParallelBranches,
    /// The action joins only if each edge brings an object to a pin. In a timed activity a wait
    /// changes every later time, so a token waits only where the diagram shows why.
    ObjectsAtPins,
}
