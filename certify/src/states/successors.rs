//! Checks that the table covers what an action, and then any delay, makes of a state's zones.

use tazo_checker::limits::poll;

use super::layout::Values;
use super::source::Source;
use super::table::{Entry, Table};
use crate::actions::{Action, Clocks, Semantics};
use crate::constraint::Constraint;
use crate::interpreter::Valid;
use crate::zone::{Lu, Zone};

pub struct Successors<'s> {
    semantics: &'s Semantics<'s>,
    table: &'s Table<'s>,
    source: &'s Source<'s>,
    /// Where the successor of a zone lies in no one zone, its parts on either side of these may.
    cuts: Vec<Constraint>,
}

impl<'s> Successors<'s> {
    /// `cuts` are those of the [survey](crate::actions::Survey) that found the actions.
    pub fn new(
        semantics: &'s Semantics<'s>,
        table: &'s Table<'s>,
        source: &'s Source<'s>,
        actions: &[Action],
        cuts: &[Constraint],
    ) -> Self {
        let diagonals = table.layout.diagonals.iter().filter(|_| !cuts.is_empty());
        let diagonals = diagonals.flat_map(|it| actions.iter().map(|by| by.resets.before(it.1)));
        let cuts = cuts.iter().copied().chain(diagonals);
        let cuts = cuts.filter(|it| !it.is_diagonal());
        Self {
            semantics,
            table,
            source,
            cuts: cuts.filter_map(|it| source.entry.locate(it)).collect(),
        }
    }

    pub fn cover(&self, action: &Action) -> Valid<()> {
        let (layout, mut values) = (&self.table.layout, self.source.values.clone());
        for it in &action.moves {
            values[it.process] = Some(self.semantics.edge(it).target.0 as i32);
        }
        for &(cell, value) in &action.writes {
            layout.write(&mut values, cell, value)?;
        }
        let unknown = layout.unknown(&values);
        let is_kept = |at: &usize| unknown.binary_search(at).is_err();
        let variables = 0..values.len() - layout.diagonals.len();
        if let Some(at) = variables.filter(|&at| values[at].is_none()).find(is_kept) {
            let name = layout.name(at);
            return Err(format!(
                "its target has `{name}`, which the certificate had forgotten"
            ));
        }
        unknown.iter().for_each(|&at| values[at] = None);
        let mut cases = vec![(action.guard.clone(), values)];
        for &(at, diagonal) in layout.diagonals.iter().filter(|it| is_kept(&it.0)) {
            cases = self.decide(cases, at, action.resets.before(diagonal))?;
        }
        (cases.iter()).try_for_each(|(guard, values)| self.arrive(action, guard, values))
    }

    /// Splits guards, each with its target, by a constraint whose truth is to be the value at a place.
    fn decide(
        &self,
        mut cases: Vec<(Vec<Constraint>, Values)>,
        at: usize,
        constraint: Constraint,
    ) -> Valid<Vec<(Vec<Constraint>, Values)>> {
        if let Some(truth) = self.source.truth(constraint) {
            (cases.iter_mut()).for_each(|it| it.1[at] = Some(truth.into()));
            return Ok(cases);
        }
        let mut finer = Vec::new();
        for (guard, values) in cases {
            poll();
            for (side, truth) in [(constraint, 1), (constraint.negated(), 0)] {
                let (guard, mut values) = ([&guard[..], &[side]].concat(), values.clone());
                values[at] = Some(truth);
                finer.extend(self.source.admits(&guard)?.then_some((guard, values)));
            }
        }
        Ok(finer)
    }

    fn arrive(&self, action: &Action, guard: &[Constraint], values: &Values) -> Valid<()> {
        let Some(guard) = self.source.cut(guard)? else {
            return Ok(());
        };
        let name = || self.table.layout.describe(values);
        let lacking = || format!("it leads to {}, which the certificate lacks", name());
        let target = self.table.find(values).ok_or_else(lacking)?;
        let origins = self.origins(action, target)?;
        let ceilings = action.target.invariant.iter().filter(|it| it.right == 0);
        let ceilings = Vec::from_iter(ceilings.filter_map(|&it| target.locate(it)));
        let mut pieces = Vec::new();
        for zone in &self.source.zones {
            pieces.extend(zone.and(&guard));
            while let Some(piece) = pieces.pop() {
                poll();
                let mut next = piece.image(&origins);
                if action.target.can_delay {
                    next.delay(&ceilings);
                }
                if !(target.zones.iter()).any(|it| next.is_simulated_by(it, &target.bounds)) {
                    pieces.extend(self.halves(&piece).ok_or_else(|| {
                        let (zone, line) =
                            (target.describe(&self.table.layout, &next), target.line);
                        format!(
                            "it leads to {} with {zone}, which no zone from line {line} covers",
                            name()
                        )
                    })?);
                }
            }
        }
        Ok(())
    }

    fn halves(&self, zone: &Zone) -> Option<[Zone; 2]> {
        let cut = (self.cuts.iter()).find(|&&it| zone.admits(it) && !zone.implies(it))?;
        Some([zone.and(&[*cut])?, zone.and(&[cut.negated()])?])
    }

    /// For each clock of the target: where the source's zones have the one that it is taken from, and what
    /// is added. One that has no bounds there is simulated by zero.
    fn origins(&self, action: &Action, target: &Entry) -> Valid<Vec<(usize, i64)>> {
        let (source, none) = (
            self.source.entry,
            Lu {
                lower: -1,
                upper: -1,
            },
        );
        let origin = |(&clock, after): (&usize, &Lu)| {
            let (from, offset) = action.resets.origin(clock);
            let position = source.position(from);
            let before = position.map_or(none, |it| source.bounds[it]);
            if from == 0
                || before.lower + offset >= after.lower && before.upper + offset >= after.upper
            {
                return Ok((position.unwrap_or(0), offset));
            }
            let (name, line) = (&self.semantics.network.clocks[from - 1].name, target.line);
            Err(format!(
                "the bounds of {name} are lower than its target on line {line} needs"
            ))
        };
        target
            .clocks
            .iter()
            .zip(&target.bounds)
            .map(origin)
            .collect()
    }
}
