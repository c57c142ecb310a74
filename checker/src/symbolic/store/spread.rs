//! A store whose shards are dealt out to several [ranks](Ranks).
//!
//! Every rank has a whole [`Store`], in which the shards of the others stay empty. All ranks make the
//! same calls on theirs. After each change they *confer*, so that all know the statistics of the whole,
//! and enough of each other's waiting states to plan the next round alike.

use std::ops::Range;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

use super::frontier::Layer;
use super::outbox::Outbox;
use super::parcel::Packer;
use super::paths::{Link, NodeId};
use super::schedule::Outlook;
use super::statistics::{Class, Sample, Statistics};
use super::{SHARDS, Store, WORTH_SHARING};
use crate::limits::unenforced;
use crate::support::collective::gather;
use crate::support::team::Team;
use crate::zone::Lane;
use crate::{MOST_RANKS, Ranks, Undecided};

const _: () = assert!(MOST_RANKS == SHARDS);

/// The shards of one of so many ranks.
pub(crate) fn shards_of(rank: usize, ranks: usize) -> Range<usize> {
    let first = |rank: usize| (rank * SHARDS).div_ceil(ranks);
    first(rank)..first(rank + 1)
}

/// What one rank tells the others.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Report {
    /// What has happened since they last conferred.
    pub news: Statistics,
    pub samples: Vec<(Class, Sample)>,
    sent_bytes: u64,
    failure: Option<Undecided>,
    outlook: Outlook,
    /// The nearest layer in which it has parked states.
    parked: Option<Layer>,
}

pub(super) struct Spread<T> {
    ranks: Arc<dyn Ranks>,
    pub shards: Range<usize>,
    /// What this rank has yet to tell.
    pub report: Report,
    /// What each rank last told.
    pub outlooks: Vec<Outlook>,
    pub parked: Vec<Layer>,
    /// The parcels of all ranks so far.
    sent_bytes: u64,
    /// The current round: a parcel for each shard, and what the others have sent to each of its own.
    parcels: Vec<Vec<u8>>,
    inbound: Vec<Outbox<T>>,
}

impl<T> Spread<T> {
    /// This rank's part of a batch.
    pub fn share(&self, size: usize) -> usize {
        Outlook::share(&self.outlooks, self.ranks.rank(), size)
    }

    /// The link of a node, from the rank that has it. `own` looks one up on this rank.
    pub fn link(&self, node: NodeId, own: impl Fn(NodeId) -> Link) -> Link {
        let own = self.shards.contains(&node.shard()).then(|| own(node));
        let mut links = gather(&*self.ranks, &own).into_iter().flatten();
        links.next().expect("each shard is on some rank")
    }
}

impl<T: Lane> Store<T> {
    /// Makes this one rank's part of a store. A new one counts only its own states so far, and one
    /// from a checkpoint all.
    pub fn spread_over(&mut self, ranks: Arc<dyn Ranks>, is_new: bool) {
        let (shards, mut report) = (shards_of(ranks.rank(), ranks.count()), Report::default());
        if is_new {
            report.news = self.statistics;
        }
        self.spread = Some(Box::new(Spread {
            report,
            outlooks: Vec::new(),
            parked: Vec::new(),
            sent_bytes: 0,
            parcels: vec![Vec::new(); SHARDS],
            inbound: shards.clone().map(|_| self.outbox()).collect(),
            shards,
            ranks,
        }));
        self.confer();
    }

    pub fn ranks(&self) -> Option<&dyn Ranks> {
        self.spread.as_ref().map(|it| &*it.ranks)
    }

    /// The bytes that the ranks have sent each other, as messages.
    pub fn sent_bytes(&self) -> u64 {
        self.spread.as_ref().map_or(0, |it| it.sent_bytes)
    }

    /// Brings all ranks up to date, if there are any. Gives the first failure that one reports.
    pub(super) fn confer(&mut self) -> Option<Undecided> {
        let spread = self.spread.as_mut()?;
        let own = Report {
            outlook: self.schedule.outlook(|it| &self.shards[it].frontier),
            parked: (self.schedule.line.as_ref())
                .and_then(|line| line.nearest(self.shards.iter().map(|it| &it.frontier.parked))),
            ..std::mem::take(&mut spread.report)
        };
        let reports = gather(&*spread.ranks, &own);
        spread.outlooks = reports.iter().map(|it| it.outlook).collect();
        spread.parked = reports.iter().filter_map(|it| it.parked).collect();
        spread.sent_bytes += reports.iter().map(|it| it.sent_bytes).sum::<u64>();
        let others = (reports.iter().enumerate()).filter(|it| it.0 != spread.ranks.rank());
        for (_, Report { news, samples, .. }) in others {
            self.statistics.add(*news);
            (samples.iter()).for_each(|&(class, it)| self.samples.add(class, it));
        }
        reports.into_iter().find_map(|it| it.failure)
    }

    /// [Receives](Self::receive) what this rank and all others have for its shards.
    pub(super) fn receive_from_all(
        &mut self,
        outboxes: &[Outbox<T>],
        team: Team<'_>,
    ) -> Result<(), Undecided> {
        let messages: usize = outboxes.iter().map(Outbox::len).sum();
        let team = team.only_if(messages >= WORTH_SHARING);
        let inbound = self.exchange(outboxes, team);
        let failure = self.admit(outboxes, &inbound, team).err();
        if let Some(spread) = &mut self.spread {
            (spread.inbound, spread.report.failure) = (inbound, failure);
        }
        self.confer().map_or(Ok(()), Err)
    }

    /// Sends the other ranks their messages. Gives theirs, in a sorted outbox for each own shard.
    fn exchange(&mut self, outboxes: &[Outbox<T>], team: Team<'_>) -> Vec<Outbox<T>> {
        let spread = &mut **self.spread.as_mut().expect("it is spread");
        let (own, count) = (&spread.shards, spread.ranks.count());
        let packer = Packer {
            dictionary: &self.dictionary,
            words: self.words,
        };
        let dropped = team.map(&mut spread.parcels, |shard, parcel| {
            parcel.clear();
            let outboxes = if own.contains(&shard) { &[] } else { outboxes };
            (packer.pack(outboxes, shard, parcel)).expect("memory can be written")
        });
        for dropped in dropped {
            self.statistics.rejected += dropped.zones;
            spread.report.news.rejected += dropped.zones;
            (dropped.samples.iter()).for_each(|&(class, it)| self.samples.add(class, it));
            spread.report.samples.extend(dropped.samples);
        }

        let bundle = |rank| bundle(&spread.parcels[shards_of(rank, count)]);
        let bundles = Vec::from_iter((0..count).map(bundle));
        spread.report.sent_bytes += spread.parcels.iter().map(Vec::len).sum::<usize>() as u64;
        let received = (spread.ranks).exchange(&Vec::from_iter(bundles.iter().map(Vec::as_slice)));
        drop(bundles);
        let parcels = Vec::from_iter(received.iter().map(|it| unbundle(it)));

        let mut inbound = std::mem::take(&mut spread.inbound);
        team.map(&mut inbound, |index, outbox| {
            outbox.truncate(0);
            for parcel in parcels.iter().map(|of_rank| of_rank[index]) {
                unenforced(|| packer.unpack(parcel, own.start + index, outbox))
                    .expect("the ranks are in step");
            }
            outbox.sort();
        });
        inbound
    }
}

/// Parcels one after another, each after its length.
fn bundle(parcels: &[Vec<u8>]) -> Vec<u8> {
    let lengths = Vec::from_iter(parcels.iter().map(|it| (it.len() as u64).to_le_bytes()));
    let parts = (lengths.iter().zip(parcels)).flat_map(|(length, it)| [&length[..], it]);
    Vec::from_iter(parts).concat()
}

fn unbundle(mut bundle: &[u8]) -> Vec<&[u8]> {
    let next = || {
        let (length, rest) = bundle.split_first_chunk()?;
        let parcel;
        (parcel, bundle) = rest.split_at(u64::from_le_bytes(*length) as usize);
        Some(parcel)
    };
    std::iter::from_fn(next).collect()
}
