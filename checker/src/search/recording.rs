//! Hands the states of a finished search to a [`Recorder`], for a certificate.

use super::expander::Expander;
use super::{Context, ZoneGraph};
use crate::evidence::{Entry, Evidence, Legend, Recorder};
use crate::limits::reserve;
use crate::symbolic::abstraction::UNUSED;
use crate::symbolic::halt::Fallible;
use crate::symbolic::store::{Source, Store};
use crate::symbolic::successor::Stay;
use crate::zone::{ClockIndex, Lane, Subsumption};

/// The most zones in one entry, and the entries in one part.
const ZONES: usize = 256;
const ENTRIES: usize = 4096;
/// Beyond every constant. With such bounds, a zone simulates only those that it includes.
const EXACT: i64 = 1 << 32;

/// The store must hold every state that was explored, or one that subsumes it.
pub(super) fn record<T: Lane>(
    recorder: &dyn Recorder,
    context: &Context<'_>,
    graph: &ZoneGraph<'_>,
    store: &Store<T>,
) -> Fallible<Evidence> {
    let words = graph.abstraction.packing.words();
    reserve(store.most_stored() * (size_of::<Source>() + 8 * (words + 4)));
    let members = Vec::from_iter(store.members());
    let states = members.chunk_by(|a, b| (a.node.shard(), a.entry) == (b.node.shard(), b.entry));
    let (mut expander, mut packed, mut groups) =
        (Expander::new(graph, store), Vec::new(), Vec::new());
    for state in states {
        load(&mut expander, store, &state[0]);
        // The search may have evaluated the invariant only on arriving, with a meta variable that the
        // state lacks. It then starts again.
        expander.symbolic.discrete.stay()?;
        groups.extend(state.chunks(ZONES).map(|group| (packed.len(), group)));
        packed.extend_from_slice(&expander.symbolic.discrete.source);
    }
    // Neighbours that are alike compress well.
    groups.sort_by_key(|it| &packed[it.0..][..words]);
    let legend = graph.abstraction.legend();
    let set = recorder.begin(&legend);
    let add = |part, groups: &mut &[(usize, &[Source])]| {
        context.limits.enforce(|| {
            let mut expander = Expander::new(graph, store);
            let entries = groups
                .iter()
                .map(|it| entry(&mut expander, store, &legend, it.1));
            recorder.add(set, part, &Vec::from_iter(entries));
        })
    };
    let added = (context.team()).map(&mut Vec::from_iter(groups.chunks(ENTRIES)), add);
    added.into_iter().collect::<Result<(), _>>()?;
    let count = members.len() as u64;
    Ok(Evidence::States { set, count })
}

fn load<T: Lane>(expander: &mut Expander<'_, T>, store: &Store<T>, it: &Source) {
    let states = &store.shard(it.node.shard()).states;
    expander.load(&store.dictionary, states.state(it.entry));
}

fn entry<T: Lane>(
    expander: &mut Expander<'_, T>,
    store: &Store<T>,
    legend: &Legend,
    group: &[Source],
) -> Entry {
    load(expander, store, &group[0]);
    let symbolic = &mut expander.symbolic;
    for it in group {
        (symbolic.zones).push(store.shard(it.node.shard()).states.key(it.zone()));
    }
    let (abstraction, space) = (symbolic.discrete.abstraction, symbolic.space());
    let bounds = |clock: ClockIndex| {
        let [lower, upper] = symbolic
            .zones
            .lu(clock)
            .map(|it| match abstraction.subsumption {
                Subsumption::Inclusion => EXACT,
                Subsumption::Simulation => (it * abstraction.system.unit).max(UNUSED),
            });
        (clock.0, lower, upper)
    };
    let zones =
        (0..group.len()).flat_map(|it| symbolic.within_invariant(it, &space, &Stay::default()));
    let zones = zones.map(|zone| {
        let constraints = zone.fewest_constraints().map(|it| space.global(it));
        Vec::from_iter(constraints.map(|it| abstraction.difference(it)))
    });
    let mut zones = Vec::from_iter(zones);
    zones.sort_unstable();
    Entry {
        values: abstraction.values(legend, &symbolic.discrete.machine.memory),
        bounds: symbolic.zones.clocks().skip(1).map(bounds).collect(),
        zones,
    }
}
