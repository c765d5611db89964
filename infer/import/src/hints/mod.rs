//! Reads the names of source structs out of metadata, as the `StructHint`s of each body.
//!
//! Each metadata node is read once, however many instructions share it. Metadata that does not have the expected
//! shape gives no hint.

mod debug_info;
mod names;
mod tbaa;
#[cfg(test)]
mod tests;

use names::{IndirectStruct, NameTable, hinted_pointer};
use spv_infer_ir::{Builder, HintSource, InstId, Module, Op, StructHint, Value};

use crate::llvm::{HandleMap, Val, VariableRecord};

/// What has been read so far, for the whole module.
pub(super) struct HintReader<'c> {
    names: NameTable,
    tbaa: tbaa::TbaaCache<'c>,
    debug_info: debug_info::DebugInfoCache<'c>,
}

impl<'c> HintReader<'c> {
    pub(super) fn new(module: &Module) -> Self {
        let by_text = module.struct_names.iter().map(|(name, text)| (text.clone(), name)).collect();
        Self { names: NameTable { by_text }, tbaa: Default::default(), debug_info: Default::default() }
    }

    /// Adds the hints of the tag `node`, which is attached to `access`.
    pub(crate) fn read_tbaa(&mut self, b: &mut Builder, access: InstId, node: Val<'c>) {
        let inst = &b.body[access];
        let (address, moved) = match (&inst.op, &inst.args[..]) {
            (Op::Load { .. }, &[address]) => (address, access.into()),
            (Op::Store { .. }, &[address, stored]) => (address, stored),
            _ => return,
        };
        let tag = self.tbaa.tag(&mut self.names, b, node);
        let source = HintSource::Tbaa;
        let cause = access;
        if let Some(pointer) = hinted_pointer(b, address) {
            for &(name, offset) in &tag.enclosing {
                b.body.struct_hints.push(StructHint { pointer, indirections: 0, offset, name, source, cause });
            }
        }
        if let Some(IndirectStruct { indirections, name }) = tag.pointee
            && let Some(pointer) = hinted_pointer(b, moved)
        {
            b.body.struct_hints.push(StructHint { pointer, indirections, offset: 0, name, source, cause });
        }
    }

    /// Adds the hints of a function's records. `values` has what each of its LLVM values became.
    pub(crate) fn read_debug_info(
        &mut self,
        b: &mut Builder,
        records: &[VariableRecord<'c>],
        values: &HandleMap<Val<'c>, Value>,
    ) {
        let mut hints = Vec::new();
        for record in records {
            let Some(pointer) = values.get(&record.value).and_then(|&value| hinted_pointer(b, value)) else { continue };
            let Some(reached) = self.debug_info.variable(&mut self.names, b, record.variable) else { continue };
            // The variable's value is one load past its address.
            let loads_done = if record.is_address { 0 } else { 1 };
            if let Some(indirections) = reached.indirections.checked_sub(loads_done) {
                let name = reached.name;
                let source = HintSource::DebugInfo;
                hints.push(StructHint { pointer, indirections, offset: 0, name, source, cause: pointer });
            }
        }
        // Inlining gives one value to many variables of the same type.
        hints.sort_unstable();
        hints.dedup();
        b.body.struct_hints.append(&mut hints);
    }
}
