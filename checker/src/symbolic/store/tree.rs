//! Tree compression of wide discrete states (Laarman, van de Pol and Weber, 2011).
//!
//! The packed state is the leaves of a tree, two words to each, whose inner nodes hold the ids of
//! three children. Only the root is stored with the state; the other nodes are shared through the
//! [`Dictionary`]. A worker keeps the tree of the last state that it met, so going to another costs
//! only the paths above the words that differ.

use super::dictionary::{Dictionary, ID_BITS, Node};
use super::outbox::Outbox;
use crate::support::hash::hash_words;
use crate::zone::Lane;

/// The words of a root.
pub(super) const ROOT_WORDS: usize = 2;

#[inline(always)]
fn child(node: Node, index: usize) -> u64 {
    let bits = u128::from(node[1]) << 64 | u128::from(node[0]);
    (bits >> (index as u32 * ID_BITS)) as u64 % (1 << ID_BITS)
}

#[inline(always)]
fn with_child(node: Node, index: usize, id: u64) -> Node {
    let change = u128::from(child(node, index) ^ id) << (index as u32 * ID_BITS);
    [node[0] ^ change as u64, node[1] ^ (change >> 64) as u64]
}

/// What changing one word adds to the hash of a state. The hash is a sum over the words, so it
/// depends on no id.
#[inline(always)]
fn hash_change(word: usize, old: u64, new: u64) -> u64 {
    hash_words(&[word as u64, new]).wrapping_sub(hash_words(&[word as u64, old]))
}

/// One worker's current wide state, and the successors of it that are *held*: sealed in an outbox,
/// with only their changes in place of a root.
pub(crate) struct Cursor {
    words: Vec<u64>,
    hash: u64,
    /// The tree, from the root on: the children of node `i` are `3i + 1` to `3i + 3`.
    nodes: Vec<Node>,
    first_leaf: usize,
    /// The leaves that may differ from their words.
    stale: Vec<u32>,
    /// The words that have changed since they were last [taken](Self::take_changed).
    changed: Vec<u32>,
    /// The words in which the held successors differ from their sources, with their values.
    held: Vec<(u32, u64)>,
}

/// What a held successor's message has as its state: where its changes start and end.
type Held = [u64; ROOT_WORDS];

impl Cursor {
    /// Starts at a state of this many words, all zero; unless the states are not compressed.
    pub fn over(dictionary: &Dictionary, words: usize) -> Option<Self> {
        let inner = (words.div_ceil(2) / 2).max(1);
        dictionary.is_used().then(|| Self {
            words: vec![0; 2 * (2 * inner + 1)],
            hash: 0,
            nodes: vec![[0, 0]; 3 * inner + 1],
            first_leaf: inner,
            stale: Vec::new(),
            changed: (0..words as u32).collect(),
            held: Vec::new(),
        })
    }

    /// The current state, perhaps with zeros after it, and the words that have changed since the
    /// last call.
    #[inline]
    pub fn take_changed(&mut self) -> (&[u64], impl Iterator<Item = usize>) {
        (&self.words, self.changed.drain(..).map(|it| it as usize))
    }

    /// Asks for the children of a root.
    #[inline]
    pub fn prefetch(dictionary: &Dictionary, root: &[u64]) {
        (0..3).for_each(|index| dictionary.prefetch(child([root[0], root[1]], index)));
    }

    /// Moves to the state with this root, and forgets the held successors.
    pub fn decode(&mut self, dictionary: &Dictionary, root: &[u64]) {
        self.held.clear();
        self.descend(dictionary, 0, [root[0], root[1]]);
        while let Some(leaf) = self.stale.pop() {
            let first = 2 * (leaf as usize - self.first_leaf);
            for (word, value) in (first..).zip(self.nodes[leaf as usize]) {
                let old = std::mem::replace(&mut self.words[word], value);
                if old != value {
                    self.hash = self.hash.wrapping_add(hash_change(word, old, value));
                    self.changed.push(word as u32);
                }
            }
        }
    }

    fn descend(&mut self, dictionary: &Dictionary, place: usize, node: Node) {
        let old = std::mem::replace(&mut self.nodes[place], node);
        if place >= self.first_leaf {
            return self.stale.push(place as u32);
        }
        let differing = || (0..3).filter(|&index| child(old, index) != child(node, index));
        differing().for_each(|index| dictionary.prefetch(child(node, index)));
        for index in differing() {
            let below = dictionary.node(child(node, index));
            self.descend(dictionary, 3 * place + 1 + index, below);
        }
    }

    /// Changes a word of the current state, which can then only be [encoded](Self::encode).
    #[inline]
    pub(super) fn set(&mut self, word: u32, value: u64) {
        self.words[word as usize] = value;
        self.stale.push(self.first_leaf as u32 + word / 2);
    }

    /// The root of the current state.
    pub(super) fn encode(&mut self, dictionary: &Dictionary) -> Node {
        // Parents join the queue in descending order too, so each comes after all its children.
        self.stale.sort_unstable_by(|a, b| b.cmp(a));
        let mut next = 0;
        while let Some(place) = self.stale.get(next).map(|&it| it as usize) {
            next += 1;
            if let Some(leaf) = place.checked_sub(self.first_leaf) {
                let node = [self.words[2 * leaf], self.words[2 * leaf + 1]];
                if std::mem::replace(&mut self.nodes[place], node) == node {
                    continue;
                }
            }
            let (parent, id) = ((place - 1) / 3, dictionary.intern(self.nodes[place]));
            self.nodes[parent] = with_child(self.nodes[parent], (place - 1) % 3, id);
            if parent != 0 && self.stale.last() != Some(&(parent as u32)) {
                self.stale.push(parent as u32);
            }
        }
        self.stale.clear();
        self.nodes[0]
    }

    /// Holds a successor that differs from the current state in at most the given words. Gives the
    /// hash and the state to seal it with.
    #[inline]
    pub fn hold(&mut self, state: &[u64], words: impl Iterator<Item = usize>) -> (u64, Held) {
        let (start, mut hash) = (self.held.len(), self.hash);
        for word in words.filter(|&word| state[word] != self.words[word]) {
            hash = hash.wrapping_add(hash_change(word, self.words[word], state[word]));
            self.held.push((word as u32, state[word]));
        }
        (hash, [start as u64, self.held.len() as u64])
    }

    /// Moves to a held successor of the current state. Moving to the result leads back.
    #[inline]
    pub fn move_to(&mut self, (hash, held): (u64, Held)) -> (u64, Held) {
        for (word, value) in &mut self.held[held[0] as usize..held[1] as usize] {
            std::mem::swap(&mut self.words[*word as usize], value);
            self.changed.push(*word);
            self.stale.push(self.first_leaf as u32 + *word / 2);
        }
        (std::mem::replace(&mut self.hash, hash), held)
    }

    /// The held successor in a message.
    #[inline(always)]
    pub fn held<T: Lane>(outbox: &Outbox<T>, message: usize) -> (u64, Held) {
        let message = outbox.message(message);
        (message.hash, [message.state[0], message.state[1]])
    }

    /// Gives a held successor of the current state its root, so that its message can be sent.
    pub fn release<T: Lane>(
        &mut self,
        dictionary: &Dictionary,
        outbox: &mut Outbox<T>,
        message: usize,
    ) {
        let (changed, back) = (
            self.changed.len(),
            self.move_to(Self::held(outbox, message)),
        );
        outbox.restate(message, &self.encode(dictionary));
        self.move_to(back);
        self.changed.truncate(changed);
    }
}
