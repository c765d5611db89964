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
//! | `row`, `member` | a row, and one entry of it |
//! | `rules` | `unify`, `select`, `index` and `coerce`, each of which is an attempt |
//! | `equate` | how two types are made equal |
//! | `place`, `place_closed`, `join` | how a member finds its place in a type, and meets one that is there |
//! | `growth` | how a member that grows takes in its neighbours |
//! | `unions` | the rows whose members may have several types |
//! | `nesting` | the bounds on an attempt's work |
//! | `fit` | how well two structs agree, and how well they must |
//! | `guess` | the unification of a group of types that are likely to be one |
//! | `schemes` | `generalise` and `instantiate` |
//! | `close` | the last step, which gives each open row a layout |

mod close;
mod equate;
mod fit;
mod growth;
mod guess;
mod join;
mod member;
mod nesting;
mod place;
mod place_closed;
mod row;
mod rules;
mod schemes;
mod table;
#[cfg(test)]
mod tests;
mod unions;
mod var;

pub use close::Closing;
use cranelift_entity::entity_impl;
pub use guess::Ground;
pub use member::{Evidence, Member};
pub use rules::Coercion;
pub use schemes::Scheme;
pub use table::Table;
pub use var::Var;

/// A row that the table stores.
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
///
/// Between attempts, no member starts within the extent of another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Open {
    /// The member at offset 0. Most classes have no other, and so need no row.
    pub first: Option<Member>,
    pub others: Option<RowId>,
    /// The distance between the elements of the array that this type is indexed in, or 0.
    pub stride: u32,
    /// How many bytes it has, or 0 if that is unknown. The padding at the end of a hinted struct may not be counted.
    pub size: u32,
    pub hint: Option<Hint>,
    /// Whether structs of several types may lie at one place in it, as in a C union or a Rust enum. It then has only
    /// their scalars for members, and says nothing of what a pointer into it points to.
    pub is_union: bool,
}

/// A type whose size and parts are all known. Only the pointees of its pointers can still change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closed {
    pub label: Label,
    pub size: u64,
    /// The bytes at its end in which a type that holds it may keep other members, as a C++ class or a union does.
    pub padding: u8,
    pub align: u32,
    pub parts: Parts,
    /// Whether its parts say nothing of what is kept in it, as with a C union or an array of bytes.
    pub is_raw: bool,
    /// Whether `size` is known, and is not only what the members that were found need.
    pub is_exact: bool,
    /// Whether this class is one use of its type, among others.
    pub is_instance: bool,
    /// The name of the hint that such a use has met.
    pub hint: Option<u32>,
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

/// Says that an open row is one particular struct of the source program. Rows with different hints never unify.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hint {
    /// The caller's number for the struct.
    pub name: u32,
    /// Whether all its members are listed, so that an access cannot add one.
    pub is_complete: bool,
    pub naming: Naming,
}

/// How a hinted struct stands to the IR's own types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// It is none of them.
    Undeclared,
    /// It may turn out to be one of them, which could not be matched by name.
    MayBeDeclared,
    /// It is one of them, whose declaration gives only some of its members.
    Declared,
}

/// How much is known of a class, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Unbound,
    /// It is open, and only its member at offset 0 is known.
    FirstMember,
    /// It is open, and has members elsewhere, a stride, a size or a hint.
    Row,
    Closed,
}

impl Open {
    /// Whether it is only some members, and so may be the start of any larger type.
    pub fn is_partial(&self) -> bool {
        self.size == 0 && self.hint.is_none() && !self.is_union
    }

    /// The member at offset 0, if nothing else is known.
    pub fn only_member(&self) -> Option<Var> {
        self.first.filter(|_| self.others.is_none() && self.is_partial()).map(|first| first.var)
    }
}

impl Closed {
    pub fn new(label: Label, size: u64, align: u32, parts: Parts) -> Self {
        Self { label, size, padding: 0, align, parts, is_raw: false, is_exact: true, is_instance: false, hint: None }
    }
}

impl Shape {
    pub fn strength(&self) -> Strength {
        match self {
            Self::Closed(_) => Strength::Closed,
            Self::Open(open) if open.others.is_some() || open.stride != 0 || !open.is_partial() => Strength::Row,
            Self::Open(open) if open.first.is_some() => Strength::FirstMember,
            Self::Open(_) => Strength::Unbound,
        }
    }

    /// Whether this is known to be a struct or an array, and not one number or pointer.
    pub fn is_composite(&self) -> bool {
        match self {
            Self::Closed(closed) => !matches!(closed.parts, Parts::Scalar | Parts::Pointee(_)),
            Self::Open(open) => open.others.is_some() || !open.is_partial(),
        }
    }

    /// Whether this is a struct whose end is known.
    pub fn is_bounded(&self) -> bool {
        match self {
            Self::Closed(closed) => matches!(closed.parts, Parts::Members(_)) && closed.size != 0,
            Self::Open(open) => open.size != 0,
        }
    }
}
