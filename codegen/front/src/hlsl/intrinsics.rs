//! The `llvm.spv.*` intrinsics that a front end can emit, other than those of resources.

use spirv::{
    BuiltIn, GlslStd450Op as Glsl, GroupOperation, MemorySemantics as Semantics, Op as Opcode, OpenclStd100Op as Std,
};
use spv_infer_ir::*;
use spv_infer_targets::lanes::{fold_lanes, highest_bit, truth, with_lanes};
use spv_infer_targets::native::{effect, glsl};
use spv_infer_targets::{Dialect, native};

use super::resources::stem;
use crate::call::{CallLowering, Declaration, directly, lowering};
use crate::opencl::barriers::{BUFFERS_AND_SHARED, control_barrier, memory_barrier};
use crate::opencl::maths::extended;
use crate::opencl::{atomics, bits, maths, memory, work_items};

#[derive(Clone, Copy)]
enum Meaning {
    Input(BuiltIn),
    /// An instruction of `GLSL.std.450` that works lane by lane.
    Lanewise(Glsl),
    Geometric(Glsl),
    Core(Opcode, NativeKind),
    /// An instruction of the sub-group.
    Wave(Opcode),
    /// A reduction over the sub-group, of integers and of floats.
    Reduce(Opcode, Opcode),
    /// The same over the lanes before this one.
    Scan(Opcode, Opcode),
    /// A swap within a quad, in this direction.
    Quad(u32),
    /// Orders these kinds of memory for the device, and if so told waits for the workgroup.
    Barrier(Semantics, bool),
    Code(fn(&mut Builder, &[Value], TypeId) -> Value),
}
use Meaning::*;

const OF_DEVICE: Semantics = Semantics::CROSS_WORKGROUP_MEMORY.union(Semantics::IMAGE_MEMORY);

const INTRINSICS: &[(&str, &str, Meaning)] = &[
    ("thread.id", "i:i", Input(BuiltIn::GlobalInvocationId)),
    ("group.id", "i:i", Input(BuiltIn::WorkgroupId)),
    ("thread.id.in.group", "i:i", Input(BuiltIn::LocalInvocationId)),
    ("workgroup.size", "i:i", Input(BuiltIn::WorkgroupSize)),
    ("global.size", "i:i", Input(BuiltIn::GlobalSize)),
    ("global.offset", "i:i", Input(BuiltIn::GlobalOffset)),
    ("num.workgroups", "i:i", Input(BuiltIn::NumWorkgroups)),
    ("flattened.thread.id.in.group", "i:", Input(BuiltIn::LocalInvocationIndex)),
    ("subgroup.size", "i:", Input(BuiltIn::SubgroupSize)),
    ("num.subgroups", "i:", Input(BuiltIn::NumSubgroups)),
    ("subgroup.id", "i:", Input(BuiltIn::SubgroupId)),
    ("subgroup.local.invocation.id", "i:", Input(BuiltIn::SubgroupLocalInvocationId)),
    ("subgroup.max.size", "i:", Input(BuiltIn::SubgroupMaxSize)),
    ("wave.get.lane.count", "i:", Input(BuiltIn::SubgroupMaxSize)),
    ("degrees", "F:F", Code(|b, args, _| extended(b, Std::degrees, args))),
    ("radians", "F:F", Code(|b, args, _| extended(b, Std::radians, args))),
    ("rsqrt", "F:F", Code(|b, args, _| extended(b, Std::rsqrt, args))),
    ("smoothstep", "F:FFF", Code(|b, args, _| extended(b, Std::smoothstep, args))),
    ("frac", "F:F", Lanewise(Glsl::Fract)),
    ("lerp", "F:FFF", Lanewise(Glsl::FMix)),
    ("step", "F:FF", Lanewise(Glsl::Step)),
    ("uclamp", "I:III", Lanewise(Glsl::UClamp)),
    ("sclamp", "I:III", Lanewise(Glsl::SClamp)),
    ("nclamp", "F:FFF", Lanewise(Glsl::NClamp)),
    ("cross", "F:FF", Geometric(Glsl::Cross)),
    ("distance", "f:FF", Geometric(Glsl::Distance)),
    ("length", "f:F", Geometric(Glsl::Length)),
    ("normalize", "F:F", Geometric(Glsl::Normalize)),
    ("faceforward", "F:FFF", Geometric(Glsl::FaceForward)),
    ("reflect", "F:FF", Geometric(Glsl::Reflect)),
    ("refract", "F:FFf", Geometric(Glsl::Refract)),
    ("isinf", "I:F", Core(Opcode::IsInf, NativeKind::Lanewise)),
    ("isnan", "I:F", Core(Opcode::IsNan, NativeKind::Lanewise)),
    ("isfinite", "I:F", Core(Opcode::IsFinite, NativeKind::Lanewise)),
    ("isnormal", "I:F", Core(Opcode::IsNormal, NativeKind::Lanewise)),
    ("fdot", "f:FF", Core(Opcode::Dot, NativeKind::Pure)),
    ("ddx", "F:F", Core(Opcode::DPdx, NativeKind::Effect)),
    ("ddy", "F:F", Core(Opcode::DPdy, NativeKind::Effect)),
    ("ddx.coarse", "F:F", Core(Opcode::DPdxCoarse, NativeKind::Effect)),
    ("ddy.coarse", "F:F", Core(Opcode::DPdyCoarse, NativeKind::Effect)),
    ("ddx.fine", "F:F", Core(Opcode::DPdxFine, NativeKind::Effect)),
    ("ddy.fine", "F:F", Core(Opcode::DPdyFine, NativeKind::Effect)),
    ("fwidth", "F:F", Core(Opcode::Fwidth, NativeKind::Effect)),
    ("discard", "v:", Core(Opcode::DemoteToHelperInvocation, NativeKind::Effect)),
    ("wave.all", "i:i", Wave(Opcode::GroupNonUniformAll)),
    ("wave.any", "i:i", Wave(Opcode::GroupNonUniformAny)),
    ("wave.ballot", "I:i", Wave(Opcode::GroupNonUniformBallot)),
    ("subgroup.ballot", "I:i", Wave(Opcode::GroupNonUniformBallot)),
    ("wave.all.equal", "I:n", Code(all_equal)),
    ("wave.product", "n:n", Reduce(Opcode::GroupNonUniformIMul, Opcode::GroupNonUniformFMul)),
    ("wave.reduce.and", "I:I", Reduce(Opcode::GroupNonUniformBitwiseAnd, Opcode::GroupNonUniformBitwiseAnd)),
    ("wave.reduce.or", "I:I", Reduce(Opcode::GroupNonUniformBitwiseOr, Opcode::GroupNonUniformBitwiseOr)),
    ("wave.reduce.xor", "I:I", Reduce(Opcode::GroupNonUniformBitwiseXor, Opcode::GroupNonUniformBitwiseXor)),
    ("wave.prefix.sum", "n:n", Scan(Opcode::GroupNonUniformIAdd, Opcode::GroupNonUniformFAdd)),
    ("wave.prefix.product", "n:n", Scan(Opcode::GroupNonUniformIMul, Opcode::GroupNonUniformFMul)),
    ("subgroup.prefix.bit.count", "i:i", Code(|b, args, ty| count_votes(b, GroupOperation::ExclusiveScan, args, ty))),
    ("quad.read.across.x", "n:n", Quad(0)),
    ("quad.read.across.y", "n:n", Quad(1)),
    ("quad.read.across.diagonal", "n:n", Quad(2)),
    ("wave.is.first.lane", "i:", Wave(Opcode::GroupNonUniformElect)),
    ("wave.readlane", "n:ni", Wave(Opcode::GroupNonUniformShuffle)),
    ("wave.reduce.sum", "n:n", Reduce(Opcode::GroupNonUniformIAdd, Opcode::GroupNonUniformFAdd)),
    ("wave.reduce.max", "n:n", Reduce(Opcode::GroupNonUniformSMax, Opcode::GroupNonUniformFMax)),
    ("wave.reduce.min", "n:n", Reduce(Opcode::GroupNonUniformSMin, Opcode::GroupNonUniformFMin)),
    ("wave.reduce.umax", "n:n", Reduce(Opcode::GroupNonUniformUMax, Opcode::GroupNonUniformFMax)),
    ("wave.reduce.umin", "n:n", Reduce(Opcode::GroupNonUniformUMin, Opcode::GroupNonUniformFMin)),
    ("wave.active.countbits", "i:i", Code(|b, args, ty| count_votes(b, GroupOperation::Reduce, args, ty))),
    ("all", "i:n", Code(|b, args, _| fold_conditions(b, BinOp::And, args[0]))),
    ("any", "i:n", Code(|b, args, _| fold_conditions(b, BinOp::Or, args[0]))),
    ("saturate", "F:F", Code(saturate)),
    ("sdot", "i:II", Code(integer_dot)),
    ("udot", "i:II", Code(integer_dot)),
    ("dot4add.i8packed", "i:iii", Code(|b, args, _| packed_dot(b, args, true))),
    ("dot4add.u8packed", "i:iii", Code(|b, args, _| packed_dot(b, args, false))),
    ("sign", "I:n", Code(sign)),
    ("firstbituhigh", "I:I", Code(|b, args, _| highest_bit(b, args[0]))),
    ("firstbitshigh", "I:I", Code(highest_significant_bit)),
    ("firstbitlow", "I:I", Code(lowest_bit)),
    ("unpackhalf2x16", "F:i", Code(unpack_halves)),
    ("group.memory.barrier.with.group.sync", "v:", Code(barrier)),
    ("group.memory.barrier", "v:", Barrier(Semantics::WORKGROUP_MEMORY, false)),
    ("device.memory.barrier", "v:", Barrier(OF_DEVICE, false)),
    ("device.memory.barrier.with.group.sync", "v:", Barrier(OF_DEVICE, true)),
    ("all.memory.barrier", "v:", Barrier(OF_DEVICE.union(Semantics::WORKGROUP_MEMORY), false)),
    ("all.memory.barrier.with.group.sync", "v:", Barrier(OF_DEVICE.union(Semantics::WORKGROUP_MEMORY), true)),
    ("interlocked.add", "i:p=", Code(|b, args, ty| atomics::relaxed(b, AtomicOp::Add, ty, args))),
    ("interlocked.or", "i:p=", Code(|b, args, ty| atomics::relaxed(b, AtomicOp::Or, ty, args))),
    ("packhalf2x16", "i:F", Code(pack_halves)),
    ("resource.nonuniformindex", "i:i", Code(|_, args, _| args[0])),
    ("expect", "I:II", Code(|_, args, _| args[0])),
    ("assume", "v:i", Code(|_, args, _| args[0])),
];

pub(crate) fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let name = if d.name == "__hlsl_wave_get_lane_index" { "subgroup.local.invocation.id" } else { stem(d.name)? };
    if name == "generic.cast.to.ptr.explicit" {
        return memory::checked_cast(d);
    }
    if let Some(lowering) = name.strip_prefix("resource.").and_then(|name| super::sampling::resolve(module, d, name)) {
        return Some(lowering);
    }
    let &(_, pattern, meaning) = INTRINSICS.iter().find(|intrinsic| intrinsic.0 == name)?;
    d.fits(pattern)?;
    let needs_words = name.starts_with("dd") || name == "fwidth";
    match meaning {
        Input(built_in) => work_items::query(module, d, built_in, None),
        Lanewise(function) if d.profile.dialect() == Dialect::Kernel => {
            let name = match function {
                Glsl::UClamp => "u_clamp",
                Glsl::SClamp => "s_clamp",
                Glsl::NClamp => "fclamp",
                Glsl::FMix => "mix",
                _ => name,
            };
            maths::instruction(module, d, maths::grammar(name)?)
        }
        Lanewise(function) => lowering(move |b, call| {
            let args: Args = call.args.iter().map(|&arg| b.splat(arg, call.ty)).collect();
            glsl(b, function, &args)
        }),
        Geometric(function) if d.profile.dialect() == Dialect::Shader => {
            directly(native::glsl_op(function, NativeKind::Pure))
        }
        Geometric(_) => maths::by_name(module, d, name),
        // A derivative is of 32-bit floats only.
        Core(opcode, _) if needs_words && module.types.lane(d.result) == TypeId::F16 => lowering(move |b, call| {
            let floats = b.types.with_lane(call.ty, TypeId::F32);
            let wide = b.cast(CastOp::FpExt, call.args[0], floats);
            let derivative = effect(b, opcode, floats, &[wide]);
            b.cast(CastOp::FpTrunc, derivative, call.ty)
        }),
        Core(opcode, kind) => directly(native::core(opcode, kind)),
        Wave(opcode) => lowering(move |b, call| wave(b, opcode, call.ty, &call.args)),
        Reduce(integers, floats) | Scan(integers, floats) => {
            let opcode = if module.types.is_float(d.result) { floats } else { integers };
            let is_scan = matches!(meaning, Scan(..));
            let operation = if is_scan { GroupOperation::ExclusiveScan } else { GroupOperation::Reduce };
            lowering(move |b, call| combine(b, opcode, operation, call.ty, call.args[0]))
        }
        Quad(direction) => lowering(move |b, call| {
            let direction = b.u32(direction);
            wave(b, Opcode::GroupNonUniformQuadSwap, call.ty, &[call.args[0], direction])
        }),
        Barrier(storage, waits) => lowering(move |b, _| {
            let scope = if storage == Semantics::WORKGROUP_MEMORY { Scope::Workgroup } else { Scope::Device };
            match waits {
                true => control_barrier(b, Scope::Workgroup, scope, storage),
                false => memory_barrier(b, scope, Ordering::AcquireRelease, storage),
            }
        }),
        Code(emit) => lowering(move |b, call| emit(b, &call.args, call.ty)),
    }
}

fn wave(b: &mut Builder, opcode: Opcode, ty: TypeId, args: &[Value]) -> Value {
    let scope = b.u32(spirv::Scope::Subgroup as u32);
    effect(b, opcode, ty, &[&[scope], args].concat())
}

fn combine(b: &mut Builder, opcode: Opcode, operation: GroupOperation, ty: TypeId, value: Value) -> Value {
    let operation = b.literal(operation as u32);
    wave(b, opcode, ty, &[operation, value])
}

fn count_votes(b: &mut Builder, operation: GroupOperation, args: &[Value], ty: TypeId) -> Value {
    let mask = b.types.vector(TypeId::I32, 4);
    let votes = wave(b, Opcode::GroupNonUniformBallot, mask, args);
    combine(b, Opcode::GroupNonUniformBallotBitCount, operation, ty, votes)
}

/// HLSL answers for each component of a vector, and SPIR-V for the whole.
fn all_equal(b: &mut Builder, args: &[Value], ty: TypeId) -> Value {
    let components = b.split_lanes(args[0]).into_iter();
    let answers: Vec<Value> =
        components.map(|it| wave(b, Opcode::GroupNonUniformAllEqual, TypeId::BOOL, &[it])).collect();
    b.join_lanes(ty, &answers)
}

fn pack_halves(b: &mut Builder, args: &[Value], ty: TypeId) -> Value {
    let pair = with_lanes(b, args[0], 2);
    b.emit(native::glsl_op(Glsl::PackHalf2x16, NativeKind::Pure), ty, &[pair])
}

fn barrier(b: &mut Builder, _: &[Value], _: TypeId) -> Value {
    control_barrier(b, Scope::Workgroup, Scope::Workgroup, BUFFERS_AND_SHARED)
}

fn fold_conditions(b: &mut Builder, op: BinOp, value: Value) -> Value {
    let zero = b.module.zero(b.ty(value));
    let is_float = b.types.is_float(b.ty(value));
    let conditions = if is_float { b.fcmp(FloatPredicate::Une, value, zero) } else { truth(b, value) };
    fold_lanes(b, op, conditions)
}

fn saturate(b: &mut Builder, args: &[Value], ty: TypeId) -> Value {
    let [zero, one] = [0.0, 1.0].map(|limit| b.float(ty, limit));
    extended(b, Std::fclamp, &[args[0], zero, one])
}

fn integer_dot(b: &mut Builder, args: &[Value], _: TypeId) -> Value {
    let products = b.binary(BinOp::Mul, args[0], args[1]);
    fold_lanes(b, BinOp::Add, products)
}

fn packed_dot(b: &mut Builder, args: &[Value], signed: bool) -> Value {
    let [accumulator, left, right] = leading(args);
    let sum = bits::byte_dot(b, [left, right], [signed; 2]);
    b.binary(BinOp::Add, accumulator, sum)
}

fn sign(b: &mut Builder, args: &[Value], ty: TypeId) -> Value {
    if b.types.is_float(b.ty(args[0])) {
        let sign = glsl(b, Glsl::FSign, args);
        return b.cast(CastOp::FpToSi, sign, ty);
    }
    let sign = glsl(b, Glsl::SSign, args);
    b.resize(sign, ty, true)
}

/// The highest bit that differs from the sign.
fn highest_significant_bit(b: &mut Builder, args: &[Value], _: TypeId) -> Value {
    let sign_bits = b.binary_imm(BinOp::AShr, args[0], i64::from(b.types.lane_bits(b.ty(args[0]))) - 1);
    let differing = b.binary(BinOp::Xor, args[0], sign_bits);
    highest_bit(b, differing)
}

fn lowest_bit(b: &mut Builder, args: &[Value], ty: TypeId) -> Value {
    if b.ty(args[0]) == ty {
        return glsl(b, Glsl::FindILsb, args);
    }
    let zero = b.module.zero(b.ty(args[0]));
    let negated = b.binary(BinOp::Sub, zero, args[0]);
    let alone = b.binary(BinOp::And, args[0], negated);
    highest_bit(b, alone)
}

fn unpack_halves(b: &mut Builder, args: &[Value], ty: TypeId) -> Value {
    let pair = b.types.vector(TypeId::F32, 2);
    let pair = b.emit(native::glsl_op(Glsl::UnpackHalf2x16, NativeKind::Pure), pair, args);
    with_lanes(b, pair, b.types.lanes(ty))
}
