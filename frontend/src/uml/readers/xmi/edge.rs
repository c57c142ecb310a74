//! The texts on an activity's edges.

use hashbrown::HashMap;

use super::annotations::Annotations;
use super::element::Element;
use super::exporter::Tool;
use super::tools;
use super::value;
use crate::uml::words::bare_guard;
use crate::uml::{Activity, Edge, EdgeId, NodeId, NodeKind};

pub(super) fn is_edge(element: Element) -> bool {
    match element.kind() {
        "ControlFlow" | "ObjectFlow" => true,
        "Transition" if element.xmi("type").is_none() && element.word() == "Transition" => {
            element.owners().any(Element::is_activity)
        }
        _ => element.feature() == "edge" && element.attribute("source").is_some(),
    }
}

/// What makes an edge do more than pass a token on.
pub(super) fn unsupported_part(element: Element) -> Option<&'static str> {
    if element.get("interrupts").is_some() {
        Some("interrupting edge")
    } else if value::is_unusual(element, "weight", &["0", "1"]) {
        Some("edge with a weight")
    } else {
        None
    }
}

/// Gives the edges that leave a node their texts. `elements` has one for each edge of the activity.
pub(super) fn label<'d>(
    activity: &mut Activity,
    source: NodeId,
    elements: &[Element<'d>],
    annotations: &Annotations<'d>,
) {
    let node = &activity.nodes[source.index()];
    // People also branch straight from an action.
    let control_flows = node
        .outgoing
        .iter()
        .filter(|edge| elements[edge.index()].kind() != "ObjectFlow");
    let has_name = |edge: &EdgeId| tools::given_name(elements[edge.index()]).is_some();
    let is_fork = || node.outgoing.iter().any(has_name) && are_joined(activity, source, elements);
    let is_branch = node.kind == NodeKind::Decision
        || node.kind.is_action() && control_flows.count() > 1 && !is_fork();
    let guards: Vec<_> = node
        .outgoing
        .iter()
        .map(|edge| value::of(elements[edge.index()], "guard"))
        .collect();
    // Tools fill in `true`. It is meant only as the opposite of a `false`.
    let mut bare = guards
        .iter()
        .flatten()
        .filter_map(|guard| bare_guard(guard));
    let is_boolean = bare.any(|guard| guard.eq_ignore_ascii_case("false"));
    for (edge, guard) in node.outgoing.iter().zip(guards) {
        let (element, edge) = (elements[edge.index()], &mut activity.edges[edge.index()]);
        edge.object_flow = element.kind() == "ObjectFlow";
        edge.stereotypes = annotations.stereotypes(element);
        edge.notes = annotations.notes(element);
        let guard = match guard {
            Some(guard) if guard.trim() == "true" && !is_boolean => {
                edge.has_true_guard = true;
                element.get("guard").and_then(tools::given_name)
            }
            guard => guard,
        };
        edge.set_guard(&guard.unwrap_or_default());
        let text = text(element, edge, is_branch);
        edge.set_text(&text, is_branch && !edge.otherwise);
    }
}

/// Whether two edges out of a node lead, each on its own, to one join. Then they are parallel, and
/// their names are no guards.
fn are_joined(activity: &Activity, source: NodeId, elements: &[Element]) -> bool {
    // The branch that leads to each edge, or `None` if several do.
    let mut branches = HashMap::new();
    let mut stack = Vec::from_iter(
        activity[source]
            .outgoing
            .iter()
            .map(|&edge| (edge, Some(edge))),
    );
    while let Some((edge, branch)) = stack.pop() {
        let known = branches.get(&edge).copied();
        let branch = branch.filter(|_| known.is_none_or(|known| known == branch));
        let target = activity[edge].target;
        let is_news = branches.insert(edge, branch) != Some(branch);
        let onward = &activity[target].outgoing;
        if is_news && target != source && elements[edge.index()].document().spend(onward.len()) {
            stack.extend(onward.iter().map(|&next| (next, branch)));
        }
    }
    let mut arrivals = HashMap::new();
    branches.into_iter().any(|(edge, branch)| {
        let join = activity[edge].target;
        activity[join].kind == NodeKind::Join
            && branch.is_some_and(|branch| *arrivals.entry(join).or_insert(branch) != branch)
    })
}

/// The name, and in UML 1 the trigger and effect, which users fill in for want of a label.
fn text(element: Element, edge: &Edge, is_branch: bool) -> String {
    let events = value::events(element).filter_map(value::event_text);
    let mut lines: Vec<_> = tools::given_name(element)
        .into_iter()
        .chain(events)
        .collect();
    lines.extend(value::of(element, "effect"));
    if element.tool() == Tool::Astah && is_branch && lines.is_empty() && edge.guard.is_none() {
        lines.extend(edge.stereotypes.iter().map(str::to_owned));
    }
    lines.join("\n")
}
