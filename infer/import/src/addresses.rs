//! Brings every GEP into one form: base + constant + the sum of index × stride, in bytes.
//!
//! ```text
//! getelementptr { i32, [8 x float] }, ptr %p, i64 %i, i32 1, i64 %j        %p + 4 + %i × 36 + %j × 4
//! getelementptr i8, ptr %p, i64 (%i << 2) + 8                              %p + 8 + %i × 4
//! ```
//!
//! So whether a program compiles never depends on how its addresses were spelled.

use smallvec::{SmallVec, smallvec};
use spv_infer_ir::{Args, BinOp, Builder, Const, Flags, Module, Offset, Op, TypeId, Value};

/// How many additions and multiplications in a GEP's indices are looked through.
const FACTORING_STEPS: u32 = 8;

/// The parts of an `Op::Offset` instruction.
pub(super) struct GepOffset {
    pub offset: Offset,
    /// The base, and then an index for each of the offset's strides.
    pub args: Args,
}

impl GepOffset {
    /// `operands` are the GEP's base and indices, and `source` is the type that it steps through.
    pub(super) fn of_gep(module: &Module, source: TypeId, operands: &[Value]) -> Self {
        let (&base, indices) = operands.split_first().expect("a GEP has a base");
        let mut address =
            Self { offset: Offset { constant: 0, strides: smallvec![], spelled: None }, args: smallvec![base] };
        let mut reached = source;
        for (position, &index) in indices.iter().enumerate() {
            let known = uniform_constant(module, index);
            // The first index counts whole pointees, and each later one goes down a level.
            if position > 0 {
                if module.types.as_struct(reached).is_some() {
                    let member = module.types.member(reached, known.unwrap_or(0) as u64);
                    address.add_constant(1, member.offset as i64);
                    reached = member.ty;
                    continue;
                }
                reached = module.types.member(reached, 0).ty;
            }
            // A vector index makes a vector of pointers, even where it is the same in each lane.
            let is_vector = index.as_const().is_some_and(|id| module.types.is_vector(module.consts.ty(id)));
            let stride = module.types.size(reached) as i64;
            match known {
                Some(index) if !is_vector => address.add_constant(index, stride),
                _ => address.add_term(index, stride),
            }
        }
        // Addresses wrap at the pointer's width, so the constant is sign-extended from there.
        let unused_bits = 64 - module.types.data_layout.pointer_bits;
        address.offset.constant = address.offset.constant << unused_bits >> unused_bits;
        if source != TypeId::I8 {
            address.offset.spelled = Some((source, reached));
        }
        address
    }

    fn add_constant(&mut self, count: i64, stride: i64) {
        self.offset.constant = self.offset.constant.wrapping_add(count.wrapping_mul(stride));
    }

    fn add_term(&mut self, index: Value, stride: i64) {
        self.args.push(index);
        self.offset.strides.push(stride);
    }

    /// Moves constant factors and addends out of the indices, so that a byte offset reads like the typed GEP would.
    pub(super) fn factor(&mut self, b: &Builder) {
        let mut pending: SmallVec<[_; 4]> = self.args.drain(1..).zip(self.offset.strides.drain(..)).rev().collect();
        let mut steps = 0;
        while let Some((index, stride)) = pending.pop() {
            steps += 1;
            let arithmetic = if steps <= FACTORING_STEPS { exact_arithmetic(b, index) } else { None };
            let Some((op, [left, right])) = arithmetic else {
                self.add_term(index, stride);
                continue;
            };
            match (op, b.as_signed(right)) {
                (BinOp::Shl, Some(shift @ 0..32)) => pending.push((left, stride.wrapping_mul(1 << shift))),
                (BinOp::Mul, Some(factor)) => pending.push((left, stride.wrapping_mul(factor))),
                (BinOp::Add, Some(addend)) => {
                    self.add_constant(addend, stride);
                    pending.push((left, stride));
                }
                (BinOp::Add, None) if is_scaled(b, left) && is_scaled(b, right) => {
                    pending.extend([(right, stride), (left, stride)])
                }
                _ => self.add_term(index, stride),
            }
        }
    }
}

/// The value of an integer constant, or of a vector that has the same one in every lane.
fn uniform_constant(module: &Module, index: Value) -> Option<i64> {
    match module.as_const(index)? {
        Const::Zero => Some(0),
        Const::Composite(lanes) if lanes.iter().all(|&lane| lane == lanes[0]) => module.as_signed(lanes[0]),
        _ => module.as_signed(index),
    }
}

/// The binary operation that computes `index`, if doing it at the pointer's width instead gives the same address.
/// That holds if it is that wide already, or if it cannot overflow.
fn exact_arithmetic(b: &Builder, index: Value) -> Option<(BinOp, [Value; 2])> {
    let inst = b.body.definition(index)?;
    let Op::Binary(op) = inst.op else { return None };
    let is_wide = b.types.bits(inst.ty) >= b.types.data_layout.pointer_bits.into();
    let is_disjoint = inst.flags.has(Flags::DISJOINT);
    if b.types.is_vector(inst.ty) || !(is_wide || is_disjoint || inst.flags.has(Flags::NO_SIGNED_WRAP)) {
        return None;
    }
    Some((if op == BinOp::Or && is_disjoint { BinOp::Add } else { op }, inst.operands()))
}

fn is_scaled(b: &Builder, value: Value) -> bool {
    b.body.definition(value).is_some_and(|inst| matches!(inst.op, Op::Binary(BinOp::Shl | BinOp::Mul)))
}
