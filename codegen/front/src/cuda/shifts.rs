//! Gives 0 for a shift of a double's bits by 64 or more, as NVIDIA's GPUs do.
//!
//! LLVM leaves that undefined, but libdevice counts on it. Its `pow` finds whether an exponent is odd by shifting the
//! whole part out, however large that is, and clang has inlined it by the time it is seen here.

use spv_infer_ir::*;

use crate::idioms::or_zero;

pub fn clamp(module: &mut Module) -> Result<()> {
    if !module.triple.starts_with("nvptx") {
        return Ok(());
    }
    module.rewrite_where(
        |_, inst| inst.op == Op::Binary(BinOp::Shl) && inst.ty == TypeId::I64 && inst.args[1].as_inst().is_some(),
        |b, id| {
            let [bits, amount] = b.body[id].operands();
            let is_cast = |inst: &Inst| inst.op == Op::Cast(CastOp::Bitcast) && b.ty(inst.args[0]) == TypeId::F64;
            if !b.body.definition(bits).is_some_and(is_cast) {
                return Ok(Rewrite::Keep);
            }
            let shifted = b.emit_like(id, TypeId::I64, &[bits, amount]);
            let is_within = b.icmp_imm(IntPredicate::Ult, amount, 64);
            Ok(Rewrite::Replace(or_zero(b, is_within, shifted)))
        },
    )
}
