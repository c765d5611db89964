//! The names of the passes, and what happens after each.

use spv_infer_core::ir::{Module, verify};
use spv_infer_core::{Diagnostic, Result, Timings};

use crate::target::Config;

macro_rules! passes {
    ($($variant:ident = $name:literal: $purpose:literal,)*) => {
        /// In the order that they run. Each runs once at most.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Pass {
            $(#[doc = $purpose] $variant,)*
        }

        impl Pass {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn purpose(self) -> &'static str {
                match self { $(Self::$variant => $purpose),* }
            }
        }
    };
}

passes! {
    Import = "import": "Read LLVM's module into the compiler's own IR",
    BuiltIns = "built-ins": "Turn built-in functions, intrinsics and inline PTX into operations",
    Unsupported = "unsupported": "Turn what cannot run into panics, behind a test of cpuid or if the user asks",
    PanicMessages = "panic-messages": "Drop the code that only formats a panic's message",
    StructBuffers = "struct-buffers": "Pass the pointers in struct arguments as buffers, if the host does",
    Strings = "strings": "Join the strings into a few arrays, if there are hundreds (host IR)",
    IndirectCalls = "indirect-calls": "Turn each indirect call into a switch",
    FunctionNumbers = "function-numbers": "Turn each function's address into a number (host IR)",
    UnusedHeap = "unused-heap": "Leave the heap out if nothing allocates (host IR)",
    FullHeap = "full-heap": "Make a full heap a panic, where the program does not test for it (host IR)",
    Formats = "formats": "Translate printf's formats from C's dialect to OpenCL's (host IR)",
    Spins = "spins": "Let other invocations run while one waits for a lock or a flag (host IR)",
    Guards = "guards": "Wait while another invocation initialises a function's static, or runs the constructors",
    RelaxedAtomics = "relaxed-atomics": "Do without fences, orders and compare-and-exchange, or refuse them (WebGPU)",
    Variadics = "variadics": "Pass the extra arguments of variadic functions in a struct",
    Recursion = "recursion": "Turn each cycle of calls into a loop over explicit frames",
    Allocas = "allocas": "Serve the allocas of run-time size from an array",
    PanicSites = "panic-sites": "Record in a variable which panic was reached",
    Panics = "panics": "Turn each panic into a flag that callers test",
    VariableCopies = "variable-copies": "Add a kernel that sets and reads variables (OpenCL)",
    Kernels = "kernels": "Give kernels their execution modes, and arguments for dynamic shared memory and textures",
    Meetings = "meetings": "Bring the invocations that wait for one another to the same barrier or subgroup operation",
    LongAtomics = "long-atomics": "Build 64-bit atomic loads and stores from words, if the device lacks them",
    VulkanBuiltIns = "vulkan-built-ins": "Lower OpenCL's instructions and kernel arguments (Vulkan)",
    Legalise = "legalise": "Replace the integers, vectors and accesses that SPIR-V lacks",
    UnqueuedFunctions = "unqueued-functions": "Number the functions whose addresses no built-in took (SPIR input)",
    DeadCode = "dead-code": "Remove what nothing uses",
    Refusals = "refusals": "Refuse what is left and cannot run on the device",
    Handles = "handles": "Turn images and samplers into pointers to their bindings (Vulkan)",
    Specialise = "specialise": "Copy helpers for their objects (Vulkan) or address spaces (host IR)",
    Spaces = "spaces": "Infer address spaces (host IR for OpenCL)",
    Strides = "strides": "Move the known factors of byte indices into their strides (OpenCL)",
    Solve = "solve": "Infer pointees, and copy the helpers that are used at several types",
    Transfers = "transfers": "Expand memcpy, memmove and memset into accesses (Vulkan)",
    MergeAccesses = "merge-accesses": "Make one vector access of aligned, neighbouring ones (Vulkan)",
    Views = "views": "Move each buffer argument to the host's offset (--abi buffer-views, Vulkan)",
    Storage = "storage": "Choose each object's storage type and each pointer's encoding (Vulkan)",
    Identities = "identities": "Ask the host which buffer an argument is, if the kernel can tell (Vulkan)",
    Qualifiers = "qualifiers": "Say of each buffer whether it is written, shared or aliased (Vulkan)",
    Fences = "fences": "Have a barrier order buffers only if one was accessed since the last (Vulkan)",
    LowerPointers = "lower-pointers": "Write the solver's answers into the IR",
    PanicReports = "panic-reports": "Tell the host of a panic as its kernel returns (Vulkan)",
    PrivateAtomics = "private-atomics": "Turn atomics on private memory into plain accesses, and give generic ones a space",
    MissingHalves = "missing-halves": "Compute halves as floats, if the device lacks them (Vulkan)",
    Texels = "texels": "Give each image argument the type of its texels (Vulkan)",
    FloatGuarantees = "float-guarantees": "Keep the device from fusing, reordering or flushing what the IR forbids (Vulkan)",
    Reflection = "reflection": "Add the instructions that describe the kernels to a host (Vulkan)",
    UnreadCode = "unread-code": "Remove the variables and the offsets that lowering left unread (Vulkan)",
    Trimming = "trimming": "Drop the zeros at the ends of constant tables (Vulkan)",
    Narrowing = "narrowing": "Compute in 32 bits the 64-bit integers whose high words never matter (Vulkan)",
    MissingIntegers = "missing-integers": "Replace the integer widths that the device lacks",
    Wgsl = "wgsl": "Replace the instructions and constants that WGSL lacks (WebGPU)",
    MergeInstances = "merge-instances": "Merge the copies of a helper that were lowered alike",
    Reducible = "reducible": "Give each loop one entry (host IR on OpenCL)",
    Readers = "readers": "Avoid the names and the edges on which some drivers fail (OpenCL)",
    Switches = "switches": "Turn each switch into a tree of branches (WebGPU)",
    Structure = "structure": "Nest the control flow (Vulkan)",
    Convergence = "convergence": "Ask the device to rejoin subgroups after each branch (Vulkan)",
}

/// Is shown the module after each pass.
pub type Observer<'a> = &'a mut (dyn FnMut(Pass, &Module) + Send);

pub struct PassRunner<'a> {
    pub config: Config,
    pub timings: &'a mut Timings,
    pub warnings: Vec<Diagnostic>,
    observer: Observer<'a>,
    last: Pass,
}

impl<'a> PassRunner<'a> {
    pub fn after_import(module: &Module, config: Config, timings: &'a mut Timings, observer: Observer<'a>) -> Self {
        observer(Pass::Import, module);
        Self { config, timings, warnings: Vec::new(), observer, last: Pass::Import }
    }

    pub fn run<T>(
        &mut self,
        pass: Pass,
        module: &mut Module,
        run: impl FnOnce(&mut Module, &Config) -> Result<T>,
    ) -> Result<T> {
        assert!(self.last < pass, "`{}` is out of order", pass.name());
        self.last = pass;
        let result = run(module, &self.config)?;
        self.warnings.append(&mut module.warnings);
        (self.observer)(pass, module);
        self.check(|| verify(module))?;
        self.timings.end(pass.name());
        Ok(result)
    }

    /// Runs a verifier, if the user asked for those.
    pub fn check(&self, verifier: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.config.verify {
            return Ok(());
        }
        verifier().map_err(|error| error.note(format!("after the pass `{}`", self.last.name())))
    }
}
