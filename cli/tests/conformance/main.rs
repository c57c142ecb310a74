//! Conformance and simulation through the library, on automata that are read from text.

mod exhaustive;
mod explanation;
mod grid;
mod online;
mod random;
mod simulation;

use std::time::Duration;

use tazo_checker::Options;
use tazo_checker::conformance::{self, Direction, Observation, Outcome, Party, Port};
use tazo_checker::network::ChannelId;
use tazo_frontend::{Format, Loader, Model};

/// One process with the clocks `x` and `y`. Channels that start with `i` are inputs, and those that
/// start with `o` outputs. `iu` and `ou` are urgent.
fn process(states: &str, transitions: &str) -> Model {
    let initial = states.split([' ', ',', ';']).next().unwrap();
    let transitions = match transitions {
        "" => String::new(),
        _ => format!("trans {transitions};"),
    };
    parse(&format!(
        "chan i0, i1, o0, o1; urgent chan iu, ou; int[0, 3] n;
         process P() {{ clock x, y; state {states}; init {initial}; {transitions} }} system P;"
    ))
}

fn parse(text: &str) -> Model {
    let model = Loader::new().parse("test.xta", Format::UppaalXta, text);
    model.unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn party(model: &Model) -> Party<'_> {
    let network = model.network();
    let ports = network.channels.iter().zip(0..).filter_map(|(it, index)| {
        let direction = match it.name.as_bytes()[0] {
            b'i' => Direction::Input,
            b'o' => Direction::Output,
            _ => return None,
        };
        Some(Port {
            channel: ChannelId(index),
            signal: it.name.clone(),
            direction,
        })
    });
    Party {
        network,
        scale: 1,
        ports: ports.collect(),
    }
}

/// The limit only keeps a defect from hanging the tests.
fn options(seed: u64) -> Options {
    let mut options = Options::default();
    (options.seed, options.time_limit) = (seed, Some(Duration::from_secs(120)));
    options
}

fn check(specification: &Model, environment: Option<&Model>, implementation: &Model) -> Outcome {
    let (allowed, environment) = (party(specification), environment.map(party));
    conformance::check(
        &allowed,
        environment.as_ref(),
        &party(implementation),
        &options(0),
    )
    .unwrap()
}

/// Such as `i0@0 o1@5/2 quiet@4`.
fn trace(outcome: &Outcome) -> String {
    let events = outcome.trace.iter().map(|event| match &event.observation {
        Observation::Input(name) | Observation::Output(name) => format!("{name}@{}", event.time),
        Observation::Quiet => format!("quiet@{}", event.time),
    });
    events.collect::<Vec<_>>().join(" ")
}
