//! Follows a use case from each screen to the next ones.

use hashbrown::HashMap;

use super::forms::{self, Classes};
use super::{Choice, Destination, Screen, Storyboard, labels};
use crate::uml::crud::UseCases;
use crate::uml::crud::use_case::{ArrowId, ROOT, Role, SpotId, UseCase};
use crate::uml::{Node, NodeKind};

/// After this many unseen nodes the next one gets a screen, which also ends a loop of them.
const LONGEST_STRETCH: usize = 50;

/// A fork whose branches are being shown in turn.
#[derive(Clone, Copy)]
struct Parallel {
    fork: SpotId,
    /// How many have been started.
    started: usize,
    /// Where those that have ended wait.
    join: Option<SpotId>,
}

/// What a walk does next.
#[derive(Clone, Copy)]
enum Move {
    Take(ArrowId),
    Enter(SpotId),
    Leave(SpotId),
    /// A branch has ended.
    Resume,
}

/// What ends a walk.
enum Stop {
    Step(SpotId),
    Decision(SpotId),
    End(Option<SpotId>),
}

struct Walker<'w, 'd> {
    all: &'w UseCases<'d>,
    use_case: &'w UseCase,
    steps: Vec<bool>,
    dialogue: Vec<bool>,
    /// The number of each spot's screen.
    numbers: HashMap<SpotId, usize>,
    /// The number of the first.
    first: usize,
    /// The spots that have a screen, with the forks that were open when each was first met.
    met: Vec<(SpotId, Vec<Parallel>)>,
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
        Stop::Step(spot) if actions.is_empty() => walker.number(spot, forks),
        _ => walker.number(ROOT, Vec::new()),
    };
    // A step that no walk comes to still gets its screen.
    let mut others = 0..use_case.spots.len();
    loop {
        let next = board.screens.len() - walker.first;
        if let Some((spot, forks)) = walker.met.get(next).cloned() {
            (board.screens).push(walker.screen(spot, forks, board.entries.len(), classes));
        } else if let Some(spot) = others.find(|&spot| walker.dialogue[spot]) {
            walker.number(spot, Vec::new());
        } else {
            return start;
        }
    }
}

impl<'d> Walker<'_, 'd> {
    fn node(&self, spot: SpotId) -> &'d Node {
        self.use_case.spots[spot].place.of(self.all.diagrams)
    }

    fn number(&mut self, spot: SpotId, forks: Vec<Parallel>) -> usize {
        *self.numbers.entry(spot).or_insert_with(|| {
            self.met.push((spot, forks));
            self.first + self.met.len() - 1
        })
    }

    fn screen(
        &mut self,
        spot: SpotId,
        mut forks: Vec<Parallel>,
        entry: usize,
        classes: &Classes<'d>,
    ) -> Screen<'d> {
        let (place, node) = (self.use_case.spots[spot].place, self.node(spot));
        let activity = &self.all.diagrams.activities[place.activity];
        let mut screen = Screen {
            entry,
            node,
            lane: node.lane.map(|lane| activity[lane].name.as_str()),
            forms: Vec::new(),
            actions: Vec::new(),
            question: "",
            choices: Vec::new(),
        };
        if self.dialogue[spot] {
            screen.forms = forms::at(self.all, self.use_case, place, classes);
        }
        match self.walk(Move::Leave(spot), &mut forks, &mut screen.actions) {
            Stop::Decision(decision) => {
                let node = self.node(decision);
                if node.kind == NodeKind::Decision {
                    screen.question = &node.name;
                }
                let arrows = self.use_case.spots[decision].outgoing.iter();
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
        let activity = self.use_case.spots[arrow.source].place.activity;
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
            Stop::Step(spot) | Stop::Decision(spot) => {
                Destination::Screen(self.number(spot, forks))
            }
            Stop::End(Some(spot)) => Destination::End(labels(&self.use_case.spots[spot].post)),
            Stop::End(None) => Destination::End(Vec::new()),
        }
    }

    fn walk(&self, mut next: Move, forks: &mut Vec<Parallel>, actions: &mut Vec<&'d Node>) -> Stop {
        let (spots, mut length) = (&self.use_case.spots, 0);
        loop {
            next = match next {
                Move::Take(arrow) => {
                    let target = self.use_case.arrows[arrow].target;
                    match (spots[target].role, forks.last_mut()) {
                        (Role::Join { .. }, Some(parallel)) => {
                            parallel.join = Some(target);
                            Move::Resume
                        }
                        _ => Move::Enter(target),
                    }
                }
                Move::Enter(spot) if self.dialogue[spot] || length >= LONGEST_STRETCH => {
                    return Stop::Step(spot);
                }
                Move::Enter(spot) => {
                    length += 1;
                    actions.extend(self.steps[spot].then(|| self.node(spot)));
                    Move::Leave(spot)
                }
                Move::Leave(spot) => match (spots[spot].role, &spots[spot].outgoing[..]) {
                    (Role::Finish, _) if spots[spot].scope == 0 => return Stop::End(Some(spot)),
                    (Role::Finish, _) => {
                        forks.retain(|it| spots[it.fork].scope != spots[spot].scope);
                        Move::Resume
                    }
                    (Role::End, _) => Move::Resume,
                    (Role::Fork, _) => {
                        forks.push(Parallel {
                            fork: spot,
                            started: 0,
                            join: None,
                        });
                        Move::Resume
                    }
                    (_, &[arrow]) => Move::Take(arrow),
                    _ => return Stop::Decision(spot),
                },
                Move::Resume => {
                    let Some(mut parallel) = forks.pop() else {
                        return Stop::End(None);
                    };
                    match spots[parallel.fork].outgoing.get(parallel.started) {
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
