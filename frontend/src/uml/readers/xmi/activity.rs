//! Gathers nodes, edges and lanes into activities, wherever a tool has put them.

use hashbrown::{HashMap, HashSet};

use super::annotations::Annotations;
use super::document::Document;
use super::element::Element;
use super::exporter::Tool;
use super::{class, edge, node, operation, tools, value};
use crate::uml::words::{file_stem, one_line};
use crate::uml::{Activity, Diagrams, Edge, Lane, LaneId, Node, NodeId, NodeKind, Note, Origin};
use crate::{Diagnostic, DiagnosticKind};

/// An activity being built.
struct Graph<'d> {
    /// The element that stands for it.
    element: Element<'d>,
    activity: Activity,
    nodes: Vec<Element<'d>>,
    edges: Vec<Element<'d>>,
}

struct Reader<'a, 'd> {
    annotations: &'a Annotations<'d>,
    graphs: Vec<Graph<'d>>,
    graph_of: HashMap<Element<'d>, usize>,
    /// The graph of each node, and its place there.
    places: HashMap<Element<'d>, (usize, NodeId)>,
}

pub(super) fn read<'d>(
    document: &'d Document<'d>,
    annotations: &Annotations<'d>,
    into: &mut Diagrams,
) -> Result<(), Diagnostic> {
    let mut edges = Vec::new();
    for edge in document
        .elements()
        .filter(|element| edge::is_edge(*element))
    {
        match edge.ends(&mut into.warnings)? {
            Some(ends) => edges.push((edge, ends.map(node_at))),
            None => into.dangling_edges += 1,
        }
    }
    let mut reader = Reader {
        annotations,
        graphs: Vec::new(),
        graph_of: HashMap::new(),
        places: HashMap::new(),
    };
    reader.place_nodes(document, &edges)?;
    reader.name_graphs();
    reader.read_nodes();
    for (edge, ends) in edges {
        reader.add_edge(edge, ends)?;
    }
    reader.mark_interruptions(document);
    reader.assign_lanes(document);
    for graph in reader.graphs {
        into.activities
            .push(graph.finish(annotations, &mut into.warnings));
    }
    Ok(())
}

/// A flow that ends on a pin ends on its action.
fn node_at(end: Element) -> Element {
    end.parent()
        .filter(|_| node::is_pin_of_action(end))
        .unwrap_or(end)
}

fn activity_around(element: Element) -> Option<Element> {
    element.owners().find(|owner| owner.is_activity())
}

impl<'d> Reader<'_, 'd> {
    fn place_nodes(
        &mut self,
        document: &'d Document<'d>,
        edges: &[(Element<'d>, [Element<'d>; 2])],
    ) -> Result<(), Diagnostic> {
        let diagrams = tools::diagrams_showing(document);
        let touching: HashMap<_, _> = edges
            .iter()
            .flat_map(|&(edge, ends)| ends.map(|end| (end, edge)))
            .collect();
        for element in document.elements() {
            if !touching.contains_key(&element) && !node::is_node(element) {
                continue;
            }
            if let Some(id) = element
                .id()
                .filter(|id| document.by_id(id) != Some(element))
            {
                let message = format!("an earlier element also has the id `{id}`");
                return Err(element.diagnostic(DiagnosticKind::Invalid, message));
            }
            let home = (diagrams.get(&element).copied())
                .or_else(|| activity_around(element))
                .or_else(|| activity_around(*touching.get(&element)?))
                .or_else(|| element.owners().next())
                .unwrap_or(element);
            let graph = *self.graph_of.entry(home).or_insert_with(|| {
                self.graphs.push(Graph {
                    element: home,
                    activity: Activity::default(),
                    nodes: Vec::new(),
                    edges: Vec::new(),
                });
                self.graphs.len() - 1
            });
            let nodes = &mut self.graphs[graph].nodes;
            self.places
                .insert(element, (graph, NodeId::new(nodes.len())));
            nodes.push(element);
        }
        Ok(())
    }

    /// Calls go by name, so no two activities of a file get the same.
    fn name_graphs(&mut self) {
        let mut counts = HashMap::new();
        for Graph {
            element, activity, ..
        } in &mut self.graphs
        {
            let owner = element.owners().next();
            // A use case or class has a better name than `Activity1`, and so has a package in
            // Enterprise Architect.
            let is_better = |owner: &Element| {
                !matches!(owner.kind(), "Model" | "Package")
                    || element.tool() == Tool::EnterpriseArchitect
            };
            let name = (tools::given_name(*element).as_deref().map(one_line))
                .or_else(|| owner.filter(is_better)?.name())
                .or_else(|| element.name())
                .unwrap_or_else(|| file_stem(&element.document().file));
            let count = counts.entry(name.clone()).or_insert(0);
            *count += 1;
            activity.name = if *count == 1 {
                name
            } else {
                format!("{name} ({count})")
            };
        }
    }

    fn read_nodes(&mut self) {
        for index in 0..self.graphs.len() {
            let read = |&element: &Element<'d>| {
                let callee = node::callee(element);
                let called = callee.and_then(|callee| self.graph_of.get(&callee));
                let name = called
                    .map(|&graph| &self.graphs[graph].activity.name)
                    .filter(|name| element.document().spend(name.len()));
                let mut node = node::read(element, name.cloned(), self.annotations);
                if callee.is_some_and(Element::is_reference) {
                    node.stereotypes.0.push("call".to_owned());
                }
                node
            };
            self.graphs[index].activity.nodes = self.graphs[index].nodes.iter().map(read).collect();
        }
    }

    fn add_edge(&mut self, element: Element<'d>, ends: [Element<'d>; 2]) -> Result<(), Diagnostic> {
        let [Some(&(graph, source)), Some(&(other, mut target))] =
            ends.map(|end| self.places.get(&end))
        else {
            return Err(element.diagnostic(
                DiagnosticKind::Invalid,
                "an end of this edge is not in the model",
            ));
        };
        let Graph {
            activity, edges, ..
        } = &mut self.graphs[graph];
        if other != graph {
            let kind = node::unsupported("flow into another activity");
            target = activity.add_node(Node {
                implicit: true,
                ..Node::new(kind, "", element.origin())
            });
        }
        if let Some(what) = edge::unsupported_part(element) {
            activity.nodes[source.index()].kind = node::unsupported(what);
        }
        let pin = |feature, node| {
            let end = element.get(feature)?;
            operation::pin_elements(node).position(|pin| pin == end)
        };
        activity.add_edge(Edge {
            pins: [
                pin("source", ends[0]),
                pin("target", ends[1]).filter(|_| other == graph),
            ],
            is_decision_input: ends[1].get("decisionInputFlow") == Some(element),
            ..Edge::new(source, target, element.origin())
        });
        edges.push(element);
        Ok(())
    }

    /// Marks the edges that interrupt a region. Some tools say that only in the region.
    fn mark_interruptions(&mut self, document: &'d Document<'d>) {
        let regions = document
            .elements()
            .filter(|element| element.kind() == "InterruptibleActivityRegion");
        for source in regions
            .flat_map(|region| region.all("interruptingEdge"))
            .filter_map(|edge| edge.get("source"))
        {
            if let Some(&(graph, id)) = self.places.get(&node_at(source)) {
                self.graphs[graph].activity.nodes[id.index()].kind =
                    node::unsupported("interrupting edge");
            }
        }
    }

    /// A node in nested partitions gets the innermost, which comes last.
    fn assign_lanes(&mut self, document: &'d Document<'d>) {
        let mut claims: HashMap<_, Vec<_>> = HashMap::new();
        for &element in self.graphs.iter().flat_map(|graph| &graph.nodes) {
            for partition in element.all("inPartition") {
                claims.entry(partition).or_default().push(element);
            }
        }
        for partition in document
            .elements()
            .filter(|element| matches!(element.kind(), "ActivityPartition" | "Partition"))
        {
            let listed = ["node", "containedNode", "contents"]
                .into_iter()
                .flat_map(|feature| partition.all(feature));
            let mut lanes = HashMap::new();
            for member in listed.chain(claims.remove(&partition).unwrap_or_default()) {
                let Some(&(graph, id)) = self.places.get(&member) else {
                    continue;
                };
                let activity = &mut self.graphs[graph].activity;
                let lane = *lanes.entry(graph).or_insert_with(|| {
                    let name = tools::given_name(partition)
                        .or_else(|| represented(partition))
                        .or_else(|| partition.name());
                    activity.lanes.push(Lane {
                        name: one_line(&name.unwrap_or_default()),
                        origin: partition.origin(),
                    });
                    LaneId::new(activity.lanes.len() - 1)
                });
                activity.nodes[id.index()].lane = Some(lane);
            }
        }
    }
}

fn represented(partition: Element) -> Option<String> {
    value::name_of(partition, "represents")
        .or_else(|| value::type_name(partition.get("represents")?))
}

impl<'d> Graph<'d> {
    fn finish(mut self, annotations: &Annotations<'d>, warnings: &mut Vec<Diagnostic>) -> Activity {
        // Users and tools mix up the two diamonds as they do the two bars.
        for node in &mut self.activity.nodes {
            if node.kind == NodeKind::Merge && node.outgoing.len() > 1 {
                node.kind = NodeKind::Decision;
            }
        }
        self.activity.tell_joins_from_forks();
        for id in self.activity.node_ids() {
            edge::label(&mut self.activity, id, &self.edges, annotations);
        }
        self.add_conditions("precondition", "pre", &NodeKind::Initial);
        self.add_conditions("postcondition", "post", &NodeKind::Final);
        self.report(warnings);
        Activity {
            context: class::context(self.element),
            variables: class::attributes(self.element, annotations),
            notes: annotations.notes(self.element),
            stereotypes: annotations.stereotypes(self.element),
            origin: self.element.origin(),
            ..self.activity
        }
    }

    /// Turns the activity's constraints into the notes that a drawing would have.
    fn add_conditions(&mut self, feature: &'static str, prefix: &str, kind: &NodeKind) {
        let constraints: Vec<_> = self.element.all(feature).collect();
        for node in self
            .activity
            .nodes
            .iter_mut()
            .filter(|node| node.kind == *kind)
        {
            for constraint in constraints
                .iter()
                .take_while(|constraint| constraint.document().spend(size_of::<Note>()))
            {
                let note = |text: String| Note {
                    text: format!("{prefix}: {}", one_line(&text)),
                    origin: constraint.origin(),
                };
                node.notes.extend(value::text(*constraint).map(note));
            }
        }
    }

    /// Whether a node is a plain action that passes control on without getting it. An arrow may be
    /// missing.
    fn starts_unled(&self, node: &Node) -> bool {
        matches!(node.kind, NodeKind::Action | NodeKind::Call { .. })
            && node.needs_no_token
            && node.incoming.is_empty()
            && node
                .outgoing
                .iter()
                .any(|&it| !self.activity[it].object_flow)
    }

    /// Warns of what the model cannot express, once for each sort.
    fn report(&self, warnings: &mut Vec<Diagnostic>) {
        let mut seen = HashSet::new();
        let mut warn = |origin: &Origin, message: String| {
            if seen.insert(message.clone()) {
                warnings.push(origin.diagnostic(DiagnosticKind::Warning, message));
            }
        };
        let has_initial = self
            .activity
            .nodes
            .iter()
            .any(|it| it.kind == NodeKind::Initial);
        for (index, node) in self.activity.nodes.iter().enumerate() {
            if let NodeKind::Unsupported { what } = &node.kind {
                warn(
                    &node.origin,
                    format!("not supported: {what}; results for this activity are not certain"),
                );
            } else if let Some(message) = self.nodes.get(index).copied().and_then(node::lost_effect)
            {
                warn(&node.origin, message);
            } else if has_initial && self.starts_unled(node) {
                let message = format!(
                    "no edge leads to `{}`, so it starts with its activity",
                    node.name
                );
                warn(&node.origin, message);
            }
        }
    }
}
