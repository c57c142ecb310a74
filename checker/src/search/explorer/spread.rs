//! An explorer on each of several [ranks](Ranks), which all take each round together.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

use super::{Explorer, join};
use crate::search::successors::{Findings, Rules};
use crate::support::collective::gather;
use crate::symbolic::halt::Fallible;
use crate::zone::Lane;
use crate::{Ranks, Traffic};

impl<T: Lane> Explorer<'_, T> {
    /// Joins the explorers of the other ranks, which are all new or all from one checkpoint.
    pub fn spread_over(&mut self, ranks: &Arc<dyn Ranks>, is_new: bool) {
        self.store.spread_over(Arc::clone(ranks), is_new);
        self.has_leftovers = gather(&**ranks, &self.has_leftovers).contains(&true);
        self.traffic = Some(Traffic {
            ranks: ranks.count(),
            ..Traffic::default()
        });
    }

    /// As [`Self::expand`], on all ranks. Each gets the findings of all, or the first halt of any.
    /// Without rules, this rank has halted already.
    pub fn expand_on_all<R>(&mut self, rules: Fallible<R>) -> Fallible<Findings<R::Note>>
    where
        R: Rules<T, Note: BorshSerialize + BorshDeserialize>,
    {
        self.select();
        let mut own = rules.and_then(|rules| self.expand_selected(&rules));
        let pieces = own.as_mut().map(|it| std::mem::take(&mut it.1.pieces));
        let pieces = pieces.unwrap_or_default();
        let (ranks, traffic) =
            (self.store.ranks().zip(self.traffic.as_mut())).expect("it is spread");
        let arithmetic = &self.context.system.program.arithmetic;
        let (results, wrapped): (Vec<_>, Vec<_>) =
            (gather(ranks, &(own, arithmetic.wrapped())).into_iter()).unzip();
        (wrapped.into_iter().flatten()).for_each(|site| arithmetic.note_wrapped(site));

        let work = || results.iter().flatten().map(|it| it.1.volume.work as u64);
        traffic.rounds += 1;
        traffic.work += work().sum::<u64>();
        traffic.busiest += work().max().unwrap_or(0);

        let findings;
        (findings, self.remainder) = join(results)?;
        self.remainder.pieces = pieces;
        Ok(findings)
    }

    pub fn traffic(&self) -> Option<Traffic> {
        let sent_bytes = self.store.sent_bytes();
        self.traffic.map(|it| Traffic { sent_bytes, ..it })
    }
}
