//! The variables and clocks that a piece of a network may read and write, listed one by one.

use bitvec::prelude::BitSlice;

use crate::network::{Expr, Formula, FunctionId, Network, Storage};
use crate::symbolic::abstraction::Abstraction;
use crate::symbolic::compile::{Accesses, Ranges, Span};

/// A variable by its address, or a clock by its address after all the variables.
pub(super) type Resource = usize;

/// The analysis gives up after listing this many accesses.
const BUDGET: usize = 1 << 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Resources {
    pub reads: Vec<Resource>,
    pub writes: Vec<Resource>,
}

impl Resources {
    pub fn tidy(&mut self) {
        for list in [&mut self.reads, &mut self.writes] {
            list.sort_unstable();
            list.dedup();
        }
    }
}

/// What is left of the work that the analysis may do.
pub(super) struct Budget(usize);

impl Budget {
    /// Returns false, now and from now on, if there is not that much left.
    pub fn spend(&mut self, work: usize) -> bool {
        self.0 = self.0.saturating_sub(work);
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }
}

/// Lists [`Resources`]. They are incomplete if the budget is spent.
pub(super) struct Collector<'a> {
    network: &'a Network,
    /// The meta variables that carry nothing from one transition to the next.
    dropped: &'a BitSlice,
    pub ranges: Ranges<'a>,
    pub budget: Budget,
    accesses: Accesses<'a>,
    found: Resources,
}

impl<'a> Collector<'a> {
    pub fn new(abstraction: &'a Abstraction<'a>) -> Self {
        let network = abstraction.system.network;
        let (mut ranges, mut accesses) = (Ranges::new(network, &[], &[]), Accesses::new(network));
        for (id, function) in (0..).map(FunctionId).zip(&network.functions) {
            accesses.function(&mut ranges, id, id, &function.body);
        }
        Self {
            network,
            dropped: &abstraction.assumptions.dropped,
            ranges,
            budget: Budget(BUDGET),
            accesses,
            found: Resources::default(),
        }
    }

    /// Gives what has been collected since the last call.
    pub fn take(&mut self) -> Resources {
        self.found.tidy();
        std::mem::take(&mut self.found)
    }

    pub fn formula(&mut self, formula: &Formula) {
        for (clocks, integer) in formula.atoms().map(Formula::operands) {
            for place in clocks {
                self.code(place.children());
                let span = self.ranges.span(place);
                self.add(self.clocks(span), false);
            }
            self.code(integer);
        }
    }

    /// Takes in expressions that are evaluated one after another.
    pub fn code<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expr>) {
        let access = self.accesses.of(&mut self.ranges, parts);
        if !self.accesses.is_exact() {
            self.budget.spend(BUDGET);
        }
        let count = self.network.variables.len();
        for (touches, written) in [(access.reads, false), (access.writes, true)] {
            self.add(touches.into_iter().flat_map(|it| it.cells(count)), written);
        }
        for assignment in access.clocks.assignments {
            self.add(self.clocks(assignment.clock), true);
            if let Some(from) = assignment.from {
                self.add(self.clocks(from), false);
            }
        }
    }

    fn clocks(&self, span: Span) -> impl Iterator<Item = Resource> + use<> {
        let first = self.network.variables.len();
        (span.within(self.network.clocks.len())).map(move |clock| first + clock)
    }

    fn add(&mut self, resources: impl Iterator<Item = Resource>, written: bool) {
        let lasts = |&resource: &Resource| match self.network.variables.get(resource) {
            Some(variable) if variable.storage == Storage::Meta => !self.dropped[resource],
            variable => variable.is_none_or(|it| it.storage == Storage::State),
        };
        let list = match written {
            true => &mut self.found.writes,
            false => &mut self.found.reads,
        };
        list.extend(resources.take_while(|_| self.budget.spend(1)).filter(lasts));
    }
}
