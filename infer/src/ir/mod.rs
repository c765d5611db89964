//! The owned IR that the solver and every lowering work on, in static single assignment (SSA) form.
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
//! `verify` lists the invariants, and `rewrite` has the loop with which passes replace instructions.

mod builder;
mod calls;
mod cfg;
mod components;
mod constant;
mod control_flow;
mod cycles;
mod dead_code;
mod dominators;
mod fold;
mod function;
mod hints;
mod inst;
mod interner;
mod layout;
mod meeting;
mod metadata;
mod module;
mod origin;
mod print;
mod relocation;
mod retype;
mod rewrite;
mod signatures;
mod sizes;
mod spaces;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod types;
mod verify;

pub use builder::Builder;
pub use calls::CallGraph;
pub use cfg::Cfg;
pub use components::Components;
pub use constant::{Const, ConstId, Consts};
pub use cycles::{Cycles, strong_components};
pub use dominators::{Dominators, PostDominators, positions_in};
pub use function::{Block, BlockId, Body, Entry, FuncId, Function, Inlining, Merge, Param, Stage};
pub use hints::{HintSource, StructHint, StructName};
pub use inst::*;
pub use interner::Interner;
pub use layout::{DataLayout, Layout};
pub use meeting::{Exchange, Meeting, Party};
pub use metadata::{Decoration, Metadata};
pub use module::*;
pub use origin::{Location, LocationId, Name, Names, Origin};
pub use print::{Notation, Printer, demangled, has_source_name, sigiled};
pub use relocation::Base;
pub use retype::TypeMap;
pub use rewrite::Rewrite;
pub use signatures::{Fit, SIGNED_RESULT};
pub use sizes::Sizes;
pub(crate) use spaces::{InputSpaces, Numbering};
pub use types::{Member, OpaqueType, Space, StructType, Type, TypeId, Types};
pub use verify::verify;
