//! A fused multiply-add, which Vulkan's `Fma` need not be.
//!
//! Where it is not, soft float computes it. libclc needs less, and gets Dekker's product and Knuth's two-sum.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;
use spv_infer_targets::{Floats, native};

/// The device's own, if it rounds only once at this width.
pub(super) fn on_device(b: &mut Builder, args: &[Value], device: Floats) -> Option<Value> {
    let ty = b.ty(args[0]);
    let bits = b.types.lane_bits(b.ty(args[0]));
    // A flag that allows reassociation would let the driver split it.
    b.with_flags(Flags::NONE, |b| {
        if device.fma_instruction_widths.contains(bits) {
            return Some(b.emit(native::core(spirv::Op::FmaKHR, NativeKind::Lanewise), ty, args));
        }
        device.fused_widths.contains(bits).then(|| native::glsl(b, spirv::GlslStd450Op::Fma, args))
    })
}

/// For libclc, which needs only the product's rounding error: adds that error, found from products of halves.
pub(super) fn compensated(b: &mut Builder, args: &[Value]) -> Value {
    let ty = b.ty(args[0]);
    let format = FloatFormat::of(&b.types, b.ty(args[0]));
    b.with_flags(Flags::NONE, |b| {
        let [(x_high, x_low), (y_high, y_low)] = [args[0], args[1]].map(|factor| {
            let bits = b.float_bits(factor);
            let high = b.binary_imm(And, bits, -1 << (format.fraction / 2 + 1));
            let high = b.bitcast(high, ty);
            (high, b.binary(FSub, factor, high))
        });
        let [left, right, addend] = leading(args);
        let product = b.binary(FMul, left, right);
        let largest = b.binary(FMul, x_high, y_high);
        let start = b.binary(FSub, largest, product);
        let product_error =
            [(x_high, y_low), (x_low, y_high), (x_low, y_low)].into_iter().fold(start, |error, (x, y)| {
                let term = b.binary(FMul, x, y);
                b.binary(FAdd, error, term)
            });
        let sum = b.binary(FAdd, product, addend);
        let from_addend = b.binary(FSub, sum, product);
        let from_product = b.binary(FSub, sum, from_addend);
        let lost = [b.binary(FSub, product, from_product), b.binary(FSub, addend, from_addend)];
        let sum_error = b.binary(FAdd, lost[0], lost[1]);
        let error = b.binary(FAdd, sum_error, product_error);
        let zero = b.zero(ty);
        // The error is a NaN where the sum is not finite.
        let matters = b.fcmp(FloatPredicate::One, error, zero);
        let corrected = b.binary(FAdd, sum, error);
        b.select(matters, corrected, sum)
    })
}
