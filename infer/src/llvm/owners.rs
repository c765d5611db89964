//! The owners of LLVM's memory, and all that changes a module: parsing, linking, repairs and SROA.
//!
//! inkwell has such owners too, but using any of them links LLVM's execution engine and code generator. That doubles
//! the size of the programs, and the added initialisers nearly triple the instructions of a small compile.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::Once;

use inkwell::llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use inkwell::llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2;
use inkwell::llvm_sys::debuginfo::LLVMStripModuleDebugInfo;
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::llvm_sys::{LLVMCallConv, LLVMDiagnosticSeverity, LLVMOpcode, core::*, prelude::*};

use super::process::is_owned;
use super::raw::{c_string, take_message, truth};
use super::{AttributeSlot, Unit, Val};

pub(crate) struct Context {
    raw: LLVMContextRef,
    /// The last error that LLVM reported. Its handler holds this address.
    last_error: Rc<Cell<String>>,
}

/// A module. It borrows its context, and so is freed first.
pub(crate) struct OwnedModule<'c> {
    raw: LLVMModuleRef,
    context: &'c Context,
}

impl Drop for Context {
    fn drop(&mut self) {
        if !is_owned() {
            // SAFETY: this is the only owner, and every module and handle of the context has ended its borrow.
            unsafe { LLVMContextDispose(self.raw) }
        }
    }
}

impl Drop for OwnedModule<'_> {
    fn drop(&mut self) {
        if !is_owned() {
            // SAFETY: this is the only owner, the context is still alive, and every handle has ended its borrow.
            unsafe { LLVMDisposeModule(self.raw) }
        }
    }
}

/// Only LLVM may call this, with the address that `Context::new` gave it.
extern "C" fn record_error(info: LLVMDiagnosticInfoRef, last_error: *mut c_void) {
    // SAFETY: `info` is valid during the call, and `last_error` is as long as the context that reports is.
    unsafe {
        if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            (*last_error.cast::<Cell<String>>()).set(take_message(LLVMGetDiagInfoDescription(info)));
        }
    }
}

impl Context {
    pub fn new() -> Self {
        // Without this option, the parser runs the verifier itself, and aborts if that fails.
        static OPTIONS: Once = Once::new();
        OPTIONS.call_once(|| {
            let arguments = [c"spv-infer".as_ptr(), c"-disable-auto-upgrade-debug-info".as_ptr()];
            // SAFETY: these are two C strings, and no context of ours exists yet that could be reading the options.
            unsafe { LLVMParseCommandLineOptions(2, arguments.as_ptr(), c"".as_ptr()) }
        });
        let last_error = Rc::<Cell<String>>::default();
        // SAFETY: the cell does not move, and is dropped only after LLVM's context is.
        unsafe {
            let raw = LLVMContextCreate();
            LLVMContextSetDiagnosticHandler(raw, Some(record_error), Rc::as_ptr(&last_error).cast_mut().cast());
            Self { raw, last_error }
        }
    }

    /// Reads text or bitcode.
    pub fn parse(&self, name: &str, bytes: &[u8]) -> Result<OwnedModule<'_>, String> {
        let name = c_string(name);
        let (mut raw, mut message) = (null_mut(), null_mut());
        // SAFETY: the copy has the NUL past its end that the text parser needs. This parser only borrows the buffer,
        // and hands over either a module of this context or a message.
        unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), name.as_ptr());
            let has_failed = truth(LLVMParseIRInContext2(self.raw, buffer, &mut raw, &mut message));
            LLVMDisposeMemoryBuffer(buffer);
            if has_failed { Err(take_message(message)) } else { Ok(OwnedModule { raw, context: self }) }
        }
    }

    /// Reads bitcode, but leaves each function's body until `Unit::materialize`.
    pub fn parse_lazily(&self, bitcode: &'static [u8]) -> Result<OwnedModule<'_>, String> {
        let mut raw = null_mut();
        // SAFETY: the bytes are static. If the call succeeds, and only then, the module that it hands over owns the
        // buffer.
        unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode.as_ptr().cast(), bitcode.len(), c"".as_ptr(), 0);
            if truth(LLVMGetBitcodeModuleInContext2(self.raw, buffer, &mut raw)) {
                LLVMDisposeMemoryBuffer(buffer);
                return Err(self.last_error.take());
            }
        }
        Ok(OwnedModule { raw, context: self })
    }
}

impl OwnedModule<'_> {
    pub fn unit(&self) -> Unit<'_> {
        // SAFETY: the view borrows the owner, and whatever deletes from the module takes `&mut self`.
        unsafe { Unit::new(self.raw) }
    }

    pub fn verify(&self) -> Result<(), String> {
        let (action, mut message) = (LLVMVerifierFailureAction::LLVMReturnStatusAction, null_mut());
        // SAFETY: the verifier only reads the module, and hands over a message even if it has nothing to say.
        let (is_broken, message) =
            unsafe { (truth(LLVMVerifyModule(self.raw, action, &mut message)), take_message(message)) };
        if is_broken { Err(message) } else { Ok(()) }
    }

    /// LLVM ends the process if `layout` is malformed.
    pub fn set_data_layout(&mut self, layout: &str) {
        // SAFETY: the module is alive, and copies the C string.
        unsafe { LLVMSetDataLayout(self.raw, c_string(layout).as_ptr()) }
    }

    /// Gives each call of a kernel the convention of a function. Returns whether there was any.
    pub fn allow_kernel_calls(&mut self) -> bool {
        let mut has_changed = false;
        for inst in self.unit().functions().flat_map(Val::code) {
            if inst.opcode() == LLVMOpcode::LLVMCall
                && inst.calling_convention() == LLVMCallConv::LLVMSPIRKERNELCallConv as u32
            {
                // SAFETY: this is a call, and the change adds and deletes nothing.
                unsafe { LLVMSetInstructionCallConv(inst.raw(), LLVMCallConv::LLVMSPIRFUNCCallConv as u32) };
                has_changed = true;
            }
        }
        has_changed
    }

    /// Returns whether there was any.
    pub fn strip_debug_info(&mut self) -> bool {
        // SAFETY: this deletes instructions, and `&mut self` shows that no handle to one exists.
        truth(unsafe { LLVMStripModuleDebugInfo(self.raw) })
    }

    pub fn link(&mut self, other: Self) -> Result<(), String> {
        assert!(std::ptr::eq(self.context, other.context), "only modules of one context can be linked");
        let source = other.raw;
        std::mem::forget(other);
        // SAFETY: the modules share a context, and neither is borrowed. LLVM frees `source` whether or not it
        // succeeds, so its owner has been forgotten.
        let has_failed = truth(unsafe { LLVMLinkModules2(self.raw, source) });
        if has_failed { Err(self.context.last_error.take()) } else { Ok(()) }
    }

    /// Runs LLVM's scalar replacement of aggregates (SROA) on each function that is `wanted`, even under `optnone`.
    pub fn promote_variables(&mut self, wanted: impl Fn(Val) -> bool) {
        // `LLVMRunPasses` would link every pass, and their initialisers would triple the program's start-up time.
        unsafe extern "C" {
            #[link_name = "_ZN4llvm14createSROAPassEb"]
            fn create_sroa(preserve_cfg: bool) -> *mut c_void;
            #[link_name = "_ZN4llvm6legacy19FunctionPassManager3addEPNS_4PassE"]
            fn add_pass(manager: LLVMPassManagerRef, pass: *mut c_void);
        }
        let functions: Vec<Val> = self.unit().functions().filter(|&function| wanted(function)).collect();
        if functions.is_empty() {
            return;
        }
        let optnone = Unit::attribute_kind("optnone");
        // SAFETY: the pass deletes instructions, and `&mut self` shows that no handle to one exists. It deletes no
        // function. The manager owns the pass, and is freed here.
        unsafe {
            let manager = LLVMCreateFunctionPassManagerForModule(self.raw);
            add_pass(manager, create_sroa(true));
            LLVMInitializeFunctionPassManager(manager);
            for function in functions {
                LLVMRemoveEnumAttributeAtIndex(function.raw(), AttributeSlot::Function.index(), optnone);
                LLVMRunFunctionPassManager(manager, function.raw());
            }
            LLVMFinalizeFunctionPassManager(manager);
            LLVMDisposePassManager(manager);
        }
    }
}
