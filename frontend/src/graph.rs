//! Searches of a directed graph whose vertices are the numbers below a count.

use bitvec::bitvec;
use bitvec::vec::BitVec;

/// The vertices that can be reached from the roots. `successors` adds those of a vertex to a list,
/// and is called once for each vertex that is reached.
pub(crate) fn reachable(
    count: usize,
    roots: impl IntoIterator<Item = usize>,
    mut successors: impl FnMut(usize, &mut Vec<usize>),
) -> BitVec {
    let (mut reached, mut ahead) = (bitvec![0; count], Vec::from_iter(roots));
    while let Some(vertex) = ahead.pop() {
        if !reached.replace(vertex, true) {
            successors(vertex, &mut ahead);
        }
    }
    reached
}

/// What a depth-first search finds.
pub(crate) struct DepthFirst {
    /// The vertices that it reaches, in the order in which it finishes them.
    pub postorder: Vec<usize>,
    /// The edges that lead back to a vertex on its stack. Every cycle that it reaches has one.
    pub back_edges: Vec<(usize, usize)>,
}

impl DepthFirst {
    /// Searches from each root in turn.
    pub fn new<I: IntoIterator<Item = usize>>(
        count: usize,
        roots: impl IntoIterator<Item = usize>,
        successors: impl Fn(usize) -> I,
    ) -> Self {
        let (mut seen, mut on_stack) = (bitvec![0; count], bitvec![0; count]);
        let (mut postorder, mut back_edges) = (Vec::new(), Vec::new());
        let mut stack = Vec::new();
        for root in roots {
            let mut entering = Some(root);
            loop {
                if let Some(vertex) = entering.take().filter(|&it| !seen.replace(it, true)) {
                    on_stack.set(vertex, true);
                    stack.push((vertex, successors(vertex).into_iter()));
                }
                let Some((vertex, ahead)) = stack.last_mut() else {
                    break;
                };
                match ahead.next() {
                    Some(target) if on_stack[target] => back_edges.push((*vertex, target)),
                    Some(target) => entering = Some(target),
                    None => {
                        on_stack.set(*vertex, false);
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
