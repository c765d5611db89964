//! Expands `memcpy`, `memmove` and `memset` into loads and stores, of the types that their pointers point to.
//! Every byte is moved, padding too, so the type decides only how well the objects keep theirs.

use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::{Addressing, Pointees, first_members, gcd};

/// A run of more numbers than this becomes a loop.
const MOST_UNROLLED: u64 = 32;

fn is_transfer(inst: &Inst) -> bool {
    matches!(inst.op, Op::MemCopy { .. } | Op::MemSet { .. })
}

pub fn expand(module: &mut Module) -> Result<()> {
    if !module.bodies().any(|(_, body)| body.code().any(|(_, inst)| is_transfer(inst))) {
        return Ok(());
    }
    let mut pointees = Pointees::solve(module, Addressing::Physical);
    std::mem::swap(&mut module.types, &mut pointees.types);
    module.rewrite_where(
        |_, inst| is_transfer(inst),
        |b, id| {
            let Inst { op, args, flags, .. } = b.body[id].clone();
            let (source, align) = match op {
                Op::MemCopy { align, source_align } => {
                    (Source::Memory(args[1], source_align), (align, align.min(source_align)))
                }
                Op::MemSet { align } => (Source::Byte(args[1]), (align, align)),
                _ => return Ok(Rewrite::Keep),
            };
            let pointee = |&pointer: &Value| match pointer.as_inst() {
                Some(inst) => pointees.of_value((b.function, inst)),
                None => b.as_global(pointer).map(|global| pointees.of_global(global)),
            };
            let suggested: Vec<TypeId> = args[..2].iter().filter_map(pointee).map(|ty| pointees.erased(ty)).collect();
            let mut transfer = Transfer { to: (args[0], align.0), source, held_back: None };
            let unit = template(b, &suggested, args[2], align.1, flags.has(Flags::OVERLAP));
            b.with_flags(Flags::BULK | Flags(flags.0 & Flags::VOLATILE.0), |b| {
                transfer.all(b, unit, args[2], flags.has(Flags::OVERLAP))
            });
            Ok(Rewrite::Remove)
        },
    )
}

/// A number that a length is sure to be a multiple of.
fn known_factor(b: &Builder, length: Value, depth: u32) -> u64 {
    let Some(inst) = b.body.definition(length).filter(|_| depth > 0) else { return b.as_bits(length).unwrap_or(1) };
    let factor = |position: usize| known_factor(b, inst.args[position], depth - 1);
    let low_bit = |factor: u64| factor & factor.wrapping_neg();
    let exact = |factor| {
        if inst.flags.has(Flags::NO_UNSIGNED_WRAP) || inst.flags.has(Flags::NO_SIGNED_WRAP) {
            factor
        } else {
            low_bit(factor)
        }
    };
    match inst.op {
        Op::Cast(CastOp::ZExt) => factor(0),
        Op::Cast(CastOp::SExt | CastOp::Trunc) => low_bit(factor(0)),
        Op::Binary(BinOp::Mul) => factor(0).checked_mul(factor(1)).map_or(1, exact),
        Op::Binary(BinOp::Shl) => b
            .as_bits(inst.args[1])
            .filter(|&shift| shift < 16)
            .and_then(|shift| factor(0).checked_mul(1 << shift))
            .map_or(1, exact),
        Op::Binary(BinOp::And) => low_bit(factor(0)).max(low_bit(factor(1))),
        Op::Binary(BinOp::Add | BinOp::Sub) => exact(gcd(factor(0), factor(1))),
        Op::Select => gcd(factor(1), factor(2)),
        _ => 1,
    }
}

/// How many numbers a type holds.
fn leaf_count(types: &Types, ty: TypeId) -> u64 {
    match &types[ty] {
        &Type::Array(element, count) => leaf_count(types, element).saturating_mul(count),
        Type::Struct(fields) => {
            fields.members.iter().fold(0, |sum, member| leaf_count(types, member.ty).saturating_add(sum))
        }
        _ => 1,
    }
}

/// The type to move by. Bytes say nothing, and then the alignment decides.
fn template(b: &Builder, suggested: &[TypeId], length: Value, align: u32, overlaps: bool) -> TypeId {
    let (types, factor, is_constant) = (&b.types, known_factor(b, length, 4), length.as_const().is_some());
    let element = |&ty: &TypeId| {
        first_members(types, ty).find(|&inner| !matches!(types[inner], Type::Array(..) | Type::SpecArray(..)))
    };
    let is_typed = |&ty: &TypeId| {
        types.size(ty) != 0
            && (types.size(ty) > 1 && first_members(types, ty).last() != Some(TypeId::I8) || types.align(ty) > 1)
    };
    let divides = |ty| factor % types.size(ty) == 0;
    let is_usable = |&ty: &TypeId| {
        if overlaps {
            divides(ty) && leaf_count(types, ty) <= MOST_UNROLLED
        } else {
            is_constant || divides(ty) || !types.is_aggregate(ty)
        }
    };
    let best = suggested
        .iter()
        .filter_map(element)
        .filter(is_typed)
        .filter(is_usable)
        .max_by_key(|&ty| (divides(ty), types.is_aggregate(ty), types.size(ty)));
    best.unwrap_or(if align >= 4 && (!overlaps || divides(TypeId::I32)) { TypeId::I32 } else { TypeId::I8 })
}

#[derive(Clone, Copy)]
enum Source {
    /// With its alignment.
    Memory(Value, u32),
    Byte(Value),
}

struct Transfer {
    to: (Value, u32),
    source: Source,
    /// Stores that wait until a whole element is loaded, because the two ranges may overlap.
    held_back: Option<Vec<(Value, Value, u32)>>,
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

impl Transfer {
    fn all(&mut self, b: &mut Builder, unit: TypeId, length: Value, overlaps: bool) {
        let (size, start) = (b.types.size(unit), Cursor::default());
        match b.as_bits(length) {
            Some(length) if !overlaps => return self.run(b, &start, unit, length),
            Some(length) if length / size * leaf_count(&b.types, unit) <= MOST_UNROLLED => {
                return self.at_once(b, &start, unit, length);
            }
            _ => {}
        }
        let has_tail = !known_factor(b, length, 4).is_multiple_of(size);
        let length = b.resize(length, TypeId::I32, false);
        let (zero, one, count) = (b.u32(0), b.u32(1), b.binary_imm(BinOp::UDiv, length, size as i64));
        if let (true, Source::Memory(from, _)) = (overlaps, self.source) {
            let from = b.cast(CastOp::Space, from, b.ty(self.to.0));
            let (is_forward, last) = (b.icmp(IntPredicate::Ule, self.to.0, from), b.binary(BinOp::Sub, count, one));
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

    fn at_once(&mut self, b: &mut Builder, at: &Cursor, element: TypeId, length: u64) {
        self.held_back = Some(Vec::new());
        self.run(b, at, element, length);
        self.held_back.take().into_iter().flatten().for_each(|(pointer, value, align)| b.store(pointer, value, align));
    }

    /// Moves `length` bytes of an array of `element`.
    fn run(&mut self, b: &mut Builder, at: &Cursor, element: TypeId, length: u64) {
        let size = b.types.size(element).max(1);
        let count = length / size;
        if count <= 1
            || self.held_back.is_some()
            || count.saturating_mul(leaf_count(&b.types, element)) <= MOST_UNROLLED
        {
            (0..count).for_each(|index| self.prefix(b, &at.plus(index * size), element, size));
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
        let is_filled_pointer =
            b.types.is_pointer(ty) && matches!(self.source, Source::Byte(byte) if b.as_bits(byte) != Some(0));
        match b.types[ty].clone() {
            _ if length == 0 => {}
            Type::Array(element, _) => return self.run(b, at, element, length),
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
            Type::Vector(lane, _) => return self.run(b, at, lane, length),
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
        let (ty, run) = (b.types.int(8 * bytes as u32), if bytes == 4 { length / 4 * 4 } else { bytes });
        self.run(b, at, ty, run);
        self.gap(b, &at.plus(run), length - run);
    }

    fn one(&mut self, b: &mut Builder, at: &Cursor, ty: TypeId) {
        let address =
            |b: &mut Builder, base| b.with_flags(Flags::IN_BOUNDS, |b| b.offset(base, at.constant as i64, &at.terms));
        let value = match self.source {
            Source::Memory(from, align) => {
                let pointer = address(b, from);
                b.load(ty, pointer, at.align(align))
            }
            Source::Byte(byte) => repeated(b, byte, ty),
        };
        let (pointer, align) = (address(b, self.to.0), at.align(self.to.1));
        match &mut self.held_back {
            Some(stores) => stores.push((pointer, value, align)),
            None => b.store(pointer, value, align),
        }
    }
}

/// A number or a vector, each of whose bytes is `byte`.
fn repeated(b: &mut Builder, byte: Value, ty: TypeId) -> Value {
    if b.as_bits(byte) == Some(0) {
        return b.zero(ty);
    }
    let (lane, bits) = (b.types.lane(ty), b.types.lane_bits(ty));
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
