//! Activity diagrams in the current syntax, which is structured like a program.
//!
//! [`statement`] parses a line, [`blocks`] gives each control structure its nodes, and [`graph`]
//! joins each node to the one before.

mod blocks;
mod boxes;
mod graph;
mod jumps;
mod statement;

pub(super) use self::boxes::box_node;
pub(super) use self::statement::is_telling;
use super::Result;
use super::cursor::{Cursor, Item};
use crate::uml::Activity;

pub(super) fn read(cursor: &mut Cursor<'_>) -> Result<Activity> {
    let mut builder = blocks::Builder::default();
    while let Some(item) = cursor.next()? {
        match item {
            Item::Line(line) => builder.add(statement::parse(line, cursor)?, line, cursor)?,
            Item::Note(_, note) => builder.graph.note(note),
        }
    }
    builder.finish(cursor)
}
