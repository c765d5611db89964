//! `tgamma`. libclc's is `exp(lgamma(x))`, which is precise only where the logarithm is small.

use spirv::GlslStd450Op as Glsl;
use spv_infer_core::ir::BinOp::{And, FAdd, FDiv, FMul, FSub, Or};
use spv_infer_core::ir::FloatPredicate::{Oeq, Olt, Ord, Uno};
use spv_infer_core::ir::{Builder, Flags, Op, Value};

use super::fma;
use crate::support::native::glsl;

/// Beyond these, even a double is zero or infinite.
const RANGE: [f64; 2] = [-190.5, 172.0];

/// Steps a scalar to between 1 and 2 by Γ(x + 1) = x Γ(x), and asks `near_one` there.
pub(super) fn gamma(b: &mut Builder, given: Value, near_one: impl FnOnce(&mut Builder, Value) -> Value) -> Value {
    let ty = b.ty(given);
    let [zero, one, least, most, nan] = [0.0, 1.0, RANGE[0], RANGE[1], f64::NAN].map(|number| b.float(ty, number));
    b.with_flags(Flags::NONE, |b| {
        let x = glsl(b, Glsl::NClamp, &[given, least, most]);
        let whole = glsl(b, Glsl::Floor, &[x]);
        let (fraction, rises) = (b.binary(FSub, x, whole), b.fcmp(Olt, x, one));
        let reduced = b.binary(FAdd, fraction, one);
        let (first, end) = (b.select(rises, x, reduced), b.select(rises, one, x));
        // The state is the next factor, the product so far, and that product's rounding error.
        let state = b.do_while(&[first, one, zero], |b, state| {
            let wanted = b.fcmp(Olt, state[0], end);
            let factor = b.select(wanted, state[0], one);
            let (product, carried) = (b.binary(FMul, state[1], factor), b.binary(FMul, state[2], factor));
            let negated = b.emit(Op::FNeg, ty, &[product]);
            let lost = fma::compensated(b, &[state[1], factor, negated]);
            (wanted, vec![b.binary(FAdd, state[0], one), product, b.binary(FAdd, carried, lost)])
        });
        let corrected = b.binary(FAdd, state[1], state[2]);
        let (is_number, is_exact) = (b.fcmp(Ord, corrected, corrected), b.fcmp(Oeq, state[2], zero));
        let product = b.select(is_number, corrected, state[1]);
        let (product, base) = (b.select(is_exact, state[1], product), near_one(b, reduced));
        let (quotient, multiple) = (b.binary(FDiv, base, product), b.binary(FMul, base, product));
        let (result, floor) = (b.select(rises, quotient, multiple), glsl(b, Glsl::Floor, &[given]));
        let (is_whole, is_negative) = (b.fcmp(Oeq, floor, given), b.fcmp(Olt, given, zero));
        let (is_pole, is_nan) = (b.binary(And, is_whole, is_negative), b.fcmp(Uno, given, given));
        let is_undefined = b.binary(Or, is_pole, is_nan);
        b.select(is_undefined, nan, result)
    })
}
