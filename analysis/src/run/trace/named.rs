//! Values with names, which all the states of a trace share.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Values by name; in JSON, an object. A long trace of a large model could not afford a map for each state.
#[derive(Clone, Debug)]
pub struct Named<T> {
    names: Arc<[String]>,
    /// The values, in the order of declaration.
    pub values: Vec<T>,
}

impl<T> Named<T> {
    /// The same names, with one new value each.
    pub(super) fn with(&self, values: impl Iterator<Item = T>) -> Self {
        Self {
            names: Arc::clone(&self.names),
            values: values.collect(),
        }
    }

    /// Each name with its value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&String, &T)> {
        self.names.iter().zip(&self.values)
    }

    /// The name of the value with this index.
    pub fn name(&self, index: usize) -> &str {
        &self.names[index]
    }

    /// The value with this name.
    pub fn get(&self, name: &str) -> Option<&T> {
        self.values.get(self.index_of(name)?)
    }

    /// The index of the value with this name.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }
}

impl<T> FromIterator<(String, T)> for Named<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(entries: I) -> Self {
        let (names, values): (Vec<_>, _) = entries.into_iter().unzip();
        let names = names.into();
        Self { names, values }
    }
}

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IndexMap::<String, T>::deserialize(deserializer).map(Self::from_iter)
    }
}
