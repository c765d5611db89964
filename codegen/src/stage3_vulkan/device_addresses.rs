//! Decides whether a module's buffers must be passed as device addresses.
//!
//! A bound buffer's address is a tag that means something only in its own launch. That will not do for a kernel that
//! keeps one in a buffer or a variable, nor for one that follows an address which was left there.

use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::{Object, Region, Regions};

use crate::reflection::Abi;
use crate::support::host_facts::is_program_variable;
use crate::target::Profile;

pub(super) fn are_needed(module: &Module, profile: &Profile) -> Result<bool> {
    let can_pass = profile.pointers.has_device_addresses && module.types.data_layout.pointer_bits == 64;
    if !can_pass || !profile.host.has(Abi::LastingAddresses) {
        return Ok(false);
    }
    let regions = Regions::solve(module)?;
    let is_buffer = |object: Object| {
        let Object::Param((function, id)) = object else { return false };
        let space = module.types.space(module.body(function)[id].ty);
        space == Some(Space::GLOBAL) || space == Some(Space::CONSTANT)
    };
    let is_variable = |object| matches!(object, Object::Global(id) if is_program_variable(&module.globals[id]));
    let has = |region: &Region, wanted: &dyn Fn(Object) -> bool| region.objects().any(|it| wanted(regions.objects[it]));
    for (function, body) in module.bodies() {
        let region_of = |value| regions.of_value(module, function, value).map(|form| regions.region(&form));
        for (id, inst) in body.code().filter(|(_, inst)| inst.op.is_access()) {
            let place = region_of(inst.pointer()).expect("an access goes through a pointer");
            if place.may_be_foreign() || place.may_be_from_integer() && has(place, &is_buffer) {
                return Ok(true);
            }
            let mut moved = inst.stored_value().unwrap_or(id.into());
            if let Some(cast) = body.definition(moved).filter(|it| it.op == Op::Cast(CastOp::PtrToInt)) {
                moved = cast.pointer();
            }
            let outlives = has(place, &is_buffer) || has(place, &is_variable);
            if outlives && region_of(moved).is_some_and(|address| has(address, &is_buffer)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
