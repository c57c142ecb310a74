//! The files of draw.io, StarUML and Astah.

mod astah;
mod drawing;
mod drawio;
mod drawio_files;
mod facts;
mod java;
mod staruml;

use tazo_frontend::DiagnosticKind;
use tazo_frontend::uml::{Activity, Diagrams, NodeKind, StateKind, StateMachine};

/// Each edge as `source [guard] 'label' else > target`. A node without a name has its kind's.
fn edges(activity: &Activity) -> Vec<String> {
    let mut named = activity.clone();
    for node in &mut named.nodes {
        node.name = node.title().to_owned();
    }
    crate::edges(&named)
}

/// Each transition as `source triggers [guard] / effect > target`.
fn transitions(machine: &StateMachine) -> Vec<String> {
    let name = |id| match &machine[id].kind {
        StateKind::State => machine[id].name.clone(),
        kind => format!("{kind:?}"),
    };
    let describe = |it: &tazo_frontend::uml::Transition| {
        let parts = [
            Some(name(it.source)),
            (!it.triggers.is_empty()).then(|| it.triggers.join(",")),
            it.guard.as_ref().map(|guard| format!("[{guard}]")),
            it.effect.as_ref().map(|effect| format!("/ {effect}")),
            Some(format!("> {}", name(it.target))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    machine.transitions.iter().map(describe).collect()
}

/// Each state that another holds, as `state in parent region`.
fn nesting(machine: &StateMachine) -> Vec<String> {
    let held = machine
        .states
        .iter()
        .filter_map(|it| Some((it, &machine[it.parent?])));
    held.map(|(it, parent)| format!("{} in {} {}", it.name, parent.name, it.region))
        .collect()
}

/// Whether the first class has just this part. Only the check of use cases can ask for parts.
fn first_has_part(diagrams: &Diagrams, part: &str) -> bool {
    format!("{:?}", diagrams.classes[0]).contains(&format!("parts: [{part:?}]"))
}

fn kind_of<'a>(activity: &'a Activity, name: &str) -> &'a NodeKind {
    let node = activity.nodes.iter().find(|node| node.name == name);
    &node
        .unwrap_or_else(|| panic!("no node is called {name}"))
        .kind
}

/// Reads a file whose warnings must hold these texts, one each.
#[track_caller]
fn read(content: impl AsRef<[u8]>, warnings: &[&str]) -> Diagrams {
    let diagrams = Diagrams::parse("test", content).unwrap_or_else(|error| panic!("{error}"));
    let given: Vec<_> = diagrams.warnings.iter().map(|it| it.to_string()).collect();
    let agree = given
        .iter()
        .zip(warnings)
        .all(|(given, text)| given.contains(text));
    assert!(agree && given.len() == warnings.len(), "{given:#?}");
    diagrams
}

#[track_caller]
fn refused(content: impl AsRef<[u8]>, kind: DiagnosticKind, text: &str) {
    let error = Diagrams::parse("test", content).map(drop).unwrap_err();
    assert!(
        error.kind == kind && error.to_string().contains(text),
        "{error:?}"
    );
}

/// Changes, cuts and repeats bytes of a file. What is still read must be whole.
fn survives_damage(original: &[u8], wrap: impl Fn(&[u8]) -> Vec<u8>) {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut read, mut refused) = (0, 0);
    for _ in 0..400 {
        let mut bytes = original.to_vec();
        let at = random.usize(..bytes.len());
        let range = at..bytes.len().min(at + random.usize(1..12));
        match random.u8(..3) {
            0 => bytes[at] = original[random.usize(..original.len())],
            1 => drop(bytes.drain(range)),
            _ => drop(bytes.splice(at..at, original[range].iter().copied())),
        }
        let Ok(diagrams) = Diagrams::parse("test", wrap(&bytes)) else {
            refused += 1;
            continue;
        };
        read += 1;
        for activity in &diagrams.activities {
            let sizes = (activity.geometry.as_ref())
                .map(|it| [it.nodes.len(), it.edges.len(), it.lanes.len()]);
            let whole = [
                activity.nodes.len(),
                activity.edges.len(),
                activity.lanes.len(),
            ];
            assert!(sizes.is_none_or(|sizes| sizes == whole));
        }
    }
    assert!(read > 0 && refused > 0, "{read} read, {refused} refused");
}
