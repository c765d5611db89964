//! Reads emitted words back, for the disassembly.

use rspirv::binary::{Consumer, Disassemble, ParseAction, parse_words};
use rspirv::dr::{Instruction, Loader, Module, ModuleHeader, Operand};
use rspirv::grammar::INSTRUCTION_TABLE;
use rustc_hash::FxHashSet;
use spirv::{NonsemanticClspvreflectionOp as Reflect, Op};

/// rspirv's loader refuses the extended instructions that follow the functions, so they are kept aside.
#[derive(Default)]
struct Reader {
    loader: Loader,
    in_function: bool,
    trailer: Vec<Instruction>,
    /// Each `OpSpecConstantOp`. rspirv cannot parse one with a list of operands, so it is shown a composite.
    operations: FxHashSet<Option<u32>>,
}

impl Consumer for Reader {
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
        match inst.class.opcode {
            Op::SpecConstantComposite if self.operations.contains(&inst.result_id) => {
                inst.class = INSTRUCTION_TABLE.get(Op::SpecConstantOp);
                let op = inst.operands[0].id_ref_any().and_then(Op::from_u32).unwrap_or(Op::Nop);
                inst.operands[0] = Operand::LiteralSpecConstantOpInteger(op);
            }
            Op::Function | Op::FunctionEnd => self.in_function = inst.class.opcode == Op::Function,
            Op::ExtInst if !self.in_function => {
                self.trailer.push(inst);
                return ParseAction::Continue;
            }
            _ => {}
        }
        self.loader.consume_instruction(inst)
    }
}

/// The module, and its reflection instructions.
fn read(words: &[u32]) -> Result<(Module, Vec<Instruction>), String> {
    const HEADER_WORDS: usize = 5;
    let (mut reader, mut words, mut at) = (Reader::default(), words.to_vec(), HEADER_WORDS);
    while let Some(&first) = words.get(at) {
        if first & 0xffff == Op::SpecConstantOp as u32 {
            words[at] = first & !0xffff | Op::SpecConstantComposite as u32;
            reader.operations.insert(Some(words[at + 2]));
        }
        at += first as usize >> 16;
    }
    parse_words(words, &mut reader).map_err(|error| error.to_string())?;
    Ok((reader.loader.module(), reader.trailer))
}

/// The assembly text of words that `emit` gave.
pub fn disassemble(words: &[u32]) -> String {
    let line = |inst: &Instruction| match inst.operands[1] {
        Operand::LiteralExtInstInteger(number) if let Some(name) = Reflect::from_u32(number) => {
            inst.disassemble().replacen(&format!(" {number} "), &format!(" {name:?} "), 1) + "\n"
        }
        _ => inst.disassemble() + "\n",
    };
    match read(words) {
        Ok((mut module, trailer)) => {
            // rspirv complains on standard error of a set whose name has a version.
            let (known, versioned) = ("NonSemantic.ClspvReflection", super::natives::REFLECTION);
            let names = module.ext_inst_imports.iter_mut().flat_map(|import| &mut import.operands);
            for name in names.filter(|name| **name == versioned.into()) {
                *name = known.into();
            }
            module.disassemble().replacen(known, versioned, 1) + "\n" + &trailer.iter().map(line).collect::<String>()
        }
        Err(error) => format!("; cannot disassemble: {error}\n"),
    }
}
