//! What clang makes of HLSL: `llvm.spv.*` intrinsics, and resources.

mod cbuffers;
mod intrinsics;
mod matrices;
mod packing;
mod resources;
mod sampling;
mod texels;

pub(super) use intrinsics::resolve;
pub(super) use resources::lower;
