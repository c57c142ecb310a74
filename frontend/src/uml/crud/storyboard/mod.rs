//! Use cases as the screens that their users would see, and the ways between them.

mod forms;
mod walk;

use super::use_case::{Literal, UseCase};
use super::{Side, UseCases};
use crate::uml::{Class, Node};
use forms::Classes;

/// Every screen of some use cases.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Storyboard<'d> {
    /// The labels of the navigation model.
    pub labels: Vec<String>,
    /// One for each use case.
    pub entries: Vec<Entry>,
    /// Those of one use case stand together.
    pub screens: Vec<Screen<'d>>,
}

/// How a use case starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The use case's name.
    pub name: String,
    /// What it needs.
    pub pre: Vec<Label>,
    /// Its first screen.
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
    /// What it shows.
    pub node: &'d Node,
    /// The name of that node's lane.
    pub lane: Option<&'d str>,
    /// The objects that go in and out.
    pub forms: Vec<Form<'d>>,
    /// The actions that follow it unseen, before any choice.
    pub actions: Vec<&'d Node>,
    /// What the decision after them asks. May be empty.
    pub question: &'d str,
    /// One for each branch of that decision, or else just one.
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
    /// Its class, if that is drawn, after those that it inherits from.
    pub classes: Vec<&'d Class>,
}

/// A way on from a screen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice<'d> {
    /// The words on its branch. May be empty.
    pub text: &'d str,
    /// The actions that it passes unseen.
    pub actions: Vec<&'d Node>,
    /// Where it leads.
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

    /// For each spot, whether a token enters an action there that is no call.
    fn steps(&self, use_case: &UseCase) -> Vec<bool> {
        let mut steps = vec![false; use_case.spots.len()];
        for arrow in use_case.arrows.iter().filter(|arrow| arrow.enters) {
            let place = use_case.spots[arrow.target].place;
            steps[arrow.target] =
                place.of(self.diagrams).kind.is_action() && !self.calls.contains_key(&place);
        }
        steps
    }

    /// Those of the steps that the user sees.
    fn dialogue(&self, use_case: &UseCase, steps: &[bool]) -> Vec<bool> {
        let spots = use_case.spots.iter().zip(steps);
        let seen = spots.map(|(spot, &is_step)| is_step && self.side(spot.place) != Side::System);
        let seen: Vec<_> = seen.collect();
        if seen.contains(&true) {
            seen
        } else {
            steps.to_vec()
        }
    }
}
