//! `goto` and connectors, whose targets may come later in the diagram.

use hashbrown::HashMap;

use super::graph::{Graph, Loose};
use crate::uml::NodeId;
use crate::uml::readers::plantuml::Result;
use crate::uml::readers::plantuml::cursor::Cursor;
use crate::uml::readers::plantuml::lines::Line;

#[derive(Default)]
pub(super) struct Jumps<'a> {
    labels: HashMap<String, NodeId>,
    gotos: Vec<(String, Option<Loose>, &'a Line)>,
    /// Where the flow goes on from each connector.
    entries: HashMap<String, NodeId>,
    exits: Vec<(String, Option<Loose>, &'a Line)>,
}

impl<'a> Jumps<'a> {
    pub fn label(
        &mut self,
        name: String,
        point: NodeId,
        line: &Line,
        cursor: &Cursor,
    ) -> Result<()> {
        match self.labels.insert(name, point) {
            Some(_) => Err(cursor.error(line, "this label is already in use")),
            None => Ok(()),
        }
    }

    pub fn goto(&mut self, name: String, loose: Option<Loose>, line: &'a Line) {
        self.gotos.push((name, loose, line));
    }

    /// A connector that the flow goes on from.
    pub fn entry(&mut self, name: String, point: NodeId) {
        self.entries.entry(name).or_insert(point);
    }

    /// A connector with `detach` after it.
    pub fn exit(&mut self, name: String, loose: Option<Loose>, line: &'a Line) {
        self.exits.push((name, loose, line));
    }

    /// Call it once the main flow has ended.
    pub fn resolve(self, graph: &mut Graph, cursor: &mut Cursor) -> Result<()> {
        for (name, loose, line) in self.gotos {
            let missing = || cursor.error(line, format!("there is no `label {name}`"));
            graph.connect(loose, *self.labels.get(&name).ok_or_else(missing)?);
        }
        for (name, loose, line) in self.exits {
            if let Some(&entry) = self.entries.get(&name) {
                graph.connect(loose, entry);
            } else {
                cursor.warn(
                    line,
                    format!("nothing goes on from the connector ({name}), so the flow ends here"),
                );
                graph.loose = loose;
                graph.cut();
            }
        }
        Ok(())
    }
}
