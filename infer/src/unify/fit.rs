//! How well two structs agree, and how well they must for an attempt to stand.
//!
//! Real programs have unions, so one member that differs does not prove that two structs do. An attempt counts the
//! members that agree and those that conflict, and is undone if there are too many conflicts for its kind of evidence.

/// A conflict between two names, two pointees, or two scalars of one size, as a union often has.
pub const MILD_CONFLICT: u32 = 1;
/// A conflict between members that do not even have the same bytes.
pub const SEVERE_CONFLICT: u32 = 3;
/// So many agreements outweigh a mild conflict.
const AGREEMENTS_FOR_EACH_CONFLICT: u32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fit {
    pub agreements: u32,
    pub conflicts: u32,
}

impl Fit {
    pub fn since(self, earlier: Self) -> Self {
        Self { agreements: self.agreements - earlier.agreements, conflicts: self.conflicts - earlier.conflicts }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tolerance {
    /// The program says that the member is there.
    Any,
    /// One pointer becomes the other, which may be by a cast.
    Flow,
    /// The two types only have something in common. At least this many members must agree.
    Guess(u32),
}

impl Tolerance {
    pub fn accepts(self, Fit { agreements, conflicts }: Fit) -> bool {
        let is_close = conflicts * AGREEMENTS_FOR_EACH_CONFLICT <= agreements;
        match self {
            Self::Any => true,
            Self::Flow => is_close,
            Self::Guess(least) => is_close && agreements >= least,
        }
    }
}
