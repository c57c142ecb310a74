//! One attempt to find a run: an exploration on all threads, and reviews of it in depth.
//!
//! The exploration finds the runs that end, and keeps the edges between the states of runs. Those
//! that go on for ever must lie in its [`Residue`]. Where that is empty there are none, and no
//! search in depth is needed. Otherwise one [looks](LassoSearch) for a cycle, in the residue alone.
//!
//! A run may also show long before the exploration ends. So whenever it has grown by a factor, it is
//! *reviewed*: a short search in depth looks in the residue so far, and another goes blindly on from
//! the waiting states. The first review comes before any round, and settles a small graph alone.

use std::io;

use borsh::{BorshDeserialize, BorshSerialize};

use super::lasso::{LassoSearch, Surroundings};
use super::rules::{Candidate, RunRules};
use super::{Conclusion, Liveness};
use crate::search::expander::Expander;
use crate::search::explorer::Explorer;
use crate::search::saving::Stepwise;
use crate::search::{Context, Job, ZoneGraph};
use crate::support::checkpoint::{Reader, Writer};
use crate::symbolic::halt::{Fallible, restart};
use crate::symbolic::store::{Residue, Source, Way};
use crate::zone::Lane;

const GROWTH_BETWEEN_REVIEWS: u64 = 4;
/// The states explored before the second review, at least.
const LEAST_GROWTH: u64 = 16;
/// The states that the first review may explore.
const FIRST_BUDGET: u64 = 2048;
/// In tests, a graph of fewer states is left to its last review.
const DUE_UNDER_STRESS: u64 = 200;
/// Of the roots that were stored first, this many are put in the order of their depth.
const NEAREST_ROOTS: usize = 64;
/// A smaller store's residue is found on one thread.
const WORTH_SHARING: u64 = 4096;

/// The states that a search in depth may explore, in a review after so many. It runs on one thread,
/// so its share falls.
fn budget(explored: u64) -> u64 {
    match explored {
        0 => FIRST_BUDGET,
        _ => 16 * explored.isqrt() + explored / 1024,
    }
}

/// Whether a search in depth has had its share, in a review after so many states. A blind one may
/// descend as many steps besides, since the exploration would take far longer to get so deep.
fn is_spent<T: Lane>(lasso: &LassoSearch<T>, is_blind: bool, explored: u64) -> bool {
    let descent = if is_blind { lasso.depth() } else { 0 };
    lasso.explored >= budget(explored) + descent.min(explored)
}

/// One search in depth.
#[derive(BorshSerialize, BorshDeserialize)]
struct Review<T: Lane> {
    /// It starts from the waiting states, and not from the residue.
    is_blind: bool,
    /// How many roots have been started from.
    started: usize,
    lasso: LassoSearch<T>,
}

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Reviews<T: Lane> {
    /// The states that the reviews which are over have explored.
    explored: u64,
    /// The next is due after this many states in all.
    due: u64,
    current: Option<Review<T>>,
}

pub(super) struct Attempt<'j, 's, 'a, 'q, T: Lane> {
    job: &'j mut Liveness<'a, 'q>,
    context: &'s Context<'s>,
    graph: &'s ZoneGraph<'s>,
    explorer: Explorer<'s, T>,
    reviews: Reviews<T>,
    /// For the reviews.
    expander: Expander<'s, T>,
    /// The roots of the current review, and its residue unless it is blind.
    roots: Option<(Vec<Source>, Option<Residue>)>,
}

impl<'j, 's, 'a, 'q, T: Lane> Attempt<'j, 's, 'a, 'q, T> {
    pub fn new(
        job: &'j mut Liveness<'a, 'q>,
        context: &'s Context<'s>,
        graph: &'s ZoneGraph<'s>,
        (explorer, reviews): (Explorer<'s, T>, Reviews<T>),
    ) -> Self {
        Self {
            job,
            context,
            graph,
            expander: Expander::new(graph, &explorer.store),
            explorer,
            reviews,
            roots: None,
        }
    }

    /// Reads what [`Stepwise::save`] wrote after the job.
    pub fn load(
        context: &'s Context<'s>,
        graph: &'s ZoneGraph<'s>,
        reader: &mut Reader,
    ) -> io::Result<(Explorer<'s, T>, Reviews<T>)> {
        let explorer = Explorer::load(context, graph, reader)?;
        Ok((explorer, Reviews::deserialize_reader(reader)?))
    }

    /// Brings the effort up to date, with some states that are not yet committed.
    fn count(&mut self, uncommitted: u64) {
        let lasso = self.reviews.current.as_ref().map(|review| &review.lasso);
        let in_depth = self.reviews.explored + lasso.map_or(0, |it| it.explored);
        // A search in depth mostly stores the same states again.
        let stored = (self.explorer.stored()).max(lasso.map_or(0, LassoSearch::stored));
        (self.job.effort).update(self.explorer.explored() + in_depth + uncommitted, stored);
    }

    /// Shows progress, and lets walks have their share. Gives the run that they have found, if any.
    fn pause(&mut self) -> Fallible<Option<Conclusion>> {
        let effort = &mut self.job.effort;
        effort.waiting = self.explorer.waiting();
        (self.context.limits).report(effort.explored, effort.stored, effort.waiting)?;
        let find = self.job.portfolio.between_rounds(effort).pop();
        Ok(find.map(|it| self.job.by_walk(it)))
    }

    fn round(&mut self) -> Fallible<Option<Conclusion>> {
        if let Some(concluded) = self.pause()? {
            return Ok(Some(concluded));
        }
        let findings = self.explorer.expand(&self.job.rules)?;
        self.count(findings.explored);
        let fault = (findings.fault).map(|(way, fault)| (way, Candidate::StepFault(fault)));
        for (way, candidate) in findings.notes.into_iter().chain(fault) {
            let choices = self.explorer.store.choices(&way);
            let concluded =
                (self.job).confirm::<T>(self.context, self.graph, &choices, candidate)?;
            if concluded.is_some() {
                return Ok(concluded);
            }
        }
        self.job.effort.sent_bytes += self.explorer.commit()?;
        self.count(0);
        Ok(None)
    }

    fn begin_review(&mut self, is_blind: bool) {
        let (started, lasso) = (0, LassoSearch::new(&self.explorer.store));
        self.reviews.current = Some(Review {
            is_blind,
            started,
            lasso,
        });
    }

    /// The states of runs that a review starts from, and the residue that it keeps to.
    fn find_roots(&mut self, is_blind: bool) -> Fallible<(Vec<Source>, Option<Residue>)> {
        let team = (self.context.team()).only_if(self.explorer.stored() > WORTH_SHARING);
        let residue = (!is_blind).then(|| self.explorer.store.residue(team, &self.context.limits));
        let (residue, store) = (residue.transpose()?, &self.explorer.store);
        let is_running = |source: &Source| {
            let state = store.shard(source.node.shard()).states.state(source.entry);
            self.expander.load(&store.dictionary, state);
            RunRules::is_running(&self.expander.symbolic.discrete)
        };
        let mut roots: Vec<_> = match &residue {
            None => {
                // One root more than the budget shows that it was not enough.
                let most = budget(self.explorer.explored()) as usize + 1;
                store
                    .waiting()
                    .take(8 * most)
                    .filter(is_running)
                    .take(most)
                    .collect()
            }
            Some(residue) if residue.is_empty() => Vec::new(),
            Some(residue) => {
                let members = store.members().filter(|it| residue.contains(it.node));
                members.filter(is_running).collect()
            }
        };
        // The nearest root makes for the shortest trace.
        roots.sort_by_key(|root| root.node.index());
        let nearest = roots.len().min(NEAREST_ROOTS);
        roots[..nearest].sort_by_cached_key(|root| {
            let choices = store.choices(&Way::to(root.node, 0));
            (choices.len(), choices[0])
        });
        Ok((roots, residue))
    }

    fn review(&mut self, is_blind: bool) -> Fallible<Option<Conclusion>> {
        if self.roots.is_none() {
            self.roots = Some(self.find_roots(is_blind)?);
        }
        let (Some(review), Some((roots, residue))) = (&mut self.reviews.current, &self.roots)
        else {
            unreachable!("a review is under way");
        };
        let (explorer, lasso) = (&self.explorer, &mut review.lasso);
        if !explorer.is_done() && is_spent(lasso, is_blind, explorer.explored()) {
            return Ok(self.end_review(is_blind, false));
        }
        if lasso.is_idle() {
            let Some(root) = roots.get(review.started) else {
                // Before any round, the waiting states are the initial ones.
                let is_whole = explorer.is_done()
                    || explorer.is_fresh() && review.started as u64 == explorer.waiting();
                return Ok(self.end_review(is_blind, is_whole));
            };
            lasso.start(&explorer.store, root);
            review.started += 1;
        }
        let (context, graph, rules, before) =
            (self.context, self.graph, self.job.rules, lasso.explored);
        let surroundings = Surroundings {
            rules: &rules,
            expander: &mut self.expander,
            store: &explorer.store,
            residue: residue.as_ref(),
        };
        let confirm =
            |choices: &[u32], candidate| self.job.confirm::<T>(context, graph, choices, candidate);
        let concluded = lasso.step(surroundings, confirm)?;
        let is_report_due = lasso.explored != before && lasso.explored.is_multiple_of(16);
        self.count(0);
        if is_report_due && concluded.is_none() {
            return self.pause();
        }
        Ok(concluded)
    }

    /// Ends a search in depth that has found no run. If it was of the whole graph, there is none.
    fn end_review(&mut self, was_blind: bool, is_whole: bool) -> Option<Conclusion> {
        if is_whole {
            return Some(self.job.without_run());
        }
        let review = self.reviews.current.take();
        self.reviews.explored += review.map_or(0, |it| it.lasso.explored);
        self.reviews.due =
            (self.job.effort.in_attempt() * GROWTH_BETWEEN_REVIEWS).max(LEAST_GROWTH);
        self.roots = None;
        if !was_blind {
            self.begin_review(true);
        }
        None
    }
}

impl<T: Lane> Stepwise for Attempt<'_, '_, '_, '_, T> {
    type Output = Conclusion;

    fn step(&mut self) -> Fallible<Option<Conclusion>> {
        if self.explorer.is_under_way() {
            return self.round();
        }
        self.count(0);
        if self.job.finds_symmetry(self.context) {
            return restart();
        }
        if let Some(review) = &self.reviews.current {
            return self.review(review.is_blind);
        }
        let is_stressed = self.context.options.stresses_store;
        let due = (self.reviews.due).max(if is_stressed { DUE_UNDER_STRESS } else { 0 });
        if self.explorer.is_done() || self.job.effort.in_attempt() >= due {
            self.begin_review(self.explorer.is_fresh());
            return self.pause();
        }
        self.round()
    }

    fn save(&mut self, writer: &mut Writer) -> io::Result<()> {
        self.job.save(writer)?;
        self.explorer.save(writer)?;
        self.reviews.serialize(writer)
    }
}
