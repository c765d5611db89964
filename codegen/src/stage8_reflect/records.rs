//! The instructions of `NonSemantic.ClspvReflection`, in a form that is the same for the IR and for a binary module.

use spirv::NonsemanticClspvreflectionOp as Reflect;
use spv_infer_core::ir::{Const, Module, Native, NativeSet, Op, Value};

use crate::stage7_emit::literal_text;

/// One instruction of the set.
pub struct Record {
    pub what: Reflect,
    pub operands: Vec<Operand>,
}

pub enum Operand {
    Number(u32),
    Text(String),
    /// An earlier instruction, such as the kernel that an argument belongs to.
    Record(Record),
    /// A kernel's function, which its name stands for here.
    Other,
}

/// The instructions that stage 3 left in the module's trailer.
pub fn of(module: &Module) -> Vec<Record> {
    module.trailer.iter().filter_map(|&value| record(module, value)).collect()
}

fn record(module: &Module, value: Value) -> Option<Record> {
    let Const::Expr(Op::Native(Native { set: NativeSet::Reflection, opcode, .. }), operands) =
        module.as_const(value)?
    else {
        return None;
    };
    let operand = |&value: &Value| match (module.as_const(value), module.as_bits(value)) {
        (Some(Const::Text(text)), _) => Operand::Text(literal_text(text).to_owned()),
        (_, Some(bits)) => Operand::Number(bits as u32),
        _ => record(module, value).map_or(Operand::Other, Operand::Record),
    };
    Some(Record { what: Reflect::from_u32(*opcode)?, operands: operands.iter().map(operand).collect() })
}

impl Record {
    pub fn inner(&self, position: usize) -> Option<&Self> {
        match self.operands.get(position)? {
            Operand::Record(record) => Some(record),
            _ => None,
        }
    }

    /// The operands from `start` on, up to the first that is not a number.
    pub fn numbers_from(&self, start: usize) -> impl Iterator<Item = u32> {
        self.operands.iter().skip(start).map_while(|operand| match operand {
            Operand::Number(number) => Some(*number),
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
            Some(Operand::Text(text)) => text.clone(),
            _ => String::new(),
        }
    }
}
