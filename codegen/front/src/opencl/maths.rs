//! The maths, integer, common and geometric functions, which are instructions of `OpenCL.std` under the same names.
//!
//! The grammar is the table: `cbrt` is looked up as it is, and `max` on `uint` as `u_max`. A scalar that stands beside
//! a vector is repeated in each lane.

use rspirv::grammar::{ExtInstOp, ExtendedInstruction, OPENCL_STD_100_INSTRUCTION_TABLE};
use spirv::OpenclStd100Op::{self as Std, *};
use spv_infer_ir::*;
use spv_infer_targets::{Dialect, native};

use crate::call::{CallLowering, Declaration, directly, lowering, require};

pub fn by_name(module: &mut Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    let first = *d.params.first()?;
    if name == "dot" && d.params == [first; 2] && module.types.is_bfloat(first) && first != d.result {
        return directly(native::core(spirv::Op::Dot, NativeKind::Pure));
    } else if name == "dot" {
        d.fits("f:FF")?;
        require(d.params[1] == first && module.types.lane(first) == d.result)?;
        let dot = native::core(spirv::Op::Dot, NativeKind::Pure);
        return directly(if module.types.is_vector(first) { dot } else { Op::Binary(BinOp::FMul) });
    }
    let found = match name {
        "min" | "max" if module.types.is_float(first) => grammar(&format!("f{name}_common")),
        "clamp" if module.types.is_float(first) => grammar("fclamp"),
        _ if module.types.is_float(first) => grammar(name),
        _ => grammar(&format!("{}_{name}", if d.is_signed(0) { 's' } else { 'u' })).or_else(|| grammar(name)),
    };
    instruction(module, d, found?)
}

pub fn grammar(name: &str) -> Option<&'static ExtendedInstruction<'static>> {
    OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|instruction| instruction.opname == name)
}

/// Any instruction of `OpenCL.std` that computes on its arguments, as opposed to loading or printing.
pub fn instruction(module: &mut Module, d: &Declaration, found: &ExtendedInstruction) -> Option<CallLowering> {
    let ExtInstOp::OpenclStd100(opcode) = found.opcode else { return None };
    let types = &mut module.types;
    let result = d.result;
    let lanes = types.lanes(d.result);
    let is_like_result =
        |types: &Types, ty| types.lane(ty) == types.lane(result) && [1, lanes].contains(&types.lanes(ty));
    let (pattern, uniform) = match opcode {
        fract | modf | sincos | frexp | lgamma_r => ("F:Fp", 1),
        remquo => ("F:FFp", 2),
        ldexp | pown | rootn => ("F:FI", 1),
        ilogb => ("I:F", 0),
        nan => ("F:I", 0),
        length | fast_length | distance | fast_distance => ("f:F f:FF", 0),
        s_upsample | u_upsample => ("I:II", 0),
        select => ("n:nnI", 2),
        bitselect => ("n:nnn", 3),
        shuffle | shuffle2 => ("n:nI n:nnI", 0),
        _ if (opcode as u32) < s_abs as u32 => ("F:F F:FF F:FFF", d.params.len()),
        _ if (vloadn as u32..=prefetch as u32).contains(&(opcode as u32)) => return None,
        _ => ("I:I I:II I:III", d.params.len()),
    };
    d.fits(pattern)?;
    require(d.params.len() == found.operands.len())?;
    require(d.params[..uniform].iter().all(|&ty| is_like_result(types, ty)))?;
    let last = d.params[d.params.len() - 1];
    let is_in_range = match opcode {
        ldexp | pown | rootn | s_mul24 | u_mul24 | s_mad24 | u_mad24 => types.lane(last) == TypeId::I32,
        ilogb => types.lane(result) == TypeId::I32,
        nan | select => types.bits(last) == types.bits(result),
        cross => matches!(lanes, 3 | 4),
        length | distance | normalize | fast_length | fast_distance | fast_normalize => types.lanes(last) <= 4,
        _ => true,
    };
    let kind = is_in_range.then(|| kind_of(opcode))?;
    let splats = kind == NativeKind::Lanewise;
    require(!splats || d.params.iter().all(|&ty| [1, lanes].contains(&types.lanes(ty))))?;
    let pointee = if matches!(opcode, fract | modf | sincos) { result } else { types.with_lane(result, TypeId::I32) };
    // `GLSL.std.450` has no instruction that gives both.
    if opcode == sincos && d.profile.dialect() == Dialect::Shader {
        return give_sine_store_cosine([sin, cos]);
    }
    let op = native::opencl(opcode, kind);
    lowering(move |b, call| {
        let operand = |&arg: &Value| match b.types.is_pointer(b.ty(arg)) {
            true => b.view(arg, pointee),
            false if splats => b.splat(arg, call.ty),
            false => arg,
        };
        let args: Args = call.args.iter().map(operand).collect();
        b.emit(op.clone(), call.ty, &args)
    })
}

/// `sincos` as OpenCL has it, from the two functions.
pub fn give_sine_store_cosine([sine, cosine]: [Std; 2]) -> Option<CallLowering> {
    lowering(move |b, call| {
        store_result(b, cosine, call.args[0], call.args[1]);
        extended(b, sine, &call.args[..1])
    })
}

/// `sincos` as C has it, which stores both results.
pub fn store_sine_and_cosine(d: &Declaration, [sine, cosine]: [Std; 2]) -> Option<CallLowering> {
    d.fits("v:fpp")?;
    lowering(move |b, call| {
        store_result(b, sine, call.args[0], call.args[1]);
        store_result(b, cosine, call.args[0], call.args[2]);
        call.args[0]
    })
}

fn store_result(b: &mut Builder, function: Std, argument: Value, pointer: Value) {
    let result = extended(b, function, &[argument]);
    b.store(pointer, result, b.types.align(b.ty(result)) as u32);
}

fn kind_of(opcode: Std) -> NativeKind {
    match opcode {
        fract | modf | sincos | frexp | lgamma_r | remquo => NativeKind::Effect,
        cross | distance | length | normalize | fast_distance | fast_length | fast_normalize => NativeKind::Pure,
        // `select` reads a scalar's condition and a lane's differently.
        select | shuffle | shuffle2 => NativeKind::Pure,
        _ => NativeKind::Lanewise,
    }
}

/// Emits an instruction of `OpenCL.std` whose result has the type of its first operand.
pub fn extended(b: &mut Builder, opcode: Std, args: &[Value]) -> Value {
    b.emit(native::opencl(opcode, kind_of(opcode)), b.ty(args[0]), args)
}
