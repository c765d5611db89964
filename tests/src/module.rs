//! Reads instructions from a SPIR-V binary without the library that the compiler writes them with.

use spirv::Op;

const HEADER_WORDS: usize = 5;

/// Each instruction's opcode and operands.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (instruction, tail) = rest.split_at_checked((rest.first()? >> 16) as usize)?;
        rest = tail;
        instruction.split_first().map(|(first, operands)| (first & 0xffff, operands))
    })
}

/// The operands of each instruction with this opcode.
pub fn all(words: &[u32], op: Op) -> impl Iterator<Item = &[u32]> {
    instructions(words).filter(move |(opcode, _)| *opcode == op as u32).map(|(_, operands)| operands)
}
