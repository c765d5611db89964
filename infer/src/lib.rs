//! The solver: infers the type and the region of every pointer, and reports on the answers.
//!
//! | Module | Answers |
//! |---|---|
//! | `unify`, `pointees` | what type each pointer points to |
//! | `regions` | which objects each pointer may point into |
//! | `spaces` | for host IR, each pointer's address space |
//! | `transfers` | the unit that a `memcpy` moves |
//! | `storage` | for logical addressing, each object's storage type and each pointer's encoding |
//! | `specialise` | which calls need their own copy of a function, for its objects or its address spaces |
//! | `alignments` | which accesses may be less aligned than they claim |
//! | `factors` | what an index or a length is a multiple of |
//! | `locate` | which indices lead to a byte offset in a type |
//!
//! [`Solved`] and [`Stored`] hold the module together with its answers.

pub(crate) mod adjacency;
mod alignments;
mod factors;
mod locate;
pub(crate) mod pointees;
pub mod regions;
pub mod report;
mod solved;
mod spaces;
mod specialise;
pub mod storage;
pub mod transfers;
pub(crate) mod unify;

pub use alignments::Misalignments;
pub use factors::known_factor;
pub use locate::{Index, MemberPath, Route, first_member, first_members};
pub use pointees::{Goal, Pointees, is_untyped, with_fallback_pointees};
pub use solved::{Solved, Stored};
pub use spaces::assign_spaces;
pub use specialise::{Addressing, specialise};
use spv_infer_ir::{FuncId, InstId};

/// An instruction of the module.
pub type Site = (FuncId, InstId);

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
