//! The store, against lists that are searched from end to end. Hashes keep only a few bits here, so
//! most things collide.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use super::antichain::ZoneId;
use super::arena::Arena;
use super::paths::Paths;
use super::*;
use crate::Options;
use crate::support::hash::hash_words;
use crate::zone::{Block, LANES};

const THREADS: usize = 8;

type Plain = (Vec<u64>, Vec<Block<i16>>);

fn on_threads(work: impl FnOnce(Team<'_>) + Send) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS).build();
    (pool.unwrap()).install(|| work(Team::new(THREADS, &Options::default())));
}

const PURPOSE: Purpose = Purpose {
    words: 1,
    strategy: Strategy::Progress,
    probe: 0,
    seeks_cycles: true,
    sweeps: false,
    is_stressed: false,
};

fn store(words: usize, strategy: Strategy, is_stressed: bool) -> Store<i16> {
    Store::new(Purpose {
        words,
        strategy,
        is_stressed,
        ..PURPOSE
    })
}

fn state(number: u64, words: usize) -> Vec<u64> {
    let word = |word: usize| [number % 7, 0, number / 7, 5][word % 4] * (word as u64 % 3 + 1);
    (0..words).map(word).collect()
}

fn random_state(rng: &mut Rng, words: usize) -> Plain {
    let number = rng.u64(..200) >> rng.u8(..6);
    let mut key = vec![[0; LANES]; [1, 3, 20][number as usize % 3]];
    let entries = key.as_flattened_mut().iter_mut().rev().step_by(3);
    (entries.take(number as usize % 5 + 1)).for_each(|entry| *entry = rng.i16(-40..40));
    key[0][0] = key.len() as i16;
    (state(number, words), key)
}

fn point(number: u64) -> Plain {
    (vec![number], vec![[1; LANES]])
}

fn subsumes(a: &Plain, b: &Plain) -> bool {
    let (above, below) = (a.1.as_flattened(), b.1.as_flattened());
    a.0 == b.0 && above.iter().zip(below).all(|(a, b)| a >= b)
}

fn post(store: &Store<i16>, states: &[(Plain, Way)]) -> Outbox<i16> {
    let (mut outbox, mut cursor) = (store.outbox(), store.cursor());
    for (message, ((state, key), way)) in states.iter().enumerate() {
        outbox.keys.push(key);
        outbox.ways.push(*way);
        let Some(cursor) = &mut cursor else {
            outbox.seal(hash_words(state), state).is_tracked = true;
            continue;
        };
        let (hash, held) = cursor.hold(state, 0..state.len());
        outbox.seal(hash, &held).is_tracked = true;
        cursor.release(&store.dictionary, &mut outbox, message);
    }
    outbox.sort();
    outbox
}

fn plain(store: &Store<i16>, source: &Source) -> Plain {
    let states = &store.shard(source.node.shard()).states;
    let mut state = states.state(source.entry).to_vec();
    if let Some(mut cursor) = store.cursor() {
        cursor.decode(&store.dictionary, &state);
        state = cursor.take_changed().0[..store.words].to_vec();
    }
    (state, trimmed(states.key(source.zone())).to_vec())
}

fn select(store: &mut Store<i16>, size: usize, team: Team<'_>) -> Vec<Source> {
    store.select(size, team);
    let batches = store
        .selected()
        .map(|shard| store.shard(shard).batch.clone());
    batches.flatten().collect()
}

#[test]
fn the_store_keeps_exactly_the_maximal_states_and_gives_each_out_once() {
    let cases = [
        (3, 1, false),
        (3, 5, false),
        (3, 5, true),
        (41, 1, false),
        (41, 16, false),
    ];
    for (words, senders, is_stressed) in cases {
        on_threads(|team| {
            let (rng, mut store) = (
                &mut Rng::with_seed(7),
                store(words, Strategy::Breadth, is_stressed),
            );
            let (mut maximal, mut explored) = (BTreeSet::new(), BTreeSet::new());
            for round in 0..8 {
                let sent = |_| (random_state(rng, words), Way::default().then(0, round));
                let sent: Vec<_> = (0..480).map(sent).collect();
                for (state, _) in &sent {
                    if !maximal.iter().any(|old| subsumes(old, state)) {
                        maximal.retain(|old| !subsumes(state, old));
                        maximal.insert(state.clone());
                    }
                }
                let mut parts: Vec<_> = sent.chunks(sent.len() / senders).collect();
                let outboxes = team.map(&mut parts, |_, part| post(&store, part));
                if round % 3 == 1 {
                    store = borsh::from_slice(&borsh::to_vec(&store).unwrap()).unwrap();
                }
                store.receive(&outboxes, team).unwrap();
                let members: Vec<_> = store.members().map(|it| plain(&store, &it)).collect();
                assert_eq!(
                    (members.len(), store.statistics().stored()),
                    (maximal.len(), maximal.len())
                );
                assert_eq!(BTreeSet::from_iter(members), maximal);
                loop {
                    for source in select(&mut store, 60, team) {
                        let state = plain(&store, &source);
                        assert!(maximal.contains(&state) && explored.insert(state));
                    }
                    if round < 7 || store.statistics().waiting() == 0 {
                        break;
                    }
                }
            }
            assert!(explored.is_superset(&maximal) && explored.len() > maximal.len());
            let residue = store
                .residue(team, &Limits::new(&Options::default()))
                .unwrap();
            for asked in (0..200).map(|_| random_state(rng, words)) {
                let is_subsumed = maximal.iter().any(|old| subsumes(old, &asked));
                let outbox = post(&store, &[(asked, Way::default())]);
                assert_eq!(
                    store.is_eliminated(&outbox.message(0), &residue),
                    is_subsumed
                );
            }
        });
    }
}

#[test]
fn the_keys_of_subsumed_states_are_freed() {
    let (mut states, store) = (
        StateSet::<i16>::new(1, false),
        store(1, Strategy::Breadth, false),
    );
    for bound in 0..20_000 {
        let mut key = vec![[bound; LANES]];
        key[0][0] = 1;
        let outbox = post(&store, &[((vec![0], key.clone()), Way::default())]);
        let entry = states.entry(&outbox.message(0));
        let member = states.insert(entry, &key, || 0).unwrap();
        assert_eq!(trimmed(states.key(member.zone)), key);
        if states.should_collect() {
            states.collect(|_| {});
        }
    }
    assert!(states.len() == 1 && (1 << ZoneId::BITS) - states.room() < 2_000);
}

#[test]
fn states_leave_by_rank_or_newest_first_whichever_shards_have_them() {
    for strategy in [Strategy::Breadth, Strategy::Depth(None)] {
        on_threads(|team| {
            let (mut store, rng) = (store(1, strategy, false), &mut Rng::with_seed(3));
            let sent = |number| (point(number), Way::default().then(0, rng.u32(..9)));
            let mut sent: Vec<_> = (0..300).map(sent).collect();
            for round in sent.chunks(100) {
                let outboxes: Vec<_> = round.chunks(30).map(|it| post(&store, it)).collect();
                store.receive(&outboxes, team).unwrap();
            }
            while !sent.is_empty() {
                let lowest = sent.iter().map(|it| it.1.rank).min();
                let batch = select(&mut store, 1, team);
                assert!(!batch.is_empty());
                for source in batch {
                    let index = sent.iter().position(|it| it.0 == plain(&store, &source));
                    match strategy {
                        Strategy::Breadth => assert_eq!(Some(source.rank), lowest),
                        _ => assert_eq!(index, Some(sent.len() - 1)),
                    }
                    sent.remove(index.unwrap());
                }
            }
        });
    }
}

/// Stores a state: its number, the size of its zone, and its rank.
fn send(store: &mut Store<i16>, (number, size, rank): (u64, i16, u32), team: Team<'_>) {
    let mut state = point(number);
    state.1[0][1] = size;
    let outbox = post(store, &[(state, Way::default().then(0, rank))]);
    store.receive(&[outbox], team).unwrap();
}

/// The number of the state that is explored next.
fn next(store: &mut Store<i16>, team: Team<'_>) -> u64 {
    let batch = select(store, 1, team);
    plain(store, &batch[0]).0[0]
}

#[test]
fn a_larger_zone_overtakes_only_while_most_explored_states_are_wasted() {
    on_threads(|team| {
        let mut store = Store::new(PURPOSE);
        for number in 0..3 {
            send(&mut store, (number, 1, number as u32), team);
            assert_eq!(next(&mut store, team), number);
        }
        send(&mut store, (10, 1, 10), team);
        send(&mut store, (11, 1, 11), team);
        send(&mut store, (0, 2, 20), team);
        send(&mut store, (1, 2, 21), team);
        // Two of three are wasted by now, but were not when those two came.
        send(&mut store, (2, 2, 22), team);
        send(&mut store, (12, 1, 12), team);
        let order = [(); 6].map(|()| next(&mut store, team));
        assert_eq!(order, [2, 10, 11, 12, 0, 1]);
    });
}

#[test]
fn a_probe_goes_depth_first_and_then_gives_way_to_the_ranks() {
    on_threads(|team| {
        let (mut store, mut order) = (
            Store::new(Purpose {
                probe: 2,
                ..PURPOSE
            }),
            Vec::new(),
        );
        for numbers in [&[1, 2][..], &[3], &[4, 5], &[], &[]] {
            (numbers.iter()).for_each(|&it| send(&mut store, (it, 1, it as u32), team));
            order.push(next(&mut store, team));
        }
        assert_eq!(order, [2, 3, 1, 4, 5]);
    });
}

#[test]
fn a_cursor_follows_changes_and_gives_equal_states_equal_roots() {
    for words in [1, 5, 6, 7, 19, 200] {
        on_threads(|team| {
            let store = store(words, Strategy::Breadth, true);
            let met = team.map(&mut [(); THREADS], |seed, ()| {
                let (rng, mut cursor) = (&mut Rng::with_seed(seed as u64), store.cursor().unwrap());
                let (mut state, mut loaded) = (vec![0; words], vec![9; words]);
                let (mut outbox, mut met) = (store.outbox(), Vec::new());
                for message in 0..120 {
                    let (mut next, written) = (
                        state.clone(),
                        BTreeSet::from([0; 3].map(|_| rng.usize(..words))),
                    );
                    written
                        .iter()
                        .for_each(|&word| next[word] = rng.u64(..3) << 62);
                    let (hash, held) = cursor.hold(&next, written.into_iter());
                    outbox.ways.push(Way::default());
                    outbox.seal(hash, &held);
                    let held = Cursor::held(&outbox, message);
                    cursor.release(&store.dictionary, &mut outbox, message);
                    met.push((next.clone(), hash, outbox.message(message).state.to_vec()));
                    if rng.bool() {
                        cursor.move_to(held);
                        state = next;
                    } else if rng.bool() {
                        let (earlier, _, root) = &met[rng.usize(..met.len())];
                        cursor.decode(&store.dictionary, root);
                        state.clone_from(earlier);
                    }
                    let (current, changed) = cursor.take_changed();
                    changed.for_each(|word| loaded[word] = current[word]);
                    assert_eq!(loaded, state);
                }
                met
            });
            let (mut by_state, mut by_root) = (BTreeMap::new(), BTreeMap::new());
            for (state, hash, root) in met.iter().flatten() {
                assert_eq!(by_state.entry(state).or_insert((hash, root)), &(hash, root));
                assert_eq!(by_root.entry(root).or_insert(state), &state);
            }
        });
    }
}

#[test]
fn a_way_gives_back_its_choices() {
    let (rng, mut paths) = (&mut Rng::with_seed(5), Paths::new(9));
    let (mut way, mut choices) = (Way::default(), Vec::new());
    for step in 0..1_000 {
        let choice = if step % 300 < 150 || rng.bool() {
            0
        } else {
            rng.u32(..) >> rng.u8(..32)
        };
        way = way.then(choice, 1);
        choices.push(choice);
        assert_eq!(
            paths::choices(&way, |node| paths.get(node.index())),
            choices
        );
        if !way.can_go_on() || rng.u8(..100) == 0 {
            let link = paths.link(&way);
            way = Way::to(paths.push(link), way.rank);
        }
    }
    assert_eq!(way.rank, 1_000);
}

#[test]
fn the_residue_is_the_states_that_lead_to_a_cycle() {
    let mut sizes = BTreeSet::new();
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let target = |rng: &mut Rng, source: u64| match rng.u8(..40) {
            0 if seed > 0 => rng.u64(..300),
            _ => source + rng.u64(1..60),
        };
        let edges = |source| {
            Vec::from_iter(
                (0..rng.u8(1..4))
                    .map(|_| target(rng, source))
                    .filter(|&it| it < 300),
            )
        };
        let edges: Vec<_> = (0..300).map(edges).collect();
        let mut remaining = BTreeSet::from_iter(0..300);
        while let Some(&leaf) = (remaining.iter())
            .find(|&&it| !edges[it as usize].iter().any(|to| remaining.contains(to)))
        {
            remaining.remove(&leaf);
        }
        sizes.insert(remaining.len());
        on_threads(|team| {
            let mut store = store(1, Strategy::Breadth, false);
            let mut sent = vec![(point(0), Way::default().then(0, 0))];
            while !sent.is_empty() || store.statistics().waiting() > 0 {
                store.receive(&[post(&store, &sent)], team).unwrap();
                sent.clear();
                for source in select(&mut store, 20, team) {
                    let targets = &edges[plain(&store, &source).0[0] as usize];
                    let way = Way::to(source.node, source.rank)
                        .then(1 << 20, 1)
                        .then(2, 0);
                    sent.extend(targets.iter().map(|&target| (point(target), way)));
                }
            }
            let residue = store
                .residue(team, &Limits::new(&Options::default()))
                .unwrap();
            assert_eq!(residue.is_empty(), !remaining.contains(&0));
            for member in store.members() {
                assert_eq!(
                    residue.contains(member.node),
                    remaining.contains(&plain(&store, &member).0[0])
                );
            }
        });
    }
    assert!(sizes.contains(&0) && sizes.len() > 5, "{sizes:?}");
}

#[test]
fn a_full_store_refuses_a_round_whole() {
    for room in [(2 * NODES_PER_STATE, 100), (100, 3)] {
        on_threads(|team| {
            let mut store = store(1, Strategy::Breadth, false);
            let sent = [0, 1, 2].map(|it| (point(it), Way::default().then(0, 0)));
            store.room = room;
            let refused = store.receive(&[post(&store, &sent)], team);
            assert_eq!(
                (refused, store.statistics().stored()),
                (Err(Obstacle::TooManyStates.into()), 0)
            );
            assert_eq!(store.receive(&[post(&store, &sent[..2])], team), Ok(()));
        });
    }
}

#[test]
fn an_arena_keeps_its_items_wherever_it_moves_them() {
    let (mut arena, mut plain) = (Arena::<[u8; 10]>::default(), Vec::new());
    for round in 0..19_u8 {
        let new = arena.lengthen(1 << round);
        assert!(new.iter().all(|item| *item == [0; 10]));
        new.fill([round; 10]);
        plain.resize(arena.len(), [round; 10]);
        assert!(arena[..] == plain);
    }
    let bytes = borsh::to_vec(&arena).unwrap();
    assert!(borsh::from_slice::<Arena<[u8; 10]>>(&bytes).unwrap()[..] == plain);
    assert!(borsh::from_slice::<Arena<u64>>(&[0x7f; 64]).is_err());
    arena.clear();
    assert_eq!(arena.lengthen(5), [[0; 10]; 5]);
}

#[test]
fn a_wrong_id_is_a_panic_and_never_a_stray_read() {
    let store = store(9, Strategy::Breadth, false);
    let states = &store.shard(0).states;
    let misuses: [&dyn Fn(); 4] = [
        &|| _ = states.key(ZoneId(7))[0],
        &|| _ = states.state(7),
        &|| _ = store.choices(&Way::to(NodeId::new(3, 7), 0)),
        &|| {
            store
                .cursor()
                .unwrap()
                .decode(&store.dictionary, &[1 << 20, 0])
        },
    ];
    for misuse in misuses {
        assert!(catch_unwind(AssertUnwindSafe(misuse)).is_err());
    }
}

#[test]
fn a_store_gets_the_same_from_parcels_as_from_the_outboxes_they_were_packed_from() {
    for words in [3, 41] {
        let (rng, options) = (&mut Rng::with_seed(5), Options::default());
        let team = Team::new(1, &options);
        let [mut near, mut far] = [(); 2].map(|()| store(words, Strategy::Breadth, false));
        let sent = |choice| (random_state(rng, words), Way::default().then(choice, 0));
        let sent: Vec<_> = (0..600).map(sent).collect();
        let outboxes = Vec::from_iter(sent.chunks(200).map(|part| post(&near, part)));
        let (mut inbound, mut dropped) = (far.outbox(), 0);
        for shard in 0..SHARDS {
            let [from, to] = [&near, &far].map(|it| parcel::Packer {
                dictionary: &it.dictionary,
                words,
            });
            let mut parcel = Vec::new();
            dropped += from.pack(&outboxes, shard, &mut parcel).unwrap().zones;
            to.unpack(&parcel, shard, &mut inbound).unwrap();
        }
        assert!(dropped > 100 && inbound.ways.len() + dropped == sent.len());
        near.receive(&outboxes, team).unwrap();
        far.receive(&[inbound], team).unwrap();
        let [near, far] = [near, far].map(|store| {
            let path = |it: &Source| store.choices(&Way::to(it.node, 0));
            BTreeSet::from_iter(store.members().map(|it| (plain(&store, &it), path(&it))))
        });
        assert_eq!(near, far);
    }
}
