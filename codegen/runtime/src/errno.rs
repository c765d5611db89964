//! Has libm set `errno`, in a program that uses it. A device's maths sets nothing, so each function gets a wrapper that
//! tells the error from the result:
//!
//! | The result is | Although the arguments are | `errno` |
//! |---|---|---|
//! | a NaN | not NaNs | `EDOM` |
//! | infinite | finite | `ERANGE` |
//! | zero, from a function that may underflow | finite, and the first is not zero | `ERANGE` |

use spv_infer_import::NEVER_WRITES;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::evaluate::intrinsics::libm_name;
use spv_infer_ir::*;

const EDOM: u32 = 33;
const ERANGE: u32 = 34;

const MAY_UNDERFLOW: &str = "erfc exp exp10 exp2 ldexp pow scalbn tgamma";
const OTHERS: &str = "acos acosh asin atanh cos cosh expm1 fdim fmod hypot lgamma log log10 log1p log2 nextafter \
    remainder sin sinh sqrt tan y0 y1 yn";

pub fn set_in_maths(module: &mut Module) {
    let is_location =
        |it: &Function| &*it.name == "__errno_location" && it.params.is_empty() && module.types.is_pointer(it.result);
    let Some((location, _)) = module.live_functions().find(|(_, it)| is_location(it)) else { return };
    for id in module.functions.keys() {
        let function = &module.functions[id];
        let is_in = |list: &str| list.split(' ').any(|known| Some(known) == libm_name(function));
        let may_underflow = is_in(MAY_UNDERFLOW);
        if function.body.is_none() && (may_underflow || is_in(OTHERS)) && function.metadata(NEVER_WRITES).is_none() {
            wrap(module, id, location, may_underflow);
        }
    }
}

/// The wrapper takes over the function's id, so that calls through pointers reach it too.
fn wrap(module: &mut Module, id: FuncId, location: FuncId, may_underflow: bool) {
    let plain = module.functions.push(module.functions[id].clone());
    let wrapper = &mut module.functions[id];
    wrapper.name = format!("{}.errno", wrapper.name).into();
    wrapper.linkage = Linkage::Internal;
    let mut b = Builder::new(module, id);
    let args = b.params();
    let result = b.call(plain, &args);

    let mut is_domain_error = compare(&mut b, result, Ugt, f64::INFINITY);
    let mut is_range_error = compare(&mut b, result, Eq, f64::INFINITY);
    let floats: Vec<Value> = args.into_iter().filter(|&arg| b.ty(arg) == b.ty(result)).collect();
    if let Some(&first) = floats.first().filter(|_| may_underflow) {
        let is_zero = compare(&mut b, result, Eq, 0.0);
        let was_not_zero = compare(&mut b, first, Ne, 0.0);
        let has_underflowed = b.binary(BinOp::And, is_zero, was_not_zero);
        is_range_error = b.binary(BinOp::Or, is_range_error, has_underflowed);
    }
    for arg in floats {
        let is_number = compare(&mut b, arg, Ule, f64::INFINITY);
        let is_finite = compare(&mut b, arg, Ult, f64::INFINITY);
        is_domain_error = b.binary(BinOp::And, is_domain_error, is_number);
        is_range_error = b.binary(BinOp::And, is_range_error, is_finite);
    }
    let has_failed = b.binary(BinOp::Or, is_domain_error, is_range_error);
    b.if_then(has_failed, |b| {
        let [domain, range] = [EDOM, ERANGE].map(|number| b.u32(number));
        let number = b.select(is_domain_error, domain, range);
        let errno = b.call(location, &[]);
        b.store(errno, number, 4);
    });
    b.ret(Some(result));
}

/// Compares the bits of a float's magnitude, since a device may assume that floats are finite. NaNs are above infinity.
fn compare(b: &mut Builder, float: Value, predicate: IntPredicate, bound: f64) -> Value {
    let (ty, mask, bound) = match b.ty(float) {
        TypeId::F32 => (TypeId::I32, i32::MAX.into(), (bound as f32).to_bits().into()),
        _ => (TypeId::I64, i64::MAX, bound.to_bits().cast_signed()),
    };
    let bits = b.bitcast(float, ty);
    let magnitude = b.binary_imm(BinOp::And, bits, mask);
    b.icmp_imm(predicate, magnitude, bound)
}
