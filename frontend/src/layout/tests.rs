use super::*;

/// The upper left corner and the lower right.
type Rectangle = (Point, Point);

fn overlap(a: Rectangle, b: Rectangle) -> bool {
    let apart = |a: Rectangle, b: Rectangle| a.1.x <= b.0.x + 0.01 || a.1.y <= b.0.y + 0.01;
    !apart(a, b) && !apart(b, a)
}

fn rectangle(size: Point, corner: Point) -> Option<Rectangle> {
    (size.x > 0.0).then_some((corner, Point::new(corner.x + size.x, corner.y + size.y)))
}

fn random_graph(random: &mut fastrand::Rng) -> Graph {
    let caption = |random: &mut fastrand::Rng| match random.u8(0..4) {
        0 | 1 => Point::default(),
        lines => Point::new(f64::from(random.u8(20..200)), 17.0 * f64::from(lines - 1)),
    };
    let (count, lanes) = (random.usize(1..12), random.usize(1..4));
    let shapes = [
        (Outline::Rectangle, Point::new(180.0, 50.0), 76.0),
        (Outline::Rectangle, Point::new(110.0, 6.0), 41.0),
        (Outline::Diamond, Point::new(30.0, 26.0), 9.0),
        (Outline::Ellipse, Point::new(22.0, 22.0), 7.0),
    ];
    let node = |_| {
        let (outline, size, reach) = shapes[random.usize(..shapes.len())];
        Node {
            size,
            outline,
            reach,
            beside: caption(random),
            lane: random.usize(..lanes),
        }
    };
    let nodes = (0..count).map(node).collect();
    let links = (0..random.usize(..2 * count)).map(|_| Link {
        source: random.usize(..count),
        target: random.usize(..count),
        caption: caption(random),
    });
    Graph {
        lanes: vec![30.0; lanes],
        nodes,
        links: links.collect(),
        roots: vec![0],
    }
}

#[test]
fn a_graph_that_refers_to_what_it_lacks_is_not_placed() {
    let sound = || random_graph(&mut fastrand::Rng::with_seed(0));
    let mut graphs = [sound(), sound(), sound()];
    graphs[0].roots.push(12);
    graphs[1].nodes[0].lane = 4;
    graphs[2].links.push(Link {
        target: 12,
        ..Link::default()
    });
    assert!(graphs.iter().all(|graph| graph.place().is_none()));
}

#[test]
fn nothing_overlaps_and_links_join_their_nodes_within_their_lanes() {
    for seed in 0..300 {
        let graph = random_graph(&mut fastrand::Rng::with_seed(seed));
        let placed = graph.place().unwrap();
        let around = |node: usize, margin: f64| {
            let (centre, size) = (placed.centres[node], graph.nodes[node].size);
            let (x, y) = (size.x / 2.0 + margin, size.y / 2.0 + margin);
            (
                Point::new(centre.x - x, centre.y - y),
                Point::new(centre.x + x, centre.y + y),
            )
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
            taken.extend(rectangle(node.beside, placed.besides[index]));
        }
        let captions = graph.links.iter().zip(&placed.captions);
        taken.extend(captions.filter_map(|(link, &at)| rectangle(link.caption, at)));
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
                let high = Point::new(pair[0].x.max(pair[1].x), pair[0].y.max(pair[1].y));
                let line = (low, high);
                let mut crossed = (0..taken.len()).filter(|&it| overlap(line, taken[it]));
                assert!(
                    crossed.all(|it| it == link.source || it == link.target),
                    "{seed}"
                );
            }
        }
    }
}
