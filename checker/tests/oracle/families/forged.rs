//! Certificates that are damaged, or held against another network. Whatever is accepted must be true.

use std::io::{Read, Write};

use fastrand::Rng;
use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use serde_json::{Value, json};
use tazo_checker::network::Formula;
use tazo_checker::simulation::Simulation;
use tazo_checker::trace::{State, Time};
use tazo_checker::{Query, verify};

use crate::campaign::seeds;
use crate::certificates::{check, draft, file};
use crate::compare::{Case, MAX_NODES, Tally};
use crate::graph::{Graph, formulas, has_stopwatches};
use crate::region::Limits;
use crate::setting::Setting;
use crate::successors::Faults;
use crate::{edit, generate};

/// A case with only its first three queries, which are of `E<>` and `A[]`, and `A[] true`.
fn certified(seed: u64) -> Option<(Case, Vec<u8>)> {
    let (mut case, mut options) = (generate::case(seed), Setting::PLAIN.options());
    (!has_stopwatches(&case.network)).then_some(())?;
    case.queries.truncate(3);
    case.queries.push(Query::Invariantly(Formula::default()));
    options.overflow = case.overflow;
    let draft = draft(&mut options);
    let outcomes = verify(&case.network, &case.queries, &options).unwrap();
    Some((case, file(&draft, &outcomes)))
}

/// For each query, whether it holds; and whether an evaluation is sure to be invalid.
fn truths(case: &Case) -> Option<(Vec<bool>, bool)> {
    let all = Vec::from_iter(case.queries.iter().flat_map(formulas));
    let limits = Limits::new(case.network.clocks.len());
    let mut graph = Graph::new(&case.network, case.overflow, &all, limits, MAX_NODES).ok()?;
    let truths = case.queries.iter().map(|query| {
        let evidence = graph.evidence(query);
        graph.is_satisfied(query, &evidence)
    });
    Some((truths.collect(), graph.faults() == Faults::Certain))
}

/// Gives which proofs are accepted for any query.
fn judge(
    file: &[u8],
    case: &Case,
    (truths, is_faulty): &(Vec<bool>, bool),
    seed: u64,
) -> Vec<bool> {
    let proofs = check(file, case).unwrap_or_default();
    for proof in &proofs {
        for (index, (found, truth)) in proof.findings.iter().zip(truths).enumerate() {
            let is_right = *found == Ok(*truth) && (proof.is_run || !is_faulty);
            assert!(found.is_err() || is_right, "seed {seed}, query {index}");
        }
    }
    (proofs
        .iter()
        .map(|it| it.findings.iter().any(Result::is_ok)))
    .collect()
}

#[test]
fn a_proof_for_one_network_shows_nothing_false_of_a_like_one() {
    let mut tally = Tally::default();
    for seed in seeds(120) {
        let (Some((case, file)), mut rng) = (certified(seed), Rng::with_seed(seed)) else {
            continue;
        };
        for _ in 0..6 {
            let other = edit::simplified(&case, rng.usize(..60));
            let other = other.filter(|it| it.network.validate().is_ok());
            if let Some((other, truths)) = other.and_then(|it| truths(&it).map(|all| (it, all))) {
                (judge(&file, &other, &truths, seed).iter())
                    .for_each(|it| tally.count(format!("{it}")));
            }
        }
    }
    assert!(
        tally.of("true") > 100 && tally.of("false") > 100,
        "{tally:?}"
    );
}

#[test]
fn damage_is_rejected_unless_the_states_still_cover_every_run() {
    let mut tally = Tally::default();
    for seed in seeds(120) {
        let Some((case, file)) = certified(seed) else {
            continue;
        };
        let (Some(truths), mut rng) = (truths(&case), Rng::with_seed(seed)) else {
            continue;
        };
        assert!(check(&file[..rng.usize(..file.len())], &case).is_err());
        let (lines, reached) = (lines(&file), reached(&case));
        for _ in 0..10 {
            let mut lines = lines.clone();
            let Some(kind) = damage(&mut lines, &mut rng) else {
                continue;
            };
            let accepted = judge(&compressed(&lines), &case, &truths, seed);
            let proofs = lines[1..lines.len() - 1].chunk_by(|_, next| next.is_array());
            for (proof, _) in proofs.zip(&accepted).filter(|it| *it.1) {
                let is_covered = |it| proof[0]["states"].is_null() || covers(proof, it);
                assert!(reached.iter().all(is_covered), "seed {seed}: {kind}");
            }
            tally.count(format!("{kind}: {}", accepted.iter().all(|&it| it)));
        }
    }
    for kind in KINDS {
        assert!(tally.of(&format!("{kind}: false")) > 10, "{tally:?}");
    }
}

fn lines(file: &[u8]) -> Vec<Value> {
    let mut text = String::new();
    MultiGzDecoder::new(file).read_to_string(&mut text).unwrap();
    text.lines().map(|it| it.parse().unwrap()).collect()
}

fn compressed(lines: &[Value]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    lines
        .iter()
        .for_each(|it| writeln!(encoder, "{it}").unwrap());
    encoder.finish().unwrap()
}

const KINDS: [&str; 5] = [
    "a line dropped",
    "a zone dropped",
    "a zone shrunk",
    "a bound changed",
    "a number changed",
];

fn damage(lines: &mut Vec<Value>, rng: &mut Rng) -> Option<&'static str> {
    fn pick<'v>(list: &'v mut Value, rng: &mut Rng) -> Option<&'v mut Value> {
        rng.choice(list.as_array_mut()?)
    }
    fn numbers<'v>(value: &'v mut Value, into: &mut Vec<&'v mut Value>) {
        match value {
            Value::Array(all) => all.iter_mut().for_each(|it| numbers(it, into)),
            Value::Object(all) => all.values_mut().for_each(|it| numbers(it, into)),
            number => into.extend(number.is_number().then_some(number)),
        }
    }
    let (at, kind) = (rng.choice(1..lines.len() - 1)?, rng.usize(..KINDS.len()));
    let line = &mut lines[at];
    match kind {
        0 => line.is_array().then(|| _ = lines.remove(at))?,
        1 => _ = line.get_mut(2)?.as_array_mut()?.pop(),
        2 => {
            let (clock, bound) = (pick(line.get_mut(1)?, rng)?[0].clone(), rng.i64(0..8));
            let cut = [json!([clock, 0, bound]), json!([0, clock, -bound])];
            (pick(line.get_mut(2)?, rng)?.as_array_mut()?).extend(rng.choice(cut));
        }
        3 => {
            line.get(2)?;
            pick(&mut line[1], rng)?[rng.usize(1..3)] = json!(rng.i64(-1..3));
        }
        _ => {
            let mut all = Vec::new();
            numbers(line, &mut all);
            let number = rng.choice(all)?;
            let old = number.as_i64()?;
            *number = json!(rng.choice([old - 1, old + 1, 0, i32::MAX.into(), i64::MIN]));
        }
    }
    Some(KINDS[kind])
}

/// The states of some random runs, before and after each delay.
fn reached(case: &Case) -> Vec<State> {
    let mut states = Vec::new();
    for seed in 0..8 {
        let Ok(mut run) = Simulation::with_overflow(&case.network, seed, case.overflow) else {
            break;
        };
        states.push(run.state().clone());
        while run.steps().len() < 12
            && let Ok(Some((choice, delay))) = run.draw()
        {
            let mut later = run.state().clone();
            later.clocks.iter_mut().for_each(|it| *it += delay);
            if run.step(delay, &choice.moves).is_err() {
                break;
            }
            states.extend([later, run.state().clone()]);
        }
    }
    states
}

type Difference = (usize, usize, i128);
type Kept = Option<Vec<(usize, Vec<u32>)>>;
type StateLine = (Vec<i32>, Vec<(usize, i128, i128)>, Vec<Vec<Difference>>);

/// Whether a valuation in a proof's zones simulates a state's, straight from the manual's definitions.
fn covers(proof: &[Value], state: &State) -> bool {
    let legend = &proof[0]["states"];
    let variables: Vec<(usize, Kept)> =
        serde_json::from_value(legend["variables"].clone()).unwrap();
    let diagonals: Vec<(Difference, Kept)> =
        serde_json::from_value(legend["diagonals"].clone()).unwrap();
    let is_kept = |kept: &Kept| {
        let is_at = |it: &(usize, Vec<u32>)| it.1.contains(&state.locations[it.0].0);
        kept.as_ref().is_none_or(|all| all.iter().any(is_at))
    };
    let clocks = [&[Time::default()], &state.clocks[..]].concat();
    let ticks: i128 = clocks.iter().map(Time::denom).product();
    let value = |clock: usize| (clocks[clock] * ticks).to_integer();
    let finer = |bound: i128| 2 * (bound >> 1) * ticks + (bound & 1);
    let holds = |&(x, y, bound): &Difference| 2 * (value(x) - value(y)) < finer(bound);
    let mut values = Vec::from_iter(state.locations.iter().map(|it| it.0 as i32));
    values.extend(
        variables
            .iter()
            .map(|it| state.variables[it.0] * i32::from(is_kept(&it.1))),
    );
    values.extend(
        diagonals
            .iter()
            .map(|it| i32::from(is_kept(&it.1) && holds(&it.0))),
    );
    proof[1..].iter().any(|line| {
        let (own, bounds, zones): StateLine = serde_json::from_value(line.clone()).unwrap();
        let sides = bounds.iter().flat_map(|&(clock, lower, upper)| {
            let floor = (
                0,
                clock,
                (1 - 2 * value(clock)).max(-2 * lower * ticks).min(1),
            );
            let ceiling = (value(clock) <= upper * ticks).then(|| (clock, 0, 2 * value(clock) + 1));
            ceiling.into_iter().chain([floor])
        });
        let meets = |zone: &Vec<Difference>| {
            let zone = zone.iter().map(|it| (it.0, it.1, finer(it.2)));
            is_satisfiable(clocks.len(), &Vec::from_iter(zone.chain(sides.clone())))
        };
        own == values && zones.iter().any(meets)
    })
}

/// Bellman and Ford's test, with a strict bound counted as a little less.
fn is_satisfiable(clocks: usize, constraints: &[Difference]) -> bool {
    let mut values = vec![0; clocks];
    (0..=clocks).any(|_| {
        let before = values.clone();
        for &(x, y, bound) in constraints {
            values[x] = values[x].min(values[y] + (bound >> 1) * 16 + (bound & 1) - 1);
        }
        values == before
    })
}
