//! Both checks against brute force, on seeded random automata and their mutants.

use fastrand::Rng;
use tazo_checker::conformance::{self, Breach, Observation, Outcome, Program, Testing, Verdict};
use tazo_checker::trace::Time;

use crate::explanation::assert_explained;
use crate::grid::{Automaton, Grid, SIGNALS, START, State, shortest_failure};
use crate::{options, party, trace};

/// The seeds, which `TAZO_CONFORM_SEEDS=FIRST..END` replaces.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let given = std::env::var("TAZO_CONFORM_SEEDS").ok();
    let range = given.as_deref().and_then(|it| it.split_once(".."));
    range.map_or(0..count, |(first, end)| {
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// Asserts that the implementation has the trace, and the specification all of it but the end.
fn confirm(specification: &Automaton, implementation: &Automaton, outcome: &Outcome, seed: u64) {
    let denominators = outcome.trace.iter().map(|it| *it.time.denom());
    let grain = denominators.fold(1, |all, it| all * Time::new(all, it).denom());
    let grids = [specification, implementation].map(|it| Grid(it, grain as u32));
    let (mut states, mut now) = (grids.map(|it| it.closed([START])), Time::ZERO);
    for event in &outcome.trace {
        assert!(!states[0].is_empty(), "seed {seed}: {}", trace(outcome));
        let signal = match &event.observation {
            Observation::Input(name) | Observation::Output(name) => {
                SIGNALS.iter().position(|it| it == name)
            }
            Observation::Quiet => None,
        };
        let ticks = ((event.time - now) * grain).to_integer();
        for step in (0..ticks).map(|_| None).chain(signal.map(Some)) {
            assert!(
                step != Some(0) || grids[0].accepts_input(&states[0]),
                "seed {seed}"
            );
            states = [0, 1].map(|it| grids[it].after(&states[it], step));
        }
        now = event.time;
    }
    assert!(
        states[0].is_empty() && !states[1].is_empty(),
        "seed {seed}: {}",
        trace(outcome)
    );
}

#[test]
fn the_exhaustive_check_agrees_with_brute_force() {
    let (mut passes, mut failures, mut undecided) = (0, 0, 0);
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed);
        let specification = Automaton::random(&mut random);
        let implementation = specification.mutated(&mut random);
        let (allowed, judged) = (specification.model(), implementation.model());
        let mut options = options(0);
        // A few specifications cannot be determinised, and take long to give up on.
        options.time_limit = Some(std::time::Duration::from_secs(1));
        let outcome =
            conformance::check(&party(&allowed), None, &party(&judged), &options).unwrap();
        let shortest = shortest_failure(Grid(&specification, 2), Grid(&implementation, 2));
        match outcome.verdict {
            Verdict::Fail(_) => {
                confirm(&specification, &implementation, &outcome, seed);
                assert_explained(&allowed, &outcome);
                assert!(
                    shortest.is_none_or(|it| outcome.trace.len() <= it + 1),
                    "seed {seed}"
                );
                failures += 1;
            }
            Verdict::Pass => {
                assert_eq!(shortest, None, "seed {seed}");
                passes += 1;
            }
            Verdict::Inconclusive(_) => undecided += 1,
            Verdict::Error(..) => panic!("seed {seed}: {outcome:?}"),
        }
    }
    println!("{passes} pass, {failures} fail, {undecided} are inconclusive");
    assert!(passes > undecided && failures > undecided);
}

/// Runs an automaton at random, on the tester's own grid.
struct Walker<'a> {
    grid: Grid<'a>,
    state: State,
    random: Rng,
}

impl Walker<'_> {
    /// Takes an internal step or sends, if it can.
    fn act(&mut self) -> Option<Option<usize>> {
        let (grid, state) = (self.grid, self.state);
        let each = |signal| {
            grid.successors(state, signal)
                .into_iter()
                .map(move |it| (it, signal))
        };
        let actions: Vec<_> = [None, Some(1), Some(2)]
            .into_iter()
            .flat_map(each)
            .collect();
        let signal;
        (self.state, signal) = self.random.choice(actions)?;
        Some(signal)
    }
}

fn gives_up() -> Breach {
    Breach::Stopped(tazo_checker::Undecided::Interrupted)
}

impl Program for Walker<'_> {
    fn start(&mut self) -> Result<(), Breach> {
        self.state = START;
        Ok(())
    }

    fn input(&mut self, _: &str, now: Time) -> Result<Time, Breach> {
        let results = self.grid.successors(self.state, Some(0));
        self.state = self.random.choice(results).unwrap_or(self.state);
        Ok(now)
    }

    fn wait(&mut self, mut now: Time, until: Time) -> Result<Option<(String, Time)>, Breach> {
        if self.grid.1 as i128 % until.denom() != 0 {
            return Err(gives_up());
        }
        loop {
            let later = self.grid.ticked(self.state);
            match later.filter(|_| self.random.u8(..16) > 0) {
                None => match self.act() {
                    Some(Some(signal)) => return Ok(Some((SIGNALS[signal].to_owned(), now))),
                    None if later.is_none() => return Err(gives_up()),
                    _ => {}
                },
                Some(_) if now == until => return Ok(None),
                Some(later) => (self.state, now) = (later, now + Time::new(1, self.grid.1.into())),
            }
        }
    }

    fn finish(&mut self) -> Result<(), Breach> {
        Ok(())
    }
}

#[test]
fn the_tester_fails_no_run_of_the_specification_and_only_true_faults_of_a_mutant() {
    let mut testing = Testing::default();
    (testing.tests, testing.steps) = (3, 12);
    let (mut passes, mut failures) = (0, 0);
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed);
        let specification = Automaton::random(&mut random);
        let (mutant, model) = (specification.mutated(&mut random), specification.model());
        let mut test = |automaton| {
            let (grid, state, random) = (Grid(automaton, 8), START, random.fork());
            let program = &mut Walker {
                grid,
                state,
                random,
            };
            conformance::test(&party(&model), None, program, &testing, &options(seed)).unwrap()
        };
        let own = test(&specification);
        assert!(
            !matches!(own.verdict, Verdict::Fail(_)),
            "seed {seed}: {}",
            trace(&own)
        );
        passes += u32::from(own.verdict == Verdict::Pass);
        let other = test(&mutant);
        if matches!(other.verdict, Verdict::Fail(_)) {
            confirm(&specification, &mutant, &other, seed);
            assert_explained(&model, &other);
            failures += 1;
        }
    }
    println!("{passes} specifications pass, {failures} mutants fail");
    assert!(passes > 40 && failures > 3);
}
