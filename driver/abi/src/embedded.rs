//! The reflection as JSON inside the module, where `NonSemantic.ClspvReflection` cannot say all that a host must do.
//!
//! It is cut into `OpString`s, which every driver of either API accepts and ignores.

use spirv::Op;

use crate::Reflection;

const PREFIX: &str = "spv-infer reflection:";
/// With the prefix, this fits the 65,535 words of one instruction.
const PIECE_BYTES: usize = 200_000;
const HEADER_WORDS: usize = 5;
const ID_BOUND: usize = 3;

/// Each instruction ahead of the names and the decorations, with its position. It stops at one that is cut short.
fn opening(words: &[u32]) -> impl Iterator<Item = (usize, &[u32])> {
    use Op::*;
    let mut next = HEADER_WORDS;
    std::iter::from_fn(move || {
        let start = next;
        let first = *words.get(next)?;
        let opcode = Op::from_u32(first & 0xffff)?;
        let is_early = matches!(
            opcode,
            Capability | Extension | ExtInstImport | MemoryModel | EntryPoint | ExecutionMode | ExecutionModeId
        );
        next += (first >> 16).max(1) as usize;
        (is_early || matches!(opcode, String | Source | SourceExtension)).then_some((start, words.get(start..next)?))
    })
}

pub fn embed(words: &mut Vec<u32>, reflection: &Reflection) {
    let json = serde_json::to_string(reflection).expect("every key is a string");
    let mut rest = json.as_str();
    let mut strings = Vec::new();
    while !rest.is_empty() {
        let (piece, later) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        let mut bytes = format!("{PREFIX}{piece}").into_bytes();
        bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
        strings.extend([(bytes.len() as u32 / 4 + 2) << 16 | Op::String as u32, words[ID_BOUND]]);
        strings.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        words[ID_BOUND] += 1;
        rest = later;
    }
    let end = opening(words).last().map_or(HEADER_WORDS, |(start, last)| start + last.len());
    words.splice(end..end, strings);
}

/// The JSON in a module, if it has any.
pub fn embedded_json(words: &[u32]) -> Option<Vec<u8>> {
    let mut json = Vec::new();
    for (_, instruction) in opening(words) {
        if let [first, _id, text @ ..] = instruction
            && first & 0xffff == Op::String as u32
        {
            let text: Vec<u8> = text.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
            json.extend(text.strip_prefix(PREFIX.as_bytes()).unwrap_or_default());
        }
    }
    (!json.is_empty()).then_some(json)
}
