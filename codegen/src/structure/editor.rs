//! Edits a body without the IR's builder, which would put the blocks in its own order and drop unreachable ones.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_infer_ir::*;

/// An edge of the control-flow graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CfgEdge {
    pub from: BlockId,
    pub to: BlockId,
}

pub struct Editor<'m> {
    pub module: &'m mut Module,
    pub body: Body,
    function: FuncId,
    /// They go to the start of the entry block at the end, when it is known which block that is.
    allocas: Vec<InstId>,
    /// Whether any flow may have several goals.
    pub has_guards: bool,
}

impl<'m> Editor<'m> {
    /// Takes the body out of the module until `finish`.
    pub fn new(module: &'m mut Module, function: FuncId) -> Self {
        let body = std::mem::take(module.body_mut(function));
        Self { module, body, function, allocas: Vec::new(), has_guards: false }
    }

    pub fn finish(mut self) {
        let entry = self.body.order[0];
        self.body.blocks[entry].insts.splice(..0, self.allocas);
        *self.module.body_mut(self.function) = self.body;
    }

    /// Adds an instruction to the end of a block, ahead of its terminator if it has one.
    pub fn append(&mut self, block: BlockId, id: InstId) -> Value {
        let insts = &self.body.blocks[block].insts;
        let is_closed = insts.last().is_some_and(|&last| self.body[last].op.is_terminator());
        debug_assert!(!(is_closed && self.body[id].op.is_terminator()), "a block has one terminator");
        let position = insts.len() - usize::from(is_closed);
        self.body.blocks[block].insts.insert(position, id);
        id.into()
    }

    pub fn emit(&mut self, block: BlockId, op: Op, ty: TypeId, args: &[Value]) -> Value {
        let id = self.body.create(op, ty, Args::from_slice(args), Origin::default());
        self.append(block, id)
    }

    /// A new block, after all the others in `Body::order`.
    pub fn next_block(&mut self) -> BlockId {
        let block = self.body.blocks.push(Block::default());
        self.body.order.push(block);
        block
    }

    pub fn jump(&mut self, block: BlockId, target: BlockId) {
        self.emit(block, Op::Jump(target), TypeId::VOID, &[]);
    }

    pub fn successors_mut(&mut self, block: BlockId) -> &mut [BlockId] {
        let terminator = self.body.terminator(block);
        self.body[terminator].op.targets_mut()
    }

    pub fn phis(&self, block: BlockId) -> SmallVec<[InstId; 8]> {
        self.body.phis(block).collect()
    }

    /// Has an alloca that is in no block start the function.
    pub fn hoist(&mut self, alloca: InstId) {
        self.allocas.push(alloca);
    }

    /// For each edge into a block with phis, the values that they take along it, in the order of the phis.
    pub fn phi_values(&self) -> FxHashMap<CfgEdge, Args> {
        let mut values = FxHashMap::<CfgEdge, Args>::default();
        for &to in &self.body.order {
            for phi in self.body.phis(to) {
                let Inst { op: Op::Phi(sources), args, .. } = &self.body[phi] else { continue };
                for (&from, &value) in sources.iter().zip(args) {
                    values.entry(CfgEdge { from, to }).or_default().push(value);
                }
            }
        }
        values
    }
}
