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
//! | `block`, `warps` | a thread's place in its block and its warp |
//! | `collectives` | what a warp or a block does together |
//! | `objects` | texture and surface objects, as arguments of the kernel |
//! | `shared_addresses` | the 32-bit addresses of shared memory |
//! | `doubles` | libdevice's brief uses of `double`, on a device that has none |
//! | `orders` | the atomics that clang makes sequential, though they are relaxed |
//! | `shifts` | libdevice's shifts by more than a number's width |

pub mod block;
mod collectives;
pub(super) mod doubles;
mod hip;
mod libdevice;
mod maths;
mod nvvm;
mod nvvm_collectives;
pub mod objects;
mod operations;
pub(super) mod orders;
mod printing;
mod ptx;
pub(super) mod shared_addresses;
pub(super) mod shifts;
mod unsupported;
pub mod warps;

pub use hip::read_dispatch_packets;
pub(super) use operations::{Float, round_in_software};
use spv_infer_ir::*;
use spv_infer_targets::native::unsupported;
use unsupported::{REFUSED, refusal};

use crate::call::{CallLowering, Declaration, lowering};

pub(super) fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let known = resolve_known(module, d);
    if known.is_some() || !d.name.starts_with("llvm.nvvm.") && !d.name.starts_with("llvm.amdgcn.") {
        return known;
    }
    let message = format!("the intrinsic @{} is not supported", d.name);
    lowering(move |b, call| unsupported(b, call.ty, &message))
}

fn resolve_known(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    match d.name {
        "vprintf" => printing::resolve(module, d),
        "__nvvm_reflect" => nvvm::resolve(module, d, "reflect"),
        spv_infer_import::PTX_STATEMENT => ptx::inline_statement(module, d),
        name if let Some(name) = name.strip_prefix("llvm.nvvm.") => nvvm::resolve(module, d, name),
        name if let Some(name) = name.strip_prefix("__nv_") => libdevice::resolve(module, d, name),
        name if let Some((_, why)) = REFUSED.iter().find(|(start, _)| name.starts_with(start)) => refusal(name, why),
        _ => hip::resolve(module, d),
    }
}
