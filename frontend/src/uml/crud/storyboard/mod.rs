//! Use cases as the screens that their users would see, and the ways between them.

mod forms;
mod possible;
mod variants;
mod walk;

use super::model::use_case::Literal;
use super::reading::UseCases;
use crate::uml::{Class, Node};
use forms::{Classes, Forms};
use walk::Walker;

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

/// A step of the dialogue, or a decision that no step comes just before. One whose objects or
/// choices depend on the way to it has a screen for each case.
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
    /// A choice for each branch of that decision whose guard may hold, or else just one.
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
    /// The names of the attributes or other values that the step singles out. Without any, it is
    /// about all the attributes.
    pub only: Vec<String>,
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
            let (walker, forms) = (
                Walker::new(self, use_case),
                Forms::new(self, use_case, &classes),
            );
            let screen = variants::add_screens(&walker, &forms, &mut board);
            board.entries.push(Entry {
                name: use_case.name.clone(),
                pre: labels(&use_case.pre),
                screen,
            });
        }
        board
    }
}
