//! `printf` appends a record to a buffer: the number of its format, and then its arguments in whole words.
//!
//! `printf("%d", x)` reserves two words with an atomic addition, and stores the format's number and `x` there. The host
//! has the formats from the reflection, and does the printing.

use rustc_hash::FxHashMap;
use spirv::NonsemanticClspvreflectionOp as Reflect;
use spv_infer_core::ir::*;

use super::abi::{Abi, Operand, numbers};
use crate::support::addresses::base_and_offset;
use crate::support::constants::{constant_string, string_at};
use crate::support::lanes::with_lanes;
use crate::support::native::{binding, unsupported};
use crate::target::Sizes;

const BUFFER_BYTES: u32 = 1 << 20;
/// How deep the `select`s that choose a string may nest.
const MOST_CHOICES: u32 = 8;

#[derive(Default)]
pub(super) struct Printer {
    buffer: Option<GlobalId>,
    /// The number of each string, with its arguments' sizes if it is a format.
    strings: FxHashMap<(String, Vec<u32>), u32>,
}

impl Printer {
    pub fn buffer(&self) -> Option<GlobalId> {
        self.buffer
    }

    pub fn print(&mut self, b: &mut Builder, inst: &Inst) -> Value {
        let Some(words) = self.record(b, &inst.args) else {
            return unsupported(b, inst.ty, "printf on Vulkan takes only numbers, addresses and constant strings");
        };
        let ty = b.types.array(TypeId::I32, 0);
        let buffer = *self.buffer.get_or_insert_with(|| b.globals.push(Global::new("printf", Space::STORAGE, ty)));
        let (buffer, length) = (b.address_of(buffer), b.u32(words.len() as u32));
        // The first word counts those after it that are taken.
        let reserve = Op::Atomic(AtomicOp::Add, Ordering::Relaxed, Scope::Device);
        let start = b.emit(reserve, TypeId::I32, &[buffer, length]);
        let fits = b.icmp_imm(IntPredicate::Ult, start, i64::from(BUFFER_BYTES / 4) - words.len() as i64);
        b.if_then(fits, |b| {
            for (index, &word) in (1..).zip(&words) {
                let at = b.offset(buffer, 4 * index, &[(start, 4)]);
                b.store(at, word, 4);
            }
        });
        let (success, failure) = (b.int(inst.ty, 0), b.int(inst.ty, -1));
        b.select(fits, success, failure)
    }

    fn record(&mut self, b: &mut Builder, args: &[Value]) -> Option<Vec<Value>> {
        let format = constant_string(b, args[0])?;
        let (mut words, mut sizes) = (Vec::new(), Vec::new());
        for (&arg, letter) in args[1..].iter().zip(conversions(&format)) {
            let value = match b.body.definition(arg) {
                _ if letter == 's' => self.string_number(b, arg, 0, 0)?,
                // C widens a float for the call, which would need doubles of the device.
                Some(Inst { op: Op::Cast(CastOp::FpExt), args, .. }) if b.ty(args[0]) == TypeId::F32 => args[0],
                _ if b.types.is_pointer(b.ty(arg)) => b.cast(CastOp::PtrToInt, arg, b.types.size_t()),
                _ => arg,
            };
            sizes.push(append_words(b, value, &mut words)?);
        }
        words.insert(0, self.number(b, format, sizes));
        Some(words)
    }

    fn number(&mut self, module: &mut Module, text: String, sizes: Vec<u32>) -> Value {
        let next = self.strings.len() as u32;
        module.u32(*self.strings.entry((text, sizes)).or_insert(next))
    }

    /// The number of the string that starts `skipped` bytes past `pointer`.
    fn string_number(&mut self, b: &mut Builder, pointer: Value, skipped: i64, depth: u32) -> Option<Value> {
        let (base, offset) = base_and_offset(b, &b.body, pointer);
        let offset = offset.wrapping_add(skipped);
        let choice = b.body.definition(base).filter(|inst| inst.op == Op::Select && depth < MOST_CHOICES);
        if let Some(&[condition, first, second]) = choice.map(|inst| &inst.args[..]) {
            let [first, second] = [first, second].map(|pointer| self.string_number(b, pointer, offset, depth + 1));
            return Some(b.select(condition, first?, second?));
        }
        let text = string_at(b, base, offset)?;
        Some(self.number(b, text, Vec::new()))
    }

    pub fn bind(self, module: &mut Module, abi: &mut Abi) {
        let Some(buffer) = self.buffer else { return };
        let set = abi.new_set();
        module.globals[buffer].decorations = binding(set, 0);
        abi.record(Reflect::PrintfBufferStorageBuffer, numbers([set, 0, BUFFER_BYTES]));
        let mut strings: Vec<_> = self.strings.into_iter().collect();
        strings.sort_by_key(|string| string.1);
        for ((text, sizes), number) in strings {
            let head = [Operand::Number(number), Operand::Text(text)];
            abi.record(Reflect::PrintfInfo, head.into_iter().chain(sizes.into_iter().map(Operand::Number)));
        }
    }
}

/// The letter of each conversion that takes an argument.
fn conversions(format: &str) -> impl Iterator<Item = char> {
    let mut rest = format.chars();
    let next = move || rest.find(|&c| c == '%').and_then(|_| rest.find(|&c| "%diouxXfFeEgGaAcsp".contains(c)));
    std::iter::from_fn(next).filter(|&letter| letter != '%')
}

/// Gives the value's size in bytes. A vector of three is stored as one of four.
fn append_words(b: &mut Builder, value: Value, words: &mut Vec<Value>) -> Option<u32> {
    let (ty, bits) = (b.ty(value), b.types.lane_bits(b.ty(value)));
    if !(b.types.is_int(ty) || b.types.is_float(ty)) || !Sizes::INTEGER_WIDTHS.contains(bits) {
        return None;
    }
    let (padded, integer) = (with_lanes(b, value, b.types.lanes(ty).next_power_of_two()), b.types.int(bits));
    let lanes: Vec<Value> = b.split_lanes(padded).into_iter().map(|lane| b.bitcast(lane, integer)).collect();
    for (&lane, position) in lanes.iter().zip((0..).step_by(bits as usize)) {
        let low = b.resize(lane, TypeId::I32, false);
        let shifted = b.binary_imm(BinOp::Shl, low, position % 32);
        let word = words.pop_if(|_| position % 32 != 0).map_or(shifted, |word| b.binary(BinOp::Or, word, shifted));
        words.push(word);
        if bits == 64 {
            let high = b.binary_imm(BinOp::LShr, lane, 32);
            words.push(b.resize(high, TypeId::I32, false));
        }
    }
    Some(lanes.len() as u32 * bits / 8)
}
