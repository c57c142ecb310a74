//! The screens of one use case.
//!
//! What a screen shows and offers depends on the way to it: after `found? no` there is no object to
//! show, and no `yes` to the same question. So a place has a *variant* for each set of [`Possible`]
//! states that it is met with. Variants that look and lead alike are then merged.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};

use super::forms::Forms;
use super::possible::Possible;
use super::walk::{Stop, Walker, Way};
use super::{Choice, Destination, Screen, Storyboard, labels};
use crate::uml::crud::model::use_case::{ArrowId, PlaceId, ROOT};
use crate::uml::{Node, NodeKind};

/// The last variant of a place that has this many stands for every further way to it.
const MOST_VARIANTS: usize = 8;

struct Variants<'w, 'd> {
    walker: &'w Walker<'w, 'd>,
    forms: &'w Forms<'w, 'd>,
    /// An index into [`Storyboard::entries`].
    entry: usize,
    /// Each variant's place, and the way to it.
    list: Vec<(PlaceId, Way)>,
    of_place: IndexMap<PlaceId, Vec<usize>>,
    /// The variants whose screens are still to be made, or to be made again.
    waiting: VecDeque<usize>,
}

/// Adds the screens of the next entry, and gives the number of its first.
pub(super) fn add_screens<'d>(
    walker: &Walker<'_, 'd>,
    forms: &Forms<'_, 'd>,
    board: &mut Storyboard<'d>,
) -> usize {
    let (use_case, first) = (walker.use_case, board.screens.len());
    let mut variants = Variants {
        walker,
        forms,
        entry: board.entries.len(),
        list: Vec::new(),
        of_place: IndexMap::new(),
        waiting: VecDeque::new(),
    };
    let start = Way::new(Possible::at_start(use_case));
    let (mut way, mut actions) = (start.clone(), Vec::new());
    let mut roots = vec![match walker.leave(ROOT, &mut way, &mut actions) {
        Stop::Step(place) if actions.is_empty() => variants.number(place, way),
        _ => variants.number(ROOT, start),
    }];
    let mut screens = Vec::new();
    variants.make_waiting(&mut screens);
    // A step that no walk comes to still gets its screen.
    for place in use_case.place_ids().filter(|&it| walker.dialogue[it]) {
        if !variants.of_place.contains_key(&place) {
            roots.push(variants.number(place, Way::new(Possible::anything(use_case))));
            variants.make_waiting(&mut screens);
        }
    }

    let (twins, mut kept) = (twins(&variants.of_place, &screens), IndexSet::new());
    for root in roots {
        kept.insert(twins[root]);
        while let Some(&variant) = kept.get_index(board.screens.len() - first) {
            let mut screen = screens[variant].clone();
            for choice in &mut screen.choices {
                if let Destination::Screen(next) = &mut choice.destination {
                    *next = first + kept.insert_full(twins[*next]).0;
                }
            }
            board.screens.push(screen);
        }
    }
    first
}

impl<'d> Variants<'_, 'd> {
    /// The variant that stands for a way to a place.
    fn number(&mut self, place: PlaceId, way: Way) -> usize {
        let known = self.of_place.entry(place).or_default();
        if let Some(&same) = (known.iter()).find(|&&it| self.list[it].1.possible == way.possible) {
            return same;
        }
        if let Some(&last) = known.get(MOST_VARIANTS - 1) {
            if self.list[last].1.possible.widen(&way.possible) && !self.waiting.contains(&last) {
                self.waiting.push_back(last);
            }
            return last;
        }
        known.push(self.list.len());
        self.waiting.push_back(self.list.len());
        self.list.push((place, way));
        self.list.len() - 1
    }

    /// `screens` has a screen for each variant, whose destinations are variants.
    fn make_waiting(&mut self, screens: &mut Vec<Screen<'d>>) {
        while let Some(variant) = self.waiting.pop_front() {
            let (place, way) = self.list[variant].clone();
            let screen = self.screen(place, way);
            match screens.get_mut(variant) {
                Some(old) => *old = screen,
                None => screens.push(screen),
            }
        }
    }

    fn screen(&mut self, place: PlaceId, mut way: Way) -> Screen<'d> {
        let walker = self.walker;
        let node = walker.node(place);
        let mut screen = Screen {
            entry: self.entry,
            node,
            lane: node.lane.map(|it| walker.activity(place)[it].name.as_str()),
            forms: Vec::new(),
            actions: Vec::new(),
            question: "",
            choices: Vec::new(),
        };
        if walker.dialogue[place] {
            screen.forms = self.forms.at(place, &way.possible);
        }
        match walker.leave(place, &mut way, &mut screen.actions) {
            Stop::Decision(decision) => {
                let node = walker.node(decision);
                if node.kind == NodeKind::Decision {
                    screen.question = &node.name;
                }
                let arrows = walker.open_arrows(decision, &way);
                screen.choices = arrows.map(|it| self.branch(it, way.clone())).collect();
            }
            stop => screen.choices.push(Choice {
                text: "",
                actions: Vec::new(),
                destination: self.destination(stop, way),
            }),
        }
        screen
    }

    fn branch(&mut self, id: ArrowId, mut way: Way) -> Choice<'d> {
        let arrow = &self.walker.use_case.arrows[id];
        let edge = (arrow.edge).map(|edge| &self.walker.activity(arrow.source)[edge]);
        let text = edge.and_then(|edge| {
            let own = edge.guard.as_deref().or(edge.label.as_deref());
            own.or(edge.otherwise.then_some("else"))
        });
        let mut actions = Vec::new();
        let stop = self.walker.take(id, &mut way, &mut actions);
        Choice {
            text: text.unwrap_or_default(),
            actions,
            destination: self.destination(stop, way),
        }
    }

    fn destination(&mut self, stop: Stop, way: Way) -> Destination {
        match stop {
            Stop::Step(place) | Stop::Decision(place) => {
                Destination::Screen(self.number(place, way))
            }
            Stop::End(Some(place)) => {
                let place = &self.walker.use_case.places[place];
                let mut endings = place.endings.iter();
                let ending = endings.find(|it| way.possible.may_meet(&it.condition));
                Destination::End(labels(ending.map_or(&place.post, |it| &it.post)))
            }
            Stop::End(None) => Destination::End(Vec::new()),
        }
    }
}

/// For each variant, the first of its place that no user could tell from it: the coarsest
/// bisimulation, by refinement. Later places come first, as their splits are what splits others.
fn twins(of_place: &IndexMap<PlaceId, Vec<usize>>, screens: &[Screen]) -> Vec<usize> {
    let mut twins = vec![0; screens.len()];
    for variants in of_place.values() {
        variants.iter().for_each(|&it| twins[it] = variants[0]);
    }
    let mut has_split = true;
    while std::mem::take(&mut has_split) {
        for variants in of_place.values().rev() {
            let twin = |&own: &usize| {
                let is_twin = |&it: &usize| {
                    twins[it] == twins[own] && are_alike(&screens[it], &screens[own], &twins)
                };
                variants.iter().copied().find(is_twin).unwrap_or(own)
            };
            for (&variant, twin) in variants
                .iter()
                .zip(Vec::from_iter(variants.iter().map(twin)))
            {
                has_split |= std::mem::replace(&mut twins[variant], twin) != twin;
            }
        }
    }
    twins
}

fn are_alike(a: &Screen, b: &Screen, twins: &[usize]) -> bool {
    let same = |a: &[&Node], b: &[&Node]| {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| std::ptr::eq(a, b))
    };
    let lead_alike = |(a, b): (&Choice, &Choice)| {
        let ends_alike = match (&a.destination, &b.destination) {
            (Destination::Screen(a), Destination::Screen(b)) => twins[*a] == twins[*b],
            (a, b) => a == b,
        };
        ends_alike && a.text == b.text && same(&a.actions, &b.actions)
    };
    (a.forms.iter().map(|it| &it.object)).eq(b.forms.iter().map(|it| &it.object))
        && same(&a.actions, &b.actions)
        && a.choices.len() == b.choices.len()
        && a.choices.iter().zip(&b.choices).all(lead_alike)
}
