//! Where the releases of LLVM differ. Each has the same names here.

#[cfg(not(llvm23))]
pub(crate) use release_22::*;
#[cfg(llvm23)]
pub(crate) use release_23::*;

/// The major version of the LLVM that is built against.
pub const LLVM_RELEASE: u32 = if cfg!(llvm23) { 23 } else { 22 };

#[cfg(not(llvm23))]
mod release_22 {
    use std::ffi::c_void;

    use inkwell::llvm_sys::{LLVMOpcode, LLVMValueKind};

    use crate::llvm::types::Ty;

    pub fn is_branch(opcode: LLVMOpcode) -> bool {
        opcode == LLVMOpcode::LLVMBr
    }

    pub fn byte_type_bits(_: Ty) -> Option<u32> {
        None
    }

    pub fn is_byte_constant(_: LLVMValueKind) -> bool {
        false
    }

    /// LLVM's scalar replacement of aggregates, which leaves the control flow as it is. The caller owns the pass.
    pub fn new_sroa_pass() -> *mut c_void {
        unsafe extern "C" {
            #[link_name = "_ZN4llvm14createSROAPassEb"]
            safe fn create(preserves_cfg: bool) -> *mut c_void;
        }
        create(true)
    }
}

#[cfg(llvm23)]
mod release_23 {
    use std::ffi::c_void;

    use inkwell::llvm_sys::core::LLVMGetByteTypeWidth;
    use inkwell::llvm_sys::{LLVMOpcode, LLVMTypeKind, LLVMValueKind};

    use crate::llvm::types::Ty;

    pub fn is_branch(opcode: LLVMOpcode) -> bool {
        matches!(opcode, LLVMOpcode::LLVMUncondBr | LLVMOpcode::LLVMCondBr)
    }

    /// The width of a type such as `b32`, which holds bits that may be those of a number or of a pointer.
    pub fn byte_type_bits(ty: Ty) -> Option<u32> {
        // SAFETY: the call is made only on such a type.
        (ty.kind() == LLVMTypeKind::LLVMByteTypeKind).then(|| unsafe { LLVMGetByteTypeWidth(ty.raw()) })
    }

    pub fn is_byte_constant(kind: LLVMValueKind) -> bool {
        kind == LLVMValueKind::LLVMConstantByteValueKind
    }

    pub fn new_sroa_pass() -> *mut c_void {
        unsafe extern "C" {
            #[link_name = "_ZN4llvm14createSROAPassEbb"]
            safe fn create(preserves_cfg: bool, makes_vectors: bool) -> *mut c_void;
        }
        create(true, false)
    }
}
