//! Where each instruction came from: its name in the input, and its line in the source.

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;

/// The source instruction that an instruction is, or was lowered from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    pub name: Name,
    pub location: PackedOption<LocationId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocationId(u32);
entity_impl!(LocationId, "location");

/// A place in the program that the IR was compiled from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: Name,
    pub line: u32,
    pub column: u32,
}

/// A value's name in the input: text in `Names`, or LLVM's number for a value that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(u32);

impl Name {
    pub const NONE: Self = Self(0);
    const NUMBERED: u32 = 1 << 31;

    pub fn numbered(number: u32) -> Self {
        Self(number | Self::NUMBERED)
    }

    pub fn number(self) -> Option<u32> {
        (self.0 & Self::NUMBERED != 0).then_some(self.0 ^ Self::NUMBERED)
    }
}

/// All names in one buffer, because a module has one for most instructions and few are ever read.
#[derive(Clone, Debug, Default)]
pub struct Names {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Names {
    pub fn add(&mut self, text: &[u8]) -> Name {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len());
        Name(self.ends.len() as u32)
    }

    /// The text, or the number as text.
    pub fn spelling(&self, name: Name) -> Option<String> {
        self.text(name).map(String::from).or_else(|| Some(name.number()?.to_string()))
    }

    pub fn text(&self, name: Name) -> Option<std::borrow::Cow<'_, str>> {
        if name == Name::NONE || name.number().is_some() {
            return None;
        }
        let index = name.0 as usize - 1;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        Some(String::from_utf8_lossy(&self.bytes[start..self.ends[index]]))
    }
}
