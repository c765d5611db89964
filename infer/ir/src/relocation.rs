//! Evaluates a constant expression to what a linker would call a relocation: a symbol and an addend.
//!
//! ```text
//! inttoptr (add (ptrtoint @a, 8))                      @a + 8
//! sub (ptrtoint (gep i32, @a, 3), ptrtoint @a)         12
//! sub (ptrtoint @a, ptrtoint @b)                       nothing, since it depends on where both are
//! ```

use crate::*;

/// What a constant address or integer counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Zero,
    Global(GlobalId),
    Function(FuncId),
}

impl Module {
    /// A constant pointer or integer as a base and an offset, if it is one.
    pub fn constant_address(&self, value: Value) -> Option<(Base, i64)> {
        let id = value.as_const()?;
        let (base, offset) = match &self.consts[id] {
            Const::Zero | Const::Undef => return Some((Base::Zero, 0)),
            Const::Bits(bits) => return Some((Base::Zero, *bits as i64)),
            Const::Global(global) => return Some((Base::Global(*global), 0)),
            Const::Function(function) => return Some((Base::Function(*function), 0)),
            Const::Expr(op, args) => self.expression_address(op, args)?,
            _ => return None,
        };
        let bits = self.types.bits(self.consts.ty(id)).min(64);
        if base == Base::Zero {
            return Some((base, (offset as u64 & (u64::MAX >> (64 - bits))) as i64));
        }
        // Part of an address is not an address.
        (bits >= self.types.data_layout.pointer_bits.into()).then_some((base, offset))
    }

    fn expression_address(&self, op: &Op, args: &[Value]) -> Option<(Base, i64)> {
        use CastOp::{Bitcast, IntToPtr, PtrToInt, Space, Trunc};
        let (&first, rest) = args.split_first()?;
        let (base, offset) = self.constant_address(first)?;
        match (op, rest) {
            (Op::Offset(step), []) => Some((base, offset.wrapping_add(step.constant))),
            (Op::Cast(Space | Bitcast | IntToPtr | PtrToInt | Trunc), []) => Some((base, offset)),
            // LLVM puts a number on the right of an addition.
            (Op::Binary(op), &[right]) => match (op, self.constant_address(right)?) {
                (BinOp::Add, (Base::Zero, number)) => Some((base, offset.wrapping_add(number))),
                (BinOp::Sub, (Base::Zero, number)) => Some((base, offset.wrapping_sub(number))),
                (BinOp::Sub, (other, inside)) if other == base => Some((Base::Zero, offset.wrapping_sub(inside))),
                _ => None,
            },
            _ => None,
        }
    }
}
