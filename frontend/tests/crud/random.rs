//! The check and its export, against the plain interpreter. `TAZO_SEEDS=FROM..TO` tries others.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tazo_checker::{Verdict, verify};
use tazo_frontend::uml::crud::{Settings, UseCases};
use tazo_frontend::uml::{Diagrams, Finding, FindingKind, Visit};
use tazo_frontend::{Format, Loader};

use crate::plain::{Findings, play};
use crate::{check, generate, options};

fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("TAZO_SEEDS").map_or(usual, |text| {
        let (from, to) = text.split_once("..").unwrap();
        from.parse().unwrap()..to.parse().unwrap()
    })
}

fn listing(seed: u64, lines: &[String]) -> String {
    let lines = (1..)
        .zip(lines)
        .map(|(at, line)| format!("{at:3} {line}\n"));
    format!("seed {seed}\n{}", String::from_iter(lines))
}

#[test]
fn findings_and_their_lengths_are_those_of_the_plain_interpreter() {
    let (seeds, mut undecided, mut kinds) = (seeds(0..70), 0, BTreeMap::new());
    for seed in seeds.clone() {
        let system = generate::system(seed);
        let diagrams = Diagrams::parse("random", system.lines.join("\n")).unwrap();
        let outcome = check(&diagrams, &Settings::default());
        let entry = |finding: &Finding| {
            let is_drawn = |it: &&Visit| !diagrams.activities[it.activity][it.node].implicit;
            let length = finding.trace.iter().filter(is_drawn).count();
            let is_event = matches!(
                finding.kind,
                FindingKind::Violation | FindingKind::Postcondition
            );
            let line = diagrams.activities[finding.activity][finding.node]
                .origin
                .line;
            ((finding.kind, line), is_event.then_some(length))
        };
        let found: Findings = outcome.findings.iter().map(entry).collect();
        assert_eq!(found.len(), outcome.findings.len());
        let mut expected = play(&system).findings;
        if !outcome.doubts.is_empty() {
            undecided += 1;
            expected.retain(|key, _| key.0 != FindingKind::Stuck || found.contains_key(key));
        }
        assert_eq!(
            found,
            expected,
            "{:?} {}",
            outcome.doubts,
            listing(seed, &system.lines)
        );
        (found.keys()).for_each(|key| *kinds.entry(key.0).or_insert(0) += 1);
    }
    println!("{kinds:?}, {undecided} undecided");
    assert!(kinds.len() == 4 && undecided * 10 < seeds.count());
}

#[test]
fn the_export_has_the_verdicts_of_the_plain_interpreter() {
    for seed in seeds(0..30) {
        let (system, settings) = (generate::system(seed), Settings::default());
        let diagrams = Diagrams::parse("random", system.lines.join("\n")).unwrap();
        let use_cases = UseCases::new(&diagrams, &settings).unwrap();
        let mut model = Loader::new()
            .parse("export", Format::UppaalXml, use_cases.to_xml())
            .unwrap();
        let asked = model.own_queries();
        let queries = Vec::from_iter(asked.iter().map(|it| it.query.clone().unwrap()));
        let outcomes = verify(model.network(), &queries, &options()).unwrap();
        let (mut failed, mut has_error) = (BTreeSet::new(), false);
        for (query, outcome) in asked.iter().zip(outcomes) {
            match (outcome.verdict, query.comment.strip_prefix("random:")) {
                (Verdict::Satisfied, _) => {}
                (Verdict::NotSatisfied, Some(about)) => {
                    _ = failed.insert(about.rsplit_once(": ").unwrap().0.to_owned())
                }
                (Verdict::NotSatisfied, None) if query.text.contains(".Error_") => has_error = true,
                (verdict, _) => panic!(
                    "{verdict:?} for {} {}",
                    query.text,
                    listing(seed, &system.lines)
                ),
            }
        }
        let played = play(&system);
        let dead = played
            .dead
            .iter()
            .map(|&line| (FindingKind::Unreachable, line));
        let expected = played.findings.keys().copied().chain(dead);
        let mut expected =
            BTreeSet::from_iter(expected.map(|(kind, line)| format!("{line}: {kind}")));
        if !use_cases.check(&options()).doubts.is_empty() {
            expected.retain(|it| !it.ends_with("stuck") || failed.contains(it));
        }
        assert_eq!(failed, expected, "{}", listing(seed, &system.lines));
        assert_eq!(has_error, failed.iter().any(|it| it.ends_with("violation")));
    }
}
