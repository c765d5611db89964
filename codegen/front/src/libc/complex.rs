//! The runtime functions that clang calls to multiply and divide complex numbers, such as `__mulsc3`.
//!
//! They follow Annex G of the C standard: the textbook formula, and then, if that gives NaN in both parts though an
//! operand is infinite or a divisor is zero, the infinity or the zero that was lost.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::FloatPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::native;

use crate::call::{CallLowering, Declaration, lowering, require};
use crate::opencl::maths::extended;

/// The real part, and then the imaginary.
type Complex = [Value; 2];

pub(super) fn resolve(module: &Module, d: &Declaration) -> Option<CallLowering> {
    let (compute, float): (fn(&mut Builder, Complex, Complex) -> Complex, _) = match d.name {
        "__mulsc3" => (multiply, TypeId::F32),
        "__muldc3" => (multiply, TypeId::F64),
        "__divsc3" => (divide, TypeId::F32),
        "__divdc3" => (divide, TypeId::F64),
        _ => return None,
    };
    // An ABI returns the pair through a pointer, in an integer, or as a vector, a struct or an array.
    let types = &module.types;
    let is_indirect = d.fits("v:pffff").is_some();
    let is_integer = d.result == TypeId::I64 && float == TypeId::F32;
    let is_pair = types.member_count(d.result) == 2 && types.members(d.result).all(|member| member.ty == float);
    require(d.params[usize::from(is_indirect)..] == [float; 4] && (is_indirect || is_integer || is_pair))?;
    lowering(move |b, call| {
        let &[.., z_real, z_imaginary, w_real, w_imaginary] = &call.args[..] else { unreachable!("it takes four") };
        let parts = b.with_flags(Flags::NONE, |b| compute(b, [z_real, z_imaginary], [w_real, w_imaginary]));
        if is_pair {
            return b.construct(call.ty, &parts);
        }
        let vector = b.types.vector(float, 2);
        let pair = b.construct(vector, &parts);
        if is_integer {
            return b.bitcast(pair, call.ty);
        }
        b.store(call.args[0], pair, b.types.align(float) as u32);
        pair
    })
}

fn product(b: &mut Builder, [p, q]: Complex, [r, s]: Complex) -> Complex {
    let [pr, qs, ps, qr] = [(p, r), (q, s), (p, s), (q, r)].map(|(x, y)| b.binary(FMul, x, y));
    [b.binary(FSub, pr, qs), b.binary(FAdd, ps, qr)]
}

fn conjugate(b: &mut Builder, [real, imaginary]: Complex) -> Complex {
    [real, b.emit(Op::FNeg, b.ty(imaginary), &[imaginary])]
}

fn constant(b: &mut Builder, like: Complex, number: f64) -> Value {
    b.module.float(b.ty(like[0]), number)
}

fn scaled(b: &mut Builder, z: Complex, factor: Value) -> Complex {
    z.map(|part| b.binary(FMul, factor, part))
}

/// Compares the magnitude of each part with infinity.
fn beside_infinity(b: &mut Builder, predicate: FloatPredicate, z: Complex) -> [Value; 2] {
    let infinity = constant(b, z, f64::INFINITY);
    z.map(|part| {
        let magnitude = extended(b, Std::fabs, &[part]);
        b.fcmp(predicate, magnitude, infinity)
    })
}

/// Whether either part (with `Or`) or both (with `And`) compare so with infinity.
fn test_parts(b: &mut Builder, join: BinOp, predicate: FloatPredicate, z: Complex) -> Value {
    let [real, imaginary] = beside_infinity(b, predicate, z);
    b.binary(join, real, imaginary)
}

fn choose(b: &mut Builder, condition: Value, if_true: Complex, if_false: Complex) -> Complex {
    [0, 1].map(|part| b.select(condition, if_true[part], if_false[part]))
}

/// For an infinite number its direction, with each part 1 or 0 in size. For any other, itself with zeros for its NaNs.
fn direction(b: &mut Builder, z: Complex) -> Complex {
    let zero = constant(b, z, 0.0);
    let one = constant(b, z, 1.0);
    let is_infinite = beside_infinity(b, Oeq, z);
    let any_is_infinite = test_parts(b, Or, Oeq, z);
    [0, 1].map(|part| {
        let size = b.select(is_infinite[part], one, zero);
        let is_nan = b.fcmp(Uno, z[part], z[part]);
        let unit = extended(b, Std::copysign, &[size, z[part]]);
        let is_replaced = b.binary(Or, any_is_infinite, is_nan);
        b.select(is_replaced, unit, z[part])
    })
}

fn multiply(b: &mut Builder, z: Complex, w: Complex) -> Complex {
    let plain = product(b, z, w);
    let partial_products = z.map(|part| scaled(b, w, part));
    let mut is_infinite = b.bool(false);
    for number in [z, w].into_iter().chain(partial_products) {
        let is_this_one = test_parts(b, Or, Oeq, number);
        is_infinite = b.binary(Or, is_infinite, is_this_one);
    }
    let infinity = constant(b, z, f64::INFINITY);
    let [z, w] = [z, w].map(|number| direction(b, number));
    let towards = product(b, z, w);
    let is_lost = test_parts(b, And, Uno, plain);
    let recovered = scaled(b, towards, infinity);
    let recovers = b.binary(And, is_lost, is_infinite);
    choose(b, recovers, recovered, plain)
}

fn divide(b: &mut Builder, z: Complex, w: Complex) -> Complex {
    let zero = constant(b, z, 0.0);
    let infinity = constant(b, z, f64::INFINITY);
    // The divisor is scaled to about 1, so that its square neither overflows nor underflows.
    let magnitudes = w.map(|part| extended(b, Std::fabs, &[part]));
    let larger = extended(b, Std::fmax, &magnitudes);
    let exponent = b.emit(native::opencl(Std::ilogb, NativeKind::Lanewise), TypeId::I32, &[larger]);
    let is_positive = b.fcmp(Ogt, larger, zero);
    let is_finite = b.fcmp(Olt, larger, infinity);
    let no_shift = b.u32(0);
    let has_exponent = b.binary(And, is_positive, is_finite);
    let negated = b.binary(Sub, no_shift, exponent);
    let shift = b.select(has_exponent, negated, no_shift);
    let near_one = w.map(|part| extended(b, Std::ldexp, &[part, shift]));
    let mirrored = conjugate(b, near_one);
    let [square, _] = product(b, near_one, mirrored);
    let plain = product(b, z, mirrored).map(|part| {
        let quotient = b.binary(FDiv, part, square);
        extended(b, Std::ldexp, &[quotient, shift])
    });

    let [z_towards, w_towards] = [z, mirrored].map(|number| direction(b, number));
    let towards = product(b, z_towards, w_towards);
    let signed_infinity = extended(b, Std::copysign, &[infinity, w[0]]);
    let finite_by_infinite = [test_parts(b, And, Olt, z), test_parts(b, Or, Oeq, w)];
    let infinite_by_finite = [test_parts(b, Or, Oeq, z), test_parts(b, And, Olt, w)];
    let number_by_zero = [test_parts(b, Or, Ord, z), b.fcmp(Oeq, square, zero)];
    let mut recovered = plain;
    for ([first, second], number, factor) in [
        (finite_by_infinite, towards, zero),
        (infinite_by_finite, towards, infinity),
        (number_by_zero, z, signed_infinity),
    ] {
        let applies = b.binary(And, first, second);
        let value = scaled(b, number, factor);
        recovered = choose(b, applies, value, recovered);
    }
    let is_lost = test_parts(b, And, Uno, plain);
    choose(b, is_lost, recovered, plain)
}
