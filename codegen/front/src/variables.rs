//! External variables that the device provides, such as the `__spirv_BuiltIn*` values.
//!
//! A load of lane 1 of `@__spirv_BuiltInWorkgroupId` becomes what `get_group_id(1)` does.

use rustc_hash::FxHashMap;
use spirv::BuiltIn;
use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::*;
use spv_infer_targets::Config;

use crate::opencl::work_items::{BuiltInInput, id_type, lane_or, value_type};

/// Every C++ vtable leads to one of these. Only the C++ runtime looks inside, and a device has none.
const TYPE_INFO_VTABLES: &str = "_ZTVN10__cxxabiv1";

pub(super) fn lower(module: &mut Module, config: &Config) -> Result<()> {
    let mut inputs = FxHashMap::default();
    let id_type = id_type(&module.types, &config.profile);
    for id in module.globals.keys() {
        let global = &module.globals[id];
        if global.removed || global.initializer.is_some() {
            continue;
        }
        if let Some(built_in) =
            global.name.strip_prefix("__spirv_BuiltIn").and_then(|name| name.parse::<BuiltIn>().ok())
            && global.linkage == Linkage::External
            && let Some(ty) = value_type(&mut module.types, built_in, id_type)
        {
            module.globals[id].decorations.clear();
            inputs.insert(id, BuiltInInput::new(module, built_in, ty));
        } else if module.globals[id].name.starts_with(TYPE_INFO_VTABLES) {
            let ty = module.types.array(module.types.size_t(), 3);
            let initializer = Some(module.zero(ty));
            let linkage = Linkage::Internal;
            module.globals[id] = Global { ty, initializer, linkage, is_constant: true, ..module.globals[id].clone() };
        }
    }
    if !inputs.is_empty() {
        read_inputs(module, &inputs)?;
    }
    Ok(())
}

/// An input variable has a fixed type and cannot be cast, so each load reads all of it and picks lanes.
fn read_inputs(module: &mut Module, inputs: &FxHashMap<GlobalId, BuiltInInput>) -> Result<()> {
    let input = |module: &Module, value| module.as_global(value).filter(|global| inputs.contains_key(global));
    for function in module.definitions() {
        let mut b = Builder::new(module, function);
        b.rewrite(|b, id| {
            let Inst { op: Op::Load { .. }, ty, ref args, .. } = b.body[id] else { return Ok(Rewrite::Keep) };
            let (mut base, mut offset) = base_and_offset(b, &b.body, args[0]);
            let lane = b.types.lane(ty);
            let count = b.types.lanes(ty);
            let mut index = None;
            let size = b.types.size(lane).max(1) as i64;
            if let Some(Inst { op: Op::Offset(step), args, .. }) = b.body.definition(base)
                && step.strides[..] == [size]
            {
                let (inner, before) = base_and_offset(b, &b.body, args[0]);
                base = inner;
                offset = offset.wrapping_add(step.constant).wrapping_add(before);
                index = Some(args[1]);
            }
            let Some(global) = input(b, base) else { return Ok(Rewrite::Keep) };
            if !b.types.is_int(ty) || offset % size != 0 {
                return Ok(Rewrite::Keep);
            }
            let value = inputs[&global].load(b);
            let index = index.unwrap_or_else(|| b.u32(0));
            let pick = |position: u32| {
                let axis = b.binary_imm(BinOp::Add, index, offset / size + i64::from(position));
                let picked = lane_or(b, value, axis, 0);
                b.resize(picked, lane, false)
            };
            let lanes: Vec<Value> = (0..count).map(pick).collect();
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
