//! Where a state of the network keeps the clocks, variables and token counters of a translation.

use hashbrown::HashMap;
use tazo_checker::network::Network;

use super::query::qualified;
use crate::ids::ids;
use crate::uml::timed::automata::automaton::Automata;
use crate::uml::timed::labels::symbols::{Sort, SymbolId, Symbols};

pub(super) struct Cells {
    /// The index of each symbol among the network's clocks or variables, unless it is dropped.
    pub symbols: Vec<Option<usize>>,
    /// The index of each of the network's variables, by its name.
    pub variables: HashMap<String, usize>,
    /// The index of each join's counter among the network's variables.
    pub counters: Vec<usize>,
}

impl Cells {
    /// Finds them by name in the network that was read from the automata's export.
    pub fn new(network: &Network, symbols: &Symbols, automata: &Automata) -> Self {
        let clocks: HashMap<_, _> = network.clocks.iter().map(|it| &it.name).zip(0..).collect();
        let variables: HashMap<_, _> = network
            .variables
            .iter()
            .map(|it| it.name.clone())
            .zip(0..)
            .collect();
        let cell = |id: SymbolId| match symbols.list[id].sort {
            Sort::Clock => clocks.get(&qualified(symbols, automata, id)).copied(),
            _ => Some(variables[&qualified(symbols, automata, id)]),
        };
        Self {
            symbols: ids(&symbols.list).map(cell).collect(),
            counters: automata
                .counters
                .iter()
                .map(|it| variables[&it.name])
                .collect(),
            variables,
        }
    }
}
