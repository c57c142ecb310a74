//! Searches of a directed graph whose vertices are the indices below a count.

use crate::ids::{Id, IdSet};

/// The vertices that can be reached from the roots. `successors` adds those of a vertex to a list,
/// and is called once for each vertex that is reached.
pub(crate) fn reachable<V: Id>(
    count: usize,
    roots: impl IntoIterator<Item = V>,
    mut successors: impl FnMut(V, &mut Vec<V>),
) -> IdSet<V> {
    let (mut reached, mut ahead) = (IdSet::new(count), Vec::from_iter(roots));
    while let Some(vertex) = ahead.pop() {
        if reached.insert(vertex) {
            successors(vertex, &mut ahead);
        }
    }
    reached
}

/// What a depth-first search finds.
pub(crate) struct DepthFirst<V> {
    /// The vertices that the search reaches, in the order in which it finishes them.
    pub postorder: Vec<V>,
    /// The edges that lead back to a vertex on the search's stack. Every cycle that is reached has
    /// one.
    pub back_edges: Vec<(V, V)>,
}

impl<V: Id> DepthFirst<V> {
    /// Searches from each root in turn.
    pub fn new<I: IntoIterator<Item = V>>(
        count: usize,
        roots: impl IntoIterator<Item = V>,
        successors: impl Fn(V) -> I,
    ) -> Self {
        let (mut seen, mut on_stack) = (IdSet::new(count), IdSet::new(count));
        let (mut postorder, mut back_edges) = (Vec::new(), Vec::new());
        let mut stack = Vec::new();
        for root in roots {
            let mut entering = Some(root);
            loop {
                if let Some(vertex) = entering.take().filter(|&it| seen.insert(it)) {
                    on_stack.insert(vertex);
                    stack.push((vertex, successors(vertex).into_iter()));
                }
                let Some((vertex, ahead)) = stack.last_mut() else {
                    break;
                };
                match ahead.next() {
                    Some(target) if on_stack[target] => back_edges.push((*vertex, target)),
                    Some(target) => entering = Some(target),
                    None => {
                        on_stack.remove(*vertex);
                        postorder.push(*vertex);
                        stack.pop();
                    }
                }
            }
        }
        Self {
            postorder,
            back_edges,
        }
    }
}
