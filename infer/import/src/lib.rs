//! Turns LLVM's module into our IR, by a worklist from the roots outward.
//!
//! Naming a function or a global declares it at once, and queues its body or its initialiser. So if a kernel calls
//! `helper`, which reads `@table`, those three are imported, and nothing else in the module is ever looked at. What a
//! device cannot do becomes an `Op::Unsupported`, which is refused only if it outlives dead code.
//!
//! `load` has the steps in order. This is the only part of the compiler that sees LLVM's handles.

mod addresses;
mod annotate;
mod arguments;
mod assembly;
mod bfloat;
mod body;
mod branches;
mod calls;
mod constants;
mod constructors;
mod dialect;
mod entries;
mod hints;
mod host_variables;
mod importer;
mod instructions;
mod kinds;
mod library;
mod link;
mod llvm;
mod load;
mod loop_allocas;
mod loop_hints;
pub mod mangle;
mod metadata;
mod promote;
mod read;
mod recover;
mod relative_tables;
mod round_trips;
mod symbols;
#[cfg(test)]
mod tests;
mod types;
mod worklist;

pub use annotate::{Notes, annotate};
pub use assembly::{MISSING_FEATURE, PTX_CONSTRAINTS, PTX_STATEMENT, PTX_TEXT};
pub use bfloat::{fuse_to_odd, narrow as round_to_bfloat, widen as widen_bfloat};
pub use calls::{MAX_ERROR, quoted_assembly};
use importer::Importer;
pub use instructions::{FLOAT_PREDICATES, INT_PREDICATES};
pub(crate) use kinds::OF_FUNCTIONS as FUNCTION_METADATA;
pub use library::{LinkTarget, read_library};
pub use link::link_to_bitcode;
use llvm::text;
pub use llvm::{Blame, LLVM_RELEASE, Note, llvm_version, own_process, peak_memory};
pub use load::{ImportPlan, Purpose, import_text, load};
pub use read::Input;
pub use symbols::{BFLOATS, NEVER_WRITES, WARP_LANES};
