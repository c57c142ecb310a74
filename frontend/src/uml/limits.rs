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
pub(super) const SIGNAL_VALUES: Limit = Limit::new(256, "values at one position of a signal");
pub(super) const SIGNAL_MESSAGES: Limit = Limit::new(1_024, "combinations of a signal's values");
pub(super) const USE_CASE_NODES: Limit =
    Limit::new(200_000, "nodes and edges once calls are expanded");
pub(super) const PAGE_ELEMENTS: Limit = Limit::new(50_000, "shapes, arrows and bends on a page");
pub(super) const PAGE_NEIGHBOURS: Limit = Limit::new(
    5_000_000,
    "pairs of neighbours among the shapes and arrows of a page",
);
pub(super) const DRAWIO_ELEMENTS: Limit =
    Limit::new(500_000, "XML elements in the pages of a draw.io file");
pub(super) const OBJECT_VALUES: Limit = Limit::new(4_000_000, "objects and values in a project");
pub(super) const OBJECT_REREADS: Limit =
    Limit::new(8, "times a project's size read through its references");
pub(super) const JAVA_FIELDS: Limit = Limit::new(1_000, "fields of a Java class");
pub(super) const NAME_CHARACTERS: Limit = Limit::new(500, "characters in the name of a diagram");
