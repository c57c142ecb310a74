//! Plain algorithms on graphs whose nodes are numbered from 0.

use bitvec::prelude::bitvec;

/// The nodes that the roots lead to, in postorder: only an edge that closes a cycle leads to a
/// later one. `successors` has those of each node.
pub(crate) fn postorder(
    successors: &[Vec<usize>],
    roots: impl Iterator<Item = usize>,
) -> Vec<usize> {
    let (mut seen, mut order) = (bitvec![0; successors.len()], Vec::new());
    for root in roots {
        if seen.replace(root, true) {
            continue;
        }
        let mut stack = vec![(root, successors[root].iter())];
        while let Some((node, rest)) = stack.last_mut() {
            match rest.find(|&&next| !seen.replace(next, true)) {
                Some(&next) => stack.push((next, successors[next].iter())),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
    }
    order
}

/// For each node, one that stands for its strongly connected component (Kosaraju).
pub(crate) fn components(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (node, successors) in successors.iter().enumerate() {
        successors
            .iter()
            .for_each(|&it| predecessors[it].push(node));
    }
    let mut leaders = vec![None; successors.len()];
    for leader in postorder(successors, 0..successors.len()).into_iter().rev() {
        let mut stack = vec![leader];
        while let Some(node) = stack.pop() {
            if leaders[node].is_none() {
                leaders[node] = Some(leader);
                stack.extend(&predecessors[node]);
            }
        }
    }
    leaders.into_iter().flatten().collect()
}

/// Disjoint sets of numbers, each known by its leader. Union by rank keeps the trees shallow.
pub(crate) struct UnionFind {
    parents: Vec<u32>,
    ranks: Vec<u8>,
}

impl UnionFind {
    /// Each number below `count` is in a set of its own.
    pub fn new(count: usize) -> Self {
        Self {
            parents: (0..count as u32).collect(),
            ranks: vec![0; count],
        }
    }

    /// Adds the next number, in a set of its own.
    pub fn push(&mut self) -> u32 {
        self.parents.push(self.ranks.len() as u32);
        self.ranks.push(0);
        self.ranks.len() as u32 - 1
    }

    pub fn leader(&self, mut number: u32) -> u32 {
        while self.parents[number as usize] != number {
            number = self.parents[number as usize];
        }
        number
    }

    /// Merges the sets of two numbers. Gives whether they were two.
    pub fn union(&mut self, a: u32, b: u32) -> bool {
        let [a, b] = [a, b].map(|it| self.leader(it) as usize);
        let (high, low) = if self.ranks[a] < self.ranks[b] {
            (b, a)
        } else {
            (a, b)
        };
        if high != low {
            self.parents[low] = high as u32;
            self.ranks[high] += u8::from(self.ranks[high] == self.ranks[low]);
        }
        high != low
    }

    /// The leader of each number.
    pub fn leaders(&self) -> Vec<u32> {
        (0..self.parents.len() as u32)
            .map(|it| self.leader(it))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_and_unions_agree_with_reachability() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let count = random.usize(1..10);
            let (mut directed, mut both_ways) = (vec![Vec::new(); count], vec![Vec::new(); count]);
            let mut sets = UnionFind::new(count - 1);
            assert_eq!(sets.push() as usize, count - 1);
            let leads = |graph: &[Vec<usize>], from: usize, to| {
                let step = |nodes: Vec<usize>, _| {
                    let is_next =
                        |it: &usize| nodes.iter().any(|at| at == it || graph[*at].contains(it));
                    (0..count).filter(is_next).collect()
                };
                (0..count).fold(vec![from], step).contains(&to)
            };
            for _ in 0..random.usize(..2 * count) {
                let (a, b) = (random.usize(..count), random.usize(..count));
                assert_eq!(sets.union(a as u32, b as u32), !leads(&both_ways, a, b));
                directed[a].push(b);
                both_ways[a].push(b);
                both_ways[b].push(a);
            }
            let (components, leaders) = (components(&directed), sets.leaders());
            for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
                let is_cycle = leads(&directed, a, b) && leads(&directed, b, a);
                assert_eq!(components[a] == components[b], is_cycle);
                assert_eq!(leaders[a] == leaders[b], leads(&both_ways, a, b));
            }
        }
    }
}
