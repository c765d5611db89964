//! Sees through a pointer that becomes an integer only to become a pointer again.
//!
//! ```text
//! %bits = ptrtoint ptr addrspace(1) %in to i64
//! %p = inttoptr i64 %bits to ptr addrspace(4)     ; imported as `addrspacecast %in`
//! ```
//!
//! This is how SROA changes a pointer's space, so every argument of a HIP kernel arrives this way. Taken literally,
//! `%p` could point into any object whose address is ever an integer, and each access would have to choose among them.

use spv_infer_ir::Space;

use crate::Importer;
use crate::llvm::{LLVMOpcode, LLVMTypeKind, Val};

impl<'c> Importer<'c> {
    /// The pointer whose address `cast` gives back, if `cast` is the `inttoptr` of such a pair. Either half may be an
    /// instruction or a constant expression. The result may be in another space than `cast`.
    pub(super) fn round_trip_source(&self, cast: Val<'c>) -> Option<Val<'c>> {
        if cast.operator() != Some(LLVMOpcode::LLVMIntToPtr) || cast.ty().kind() != LLVMTypeKind::LLVMPointerTypeKind {
            return None;
        }
        // After any arithmetic, the integer could be the address of another object.
        let integer = cast.operand(0);
        if integer.operator() != Some(LLVMOpcode::LLVMPtrToInt) {
            return None;
        }
        let source = integer.operand(0);
        let bits = |pointer: Val<'c>| self.unit.layout(pointer.ty()).size * 8;
        let keeps_every_bit = bits(source) == bits(cast) && bits(source) <= integer.ty().int_bits().into();
        // A global address is the same number in the generic space. That does not hold of other spaces: on a GPU, a
        // workgroup or private address is an offset, to which `addrspacecast` adds a base and `inttoptr` does not.
        let from = source.ty().space();
        let to = cast.ty().space();
        let keeps_meaning =
            from == to || self.numbering.space(from) == Space::GLOBAL && self.numbering.space(to) == Space::GENERIC;
        if keeps_every_bit && keeps_meaning { Some(source) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use spv_infer_ir::{CastOp, Op};

    use crate::import_text;

    /// Whether `inttoptr` is gone from a function that passes its parameter through `integer`.
    fn is_folded(from: u32, integer: &str, to: u32) -> bool {
        let module = import_text(&format!(
            r#"target datalayout = "e-p3:32:32"
            target triple = "nvptx64-nvidia-cuda"
            define ptr addrspace({to}) @f(ptr addrspace({from}) %p) {{
              %bits = ptrtoint ptr addrspace({from}) %p to {integer}
              %q = inttoptr {integer} %bits to ptr addrspace({to})
              ret ptr addrspace({to}) %q
            }}"#
        ));
        module.bodies().all(|(_, body)| body.code().all(|(_, inst)| inst.op != Op::Cast(CastOp::IntToPtr)))
    }

    #[test]
    fn a_pair_that_keeps_the_address_is_folded() {
        assert!(is_folded(0, "i64", 0));
        assert!(is_folded(1, "i128", 1));
        assert!(is_folded(1, "i64", 0));
        assert!(is_folded(3, "i32", 3));
    }

    #[test]
    fn a_pair_that_may_change_the_address_stays() {
        assert!(!is_folded(0, "i32", 0));
        assert!(!is_folded(3, "i64", 0));
        assert!(!is_folded(5, "i64", 0));
        assert!(!is_folded(0, "i64", 1));
    }
}
