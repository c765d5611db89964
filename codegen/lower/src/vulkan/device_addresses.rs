//! Decides whether a module's buffers must be passed as device addresses.
//!
//! A bound buffer's address is a tag that means something only in its own launch. That will not do for a kernel that
//! keeps one in a buffer or a variable, nor for one that compares it with a device address. A host that asks for lasting
//! addresses gets them wherever they may be needed, and any other only where they surely are.

use spv_infer_abi::Abi;
use spv_infer_core::regions::{Object, Region, Regions};
use spv_infer_ir::edit::addresses::before_cast;
use spv_infer_ir::*;
use spv_infer_runtime::HEAP;
use spv_infer_targets::Profile;
use spv_infer_targets::requests::is_program_variable;

pub(super) fn are_needed(module: &Module, profile: &Profile) -> Result<bool> {
    let can_pass = profile.pointers.has_device_addresses && module.types.data_layout.pointer_bits == 64;
    let is_asked = profile.host.has(Abi::LastingAddresses);
    if !can_pass || !is_asked && !profile.host.answers_requests {
        return Ok(false);
    }
    let regions = Regions::of(module)?;
    let is_buffer = |object: Object| {
        let Object::Param((function, id)) = object else { return false };
        let space = module.types.space(module.body(function)[id].ty);
        space == Some(Space::GLOBAL) || space == Some(Space::CONSTANT)
    };
    // What a heap holds is mostly gone by the end of the launch.
    let lasts = |global: &Global| is_program_variable(global) && (is_asked || !global.name.starts_with(HEAP));
    let is_variable = |object| matches!(object, Object::Global(id) if lasts(&module.globals[id]));
    let has = |region: &Region, wanted: &dyn Fn(Object) -> bool| {
        let mut objects = region.objects().map(|it| regions.objects[it]);
        if is_asked {
            objects.any(wanted)
        } else {
            !region.targets.is_empty() && !region.may_be_from_integer() && objects.all(wanted)
        }
    };
    for (function, body) in module.bodies() {
        let region_of = |value| regions.of_value(module, function, value).map(|form| regions.region(&form));
        for (_, inst) in body.code().filter(|(_, inst)| matches!(inst.op, Op::ICmp(_))) {
            if let [Some(left), Some(right)] = inst.operands().map(region_of)
                && (left.may_be_from_host() && has(right, &is_buffer)
                    || right.may_be_from_host() && has(left, &is_buffer))
            {
                return Ok(true);
            }
        }
        for (id, inst) in body.code().filter(|(_, inst)| inst.op.is_access()) {
            let place = region_of(inst.pointer()).expect("an access goes through a pointer");
            if is_asked && (place.may_be_foreign() || place.may_be_from_integer() && has(place, &is_buffer)) {
                return Ok(true);
            }
            let moved = before_cast(body, inst.stored_value().unwrap_or(id.into()), CastOp::PtrToInt);
            let outlives = has(place, &is_buffer) || has(place, &is_variable);
            if outlives && region_of(moved).is_some_and(|address| has(address, &is_buffer)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
