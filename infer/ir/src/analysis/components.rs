//! Strongly connected components, by Tarjan's algorithm with an explicit stack.
//!
//! With the edges `a → b`, `b → c`, `c → b` and `c → d`, the components are `{d}`, `{b, c}` and `{a}`, in that order.

use cranelift_entity::EntityRef;

/// The components of any graph, each after all the components that it leads to.
pub struct Components<N> {
    /// The components end to end, and where each ends.
    nodes: Vec<N>,
    ends: Vec<usize>,
    /// Each node's component.
    numbers: Vec<u32>,
}

/// The component of a node that is in none yet.
const OPEN: u32 = u32::MAX;
/// The time of a node that the search has not come to.
const UNVISITED: u32 = 0;

/// A node on the path of the depth-first search.
struct Visit<N, I> {
    node: N,
    entered_at: u32,
    /// How many nodes were open when it was entered.
    opened_before: usize,
    successors: I,
}

impl<N: EntityRef> Components<N> {
    /// The graph has the nodes `0..count`.
    pub fn new<I: Iterator<Item = N>>(count: usize, successors: impl Fn(N) -> I) -> Self {
        let mut found = Self { nodes: Vec::with_capacity(count), ends: Vec::new(), numbers: vec![OPEN; count] };
        // For each node, the earliest time at which an open node that it leads to was entered.
        let mut low_link = vec![UNVISITED; count];
        let mut clock = UNVISITED;
        let mut open = Vec::new();
        let mut path: Vec<Visit<N, I>> = Vec::new();
        for start in 0..count {
            let mut next = Some(N::new(start));
            loop {
                match next {
                    Some(node) if low_link[node.index()] == UNVISITED => {
                        clock += 1;
                        low_link[node.index()] = clock;
                        let opened_before = open.len();
                        path.push(Visit { node, entered_at: clock, opened_before, successors: successors(node) });
                        open.push(node);
                    }
                    Some(node) => found.follow_edge(path.last(), node, &mut low_link),
                    None => {
                        let left = path.pop().expect("the successors that ran out were those of the path's last node");
                        // A node that leads to no earlier open one is the first of its component, and the nodes that
                        // were opened since are the rest.
                        if low_link[left.node.index()] == left.entered_at {
                            found.close(open.drain(left.opened_before..));
                        }
                        found.follow_edge(path.last(), left.node, &mut low_link);
                    }
                }
                let Some(current) = path.last_mut() else { break };
                next = current.successors.next();
            }
        }
        debug_assert!(open.is_empty() && found.nodes.len() == count);
        found
    }

    fn follow_edge<I>(&self, from: Option<&Visit<N, I>>, to: N, low_link: &mut [u32]) {
        // A component that is closed cannot lead back here.
        if let Some(from) = from
            && self.numbers[to.index()] == OPEN
        {
            low_link[from.node.index()] = low_link[from.node.index()].min(low_link[to.index()]);
        }
    }

    fn close(&mut self, members: impl Iterator<Item = N>) {
        for node in members {
            self.numbers[node.index()] = self.ends.len() as u32;
            self.nodes.push(node);
        }
        self.ends.push(self.nodes.len());
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[N]> {
        (0..self.ends.len()).map(|index| {
            let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
            &self.nodes[start..self.ends[index]]
        })
    }

    /// The position of a node's component in `iter`.
    pub fn number(&self, node: N) -> u32 {
        self.numbers[node.index()]
    }
}
