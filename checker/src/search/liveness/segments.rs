//! The delays in one discrete state all through which a formula holds.
//!
//! The formula is a union of convex pieces. A delay keeps to it if it is a sequence of segments,
//! each within the closure of one piece, that meet in points of the formula: time moves every clock
//! strictly, so the inside of such a segment lies in the piece itself.

use crate::Obstacle;
use crate::limits::poll;
use crate::replay::path::Stage;
use crate::symbolic::compile::Condition;
use crate::symbolic::halt::Fallible;
use crate::symbolic::successor::{NotDeadlocked, Residual, Stay, SymbolicState};
use crate::zone::{Bound, ClockIndex, Constraint, Keys, Lane, trimmed};

/// The most convex pieces that a formula may have in one discrete state.
const MAX_PIECES: usize = 4096;

pub(super) type Piece = Vec<Constraint>;

fn disjuncts(formula: &Residual) -> Fallible<Vec<Piece>> {
    let pieces = match formula {
        Residual::Constant(holds) => vec![Piece::new(); usize::from(*holds)],
        Residual::Constraint(constraint) => vec![vec![*constraint]],
        Residual::Any(parts) => parts
            .iter()
            .map(disjuncts)
            .collect::<Fallible<Vec<_>>>()?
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
                if more.len() > 1 {
                    pieces = largest(pieces);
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

/// The pieces that lie within no other, as far as their constraints show one by one. Without this, a
/// conjunction of disjunctions over a few clocks has exponentially many pieces that are the same.
fn largest(pieces: Vec<Piece>) -> Vec<Piece> {
    let lies_within = |inner: &Piece, outer: &Piece| {
        outer.iter().all(|asked| {
            let is_alike = |it: &&Constraint| (it.left, it.right) == (asked.left, asked.right);
            inner
                .iter()
                .filter(is_alike)
                .any(|it| it.bound <= asked.bound)
        })
    };
    let mut kept = Vec::new();
    for mut piece in pieces {
        poll();
        piece.sort_unstable();
        piece.dedup_by_key(|it| (it.left, it.right));
        if !kept.iter().any(|it| lies_within(&piece, it)) {
            kept.retain(|it| !lies_within(it, &piece));
            kept.push(piece);
        }
    }
    kept
}

/// Convex sets whose union is where a condition holds in the current discrete state.
pub(super) fn pieces<T: Lane>(
    symbolic: &mut SymbolicState<'_, T>,
    condition: &Condition,
) -> Fallible<Vec<Piece>> {
    symbolic.discrete.rewind();
    let formula = symbolic.discrete.residual(condition)?;
    if !formula.mentions_deadlock() {
        return disjuncts(&formula);
    }
    let (stay, space) = (symbolic.stay()?, symbolic.space());
    let not_deadlocked = symbolic.not_deadlocked(&stay, false)?;
    let all = space.zone(&stay.invariant).into_iter().collect();
    Ok(space
        .restrict(all, &formula, &not_deadlocked)
        .iter()
        .map(|zone| space.constraints(zone))
        .collect())
}

/// A part of a delay that lies within one convex piece of the formula.
pub(super) struct DelaySegment {
    /// The segment's valuations, as an index into the symbolic state's zones.
    pub zone: usize,
    piece: usize,
    /// The segment before it, and what holds where it starts.
    previous: Option<usize>,
    entry: Piece,
    key: usize,
}

/// The segments from the symbolic state's zones.
pub(super) struct DelaySegments {
    pub all: Vec<DelaySegment>,
    pieces: Vec<Piece>,
    pub stay: Stay,
    /// Whether the formula is about clocks. If not, each zone is closed under delays and is a
    /// segment. If so, there is one zone, of the valuations right after an action.
    timed: bool,
}

/// How a maximal run can end in a discrete state: by these constraints at the end of a segment.
pub(super) struct RunEnding {
    pub segment: usize,
    pub guard: Piece,
    /// The run ends in a deadlock, rather than an endless delay.
    pub deadlock: bool,
}

impl DelaySegments {
    /// The segments that keep to the union of some pieces.
    pub fn new<T: Lane>(
        symbolic: &mut SymbolicState<'_, T>,
        pieces: Vec<Piece>,
        timed: bool,
    ) -> Fallible<Self> {
        let stay = if pieces.is_empty() {
            Stay::default()
        } else {
            symbolic.stay()?
        };
        let mut segments = Self {
            all: Vec::new(),
            pieces,
            stay,
            timed,
        };
        if !timed {
            let whole = |zone| DelaySegment {
                zone,
                piece: 0,
                previous: None,
                entry: Piece::new(),
                key: 0,
            };
            let zones = (0..symbolic.zones.len()).filter(|_| !segments.pieces.is_empty());
            segments.all = zones.map(whole).collect();
            return Ok(segments);
        }
        let mut keys = Keys::default();
        for piece in 0..segments.pieces.len() {
            segments.try_segment(
                symbolic,
                &mut keys,
                None,
                piece,
                segments.pieces[piece].clone(),
            )?;
        }
        let mut next = 0;
        while segments.stay.can_delay && next < segments.all.len() {
            let from = segments.all[next].piece;
            for to in (0..segments.pieces.len()).filter(|&to| to != from) {
                for (inside, touching) in [(from, to), (to, from)] {
                    let entry = segments.pieces[inside]
                        .iter()
                        .copied()
                        .chain(segments.closure(touching))
                        .collect();
                    segments.try_segment(symbolic, &mut keys, Some(next), to, entry)?;
                }
            }
            next += 1;
        }
        Ok(segments)
    }

    pub fn piece(&self, segment: usize) -> &[Constraint] {
        &self.pieces[self.all[segment].piece]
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
            .filter(|constraint| constraint.right == ClockIndex::ZERO)
    }

    fn try_segment<T: Lane>(
        &mut self,
        symbolic: &mut SymbolicState<'_, T>,
        keys: &mut Keys<T>,
        previous: Option<usize>,
        piece: usize,
        entry: Piece,
    ) -> Fallible {
        poll();
        let SymbolicState {
            discrete, zones, ..
        } = symbolic;
        discrete.stay()?;
        discrete.step.guard.extend(&entry);
        discrete.step.invariant.extend(self.ceilings(piece));
        zones.plan(discrete);
        let key = keys.len();
        if !zones.advance(previous.map_or(0, |segment| self.all[segment].zone), keys) {
            return Ok(());
        }
        let covers = |segment: &DelaySegment| {
            (zones.kernels.compare)(trimmed(keys.from(key)), trimmed(keys.from(segment.key))).below
        };
        if !self
            .all
            .iter()
            .any(|segment| segment.piece == piece && covers(segment))
        {
            self.all.push(DelaySegment {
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

    /// Appends the stages from the arrival to a stay in a segment, which ends within its piece.
    pub fn stages(&self, segment: usize, stay: &Stage, stages: &mut Vec<Stage>) {
        let chain: Vec<_> =
            std::iter::successors(Some(segment), |&segment| self.all[segment].previous).collect();
        stages.push(Stage {
            can_delay: stay.can_delay && !self.timed,
            ..stay.clone()
        });
        for segment in chain
            .into_iter()
            .rev()
            .map(|segment| &self.all[segment])
            .filter(|_| self.timed)
        {
            stages
                .last_mut()
                .expect("one was pushed")
                .guard
                .clone_from(&segment.entry);
            let mut stage = stay.clone();
            stage.invariant.extend(self.ceilings(segment.piece));
            stages.push(stage);
        }
        stages.last_mut().expect("one was pushed").guard = self.piece(segment).to_vec();
    }

    /// The ways in which a maximal run may end here without leaving the formula.
    pub fn endings<T: Lane>(
        &self,
        symbolic: &mut SymbolicState<'_, T>,
    ) -> Fallible<Vec<RunEnding>> {
        let (stay, segments) = (&self.stay, 0..self.all.len());
        if let Some(segment) = segments
            .clone()
            .find(|&segment| stay.is_endless(self.piece(segment)))
        {
            return Ok(vec![RunEnding {
                segment,
                guard: Piece::new(),
                deadlock: false,
            }]);
        }
        if segments.is_empty() || stay.is_endless(&[]) {
            return Ok(Vec::new());
        }
        let (not_deadlocked, mut endings) =
            (symbolic.not_deadlocked(stay, !self.timed)?, Vec::new());
        for segment in segments.filter(|&segment| {
            !symbolic.plainly_has_no_deadlock(self.all[segment].zone, stay, &not_deadlocked)
        }) {
            let (space, piece) = (symbolic.space(), self.piece(segment));
            let left = piece.iter().filter(|constraint| {
                stay.runs(constraint.left) && constraint.right == ClockIndex::ZERO
            });
            let leaving: NotDeadlocked = left
                .filter_map(|constraint| stay.leading_to(&[constraint.negated()]))
                .collect();
            let within_invariant = symbolic
                .within_invariant(self.all[segment].zone, &space, stay)
                .into_iter();
            let inside = within_invariant
                .filter_map(|zone| zone.intersect(space.all_local(piece)))
                .collect();
            let stuck = space.outside(space.outside(inside, &not_deadlocked), &leaving);
            endings.extend(stuck.iter().map(|zone| RunEnding {
                segment,
                guard: space.constraints(zone),
                deadlock: true,
            }));
        }
        Ok(endings)
    }
}
