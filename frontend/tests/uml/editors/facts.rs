//! Files of other people, against a table of what is in them.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::{Map, Value};
use tazo_frontend::uml::{Activity, Diagrams, NodeKind};

/// Whether a path leads from an action of one name to one of another, past no third action.
fn follows(activity: &Activity, first: &str, second: &str) -> bool {
    let mut ahead = Vec::from_iter(activity.node_ids().filter(|&it| activity[it].name == first));
    let mut seen = HashSet::new();
    while let Some(node) = ahead.pop() {
        for target in activity[node]
            .outgoing
            .iter()
            .map(|&it| activity[it].target)
        {
            if !activity[target].kind.is_action() {
                ahead.extend(seen.insert(target).then_some(target));
            } else if activity[target].name == second {
                return true;
            }
        }
    }
    false
}

/// How diagrams differ from their facts. A remark that starts with `PARTIAL` allows more actions.
fn differences(diagrams: &Diagrams, facts: &Value) -> Vec<String> {
    let mut found = Vec::new();
    let nodes = || diagrams.activities.iter().flat_map(|it| &it.nodes);
    let decisions = nodes().filter(|it| it.kind == NodeKind::Decision && it.outgoing.len() > 1);
    for (what, count) in [
        ("activities", diagrams.activities.len()),
        ("decisions", decisions.count()),
    ] {
        if facts[what]
            .as_u64()
            .is_some_and(|fact| fact != count as u64)
        {
            found.push(format!("{count} {what}"));
        }
    }
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut actions = Vec::from_iter(nodes().filter(|it| it.kind.is_action()).map(|it| &it.name));
    for fact in facts["actions"].as_array().unwrap().iter().map(text) {
        match actions.iter().position(|&it| *it == fact) {
            Some(index) => drop(actions.remove(index)),
            None => found.push(format!("no action {fact}")),
        }
    }
    if !text(&facts["remark"]).starts_with("PARTIAL") {
        found.extend(actions.iter().map(|it| format!("also the action {it}")));
    }
    for pair in facts["follows"].as_array().unwrap() {
        let (first, second) = (text(&pair[0]), text(&pair[1]));
        if !diagrams
            .activities
            .iter()
            .any(|it| follows(it, &first, &second))
        {
            found.push(format!("no path from {first} to {second}"));
        }
    }
    found
}

#[test]
#[ignore = "needs EDITOR_FACTS, the path of a table of files and what is in them"]
fn files_have_their_actions_decisions_and_flows() {
    let path = PathBuf::from(std::env::var_os("EDITOR_FACTS").expect("EDITOR_FACTS is set"));
    let table: Map<_, _> = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert!(!table.is_empty());
    let mut found = Vec::new();
    for (file, facts) in &table {
        let diagrams = Diagrams::load([path.with_file_name(file)]).unwrap();
        found.extend(
            differences(&diagrams, facts)
                .iter()
                .map(|it| format!("{file}: {it}")),
        );
    }
    assert!(found.is_empty(), "{found:#?}");
}
