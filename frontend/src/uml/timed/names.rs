//! Identifiers for the network, such that none within a template hides a global one.

use hashbrown::{HashMap, HashSet};

use crate::uml::generated::identifiers::Identifiers;

#[derive(Default)]
pub(crate) struct Names {
    identifiers: Identifiers,
    shared: HashMap<String, String>,
    given: HashSet<String>,
    locations: HashSet<String>,
}

impl Names {
    /// A new identifier like the text, which no location so far hides.
    pub fn global(&mut self, text: &str) -> String {
        loop {
            let name = self.identifiers.fresh(text);
            if !self.locations.contains(&name) {
                return name;
            }
        }
    }

    /// The one identifier for this text, which labels may use. Any template may declare it.
    pub fn for_labels(&mut self, text: &str) -> String {
        let name = self
            .shared
            .entry_ref(text)
            .or_insert_with(|| self.identifiers.fresh(text));
        self.given.insert(name.clone());
        name.clone()
    }

    /// A new identifier like the text, which labels may use.
    pub fn fresh_for_labels(&mut self, text: &str) -> String {
        let name = self.global(text);
        self.given.insert(name.clone());
        name
    }

    /// A name for a location, which is new among those of its template and hides nothing.
    pub fn location(&mut self, template: &mut Identifiers, text: &str) -> String {
        loop {
            let name = template.fresh(text);
            if !self.given.contains(&name) {
                self.locations.insert(name.clone());
                return name;
            }
        }
    }
}
