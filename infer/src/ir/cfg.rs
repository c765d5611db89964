//! Graph analyses: predecessors, block order, dominators and strongly connected components.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap, packed_option::PackedOption};
use smallvec::SmallVec;

use super::{BlockId, Body, Op};

/// Each block's distinct predecessors, in block order.
pub struct Cfg {
    pub predecessors: SecondaryMap<BlockId, SmallVec<[BlockId; 4]>>,
}

impl Cfg {
    pub fn new(body: &Body) -> Self {
        let mut predecessors = SecondaryMap::<_, SmallVec<_>>::with_capacity(body.blocks.len());
        for &block in &body.order {
            for &successor in body.successors(block) {
                if predecessors[successor].last() != Some(&block) {
                    predecessors[successor].push(block);
                }
            }
        }
        Self { predecessors }
    }
}

impl Body {
    /// Puts the blocks in reverse postorder. Unreachable blocks go, and so do phi entries for edges that are gone.
    pub fn reorder(&mut self) {
        let mut seen = EntitySet::with_capacity(self.blocks.len());
        let mut stack = vec![(self.order[0], 0)];
        seen.insert(self.order[0]);
        self.order.clear();
        while let Some((block, visited)) = stack.pop() {
            // The last successor is visited first, so that the first comes first in the order.
            let Some(&next) = self.successors(block).iter().rev().nth(visited) else {
                self.order.push(block);
                continue;
            };
            stack.push((block, visited + 1));
            if seen.insert(next) {
                stack.push((next, 0));
            }
        }
        self.order.reverse();
        self.prune_phis();
    }

    fn prune_phis(&mut self) {
        let cfg = Cfg::new(self);
        let mut enters = SecondaryMap::<BlockId, PackedOption<BlockId>>::with_capacity(self.blocks.len());
        for &block in &self.order {
            cfg.predecessors[block].iter().for_each(|&from| enters[from] = block.into());
            for &id in &self.blocks[block].insts {
                let inst = &mut self.insts[id];
                let Op::Phi(from) = &mut inst.op else { break };
                let mut kept = from.iter().map(|&from| enters[from] == block.into());
                inst.args.retain(|_| kept.next() == Some(true));
                from.retain(|&from| enters[from] == block.into());
            }
        }
    }
}

/// The dominator tree of a body whose blocks are in reverse postorder.
pub struct Dominators {
    parent: SecondaryMap<BlockId, PackedOption<BlockId>>,
    /// The range of preorder numbers that each block's subtree takes.
    span: SecondaryMap<BlockId, (u32, u32)>,
}

impl Dominators {
    pub fn new(body: &Body, cfg: &Cfg) -> Self {
        let mut position = SecondaryMap::<BlockId, usize>::with_capacity(body.blocks.len());
        body.order.iter().enumerate().for_each(|(index, &block)| position[block] = index);
        let mut parents = vec![usize::MAX; body.order.len()];
        parents[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, &block) in body.order.iter().enumerate().skip(1) {
                let known = cfg.predecessors[block].iter().rev().map(|&from| position[from]);
                let common = known.filter(|&from| parents[from] != usize::MAX).reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = parents[a] } else { b = parents[b] }
                    }
                    a
                });
                let common = common.unwrap_or(usize::MAX);
                changed |= std::mem::replace(&mut parents[index], common) != common;
            }
        }
        let mut sizes = vec![1; parents.len()];
        let reached = || (1..parents.len()).filter(|&index| parents[index] != usize::MAX);
        reached().rev().for_each(|index| sizes[parents[index]] += sizes[index]);
        let (mut parent, mut span) = (SecondaryMap::new(), SecondaryMap::new());
        let mut next_free = vec![1; parents.len()];
        span[body.order[0]] = (0, sizes[0]);
        for index in reached() {
            let start = next_free[parents[index]];
            next_free[parents[index]] += sizes[index];
            next_free[index] = start + 1;
            span[body.order[index]] = (start, start + sizes[index]);
            parent[body.order[index]] = body.order[parents[index]].into();
        }
        Self { parent, span }
    }

    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parent[block].expand()
    }

    /// Every block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (start, end) = self.span[above];
        (start..end).contains(&self.span[below].0)
    }
}

/// The strongly connected components of any graph, each after all the components that it leads to.
pub struct Components<N> {
    nodes: Vec<N>,
    ends: Vec<usize>,
    numbers: Vec<u32>,
}

impl<N: EntityRef> Components<N> {
    /// Tarjan's algorithm over the nodes `0..count`, with an explicit stack.
    pub fn new<I: Iterator<Item = N>>(count: usize, successors: impl Fn(N) -> I) -> Self {
        const OPEN: u32 = u32::MAX;
        let mut found = Self { nodes: Vec::with_capacity(count), ends: Vec::new(), numbers: vec![OPEN; count] };
        let (mut lowest, mut clock) = (vec![0u32; count], 0);
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for start in 0..count {
            let mut entering = (lowest[start] == 0).then(|| N::new(start));
            loop {
                if let Some(node) = entering.take() {
                    clock += 1;
                    lowest[node.index()] = clock;
                    path.push((node, clock, open.len(), successors(node)));
                    open.push(node);
                }
                let Some((node, entered, depth, rest)) = path.last_mut() else { break };
                let (node, entered, depth) = (*node, *entered, *depth);
                let (from, to) = match rest.next() {
                    Some(next) if lowest[next.index()] == 0 => {
                        entering = Some(next);
                        continue;
                    }
                    Some(next) => (node, next),
                    None => {
                        path.pop();
                        if lowest[node.index()] == entered {
                            open[depth..].iter().for_each(|node| found.numbers[node.index()] = found.ends.len() as u32);
                            found.nodes.extend(open.drain(depth..));
                            found.ends.push(found.nodes.len());
                        }
                        (path.last().map_or(node, |above| above.0), node)
                    }
                };
                if found.numbers[to.index()] == OPEN {
                    lowest[from.index()] = lowest[from.index()].min(lowest[to.index()]);
                }
            }
        }
        found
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
