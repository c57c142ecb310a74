//! One greedy run of the navigation model, which shows without a search that most use cases start.
//!
//! It takes each completion at most once, and those that take a label away as late as it can.

use std::collections::{BTreeSet, VecDeque};

use crate::uml::crud::model::use_case::Literal;

/// A run of a use case to one of its final nodes.
pub(super) struct Completion<'p> {
    pub use_case: usize,
    pub post: &'p [Literal],
    pub length: u32,
}

pub(super) struct Tour {
    /// The completions, in order.
    steps: Vec<usize>,
    /// For each use case, after how many steps it can first start, if it ever can.
    pub starts: Vec<Option<usize>>,
    /// Whether each label is held in the end.
    pub held: Vec<bool>,
}

impl Tour {
    /// `pre` are the labels that each use case needs. Literals for which `counts` is false are
    /// ignored.
    pub fn new(
        pre: &[&[Literal]],
        completions: &[Completion],
        labels: usize,
        counts: fn(&Literal) -> bool,
    ) -> Self {
        let mut needers = vec![Vec::new(); labels];
        for (use_case, pre) in pre.iter().enumerate() {
            pre.iter().for_each(|it| needers[it.label].push(use_case));
        }
        let mut untaken = vec![Vec::new(); pre.len()];
        for (index, completion) in completions.iter().enumerate() {
            untaken[completion.use_case].push(index);
        }
        let mut tour = Self {
            steps: Vec::new(),
            starts: vec![None; pre.len()],
            held: vec![false; labels],
        };
        let can_start = |use_case: usize, held: &[bool]| {
            (pre[use_case].iter()).all(|it| !counts(it) || held[it.label] == it.held)
        };
        let (mut affected, mut queue) = (Vec::from_iter(0..pre.len()), VecDeque::new());
        loop {
            for use_case in affected.drain(..).filter(|&it| can_start(it, &tour.held)) {
                tour.starts[use_case].get_or_insert(tour.steps.len());
                for index in untaken[use_case].drain(..) {
                    match completions[index].post.iter().all(|it| it.held) {
                        true => queue.push_front(index),
                        false => queue.push_back(index),
                    }
                }
            }
            let Some(index) = queue.pop_front() else {
                return tour;
            };
            let Completion { use_case, post, .. } = completions[index];
            if !can_start(use_case, &tour.held) {
                untaken[use_case].push(index);
                continue;
            }
            tour.steps.push(index);
            for literal in post.iter().filter(|it| counts(it)) {
                if std::mem::replace(&mut tour.held[literal.label], literal.held) != literal.held {
                    affected.extend(&needers[literal.label]);
                }
            }
        }
    }

    /// The steps that a use case needs, if the tour starts it: the last to set each needed label.
    pub fn way_to(
        &self,
        use_case: usize,
        pre: &[&[Literal]],
        completions: &[Completion],
    ) -> Option<Vec<usize>> {
        let labels = |use_case: usize| pre[use_case].iter().map(|it| it.label);
        let (mut needed, mut way) = (BTreeSet::from_iter(labels(use_case)), Vec::new());
        for &index in self.steps[..self.starts[use_case]?].iter().rev() {
            let Completion { use_case, post, .. } = completions[index];
            if post.iter().filter(|it| needed.remove(&it.label)).count() > 0 {
                way.push(index);
                needed.extend(labels(use_case));
            }
        }
        way.reverse();
        Some(way)
    }
}
