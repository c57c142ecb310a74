//! The delays in one discrete state all through which a formula holds.
//!
//! The formula is a union of convex pieces. A delay keeps to it if it is a sequence of legs, each
//! within the closure of one piece, that meet in points of the formula: time moves every clock
//! strictly, so the inside of such a leg lies in the piece itself.

use crate::Obstacle;
use crate::compile::Condition;
use crate::halt::Flow;
use crate::limits::checkpoint;
use crate::successor::{Cursor, Live, Residual, Stay};
use crate::trace::path::Stage;
use crate::zone::{Axis, Bound, Constraint, Lane};
use crate::zone::{Keys, trimmed};

/// The most convex pieces that a formula may have in one discrete state.
const MAX_PIECES: usize = 4096;

pub(super) type Piece = Vec<Constraint>;

fn disjuncts(formula: &Residual) -> Flow<Vec<Piece>> {
    let pieces = match formula {
        Residual::Constant(holds) => vec![Piece::new(); usize::from(*holds)],
        Residual::Constraint(constraint) => vec![vec![*constraint]],
        Residual::Any(parts) => parts
            .iter()
            .map(disjuncts)
            .collect::<Flow<Vec<_>>>()?
            .concat(),
        Residual::All(parts) => {
            let mut pieces = vec![Piece::new()];
            for part in parts {
                let more = disjuncts(part)?;
                pieces = pieces
                    .iter()
                    .flat_map(|a| more.iter().map(move |b| [&a[..], b].concat()))
                    .take(MAX_PIECES + 1)
                    .collect();
                if pieces.len() > MAX_PIECES {
                    break;
                }
            }
            pieces
        }
        Residual::Deadlock(_) => unreachable!("deadlocks are split by subtraction"),
    };
    if pieces.len() > MAX_PIECES {
        return Err(Obstacle::TooManyCases(MAX_PIECES).into());
    }
    Ok(pieces)
}

/// Convex sets whose union is where a condition holds in the cursor's discrete state.
pub(super) fn pieces<T: Lane>(
    cursor: &mut Cursor<'_, T>,
    condition: &Condition,
) -> Flow<Vec<Piece>> {
    cursor.position.rewind();
    let formula = cursor.position.residual(condition)?;
    if !formula.mentions_deadlock() {
        return disjuncts(&formula);
    }
    let (stay, space) = (cursor.stay()?, cursor.space());
    let live = cursor.live(&stay, false)?;
    let all = space.zone(&stay.invariant).into_iter().collect();
    Ok(space
        .restrict(all, &formula, &live)
        .iter()
        .map(|zone| space.constraints(zone))
        .collect())
}

pub(super) struct Leg {
    /// Its valuations, among the cursor's zones.
    pub zone: usize,
    piece: usize,
    /// The leg before it, and what holds where it starts.
    previous: Option<usize>,
    entry: Piece,
    key: usize,
}

/// The legs from the cursor's zone 0.
pub(super) struct Legs {
    pub legs: Vec<Leg>,
    pieces: Vec<Piece>,
    pub stay: Stay,
    /// Whether the formula is about clocks. If not, zone 0 is closed under delays and is the only
    /// leg. If so, it holds the valuations right after an action.
    timed: bool,
}

/// How a maximal run can end in a discrete state: by these constraints at the end of a leg.
pub(super) struct Finale {
    pub leg: usize,
    pub guard: Piece,
    /// It is a deadlock, rather than an endless delay.
    pub deadlock: bool,
}

impl Legs {
    pub fn new<T: Lane>(cursor: &mut Cursor<'_, T>, always: &Condition, timed: bool) -> Flow<Self> {
        let pieces = pieces(cursor, always)?;
        let stay = if pieces.is_empty() {
            Stay::default()
        } else {
            cursor.stay()?
        };
        let mut legs = Self {
            legs: Vec::new(),
            pieces,
            stay,
            timed,
        };
        if !timed {
            let whole = Leg {
                zone: 0,
                piece: 0,
                previous: None,
                entry: Piece::new(),
                key: 0,
            };
            legs.legs.extend((!legs.pieces.is_empty()).then_some(whole));
            return Ok(legs);
        }
        let mut keys = Keys::default();
        for piece in 0..legs.pieces.len() {
            legs.try_leg(cursor, &mut keys, None, piece, legs.pieces[piece].clone())?;
        }
        let mut next = 0;
        while legs.stay.can_delay && next < legs.legs.len() {
            let from = legs.legs[next].piece;
            for to in (0..legs.pieces.len()).filter(|&to| to != from) {
                for (inside, touching) in [(from, to), (to, from)] {
                    let entry = legs.pieces[inside]
                        .iter()
                        .copied()
                        .chain(legs.closure(touching))
                        .collect();
                    legs.try_leg(cursor, &mut keys, Some(next), to, entry)?;
                }
            }
            next += 1;
        }
        Ok(legs)
    }

    pub fn piece(&self, leg: usize) -> &[Constraint] {
        &self.pieces[self.legs[leg].piece]
    }

    /// A piece with the points at which a delay enters or leaves it.
    fn closure(&self, piece: usize) -> impl Iterator<Item = Constraint> {
        self.pieces[piece].iter().map(|&constraint| {
            match self.stay.runs(constraint.left) == self.stay.runs(constraint.right) {
                true => constraint,
                false => Constraint {
                    bound: Bound::new(constraint.bound.value(), false),
                    ..constraint
                },
            }
        })
    }

    fn ceilings(&self, piece: usize) -> impl Iterator<Item = Constraint> {
        self.closure(piece)
            .filter(|constraint| constraint.right == Axis::ZERO)
    }

    fn try_leg<T: Lane>(
        &mut self,
        cursor: &mut Cursor<'_, T>,
        keys: &mut Keys<T>,
        previous: Option<usize>,
        piece: usize,
        entry: Piece,
    ) -> Flow {
        checkpoint();
        let Cursor {
            position, zones, ..
        } = cursor;
        position.stay()?;
        position.step.guard.extend(&entry);
        position.step.invariant.extend(self.ceilings(piece));
        zones.plan(position);
        let key = keys.len();
        if !zones.advance(previous.map_or(0, |leg| self.legs[leg].zone), keys) {
            return Ok(());
        }
        let covers = |leg: &Leg| {
            (zones.kernels.compare)(trimmed(keys.from(key)), trimmed(keys.from(leg.key))).below
        };
        if !self
            .legs
            .iter()
            .any(|leg| leg.piece == piece && covers(leg))
        {
            self.legs.push(Leg {
                zone: zones.len(),
                piece,
                previous,
                entry,
                key,
            });
            zones.push(keys.from(key));
        }
        Ok(())
    }

    /// Appends the stages from the arrival to a stay in a leg, which ends within its piece.
    pub fn stages(&self, leg: usize, stay: &Stage, stages: &mut Vec<Stage>) {
        let chain: Vec<_> =
            std::iter::successors(Some(leg), |&leg| self.legs[leg].previous).collect();
        stages.push(Stage {
            can_delay: stay.can_delay && !self.timed,
            ..stay.clone()
        });
        for leg in chain
            .into_iter()
            .rev()
            .map(|leg| &self.legs[leg])
            .filter(|_| self.timed)
        {
            stages
                .last_mut()
                .expect("one was pushed")
                .guard
                .clone_from(&leg.entry);
            let mut stage = stay.clone();
            stage.invariant.extend(self.ceilings(leg.piece));
            stages.push(stage);
        }
        stages.last_mut().expect("one was pushed").guard = self.piece(leg).to_vec();
    }

    /// The ways in which a maximal run may end here without leaving the formula.
    pub fn finales<T: Lane>(&self, cursor: &mut Cursor<'_, T>) -> Flow<Vec<Finale>> {
        let (stay, legs) = (&self.stay, 0..self.legs.len());
        if let Some(leg) = legs.clone().find(|&leg| stay.is_endless(self.piece(leg))) {
            return Ok(vec![Finale {
                leg,
                guard: Piece::new(),
                deadlock: false,
            }]);
        }
        if legs.is_empty() || stay.is_endless(&[]) {
            return Ok(Vec::new());
        }
        let (live, mut finales) = (cursor.live(stay, !self.timed)?, Vec::new());
        for leg in legs.filter(|&leg| !cursor.is_plainly_live(self.legs[leg].zone, stay, &live)) {
            let (space, piece) = (cursor.space(), self.piece(leg));
            let left = piece
                .iter()
                .filter(|constraint| stay.runs(constraint.left) && constraint.right == Axis::ZERO);
            let leaving: Live = left
                .filter_map(|constraint| stay.leading_to(&[constraint.negated()]))
                .collect();
            let region = cursor.region(self.legs[leg].zone, &space, stay).into_iter();
            let inside = region
                .filter_map(|zone| zone.intersect(space.all_local(piece)))
                .collect();
            let stuck = space.outside(space.outside(inside, &live), &leaving);
            finales.extend(stuck.iter().map(|zone| Finale {
                leg,
                guard: space.constraints(zone),
                deadlock: true,
            }));
        }
        Ok(finales)
    }
}
