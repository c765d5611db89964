//! Turns variables into values before import, with LLVM's SROA. Unoptimised code keeps every pointer in memory, where
//! it would need a tag or the generic space.

use super::Importer;
use crate::ir::Numbering;
use crate::llvm::{LLVMOpcode::*, LLVMTypeKind::*, Site, Ty, Val};

/// SROA spells out each member of an aggregate that is loaded or stored. A function that moves one with more than
/// this many keeps its variables.
const MOST_SPELLED_MEMBERS: u32 = 1024;

pub(super) fn promote_variables(importer: &Importer) {
    let optnone = importer.attributes.optnone;
    let is_promotable =
        |alloca: Val| importer.numbering != Numbering::SpirV || alloca.allocated_type().kind() == LLVMPointerTypeKind;
    let needs_it = |function: &Val| {
        let code = function.blocks().take(1).flat_map(|block| block.instructions());
        function.has_attribute(Site::Function, optnone)
            || code.filter(|inst| inst.opcode() == LLVMAlloca).any(is_promotable)
    };
    let functions: Vec<Val> = importer.unit.functions().filter(needs_it).filter(moves_only_small_values).collect();
    if !functions.is_empty() {
        functions.iter().for_each(|function| function.remove_attribute(Site::Function, optnone));
        importer.unit.promote_variables(&functions);
    }
}

fn moves_only_small_values(function: &Val) -> bool {
    function.blocks().flat_map(|block| block.instructions()).all(|inst| match inst.opcode() {
        LLVMLoad => fits(inst.ty(), &mut { MOST_SPELLED_MEMBERS }),
        LLVMStore => fits(inst.operand(0).ty(), &mut { MOST_SPELLED_MEMBERS }),
        _ => true,
    })
}

/// Spends one of `budget` on the type, and one on each member at every depth.
fn fits(ty: Ty, budget: &mut u32) -> bool {
    let Some(rest) = budget.checked_sub(1) else { return false };
    *budget = rest;
    match ty.kind() {
        LLVMArrayTypeKind => (0..ty.array_length()).all(|_| fits(ty.element(), budget)),
        LLVMStructTypeKind => (0..ty.member_count()).all(|index| fits(ty.member(index), budget)),
        _ => true,
    }
}
