//! Sees through a bitcast that only joins again what was cut into narrow lanes. The vectoriser leaves these where a
//! union is read both as words and as bytes.
//!
//! ```text
//! %spread = shufflevector <2 x i32> %w, poison, <0, 0, 1, 1>
//! %halves = trunc (lshr %spread, <0, 16, 0, 16>) to <4 x i16>
//! %again = bitcast %halves to <2 x i32>                             is %w
//! ```

use spv_infer_ir::*;

/// How many instructions deep a lane is followed.
const DEPTH: usize = 4;

/// The bits of one lane of a vector, from `shift` up.
#[derive(Clone, Copy, PartialEq)]
struct Bits {
    vector: Value,
    lane: u32,
    shift: u64,
}

/// The lanes of `narrow` bitcast to `ty`, if each is a lane of some other vector.
pub fn whole_lanes(b: &mut Builder, narrow: Value, ty: TypeId) -> Option<Vec<Value>> {
    let [wide] = b.body.definition(narrow).filter(|inst| inst.op == Op::Cast(CastOp::Trunc))?.operands();
    if !b.types.is_vector(b.ty(wide)) || b.types.lane(b.ty(wide)) != b.types.lane(ty) {
        return None;
    }
    let width = b.types.lane_bits(ty);
    let piece = b.types.lane_bits(b.ty(narrow));
    if !width.is_multiple_of(piece) {
        return None;
    }
    let mut sources = Vec::new();
    for first in (0..b.types.lanes(ty)).map(|lane| lane * (width / piece)) {
        let source = trace(b, wide, first)?;
        for index in 0..width / piece {
            if trace(b, wide, first + index)? != (Bits { shift: (index * piece).into(), ..source }) {
                return None;
            }
        }
        sources.push(source);
    }
    Some(sources.into_iter().map(|source| b.extract(source.vector, source.lane)).collect())
}

/// Follows a lane back through shuffles and constant shifts. `None` if it is undefined.
fn trace(b: &mut Builder, vector: Value, lane: u32) -> Option<Bits> {
    let mut bits = Bits { vector, lane, shift: 0 };
    for _ in 0..DEPTH {
        let Some(Inst { op, args, .. }) = b.body.definition(bits.vector).cloned() else { break };
        match op {
            Op::Shuffle(picks) => {
                let pick = picks[bits.lane as usize];
                let count = b.types.lanes(b.ty(args[0]));
                bits = Bits { vector: *args.get((pick / count) as usize)?, lane: pick % count, ..bits };
            }
            Op::Binary(BinOp::LShr) => {
                let amount = b.constant_member(args[1], bits.lane.into());
                let Some(amount) = amount.and_then(|amount| b.as_bits(amount)) else { break };
                bits = Bits { vector: args[0], shift: bits.shift.checked_add(amount)?, ..bits };
            }
            _ => break,
        }
    }
    Some(bits)
}
