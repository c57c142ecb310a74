//! Gives a network many clocks and wide states, and leaves its behaviour as it is. So the region graph
//! of a small network can judge searches with large matrices and compressed states.

use tazo_checker::Query;
use tazo_checker::network::*;

use crate::build::*;
use crate::compare::Case;
use crate::edit::{each_update, query_formulas};
use crate::graph::{formulas, mentions};

/// The formulas of these are cut into convex pieces, which twins would multiply.
fn is_liveness(query: &Query) -> bool {
    matches!(
        query,
        Query::PotentiallyAlways(_) | Query::Eventually(_) | Query::LeadsTo(..)
    )
}

/// With `deadlock`, the guards cut such a formula too.
pub fn bears_twins(case: &Case) -> bool {
    let mut cut = case
        .queries
        .iter()
        .filter(|it| is_liveness(it))
        .flat_map(formulas);
    !cut.any(|it| mentions(it, |it| *it == Formula::Deadlock))
}

/// Each clock gets so many twins, which are set and compared with it. There are as many new variables,
/// each a large multiple of an old one, which every guard tests.
pub fn with_ballast(case: &Case, count: u32) -> Case {
    let mut case = case.clone();
    if count == 0 {
        return case;
    }
    let network = &mut case.network;
    let clocks = network.clocks.len() as u32;
    let twins = Twins((0..=count).map(|twin| twin * clocks).collect());
    network.clocks = crate::build::clocks(clocks * (count + 1));
    (network.functions.iter_mut()).for_each(|it| each_update(&mut it.body, &|it| twins.update(it)));
    let multiples = multiples(&mut network.variables, count);
    for process in &mut network.processes {
        (process.locations.iter_mut()).for_each(|it| twins.formula(&mut it.invariant));
        for edge in &mut process.edges {
            twins.formula(&mut edge.guard);
            edge.update.iter_mut().for_each(|it| twins.update(it));
            let tests = multiples.iter().cloned();
            let tests = tests.map(|(cell, value)| binary(load(cell), BinaryOp::Equal, value));
            edge.guard = Formula::And(vec![
                edge.guard.clone(),
                Formula::Test(Expr::And(tests.collect())),
            ]);
            (edge.update).extend(multiples.iter().map(|it| assign(fixed(it.0), it.1.clone())));
        }
    }
    let queries = case.queries.iter_mut().filter(|it| !is_liveness(it));
    queries
        .flat_map(query_formulas)
        .for_each(|it| twins.formula(it));
    case
}

/// Adds variables, and gives each with what it always equals.
fn multiples(variables: &mut Vec<Variable>, count: u32) -> Vec<(u32, Expr)> {
    let is_small = |it: &Variable| it.storage == Storage::State && it.min > -99 && it.max < 99;
    let sources = Vec::from_iter((0..variables.len()).filter(|&it| is_small(&variables[it])));
    let add = |(&source, number): (&usize, u32)| {
        let factor = (-1_i32).pow(number) * (20_000_000 + number as i32);
        let (range, initial) = ((i32::MIN, i32::MAX), variables[source].initial * factor);
        variables.push(variable(
            &format!("b{number}"),
            range,
            initial,
            Storage::State,
        ));
        let value = binary(load(source as u32), BinaryOp::Multiply, int(factor));
        (variables.len() as u32 - 1, value)
    };
    sources.iter().cycle().zip(0..count).map(add).collect()
}

/// What is added to the address of a clock for each of its twins, and for itself.
struct Twins(Vec<u32>);

impl Twins {
    fn formula(&self, formula: &mut Formula) {
        let twin = |&shift: &u32| {
            let mut twin = formula.clone();
            match &mut twin {
                Formula::Clock(it) => it.clock.offset += shift,
                Formula::Rate(it) => it.0.offset += shift,
                _ => {}
            }
            twin
        };
        // A negated conjunction would not be convex, and twins of diagonals only multiply the classes.
        match &*formula {
            Formula::Clock(it) if it.minus.is_some() => {}
            Formula::Clock(_) | Formula::Rate(_) => {
                *formula = Formula::And(self.0.iter().map(twin).collect())
            }
            _ => {
                if let Formula::And(parts) | Formula::Or(parts) = formula {
                    parts.iter_mut().for_each(|it| self.formula(it));
                }
            }
        }
    }

    /// The generators set clocks only in whole statements.
    fn update(&self, update: &mut Expr) {
        let twin = |&shift: &u32| {
            let mut twin = update.clone();
            if let Expr::SetClock { clock, from, .. } = &mut twin {
                (from.iter_mut().chain([clock])).for_each(|it| it.offset += shift);
            }
            twin
        };
        if matches!(update, Expr::SetClock { .. }) {
            *update = Expr::Sequence(self.0.iter().map(twin).collect());
        }
    }
}
