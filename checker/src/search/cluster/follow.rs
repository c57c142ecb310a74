//! The side of the ranks other than 0.
//!
//! Each open exploration has a thread, whose stack holds its zone graph. Whichever thread has done the
//! last call listens for the next, so an order that follows one of the same exploration wakes no other.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use borsh::{BorshDeserialize, BorshSerialize};

use super::calls::{Brief, Call, Order, Part, Round, Start};
use crate::reductions::partial_order::PartialOrder;
use crate::reductions::symmetry::Symmetry;
use crate::search::explorer::Explorer;
use crate::search::target::{Goal, GoalCheck, Target, observed, requirements};
use crate::search::{Context, ZoneGraph};
use crate::support::checkpoint::{Checkpoint, digest};
use crate::support::collective::{agree, gather, hear};
use crate::symbolic::store::trim_heap;
use crate::zone::{Lane, OnLanes};
use crate::{Ranks, Undecided};

/// Does some work on the workers, and tells it how many they are.
type OnWorkers<'a> = &'a (dyn Fn(Box<dyn FnOnce(usize) + Send + '_>) + Sync);

/// Does what rank 0 calls for, until that has all its outcomes. `goal` gives that of a query.
pub(crate) fn follow<'q>(
    (context, ranks): (&Context<'_>, &Arc<dyn Ranks>),
    goal: impl Fn(usize) -> &'q Goal,
    on_workers: OnWorkers<'_>,
) {
    thread::scope(|scope| {
        let ((back, handed_back), mut open) = (mpsc::channel(), BTreeMap::new());
        let mut next = None;
        loop {
            match next.take().unwrap_or_else(|| hear(&**ranks)) {
                Call::End => return,
                Call::Roll => {
                    gather(&**ranks, &context.options.interrupt.load(Relaxed));
                    continue;
                }
                Call::Forget(search) => {
                    let files =
                        (0..Part::FILES).map(|generation| Part { search, generation }.file());
                    files.for_each(|file| _ = context.checkpoint.inspect(|it| it.remove(file)));
                    continue;
                }
                Call::Open(number, brief) => {
                    let (sender, orders) = mpsc::channel();
                    open.insert(number, sender);
                    let target = |&(query, objective)| Target {
                        goal: goal(query),
                        objective,
                    };
                    let mut follower = Follower {
                        context: context.fork(),
                        targets: brief.targets.iter().map(target).collect(),
                        brief,
                        ranks,
                        line: Line {
                            number,
                            orders,
                            back: back.clone(),
                        },
                    };
                    scope.spawn(move || {
                        on_workers(Box::new(|threads| {
                            follower.context.threads = threads;
                            follower.run();
                        }));
                    });
                }
                Call::Order(number, order) => _ = open[&number].send(order),
            }
            match handed_back.recv().expect("this thread has a sender too") {
                Handed::Call(call) => next = Some(call),
                Handed::Closed(number) => _ = open.remove(&number),
            }
        }
    });
}

/// Why the thread of an exploration stops listening.
enum Handed {
    /// This is not for it.
    Call(Call),
    Closed(u64),
}

/// How one exploration gets its orders.
struct Line {
    number: u64,
    orders: Receiver<Order>,
    back: Sender<Handed>,
}

impl Drop for Line {
    fn drop(&mut self) {
        _ = self.back.send(Handed::Closed(self.number));
    }
}

impl Line {
    fn next(&self, ranks: &dyn Ranks) -> Order {
        match hear(ranks) {
            Call::Order(number, order) if number == self.number => order,
            other => {
                _ = self.back.send(Handed::Call(other));
                self.orders.recv().unwrap_or(Order::Close)
            }
        }
    }
}

/// This rank's part in one exploration.
struct Follower<'a, 'q> {
    context: Context<'a>,
    ranks: &'a Arc<dyn Ranks>,
    brief: Box<Brief>,
    targets: Vec<Target<'q>>,
    line: Line,
}

/// An exploration that only waits for the width of its bounds.
struct Prepared<'f>(&'f Follower<'f, 'f>, &'f ZoneGraph<'f>);

impl OnLanes for Prepared<'_> {
    type Output = ();

    fn run<T: Lane>(self) {
        let Self(follower, graph) = self;
        let made = (follower.context.limits).enforce(|| follower.explorer::<T>(graph));
        if let Some(explorer) = follower.once_all_have(made.flatten()) {
            follower.serve(graph, explorer);
        }
    }
}

impl Follower<'_, '_> {
    fn run(&self) {
        match self.context.limits.enforce(|| self.graph()).flatten() {
            Ok(graph) => self.context.on_lanes(&graph, false, Prepared(self, &graph)),
            Err(why) => _ = self.once_all_have::<()>(Err(why)),
        }
        trim_heap();
    }

    /// Tells the others whether this rank is ready. Gives what it has made, if all are.
    fn once_all_have<V>(&self, own: Result<V, Undecided>) -> Option<V> {
        let told = own.as_ref().map(drop).map_err(Clone::clone);
        agree(&**self.ranks, told).and(own).ok()
    }

    fn graph(&self) -> Result<ZoneGraph<'_>, Undecided> {
        let (brief, targets) = (&self.brief, &self.targets);
        let symmetry = brief.symmetric.as_ref().and_then(|symmetric| {
            let subjects = Vec::from_iter(symmetric.iter().map(|&it| targets[it].subject()));
            Symmetry::find(self.context.system, &subjects).ok()
        });
        let requirements = requirements(targets, &brief.served, brief.maximal, symmetry.is_some());
        let graph =
            (self.context).zone_graph(&brief.assumptions, &requirements, symmetry.map(Arc::new))?;
        match digest(graph.abstraction.layout()) == brief.layout {
            true => Ok(graph),
            false => Err(self.defect("lays out the states in another way")),
        }
    }

    fn defect(&self, what: &str) -> Undecided {
        Undecided::Defect(format!("rank {} {what}", self.ranks.rank()))
    }

    fn explorer<'g, T: Lane>(
        &'g self,
        graph: &'g ZoneGraph<'g>,
    ) -> Result<Explorer<'g, T>, Undecided> {
        let part = match self.brief.start {
            Start::New(opening) => {
                return match Explorer::new(&self.context, graph, opening)
                    .map_err(|it| it.undecided())
                {
                    Ok(Ok(explorer)) => Ok(explorer),
                    Err(Some(why)) => Err(why),
                    _ => Err(self.defect("has other initial states")),
                };
            }
            Start::Saved(part) => part,
        };
        let path = self.checkpoint().path(part.file());
        let load = || {
            let mut reader = Checkpoint::read(&path)?.ok_or(io::Error::other("it is missing"))?;
            match u64::deserialize_reader(&mut reader)? == part.generation {
                true => Explorer::load(&self.context, graph, &mut reader),
                false => Err(io::Error::other("it was not saved with the file of rank 0")),
            }
        };
        load().map_err(|error| Checkpoint::unreadable(&path, error))
    }

    fn checkpoint(&self) -> &Checkpoint {
        (self.context.checkpoint).expect("all ranks have a checkpoint, or none")
    }

    fn serve<T: Lane>(&self, graph: &ZoneGraph<'_>, mut explorer: Explorer<'_, T>) {
        let (context, ranks) = (&self.context, &**self.ranks);
        explorer.spread_over(self.ranks, matches!(self.brief.start, Start::New(_)));
        let (strategy, is_symmetric) = (explorer.store.strategy(), graph.quotient.is_some());
        let mut order = PartialOrder::new(context.system, context.options, strategy, is_symmetric);
        let mut open = Vec::new();
        loop {
            // Rank 0 learns of each failure by its own part of the call.
            match self.line.next(ranks) {
                Order::Expand(round) => {
                    let Round {
                        best_values,
                        stubborn_sets,
                        ..
                    } = &round;
                    explorer.store.probe_until(round.probe_end);
                    let ready = context.limits.enforce(|| {
                        explorer.local.imitate(&round.local, &graph.abstraction);
                        if open != round.open {
                            order.observe(observed(context.system, &self.targets, &round.open));
                            open.clone_from(&round.open);
                        }
                    });
                    let check = ready.and(context.limits.check()).map(|()| GoalCheck {
                        targets: &self.targets,
                        best_values,
                        open: &open,
                        partial_order: &order,
                        stubborn_sets: *stubborn_sets,
                        explored: explorer.explored(),
                    });
                    _ = explorer.expand_on_all(check.map_err(Into::into));
                }
                Order::Commit => _ = explorer.commit(),
                Order::Trace(way) => _ = explorer.store.choices(&way),
                Order::Save(part) => _ = agree(ranks, self.save(part, &explorer)),
                Order::Close => return,
            }
        }
    }

    fn save<T: Lane>(&self, part: Part, explorer: &Explorer<'_, T>) -> Result<(), String> {
        let checkpoint = self.checkpoint();
        checkpoint.remove(part.file());
        let saved = checkpoint.replace(&checkpoint.path(part.file()), |writer| {
            part.generation.serialize(writer)?;
            explorer.save(writer)
        });
        saved.map_err(|error| format!("on rank {}: {error}", self.ranks.rank()))
    }
}
