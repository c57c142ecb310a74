//! The signals between the environment and the implementation as a [`Run`], each followed by the
//! steps that the specification takes with it.

use std::collections::BTreeSet;

use tazo_analysis::run::{EdgeView, Observation, ObservationKind, StateView, Timeline};
use tazo_checker::conformance::{ExplainedStep, Explanation, Role};
use tazo_checker::trace::{State, Time};
use tazo_frontend::uml::NodeId;
use tazo_frontend::uml::timed::Translation;

use crate::report::activity::node_id;
use crate::report::run::{Entry, EntryKind, LifelineId, Move, Run};
use crate::report::{automata, path};
use crate::subject::Subject;

pub struct Exchange<'a> {
    pub run: Run,
    specification: &'a Subject,
    environment: LifelineId,
    implementation: LifelineId,
    /// The lifeline of each activity or process of the specification.
    parts: Vec<LifelineId>,
}

/// The clocks and variables of a model, with their values in a state.
pub fn values(subject: &Subject, state: &State) -> Vec<(Entry, String)> {
    let model = match subject {
        Subject::Activities(translation) => return path::values(translation, state),
        Subject::Automata(model) => model,
    };
    let view = StateView::new(model.network(), state);
    let variables =
        (view.variables.iter()).map(|(name, it)| (name, EntryKind::Variable, it.to_string()));
    let clocks = (view.clocks.iter()).map(|(name, it)| (name, EntryKind::Clock, it.to_string()));
    let entry = |(name, kind, value): (&String, _, _)| (Entry::new(name, kind), value);
    variables.chain(clocks).map(entry).collect()
}

impl<'a> Exchange<'a> {
    pub fn new(
        title: &str,
        specification: &'a Subject,
        trace: &Timeline,
        explanation: Option<&Explanation>,
    ) -> Self {
        let mut run = Run::new(title);
        let mut exchange = Self {
            environment: run.lifeline("Environment", None),
            implementation: run.lifeline("Implementation", None),
            parts: Vec::new(),
            run,
            specification,
        };
        let mut shown = 0;
        if let Some(explanation) = explanation {
            exchange.start(explanation);
            let mut before = &explanation.initial;
            for step in &explanation.steps {
                if let Some(index) = step.event {
                    exchange.observe(&trace.steps[index], step.time);
                    shown = index + 1;
                }
                exchange.follow(before, step);
                before = &step.state;
            }
        }
        for seen in &trace.steps[shown..] {
            exchange.observe(seen, seen.time.0.max(exchange.run.now()));
        }
        exchange
    }

    fn start(&mut self, explanation: &Explanation) {
        let state = &explanation.initial;
        self.run.begin_start(explanation.start);
        let starts = match self.specification {
            Subject::Automata(model) => {
                let view = StateView::new(model.network(), state);
                let arrivals = view.locations.iter();
                Vec::from_iter(arrivals.map(|(name, at)| (name.clone(), automata::arrival(at))))
            }
            Subject::Activities(translation) => {
                let activities = translation.diagrams().activities.iter().enumerate();
                let rests = activities
                    .map(|(index, it)| (it.name.clone(), rest(translation, state, index)));
                rests.collect()
            }
        };
        for (drawing, (name, start)) in starts.into_iter().enumerate() {
            let lifeline = self
                .run
                .lifeline(&super::title(&name, Role::Specification), Some(drawing));
            self.run.add_move(lifeline, start);
            self.parts.push(lifeline);
        }
        self.run
            .update_at(explanation.start, values(self.specification, state));
    }

    /// Adds a row for an observation. With a tolerance, it may stand at another time than it was seen.
    fn observe(&mut self, seen: &Observation, time: Time) {
        let (sender, receiver, last) = match seen.kind {
            ObservationKind::Input => (self.environment, self.implementation, "last input"),
            _ => (self.implementation, self.environment, "last output"),
        };
        self.run.begin_step(Some(time), false);
        let mut sent = Move::default();
        if time != seen.time.0 {
            sent.place = format!("seen at {}", seen.time);
        }
        let Some(signal) = &seen.signal else {
            sent.place = "no output".to_owned();
            return self.run.add_move(sender, sent);
        };
        sent.event.clone_from(signal);
        self.run.add_move(sender, sent);
        self.run.add_move(receiver, Move::default());
        let entry = self.run.entry(Entry::new(last, EntryKind::Variable));
        self.run.set(entry, signal);
    }

    /// Adds the rows for a step of the specification.
    fn follow(&mut self, before: &State, step: &ExplainedStep) {
        if step.moves.is_empty() {
            return;
        }
        match self.specification {
            Subject::Automata(model) => {
                self.run.begin_step(Some(step.time), false);
                for (taken, edge) in step.moves.iter().zip(EdgeView::all(model, &step.moves)) {
                    let mut along = automata::along(&edge);
                    if step.event.is_some() {
                        along.event = edge.sync.unwrap_or_default();
                    }
                    self.run.add_move(self.parts[taken.process.index()], along);
                }
            }
            Subject::Activities(translation) => self.follow_tokens(translation, before, step),
        }
        // A step that shows in no node may still set a clock, which then runs on from its time.
        let values = values(self.specification, &step.state);
        self.run.update_at(step.time, values);
    }

    /// Adds a row for each node that a token enters, and for each other activity whose tokens change.
    fn follow_tokens(&mut self, translation: &Translation, before: &State, step: &ExplainedStep) {
        let mut visits = translation.step(&step.moves, &step.state, Time::ZERO);
        let [before, after] = [before, &step.state].map(|it| tokens(translation, it));
        visits.retain(|it| {
            it.edge.is_some() || !it.event.is_empty() || !before.contains(&(it.activity, it.node))
        });
        for (index, visit) in visits.iter().enumerate() {
            let mut along = path::along(translation.diagrams(), visit);
            let is_last = visits[index + 1..]
                .iter()
                .all(|it| it.activity != visit.activity);
            let resting = after
                .iter()
                .filter(|it| it.0 == visit.activity && (is_last || before.contains(it)));
            along.held.splice(..0, resting.map(|it| node_id(it.1)));
            self.run.begin_step(Some(step.time), false);
            self.run.add_move(self.parts[visit.activity], along);
        }
        let changed = before.symmetric_difference(&after).map(|it| it.0);
        for activity in BTreeSet::from_iter(changed) {
            if visits.iter().all(|it| it.activity != activity) {
                self.run.begin_step(Some(step.time), false);
                (self.run).add_move(
                    self.parts[activity],
                    rest(translation, &step.state, activity),
                );
            }
        }
    }
}

fn tokens(translation: &Translation, state: &State) -> BTreeSet<(usize, NodeId)> {
    let tokens = translation.tokens(state).into_iter();
    tokens.map(|it| (it.activity, it.node)).collect()
}

/// The move that leaves the tokens of an activity where a state has them.
fn rest(translation: &Translation, state: &State, activity: usize) -> Move {
    let nodes = tokens(translation, state).into_iter();
    let nodes = Vec::from_iter(nodes.filter(|it| it.0 == activity).map(|it| it.1));
    let drawn = &translation.diagrams().activities[activity];
    Move {
        place: Vec::from_iter(nodes.iter().map(|&it| drawn[it].title())).join(", "),
        held: nodes.into_iter().map(node_id).collect(),
        ..Move::default()
    }
}
