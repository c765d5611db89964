//! The undefined functions that only compute: LLVM's intrinsics, and mathematics.
//!
//! Mathematics comes from the `libm` crate and not from the system, so that every machine gives the same bytes.

use super::memory::{Datum, Evaluated, stuck, truncated};
use super::numbers::{binary, from_float, sign_extended, to_float};
use crate::{BinOp, Function, TypeId, Types, symbol};

/// The name that a function would have in libm without its suffix, such as `sin` for `sinf`.
pub fn libm_name(function: &Function) -> Option<&str> {
    match function.result {
        TypeId::F32 => function.name.strip_suffix('f'),
        TypeId::F64 => Some(&function.name),
        _ => None,
    }
}

/// Whether it is one of the functions of libm that `call` computes.
pub fn is_maths(function: &Function) -> bool {
    libm_name(function).is_some_and(|name| float(name, function.result, &vec![1.0; function.params.len()]).is_some())
}

/// Calls a function whose result depends on its arguments alone. `ty` is the type of that result.
pub fn call(types: &Types, name: &str, ty: TypeId, args: &[(TypeId, Datum)]) -> Evaluated<Datum> {
    let undefined = || stuck(format!("calls {}, which is not defined", symbol(name)));
    let intrinsic = name.strip_prefix("llvm.");
    if let (Some(reduction), [(_, Datum::Composite(lanes))]) = (name.strip_prefix("llvm.vector.reduce."), args) {
        let mut ops = [BinOp::Add, BinOp::Mul, BinOp::And, BinOp::Or, BinOp::Xor].into_iter();
        let Some(op) = ops.find(|op| first_word(reduction) == op.name()) else { return undefined() };
        return lanes[1..].iter().try_fold(lanes[0].clone(), |sum, lane| binary(types, op, ty, &sum, lane));
    }
    let lane_type = types.lane(ty);
    let lane = |index| {
        let numbers = args.iter().map(|(_, arg)| arg.lane(index).bits()).collect::<Evaluated<Vec<u128>>>()?;
        let result = match intrinsic {
            Some(intrinsic) if types.is_int(ty) => integer(intrinsic, types.bits(lane_type), &numbers),
            _ if types.is_float(ty) && args.iter().all(|&(arg_type, _)| arg_type == ty) => {
                let floats: Vec<f64> = numbers.iter().map(|&bits| to_float(bits, lane_type)).collect();
                let plain = intrinsic.map(first_word);
                let plain =
                    plain.unwrap_or(if ty == TypeId::F32 { name.strip_suffix('f').unwrap_or(name) } else { name });
                float(plain, lane_type, &floats).map(|result| from_float(result, lane_type))
            }
            _ => None,
        };
        result.map_or_else(undefined, Ok)
    };
    let is_lanewise = |&(arg_type, _): &(TypeId, Datum)| {
        !types.is_aggregate(arg_type) && [1, types.lanes(ty)].contains(&types.lanes(arg_type))
    };
    if !(types.is_float(ty) || intrinsic.is_some() && types.is_int(ty)) || !args.iter().all(is_lanewise) {
        return undefined();
    }
    if types.is_vector(ty) {
        return Ok(Datum::Composite((0..types.lanes(ty) as usize).map(lane).collect::<Evaluated<_>>()?));
    }
    lane(0)
}

fn first_word(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn integer(name: &str, bits: u64, args: &[u128]) -> Option<Datum> {
    let signed = |number| sign_extended(number, bits);
    let unused = 128 - bits as u32;
    let result = match (first_word(name), args) {
        ("expect", &[value, ..]) => value,
        ("umin", &[a, b]) => a.min(b),
        ("umax", &[a, b]) => a.max(b),
        ("smin", &[a, b]) => signed(a).min(signed(b)).cast_unsigned(),
        ("smax", &[a, b]) => signed(a).max(signed(b)).cast_unsigned(),
        ("usub", &[a, b]) if name.starts_with("usub.sat") => a.saturating_sub(b),
        ("abs", &[a, _]) => signed(a).unsigned_abs(),
        ("ctpop", &[a]) => a.count_ones().into(),
        ("ctlz", &[a, _]) => (a.leading_zeros() - unused).into(),
        ("cttz", &[a, _]) => a.trailing_zeros().min(bits as u32).into(),
        ("bswap", &[a]) => a.swap_bytes() >> unused,
        ("bitreverse", &[a]) => a.reverse_bits() >> unused,
        ("fshl" | "fshr", &[high, low, amount]) => match (first_word(name), amount % u128::from(bits)) {
            ("fshl", 0) => high,
            (_, 0) => low,
            ("fshl", amount) => high << amount | low >> (u128::from(bits) - amount),
            (_, amount) => high << (u128::from(bits) - amount) | low >> amount,
        },
        _ => return None,
    };
    Some(Datum::Bits(truncated(result, bits)))
}

fn float(name: &str, ty: TypeId, args: &[f64]) -> Option<f64> {
    Some(match (name, args) {
        ("fabs", &[x]) => x.abs(),
        ("sqrt", &[x]) => x.sqrt(),
        ("floor", &[x]) => x.floor(),
        ("ceil", &[x]) => x.ceil(),
        ("trunc", &[x]) => x.trunc(),
        ("round", &[x]) => x.round(),
        ("rint" | "nearbyint" | "roundeven", &[x]) => x.round_ties_even(),
        ("cbrt", &[x]) => libm::cbrt(x),
        ("sin", &[x]) => libm::sin(x),
        ("cos", &[x]) => libm::cos(x),
        ("tan", &[x]) => libm::tan(x),
        ("asin", &[x]) => libm::asin(x),
        ("acos", &[x]) => libm::acos(x),
        ("atan", &[x]) => libm::atan(x),
        ("sinh", &[x]) => libm::sinh(x),
        ("cosh", &[x]) => libm::cosh(x),
        ("tanh", &[x]) => libm::tanh(x),
        ("exp", &[x]) => libm::exp(x),
        ("exp2", &[x]) => libm::exp2(x),
        ("exp10", &[x]) => libm::exp10(x),
        ("log", &[x]) => libm::log(x),
        ("log2", &[x]) => libm::log2(x),
        ("log10", &[x]) => libm::log10(x),
        ("pow", &[x, y]) => libm::pow(x, y),
        ("atan2", &[y, x]) => libm::atan2(y, x),
        ("hypot", &[x, y]) => libm::hypot(x, y),
        ("fmod", &[x, y]) => x % y,
        ("copysign", &[x, y]) => x.copysign(y),
        ("fmin" | "minnum", &[x, y]) => libm::fmin(x, y),
        ("fmax" | "maxnum", &[x, y]) => libm::fmax(x, y),
        // A sum that is rounded to a double and then to a float is not always the fused one.
        ("fma" | "fmuladd", &[x, y, z]) if ty == TypeId::F32 => libm::fmaf(x as f32, y as f32, z as f32).into(),
        ("fma" | "fmuladd", &[x, y, z]) => libm::fma(x, y, z),
        _ => return None,
    })
}
