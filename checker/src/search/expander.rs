//! One worker's way from stored states to messages, through the states that need not be stored.

use super::ZoneGraph;
use super::spacing::{Spacing, is_committed};
use super::successors::{Findings, Rules, Sender, Successors};
use crate::reductions::local_time::{LocalTime, Samples};
use crate::symbolic::halt::Fallible;
use crate::symbolic::store::{
    Choices, Cursor, Dictionary, Layer, Message, Outbox, Shard, Source, Store, Way,
};
use crate::symbolic::successor::{Exits, SymbolicState};
use crate::zone::{Block, Lane};

/// The most zones of one discrete state that are decoded together. They fit a mask.
const GROUP: usize = 64;
const LOOKAHEAD: usize = 6;

/// What an expansion goes by, and where its results go.
pub(super) struct Expansion<'a, T: Lane, R: Rules<T>> {
    pub rules: &'a R,
    pub dictionary: &'a Dictionary,
    pub spacing: &'a Spacing,
    pub outbox: &'a mut Outbox<T>,
    pub findings: Findings<R::Note>,
}

/// Aligned so that two workers never share a cache line.
#[repr(align(128))]
pub(super) struct Expander<'s, T> {
    pub symbolic: SymbolicState<'s, T>,
    sender: Sender<'s, T>,
}

impl<'s, T: Lane> Expander<'s, T> {
    pub fn new(graph: &'s ZoneGraph<'s>, store: &Store<T>) -> Self {
        Self {
            symbolic: SymbolicState::new(&graph.abstraction),
            sender: Sender {
                strategy: store.strategy(),
                sources: Vec::new(),
                cursor: store.cursor(),
                canonicaliser: graph.canonicaliser(),
                stepper: None,
                exits: Exits::default(),
                stubborn: None,
                layer: None,
            },
        }
    }

    /// Sends the target of the current step as the initial state with this number, unless its zone
    /// is empty. The expander is then of use for initial states only.
    pub fn send_initial(&mut self, number: u32, dictionary: &Dictionary, outbox: &mut Outbox<T>) {
        let (
            SymbolicState {
                discrete, zones, ..
            },
            cursor,
        ) = (&mut self.symbolic, &mut self.sender.cursor);
        zones.plan(discrete);
        if zones.advance(0, &mut outbox.keys) {
            let state = &discrete.step.target;
            outbox.ways.push(Way::default().then(number, 0));
            Sender::seal(cursor, outbox, state, 0..state.len(), (0, false));
            if let Some(cursor) = cursor {
                cursor.release(dictionary, outbox, outbox.len() - 1);
            }
        }
    }

    /// Begins a task: in local time if the round is, and in a layer if the search sweeps.
    pub fn begin(&mut self, local: &LocalTime, layer: Option<Layer>) {
        self.sender.layer = layer;
        let (abstraction, stepper) = (
            self.symbolic.discrete.abstraction,
            self.sender.stepper.take(),
        );
        self.sender.stepper =
            (local.active).then(|| stepper.unwrap_or_else(|| local.stepper(abstraction)));
    }

    /// Ends a task, and gives what it has seen of local time.
    pub fn end(&mut self) -> Samples {
        let stepper = self.sender.stepper.as_mut();
        stepper.map_or_else(Samples::default, |it| std::mem::take(&mut it.samples))
    }

    /// Moves to a discrete state, given as it is stored.
    #[inline]
    pub fn load(&mut self, dictionary: &Dictionary, state: &[u64]) {
        let Some(cursor) = &mut self.sender.cursor else {
            return self.symbolic.load(state);
        };
        cursor.decode(dictionary, state);
        let (state, changed) = cursor.take_changed();
        self.symbolic.load_words(state, changed);
    }

    /// Takes up some zones of the discrete state, each with the way to it.
    #[inline]
    pub fn enter<'k>(&mut self, group: impl Iterator<Item = (Way, &'k [Block<T>])> + Clone) {
        self.sender.sources.clear();
        for (way, key) in group.clone() {
            self.sender.sources.push((way, Choices::default()));
            self.symbolic.zones.push(key);
        }
        if let Some(canonicaliser) = &mut self.sender.canonicaliser {
            let keys = group.map(|(_, key)| key);
            canonicaliser.enter(&self.symbolic.discrete, &self.symbolic.zones, keys);
        }
    }

    /// Explores some of a shard's batch, until the outbox has this many bytes. Gives how many.
    pub fn explore<R: Rules<T>>(
        &mut self,
        shard: &Shard<T>,
        batch: &[Source],
        most_bytes: usize,
        expansion: &mut Expansion<'_, T, R>,
    ) -> Fallible<usize> {
        let splits = self.symbolic.discrete.abstraction.splits_zones();
        let largest = if splits || !expansion.rules.takes_groups() {
            1
        } else {
            GROUP
        };
        let (states, mut ahead, mut done) = (&shard.states, batch.iter(), 0);
        let mut prefetch = |count: usize| {
            for source in ahead.by_ref().take(count) {
                states.prefetch_entry(source.entry);
                states.prefetch_key(source.zone());
            }
        };
        prefetch(LOOKAHEAD);
        let runs = batch.chunk_by(|a, b| a.entry == b.entry);
        for group in runs.flat_map(|run| run.chunks(largest)) {
            if expansion.outbox.bytes() > most_bytes {
                break;
            }
            prefetch(group.len());
            done += group.len();
            self.load(expansion.dictionary, states.state(group[0].entry));
            if let Some(next) = batch.get(done).filter(|_| self.sender.cursor.is_some()) {
                Cursor::prefetch(expansion.dictionary, states.state(next.entry));
            }
            self.enter(
                group
                    .iter()
                    .map(|it| (Way::to(it.node, it.rank), states.key(it.zone()))),
            );
            if let Some(stepper) = &mut self.sender.stepper {
                stepper.enter(
                    &mut self.symbolic,
                    group.iter().map(|it| shard.attachment(it)),
                )?;
            }
            self.expand(expansion)?;
        }
        Ok(done)
    }

    /// Expands the zones that have been [entered](Self::enter), and then their successors that need
    /// not be stored. Ends with [`Halt::Enough`](crate::symbolic::halt::Halt) at a step that is an
    /// invalid evaluation.
    pub fn expand<R: Rules<T>>(&mut self, expansion: &mut Expansion<'_, T, R>) -> Fallible {
        let (first, zones) = (expansion.outbox.len(), self.sender.sources.len() as u64);
        expansion.findings.explored += zones;
        let mut successors = Successors {
            sender: &mut self.sender,
            outbox: &mut *expansion.outbox,
            findings: &mut expansion.findings,
            are_tracked: false,
            any_committed: false,
            are_partial: false,
            are_exits: false,
        };
        let counts = (expansion.rules).expand(&mut self.symbolic, &mut successors)?;
        let (any_committed, end) = (successors.any_committed, expansion.outbox.len());
        expansion.findings.explored -= if counts { 0 } else { zones };
        if end - first != 1 && !any_committed && self.sender.cursor.is_none() {
            return Ok(());
        }
        for message in first..end {
            let envelope = &mut expansion.outbox.envelopes[message];
            let is_in_transit = end - first == 1 || is_committed(envelope.class);
            envelope.is_sampled =
                is_in_transit && expansion.spacing.is_landmark(envelope.class, envelope.hash);
            let can_go_on =
                |it: Message<'_, T>| it.ways.iter().all(Way::can_go_on) && it.crossing().is_none();
            if is_in_transit && !envelope.is_sampled && can_go_on(expansion.outbox.message(message))
            {
                self.pass_through(message, expansion)?;
            } else if let Some(cursor) = &mut self.sender.cursor {
                cursor.release(expansion.dictionary, expansion.outbox, message);
            }
        }
        Ok(())
    }

    /// Takes back a message, and expands its zones in its place.
    fn pass_through<R: Rules<T>>(
        &mut self,
        number: usize,
        expansion: &mut Expansion<'_, T, R>,
    ) -> Fallible {
        let (outbox, mut back) = (&mut *expansion.outbox, None);
        let message = outbox.message(number);
        if let Some(cursor) = &mut self.sender.cursor {
            back = Some(cursor.move_to(Cursor::held(outbox, number)));
            let (state, changed) = cursor.take_changed();
            self.symbolic.load_words(state, changed);
        } else {
            self.symbolic.load(message.state);
        }
        let ways = message.ways.iter().enumerate();
        self.enter(ways.map(|(zone, &way)| (way, message.padded_key(zone))));
        outbox.withdraw(number);
        self.expand(expansion)?;
        if let Some((cursor, back)) = self.sender.cursor.as_mut().zip(back) {
            cursor.move_to(back);
        }
        Ok(())
    }
}
