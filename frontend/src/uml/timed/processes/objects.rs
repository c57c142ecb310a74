//! Object flows as fUML has them, in the activities that compute with values.
//!
//! There an object does not travel with a control token. It waits in the queue of an *inlet*: an
//! input pin, or the entrance of a control or object node. A node runs once it has an object at
//! each inlet, and a control token if a control flow leads to it.
//!
//! In other activities an object flow mostly illustrates, and the
//! [token game](crate::uml::semantics::TokenGame) decides whether it carries a token.

use hashbrown::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::graph::reachable;
use crate::uml::model::Operation;
use crate::uml::semantics::{CallGraph, Rules, TokenGame};
use crate::uml::timed::types::Types;
use crate::uml::{Activity, Diagrams, EdgeId, Node, NodeId, NodeKind};

/// Where objects wait for a node. Its edges are alternatives.
pub(crate) struct Inlet {
    pub pin: Option<usize>,
    pub edges: Vec<EdgeId>,
}

/// The object flows of one activity. There are none unless it computes with values.
pub(crate) struct ObjectFlows<'d> {
    activity: &'d Activity,
    pub computes: bool,
    inlets: HashMap<NodeId, Vec<Inlet>>,
    /// The inlet of its target that each object flow leads to.
    targets: HashMap<EdgeId, usize>,
    /// The nodes from which a path of any edges leads back to them.
    cyclic: HashSet<NodeId>,
}

impl<'d> ObjectFlows<'d> {
    /// For each activity. Those that hand objects to each other as parameters are read alike.
    pub fn all(diagrams: &'d Diagrams, types: &Types) -> Vec<Self> {
        let (activities, calls) = (&diagrams.activities, CallGraph::new(&diagrams.activities));
        let mut partners = vec![Vec::new(); activities.len()];
        for (caller, activity) in activities.iter().enumerate() {
            let with_pins = activity.nodes.iter().filter(|it| !it.pins.is_empty());
            for callee in with_pins.filter_map(|it| calls.callee(it)) {
                partners[caller].push(callee);
                partners[callee].push(caller);
            }
        }
        let computing = (0..activities.len()).filter(|&it| computes(&activities[it], types));
        let computing = reachable(activities.len(), computing, |it, ahead| {
            ahead.extend(&partners[it]);
        });
        let each = activities.iter().enumerate();
        each.map(|(index, it)| Self::new(it, computing[index]))
            .collect()
    }

    fn new(activity: &'d Activity, computes: bool) -> Self {
        let (mut inlets, mut targets) = (HashMap::<_, Vec<Inlet>>::new(), HashMap::new());
        let mut numbers = HashMap::new();
        for id in activity
            .edge_ids()
            .filter(|&it| computes && activity[it].object_flow)
        {
            let (edge, pin) = (&activity[id], activity[id].pins[1]);
            let kind = &activity[edge.target].kind;
            let stands_alone = pin.is_none()
                && (edge.is_decision_input || *kind == NodeKind::Join || kind.is_action());
            let own = inlets.entry(edge.target).or_default();
            let key = (edge.target, pin, stands_alone.then_some(id));
            let number = *numbers.entry(key).or_insert(own.len());
            if number == own.len() {
                let edges = Vec::new();
                own.push(Inlet { pin, edges });
            }
            own[number].edges.push(id);
            targets.insert(id, number);
        }
        Self {
            activity,
            computes,
            inlets,
            targets,
            cyclic: cyclic(activity),
        }
    }

    /// The game of the control tokens.
    pub fn game(&self, rules: Rules) -> TokenGame<'d> {
        let activity = self.activity;
        if !self.computes {
            return TokenGame::new(activity, rules);
        }
        let starts = activity.node_ids().filter(|&it| starts(&activity[it]));
        let mut starts = Vec::from_iter(starts);
        starts.sort_by_key(|&it| activity[it].kind != NodeKind::Initial);
        let carriers = |node: &Node| {
            let edges = node.outgoing.iter().copied();
            edges.filter(|&edge| !self.is_offered(edge)).collect()
        };
        let outgoing = activity.nodes.iter().map(carriers).collect();
        TokenGame::of_control(activity, rules, starts, outgoing)
    }

    pub fn inlets(&self, node: NodeId) -> &[Inlet] {
        self.inlets.get(&node).map_or(&[], Vec::as_slice)
    }

    /// The inlet that an edge leads to, if it is an object flow.
    pub fn inlet_of(&self, edge: EdgeId) -> Option<(NodeId, usize)> {
        Some((self.activity[edge].target, *self.targets.get(&edge)?))
    }

    /// Whether an edge gets its object as soon as its source has run. Other object flows are taken
    /// as a control flow is: those out of a decision, and a node's only edge if it has a text.
    pub fn is_offered(&self, id: EdgeId) -> bool {
        let (edge, source) = (&self.activity[id], &self.activity[self.activity[id].source]);
        let has_text = edge.guard.is_some() || edge.label.is_some();
        let is_call = matches!(source.kind, NodeKind::Call { .. });
        let is_taken =
            source.kind == NodeKind::Decision || has_text && source.outgoing.len() == 1 && !is_call;
        self.targets.contains_key(&id) && !is_taken
    }

    /// The edges out of a node that are [offered](Self::is_offered) its objects.
    pub fn offers(&self, node: NodeId) -> impl Iterator<Item = EdgeId> {
        let edges = self.activity[node].outgoing.iter().copied();
        edges.filter(|&edge| self.is_offered(edge))
    }

    /// The position of a node's parameter and whether that is an output, if objects pass it.
    pub fn parameter(&self, node: NodeId) -> Option<(usize, bool)> {
        let node = &self.activity[node];
        let Some(Operation::Parameter {
            position,
            is_output,
            ..
        }) = node.operation
        else {
            return None;
        };
        let is_connected = match is_output {
            true => !node.incoming.is_empty(),
            false => starts(node),
        };
        (self.computes && is_connected).then_some((position, is_output))
    }

    /// The nodes of the output parameters, or of the input ones, each with its position.
    pub fn parameters(&self, outputs: bool) -> impl Iterator<Item = (NodeId, usize)> {
        self.activity.node_ids().filter_map(move |node| {
            let (position, is_output) = self.parameter(node)?;
            (is_output == outputs).then_some((node, position))
        })
    }

    /// Whether fUML would give a node no object at one of its pins, or several at once. Here it
    /// takes one from each.
    pub fn takes_lists(&self, node: NodeId) -> bool {
        let (inlets, own) = (self.inlets(node), &self.activity[node]);
        let has_other_input = inlets.len() > 1 || self.has_control_input(node);
        let mut pins = inlets.iter().filter_map(|it| Some(&own.pins[it.pin?]));
        pins.any(|pin| pin.is_list || pin.is_optional && has_other_input)
    }

    pub fn is_on_cycle(&self, node: NodeId) -> bool {
        self.cyclic.contains(&node)
    }

    pub fn has_cycle(&self) -> bool {
        !self.cyclic.is_empty()
    }

    /// The most flows that lead to one inlet.
    pub fn widest_inlet(&self) -> usize {
        self.inlets
            .values()
            .flatten()
            .map(|it| it.edges.len())
            .max()
            .unwrap_or(0)
    }

    pub fn has_control_input(&self, node: NodeId) -> bool {
        let mut edges = self.activity[node].incoming.iter();
        edges.any(|edge| !self.targets.contains_key(edge))
    }

    /// Whether objects alone make a node run.
    pub fn runs_on_objects(&self, node: NodeId) -> bool {
        !self.inlets(node).is_empty() && !self.awaits_objects(node)
    }

    /// Whether a control token waits at a node for its objects.
    pub fn awaits_objects(&self, node: NodeId) -> bool {
        let passes_either = matches!(
            self.activity[node].kind,
            NodeKind::Merge | NodeKind::Final | NodeKind::FlowFinal
        );
        !self.inlets(node).is_empty() && self.has_control_input(node) && !passes_either
    }

    /// Whether a node does nothing but pass objects on, or out of the activity.
    pub fn only_forwards(&self, node: NodeId) -> bool {
        let own = &self.activity[node];
        matches!(
            own.kind,
            NodeKind::Fork | NodeKind::Merge | NodeKind::Object { .. }
        ) && self.runs_on_objects(node)
            && !self.has_control_input(node)
            && own.outgoing.iter().all(|&edge| self.is_offered(edge))
    }

    /// The inlet whose value a decision tests.
    pub fn tested(&self, decision: NodeId) -> Option<usize> {
        let inlets = self.inlets(decision);
        let input = inlets.iter().position(|it| self.is_decision_input(it));
        let is_tested = self.activity[decision].kind == NodeKind::Decision && !inlets.is_empty();
        is_tested.then(|| input.unwrap_or(0))
    }

    pub fn is_decision_input(&self, inlet: &Inlet) -> bool {
        self.activity[inlet.edges[0]].is_decision_input
    }
}

/// Whether an activity is drawn to be run with values.
fn computes(activity: &Activity, types: &Types) -> bool {
    let has_control = activity.edges.iter().any(|it| !it.object_flow);
    let holds_value = |node: &Node| match &node.kind {
        NodeKind::Object {
            class: Some(class), ..
        } => types.named(class).is_some(),
        _ => false,
    };
    let gives = |node: &Node, pin: Option<usize>| match (&node.operation, &node.kind) {
        (Some(Operation::Parameter { .. }), _) => false,
        (Some(_), kind) => kind.is_action() && pin.is_some(),
        (_, NodeKind::Accept { signals }) => {
            let class = pin.map(|pin| node.pins[pin].class.as_deref());
            class.is_some_and(|it| {
                it != Some(&signals[0]) || !types.of_signal(&signals[0]).is_empty()
            })
        }
        _ => false,
    };
    let takes = |node: &Node, pin: Option<usize>| {
        matches!(node.kind, NodeKind::Send { .. })
            && pin.is_some_and(|it| node.pins[it].is_argument)
    };
    let is_interface = |node: &Node| {
        matches!(node.operation, Some(Operation::Parameter { .. }))
            && (!has_control || holds_value(node) || node.stereotypes.has("ObservableIO"))
    };
    activity
        .edges
        .iter()
        .filter(|it| it.object_flow)
        .any(|edge| {
            let (source, target) = (&activity[edge.source], &activity[edge.target]);
            edge.is_decision_input
                || gives(source, edge.pins[0])
                || takes(target, edge.pins[1])
                || [source, target].into_iter().any(is_interface)
        })
}

fn cyclic(activity: &Activity) -> HashSet<NodeId> {
    let ends = activity
        .edges
        .iter()
        .map(|it| (it.source.index() as u32, it.target.index() as u32));
    let components = kosaraju_scc(&DiGraph::<(), ()>::from_edges(ends)).into_iter();
    let cycles = components
        .filter(|it| it.len() > 1)
        .flatten()
        .map(|it| NodeId::new(it.index()));
    let loops = activity.edges.iter().filter(|it| it.source == it.target);
    cycles.chain(loops.map(|it| it.source)).collect()
}

/// Whether a node runs when its activity starts.
fn starts(node: &Node) -> bool {
    let can_start = match node.kind {
        NodeKind::Initial | NodeKind::Unsupported { .. } => true,
        NodeKind::Object { .. } => !node.outgoing.is_empty(),
        ref kind => kind.is_action(),
    };
    can_start && node.incoming.is_empty()
}
