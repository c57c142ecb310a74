//! Follows a run of a slice through the whole use case, with every object and every guard.
//!
//! Along one path the objects are independent, so a set of possible states for each is enough.

use std::collections::VecDeque;
use std::rc::Rc;

use hashbrown::HashSet;
use tazo_checker::trace::Trace;

use crate::uml::crud::automata::{EdgeMeaning, Link, Slice};
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::states::States;
use crate::uml::crud::model::use_case::{ArrowId, PlaceId, Role};

/// One step of a run of a use case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TraceEntry {
    Arrow(ArrowId),
    /// A CRUD action takes its object from one state to another, or leaves it.
    Access {
        place: PlaceId,
        before: usize,
        after: usize,
    },
}

/// A run, and the state of each object after it.
#[derive(Clone, Debug)]
pub(super) struct UseCaseTrace {
    pub steps: Vec<TraceEntry>,
    pub states: Vec<usize>,
}

struct Replay<'r> {
    slice: &'r Slice<'r>,
    possible: Vec<States>,
    /// An arrow, or an action with the states that its object may have had.
    steps: Vec<Result<ArrowId, (PlaceId, States)>>,
    /// The objects of the guards that were false.
    refuting: Vec<ObjectId>,
}

/// The run, or else the untracked objects that stand in its way. With `detours`, it may leave the
/// shortest way through a link for one that their guards allow.
pub(super) fn replay(
    slice: &Slice,
    meanings: &[Vec<EdgeMeaning>],
    trace: &Trace,
    detours: bool,
) -> Result<UseCaseTrace, Vec<ObjectId>> {
    let objects = slice.use_case.objects.iter();
    let mut replay = Replay {
        slice,
        possible: objects.map(|object| States::only(object.first)).collect(),
        steps: Vec::new(),
        refuting: Vec::new(),
    };
    let mut called = None;
    // A sender's move comes before its receiver's.
    for it in trace.steps.iter().flat_map(|step| &step.moves) {
        match meanings[it.process.index()][it.edge.index()] {
            EdgeMeaning::None => {}
            EdgeMeaning::Link(place, link) => replay.follow(&slice.links[place][link], detours),
            EdgeMeaning::Call(place) => called = Some(place),
            EdgeMeaning::Change(state) => {
                let place = called.take().expect("an object changes when it is called");
                let object = replay.act(place).expect("only an action calls");
                replay.possible[object] = States::only(state);
            }
        }
        if detours && !replay.refuting.is_empty() {
            break;
        }
    }
    match replay.refuting.is_empty() {
        true => Ok(replay.into_run()),
        false => Err(replay.refuting),
    }
}

/// Whether a token passes a place on its own, and touches no tracked object there.
fn is_free(slice: &Slice, place: PlaceId) -> bool {
    let role = slice.use_case.places[place].role;
    slice.skipped[place] && matches!(role, Role::Pass | Role::Access(..))
}

impl Replay<'_> {
    fn follow(&mut self, link: &Link, detours: bool) {
        let (slice, arrows) = (self.slice, &self.slice.use_case.arrows);
        let path = slice.path(link);
        for stretch in path.split_inclusive(|&arrow| !is_free(slice, arrows[arrow].target)) {
            let (possible, steps) = (detours.then(|| self.possible.clone()), self.steps.len());
            let known = self.refuting.len();
            stretch.iter().for_each(|&arrow| self.take(arrow));
            if let Some(possible) = possible.filter(|_| self.refuting.len() > known) {
                self.possible = possible;
                self.steps.truncate(steps);
                self.refuting.truncate(known);
                match self.detour(stretch) {
                    Ok(way) => way.into_iter().for_each(|arrow| self.take(arrow)),
                    Err(arrow) => self.blame(arrow),
                }
            }
        }
    }

    fn take(&mut self, id: ArrowId) {
        let arrow = &self.slice.use_case.arrows[id];
        if (arrow.guard.as_ref()).is_some_and(|guard| !guard.assume(&mut self.possible)) {
            self.blame(id);
        }
        self.steps.push(Ok(id));
        if self.slice.roles[arrow.target] == Role::Pass {
            self.act(arrow.target);
        }
    }

    fn blame(&mut self, arrow: ArrowId) {
        let guard = self.slice.use_case.arrows[arrow].guard.iter();
        self.refuting.extend(guard.flat_map(|it| it.objects()));
    }

    /// Does a place's action, if it has one, and gives its object.
    fn act(&mut self, place: PlaceId) -> Option<ObjectId> {
        let use_case = self.slice.use_case;
        let Role::Access(object, event) = use_case.places[place].role else {
            return None;
        };
        let before = self.possible[object];
        self.steps.push(Err((place, before)));
        self.possible[object] = use_case.objects[object].lifecycle.after(before, event);
        Some(object)
    }

    /// Another way from the first arrow of a stretch to its end, trying each place once. Failing
    /// that, the last of its arrows whose guard was in the way.
    fn detour(&self, stretch: &[ArrowId]) -> Result<Vec<ArrowId>, ArrowId> {
        let use_case = self.slice.use_case;
        let last = &use_case.arrows[stretch[stretch.len() - 1]];
        let (mut seen, mut refused) = (HashSet::new(), HashSet::new());
        // Each arrow that was taken, with the place in this list of the one before it.
        let mut taken: Vec<(ArrowId, Option<usize>)> = Vec::new();
        let mut queue = VecDeque::from([(stretch[0], None, Rc::new(self.possible.clone()))]);
        while let Some((id, before, mut possible)) = queue.pop_front() {
            let arrow = &use_case.arrows[id];
            if (arrow.guard.as_ref())
                .is_some_and(|it| !it.assume(Rc::<Vec<_>>::make_mut(&mut possible)))
            {
                refused.insert(id);
                continue;
            }
            taken.push((id, before));
            if (arrow.target, arrow.port) == (last.target, last.port) {
                let chain = std::iter::successors(Some(taken.len() - 1), |&at| taken[at].1);
                let mut way: Vec<_> = chain.map(|at| taken[at].0).collect();
                way.reverse();
                return Ok(way);
            }
            if is_free(self.slice, arrow.target) && seen.insert(arrow.target) {
                let place = &use_case.places[arrow.target];
                if let Role::Access(object, event) = place.role {
                    let states = &mut Rc::make_mut(&mut possible)[object];
                    *states = use_case.objects[object].lifecycle.after(*states, event);
                }
                let onward = place.outgoing.iter();
                queue.extend(onward.map(|&next| (next, Some(taken.len() - 1), possible.clone())));
            }
        }
        let blocker = stretch.iter().rfind(|&arrow| refused.contains(arrow));
        Err(*blocker.expect("only a guard can bar the way"))
    }

    /// Settles each object's states from the end backwards, avoiding violations where it can.
    fn into_run(self) -> UseCaseTrace {
        let use_case = self.slice.use_case;
        let last = |set: &States| set.iter().next_back().expect("an object has a state");
        let states: Vec<_> = self.possible.iter().map(last).collect();
        let mut current = states.clone();
        let settle = |step: Result<ArrowId, (PlaceId, States)>| {
            let (place, possible) = match step {
                Ok(arrow) => return TraceEntry::Arrow(arrow),
                Err(action) => action,
            };
            let Role::Access(object, event) = use_case.places[place].role else {
                unreachable!("only an action is noted as one");
            };
            let (lifecycle, after) = (&use_case.objects[object].lifecycle, current[object]);
            let leads = |&it: &usize| lifecycle.targets[it][event].contains(after);
            let before = lifecycle.members(possible).find(leads).unwrap_or(after);
            current[object] = before;
            TraceEntry::Access {
                place,
                before,
                after,
            }
        };
        let mut steps: Vec<_> = self.steps.into_iter().rev().map(settle).collect();
        steps.reverse();
        UseCaseTrace { steps, states }
    }
}
