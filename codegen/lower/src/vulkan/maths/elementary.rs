//! Calls the functions in `codegen/runtime/elementary`. Each takes `float`s or `double`s, and most take one lane.

use spirv::OpenclStd100Op::{self as Std, *};
use spv_infer_ir::*;
use spv_infer_runtime::{Library, call_declared};
use spv_infer_targets::Floats;
use spv_infer_targets::lanes::with_lanes;

use super::{conversions, floats};

/// Defines the functions that have been called, and gives them.
pub(super) fn link(module: &mut Module) -> Result<Vec<FuncId>> {
    let mut linked = Vec::new();
    for library in Library::elementary() {
        linked.extend(library.link(module, &[], |symbol| library.find(symbol))?);
    }
    Ok(linked)
}

/// Whether the library has the instruction, for lanes of this type.
pub(super) fn has(opcode: Std, lane: TypeId) -> bool {
    let name = symbol(&format!("{opcode:?}"), computed_as(lane), false);
    let is_named = Library::elementary().iter().any(|library| library.find(&name).is_some());
    matches!(opcode, sin | cos | length | distance | normalize) || is_named
}

/// Halves are computed as floats.
fn computed_as(lane: TypeId) -> TypeId {
    if lane == TypeId::F64 { lane } else { TypeId::F32 }
}

fn symbol(name: &str, lane: TypeId, is_fused: bool) -> String {
    format!("elementary.{name}.f{}{}", if lane == TypeId::F64 { 64 } else { 32 }, if is_fused { ".fused" } else { "" })
}

/// One call. The result has the type `ty`.
pub(super) fn call(b: &mut Builder, device: Floats, name: &str, ty: TypeId, args: &[Value]) -> Value {
    let lane = computed_as(b.types.lane(b.ty(args[0])));
    let bits = b.types.lane_bits(lane);
    let is_fused = device.fused_widths.contains(bits) || device.fma_instruction_widths.contains(bits);
    let passed_as = |b: &mut Builder, ty| match ty {
        _ if b.types.is_int(ty) => TypeId::I32,
        _ if b.types.is_float(ty) => b.types.with_lane(ty, lane),
        _ => ty,
    };
    let convert = |b: &mut Builder, value, ty| {
        if b.types.is_int(ty) { b.resize(value, ty, true) } else { b.resize_float(value, ty) }
    };
    let mut passed = Args::new();
    for &arg in args {
        let wanted = passed_as(b, b.ty(arg));
        passed.push(convert(b, arg, wanted));
    }
    let result = passed_as(b, ty);
    let result = call_declared(b, &symbol(name, lane, is_fused), &passed, result);
    convert(b, result, ty)
}

/// A call for each lane.
pub(super) fn map(b: &mut Builder, device: Floats, name: &str, ty: TypeId, args: &[Value]) -> Value {
    b.map_lanes(ty, args, |b, lane| call(b, device, name, b.types.lane(ty), lane))
}

/// A correctly rounded division or square root. A `float` is wide enough to round halves only once.
pub(super) fn map_exactly(b: &mut Builder, device: Floats, name: &str, args: &[Value]) -> Value {
    b.map_lanes(b.ty(args[0]), args, |b, lane| match b.ty(lane[0]) {
        TypeId::F16 => conversions::through_float(b, lane, |b, floats| call(b, device, name, TypeId::F32, floats)),
        ty => call(b, device, name, ty, lane),
    })
}

pub(super) fn sine_and_cosine(b: &mut Builder, device: Floats, angle: Value) -> [Value; 2] {
    let ty = b.ty(angle);
    let lane = b.types.lane(ty);
    let pair = b.types.vector(lane, 2);
    let mut cosines = Vec::new();
    let sines = b.map_lanes(ty, &[angle], |b, angle| {
        let both = call(b, device, "sincos", pair, angle);
        cosines.push(b.extract(both, 1));
        b.extract(both, 0)
    });
    [sines, b.join_lanes(ty, &cosines)]
}

/// Any instruction that the library `has`, but the sine and the cosine.
pub(super) fn lower(b: &mut Builder, device: Floats, opcode: Std, ty: TypeId, args: &[Value]) -> Value {
    let name = format!("{opcode:?}");
    match opcode {
        distance => {
            let difference = b.binary(BinOp::FSub, args[0], args[1]);
            lower(b, device, length, ty, &[difference])
        }
        length | normalize => {
            let count = b.types.lanes(b.ty(args[0]));
            let padded = with_lanes(b, args[0], 4);
            let result = if opcode == length { ty } else { b.ty(padded) };
            let result = call(b, device, &format!("{name}{count}"), result, &[padded]);
            if opcode == length { result } else { with_lanes(b, result, count) }
        }
        frexp | lgamma_r | remquo => {
            let (&out, args) = args.split_last().expect("these take a pointer");
            let slot = b.alloca(TypeId::I32);
            let generic = b.types.ptr(Space::GENERIC);
            let pointer = b.cast(CastOp::Space, slot, generic);
            let mut seconds = Vec::new();
            let first = b.map_lanes(ty, args, |b, lane| {
                let value = call(b, device, &name, b.types.lane(ty), &[lane, &[pointer]].concat());
                seconds.push(b.load(TypeId::I32, slot, 4));
                value
            });
            let second = b.types.with_lane(ty, TypeId::I32);
            let second = b.join_lanes(second, &seconds);
            floats::store_result(b, out, second);
            first
        }
        _ => map(b, device, &name, ty, args),
    }
}
