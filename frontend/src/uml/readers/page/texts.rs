//! Gives each free text to the arrow or the diamond beside it, as its guard or its question.

use hashbrown::HashSet;

use super::{Arrow, Degree, Nearby, Page, Routes, Text, quoted};
use crate::uml::words::{after_prefix, has_effect, one_line};
use crate::uml::{Bounds, NodeKind};

/// How far a guard may stand from its branch, or a question from its diamond, in pixels.
const REACH: f64 = 40.0;

/// How far a text may stand from an arrow that is no branch, and so needs none.
const CLOSE: f64 = 12.0;

/// Two distances that differ by less than this do not tell which is meant.
const TIE: f64 = 3.0;

/// How many of the places nearest to a text are considered for it.
const CHOICES: usize = 8;

/// What a free text may belong to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Arrow(usize),
    Diamond(usize),
}

struct Candidate {
    text: usize,
    place: Place,
    distance: f64,
}

/// Which place each text has been given.
struct Pairing {
    /// The place of each text, and whether another arrow was as near.
    chosen: Vec<Option<(Place, bool)>>,
    taken: HashSet<Place>,
}

impl Pairing {
    /// A plain `yes` has the first claim on a branch, as it can be nothing else.
    fn nearest_first(texts: &[Text], choices: &[Vec<Candidate>]) -> Self {
        let mut pairing = Self {
            chosen: vec![None; texts.len()],
            taken: HashSet::new(),
        };
        let waits = |it: &Candidate| !is_answer(&texts[it.text].note.text);
        let mut all: Vec<_> = choices.iter().flatten().collect();
        all.sort_by(|a, b| {
            waits(a)
                .cmp(&waits(b))
                .then(a.distance.total_cmp(&b.distance))
        });
        for it in all {
            if pairing.chosen[it.text].is_none() && !pairing.taken.contains(&it.place) {
                pairing.choose(it, &choices[it.text]);
            }
        }
        pairing
    }

    fn choose(&mut self, chosen: &Candidate, others: &[Candidate]) {
        self.taken.insert(chosen.place);
        let is_rival = |other: &Candidate| {
            matches!(other.place, Place::Arrow(_))
                && !self.taken.contains(&other.place)
                && other.distance < chosen.distance + TIE
        };
        self.chosen[chosen.text] = Some((chosen.place, others.iter().any(is_rival)));
    }
}

impl Arrow {
    fn is_bare(&self) -> bool {
        self.texts.is_empty() && self.guard.is_empty() && self.effect.is_empty()
    }
}

/// Whether a text can only be a guard.
pub(in crate::uml::readers) fn is_answer(text: &str) -> bool {
    let is_word = |word: &&str| text.eq_ignore_ascii_case(word);
    ["yes", "no", "y", "n", "true", "false", "else"]
        .iter()
        .any(is_word)
        || text.starts_with('[') && text.ends_with(']')
}

/// Whether a text lists what a use case needs or grants.
pub(super) fn is_condition(text: &str) -> bool {
    after_prefix(text, "pre:").is_some() || after_prefix(text, "post:").is_some()
}

impl Page {
    /// Gives each free text a place that has none. Any other text is a caption.
    pub(super) fn place_texts(&mut self) {
        let is_note = |text: &mut Text| is_condition(&text.note.text) || !text.anchors.is_empty();
        self.notes.extend(self.texts.extract_if(.., is_note));
        self.texts.retain(|text| !text.note.text.is_empty());
        let choices = self.candidates();
        let mut pairing = Pairing::nearest_first(&self.texts, &choices);
        self.prefer_bare_branches(&mut pairing, &choices);
        let texts = std::mem::take(&mut self.texts);
        for (free, chosen) in texts.into_iter().zip(pairing.chosen) {
            let (note, text) = (&free.note, quoted(&free.note.text));
            match chosen {
                Some((Place::Diamond(shape), _)) => {
                    self.shapes[shape].node.name = one_line(&note.text)
                }
                Some((Place::Arrow(arrow), has_rival)) => {
                    if has_rival {
                        let arrow = self.describe(&self.arrows[arrow]);
                        let fault =
                            format!("{text} is as near to two arrows, and is given to {arrow}");
                        self.warn(&note.origin, format!("{fault}; type it on its arrow"));
                    }
                    self.arrows[arrow].texts.push(free.note.text);
                }
                None if is_answer(&note.text) => {
                    let fault = format!("{text} is beside no arrow that lacks a guard");
                    self.warn(&note.origin, format!("{fault}, so it is skipped"));
                }
                None if has_effect(&note.text) => {
                    let fault = format!("{text} is beside no arrow that lacks a text");
                    self.warn(
                        &note.origin,
                        format!("{fault}, so it is only a note; type it on its arrow"),
                    );
                    self.notes.push(free);
                }
                None => {}
            }
        }
    }

    /// A statement at a diamond is a guard rather than its question, if the branch beside it would
    /// otherwise be left bare while another is not.
    fn prefer_bare_branches(&self, pairing: &mut Pairing, choices: &[Vec<Candidate>]) {
        let is_labelled = |(index, arrow): &(usize, &Arrow)| {
            !arrow.is_bare() || pairing.taken.contains(&Place::Arrow(*index))
        };
        let labelled = self.arrows.iter().enumerate().filter(is_labelled);
        let guarded: HashSet<_> = labelled.filter_map(|(_, arrow)| arrow.ends[0]).collect();
        for (text, candidates) in choices.iter().enumerate() {
            let Some((Place::Diamond(diamond), _)) = pairing.chosen[text] else {
                continue;
            };
            let is_bare_branch = |it: &&Candidate| {
                matches!(it.place, Place::Arrow(arrow) if self.arrows[arrow].ends[0] == Some(diamond))
                    && !pairing.taken.contains(&it.place)
            };
            if let Some(branch) = candidates.iter().find(is_bare_branch)
                && guarded.contains(&diamond)
            {
                pairing.choose(branch, candidates);
            }
        }
    }

    /// The places that each text may belong to.
    fn candidates(&self) -> Vec<Vec<Candidate>> {
        let degrees = self.degrees();
        let bare_arrows = (self.arrows.iter().enumerate()).filter(|(_, arrow)| arrow.is_bare());
        let routes = Routes::new(bare_arrows.map(|(index, it)| (index, it.route.as_slice())));
        let bare_diamonds =
            self.shapes.iter().enumerate().filter(|(index, shape)| {
                self.branches(*index, &degrees) && shape.node.name.is_empty()
            });
        let diamonds = Nearby::new(bare_diamonds.map(|(index, it)| (index, it.bounds)));
        let of_text = |(text, Text { note, bounds, .. }): (usize, &Text)| {
            let candidate = |place, other| Candidate {
                text,
                place,
                distance: distance(*bounds, other),
            };
            let mut found = Vec::new();
            if !is_answer(&note.text) {
                let near = diamonds.within(REACH, *bounds).into_iter();
                found.extend(near.map(|it| candidate(Place::Diamond(it), self.shapes[it].bounds)));
            }
            if found.is_empty() || !note.text.ends_with('?') {
                for (arrow, point) in routes.within(REACH, *bounds) {
                    let is_close = bounds.distance(Bounds::at(point)) <= CLOSE;
                    if self.is_branch(&self.arrows[arrow], &degrees)
                        || is_close && (note.text.starts_with('[') || !is_answer(&note.text))
                    {
                        found.push(candidate(Place::Arrow(arrow), Bounds::at(point)));
                    }
                }
            }
            found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            found.into_iter().take(CHOICES).collect()
        };
        self.texts.iter().enumerate().map(of_text).collect()
    }

    /// Whether a shape is a diamond that does more than merge.
    pub(super) fn branches(&self, shape: usize, degrees: &[Degree]) -> bool {
        let Degree { incoming, outgoing } = degrees[shape];
        self.shapes[shape].node.kind == NodeKind::Decision && (outgoing != 1 || incoming < 2)
    }

    /// Whether a text on an arrow is usually its guard. People also branch straight from an action.
    pub(super) fn is_branch(&self, arrow: &Arrow, degrees: &[Degree]) -> bool {
        arrow.ends[0].is_some_and(|source| {
            let is_action = self.shapes[source].node.kind.is_action();
            self.branches(source, degrees)
                || is_action && degrees[source].outgoing > 1 && !arrow.object_flow
        })
    }
}

/// How far a text is from a place. A text's box is often much larger than its words, and then
/// touches several arrows, so its centre counts as much as its border.
fn distance(text: Bounds, place: Bounds) -> f64 {
    (text.distance(place) + Bounds::at(text.centre()).distance(place)) / 2.0
}
