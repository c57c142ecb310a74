//! Simulation: every run replays, and what is listed is just what can be taken.

use tazo_checker::simulation::{Refusal, Simulation};
use tazo_checker::trace::{Ending, Move, Time};
use tazo_frontend::Model;

use crate::{options, parse};

fn listed(simulation: &Simulation<'_>) -> Vec<String> {
    let choices = simulation.choices().unwrap().into_iter().map(|choice| {
        let edges = choice
            .moves
            .iter()
            .map(|it| format!("{}.{}", it.process.0, it.edge.0));
        let windows = choice.delays.iter().map(ToString::to_string);
        edges.chain(windows).collect::<Vec<_>>().join(" ")
    });
    let mut choices: Vec<_> = choices.collect();
    choices.sort();
    choices
}

#[test]
fn random_runs_of_the_examples_replay() {
    for name in [
        "train-gate.xml",
        "fischer.xml",
        "fischer.tck",
        "csma-cd.xta",
        "fddi.xta",
    ] {
        let model =
            Model::load(format!("{}/../models/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let run = |seed| {
            let mut simulation = Simulation::new(model.network(), seed).unwrap();
            for _ in 0..40 {
                let (choice, delay) = simulation.draw().unwrap().expect(name);
                simulation.step(delay, &choice.moves).unwrap();
            }
            simulation.trace(None)
        };
        run(1).replay(model.network()).unwrap();
        assert_eq!(run(1), run(1));
        assert_ne!(run(1), run(2));
    }
}

#[test]
fn priorities_and_broadcasts_cut_the_windows() {
    let model = parse(
        "broadcast chan b; clock x;
         process P() { state a { x < 9 }, c; init a; trans a -> c { guard x >= 1; sync b!; }; }
         process Q() { state a, c; init a; trans a -> c { guard x > 6; sync b?; }; }
         process R() { state a, c; init a; trans a -> c { guard x >= 2 && x < 3; }; }
         system P, Q < R;",
    );
    let mut simulation = Simulation::new(model.network(), 0).unwrap();
    assert_eq!(
        listed(&simulation),
        ["0.0 1.0 (6, 9)", "0.0 [1, 2) [3, 6]", "2.0 [2, 3)"]
    );
    for choice in simulation.choices().unwrap() {
        for delay in (0..20).map(|it| Time::new(it, 2)) {
            let is_listed = choice.delays.iter().any(|it| it.contains(delay));
            assert_eq!(simulation.step(delay, &choice.moves).is_ok(), is_listed);
            simulation.truncate(0);
        }
    }
}

#[test]
fn seeking_goes_on_from_the_exact_state() {
    let model = parse(
        "clock x, y;
         process P() { state a, b, c, d; init a; trans
             a -> b { assign y = 0; }, b -> b { guard y == 1; assign y = 0; },
             b -> c { guard x > 3 && x < 4 && y == 0; }, b -> d { guard x - y < 1 && x > 9; }; }
         system P;",
    );
    let edge = |edge: u32| move |moves: &[Move]| moves[0].edge.0 == edge;
    let mut simulation = Simulation::new(model.network(), 0).unwrap();
    let first = simulation.choices().unwrap().remove(0).moves;
    simulation.step(Time::new(4, 3), &first).unwrap();
    assert!(!simulation.seek(&edge(3), &options(0)).unwrap());
    assert!(simulation.seek(&edge(2), &options(0)).unwrap());
    assert_eq!(
        (simulation.now(), simulation.steps().len()),
        (Time::new(10, 3), 4)
    );
    let trace = simulation.trace(None);
    assert!(matches!(trace.ending, Ending::Deadlock { .. }));
    trace.replay(model.network()).unwrap();

    simulation.truncate(0);
    simulation.step(2.into(), &first).unwrap();
    assert!(!simulation.seek(&edge(2), &options(0)).unwrap());
}

#[test]
fn a_stopwatch_stands_still_and_a_fault_ends_the_run() {
    let model = parse(
        "clock x; int[0, 0] n;
         process P() { state a { x' == 0 }; init a; trans a -> a { assign n++; }; } system P;",
    );
    let mut simulation = Simulation::new(model.network(), 0).unwrap();
    simulation.step(5.into(), &[]).unwrap();
    assert_eq!(simulation.state().clocks, [Time::ZERO]);
    let choice = simulation.choices().unwrap().remove(0);
    assert!(choice.fault.is_some());
    simulation
        .trace(Some(&choice))
        .replay(model.network())
        .unwrap();
    let sought = simulation.seek(&|_| true, &options(0));
    assert!(matches!(sought, Err(Refusal::Undecided(_))));
}
