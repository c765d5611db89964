//! The owned SSA IR that the solver and every lowering work on. `verify.rs` lists its invariants.

mod builder;
mod calls;
mod cfg;
mod constant;
mod dead_code;
mod fold;
mod function;
mod hints;
mod inst;
mod interner;
mod layout;
mod module;
mod print;
mod retype;
mod rewrite;
mod spaces;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod types;
mod verify;

pub use builder::Builder;
pub use calls::CallGraph;
pub use cfg::{Cfg, Components, Dominators};
pub use constant::{Base, Const, ConstId, Consts};
pub use function::{Block, BlockId, Body, Entry, FuncId, Function, Inlining, Merge, Param, Stage};
pub use hints::{HintSource, StructHint, StructName};
pub use inst::*;
pub use interner::Interner;
pub use layout::{DataLayout, Layout};
pub use module::*;
pub use print::{Printer, demangled, sigiled};
pub use retype::TypeMap;
pub use rewrite::Rewrite;
pub(crate) use spaces::{InputSpaces, Numbering};
pub use types::{Member, OpaqueType, Space, StructType, Type, TypeId, Types};
pub use verify::verify;
