//! The limits on input. `docs/limits.md` lists them for users.

use crate::{Diagnostic, ErrorKind, Result};

pub const INPUT_BYTES: usize = 1 << 30;
/// Of types inside types, and of constants inside constants.
pub const NESTING: u32 = 512;
pub const TYPE_BYTES: u64 = 1 << 32;
/// The members of a struct, with those of the structs in it. An array's elements count as one.
pub const TYPE_MEMBERS: u32 = 1 << 17;
pub const INTEGER_BITS: u32 = 1 << 13;
pub const VECTOR_LANES: u32 = 1 << 12;
/// Specialising helpers may add this many instructions, plus `GROWTH_FACTOR` for each one in the module.
pub const GROWTH_ALLOWANCE: usize = 200_000;
pub const GROWTH_FACTOR: usize = 8;
/// With flat pointers, copies may fill a module only up to this many instructions for each entry point or exported
/// function. Any module may still grow by one part in `PROGRAM_GROWTH_DIVISOR`.
const PROGRAM_INSTRUCTIONS: usize = 50_000;
const PROGRAM_GROWTH_DIVISOR: usize = 16;
/// Past that, the copies that entry points cannot share may add this many.
pub const UNSHARED_INSTRUCTIONS: usize = 1 << 22;
/// With more instructions than this, once all is inlined, a driver's time to compile matters more than a few of them.
pub const LARGE_KERNEL: usize = 8_000;
/// How often the search for regions may pass an object from one pointer to another.
pub const REGION_STEPS: usize = 1 << 25;
/// The arms, beyond the first, of all switches on a pointer's object, or on its function.
pub const ALTERNATIVES: usize = 1 << 20;
/// The instructions that all global constructors execute at compile time, and the words that they allocate or copy.
pub const CONSTRUCTOR_STEPS: u64 = 1 << 24;
/// The frames of one recursion, and the allocas of run-time size in one function.
pub const STACK_BYTES: u64 = 1 << 30;
pub const HEAP_BYTES: u64 = 1 << 30;

fn size(module: &crate::Module) -> usize {
    module.bodies().map(|(_, body)| body.insts.len()).sum()
}

/// How many instructions a kernel may have, once the functions that it needs inlined are.
pub fn inlining_budget(module: &crate::Module) -> usize {
    GROWTH_ALLOWANCE + GROWTH_FACTOR * size(module)
}

/// How many instructions a kernel may gain by inlining, only so that its spin loops can yield.
pub fn yield_budget(module: &crate::Module) -> usize {
    PROGRAM_INSTRUCTIONS + size(module)
}

/// How many instructions one pass that copies helpers may add.
pub fn growth_budget(module: &crate::Module) -> usize {
    let budget = inlining_budget(module);
    if !module.has_flat_pointers {
        return budget;
    }
    // The pointers of a large program mostly come from its heap, and copies do not tell those apart.
    let size = size(module);
    let roots = module.bodies().filter(|&(id, _)| module.functions[id].is_root()).count();
    (roots * PROGRAM_INSTRUCTIONS).saturating_sub(size).max(size / PROGRAM_GROWTH_DIVISOR).min(budget)
}

pub fn within<T: PartialOrd + std::fmt::Display>(value: T, limit: T, what: &str) -> Result<T> {
    if value > limit {
        Err(Diagnostic::of(ErrorKind::Limit, format!("{what} is past the limit of {limit}")))
    } else {
        Ok(value)
    }
}
