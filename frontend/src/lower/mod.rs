//! From syntax trees to a [`Network`]: name resolution, type checking and instantiation.
//!
//! These are one pass. A template is lowered once for each of its processes, with its constants
//! and reference parameters known, so types have concrete ranges and constants fold on the way.

mod allocation;
mod assignments;
mod built_ins;
mod calls;
mod clocks;
mod computations;
mod conditionals;
mod constants;
mod declarations;
mod edges;
mod effects;
mod execution;
mod expressions;
mod functions;
mod logic;
mod monotone;
mod object;
mod operators;
mod overrides;
mod postfix;
mod processes;
mod quantifiers;
mod queries;
mod ranges;
mod reach;
mod reals;
mod rounding;
mod scope;
mod signature;
mod statements;
mod system;
mod terms;
mod type_syntax;
mod types;
mod value;

use std::sync::{Arc, OnceLock};

use bitvec::vec::BitVec;
use hashbrown::HashMap;
use tazo_checker::Overflow;
use tazo_checker::network::{
    Expr, FunctionId, Network, Place, Site, Storage, Variable, VariableId,
};

use crate::input::error::{Cause, Error, Result};
use crate::input::limits;
use crate::syntax::template::Template;
use crate::syntax::{Dialect, Name, Texts};
use overrides::Override;
use processes::{Instance, ProcessSet};
use reach::Effects;
use scope::{Frame, Scope};

/// The name of a cell that holds an intermediate result.
const TEMPORARY: &str = "(temporary)";

/// A name counts as one term for this many bytes, so that long names cannot fill the memory.
const BYTES_PER_TERM: usize = 32;

/// The state of lowering. It outlives the model's own text, to lower queries later.
#[derive(Clone, Debug)]
pub(crate) struct Lowerer {
    pub texts: Texts,
    pub network: Network,
    pub dialect: Dialect,
    pub overflow: Overflow,
    /// The first expression whose result has wrapped in a constant.
    pub wrapped: OnceLock<Site>,
    /// What each process declares.
    pub members: Vec<Members>,
    scope: Scope,
    /// Templates and instantiations, in the order of their declaration.
    instances: Vec<Instance>,
    /// The names on the `system` line.
    process_sets: HashMap<Name, ProcessSet>,
    overrides: Vec<Override>,
    /// For each function, whether it may write anything but its own cells.
    writers: BitVec,
    /// The cells of constant doubles, which the network does not have. `None` if not known.
    reals: Vec<Option<f64>>,
    /// The functions that can be run while the model is read.
    definitions: Vec<Arc<execution::Definition>>,
    /// The functions that were added to look up the results of computations with doubles.
    roundings: HashMap<rounding::Rounding, FunctionId>,
    /// The work on doubles so far, for the limit on it.
    double_steps: usize,
    folding_failed: bool,
    scalar_sets: u32,
    edge_instances: usize,
    /// Terms produced so far, for the limit on them.
    terms: usize,
    here: Here,
}

/// What a query can name in a process.
#[derive(Clone, Debug)]
pub(crate) struct Members {
    pub template: Arc<Template>,
    frame: Frame,
}

/// What surrounds the expression being lowered.
#[derive(Clone, Debug, Default)]
struct Here {
    usage: Usage,
    /// Starts the names of new cells, as in `P(1).`.
    prefix: String,
    /// The template that a process is being made from.
    template: Option<Name>,
    /// What the expressions so far may read and write.
    effects: Effects,
    function: Option<functions::Unfinished>,
    /// How deep the result will lie in the network's trees, and the deepest so far.
    depth: usize,
    deepest: usize,
    /// A constant condition rules out that this is ever evaluated.
    dead: bool,
    /// Inside a quantifier that can still be unrolled to make its variable constant.
    may_unroll: bool,
    /// Inside a function that is being [run](execution).
    running: bool,
    /// Inside a function that is being defined, the names from outside that it has used.
    captured: Option<scope::Captured>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Usage {
    #[default]
    Code,
    Guard,
    Invariant,
    Query,
}

/// The sizes of the network's tables at some moment.
#[derive(Clone, Copy)]
struct Savepoint([usize; 5]);

impl Lowerer {
    pub fn new(dialect: Dialect, overflow: Overflow, overrides: &[(String, i32)]) -> Self {
        Self {
            overrides: overrides.iter().map(Override::new).collect(),
            texts: Texts::default(),
            network: Network::default(),
            dialect,
            overflow,
            wrapped: OnceLock::new(),
            members: Vec::new(),
            scope: Scope::default(),
            instances: Vec::new(),
            process_sets: HashMap::new(),
            writers: BitVec::new(),
            reals: Vec::new(),
            definitions: Vec::new(),
            roundings: HashMap::new(),
            double_steps: 0,
            folding_failed: false,
            scalar_sets: 0,
            edge_instances: 0,
            terms: 0,
            here: Here::default(),
        }
    }

    fn name(&self, name: Name) -> &str {
        &self.texts.names[name]
    }

    /// The source text of a site, short enough for a message.
    pub fn quote(&self, site: Site) -> String {
        let text = self.texts.sites.raw_text(site);
        let on_line = text.chars().take_while(|c| !matches!(c, '\r' | '\n'));
        let start: String = on_line.take(60).collect();
        let rest = if start.len() < text.len() { "..." } else { "" };
        format!("`{start}{rest}`")
    }

    /// An error that reads "`text of the site` complaint".
    fn complain(&self, cause: Cause, site: Site, complaint: &str) -> Error {
        cause.at(site, format!("{} {complaint}", self.quote(site)))
    }

    /// A type error, worded as by [`complain`](Self::complain).
    fn blame(&self, site: Site, complaint: &str) -> Error {
        self.complain(Cause::Type, site, complaint)
    }

    /// Refuses something that only simulation can do. That is no error in dead code, and in a
    /// function only once a call that matters is found.
    fn refuse(&mut self, error: Error) -> Result<()> {
        match &mut self.here.function {
            _ if self.here.dead => {}
            Some(function) => _ = function.refusal.get_or_insert(error),
            None => return Err(error),
        }
        Ok(())
    }

    fn spend(&mut self, terms: usize, site: Site) -> Result<()> {
        if self.here.running {
            return self.spend_on_doubles(terms, site);
        }
        self.terms = self.terms.saturating_add(terms);
        limits::TERMS.check(self.terms, site)
    }

    fn spend_on_doubles(&mut self, instructions: usize, site: Site) -> Result<()> {
        self.double_steps = self.double_steps.saturating_add(instructions);
        limits::DOUBLE_STEPS.check(self.double_steps, site)
    }

    fn spend_on_name(&mut self, name: &str, site: Site) -> Result<()> {
        self.spend(1 + name.len() / BYTES_PER_TERM, site)
    }

    /// Notes that a tree reaches `levels` below the present depth.
    fn reach_down(&mut self, levels: usize, site: Site) -> Result<()> {
        self.here.deepest = self.here.deepest.max(self.here.depth + levels);
        limits::NESTING.check(self.here.depth + levels, site)
    }

    fn deeper<T>(
        &mut self,
        levels: usize,
        site: Site,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.spend(1, site)?;
        self.reach_down(levels, site)?;
        self.here.depth += levels;
        let result = lower(self);
        self.here.depth -= levels;
        result
    }

    /// Lowers code that is `dead` or not, besides being so for an outer reason.
    fn dead_if<T>(&mut self, dead: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.here.dead;
        self.here.dead |= dead;
        let result = lower(self);
        self.here.dead = outer;
        result
    }

    /// A new local cell.
    fn local(&mut self, name: &str, (min, max): (i32, i32), site: Site) -> Result<VariableId> {
        let name = format!("{}{name}", self.here.prefix);
        self.spend_on_name(&name, site)?;
        limits::CELLS.check(self.network.variables.len() + 1, site)?;
        self.network.variables.push(Variable {
            name,
            min,
            max,
            initial: min,
            storage: Storage::Local,
        });
        Ok(VariableId(self.network.variables.len() as u32 - 1))
    }

    /// Stores a value in a new local cell. Gives the assignment and the cell.
    fn stash(&mut self, value: Expr, range: (i32, i32), site: Site) -> Result<(Expr, Place)> {
        let place = Place::fixed(self.local(TEMPORARY, range, site)?.0, site);
        Ok((terms::assign(place.clone(), value, site), place))
    }

    fn savepoint(&self) -> Savepoint {
        let network = &self.network;
        Savepoint([
            network.variables.len(),
            network.clocks.len(),
            network.channels.len(),
            network.functions.len(),
            self.reals.len(),
        ])
    }

    /// Forgets the cells and functions added since a savepoint.
    fn roll_back(&mut self, Savepoint(sizes): Savepoint) {
        let [variables, clocks, channels, functions, reals] = sizes;
        if functions < self.network.functions.len() {
            self.roundings.retain(|_, id| id.index() < functions);
        }
        self.reals.truncate(reals);
        self.network.variables.truncate(variables);
        self.network.clocks.truncate(clocks);
        self.network.channels.truncate(channels);
        self.network.functions.truncate(functions);
        self.writers.truncate(functions);
    }
}
