//! The crates of the workspace, and their modules, depend on each other one way.

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use imports::{Module, Sources, imports, sources};

/// For each module, the siblings that it or anything within it uses. Crates are siblings too.
fn uses(sources: &Sources) -> BTreeMap<Module, BTreeSet<Module>> {
    let mut uses: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (from, to) in imports(sources) {
        if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
            (uses.entry(from[..=fork].to_vec()).or_default()).insert(to[..=fork].to_vec());
        }
    }
    uses
}

/// The sets of modules that all depend on each other.
fn cycles(sources: &Sources) -> BTreeSet<Vec<String>> {
    let uses = uses(sources);
    let beneath = |module: &Module| {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![module.clone()]);
        while let Some(module) = waiting.pop() {
            waiting.extend(
                uses.get(&module)
                    .into_iter()
                    .flatten()
                    .filter(|&it| seen.insert(it.clone()))
                    .cloned(),
            );
        }
        seen
    };
    let cycle = |module: &Module| {
        let members = beneath(module)
            .into_iter()
            .filter(|it| beneath(it).contains(module));
        members.map(|it| it.join("::")).collect::<Vec<_>>()
    };
    uses.keys().map(cycle).filter(|it| !it.is_empty()).collect()
}

fn module(path: &str) -> Module {
    path.split("::").map(str::to_owned).collect()
}

#[test]
fn no_modules_or_crates_form_a_cycle() {
    let cycles = cycles(&sources());
    assert!(cycles.is_empty(), "{cycles:#?}");
}

#[test]
fn a_planted_cycle_is_found() {
    for (file, line, member) in [
        (
            "tazo_checker::zone::dbm",
            "use crate::search::Goal;",
            "tazo_checker::zone",
        ),
        (
            "tazo_checker::zone",
            "fn f() { assert!(crate::verify(n)) }",
            "tazo_checker::verify",
        ),
        (
            "tazo_checker::symbolic::abstraction::uses",
            "use super::super::{store, successor::Zones as Z};",
            "tazo_checker::symbolic::successor",
        ),
        (
            "tazo_checker::model::network",
            "use crate::Query;",
            "tazo_checker::model::query",
        ),
        (
            "tazo_checker::search",
            "use tazo_frontend::Model;",
            "tazo_frontend",
        ),
    ] {
        let mut sources = sources();
        sources.retain(|it, _| it[0] == "tazo_checker" || it.get(1).is_none_or(|it| it == "model"));
        sources.get_mut(&module(file)).unwrap().push_str(line);
        let cycles = cycles(&sources);
        assert!(
            cycles.iter().flatten().any(|it| it == member),
            "{line}: {cycles:?}"
        );
    }
}

/// Replay vouches for the searches only as long as it shares none of their reasoning.
#[test]
fn the_interpreter_knows_nothing_of_zones_or_compiled_code() {
    let expected = ["tazo_checker::model", "tazo_checker::support"].map(module);
    let used = &uses(&sources())[&module("tazo_checker::concrete")];
    assert_eq!(used, &BTreeSet::from(expected));
}

/// A certificate vouches for a search only as long as its checker shares none of the engine's reasoning.
#[test]
fn the_checker_of_certificates_uses_only_types_and_limits() {
    let imports = imports(&sources()).into_iter();
    let used = imports.filter(|(from, to)| from[0] == "tazo_certify" && to[0] != from[0]);
    let used = BTreeSet::from_iter(used.map(|(_, to)| to[..to.len().min(3)].join("::")));
    let is_allowed = |it: &&String| {
        it.starts_with("tazo_checker::model") || *it == "tazo_checker::support::limits"
    };
    assert!(
        !used.is_empty() && used.iter().all(|it| is_allowed(&it)),
        "{used:?}"
    );
}

#[test]
fn the_architecture_page_points_at_code_that_is_there() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    let page = fs::read_to_string(docs.join("architecture.md")).unwrap();
    let links = page
        .split("[`")
        .skip(1)
        .map(|it| it.split_once(')').unwrap().0);
    let links: Vec<_> = links.map(|it| it.split_once("`](").unwrap()).collect();
    assert!(!links.is_empty());
    for (name, file) in links {
        let source = fs::read_to_string(docs.join(file)).expect(file);
        let mut words = source.split(|it: char| !it.is_alphanumeric() && it != '_');
        let item = name.rsplit("::").next().unwrap();
        assert!(words.any(|word| word == item), "{file} has no {name}");
    }
}
