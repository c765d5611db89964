//! Where a work item stands in its launch.
//!
//! `get_global_id(1)` loads the input variable `GlobalInvocationId`, and takes lane 1.

use spirv::BuiltIn::{self, *};
use spv_infer_ir::edit::addresses::load_variable;
use spv_infer_ir::*;
use spv_infer_targets::{Profile, native};

use crate::call::{CallLowering, Declaration, lowering};
use crate::tables::look_up;

const FUNCTIONS: [(&str, BuiltIn); 22] = [
    ("global_id", GlobalInvocationId),
    ("local_id", LocalInvocationId),
    ("group_id", WorkgroupId),
    ("global_size", GlobalSize),
    ("local_size", WorkgroupSize),
    ("enqueued_local_size", EnqueuedWorkgroupSize),
    ("num_groups", NumWorkgroups),
    ("global_offset", GlobalOffset),
    ("work_dim", WorkDim),
    ("global_linear_id", GlobalLinearId),
    ("local_linear_id", LocalInvocationIndex),
    ("sub_group_size", SubgroupSize),
    ("max_sub_group_size", SubgroupMaxSize),
    ("num_sub_groups", NumSubgroups),
    ("enqueued_num_sub_groups", NumEnqueuedSubgroups),
    ("sub_group_id", SubgroupId),
    ("sub_group_local_id", SubgroupLocalInvocationId),
    ("sub_group_eq_mask", SubgroupEqMask),
    ("sub_group_ge_mask", SubgroupGeMask),
    ("sub_group_gt_mask", SubgroupGtMask),
    ("sub_group_le_mask", SubgroupLeMask),
    ("sub_group_lt_mask", SubgroupLtMask),
];

pub fn by_name(module: &mut Module, declaration: &Declaration, name: &str) -> Option<CallLowering> {
    query(module, declaration, look_up(&FUNCTIONS, name)?, None)
}

/// A function that gives a built-in value: whole, or one lane, which is `axis` or else its argument.
pub fn query(module: &mut Module, d: &Declaration, built_in: BuiltIn, axis: Option<u32>) -> Option<CallLowering> {
    let id_type = id_type(&module.types, d.profile);
    let ty = value_type(&mut module.types, built_in, id_type)?;
    let lanes = module.types.lanes(ty);
    let whole = axis.is_none() && d.params.is_empty();
    match axis {
        _ if whole && module.types.lanes(d.result) != lanes => return None,
        _ if whole => d.fits("I:")?,
        Some(_) => d.fits("i:")?,
        None => d.fits("i:i")?,
    }
    let variable = BuiltInInput::new(module, built_in, ty);
    let is_size = matches!(built_in, GlobalSize | WorkgroupSize | EnqueuedWorkgroupSize | NumWorkgroups);
    lowering(move |b, call| {
        let value = variable.load(b);
        if whole {
            return b.resize(value, call.ty, false);
        }
        // Past the last axis, a size is 1 and an id is 0.
        let axis = axis.map_or_else(|| call.args[0], |axis| b.u32(axis));
        let lane = lane_or(b, value, axis, is_size.into());
        b.resize(lane, call.ty, false)
    })
}

/// One lane of a value, or `beyond` if it has no such lane.
pub fn lane_or(b: &mut Builder, value: Value, axis: Value, beyond: i64) -> Value {
    let ty = b.ty(value);
    let beyond = b.module.int(b.types.lane(ty), beyond);
    match b.as_bits(axis) {
        Some(axis) if axis >= b.types.lanes(ty).into() => beyond,
        Some(axis) if b.types.is_vector(ty) => b.extract(value, axis as u32),
        _ => b.split_lanes(value).into_iter().zip(0..).fold(beyond, |other, (lane, position)| {
            let chosen = b.icmp_imm(IntPredicate::Eq, axis, position);
            b.select(chosen, lane, other)
        }),
    }
}

/// The integer in which the device gives the ids and sizes of a launch.
pub fn id_type(types: &Types, profile: &Profile) -> TypeId {
    if profile.integers.has_pointer_sized_ids { types.size_t() } else { TypeId::I32 }
}

/// `None` for a built-in that no compute stage has.
pub fn value_type(types: &mut Types, built_in: BuiltIn, id_type: TypeId) -> Option<TypeId> {
    FUNCTIONS.iter().find(|function| function.1 == built_in)?;
    Some(match built_in {
        GlobalLinearId | LocalInvocationIndex => id_type,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            types.vector(TypeId::I32, 4)
        }
        WorkDim | SubgroupSize | SubgroupMaxSize | NumSubgroups | NumEnqueuedSubgroups => TypeId::I32,
        SubgroupId | SubgroupLocalInvocationId => TypeId::I32,
        _ => types.vector(id_type, 3),
    })
}

/// The variable that holds a built-in value.
#[derive(Clone, Copy)]
pub struct BuiltInInput {
    address: Value,
    ty: TypeId,
}

impl BuiltInInput {
    /// Finds the module's variable, or adds it.
    pub fn new(module: &mut Module, built_in: BuiltIn, ty: TypeId) -> Self {
        let known = module.live_globals().rfind(|(_, global)| built_in_of(global) == Some(built_in)).map(|(id, _)| id);
        let global = known.unwrap_or_else(|| {
            let decorations = vec![native::decoration(spirv::Decoration::BuiltIn, &[built_in as u32])];
            let name = format!("__spirv_BuiltIn{built_in:?}");
            module.globals.push(Global { decorations, is_constant: true, ..Global::new(&name, Space::INPUT, ty) })
        });
        Self { address: module.address_of(global), ty: module.globals[global].ty }
    }

    pub fn load(self, b: &mut Builder) -> Value {
        b.load(self.ty, self.address, b.types.align(self.ty) as u32)
    }

    /// For a pass that follows the lowering of pointers.
    pub fn load_typed(self, b: &mut Builder) -> Value {
        let variable = b.as_global(self.address).expect("it is a variable");
        load_variable(b, variable)
    }
}

pub fn built_in_of(global: &Global) -> Option<BuiltIn> {
    if global.space != Space::INPUT {
        return None;
    }
    let decoration = native::find_decoration(&global.decorations, spirv::Decoration::BuiltIn)?;
    BuiltIn::from_u32(decoration.operands.first()?.as_int()? as u32)
}
