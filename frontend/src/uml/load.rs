//! From files to diagrams. A file's notation is told by its content, as extensions mislead.

use std::path::Path;

use hashbrown::{HashMap, HashSet};

use super::{Diagrams, NodeKind, plantuml};
use crate::Diagnostic;
use crate::source::{Source, read_bytes};

impl Diagrams {
    /// Reads files, in PlantUML or XMI, into one model.
    pub fn load<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<Self, Diagnostic> {
        let mut all = Self::default();
        for path in paths {
            let path = path.as_ref();
            all.read(&path.display().to_string(), &read_bytes(path)?)?;
        }
        all.link();
        Ok(all)
    }

    /// Reads the content of a file. The name is used in messages and for untitled diagrams.
    pub fn parse(name: &str, content: impl AsRef<[u8]>) -> Result<Self, Diagnostic> {
        let mut all = Self::default();
        all.read(name, content.as_ref())?;
        all.link();
        Ok(all)
    }

    fn read(&mut self, name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        plantuml::read(&Source::decode(name, bytes)?, self)
    }

    /// Resolves what one diagram says of another by name, perhaps across files.
    fn link(&mut self) {
        let activities: HashMap<_, _> = (self.activities.iter())
            .map(|activity| (activity.name.to_lowercase(), activity.name.clone()))
            .collect();
        let classes: HashSet<_> = self.classes.iter().map(|class| &class.name).collect();
        for activity in &mut self.activities {
            if activity.context.is_none() && classes.contains(&activity.name) {
                activity.context = Some(activity.name.clone());
            }
            for node in &mut activity.nodes {
                if node.kind == NodeKind::Action
                    && (node.stereotypes.has("procedure") || node.stereotypes.has("call"))
                    && let Some(called) = activities.get(&node.name.to_lowercase())
                {
                    let activity = called.clone();
                    node.kind = NodeKind::Call { activity };
                }
            }
        }
    }
}
