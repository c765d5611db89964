//! Reads what `#pragma unroll` and its kin ask of a loop, from the `!llvm.loop` of its back edge.

use spv_infer_ir::{BlockId, Module, Unrolling};

use crate::body::BodyImporter;
use crate::llvm::{LlvmInst, Val};

impl<'c> BodyImporter<'_, 'c> {
    /// `branch` has just been imported.
    pub(super) fn read_loop_hint(&mut self, branch: LlvmInst<'c>) {
        let body = &mut self.b.body;
        // Blocks are imported in reverse postorder, so only a back edge leads to one that has code.
        let is_header = |&&target: &&BlockId| !body.blocks[target].insts.is_empty();
        let Some(&header) = body.successors(self.b.block).iter().find(is_header) else { return };
        let Some(properties) = branch.metadata(self.importer.kinds.loop_properties) else { return };
        if !self.importer.is_library && properties.is_node() {
            let unrolling = properties.node_operands().flatten().find_map(unrolling_of);
            self.importer.may_unroll_some_loop |= unrolling != Some(Unrolling::NEVER);
            body.blocks[header].unrolling = unrolling;
        }
    }
}

fn unrolling_of(property: Val) -> Option<Unrolling> {
    let mut operands = property.is_node().then(|| property.node_operands())?;
    match operands.next()??.metadata_text()?.strip_prefix(b"llvm.loop.unroll.")? {
        b"disable" => Some(Unrolling::NEVER),
        b"enable" | b"full" => Some(Unrolling::Full),
        b"count" => operands.next()??.as_u64()?.try_into().ok().filter(|&count| count > 0).map(Unrolling::Times),
        _ => None,
    }
}

/// `-fno-unroll-loops` and `-O1` mark every loop. For a CPU that is said to its own optimiser, and not to a driver.
pub(super) fn forget_blanket_hints(module: &mut Module) {
    let is_for_gpu = ["nvptx", "amdgcn", "spir"].iter().any(|name| module.triple.starts_with(name));
    let bodies = module.functions.values_mut().filter_map(|function| function.body.as_mut().filter(|_| !is_for_gpu));
    for block in bodies.flat_map(|body| body.blocks.values_mut()) {
        block.unrolling = None;
    }
}
