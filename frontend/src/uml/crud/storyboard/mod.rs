//! Use cases as the screens that their users would see, and the ways between them.

mod forms;
mod walk;

use super::model::use_case::{Literal, PlaceId, UseCase};
use super::reading::{Side, UseCases};
use crate::ids::IdSet;
use crate::uml::{Class, Node};
use forms::Classes;

/// Every screen of some use cases.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Storyboard<'d> {
    /// The labels of the navigation model.
    pub labels: Vec<String>,
    /// An entry for each use case.
    pub entries: Vec<Entry>,
    /// The screens. Those of one use case stand together.
    pub screens: Vec<Screen<'d>>,
}

/// How a use case starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The use case's name.
    pub name: String,
    /// The labels that the use case needs.
    pub pre: Vec<Label>,
    /// The use case's first screen.
    pub screen: usize,
}

/// A label of the navigation model, or its absence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// An index into [`Storyboard::labels`].
    pub index: usize,
    /// False for `not`.
    pub held: bool,
}

/// A step of the dialogue, or a decision that no step comes just before.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Screen<'d> {
    /// An index into [`Storyboard::entries`].
    pub entry: usize,
    /// The node that the screen shows.
    pub node: &'d Node,
    /// The name of that node's lane.
    pub lane: Option<&'d str>,
    /// The objects that go in and out.
    pub forms: Vec<Form<'d>>,
    /// The actions that follow it unseen, before any choice.
    pub actions: Vec<&'d Node>,
    /// What the decision after them asks. May be empty.
    pub question: &'d str,
    /// A choice for each branch of that decision, or else just one.
    pub choices: Vec<Choice<'d>>,
}

/// An object on a screen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Form<'d> {
    /// The object's name.
    pub object: String,
    /// Whether the user fills it in.
    pub is_input: bool,
    /// The object's class, if that is drawn, after those that it inherits from.
    pub classes: Vec<&'d Class>,
}

/// A way on from a screen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice<'d> {
    /// The words on its branch. May be empty.
    pub text: &'d str,
    /// The actions that the choice passes unseen.
    pub actions: Vec<&'d Node>,
    /// Where the choice leads.
    pub destination: Destination,
}

/// Where a [`Choice`] leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// To one of [`Storyboard::screens`].
    Screen(usize),
    /// The use case ends, and grants or takes away labels.
    End(Vec<Label>),
}

fn labels(literals: &[Literal]) -> Vec<Label> {
    let label = |it: &Literal| Label {
        index: it.label,
        held: it.held,
    };
    literals.iter().map(label).collect()
}

impl<'d> UseCases<'d> {
    /// A screen for each action in a user's or an interaction lane; for each action, in a use case
    /// that has no such lane. Parallel branches come one after the other.
    pub fn storyboard(&self) -> Storyboard<'d> {
        let classes = Classes::new(self.diagrams);
        let mut board = Storyboard {
            labels: self.labels.clone(),
            entries: Vec::new(),
            screens: Vec::new(),
        };
        for use_case in &self.list {
            let screen = walk::add_screens(self, use_case, &classes, &mut board);
            board.entries.push(Entry {
                name: use_case.name.clone(),
                pre: labels(&use_case.pre),
                screen,
            });
        }
        board
    }

    /// The places at which a token enters an action that is no call.
    fn steps(&self, use_case: &UseCase) -> IdSet<PlaceId> {
        let mut steps = IdSet::new(use_case.places.len());
        for arrow in use_case.arrows.iter().filter(|arrow| arrow.enters) {
            let node_ref = use_case.places[arrow.target].node_ref;
            let is_step =
                node_ref.of(self.diagrams).kind.is_action() && !self.calls.contains_key(&node_ref);
            steps.extend(is_step.then_some(arrow.target));
        }
        steps
    }

    /// Those of the steps that the user sees.
    fn dialogue(&self, use_case: &UseCase, steps: &IdSet<PlaceId>) -> IdSet<PlaceId> {
        let is_seen =
            |id: PlaceId| steps[id] && self.side(use_case.places[id].node_ref) != Side::System;
        match use_case.place_ids().any(is_seen) {
            true => IdSet::from_fn(use_case.places.len(), is_seen),
            false => steps.clone(),
        }
    }
}
