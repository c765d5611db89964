//! The functions of libdevice, for a build that has not linked it. Each is an operation, or else a function of `maths`.

use spirv::FPRoundingMode::*;
use spirv::OpenclStd100Op as Std;
use spv_infer_ir::*;
use spv_infer_runtime::Library;

use super::operations::types::PtxType;
use super::operations::{Float, Integer, Lane, Modifiers, Operation, Packed, Rounding, computed};
use super::{maths, ptx};
use crate::call::{CallLowering, Declaration};
use crate::opencl::maths::store_sine_and_cosine;
use crate::tables::look_up;

#[rustfmt::skip]
const INTEGERS: [(&str, (Integer, PtxType)); 30] = {
    use Integer::*;
    let [s32, u32, s64, u64] = [PtxType::S32, PtxType::U32, PtxType::S64, PtxType::U64];
    [
        ("abs", (Abs, s32)), ("llabs", (Abs, s64)), ("sad", (AddDifference, s32)), ("usad", (AddDifference, u32)),
        ("min", (Min, s32)), ("umin", (Min, u32)), ("llmin", (Min, s64)), ("ullmin", (Min, u64)),
        ("max", (Max, s32)), ("umax", (Max, u32)), ("llmax", (Max, s64)), ("ullmax", (Max, u64)),
        ("mulhi", (MulHigh, s32)), ("umulhi", (MulHigh, u32)), ("mul64hi", (MulHigh, s64)), ("umul64hi", (MulHigh, u64)),
        ("clz", (LeadingZeros, u32)), ("clzll", (LeadingZeros, u64)), ("popc", (CountOnes, u32)),
        ("popcll", (CountOnes, u64)), ("brev", (Reverse, u32)), ("brevll", (Reverse, u64)),
        ("int_as_float", (Move, u32)), ("uint_as_float", (Move, u32)), ("float_as_int", (Move, u32)),
        ("float_as_uint", (Move, u32)), ("longlong_as_double", (Move, u64)), ("double_as_longlong", (Move, u64)),
        ("double2loint", (Move, u32)), ("double2hiint", (High, u64)),
    ]
};

#[rustfmt::skip]
const TYPES: [(&str, PtxType); 7] = [
    ("int", PtxType::S32), ("uint", PtxType::U32), ("ll", PtxType::S64), ("ull", PtxType::U64),
    ("half", PtxType::F16), ("float", PtxType::F32), ("double", PtxType::F64),
];

pub fn resolve(module: &mut Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    if let Some(operation) = operation(module, name) {
        return operation.lowering(d);
    }
    composite(d, name).or_else(|| on_packed_lanes(d, name)).or_else(|| function_of_floats(module, d, name))
}

fn operation(module: &mut Module, name: &str) -> Option<Operation> {
    let own_symbol = format!("libdevice.{name}");
    Some(match name {
        _ if let Some((op, ty)) = look_up(&INTEGERS, name) => Operation::Integer(op, ty),
        _ if Library::runtime(module).function(module, &own_symbol).is_some() => Operation::Runtime(own_symbol),
        "mul24" => Operation::Runtime("ptx.mul24.lo.s32".into()),
        "umul24" => Operation::Runtime("ptx.mul24.lo.u32".into()),
        "half2float" => Operation::Convert(PtxType::F16, PtxType::F32, Modifiers::default()),
        "saturatef" => {
            Operation::Convert(PtxType::F32, PtxType::F32, Modifiers { saturates: true, ..Modifiers::default() })
        }
        "fast_fdividef" => Operation::approximate(Float::Div, PtxType::F32),
        "fast_tanhf" => Operation::approximate(Float::Tanh, PtxType::F32),
        "rcp64h" => Operation::approximate(Float::Reciprocal, PtxType::F64),
        _ => with_rounding(name)?,
    })
}

/// Such as `float2int_rd` and `fadd_rz`.
fn with_rounding(name: &str) -> Option<Operation> {
    let (name, mode) = name.rsplit_once('_')?;
    let modifiers = Rounding::Exact(look_up(&[("rn", RTE), ("rz", RTZ), ("ru", RTP), ("rd", RTN)], mode)?).into();
    Some(match (name, name.split_at_checked(1)?) {
        _ if let Some((from, to)) = name.split_once('2') => {
            Operation::Convert(look_up(&TYPES, from)?, look_up(&TYPES, to)?, modifiers)
        }
        ("fmaf" | "fmaf_ieee", _) => Operation::Float(Float::Fma, PtxType::F32, modifiers),
        ("fma", _) => Operation::Float(Float::Fma, PtxType::F64, modifiers),
        (_, ("f", op)) => Operation::Float(look_up(&Float::ROUNDED, op)?, PtxType::F32, modifiers),
        (_, ("d", op)) => Operation::Float(look_up(&Float::ROUNDED, op)?, PtxType::F64, modifiers),
        _ => return None,
    })
}

/// Those that take several operations.
fn composite(d: &Declaration, name: &str) -> Option<CallLowering> {
    match name {
        "nanf" => computed(d, |b, _| Some(b.u32(0x7fff_ffff))),
        "nan" => computed(d, |b, _| Some(b.int(TypeId::I64, -1 << 51))),
        "hiloint2double" => d
            .fits("f:ii")
            .and(computed(d, |b, args| Operation::Integer(Integer::Join, PtxType::U32).apply(b, &[args[1], args[0]]))),
        "frsqrt_rn" => computed(d, |b, args| {
            let nearest = Rounding::Exact(RTE).into();
            let wide = Operation::Convert(PtxType::F32, PtxType::F64, nearest).apply(b, args)?;
            let root = Operation::Float(Float::Sqrt, PtxType::F64, nearest).apply(b, &[wide])?;
            let inverse = Operation::Float(Float::Reciprocal, PtxType::F64, nearest).apply(b, &[root])?;
            Some(b.resize_float(inverse, TypeId::F32))
        }),
        "fast_powf" => d.fits("f:==").and(computed(d, |b, args| {
            let logarithm = Operation::approximate(Float::Log2, PtxType::F32).apply(b, &args[..1])?;
            let scaled =
                Operation::Float(Float::Mul, PtxType::F32, Modifiers::default()).apply(b, &[logarithm, args[1]])?;
            Operation::approximate(Float::Exp2, PtxType::F32).apply(b, &[scaled])
        })),
        "fast_sincosf" => store_sine_and_cosine(d, [Std::native_sin, Std::native_cos]),
        _ => None,
    }
}

/// Such as `vaddss4`: an operation, `s` if it is signed or `u`, a last `s` if it saturates, and the count of lanes.
fn on_packed_lanes(d: &Declaration, name: &str) -> Option<CallLowering> {
    let (name, count) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let lane_bits = look_up(&[("2", 16), ("4", 8)], count)?;
    let (op, is_signed, saturates) = match name {
        "vadd" | "vaddss" | "vaddus" => (Lane::Add, name == "vaddss", name != "vadd"),
        "vsub" | "vsubss" | "vsubus" => (Lane::Sub, name == "vsubss", name != "vsub"),
        "vneg" | "vnegss" => (Lane::Sub, true, name == "vnegss"),
        "vabs" | "vabsss" => (Lane::Difference, true, name == "vabsss"),
        "vabsdiffs" | "vabsdiffu" | "vsads" | "vsadu" => (Lane::Difference, name.ends_with('s'), false),
        "vavgs" | "vavgu" => (Lane::Average, name.ends_with('s'), false),
        "vmaxs" | "vmaxu" => (Lane::Max, name.ends_with('s'), false),
        "vmins" | "vminu" => (Lane::Min, name.ends_with('s'), false),
        _ => {
            let (predicate, sign) = name.strip_prefix("vset").or(name.strip_prefix("vcmp"))?.split_at_checked(2)?;
            (Lane::Compare(look_up(&ptx::INTEGER_PREDICATES, predicate)?), sign == "s", false)
        }
    };
    let packed = Packed { op, lane_bits, is_signed: [is_signed; 3], saturates, sums: name.starts_with("vsad") };
    // `vset` gives 1 in each lane where its comparison holds, and `vcmp` all ones.
    let scale = if name.starts_with("vcmp") { (1 << lane_bits) - 1 } else { 1 };
    computed(d, move |b, args| {
        let zero = b.u32(0);
        // With one argument, it is the difference from 0.
        let operands = if let [only] = *args { vec![zero, only, zero] } else { [args, &[zero]].concat() };
        let result = Operation::Packed(packed).apply(b, &operands)?;
        Some(b.binary_imm(BinOp::Mul, result, scale))
    })
}

fn function_of_floats(module: &mut Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    let is_single = d.params.iter().chain([&d.result]).any(|&ty| ty == TypeId::F32);
    let plain = match name {
        "finitef" | "isfinited" => "isfinite",
        "isnand" | "isinfd" | "signbitd" => &name[..name.len() - 1],
        _ if is_single => name.strip_suffix('f').unwrap_or(name),
        _ => name,
    };
    maths::by_name(module, d, plain)
}
