//! Reads emitted words back, for the disassembly and the reflection.

use rspirv::binary::{Consumer, Disassemble, ParseAction, parse_words};
use rspirv::dr::{Instruction, Loader, Module, ModuleHeader, Operand};
use spirv::{NonsemanticClspvreflectionOp as Reflect, Op};

/// rspirv's loader refuses the extended instructions that follow the functions, so they are kept aside.
#[derive(Default)]
struct Reader {
    loader: Loader,
    in_function: bool,
    trailer: Vec<Instruction>,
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

    fn consume_instruction(&mut self, inst: Instruction) -> ParseAction {
        match inst.class.opcode {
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
pub(crate) fn read(words: &[u32]) -> Result<(Module, Vec<Instruction>), String> {
    let mut reader = Reader::default();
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
        Ok((module, trailer)) => module.disassemble() + "\n" + &trailer.iter().map(line).collect::<String>(),
        Err(error) => format!("; cannot disassemble: {error}\n"),
    }
}
