//! Keeps a module to what WGSL can say. wgpu reads SPIR-V with naga, whose own IR has WGSL's meanings.
//!
//! | WGSL has no | So | In |
//! |---|---|---|
//! | unordered comparison, `NMin`, extended multiply, or `&&` of vectors | each is spelled out | `operations` |
//! | infinite or NaN constant, or constant that makes an operation undefined | it is computed at run time | `constants` |
//! | load of a whole array of atomics, or atomic that is read-only | those are split, or become writable | `memory` |
//! | way to pass one variable twice | the call is inlined | `aliases` |
//! | helper invocation that naga reads | a discard is a kill | `discards` |
//! | signed operation on an unsigned type | its operands are cast | `codegen/src/emit/signs.rs` |
//! | `break` from a loop inside a switch | a switch is a tree of branches | `codegen/src/structure/switches.rs` |
//! | fence, order or strong compare-and-exchange | each is done without, or refused | `relaxed` |
//! | way to forbid reassociation | results are hidden from the driver | `../vulkan/maths/opaque_floats.rs` |
//!
//! This follows the lowering of pointers and of the missing integers, which both make such code.

mod aliases;
mod constants;
mod discards;
mod memory;
mod operations;
pub mod relaxed;
mod textures;

pub use aliases::inline_aliased_calls;
use spv_infer_ir::{Diagnostic, Result, Space};
use spv_infer_targets::{Context, Typed};

pub fn restrict(module: &mut Typed, _: &mut Context) -> Result<()> {
    discards::lower(module)?;
    operations::lower(module)?;
    memory::lower(module)?;
    constants::lower(module)?;
    module.remove_dead_code();
    if let Some((_, global)) = module.live_globals().find(|(_, global)| global.space == Space::PUSH_CONSTANT) {
        let refusal = Diagnostic::new(format!("WebGPU has no push constants, such as `{}`", global.name));
        return Err(refusal.help("use a uniform buffer"));
    }
    textures::narrow_access(module);
    textures::check(module)
}
