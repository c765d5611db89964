//! Parses, links, verifies and transforms LLVM modules.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null_mut;
use std::sync::Once;

use inkwell::llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use inkwell::llvm_sys::{LLVMCallConv, LLVMOpcode};
use inkwell::llvm_sys::{LLVMDiagnosticSeverity, bit_reader, core::*, debuginfo, ir_reader, linker, prelude::*};
use inkwell::llvm_sys::{support::LLVMParseCommandLineOptions, target::*};

use super::handles::{list, siblings};
use super::{Ty, Val, process};

pub(crate) struct Context {
    raw: LLVMContextRef,
    /// Boxed, because LLVM's diagnostic handler holds its address.
    errors: Box<RefCell<String>>,
}

/// An LLVM module. Its context frees it.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'c> {
    pub(super) raw: LLVMModuleRef,
    pub context: &'c Context,
}

fn take_message(message: *mut c_char) -> String {
    let text = unsafe { CStr::from_ptr(message) }.to_string_lossy().trim_end().to_owned();
    unsafe { LLVMDisposeMessage(message) };
    text
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

extern "C" fn collect_error(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    unsafe {
        if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            (*errors.cast::<RefCell<String>>()).replace(take_message(LLVMGetDiagInfoDescription(info)));
        }
    }
}

impl Context {
    pub fn new() -> Self {
        // Otherwise the parser runs the verifier itself, and aborts if it fails.
        static OPTIONS: Once = Once::new();
        let arguments = [c"spv-infer".as_ptr(), c"-disable-auto-upgrade-debug-info".as_ptr()];
        OPTIONS.call_once(|| unsafe { LLVMParseCommandLineOptions(2, arguments.as_ptr(), c"".as_ptr()) });
        let context = Self { raw: unsafe { LLVMContextCreate() }, errors: Box::default() };
        let errors = std::ptr::from_ref(&*context.errors).cast_mut().cast();
        unsafe { LLVMContextSetDiagnosticHandler(context.raw, Some(collect_error), errors) };
        context
    }

    /// Reads text or bitcode.
    pub fn parse(&self, name: &str, bytes: &[u8]) -> Result<Unit<'_>, String> {
        let (mut raw, mut message) = (null_mut(), null_mut());
        unsafe {
            // The copy has the NUL past its end that the text parser needs.
            let buffer =
                LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), c_string(name).as_ptr());
            let failed = ir_reader::LLVMParseIRInContext2(self.raw, buffer, &mut raw, &mut message) != 0;
            LLVMDisposeMemoryBuffer(buffer);
            if failed { Err(take_message(message)) } else { Ok(Unit { raw, context: self }) }
        }
    }

    /// Reads bitcode, but leaves each function's body until `Unit::materialize`.
    pub fn parse_lazily(&self, bitcode: &'static [u8]) -> Result<Unit<'_>, String> {
        let mut raw = null_mut();
        let failed = unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode.as_ptr().cast(), bitcode.len(), c"".as_ptr(), 0);
            bit_reader::LLVMGetBitcodeModuleInContext2(self.raw, buffer, &mut raw) != 0
        };
        if failed { Err(self.errors.take()) } else { Ok(Unit { raw, context: self }) }
    }

    pub fn metadata_kind(&self, name: &str) -> u32 {
        unsafe { LLVMGetMDKindIDInContext(self.raw, name.as_ptr().cast(), name.len() as u32) }
    }

    pub fn sync_scope(&self, name: &str) -> u32 {
        unsafe { LLVMGetSyncScopeID(self.raw, name.as_ptr().cast(), name.len()) }
    }

    pub fn attribute_kind(name: &str) -> u32 {
        unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
    }

    /// The bits of an integer or float constant, low word first.
    pub fn words(&self, constant: Val, bits: u32) -> smallvec::SmallVec<[u64; 1]> {
        unsafe {
            let ty = LLVMIntTypeInContext(self.raw, bits);
            let number = LLVMConstBitCast(constant.raw, ty);
            if bits <= 64 {
                return [LLVMConstIntGetZExtValue(number)].into();
            }
            // The C API has no accessor for wide integers, but a builder folds shifts of them.
            let builder = LLVMCreateBuilderInContext(self.raw);
            let word = |shift: u32| {
                let shifted = LLVMBuildLShr(builder, number, LLVMConstInt(ty, shift.into(), 0), c"".as_ptr());
                LLVMConstIntGetZExtValue(LLVMConstTrunc(shifted, LLVMInt64TypeInContext(self.raw)))
            };
            let words = (0..bits).step_by(64).map(word).collect();
            LLVMDisposeBuilder(builder);
            words
        }
    }

    /// The metadata attached to a function or a global variable, by kind.
    pub fn attachments<'c>(&'c self, global: Val<'c>) -> Vec<(u32, Val<'c>)> {
        unsafe {
            let mut count = 0;
            let entries = LLVMGlobalCopyAllMetadata(global.raw, &mut count);
            let node =
                |index| Val::new(LLVMMetadataAsValue(self.raw, LLVMValueMetadataEntriesGetMetadata(entries, index)));
            let all =
                (0..count as u32).map(|index| (LLVMValueMetadataEntriesGetKind(entries, index), node(index))).collect();
            LLVMDisposeValueMetadataEntries(entries);
            all
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if !process::is_owned() {
            unsafe { LLVMContextDispose(self.raw) };
        }
    }
}

impl<'c> Unit<'c> {
    pub fn triple(self) -> String {
        unsafe { CStr::from_ptr(LLVMGetTarget(self.raw)) }.to_string_lossy().into()
    }

    pub fn data_layout(self) -> String {
        unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(self.raw)) }.to_string_lossy().into()
    }

    pub fn set_data_layout(self, layout: &str) {
        unsafe { LLVMSetDataLayout(self.raw, c_string(layout).as_ptr()) }
    }

    pub fn verify(self) -> Result<(), String> {
        let mut message = null_mut();
        let failed =
            unsafe { LLVMVerifyModule(self.raw, LLVMVerifierFailureAction::LLVMReturnStatusAction, &mut message) };
        let message = take_message(message);
        if failed != 0 { Err(message) } else { Ok(()) }
    }

    /// Gives each call of a kernel the convention of a function, and gives whether there was any.
    pub fn allow_kernel_calls(self) -> bool {
        let (kernel, function) =
            (LLVMCallConv::LLVMSPIRKERNELCallConv as u32, LLVMCallConv::LLVMSPIRFUNCCallConv as u32);
        let code = self.functions().flat_map(Val::blocks).flat_map(|block| block.instructions());
        let calls = code.filter(|inst| inst.opcode() == LLVMOpcode::LLVMCall);
        let of_kernels = calls.filter(|call| unsafe { LLVMGetInstructionCallConv(call.raw) } == kernel);
        of_kernels.map(|call| unsafe { LLVMSetInstructionCallConv(call.raw, function) }).count() > 0
    }

    /// Gives whether there was any.
    pub fn strip_debug_info(self) -> bool {
        unsafe { debuginfo::LLVMStripModuleDebugInfo(self.raw) != 0 }
    }

    /// `other` is destroyed, and must not be used again.
    pub fn link(self, other: Self) -> Result<(), String> {
        if unsafe { linker::LLVMLinkModules2(self.raw, other.raw) } != 0 {
            Err(self.context.errors.take())
        } else {
            Ok(())
        }
    }

    /// Runs LLVM's SROA on these functions.
    pub fn promote_variables(self, functions: &[Val<'c>]) {
        // `LLVMRunPasses` would link every pass, and their initialisers would triple the program's start-up time.
        unsafe extern "C" {
            #[link_name = "_ZN4llvm14createSROAPassEb"]
            fn create_sroa(preserve_cfg: bool) -> *mut c_void;
            #[link_name = "_ZN4llvm6legacy19FunctionPassManager3addEPNS_4PassE"]
            fn add_pass(manager: LLVMPassManagerRef, pass: *mut c_void);
        }
        unsafe {
            let manager = LLVMCreateFunctionPassManagerForModule(self.raw);
            add_pass(manager, create_sroa(true));
            LLVMInitializeFunctionPassManager(manager);
            functions.iter().for_each(|function| _ = LLVMRunFunctionPassManager(manager, function.raw));
            LLVMFinalizeFunctionPassManager(manager);
            LLVMDisposePassManager(manager);
        }
    }

    /// Reads the body of a function that `parse_lazily` left. The C API does that only on the way to running passes.
    pub fn materialize(self, function: Val<'c>) {
        unsafe {
            let no_passes = LLVMCreateFunctionPassManagerForModule(self.raw);
            LLVMRunFunctionPassManager(no_passes, function.raw);
            LLVMDisposePassManager(no_passes);
        }
    }

    pub fn functions(self) -> impl Iterator<Item = Val<'c>> {
        siblings(unsafe { LLVMGetFirstFunction(self.raw) }, LLVMGetNextFunction).map(Val::new)
    }

    pub fn globals(self) -> impl Iterator<Item = Val<'c>> {
        siblings(unsafe { LLVMGetFirstGlobal(self.raw) }, LLVMGetNextGlobal).map(Val::new)
    }

    pub fn aliases(self) -> impl Iterator<Item = Val<'c>> {
        siblings(unsafe { LLVMGetFirstGlobalAlias(self.raw) }, LLVMGetNextGlobalAlias).map(Val::new)
    }

    /// The function with this name, or the one that an alias with this name stands for.
    pub fn function(self, name: &str) -> Option<Val<'c>> {
        let (text, length) = (name.as_ptr().cast(), name.len());
        let function = Val::optional(unsafe { LLVMGetNamedFunctionWithLength(self.raw, text, length) });
        let named = function.or_else(|| Val::optional(unsafe { LLVMGetNamedGlobalAlias(self.raw, text, length) }));
        named?.as_function()
    }

    pub fn named_metadata(self, name: &str) -> Vec<Val<'c>> {
        let name = c_string(name);
        let count = unsafe { LLVMGetNamedMetadataNumOperands(self.raw, name.as_ptr()) };
        list(count, |out| unsafe { LLVMGetNamedMetadataOperands(self.raw, name.as_ptr(), out) }).map(Val::new).collect()
    }

    pub fn size_and_align(self, ty: Ty) -> (u64, u64) {
        unsafe {
            let layout = LLVMGetModuleDataLayout(self.raw);
            (LLVMABISizeOfType(layout, ty.raw), LLVMABIAlignmentOfType(layout, ty.raw).into())
        }
    }

    pub fn member_offset(self, ty: Ty, index: u32) -> u64 {
        unsafe { LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.raw), ty.raw, index) }
    }
}
