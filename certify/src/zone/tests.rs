//! Each operation against its definition, on a grid of valuations of two clocks.

use fastrand::Rng;

use super::*;

/// Thirds tell all regions of two clocks apart.
const PARTS: i64 = 3;
const LARGEST: i64 = 3;

type Point = [i64; 3];

/// The valuations up to so many units, in these parts of a unit.
fn grid(units: i64, parts: i64) -> impl Iterator<Item = Point> {
    (0..=units * parts).flat_map(move |x| (0..=units * parts).map(move |y| [0, x, y]))
}

fn holds(it: Constraint, point: Point, parts: i64) -> bool {
    let (difference, bound) = (point[it.left] - point[it.right], it.bound.value() * parts);
    difference < bound || difference == bound && !it.bound.is_strict()
}

fn has(zone: &Zone, point: Point, parts: i64) -> bool {
    zone.constraints().all(|it| holds(it, point, parts))
}

fn constraints(rng: &mut Rng) -> Vec<Constraint> {
    let one = |rng: &mut Rng| {
        let (left, bound) = (rng.usize(0..3), rng.i64(-2 * LARGEST..=2 * LARGEST));
        Constraint::new(left, (left + rng.usize(1..3)) % 3, Bound(bound))
    };
    (0..rng.usize(0..5)).map(|_| one(rng)).collect()
}

fn zone(rng: &mut Rng) -> Zone {
    loop {
        if let Some(zone) = Zone::universe(3).and(&constraints(rng)) {
            return zone;
        }
    }
}

#[test]
fn intersection_and_difference_have_the_points_that_they_should() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..150 {
        let (zone, cuts) = (zone(&mut rng), constraints(&mut rng));
        let (inside, outside) = (zone.and(&cuts), zone.clone().without(&cuts));
        for point in grid(3 * LARGEST, PARTS) {
            let count = |zones: &[Zone]| zones.iter().filter(|it| has(it, point, PARTS)).count();
            let meets = cuts.iter().all(|&it| holds(it, point, PARTS));
            let expected = [meets, !meets].map(|it| usize::from(it && has(&zone, point, PARTS)));
            assert_eq!([count(inside.as_slice()), count(&outside)], expected);
        }
    }
}

#[test]
fn a_delay_reaches_the_later_points_under_the_ceilings() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let mut ceilings = constraints(&mut rng);
        ceilings.retain(|it| it.right == 0);
        let Some(zone) = zone(&mut rng).and(&ceilings) else {
            continue;
        };
        let (mut later, parts) = (zone.clone(), 2 * PARTS);
        later.delay(&ceilings);
        for point in grid(2 * LARGEST, PARTS).map(|it| it.map(|value| 2 * value)) {
            let back = |delay| has(&zone, [0, point[1] - delay, point[2] - delay], parts);
            let expected = (0..=point[1].min(point[2])).any(back)
                && ceilings.iter().all(|&it| holds(it, point, parts));
            assert_eq!(has(&later, point, parts), expected, "{zone:?} {point:?}");
        }
    }
}

#[test]
fn simulation_is_as_it_is_defined() {
    let (mut rng, mut counts) = (Rng::with_seed(3), [0; 2]);
    for _ in 0..400 {
        let (first, second) = (zone(&mut rng), zone(&mut rng));
        let mut lu = |least: i64, most: i64| Lu {
            lower: rng.i64(least..=most),
            upper: rng.i64(least..=most),
        };
        let bounds = [lu(0, 0), lu(-1, LARGEST), lu(-1, LARGEST)];
        // The valuations that simulate a point are a box. In its unit, the point is whole.
        let finer = second.constraints().map(|it| {
            let strictness = i64::from(!it.bound.is_strict());
            let bound = Bound(2 * PARTS * it.bound.value() + strictness);
            Constraint::new(it.left, it.right, bound)
        });
        let finer = Zone::universe(3).and(&Vec::from_iter(finer)).unwrap();
        let is_simulated = |point: Point| {
            let sides = (1..3).flat_map(|clock| {
                let (value, Lu { lower, upper }) = (point[clock], bounds[clock]);
                let floor = Bound::at_most(-value).max(Bound::below(-lower * PARTS));
                let ceiling = Constraint::new(clock, 0, Bound::at_most(value));
                let ceiling = (value <= upper * PARTS).then_some(ceiling);
                ceiling
                    .into_iter()
                    .chain([Constraint::new(0, clock, floor)])
            });
            finer.and(&Vec::from_iter(sides)).is_some()
        };
        let mut points = grid(4 * LARGEST, PARTS).filter(|&it| has(&first, it, PARTS));
        let expected = points.all(is_simulated);
        let found = first.is_simulated_by(&second, &bounds);
        assert_eq!(found, expected, "{first:?} {second:?} {bounds:?}");
        counts[usize::from(found)] += 1;
    }
    assert!(counts.iter().all(|&it| it > 50), "{counts:?}");
}
