//! Multiple-precision arithmetic on integers that are wider than the device's, as 32-bit words with the lowest first.
//!
//! An `add i96` is three additions, each of which passes its carry to the next. A shift is a barrel shifter.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::{lanes, native};

use super::Rules;
use super::reslicing::reslice;
use super::retyping::Retyped;

/// What an operation needs of the bits above an integer's own width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HighBits {
    Any,
    Zero,
    Sign,
}

impl HighBits {
    pub fn extension(signed: bool) -> Self {
        if signed { Self::Sign } else { Self::Zero }
    }
}

/// Sets all that is above the lowest `bits` bits of `value` as asked.
pub fn define_high_bits(b: &mut Builder, value: Value, bits: u32, wanted: HighBits) -> Value {
    match (i64::from(b.types.lane_bits(b.ty(value)) - bits), wanted) {
        (0, _) | (_, HighBits::Any) => value,
        (spare, HighBits::Sign) => {
            let raised = b.binary_imm(Shl, value, spare);
            b.binary_imm(AShr, raised, spare)
        }
        (_, HighBits::Zero) => b.binary_imm(And, value, (1i64 << bits).wrapping_sub(1)),
    }
}

pub fn lower(b: &mut Builder, &Retyped { ref inst, old, old_args, .. }: &Retyped, rules: Rules) -> Value {
    use HighBits::Any;
    let count = b.types.lane_bits(old).div_ceil(32) as usize;
    let read = |b: &mut Builder, index: usize, high_bits| split(b, inst.args[index], old_args[index], high_bits);
    let words = match inst.op {
        Op::Select => {
            let x = read(b, 1, Any);
            let y = read(b, 2, Any);
            x.into_iter().zip(y).map(|(x, y)| b.select(inst.args[0], x, y)).collect()
        }
        Op::ICmp(predicate) => {
            let [x, y] = [0, 1].map(|index| read(b, index, HighBits::extension(predicate.is_signed())));
            return compare(b, predicate, &x, &y);
        }
        // Any other bitcast has become shifts, so this one is to or from a `double`.
        Op::Cast(CastOp::Bitcast) => {
            if b.types.is_float(old) {
                let words = read(b, 0, Any);
                return b.join_words(leading(&words), old);
            }
            b.split_words(inst.args[0]).to_vec()
        }
        Op::Cast(op) => {
            let mut words = read(b, 0, if op == CastOp::Trunc { Any } else { HighBits::extension(op == CastOp::SExt) });
            let fill = extension(b, &words, op == CastOp::SExt);
            words.resize(count, fill);
            words
        }
        Op::Binary(op @ (Shl | LShr | AShr)) => {
            let words = read(b, 0, if op == Shl { Any } else { HighBits::extension(op == AShr) });
            let amount = b.extract(inst.args[1], 0);
            shift(b, op, words, amount)
        }
        Op::Binary(op) => {
            let x = read(b, 0, Any);
            let y = read(b, 1, Any);
            match op {
                Add | Sub => add(b, op, &x, &y),
                Mul => multiply(b, &x, &y, rules),
                _ => x.into_iter().zip(y).map(|(x, y)| b.binary(op, x, y)).collect(),
            }
        }
        _ => unreachable!("only these compute"),
    };
    if b.types.is_aggregate(inst.ty) { b.construct(inst.ty, &words) } else { reslice(b, &words, &[inst.ty])[0] }
}

fn split(b: &mut Builder, value: Value, old: TypeId, high_bits: HighBits) -> Vec<Value> {
    let bits = b.types.lane_bits(old);
    let word = |index: u32| {
        if b.types.is_aggregate(b.ty(value)) {
            return b.extract(value, index);
        }
        let lowered = b.binary_imm(LShr, value, i64::from(index) * 32);
        b.resize(lowered, TypeId::I32, false)
    };
    let mut words: Vec<Value> = (0..bits.div_ceil(32)).map(word).collect();
    if let Some(top) = words.last_mut() {
        *top = define_high_bits(b, *top, (bits - 1) % 32 + 1, high_bits);
    }
    words
}

/// The word that continues a number upwards.
fn extension(b: &mut Builder, words: &[Value], signed: bool) -> Value {
    if signed { b.binary_imm(AShr, words[words.len() - 1], 31) } else { b.u32(0) }
}

fn add(b: &mut Builder, op: BinOp, x: &[Value], y: &[Value]) -> Vec<Value> {
    let mut carry = b.u32(0);
    let word = |(&x, &y): (&Value, &Value)| {
        let mut total = x;
        let incoming = std::mem::replace(&mut carry, b.u32(0));
        for term in [y, incoming] {
            if b.as_bits(term) != Some(0) {
                let next = b.binary(op, total, term);
                let wraps = b.icmp(Ult, if op == Add { next } else { total }, term);
                let wraps = b.resize(wraps, TypeId::I32, false);
                total = next;
                carry = b.binary(Or, carry, wraps);
            }
        }
        total
    };
    x.iter().zip(y).map(word).collect()
}

/// Long multiplication, of which only the low half is kept.
fn multiply(b: &mut Builder, x: &[Value], y: &[Value], rules: Rules) -> Vec<Value> {
    let mut product = vec![b.u32(0); x.len()];
    // A driver that reads the module back into LLVM IR finds the extended multiply by itself.
    let has_extended_multiply = !rules.profile.environment.is_read_back;
    let zero = b.u32(0);
    for (position, &x) in x.iter().enumerate() {
        let mut carry = zero;
        for (total, &y) in product[position..].iter_mut().zip(y) {
            // (2^32 - 1)^2 + 2 × (2^32 - 1) = 2^64 - 1, so two words always hold the sum.
            let addends = [*total, carry];
            let sum = if rules.widths.contains(64) {
                let term = long_product(b, x, y, has_extended_multiply);
                let addends = addends.map(|word| b.resize(word, TypeId::I64, false));
                let sum = addends.into_iter().fold(term, |sum, more| b.binary(Add, sum, more));
                lanes::words(b, sum)
            } else {
                let term = extended_product(b, x, y);
                addends.into_iter().fold(term, |sum, more| add(b, Add, &sum, &[more, zero]))
            };
            *total = sum[0];
            carry = sum[1];
        }
    }
    product
}

/// Both words of the product of two words.
fn extended_product(b: &mut Builder, x: Value, y: Value) -> Vec<Value> {
    if [x, y].iter().any(|&factor| matches!(b.as_bits(factor), Some(0 | 1))) {
        return vec![b.binary(Mul, x, y), b.u32(0)];
    }
    let halves = b.types.tuple(&[TypeId::I32; 2]);
    let product = native::pure(b, spirv::Op::UMulExtended, halves, &[x, y]);
    vec![b.extract(product, 0), b.extract(product, 1)]
}

/// The same, as an `i64`.
fn long_product(b: &mut Builder, x: Value, y: Value, has_extended_multiply: bool) -> Value {
    if has_extended_multiply {
        let halves = extended_product(b, x, y);
        return b.join_words(leading(&halves), TypeId::I64);
    }
    let [x, y] = [x, y].map(|word| b.resize(word, TypeId::I64, false));
    b.binary(Mul, x, y)
}

/// Moves whole words by each bit of the amount in turn, and then the bits within them.
fn shift(b: &mut Builder, op: BinOp, mut words: Vec<Value>, amount: Value) -> Vec<Value> {
    let fill = extension(b, &words, op == AShr);
    let (along, against) = if op == Shl { (Shl, LShr) } else { (LShr, Shl) };
    if op == Shl {
        words.reverse();
    }
    let at = |words: &[Value], index: usize| words.get(index).copied().unwrap_or(fill);
    for step in (0..words.len().next_power_of_two().ilog2()).map(|power| 1usize << power) {
        let bit = b.binary_imm(And, amount, step as i64 * 32);
        let moves = b.icmp_imm(Ne, bit, 0);
        words = (0..words.len()).map(|index| b.select(moves, at(&words, index + step), words[index])).collect();
    }
    let within = b.binary_imm(And, amount, 31);
    if b.as_bits(within) != Some(0) {
        let rest = b.binary_imm(Xor, within, 31);
        let word = |index: usize| {
            let kept = b.binary(along, words[index], within);
            let next = at(&words, index + 1);
            let incoming = match b.as_signed(rest) {
                Some(rest) => b.binary_imm(against, next, rest + 1),
                // Two steps, because a shift by the whole width is undefined.
                None => {
                    let first_step = b.binary_imm(against, next, 1);
                    b.binary(against, first_step, rest)
                }
            };
            b.binary(Or, kept, incoming)
        };
        words = (0..words.len()).map(word).collect();
    }
    if op == Shl {
        words.reverse();
    }
    words
}

/// The highest word that differs decides. Only the top one has a sign.
fn compare(b: &mut Builder, predicate: IntPredicate, x: &[Value], y: &[Value]) -> Value {
    let unsigned = predicate.with_sign(false);
    let lowest = b.icmp(unsigned, x[0], y[0]);
    (1..x.len()).fold(lowest, |lower, index| {
        let here = b.icmp(if index + 1 == x.len() { predicate } else { unsigned }, x[index], y[index]);
        let is_tie = b.icmp(Eq, x[index], y[index]);
        b.select(is_tie, lower, here)
    })
}
