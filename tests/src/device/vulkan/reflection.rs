//! Reads a module's `NonSemantic.ClspvReflection` instructions.

use crate::module;
use anyhow::{Context, Result};
use spirv::{NonsemanticClspvreflectionOp as Reflect, Op};
use std::collections::HashMap;

pub struct Reflection {
    pub facts: Vec<Fact>,
    numbers: HashMap<u32, u32>,
    strings: HashMap<u32, String>,
}

pub struct Fact {
    pub id: u32,
    pub what: Reflect,
    /// The `Kernel` instruction that this is about, unless it is about the module.
    pub kernel: Option<u32>,
    /// The ids that follow the kernel.
    pub operands: Vec<u32>,
}

fn instruction_set(words: &[u32]) -> Option<u32> {
    let mut imports = module::all(words, Op::ExtInstImport);
    imports
        .find(|import| module::string(&import[1..]).starts_with("NonSemantic.ClspvReflection"))
        .map(|import| import[0])
}

/// Whether a Vulkan module holds shaders, as opposed to kernels.
pub fn is_shader(words: &[u32]) -> bool {
    instruction_set(words).is_none()
}

impl Reflection {
    pub fn read(words: &[u32]) -> Result<Self> {
        let (set, mut facts) = (instruction_set(words), Vec::new());
        for instruction in module::all(words, Op::ExtInst).filter(|instruction| Some(instruction[2]) == set) {
            let what = Reflect::from_u32(instruction[3]).context("an unknown reflection instruction")?;
            let per_kernel = matches!(what as u32, 3..=11 | 24 | 26 | 27 | 30..=35 | 41);
            let (kernel, operands) = instruction[4..].split_at(per_kernel.into());
            facts.push(Fact { id: instruction[1], what, kernel: kernel.first().copied(), operands: operands.to_vec() });
        }
        Ok(Self {
            facts,
            numbers: module::all(words, Op::Constant).map(|o| (o[1], o[2])).collect(),
            strings: module::all(words, Op::String).map(|o| (o[0], module::string(&o[1..]))).collect(),
        })
    }

    pub fn number(&self, fact: &Fact, operand: usize) -> Result<u32> {
        let number = fact.operands.get(operand).and_then(|id| self.numbers.get(id));
        number.copied().with_context(|| format!("operand {operand} of {:?} is not a number", fact.what))
    }

    pub fn string(&self, fact: &Fact, operand: usize) -> Result<&str> {
        let string = fact.operands.get(operand).and_then(|id| self.strings.get(id));
        string.map(String::as_str).with_context(|| format!("operand {operand} of {:?} is not a string", fact.what))
    }

    pub fn all(&self, what: Reflect) -> impl Iterator<Item = &Fact> {
        self.facts.iter().filter(move |fact| fact.what == what)
    }
}
