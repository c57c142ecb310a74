//! Decides the goals of one use case, tracking as few objects as it can.
//!
//! A goal starts with its own objects. A slice has every run of the use case, so what it cannot
//! reach is unreachable; and a run of it that replays with all guards is real. A run that does not
//! replay names the objects to track next.

use std::collections::BTreeMap;

use tazo_checker::TraceKind;
use tazo_checker::trace::Trace;

use super::replay::{UseCaseTrace, replay};
use super::searches::{Reply, Searches};
use crate::ids::with_ids;
use crate::uml::Diagrams;
use crate::uml::crud::automata::{EdgeMeaning, Goal, Inert, Liveness, Objective, Slice, translate};
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::use_case::{Role, UseCase};

/// Rather than track more objects than this at one time, a run takes detours around their guards.
const WIDEST: usize = 6;

/// Among more parallel tokens than this, a run need not be the shortest.
const MOST_TOKENS: usize = 10;

const ENDLESS_BRANCH: &str =
    "a token may wait at a decision while a parallel branch loops for ever";
const CROWDED: &str = "several tokens can be on one stretch of it at once";

/// A run to a goal, if there is one; or why that is not known.
pub(super) type Answer = Result<Option<UseCaseTrace>, String>;

pub(super) struct Refinement<'s> {
    use_case: &'s UseCase,
    diagrams: &'s Diagrams,
    pub liveness: Liveness,
    inert: Inert,
    /// The open goals, by the objects to track for them.
    open: BTreeMap<Vec<ObjectId>, Vec<Goal>>,
    pub answers: BTreeMap<Goal, Answer>,
}

/// What a slice says of a goal.
enum Conclusion {
    Settled(Answer),
    /// Track these objects.
    Refine(Vec<ObjectId>),
}

impl<'s> Refinement<'s> {
    /// Answers for the defects, and for all that tells which nodes are reached.
    pub fn run(use_case: &'s UseCase, diagrams: &'s Diagrams, searches: &Searches) -> Self {
        let liveness = Liveness::new(use_case);
        let mut refinement = Self {
            use_case,
            diagrams,
            inert: Inert::new(use_case, &liveness),
            liveness,
            open: BTreeMap::new(),
            answers: BTreeMap::new(),
        };
        let mut goals = Goal::defects(use_case);
        goals
            .retain(|it| !matches!(*it, Goal::Violation(place) if refinement.inert.allowed[place]));
        let is_block = |goal: &&Goal| matches!(goal, Goal::Blocked(_));
        // Whether one token is freed may depend on whether another is blocked.
        let blocks = (goals.iter().filter(is_block)).filter(|_| use_case.is_concurrent());
        let blocking = Vec::from_iter(blocks.flat_map(|goal| goal.objects(use_case)));
        let arrows = with_ids(&use_case.arrows);
        goals.extend(arrows.filter_map(|(id, it)| it.guard.as_ref().and(Some(Goal::Open(id)))));
        for (index, place) in with_ids(&use_case.places) {
            goals.extend((0..place.endings.len()).map(|ending| Goal::Ending(index, ending)));
            if matches!(place.role, Role::Join { .. })
                || !place.post.is_empty() && place.endings.is_empty()
            {
                goals.push(Goal::Reached(index));
            }
        }
        for goal in goals {
            let others = if is_block(&&goal) { &blocking[..] } else { &[] };
            let tracked = union(&goal.objects(use_case), others);
            refinement.open.entry(tracked).or_default().push(goal);
        }
        while !refinement.open.is_empty() {
            let mut refined = Vec::new();
            for (tracked, goals) in std::mem::take(&mut refinement.open) {
                for goals in refinement.batches(goals) {
                    refinement.explore(tracked.clone(), goals, searches, &mut refined);
                }
            }
            refinement.reopen(refined);
        }
        // The network finds a blocked token only once those that might free it have come to rest.
        if refinement.liveness.may_loop_for_ever(use_case) {
            for (goal, answer) in &mut refinement.answers {
                if let (&Goal::Blocked(place), Ok(None)) = (goal, &answer)
                    && !refinement.liveness.is_alone(place)
                {
                    *answer = Err(ENDLESS_BRANCH.to_owned());
                }
            }
        }
        refinement
    }

    /// The goals to ask for together. An inert action is asked about alone, or else the search
    /// would try every order of them.
    fn batches(&self, goals: Vec<Goal>) -> Vec<Vec<Goal>> {
        let is_inert =
            |it: &Goal| matches!(*it, Goal::Violation(place) if self.inert.places[place]);
        let (inert, others): (Vec<_>, Vec<_>) = goals.into_iter().partition(is_inert);
        let alone = inert.into_iter().map(|goal| vec![goal]);
        alone
            .chain((!others.is_empty()).then_some(others))
            .collect()
    }

    fn explore(
        &mut self,
        tracked: Vec<ObjectId>,
        goals: Vec<Goal>,
        searches: &Searches,
        refined: &mut Vec<(Vec<ObjectId>, Goal)>,
    ) {
        let slice = Slice::new(self.use_case, tracked, &goals, &self.inert);
        let mut asked = goals.clone();
        asked.extend(self.use_case.is_concurrent().then_some(Goal::Crowded));
        let (mut replies, meanings) = self.ask(&slice, &asked, searches);
        // A crowded slice leaves runs out, so what it does not reach may yet be reachable.
        let crowd = replies.split_off(goals.len()).pop().unwrap_or(Ok(None));
        let crowd = crowd.map(|it| it.map(|trace| self.follow(&slice, &meanings, &trace)));
        for (goal, reply) in goals.into_iter().zip(replies) {
            let conclusion = match (reply, &crowd) {
                (Ok(Some(trace)), _) => self.follow(&slice, &meanings, &trace),
                (Err(why), _) => Conclusion::Settled(Err(why)),
                (Ok(None), Ok(None)) => Conclusion::Settled(Ok(None)),
                (Ok(None), Ok(Some(Conclusion::Refine(objects)))) => {
                    Conclusion::Refine(objects.clone())
                }
                (Ok(None), Ok(Some(Conclusion::Settled(_)))) => {
                    Conclusion::Settled(Err(CROWDED.to_owned()))
                }
                (Ok(None), Err(why)) => Conclusion::Settled(Err(why.clone())),
            };
            match conclusion {
                Conclusion::Settled(answer) => _ = self.answers.insert(goal, answer),
                Conclusion::Refine(objects) => refined.push((objects, goal)),
            }
        }
    }

    /// Asks for each goal in a slice. With parallel tokens, a reduced model decides, and the full
    /// one only shortens the traces that are shown.
    fn ask(
        &self,
        slice: &Slice,
        goals: &[Goal],
        searches: &Searches,
    ) -> (Vec<Reply>, Vec<Vec<EdgeMeaning>>) {
        let ask = |goals: &[Goal], objective, kind| {
            let (document, meanings) =
                translate(slice, goals, objective, &self.liveness, self.diagrams);
            (searches.ask(&document, kind), meanings)
        };
        let tokens = slice.most_tokens();
        if tokens == 1 {
            return ask(goals, Objective::Length, TraceKind::Fastest);
        }
        let (mut replies, meanings) = ask(goals, Objective::Size, TraceKind::Shortest);
        let is_shown =
            |it: Goal| it.kind(self.use_case).is_some() || it.post(self.use_case).is_some();
        let found = (goals.iter().copied().zip(&mut replies))
            .filter(|(goal, reply)| is_shown(*goal) && matches!(reply, Ok(Some(_))));
        let (goals, found): (Vec<_>, Vec<_>) = found.unzip();
        if tokens <= MOST_TOKENS && !goals.is_empty() {
            let (shortest, _) = ask(&goals, Objective::Length, TraceKind::Fastest);
            for (reply, shortest) in found.into_iter().zip(shortest) {
                if matches!(shortest, Ok(Some(_))) {
                    *reply = shortest;
                }
            }
        }
        (replies, meanings)
    }

    fn follow(&self, slice: &Slice, meanings: &[Vec<EdgeMeaning>], trace: &Trace) -> Conclusion {
        let attempt = |detours| {
            replay(slice, meanings, trace, detours).map_err(|it| union(&slice.tracked, &it))
        };
        let result = attempt(false).or_else(|objects| match self.is_narrow(&objects) {
            true => Err(objects),
            false => attempt(true),
        });
        match result {
            Ok(run) => Conclusion::Settled(Ok(Some(run))),
            Err(objects) if objects.len() > slice.tracked.len() => Conclusion::Refine(objects),
            Err(_) => {
                Conclusion::Settled(Err("a run does not replay, a defect in tazo".to_owned()))
            }
        }
    }

    fn is_narrow(&self, objects: &[ObjectId]) -> bool {
        objects.len() <= WIDEST || self.liveness.width(self.use_case, objects) <= WIDEST
    }

    /// Goals that need much the same objects share a slice.
    fn reopen(&mut self, mut refined: Vec<(Vec<ObjectId>, Goal)>) {
        refined.sort();
        let mut groups: Vec<(Vec<ObjectId>, Vec<Goal>)> = Vec::new();
        for (objects, goal) in refined {
            if let Some((shared, goals)) = groups.last_mut()
                && let both = union(shared, &objects)
                && (both == *shared || both == objects || both.len() <= WIDEST / 2)
            {
                *shared = both;
                goals.push(goal);
            } else {
                groups.push((objects, vec![goal]));
            }
        }
        for (objects, goals) in groups {
            self.open.entry(objects).or_default().extend(goals);
        }
    }
}

/// The objects of both lists, in ascending order.
fn union(some: &[ObjectId], others: &[ObjectId]) -> Vec<ObjectId> {
    let mut all = [some, others].concat();
    all.sort_unstable();
    all.dedup();
    all
}
