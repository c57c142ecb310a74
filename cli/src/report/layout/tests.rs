use super::*;

/// The upper left corner and the lower right.
type Rectangle = (Point, Point);

fn overlap(a: Rectangle, b: Rectangle) -> bool {
    let apart = |a: Rectangle, b: Rectangle| a.1.x <= b.0.x + 0.01 || a.1.y <= b.0.y + 0.01;
    !apart(a, b) && !apart(b, a)
}

fn rectangle(caption: &Caption, corner: Point) -> Option<Rectangle> {
    let size = Point::new(caption.width(), caption.height());
    (!caption.is_empty()).then_some((corner, corner + size))
}

fn random_graph(random: &mut fastrand::Rng) -> Graph {
    let caption = |random: &mut fastrand::Rng| {
        Caption::default().wrapped("", &"word ".repeat(random.usize(0..3) * random.usize(0..8)))
    };
    let (count, lanes) = (random.usize(1..12), random.usize(1..4));
    let shapes = [Shape::Rounded, Shape::Diamond, Shape::Circle, Shape::Bar];
    let node = |_| Node {
        tag: Tag::default(),
        shape: shapes[random.usize(..shapes.len())],
        inside: caption(random),
        beside: caption(random),
        lane: random.usize(..lanes),
    };
    let nodes = (0..count).map(node).collect();
    let links = (0..random.usize(..2 * count)).map(|_| Link {
        tag: Tag::default(),
        source: random.usize(..count),
        target: random.usize(..count),
        caption: caption(random),
    });
    Graph {
        lanes: vec!["lane".to_owned(); lanes],
        nodes,
        links: links.collect(),
        roots: vec![0],
    }
}

#[test]
fn nothing_overlaps_and_links_join_their_nodes_within_their_lanes() {
    for seed in 0..300 {
        let graph = random_graph(&mut fastrand::Rng::with_seed(seed));
        let placed = graph.place().unwrap();
        let around = |node: usize, margin: f64| {
            let half = graph.nodes[node].size() * 0.5 + Point::new(margin, margin);
            (placed.centres[node] - half, placed.centres[node] + half)
        };
        let mut taken: Vec<_> = (0..graph.nodes.len())
            .map(|node| around(node, 0.0))
            .collect();
        for (index, node) in graph.nodes.iter().enumerate() {
            let (left, right) = placed.lanes[node.lane];
            assert!(
                left < taken[index].0.x && taken[index].1.x < right,
                "{seed}"
            );
            taken.extend(rectangle(
                &node.beside,
                placed.centres[index] + node.beside_offset(),
            ));
        }
        let captions = graph.links.iter().zip(&placed.captions);
        taken.extend(captions.filter_map(|(link, &at)| rectangle(&link.caption, at)));
        for (index, &one) in taken.iter().enumerate() {
            assert!(!taken[..index].iter().any(|&it| overlap(one, it)), "{seed}");
        }

        for (link, route) in graph.links.iter().zip(&placed.routes) {
            for (node, end) in [
                (link.source, route[0]),
                (link.target, route[route.len() - 1]),
            ] {
                assert!(overlap(around(node, 1.0), (end, end)), "{seed}");
            }
            for pair in route.windows(2) {
                let low = Point::new(pair[0].x.min(pair[1].x), pair[0].y.min(pair[1].y));
                let line = (low, pair[0] + pair[1] - low);
                let mut crossed = (0..taken.len()).filter(|&it| overlap(line, taken[it]));
                assert!(
                    crossed.all(|it| it == link.source || it == link.target),
                    "{seed}"
                );
            }
        }
    }
}
