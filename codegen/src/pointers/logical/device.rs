//! Accesses through a device address, which is a pointer that the host wrote.
//!
//! Such an address can be cast to any pointee, so it needs no plan. Vulkan only demands that each number is aligned to
//! its size. So `load i32, align 2` becomes two loads of `i16`, and an aggregate is moved member by member.

use spv_infer_core::gcd;
use spv_infer_ir::*;
use spv_infer_targets::native::COHERENT_BLOCK;

use super::packing;
use super::packing::HighWord;

#[derive(Clone, Copy)]
pub struct DeviceMemory {
    pub is_coherent: bool,
}

impl DeviceMemory {
    /// `address` is the packed pointer of `inst`.
    pub fn access(self, b: &mut Builder, id: InstId, inst: &Inst, address: Value, align: u32) -> Result<Value> {
        let ty = accessed_type(b, &b.body, inst);
        match inst.op {
            Op::Atomic(..) if b.types.size(ty) < 4 => {
                Err(b.refuse(id, "an atomic through a device address must have 32 or 64 bits"))
            }
            Op::Atomic(..) => {
                let mut args = inst.args.clone();
                args[0] = self.typed(b, address, ty);
                Ok(b.emit(inst.op.clone(), inst.ty, &args))
            }
            _ => Ok(self.load_or_store(b, address, ty, inst.stored_value(), align)),
        }
    }

    fn typed(self, b: &mut Builder, address: Value, ty: TypeId) -> Value {
        let pointer = b.types.typed_ptr(Space::DEVICE_ADDRESS, ty);
        if !self.is_coherent {
            return b.bitcast(address, pointer);
        }
        // There is no variable to decorate, so the value is reached as the member of a block.
        let name = Some(COHERENT_BLOCK.into());
        let members = vec![Member { ty, offset: 0 }];
        let layout = b.types.layout(ty);
        let block = b.types.structure(StructType { name, members, layout, block: true });
        let block = b.types.typed_ptr(Space::DEVICE_ADDRESS, block);
        let args = [b.bitcast(address, block), b.u32(0)];
        b.emit(Op::Chain { step: false }, pointer, &args)
    }

    /// Gives the value that was loaded, or the one that was `stored`.
    fn load_or_store(self, b: &mut Builder, address: Value, ty: TypeId, stored: Option<Value>, align: u32) -> Value {
        if !b.types.is_aggregate(ty) && u64::from(align) >= b.types.size(b.types.lane(ty)) {
            let pointer = self.typed(b, address, ty);
            let Some(value) = stored else { return b.load(ty, pointer, align) };
            b.store(pointer, value, align);
            return value;
        }
        let composite = if b.types.member_count(ty) == 0 {
            let half = b.module.types.int(b.module.types.lane_bits(ty) / 2);
            b.types.vector(half, 2)
        } else {
            ty
        };
        let stored = stored.map(|value| b.bitcast(value, composite));
        let mut parts = Vec::new();
        for index in 0..b.types.member_count(composite) {
            let Member { ty, offset } = b.types.member(composite, index);
            let distance = b.u32(offset as u32);
            let part = stored.map(|value| b.extract(value, index as u32));
            let address = if offset == 0 { address } else { packing::add(b, address, distance, HighWord::MayChange) };
            parts.push(self.load_or_store(b, address, ty, part, gcd(align.into(), offset) as u32));
        }
        let joined = b.construct(composite, &parts);
        b.bitcast(joined, ty)
    }
}
