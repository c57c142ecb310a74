//! What comes before and after a node in its activity.

use hashbrown::HashSet;

use super::phrase::{Word, key, key_of};
use crate::uml::{Activity, Node, NodeId, NodeKind};

/// A search for the steps before a node gives up after this many.
const FARTHEST: usize = 200;

const PRIMITIVE_TYPES: [&str; 5] = ["Boolean", "Integer", "Real", "String", "UnlimitedNatural"];

/// What the nearest nodes before a node agree on.
pub(super) struct Before<T> {
    pub value: T,
    /// Whether a decision lies between one of them and the node.
    pub is_past_decision: bool,
}

/// What `pick` gives for the nearest node on each way to a node, if that is always the same. Ways
/// on which it gives nothing do not count, and no way leads through a call.
pub(super) fn before<T: PartialEq>(
    activity: &Activity,
    node: NodeId,
    pick: impl Fn(NodeId) -> Option<T>,
) -> Option<Before<T>> {
    let (mut seen, mut stack) = (HashSet::<_>::from([node]), vec![(node, false)]);
    let mut found: Option<Before<T>> = None;
    while let Some((node, is_past_decision)) = stack.pop() {
        for source in activity[node]
            .incoming
            .iter()
            .map(|&it| activity[it].source)
        {
            if !seen.insert(source) {
                continue;
            }
            let kind = &activity[source].kind;
            match (pick(source), &mut found) {
                (Some(value), None) => {
                    found = Some(Before {
                        value,
                        is_past_decision,
                    })
                }
                (Some(value), Some(known)) if known.value == value => {
                    known.is_past_decision |= is_past_decision;
                }
                (Some(_), Some(_)) => return None,
                (None, _) if matches!(kind, NodeKind::Call { .. }) || seen.len() > FARTHEST => {
                    return None;
                }
                (None, _) => stack.push((source, is_past_decision || *kind == NodeKind::Decision)),
            }
        }
    }
    found
}

/// Whether a node may be, or come after, one that passes a test. Anything may happen in a call.
pub(super) fn follows(activity: &Activity, node: NodeId, test: impl Fn(NodeId) -> bool) -> bool {
    let (mut seen, mut stack) = (HashSet::<_>::from([node]), vec![node]);
    while let Some(node) = stack.pop() {
        if test(node)
            || matches!(activity[node].kind, NodeKind::Call { .. })
            || seen.len() > FARTHEST
        {
            return true;
        }
        let sources = activity[node]
            .incoming
            .iter()
            .map(|&it| activity[it].source);
        stack.extend(sources.filter(|&it| seen.insert(it)));
    }
    false
}

/// The name and class of the object node after an action, or else of its typed output pin.
pub(super) fn result<'a>(
    activity: &'a Activity,
    action: &'a Node,
    text: &[Word],
) -> Option<(&'a str, Option<&'a str>)> {
    let next = (action.outgoing.iter()).map(|&edge| &activity[activity[edge].target]);
    let nodes = next.filter_map(|node| match &node.kind {
        NodeKind::Object { class, .. } => Some((node.name.as_str(), class.as_deref())),
        _ => None,
    });
    let pins = action.pins.iter().filter(|pin| pin.output);
    let pins = pins.filter_map(|pin| {
        let class = pin
            .class
            .as_deref()
            .filter(|it| !PRIMITIVE_TYPES.contains(it))?;
        let is_filler = ["", "result", "output", "out"].contains(&key_of(&pin.name).as_str());
        Some((if is_filler { class } else { &pin.name }, Some(class)))
    });
    let text = key(text);
    let named = nodes
        .chain(pins)
        .filter(|(name, _)| !key_of(name).is_empty());
    named.min_by_key(|(name, _)| !text.contains(&key_of(name)))
}

/// The first node that `pick` accepts among those whose objects flow to an action, through control
/// and object nodes.
pub(super) fn supplier<T>(
    activity: &Activity,
    action: NodeId,
    pick: impl Fn(NodeId) -> Option<T>,
) -> Option<T> {
    let (mut seen, mut stack) = (HashSet::<_>::from([action]), vec![action]);
    while let Some(node) = stack.pop().filter(|_| seen.len() <= FARTHEST) {
        let edges = activity[node].incoming.iter().map(|&it| &activity[it]);
        for source in edges.filter(|it| it.object_flow).map(|it| it.source) {
            if let Some(found) = pick(source) {
                return Some(found);
            }
            stack.extend(
                (!activity[source].kind.is_action() && seen.insert(source)).then_some(source),
            );
        }
    }
    None
}
