//! Turns a relative lookup table back into a table of pointers.
//!
//! For position-independent code, LLVM's optimiser stores each entry of a constant table as a 32-bit distance:
//!
//! ```text
//! @names.rel = constant [2 x i32] [trunc (sub (ptrtoint @red, ptrtoint @names.rel)), ...]
//! %name = call ptr @llvm.load.relative.i32(ptr @names.rel, i32 %offset)
//! ```
//!
//! On a device, two variables have no distance between them. The call becomes a load from `[ptr @red, ...]`.

use smallvec::smallvec;
use spv_infer_ir::*;

use crate::body::BodyImporter;
use crate::llvm::LLVMOpcode::*;
use crate::llvm::LLVMTypeKind::LLVMIntegerTypeKind;
use crate::llvm::LLVMValueKind::*;
use crate::llvm::{LlvmInst, Val};

/// The entries of a table are `i32`s.
const ENTRY_BYTES_LOG2: i64 = 2;

impl<'c> BodyImporter<'_, 'c> {
    /// Imports a call of `llvm.load.relative`, unless its first argument is no such table. `ty` is its result's type.
    pub(super) fn load_relative(&mut self, call: LlvmInst<'c>, ty: TypeId) -> Result<Option<Value>> {
        let Some(table) = self.absolute_table(call.operand(0), ty)? else { return Ok(None) };
        let offset = self.value(call.operand(1))?;
        let name = std::mem::take(&mut self.b.origin.name);
        let index = self.b.binary_imm(BinOp::AShr, offset, ENTRY_BYTES_LOG2);
        let Layout { size, align } = self.b.types.layout(ty);
        let step = Offset { constant: 0, strides: smallvec![size as i64], spelled: Some((ty, ty)) };
        let entry = self.b.emit(Op::Offset(Box::new(step)), self.b.ty(table), &[table, index]);
        self.b.origin.name = name;
        Ok(Some(self.b.load(ty, entry, align as u32)))
    }

    /// The address of a new variable that holds the pointers that `source` stands for.
    fn absolute_table(&mut self, source: Val<'c>, pointer: TypeId) -> Result<Option<Value>> {
        if let Some(&known) = self.importer.absolute_tables.get(&source) {
            return Ok(known);
        }
        let mut table = None;
        if let Some(targets) = targets(source) {
            let mut entries = Vec::new();
            for target in targets {
                let address = self.importer.constant(&mut self.b, target)?;
                entries.push(self.b.cast_constant(CastOp::Space, address, pointer));
            }
            let ty = self.b.types.array(pointer, entries.len() as u64);
            let initializer = Some(self.b.constant(ty, Const::Composite(entries.into())));
            let plain = Global::new(&self.importer.symbol_name(source), self.importer.space_of_global(source), ty);
            let global = self.b.globals.push(Global { is_constant: true, initializer, ..plain });
            table = Some(self.b.address_of(global));
        }
        self.importer.absolute_tables.insert(source, table);
        Ok(table)
    }
}

/// The address that each entry of `table` leads to, if it is a constant of that form.
fn targets(table: Val<'_>) -> Option<Vec<Val<'_>>> {
    if table.kind() != LLVMGlobalVariableValueKind || !table.is_constant_global() {
        return None;
    }
    let entries = table.initializer().filter(|entries| entries.kind() == LLVMConstantArrayValueKind)?;
    (0..entries.operand_count()).map(|index| target(entries.operand(index), table)).collect()
}

fn target<'c>(entry: Val<'c>, table: Val<'c>) -> Option<Val<'c>> {
    let uncast = |value: Val<'c>, opcode| (value.operator() == Some(opcode)).then(|| value.operand(0));
    // With 32-bit pointers there is nothing to truncate.
    let distance = uncast(entry, LLVMTrunc).unwrap_or(entry);
    if distance.operator() != Some(LLVMSub) || entry.ty().kind() != LLVMIntegerTypeKind || entry.ty().int_bits() != 32 {
        return None;
    }
    if uncast(distance.operand(1), LLVMPtrToInt)? != table {
        return None;
    }
    uncast(distance.operand(0), LLVMPtrToInt)
}
