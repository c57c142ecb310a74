//! Places. One whose address is computed becomes a table from its indices to atoms.

use std::ops::Range;

use smallvec::SmallVec;

use super::draft::{Draft, Names, Part, PartId, Sort};
use super::{Describer, Indescribable};
use crate::network::{Base, Expr, Place, Storage};
use crate::reductions::symmetry::terms::{Atom, Head, Term, Terms};

/// The interval of all integers.
pub(super) const ANY: (i64, i64) = (i32::MIN as i64, i32::MAX as i64);

/// What a place is used for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Cell,
    /// This many cells at once. The position among them is one more index.
    Run(u32),
    Clock,
    Channel,
    /// Only the place's address is taken.
    Address,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    usage: Usage,
    /// The offset of the fields, plus the base if that is known.
    offset: u64,
    /// The first value, the number of values and the stride of each index.
    indices: Vec<(i32, u32, u32)>,
}

pub(super) struct Table {
    shape: Shape,
    /// The atom of address 0; or none if the entries are addresses.
    origin: Option<Atom>,
    /// The sort of a base that is computed, and the addresses that it may be.
    pub pointer: Option<Sort>,
    bases: Vec<i32>,
    pub indices: Vec<Sort>,
    /// The sort of the entries; for a run, one for each position.
    pub elements: Vec<Sort>,
    interval: (i64, i64),
    /// Whether the table is a known array of local cells.
    pub is_local: bool,
}

/// What a place may be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Reach {
    Atom(Atom),
    /// With, for each index, the cell that it is the plain value of.
    Table(usize, SmallVec<[Option<Atom>; 2]>),
}

pub(super) struct Located {
    pub part: PartId,
    pub reach: Reach,
    /// The sort of a cell's value, or of an address.
    pub sort: Sort,
    pub interval: (i64, i64),
}

pub(super) fn fixed_address(place: &Place) -> Option<u32> {
    match place.base {
        Base::Fixed(base) if place.indices.is_empty() => base.checked_add(place.offset),
        _ => None,
    }
}

pub(super) fn plain_cell(expr: &Expr) -> Option<Atom> {
    match expr {
        Expr::Load(place) => fixed_address(place),
        _ => None,
    }
}

impl Table {
    fn entries_per_base(&self) -> usize {
        let lengths = self.shape.indices.iter();
        lengths.fold(1, |count, index| count.saturating_mul(index.1 as usize))
    }

    pub fn len(&self) -> usize {
        self.bases.len() * self.entries_per_base()
    }

    /// Visits the values of the indices, and the address, of each entry with this base.
    fn each_from(&self, base: i32, mut visit: impl FnMut(&[i32], i64)) {
        let mut values = vec![0; self.shape.indices.len()];
        for mut number in 0..self.entries_per_base() {
            let mut address = i64::from(base) + self.shape.offset as i64;
            for (value, &(low, len, stride)) in values.iter_mut().zip(&self.shape.indices).rev() {
                let position = number % len as usize;
                *value = low.wrapping_add(position as i32);
                address += position as i64 * i64::from(stride);
                number /= len as usize;
            }
            visit(&values, address);
        }
    }

    /// Visits the values of the indices, and the atom, of each entry.
    pub fn each(&self, mut visit: impl FnMut(&[i32], Atom)) {
        let origin = self.origin.unwrap_or(0);
        for &base in &self.bases {
            self.each_from(base, |values, address| {
                visit(values, origin + address as Atom)
            });
        }
    }

    pub fn term(&self, draft: &Draft, names: &Names, terms: &mut Terms) -> Term {
        let (mut entries, mut entry) = (Vec::new(), Vec::new());
        for &base in &self.bases {
            self.each_from(base, |values, address| {
                let indices = self.indices.iter().copied().zip(values.iter().copied());
                let pointer = self.pointer.map(|sort| (sort, base));
                entry.clear();
                for (sort, value) in pointer.into_iter().chain(indices) {
                    entry.push(names.term(draft, sort, value, terms));
                }
                entry.push(match self.origin {
                    Some(origin) => origin + address as Atom,
                    None => names.term(draft, self.elements[0], address as i32, terms),
                });
                entries.push(terms.add(Head::List, &mut entry));
            });
        }
        terms.add(Head::Set, &mut entries)
    }
}

impl Describer<'_> {
    fn space(&self, usage: Usage) -> Option<Range<Atom>> {
        let layout = self.layout;
        match usage {
            Usage::Cell | Usage::Run(_) => Some(0..layout.processes),
            Usage::Clock => Some(layout.clocks..layout.channels),
            Usage::Channel => Some(layout.channels..layout.events),
            Usage::Address => None,
        }
    }

    fn occur(&mut self, atom: Atom) {
        if !self.occurs.replace(atom as usize, true)
            && let Some(variable) = self.network.variables.get(atom as usize)
            && variable.storage != Storage::Local
        {
            self.draft.mention(atom, variable.initial, variable.initial);
        }
    }

    pub(super) fn atom(&mut self, atom: Atom) -> PartId {
        self.occur(atom);
        self.draft.add(Part::Atom(atom))
    }

    pub(super) fn place(&mut self, place: &Place, usage: Usage) -> Located {
        let (offset, indices) = (place.offset.into(), Vec::new());
        let mut shape = Shape {
            usage,
            offset,
            indices,
        };
        let (mut pointer, mut indices, mut cells) = (None, Vec::new(), SmallVec::new());
        match &place.base {
            Base::Fixed(base) => shape.offset += u64::from(*base),
            Base::Computed(base) => match self.value(base) {
                // A reference to a caller's local cell must not pass for a cell of the function's own.
                base if let Some(known @ 0..) = base.known
                    && !(matches!(usage, Usage::Cell | Usage::Run(_))
                        && self.is_local(known as Atom)) =>
                {
                    shape.offset += known as u64
                }
                base => pointer = Some(base),
            },
        }
        for index in &place.indices {
            let value = self.value(&index.value);
            let low = i64::from(index.low);
            let inside = value.lies_in(low, low + i64::from(index.len) - 1);
            self.fault_unless(inside);
            if let Some(known) = value.known.filter(|_| inside) {
                shape.offset += u64::from(known.abs_diff(index.low)) * u64::from(index.stride);
            } else {
                shape.indices.push((index.low, index.len, index.stride));
                indices.push(value);
                cells.push(plain_cell(&index.value));
            }
        }
        if let Usage::Run(len) = usage {
            shape.indices.push((0, len, 1));
        }
        if pointer.is_none()
            && shape.indices.is_empty()
            && let Some(located) = self.fixed(&shape)
        {
            return located;
        }
        let table = self.table(shape, pointer.map(|pointer| pointer.sort));
        let mut parts = vec![self.draft.add(Part::Table(table))];
        parts.extend(pointer.map(|pointer| pointer.part));
        for (index, &sort) in indices.iter().zip(&self.tables[table].indices) {
            self.draft.unite(index.sort, sort);
            parts.push(index.part);
        }
        Located {
            part: self.draft.node(Head::Lookup, &parts),
            reach: Reach::Table(table, cells),
            sort: self.tables[table].elements[0],
            interval: self.tables[table].interval,
        }
    }

    fn fixed(&mut self, shape: &Shape) -> Option<Located> {
        let address = i32::try_from(shape.offset).ok()?;
        let Some(mut space) = self.space(shape.usage) else {
            let value = self.literal(address);
            return Some(Located {
                part: value.part,
                reach: Reach::Atom(0),
                sort: value.sort,
                interval: value.interval,
            });
        };
        let atom = space.nth(address as usize)?;
        let is_cell = shape.usage == Usage::Cell;
        Some(Located {
            part: self.atom(atom),
            reach: Reach::Atom(atom),
            sort: if is_cell { atom } else { self.draft.sort() },
            interval: if is_cell { self.interval(atom) } else { ANY },
        })
    }

    fn table(&mut self, shape: Shape, pointer: Option<Sort>) -> usize {
        if let Some(&table) = self.shapes.get(&shape).filter(|_| pointer.is_none()) {
            return table;
        }
        let mut indices = Vec::new();
        for &(low, len, _) in &shape.indices {
            let sort = self.draft.sort();
            self.draft.mention(
                sort,
                low,
                low.saturating_add_unsigned(len).saturating_sub(1),
            );
            indices.push(sort);
        }
        let elements = match shape.usage {
            Usage::Run(len) if self.spend(len as usize) => len.max(1),
            _ => 1,
        };
        let table = self.tables.len();
        self.tables.push(Table {
            origin: self.space(shape.usage).map(|space| space.start),
            shape: shape.clone(),
            pointer,
            bases: Vec::new(),
            indices,
            elements: (0..elements).map(|_| self.draft.sort()).collect(),
            interval: ANY,
            is_local: false,
        });
        if pointer.is_none() {
            self.shapes.insert(shape, table);
            self.tables[table].interval = self.extend(table, 0).unwrap_or(ANY);
            let mut is_local = self.tables[table].origin.is_some();
            self.tables[table].each(|_, atom| is_local &= self.is_local(atom));
            self.tables[table].is_local = is_local;
        }
        table
    }

    /// Adds the entries with one more base. Gives the values that their cells can hold.
    fn extend(&mut self, index: usize, base: i32) -> Option<(i64, i64)> {
        if !self.spend(self.tables[index].entries_per_base()) {
            return None;
        }
        let table = &self.tables[index];
        let (usage, mut entries) = (table.shape.usage, Vec::new());
        table.each_from(base, |values, address| {
            let position = values.last().filter(|_| matches!(usage, Usage::Run(_)));
            entries.push((table.elements[*position.unwrap_or(&0) as usize], address));
        });
        let (space, mut interval) = (self.space(usage), None);
        let size = space.as_ref().map_or(i32::MAX as usize, Range::len);
        if entries
            .iter()
            .any(|entry| !(0..size as i64).contains(&entry.1))
        {
            // No reader builds such a place, so it is not worth a reason of its own.
            self.spend(usize::MAX);
            return None;
        }
        self.tables[index].bases.push(base);
        for (sort, address) in entries {
            let Some(space) = &space else {
                self.draft.mention(sort, address as i32, address as i32);
                continue;
            };
            let atom = space.start + address as Atom;
            self.occur(atom);
            if matches!(usage, Usage::Cell | Usage::Run(_)) {
                self.draft.unite(sort, atom);
                let (low, high) = self.interval(atom);
                let (least, most) = interval.unwrap_or((low, high));
                interval = Some((low.min(least), high.max(most)));
            }
        }
        interval
    }

    /// Gives each table whose base is computed the entries for every address of that sort.
    pub(super) fn follow_pointers(&mut self) -> Result<(), Indescribable> {
        let mut grown = self.tables.iter().any(|table| table.pointer.is_some());
        while std::mem::take(&mut grown) {
            let names = self.draft.names(0);
            self.spend(self.draft.len() / 16);
            let addresses = |table: &Table| Some(names.of(&self.draft, table.pointer?));
            let addresses: Vec<_> = self.tables.iter().map(addresses).collect();
            for (table, atoms) in addresses.into_iter().enumerate() {
                let mut known = self.tables[table].bases.clone();
                known.sort_unstable();
                for atom in atoms.unwrap_or_default() {
                    let base = names.numerals[atom as usize];
                    if known.binary_search(&base).is_err() {
                        self.extend(table, base);
                        self.check_budget()?;
                        grown = true;
                    }
                }
            }
        }
        self.check_budget()
    }
}
