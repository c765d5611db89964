//! Stage 2: turns calls to the functions that a device provides into IR operations and native instructions.
//!
//! Each front end's vocabulary has a folder. A *family* of built-ins looks at a declaration once, and answers with the
//! code that replaces a call to it. A declaration whose name or shape no family knows stays a call. The native
//! instructions are those of OpenCL, which stage 3 translates for Vulkan.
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
mod cuda;
mod hlsl;
mod libc;
pub mod llvm;
mod modes;
pub mod opencl;
mod portable;
mod spirv_friendly;
mod variables;

use rustc_hash::FxHashSet;
use spv_infer_core::Result;
use spv_infer_core::ir::{FuncId, Module};

use crate::target::Config;
use call::{Declaration, Family, Lowering, lower_calls};

/// The vocabularies whose names are not mangled. The first that knows a declaration lowers it.
const UNMANGLED: [Family; 5] =
    [opencl::resolve_unmangled, cuda::resolve, portable::resolve, hlsl::resolve, libc::resolve];

/// Lowers every vocabulary but `llvm`, which is a pass of its own because the others may call intrinsics.
pub fn lower(module: &mut Module, config: &Config) -> Result<()> {
    modes::from_attributes(module)?;
    modes::fix_workgroup_sizes(module, &config.profile);
    variables::lower(module, config)?;
    hlsl::lower(module)?;
    let cuda_kernels = cuda::Kernels::before_lowering(module, config)?;
    lower_calls(module, config, resolve)?;
    cuda::shared_addresses::number(module)?;
    variables::pass_shared_arrays(module)?;
    cuda_kernels.after_lowering(module, config)
}

fn resolve(module: &mut Module, declaration: &Declaration) -> Option<Lowering> {
    if declaration.name.starts_with("__spirv_") {
        spirv_friendly::resolve(module, declaration)
    } else if declaration.mangled {
        opencl::resolve_mangled(module, declaration)
    } else {
        UNMANGLED.iter().find_map(|family| family(module, declaration))
    }
}

/// The declarations that are no intrinsics, and that no vocabulary knows. The calls that CUDA's vocabulary would refuse
/// are marked as unsupported, so that they can become panics too.
pub fn undefined_functions(module: &mut Module, config: &Config) -> Result<FxHashSet<FuncId>> {
    cuda::refuse_early(module, config)?;
    let mut undefined = FxHashSet::default();
    for id in module.functions.keys() {
        let function = &module.functions[id];
        if function.body.is_none() && !function.name.starts_with("llvm.") && !function.name.contains("__spirv_") {
            let function = function.clone();
            let declaration = Declaration::new(&module.types, &function, config);
            undefined.extend(resolve(module, &declaration).is_none().then_some(id));
        }
    }
    Ok(undefined)
}
