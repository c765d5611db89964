//! Hindley-Milner unification over records with open rows. This module knows nothing of the IR.
//!
//! A type variable stands for what lies at an address. Variables that must be equal form a class in `ena`'s
//! union-find, and the class's value is its [`Shape`]: a closed type, or an open row from offsets to members.
//!
//! ```text
//! a = { 0: float | ... }        after `load float, ptr %a`
//! b = { 4: i32 | ... }          after a load from `%b + 4`
//! unify(a, b)                   both are now { 0: float, 4: i32 | ... }
//! ```
//!
//! | File | Holds |
//! |---|---|
//! | `table` | the classes, their rows, and the snapshots that undo a failed attempt |
//! | `rules` | `unify`, `select`, `index` and `coerce` |
//! | `schemes` | `generalise` and `instantiate` |
//! | `close` | the last step, which gives each open row a layout |

mod close;
mod rules;
mod schemes;
mod table;
#[cfg(test)]
mod tests;

pub use close::Gaps;
use cranelift_entity::entity_impl;
pub use rules::Coercion;
pub use schemes::Scheme;
pub use table::Table;

/// A type variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);
entity_impl!(Var, "t");

/// A map from offsets to members, which the table stores.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RowId(u32);
entity_impl!(RowId, "row");

/// What is known of a class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Open(Open),
    Closed(Closed),
}

/// A type of which some members are known, and which may have more. With none, it is an unbound variable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Open {
    /// The member at offset 0. Most classes have no other, and so need no row.
    pub first: Option<Member>,
    pub others: Option<RowId>,
    /// The distance between the elements of the array that this type is indexed in, or 0.
    pub stride: u64,
    pub hint: Option<Hint>,
}

/// A type whose size and parts are all known. Only the pointees of its pointers can still change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closed {
    pub label: Label,
    pub size: u64,
    pub align: u32,
    pub parts: Parts,
    /// Whether its parts say nothing of what is kept in it, as with a C union or an array of bytes.
    pub is_raw: bool,
}

/// What makes two closed types the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Label {
    /// The caller's number for the type.
    Declared(u32),
    /// It was an open row, which had the hint with this name.
    Built(Option<u32>),
    /// One byte, in the place of a member of which nothing is known.
    Fallback,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parts {
    Scalar,
    Pointee(Var),
    Lanes(Var),
    Elements(Var),
    Members(RowId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    pub var: Var,
    /// If it is the first element of an array, the distance between the elements. Otherwise 0.
    pub stride: u32,
}

impl Member {
    pub fn single(var: Var) -> Self {
        Self { var, stride: 0 }
    }
}

/// Says that an open row is one particular struct of the source program. Rows with different hints never unify.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hint {
    /// The caller's number for the struct.
    pub name: u32,
    /// The struct is at least this large.
    pub least_size: u32,
    /// Whether it may turn out to be a declared struct, which is so if the two could not be matched by name.
    pub may_be_declared: bool,
}

/// How much is known of a class, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Unbound,
    /// It is open, and only its member at offset 0 is known.
    FirstMember,
    /// It is open, and has members elsewhere, a stride or a hint.
    Row,
    Closed,
}

impl Shape {
    pub fn strength(&self) -> Strength {
        match self {
            Self::Closed(_) => Strength::Closed,
            Self::Open(open) if open.others.is_some() || open.stride != 0 || open.hint.is_some() => Strength::Row,
            Self::Open(open) if open.first.is_some() => Strength::FirstMember,
            Self::Open(_) => Strength::Unbound,
        }
    }

    /// Whether this is known to be a struct or an array, and not one number or pointer.
    pub fn is_composite(&self) -> bool {
        match self {
            Self::Closed(closed) => !matches!(closed.parts, Parts::Scalar | Parts::Pointee(_)),
            Self::Open(open) => open.others.is_some() || open.hint.is_some(),
        }
    }
}
