//! The store, against a list that is searched from end to end.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::zone::LANES;

type Plain = (Vec<u64>, Vec<Block<i16>>);

fn random_state(rng: &mut Rng) -> Plain {
    let state = rng.u64(..40);
    let mut key = vec![[0; LANES]; [1, 3, 20][state as usize % 3]];
    for entry in key
        .as_flattened_mut()
        .iter_mut()
        .rev()
        .step_by(3)
        .take(state as usize % 5 + 1)
    {
        *entry = rng.i16(-40..40);
    }
    key[0][0] = key.len() as i16;
    (vec![state / 7, state % 7], key)
}

fn subsumes(a: &Plain, b: &Plain) -> bool {
    a.0 == b.0
        && a.1
            .as_flattened()
            .iter()
            .zip(b.1.as_flattened())
            .all(|(a, b)| a >= b)
}

fn contents(store: &Store<i16>) -> BTreeSet<Plain> {
    let plain = |waiting| {
        (
            store.state(&waiting).to_vec(),
            trimmed(store.key(&waiting)).to_vec(),
        )
    };
    store.since(&mut Mark::default()).map(plain).collect()
}

#[test]
fn the_store_keeps_exactly_the_maximal_states() {
    for insertion in [
        Insertion::InOrder,
        Insertion::ByShard(false),
        Insertion::ByShard(true),
    ] {
        let rng = &mut Rng::with_seed(7);
        let (mut store, mut plain) = (Store::new(2), BTreeSet::new());
        assert!(!store.subsumes(&[0, 0], &random_state(rng).1));
        for round in 0..12 {
            let (mut buffers, mut accepted) =
                ([SuccessorBuffer::new(2), SuccessorBuffer::new(2)], 0);
            for buffer in &mut buffers {
                for _ in 0..400 {
                    let state = random_state(rng);
                    buffer.keys.push(&state.1);
                    buffer.candidates.push(Candidate {
                        parent: NodeId::ROOT,
                        tag: 0,
                        rank: 0,
                    });
                    buffer.seal(&state.0);
                    if !plain.iter().any(|old| subsumes(old, &state)) {
                        plain.retain(|old| !subsumes(&state, old));
                        plain.insert(state);
                        accepted += 1;
                    }
                }
                buffer.sort();
            }
            let mut waiting = Vec::new();
            store.add(&buffers, insertion, |state, _| waiting.push(state));
            assert_eq!(
                (waiting.len(), store.statistics().stored),
                (accepted, plain.len())
            );
            if round % 4 == 3 {
                let keys = |store: &Store<i16>, waiting: &[Waiting]| -> Vec<_> {
                    waiting
                        .iter()
                        .map(|state| trimmed(store.key(state)).to_vec())
                        .collect()
                };
                let (before, count) = (keys(&store, &waiting), store.statistics().keys);
                store.collect(waiting.iter_mut());
                assert_eq!(keys(&store, &waiting), before);
                assert!(store.statistics().keys < count);
            }
            assert_eq!(contents(&store), plain);
            for asked in (0..200).map(|_| random_state(rng)) {
                let is_subsumed = plain.iter().any(|old| subsumes(old, &asked));
                assert_eq!(store.subsumes(&asked.0, &asked.1), is_subsumed);
            }
        }
    }
}
