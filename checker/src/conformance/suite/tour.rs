//! Walks through the graph that meet its goals, as tests.

use std::collections::{BTreeSet, VecDeque};

use hashbrown::{HashMap, HashSet};

use super::goals::GoalId;
use super::graph::{Graph, SituationId, Step};
use crate::conformance::script::Script;
use crate::conformance::{Event, Observation};
use crate::limits::poll;
use crate::symbolic::product::{SignalId, Stop};
use crate::trace::Time;

/// A test takes on no further goal once it has this many steps.
const TEST_STEPS: usize = 60;

/// A suite takes on no further goal, but for the basic ones, once it has this many steps.
const SUITE_STEPS: usize = 1_200;

/// The most outputs that a test listens to after a goal.
const LISTENED: usize = 12;

#[derive(Default)]
pub(super) struct Tours {
    pub scripts: Vec<Script>,
    pub met: HashSet<GoalId>,
    pub exchanged: BTreeSet<SignalId>,
}

/// Goes to the nearest goal that is not met, first among the basic goals and then among all.
pub(super) fn tours(graph: &mut Graph<'_, '_>) -> Result<Tours, Stop> {
    let (mut tours, mut walk, mut total) = (Tours::default(), Vec::<Step>::new(), 0);
    for is_basic in [true, false] {
        while is_basic || total + walk.len() < SUITE_STEPS {
            let is_wanted =
                |it: &GoalId| !tours.met.contains(it) && (!is_basic || graph.goals.is_basic(*it));
            let onward = walk.last().filter(|_| walk.len() < TEST_STEPS);
            let path = match onward.and_then(|last| nearest(graph, last.target, is_wanted)) {
                Some(path) => path,
                None => {
                    let Some(path) = nearest(graph, 0, is_wanted) else {
                        break;
                    };
                    total += walk.len();
                    tours.add(graph, std::mem::take(&mut walk));
                    path
                }
            };
            // An input on the way has no outputs listened to, so it meets no goal.
            let last = path.len() - 1;
            let counted = path
                .iter()
                .enumerate()
                .filter(|it| it.0 == last || !it.1.is_input);
            tours.met.extend(counted.flat_map(|it| &it.1.goals));
            let heard = listen(graph, &path[last])?;
            tours.met.extend(heard.iter().flat_map(|it| &it.goals));
            walk.extend(path.into_iter().chain(heard));
        }
    }
    tours.add(graph, walk);
    Ok(tours)
}

/// The fewest steps that end with one that meets a wanted goal.
fn nearest(
    graph: &Graph<'_, '_>,
    from: SituationId,
    is_wanted: impl Fn(&GoalId) -> bool,
) -> Option<Vec<Step>> {
    let (mut waiting, mut ways) = (
        VecDeque::from([from]),
        HashMap::<_, _>::from([(from, None)]),
    );
    while let Some(situation) = waiting.pop_front() {
        poll();
        for step in graph.steps(situation) {
            if step.goals.iter().any(&is_wanted) {
                let backwards = std::iter::successors(Some((situation, step)), |it| ways[&it.0]);
                let mut path = Vec::from_iter(backwards.map(|it| it.1.clone()));
                path.reverse();
                return Some(path);
            }
            if ways
                .try_insert(step.target, Some((situation, step)))
                .is_ok()
            {
                waiting.push_back(step.target);
            }
        }
    }
    None
}

/// What follows a step without any input, until the specification is silent or repeats itself.
fn listen(graph: &mut Graph<'_, '_>, after: &Step) -> Result<Vec<Step>, Stop> {
    let (mut heard, mut seen, mut last) = (Vec::new(), HashSet::new(), after.clone());
    graph.expand(last.target)?;
    while last.signal.is_some() && heard.len() < LISTENED && seen.insert(graph.states(last.target))
    {
        let Some(next) = graph.steps(last.target).first().filter(|it| !it.is_input) else {
            break;
        };
        last = next.clone();
        heard.push(last.clone());
        graph.expand(last.target)?;
    }
    Ok(heard)
}

impl Tours {
    fn add(&mut self, graph: &Graph<'_, '_>, walk: Vec<Step>) {
        let (models, mut time) = (&graph.models, Time::ZERO);
        let mut script = Script {
            eager_inputs: models.is_eager,
            ..Script::default()
        };
        for step in walk {
            time += models.specification.time_of(step.delay);
            let observation = match step.signal.map(|it| models.signals.name(it).to_owned()) {
                Some(name) if step.is_input => Observation::Input(name),
                Some(name) => Observation::Output(name),
                None => Observation::Quiet,
            };
            self.exchanged.extend(step.signal);
            script
                .events
                .pop_if(|it| it.observation == Observation::Quiet);
            script.events.push(Event { time, observation });
        }
        self.scripts
            .extend((!script.events.is_empty()).then_some(script));
    }
}
