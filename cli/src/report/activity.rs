//! Draws UML activities and state machines.

use tazo_frontend::uml::{self, Activity, NodeKind, StateKind, StateMachine};

use super::caption::Caption;
use super::figure::{Figure, Tag};
use super::graph::{Graph, Link, Node};
use super::placed;
use super::shape::Shape;

/// What a page adds to a node.
#[derive(Clone, Default)]
pub struct Decoration {
    /// CSS classes.
    pub classes: Vec<&'static str>,
    /// A few letters for its corner.
    pub badge: String,
    /// A line for its tooltip.
    pub hint: String,
}

/// How findings and runs name a node.
pub fn node_id(node: uml::NodeId) -> String {
    format!("n{}", node.index())
}

/// How runs name an edge.
pub fn edge_id(edge: uml::EdgeId) -> String {
    format!("e{}", edge.index())
}

pub fn draw(activity: &Activity, decoration: impl Fn(uml::NodeId) -> Decoration) -> Option<Figure> {
    let (lanes, lane_of) = lanes(activity);
    let node = |id| {
        let node: &uml::Node = &activity[id];
        let (shape, class, inside, beside) = look(node);
        let Decoration {
            classes,
            badge,
            hint,
        } = decoration(id);
        Node {
            tag: Tag {
                id: node_id(id),
                class: format!("node {class} {}", classes.join(" ")),
                hint: format!("{} ({})\n{hint}", node.title(), node.origin),
                badge,
                ..Tag::default()
            },
            shape,
            inside: Caption::default().wrapped("plain", &inside),
            beside: with_notes(Caption::default().wrapped("plain", &beside), &node.notes),
            lane: lane_of[id.index()],
        }
    };
    let link = |id| {
        let edge: &uml::Edge = &activity[id];
        let guard = edge.guard.as_ref().map(|guard| format!("[{guard}]"));
        let caption = Caption::default()
            .wrapped("guard", &guard.unwrap_or_default())
            .wrapped("update", edge.label.as_deref().unwrap_or_default());
        Link {
            tag: Tag {
                id: edge_id(id),
                class: "edge".to_owned(),
                hint: edge.origin.to_string(),
                ..Tag::default()
            },
            source: edge.source.index(),
            target: edge.target.index(),
            caption: with_notes(caption, &edge.notes),
        }
    };
    let roots = (activity.node_ids()).filter(|&id| activity[id].kind == NodeKind::Initial);
    let graph = Graph {
        lanes,
        nodes: activity.node_ids().map(node).collect(),
        links: activity.edge_ids().map(link).collect(),
        roots: roots.map(uml::NodeId::index).collect(),
    };
    placed::draw(graph, activity.geometry.as_ref())
}

/// The titles of the lanes, and each node's lane. A control node that is in none stays with the
/// node before it, and other such nodes share a lane without a title.
fn lanes(activity: &Activity) -> (Vec<String>, Vec<usize>) {
    let mut titles: Vec<_> = activity.lanes.iter().map(|it| it.name.clone()).collect();
    let spare = titles.len();
    let lane = |node: &uml::Node| {
        let before = node.incoming.iter().map(|&edge| activity[edge].source);
        let after = node.outgoing.iter().map(|&edge| activity[edge].target);
        let near = || before.chain(after).find_map(|other| activity[other].lane);
        let lane = (node.lane).or_else(|| (!node.kind.is_action()).then(near)?);
        lane.map_or(spare, uml::LaneId::index)
    };
    let lanes: Vec<_> = activity.nodes.iter().map(lane).collect();
    if spare > 0 && lanes.contains(&spare) {
        titles.push(String::new());
    }
    (titles, lanes)
}

/// The shape, the CSS class, the text inside and the text beside.
fn look(node: &uml::Node) -> (Shape, &'static str, String, String) {
    let boxed = |shape, class, text: &str| (shape, class, text.to_owned(), String::new());
    let small = |shape, class| (shape, class, String::new(), node.name.clone());
    match &node.kind {
        NodeKind::Initial => small(Shape::Circle, "filled"),
        NodeKind::Final => small(Shape::Bullseye, "control"),
        NodeKind::FlowFinal => small(Shape::Crossed, "control"),
        NodeKind::Decision if !node.name.is_empty() => boxed(Shape::Hexagon, "control", &node.name),
        NodeKind::Decision | NodeKind::Merge => small(Shape::Diamond, "control"),
        NodeKind::Fork | NodeKind::Join => small(Shape::Bar, "filled"),
        NodeKind::Send { .. } => boxed(Shape::Send, "", node.title()),
        NodeKind::Accept { .. } => boxed(Shape::Accept, "", node.title()),
        NodeKind::Call { .. } => boxed(Shape::Rounded, "call", node.title()),
        NodeKind::Time { relative, when } => {
            let word = if *relative { "after" } else { "when" };
            (
                Shape::Hourglass,
                "",
                String::new(),
                format!("{word} {when}"),
            )
        }
        NodeKind::Object { class, state } => {
            let class = class.as_ref().map(|class| format!(" : {class}"));
            let state = state.as_ref().map(|state| format!("\n[{state}]"));
            let text = [Some(node.name.clone()), class, state];
            let text: String = text.into_iter().flatten().collect();
            boxed(Shape::Rectangle, "control", &text)
        }
        _ => boxed(Shape::Rounded, "", node.title()),
    }
}

fn with_notes(caption: Caption, notes: &[uml::Note]) -> Caption {
    (notes.iter()).fold(caption, |caption, note| {
        caption.wrapped("remark", &note.text)
    })
}

/// Draws a state machine flat: a state inside another says so.
pub fn draw_machine(machine: &StateMachine) -> Option<Figure> {
    let node = |state: &uml::State| {
        let mut name = Caption::default().wrapped("plain", &state.name);
        if let Some(parent) = state.parent {
            name = name.wrapped("remark", &format!("in {}", machine[parent].name));
        }
        let (shape, class) = match state.kind {
            StateKind::Initial => (Shape::Circle, "filled"),
            StateKind::Final => (Shape::Bullseye, "control"),
            StateKind::Choice => (Shape::Diamond, "control"),
            _ => (Shape::Rounded, ""),
        };
        let (inside, beside) = match shape {
            Shape::Rounded => (name, Caption::default()),
            _ => (Caption::default(), name),
        };
        Node {
            tag: Tag {
                class: format!("node {class}"),
                hint: state.origin.to_string(),
                ..Tag::default()
            },
            shape,
            inside,
            beside,
            lane: 0,
        }
    };
    let link = |transition: &uml::Transition| {
        let guard = transition.guard.as_ref().map(|it| format!("[{it}]"));
        let effect = transition.effect.as_ref().map(|it| format!("/ {it}"));
        Link {
            tag: Tag {
                class: "edge".to_owned(),
                hint: transition.origin.to_string(),
                ..Tag::default()
            },
            source: transition.source.index(),
            target: transition.target.index(),
            caption: Caption::default()
                .wrapped("sync", &transition.triggers.join(", "))
                .wrapped("guard", &guard.unwrap_or_default())
                .wrapped("update", &effect.unwrap_or_default()),
        }
    };
    let graph = Graph {
        nodes: machine.states.iter().map(node).collect(),
        links: machine.transitions.iter().map(link).collect(),
        ..Graph::default()
    };
    placed::draw(graph, machine.geometry.as_ref())
}
