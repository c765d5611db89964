//! Expands `memcpy`, `memmove` and `memset` into loads and stores, in the unit that the solver chose.
//!
//! ```text
//! memcpy(%to, %from, 16), in units of { i32, double }      an i32, four bytes of padding as a word, and a double
//! ```

use spv_infer_core::transfers::{MOST_UNROLLED, leaf_count};
use spv_infer_core::{Solved, gcd, known_factor};
use spv_infer_ir::*;
use spv_infer_targets::Context;

pub fn expand(solved: &mut Solved, _: &mut Context) -> Result<()> {
    let (module, pointees) = solved.edit();
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::MemCopy { .. } | Op::MemSet { .. }),
        |b, id| {
            let Inst { op, args, flags, .. } = b.body[id].clone();
            let (source, align) = match (op, &args[..]) {
                (Op::MemCopy { align, source_align }, &[_, from, _]) => {
                    (BytesFrom::Memory(Aligned { pointer: from, align: source_align }), align)
                }
                (Op::MemSet { align }, &[_, byte, _]) => (BytesFrom::Byte(byte), align),
                _ => return Ok(Rewrite::Keep),
            };
            let &[to, _, length] = &args[..] else { unreachable!("a transfer has three operands") };
            let unit = pointees.transfer_unit(b, &b.body, (b.function, id));
            let mut transfer = Expansion { to: Aligned { pointer: to, align }, source, held_back: None };
            b.with_flags(Flags::BULK | Flags::VOLATILE.when(flags.has(Flags::VOLATILE)), |b| {
                transfer.all(b, unit, length, flags.has(Flags::OVERLAP))
            });
            Ok(Rewrite::Remove)
        },
    )
}

#[derive(Clone, Copy)]
struct Aligned {
    pointer: Value,
    align: u32,
}

#[derive(Clone, Copy)]
enum BytesFrom {
    Memory(Aligned),
    Byte(Value),
}

struct Expansion {
    to: Aligned,
    source: BytesFrom,
    /// Stores that wait until a whole element is loaded, because the two ranges may overlap.
    held_back: Option<Vec<(Aligned, Value)>>,
}

/// A byte offset from both pointers.
#[derive(Clone, Default)]
struct Cursor {
    constant: u64,
    terms: Vec<(Value, i64)>,
}

impl Cursor {
    fn plus(&self, bytes: u64) -> Self {
        Self { constant: self.constant + bytes, terms: self.terms.clone() }
    }

    fn indexed(&self, index: Value, stride: u64) -> Self {
        Self { constant: self.constant, terms: self.terms.iter().copied().chain([(index, stride as i64)]).collect() }
    }

    fn align(&self, base: u32) -> u32 {
        self.terms.iter().fold(gcd(base.into(), self.constant), |align, term| gcd(align, term.1 as u64)) as u32
    }
}

impl Expansion {
    fn all(&mut self, b: &mut Builder, unit: TypeId, length: Value, overlaps: bool) {
        let size = b.types.size(unit);
        let start = Cursor::default();
        match b.as_bits(length) {
            // With its loads together and its stores together, an aligned struct can be moved as a vector.
            Some(length @ ..=32) if self.to.align >= 8 => return self.at_once(b, &start, unit, length),
            Some(length) if !overlaps => return self.elements(b, &start, unit, length),
            Some(length) if length / size * leaf_count(&b.types, unit) <= MOST_UNROLLED => {
                return self.at_once(b, &start, unit, length);
            }
            _ => {}
        }
        let has_tail = !known_factor(b, &b.body, length).is_multiple_of(size);
        let length = b.resize(length, TypeId::I32, false);
        let zero = b.u32(0);
        let one = b.u32(1);
        let count = b.binary_imm(BinOp::UDiv, length, size as i64);
        if let (true, BytesFrom::Memory(from)) = (overlaps, self.source) {
            // The copy goes in the direction that reads each unit before it is overwritten.
            let from = b.cast(CastOp::Space, from.pointer, b.ty(self.to.pointer));
            let is_forward = b.icmp(IntPredicate::Ule, self.to.pointer, from);
            let last = b.binary(BinOp::Sub, count, one);
            return b.for_range(zero, count, one, |b, index| {
                let mirrored = b.binary(BinOp::Sub, last, index);
                let index = b.select(is_forward, index, mirrored);
                self.at_once(b, &start.indexed(index, size), unit, size);
            });
        }
        b.for_range(zero, count, one, |b, index| self.prefix(b, &start.indexed(index, size), unit, size));
        if has_tail {
            let done = b.binary_imm(BinOp::Mul, count, size as i64);
            b.for_range(done, length, one, |b, index| self.one(b, &start.indexed(index, 1), TypeId::I8));
        }
    }

    /// Loads all of `length` bytes before it stores any.
    fn at_once(&mut self, b: &mut Builder, at: &Cursor, element: TypeId, length: u64) {
        self.held_back = Some(Vec::new());
        self.elements(b, at, element, length);
        for (to, value) in self.held_back.take().unwrap_or_default() {
            b.store(to.pointer, value, to.align);
        }
    }

    /// Moves `length` bytes of an array of `element`.
    fn elements(&mut self, b: &mut Builder, at: &Cursor, element: TypeId, length: u64) {
        let size = b.types.size(element).max(1);
        let count = length / size;
        if count <= 1
            || self.held_back.is_some()
            || count.saturating_mul(leaf_count(&b.types, element)) <= MOST_UNROLLED
        {
            for index in 0..count {
                self.prefix(b, &at.plus(index * size), element, size);
            }
        } else {
            let zero = b.u32(0);
            b.do_while(&[zero], |b, state| {
                self.prefix(b, &at.indexed(state[0], size), element, size);
                let next = b.binary_imm(BinOp::Add, state[0], 1);
                (b.icmp_imm(IntPredicate::Ult, next, count as i64), vec![next])
            });
        }
        self.prefix(b, &at.plus(count * size), element, length % size);
    }

    /// Moves the first `length` bytes of a `ty`.
    fn prefix(&mut self, b: &mut Builder, at: &Cursor, ty: TypeId, length: u64) {
        let mut done = 0;
        // A pointer that is filled with a byte other than 0 is only bits, and is moved as a gap.
        let is_filled_pointer =
            b.types.is_pointer(ty) && matches!(self.source, BytesFrom::Byte(byte) if b.as_bits(byte) != Some(0));
        match b.types[ty].clone() {
            _ if length == 0 => {}
            Type::Array(element, _) => return self.elements(b, at, element, length),
            Type::Struct(fields) => {
                for member in fields.members.iter().filter(|member| member.offset < length) {
                    self.gap(b, &at.plus(done), member.offset.saturating_sub(done));
                    done = length.min(member.offset + b.types.size(member.ty));
                    self.prefix(b, &at.plus(member.offset), member.ty, done - member.offset);
                }
            }
            _ if b.types.store_size(ty) <= length && !is_filled_pointer => {
                self.one(b, at, ty);
                done = b.types.store_size(ty);
            }
            Type::Vector(lane, _) => return self.elements(b, at, lane, length),
            _ => {}
        }
        self.gap(b, &at.plus(done), length - done);
    }

    /// Moves bytes that have no type, in the widest pieces that their offsets allow.
    fn gap(&mut self, b: &mut Builder, at: &Cursor, length: u64) {
        let Some(bytes) = [4, 2, 1].into_iter().find(|&bytes| bytes <= length && at.constant.is_multiple_of(bytes))
        else {
            return;
        };
        let ty = b.types.int(8 * bytes as u32);
        let covered = if bytes == 4 { length / 4 * 4 } else { bytes };
        self.elements(b, at, ty, covered);
        self.gap(b, &at.plus(covered), length - covered);
    }

    fn one(&mut self, b: &mut Builder, at: &Cursor, ty: TypeId) {
        let address =
            |b: &mut Builder, base| b.with_flags(Flags::IN_BOUNDS, |b| b.offset(base, at.constant as i64, &at.terms));
        let value = match self.source {
            BytesFrom::Memory(from) => {
                let pointer = address(b, from.pointer);
                b.load(ty, pointer, at.align(from.align))
            }
            BytesFrom::Byte(byte) => repeated(b, byte, ty),
        };
        let pointer = address(b, self.to.pointer);
        let align = at.align(self.to.align);
        match &mut self.held_back {
            Some(stores) => stores.push((Aligned { pointer, align }, value)),
            None => b.store(pointer, value, align),
        }
    }
}

/// A number or a vector, each of whose bytes is `byte`.
fn repeated(b: &mut Builder, byte: Value, ty: TypeId) -> Value {
    if b.as_bits(byte) == Some(0) {
        return b.zero(ty);
    }
    let lane = b.types.lane(ty);
    let bits = b.types.lane_bits(ty);
    let int = b.types.int(if byte.as_const().is_some() { bits } else { bits.min(32) });
    let wide = b.resize(byte, int, false);
    let mut filled = b.binary_imm(BinOp::Mul, wide, 0x0101_0101_0101_0101);
    if b.types.lane_bits(int) < bits {
        let pair = b.types.vector(int, 2);
        filled = b.splat(filled, pair);
    }
    let lane = b.bitcast(filled, lane);
    b.splat(lane, ty)
}
