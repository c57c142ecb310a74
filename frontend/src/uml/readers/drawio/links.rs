//! Works out what each line joins. Users leave ends loose beside a shape, draw one arrow as several
//! lines, and lead one arrow into another.

use super::drawing::{Drawing, End, Line, Vertex};
use super::form::Form;
use crate::uml::Bounds;
use crate::uml::readers::page::{Nearby, Routes, weight};

/// How far a loose end may be from its shape, in pixels.
const SNAP: f64 = 15.0;

/// How far a loose end may be from the line that it goes on in, in pixels.
const TOUCH: f64 = 8.0;

/// Two distances that differ by less than this do not tell which shape is meant.
const TIE: f64 = 2.0;

/// How many lines one arrow may be made of.
const PIECES: usize = 16;

const TAIL: usize = 0;
const HEAD: usize = 1;

/// An arrow or a plain line between two vertices, made of one or more lines.
pub(super) struct Link {
    /// The vertices at the tail and at the head.
    pub ends: [Option<usize>; 2],
    /// The lines that are its own, in order. A link that runs into another shares no more.
    pub lines: Vec<usize>,
    /// The lines of other arrows that it branches off and runs into.
    pub trunks: [Option<usize>; 2],
    /// How many heads it has.
    pub heads: usize,
}

impl Drawing<'_> {
    pub fn links(&mut self) -> Vec<Link> {
        self.attach_to_shapes();
        let routes = self.lines.iter().map(|line| line.route.as_slice());
        let routes = Routes::new(routes.enumerate());
        self.orient_plain_lines(&routes);
        for line in 0..self.lines.len() {
            for end in [TAIL, HEAD] {
                if self.lines[line].ends[end] == End::Loose {
                    let touched = self.touched(line, end, &routes);
                    self.lines[line].ends[end] = touched.map_or(End::Loose, End::Line);
                }
            }
        }
        let mut continues = vec![false; self.lines.len()];
        for next in (0..self.lines.len()).filter_map(|line| self.next_piece(line)) {
            continues[next] = true;
        }
        let firsts = (0..self.lines.len()).filter(|&line| !continues[line]);
        firsts.map(|line| self.link(line)).collect()
    }

    /// How many elements the further pieces of links count as. Each of the arrows that run into one
    /// line gets a copy of it.
    pub fn copied(&self, links: &[Link]) -> usize {
        let size = |&piece: &usize| {
            let Line { route, texts, .. } = &self.lines[piece];
            route.len() + texts.iter().map(|text| weight(text)).sum::<usize>()
        };
        links.iter().flat_map(|it| &it.lines[1..]).map(size).sum()
    }

    fn link(&self, first: usize) -> Link {
        let pieces = std::iter::successors(Some(first), |&line| self.next_piece(line));
        let onwards = || self.follow(first, HEAD).map(|line| self.lines[line].heads);
        let end = |end: usize| match self.lines[self.follow(first, end).last()?].ends[end] {
            End::Vertex(vertex) => Some(vertex),
            _ => None,
        };
        let lines: Vec<_> = pieces.take(PIECES).collect();
        let trunk = |end| self.follow(first, end).find(|it| !lines.contains(it));
        Link {
            ends: [end(TAIL), end(HEAD)],
            trunks: [trunk(TAIL), trunk(HEAD)],
            lines,
            heads: onwards().max().unwrap_or_default(),
        }
    }

    /// A line, and those that follow each other at its tail or at its head.
    fn follow(&self, line: usize, end: usize) -> impl Iterator<Item = usize> {
        let next = move |&line: &usize| match self.lines[line].ends[end] {
            End::Line(next) => Some(next),
            _ => None,
        };
        std::iter::successors(Some(line), next).take(PIECES)
    }

    /// The line that starts where a line ends.
    fn next_piece(&self, line: usize) -> Option<usize> {
        match self.lines[line].ends[HEAD] {
            End::Line(next) if self.meet((line, HEAD), (next, TAIL)) => Some(next),
            _ => None,
        }
    }

    /// Whether an end of a line is at an end of another that is on no shape.
    fn meet(&self, (line, end): (usize, usize), (other, its): (usize, usize)) -> bool {
        let at = |line: usize, end| Bounds::at(self.lines[line].point(end));
        line != other
            && !matches!(self.lines[other].ends[its], End::Vertex(_))
            && at(line, end).distance(at(other, its)) <= TOUCH
    }

    /// Attaches each end to the whole that it is on, or to the one shape beside it. An end on a
    /// lane or a frame is loose.
    fn attach_to_shapes(&mut self) {
        let shapes = (self.vertices.iter().enumerate()).filter(|&(index, _)| {
            let whole = &self.vertices[self.whole(index)];
            let is_label = self.vertices[index].form == Form::Text;
            !is_label && !whole.is_container && !is_backdrop(whole)
        });
        let nearby = Nearby::new(shapes.map(|(index, vertex)| (index, vertex.bounds)));
        for index in 0..self.lines.len() {
            for end in [TAIL, HEAD] {
                if let End::Vertex(vertex) = self.lines[index].ends[end] {
                    let whole = self.whole(vertex);
                    let is_loose = is_backdrop(&self.vertices[whole]);
                    self.lines[index].ends[end] = if is_loose {
                        End::Loose
                    } else {
                        End::Vertex(whole)
                    };
                }
            }
            for end in [TAIL, HEAD] {
                if self.lines[index].ends[end] == End::Loose
                    && let Some(vertex) = self.beside(&self.lines[index], end, &nearby)
                {
                    self.lines[index].ends[end] = End::Vertex(vertex);
                }
            }
        }
    }

    /// The shape that a loose end is nearest to, if one is.
    fn beside(&self, line: &Line, end: usize, nearby: &Nearby) -> Option<usize> {
        let point = Bounds::at(line.point(end));
        // A short line is no loop for being near the shape that it comes from.
        let length = Bounds::at(line.point(1 - end)).distance(point);
        let is_own = |vertex| line.ends[1 - end] == End::Vertex(vertex) && length <= SNAP;
        let mut near: Vec<_> = (nearby.within(SNAP, point).into_iter())
            .map(|it| (self.vertices[it].bounds.distance(point), self.whole(it)))
            .filter(|&(distance, vertex)| distance <= SNAP && !is_own(vertex))
            .collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let &(least, nearest) = near.first()?;
        let is_rival =
            |&(distance, other): &(f64, usize)| other != nearest && distance < least + TIE;
        (!near.iter().any(is_rival)).then_some(nearest)
    }

    /// Turns each line without a head to the direction of the arrow that it is a piece of.
    fn orient_plain_lines(&mut self, routes: &Routes) {
        let mut is_directed: Vec<_> = self.lines.iter().map(|line| line.heads > 0).collect();
        let mut directed = Vec::from_iter((0..self.lines.len()).filter(|&it| is_directed[it]));
        while let Some(line) = directed.pop() {
            for end in [TAIL, HEAD] {
                if self.lines[line].ends[end] != End::Loose {
                    continue;
                }
                for (other, _) in routes.within(TOUCH, Bounds::at(self.lines[line].point(end))) {
                    let is_against = self.meet((line, end), (other, end));
                    if !is_directed[other]
                        && (is_against || self.meet((line, end), (other, 1 - end)))
                    {
                        if is_against {
                            self.lines[other].reverse();
                        }
                        is_directed[other] = true;
                        directed.push(other);
                    }
                }
            }
        }
    }

    /// The line that a loose end goes on in: the next piece of its arrow, or else one that it
    /// touches on the way. Two heads at one place do not lead into each other.
    fn touched(&self, line: usize, end: usize, routes: &Routes) -> Option<usize> {
        let point = Bounds::at(self.lines[line].point(end));
        let mut near = routes.within(TOUCH, point);
        near.retain(|&(other, _)| other != line && !self.meet((line, end), (other, end)));
        let rank = |&(other, nearest): &(usize, _)| {
            let is_piece = self.meet((line, end), (other, 1 - end));
            (!is_piece, point.distance(Bounds::at(nearest)) as u32)
        };
        near.into_iter().min_by_key(rank).map(|(other, _)| other)
    }
}

/// Whether a vertex only lies behind others, so that no arrow is meant for it.
fn is_backdrop(vertex: &Vertex) -> bool {
    matches!(vertex.form, Form::Lane | Form::Frame | Form::Group)
        || vertex.is_container && vertex.text.is_empty()
}
