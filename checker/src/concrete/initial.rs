//! Whether a network has an initial state.

use num_traits::Zero;

use super::Stay;
use crate::Overflow;
use crate::arithmetic::Arithmetic;
use crate::network::{Network, ProcessId};
use crate::trace::{State, Time};

impl Network {
    /// A process whose every initial location has a false invariant at the start. With one, the
    /// network has no state at all, and every `A[]` holds.
    ///
    /// The network must be [valid](Self::validate). An invalid evaluation is left for a search to
    /// report.
    pub fn unable_to_start(&self, overflow: Overflow) -> Option<ProcessId> {
        let arithmetic = Arithmetic::new(overflow);
        let mut state = State {
            locations: self.processes.iter().map(|it| it.initial[0]).collect(),
            variables: self.variables.iter().map(|it| it.initial).collect(),
            clocks: vec![Time::zero(); self.clocks.len()],
        };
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
