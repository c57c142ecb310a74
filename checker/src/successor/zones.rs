//! The zones that share the current discrete state, and what a step makes of them.

use super::position::Position;
use crate::abstraction::{Abstraction, Need, UNUSED};
use crate::zone::{
    Advanced, Axis, Block, Bound, Constraint, Cut, Delay, Frame, Kernels, Keying, Keys, LANES,
    Lane, LocalPlan, Plan, grow,
};

/// The row or column of a clock that has none.
const ABSENT: u16 = u16::MAX;

/// What the current state asks of one axis, and where the source's matrices have it.
#[derive(Clone, Copy)]
struct Slot<T> {
    /// Doubled, as in a [`Frame`].
    lower: T,
    upper: T,
    ceiling: T,
    row: u16,
    column: u16,
}

/// The axes that have a row and those that have a column, 64 to an element.
type Active = Vec<(u64, u64)>;

pub(crate) struct Zones<'s, T> {
    abstraction: &'s Abstraction<'s>,
    pub kernels: Kernels<T>,
    slots: Vec<Slot<T>>,
    /// Without any location's needs.
    base: Active,
    active: Active,
    /// The target's, while a plan is made.
    target: Active,
    saved: Vec<(Axis, Slot<T>)>,
    frame: Frame<T>,
    /// The decoded zones, one after another.
    matrices: Vec<Block<T>>,
    count: usize,
    plan: Plan<T>,
    scratch: Vec<Block<T>>,
}

#[inline(always)]
fn bit(axis: Axis) -> (usize, u64) {
    (axis.index() / 64, 1 << (axis.0 % 64))
}

#[inline(always)]
fn members(word: usize, mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(word * 64 + lowest)
    })
}

impl<T: Lane> Slot<T> {
    #[inline(always)]
    fn take(&mut self, need: Need, active: &mut Active) {
        self.lower = T::narrow(2 * need.lower);
        self.upper = T::narrow(2 * need.upper);
        self.ceiling = T::from_bound(need.ceiling);
        let (word, bit) = bit(need.axis);
        let put = |bits: u64, value: i64| bits & !bit | if value > UNUSED { bit } else { 0 };
        let (rows, columns) = active[word];
        active[word] = (put(rows, need.lower), put(columns, need.upper));
    }
}

fn list(active: &Active, rows: &mut Vec<Axis>, columns: &mut Vec<Axis>) {
    rows.clear();
    columns.clear();
    for (word, &(has_row, has_column)) in active.iter().enumerate() {
        rows.extend(members(word, has_row).map(|axis| Axis(axis as u32)));
        columns.extend(members(word, has_column).map(|axis| Axis(axis as u32)));
    }
}

/// The position of an axis among those that are set.
fn rank(active: &Active, axis: Axis, side: impl Fn(&(u64, u64)) -> u64) -> Option<u16> {
    let (word, bit) = bit(axis);
    let before: u32 = active[..word]
        .iter()
        .map(|pair| side(pair).count_ones())
        .sum();
    let bits = side(&active[word]);
    (bits & bit != 0).then(|| (before + (bits & (bit - 1)).count_ones()) as u16)
}

impl<'s, T: Lane> Zones<'s, T> {
    pub fn new(abstraction: &'s Abstraction<'s>) -> Self {
        let axes = abstraction.system.axes();
        let zero = T::default();
        let empty = Slot {
            lower: zero,
            upper: zero,
            ceiling: zero,
            row: ABSENT,
            column: ABSENT,
        };
        let (mut slots, mut base) = (vec![empty; axes], vec![(0, 0); axes.div_ceil(64)]);
        for (slot, &need) in slots.iter_mut().zip(&abstraction.bounds.base) {
            slot.take(need, &mut base);
        }
        let reference = Need {
            axis: Axis::ZERO,
            lower: 1,
            upper: 0,
            ceiling: Bound::INFINITY,
        };
        slots[0].take(reference, &mut base);
        Self {
            abstraction,
            kernels: Kernels::fastest(),
            slots,
            active: base.clone(),
            target: base.clone(),
            base,
            saved: Vec::new(),
            frame: Frame::with_capacity(axes),
            matrices: Vec::new(),
            count: 0,
            plan: Plan::with_capacity(axes, abstraction.keying),
            scratch: Vec::new(),
        }
    }

    /// What the locations in the position's memory ask of a clock, given what one of them does.
    #[inline(always)]
    fn joint(&self, need: Need, position: &Position<'_>) -> Need {
        let bounds = &self.abstraction.bounds;
        let users = &bounds.users[need.axis.index()];
        if users.len() == 1 {
            return need;
        }
        let spots = users
            .iter()
            .map(|&process| position.system.spot_of(process, &position.machine.memory));
        spots.fold(need, |need, spot| need.join(bounds.at(spot, need.axis)))
    }

    /// Starts on the position's source, with no zones.
    pub fn enter(&mut self, position: &Position<'_>) {
        let bounds = &self.abstraction.bounds;
        for word in 0..self.active.len() {
            let (rows, columns) = self.active[word];
            for axis in members(word, rows | columns) {
                (self.slots[axis].row, self.slots[axis].column) = (ABSENT, ABSENT);
            }
            for axis in
                members(word, self.base[word].0 | self.base[word].1).filter(|&axis| axis != 0)
            {
                self.slots[axis].take(bounds.base[axis], &mut self.active);
            }
            self.active[word] = self.base[word];
            self.target[word].0 = 0;
        }
        for process in 0..position.system.processes() {
            for &need in &bounds.spots[position.system.spot_of(process, &position.machine.memory)] {
                let (word, bit) = bit(need.axis);
                if self.target[word].0 & bit == 0 {
                    self.target[word].0 |= bit;
                    let need = self.joint(need, position);
                    self.slots[need.axis.index()].take(need, &mut self.active);
                }
            }
        }
        let frame = &mut self.frame;
        let (lower, mut rows, mut columns) = (frame.lower.as_flattened_mut(), 0, 0);
        frame.pivots.clear();
        for (word, &(has_row, has_column)) in self.active.iter().enumerate() {
            for axis in members(word, has_row) {
                (self.slots[axis].row, lower[rows]) = (rows as u16, self.slots[axis].lower);
                rows += 1;
            }
            for axis in members(word, has_column) {
                (self.slots[axis].column, frame.upper[columns]) =
                    (columns as u16, self.slots[axis].upper);
                columns += 1;
            }
            for axis in members(word, has_row & has_column) {
                frame
                    .pivots
                    .push((self.slots[axis].row, self.slots[axis].column));
            }
        }
        (frame.rows, frame.columns, self.count) = (rows, columns, 0);
        (self.plan.source_height, self.plan.source_size) = (frame.height(), frame.size());
    }

    /// Forgets the zones.
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count
    }

    fn allocate(&mut self) -> std::ops::Range<usize> {
        let size = self.plan.source_size;
        self.count += 1;
        if self.matrices.len() < self.count * size {
            grow(&mut self.matrices, self.count * size);
        }
        (self.count - 1) * size..self.count * size
    }

    /// Adds the zone of a key, which a spare block follows.
    #[inline]
    pub fn push(&mut self, key: &[Block<T>]) {
        let matrix = self.allocate();
        (self.kernels.decode)(key, &self.frame, &mut self.matrices[matrix]);
    }

    /// Adds the zone in which every clock is zero.
    pub fn push_origin(&mut self) {
        let matrix = self.allocate();
        self.matrices[matrix].fill([T::from_bound(Bound::ZERO); LANES]);
    }

    #[inline(always)]
    pub fn matrix(&self, zone: usize) -> &[Block<T>] {
        &self.matrices[zone * self.plan.source_size..][..self.plan.source_size]
    }

    /// The axes that have a row or a column, in order.
    pub fn axes(&self) -> impl Iterator<Item = Axis> {
        let words = self.active.iter().enumerate();
        words
            .flat_map(|(word, pair)| members(word, pair.0 | pair.1))
            .map(|axis| Axis(axis as u32))
    }

    /// Lists the axes of the rows, and of the columns, of the keys that the plan gives.
    pub fn target_axes(&self, rows: &mut Vec<Axis>, columns: &mut Vec<Axis>) {
        list(&self.target, rows, columns);
    }

    /// The same for the keys of the source.
    pub fn source_axes(&self, rows: &mut Vec<Axis>, columns: &mut Vec<Axis>) {
        list(&self.active, rows, columns);
    }

    /// A zone's bound on `left - right`, if its matrix has that entry.
    #[inline]
    pub fn bound(&self, zone: usize, left: Axis, right: Axis) -> Option<Bound> {
        let (row, column) = (
            self.slots[left.index()].row,
            self.slots[right.index()].column,
        );
        let entry = || {
            self.frame
                .entry(self.matrix(zone), row.into(), column.into())
                .to_bound()
        };
        (row != ABSENT && column != ABSENT).then(entry)
    }

    /// Whether a zone may have a valuation that meets a constraint.
    #[inline]
    pub fn may_meet(&self, zone: usize, constraint: Constraint) -> bool {
        let opposite = self.bound(zone, constraint.right, constraint.left);
        opposite.is_none_or(|opposite| opposite + constraint.bound >= Bound::ZERO)
    }

    #[inline(always)]
    fn cut(slots: &[Slot<T>], constraint: Constraint) -> Cut<T> {
        let (column, row) = (
            slots[constraint.left.index()].column,
            slots[constraint.right.index()].row,
        );
        debug_assert!(
            column != ABSENT && row != ABSENT,
            "{constraint:?} is outside the frame"
        );
        Cut {
            column,
            row,
            bound: T::from_bound(constraint.bound),
        }
    }

    /// Whether a zone has a valuation that meets all of a guard.
    pub fn meets(&mut self, zone: usize, guard: &[Constraint]) -> bool {
        if !guard
            .iter()
            .all(|&constraint| self.may_meet(zone, constraint))
        {
            return false;
        }
        if guard.len() <= 1 {
            return true;
        }
        let size = self.plan.source_size;
        if self.scratch.len() < size {
            grow(&mut self.scratch, size);
        }
        let matrix = &mut self.scratch[..size];
        matrix.copy_from_slice(&self.matrices[zone * size..][..size]);
        let height = self.plan.source_height;
        guard
            .iter()
            .all(|&part| (self.kernels.constrain)(matrix, height, Self::cut(&self.slots, part)))
    }

    /// Whether some zone may meet a guard. Where steps split zones the answer is exact, or the
    /// pieces would multiply.
    #[inline]
    pub fn admits(&mut self, guard: &[Constraint]) -> bool {
        if self.abstraction.splits_zones() {
            return (0..self.count).any(|zone| self.meets(zone, guard));
        }
        self.count > 1 || guard.iter().all(|&constraint| self.may_meet(0, constraint))
    }

    /// Prepares to [advance](Self::advance) zones by the position's step.
    #[inline]
    pub fn plan(&mut self, position: &Position<'_>) {
        let step = &position.step;
        self.plan.guard.clear();
        for &constraint in &step.guard {
            self.plan.guard.push(Self::cut(&self.slots, constraint));
        }
        match (&self.active[..], &mut self.target[..]) {
            ([source], [target]) => *target = *source,
            _ => self.target.copy_from_slice(&self.active),
        }
        // The slots describe the target until `saved` is put back. Sources are read first, as
        // updates are simultaneous.
        for update in &position.machine.updates {
            self.saved
                .push((update.clock, self.slots[update.clock.index()]));
        }
        for update in &position.machine.updates {
            let saved = || self.saved.iter().find(|saved| saved.0 == update.from);
            let from = match update.from {
                Axis::ZERO => self.slots[0],
                from => saved().map_or(self.slots[from.index()], |saved| saved.1),
            };
            let slot = &mut self.slots[update.clock.index()];
            (slot.row, slot.column) = (from.row, from.column);
        }
        for &action in &step.actions {
            for &need in self.abstraction.bounds.changed_by(action) {
                let need = self.joint(need, position);
                let slot = &mut self.slots[need.axis.index()];
                self.saved.push((need.axis, *slot));
                slot.take(need, &mut self.target);
            }
        }
        self.lay_out_target();
        while let Some((axis, slot)) = self.saved.pop() {
            self.slots[axis.index()] = slot;
        }
        let plan = &mut self.plan;
        plan.delay = if step.can_delay {
            Delay::All
        } else {
            Delay::None
        };
        plan.row_offsets.clear();
        plan.column_offsets.clear();
        plan.floors.clear();
        let offsets = position
            .machine
            .updates
            .iter()
            .any(|update| update.offset != 0);
        if offsets
            || !step.invariant.is_empty()
            || !step.stopped.is_empty()
            || plan.keying == Keying::Inclusion
        {
            self.plan_rarities(position);
        }
        if self.scratch.len() < self.plan.scratch_size() {
            grow(&mut self.scratch, self.plan.scratch_size());
        }
    }

    #[inline(always)]
    fn lay_out_target(&mut self) {
        let Plan {
            target: frame,
            row_sources,
            column_sources,
            ceilings,
            ..
        } = &mut self.plan;
        let (lower, row_sources) = (
            frame.lower.as_flattened_mut(),
            row_sources.as_flattened_mut(),
        );
        let (mut rows, mut columns) = (0, 0);
        for (word, &(has_row, has_column)) in self.target.iter().enumerate() {
            for axis in members(word, has_row) {
                let slot = &self.slots[axis];
                debug_assert!(
                    slot.row != ABSENT,
                    "a clock that was forgotten is needed again"
                );
                (lower[rows], row_sources[rows]) = (slot.lower, slot.row);
                rows += 1;
            }
            for axis in members(word, has_column) {
                let slot = &self.slots[axis];
                (frame.upper[columns], ceilings[columns]) = (slot.upper, slot.ceiling);
                column_sources[columns] = slot.column;
                columns += 1;
            }
        }
        (frame.rows, frame.columns) = (rows, columns);
    }

    fn plan_rarities(&mut self, position: &Position<'_>) {
        let (plan, step) = (&mut self.plan, &position.step);
        let row = |axis| rank(&self.target, axis, |pair| pair.0);
        let column = |axis| rank(&self.target, axis, |pair| pair.1);
        for update in position
            .machine
            .updates
            .iter()
            .filter(|update| update.offset != 0)
        {
            // Above the largest constant, all values are alike.
            let offset = T::narrow(2 * update.offset.min(self.abstraction.bounds.largest + 1));
            plan.row_offsets
                .extend(row(update.clock).map(|row| (row, offset)));
            plan.column_offsets
                .extend(column(update.clock).map(|column| (column, offset)));
        }
        for constraint in &step.invariant {
            let (Some(column), Some(row)) = (column(constraint.left), row(constraint.right)) else {
                unreachable!("the clocks of an invariant are in its frame");
            };
            let bound = T::from_bound(constraint.bound);
            match constraint.right {
                Axis::ZERO => {
                    plan.ceilings[usize::from(column)] =
                        bound.min(plan.ceilings[usize::from(column)])
                }
                _ => plan.floors.push(Cut { column, row, bound }),
            }
        }
        if step.can_delay && !step.stopped.is_empty() {
            plan.delay = Delay::Some;
            plan.stopped.clear();
            plan.stopped
                .extend(step.stopped.iter().map(|&axis| (row(axis), column(axis))));
        }
        if plan.keying == Keying::Inclusion {
            plan.target.pivots.clear();
            for (word, pair) in self.target.iter().enumerate() {
                let axes = members(word, pair.0 & pair.1).map(|axis| Axis(axis as u32));
                plan.target
                    .pivots
                    .extend(axes.filter_map(|axis| row(axis).zip(column(axis))));
            }
        }
    }

    /// Appends the key of a zone's successor under the plan, unless that is empty.
    #[inline]
    pub fn advance(&mut self, zone: usize, keys: &mut Keys<T>) -> bool {
        let (size, key_size) = (self.plan.source_size, self.plan.target.key_size());
        let source = &self.matrices[zone * size..][..size];
        let advance =
            |key: &mut _| (self.kernels.advance)(source, &self.plan, &mut self.scratch, key);
        keys.append(key_size, advance, |advanced| advanced)
    }

    /// As [`Self::advance`], from a local zone, whose successor goes to `target`.
    #[inline]
    pub fn advance_locally(
        &mut self,
        source: &[Block<T>],
        local: &LocalPlan<T>,
        target: &mut [Block<T>],
        keys: &mut Keys<T>,
    ) -> Advanced {
        let (columns, key_size) = (self.plan.target.columns, self.plan.target.key_size());
        let (sources, end) = (&mut self.plan.column_sources, columns + local.stops.len());
        sources.resize(sources.len().max(end), 0);
        sources[columns..end].copy_from_slice(&local.stops);
        if self.scratch.len() < local.scratch_size(&self.plan) {
            grow(&mut self.scratch, local.scratch_size(&self.plan));
        }
        let advance = |key: &mut _| {
            (self.kernels.advance_locally)(
                source,
                &self.plan,
                local,
                [&mut self.scratch, target, key],
            )
        };
        keys.append(key_size, advance, |advanced| advanced != Advanced::Empty)
    }

    /// The source's frame.
    #[inline(always)]
    pub fn frame(&self) -> &Frame<T> {
        &self.frame
    }

    #[inline(always)]
    pub fn planned(&self) -> &Plan<T> {
        &self.plan
    }

    /// A constraint in the source's frame.
    #[inline(always)]
    pub fn locate(&self, constraint: Constraint) -> Cut<T> {
        Self::cut(&self.slots, constraint)
    }

    /// The least value of the last clock with a column, in a key that the plan just gave, as an
    /// encoded bound that grows with it.
    pub fn earliest(&self, key: &[Block<T>]) -> u64 {
        let frame = &self.plan.target;
        let entry = key.as_flattened()[(frame.columns - 1) * frame.rows];
        (1 - entry.into().max(-frame.upper[frame.columns - 1].into())) as u64
    }
}
