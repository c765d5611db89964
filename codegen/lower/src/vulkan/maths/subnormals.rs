//! Subnormal numbers, which Vulkan lets a device flush to zero unless it is asked to keep them.

use std::collections::BTreeSet;

use spirv::ExecutionMode;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::Floats;

/// In the high word of a double.
const LEAST_NORMAL: i64 = 1 << 20;
const SIGN: i64 = i32::MIN as i64;

pub(super) fn is_mode(mode: &Decoration) -> bool {
    [ExecutionMode::DenormPreserve, ExecutionMode::DenormFlushToZero].iter().any(|&kind| mode.kind == kind as u32)
}

/// Many devices have one setting for halves and doubles, so a module that uses both asks for both or for neither.
pub(super) fn widths_to_ask_for(used: &BTreeSet<u32>, device: Floats) -> Vec<u32> {
    let has_mode = |bits: &u32| device.subnormal_mode_widths.contains(*bits);
    let has_others = used.iter().filter(|&&bits| bits != 32).all(has_mode);
    used.iter().copied().filter(|bits| has_mode(bits) && (*bits == 32 || has_others)).collect()
}

/// A library makes a subnormal double normal by multiplying it by a large power of two. libdevice's `fmod` does so even
/// for ordinary operands, to find the highest bit of an integer. So that product is exact on every device.
pub(super) fn scale_exactly(module: &mut Module, device: Floats) -> Result<()> {
    if device.keeps_bits {
        return Ok(());
    }
    let factor_of = |module: &Module, inst: &Inst| {
        let is_product = inst.op == Op::Binary(FMul) && inst.ty == TypeId::F64 && !inst.flags.has(Flags::REASSOCIATE);
        let factor = f64::from_bits(module.as_bits(*inst.args.get(1).filter(|_| is_product)?)?);
        (52..=64).map(|exponent| 2f64.powi(exponent)).find(|&power| power == factor)
    };
    module.rewrite_where(
        |module, inst| factor_of(module, inst).is_some(),
        |b, id| {
            let [x, factor] = b.body[id].operands();
            Ok(Rewrite::Replace(b.with_flags(Flags::NONE, |b| scale(b, x, factor))))
        },
    )
}

/// Adds the least normal number to a subnormal one by setting a bit, and takes its multiple off the product.
fn scale(b: &mut Builder, x: Value, factor: Value) -> Value {
    let [low, high] = b.split_words(x);
    let upper = b.binary_imm(And, high, !SIGN);
    let any_bits = b.binary(Or, upper, low);
    let is_small = b.icmp_imm(Ult, upper, LEAST_NORMAL);
    let is_nonzero = b.icmp_imm(Ne, any_bits, 0);
    let is_subnormal = b.binary(And, is_small, is_nonzero);

    let sign = b.binary_imm(And, high, SIGN);
    let zero = b.u32(0);
    let [raised, added] = [[low, high], [zero, sign]].map(|[low, high]| {
        let high = b.binary_imm(Or, high, LEAST_NORMAL);
        let number = b.join_words([low, high], TypeId::F64);
        b.binary(FMul, number, factor)
    });
    let exact = b.binary(FSub, raised, added);
    let plain = b.binary(FMul, x, factor);
    b.select(is_subnormal, exact, plain)
}

#[cfg(test)]
mod tests {
    use spv_infer_targets::{Api, Profile, Target};

    use super::*;

    #[test]
    fn halves_and_doubles_keep_subnormals_together() {
        let asked = |used: &[u32], known: &[u32]| {
            let device = Floats {
                subnormal_mode_widths: Sizes::of(known),
                ..Profile::of(Target { api: Api::Vulkan, version: None }).floats
            };
            widths_to_ask_for(&used.iter().copied().collect(), device)
        };
        assert_eq!(asked(&[32, 64], &[16, 32, 64]), [32, 64]);
        assert_eq!(asked(&[16, 32], &[16]), [16]);
        assert_eq!(asked(&[16, 32, 64], &[16, 32]), [32]);
    }
}
