//! A path through activities as a [`Run`], with a lifeline for each activity that takes part.

use std::collections::HashMap;

use tazo_checker::simulation::Simulation;
use tazo_checker::trace::{State, Time};
use tazo_frontend::uml::timed::Translation;
use tazo_frontend::uml::{Diagrams, NodeKind, Visit};

use super::activity::{edge_id, node_id};
use super::run::{Entry, EntryKind, Move, Run};

/// Writes the paths through some diagrams. The scene starts with the drawings of their activities.
pub struct Paths<'a> {
    pub diagrams: &'a Diagrams,
    /// The clocks and variables of timed activities, with their first values.
    start: Vec<(Entry, String)>,
}

impl<'a> Paths<'a> {
    /// Use cases have no translation.
    pub fn new(diagrams: &'a Diagrams, translation: Option<&Translation>) -> Self {
        let start = translation.and_then(|it| {
            let simulation = Simulation::new(it.model().network(), 0).ok()?;
            Some(values(it, simulation.state()))
        });
        let start = start.unwrap_or_default();
        Self { diagrams, start }
    }

    /// A visit tells only the values that it touches, so the others are carried along.
    pub fn run(&self, title: &str, visits: &[Visit]) -> Run {
        let (mut run, mut objects, mut has_ended) = (Run::new(title), Vec::new(), false);
        let declared: HashMap<_, _> = self.start.iter().map(|it| (&*it.0.name, &it.0)).collect();
        for (index, visit) in visits.iter().enumerate() {
            let (activity, time) = (
                &self.diagrams.activities[visit.activity],
                visit.time.unwrap_or_default(),
            );
            let lifeline = run.lifeline(&activity.name, Some(visit.activity));
            run.begin_step(visit.time, false);
            run.add_move(lifeline, along(self.diagrams, visit));
            if index == 0 {
                run.update_at(time, self.start.clone());
            }
            // A use case has its own objects, whichever use cases have come before it.
            let kind = &activity[visit.node].kind;
            if has_ended && *kind == NodeKind::Initial {
                run.update_at(time, objects.drain(..).map(|it| (it, String::new())));
            }
            has_ended = *kind == NodeKind::Final;
            for (name, value) in &visit.values {
                let own = declared.get(&*format!("{}.{name}", activity.name));
                let entry = own.or(declared.get(&**name)).map(|&it| it.clone());
                let entry = entry.unwrap_or_else(|| {
                    objects.push(Entry::new(name, EntryKind::Variable));
                    Entry::new(name, EntryKind::Variable)
                });
                run.update_at(time, [(entry, value.clone())]);
            }
        }
        run
    }
}

/// The clocks and variables of timed activities, with their values in a state.
pub fn values(translation: &Translation, state: &State) -> Vec<(Entry, String)> {
    // The clocks are those whose values change as time passes.
    let mut later = state.clone();
    (later.clocks.iter_mut()).for_each(|it| *it += Time::ONE);
    let both = translation
        .values(state)
        .into_iter()
        .zip(translation.values(&later));
    let entry = |((name, value), (_, later)): ((String, String), (String, String))| {
        let kind = if value == later {
            EntryKind::Variable
        } else {
            EntryKind::Clock
        };
        (Entry::new(&name, kind), value)
    };
    both.map(entry).collect()
}

/// The move of a token into a node.
pub fn along(diagrams: &Diagrams, visit: &Visit) -> Move {
    Move {
        place: diagrams.activities[visit.activity][visit.node]
            .title()
            .to_owned(),
        event: visit.event.clone(),
        taken: visit.edge.map(edge_id).into_iter().collect(),
        held: vec![node_id(visit.node)],
    }
}
