//! Regroups the bits of a value into lanes of another width.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

/// A bitcast by shifts.
pub(super) fn regroup(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    if let Some(lanes) = super::rejoin::whole_lanes(b, value, ty) {
        return b.join_lanes(ty, &lanes);
    }
    let pieces = b.split_lanes(value);
    let lanes = reslice(b, &pieces, &vec![b.types.lane(ty); b.types.lanes(ty) as usize]);
    b.join_lanes(ty, &lanes)
}

/// Cuts the bits of some numbers, the lowest first, into numbers of other types. Any bits past their end are zero.
pub fn reslice(b: &mut Builder, pieces: &[Value], wanted: &[TypeId]) -> Vec<Value> {
    let bits_of = |b: &Builder, ty| b.types.bits(ty) as i64;
    let as_int = |b: &mut Builder, ty| b.module.types.int(b.module.types.lane_bits(ty));
    let mut pieces = pieces.iter().peekable();
    let mut used = 0;
    let slice = |&ty: &TypeId| {
        let int = as_int(b, ty);
        let mut result = None;
        let mut filled = 0;
        while filled < bits_of(b, ty)
            && let Some(&&piece) = pieces.peek()
        {
            let piece_ty = as_int(b, b.ty(piece));
            let piece = b.bitcast(piece, piece_ty);
            let lowered = if used > 0 { b.binary_imm(LShr, piece, used) } else { piece };
            let fitted = b.resize(lowered, int, false);
            let raised = if filled > 0 { b.binary_imm(Shl, fitted, filled) } else { fitted };
            result = Some(result.map_or(raised, |lower| b.binary(Or, lower, raised)));
            let taken = (bits_of(b, piece_ty) - used).min(bits_of(b, ty) - filled);
            filled += taken;
            used += taken;
            if used == bits_of(b, piece_ty) {
                _ = pieces.next();
                used = 0;
            }
        }
        let result = result.unwrap_or_else(|| b.int(int, 0));
        b.bitcast(result, ty)
    };
    wanted.iter().map(slice).collect()
}
