//! Reads the source's types out of metadata and mangled names, and ties them to pointers as hints.
//!
//! Each metadata node is read once, however many instructions share it. Metadata that does not have the expected
//! shape gives no hint.

mod debug_info;
mod mangled;
mod tbaa;
#[cfg(test)]
mod tests;
mod types;

use spv_infer_ir::*;
use types::TypeTable;

use crate::llvm::{HandleMap, Val, VariableRecord};

/// What has been read so far, for the whole module.
pub(super) struct HintReader<'c> {
    types: TypeTable,
    tbaa: tbaa::TbaaReader<'c>,
    debug_info: debug_info::DebugInfoReader<'c>,
}

impl<'c> HintReader<'c> {
    pub fn new(module: &Module) -> Self {
        Self { types: TypeTable::new(module), tbaa: Default::default(), debug_info: Default::default() }
    }

    /// Adds the hints of the tag `node`, which is attached to `access`.
    pub fn read_tbaa(&mut self, b: &mut Builder, access: InstId, node: Val<'c>) {
        let inst = &b.body[access];
        let (address, moved) = match (&inst.op, &inst.args[..]) {
            (Op::Load { .. }, &[address]) => (address, access.into()),
            (Op::Store { .. }, &[address, stored]) => (address, stored),
            _ => return,
        };
        b.has_tbaa = true;
        let moved_type = b.ty(moved);
        let tag = self.tbaa.tag(&mut self.types, b, node, moved_type);
        let hint =
            |pointer, pointee, offset| Hint { pointer, offset, pointee, source: HintSource::Tbaa, cause: access };
        if let Some(pointer) = hinted_pointer(b, address) {
            b.body.hints.extend(tag.enclosing.iter().map(|&(holder, offset)| hint(pointer, holder, offset)));
        }
        if let Some((pointer, pointee)) = hinted_pointer(b, moved).zip(tag.pointee) {
            b.body.hints.push(hint(pointer, pointee, 0));
        }
    }

    /// Adds the hints of a function's records. `values` has what each of its LLVM values became.
    pub fn read_debug_info(
        &mut self,
        b: &mut Builder,
        records: &[VariableRecord<'c>],
        values: &HandleMap<Val<'c>, Value>,
    ) {
        let mut hints = Vec::new();
        for record in records {
            if let Some(pointer) = values.get(&record.value).and_then(|&value| hinted_pointer(b, value))
                && let Some(pointee) = self.debug_info.pointee(&mut self.types, b, record)
            {
                hints.push(Hint { pointer, offset: 0, pointee, source: HintSource::DebugInfo, cause: pointer });
            }
        }
        // Inlining gives one value to many variables of the same type.
        hints.sort_unstable();
        hints.dedup();
        b.body.hints.append(&mut hints);
    }

    pub fn read_global(&mut self, module: &mut Module, node: Val<'c>) -> Option<SourceTypeId> {
        self.debug_info.global(&mut self.types, module, node)
    }

    pub fn read_type(&mut self, module: &mut Module, node: Val<'c>) -> Option<SourceTypeId> {
        self.debug_info.whole_type(&mut self.types, module, node)
    }

    pub fn read_result(&mut self, module: &mut Module, subprogram: Val<'c>) -> Option<SourceTypeId> {
        self.debug_info.result_pointee(&mut self.types, module, subprogram)
    }

    pub fn read_mangled_name(&mut self, module: &mut Module, function: FuncId) {
        mangled::read(&mut self.types, module, function);
    }
}

/// The instruction that `value` is, if a hint can be about it. A constant's type is known from its global.
fn hinted_pointer(b: &Builder, value: Value) -> Option<InstId> {
    value.as_inst().filter(|&id| b.types.is_pointer(b.body[id].ty))
}
