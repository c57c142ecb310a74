//! The side of rank 0.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::calls::{Brief, Call, Order, Part, Round, Start};
use crate::limits::Limits;
use crate::search::explorer::Explorer;
use crate::search::successors::Findings;
use crate::search::target::{GoalCheck, Note};
use crate::support::collective::{agree, announce, gather};
use crate::symbolic::halt::Fallible;
use crate::symbolic::store::Way;
use crate::zone::Lane;
use crate::{Ranks, Undecided};

/// How often the others are asked about interrupts, which they could not tell of while idle.
const ROLL_INTERVAL: Duration = Duration::from_millis(100);

/// The ranks, as the searches of rank 0 share them.
pub(crate) struct Cluster<'r> {
    ranks: &'r Arc<dyn Ranks>,
    /// Held from a call until all ranks have done their parts.
    floor: Mutex<()>,
    opened: AtomicU64,
}

impl Drop for Cluster<'_> {
    fn drop(&mut self) {
        self.call(&Call::End, |_| {});
    }
}

impl<'r> Cluster<'r> {
    /// Does some work while the others [follow](super::follow). An interrupt of any rank sets the flag.
    pub fn lead(ranks: &'r Arc<dyn Ranks>, interrupt: &AtomicBool, work: impl FnOnce(&Self)) {
        let cluster = &Self {
            ranks,
            floor: Mutex::default(),
            opened: AtomicU64::new(0),
        };
        thread::scope(|scope| {
            let (_is_working, ended) = mpsc::channel::<()>();
            // Where no thread can be started, an interrupt is still told in the next round.
            _ = thread::Builder::new().spawn_scoped(scope, move || {
                while ended.recv_timeout(ROLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    let are_interrupted = cluster.call(&Call::Roll, |it| gather(it, &false));
                    interrupt.fetch_or(are_interrupted.contains(&true), Relaxed);
                }
            });
            work(cluster);
        });
    }

    pub fn count(&self) -> usize {
        self.ranks.count()
    }

    /// Has the others remove their [parts](Part) of a search.
    pub fn forget(&self, search: u64) {
        self.call(&Call::Forget(search), |_| {});
    }

    /// Makes a call, and does this rank's part of it.
    fn call<R>(&self, call: &Call, part: impl FnOnce(&dyn Ranks) -> R) -> R {
        let _floor = self.floor.lock().unwrap_or_else(PoisonError::into_inner);
        announce(&**self.ranks, call);
        part(&**self.ranks)
    }
}

/// One exploration that is open on all ranks.
pub(in crate::search) struct Lead<'c> {
    cluster: &'c Cluster<'c>,
    limits: &'c Limits,
    number: u64,
}

impl Drop for Lead<'_> {
    fn drop(&mut self) {
        self.order(Order::Close, |_| {});
    }
}

impl<'c> Lead<'c> {
    /// Has the others make explorers like this one, and joins them.
    pub fn open<T: Lane>(
        (cluster, limits): (&'c Cluster<'c>, &'c Limits),
        brief: Brief,
        explorer: &mut Explorer<'_, T>,
    ) -> Result<Self, Undecided> {
        let number = cluster.opened.fetch_add(1, Relaxed);
        let is_new = matches!(brief.start, Start::New(_));
        let join = |ranks: &dyn Ranks| {
            agree::<Undecided>(ranks, Ok(())).map(|()| explorer.spread_over(cluster.ranks, is_new))
        };
        limits.undisturbed(|| cluster.call(&Call::Open(number, Box::new(brief)), join))?;
        Ok(Self {
            cluster,
            limits,
            number,
        })
    }

    pub fn ranks(&self) -> usize {
        self.cluster.count()
    }

    fn order<R>(&self, order: Order, part: impl FnOnce(&dyn Ranks) -> R) -> R {
        let call = Call::Order(self.number, order);
        self.limits.undisturbed(|| self.cluster.call(&call, part))
    }

    pub fn expand<T: Lane>(
        &self,
        explorer: &mut Explorer<'_, T>,
        check: GoalCheck<'_, '_>,
    ) -> Fallible<Findings<Note>> {
        let round = Round {
            open: check.open.to_vec(),
            best_values: check.best_values.to_vec(),
            stubborn_sets: check.stubborn_sets,
            local: explorer.local.clone(),
            probe_end: explorer.store.probe_end(),
        };
        self.order(Order::Expand(round), |_| explorer.expand_on_all(Ok(check)))
    }

    pub fn commit<T: Lane>(&self, explorer: &mut Explorer<'_, T>) -> Fallible<u64> {
        self.order(Order::Commit, |_| explorer.commit())
    }

    pub fn choices<T: Lane>(&self, explorer: &Explorer<'_, T>, way: Way) -> Vec<u32> {
        self.order(Order::Trace(way), |_| explorer.store.choices(&way))
    }

    /// Has the others save their parts, while this rank writes its own. Fails if any does.
    pub fn save(&self, part: Part, own: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        self.order(Order::Save(part), |ranks| {
            let own = own().map_err(|error| error.to_string());
            agree(ranks, own).map_err(io::Error::other)
        })
    }
}
