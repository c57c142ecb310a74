//! Variables whose values can no longer matter: the integer counterpart of inactive clocks.
//!
//! A variable that only one process reads is dead at a location of that process if every path from
//! there writes it before reading it. Giving it back its initial value merges states that have the
//! same future, invalid evaluations included. One that is dead everywhere is not stored at all.

use bitvec::prelude::{BitVec, Lsb0};
use bitvec::view::BitView;

use super::access::{CellSpan, Usage, Users};
use super::code::Cell;
use super::private::{Private, Sets, WORD_BITS};
use super::system::{LocationIndex, System};
use crate::limits::poll;
use crate::network::{ProcessId, Storage};
use crate::support::index::Id;

/// Beyond this many cells in all the reads and writes, no variable is taken to be dead.
const MAX_CELLS: usize = 1 << 23;

/// Fills in [`System::unread`], [`System::privates`] and each
/// [`EdgeInstance::dying`](super::EdgeInstance::dying).
pub(super) fn mark(system: &mut System<'_>, usage: &Usage) {
    let variables = &system.network.variables;
    let size = variables.len();
    let edges = usage.edges.iter();
    let touches = (usage.locations.iter().flatten().chain(&usage.queries))
        .chain(edges.flat_map(|access| access.reads.iter().chain(&access.writes)));
    if touches.map(|touch| touch.size(size)).sum::<usize>() > MAX_CELLS {
        return;
    }
    let mut readers = vec![Users::None; size];
    cells(&usage.queries, size).for_each(|cell| readers[cell] = Users::Several);
    let mut note = |touches: &[CellSpan], reader: ProcessId| {
        cells(touches, size).for_each(|cell| readers[cell].add(reader));
    };
    for process in system.processes() {
        for touches in &usage.locations[system.locations_of(process).range()] {
            note(touches, process);
        }
    }
    for (edge, access) in system.edges.iter().zip(&usage.edges) {
        note(&access.reads, edge.process);
    }
    let mut private = vec![Vec::new(); system.network.processes.len()];
    for (cell, readers) in readers.into_iter().enumerate() {
        match readers {
            _ if variables[cell].storage != Storage::State => {}
            Users::None => system.unread.set(cell, true),
            Users::One(process) => private[process.index()].push(Cell::at(cell)),
            Users::Several => {}
        }
    }
    for (process, private) in system.processes().zip(&private) {
        if !private.is_empty() {
            mark_process(system, usage, process, private);
        }
    }
}

impl System<'_> {
    /// The variables that are dead somewhere.
    pub fn mortal(&self) -> BitVec {
        let mut mortal = self.unread.clone();
        for cell in self.edges.iter().flat_map(|edge| &edge.dying) {
            mortal.set(cell.index(), true);
        }
        mortal
    }
}

fn cells(touches: &[CellSpan], size: usize) -> impl Iterator<Item = usize> {
    touches.iter().flat_map(move |touch| touch.cells(size))
}

fn mark_process(system: &mut System<'_>, usage: &Usage, process: ProcessId, private: &[Cell]) {
    let (size, locations) = (
        system.network.variables.len(),
        system.locations_of(process).range(),
    );
    let ids = system.locations[locations.start].edges.range().start
        ..system.locations[locations.end - 1].edges.range().end;
    if (locations.len() + ids.len()) * private.len() > 8 * MAX_CELLS {
        return;
    }
    let (edges, local) = (&mut system.edges[ids.clone()], |location: LocationIndex| {
        location.index() - locations.start
    });
    let mut live = Sets::new(locations.len(), private.len());
    let [mut written, mut killed] = [(); 2].map(|()| Sets::new(edges.len(), private.len()));
    let mut incoming = vec![Vec::new(); locations.len()];
    for (location, touches) in usage.locations[locations.clone()].iter().enumerate() {
        live.add(location, private, cells(touches, size));
    }
    for (index, (edge, access)) in edges.iter().zip(&usage.edges[ids]).enumerate() {
        live.add(local(edge.source), private, cells(&access.reads, size));
        written.add(index, private, cells(&access.writes, size));
        killed.add(index, private, access.kills.iter().map(|it| it.index()));
        incoming[local(edge.target)].push(index);
    }
    let mut dying = vec![Vec::new(); edges.len()];
    for word in 0..live.words {
        let mut changed: Vec<_> = (0..locations.len()).collect();
        while let Some(target) = changed.pop() {
            poll();
            for &index in &incoming[target] {
                let source = local(edges[index].source);
                let needed = *live.word(target, word) & !*killed.word(index, word);
                changed.extend((needed & !*live.word(source, word) != 0).then_some(source));
                *live.word(source, word) |= needed;
            }
        }
        for (index, edge) in edges.iter().enumerate() {
            let held = *live.word(local(edge.source), word) | *written.word(index, word);
            let dead = held & !*live.word(local(edge.target), word);
            let bits = dead.view_bits::<Lsb0>().iter_ones();
            dying[index].extend(bits.map(|bit| private[word * WORD_BITS + bit]));
        }
    }
    for (edge, dying) in edges.iter_mut().zip(dying) {
        edge.dying = dying.into();
    }
    let cells = private.to_vec();
    system.privates[process.index()] = Private { cells, live };
}
