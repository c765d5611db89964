//! `printf` appends a record to a buffer: the number of its format, and then its arguments in whole words.
//!
//! `printf("%d", x)` reserves two words with an atomic addition, and stores the format's number and `x` there. The host
//! has the formats from the reflection, and does the printing.

use rustc_hash::FxHashMap;
use spv_infer_abi::RuntimeItem;
use spv_infer_ir::*;
use spv_infer_targets::lanes::with_lanes;
use spv_infer_targets::native::{binding, unsupported};
use spv_infer_targets::{Host, Requests, Sizes};

use crate::formats::strings;
use crate::formats::strings::{KnownString, PrintfStrings, choose_by_address, conversions};
use crate::legalise::reslicing::reslice;

const BUFFER_BYTES: u32 = 1 << 20;

pub(super) struct PrintfRecords {
    host: Host,
    buffer: Option<GlobalId>,
    candidates: PrintfStrings,
    /// The number of each string, with its arguments' sizes if it is a format.
    strings: FxHashMap<(String, Vec<u32>), u32>,
}

impl PrintfRecords {
    pub fn new(module: &Module, host: Host) -> Result<Self> {
        Ok(Self { host, buffer: None, candidates: strings::find(module)?, strings: FxHashMap::default() })
    }

    pub fn buffer(&self) -> Option<GlobalId> {
        self.buffer
    }

    pub fn print(&mut self, b: &mut Builder, id: InstId) -> Value {
        let inst = b.body[id].clone();
        let candidates = self.candidates.remove(&(b.function, id)).expect("each printf has been looked at");
        let Some(words) = self.record(b, &inst.args, candidates) else {
            return unsupported(b, inst.ty, "printf on Vulkan takes only numbers, addresses and constant strings");
        };
        let ty = b.types.array(TypeId::I32, 0);
        let buffer = *self.buffer.get_or_insert_with(|| b.globals.push(Global::new("printf", Space::STORAGE, ty)));
        let buffer = b.address_of(buffer);
        let length = b.u32(words.len() as u32);
        // The first word counts those after it that are taken.
        let reserve = Op::Atomic(AtomicOp::Add, Ordering::Relaxed, Scope::Device);
        let start = b.emit(reserve, TypeId::I32, &[buffer, length]);
        // clvk's user chooses the buffer's size.
        let bytes =
            if self.host.is_clvk { b.emit(Op::BufferSize, TypeId::I32, &[buffer]) } else { b.u32(BUFFER_BYTES) };
        let capacity = b.binary_imm(BinOp::LShr, bytes, 2);
        let end = b.binary(BinOp::Add, start, length);
        let fits = b.icmp(IntPredicate::Ult, end, capacity);
        b.if_then(fits, |b| {
            for (index, &word) in (1..).zip(&words) {
                let at = b.offset(buffer, 4 * index, &[(start, 4)]);
                b.store(at, word, 4);
            }
        });
        let failure = b.int(inst.ty, -1);
        b.select_imm(fits, 0, failure)
    }

    fn record(
        &mut self,
        b: &mut Builder,
        args: &[Value],
        candidates: Vec<Option<Vec<KnownString>>>,
    ) -> Option<Vec<Value>> {
        let mut candidates = candidates.into_iter();
        let (&format, args) = args.split_first()?;
        let formats = candidates.next()??;
        if self.host.is_clvk && formats.iter().all(|format| !format.text.contains('%')) {
            let as_string = self.number(b, "%s", &[4]);
            return Some(vec![as_string, self.chosen_number(b, format, &formats, &[])]);
        }
        let mut words = Vec::new();
        let mut sizes = Vec::new();
        let mut letters: Vec<_> = formats.iter().map(|format| conversions(&format.text)).collect();
        for (&arg, texts) in args.iter().zip(candidates) {
            // One record must serve whichever format is chosen, so they must agree on which arguments are strings.
            let are_strings: Vec<bool> = letters.iter_mut().filter_map(|rest| Some(rest.next()? == 's')).collect();
            let Some(&is_string) = are_strings.first() else { break };
            if are_strings.contains(&!is_string) {
                return None;
            }
            let value = match b.body.definition(arg) {
                _ if is_string => self.chosen_number(b, arg, &texts?, &[]),
                // C widens a float for the call, which would need doubles of the device.
                Some(Inst { op: Op::Cast(CastOp::FpExt), args, .. }) if b.ty(args[0]) == TypeId::F32 => args[0],
                _ if b.types.is_pointer(b.ty(arg)) => b.cast(CastOp::PtrToInt, arg, b.types.size_t()),
                _ => arg,
            };
            let size = append_words(b, value, &mut words)?;
            sizes.push(if self.host.is_clvk { size.next_multiple_of(4) } else { size });
        }
        // The host reads as many arguments as a format lists, so each lists the whole record.
        words.insert(0, self.chosen_number(b, format, &formats, &sizes));
        Some(words)
    }

    fn number(&mut self, b: &mut Builder, text: &str, sizes: &[u32]) -> Value {
        let next = self.strings.len() as u32;
        b.u32(*self.strings.entry((text.to_owned(), sizes.to_vec())).or_insert(next))
    }

    /// The number of whichever of `candidates` the pointer is at.
    fn chosen_number(&mut self, b: &mut Builder, pointer: Value, candidates: &[KnownString], sizes: &[u32]) -> Value {
        choose_by_address(b, pointer, candidates, |b, candidate| self.number(b, &candidate.text, sizes))
    }

    pub fn bind(self, module: &mut Module, requests: &mut Requests) {
        let Some(buffer) = self.buffer else { return };
        let set = requests.new_set();
        module.globals[buffer].decorations = binding(set, 0);
        requests.runtime.push(RuntimeItem::printf_buffer(set, 0, BUFFER_BYTES));
        let mut strings: Vec<_> = self.strings.into_iter().collect();
        strings.sort_by_key(|string| string.1);
        for ((text, argument_sizes), id) in strings {
            requests.runtime.push(RuntimeItem::printf_string(id, text, argument_sizes));
        }
    }
}

/// Gives the value's size in bytes. A vector of three is stored as one of four.
fn append_words(b: &mut Builder, value: Value, words: &mut Vec<Value>) -> Option<u32> {
    let ty = b.ty(value);
    let bits = b.types.lane_bits(b.ty(value));
    if !(b.types.is_int(ty) || b.types.is_float(ty)) || !Sizes::INTEGER_WIDTHS.contains(bits) {
        return None;
    }
    let padded = with_lanes(b, value, b.types.lanes(ty).next_power_of_two());
    let integer = b.types.int(bits);
    let lanes: Vec<Value> = b.split_lanes(padded).into_iter().map(|lane| b.bitcast(lane, integer)).collect();
    let bytes = lanes.len() as u32 * bits / 8;
    words.extend(reslice(b, &lanes, &vec![TypeId::I32; bytes.div_ceil(4) as usize]));
    Some(bytes)
}
