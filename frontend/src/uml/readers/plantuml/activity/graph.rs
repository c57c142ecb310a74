//! Joins each node of a structured diagram to the one before it.

use crate::uml::{Activity, Edge, LaneId, Node, NodeId, NodeKind, Note, Origin};

/// An edge whose target is not known yet. It must be given to [`Graph::connect`], or it is dropped.
#[must_use]
pub(super) struct Loose(usize);

#[derive(Default)]
pub(super) struct Graph {
    pub activity: Activity,
    /// Edges are kept in the order in which they start, with whether they have a target.
    edges: Vec<(Edge, bool)>,
    /// The edge that leads to the next statement, unless the flow has ended.
    pub loose: Option<Loose>,
    pub lane: Option<LaneId>,
    /// The node that a note here belongs to.
    pub subject: Option<NodeId>,
}

impl Graph {
    /// Adds a node that nothing leads to yet.
    pub fn place(&mut self, mut node: Node) -> NodeId {
        node.lane = self.lane;
        let is_implicit = node.implicit;
        let id = self.activity.add_node(node);
        if !is_implicit {
            self.subject = Some(id);
        }
        id
    }

    pub fn place_implicit(&mut self, kind: NodeKind, origin: &Origin) -> NodeId {
        self.place(Node {
            implicit: true,
            ..Node::new(kind, "", origin.clone())
        })
    }

    /// Takes the edge to this statement. A diagram without `start` starts at its first statement.
    pub fn take(&mut self, origin: &Origin) -> Option<Loose> {
        if self.activity.nodes.is_empty() {
            let initial = self.place_implicit(NodeKind::Initial, origin);
            return Some(self.leave(initial, origin));
        }
        self.loose.take()
    }

    /// Adds the next node, and no edge out of it.
    pub fn enter(&mut self, node: Node) -> NodeId {
        let loose = self.take(&node.origin);
        let id = self.place(node);
        self.connect(loose, id);
        id
    }

    /// Adds the next node, and goes on from it.
    pub fn pass(&mut self, node: Node) -> NodeId {
        let origin = node.origin.clone();
        let id = self.enter(node);
        self.loose = Some(self.leave(id, &origin));
        id
    }

    /// Adds a point that other edges can lead to, and goes on from it.
    pub fn pass_point(&mut self, origin: &Origin) -> NodeId {
        self.pass(Node {
            implicit: true,
            ..Node::new(NodeKind::Merge, "", origin.clone())
        })
    }

    pub fn leave(&mut self, source: NodeId, origin: &Origin) -> Loose {
        self.edges
            .push((Edge::new(source, source, origin.clone()), false));
        Loose(self.edges.len() - 1)
    }

    /// Goes on along a new branch of a decision or fork.
    pub fn branch(&mut self, source: NodeId, guard: &str, otherwise: bool, origin: &Origin) {
        let loose = self.leave(source, origin);
        let edge = &mut self.edges[loose.0].0;
        edge.otherwise = otherwise;
        edge.set_guard(guard);
        self.loose = Some(loose);
    }

    pub fn connect(&mut self, ends: impl IntoIterator<Item = Loose>, target: NodeId) {
        for Loose(index) in ends {
            let (edge, connected) = &mut self.edges[index];
            (edge.target, *connected) = (target, true);
        }
    }

    /// Lets the ends of branches, if there are any, flow into the next statement too.
    pub fn merge(&mut self, ends: Vec<Loose>, origin: &Origin) {
        if !ends.is_empty() {
            let point = self.pass_point(origin);
            self.connect(ends, point);
        }
    }

    /// Ends the flow here, where no final node is drawn.
    pub fn cut(&mut self) {
        if let Some(loose) = self.loose.take() {
            let origin = self.edges[loose.0].0.origin.clone();
            let end = self.place_implicit(NodeKind::FlowFinal, &origin);
            self.connect([loose], end);
        }
    }

    /// Puts a text on the edge to the next statement. Tells whether there is such an edge.
    pub fn label(&mut self, text: &str, origin: &Origin) -> bool {
        self.loose = self.take(origin);
        if self
            .loose
            .as_ref()
            .is_some_and(|loose| self.edges[loose.0].0.label.is_some())
        {
            self.pass_point(origin);
        }
        let Some(loose) = &self.loose else {
            return false;
        };
        let edge = &mut self.edges[loose.0].0;
        edge.set_text(text, self.activity[edge.source].kind == NodeKind::Decision);
        edge.origin = origin.clone();
        true
    }

    /// Whether the edge to this statement comes from a plain action.
    pub fn follows_action(&self) -> bool {
        let source = self
            .loose
            .as_ref()
            .map(|loose| self.edges[loose.0].0.source);
        source.is_some_and(|source| self.activity[source].kind == NodeKind::Action)
    }

    pub fn note(&mut self, note: Note) {
        match self.subject {
            Some(node) => self.activity.nodes[node.index()].notes.push(note),
            None => self.activity.notes.push(note),
        }
    }

    pub fn finish(mut self) -> Activity {
        for (edge, _) in self.edges.into_iter().filter(|(_, connected)| *connected) {
            self.activity.add_edge(edge);
        }
        self.activity
    }
}
