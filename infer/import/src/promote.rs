//! Turns variables into values before import, with LLVM's scalar replacement of aggregates (SROA).
//!
//! Unoptimised code keeps every pointer in a variable, where it would need a tag or the generic space:
//!
//! ```text
//! store ptr %p, ptr %p.addr
//! %0 = load ptr, ptr %p.addr        ; after SROA, each use of `%0` is a use of `%p`
//! ```

use spv_infer_ir::Numbering;

use crate::llvm::LLVMOpcode::*;
use crate::llvm::LLVMTypeKind::*;
use crate::llvm::{AttributeSlot, LlvmInst, LlvmModule, OwnedModule, Ty, Val};

/// SROA spells out each member of an aggregate that is loaded or stored. A function that moves one with more than
/// this many keeps its variables.
const MOST_SPELLED_MEMBERS: u32 = 1024;

pub(super) fn promote_variables(source: &mut OwnedModule, numbering: Numbering) {
    let optnone = LlvmModule::attribute_kind("optnone");
    // With SPIR-V's own spaces, a variable is in the way only if it holds a pointer.
    let is_in_the_way = |inst: LlvmInst| {
        inst.opcode() == LLVMAlloca
            && (numbering != Numbering::SpirV || inst.allocated_type().kind() == LLVMPointerTypeKind)
    };
    source.promote_variables(|function| {
        let is_worthwhile = function.has_attribute(AttributeSlot::Function, optnone)
            || function.blocks().next().is_some_and(|entry| entry.instructions().any(is_in_the_way));
        is_worthwhile && moves_only_small_values(function)
    });
}

fn moves_only_small_values(function: Val) -> bool {
    function.code().filter_map(LlvmInst::accessed_type).all(|ty| {
        let mut budget = MOST_SPELLED_MEMBERS;
        fits(ty, &mut budget)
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
