//! External variables whose names have a meaning: `__spirv_BuiltIn*` values, and `spv_shared*` memory.

use rustc_hash::FxHashMap;
use spirv::BuiltIn;
use spv_infer_core::Result;
use spv_infer_core::ir::*;

use super::base_and_offset;
use super::work_items::{Input, value_type};
use crate::Config;

pub(super) fn lower(module: &mut Module, config: &Config) -> Result<()> {
    let (mut inputs, mut shared) = (FxHashMap::default(), FxHashMap::default());
    for id in module.globals.keys() {
        let global = &module.globals[id];
        if global.removed || global.initializer.is_some() {
            continue;
        }
        if let Some(built_in) =
            global.name.strip_prefix("__spirv_BuiltIn").and_then(|name| name.parse::<BuiltIn>().ok())
            && global.linkage == Linkage::External
            && let Some(ty) = value_type(&mut module.types, built_in, config.is_vulkan())
        {
            module.globals[id].decorations.clear();
            inputs.insert(id, Input::new(module, built_in, ty));
        } else if module.globals[id].name.starts_with("spv_shared") {
            let variable = Global {
                space: Space::WORKGROUP,
                linkage: Linkage::Internal,
                is_constant: false,
                ..module.globals[id].clone()
            };
            shared.insert(id, module.globals.push(variable));
        }
    }
    if !inputs.is_empty() {
        read_inputs(module, &inputs)?;
    }
    if !shared.is_empty() {
        share(module, &shared);
    }
    Ok(())
}

/// An input variable has a fixed type and cannot be cast, so each load reads all of it and picks lanes.
fn read_inputs(module: &mut Module, inputs: &FxHashMap<GlobalId, Input>) -> Result<()> {
    let input = |module: &Module, value| module.as_global(value).filter(|global| inputs.contains_key(global));
    for function in module.definitions() {
        let mut b = Builder::new(module, function);
        b.rewrite(|b, id| {
            let Inst { op: Op::Load { .. }, ty, ref args, .. } = b.body[id] else { return Ok(Rewrite::Keep) };
            let (base, offset) = base_and_offset(b, &b.body, args[0]);
            let Some(global) = input(b, base) else { return Ok(Rewrite::Keep) };
            let lane = b.types.lane(ty);
            let size = b.types.size(lane) as i64;
            let value = inputs[&global].load(b);
            let declared = b.module.types.with_lane(b.ty(value), lane);
            let first = offset.checked_div(size).filter(|first| first * size == offset && b.types.is_int(ty));
            let Some(first) = first.and_then(|first| usize::try_from(first).ok()) else { return Ok(Rewrite::Keep) };
            let value = b.resize(value, declared, false);
            let mut lanes: Vec<Value> = b.split_lanes(value).into_iter().skip(first).collect();
            lanes.resize(b.types.lanes(ty) as usize, b.zero(lane));
            Ok(Rewrite::Replace(b.join_lanes(ty, &lanes)))
        })?;
        b.body.remove_dead_code();
        if let Some((id, _)) = b.body.code().find(|(_, inst)| inst.args.iter().any(|&arg| input(&b, arg).is_some())) {
            let refusal = b.refuse(id, "a built-in variable is used for more than loading its lanes");
            return Err(refusal.help("load the variable, and use the value"));
        }
    }
    Ok(())
}

/// Moves the uses of each key to its value, which is in workgroup memory.
fn share(module: &mut Module, moved: &FxHashMap<GlobalId, GlobalId>) {
    for function in module.definitions() {
        let mut b = Builder::new(module, function);
        let mut uses: Vec<Value> = b.body.code().flat_map(|(_, inst)| inst.args.iter().copied()).collect();
        uses.retain(|&value| b.as_global(value).is_some_and(|global| moved.contains_key(&global)));
        uses.sort_unstable();
        uses.dedup();
        let (first_new, mut replacements) = (b.body.insts.next_key(), FxHashMap::default());
        for old in uses {
            let Some(global) = b.as_global(old) else { continue };
            let address = b.address_of(moved[&global]);
            replacements.insert(old, b.at_entry(|b| b.cast(CastOp::Space, address, b.ty(old))));
        }
        b.replace_uses(&replacements, first_new);
    }
}
