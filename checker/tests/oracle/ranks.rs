//! Ranks that are threads of this process, so that a spread search needs no MPI to be tested.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use tazo_checker::network::Network;
use tazo_checker::{InvalidNetwork, Options, Outcome, Query, Ranks};

/// A rank that ends drops its channels, so the others panic and do not hang.
struct Channels {
    rank: usize,
    to: Vec<Sender<Vec<u8>>>,
    from: Mutex<Vec<Receiver<Vec<u8>>>>,
}

impl Ranks for Channels {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.to.len()
    }

    fn broadcast(&self, bytes: Vec<u8>) -> Vec<u8> {
        self.exchange(&vec![&bytes[..]; self.count()]).remove(0)
    }

    fn exchange(&self, outgoing: &[&[u8]]) -> Vec<Vec<u8>> {
        let from = self.from.try_lock().expect("one call at a time");
        (self.to.iter().zip(outgoing)).for_each(|(to, bytes)| to.send(bytes.to_vec()).unwrap());
        from.iter().map(|it| it.recv().unwrap()).collect()
    }
}

/// Does some work on each of so many ranks, and gives the results.
fn on_ranks<R: Send>(count: usize, work: impl Fn(Arc<dyn Ranks>) -> R + Sync) -> Vec<R> {
    let mut to = vec![Vec::new(); count];
    let mut receiver = |sender: usize| {
        let (end, receiver) = mpsc::channel();
        to[sender].push(end);
        receiver
    };
    let from = Vec::from_iter((0..count).map(|_| (0..count).map(&mut receiver).collect()));
    thread::scope(|scope| {
        let ranks = to
            .into_iter()
            .zip(from)
            .enumerate()
            .map(|(rank, (to, from))| {
                let (work, from) = (&work, Mutex::new(from));
                scope.spawn(move || work(Arc::new(Channels { rank, to, from })))
            });
        (Vec::from_iter(ranks)
            .into_iter()
            .map(|it| it.join().unwrap()))
        .collect()
    })
}

/// Verifies on so many ranks.
pub fn verify(
    network: &Network,
    queries: &[Query],
    options: &Options,
    ranks: usize,
) -> Result<Vec<Outcome>, InvalidNetwork> {
    if ranks == 1 {
        return tazo_checker::verify(network, queries, options);
    }
    let mut outcomes = on_ranks(ranks, |ranks| {
        let mut options = options.clone();
        (options.ranks, options.interrupt) = (Some(ranks), Arc::default());
        tazo_checker::verify(network, queries, &options)
    });
    assert!(outcomes[1..].iter().flatten().all(Vec::is_empty));
    outcomes.remove(0)
}
