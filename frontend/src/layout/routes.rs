//! Gives rows their heights, and links their corners. A link is vertical within a row, and moves
//! sideways only on a track of its own in the gap between two rows.

use super::graph::{Graph, Placement, Point};
use super::rows::Grid;

/// The height of a gap without tracks.
const GAP: f64 = 13.0;

/// Between two tracks, and between two links where they meet a node.
const SPACING: f64 = 10.0;

pub fn route(graph: &Graph, grid: &Grid, xs: &[f64], lanes: Vec<(f64, f64)>) -> Placement {
    let ends = ends(graph, grid, xs);
    let mut middles = Vec::new();
    let mut turns = vec![0.0; grid.hops.len()];
    let (mut y, mut height) = (0.0, 0.0);
    for row in &grid.rows {
        let heights = row.iter().map(|&cell| grid.cells[cell].height);
        let tallest = heights.fold(0.0, f64::max);
        middles.push(y + tallest / 2.0);
        y += tallest;
        height = y;
        let hops = row.iter().flat_map(|&cell| &grid.cells[cell].hops[1]);
        let mut depth = 0.0_f64;
        for (hop, track) in tracks(hops.copied().collect(), &ends) {
            turns[hop] = y + 5.0 + track * SPACING;
            depth = depth.max(track * SPACING + 8.0);
        }
        y += GAP + depth;
    }

    let centre = |cell: usize| Point::new(xs[cell], middles[grid.cells[cell].row]);
    let corners = |hop: usize| {
        let [top, bottom] = [0, 1].map(|end| {
            let (cell, x) = (grid.hops[hop].cells[end], ends[hop][end]);
            let node = graph.nodes.get(cell);
            let depth = node.map_or(0.0, |it| it.half_height(x - xs[cell]));
            Point::new(x, centre(cell).y + if end == 0 { depth } else { -depth })
        });
        let turn = |end: Point| Point::new(end.x, turns[hop]);
        match is_straight(ends[hop]) {
            true => vec![top, bottom],
            false => vec![top, turn(top), turn(bottom), bottom],
        }
    };
    let (mut routes, mut captions) = (Vec::new(), Vec::new());
    for (link, chain) in graph.links.iter().zip(&grid.chains) {
        let mut hops: Vec<_> = chain.hops.clone().map(corners).collect();
        if link.source == link.target {
            hops[1].reverse();
        }
        let mut route = hops.concat();
        if grid.cells[link.source].row > grid.cells[link.target].row {
            route.reverse();
        }
        routes.push(without_straight_corners(route));
        captions.push(centre(chain.caption).caption_corner(link.caption));
    }
    let centres: Vec<_> = (0..graph.nodes.len()).map(centre).collect();
    let besides = (graph.nodes.iter().zip(&centres)).map(|(node, centre)| {
        Point::new(centre.x + node.size.x / 2.0, centre.y).caption_corner(node.beside)
    });
    Placement {
        lanes,
        height,
        besides: besides.collect(),
        centres,
        routes,
        captions,
    }
}

fn is_straight([top, bottom]: [f64; 2]) -> bool {
    (top - bottom).abs() < 0.5
}

/// The `x` of each hop's upper and lower end. Those at a node are spread along its side.
fn ends(graph: &Graph, grid: &Grid, xs: &[f64]) -> Vec<[f64; 2]> {
    let axes = |hop: usize| grid.hops[hop].cells.map(|cell| xs[cell]);
    let mut ends: Vec<_> = (0..grid.hops.len()).map(axes).collect();
    for (cell, node) in graph.nodes.iter().enumerate() {
        let reach = node.reach;
        for (side, hops) in grid.cells[cell].hops.iter().enumerate() {
            let wishes = hops.iter().map(|&hop| (axes(hop)[side] - xs[cell], hop));
            let mut wishes: Vec<_> = wishes.collect();
            wishes.sort_by(|a, b| a.0.total_cmp(&b.0));
            let count = wishes.len() as f64;
            let spacing = SPACING.min(2.0 * reach / (count - 1.0).max(1.0));
            let mut least = -reach;
            for (place, (wish, hop)) in wishes.into_iter().enumerate() {
                let most = reach - (count - 1.0 - place as f64) * spacing;
                let is_lone_detour = count == 1.0 && wish.abs() > reach;
                let offset = if is_lone_detour {
                    0.0
                } else {
                    wish.max(least).min(most)
                };
                ends[hop][1 - side] = xs[cell] + offset;
                least = offset + spacing;
            }
        }
    }
    ends
}

/// The track, from 1, of each hop that needs one. Of two that go the same way, the one that starts
/// further along turns first, so they do not cross.
fn tracks(mut hops: Vec<usize>, ends: &[[f64; 2]]) -> Vec<(usize, f64)> {
    hops.retain(|&hop| !is_straight(ends[hop]));
    let key = |hop: usize| match ends[hop] {
        [top, bottom] if top < bottom => (false, -top),
        [top, _] => (true, top),
    };
    hops.sort_by(|&a, &b| (key(a).0.cmp(&key(b).0)).then(key(a).1.total_cmp(&key(b).1)));
    let span = |hop: usize| {
        (
            ends[hop][0].min(ends[hop][1]),
            ends[hop][0].max(ends[hop][1]),
        )
    };
    let mut tracks: Vec<(usize, f64)> = Vec::new();
    for hop in hops {
        let (left, right) = span(hop);
        let meets = |other: usize| span(other).0 < right + 4.0 && left < span(other).1 + 4.0;
        let taken = tracks.iter().filter(|(other, _)| meets(*other));
        tracks.push((
            hop,
            taken.map(|(_, track)| *track).fold(0.0, f64::max) + 1.0,
        ));
    }
    tracks
}

fn without_straight_corners(route: Vec<Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for point in route {
        if let [.., a, b] = kept[..]
            && is_straight([a.x, b.x])
            && is_straight([b.x, point.x])
        {
            kept.pop();
        }
        kept.push(point);
    }
    kept
}
