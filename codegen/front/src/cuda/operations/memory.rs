//! The operations on memory that are more than one instruction of the IR.

use spv_infer_ir::edit::atomics::AtomicPlace;
use spv_infer_ir::*;

use super::formats::{pack, unpack};
use super::types::PtxType;
use crate::tables::look_up;

// PTX and NVVM use the same words for these.
pub const SPACES: [(&str, Space); 5] = [
    ("global", Space::GLOBAL),
    ("shared", Space::WORKGROUP),
    ("shared::cta", Space::WORKGROUP),
    ("local", Space::FUNCTION),
    ("const", Space::CONSTANT),
];

pub const SCOPES: [(&str, Scope); 5] = [
    ("cta", Scope::Workgroup),
    ("cluster", Scope::Device),
    ("gpu", Scope::Device),
    ("gl", Scope::Device),
    ("sys", Scope::System),
];

#[derive(Clone, Copy)]
pub struct Atomic {
    pub op: AtomicOp,
    pub ty: PtxType,
    pub order: Ordering,
    pub scope: Scope,
}

impl Atomic {
    /// By the name that PTX and NVVM give it.
    #[rustfmt::skip]
    pub fn op_named(name: &str, ty: PtxType) -> Option<AtomicOp> {
        use AtomicOp::*;
        let [min, max] = if ty.is_signed() { [SMin, SMax] } else { [UMin, UMax] };
        let on_integers = [
            ("and", And), ("or", Or), ("xor", Xor), ("exch", Exchange), ("cas", CompareExchange), ("add", Add),
            ("min", min), ("max", max), ("inc", UIncWrap), ("dec", UDecWrap),
        ];
        look_up(if ty.is_float() { &[("add", FAdd)] } else { &on_integers }, name)
    }

    /// `args` are the pointer and the operands. The result is what the memory held.
    pub fn emit(self, b: &mut Builder, args: &[Value]) -> Value {
        if self.ty.is_half() {
            return add_halves(b, args[0], args[1], self.ty, self.order, self.scope);
        }
        b.emit(Op::Atomic(self.op, self.order, self.scope), b.ty(args[1]), args)
    }
}

/// Gives the old bits.
fn add_halves(b: &mut Builder, pointer: Value, addend: Value, ty: PtxType, order: Ordering, scope: Scope) -> Value {
    let integer = ty.as_bits().in_ir(&mut b.types);
    let addends = unpack(b, addend, ty);
    AtomicPlace { pointer, ordering: order, scope }.retry(b, integer, |b, bits| {
        let old = b.bitcast(bits, b.ty(addend));
        let lanes = unpack(b, old, ty).into_iter().zip(addends);
        let sums: Vec<Value> = lanes.map(|(left, right)| b.binary(BinOp::FAdd, left, right)).collect();
        pack(b, &sums, ty)
    })
}

/// An asynchronous copy, of `taken` bytes and then zeros up to `size`. It is made at once, so there is never anything
/// to wait for.
pub fn copy_padded(b: &mut Builder, to: Value, from: Value, size: u32, taken: Value) {
    let whole = b.u32(size);
    if taken != whole {
        let zero = b.int(TypeId::I8, 0);
        b.emit(Op::MemSet { align: size }, TypeId::VOID, &[to, zero, whole]);
    }
    b.emit(Op::MemCopy { align: size, source_align: size }, TypeId::VOID, &[to, from, taken]);
}
