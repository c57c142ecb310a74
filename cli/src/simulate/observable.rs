//! What an observer sees of a run: its signals, its delays, and when it falls quiescent.

use tazo_analysis::run::{EdgeView, ObservationKind, RunView, Timeline};
use tazo_analysis::{Error, Result};
use tazo_checker::network::array_of;
use tazo_checker::simulation::{Choice, Simulation};
use tazo_checker::trace::{Move, State, Step};
use tazo_frontend::uml::timed::{Message, Translation};

use crate::subject::{Subject, same};

/// A signal in an action.
struct SignalEvent {
    kind: ObservationKind,
    signal: String,
    parties: String,
    is_observable: bool,
}

/// An array's name means each of its channels, and a signal's name each of its messages.
fn means(name: &str, signal: &str) -> bool {
    same(name, signal) || same(name, Message::parse(signal).signal()) || array_of(signal) == name
}

/// Refuses a name that no signal or channel has.
pub fn check_names(subject: &Subject, names: &[String]) -> Result<()> {
    let network = subject.model().network();
    let known: Vec<_> = match subject {
        Subject::Activities(it) => it.signals().iter().map(|it| &it.name).collect(),
        // TChecker's events are no channels.
        Subject::Automata(_) if network.channels.is_empty() => return Ok(()),
        Subject::Automata(_) => network.channels.iter().map(|it| &it.name).collect(),
    };
    match (names.iter()).find(|name| !known.iter().any(|it| means(name, it))) {
        Some(name) => Err(Error::Usage(format!(
            "no signal or channel is named {name}"
        ))),
        None => Ok(()),
    }
}

/// The named signals in some steps. With no names, every observable signal or channel is shown.
pub fn timeline(subject: &Subject, steps: &[Step], seed: u64, names: &[String]) -> Timeline {
    let mut timeline = Timeline::default();
    let is_shown = |it: &SignalEvent| match names {
        [] => it.is_observable,
        _ => names.iter().any(|name| means(name, &it.signal)),
    };
    let mut replay = Simulation::new(subject.model().network(), seed).expect("the run has started");
    for step in steps.iter().map(Some).chain([None]) {
        let choices = replay.choices();
        let is_input = |it: &Choice| {
            signal_event(subject, it, replay.state())
                .is_some_and(|it| it.kind == ObservationKind::Input)
        };
        let is_news = timeline
            .steps
            .last()
            .is_none_or(|it| it.kind != ObservationKind::Quiescent);
        if is_news && choices.as_ref().is_ok_and(|all| all.iter().all(is_input)) {
            timeline.push(
                subject.shown(replay.now()),
                ObservationKind::Quiescent,
                None,
                String::new(),
            );
        }
        let Some(step) = step else {
            break;
        };
        replay
            .step(step.delay, &step.moves)
            .expect("the run took this step");
        let taken = choices.iter().flatten().find(|it| it.moves == step.moves);
        if let Some(seen) = taken
            .and_then(|it| signal_event(subject, it, &step.state))
            .filter(is_shown)
        {
            let now = subject.shown(replay.now());
            timeline.push(now, seen.kind, Some(&seen.signal), seen.parties);
        }
    }
    let end = subject.shown(replay.now());
    if end > timeline.end() {
        timeline.push(end, ObservationKind::Quiet, None, String::new());
    }
    timeline
}

/// The values of a signal are right only if the `state` is that after the action.
fn signal_event(subject: &Subject, choice: &Choice, state: &State) -> Option<SignalEvent> {
    let model = match subject {
        Subject::Activities(translation) => return exchange(translation, &choice.moves, state),
        Subject::Automata(model) => model,
    };
    let edges = EdgeView::all(model, &choice.moves);
    let names: Vec<_> = edges.iter().map(|edge| edge.process.as_str()).collect();
    let (signal, parties) = match choice.channel {
        Some(channel) => {
            let name = model.network().channels[channel.index()].name.clone();
            (name, parties(names.first().copied(), &names[1..]))
        }
        None if edges.len() > 1 => (edges[0].sync.clone()?, names.join(", ")),
        None => return None,
    };
    Some(SignalEvent {
        kind: ObservationKind::Signal,
        signal,
        parties,
        is_observable: true,
    })
}

/// A signal that goes through a queue is seen when it is sent.
fn exchange(translation: &Translation, moves: &[Move], state: &State) -> Option<SignalEvent> {
    let (mut signal, mut sender, mut receivers) = (None, None, Vec::new());
    for it in moves {
        let Some(exchange) = translation.exchange(it.process, it.edge) else {
            continue;
        };
        let process = &translation.model().network().processes[it.process.index()];
        let at = translation.node(it.process, process.edges[it.edge.index()].source);
        let activities = &translation.diagrams().activities;
        let name = at.map_or(&process.name, |(activity, _)| &activities[activity].name);
        signal = Some((
            &translation.signals()[exchange.signal],
            translation.message(it, state)?,
        ));
        match exchange.sends {
            true => sender = Some(name.as_str()),
            false => receivers.push(name.as_str()),
        }
    }
    let signal = signal.filter(|it| it.0.open || sender.is_some());
    signal.map(|(signal, message)| SignalEvent {
        kind: match sender {
            None => ObservationKind::Input,
            Some(_) if signal.open => ObservationKind::Output,
            Some(_) => ObservationKind::Signal,
        },
        signal: message.to_string(),
        parties: parties(sender, &receivers),
        is_observable: signal.observable,
    })
}

/// `from A to B, C`, or either half.
fn parties(sender: Option<&str>, receivers: &[&str]) -> String {
    let from = sender.map(|name| format!("from {name}"));
    let to = (!receivers.is_empty()).then(|| format!("to {}", receivers.join(", ")));
    from.into_iter().chain(to).collect::<Vec<_>>().join(" ")
}
