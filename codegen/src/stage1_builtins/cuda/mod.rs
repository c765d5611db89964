//! The vocabularies of CUDA and HIP.
//!
//! CUDA spells one operation in up to three ways: as inline PTX, as an intrinsic of NVVM, and as a function of
//! libdevice. Each spelling is a table from names to `operations`, which do the computing.
//!
//! | File or folder | Holds |
//! |---|---|
//! | `operations` | arithmetic, conversions and atomics, with typed modifiers |
//! | `ptx` | the parser of PTX, and its instructions |
//! | `nvvm`, `libdevice` | `llvm.nvvm.*` and `__nv_*` |
//! | `hip` | `llvm.amdgcn.*`, `__ocml_*` and `__ockl_*` |
//! | `maths` | the functions that libdevice and OCML have beyond C's |
//! | `block` | a thread's place in its block, and what a whole block does together |
//! | `warps` | what a warp does together, on a subgroup or through workgroup memory |
//! | `objects` | texture and surface objects, as arguments of the kernel |
//! | `shared_addresses` | the 32-bit addresses of shared memory |
//! | `doubles` | libdevice's brief uses of `double`, on a device that has none |
//! | `library` | calls to the parts that are written in C |

mod block;
mod doubles;
mod hip;
mod libdevice;
mod library;
mod maths;
mod nvvm;
mod nvvm_collectives;
mod objects;
mod operations;
mod printing;
mod ptx;
pub(super) mod shared_addresses;
mod warps;

use spv_infer_core::Result;
use spv_infer_core::ir::*;

use super::call::{Declaration, Lowering, lower_calls, lower_calls_and, lowering};
use super::libc;
use crate::support::native::unsupported;
use crate::target::Config;

const NO_GRID_SYNC: &str =
    "grid-wide synchronisation is not supported, as blocks need not run at once; split the kernel in two there";
const NO_LAUNCHES: &str = "a launch from the device is not supported; launch that kernel from the host";

/// The functions of CUDA's device runtime and of OCKL that no device can serve, by the start of their names.
const REFUSED: [(&str, &str); 7] = [
    ("cudaCG", NO_GRID_SYNC),
    ("__ockl_grid_", NO_GRID_SYNC),
    ("__ockl_multi_grid_", NO_GRID_SYNC),
    ("cudaLaunchDevice", NO_LAUNCHES),
    ("cudaGetParameterBuffer", NO_LAUNCHES),
    ("__cudaCDP", NO_LAUNCHES),
    ("__cudaPushCallConfiguration", NO_LAUNCHES),
];

pub(super) fn resolve(module: &mut Module, d: &Declaration) -> Option<Lowering> {
    let known = look_up(module, d);
    if known.is_some() || !d.name.starts_with("llvm.nvvm.") && !d.name.starts_with("llvm.amdgcn.") {
        return known;
    }
    let message = format!("the intrinsic @{} is not supported", d.name);
    lowering(move |b, call| unsupported(b, call.ty, &message))
}

fn look_up(module: &mut Module, d: &Declaration) -> Option<Lowering> {
    match d.name {
        "vprintf" => printing::resolve(module, d),
        "__nvvm_reflect" => nvvm::resolve(module, d, "reflect"),
        spv_infer_core::PTX_STATEMENT => ptx::inline_statement(module, d),
        name if let Some(name) = name.strip_prefix("llvm.nvvm.") => nvvm::resolve(module, d, name),
        name if let Some(name) = name.strip_prefix("__nv_") => libdevice::resolve(module, d, name),
        name if let Some((_, why)) = REFUSED.iter().find(|(start, _)| name.starts_with(start)) => refusal(name, why),
        _ => hip::resolve(module, d),
    }
}

fn refusal(name: &str, why: &str) -> Option<Lowering> {
    let message = format!("@{name}: {why}");
    lowering(move |b, call| unsupported(b, call.ty, &message))
}

/// Replaces now the calls that would be refused when they are lowered. A trial on a copy tells which those are.
pub(super) fn refuse_early(module: &mut Module, config: &Config) -> Result<()> {
    if !module.triple.starts_with("nvptx") && !module.triple.contains("amd") {
        return Ok(());
    }
    let mut trial = module.clone();
    hip::read_dispatch_packets(&mut trial, &config.profile)?;
    lower_calls_and(&mut trial, config, resolve, |b, call, result| {
        let is_panic = matches!(b.body[call].op, Op::Call(callee) if b.functions[callee].no_return);
        if let Some(Inst { op: refusal @ Op::Unsupported(_), .. }) = b.body.definition(result).filter(|_| !is_panic) {
            module.body_mut(b.function)[call].op = refusal.clone();
        }
    })
}

/// The work on a whole module that surrounds the lowering of its calls. Any other module skips it.
pub(super) struct Kernels {
    with_warps: Vec<FuncId>,
    first_new: FuncId,
}

impl Kernels {
    pub fn before_lowering(module: &mut Module, config: &Config) -> Result<Self> {
        hip::read_dispatch_packets(module, &config.profile)?;
        Ok(Self { with_warps: warps::find_kernels(module)?, first_new: module.functions.next_key() })
    }

    pub fn after_lowering(self, module: &mut Module, config: &Config) -> Result<()> {
        if module.functions.next_key() != self.first_new {
            // The functions that were linked may call libm.
            lower_calls(module, config, libc::resolve)?;
            objects::pass_as_arguments(module)?;
        }
        doubles::soften(module, &config.profile)?;
        warps::keep_together(module, &config.profile, &self.with_warps)
    }
}
