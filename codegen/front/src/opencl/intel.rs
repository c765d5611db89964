//! Intel's extensions of OpenCL C. The main one has shuffles, and loads and stores of a block for the whole subgroup.
//!
//! A device that is known to have `SPV_INTEL_subgroups` gets its instructions. Any other gets SPIR-V's own shuffles, and
//! one access for each lane. Only the blocks of images have no such stand-in.

use spirv::Op::{self as Opcode, *};
use spirv::{BuiltIn, Capability};
use spv_infer_import::{round_to_bfloat, widen_bfloat};
use spv_infer_ir::*;
use spv_infer_targets::native::{self, effect};

use super::barriers::scope_operand;
use super::work_items::BuiltInInput;
use crate::call::{BuiltInCall, CallLowering, Declaration, directly, lowering, require};

pub fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let name = d.name.strip_prefix("intel_")?;
    match name.strip_prefix("sub_group_") {
        Some(name) => subgroup_function(module, d, name),
        None if name.starts_with("convert_bfloat16") => conversion(module, d, ConvertFToBF16INTEL),
        None if name.starts_with("convert_as_bfloat16") => conversion(module, d, ConvertBF16ToFINTEL),
        None if name.starts_with("round_as_tensor_float32") => conversion(module, d, RoundFToTF32INTEL),
        None => None,
    }
}

fn conversion(module: &Module, d: &Declaration, opcode: Opcode) -> Option<CallLowering> {
    let &[from] = &d.params[..] else { return None };
    require(module.types.lanes(from) == module.types.lanes(d.result))?;
    let by_bits: fn(&mut Builder, Value) -> Value = match (opcode, [from, d.result].map(|ty| module.types.lane(ty))) {
        (ConvertFToBF16INTEL, [TypeId::F32, TypeId::I16]) => round_to_bfloat,
        (ConvertBF16ToFINTEL, [TypeId::I16, TypeId::F32]) => widen_bfloat,
        (RoundFToTF32INTEL, [TypeId::F32, TypeId::F32]) => return directly(native::core(opcode, NativeKind::Lanewise)),
        _ => return None,
    };
    if d.profile.has_kernel_extension_for(Capability::BFloat16ConversionINTEL) {
        return directly(native::core(opcode, NativeKind::Lanewise));
    }
    lowering(move |b, call| by_bits(b, call.args[0]))
}

fn subgroup_function(module: &mut Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    let is_of_image = d.fits("*:h+").is_some();
    let opcode = match name {
        "shuffle" => SubgroupShuffleINTEL,
        "shuffle_xor" => SubgroupShuffleXorINTEL,
        "shuffle_down" => SubgroupShuffleDownINTEL,
        "shuffle_up" => SubgroupShuffleUpINTEL,
        _ if name.starts_with("block_read") && is_of_image => SubgroupImageBlockReadINTEL,
        _ if name.starts_with("block_write") && is_of_image => SubgroupImageBlockWriteINTEL,
        _ if name.starts_with("block_read") => SubgroupBlockReadINTEL,
        _ if name.starts_with("block_write") => SubgroupBlockWriteINTEL,
        _ if name.starts_with("media_block_read") => SubgroupImageMediaBlockReadINTEL,
        _ if name.starts_with("media_block_write") => SubgroupImageMediaBlockWriteINTEL,
        _ => return None,
    };
    if matches!(opcode, SubgroupImageMediaBlockReadINTEL | SubgroupImageMediaBlockWriteINTEL) {
        d.fits("I:Iiih v:IiiIh")?;
        // OpenCL C has the image last, and SPIR-V has it first.
        return lowering(move |b, call| {
            let mut args = call.args.clone();
            args.rotate_right(1);
            effect(b, opcode, call.ty, &args)
        });
    }
    instruction(module, d, opcode)
}

/// `None` for any instruction that none of those functions is.
pub fn instruction(module: &mut Module, d: &Declaration, opcode: Opcode) -> Option<CallLowering> {
    d.fits(match opcode {
        SubgroupShuffleINTEL | SubgroupShuffleXorINTEL => "n:=i",
        SubgroupShuffleDownINTEL | SubgroupShuffleUpINTEL => "n:==i",
        SubgroupBlockReadINTEL => "n:p",
        SubgroupBlockWriteINTEL => "v:pn",
        SubgroupImageBlockReadINTEL => "n:hI",
        SubgroupImageBlockWriteINTEL => "v:hIn",
        _ => return conversion(module, d, opcode),
    })?;
    if d.profile.has_kernel_extension_for(Capability::SubgroupShuffleINTEL) || d.fits("*:h+").is_some() {
        return lowering(move |b, call| {
            let mut args = call.args.clone();
            if b.types.is_pointer(b.ty(args[0])) {
                args[0] = b.view(args[0], b.types.lane(moved_type(b, call)));
            }
            effect(b, opcode, call.ty, &args)
        });
    }
    let inputs = [BuiltIn::SubgroupLocalInvocationId, BuiltIn::SubgroupMaxSize];
    let inputs = inputs.map(|built_in| BuiltInInput::new(module, built_in, TypeId::I32));
    lowering(move |b, call| {
        let [lane, size] = inputs.map(|input| input.load(b));
        match (opcode, &call.args[..]) {
            (SubgroupShuffleINTEL, &[value, source]) => shuffle(b, GroupNonUniformShuffle, value, source),
            (SubgroupShuffleXorINTEL, &[value, mask]) => shuffle(b, GroupNonUniformShuffleXor, value, mask),
            (SubgroupShuffleDownINTEL, &[current, next, delta]) => {
                let delta = b.resize(delta, TypeId::I32, false);
                let position = b.binary(BinOp::Add, lane, delta);
                pick_from_pair(b, [current, next], position, size)
            }
            (SubgroupShuffleUpINTEL, &[previous, current, delta]) => {
                let delta = b.resize(delta, TypeId::I32, false);
                let own = b.binary(BinOp::Add, lane, size);
                let position = b.binary(BinOp::Sub, own, delta);
                pick_from_pair(b, [previous, current], position, size)
            }
            _ => access_block(b, call, lane, size),
        }
    })
}

fn moved_type(b: &Builder, access: &BuiltInCall) -> TypeId {
    access.args.get(1).map_or(access.ty, |&stored| b.ty(stored))
}

fn shuffle(b: &mut Builder, opcode: Opcode, value: Value, operand: Value) -> Value {
    let scope = scope_operand(b, Scope::Subgroup);
    effect(b, opcode, b.ty(value), &[scope, value, operand])
}

/// The value at `position` among all lanes' first values and then their second ones.
fn pick_from_pair(b: &mut Builder, pair: [Value; 2], position: Value, size: Value) -> Value {
    let source = b.binary(BinOp::URem, position, size);
    let [first, second] = pair.map(|value| shuffle(b, GroupNonUniformShuffle, value, source));
    let is_first = b.icmp(IntPredicate::Ult, position, size);
    b.select(is_first, first, second)
}

/// Element `k` of a lane's value is at index `lane + k * size` of the block.
fn access_block(b: &mut Builder, call: &BuiltInCall, lane: Value, size: Value) -> Value {
    let ty = moved_type(b, call);
    let element = b.types.lane(ty);
    let stride = b.types.size(element) as i64;
    let count = b.types.lanes(ty);
    let place = |row: u32| b.offset(call.args[0], 0, &[(lane, stride), (size, stride * i64::from(row))]);
    let places: Vec<Value> = (0..count).map(place).collect();
    let Some(&stored) = call.args.get(1) else {
        let elements: Vec<Value> = places.into_iter().map(|place| b.load_aligned(element, place)).collect();
        return b.join_lanes(ty, &elements);
    };
    for (place, value) in places.into_iter().zip(b.split_lanes(stored)) {
        b.store_aligned(place, value);
    }
    stored
}
