//! The lines of a certificate, as `docs/certificates.md` describes them.
//!
//! Clocks count from 1, and 0 is the reference that is always zero. All else counts from 0.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const NAME: &str = "tazo certificate";
pub const VERSION: u32 = 1;
/// The last line.
pub const END: &str = "\"end\"";

/// The first line.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: String,
    pub version: u32,
}

/// The line that begins a proof.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "Fields")]
pub struct Heading {
    pub claims: Vec<Claim>,
    pub constants: Constants,
    #[serde(flatten)]
    pub body: Body,
}

/// A heading as it is read. To read a flattened field, serde would keep all the unknown ones in memory.
#[derive(Deserialize)]
struct Fields {
    claims: Vec<Claim>,
    constants: Constants,
    states: Option<Legend>,
    run: Option<Start>,
}

impl TryFrom<Fields> for Heading {
    type Error = &'static str;

    fn try_from(it: Fields) -> Result<Self, Self::Error> {
        let body = match (it.states, it.run) {
            (Some(legend), None) => Body::States(legend),
            (None, Some(start)) => Body::Run(start),
            _ => return Err("a heading needs either `states` or `run`"),
        };
        Ok(Self {
            claims: it.claims,
            constants: it.constants,
            body,
        })
    }
}

/// The constants of the model that were overridden.
pub type Constants = BTreeMap<String, i32>;

/// A verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    /// The query, as it was written.
    pub formula: String,
    /// Whether the query holds.
    pub satisfied: bool,
}

/// What the lines after a heading are.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Body {
    /// Each is a [`StateLine`].
    States(Legend),
    /// Each is a [`StepLine`].
    Run(Start),
}

/// What the values of a state are: the location of each process, then these variables, then the truth of
/// these constraints. A variable that is neither listed nor forgotten has its initial value.
#[derive(Serialize, Deserialize)]
pub struct Legend {
    pub variables: Vec<(u32, Kept)>,
    pub forgotten: Vec<u32>,
    pub diagonals: Vec<(Difference, Kept)>,
}

/// A value is known always; or only while one of these processes is in one of its locations here.
/// Elsewhere it is written as 0.
pub type Kept = Option<Vec<Whereabouts>>;

/// A process, and some of its locations in ascending order.
pub type Whereabouts = (u32, Vec<u32>);

/// Two clocks, and a bound on the first less the second: `2c` for `< c`, and `2c + 1` for `<= c`.
pub type Difference = (u32, u32, i64);

/// The values of a discrete state; its clocks in ascending order, each with its lower and its upper
/// bound; and some of its zones.
pub type StateLine = (Vec<i32>, Vec<(u32, i64, i64)>, Vec<Vec<Difference>>);

#[derive(Serialize, Deserialize)]
pub struct Start {
    pub locations: Vec<u32>,
    /// How many ticks make one unit of time.
    pub ticks: u64,
}

/// A delay in ticks; then the process, the edge and the selected values of each move.
pub type StepLine = (u64, Vec<(u32, u32, Vec<i32>)>);
