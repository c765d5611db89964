//! Links what a program that was written for a host, or in CUDA, expects of its standard library and its processor.

use spv_infer_ir::*;

use crate::linker::Library;
use crate::{counts, errno, heap};

/// The variables that hold the streams which a device can write to, in glibc and on Apple's systems.
pub const STANDARD_STREAMS: [&str; 4] = ["stdout", "stderr", "__stdoutp", "__stderrp"];

/// A program may define these itself. Its own then serve the runtime too, as in `strdup` and `operator new`.
pub const REPLACEABLE: [&str; 4] = ["malloc", "aligned_alloc", "realloc", "free"];

pub const GUARD_ACQUIRE: &str = "__cxa_guard_acquire";
pub const GUARD_RELEASE: &str = "__cxa_guard_release";

/// The rows of the runtime's tables of instructions start with this.
const INSTRUCTION_PREFIX: &str = "x86.";

pub fn link_program(module: &mut Module, heap_bytes: u32) -> Result<()> {
    // OpenCL C may be built for a processor too, and its functions keep their own meanings there.
    if module.metadata("opencl.ocl.version").is_none() {
        counts::count_printed(module)?;
        errno::set_in_maths(module);
    }
    let own_definition = |name: &'static str| {
        let (id, _) = module.live_functions().find(|(_, it)| it.was_exported && *it.name == *name)?;
        Some((name, id))
    };
    let overrides: Vec<_> = REPLACEABLE.into_iter().filter_map(own_definition).collect();
    let runtime = Library::runtime(module);
    // A library leaves all but the instructions to whoever links it, since each would otherwise have its own heap.
    let is_program = module.is_whole_program;
    let is_wanted = |name: &&str| is_program || name.starts_with(INSTRUCTION_PREFIX);
    if !runtime.link(module, &overrides, |symbol| name_in(runtime, symbol).filter(is_wanted))?.is_empty() {
        heap::define(module, heap_bytes);
    }
    Ok(())
}

/// Links the functions behind a C++ function's static, even into a library.
pub fn link_guards(module: &mut Module) -> Result<()> {
    let name_of = |symbol: &str| [GUARD_ACQUIRE, GUARD_RELEASE].into_iter().find(|&name| name == symbol);
    Library::runtime(module).link(module, &[], name_of).map(drop)
}

fn name_in(runtime: Library, symbol: &str) -> Option<&'static str> {
    if let Some(intrinsic) = symbol.strip_prefix("llvm.") {
        return runtime.find(intrinsic).filter(|name| name.starts_with(INSTRUCTION_PREFIX));
    }
    // rustc puts the allocator's functions in a crate of its own, whose hash changes with each release.
    // The default allocator, `__rdl_alloc` and its kin, has the signatures of the global one.
    if symbol.starts_with("_RNvC")
        && symbol.contains("_7___rustc")
        && let Some((_, operation)) = symbol.split_once("__rust_").or_else(|| symbol.split_once("__rdl_"))
    {
        return runtime.find(&format!("__rust_{operation}"));
    }
    runtime.find(symbol).filter(|name| !name.starts_with(INSTRUCTION_PREFIX))
}
