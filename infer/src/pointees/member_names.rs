//! The names of members. Debug info has them, and clang gives a GEP its member's name unless it discards names.
//!
//! ```text
//! %balance7.i = getelementptr inbounds i8, ptr %account, i64 8          the member `balance`
//! ```

use std::num::NonZeroU32;

use rustc_hash::FxHashMap;
use spv_infer_ir::{Module, Name};

/// How clang and LLVM's passes name the addresses that are no member's.
const NOT_MEMBERS: [&str; 22] = [
    "i",
    "add",
    "sub",
    "arrayidx",
    "arraydecay",
    "arrayinit",
    "arrayctor",
    "arraydestroy",
    "incdec",
    "gep",
    "scevgep",
    "uglygep",
    "invariant",
    "next",
    "ind",
    "vfn",
    "vbase",
    "coerce",
    "tmp",
    "idx",
    "memptr",
    "delete",
];

#[derive(Default)]
pub struct MemberNames {
    is_for_report: bool,
    /// Whether a GEP's name may be a member's. rustc gives it that of a variable.
    reads_values: bool,
    texts: Vec<Box<str>>,
    numbers: FxHashMap<Box<str>, NonZeroU32>,
}

impl MemberNames {
    /// Code has no use for names, and so never depends on them.
    pub fn new(module: &Module, is_for_report: bool) -> Self {
        Self { is_for_report, reads_values: is_for_report && !module.is_from_rust(), ..Self::default() }
    }

    pub fn of_source(&mut self, module: &Module, name: Name) -> Option<NonZeroU32> {
        let text = module.names.text(name).filter(|_| self.is_for_report)?;
        Some(self.intern(&text))
    }

    /// LLVM adds digits to keep a name unique, and a suffix for each pass that copies the value.
    pub fn of_address(&mut self, module: &Module, name: Name) -> Option<NonZeroU32> {
        let text = module.names.text(name).filter(|_| self.reads_values)?;
        let (head, suffix) = text.split_once('.').unwrap_or((&text, ""));
        let stem = head.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_made_up = NOT_MEMBERS.contains(&stem) && (stem != "next" || suffix.starts_with("gep"));
        let is_of_another_value = suffix.contains("sroa_idx") || suffix.contains("elt") || suffix.contains("repack");
        (!stem.is_empty() && !is_made_up && !is_of_another_value).then(|| self.intern(stem))
    }

    fn intern(&mut self, text: &str) -> NonZeroU32 {
        if let Some(&number) = self.numbers.get(text) {
            return number;
        }
        self.texts.push(text.into());
        let number = NonZeroU32::new(self.texts.len() as u32).expect("a name has just been added");
        self.numbers.insert(text.into(), number);
        number
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// Whether a name is one of the C++ library's own, which all the instances of a template have alike.
    pub fn is_of_template(&self, number: NonZeroU32) -> bool {
        let text = self.text(number);
        text.starts_with("_M_") || text.starts_with("__") || text == "first" || text == "second"
    }

    pub fn text(&self, number: NonZeroU32) -> &str {
        &self.texts[number.get() as usize - 1]
    }
}
