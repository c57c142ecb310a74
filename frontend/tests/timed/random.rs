//! Random activities, against the token interpreter, their plain translation and their export.

use std::collections::BTreeSet;
use std::ops::Range;

use tazo_checker::Verdict;
use tazo_frontend::uml::timed::{Interleaving, Options, Report, Translation};
use tazo_frontend::uml::{Diagrams, FindingKind};
use tazo_frontend::{Format, Loader};

use crate::graph::{Graph, Kind, MAX, RELATIONS};
use crate::interpreter::{Seen, explore};
use crate::{check, outcomes};

/// `TIMED_SEEDS=1000..5000` runs others.
fn seeds() -> Range<u64> {
    let given = std::env::var("TIMED_SEEDS").unwrap_or("0..120".to_owned());
    let (first, end) = given.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

/// Runs a test on each graph that the interpreter can explore, and most must be.
fn each_graph(mut test: impl FnMut(u64, &Graph, &Seen, &str)) {
    let mut explored = 0;
    for seed in seeds() {
        let graph = Graph::random(seed);
        if let Some(seen) = explore(&graph) {
            test(
                seed,
                &graph,
                &seen,
                &format!("seed {seed}, queue {:?}:\n{}", graph.queue, graph.to_xmi()),
            );
            explored += 1;
        }
    }
    println!("{explored} graphs explored");
    assert!(explored * 2 > seeds().count(), "only {explored}");
}

fn translate(graph: &Graph, queries: &[String], interleaving: Interleaving) -> Translation {
    let mut options = Options::default();
    (options.queries, options.interleaving) = (queries.to_vec(), interleaving);
    options.queue = graph.queue;
    Translation::new(
        Diagrams::parse("random.uml", graph.to_xmi()).unwrap(),
        &options,
    )
    .unwrap()
}

fn nodes(translation: &Translation, report: &Report, kind: FindingKind) -> BTreeSet<usize> {
    let findings = report
        .findings
        .iter()
        .filter(|finding| finding.kind == kind);
    let origins =
        findings.map(|it| &translation.diagrams().activities[it.activity][it.node].origin);
    origins
        .map(|origin| origin.id.as_ref().unwrap()[1..].parse().unwrap())
        .collect()
}

#[test]
fn findings_and_times_are_those_of_the_token_game() {
    let mut counts = [0; 4];
    each_graph(|seed, graph, seen, context| {
        let (relation, bound) = (RELATIONS[seed as usize % 5], (seed / 5) as u8 % (MAX + 1));
        let (mut queries, mut answers) = (Vec::new(), Vec::new());
        for ended in [true, false] {
            queries.push(format!(
                "E<> A0.final == {ended} && time {relation} {bound}"
            ));
            answers.push((seen.moments.iter()).any(|it| it.0 == ended && it.1.is(relation, bound)));
        }
        // The values that the signals have brought show in the variable at the last action.
        let action = graph.nodes.iter().rposition(|it| it.1 == Kind::Action);
        if let Some(node) = action.filter(|_| graph.assigns_variable()) {
            for value in 0..3 {
                let activity = graph.nodes[node].0;
                queries.push(format!("E<> A{activity}.n{node} && n == {value}"));
                answers.push(seen.values.contains(&(node, value)));
            }
        }
        let is_first = |node: &usize| {
            let mut sources = graph
                .incoming(*node)
                .into_iter()
                .map(|edge| graph.edges[edge].source);
            !seen.entered.contains(node) && sources.any(|source| seen.entered.contains(&source))
        };
        let unreachable: BTreeSet<_> = (0..graph.nodes.len()).filter(is_first).collect();
        for interleaving in [Interleaving::Every, Interleaving::One] {
            let mut translation = translate(graph, &queries, interleaving);
            let report = check(&mut translation);
            if report.crowded {
                return;
            }
            assert!(
                report.undecided.is_none() && report.fault.is_none(),
                "{report:?}, {context}"
            );
            let expected = [
                (FindingKind::Stuck, &seen.stuck),
                (FindingKind::Deadlock, &seen.deadlocked),
                (FindingKind::Unreachable, &unreachable),
                (FindingKind::FullQueue, &seen.overflowing),
            ];
            for ((kind, expected), count) in expected.into_iter().zip(&mut counts) {
                assert_eq!(
                    &nodes(&translation, &report, kind),
                    expected,
                    "{kind}, {interleaving:?}, {context}"
                );
                *count += expected.len();
            }
            let found = outcomes(&translation)
                .into_iter()
                .map(|it| it.verdict == Verdict::Satisfied);
            assert_eq!(
                Vec::from_iter(found),
                answers,
                "{queries:?}, {interleaving:?}, {context}"
            );
        }
    });
    assert!(counts.iter().all(|&count| count > 0), "{counts:?}");
}

#[test]
fn one_order_and_the_export_give_the_answers_of_every_order() {
    each_graph(|seed, graph, _, context| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let actions = graph
            .nodes
            .iter()
            .enumerate()
            .filter(|it| it.1.1 == Kind::Action);
        let mut states: Vec<_> = actions
            .map(|(node, (activity, _))| format!("A{activity}.n{node}"))
            .collect();
        states.extend(["A0.final", "stuck", "deadlock"].map(str::to_owned));
        let [p, q] = [(); 2].map(|()| rng.choice(&states).unwrap());
        let queries = [
            format!("E<> {p} && {q}"),
            format!("A<> {p}"),
            format!("{p} --> {q}"),
            format!("inf{{{p}}}: time"),
        ];
        let mut every = translate(graph, &queries, Interleaving::Every);
        let report = check(&mut every);
        if report.crowded {
            return;
        }
        let one = translate(graph, &queries, Interleaving::One);
        let mut model = Loader::new()
            .parse("export.xml", Format::UppaalXml, one.to_xml())
            .unwrap();
        let own: Vec<_> = model
            .own_queries()
            .into_iter()
            .map(|it| it.query.unwrap())
            .collect();
        let mut exported =
            tazo_checker::verify(model.network(), &own, &crate::options(None)).unwrap();
        let asked = exported.split_off(own.len() - queries.len());
        for ((plain, exported), query) in outcomes(&every).iter().zip(asked).zip(&queries) {
            assert_eq!(
                (&plain.verdict, &plain.values),
                (&exported.verdict, &exported.values),
                "{query}, {context}"
            );
        }
        // There is a query for each stuck node, full queue and endless loop, and one for all deadlocks.
        let is_safety = |query| matches!(query, &tazo_checker::Query::Invariantly(_));
        let broken = own
            .iter()
            .zip(&exported)
            .filter(|it| is_safety(it.0) && it.1.verdict != Verdict::Satisfied);
        let count = |kind| nodes(&every, &report, kind).len();
        let defects = count(FindingKind::Stuck)
            + count(FindingKind::Timelock)
            + count(FindingKind::FullQueue)
            + count(FindingKind::Deadlock).min(1);
        assert_eq!(broken.count(), defects, "{context}");
    });
}
