//! `spv_subgroup_*`. A name ends in the type of its value, as in `spv_subgroup_max_i32`.

use spirv::GroupOperation::{self, ExclusiveScan, InclusiveScan, Reduce};
use spirv::Op::{self as Opcode, *};
use spv_infer_ir::*;
use spv_infer_targets::lanes::truth;
use spv_infer_targets::native::effect;

use crate::call::{CallLowering, Declaration, lowering, require};
use crate::opencl::barriers::scope_operand;
use crate::opencl::groups::non_uniform_arithmetic;
use crate::opencl::work_items;
use crate::tables::look_up;

const QUERIES: [(&str, &str); 4] = [
    ("lane", "sub_group_local_id"),
    ("size", "max_sub_group_size"),
    ("id", "sub_group_id"),
    ("count", "num_sub_groups"),
];

const OPERATIONS: [(&str, GroupOperation); 3] =
    [("inclusive_", InclusiveScan), ("exclusive_", ExclusiveScan), ("", Reduce)];

pub(super) fn resolve(module: &mut Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    if let Some(query) = look_up(&QUERIES, name) {
        return work_items::by_name(module, d, query);
    }
    match name {
        "all" | "any" => {
            let opcode = if name == "all" { GroupNonUniformAll } else { GroupNonUniformAny };
            d.fits("i:i").and(lowering(move |b, call| {
                let vote = truth(b, call.args[0]);
                let answer = together(b, opcode, TypeId::BOOL, &[vote]);
                b.resize(answer, call.ty, false)
            }))
        }
        "ballot" => d.fits("v:ip").and(lowering(|b, call| {
            let vote = truth(b, call.args[0]);
            let words = b.types.vector(TypeId::I32, 4);
            let mask = together(b, GroupNonUniformBallot, words, &[vote]);
            b.store(call.args[1], mask, 4);
            mask
        })),
        _ => typed(module, d, name),
    }
}

fn typed(module: &Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    let (name, suffix) = name.rsplit_once('_')?;
    let is_float = module.types.is_float(d.result);
    let letters: &[char] = if is_float { &['f'] } else { &['i', 'u'] };
    require(suffix.strip_prefix(letters)? == module.types.bits(d.result).to_string())?;
    if name == "shuffle" {
        return d.fits("f:=i i:=i").and(lowering(|b, call| together(b, GroupNonUniformShuffle, call.ty, &call.args)));
    }
    d.fits("f:= i:=")?;
    let (kind, operation) = OPERATIONS.iter().find_map(|&(prefix, it)| Some((name.strip_prefix(prefix)?, it)))?;
    let kind = match kind {
        "sum" => "add",
        "product" => "mul",
        "min" | "max" => kind,
        "and" | "or" | "xor" if !is_float => kind,
        _ => return None,
    };
    let opcode = non_uniform_arithmetic(kind, is_float, suffix.starts_with('i'))?;
    lowering(move |b, call| {
        let operation = b.literal(operation as u32);
        together(b, opcode, call.ty, &[operation, call.args[0]])
    })
}

fn together(b: &mut Builder, opcode: Opcode, ty: TypeId, args: &[Value]) -> Value {
    let scope = scope_operand(b, Scope::Subgroup);
    effect(b, opcode, ty, &[&[scope], args].concat())
}
