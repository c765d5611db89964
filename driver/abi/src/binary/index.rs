//! Splits a binary module into instructions, and finds its types, constants, names and decorations by id.
//!
//! The words may come from any file. So a missing operand reads as 0, which is no id, and an unknown id as `OpNop`.

use std::collections::BTreeSet;

use rspirv::grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind, OperandQuantifier};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op};

const HEADER_WORDS: usize = 5;
/// SPIR-V's own limit, and room for the strings that hold the reflection.
const MOST_IDS: u32 = 1 << 23;

/// The error of words that are not a whole module.
pub type Malformed = String;

#[derive(Clone, Copy)]
pub struct Instruction<'w> {
    pub op: Op,
    /// With the result's type and id, if it has them.
    pub operands: &'w [u32],
    grammar: &'static &'static [LogicalOperand],
}

impl<'w> Instruction<'w> {
    const NONE: Self = Self { op: Op::Nop, operands: &[], grammar: &(&[] as &[_]) };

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
        let position = self.grammar.iter().take(2).position(|operand| operand.kind == OperandKind::IdResult)?;
        Some((self.word(position), position == 1))
    }

    /// The operands that may be a variable. Each is an id, and never a literal that happens to equal one.
    fn possible_pointers(self) -> impl Iterator<Item = u32> {
        // Only a list goes on past the grammar's last operand.
        let list = self.grammar.last().filter(|last| last.quantifier == OperandQuantifier::ZeroOrMore);
        let kinds = self.grammar.iter().chain(list.into_iter().cycle()).map(|operand| operand.kind);
        let is_id = |kind| matches!(kind, OperandKind::IdRef | OperandKind::PairIdRefIdRef);
        self.operands.iter().zip(kinds).filter(move |&(_, kind)| is_id(kind)).map(|(&id, _)| id)
    }
}

/// What one function names.
#[derive(Default)]
struct FunctionUses {
    callees: Vec<u32>,
    variables: BTreeSet<u32>,
}

pub struct ModuleIndex<'w> {
    /// Major and minor.
    pub version: (u8, u8),
    pub instructions: Vec<Instruction<'w>>,
    /// How many of them come before the first function.
    preamble: usize,
    /// For each id, one more than the position of the instruction that defines it, or 0.
    definitions: Vec<u32>,
    /// By the function's id.
    uses: FxHashMap<u32, FunctionUses>,
    names: FxHashMap<u32, Instruction<'w>>,
    /// The first operand of each decoration, by its target, the member of that, and its kind.
    decorations: FxHashMap<(u32, Option<u32>, u32), u32>,
}

impl<'w> ModuleIndex<'w> {
    pub fn new(words: &'w [u32]) -> Result<Self, Malformed> {
        let Some((&[spirv::MAGIC_NUMBER, version, _, bound, _], mut rest)) = words.split_first_chunk::<HEADER_WORDS>()
        else {
            return Err("it does not start with SPIR-V's header".into());
        };
        let [_, minor, major, _] = version.to_le_bytes();
        let mut index = Self {
            version: (major, minor),
            instructions: Vec::with_capacity(words.len() / 4),
            preamble: 0,
            definitions: vec![0; bound.min(MOST_IDS) as usize],
            uses: FxHashMap::default(),
            names: FxHashMap::default(),
            decorations: FxHashMap::default(),
        };
        // The grammar is searched from its start for each opcode, so its answers are kept.
        let mut grammars = FxHashMap::default();
        while let Some(&first) = rest.first() {
            let Some(([_, operands @ ..], tail)) = rest.split_at_checked(first as usize >> 16) else {
                return Err("an instruction is cut short".into());
            };
            let number = first & 0xffff;
            let (op, grammar) = match grammars.get(&number) {
                Some(&known) => known,
                None => {
                    let op = Op::from_u32(number).ok_or_else(|| format!("{number} is no opcode"))?;
                    *grammars.entry(number).or_insert((op, &INSTRUCTION_TABLE.get(op).operands))
                }
            };
            index.add(Instruction { op, operands, grammar })?;
            rest = tail;
        }
        if index.all(Op::MemoryModel).count() != 1 || !index.note_uses() {
            return Err("it is cut short".into());
        }
        Ok(index)
    }

    /// Returns whether every function ends.
    fn note_uses(&mut self) -> bool {
        let mut globals = vec![false; self.definitions.len()];
        for variable in self.all(Op::Variable) {
            globals[variable.word(1) as usize] = true;
        }
        let is_global = |&id: &u32| globals.get(id as usize) == Some(&true);
        let mut all = FxHashMap::default();
        let mut open = None;
        for inst in &self.instructions[self.preamble..] {
            match (inst.op, &mut open) {
                (Op::Function, None) => open = Some((inst.word(1), FunctionUses::default())),
                (Op::FunctionEnd, Some(_)) => all.extend(open.take()),
                (_, Some((_, uses))) => {
                    uses.callees.extend((inst.op == Op::FunctionCall).then(|| inst.word(2)));
                    // Few instructions have such a word at all, and the grammar is slow to walk.
                    if inst.operands.iter().any(is_global) {
                        uses.variables.extend(inst.possible_pointers().filter(is_global));
                    }
                }
                _ => {}
            }
        }
        self.uses = all;
        open.is_none()
    }

    /// The variables that an entry point uses. Before SPIR-V 1.4 it lists only its inputs and outputs.
    pub fn variables_of(&self, entry: Instruction) -> BTreeSet<u32> {
        let mut used: BTreeSet<u32> = entry.words_after_text(2).iter().copied().collect();
        let mut reached = FxHashSet::default();
        let mut waiting = vec![entry.word(1)];
        while let Some(function) = waiting.pop() {
            if let Some(uses) = self.uses.get(&function).filter(|_| reached.insert(function)) {
                waiting.extend(&uses.callees);
                used.extend(&uses.variables);
            }
        }
        used
    }

    fn position(&self, id: u32) -> Option<usize> {
        (*self.definitions.get(id as usize)? as usize).checked_sub(1)
    }

    fn add(&mut self, inst: Instruction<'w>) -> Result<(), Malformed> {
        // A type whose parts come before it cannot hold itself, so a walk over its parts ends.
        let parts = match inst.op {
            Op::TypeStruct => inst.words_from(1),
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => &[inst.word(1)],
            _ => &[],
        };
        if parts.iter().any(|part| self.position(*part).is_none()) {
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
        if let Some(id) = id {
            let is_announced =
                |earlier: Instruction| earlier.op == Op::TypeForwardPointer && inst.op == Op::TypePointer;
            if self.position(id).is_some() && !is_announced(self.definition(id)) {
                return Err(format!("%{id} is defined twice"));
            }
            let slot =
                self.definitions.get_mut(id as usize).ok_or_else(|| format!("%{id} is past the bound on ids"))?;
            *slot = self.instructions.len() as u32 + 1;
        }
        self.preamble += usize::from(self.preamble == self.instructions.len() && inst.op != Op::Function);
        self.instructions.push(inst);
        Ok(())
    }

    /// The instructions ahead of the functions.
    pub fn preamble(&self) -> &[Instruction<'w>] {
        &self.instructions[..self.preamble]
    }

    /// Those of them that have this opcode.
    pub fn all(&self, op: Op) -> impl Iterator<Item = Instruction<'w>> {
        self.preamble().iter().copied().filter(move |inst| inst.op == op)
    }

    pub fn definition(&self, id: u32) -> Instruction<'w> {
        self.position(id).map_or(Instruction::NONE, |position| self.instructions[position])
    }

    /// The instruction that defines a value's type.
    pub fn type_of(&self, value: u32) -> Instruction<'w> {
        let inst = self.definition(value);
        if matches!(inst.result(), Some((_, true))) { self.definition(inst.word(0)) } else { Instruction::NONE }
    }

    /// The instructions of a function, from its `OpFunction` on.
    pub fn body(&self, function: u32) -> impl Iterator<Item = Instruction<'w>> {
        let start = self.position(function).unwrap_or(self.instructions.len());
        self.instructions[start..].iter().copied().take_while(|inst| inst.op != Op::FunctionEnd)
    }

    /// The function of the entry point with this name, or 0.
    pub fn entry_function(&self, name: &str) -> u32 {
        self.all(Op::EntryPoint).find(|entry| entry.text(2) == name).map_or(0, |entry| entry.word(1))
    }

    pub fn parameters(&self, function: u32) -> impl Iterator<Item = Instruction<'w>> {
        self.body(function).filter(|inst| inst.op == Op::FunctionParameter)
    }

    /// The type of one descriptor, given that of a binding, which may be an array of them.
    pub fn descriptor(&self, ty: u32) -> Instruction<'w> {
        let held = self.definition(ty);
        if matches!(held.op, Op::TypeArray | Op::TypeRuntimeArray) { self.definition(held.word(1)) } else { held }
    }

    pub fn pointer_bits(&self) -> u32 {
        let is_narrow = self.all(Op::MemoryModel).any(|it| it.word(0) == spirv::AddressingModel::Physical32 as u32);
        if is_narrow { 32 } else { 64 }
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

    /// Whether a type, or the element of an array of bindings, is decorated with `Block`.
    pub fn is_block(&self, ty: u32) -> bool {
        self.decoration(self.descriptor(ty).word(0), Decoration::Block).is_some()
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
