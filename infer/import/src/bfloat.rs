//! Computes with `bfloat`, which devices lack, by way of `float`.
//!
//! A `bfloat` is the high half of a `float`, and is imported as an `i16`. So `fadd bfloat %a, %b` widens both by a
//! shift, adds them as floats, and rounds the sum to its high half. A float has more than twice the digits, so rounding
//! twice gives what rounding once would. That does not hold of a fused sum, nor of a conversion from a wider type. Those
//! are first rounded *to odd*: truncated, with the last bit set if anything was lost.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::edit::atomics::AtomicPlace;
use spv_infer_ir::*;

use crate::body::BodyImporter;
use crate::llvm::LlvmInst;
use crate::types::is_bfloat;

const HALF_BITS: i64 = 16;
const QUIET_BIT: i64 = 0x40;

/// The intrinsics that give the same as on floats, once that result is rounded.
const THROUGH_FLOAT: &str = "minnum maxnum minimum maximum minimumnum maximumnum floor ceil trunc rint nearbyint round \
    roundeven lround llround lrint llrint canonicalize sqrt sin cos tan asin acos atan atan2 sinh cosh tanh pow powi exp \
    exp2 exp10 log log2 log10 ldexp is.fpclass fptosi.sat fptoui.sat vector.reduce.fmin vector.reduce.fmax \
    vector.reduce.fminimum vector.reduce.fmaximum";

const WITH_TWO_RESULTS: [&str; 4] = ["frexp", "modf", "sincos", "sincospi"];

impl<'c> BodyImporter<'_, 'c> {
    /// Emits `op` for `inst`, if it takes or gives `bfloat` and floats can do it exactly.
    pub(super) fn through_float(&mut self, inst: LlvmInst<'c>, op: Op, ty: TypeId, args: &[Value]) -> Option<Value> {
        let takes = is_bfloat(inst.operand(0).ty());
        let gives = is_bfloat(inst.ty());
        let b = &mut self.b;
        // Fast-math flags are about the bfloats, and would be wrong on the tests and the sums that round them.
        b.flags = Flags::NONE;
        let float_type = b.types.with_lane(ty, TypeId::F32);
        Some(match (op, args) {
            (Op::FNeg, &[value]) if takes => b.binary_imm(Xor, value, 1 << 15),
            (Op::Binary(op), &[left, right]) if takes => compute(b, op, left, right),
            (Op::FCmp(predicate), &[left, right]) if takes => {
                let left = widen(b, left);
                let right = widen(b, right);
                b.fcmp(predicate, left, right)
            }
            (Op::Cast(op), &[value]) if takes && (op != CastOp::FpExt || b.types.is_float(ty)) => {
                let wide = widen(b, value);
                b.cast(op, wide, ty)
            }
            (Op::Cast(CastOp::FpTrunc), &[value]) if gives && b.ty(value) == float_type => narrow(b, value),
            (Op::Cast(CastOp::FpTrunc), &[value]) if gives && b.types.is_float(b.ty(value)) => {
                let odd = double_to_odd(b, value);
                narrow(b, odd)
            }
            (Op::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)), &[value]) if gives => {
                let odd = integer_to_odd(b, value, op == CastOp::SiToFp);
                let exact = b.cast(op, odd, float_type);
                narrow(b, exact)
            }
            _ => return None,
        })
    }

    /// Emits a call of an intrinsic on `bfloat`, if it is one that floats can serve.
    pub(super) fn intrinsic_through_float(
        &mut self,
        inst: LlvmInst<'c>,
        name: &str,
        ty: TypeId,
        args: &[Value],
    ) -> Option<Value> {
        let is_named =
            |function| name["llvm.".len()..].strip_prefix(function).is_some_and(|rest| rest.starts_with('.'));
        let is_fused = is_named("fma") || is_named("fmuladd");
        if args.is_empty() || !is_bfloat(inst.operand(0).ty()) {
            return None;
        }
        self.b.flags = Flags::NONE;
        if is_named("fabs") || is_named("copysign") {
            let magnitude = self.b.binary_imm(And, args[0], 0x7fff);
            let sign = args.get(1).map(|&signed| self.b.binary_imm(And, signed, 0x8000));
            return Some(sign.map_or(magnitude, |sign| self.b.binary(Or, magnitude, sign)));
        } else if let Some(name) = WITH_TWO_RESULTS.into_iter().find(|&function| is_named(function)) {
            return Some(self.two_results_through_float(name, ty, args[0]));
        } else if let (true, &[start, vector]) =
            (is_named("vector.reduce.fadd") || is_named("vector.reduce.fmul"), args)
        {
            let op = if is_named("vector.reduce.fadd") { FAdd } else { FMul };
            let lanes = self.b.split_lanes(vector);
            return Some(lanes.into_iter().fold(start, |so_far, lane| compute(&mut self.b, op, so_far, lane)));
        } else if !is_fused && !THROUGH_FLOAT.split_whitespace().any(is_named) {
            return None;
        }
        let widened =
            |(&arg, position)| if is_bfloat(inst.operand(position).ty()) { widen(&mut self.b, arg) } else { arg };
        let args: Args = args.iter().zip(0..).map(widened).collect();
        let gives = is_bfloat(inst.ty());
        let result_type = if gives { self.b.types.with_lane(ty, TypeId::F32) } else { ty };
        let result = match args[..] {
            [left, right, addend] if is_fused => fuse_to_odd(&mut self.b, left, right, addend),
            _ => self.call_by_name(name.replace("bf16", "f32"), &args, result_type),
        };
        Some(if gives { narrow(&mut self.b, result) } else { result })
    }

    /// The second result of `frexp` is an exponent. All the others are `bfloat`.
    fn two_results_through_float(&mut self, name: &str, ty: TypeId, value: Value) -> Value {
        let wide = widen(&mut self.b, value);
        let floats = self.b.ty(wide);
        let second = if name == "frexp" { self.b.types.member(ty, 1).ty } else { floats };
        let pair = self.b.types.tuple(&[floats, second]);
        let suffix = format!("v{}f32.{}", self.b.types.lanes(floats), self.b.types.lane_bits(second));
        let results = self.call_by_name(format!("llvm.{name}.{suffix}"), &[wide], pair);
        let members = [0, 1].map(|index| {
            let member = self.b.extract(results, index);
            if self.b.ty(member) == floats { narrow(&mut self.b, member) } else { member }
        });
        self.b.construct(ty, &members)
    }

    /// Emits `atomic`, if it adds or subtracts one `bfloat` or a pair, as a call to a loop of compare-and-exchange.
    pub(super) fn atomic_through_float(&mut self, inst: LlvmInst<'c>, atomic: Op, args: &[Value]) -> Option<Value> {
        let Op::Atomic(op @ (AtomicOp::FAdd | AtomicOp::FSub), ordering, scope) = atomic else { return None };
        let params = [args[0], args[1]].map(|arg| self.b.ty(arg));
        let ty = params[1];
        if !is_bfloat(inst.ty()) || self.b.types.lanes(ty) > 2 {
            return None;
        }
        let function = self.b.functions.push(Function::new("bfloat.atomic", &params, ty));
        let mut b = Builder::new(self.b.module, function);
        let [pointer, operand] = leading(&b.params());
        let bits = b.module.types.int(b.types.bits(ty) as u32);
        let replaced = AtomicPlace { pointer, ordering, scope }.retry(&mut b, bits, |b, old| {
            let old = b.bitcast(old, ty);
            compute(b, if op == AtomicOp::FAdd { FAdd } else { FSub }, old, operand)
        });
        let old = b.bitcast(replaced, ty);
        b.ret(Some(old));
        drop(b);
        Some(self.b.call(function, args))
    }
}

fn compute(b: &mut Builder, op: BinOp, left: Value, right: Value) -> Value {
    let [left, right] = [left, right].map(|operand| widen(b, operand));
    let result = b.binary(op, left, right);
    narrow(b, result)
}

/// `left × right + addend`, of floats that hold numbers of 16 bits. The product is exact, and Knuth's two-sum gives the
/// error of the sum.
pub fn fuse_to_odd(b: &mut Builder, left: Value, right: Value, addend: Value) -> Value {
    let product = b.binary(FMul, left, right);
    let sum = b.binary(FAdd, product, addend);
    let kept_addend = b.binary(FSub, sum, product);
    let kept_product = b.binary(FSub, sum, kept_addend);
    let lost = [b.binary(FSub, product, kept_product), b.binary(FSub, addend, kept_addend)];
    let error = b.binary(FAdd, lost[0], lost[1]);
    let words = b.int_lanes(b.ty(sum), 32);
    let [sum_bits, error_bits] = [sum, error].map(|value| b.bitcast(value, words));
    // If the signs differ the sum was rounded away from zero, and the float before it is the truncation.
    let signs = b.binary(Xor, sum_bits, error_bits);
    let was_rounded_away = b.binary_imm(LShr, signs, 31);
    let truncated = b.binary(Sub, sum_bits, was_rounded_away);
    let odd = b.binary_imm(Or, truncated, 1);
    let odd = b.bitcast(odd, b.ty(sum));
    let zero = b.module.zero(b.ty(sum));
    let is_inexact = b.fcmp(FloatPredicate::One, error, zero);
    b.select(is_inexact, odd, sum)
}

/// Rounds a double to 16 digits, which a float holds exactly even at the least `bfloat`.
fn double_to_odd(b: &mut Builder, double: Value) -> Value {
    let longs = b.int_lanes(b.ty(double), 64);
    let bits = b.bitcast(double, longs);
    let odd = drop_to_odd(b, bits, 53 - 16);
    let odd = b.bitcast(odd, b.ty(double));
    let floats = b.module.types.with_lane(b.ty(double), TypeId::F32);
    b.cast(CastOp::FpTrunc, odd, floats)
}

/// Clears the lowest `count` bits, and sets the next if any of them was set.
fn drop_to_odd(b: &mut Builder, value: Value, count: i64) -> Value {
    let kept = b.binary_imm(LShr, value, count);
    let truncated = b.binary_imm(Shl, kept, count);
    let is_inexact = b.icmp(IntPredicate::Ne, truncated, value);
    let odd = b.binary_imm(Or, kept, 1);
    let odd = b.binary_imm(Shl, odd, count);
    b.select(is_inexact, odd, value)
}

/// Rounds an integer to between 11 and 24 digits, which a float holds exactly.
fn integer_to_odd(b: &mut Builder, mut value: Value, is_signed: bool) -> Value {
    let ty = b.ty(value);
    let bits = i64::from(b.types.lane_bits(ty));
    let sign = if is_signed { b.binary_imm(AShr, value, bits - 1) } else { b.zero(ty) };
    let magnitude = b.binary(Xor, value, sign);
    for digits in (24..bits).step_by(14) {
        let excess = b.binary_imm(LShr, magnitude, digits);
        let is_longer = b.icmp_imm(IntPredicate::Ne, excess, 0);
        let odd = drop_to_odd(b, value, digits - 10);
        value = b.select(is_longer, odd, value);
    }
    value
}

pub fn widen(b: &mut Builder, value: Value) -> Value {
    let [words, floats] = [TypeId::I32, TypeId::F32].map(|lane| b.module.types.with_lane(b.ty(value), lane));
    let low = b.resize(value, words, false);
    let high = b.binary_imm(Shl, low, HALF_BITS);
    b.bitcast(high, floats)
}

/// Rounds to nearest, with ties to even.
pub fn narrow(b: &mut Builder, value: Value) -> Value {
    let [words, halves] = [TypeId::I32, TypeId::I16].map(|lane| b.module.types.with_lane(b.ty(value), lane));
    let bits = b.bitcast(value, words);
    let truncated = b.binary_imm(LShr, bits, HALF_BITS);
    // Adding just under a half, or a whole half to an odd number, carries exactly when the result rounds up.
    let is_odd = b.binary_imm(And, truncated, 1);
    let bias = b.binary_imm(Add, is_odd, 0x7fff);
    let sum = b.binary(Add, bits, bias);
    let rounded = b.binary_imm(LShr, sum, HALF_BITS);
    // That could carry a NaN into the sign, or cut it to an infinity.
    let magnitude = b.binary_imm(And, bits, i32::MAX.into());
    let is_nan = b.icmp_imm(IntPredicate::Ugt, magnitude, f32::INFINITY.to_bits().into());
    let quiet = b.binary_imm(Or, truncated, QUIET_BIT);
    let result = b.select(is_nan, quiet, rounded);
    b.resize(result, halves, false)
}
