//! Moves the known factors of a byte index into its stride, so that the solver sees an array's element.
//!
//! ```text
//! %p + select(%c, 0, 8) bytes        %p + (select(%c, 0, 8) >> 3) * 8 bytes
//! ```
//!
//! Otherwise such a step needs a cast to bytes and a cast back.

use spv_infer_core::known_factor;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Legal};

/// No element is aligned to more than 2 to this power, so a larger stride would tell nothing more.
const LARGEST_SHIFT: u32 = 7;

pub fn recover(module: &mut Legal, _: &mut Context) -> Result<()> {
    module.rewrite_where(
        |_, inst| matches!(&inst.op, Op::Offset(offset) if offset.strides.contains(&1)),
        |b, id| {
            let Op::Offset(mut offset) = b.body[id].op.clone() else { return Ok(Rewrite::Keep) };
            for (term, stride) in offset.strides.iter_mut().enumerate() {
                // The base comes before the indices.
                let index = b.body[id].args[1 + term];
                let shift = known_factor(b, &b.body, index).trailing_zeros().min(LARGEST_SHIFT);
                if *stride == 1 && shift != 0 && shift < b.types.lane_bits(b.ty(index)) {
                    b.body[id].args[1 + term] = b.binary_imm(BinOp::AShr, index, shift.into());
                    *stride <<= shift;
                }
            }
            b.body[id].op = Op::Offset(offset);
            Ok(Rewrite::Keep)
        },
    )
}
