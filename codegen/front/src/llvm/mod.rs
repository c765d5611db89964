//! Lowers LLVM's target-independent intrinsics to plain operations.
//!
//! The result may be at any width and any number of lanes, since legalisation follows. Maths becomes `OpenCL.std`
//! instructions on both targets. A new intrinsic is one arm in the file for its kind. Those that are left out are in
//! `docs/limits.md`, and a test holds the two against LLVM's own table.

mod bits;
mod bounded;
mod call;
mod constrained;
mod floats;
mod hints;
pub mod ieee;
mod integers;
mod matrices;
mod memory;
#[cfg(test)]
mod tests;
mod vectors;

use call::{IntrinsicCall, maths};
pub use floats::is_class;
pub use ieee::{extreme, saturate};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::OpenclStd100Op;
use spv_infer_ir::*;
use spv_infer_runtime::soft_float;
use spv_infer_targets::Config;

/// An intrinsic that is not known here stays a call. Those that work on a function's frame have passes of their own,
/// and the rest are refused if they are still there when dead code is gone.
pub fn lower(module: &mut Module, config: &Config) -> Result<()> {
    if !config.profile.floats.has_exact_remainder {
        module.rewrite_where(
            |_, inst| inst.op == Op::Binary(BinOp::FRem),
            |b, id| {
                let Inst { ty, args, flags, .. } = b.body[id].clone();
                Ok(Rewrite::Replace(b.with_flags(flags, |b| maths(b, OpenclStd100Op::fmod, ty, &args))))
            },
        )?;
    }
    lower_intrinsics(module, config)
}

/// The same, but leaves `frem`, which by now may be what a remainder was lowered to.
pub fn lower_intrinsics(module: &mut Module, config: &Config) -> Result<()> {
    soft_float::link(module)?;
    let declarations = module.live_functions().filter(|(_, function)| function.body.is_none());
    let names: FxHashMap<FuncId, String> = declarations
        .filter_map(|(id, function)| Some((id, without_types(function.name.strip_prefix("llvm.")?).to_owned())))
        .collect();
    let profile = &config.profile;
    if names.is_empty() {
        return Ok(());
    }
    let wanted = |_: &Module, inst: &Inst| inst.callee().is_some_and(|callee| names.contains_key(&callee));
    let mut left = FxHashSet::default();
    let first_linked = module.functions.next_key();
    module.rewrite_where(wanted, |b, id| {
        let Inst { op, ty, args, flags, decorations, .. } = b.body[id].clone();
        let Op::Call(callee) = op else { unreachable!("only calls are wanted") };
        let call = IntrinsicCall { name: &names[&callee], ty, args: &args, profile };
        let Some(value) = b.with_flags(flags, |b| expand(b, &call, &decorations)) else {
            left.insert(callee);
            return Ok(Rewrite::Keep);
        };
        if !args.contains(&value) {
            for decoration in decorations {
                b.decorate(value, decoration);
            }
        }
        Ok(Rewrite::Replace(value))
    })?;
    for &id in names.keys().filter(|id| !left.contains(id)) {
        module.functions[id].removed = true;
    }
    // An intrinsic may have become a call to a library, which calls intrinsics too.
    if module.functions.next_key() == first_linked { Ok(()) } else { lower_intrinsics(module, config) }
}

fn without_types(name: &str) -> &str {
    let is_type = |part: &str| {
        let numbered =
            |prefix| part.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        ["i", "f", "v", "p", "a", "bf", "nxv"].into_iter().any(numbered)
            || part.starts_with("s_")
            || part.starts_with("sl_")
    };
    let suffixes = name.match_indices('.').map(|(at, _)| at).find(|&at| is_type(&name[at + 1..]));
    &name[..suffixes.unwrap_or(name.len())]
}

fn expand(b: &mut Builder, call: &IntrinsicCall, decorations: &[Decoration]) -> Option<Value> {
    if let Some(name) = call.name.strip_prefix("fpbuiltin.") {
        return bounded::expand(b, &IntrinsicCall { name, ..*call }, decorations);
    }
    if let Some(name) = call.name.strip_prefix("experimental.constrained.") {
        return constrained::expand(b, &IntrinsicCall { name, ..*call });
    }
    let groups = [
        hints::expand,
        memory::expand,
        floats::expand,
        integers::expand,
        bits::expand,
        vectors::expand,
        matrices::expand,
    ];
    groups.into_iter().find_map(|group| group(b, call))
}
