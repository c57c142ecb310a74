//! A network and its queries as one term over atoms, so that a renaming can be checked.
//!
//! Each term is stored once, and the children of a term whose order has no meaning are sorted. A
//! permutation of the atoms is then an automorphism if it maps the root to itself.

use std::hash::BuildHasher;

use bitvec::prelude::bitvec;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::network::{BinaryOp, Quantifier, Relation, Storage, UnaryOp, Urgency};

/// Something that a symmetry may rename: a cell, a process, a clock, a channel, a process's event,
/// or a value that serves only as a name. It is also a term.
pub(super) type Atom = u32;
pub(super) type Term = u32;

/// What a term says of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Head {
    Atom,
    /// A value that is more than a name.
    Number(i32),
    Interval(i32, i32),
    List,
    /// The children are in any order, and repeats do not count.
    Set,
    /// A conjunction or a disjunction, in any order; and one that goes from left to right.
    Junction(bool),
    Chain(bool),
    /// The children are added, in any order.
    Sum,
    /// Operands, each with its depth in the tree of additions.
    OrderedSum,
    /// The children are equal, in any order.
    Same,
    Not,
    Unary(UnaryOp),
    Binary(BinaryOp),
    Conditional,
    Quantified(Quantifier),
    At(u32),
    /// A table from indices to atoms, and the indices.
    Lookup,
    Load,
    Assign(Option<BinaryOp>, bool),
    Copy,
    EqualRuns,
    SetClock,
    Clock(Relation),
    Rate,
    Deadlock,
    Call,
    Function,
    Evaluate,
    If,
    Loop(bool),
    ForEach,
    Break,
    Continue,
    Return,
    Assert,
    Variable(Storage),
    /// A channel: whether it is broadcast, whether it is urgent, and its priority.
    Channel(bool, bool, i32),
    Location(Urgency),
    Edge(u32, u32),
    Send,
    Receive,
    Process(i32),
    Member(bool),
    Vector,
    /// Processes whose order of evaluation matters.
    Order,
}

impl Head {
    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Set | Self::Junction(_) | Self::Sum | Self::Same)
    }

    fn arrange(self, children: &mut Vec<Term>) {
        if !self.is_ordered() {
            children.sort_unstable();
        }
        if matches!(self, Self::Set | Self::Junction(_)) {
            children.dedup();
        }
    }
}

/// Children come before their parents, and the atoms first of all.
pub(super) struct Terms {
    pub atoms: usize,
    heads: Vec<Head>,
    /// Where each term's children start, and at the end their number.
    starts: Vec<u32>,
    children: Vec<Term>,
    table: HashTable<(u64, Term)>,
    hasher: DefaultHashBuilder,
}

impl Terms {
    pub fn new(atoms: usize) -> Self {
        Self {
            atoms,
            heads: vec![Head::Atom; atoms],
            starts: vec![0; atoms + 1],
            children: Vec::new(),
            table: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.heads.len()
    }

    pub fn head(&self, term: Term) -> Head {
        self.heads[term as usize]
    }

    pub fn head_hash(&self, term: Term) -> u64 {
        self.hasher.hash_one(self.head(term))
    }

    pub fn children(&self, term: Term) -> &[Term] {
        let term = term as usize;
        &self.children[self.starts[term] as usize..self.starts[term + 1] as usize]
    }

    /// The term, or else its hash.
    fn find(&self, head: Head, children: &mut Vec<Term>) -> Result<Term, u64> {
        head.arrange(children);
        let hash = self.hasher.hash_one((head, &*children));
        let same = |&(_, term): &(u64, Term)| {
            self.head(term) == head && self.children(term) == &children[..]
        };
        self.table.find(hash, same).map(|found| found.1).ok_or(hash)
    }

    pub fn add(&mut self, head: Head, children: &mut Vec<Term>) -> Term {
        self.find(head, children).unwrap_or_else(|hash| {
            let term = self.len() as Term;
            self.heads.push(head);
            self.children.extend(&*children);
            self.starts.push(self.children.len() as u32);
            self.table
                .insert_unique(hash, (hash, term), |entry| entry.0);
            term
        })
    }

    /// The terms that are part of a root, but for the atoms, with children first.
    pub fn below(&self, root: Term) -> Vec<Term> {
        let mut wanted = bitvec![0; self.len()];
        wanted.set(root as usize, true);
        let mut below = Vec::new();
        for term in (self.atoms as Term..=root).rev() {
            if wanted[term as usize] {
                below.push(term);
                for &child in self.children(term) {
                    wanted.set(child as usize, true);
                }
            }
        }
        below.reverse();
        below
    }

    /// Whether a permutation of the atoms maps a root, given as all that is [below](Self::below)
    /// it, to itself.
    pub fn is_invariant(&self, below: &[Term], permutation: &[Atom]) -> bool {
        let mut images = permutation.to_vec();
        images.extend(self.atoms as Term..self.len() as Term);
        let mut children = Vec::new();
        for &term in below {
            children.clear();
            children.extend(self.children(term).iter().map(|&it| images[it as usize]));
            if children != self.children(term) {
                let Ok(image) = self.find(self.head(term), &mut children) else {
                    return false;
                };
                images[term as usize] = image;
            }
        }
        below
            .last()
            .is_none_or(|&root| images[root as usize] == root)
    }

    /// What a permutation of the atoms makes of one term, if that is a term.
    pub fn image(
        &self,
        term: Term,
        permutation: &[Atom],
        known: &mut HashMap<Term, Term>,
    ) -> Option<Term> {
        if let Some(&image) = permutation.get(term as usize).or(known.get(&term)) {
            return Some(image);
        }
        let mut children = Vec::new();
        for &child in self.children(term) {
            children.push(self.image(child, permutation, known)?);
        }
        let image = self.find(self.head(term), &mut children).ok()?;
        known.insert(term, image);
        Some(image)
    }
}
