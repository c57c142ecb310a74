//! Activities: graphs of actions and control nodes.

use std::ops::Index;

use super::{Attribute, Geometry, Note, Origin, Stereotypes};
use crate::ids::id;

id! {
    /// An index into [`Activity::nodes`].
    pub NodeId
}
id! {
    /// An index into [`Activity::edges`].
    pub EdgeId
}
id! {
    /// An index into [`Activity::lanes`].
    pub LaneId
}

/// An activity diagram.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Activity {
    /// The activity's title, or else the name of its file.
    pub name: String,
    /// The name of the class that owns it, whose attributes it can use.
    pub context: Option<String>,
    /// The activity's lanes, in order.
    pub lanes: Vec<Lane>,
    /// The activity's nodes, in the order of the file.
    pub nodes: Vec<Node>,
    /// The activity's control and object flows. The branches of a decision are in the order of the
    /// file.
    pub edges: Vec<Edge>,
    /// The activity's declared variables and attributes.
    pub variables: Vec<Attribute>,
    /// The notes that belong to no node or edge.
    pub notes: Vec<Note>,
    /// The activity's stereotypes.
    pub stereotypes: Stereotypes,
    /// The layout, if the file has one.
    pub geometry: Option<Geometry>,
    /// Where the activity starts.
    pub origin: Origin,
}

/// A swimlane, or partition.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lane {
    /// The lane's name.
    pub name: String,
    /// Where the lane first appears.
    pub origin: Origin,
}

/// A node of an activity.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// What the node does.
    pub kind: NodeKind,
    /// An action's text, a decision's question, an object's name. May be empty.
    pub name: String,
    /// The lane that the node lies in.
    pub lane: Option<LaneId>,
    /// The edges that enter it or its pins.
    pub incoming: Vec<EdgeId>,
    /// The edges that leave it or its pins.
    pub outgoing: Vec<EdgeId>,
    /// The node's pins.
    pub pins: Vec<Pin>,
    /// The attribute or variable that the node sets, in XMI. The value is not read.
    pub writes: Option<String>,
    /// The code or the words that an opaque action has beside its name. They are not run.
    pub(crate) body: Option<String>,
    /// What the node does to an object, if its metaclass says so.
    pub(crate) object_action: Option<ObjectAction>,
    /// What the node does with values, if its metaclass says so.
    pub(crate) operation: Option<Operation>,
    /// Whether the node starts with its activity if no edge leads to it, as an action of UML 2
    /// does.
    pub(crate) needs_no_token: bool,
    /// The notes attached to it.
    pub notes: Vec<Note>,
    /// The node's stereotypes, such as `ObservableIO`.
    pub stereotypes: Stereotypes,
    /// Whether the notation implies it, as `endif` does a merge. Users have no name for it.
    pub implicit: bool,
    /// Where the node is written.
    pub origin: Origin,
}

/// What a [`Node`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeKind {
    /// Where a token starts.
    Initial,
    /// Ends the activity.
    Final,
    /// Ends one token.
    FlowFinal,
    /// Passes a token on along one edge. It may have several incoming edges.
    Decision,
    /// Passes on every token that arrives.
    Merge,
    /// Puts a token on every outgoing edge. It has at most one incoming edge.
    Fork,
    /// Waits for a token on every incoming edge, then puts one on every outgoing edge.
    Join,
    /// An action that only its name describes.
    Action,
    /// Runs another activity.
    Call {
        /// The name of that activity, which need not be among those read.
        activity: String,
    },
    /// Sends a signal.
    Send {
        /// The signal's name.
        signal: String,
    },
    /// Waits for a signal.
    Accept {
        /// The names of the signals, any of which will do. There is at least one.
        signals: Vec<String>,
    },
    /// Waits for a time.
    Time {
        /// Whether the time counts from arrival (`after`), or is a clock's value (`when`).
        relative: bool,
        /// The time as written, such as `0.5` or `10 s`.
        when: String,
    },
    /// An object, buffer, data store or parameter.
    Object {
        /// The name of its class.
        class: Option<String>,
        /// The state that it is said to be in.
        state: Option<String>,
    },
    /// An element that affects behaviour in a way that the model cannot express. No verdict on an
    /// activity that has one is certain.
    Unsupported {
        /// What the element is, such as `LoopNode`.
        what: String,
    },
}

/// One of UML's typed actions on an object, such as a `CreateObjectAction`.
#[derive(Clone, Debug)]
pub(crate) struct ObjectAction {
    pub kind: ObjectActionKind,
    /// The name of the object's class, if the file gives it.
    pub class: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ObjectActionKind {
    Create,
    /// Finds all the objects of a class.
    ReadExtent,
    ReadFeature,
    WriteFeature,
    Destroy,
}

/// What a node of an XMI file does with values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    /// Gives a value. The text is an expression, in which a string or an enumeration's literal
    /// stands in double quotes.
    Value(String),
    /// Calls a function of a library, such as `plus` of `IntegerFunctions`.
    Function { package: String, name: String },
    /// Stands for a parameter of its activity, counted among those of its direction.
    Parameter {
        name: Option<String>,
        position: usize,
        is_output: bool,
    },
    /// Does what only its metaclass, or this phrase, describes.
    Other(String),
}

/// An input or output of an action.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pin {
    /// The pin's name. May be empty.
    pub name: String,
    /// The name of its class.
    pub class: Option<String>,
    /// Whether the pin is an output.
    pub output: bool,
    /// Whether the pin is an argument of a signal or a call, rather than its target.
    pub(crate) is_argument: bool,
    /// The value of a value pin, as in [`Operation::Value`].
    pub(crate) value: Option<String>,
    /// Whether an action may run without an object at the pin.
    pub(crate) is_optional: bool,
    /// Whether an action may take several objects from the pin at once.
    pub(crate) is_list: bool,
}

/// A control or object flow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edge {
    /// The node that the edge leaves.
    pub source: NodeId,
    /// The node that the edge enters.
    pub target: NodeId,
    /// The branch's label or XMI guard, without square brackets: `yes`, `else`, `x > 40`.
    pub guard: Option<String>,
    /// Any other text on it, such as `x = 0`. Its lines have `\n` between them.
    pub label: Option<String>,
    /// Whether the edge is the branch that the notation takes when no other applies: an `else`, or
    /// the way out of a loop. It may have a guard as well.
    pub otherwise: bool,
    /// Whether the edge is an object flow in XMI.
    pub object_flow: bool,
    /// The pins that the edge leaves and enters, each an index into its node's [`Node::pins`].
    pub(crate) pins: [Option<usize>; 2],
    /// Whether the edge brings the value that its target, a decision, tests.
    pub(crate) is_decision_input: bool,
    /// Whether the edge has the guard `true`, which tools also fill in for none.
    pub(crate) has_true_guard: bool,
    /// The notes attached to it.
    pub notes: Vec<Note>,
    /// The edge's stereotypes, such as `TimedGuard`.
    pub stereotypes: Stereotypes,
    /// Where the edge's text is written, or else where it is.
    pub origin: Origin,
}

impl NodeKind {
    /// Whether the node is an action of any sort, rather than a control or object node.
    pub fn is_action(&self) -> bool {
        matches!(
            self,
            Self::Action
                | Self::Call { .. }
                | Self::Send { .. }
                | Self::Accept { .. }
                | Self::Time { .. }
        )
    }
}

impl Node {
    /// Whether it is marked as a call, but has not been linked to an activity.
    pub(crate) fn is_unresolved_call(&self) -> bool {
        self.kind == NodeKind::Action
            && (self.stereotypes.has("procedure") || self.stereotypes.has("call"))
    }

    pub(crate) fn new(kind: NodeKind, name: impl Into<String>, origin: Origin) -> Self {
        Self {
            kind,
            name: name.into(),
            lane: None,
            incoming: Vec::new(),
            outgoing: Vec::new(),
            pins: Vec::new(),
            writes: None,
            body: None,
            object_action: None,
            operation: None,
            needs_no_token: false,
            notes: Vec::new(),
            stereotypes: Stereotypes::default(),
            implicit: false,
            origin,
        }
    }
}

impl Edge {
    pub(crate) fn new(source: NodeId, target: NodeId, origin: Origin) -> Self {
        Self {
            source,
            target,
            guard: None,
            label: None,
            otherwise: false,
            object_flow: false,
            pins: [None; 2],
            is_decision_input: false,
            has_true_guard: false,
            notes: Vec::new(),
            stereotypes: Stereotypes::default(),
            origin,
        }
    }
}

impl Activity {
    /// The indices of all nodes.
    pub fn node_ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId::new)
    }

    /// The indices of all edges.
    pub fn edge_ids(&self) -> impl Iterator<Item = EdgeId> + use<> {
        (0..self.edges.len()).map(EdgeId::new)
    }

    pub(crate) fn add_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId::new(self.nodes.len() - 1)
    }

    /// Adds an edge, and lists it at both of its nodes.
    pub(crate) fn add_edge(&mut self, edge: Edge) -> EdgeId {
        let id = EdgeId::new(self.edges.len());
        self.nodes[edge.source.index()].outgoing.push(id);
        self.nodes[edge.target.index()].incoming.push(id);
        self.edges.push(edge);
        id
    }

    /// Makes a join of each fork with several incoming edges, as some notations have one bar for
    /// both.
    pub(crate) fn tell_joins_from_forks(&mut self) {
        for node in &mut self.nodes {
            if node.kind == NodeKind::Fork && node.incoming.len() > 1 {
                node.kind = NodeKind::Join;
            }
        }
    }
}

impl Index<NodeId> for Activity {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Index<EdgeId> for Activity {
    type Output = Edge;

    fn index(&self, id: EdgeId) -> &Edge {
        &self.edges[id.index()]
    }
}

impl Index<LaneId> for Activity {
    type Output = Lane;

    fn index(&self, id: LaneId) -> &Lane {
        &self.lanes[id.index()]
    }
}
