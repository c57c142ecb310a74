//! What an activity does, as far as both translators agree: its calls and its token game.

mod calls;
mod carriers;
mod joins;
mod rules;
mod token_game;
mod unreachable;

pub(super) use calls::CallGraph;
pub(super) use rules::{ImplicitJoin, Rules};
pub(super) use token_game::{Exit, TokenGame};
