//! The syntax tree of an automaton.

use hashbrown::HashMap;
use tazo_checker::network::{EventId, LocationId, Site, Urgency};

use super::tree::{Binding, Declaration, Expr, Identifier, Parameters, Statement};
use super::{Name, Names};
use crate::input::error::{Cause, Result};
use crate::input::limits;

/// A point in the coordinates of UPPAAL's editor; `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// Rightwards.
    pub x: i32,
    /// Downwards.
    pub y: i32,
}

#[derive(Debug)]
pub(crate) struct Template {
    pub name: Identifier,
    pub parameters: Vec<Parameters>,
    pub declarations: Vec<Declaration>,
    pub locations: Vec<Location>,
    pub locations_by_name: HashMap<Name, LocationId>,
    pub initial: Vec<LocationId>,
    /// Where each is drawn.
    pub branch_points: Vec<Option<Point>>,
    pub transitions: Vec<Transition>,
    /// Filled in by [`finish`](Self::finish).
    pub edges: Vec<Edge>,
}

/// Something parsed, with where it is written and drawn.
#[derive(Debug)]
pub(crate) struct Label<T> {
    pub value: T,
    pub site: Site,
    pub at: Option<Point>,
}

#[derive(Debug)]
pub(crate) struct Location {
    pub name: Name,
    /// The name as written, if it is.
    pub label: Option<Label<()>>,
    pub urgency: Urgency,
    /// A conjunction.
    pub invariant: Vec<Label<Expr>>,
    /// The parts of its exponential rate.
    pub rate: Vec<Expr>,
    pub site: Site,
    pub at: Option<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    Location(LocationId),
    BranchPoint(usize),
}

/// An arrow as drawn.
#[derive(Debug)]
pub(crate) struct Transition {
    pub source: Node,
    pub target: Node,
    pub select: Option<Label<Vec<Binding>>>,
    /// A conjunction.
    pub guard: Vec<Label<Expr>>,
    pub synchronisation: Option<Label<Synchronisation>>,
    pub update: Vec<Label<Vec<Statement>>>,
    pub weight: Option<Expr>,
    pub nails: Vec<Point>,
    pub site: Site,
}

#[derive(Debug)]
pub(crate) enum Synchronisation {
    Send(Expr),
    Receive(Expr),
    Event(EventId),
    /// A TChecker event that the process shares with no other.
    Unshared,
}

/// A way from one location to another, through any branch points.
#[derive(Debug)]
pub(crate) struct Edge {
    pub source: LocationId,
    pub target: LocationId,
    /// Indices into [`Template::transitions`]; at least one.
    pub transitions: Vec<usize>,
}

impl<T> Label<T> {
    pub fn new(value: T, site: Site) -> Self {
        let at = None;
        Self { value, site, at }
    }
}

impl Location {
    pub fn named(name: Identifier) -> Self {
        Self {
            name: name.name,
            label: Some(Label::new((), name.site)),
            urgency: Urgency::Normal,
            invariant: Vec::new(),
            rate: Vec::new(),
            site: name.site,
            at: None,
        }
    }

    /// Makes it urgent or committed.
    pub fn mark(&mut self, urgency: Urgency, site: Site) -> Result<()> {
        if self.urgency != Urgency::Normal && self.urgency != urgency {
            return Err(Cause::Type.at(site, "a location cannot be both urgent and committed"));
        }
        self.urgency = urgency;
        Ok(())
    }
}

impl Transition {
    pub fn new(source: Node, target: Node, site: Site) -> Self {
        Self {
            source,
            target,
            select: None,
            guard: Vec::new(),
            synchronisation: None,
            update: Vec::new(),
            weight: None,
            nails: Vec::new(),
            site,
        }
    }
}

impl Template {
    pub fn new(name: Identifier) -> Self {
        Self {
            name,
            parameters: Vec::new(),
            declarations: Vec::new(),
            locations: Vec::new(),
            locations_by_name: HashMap::new(),
            initial: Vec::new(),
            branch_points: Vec::new(),
            transitions: Vec::new(),
            edges: Vec::new(),
        }
    }

    pub fn add_location(&mut self, location: Location, names: &Names) -> Result<LocationId> {
        let id = LocationId(self.locations.len() as u32);
        if self.locations_by_name.insert(location.name, id).is_some() {
            let site = location.label.map_or(location.site, |label| label.site);
            let message = format!("there is already a location `{}`", &names[location.name]);
            return Err(Cause::Type.at(site, message));
        }
        self.locations.push(location);
        Ok(id)
    }

    pub fn location(&self, name: Identifier, names: &Names) -> Result<LocationId> {
        self.locations_by_name
            .get(&name.name)
            .copied()
            .ok_or_else(|| {
                let (template, location) = (&names[self.name.name], &names[name.name]);
                Cause::Type.at(
                    name.site,
                    format!("`{template}` has no location `{location}`"),
                )
            })
    }

    /// The transitions that make up an edge.
    pub fn path<'a>(&'a self, edge: &'a Edge) -> impl Iterator<Item = &'a Transition> + Clone {
        edge.transitions
            .iter()
            .map(|&index| &self.transitions[index])
    }

    /// Turns the transitions into edges, in order: one for each way through the branch points.
    pub fn finish(&mut self) -> Result<()> {
        let mut branches = vec![Vec::new(); self.branch_points.len()];
        let mut pending = Vec::new();
        for (index, transition) in self.transitions.iter().enumerate().rev() {
            match transition.source {
                Node::Location(source) => pending.push((source, vec![index], transition.target)),
                Node::BranchPoint(point) => {
                    let guard = transition.guard.first().map(|label| label.site);
                    let channel = transition.synchronisation.as_ref().map(|label| label.site);
                    if let Some(site) = guard.or(channel) {
                        let message =
                            "an edge from a branch point cannot have a guard or a channel";
                        return Err(Cause::Type.at(site, message));
                    }
                    branches[point].push(index);
                }
            }
        }
        let mut work = 0;
        while let Some((source, transitions, end)) = pending.pop() {
            let site = self.transitions[transitions[0]].site;
            match end {
                Node::Location(target) => self.edges.push(Edge {
                    source,
                    target,
                    transitions,
                }),
                Node::BranchPoint(point) if branches[point].is_empty() => {
                    let message = "this edge leads to a branch point that no edge leaves";
                    return Err(Cause::Type.at(site, message));
                }
                Node::BranchPoint(_) if transitions.len() > branches.len() => {
                    return Err(
                        Cause::Type.at(site, "this edge leads into a cycle of branch points")
                    );
                }
                Node::BranchPoint(point) => {
                    work += branches[point].len() * transitions.len();
                    limits::TERMS.check(work, site)?;
                    pending.extend(branches[point].iter().map(|&next| {
                        let longer = [&transitions[..], &[next]].concat();
                        (source, longer, self.transitions[next].target)
                    }));
                }
            }
        }
        Ok(())
    }
}
