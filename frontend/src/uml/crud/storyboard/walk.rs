//! Follows a use case from each screen to the next ones.

use hashbrown::HashMap;

use super::forms::{self, Classes};
use super::{Choice, Destination, Screen, Storyboard, labels};
use crate::ids::IdSet;
use crate::uml::crud::model::use_case::{ArrowId, OUTERMOST, PlaceId, ROOT, Role, UseCase};
use crate::uml::crud::reading::UseCases;
use crate::uml::{Node, NodeKind};

/// After this many unseen nodes the next one gets a screen, which also ends a loop of them.
const LONGEST_STRETCH: usize = 50;

/// A fork whose branches are being shown in turn.
#[derive(Clone, Copy)]
struct Parallel {
    fork: PlaceId,
    /// How many have been started.
    started: usize,
    /// Where those that have ended wait.
    join: Option<PlaceId>,
}

/// What a walk does next.
#[derive(Clone, Copy)]
enum Move {
    Take(ArrowId),
    Enter(PlaceId),
    Leave(PlaceId),
    /// A branch has ended.
    Resume,
}

/// What ends a walk.
enum Stop {
    Step(PlaceId),
    Decision(PlaceId),
    End(Option<PlaceId>),
}

struct Walker<'w, 'd> {
    all: &'w UseCases<'d>,
    use_case: &'w UseCase,
    steps: IdSet<PlaceId>,
    dialogue: IdSet<PlaceId>,
    /// The number of each place's screen.
    numbers: HashMap<PlaceId, usize>,
    /// The number of the first.
    first: usize,
    /// The places that have a screen, with the forks that were open when each was first met.
    met: Vec<(PlaceId, Vec<Parallel>)>,
}

/// Adds the screens of the next entry, and gives the number of its first.
pub(super) fn add_screens<'d>(
    all: &UseCases<'d>,
    use_case: &UseCase,
    classes: &Classes<'d>,
    board: &mut Storyboard<'d>,
) -> usize {
    let steps = all.steps(use_case);
    let mut walker = Walker {
        all,
        use_case,
        dialogue: all.dialogue(use_case, &steps),
        steps,
        numbers: HashMap::new(),
        first: board.screens.len(),
        met: Vec::new(),
    };
    let (mut forks, mut actions) = (Vec::new(), Vec::new());
    let start = match walker.walk(Move::Leave(ROOT), &mut forks, &mut actions) {
        Stop::Step(place) if actions.is_empty() => walker.number(place, forks),
        _ => walker.number(ROOT, Vec::new()),
    };
    // A step that no walk comes to still gets its screen.
    let mut others = use_case.place_ids();
    loop {
        let next = board.screens.len() - walker.first;
        if let Some((place, forks)) = walker.met.get(next).cloned() {
            (board.screens).push(walker.screen(place, forks, board.entries.len(), classes));
        } else if let Some(place) = others.find(|&place| walker.dialogue[place]) {
            walker.number(place, Vec::new());
        } else {
            return start;
        }
    }
}

impl<'d> Walker<'_, 'd> {
    fn node(&self, place: PlaceId) -> &'d Node {
        self.use_case.places[place].node_ref.of(self.all.diagrams)
    }

    fn number(&mut self, place: PlaceId, forks: Vec<Parallel>) -> usize {
        *self.numbers.entry(place).or_insert_with(|| {
            self.met.push((place, forks));
            self.first + self.met.len() - 1
        })
    }

    fn screen(
        &mut self,
        place: PlaceId,
        mut forks: Vec<Parallel>,
        entry: usize,
        classes: &Classes<'d>,
    ) -> Screen<'d> {
        let (node_ref, node) = (self.use_case.places[place].node_ref, self.node(place));
        let activity = &self.all.diagrams.activities[node_ref.activity];
        let mut screen = Screen {
            entry,
            node,
            lane: node.lane.map(|lane| activity[lane].name.as_str()),
            forms: Vec::new(),
            actions: Vec::new(),
            question: "",
            choices: Vec::new(),
        };
        if self.dialogue[place] {
            screen.forms = forms::at(self.all, self.use_case, node_ref, classes);
        }
        match self.walk(Move::Leave(place), &mut forks, &mut screen.actions) {
            Stop::Decision(decision) => {
                let node = self.node(decision);
                if node.kind == NodeKind::Decision {
                    screen.question = &node.name;
                }
                let arrows = self.use_case.places[decision].outgoing.iter();
                screen.choices = arrows.map(|&it| self.branch(it, forks.clone())).collect();
            }
            stop => screen.choices.push(Choice {
                text: "",
                actions: Vec::new(),
                destination: self.destination(stop, forks),
            }),
        }
        screen
    }

    fn branch(&mut self, id: ArrowId, mut forks: Vec<Parallel>) -> Choice<'d> {
        let arrow = &self.use_case.arrows[id];
        let activity = self.use_case.places[arrow.source].node_ref.activity;
        let edge = (arrow.edge).map(|edge| &self.all.diagrams.activities[activity][edge]);
        let text = edge.and_then(|edge| {
            let own = edge.guard.as_deref().or(edge.label.as_deref());
            own.or(edge.otherwise.then_some("else"))
        });
        let mut actions = Vec::new();
        let stop = self.walk(Move::Take(id), &mut forks, &mut actions);
        Choice {
            text: text.unwrap_or_default(),
            actions,
            destination: self.destination(stop, forks),
        }
    }

    fn destination(&mut self, stop: Stop, forks: Vec<Parallel>) -> Destination {
        match stop {
            Stop::Step(place) | Stop::Decision(place) => {
                Destination::Screen(self.number(place, forks))
            }
            Stop::End(Some(place)) => Destination::End(labels(&self.use_case.places[place].post)),
            Stop::End(None) => Destination::End(Vec::new()),
        }
    }

    fn walk(&self, mut next: Move, forks: &mut Vec<Parallel>, actions: &mut Vec<&'d Node>) -> Stop {
        let (places, mut length) = (&self.use_case.places, 0);
        loop {
            next = match next {
                Move::Take(arrow) => {
                    let target = self.use_case.arrows[arrow].target;
                    match (places[target].role, forks.last_mut()) {
                        (Role::Join { .. }, Some(parallel)) => {
                            parallel.join = Some(target);
                            Move::Resume
                        }
                        _ => Move::Enter(target),
                    }
                }
                Move::Enter(place) if self.dialogue[place] || length >= LONGEST_STRETCH => {
                    return Stop::Step(place);
                }
                Move::Enter(place) => {
                    length += 1;
                    actions.extend(self.steps[place].then(|| self.node(place)));
                    Move::Leave(place)
                }
                Move::Leave(place) => match (places[place].role, &places[place].outgoing[..]) {
                    (Role::Finish, _) if places[place].scope == OUTERMOST => {
                        return Stop::End(Some(place));
                    }
                    (Role::Finish, _) => {
                        forks.retain(|it| places[it.fork].scope != places[place].scope);
                        Move::Resume
                    }
                    (Role::End, _) => Move::Resume,
                    (Role::Fork, _) => {
                        forks.push(Parallel {
                            fork: place,
                            started: 0,
                            join: None,
                        });
                        Move::Resume
                    }
                    (_, &[arrow]) => Move::Take(arrow),
                    // A choice inside one node is none of the user's.
                    (_, &[arrow, ..]) if !self.use_case.arrows[arrow].enters => Move::Take(arrow),
                    _ => return Stop::Decision(place),
                },
                Move::Resume => {
                    let Some(mut parallel) = forks.pop() else {
                        return Stop::End(None);
                    };
                    match places[parallel.fork].outgoing.get(parallel.started) {
                        Some(&arrow) => {
                            parallel.started += 1;
                            forks.push(parallel);
                            Move::Take(arrow)
                        }
                        None => parallel.join.map_or(Move::Resume, Move::Enter),
                    }
                }
            }
        }
    }
}
