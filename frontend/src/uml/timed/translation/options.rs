//! What a caller can choose about a translation.

use crate::uml::timed::automata::ordering::Interleaving;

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
}

impl Default for Options {
    fn default() -> Self {
        Self {
            queries: Vec::new(),
            external: Vec::new(),
            scale: 1,
            tokens: 3,
            interleaving: Interleaving::Auto,
        }
    }
}
