//! Refuses a page that is too large or too crowded.

use super::Nearby;
use crate::input::limits::Limit;
use crate::layout::Point;
use crate::uml::limits::{PAGE_ELEMENTS, PAGE_NEIGHBOURS};
use crate::uml::{Bounds, Origin};
use crate::{Diagnostic, DiagnosticKind};

/// The farthest that any search on a page looks, in pixels.
pub(super) const FARTHEST: f64 = 100.0;

/// How much text takes about as much memory as a shape.
const SHAPE_BYTES: usize = 500;

/// How many elements a copy of a text counts as.
pub(in crate::uml::readers) fn weight(text: &str) -> usize {
    1 + text.len() / SHAPE_BYTES
}

pub(in crate::uml::readers) fn check_size(
    elements: usize,
    page: &Origin,
) -> Result<(), Diagnostic> {
    check(PAGE_ELEMENTS, elements, page)
}

/// Checks the size of a page, and how many of its shapes and segments are near each other. That
/// bounds the time of the searches among them, which is quadratic where all lie in one heap.
pub(in crate::uml::readers) fn check_layout<'a>(
    shapes: impl Iterator<Item = Bounds>,
    routes: impl Iterator<Item = &'a [Point]>,
    page: &Origin,
) -> Result<(), Diagnostic> {
    let segments = routes.flat_map(|route| route.windows(2));
    let segments = segments.map(|ends| Bounds::between(ends[0], ends[1]));
    let all: Vec<_> = shapes.chain(segments).collect();
    check_size(all.len(), page)?;
    let nearby = Nearby::new(all.iter().copied().enumerate());
    let mut pairs = 0;
    all.into_iter().try_for_each(|bounds| {
        pairs += nearby.within(FARTHEST, bounds).len();
        check(PAGE_NEIGHBOURS, pairs / 2, page)
    })
}

fn check(limit: Limit, count: usize, page: &Origin) -> Result<(), Diagnostic> {
    match count > limit.max {
        true => Err(page.diagnostic(DiagnosticKind::Limit, limit.exceeded())),
        false => Ok(()),
    }
}
