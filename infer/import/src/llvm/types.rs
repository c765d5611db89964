//! Read-only handles to LLVM's types.

use inkwell::llvm_sys::LLVMTypeKind::{self, *};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMTypeRef;

use super::raw::{accessors, handle, optional_text, truth};

handle!(
    /// A type. LLVM interns them, so equal types have equal handles.
    Ty,
    LLVMTypeRef
);

impl Ty<'_> {
    accessors! {
        where |_ty| true => {
            kind -> LLVMTypeKind = LLVMGetTypeKind;
            is_sized -> bool = LLVMTypeIsSized |> truth;
        }
        where |ty| ty.kind() == LLVMIntegerTypeKind => {
            int_bits -> u32 = LLVMGetIntTypeWidth;
        }
        where |ty| ty.kind() == LLVMPointerTypeKind => {
            space -> u32 = LLVMGetPointerAddressSpace;
        }
        where |ty| matches!(ty.kind(), LLVMArrayTypeKind | LLVMVectorTypeKind) => {
            element -> Self = LLVMGetElementType |> Self::new;
        }
        where |ty| ty.kind() == LLVMArrayTypeKind => {
            array_length -> u64 = LLVMGetArrayLength2;
        }
        where |ty| ty.kind() == LLVMVectorTypeKind => {
            lanes -> u32 = LLVMGetVectorSize;
        }
        where |ty| ty.kind() == LLVMStructTypeKind => {
            struct_name -> Option<Box<str>> = LLVMGetStructName |> optional_text;
            member_count -> u32 = LLVMCountStructElementTypes;
            member[index < member_count] -> Self = LLVMStructGetTypeAtIndex |> Self::new;
        }
        where |ty| ty.kind() == LLVMFunctionTypeKind => {
            result -> Self = LLVMGetReturnType |> Self::new;
            param_count -> u32 = LLVMCountParamTypes;
            is_variadic -> bool = LLVMIsFunctionVarArg |> truth;
        }
        where |ty| ty.kind() == LLVMTargetExtTypeKind => {
            target_name -> Option<Box<str>> = LLVMGetTargetExtTypeName |> optional_text;
            target_type_count -> u32 = LLVMGetTargetExtTypeNumTypeParams;
            target_type[index < target_type_count] -> Self = LLVMGetTargetExtTypeTypeParam |> Self::new;
            target_number_count -> u32 = LLVMGetTargetExtTypeNumIntParams;
            target_number[index < target_number_count] -> u32 = LLVMGetTargetExtTypeIntParam;
        }
    }

    /// Whether its size is a multiple of a number that only the processor knows. LLVM ends the process if it is asked
    /// for the size of such a type.
    pub fn is_scalable(self) -> bool {
        unsafe extern "C" {
            #[link_name = "_ZNK4llvm4Type12isScalableTyEv"]
            fn is_scalable(ty: LLVMTypeRef) -> bool;
        }
        // SAFETY: the C API's handle is the address of the `llvm::Type`, and any type may be asked.
        unsafe { is_scalable(self.raw) }
    }
}
