//! Imports a function's body.
//!
//! Blocks are visited in reverse postorder, so every operand has been imported before its use, except that a phi may
//! name a later block. Phis are therefore left empty, and filled in at the end. Blocks that cannot be reached are
//! left out. On a device those include the landing pads.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use crate::llvm::{Bb, HandleMap, LLVMOpcode, LLVMTypeKind, LlvmInst, Val};
use crate::{Importer, loop_allocas};

/// Tables that are emptied between functions, to keep their memory.
#[derive(Default)]
pub(super) struct BodyTables<'c> {
    values: HandleMap<Val<'c>, Value>,
    blocks: HandleMap<Bb<'c>, BlockId>,
    /// The instruction, or the constant itself, that stands for each constant that `expand` has seen.
    expanded: FxHashMap<Value, Value>,
    /// Of every instruction, in the order written, with the position at which each block starts.
    names: Vec<Name>,
    starts: Vec<usize>,
}

pub(super) struct BodyImporter<'a, 'c> {
    pub importer: &'a mut Importer<'c>,
    scratch: &'a mut BodyTables<'c>,
    pub b: Builder<'a>,
    /// Holds the constant expressions, as instructions, until they move to the entry block.
    prologue: BlockId,
    /// The phis that are still empty, each with the one that it is imported from.
    pub phis: Vec<(LlvmInst<'c>, Value)>,
    /// The allocas of constant size that are not in the entry block, with their blocks.
    pub late_allocas: Vec<(BlockId, InstId)>,
    /// Whether the function frees its allocas with `llvm.stackrestore`.
    pub restores_stack: bool,
}

pub(super) fn import<'c>(
    importer: &mut Importer<'c>,
    scratch: &mut BodyTables<'c>,
    module: &mut Module,
    source: Val<'c>,
    function: FuncId,
) -> Result<()> {
    // Clearing takes time in proportion to the capacity, which one large function would make every later one pay.
    if scratch.values.capacity() > 4096 {
        *scratch = BodyTables::default();
    }
    scratch.values.clear();
    scratch.blocks.clear();
    scratch.expanded.clear();
    let mut b = Builder::new(module, function);
    let blocks: Vec<Bb> = source.blocks().collect();
    name_values(&mut b, scratch, &blocks);
    let count = scratch.names.len();
    scratch.values.reserve(count);
    // With room for what lowering adds, so that the body is seldom copied to fresh pages.
    b.body.insts.reserve_exact(count + count / 2);
    b.body.blocks.reserve_exact(blocks.len());
    scratch.blocks.insert(blocks[0], b.block);
    scratch.blocks.extend(blocks[1..].iter().map(|&block| (block, b.new_block())));
    scratch.values.extend(source.params().zip(b.params()));
    let prologue = b.new_block();
    let phis = Vec::new();
    let late_allocas = Vec::new();
    BodyImporter { importer, scratch, b, prologue, phis, late_allocas, restores_stack: false }
        .import_blocks(source, &blocks)
}

fn ends_catch(inst: LlvmInst) -> bool {
    inst.is_call() && inst.callee().name() == b"__cxa_end_catch"
}

/// A value with no name gets LLVM's number, which counts through the function as written, blocks included.
fn name_values(b: &mut Builder, BodyTables { names, starts, .. }: &mut BodyTables, blocks: &[Bb]) {
    let mut count = 0;
    let mut number = || {
        count += 1;
        Name::numbered(count - 1)
    };
    for (param, &id) in b.module.functions[b.function].params.iter_mut().zip(&b.body.params) {
        if param.name == Name::NONE {
            param.name = number();
            b.body.insts[id].origin.name = param.name;
        }
    }
    names.clear();
    starts.clear();
    for block in blocks {
        if block.as_value().name().is_empty() {
            number();
        }
        starts.push(names.len());
        names.extend(block.instructions().map(|inst| match inst.as_value().name() {
            [] if inst.ty().kind() == LLVMTypeKind::LLVMVoidTypeKind => Name::NONE,
            [] => number(),
            name => b.names.add(name),
        }));
    }
}

impl<'c> BodyImporter<'_, 'c> {
    fn import_blocks(mut self, source: Val<'c>, blocks: &[Bb<'c>]) -> Result<()> {
        let order = self.reverse_postorder(blocks);
        let mut is_reached = vec![false; blocks.len()];
        for &block in &order {
            is_reached[block.index()] = true;
            self.import_block(block, blocks[block.index()])?;
        }
        let unreached = blocks.iter().zip(&is_reached).filter(|(_, is_reached)| !**is_reached);
        self.b.catches_exceptions |= unreached.flat_map(|(block, _)| block.instructions()).any(ends_catch);
        self.fill_phis(|block| is_reached[block.index()])?;
        let records = self.importer.unit.variable_records(source);
        self.importer.hints.read_debug_info(&mut self.b, &records, &self.scratch.values);
        let body = &mut self.b.body;
        let prologue = std::mem::take(&mut body.blocks[self.prologue].insts);
        body.blocks[order[0]].insts.splice(..0, prologue);
        body.order = order;
        self.b.keep_order();
        if !self.late_allocas.is_empty() {
            loop_allocas::place(&mut self.b, &self.late_allocas, self.restores_stack);
        }
        Ok(())
    }

    fn import_block(&mut self, block: BlockId, source: Bb<'c>) -> Result<()> {
        self.b.block = block;
        for (position, inst) in (self.scratch.starts[block.index()]..).zip(source.instructions()) {
            let ty = self.importer.ty(&mut self.b, inst.ty())?;
            let name = self.scratch.names[position];
            let value = self.instruction(inst, ty, name)?;
            // An instruction with no name has no result, so nothing will look it up.
            if let Some(value) = value
                && name != Name::NONE
            {
                self.scratch.values.insert(inst.as_value(), value);
            }
        }
        Ok(())
    }

    /// Nothing unwinds on a device. A report follows the edges to landing pads, but not to Windows' funclets.
    pub(super) fn successor_count(&self, terminator: LlvmInst) -> u32 {
        if terminator.opcode() != LLVMOpcode::LLVMInvoke {
            return terminator.successor_count();
        }
        let is_landing_pad = |inst: LlvmInst| inst.opcode() == LLVMOpcode::LLVMLandingPad;
        let is_report = !self.importer.is_compiled && !self.importer.is_library;
        if is_report && terminator.successor(1).instructions().any(is_landing_pad) { 2 } else { 1 }
    }

    /// A depth-first search that takes the last successor first, as `Body::reorder` does.
    fn reverse_postorder(&self, blocks: &[Bb<'c>]) -> Vec<BlockId> {
        struct Visit<'c> {
            block: BlockId,
            terminator: LlvmInst<'c>,
            successors_left: u32,
        }
        let enter = |block: BlockId| {
            let terminator = blocks[block.index()].terminator();
            Visit { block, terminator, successors_left: self.successor_count(terminator) }
        };
        let mut is_seen = vec![false; blocks.len()];
        let mut order = Vec::new();
        let mut stack = vec![enter(BlockId::new(0))];
        while let Some(visit) = stack.last_mut() {
            if visit.successors_left == 0 {
                order.push(visit.block);
                stack.pop();
                continue;
            }
            visit.successors_left -= 1;
            let next = self.block(visit.terminator.successor(visit.successors_left));
            if !is_seen[next.index()] {
                is_seen[next.index()] = true;
                stack.push(enter(next));
            }
        }
        order.reverse();
        order
    }

    fn fill_phis(&mut self, is_reached: impl Fn(BlockId) -> bool) -> Result<()> {
        // LLVM lists a predecessor once for each of its edges, and our phis list it once.
        let mut last_phi = vec![None; self.b.body.blocks.len()];
        for (source, phi) in std::mem::take(&mut self.phis) {
            for index in 0..source.incoming_count() {
                let from = self.block(source.incoming_block(index));
                if is_reached(from) && last_phi[from.index()].replace(phi) != Some(phi) {
                    let value = self.value(source.operand(index))?;
                    self.b.body.add_incoming(phi, from, value);
                }
            }
        }
        Ok(())
    }

    pub(super) fn block(&self, block: Bb<'c>) -> BlockId {
        self.scratch.blocks[&block]
    }

    #[inline]
    pub(super) fn values(&mut self, sources: impl Iterator<Item = Val<'c>>) -> Result<Args> {
        let mut values = Args::new();
        for source in sources {
            values.push(self.value(source)?);
        }
        Ok(values)
    }

    #[inline]
    pub(super) fn value(&mut self, source: Val<'c>) -> Result<Value> {
        if let Some(&value) = self.scratch.values.get(&source) {
            return Ok(value);
        }
        if source.ty().kind() == LLVMTypeKind::LLVMTokenTypeKind {
            // Only dropped intrinsics make tokens.
            return Ok(self.b.undef(TypeId::VOID));
        }
        let constant = self.importer.constant(&mut self.b, source)?;
        Ok(self.expand(constant))
    }

    /// Spells out a constant that computes something or holds addresses, so that passes meet only instructions.
    fn expand(&mut self, constant: Value) -> Value {
        if !matches!(self.b.as_const(constant), Some(Const::Expr(..) | Const::Composite(_))) {
            return constant;
        }
        if let Some(&known) = self.scratch.expanded.get(&constant) {
            return known;
        }
        let (op, parts) = match self.b.as_const(constant) {
            Some(Const::Expr(op, parts)) => (op.clone(), parts.clone()),
            Some(Const::Composite(parts)) => (Op::Construct, parts.clone()),
            _ => return constant,
        };
        let ty = self.b.ty(constant);
        let args: Args = parts.iter().map(|&part| self.expand(part)).collect();
        let is_plain_data = op == Op::Construct && args[..] == parts[..] && !self.b.types.has_pointers(ty);
        let mut value = constant;
        if !is_plain_data {
            let id = self.b.body.create(op, ty, args, Origin::default());
            self.b.body.blocks[self.prologue].insts.push(id);
            value = id.into();
        }
        self.scratch.expanded.insert(constant, value);
        value
    }

    /// A new declaration, for an operation that the IR has only as a call.
    pub(super) fn declare(&mut self, name: &str, args: &[Value], result: TypeId) -> FuncId {
        let params: Vec<TypeId> = args.iter().map(|&arg| self.b.ty(arg)).collect();
        self.b.functions.push(Function { linkage: Linkage::External, ..Function::new(name, &params, result) })
    }

    pub(super) fn unsupported(&mut self, why: &str, ty: TypeId, args: &[Value]) -> Value {
        self.b.emit(Op::unsupported(why), ty, args)
    }
}
