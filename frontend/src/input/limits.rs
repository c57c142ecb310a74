//! The largest inputs that the readers accept. `docs/limits.md` explains each.

/// A bound on some measure of an input.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub max: usize,
    /// What is counted, in the plural.
    unit: &'static str,
}

pub(crate) const FILE_BYTES: Limit = Limit::new(64 << 20, "bytes in a file");
pub(crate) const XML_ELEMENTS: Limit = Limit::new(2_000_000, "XML elements");
pub(crate) const UPPAAL_ELEMENTS: Limit = Limit::new(500_000, "XML elements in a UPPAAL model");
pub(crate) const XML_ENTITIES: Limit = Limit::new(0, "XML entities other than the predefined ones");
pub(crate) const TOKENS: Limit = Limit::new(2_000_000, "words and symbols in a model");
pub(crate) const QUERIES: Limit = Limit::new(100_000, "queries in a file");
pub(crate) const NESTING: Limit = Limit::new(400, "levels of nesting");
pub(crate) const CELLS: Limit = Limit::new(2_000_000, "variables and array elements");
pub(crate) const CLOCKS: Limit = Limit::new(16_000, "clocks");
pub(crate) const CHANNELS: Limit = Limit::new(2_000_000, "channels");
pub(crate) const PROCESSES: Limit = Limit::new(16_000, "processes");
pub(crate) const EDGE_INSTANCES: Limit = Limit::new(
    tazo_checker::network::MAX_EDGE_INSTANCES as usize,
    "edges, counting one for each value of a select",
);
pub(crate) const TERMS: Limit = Limit::new(
    3_000_000,
    "terms once templates and quantifiers are expanded",
);
pub(crate) const ROUNDED_CASES: Limit = Limit::new(
    1_000_000,
    "combinations of integers in a double that is rounded or compared",
);
pub(crate) const DOUBLE_STEPS: Limit = Limit::new(10_000_000, "steps of computing with doubles");
pub(crate) const XML_ATTRIBUTES: Limit = Limit::new(1_000, "attributes of an XML element");

impl Limit {
    pub const fn new(max: usize, unit: &'static str) -> Self {
        Self { max, unit }
    }

    /// The message for an input that is past the limit.
    pub fn exceeded(self) -> String {
        format!("this is past the limit of {} {}", self.max, self.unit)
    }
}
