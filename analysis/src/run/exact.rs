//! Exact times in JSON.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tazo_checker::trace::Time;

/// An amount of time, written as `"3/2"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exact(pub Time);

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Exact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Exact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let time = String::deserialize(deserializer)?.parse();
        time.map(Self).map_err(serde::de::Error::custom)
    }
}
