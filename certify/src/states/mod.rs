//! Checks that a set of symbolic states covers every reachable state, and holds no goal.
//!
//! Each discrete state of the set has LU bounds and zones. A valuation is *covered* if one in a zone
//! [simulates](crate::zone::Zone::is_simulated_by) it, and so meets each constraint within the bounds that
//! it meets itself. The proof is by induction on the length of a run:
//!
//! - the initial states are covered, after every delay;
//! - every constraint that is tested against a zone is within the bounds ([`source`]). So where a covered
//!   valuation takes an action, or is a goal, one in a zone does so too;
//! - no action raises the bounds of a clock that it leaves running, so their successors again simulate each
//!   other; and the successors of the zone are covered ([`successors`]).
//!
//! The bounds say nothing of the difference of two clocks. The truth of such a constraint is a value of the
//! discrete state, which each action must bring up to date.

mod goals;
mod layout;
mod source;
mod successors;
mod table;

use std::io::Read;

use rayon::prelude::*;

use crate::Flaw;
use crate::actions::{Action, Semantics, Survey, choices};
use crate::condition::Goal;
use crate::format::Legend;
use crate::interpreter::{Interpreter, Valid};
use crate::read::{Lines, Malformed};
use layout::Layout;
use source::Source;
use successors::Successors;
use table::{Entry, Table};

/// A flaw, and the goal that it is about, if it is not about all.
type Failure = (Option<usize>, Flaw);

/// For each goal, whether the states show that it cannot be reached.
pub fn check(
    semantics: &Semantics<'_>,
    legend: &Legend,
    lines: &mut Lines<impl Read>,
    goals: &[Goal<'_>],
) -> Result<Vec<Valid<()>>, Malformed> {
    let table = match Layout::new(semantics.network, legend) {
        Ok(layout) => Table::read(layout, lines)?,
        Err(flaw) => Err(flaw),
    };
    let table = match table.and_then(|it| covers_initial_states(semantics, &it).map(|()| it)) {
        Ok(table) => table,
        Err(flaw) => return Ok(vec![Err(flaw); goals.len()]),
    };
    let mut results = vec![Ok(()); goals.len()];
    let mut open = Vec::from_iter(goals.iter().copied().enumerate());
    while !open.is_empty() {
        let check = |it: &mut _, index| check_state(semantics, it, &table, index, &open).err();
        let failures = (0..table.len()).into_par_iter().by_exponential_blocks();
        let failures = failures.map_init(|| semantics.interpreter(), check);
        let Some((goal, flaw)) = failures.find_map_first(|failure| failure) else {
            break;
        };
        for (failed, _) in open.extract_if(.., |it| goal.is_none_or(|goal| goal == it.0)) {
            results[failed] = Err(flaw.clone());
        }
    }
    Ok(results)
}

/// Takes each initial state as the target of an action that sets every clock to zero.
fn covers_initial_states(semantics: &Semantics<'_>, table: &Table<'_>) -> Valid<()> {
    let (network, origin) = (semantics.network, Entry::origin());
    let mut interpreter = semantics.interpreter();
    interpreter.diagonals = Box::new(|it| Some(it.holds_at_zero()));
    let starts = (network.processes.iter()).map(|it| it.initial.iter().map(|it| it.index()));
    for locations in choices(starts) {
        let values = table.layout.initial(&locations);
        interpreter.locations = locations;
        let mut cover = || {
            let source = Source::new(&table.layout, &values, &origin, &[])?;
            let Some(stay) = Survey::new(semantics, &mut interpreter, &source).first_stay()? else {
                return Ok(());
            };
            let start = [Action::start(network, stay)];
            Successors::new(semantics, table, &source, &start, &[]).cover(&start[0])
        };
        cover().map_err(|flaw| format!("the start: {flaw}"))?;
    }
    Ok(())
}

fn check_state<'a>(
    semantics: &Semantics<'a>,
    interpreter: &mut Interpreter<'a>,
    table: &'a Table<'_>,
    index: usize,
    goals: &[(usize, Goal<'_>)],
) -> Result<(), Failure> {
    let (values, entry) = table.get(index);
    let blame = |goal, flaw: Flaw| {
        let state = table.layout.describe(&values);
        (
            goal,
            format!("line {}, the state {state}: {flaw}", entry.line),
        )
    };
    let for_all = |flaw| blame(None, flaw);
    table.layout.load(&values, interpreter);
    let Some(invariant) = crate::actions::invariant(interpreter).map_err(for_all)? else {
        return Ok(());
    };
    let source = Source::new(&table.layout, &values, entry, &invariant).map_err(for_all)?;
    if source.zones.is_empty() {
        return Ok(());
    }
    let Survey {
        actions,
        cuts,
        flaw,
        ..
    } = (Survey::new(semantics, interpreter, &source).run()).map_err(for_all)?;
    if let Some(flaw) = flaw {
        return Err(for_all(flaw));
    }
    let successors = Successors::new(semantics, table, &source, &actions, &cuts);
    for action in &actions {
        (successors.cover(action))
            .map_err(|flaw| for_all(semantics.blame(&action.moves, &flaw)))?;
    }
    for &(number, goal) in goals {
        let excluded = goals::exclude(goal, semantics, interpreter, &source, &actions);
        excluded.map_err(|flaw| blame(Some(number), flaw))?;
    }
    Ok(())
}
