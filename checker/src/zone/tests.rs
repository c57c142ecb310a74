//! Every kernel that this machine can run, against textbook operations on [`Dbm`].

use std::io::Write;

use fastrand::Rng;

use super::vector::Scalar;
use super::*;

/// `L` and `U` of each clock; -1 for none.
#[derive(Clone, Debug)]
struct Limits(Vec<(i64, i64)>);

impl Limits {
    fn random(rng: &mut Rng, clocks: usize, largest: i64) -> Self {
        let mut side = || {
            if rng.u8(..4) == 0 {
                -1
            } else {
                rng.i64(0..=largest)
            }
        };
        Self(
            [(0, 0)]
                .into_iter()
                .chain((1..clocks).map(|_| (side(), side())))
                .collect(),
        )
    }

    fn rows(&self) -> Vec<usize> {
        (0..self.0.len())
            .filter(|&clock| self.0[clock].0 >= 0)
            .collect()
    }

    fn columns(&self) -> Vec<usize> {
        (0..self.0.len())
            .filter(|&clock| self.0[clock].1 >= 0)
            .collect()
    }

    fn frame<T: Lane>(&self) -> Frame<T> {
        let (rows, columns) = (self.rows(), self.columns());
        let mut frame = Frame::with_capacity(self.0.len());
        (frame.rows, frame.columns) = (rows.len(), columns.len());
        for (row, &clock) in rows.iter().enumerate().skip(1) {
            frame.lower[row / LANES][row % LANES] = T::narrow(2 * self.0[clock].0);
            frame
                .pivots
                .extend(position(&columns, clock).map(|column| (row as u16, column)));
        }
        for (column, &clock) in columns.iter().enumerate() {
            frame.upper[column] = T::narrow(2 * self.0[clock].1);
        }
        frame
    }

    fn matrix<T: Lane>(&self, zone: &Dbm) -> Vec<Block<T>> {
        let frame = self.frame::<T>();
        let mut matrix = vec![[T::default(); LANES]; frame.size()];
        for (column, &x) in self.columns().iter().enumerate() {
            for (row, &y) in self.rows().iter().enumerate() {
                matrix[column * frame.height() + row / LANES][row % LANES] =
                    T::from_bound(at(zone, y, x));
            }
        }
        matrix
    }

    /// A constraint that these limits cover.
    fn constraint(&self, rng: &mut Rng, from_above: bool) -> Option<Constraint> {
        let clock = rng.usize(1..self.0.len());
        let (lower, upper) = self.0[clock];
        let (clock, strict) = (ClockIndex(clock as u32), rng.bool());
        match from_above {
            true if upper >= 0 => Some(Constraint::new(
                clock,
                ClockIndex::ZERO,
                Bound::new(rng.i64(upper / 2..=upper), strict),
            )),
            false if lower >= 0 => Some(Constraint::new(
                ClockIndex::ZERO,
                clock,
                Bound::new(-rng.i64(0..=lower), strict),
            )),
            _ => None,
        }
    }

    fn cut<T: Lane>(&self, constraint: Constraint) -> Cut<T> {
        let column = position(&self.columns(), constraint.left.index()).unwrap();
        let row = position(&self.rows(), constraint.right.index()).unwrap();
        Cut {
            column,
            row,
            bound: T::from_bound(constraint.bound),
        }
    }

    /// Theorem 34 of Herbreteau, Srivathsan and Walukiewicz, as it is stated.
    fn simulates(&self, larger: &Dbm, zone: &Dbm) -> bool {
        !self.columns().into_iter().any(|x| {
            self.rows().into_iter().any(|y| {
                at(zone, 0, x) >= Bound::new(-self.0[x].1, false)
                    && at(larger, y, x) < at(zone, y, x)
                    && at(larger, y, x) + Bound::new(-self.0[y].0, true) < at(zone, 0, x)
            })
        })
    }

    /// The zone that a key stands for.
    fn extrapolate(&self, zone: &Dbm) -> Dbm {
        rebuild(self.0.len(), |y, x| {
            let ((lower, _), (_, upper)) = (self.0[y], self.0[x]);
            let beyond = at(zone, 0, x) < Bound::new(-upper, false);
            if lower < 0 || upper < 0 || (beyond && y != 0) {
                Bound::INFINITY
            } else if beyond {
                Bound::new(-upper, true)
            } else if y != 0 && at(zone, y, x) + Bound::new(-lower, true) >= at(zone, 0, x) {
                Bound::INFINITY
            } else {
                at(zone, y, x)
            }
        })
    }
}

fn position(clocks: &[usize], clock: usize) -> Option<u16> {
    clocks
        .iter()
        .position(|&other| other == clock)
        .map(|index| index as u16)
}

fn at(zone: &Dbm, i: usize, j: usize) -> Bound {
    zone.bound(ClockIndex(i as u32), ClockIndex(j as u32))
}

fn rebuild(clocks: usize, entry: impl Fn(usize, usize) -> Bound) -> Dbm {
    let cells = (0..clocks).flat_map(|i| (0..clocks).map(move |j| (i, j)));
    Dbm::from_constraints(
        clocks,
        cells
            .map(|(i, j)| Constraint::new(ClockIndex(i as u32), ClockIndex(j as u32), entry(i, j))),
    )
    .unwrap()
}

/// `origins[x]` is the clock and the offset that `x` is set to.
fn update(zone: &Dbm, origins: &[(usize, i64)]) -> Dbm {
    rebuild(origins.len(), |i, j| {
        at(zone, origins[i].0, origins[j].0) + Bound::new(origins[i].1 - origins[j].1, false)
    })
}

fn delay(zone: &Dbm, running: &[bool]) -> Dbm {
    rebuild(running.len(), |i, j| {
        if running[i] && !running[j] {
            Bound::INFINITY
        } else {
            at(zone, i, j)
        }
    })
}

fn random_zone(rng: &mut Rng, limits: &Limits) -> Dbm {
    let clocks = limits.0.len();
    let mut zone = rebuild(clocks, |_, _| Bound::ZERO);
    for _ in 0..rng.usize(1..6) {
        zone = delay(
            &zone,
            &(0..clocks).map(|clock| clock > 0).collect::<Vec<_>>(),
        );
        for from_above in [false, true] {
            zone = zone
                .clone()
                .intersect(limits.constraint(rng, from_above))
                .unwrap_or(zone);
        }
        zone = update(
            &zone,
            &(0..clocks)
                .map(|clock| (if rng.u8(..3) == 0 { 0 } else { clock }, 0))
                .collect::<Vec<_>>(),
        );
    }
    zone
}

/// A plan that leaves every clock alone.
fn identity<T: Lane>(source: &Limits, target: &Limits, subsumption: Subsumption) -> Plan<T> {
    let mut plan = Plan::with_capacity(source.0.len(), subsumption);
    let frame = source.frame::<T>();
    (plan.source_height, plan.source_size, plan.target) =
        (frame.height(), frame.size(), target.frame());
    (0..)
        .zip(plan.row_sources.as_flattened_mut())
        .for_each(|(row, source)| *source = row);
    (0..)
        .zip(&mut plan.column_sources)
        .for_each(|(column, source)| *source = column);
    plan
}

fn advance<T: Lane>(
    kernels: &Kernels<T>,
    matrix: &[Block<T>],
    plan: &Plan<T>,
) -> Option<Vec<Block<T>>> {
    let mut scratch = vec![[T::default(); LANES]; plan.scratch_size()];
    let mut key = vec![[T::INFINITY; LANES]; plan.target.key_size() + 1];
    (kernels.advance)(matrix, plan, &mut scratch, &mut key).then_some(key)
}

fn key<T: Lane>(
    kernels: &Kernels<T>,
    limits: &Limits,
    zone: &Dbm,
    subsumption: Subsumption,
) -> Vec<Block<T>> {
    advance(
        kernels,
        &limits.matrix(zone),
        &identity(limits, limits, subsumption),
    )
    .unwrap()
}

fn decode<T: Lane>(kernels: &Kernels<T>, limits: &Limits, key: &[Block<T>]) -> Vec<Block<T>> {
    let mut matrix = vec![[T::default(); LANES]; limits.frame::<T>().size()];
    (kernels.decode)(key, &limits.frame(), &mut matrix);
    matrix
}

/// A random transition, as a plan and as its plain result.
fn transition<T: Lane>(
    rng: &mut Rng,
    source: &Limits,
    zone: &Dbm,
    largest: i64,
) -> (Plan<T>, Limits, Option<Dbm>) {
    let clocks = source.0.len();
    let mut target = Limits::random(rng, clocks, largest);
    let mut origins: Vec<_> = (0..clocks).map(|clock| (clock, 0)).collect();
    for (origin, limits) in origins.iter_mut().zip(&mut target.0).skip(1) {
        match rng.u8(..12) {
            0 | 1 => *origin = (0, 0),
            2 => *origin = (0, rng.i64(0..=largest + 1)),
            3 => {
                *origin = (
                    rng.usize(1..clocks),
                    rng.i64(0..=largest + 1) * rng.i64(0..2),
                )
            }
            _ => {}
        }
        if origin.0 != 0 {
            *limits = (
                limits.0.min(source.0[origin.0].0),
                limits.1.min(source.0[origin.0].1),
            );
        }
    }
    let mut plan = identity::<T>(
        source,
        &target,
        if rng.bool() {
            Subsumption::Simulation
        } else {
            Subsumption::Inclusion
        },
    );
    let offset = |index: u16, clock: usize| {
        (origins[clock].1 != 0).then(|| (index, T::narrow(2 * origins[clock].1)))
    };
    for (row, clock) in (0..).zip(target.rows()) {
        plan.row_sources.as_flattened_mut()[usize::from(row)] =
            position(&source.rows(), origins[clock].0).unwrap();
        plan.row_offsets.extend(offset(row, clock));
    }
    for (column, clock) in (0..).zip(target.columns()) {
        plan.column_sources[usize::from(column)] =
            position(&source.columns(), origins[clock].0).unwrap();
        plan.column_offsets.extend(offset(column, clock));
    }
    let mut some = |limits: &Limits, from_above, most| -> Vec<_> {
        (0..rng.usize(0..=most))
            .filter_map(|_| limits.constraint(rng, from_above))
            .collect()
    };
    let guard = [some(source, false, 2), some(source, true, 1)].concat();
    let (floors, ceilings) = (some(&target, false, 1), some(&target, true, 2));
    plan.guard = guard
        .iter()
        .map(|&constraint| source.cut(constraint))
        .collect();
    plan.floors = floors
        .iter()
        .map(|&constraint| target.cut(constraint))
        .collect();
    for cut in ceilings
        .iter()
        .map(|&constraint| target.cut::<T>(constraint))
    {
        plan.ceilings[usize::from(cut.column)] =
            cut.bound.min(plan.ceilings[usize::from(cut.column)]);
    }
    plan.delay = [Delay::None, Delay::All, Delay::All, Delay::Some][rng.usize(..4)];
    let runs = |clock| {
        clock > 0 && (plan.delay == Delay::All || (plan.delay == Delay::Some && rng.bool()))
    };
    let running: Vec<_> = (0..clocks).map(runs).collect();
    let stopped = (1..clocks).filter(|&clock| !running[clock]);
    plan.stopped = stopped
        .map(|clock| {
            (
                position(&target.rows(), clock),
                position(&target.columns(), clock),
            )
        })
        .collect();
    let result = zone.clone().intersect(guard).and_then(|zone| {
        let arrived = update(&zone, &origins)
            .intersect(floors)?
            .intersect(ceilings.clone())?;
        delay(&arrived, &running).intersect(ceilings)
    });
    (plan, target, result)
}

fn check<T: Lane>(largest_constants: &[i64]) {
    let (mut successors, mut subsumed) = (0, 0);
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let clocks = if seed % 12 == 0 {
            rng.usize(17..50)
        } else {
            rng.usize(2..7)
        };
        let largest = largest_constants[rng.usize(..largest_constants.len())];
        let limits = Limits::random(rng, clocks, largest);
        let (zone, other) = (random_zone(rng, &limits), random_zone(rng, &limits));
        let wide = limits.extrapolate(&zone);
        assert!(
            wide.includes(&zone) && limits.simulates(&zone, &wide),
            "seed {seed}"
        );
        let (plan, target, expected) = transition::<T>(rng, &limits, &wide, largest);
        for kernels in &Kernels::<T>::available() {
            let what = format!("seed {seed}, {}", kernels.name);
            let size = limits.frame::<T>().key_size();
            let [a, b] =
                [&zone, &other].map(|zone| key(kernels, &limits, zone, Subsumption::Simulation));
            let order = (kernels.compare)(&a[..size], &b[..size]);
            assert_eq!(
                (order.below, order.above),
                (
                    limits.simulates(&other, &zone),
                    limits.simulates(&zone, &other)
                ),
                "{what}"
            );
            subsumed += usize::from(order.below);

            let pivot = key(
                kernels,
                &limits,
                &random_zone(&mut rng.clone(), &limits),
                Subsumption::Simulation,
            );
            let [new, old] = [&a, &b].map(|key| (kernels.signature)(&key[..size], &pivot[..size]));
            let (above, below) = (kernels.sift)(&[old], new);
            assert!(
                (above == 1 || !order.below) && (below == 1 || !order.above),
                "{what}"
            );

            let [c, d] =
                [&zone, &other].map(|zone| key(kernels, &limits, zone, Subsumption::Inclusion));
            assert!(
                !(kernels.compare)(&c[..size], &d[..size]).below
                    || limits.extrapolate(&other).includes(&wide),
                "{what}"
            );

            let (frame, plain) = (limits.frame::<T>(), limits.matrix::<T>(&wide));
            for matrix in [&a, &c].map(|key| decode(kernels, &limits, key)) {
                for (row, column) in (0..frame.rows)
                    .flat_map(|row| (0..frame.columns).map(move |column| (row, column)))
                {
                    let [found, wanted] =
                        [&matrix, &plain].map(|matrix| frame.entry(matrix, row, column).to_bound());
                    assert_eq!(found, wanted, "{what}");
                }
            }

            let size = plan.target.key_size();
            let found = advance(kernels, &decode(kernels, &limits, &a), &plan)
                .map(|key| key[..size].to_vec());
            let wanted = expected
                .as_ref()
                .map(|zone| key(kernels, &target, zone, plan.subsumption)[..size].to_vec());
            assert_eq!(found, wanted, "{what}");
            successors += usize::from(found.is_some());
        }
    }
    assert!(
        successors > 150 && subsumed > 50,
        "{successors} successors, {subsumed} subsumed"
    );
}

#[test]
fn kernels_of_16_bits_agree_with_the_textbook() {
    check::<i16>(&[3, 10, i16::MAX_CONSTANT]);
}

#[test]
fn kernels_of_32_bits_agree_with_the_textbook() {
    check::<i32>(&[3, i32::MAX_CONSTANT]);
}

#[test]
fn kernels_of_64_bits_agree_with_the_textbook() {
    check::<i64>(&[
        3,
        crate::network::MAX_CLOCK_CONSTANT.into(),
        i64::MAX_CONSTANT,
    ]);
}

#[test]
fn sifting_marks_exactly_the_supersets_and_subsets() {
    let rng = &mut Rng::with_seed(1);
    for len in 0..=64 {
        let signatures: Vec<_> = (0..len).map(|_| rng.u64(..16) << 30).collect();
        let new = rng.u64(..16) << 30;
        let mask = |test: &dyn Fn(u64) -> bool| {
            (0..len)
                .filter(|&i| test(signatures[i]))
                .map(|i| 1_u64 << i)
                .sum()
        };
        for kernels in Kernels::<i16>::available() {
            assert_eq!(
                (kernels.sift)(&signatures, new),
                (mask(&|old| old & new == new), mask(&|old| old & new == old))
            );
        }
    }
}

/// The other tests cover only the kernels that this processor can run, so this one names them.
#[test]
fn the_portable_kernels_are_always_among_those_tested() {
    let names = Vec::from_iter(Kernels::<i16>::available().iter().map(|it| it.name));
    // Unlike `eprintln`, this is not captured.
    writeln!(std::io::stderr(), "kernels tested: {}", names.join(", ")).unwrap();
    assert!(matches!(names.last(), Some(&("portable" | "NEON"))));
}
