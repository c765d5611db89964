//! The instructions of `NonSemantic.ClspvReflection` in a binary module, with their operands looked up.

use spirv::{NonsemanticClspvreflectionOp as Reflect, Op};

use super::index::{Instruction, Malformed, ModuleIndex};

/// One instruction of the set.
pub struct Record {
    pub what: Reflect,
    pub operands: Vec<RecordOperand>,
}

pub enum RecordOperand {
    Number(u32),
    Text(String),
    /// An earlier instruction, such as the kernel that an argument belongs to.
    Record(Record),
    /// A kernel's function, which its name stands for here.
    Other,
}

pub fn of(index: &ModuleIndex) -> Result<Vec<Record>, Malformed> {
    let is_the_set = |import: &Instruction| import.text(1).starts_with("NonSemantic.ClspvReflection");
    let Some(set) = index.all(Op::ExtInstImport).find(is_the_set) else { return Ok(Vec::new()) };
    let in_set = index.instructions.iter().filter(|inst| inst.op == Op::ExtInst && inst.word(2) == set.word(0));
    in_set.map(|&inst| record(index, inst, true)).collect()
}

/// The records that a record names hold no further ones.
fn record(index: &ModuleIndex, inst: Instruction, is_outer: bool) -> Result<Record, Malformed> {
    let what = Reflect::from_u32(inst.word(3)).ok_or("its reflection has an unknown instruction")?;
    let mut operands = Vec::new();
    for &id in inst.words_from(4) {
        let definition = index.definition(id);
        operands.push(match definition.op {
            Op::String => RecordOperand::Text(definition.text(1)),
            Op::ExtInst if is_outer => RecordOperand::Record(record(index, definition, false)?),
            _ => index.number(id).map_or(RecordOperand::Other, RecordOperand::Number),
        });
    }
    Ok(Record { what, operands })
}

impl Record {
    pub fn inner(&self, position: usize) -> Option<&Self> {
        match self.operands.get(position)? {
            RecordOperand::Record(record) => Some(record),
            _ => None,
        }
    }

    /// The operands from `start` on, up to the first that is not a number.
    pub fn numbers_from(&self, start: usize) -> impl Iterator<Item = u32> {
        self.operands.iter().skip(start).map_while(|operand| match operand {
            RecordOperand::Number(number) => Some(*number),
            _ => None,
        })
    }

    /// Gives 0 for an operand that is no number, which only an invalid module has.
    pub fn number(&self, position: usize) -> u32 {
        self.numbers_from(position).next().unwrap_or_default()
    }

    /// Gives no text for an operand that is no string, which only an invalid module has.
    pub fn text(&self, position: usize) -> String {
        match self.operands.get(position) {
            Some(RecordOperand::Text(text)) => text.clone(),
            _ => String::new(),
        }
    }
}
