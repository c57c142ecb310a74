//! The initial states of a network, and whether it has any.

use num_traits::Zero;

use super::Stay;
use crate::Overflow;
use crate::model::arithmetic::Arithmetic;
use crate::network::{LocationId, Network, ProcessId};
use crate::trace::{State, Time};

impl State {
    /// The state in these locations where every variable has its first value, and every clock is 0.
    pub(crate) fn initial(network: &Network, locations: Vec<LocationId>) -> Self {
        Self {
            locations,
            variables: network.variables.iter().map(|it| it.initial).collect(),
            clocks: vec![Time::zero(); network.clocks.len()],
        }
    }
}

impl Network {
    /// A process whose every initial location has a false invariant at the start. With one, the
    /// network has no state at all, and every `A[]` holds.
    ///
    /// The network must be [valid](Self::validate). An invalid evaluation is left for a search to
    /// report.
    pub fn unable_to_start(&self, overflow: Overflow) -> Option<ProcessId> {
        let arithmetic = Arithmetic::new(overflow);
        let locations = self.processes.iter().map(|it| it.initial[0]);
        let mut state = State::initial(self, locations.collect());
        'processes: for (id, process) in (0..).map(ProcessId).zip(&self.processes) {
            for &start in &process.initial {
                state.locations[id.index()] = start;
                let location = &process.locations[start.index()];
                let stay = Stay::under(self, &arithmetic, &state, [location]).ok()?;
                if stay.is_allowed() {
                    continue 'processes;
                }
            }
            return Some(id);
        }
        None
    }
}
