//! What the values of a discrete state stand for, and which of them it knows.

use std::collections::HashMap;

use tazo_checker::network::{Network, Storage};

use crate::constraint::{Bound, Constraint, LARGEST};
use crate::format::{Difference, Kept, Legend, Whereabouts};
use crate::interpreter::{Interpreter, Valid};
use crate::names;

/// The location of each process, then some variables, then the truth of some diagonal constraints. All
/// but the locations may be unknown.
pub type Values = Vec<Option<i32>>;

/// Where a discrete state has a variable.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    /// Nowhere: it keeps its initial value.
    Fixed,
    Forgotten,
    At(usize),
}

/// A [`Legend`] that fits a network.
pub struct Layout<'a> {
    pub network: &'a Network,
    legend: &'a Legend,
    slots: Vec<Slot>,
    /// Each diagonal constraint with its place among the values, in their order and by the constraint.
    pub diagonals: Vec<(usize, Constraint)>,
    places: HashMap<Constraint, usize>,
    /// The places of the values that are not always known.
    optional: Vec<(usize, &'a [Whereabouts])>,
}

pub fn misfit<T>(what: &str) -> Valid<T> {
    Err(format!("it is of another model, or is damaged: {what}"))
}

/// A constraint of the file, over the network's clocks.
pub fn constraint(network: &Network, &(left, right, bound): &Difference) -> Valid<Constraint> {
    if left.max(right) as usize > network.clocks.len() || !(-LARGEST..=LARGEST).contains(&bound) {
        return misfit("a constraint is out of range");
    }
    Ok(Constraint::new(left as usize, right as usize, Bound(bound)))
}

impl<'a> Layout<'a> {
    pub fn new(network: &'a Network, legend: &'a Legend) -> Valid<Self> {
        let (processes, mut slots) = (
            network.processes.len(),
            vec![Slot::Fixed; network.variables.len()],
        );
        let listed =
            (legend.variables.iter().zip(processes..)).map(|(it, at)| (it.0, Slot::At(at)));
        for (cell, slot) in listed.chain(legend.forgotten.iter().map(|&it| (it, Slot::Forgotten))) {
            match network.variables.get(cell as usize).map(|it| it.storage) {
                Some(Storage::State | Storage::Meta) if slots[cell as usize] == Slot::Fixed => {
                    slots[cell as usize] = slot
                }
                _ => return misfit("it has other variables"),
            }
        }
        let constraints = legend.diagonals.iter().map(|it| constraint(network, &it.0));
        let constraints = constraints.collect::<Valid<Vec<_>>>()?;
        let diagonals = Vec::from_iter((processes + legend.variables.len()..).zip(constraints));
        let kept = legend.variables.iter().map(|it| &it.1);
        let kept = (processes..).zip(kept.chain(legend.diagonals.iter().map(|it| &it.1)));
        let optional = |(at, kept): (usize, &'a Kept)| Some((at, kept.as_deref()?));
        let optional = Vec::from_iter(kept.filter_map(optional));
        if (optional.iter().flat_map(|it| it.1)).any(|it| it.0 as usize >= processes) {
            return misfit("it has other processes");
        }
        Ok(Self {
            network,
            legend,
            slots,
            places: diagonals.iter().map(|&(at, it)| (it, at)).collect(),
            diagonals,
            optional,
        })
    }

    /// Whether these can be the values of a state.
    pub fn fits(&self, key: &[i32]) -> bool {
        let processes = &self.network.processes;
        key.len() == processes.len() + self.legend.variables.len() + self.diagonals.len()
            && (processes.iter().zip(key)).all(|(it, &at)| (at as usize) < it.locations.len())
    }

    /// The values at the start, in these locations. The diagonal constraints are yet to be decided.
    pub fn initial(&self, locations: &[usize]) -> Values {
        let variables = self.legend.variables.iter();
        let variables = variables.map(|it| self.network.variables[it.0 as usize].initial);
        let known = locations
            .iter()
            .map(|&it| it as i32)
            .chain(variables)
            .map(Some);
        known.chain(self.diagonals.iter().map(|_| None)).collect()
    }

    /// The places of the values that a state in these locations does not know.
    pub fn unknown(&self, values: &[Option<i32>]) -> Vec<usize> {
        let is_at = |(process, locations): &Whereabouts| {
            values[*process as usize]
                .is_some_and(|it| locations.binary_search(&(it as u32)).is_ok())
        };
        let unknown = self.optional.iter().filter(|it| !it.1.iter().any(is_at));
        unknown.map(|it| it.0).collect()
    }

    /// Makes a state the interpreter's.
    pub fn load<'i>(&'i self, values: &[Option<i32>], interpreter: &mut Interpreter<'i>) {
        let (locations, variables) = values.split_at(self.network.processes.len());
        interpreter.locations.clear();
        (interpreter.locations).extend(locations.iter().flatten().map(|&it| it as usize));
        for (&(cell, _), &value) in self.legend.variables.iter().zip(variables) {
            interpreter.memory[cell as usize] = value;
        }
        for &cell in &self.legend.forgotten {
            interpreter.memory[cell as usize] = None;
        }
        if !self.diagonals.is_empty() {
            let values = values.to_vec();
            interpreter.diagonals = Box::new(move |it| self.truth(&values, it));
        }
    }

    pub fn write(&self, values: &mut Values, cell: usize, value: Option<i32>) -> Valid<()> {
        let variable = &self.network.variables[cell];
        match self.slots[cell] {
            Slot::At(at) => values[at] = value,
            Slot::Fixed if value != Some(variable.initial) => {
                return Err(format!(
                    "it changes `{}`, which the certificate lacks",
                    variable.name
                ));
            }
            Slot::Fixed | Slot::Forgotten => {}
        }
        Ok(())
    }

    /// The truth of a diagonal constraint, if the state knows it.
    pub fn truth(&self, values: &[Option<i32>], it: Constraint) -> Option<bool> {
        let truth = |it| Some(values[*self.places.get(&it)?]? != 0);
        truth(it).or_else(|| Some(!truth(it.negated())?))
    }

    /// The name of a value that is no location.
    pub fn name(&self, at: usize) -> String {
        let index = at - self.network.processes.len();
        match self.legend.variables.get(index) {
            Some(&(cell, _)) => self.network.variables[cell as usize].name.clone(),
            None => {
                let diagonal = self.diagonals[index - self.legend.variables.len()].1;
                format!("[{}]", names::constraint(self.network, diagonal))
            }
        }
    }

    pub fn describe(&self, values: &[Option<i32>]) -> String {
        let item = |(at, value): (usize, &Option<i32>)| {
            Some(match self.network.processes.get(at) {
                Some(process) => names::location(process, (*value)? as usize),
                None => format!("{} = {}", self.name(at), (*value)?),
            })
        };
        format!(
            "({})",
            names::list(values.iter().enumerate().filter_map(item))
        )
    }
}
