use fastrand::Rng;
use num_traits::Zero;

use super::*;
use crate::network::ClockId;
use crate::zone::{Bound, ClockIndex, ClockUpdate, Constraint};

const X: ClockIndex = ClockIndex(1);
const Y: ClockIndex = ClockIndex(2);
const ZERO: ClockIndex = ClockIndex::ZERO;

fn bound(left: ClockIndex, right: ClockIndex, value: i64, strict: bool) -> Constraint {
    Constraint::new(left, right, Bound::new(value, strict))
}

fn stage(guard: &[Constraint], resets: &[ClockIndex]) -> Stage {
    let reset = |&clock| ClockUpdate {
        clock,
        from: ZERO,
        offset: 0,
    };
    Stage {
        can_delay: true,
        guard: guard.to_vec(),
        updates: resets.iter().map(reset).collect(),
        ..Stage::default()
    }
}

fn meets(stages: &[&Stage], delays: &[Time]) -> bool {
    let mut clocks = vec![Time::zero(); dimension(stages)];
    let hold = |constraints: &[Constraint], clocks: &[Time]| {
        constraints.iter().all(|it| {
            let difference = clocks[it.left.index()] - clocks[it.right.index()];
            let limit = Time::from(i128::from(it.bound.value()));
            difference < limit || difference == limit && !it.bound.is_strict()
        })
    };
    stages.iter().zip(delays).all(|(stage, &delay)| {
        let at_start = hold(&stage.invariant, &clocks);
        for (id, value) in (0..).map(ClockId).zip(&mut clocks[1..]) {
            *value += delay * i128::from(!stage.stopped.contains(&id));
        }
        let old = clocks.clone();
        for update in &stage.updates {
            clocks[update.clock.index()] = old[update.from.index()] + i128::from(update.offset);
        }
        let waits = delay.is_zero() || delay > Time::zero() && stage.can_delay;
        waits && at_start && hold(&stage.invariant, &old) && hold(&stage.guard, &old)
    })
}

fn random_stages(rng: &mut Rng, len: usize, stopwatches: bool) -> Vec<Stage> {
    let constraint = |rng: &mut Rng| {
        let (clock, other, value) = (
            ClockIndex(rng.u32(1..4)),
            ClockIndex(rng.u32(1..4)),
            rng.i64(0..4),
        );
        match rng.u8(0..5) {
            0 => bound(clock, other, value - 1, rng.bool()),
            1 | 2 => bound(clock, ZERO, value + 1, rng.bool()),
            _ => bound(ZERO, clock, -value, rng.bool()),
        }
    };
    let stage = |_| Stage {
        unordered: false,
        invariant: (0..rng.u8(0..5) / 4).map(|_| constraint(rng)).collect(),
        can_delay: rng.u8(0..6) > 0,
        stopped: (0..3)
            .map(ClockId)
            .filter(|_| stopwatches && rng.u8(0..3) == 0)
            .collect(),
        guard: (0..rng.u8(0..3)).map(|_| constraint(rng)).collect(),
        moves: Vec::new(),
        updates: (1..4)
            .filter_map(|clock| {
                let update = ClockUpdate {
                    clock: ClockIndex(clock),
                    from: ClockIndex(rng.u32(0..12).saturating_sub(8)),
                    offset: rng.i64(0..5) / 4,
                };
                rng.bool().then_some(update)
            })
            .collect(),
    };
    (0..len).map(stage).collect()
}

#[test]
fn both_solvers_agree_without_stopwatches() {
    let mut feasible = 0;
    for seed in 0..3000 {
        let stages = random_stages(&mut Rng::with_seed(seed), 7, false);
        let stages: Vec<&Stage> = stages.iter().collect();
        for preference in [Preference::Round, Preference::Fastest, Preference::Fine] {
            let found = [differences::delays, simplex::delays].map(|it| it(&stages, preference));
            let [Ok(a), Ok(b)] = &found else {
                assert_eq!(found[0], found[1], "seed {seed}");
                continue;
            };
            assert!(meets(&stages, a) && meets(&stages, b), "seed {seed}");
            if preference == Preference::Fastest {
                let [a, b] = [a, b].map(|delays| delays.iter().sum::<Time>());
                assert_eq!((a.floor(), a.is_integer()), (b.floor(), b.is_integer()));
                assert!(a.fract().max(b.fract()) * NEAR <= 1.into(), "seed {seed}");
                feasible += 1;
            }
        }
    }
    assert!((300..2700).contains(&feasible), "{feasible}");
}

#[test]
fn stopwatch_timing_is_no_worse_than_any_on_a_grid() {
    for seed in 0..300 {
        let stages = random_stages(&mut Rng::with_seed(seed), 3, true);
        let stages: Vec<&Stage> = stages.iter().collect();
        let grid = (0..1000).map(|n| [n % 10, n / 10 % 10, n / 100].map(|it| Time::new(it, 2)));
        let on_grid = grid.filter(|delays| meets(&stages, delays));
        let least = on_grid.map(|delays| delays.iter().sum::<Time>()).min();
        match simplex::delays(&stages, Preference::Fastest) {
            Ok(delays) => {
                assert!(meets(&stages, &delays), "seed {seed}");
                let total = delays.iter().sum::<Time>() - Time::new(1, NEAR);
                assert!(least.is_none_or(|least| total <= least), "seed {seed}");
            }
            Err(error) => assert_eq!((error, least), (Unrealised::Infeasible, None)),
        }
    }
}

#[test]
fn delays_are_round_unless_speed_is_asked_for() {
    let after_two = stage(&[bound(ZERO, X, -2, true)], &[]);
    let within = stage(&[bound(ZERO, X, -2, true), bound(X, ZERO, 3, true)], &[]);
    let only = |stage, preference| delays(&[stage], preference).unwrap()[0];
    assert_eq!(only(&after_two, Preference::Round), Time::from(3));
    assert_eq!(only(&within, Preference::Round), Time::new(5, 2));
    assert_eq!(only(&after_two, Preference::Fastest), Time::new(21, 10));
}

#[test]
fn a_last_guard_can_move_every_point_of_a_long_path() {
    let tick = stage(&[bound(X, ZERO, 2, true)], &[X]);
    let late = stage(
        &[bound(ZERO, Y, -150_000, false), bound(X, ZERO, 0, false)],
        &[],
    );
    let mut stages = vec![&tick; 100_000];
    stages.push(&late);
    assert!(meets(&stages, &delays(&stages, Preference::Round).unwrap()));
}

#[test]
fn a_long_preemptive_schedule_is_timed() {
    // A job of 4 to 5 units is preempted for 3; a third clock measures all the work done.
    let exactly = |clock, value: i64| {
        [
            bound(ZERO, clock, -value, false),
            bound(clock, ZERO, value, false),
        ]
    };
    let mut preempted = stage(&exactly(Y, 3), &[]);
    preempted.stopped = vec![ClockId(0), ClockId(2)];
    let period = [
        stage(&exactly(Y, 2), &[Y]),
        preempted,
        stage(
            &[bound(ZERO, X, -4, false), bound(X, ZERO, 5, false)],
            &[X, Y],
        ),
    ];
    let busy = stage(
        &[
            bound(ZERO, ClockIndex(3), -8_100, false),
            bound(X, ZERO, 0, false),
        ],
        &[],
    );
    let mut stages: Vec<&Stage> = period.iter().cycle().take(6_000).collect();
    stages.push(&busy);
    let found = delays(&stages, Preference::Fastest).unwrap();
    assert!(meets(&stages, &found));
    assert_eq!(found.iter().sum::<Time>(), Time::from(8_100 + 6_000));
}
