//! Imports the terminators that go to other blocks.

use spv_infer_ir::{BlockId, CastOp, Op, Result, TypeId, Value};
use thin_vec::ThinVec;

use crate::body::BodyImporter;
use crate::calls::assembly_refusal;
use crate::llvm::LLVMOpcode::*;
use crate::llvm::{LlvmInst, is_branch};

impl<'c> BodyImporter<'_, 'c> {
    /// Imports a `br`, a `switch`, an `indirectbr` or a `callbr`. Only the last can have a result.
    pub(super) fn branch(&mut self, inst: LlvmInst<'c>, ty: TypeId) -> Result<Value> {
        let mut result = self.b.undef(ty);
        let target = |this: &Self, index| this.block(inst.successor(index));
        match (inst.opcode(), inst.successor_count()) {
            (opcode, 1) if is_branch(opcode) => self.b.jump(target(self, 0)),
            (opcode, _) if is_branch(opcode) => {
                let condition = self.value(inst.operand(0))?;
                self.b.branch(condition, target(self, 0), target(self, 1));
            }
            (_, 0) => _ = self.b.emit(Op::Unreachable, TypeId::VOID, &[]),
            (LLVMSwitch, count) => {
                let cases = (1..count).map(|index| inst.case_value(index));
                let args = self.values([inst.operand(0)].into_iter().chain(cases))?;
                let targets: ThinVec<BlockId> = (0..count).map(|index| target(self, index)).collect();
                self.b.emit(Op::Switch(targets), TypeId::VOID, &args);
            }
            (LLVMIndirectBr, _) => {
                let address = self.value(inst.operand(0))?;
                let label = self.b.cast(CastOp::PtrToInt, address, TypeId::I32);
                self.switch_on_label(inst, label);
            }
            _ => {
                let why = match inst.callee().as_assembly() {
                    Some(assembly) => assembly_refusal(&assembly),
                    None => "a call that branches has no meaning in SPIR-V".into(),
                };
                result = self.unsupported(&why, ty, &[]);
                // This is refused if it is reached. The switch only keeps its successors reachable until then.
                let label = self.b.u32(0);
                self.switch_on_label(inst, label);
            }
        }
        self.read_loop_hint(inst);
        Ok(result)
    }

    /// A block's address is a number, its label, so a computed goto is a switch.
    fn switch_on_label(&mut self, inst: LlvmInst<'c>, label: Value) {
        let mut targets = Vec::new();
        for index in 0..inst.successor_count() {
            let block = inst.successor(index);
            targets.push((self.importer.label(block), self.block(block)));
        }
        targets.sort_unstable();
        targets.dedup();
        // The label must be one of these, so the first can be the default.
        let (_, default) = targets.remove(0);
        let cases: Vec<(Value, BlockId)> = targets.iter().map(|&(label, block)| (self.b.u32(label), block)).collect();
        self.b.switch(label, default, &cases);
    }
}
