//! State machines.

use hashbrown::HashMap;

use super::document::Document;
use super::element::Element;
use super::{class, tools, value};
use crate::uml::words::{bare_guard, file_stem, one_line, transition};
use crate::uml::{Diagrams, State, StateId, StateKind, StateMachine, Transition};
use crate::{Diagnostic, DiagnosticKind};

pub(super) fn read(document: &Document, into: &mut Diagrams) -> Result<(), Diagnostic> {
    for element in document.elements().filter(|element| is_machine(*element)) {
        let machine = machine(element, &mut into.warnings)?;
        if !machine.states.is_empty() {
            into.state_machines.push(machine);
        }
    }
    Ok(())
}

fn is_machine(element: Element) -> bool {
    matches!(element.kind(), "StateMachine" | "ProtocolStateMachine")
}

fn machine(element: Element, warnings: &mut Vec<Diagnostic>) -> Result<StateMachine, Diagnostic> {
    let context = class::context(element);
    let name = element.name().or_else(|| context.clone());
    let mut machine = StateMachine {
        name: name.unwrap_or_else(|| file_stem(&element.document().file)),
        context,
        origin: element.origin(),
        ..StateMachine::default()
    };
    let mut states = HashMap::new();
    let mut regions = HashMap::new();
    let mut region_counts = HashMap::new();
    let mut transitions = Vec::new();
    let is_own = |part: &Element| {
        let is_behaviour = |owner: &Element| is_machine(*owner) || owner.is_activity();
        !part.in_extension()
            && !part.is_reference()
            && part.owners().find(is_behaviour) == Some(element)
    };
    for part in element.descendants().filter(is_own) {
        if part.kind() == "Region" {
            let count = region_counts.entry(part.parent()).or_insert(0);
            regions.insert(part, *count);
            *count += 1;
        } else if matches!(part.kind(), "Transition" | "ProtocolTransition") {
            transitions.push(part);
        } else if let Some(kind) = kind(part) {
            states.insert(part, StateId::new(machine.states.len()));
            machine.states.push(State {
                name: part.name().unwrap_or_default(),
                kind,
                parent: part.owners().find_map(|owner| states.get(&owner).copied()),
                region: part
                    .parent()
                    .and_then(|region| regions.get(&region).copied())
                    .unwrap_or(0),
                origin: part.origin(),
            });
        }
    }
    for part in transitions {
        let Some(ends) = part.ends(warnings)? else {
            continue;
        };
        if let [Some(&source), Some(&target)] = ends.map(|end| states.get(&end)) {
            machine
                .transitions
                .push(read_transition(part, source, target));
        } else {
            let message = "this transition leaves its state machine, so it is skipped";
            warnings.push(part.origin().diagnostic(DiagnosticKind::Warning, message));
        }
    }
    Ok(machine)
}

fn kind(vertex: Element) -> Option<StateKind> {
    Some(match vertex.kind() {
        // UML 1 wraps a machine's states in one more.
        _ if vertex.feature() == "top" => return None,
        "State" | "SubmachineState" if vertex.get("submachine").is_some() => {
            StateKind::Other("submachine".to_owned())
        }
        "State" | "SimpleState" | "CompositeState" | "SubmachineState" => StateKind::State,
        "FinalState" => StateKind::Final,
        "Pseudostate" => match vertex.text("kind").as_deref().unwrap_or("initial") {
            "initial" => StateKind::Initial,
            "final" => StateKind::Final,
            "choice" | "junction" | "branch" => StateKind::Choice,
            other => StateKind::Other(other.to_owned()),
        },
        other @ ("ConnectionPointReference" | "SynchState" | "StubState") => {
            StateKind::Other(other.to_owned())
        }
        _ => return None,
    })
}

/// Users who do not model events write the whole label as the transition's name.
fn read_transition(element: Element, source: StateId, target: StateId) -> Transition {
    let mut triggers: Vec<_> = value::events(element)
        .filter_map(value::event_text)
        .collect();
    // StarUML writes each trigger twice.
    triggers.dedup();
    let label = tools::given_name(element).filter(|_| triggers.is_empty());
    let mut read = transition(source, target, &label.unwrap_or_default(), element.origin());
    read.triggers.extend(triggers);
    read.guard = value::of(element, "guard")
        .and_then(|guard| bare_guard(&guard))
        .filter(|guard| guard != "true")
        .or(read.guard);
    read.effect = value::of(element, "effect")
        .as_deref()
        .map(one_line)
        .or(read.effect);
    read
}
