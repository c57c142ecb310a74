//! The largest diagrams that the readers and translators accept. `docs/limits.md` explains each.

use crate::input::limits::Limit;

pub(super) const UNZIPPED_BYTES: Limit = Limit::new(64 << 20, "bytes unzipped from a file");
pub(super) const XMI_REREADS: Limit =
    Limit::new(8, "times an XMI file's size read through its references");
pub(super) const PLANTUML_LINES: Limit = Limit::new(500_000, "lines of PlantUML");
pub(super) const TIMED_NODES: Limit = Limit::new(
    20_000,
    "nodes in timed activities, counting each once for every token that can pass it",
);
pub(super) const TIMED_MOVES: Limit =
    Limit::new(50_000, "edges in the translation of timed activities");
pub(super) const TIMED_CASES: Limit = Limit::new(256, "cases in the conditions at one node");
pub(super) const USE_CASE_NODES: Limit =
    Limit::new(200_000, "nodes and edges once calls are expanded");
