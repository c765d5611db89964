//! Gives any control flow the nested constructs that Vulkan asks for, without copying a block.
//!
//! 1. `irreducible` gives each cycle one entry.
//! 2. `outline` finds the loops, and says where each block belongs: in an arm of its dominator, after that
//!    dominator's construct, or after a loop.
//! 3. `nest` writes the blocks out in that shape. An edge that no construct provides stores its target in a variable
//!    and falls through, past a guard on each block in the way.
//! 4. `repair` mends the uses that their definitions no longer dominate.
//!
//! An ordinary `if` or loop needs no variable and no guard, and keeps its phis.

mod irreducible;
mod nest;
mod outline;
mod repair;

use spv_infer_core::ir::*;
use spv_infer_core::{Diagnostic, ErrorKind, Result};

/// With their guards, this many nested loops stay within the 1,023 nested constructs that SPIR-V allows.
const MAX_LOOP_DEPTH: u32 = 256;

/// This is the last pass: a merge block may be unreachable, and other passes would drop it.
pub fn structure(module: &mut Module) -> Result<()> {
    for function in module.definitions() {
        if module.body(function).order.len() == 1 {
            continue;
        }
        let body = std::mem::take(module.body_mut(function));
        let mut editor = Editor { module, body, variables: Vec::new() };
        let outcome = editor.structure();
        *module.body_mut(function) = editor.body;
        outcome.ok_or_else(|| {
            Diagnostic::of(ErrorKind::Limit, format!("the nesting of loops is past the limit of {MAX_LOOP_DEPTH}"))
                .in_function(module, function)
        })?;
    }
    Ok(())
}

/// Edits a body without the builder, which would put the blocks in its own order.
struct Editor<'m> {
    module: &'m mut Module,
    body: Body,
    /// Allocas on their way to the entry block.
    variables: Vec<InstId>,
}

impl Editor<'_> {
    /// Gives `None` if loops nest too deeply.
    fn structure(&mut self) -> Option<()> {
        self.body.reorder();
        let mut cfg = Cfg::new(&self.body);
        let mut dominators = Dominators::new(&self.body, &cfg);
        let is_irreducible = irreducible::is_irreducible(&self.body, &dominators);
        if is_irreducible {
            irreducible::add_headers(self, &cfg)?;
            cfg = Cfg::new(&self.body);
            dominators = Dominators::new(&self.body, &cfg);
        }
        let outline = outline::Outline::new(&self.body, &cfg, &dominators)?;
        if nest::rebuild(self, &outline) || is_irreducible {
            repair::restore_dominance(self);
        }
        let entry = self.body.order[0];
        self.body.blocks[entry].insts.splice(..0, self.variables.drain(..));
        Some(())
    }

    fn create(&mut self, op: Op, ty: TypeId, args: &[Value]) -> InstId {
        self.body.create(op, ty, Args::from_slice(args), Origin::default())
    }

    /// Adds an instruction to a block, ahead of its terminator if it has one.
    fn put(&mut self, block: BlockId, id: InstId) -> Value {
        let insts = &self.body.blocks[block].insts;
        let at = insts.len() - usize::from(insts.last().is_some_and(|&last| self.body[last].op.is_terminator()));
        self.body.blocks[block].insts.insert(at, id);
        id.into()
    }

    fn emit(&mut self, block: BlockId, op: Op, ty: TypeId, args: &[Value]) -> Value {
        let id = self.create(op, ty, args);
        self.put(block, id)
    }

    fn new_block(&mut self) -> BlockId {
        self.body.blocks.push(Block::default())
    }

    fn jump(&mut self, block: BlockId, target: BlockId) {
        self.emit(block, Op::Jump(target), TypeId::VOID, &[]);
    }

    fn variable(&mut self, ty: TypeId) -> Value {
        let pointer = self.module.types.typed_ptr(Space::FUNCTION, ty);
        let id = self.create(Op::Alloca { ty, align: self.module.types.align(ty) as u32 }, pointer, &[]);
        self.variables.push(id);
        id.into()
    }

    fn held_type(&self, variable: Value) -> (TypeId, u32) {
        match self.body.definition(variable) {
            Some(&Inst { op: Op::Alloca { ty, align }, .. }) => (ty, align),
            _ => unreachable!("a variable is an alloca"),
        }
    }

    fn load(&mut self, variable: Value) -> InstId {
        let (ty, align) = self.held_type(variable);
        self.create(Op::Load { align }, ty, &[variable])
    }

    fn store(&mut self, variable: Value, value: Value) -> InstId {
        self.create(Op::Store { align: self.held_type(variable).1 }, TypeId::VOID, &[variable, value])
    }

    /// For each edge into a block with phis, the values that they take along it.
    fn edge_values(&self) -> rustc_hash::FxHashMap<(BlockId, BlockId), Args> {
        let mut edges = rustc_hash::FxHashMap::<_, Args>::default();
        for &block in &self.body.order {
            for phi in self.body.phis(block) {
                let Inst { op: Op::Phi(from), args, .. } = &self.body[phi] else { continue };
                from.iter().zip(args).for_each(|(&from, &value)| edges.entry((from, block)).or_default().push(value));
            }
        }
        edges
    }
}
