//! Disassembles emitted words, into text that `spirv-as` assembles to the same module.
//!
//! rspirv does most of it. It writes strings and some floats as Rust would, so those are written again.

use rspirv::binary::{Consumer, Disassemble, ParseAction, parse_words};
use rspirv::dr::{Instruction, Loader, Module, ModuleHeader, Operand};
use rspirv::grammar::INSTRUCTION_TABLE;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{NonsemanticClspvreflectionOp as Reflect, Op};
use spv_infer_ir::FloatFormat;

/// Outside functions, rspirv's loader refuses extended instructions and those of many extensions, so they are kept aside.
#[derive(Default)]
struct TrailerLoader {
    loader: Loader,
    in_function: bool,
    /// All that is between the imports and the functions.
    globals: Vec<Instruction>,
    trailer: Vec<Instruction>,
    /// Each `OpSpecConstantOp`. rspirv cannot parse one with a list of operands, so it is shown a composite.
    operations: FxHashSet<Option<u32>>,
}

impl Consumer for TrailerLoader {
    fn initialize(&mut self) -> ParseAction {
        self.loader.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.loader.finalize()
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.loader.consume_header(header)
    }

    fn consume_instruction(&mut self, mut inst: Instruction) -> ParseAction {
        if inst.class.opcode == Op::SpecConstantComposite && self.operations.contains(&inst.result_id) {
            inst.class = INSTRUCTION_TABLE.get(Op::SpecConstantOp);
            let op = inst.operands[0].id_ref_any().and_then(Op::from_u32).unwrap_or(Op::Nop);
            inst.operands[0] = Operand::LiteralSpecConstantOpInteger(op);
        }
        match inst.class.opcode {
            Op::Function | Op::FunctionEnd => self.in_function = inst.class.opcode == Op::Function,
            Op::Capability | Op::Extension | Op::ExtInstImport => {}
            _ if self.in_function => {}
            opcode => {
                if opcode == Op::ExtInst {
                    self.trailer.push(inst)
                } else {
                    self.globals.push(inst)
                }
                return ParseAction::Continue;
            }
        }
        self.loader.consume_instruction(inst)
    }
}

const HEADER_WORDS: usize = 5;

/// Takes out the capabilities and decorations that the grammar lacks. Gives the other words, and a line of numbers for each.
fn without_unlisted(words: &[u32]) -> (Vec<u32>, Vec<String>) {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut kept = header.to_vec();
    let mut lines = Vec::new();
    while let Some(&first) = rest.first() {
        let (inst, after) = rest.split_at(first as usize >> 16);
        let numbers = |start: usize| inst[start..].iter().map(|word| format!(" !{word}")).collect::<String>();
        match Op::from_u32(first & 0xffff) {
            Some(Op::Capability) if spirv::Capability::from_u32(inst[1]).is_none() => {
                lines.push(format!("OpCapability{}\n", numbers(1)));
            }
            Some(Op::Decorate) if spirv::Decoration::from_u32(inst[2]).is_none() => {
                lines.push(format!("OpDecorate %{}{}\n", inst[1], numbers(2)));
            }
            _ => kept.extend(inst),
        }
        rest = after;
    }
    (kept, lines)
}

/// The module, and its reflection instructions.
fn read(mut words: Vec<u32>) -> Result<(Module, Vec<Instruction>), String> {
    let mut reader = TrailerLoader::default();
    let mut at = HEADER_WORDS;
    while let Some(&first) = words.get(at) {
        if first & 0xffff == Op::SpecConstantOp as u32 {
            words[at] = first & !0xffff | Op::SpecConstantComposite as u32;
            reader.operations.insert(Some(words[at + 2]));
        }
        at += first as usize >> 16;
    }
    parse_words(words, &mut reader).map_err(|error| error.to_string())?;
    Ok((Module { types_global_values: reader.globals, ..reader.loader.module() }, reader.trailer))
}

/// The assembly text of words that `emit` gave.
pub fn disassemble(words: &[u32]) -> String {
    let line = |inst: &Instruction| match inst.operands[1] {
        Operand::LiteralExtInstInteger(number) if let Some(name) = Reflect::from_u32(number) => {
            inst.disassemble().replacen(&format!(" {number} "), &format!(" {name:?} "), 1) + "\n"
        }
        _ => inst.disassemble() + "\n",
    };
    let (words, mut unlisted) = without_unlisted(words);
    match read(words) {
        Ok((mut module, trailer)) => {
            // rspirv complains on standard error of a set whose name has a version.
            let known = "NonSemantic.ClspvReflection";
            let mut versioned = String::new();
            for name in module.ext_inst_imports.iter_mut().flat_map(|import| &mut import.operands) {
                if let Operand::LiteralString(name) = name
                    && name.starts_with(known)
                {
                    versioned = std::mem::replace(name, known.into());
                }
            }
            let exact = hexadecimal_floats(&module);
            let mut text = String::new();
            for given in module.disassemble().replacen(known, &versioned, usize::from(!versioned.is_empty())).lines() {
                if given.starts_with("OpCapability") {
                    text.extend(unlisted.extract_if(.., |line| line.starts_with("OpCapability")));
                } else if given.contains(" = OpType") {
                    text.extend(unlisted.drain(..));
                }
                match given.split_once(" = ").and_then(|(id, _)| exact.get(id)).zip(given.rsplit_once(' ')) {
                    Some((number, (head, _))) => text.extend([head, " ", number]),
                    None => push_unescaped(&mut text, given),
                }
                text.push('\n');
            }
            text.extend(trailer.iter().map(line));
            text
        }
        Err(error) => format!("; cannot disassemble: {error}\n"),
    }
}

/// The assembler knows only `\"` and `\\`, and takes every other character as it is.
fn push_unescaped(text: &mut String, line: &str) {
    let mut rest = line.chars();
    while let Some(next) = rest.next() {
        if next != '\\' {
            text.push(next);
            continue;
        }
        match rest.next() {
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some('u') => {
                let digits: String = rest.by_ref().skip(1).take_while(|&digit| digit != '}').collect();
                text.extend(u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32));
            }
            other => text.extend(['\\'].into_iter().chain(other)),
        }
    }
}

/// By the text of its id, each float constant that rspirv's decimal would not give back.
fn hexadecimal_floats(module: &Module) -> FxHashMap<String, String> {
    let mut formats = FxHashMap::default();
    let mut found = FxHashMap::default();
    for inst in &module.types_global_values {
        let bits = match inst.operands.first() {
            Some(&Operand::LiteralBit32(bits)) => i64::from(bits),
            Some(&Operand::LiteralBit64(bits)) => bits as i64,
            _ => continue,
        };
        if inst.class.opcode == Op::TypeFloat {
            formats.insert(inst.result_id, FloatFormat::with_bits(bits));
        } else if let (Op::Constant | Op::SpecConstant, Some(format), Some(id)) =
            (inst.class.opcode, formats.get(&inst.result_type), inst.result_id)
        {
            let field = bits >> format.fraction & format.top_exponent();
            let fraction = bits & ((1 << format.fraction) - 1);
            let is_ordinary = field != format.top_exponent() && (field != 0 || fraction == 0);
            if is_ordinary && format.bits > 16 && inst.class.opcode == Op::Constant {
                continue;
            }
            // An infinity or a NaN is written as if its exponent were one like any other.
            let sign = if bits & format.sign() == 0 { "" } else { "-" };
            let digits = (format.fraction as usize).div_ceil(4);
            let whole = u8::from(field != 0);
            let fraction = fraction << (4 * digits as i64 - format.fraction);
            let power = field.max(1) - format.bias();
            found.insert(format!("%{id}"), format!("{sign}0x{whole}.{fraction:0digits$x}p{power:+}"));
        }
    }
    found
}
