//! The types and constants that have been written, so that each is written once.
//!
//! This is hash consing. SPIR-V forbids two declarations of one scalar type, and the rest would only waste ids.

use spv_infer_ir::Interner;

use super::Id;

#[derive(Default)]
pub struct Interned {
    /// For each: its id, the length of its key, and the key.
    words: Vec<u32>,
    starts: Interner<u32>,
}

impl Interned {
    /// The id that these words were given first, which is `fresh` if they are new.
    pub fn id(&mut self, head: [u32; 3], operands: &[u32], fresh: Id) -> Id {
        let end = self.words.len();
        self.words.extend([fresh, (head.len() + operands.len()) as u32]);
        self.words.extend(head);
        self.words.extend_from_slice(operands);
        let key = &self.words[end + 1..];
        let has_key = |start: u32| self.words[start as usize + 1..].starts_with(key);
        let start = self.starts.intern(key, has_key, end as u32) as usize;
        if start != end {
            self.words.truncate(end);
        }
        self.words[start]
    }
}
