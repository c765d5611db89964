//! A borrowed view of one LLVM module, from which all other handles come.

use std::marker::PhantomData;
use std::ptr::null_mut;

use inkwell::builder::Builder;
use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::LLVMValueKind::{LLVMConstantFPValueKind, LLVMConstantIntValueKind, LLVMFunctionValueKind};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};
use inkwell::llvm_sys::target::*;
use inkwell::module::Module;
use smallvec::SmallVec;
use spv_infer_ir::Layout;

use super::raw::{c_string, optional_text, siblings};
use super::releases::{byte_type_bits, is_byte_constant};
use super::{HandleMap, Ty, Val};

/// One translation unit.
#[derive(Clone, Copy)]
pub(crate) struct LlvmModule<'c> {
    raw: LLVMModuleRef,
    borrow: PhantomData<&'c ()>,
}

impl<'c> LlvmModule<'c> {
    pub(super) fn of(module: &'c Module) -> Self {
        Self { raw: module.as_mut_ptr(), borrow: PhantomData }
    }

    pub(super) fn raw(self) -> LLVMModuleRef {
        self.raw
    }

    pub(super) fn raw_context(self) -> LLVMContextRef {
        // SAFETY: the module is alive.
        unsafe { LLVMGetModuleContext(self.raw) }
    }

    pub fn triple(self) -> String {
        // SAFETY: the module is alive, and owns the C string.
        unsafe { optional_text(LLVMGetTarget(self.raw)) }.unwrap_or_default().into()
    }

    pub fn data_layout(self) -> String {
        // SAFETY: the module is alive, and owns the C string.
        unsafe { optional_text(LLVMGetDataLayoutStr(self.raw)) }.unwrap_or_default().into()
    }

    /// LLVM's number for a kind of attached metadata, such as `tbaa`.
    pub fn metadata_kind(self, name: &str) -> u32 {
        // SAFETY: the context is alive, and the name is passed with its length.
        unsafe { LLVMGetMDKindIDInContext(self.raw_context(), name.as_ptr().cast(), name.len() as u32) }
    }

    /// LLVM's number for a scope of atomics, such as `workgroup`.
    pub fn sync_scope(self, name: &str) -> u32 {
        // SAFETY: the context is alive, and the name is passed with its length.
        unsafe { LLVMGetSyncScopeID(self.raw_context(), name.as_ptr().cast(), name.len()) }
    }

    /// LLVM's number for an attribute, such as `byval`.
    pub fn attribute_kind(name: &str) -> u32 {
        // SAFETY: the name is passed with its length.
        unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
    }

    pub fn functions(self) -> impl Iterator<Item = Val<'c>> {
        // SAFETY: no function is deleted while the module is borrowed.
        unsafe { siblings(LLVMGetFirstFunction(self.raw), LLVMGetNextFunction, Val::new) }
    }

    /// The number that LLVM's text has for each symbol with no name.
    pub fn unnamed_symbols(self) -> HandleMap<Val<'c>, usize> {
        let symbols = self.globals().chain(self.aliases()).chain(self.functions());
        symbols.filter(|symbol| symbol.name().is_empty()).zip(0..).collect()
    }

    pub fn globals(self) -> impl Iterator<Item = Val<'c>> {
        // SAFETY: no global is deleted while the module is borrowed.
        unsafe { siblings(LLVMGetFirstGlobal(self.raw), LLVMGetNextGlobal, Val::new) }
    }

    pub fn aliases(self) -> impl Iterator<Item = Val<'c>> {
        // SAFETY: no alias is deleted while the module is borrowed.
        unsafe { siblings(LLVMGetFirstGlobalAlias(self.raw), LLVMGetNextGlobalAlias, Val::new) }
    }

    /// The function with this name, or the one that an alias with this name stands for.
    pub fn function(self, name: &str) -> Option<Val<'c>> {
        let text = name.as_ptr().cast();
        let length = name.len();
        // SAFETY: the name is passed with its length, and what is found belongs to the module.
        let named = unsafe {
            Val::optional(LLVMGetNamedFunctionWithLength(self.raw, text, length))
                .or_else(|| Val::optional(LLVMGetNamedGlobalAlias(self.raw, text, length)))
        };
        named?.as_function()
    }

    pub fn global(self, name: &str) -> Option<Val<'c>> {
        // SAFETY: the name is passed with its length, and what is found belongs to the module.
        unsafe { Val::optional(LLVMGetNamedGlobalWithLength(self.raw, name.as_ptr().cast(), name.len())) }
    }

    pub fn named_metadata(self, name: &str) -> Vec<Val<'c>> {
        let name = c_string(name);
        // SAFETY: the list has room for all of the nodes, and they belong to the context.
        unsafe {
            let mut nodes = vec![null_mut(); LLVMGetNamedMetadataNumOperands(self.raw, name.as_ptr()) as usize];
            LLVMGetNamedMetadataOperands(self.raw, name.as_ptr(), nodes.as_mut_ptr());
            nodes.into_iter().map(|raw| Val::new(raw)).collect()
        }
    }

    /// Whether a type is of this module's context. The data layout caches structs by address, so it may get no other.
    fn owns(self, ty: Ty) -> bool {
        // SAFETY: any type may be asked for its context.
        unsafe { LLVMGetTypeContext(ty.raw()) == self.raw_context() }
    }

    /// A type with no size, such as an opaque struct, takes no room.
    pub fn layout(self, ty: Ty<'c>) -> Layout {
        assert!(self.owns(ty));
        if !ty.is_sized() {
            return Layout { size: 0, align: 1 };
        }
        // SAFETY: the type has a size, and the module owns its data layout.
        unsafe {
            let rules = LLVMGetModuleDataLayout(self.raw);
            Layout { size: LLVMABISizeOfType(rules, ty.raw()), align: LLVMABIAlignmentOfType(rules, ty.raw()).into() }
        }
    }

    /// The members of a struct with no size are all at 0.
    pub fn member_offset(self, ty: Ty<'c>, index: u32) -> u64 {
        assert!(self.owns(ty) && index < ty.member_count());
        if !ty.is_sized() {
            return 0;
        }
        // SAFETY: the type is a struct with a size, and with such a member.
        unsafe { LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.raw), ty.raw(), index) }
    }

    /// The bits of a scalar integer or float constant, low word first. `None` if LLVM does not give them.
    pub fn words(self, constant: Val<'c>) -> Option<SmallVec<[u64; 1]>> {
        use LLVMTypeKind::*;
        if let Some(small) = constant.as_u64() {
            return Some([small].into());
        }
        assert!(
            matches!(constant.kind(), LLVMConstantIntValueKind | LLVMConstantFPValueKind)
                || is_byte_constant(constant.kind())
        );
        assert!(self.owns(constant.ty()));
        let bits = match constant.ty().kind() {
            LLVMIntegerTypeKind => constant.ty().int_bits(),
            LLVMHalfTypeKind | LLVMBFloatTypeKind => 16,
            LLVMFloatTypeKind => 32,
            LLVMDoubleTypeKind => 64,
            LLVMX86_FP80TypeKind => 80,
            LLVMFP128TypeKind => 128,
            // LLVM does not fold a bitcast of `ppc_fp128`.
            _ => byte_type_bits(constant.ty())?,
        };
        let context = self.raw_context();
        // SAFETY: the integer has the constant's width, so LLVM folds the bitcast to an integer constant. The builder
        // then folds each shift of that, which is by less than the width, and so needs no block to insert into.
        unsafe {
            let ty = LLVMIntTypeInContext(context, bits);
            let number = LLVMConstBitCast(constant.raw(), ty);
            if bits <= 64 {
                return Some([Val::new(number).as_u64()?].into());
            }
            // The C API has no accessor for wide integers.
            let builder = Builder::new(LLVMCreateBuilderInContext(context));
            let mut words = SmallVec::new();
            for shift in (0..u64::from(bits)).step_by(64) {
                let shifted = LLVMBuildLShr(builder.as_mut_ptr(), number, LLVMConstInt(ty, shift, 0), c"".as_ptr());
                words.push(Val::new(LLVMConstTrunc(shifted, LLVMInt64TypeInContext(context))).as_u64()?);
            }
            Some(words)
        }
    }

    /// Reads the body of a function that `LlvmContext::parse_lazily` left. That adds values, and deletes none that a
    /// handle could name.
    pub fn materialize(self, function: Val<'c>) {
        assert!(function.kind() == LLVMFunctionValueKind);
        // SAFETY: this is a function, and the pass manager is freed here. The C API reads a body only on the way to
        // running passes, so it is given none to run.
        unsafe {
            assert!(LLVMGetGlobalParent(function.raw()) == self.raw);
            let no_passes = LLVMCreateFunctionPassManagerForModule(self.raw);
            LLVMRunFunctionPassManager(no_passes, function.raw());
            LLVMDisposePassManager(no_passes);
        }
    }
}
