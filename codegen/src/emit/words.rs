//! A run of encoded instructions.

use spirv::Op;

pub type Id = u32;

/// The most operands that an instruction's 16-bit word count allows.
pub const MAX_OPERANDS: usize = 0xfffe;

#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    /// Whether an instruction was too long to encode.
    pub overflowed: bool,
}

impl Section {
    #[inline]
    pub fn put(&mut self, op: Op, operands: &[u32]) {
        self.put_parts(op, operands, &[]);
    }

    #[inline]
    pub fn put_parts(&mut self, op: Op, head: &[u32], tail: &[u32]) {
        let count = head.len() + tail.len();
        self.overflowed |= count > MAX_OPERANDS;
        self.words.reserve(count + 1);
        self.words.push((count as u32 + 1) << 16 | op as u32);
        self.words.extend_from_slice(head);
        self.words.extend_from_slice(tail);
    }

    pub fn put_text(&mut self, op: Op, head: &[u32], text: &str, tail: &[u32]) {
        let start = self.words.len();
        self.put(op, head);
        self.words.extend(encode(text));
        self.words.extend_from_slice(tail);
        let count = self.words.len() - start;
        self.overflowed |= count > MAX_OPERANDS + 1;
        self.words[start] = (count as u32) << 16 | op as u32;
    }

    pub fn append(&mut self, other: &mut Self) {
        self.words.append(&mut other.words);
        self.overflowed |= other.overflowed;
    }
}

/// As much of a text as a literal string holds, which ends at its first NUL.
pub fn literal_text(text: &str) -> &str {
    text.split('\0').next().unwrap_or_default()
}

/// What `OpName` gives for a name. A long one is cut short, and an empty one is left out.
pub fn written_name(name: &str) -> Option<&str> {
    const LONGEST: usize = 4096;
    (!name.is_empty()).then(|| literal_text(&name[..name.floor_char_boundary(LONGEST)]))
}

pub fn encode(text: &str) -> impl Iterator<Item = u32> {
    let (whole, rest) = literal_text(text).as_bytes().as_chunks::<4>();
    let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    whole.iter().map(|&bytes| u32::from_le_bytes(bytes)).chain([last])
}
