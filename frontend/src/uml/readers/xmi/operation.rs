//! What the nodes and pins of an activity do with values.

use super::element::Element;
use super::{tools, value};
use crate::uml::Pin;
use crate::uml::model::Operation;
use crate::uml::words::one_line;

/// The actions whose meaning lies in the kind of their node, or in their name alone.
const DESCRIBED: [&str; 5] = [
    "Action",
    "OpaqueAction",
    "CallOperationAction",
    "SendSignalAction",
    "AcceptEventAction",
];

/// Stands for a value that is not read. It is no expression.
const UNREAD: &str = "?";

pub(super) fn read(node: Element) -> Option<Operation> {
    let other = |what: &str| Some(Operation::Other(what.to_owned()));
    match node.kind() {
        "ValueSpecificationAction" => match node.get("value").map(expression) {
            Some(text) if text != UNREAD => Some(Operation::Value(text)),
            _ => other("a value that is no integer, Boolean or literal"),
        },
        "CallBehaviorAction" => function(node.get("behavior")?),
        "ActivityParameterNode" => parameter(node),
        "DecisionNode" => {
            let behaviour = node.get("decisionInput")?;
            let is_written = behaviour.text("body").is_some();
            other("a decision input behaviour").filter(|_| !is_written)
        }
        "DataStoreNode" => other("DataStoreNode"),
        kind => other(kind).filter(|_| kind.ends_with("Action") && !DESCRIBED.contains(&kind)),
    }
}

/// A value specification, as an expression.
fn expression(specification: Element) -> String {
    let text = || value::text(specification).map(|text| one_line(&text));
    let quoted = |text: String| (!text.contains('"')).then(|| format!("\"{text}\""));
    // A literal leaves out its default value, and its name is no value.
    let literal = |default: &str| Some(specification.text("value").unwrap_or(default.to_owned()));
    let text = match specification.kind() {
        "LiteralInteger" | "LiteralUnlimitedNatural" => literal("0").filter(|it| it != "*"),
        "LiteralBoolean" => literal("false"),
        "LiteralString" => literal("").and_then(|it| quoted(one_line(&it))),
        "InstanceValue" => (specification.get("instance"))
            .filter(|it| it.feature() == "ownedLiteral")
            .and_then(Element::name)
            .and_then(quoted),
        "OpaqueExpression" => text(),
        _ => None,
    };
    text.unwrap_or(UNREAD.to_owned())
}

/// The function of a library that a behaviour is. fUML's library gives its functions ids such as
/// `PrimitiveBehaviors-IntegerFunctions-plus`, and names such as `+`.
fn function(behaviour: Element) -> Option<Operation> {
    let path = behaviour
        .descendants()
        .find_map(|it| it.text("referentPath"));
    let path = match (path, behaviour.target_id()) {
        (Some(path), _) => Vec::from_iter(path.split("::").map(str::to_owned)),
        (_, Some(id)) => id.split('-').map(str::to_owned).collect(),
        _ => vec![behaviour.owners().next()?.name()?, behaviour.name()?],
    };
    let [.., package, name] = &path[..] else {
        return None;
    };
    let is_function = behaviour.kind() == "FunctionBehavior" || package.ends_with("Functions");
    is_function.then(|| Operation::Function {
        package: package.clone(),
        name: name.clone(),
    })
}

/// A parameter that goes both ways has a node for each.
fn parameter(node: Element) -> Option<Operation> {
    let parameter = node.get("parameter")?;
    let direction = |parameter: Element| parameter.text("direction").unwrap_or("in".to_owned());
    let is_output = match direction(parameter).as_str() {
        "inout" => node.get("incoming").is_some(),
        direction => direction != "in",
    };
    let goes_that_way = |&other: &Element| match is_output {
        true => direction(other) != "in",
        false => direction(other).starts_with("in"),
    };
    let mut peers = parameter
        .parent()?
        .all("ownedParameter")
        .filter(goes_that_way);
    Some(Operation::Parameter {
        name: tools::given_name(parameter).map(|it| one_line(&it)),
        position: peers.position(|it| it == parameter)?,
        is_output,
    })
}

/// The elements of an action's pins, in the order of [`pins`].
pub(super) fn pin_elements(action: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    (action.children()).filter(|child| child.kind().ends_with("Pin") && !child.is_reference())
}

pub(super) fn pins(action: Element) -> Vec<Pin> {
    let pin = |pin: Element| {
        let bound = |feature| value::of(pin, feature);
        Pin {
            name: tools::given_name(pin).map_or(String::new(), |name| one_line(&name)),
            class: value::type_name(pin),
            output: pin.kind() == "OutputPin",
            is_argument: pin.feature() == "argument",
            value: pin.get("value").map(expression),
            is_optional: bound("lowerValue").is_some_and(|it| it == "0"),
            is_list: bound("upperValue").is_some_and(|it| it != "0" && it != "1"),
        }
    };
    pin_elements(action).map(pin).collect()
}
