//! The zones that share the current discrete state, and what a step makes of them.

use super::discrete::DiscreteState;
use crate::symbolic::abstraction::{Abstraction, LuBounds, UNUSED};
use crate::zone::{
    Advanced, Block, Bound, ClockIndex, Constraint, Cut, Delay, Frame, Kernels, Keys, LANES, Lane,
    LocalPlan, Plan, Subsumption, grow,
};

/// The row or column of a clock that has none.
const ABSENT: u16 = u16::MAX;

/// What the current state asks of one clock. The bounds are doubled, as in a [`Frame`].
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Slot<T> {
    lower: T,
    upper: T,
    ceiling: T,
}

/// Where the source's matrices have a clock.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Place {
    row: u16,
    column: u16,
}

const NOWHERE: Place = Place {
    row: ABSENT,
    column: ABSENT,
};

/// The clocks that have a row and those that have a column, 64 to an element.
type Active = Vec<(u64, u64)>;

/// The decoded zones of the current discrete state, and the plan for the current step.
pub(crate) struct Zones<'s, T> {
    abstraction: &'s Abstraction<'s>,
    pub kernels: Kernels<T>,
    slots: Vec<Slot<T>>,
    places: Vec<Place>,
    /// The clocks that are active in every location.
    base: Active,
    active: Active,
    /// The active clocks of the target, while a plan is made.
    target: Active,
    saved: Vec<(ClockIndex, Slot<T>)>,
    moved: Vec<(ClockIndex, Place)>,
    frame: Frame<T>,
    /// The decoded zones, one after another.
    matrices: Vec<Block<T>>,
    count: usize,
    plan: Plan<T>,
    scratch: Vec<Block<T>>,
}

#[inline(always)]
fn bit(clock: ClockIndex) -> (usize, u64) {
    (clock.index() / 64, 1 << (clock.0 % 64))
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
    fn take(&mut self, lu: LuBounds, active: &mut Active) {
        self.lower = T::narrow(2 * lu.lower);
        self.upper = T::narrow(2 * lu.upper);
        self.ceiling = T::from_bound(lu.ceiling);
        let (word, bit) = bit(lu.clock);
        let put = |bits: u64, value: i64| bits & !bit | if value > UNUSED { bit } else { 0 };
        let (rows, columns) = active[word];
        active[word] = (put(rows, lu.lower), put(columns, lu.upper));
    }
}

fn list(active: &Active, rows: &mut Vec<ClockIndex>, columns: &mut Vec<ClockIndex>) {
    rows.clear();
    columns.clear();
    for (word, &(has_row, has_column)) in active.iter().enumerate() {
        rows.extend(members(word, has_row).map(|clock| ClockIndex(clock as u32)));
        columns.extend(members(word, has_column).map(|clock| ClockIndex(clock as u32)));
    }
}

/// The number of active clocks before this one, if it is active.
fn rank(active: &Active, clock: ClockIndex, side: impl Fn(&(u64, u64)) -> u64) -> Option<u16> {
    let (word, bit) = bit(clock);
    let before: u32 = active[..word]
        .iter()
        .map(|pair| side(pair).count_ones())
        .sum();
    let bits = side(&active[word]);
    (bits & bit != 0).then(|| (before + (bits & (bit - 1)).count_ones()) as u16)
}

impl<'s, T: Lane> Zones<'s, T> {
    pub fn new(abstraction: &'s Abstraction<'s>) -> Self {
        let dimension = abstraction.system.dimension();
        let (mut slots, mut base) = (
            vec![Slot::default(); dimension],
            vec![(0, 0); dimension.div_ceil(64)],
        );
        for (slot, &lu) in slots.iter_mut().zip(&abstraction.bounds.base) {
            slot.take(lu, &mut base);
        }
        let reference = LuBounds {
            clock: ClockIndex::ZERO,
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
            moved: Vec::new(),
            places: vec![NOWHERE; dimension],
            frame: Frame::with_capacity(dimension),
            matrices: Vec::new(),
            count: 0,
            plan: Plan::with_capacity(dimension, abstraction.subsumption),
            scratch: Vec::new(),
        }
    }

    /// What the locations in the current memory ask of a clock, given what one of them does.
    #[inline(always)]
    fn joint(&self, lu: LuBounds, discrete: &DiscreteState<'_>) -> LuBounds {
        let bounds = &self.abstraction.bounds;
        let users = &bounds.users[lu.clock.index()];
        if users.len() == 1 && bounds.current.is_empty() {
            return lu;
        }
        let locations = users.iter().map(|&process| {
            discrete
                .system
                .location_of(process, &discrete.machine.memory)
        });
        locations.fold(lu, |lu, location| {
            let fixed = if users.len() == 1 {
                lu
            } else {
                lu.join(bounds.at(location, lu.clock))
            };
            let current = bounds
                .current
                .get(location.0 as usize)
                .into_iter()
                .flatten();
            (current.filter(|it| it.most.clock == lu.clock)).fold(fixed, |lu, it| {
                lu.join(it.in_memory(&discrete.machine.memory))
            })
        })
    }

    /// Starts on the current discrete state, with no zones.
    pub fn enter(&mut self, discrete: &DiscreteState<'_>) {
        let bounds = &self.abstraction.bounds;
        for word in 0..self.active.len() {
            let (rows, columns) = self.active[word];
            for clock in members(word, rows | columns) {
                self.places[clock] = NOWHERE;
            }
            for clock in
                members(word, self.base[word].0 | self.base[word].1).filter(|&clock| clock != 0)
            {
                self.slots[clock].take(bounds.base[clock], &mut self.active);
            }
            self.active[word] = self.base[word];
            self.target[word].0 = 0;
        }
        for process in discrete.system.processes() {
            for &lu in &bounds.locations[discrete
                .system
                .location_of(process, &discrete.machine.memory)]
            {
                let (word, bit) = bit(lu.clock);
                if self.target[word].0 & bit == 0 {
                    self.target[word].0 |= bit;
                    let lu = self.joint(lu, discrete);
                    self.slots[lu.clock.index()].take(lu, &mut self.active);
                }
            }
        }
        let frame = &mut self.frame;
        let (lower, mut rows, mut columns) = (frame.lower.as_flattened_mut(), 0, 0);
        frame.pivots.clear();
        for (word, &(has_row, has_column)) in self.active.iter().enumerate() {
            for clock in members(word, has_row) {
                (self.places[clock].row, lower[rows]) = (rows as u16, self.slots[clock].lower);
                rows += 1;
            }
            for clock in members(word, has_column) {
                (self.places[clock].column, frame.upper[columns]) =
                    (columns as u16, self.slots[clock].upper);
                columns += 1;
            }
            for clock in members(word, has_row & has_column) {
                frame
                    .pivots
                    .push((self.places[clock].row, self.places[clock].column));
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

    /// The clocks that have a row or a column, in order.
    pub fn clocks(&self) -> impl Iterator<Item = ClockIndex> {
        let words = self.active.iter().enumerate();
        words
            .flat_map(|(word, pair)| members(word, pair.0 | pair.1))
            .map(|clock| ClockIndex(clock as u32))
    }

    /// The lower and the upper bound of one of the [clocks](Self::clocks).
    pub fn lu(&self, clock: ClockIndex) -> [i64; 2] {
        let Slot { lower, upper, .. } = self.slots[clock.index()];
        [lower, upper].map(|doubled| doubled.into() / 2)
    }

    /// Lists the clocks of the rows, and of the columns, of the keys that the plan gives.
    pub fn target_clocks(&self, rows: &mut Vec<ClockIndex>, columns: &mut Vec<ClockIndex>) {
        list(&self.target, rows, columns);
    }

    /// Lists the clocks of the rows, and of the columns, of the source's keys.
    pub fn source_clocks(&self, rows: &mut Vec<ClockIndex>, columns: &mut Vec<ClockIndex>) {
        list(&self.active, rows, columns);
    }

    /// A zone's bound on `left - right`, if its matrix has that entry.
    #[inline]
    pub fn bound(&self, zone: usize, left: ClockIndex, right: ClockIndex) -> Option<Bound> {
        let (row, column) = (
            self.places[left.index()].row,
            self.places[right.index()].column,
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

    /// Whether a zone, within an invariant, is known at a glance to meet a constraint everywhere.
    pub fn implies(&self, zone: usize, invariant: &[Constraint], wanted: Constraint) -> bool {
        let bound = |left, right| self.bound(zone, left, right).unwrap_or(Bound::INFINITY);
        let floor = bound(ClockIndex::ZERO, wanted.right).min(Bound::ZERO);
        let caps = |ceiling: &Constraint| {
            (ceiling.left, ceiling.right) == (wanted.left, ClockIndex::ZERO)
                && ceiling.bound + floor <= wanted.bound
        };
        bound(wanted.left, wanted.right) <= wanted.bound || invariant.iter().any(caps)
    }

    #[inline(always)]
    fn cut(places: &[Place], constraint: Constraint) -> Cut<T> {
        let (column, row) = (
            places[constraint.left.index()].column,
            places[constraint.right.index()].row,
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
            .all(|&part| (self.kernels.constrain)(matrix, height, Self::cut(&self.places, part)))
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

    /// Prepares to [advance](Self::advance) zones by the current step.
    #[inline]
    pub fn plan(&mut self, discrete: &DiscreteState<'_>) {
        let step = &discrete.step;
        self.plan.guard.clear();
        for &constraint in &step.guard {
            self.plan.guard.push(Self::cut(&self.places, constraint));
        }
        match (&self.active[..], &mut self.target[..]) {
            ([source], [target]) => *target = *source,
            _ => self.target.copy_from_slice(&self.active),
        }
        // The slots and places describe the target until the old ones are put back. Sources are read
        // first, as updates are simultaneous.
        for update in &discrete.machine.updates {
            (self.moved).push((update.clock, self.places[update.clock.index()]));
        }
        for update in &discrete.machine.updates {
            let moved = || self.moved.iter().find(|moved| moved.0 == update.from);
            self.places[update.clock.index()] = match update.from {
                ClockIndex::ZERO => self.places[0],
                from => moved().map_or(self.places[from.index()], |moved| moved.1),
            };
        }
        for &edge in &step.edges {
            for &lu in self.abstraction.bounds.changed_by(edge) {
                let lu = self.joint(lu, discrete);
                let slot = &mut self.slots[lu.clock.index()];
                self.saved.push((lu.clock, *slot));
                slot.take(lu, &mut self.target);
            }
        }
        self.lay_out_target();
        while let Some((clock, place)) = self.moved.pop() {
            self.places[clock.index()] = place;
        }
        while let Some((clock, slot)) = self.saved.pop() {
            self.slots[clock.index()] = slot;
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
        let offsets = discrete
            .machine
            .updates
            .iter()
            .any(|update| update.offset != 0);
        if offsets
            || !step.invariant.is_empty()
            || !step.stopped.is_empty()
            || plan.subsumption == Subsumption::Inclusion
        {
            self.plan_rarities(discrete);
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
            for clock in members(word, has_row) {
                let (slot, place) = (&self.slots[clock], self.places[clock]);
                debug_assert!(
                    place.row != ABSENT,
                    "a clock that was forgotten is needed again"
                );
                (lower[rows], row_sources[rows]) = (slot.lower, place.row);
                rows += 1;
            }
            for clock in members(word, has_column) {
                let (slot, place) = (&self.slots[clock], self.places[clock]);
                (frame.upper[columns], ceilings[columns]) = (slot.upper, slot.ceiling);
                column_sources[columns] = place.column;
                columns += 1;
            }
        }
        (frame.rows, frame.columns) = (rows, columns);
    }

    fn plan_rarities(&mut self, discrete: &DiscreteState<'_>) {
        let (plan, step) = (&mut self.plan, &discrete.step);
        let row = |clock| rank(&self.target, clock, |pair| pair.0);
        let column = |clock| rank(&self.target, clock, |pair| pair.1);
        for update in discrete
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
                ClockIndex::ZERO => {
                    plan.ceilings[usize::from(column)] =
                        bound.min(plan.ceilings[usize::from(column)])
                }
                _ => plan.floors.push(Cut { column, row, bound }),
            }
        }
        if step.can_delay && !step.stopped.is_empty() {
            plan.delay = Delay::Some;
            plan.stopped.clear();
            plan.stopped.extend(
                step.stopped
                    .iter()
                    .map(|&clock| (row(clock), column(clock))),
            );
        }
        if plan.subsumption == Subsumption::Inclusion {
            plan.target.pivots.clear();
            for (word, pair) in self.target.iter().enumerate() {
                let clocks = members(word, pair.0 & pair.1).map(|clock| ClockIndex(clock as u32));
                plan.target
                    .pivots
                    .extend(clocks.filter_map(|clock| row(clock).zip(column(clock))));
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

    /// Appends the key of a local zone's successor under the plan, and writes that successor to
    /// `target`.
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
        Self::cut(&self.places, constraint)
    }

    /// The least value of the last clock with a column, in a key that the plan just gave, as an
    /// encoded bound that grows with it.
    pub fn earliest(&self, key: &[Block<T>]) -> u64 {
        let frame = &self.plan.target;
        let entry = key.as_flattened()[(frame.columns - 1) * frame.rows];
        (1 - entry.into().max(-frame.upper[frame.columns - 1].into())) as u64
    }
}
