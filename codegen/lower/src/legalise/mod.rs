//! Rewrites what a target lacks in terms of what it has, before the solve.
//!
//! Afterwards an integer has 1, 8, 16, 32 or 64 bits, and `i1` is never in memory. A vector has a length that the
//! target has, and holds numbers. No type has size zero, apart from an array whose length the host decides. Each
//! step may produce what a later one removes:
//!
//! 1. `operations` replaces single instructions, at the types that they have;
//! 2. `storage` gives memory types of the same size that the target has;
//! 3. `vectors` turns other vectors into arrays of lanes;
//! 4. `integers` widens odd integers, and turns long ones into arrays of words.
//!
//! Those four widths stay even if the device lacks some, because the solver and the lowering of pointers work in them:
//! a byte that is loaded from a word is an `i8`. `remove_missing_integers` takes them out once pointers are lowered.

mod accesses;
mod atomics;
mod blocks;
mod carriers;
mod growth;
mod halves;
mod integer_functions;
mod integers;
mod kernel_params;
mod long_arithmetic;
mod long_atomics;
mod operations;
mod orders;
mod phis;
mod printing;
pub mod refusals;
mod rejoin;
pub(crate) mod reslicing;
mod retyping;
mod rules;
mod storage;
#[cfg(test)]
mod tests;
mod variables;
mod vectors;
mod words;

pub use accesses::lower_unproved_alignments;
pub use atomics::place_atomics;
pub use carriers::remove_moved_doubles;
pub use halves::remove_missing as remove_missing_halves;
pub use long_atomics::split as split_long_atomics;
pub use printing::choose_constant_strings;
pub use retyping::remove_dead_code;
use rules::{Rules, is_empty};
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported, Sizes, Typed};

pub fn legalise(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let rules = Rules { profile: &config.profile, widths: Sizes::INTEGER_WIDTHS };
    blocks::copy_by_value_params(module, rules);
    if !config.profile.memory.helpers_see_workgroup_variables {
        variables::pass_local_variables(module);
    }
    if !config.profile.memory.has_private_globals {
        variables::allocate_thread_locals(module)?;
    }
    kernel_params::retype(module)?;
    orders::lower(module, &config.profile)?;
    phis::retype(module)?;
    operations::lower(module, rules)?;
    storage::retype(module, rules)?;
    vectors::split(module, rules)?;
    integers::resize(module, rules)
}

/// Computes in the device's own widths of integer. It changes values and never memory, so it may follow the lowering
/// of pointers. The solver has stored the missing widths as words.
pub fn remove_missing_integers(module: &mut Typed, Context { config, .. }: &mut Context) -> Result<()> {
    let rules = Rules { profile: &config.profile, widths: config.profile.integers.widths };
    if rules.widths == Sizes::INTEGER_WIDTHS {
        return Ok(());
    }
    integer_functions::expand(module, rules)?;
    operations::lower_values(module, rules)?;
    vectors::split(module, rules)?;
    integers::resize(module, rules)
}
