//! A term in which it is not yet known which values are names and which are numbers.

use std::ops::Range;

use hashbrown::HashMap;

use crate::reductions::symmetry::terms::{Atom, Head, Term, Terms};
use crate::support::graph::UnionFind;

/// Values that may meet. The sort of a cell has the cell's number.
pub(in crate::reductions::symmetry) type Sort = u32;
pub(in crate::reductions::symmetry) type PartId = u32;

/// A range of more values than this is not one of names.
const MAX_NAMES: i64 = 1 << 14;

/// Why the values of a sort are more than names, with the most telling cause first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::reductions::symmetry) enum Numeric {
    Ordered,
    Iterated,
    Computed,
    Timed,
    Measured,
    Many,
}

#[derive(Clone, Debug)]
pub(in crate::reductions::symmetry) enum Part {
    Atom(Atom),
    Value(Sort, i32),
    /// The values of a sort that lie between two bounds.
    Range(Sort, i32, i32),
    Table(usize),
    Node(Head, Range<u32>),
}

pub(in crate::reductions::symmetry) struct Draft {
    parts: Vec<Part>,
    children: Vec<PartId>,
    sorts: UnionFind,
    /// Right for the sorts that stand for their set.
    numeric: Vec<Option<Numeric>>,
    /// Every value that a name can have is among these, each a sort and a range.
    mentions: Vec<(Sort, i32, i32)>,
    /// The part of each process.
    pub processes: Vec<PartId>,
}

/// The atoms of the values that are names.
pub(super) struct Names {
    sorts: HashMap<Sort, Range<Atom>>,
    /// For every atom.
    pub numerals: Vec<i32>,
}

impl Names {
    pub fn of(&self, draft: &Draft, sort: Sort) -> Range<Atom> {
        let atoms = self.sorts.get(&draft.root(sort));
        atoms.cloned().unwrap_or_default()
    }

    fn within(&self, draft: &Draft, sort: Sort, low: i32, high: i32) -> Range<Atom> {
        let atoms = self.of(draft, sort);
        let numerals = &self.numerals[atoms.start as usize..atoms.end as usize];
        let first = numerals.partition_point(|&numeral| numeral < low);
        let end = numerals.partition_point(|&numeral| numeral <= high);
        atoms.start + first as Atom..atoms.start + end as Atom
    }

    /// The term of a value that was mentioned.
    pub fn term(&self, draft: &Draft, sort: Sort, value: i32, terms: &mut Terms) -> Term {
        if draft.numeric(sort).is_some() {
            return terms.add(Head::Number(value), &mut Vec::new());
        }
        let atom = self.within(draft, sort, value, value).next();
        atom.expect("the value was mentioned")
    }
}

impl Draft {
    pub(super) fn new(cells: usize) -> Self {
        Self {
            parts: Vec::new(),
            children: Vec::new(),
            sorts: UnionFind::new(cells),
            numeric: vec![None; cells],
            mentions: Vec::new(),
            processes: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.parts.len()
    }

    pub fn part(&self, part: PartId) -> &Part {
        &self.parts[part as usize]
    }

    pub fn children(&self, children: &Range<u32>) -> &[PartId] {
        &self.children[children.start as usize..children.end as usize]
    }

    pub(super) fn add(&mut self, part: Part) -> PartId {
        if let Part::Value(sort, value) = part {
            self.mention(sort, value, value);
        }
        self.parts.push(part);
        self.parts.len() as PartId - 1
    }

    pub(super) fn node(&mut self, head: Head, children: &[PartId]) -> PartId {
        let start = self.children.len() as u32;
        self.children.extend(children);
        self.add(Part::Node(head, start..self.children.len() as u32))
    }

    pub(super) fn sort(&mut self) -> Sort {
        self.numeric.push(None);
        self.sorts.push()
    }

    /// The sort that stands for all that have met this one.
    pub fn root(&self, sort: Sort) -> Sort {
        self.sorts.leader(sort)
    }

    pub fn numeric(&self, sort: Sort) -> Option<Numeric> {
        self.numeric[self.root(sort) as usize]
    }

    /// Merges two sorts. Gives whether they had not met before.
    pub(super) fn unite(&mut self, a: Sort, b: Sort) -> bool {
        let causes = [self.numeric(a), self.numeric(b)];
        let united = self.sorts.union(a, b);
        for cause in causes.into_iter().flatten() {
            self.count(a, cause);
        }
        united
    }

    /// Makes a sort one of numbers.
    pub(super) fn count(&mut self, sort: Sort, cause: Numeric) {
        let root = self.root(sort) as usize;
        self.numeric[root] = Some(self.numeric[root].map_or(cause, |known| known.min(cause)));
    }

    pub(super) fn mention(&mut self, sort: Sort, low: i32, high: i32) {
        if i64::from(high) - i64::from(low) < MAX_NAMES {
            self.mentions.push((sort, low, high));
        } else {
            self.count(sort, Numeric::Many);
        }
    }

    /// Numbers the names, from this atom on.
    pub(super) fn names(&self, first: Atom) -> Names {
        let named = self
            .mentions
            .iter()
            .filter(|it| self.numeric(it.0).is_none());
        let mut ranges: Vec<_> = named
            .map(|&(sort, low, high)| (self.root(sort), low, high))
            .collect();
        ranges.sort_unstable();
        let (mut sorts, mut numerals) = (HashMap::new(), vec![0; first as usize]);
        for ranges in ranges.chunk_by(|a, b| a.0 == b.0) {
            let (start, mut next) = (numerals.len() as Atom, i64::MIN);
            for &(_, low, high) in ranges {
                numerals.extend((next.max(low.into())..=high.into()).map(|value| value as i32));
                next = next.max(i64::from(high) + 1);
            }
            sorts.insert(ranges[0].0, start..numerals.len() as Atom);
        }
        Names { sorts, numerals }
    }

    /// The term of each part, unless ranges hold more names than the budget.
    pub(super) fn write(
        &self,
        names: &Names,
        tables: &[Term],
        terms: &mut Terms,
        mut budget: usize,
    ) -> Option<Vec<Term>> {
        let (mut written, mut ranges, mut list) = (Vec::new(), HashMap::new(), Vec::new());
        for part in &self.parts {
            list.clear();
            written.push(match *part {
                Part::Atom(atom) => atom,
                Part::Value(sort, value) => names.term(self, sort, value, terms),
                Part::Range(sort, low, high) if self.numeric(sort).is_some() => {
                    terms.add(Head::Interval(low, high), &mut list)
                }
                Part::Range(sort, low, high) => {
                    let atoms = names.within(self, sort, low, high);
                    if !ranges.contains_key(&atoms) {
                        budget = budget.checked_sub(atoms.len())?;
                        list.extend(atoms.clone());
                    }
                    *ranges
                        .entry(atoms)
                        .or_insert_with(|| terms.add(Head::Set, &mut list))
                }
                Part::Table(table) => tables[table],
                Part::Node(head, ref children) => {
                    list.extend(
                        self.children(children)
                            .iter()
                            .map(|&it| written[it as usize]),
                    );
                    terms.add(head, &mut list)
                }
            });
        }
        Some(written)
    }
}
