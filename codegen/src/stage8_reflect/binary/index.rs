//! Splits a binary module into instructions, and finds its types, constants, names and decorations by id.
//!
//! The words may come from any file. So a missing operand reads as 0, which is no id, and an unknown id as `OpNop`.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

const HEADER_WORDS: usize = 5;

/// The error of words that are not a whole module.
pub type Malformed = String;

#[derive(Clone, Copy)]
pub struct Instruction<'w> {
    pub op: Op,
    /// With the result's type and id, if it has them.
    pub operands: &'w [u32],
}

impl<'w> Instruction<'w> {
    const NONE: Self = Self { op: Op::Nop, operands: &[] };

    pub fn word(self, position: usize) -> u32 {
        self.operands.get(position).copied().unwrap_or(0)
    }

    pub fn words_from(self, start: usize) -> &'w [u32] {
        self.operands.get(start..).unwrap_or_default()
    }

    /// The literal string that starts at this operand.
    pub fn text(self, start: usize) -> String {
        let bytes = self.words_from(start).iter().flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<u8>>()).into_owned()
    }

    /// The operands that follow the literal string at this one.
    pub fn words_after_text(self, start: usize) -> &'w [u32] {
        let whole_words = self.words_from(start).iter().take_while(|word| !word.to_le_bytes().contains(&0)).count();
        self.words_from(start + whole_words + 1)
    }

    /// Its result's id, and whether a type comes before that.
    fn result(self) -> Option<(u32, bool)> {
        use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
        let operands = INSTRUCTION_TABLE.get(self.op).operands;
        let position = operands.iter().take(2).position(|operand| operand.kind == OperandKind::IdResult)?;
        Some((self.word(position), position == 1))
    }
}

pub struct Index<'w> {
    /// Major and minor.
    pub version: (u8, u8),
    pub instructions: Vec<Instruction<'w>>,
    /// The position of the instruction that defines each id.
    definitions: FxHashMap<u32, usize>,
    names: FxHashMap<u32, Instruction<'w>>,
    /// The first operand of each decoration, by its target, the member of that, and its kind.
    decorations: FxHashMap<(u32, Option<u32>, u32), u32>,
}

impl<'w> Index<'w> {
    pub fn new(words: &'w [u32]) -> Result<Self, Malformed> {
        let Some((&[spirv::MAGIC_NUMBER, version, ..], mut rest)) = words.split_first_chunk::<HEADER_WORDS>() else {
            return Err("it does not start with SPIR-V's header".into());
        };
        let [_, minor, major, _] = version.to_le_bytes();
        let mut index = Self {
            version: (major, minor),
            instructions: Vec::new(),
            definitions: FxHashMap::default(),
            names: FxHashMap::default(),
            decorations: FxHashMap::default(),
        };
        while let Some(&first) = rest.first() {
            let Some(([_, operands @ ..], tail)) = rest.split_at_checked(first as usize >> 16) else {
                return Err("an instruction is cut short".into());
            };
            let op = Op::from_u32(first & 0xffff).ok_or_else(|| format!("{} is no opcode", first & 0xffff))?;
            index.add(Instruction { op, operands })?;
            rest = tail;
        }
        if index.all(Op::MemoryModel).count() != 1
            || index.all(Op::Function).count() != index.all(Op::FunctionEnd).count()
        {
            return Err("it is cut short".into());
        }
        Ok(index)
    }

    fn add(&mut self, inst: Instruction<'w>) -> Result<(), Malformed> {
        // A type whose parts come before it cannot hold itself, so a walk over its parts ends.
        let parts = match inst.op {
            Op::TypeStruct => inst.words_from(1),
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => &[inst.word(1)],
            _ => &[],
        };
        if parts.iter().any(|part| !self.definitions.contains_key(part)) {
            return Err(format!("the type %{} comes before one of its parts", inst.word(0)));
        }
        match inst.op {
            Op::Name => _ = self.names.insert(inst.word(0), inst),
            Op::Decorate => _ = self.decorations.insert((inst.word(0), None, inst.word(1)), inst.word(2)),
            Op::MemberDecorate => {
                self.decorations.insert((inst.word(0), Some(inst.word(1)), inst.word(2)), inst.word(3));
            }
            _ => {}
        }
        let id = if inst.op == Op::TypeForwardPointer { Some(inst.word(0)) } else { inst.result().map(|(id, _)| id) };
        if let Some(id) = id
            && let Some(earlier) = self.definitions.insert(id, self.instructions.len())
            && !(self.instructions[earlier].op == Op::TypeForwardPointer && inst.op == Op::TypePointer)
        {
            return Err(format!("%{id} is defined twice"));
        }
        self.instructions.push(inst);
        Ok(())
    }

    pub fn all(&self, op: Op) -> impl Iterator<Item = Instruction<'w>> {
        self.instructions.iter().copied().filter(move |inst| inst.op == op)
    }

    pub fn definition(&self, id: u32) -> Instruction<'w> {
        self.definitions.get(&id).map_or(Instruction::NONE, |&position| self.instructions[position])
    }

    /// The instruction that defines a value's type.
    pub fn type_of(&self, value: u32) -> Instruction<'w> {
        let inst = self.definition(value);
        if matches!(inst.result(), Some((_, true))) { self.definition(inst.word(0)) } else { Instruction::NONE }
    }

    /// The instructions of a function, from its `OpFunction` on.
    pub fn body(&self, function: u32) -> impl Iterator<Item = Instruction<'w>> {
        let start = self.definitions.get(&function).copied().unwrap_or(self.instructions.len());
        self.instructions[start..].iter().copied().take_while(|inst| inst.op != Op::FunctionEnd)
    }

    pub fn name(&self, id: u32) -> Option<String> {
        Some(self.names.get(&id)?.text(1))
    }

    /// The first operand of a decoration, or 0 if it has none.
    pub fn decoration(&self, id: u32, kind: Decoration) -> Option<u32> {
        self.decorations.get(&(id, None, kind as u32)).copied()
    }

    pub fn member_decoration(&self, id: u32, member: u32, kind: Decoration) -> Option<u32> {
        self.decorations.get(&(id, Some(member), kind as u32)).copied()
    }

    /// The low word of a constant. One that the host may override counts as its default.
    pub fn number(&self, id: u32) -> Option<u32> {
        let constant = self.definition(id);
        match constant.op {
            Op::Constant | Op::SpecConstant => Some(constant.word(2)),
            Op::ConstantNull => Some(0),
            _ => None,
        }
    }
}
