//! Decides the goals of one use case, tracking as few objects as it can.
//!
//! A goal starts with its own objects. A slice has every run of the use case, so what it cannot
//! reach is unreachable; and a run of it that replays with all guards is real. A run that does not
//! replay names the objects to track next.

use std::collections::BTreeMap;

use tazo_checker::TraceKind;
use tazo_checker::trace::Trace;

use super::engine::{Engine, Reply};
use super::replay::{Run, replay};
use crate::uml::Diagrams;
use crate::uml::crud::automata::{Aim, Goal, Liveness, Meaning, Slice, translate};
use crate::uml::crud::use_case::{ObjectId, Role, UseCase};

/// Rather than track more objects than this at one time, a run takes detours around their guards.
const WIDEST: usize = 6;

/// Among more parallel tokens than this, a run need not be the shortest.
const MOST_TOKENS: usize = 10;

const CIRCLING: &str = "a token may wait at a decision while a parallel branch loops for ever";
const CROWDED: &str = "several tokens can be on one stretch of it at once";

/// A run to a goal, if there is one; or why that is not known.
pub(super) type Answer = Result<Option<Run>, String>;

pub(super) struct Search<'s> {
    use_case: &'s UseCase,
    diagrams: &'s Diagrams,
    pub liveness: Liveness,
    /// The open goals, by the objects to track for them.
    open: BTreeMap<Vec<ObjectId>, Vec<Goal>>,
    pub answers: BTreeMap<Goal, Answer>,
}

/// What a slice says of a goal.
enum Lead {
    Settled(Answer),
    /// Track these objects.
    Refine(Vec<ObjectId>),
}

impl<'s> Search<'s> {
    /// Answers for the defects, and for all that tells which nodes are reached.
    pub fn run(use_case: &'s UseCase, diagrams: &'s Diagrams, engine: &Engine) -> Self {
        let mut search = Self {
            use_case,
            diagrams,
            liveness: Liveness::new(use_case),
            open: BTreeMap::new(),
            answers: BTreeMap::new(),
        };
        let mut goals = Goal::defects(use_case);
        let is_block = |goal: &&Goal| matches!(goal, Goal::Blocked(_));
        // Whether one token is freed may depend on whether another is blocked.
        let blocks = (goals.iter().filter(is_block)).filter(|_| use_case.is_concurrent());
        let blocking = Vec::from_iter(blocks.flat_map(|goal| goal.objects(use_case)));
        let arrows = use_case.arrows.iter().enumerate();
        goals.extend(arrows.filter_map(|(id, it)| it.guard.as_ref().and(Some(Goal::Open(id)))));
        for (index, spot) in use_case.spots.iter().enumerate() {
            if matches!(spot.role, Role::Join { .. }) || !spot.post.is_empty() {
                goals.push(Goal::Reached(index));
            }
        }
        for goal in goals {
            let others = if is_block(&&goal) { &blocking[..] } else { &[] };
            let tracked = union(&goal.objects(use_case), others);
            search.open.entry(tracked).or_default().push(goal);
        }
        while !search.open.is_empty() {
            let mut refined = Vec::new();
            for (tracked, goals) in std::mem::take(&mut search.open) {
                search.explore(tracked, goals, engine, &mut refined);
            }
            search.reopen(refined);
        }
        // The network finds a blocked token only once those that might free it have come to rest.
        if search.liveness.may_circle(use_case) {
            for (goal, answer) in &mut search.answers {
                if let (&Goal::Blocked(spot), Ok(None)) = (goal, &answer)
                    && !search.liveness.is_alone(spot)
                {
                    *answer = Err(CIRCLING.to_owned());
                }
            }
        }
        search
    }

    fn explore(
        &mut self,
        tracked: Vec<ObjectId>,
        goals: Vec<Goal>,
        engine: &Engine,
        refined: &mut Vec<(Vec<ObjectId>, Goal)>,
    ) {
        let slice = Slice::new(self.use_case, tracked, &goals);
        let mut asked = goals.clone();
        asked.extend(self.use_case.is_concurrent().then_some(Goal::Crowded));
        let (mut replies, meanings) = self.ask(&slice, &asked, engine);
        // A crowded slice leaves runs out, so what it does not reach may yet be reachable.
        let crowd = replies.split_off(goals.len()).pop().unwrap_or(Ok(None));
        let crowd = crowd.map(|it| it.map(|trace| self.follow(&slice, &meanings, &trace)));
        for (goal, reply) in goals.into_iter().zip(replies) {
            let lead = match (reply, &crowd) {
                (Ok(Some(trace)), _) => self.follow(&slice, &meanings, &trace),
                (Err(why), _) => Lead::Settled(Err(why)),
                (Ok(None), Ok(None)) => Lead::Settled(Ok(None)),
                (Ok(None), Ok(Some(Lead::Refine(objects)))) => Lead::Refine(objects.clone()),
                (Ok(None), Ok(Some(Lead::Settled(_)))) => Lead::Settled(Err(CROWDED.to_owned())),
                (Ok(None), Err(why)) => Lead::Settled(Err(why.clone())),
            };
            match lead {
                Lead::Settled(answer) => _ = self.answers.insert(goal, answer),
                Lead::Refine(objects) => refined.push((objects, goal)),
            }
        }
    }

    /// With parallel tokens, a small model decides, and the full one only shortens what is shown.
    fn ask(
        &self,
        slice: &Slice,
        goals: &[Goal],
        engine: &Engine,
    ) -> (Vec<Reply>, Vec<Vec<Meaning>>) {
        let ask = |goals: &[Goal], aim, kind| {
            let (document, meanings) = translate(slice, goals, aim, &self.liveness, self.diagrams);
            (engine.ask(&document, kind), meanings)
        };
        let tokens = slice.most_tokens();
        if tokens == 1 {
            return ask(goals, Aim::Length, TraceKind::Fastest);
        }
        let (mut replies, meanings) = ask(goals, Aim::Size, TraceKind::Shortest);
        let is_shown = |goal: Goal| {
            let post = &self.use_case.spots[goal.spot(self.use_case)].post;
            goal.kind().is_some() || !post.is_empty()
        };
        let found = (goals.iter().copied().zip(&mut replies))
            .filter(|(goal, reply)| is_shown(*goal) && matches!(reply, Ok(Some(_))));
        let (goals, found): (Vec<_>, Vec<_>) = found.unzip();
        if tokens <= MOST_TOKENS && !goals.is_empty() {
            let (shortest, _) = ask(&goals, Aim::Length, TraceKind::Fastest);
            for (reply, shortest) in found.into_iter().zip(shortest) {
                if matches!(shortest, Ok(Some(_))) {
                    *reply = shortest;
                }
            }
        }
        (replies, meanings)
    }

    fn follow(&self, slice: &Slice, meanings: &[Vec<Meaning>], trace: &Trace) -> Lead {
        let attempt = |detours| {
            replay(slice, meanings, trace, detours).map_err(|it| union(&slice.tracked, &it))
        };
        let result = attempt(false).or_else(|objects| match self.is_narrow(&objects) {
            true => Err(objects),
            false => attempt(true),
        });
        match result {
            Ok(run) => Lead::Settled(Ok(Some(run))),
            Err(objects) if objects.len() > slice.tracked.len() => Lead::Refine(objects),
            Err(_) => Lead::Settled(Err("a run does not replay, a defect in tazo".to_owned())),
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

/// In ascending order.
fn union(some: &[ObjectId], others: &[ObjectId]) -> Vec<ObjectId> {
    let mut all = [some, others].concat();
    all.sort_unstable();
    all.dedup();
    all
}
