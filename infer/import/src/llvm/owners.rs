//! The owners of LLVM's memory, and all that changes a module: parsing, linking, repairs and SROA.
//!
//! Three things go around inkwell's methods, though its types still own the results. Its parser leaks the input's
//! buffer, its linker leaves the context with a dangling diagnostic handler, and it cannot read bitcode lazily.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::Once;

use inkwell::llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::llvm_sys::{LLVMCallConv, LLVMDiagnosticSeverity, LLVMOpcode};
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;

use super::process::KeptForExit;
use super::raw::{c_string, take_message, truth};
use super::releases::new_sroa_pass;
use super::{AttributeSlot, LlvmModule, Val};

pub(crate) struct LlvmContext {
    inner: KeptForExit<inkwell::context::Context>,
    /// The last error that LLVM reported. Its handler holds this address, so the field is dropped after `inner`.
    last_error: Rc<Cell<String>>,
}

/// A module, which is freed before its context is.
pub(crate) struct OwnedModule<'c> {
    inner: KeptForExit<Module<'c>>,
    context: &'c LlvmContext,
}

/// Only LLVM may call this, with the address that `LlvmContext::new` gave it.
extern "C" fn record_error(info: LLVMDiagnosticInfoRef, last_error: *mut c_void) {
    // SAFETY: `info` is valid during the call, and `last_error` is as long as the context that reports is.
    unsafe {
        if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            (*last_error.cast::<Cell<String>>()).set(take_message(LLVMGetDiagInfoDescription(info)));
        }
    }
}

impl LlvmContext {
    pub fn new() -> Self {
        // Without this option, the parser runs the verifier itself, and aborts if that fails.
        static OPTIONS: Once = Once::new();
        OPTIONS.call_once(|| {
            let arguments = [c"spv-infer".as_ptr(), c"-disable-auto-upgrade-debug-info".as_ptr()];
            // SAFETY: these are two C strings, and no context of ours exists yet that could be reading the options.
            unsafe { LLVMParseCommandLineOptions(2, arguments.as_ptr(), c"".as_ptr()) }
        });
        let context = Self { inner: KeptForExit::new(inkwell::context::Context::create()), last_error: Rc::default() };
        let last_error = Rc::as_ptr(&context.last_error).cast_mut().cast();
        // SAFETY: the cell does not move, and outlives LLVM's context.
        unsafe { LLVMContextSetDiagnosticHandler(context.inner.raw(), Some(record_error), last_error) };
        context
    }

    /// Reads text or bitcode.
    pub fn parse(&self, name: &str, bytes: &[u8]) -> Result<OwnedModule<'_>, String> {
        // The copy has the NUL past its end that the text parser needs.
        let buffer = MemoryBuffer::create_from_memory_range_copy(bytes, name);
        let mut raw = null_mut();
        let mut message = null_mut();
        // SAFETY: this parser only borrows the buffer. It hands over either a module of this context or a message.
        unsafe {
            if truth(LLVMParseIRInContext2(self.inner.raw(), buffer.as_mut_ptr(), &mut raw, &mut message)) {
                return Err(take_message(message));
            }
            Ok(OwnedModule { inner: KeptForExit::new(Module::new(raw)), context: self })
        }
    }

    /// Reads bitcode, but leaves each function's body until `LlvmModule::materialize`.
    pub fn parse_lazily(&self, bitcode: &'static [u8]) -> Result<OwnedModule<'_>, String> {
        let buffer = MemoryBuffer::create_from_memory_range(bitcode, "");
        let mut raw = null_mut();
        // SAFETY: the bytes are static. If the call succeeds, and only then, the module that it hands over owns the
        // buffer.
        unsafe {
            if truth(LLVMGetBitcodeModuleInContext2(self.inner.raw(), buffer.as_mut_ptr(), &mut raw)) {
                return Err(self.last_error.take());
            }
            std::mem::forget(buffer);
            Ok(OwnedModule { inner: KeptForExit::new(Module::new(raw)), context: self })
        }
    }
}

impl OwnedModule<'_> {
    pub fn unit(&self) -> LlvmModule<'_> {
        LlvmModule::of(&self.inner)
    }

    pub fn verify(&self) -> Result<(), String> {
        self.inner.verify().map_err(|message| message.to_string_lossy().trim_end().to_owned())
    }

    pub fn printed(&self) -> String {
        self.inner.print_to_string().to_string_lossy().into_owned()
    }

    pub fn bitcode(&self) -> Vec<u8> {
        self.inner.write_bitcode_to_memory().as_slice().to_vec()
    }

    pub fn set_triple(&mut self, triple: &str) {
        // SAFETY: the module is alive, and copies the C string.
        unsafe { LLVMSetTarget(self.inner.as_mut_ptr(), c_string(triple).as_ptr()) }
    }

    /// LLVM ends the process if `layout` is malformed.
    pub fn set_data_layout(&mut self, layout: &str) {
        // SAFETY: the module is alive, and copies the C string. inkwell keeps a pointer to the old string, which it
        // reads only in `get_data_layout`, and nothing calls that.
        unsafe { LLVMSetDataLayout(self.inner.as_mut_ptr(), c_string(layout).as_ptr()) }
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

    /// Lets a shader reach its resources with no convergence token. Returns whether it has any.
    pub fn allow_resources_without_tokens(&mut self) -> bool {
        let convergent = LlvmModule::attribute_kind("convergent");
        let mut has_any = false;
        for function in self.unit().functions().filter(|it| it.name().starts_with(b"llvm.spv.resource.")) {
            // SAFETY: this is a function, and the change adds and deletes nothing.
            unsafe { LLVMRemoveEnumAttributeAtIndex(function.raw(), AttributeSlot::Function.index(), convergent) };
            has_any = true;
        }
        has_any
    }

    /// Returns whether there was any.
    pub fn strip_debug_info(&mut self) -> bool {
        self.inner.strip_debug_info()
    }

    pub fn link(&mut self, other: Self) -> Result<(), String> {
        assert!(std::ptr::eq(self.context, other.context), "only modules of one context can be linked");
        let source = other.inner.as_mut_ptr();
        std::mem::forget(other);
        // SAFETY: the modules share a context, and neither is borrowed. LLVM frees `source` whether or not it
        // succeeds, so its owner has been forgotten.
        let has_failed = truth(unsafe { LLVMLinkModules2(self.inner.as_mut_ptr(), source) });
        if has_failed { Err(self.context.last_error.take()) } else { Ok(()) }
    }

    /// Runs LLVM's scalar replacement of aggregates (SROA) on each function that is `wanted`, even under `optnone`.
    pub fn promote_variables(&mut self, wanted: impl Fn(Val) -> bool) {
        // `LLVMRunPasses` would link every pass, and their initialisers would triple the program's start-up time.
        unsafe extern "C" {
            #[link_name = "_ZN4llvm6legacy19FunctionPassManager3addEPNS_4PassE"]
            fn add_pass(manager: LLVMPassManagerRef, pass: *mut c_void);
        }
        let functions: Vec<Val> = self.unit().functions().filter(|&function| wanted(function)).collect();
        if functions.is_empty() {
            return;
        }
        let optnone = LlvmModule::attribute_kind("optnone");
        // SAFETY: the pass deletes instructions, and `&mut self` shows that no handle to one exists. It deletes no
        // function. The manager owns the pass, and is freed here.
        unsafe {
            let manager = LLVMCreateFunctionPassManagerForModule(self.inner.as_mut_ptr());
            add_pass(manager, new_sroa_pass());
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
