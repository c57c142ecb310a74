//! Checks the rules of the data model, which everything after it relies on.

use std::collections::HashSet;

use crate::network::{
    Base, Edge, Expr, Formula, Function, MAX_DEPTH, MAX_EDGE_INSTANCES, Network, Place, Process,
    Statement, Storage, Synchronisation, Variable, VariableId, Vector,
};
use crate::{Quantity, Query};

/// A [`Network`] or a [`Query`] that breaks a rule of the data model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{part}: {problem}")]
pub struct InvalidNetwork {
    part: String,
    problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("it refers to a {0} that does not exist")]
    Absent(&'static str),
    #[error("its range is empty or excludes its initial value")]
    Range,
    #[error("it binds a cell that is not local")]
    NotLocal,
    #[error("it calls a function that does not come before it")]
    Recursion,
    #[error("it calls a function with the wrong number of arguments")]
    Arguments,
    #[error("it has `break` or `continue` outside a loop")]
    StrayJump,
    #[error("it writes a constant")]
    WritesConstant,
    #[error("it changes a variable or a clock where only an update may")]
    SideEffect,
    #[error("its clock constraints are not a conjunction")]
    NotConvex,
    #[error("it has a clock guard on an urgent channel")]
    UrgentClockGuard,
    #[error("it has {0} where none is allowed")]
    Misplaced(&'static str),
    #[error("it has no initial location")]
    NoInitial,
    #[error("it has no members, or two for one process")]
    Members,
    #[error("it nests expressions, statements and calls more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("with every value of every `select`, there are more than {MAX_EDGE_INSTANCES} edges")]
    TooManyEdges,
}

type Checked = Result<(), Problem>;

fn require(rule: bool, otherwise: Problem) -> Checked {
    if rule { Ok(()) } else { Err(otherwise) }
}

fn blame(checked: Checked, part: impl FnOnce() -> String) -> Result<(), InvalidNetwork> {
    checked.map_err(|problem| InvalidNetwork {
        part: part(),
        problem,
    })
}

impl Network {
    /// Checks, in linear time, the rules that the types of this module state but cannot enforce.
    /// Writes through a [computed](Base::Computed) address are not followed.
    ///
    /// # Errors
    ///
    /// The first rule broken.
    pub fn validate(&self) -> Result<(), InvalidNetwork> {
        for cell in &self.variables {
            let in_range = match cell.storage {
                Storage::Local => cell.min <= cell.max,
                _ => (cell.min..=cell.max).contains(&cell.initial),
            };
            let checked = require(in_range, Problem::Range);
            blame(checked, || format!("variable {}", cell.name))?;
        }
        let mut validator = Validator::new(self)?;
        for process in &self.processes {
            validator.process(process)?;
        }
        for (i, vector) in self.vectors.iter().enumerate() {
            blame(validator.vector(vector), || format!("vector {i}"))?;
        }
        Ok(())
    }

    /// Checks a query against this network.
    #[doc(hidden)]
    pub fn validate_query(&self, query: &Query) -> Result<(), InvalidNetwork> {
        blame(Validator::new(self)?.query(query), || "query".to_owned())
    }
}

/// Where an expression stands, which decides what it may do.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Update,
    Guard,
    Invariant,
    Query,
}

/// What a caller needs to know about a function.
#[derive(Clone, Copy, Default)]
struct Summary {
    depth: usize,
    changes_state: bool,
}

struct Validator<'a> {
    network: &'a Network,
    /// The summaries of the functions checked so far, which are the ones that may be called.
    summaries: Vec<Summary>,
    /// The summary of the function being checked.
    summary: Summary,
    context: Context,
    edge_instances: u64,
}

impl<'a> Validator<'a> {
    fn new(network: &'a Network) -> Result<Self, InvalidNetwork> {
        let mut validator = Self {
            network,
            summaries: Vec::new(),
            summary: Summary::default(),
            context: Context::Update,
            edge_instances: 0,
        };
        for function in &network.functions {
            let checked = validator.function(function);
            blame(checked, || format!("function {}", function.name))?;
        }
        Ok(validator)
    }

    fn function(&mut self, function: &Function) -> Checked {
        for &parameter in &function.parameters {
            self.local(parameter)?;
        }
        self.block(&function.body, false, 0)?;
        self.summaries.push(std::mem::take(&mut self.summary));
        Ok(())
    }

    fn process(&mut self, process: &Process) -> Result<(), InvalidNetwork> {
        let name = &process.name;
        let exist = (process.initial.iter()).all(|start| start.index() < process.locations.len());
        let checked = require(!process.initial.is_empty(), Problem::NoInitial)
            .and(require(exist, Problem::Absent("location")));
        blame(checked, || format!("process {name}"))?;
        for location in &process.locations {
            let checked = self.convex(&location.invariant, Context::Invariant);
            blame(checked, || format!("invariant of {name}.{}", location.name))?;
        }
        for (i, edge) in process.edges.iter().enumerate() {
            blame(self.edge(process, edge), || format!("edge {i} of {name}"))?;
        }
        Ok(())
    }

    fn edge(&mut self, process: &Process, edge: &Edge) -> Checked {
        let exist = edge.source.max(edge.target).index() < process.locations.len();
        require(exist, Problem::Absent("location"))?;
        let mut instances = 1_u64;
        for &cell in &edge.select {
            let cell = self.local(cell)?;
            instances = instances.saturating_mul(u64::from(cell.max.abs_diff(cell.min)) + 1);
        }
        self.edge_instances = self.edge_instances.saturating_add(instances);
        let few = self.edge_instances <= MAX_EDGE_INSTANCES;
        require(few, Problem::TooManyEdges)?;
        self.convex(&edge.guard, Context::Guard)?;
        if let Synchronisation::Send(place) | Synchronisation::Receive(place) =
            &edge.synchronisation
        {
            let channels = &self.network.channels;
            let first = self.place(place, 1, (channels.len(), "channel"), 0)?;
            let urgent = first.is_some_and(|first| channels[first].urgent);
            let timed = urgent && edge.guard.is_timed();
            require(!timed, Problem::UrgentClockGuard)?;
        }
        self.context = Context::Update;
        self.exprs(&edge.update, 0)
    }

    fn vector(&self, vector: &Vector) -> Checked {
        let mut seen = HashSet::new();
        for member in &vector.members {
            let exists = member.process.index() < self.network.processes.len();
            require(exists, Problem::Absent("process"))?;
            require(seen.insert(member.process), Problem::Members)?;
        }
        require(!seen.is_empty(), Problem::Members)
    }

    fn query(&mut self, query: &Query) -> Checked {
        self.context = Context::Query;
        query.formulas().try_for_each(|it| self.formula(it, 0))?;
        let Some(quantities) = query.quantities() else {
            return Ok(());
        };
        require(!quantities.is_empty(), Problem::Misplaced("an empty list"))?;
        quantities.iter().try_for_each(|quantity| match quantity {
            Quantity::Integer(expr) => self.expr(expr, 0),
            Quantity::Clock(clock) => {
                let exists = clock.index() < self.network.clocks.len();
                require(exists, Problem::Absent("clock"))
            }
        })
    }

    fn convex(&mut self, formula: &Formula, context: Context) -> Checked {
        self.context = context;
        self.formula(formula, 0)?;
        require(formula.is_convex(), Problem::NotConvex)
    }

    fn formula(&mut self, formula: &Formula, depth: usize) -> Checked {
        let depth = self.descend(depth)?;
        match formula {
            Formula::Test(expr) => self.expr(expr, depth),
            Formula::Clock(constraint) => {
                self.clocks(&constraint.clock, constraint.minus.as_ref(), depth)?;
                self.expr(&constraint.bound, depth)
            }
            Formula::Rate(rate) => {
                self.only_in(Context::Invariant, "a clock rate")?;
                self.clocks(&rate.0, None, depth)?;
                self.expr(&rate.1, depth)
            }
            Formula::Deadlock => self.only_in(Context::Query, "a test for deadlock"),
            Formula::Not(inner) => self.formula(inner, depth),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().try_for_each(|part| self.formula(part, depth))
            }
        }
    }

    fn block(&mut self, statements: &[Statement], in_loop: bool, depth: usize) -> Checked {
        let depth = self.descend(depth)?;
        statements.iter().try_for_each(|statement| match statement {
            Statement::Evaluate(expr) | Statement::Assert(expr, _) => self.expr(expr, depth),
            Statement::Return(expr, _) => self.exprs(expr, depth),
            Statement::If(condition, then, otherwise) => {
                self.expr(condition, depth)?;
                self.block(then, in_loop, depth)?;
                self.block(otherwise, in_loop, depth)
            }
            Statement::Loop {
                condition,
                body,
                step,
                ..
            } => {
                self.expr(condition, depth)?;
                self.exprs(step, depth)?;
                self.block(body, true, depth)
            }
            Statement::ForEach(cell, body) => {
                self.local(*cell)?;
                self.block(body, true, depth)
            }
            Statement::Break | Statement::Continue => require(in_loop, Problem::StrayJump),
        })
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, depth: usize) -> Checked {
        (exprs.into_iter()).try_for_each(|expr| self.expr(expr, depth))
    }

    fn expr(&mut self, expr: &Expr, depth: usize) -> Checked {
        let depth = self.descend(depth)?;
        let network = self.network;
        match expr {
            Expr::Constant(_) => Ok(()),
            Expr::Load(place) => self.cells(place, 1, depth).map(drop),
            Expr::Address(place) => {
                let largest = (network.variables.len())
                    .max(network.clocks.len())
                    .max(network.channels.len());
                self.place(place, 1, (largest, "cell"), depth).map(drop)
            }
            Expr::At(process, location) => {
                self.only_in(Context::Query, "a test for a location")?;
                let process = network.processes.get(process.index());
                let exists = process.is_some_and(|it| location.index() < it.locations.len());
                require(exists, Problem::Absent("location"))
            }
            Expr::Unary(_, a, _) => self.expr(a, depth),
            Expr::Binary(_, a, b, _) => self.exprs([&**a, b], depth),
            Expr::Conditional(a, b, c) => self.exprs([&**a, b, c], depth),
            Expr::And(parts) | Expr::Or(parts) | Expr::Sequence(parts) => self.exprs(parts, depth),
            Expr::Quantified(_, cell, body, _) => {
                self.local(*cell)?;
                self.expr(body, depth)
            }
            Expr::Call(id, arguments, _) => {
                let function = network.functions.get(id.index());
                let function = function.ok_or(Problem::Absent("function"))?;
                let callee = *self.summaries.get(id.index()).ok_or(Problem::Recursion)?;
                let matching = arguments.len() == function.parameters.len();
                require(matching, Problem::Arguments)?;
                self.descend(depth + callee.depth)?;
                if callee.changes_state {
                    self.change_state()?;
                }
                self.exprs(arguments, depth)
            }
            Expr::Assign { place, value, .. } => {
                self.write(place, 1, depth)?;
                self.expr(value, depth)
            }
            Expr::Copy { to, from, len } => {
                self.write(to, *len, depth)?;
                self.cells(from, *len, depth).map(drop)
            }
            Expr::Equal(a, b, len) => {
                self.cells(a, *len, depth)?;
                self.cells(b, *len, depth).map(drop)
            }
            Expr::SetClock {
                clock, from, value, ..
            } => {
                self.change_state()?;
                self.clocks(clock, from.as_ref(), depth)?;
                self.expr(value, depth)
            }
        }
    }

    /// Gives the first cell that a place with a fixed base can address. The elements of an array
    /// are alike, so that cell stands for them all.
    fn place(
        &mut self,
        place: &Place,
        width: u32,
        (space, kind): (usize, &'static str),
        depth: usize,
    ) -> Result<Option<usize>, Problem> {
        self.exprs(place.indices.iter().map(|index| &index.value), depth)?;
        let first = match &place.base {
            Base::Computed(base) => return self.expr(base, depth).map(|()| None),
            Base::Fixed(base) => u128::from(*base) + u128::from(place.offset),
        };
        let span: u128 = (place.indices.iter())
            .map(|index| u128::from(index.len.saturating_sub(1)) * u128::from(index.stride))
            .sum();
        let fits = first + span + u128::from(width) <= space as u128;
        require(fits, Problem::Absent(kind))?;
        Ok((width > 0).then_some(first as usize))
    }

    fn cells(&mut self, place: &Place, width: u32, depth: usize) -> Result<Option<usize>, Problem> {
        let space = (self.network.variables.len(), "variable");
        self.place(place, width, space, depth)
    }

    fn clocks(&mut self, first: &Place, second: Option<&Place>, depth: usize) -> Checked {
        let space = (self.network.clocks.len(), "clock");
        (std::iter::once(first).chain(second))
            .try_for_each(|place| self.place(place, 1, space, depth).map(drop))
    }

    fn write(&mut self, place: &Place, width: u32, depth: usize) -> Checked {
        let first = self.cells(place, width, depth)?;
        match first.map(|first| self.network.variables[first].storage) {
            Some(Storage::State | Storage::Meta) => self.change_state(),
            Some(Storage::Constant) => Err(Problem::WritesConstant),
            Some(Storage::Local) | None => Ok(()),
        }
    }

    fn change_state(&mut self) -> Checked {
        self.summary.changes_state = true;
        require(self.context == Context::Update, Problem::SideEffect)
    }

    fn local(&self, cell: VariableId) -> Result<&'a Variable, Problem> {
        let cell = self.network.variables.get(cell.index());
        let cell = cell.ok_or(Problem::Absent("variable"))?;
        require(cell.storage == Storage::Local, Problem::NotLocal).map(|()| cell)
    }

    fn only_in(&self, context: Context, what: &'static str) -> Checked {
        require(self.context == context, Problem::Misplaced(what))
    }

    fn descend(&mut self, depth: usize) -> Result<usize, Problem> {
        self.summary.depth = self.summary.depth.max(depth + 1);
        require(depth < MAX_DEPTH, Problem::TooDeep).map(|()| depth + 1)
    }
}
