//! The IR that the solver and every pass work on, in static single assignment (SSA) form.
//!
//! A [`Module`] holds its types, constants, globals and functions in arenas, and each is named by a small typed index.
//! Types and constants are interned, so equal ones have equal ids. An analysis keeps its results in side tables.
//!
//! ```text
//! let mut b = Builder::new(module, function);         // takes the body out of the module, until `b` is dropped
//! let doubled = b.binary(BinOp::Add, x, x);           // a `Value`: an instruction's result, or a constant
//! b.ret(Some(doubled));
//! ```
//!
//! [`verify`] lists the invariants, and [`Builder::rewrite`] is the loop with which passes replace instructions.

mod analysis;
mod arena;
mod blame;
mod class;
mod constant;
mod diagnostic;
pub mod edit;
pub mod evaluate;
mod float_format;
mod function;
mod hints;
mod ids;
mod inst;
mod interner;
mod layout;
pub mod limits;
mod literals;
mod meeting;
mod metadata;
mod module;
mod opcodes;
mod origin;
mod release;
mod relocation;
mod sizes;
mod spaces;
pub mod testing;
#[cfg(test)]
mod tests;
mod text;
mod triples;
mod types;
mod verify;

pub use analysis::*;
pub use arena::{Arena, entity_set};
pub use class::Class;
pub use constant::{Const, Consts};
pub use diagnostic::{Diagnostic, ErrorKind, Remedy, Result, SourcePosition, printable};
pub use edit::{ARGUMENT_ATTRIBUTE, Builder, Fit, Rewrite, SIGNED_RESULT, TypeMap};
pub use float_format::FloatFormat;
pub use function::{
    Block, Body, Entry, Function, Inlining, LINK_ONCE, Linkage, Merge, OPT_NONE, Param, Stage, Unrolling,
};
pub use hints::{Hint, HintSource, SourceMember, SourceStruct, SourceType, SourceTypeId};
pub use ids::*;
pub use inst::*;
pub use interner::Interner;
pub use layout::{DataLayout, Layout};
pub use meeting::{Exchange, Meeting, Party};
pub use metadata::{Decoration, Metadata};
pub use module::*;
pub use opcodes::*;
pub use origin::{Location, LocationId, Name, Names, Origin};
pub use release::{keep_until_exit, release};
pub use relocation::Base;
pub use sizes::Sizes;
pub use spaces::{InputSpaces, Numbering};
pub use text::*;
pub use triples::{is_spirv_triple, is_vulkan_triple, is_x86, spirv_minor_version};
pub use types::{COOPERATIVE_MATRIX, Member, OpaqueType, Space, StructType, Type, Types};
pub use verify::{verify, verify_each};
