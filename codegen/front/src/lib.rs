//! Turns calls to the functions that a device provides into IR operations and native instructions.
//!
//! Each front end's vocabulary has a folder. A *family* of built-ins looks at a declaration once, and answers with the
//! code that replaces a call to it. A declaration whose name or shape no family knows stays a call. The native
//! instructions are those of OpenCL, which a later pass translates for Vulkan. Each operation states its own effects, so no
//! later pass has to know a built-in by its name.
//!
//! | Folder | Recognises |
//! |---|---|
//! | `opencl` | OpenCL C's functions, such as `get_global_id` |
//! | `spirv_friendly` | `__spirv_*`, the Khronos translator's names for instructions |
//! | `hlsl` | `llvm.spv.*`, and a shader's resources |
//! | `cuda` | `llvm.nvvm.*`, inline PTX, libdevice, and their counterparts in HIP |
//! | `libc` | `memcpy`, `strlen`, `puts`, libm |
//! | `portable` | `spv_*`, this compiler's own names for languages that have no GPU dialect |
//! | `llvm` | LLVM's target-independent intrinsics, such as `llvm.ctpop` |

mod call;
pub mod constructors;
pub mod cuda;
mod hlsl;
pub mod host_variables;
mod idioms;
mod libc;
pub mod linkage;
pub mod llvm;
mod modes;
pub mod opencl;
pub mod portable;
mod shared;
mod spirv_friendly;
pub mod system;
mod tables;
mod textures;
mod variables;

use call::{CallLowering, Declaration, Family, lower_calls};
pub use spv_infer_import::fuse_to_odd;
use spv_infer_ir::{Module, Result};
use spv_infer_targets::{Config, Context, Imported};

/// The vocabularies whose names are not mangled. The first that knows a declaration lowers it.
const UNMANGLED: [Family; 5] =
    [opencl::resolve_unmangled, cuda::resolve, portable::resolve, hlsl::resolve, libc::resolve];

/// Links what a program that was written for a host, or in CUDA, expects of its libraries.
pub fn link_runtime(module: &mut Imported, context: &mut Context) -> Result<()> {
    spv_infer_runtime::link_program(module, context.config.reserves.heap_bytes)
}

pub fn recognise(module: &mut Imported, Context { config, requests }: &mut Context) -> Result<()> {
    libc::streams::lower(module)?;
    variables::lower(module, config)?;
    shared::find(module, &config.profile)?;
    hlsl::lower(module, requests)?;
    portable::lower_varyings(module)?;
    cuda::read_dispatch_packets(module, &config.profile)?;
    recognise_calls(module, config)?;
    cuda::orders::relax(module);
    Ok(())
}

/// A pass that turns other calls into direct ones runs this again, since a pointer may lead to `sinf`.
pub fn recognise_calls(module: &mut Module, config: &Config) -> Result<()> {
    let first_linked = module.functions.next_key();
    lower_calls(module, config, resolve)?;
    if module.functions.next_key() != first_linked {
        // The functions that were linked may call libm.
        lower_calls(module, config, libc::resolve)?;
    }
    cuda::shifts::clamp(module)?;
    cuda::doubles::soften(module, &config.profile)?;
    // The other vocabularies may call intrinsics.
    llvm::lower(module, config)
}

/// For the compiler's own maths library, which calls only OpenCL C's functions and intrinsics.
pub fn recognise_library_calls(module: &mut Module, config: &Config) -> Result<()> {
    lower_calls(module, config, |module, d| d.mangled.then(|| opencl::maths::by_name(module, d, d.name))?)?;
    llvm::lower_intrinsics(module, config)
}

/// Gives each kernel its execution modes, and the arguments that stand for CUDA's dynamic shared memory and textures.
/// This needs the whole call graph, with no recursion.
pub fn complete_kernels(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    modes::from_attributes(module)?;
    modes::fix_workgroup_sizes(module, &config.profile);
    if config.profile.dialect() == spv_infer_targets::Dialect::Kernel {
        portable::arguments::copy_written_structs(module);
    }
    cuda::shared_addresses::number(module)?;
    shared::pass_as_argument(module)?;
    cuda::objects::pass_as_arguments(module)
}

fn resolve(module: &mut Module, declaration: &Declaration) -> Option<CallLowering> {
    if declaration.name.starts_with("__spirv_") {
        spirv_friendly::resolve(module, declaration)
    } else if declaration.function.no_return {
        // Any other function that never returns is a panic.
        hlsl::resolve(module, declaration)
    } else if declaration.mangled {
        opencl::resolve_mangled(module, declaration)
    } else {
        UNMANGLED.iter().find_map(|family| family(module, declaration))
    }
}
