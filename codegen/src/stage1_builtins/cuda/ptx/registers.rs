//! The registers of one statement, each of which holds a value of the IR.
//!
//! A register has a size and no type. So a value stays as it was written, a pointer included, and is reinterpreted
//! only when an instruction reads it as something else.

use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;

#[derive(Clone, Copy)]
struct Register {
    bits: u32,
    value: Option<Value>,
}

#[derive(Default)]
pub struct Registers {
    /// For each name, the registers that have it, with the innermost last.
    by_name: FxHashMap<String, Vec<Register>>,
    /// The names that each open block has declared.
    blocks: Vec<Vec<String>>,
}

/// The flag that `add.cc` sets is kept as a register, with a name that no text can spell.
pub const CARRY: &str = "carry flag";

impl Registers {
    pub fn open_block(&mut self) {
        self.blocks.push(Vec::new());
    }

    pub fn close_block(&mut self) -> Option<()> {
        for name in self.blocks.pop()? {
            self.by_name.get_mut(&name)?.pop();
        }
        Some(())
    }

    pub fn declare(&mut self, name: &str, bits: u32, value: Option<Value>) {
        self.by_name.entry(name.to_owned()).or_default().push(Register { bits, value });
        if let Some(names) = self.blocks.last_mut() {
            names.push(name.to_owned());
        }
    }

    pub fn bits(&self, name: &str) -> Option<u32> {
        Some(self.by_name.get(name)?.last()?.bits)
    }

    /// `None` if it has not been declared, or not been written.
    pub fn get(&self, name: &str) -> Option<Value> {
        self.by_name.get(name)?.last()?.value
    }

    pub fn set(&mut self, name: &str, value: Value) -> Option<()> {
        self.by_name.get_mut(name)?.last_mut()?.value = Some(value);
        Some(())
    }
}

/// The size of the register that holds a value of this type, if any can.
pub fn size_in_bits(types: &Types, ty: TypeId) -> Option<u32> {
    let is_plain = types.is_int(ty) || types.is_float(ty) || types.is_pointer(ty);
    let bits = if is_plain { types.bits(ty) as u32 } else { 0 };
    (ty == TypeId::BOOL || [8, 16, 32, 64].contains(&bits) && types.lane(ty) != TypeId::BOOL).then_some(bits)
}

/// The low bits of a value, as another type. A narrower value is extended.
pub fn reinterpret(b: &mut Builder, mut value: Value, ty: TypeId, signed: bool) -> Option<Value> {
    // A chain of instructions on halves passes each result on as bits.
    if let Some(cast) = b.body.definition(value).filter(|inst| inst.op == Op::Cast(CastOp::Bitcast))
        && b.ty(cast.args[0]) == ty
    {
        value = cast.args[0];
    }
    let own = b.ty(value);
    if own == ty {
        return Some(value);
    }
    let (from, to) = (size_in_bits(&b.types, own)?, size_in_bits(&b.types, ty)?);
    let [own_integer, integer] = [from, to].map(|bits| b.types.int(bits));
    Some(match (b.types.is_pointer(own), b.types.is_pointer(ty)) {
        (true, true) => b.cast(CastOp::Space, value, ty),
        (false, false) if from == to => b.bitcast(value, ty),
        (takes_pointer, gives_pointer) => {
            let bits = b.cast(if takes_pointer { CastOp::PtrToInt } else { CastOp::Bitcast }, value, own_integer);
            let bits = b.resize(bits, integer, signed);
            b.cast(if gives_pointer { CastOp::IntToPtr } else { CastOp::Bitcast }, bits, ty)
        }
    })
}
