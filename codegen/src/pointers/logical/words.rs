//! Moves whole words where a plan has many small pieces of them.
//!
//! Eight bytes at any offset lie in three words. So they take three accesses and some shifts, and not eight:
//!
//! ```text
//! memory   | . a b c | d e f g | h . . . |
//! value      | a b c d | e f g h |
//! ```
//!
//! At an aligned offset there is no third word. The word of the last byte stands for it, and none of its bits count.

use spv_infer_core::storage::Plan;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

use super::pieces::{BitField, ChainStart, Masks, reinterpret};

const WORD_BYTES: u64 = 4;

/// The pieces that hold bytes 0, 4, 8 and so on of an access, and then the piece that holds its last byte.
pub struct WordRun<'p>(Vec<&'p Plan>);

/// Adds the piece that holds each byte. Fails unless all are inside 32-bit words, with no gaps between them.
fn list_bytes<'p>(types: &Types, plan: &'p Plan, ty: TypeId, bytes: u64, list: &mut Vec<&'p Plan>) -> Option<()> {
    match plan {
        Plan::Inside { word: TypeId::I32, .. } => list.extend((0..bytes).map(|_| plan)),
        Plan::Halves(halves) => {
            for half in halves.iter() {
                list_bytes(types, half, TypeId::I32, bytes / 2, list)?;
            }
        }
        Plan::Members(members) if types.as_struct(ty).is_none() => {
            let element = types.member(ty, 0).ty;
            if types.is_aggregate(element) || types.is_vector(element) {
                return None;
            }
            for member in members {
                list_bytes(types, member, element, types.size(element), list)?;
            }
        }
        _ => return None,
    }
    Some(())
}

impl<'p> WordRun<'p> {
    /// `None` unless this takes fewer accesses than the plan's own pieces do.
    pub fn of(types: &Types, plan: &'p Plan, ty: TypeId, bytes: u64) -> Option<Self> {
        if !matches!(plan, Plan::Members(_) | Plan::Halves(_)) || !bytes.is_multiple_of(WORD_BYTES) {
            return None;
        }
        let mut by_byte = Vec::new();
        let mut pieces = 0;
        list_bytes(types, plan, ty, bytes, &mut by_byte)?;
        plan.pieces(&mut |_| pieces += 1);
        let chosen: Vec<&Plan> = by_byte.iter().step_by(WORD_BYTES as usize).chain(by_byte.last()).copied().collect();
        (chosen.len() < pieces).then_some(Self(chosen))
    }

    /// How many bits into its word the access starts, and the words that it touches.
    fn locate(&self, b: &mut Builder, start: &ChainStart, terms: &Args) -> (Value, Vec<BitField>) {
        let mut fields = Vec::new();
        for &piece in &self.0 {
            let Plan::Inside { steps, word, byte } = piece else { unreachable!("only these pieces are listed") };
            fields.push(start.field(b, steps, *word, byte, terms, 1));
        }
        let shift = fields[0].shift;
        if b.as_bits(shift) == Some(0) {
            fields.pop();
        }
        (shift, fields)
    }

    pub fn load(&self, b: &mut Builder, start: &ChainStart, terms: &Args, ty: TypeId) -> Value {
        let (shift, fields) = self.locate(b, start, terms);
        let mut words: Vec<Value> = fields.iter().map(|field| b.load(TypeId::I32, field.word_pointer, 0)).collect();
        if b.as_bits(shift) != Some(0) {
            let join = |neighbours: &[Value]| {
                let low = b.binary(LShr, neighbours[0], shift);
                let high = by_the_rest(b, Shl, neighbours[1], shift);
                b.binary(Or, low, high)
            };
            words = words.windows(2).map(join).collect();
        }
        from_words(b, &words, 0, ty)
    }

    pub fn store(&self, b: &mut Builder, start: &ChainStart, terms: &Args, value: Value) {
        let (shift, fields) = self.locate(b, start, terms);
        let mut words = Vec::new();
        add_words(b, value, 0, &mut words);
        if b.as_bits(shift) == Some(0) {
            store_aligned(b, &fields, &words);
        } else if start.memory.is_shared() && b.as_bits(shift).is_none() {
            // Each end would take two atomics, and most offsets that are not known to be aligned still are.
            let is_aligned = b.icmp_imm(IntPredicate::Eq, shift, 0);
            b.if_else(is_aligned, |b, is_aligned| {
                if is_aligned {
                    store_aligned(b, &fields, &words)
                } else {
                    store_shifted(b, start, &fields, &words)
                }
                Vec::new()
            });
        } else {
            store_shifted(b, start, &fields, &words);
        }
    }
}

fn store_aligned(b: &mut Builder, fields: &[BitField], words: &[Value]) {
    for (field, &word) in fields.iter().zip(words) {
        b.store(field.word_pointer, word, 0);
    }
}

/// There is one more field than there are words.
fn store_shifted(b: &mut Builder, start: &ChainStart, fields: &[BitField], words: &[Value]) {
    let shift = fields[0].shift;
    let from_start = b.imm_binary(Shl, -1, shift);
    let first = Masks { kept: b.not(from_start), set: b.binary(Shl, words[0], shift) };
    start.update(b, fields[0], first);
    for (field, neighbours) in fields[1..].iter().zip(words.windows(2)) {
        let low = by_the_rest(b, LShr, neighbours[0], shift);
        let high = b.binary(Shl, neighbours[1], shift);
        let word = b.binary(Or, low, high);
        b.store(field.word_pointer, word, 0);
    }
    let last = Masks { kept: from_start, set: by_the_rest(b, LShr, words[words.len() - 1], shift) };
    start.update(b, fields[words.len()], last);
}

/// Shifts by `32 - shift`. That takes two steps, since one shift by 32 is undefined.
fn by_the_rest(b: &mut Builder, op: BinOp, word: Value, shift: Value) -> Value {
    let by_one = b.binary_imm(op, word, 1);
    let rest = b.binary_imm(Xor, shift, 31);
    b.binary(op, by_one, rest)
}

/// The value of type `ty` that starts `at` bytes into `words`.
fn from_words(b: &mut Builder, words: &[Value], at: u64, ty: TypeId) -> Value {
    if b.types.is_aggregate(ty) || b.types.is_vector(ty) {
        let members: Vec<Member> = b.types.members(ty).collect();
        let values: Vec<Value> = members.iter().map(|it| from_words(b, words, at + it.offset, it.ty)).collect();
        return b.construct(ty, &values);
    }
    let index = (at / WORD_BYTES) as usize;
    let bits = match b.types.size(ty) {
        8 => b.pair(words[index], words[index + 1]),
        _ => b.binary_imm(LShr, words[index], (at % WORD_BYTES * 8) as i64),
    };
    reinterpret(b, bits, ty)
}

/// Adds a value to `words`, which end `at` bytes in.
fn add_words(b: &mut Builder, value: Value, at: u64, words: &mut Vec<Value>) {
    let ty = b.ty(value);
    if b.types.is_aggregate(ty) || b.types.is_vector(ty) {
        for index in 0..b.types.member_count(ty) {
            let member = b.extract(value, index as u32);
            let offset = b.types.member(ty, index).offset;
            add_words(b, member, at + offset, words);
        }
    } else if b.types.size(ty) == 8 {
        words.extend(b.split_words(value));
    } else {
        let mut word = reinterpret(b, value, TypeId::I32);
        if let Some(begun) = words.pop_if(|_| !at.is_multiple_of(WORD_BYTES)) {
            word = b.or_shifted(begun, word, (at % WORD_BYTES * 8) as i64);
        }
        words.push(word);
    }
}
