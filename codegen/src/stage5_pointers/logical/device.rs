//! Accesses through a device address, with `physical-storage-buffer`.

use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::gcd;

use super::packing;

pub fn access(b: &mut Builder, id: InstId, inst: &Inst, address: Value, align: u32) -> Result<Value> {
    let ty = inst.args.get(1).map_or(inst.ty, |&value| b.ty(value));
    match inst.op {
        Op::Atomic(..) if b.types.size(ty) < 4 => {
            Err(b.refuse(id, "an atomic through a device address must have 32 or 64 bits"))
        }
        Op::Atomic(..) => {
            let args: Args = [typed(b, address, ty)].into_iter().chain(inst.args[1..].iter().copied()).collect();
            Ok(b.emit(inst.op.clone(), inst.ty, &args))
        }
        _ => Ok(transfer(b, address, ty, inst.args.get(1).copied(), align)),
    }
}

fn typed(b: &mut Builder, address: Value, ty: TypeId) -> Value {
    let pointer = b.types.typed_ptr(Space::DEVICE_ADDRESS, ty);
    b.bitcast(address, pointer)
}

/// Stores `value`, or with none loads. Each piece is a number that is aligned to its size, as Vulkan demands.
fn transfer(b: &mut Builder, address: Value, ty: TypeId, value: Option<Value>, align: u32) -> Value {
    let is_aligned = !b.types.is_aggregate(ty) && u64::from(align) >= b.types.size(b.types.lane(ty));
    if is_aligned {
        let pointer = typed(b, address, ty);
        value.into_iter().for_each(|value| b.store(pointer, value, align));
        return value.unwrap_or_else(|| b.load(ty, pointer, align));
    }
    let half = b.module.types.int(b.module.types.lane_bits(ty).min(64) / 2);
    let split = if b.types.member_count(ty) == 0 { b.types.vector(half, 2) } else { ty };
    let (value, count) = (value.map(|value| b.bitcast(value, split)), b.types.member_count(split));
    let piece = |index| {
        let Member { ty, offset } = b.types.member(split, index);
        let (distance, part) = (b.u32(offset as u32), value.map(|value| b.extract(value, index as u32)));
        let address = if offset == 0 { address } else { packing::add(b, address, distance, true) };
        transfer(b, address, ty, part, gcd(align.into(), offset) as u32)
    };
    let pieces: Vec<Value> = (0..count).map(piece).collect();
    let joined = b.construct(split, &pieces);
    b.bitcast(joined, ty)
}
