//! Finds the objects that each pointer may point into, by Andersen's inclusion-based points-to analysis.
//!
//! ```text
//! %p = select i1 %c, ptr @a, ptr @b              {@a + 0, @b + 0}
//! %q = getelementptr [4 x i32], ptr %p, i64 %i   {@a + 16n, @b + 16n}
//! %r = getelementptr i8, ptr @a, i64 4           {@a + 4}: `@a` and `@b` meet in `%p`, and still stay apart
//! ```
//!
//! A pointee need only be a good choice, but a [`Region`] must be sound: code is generated for its objects alone.
//! The analysis is insensitive to control flow and to calling context, and sensitive to offsets.
//!
//! 1. `forms` writes each pointer as an offset from a *root*, a pointer that no GEP computes. Only roots are solved
//!    for, so a GEP costs nothing later.
//! 2. `constraints` and `effects` state how each root's region includes others, directly and through memory.
//! 3. `propagate` grows the regions with a worklist until all constraints hold. As a pointer gains objects, `memory`
//!    connects the loads through it to the stores that they may see, and `callees` the calls through it to their functions.
//!    `graph` keeps that work near linear.
//! 4. `table` holds the answers, with one copy of each large region.
//!
//! Integers have no regions. An object whose address may become an integer is *exposed*, and a pointer that is made
//! from an integer may point anywhere in any exposed object. `exposed` follows all such pointers at once, and
//! `outside` finds those that may lead elsewhere.
//!
//! Soundness rests on one rule: whatever is not understood moves up the lattice of `region`. Its pointers are exposed,
//! and what it gives is unknown. It also assumes that the program has no undefined behaviour, and that an offset which
//! ends up inside its object did not wrap on the way.

mod affine;
mod aggregates;
mod answers;
mod callees;
mod calls;
mod congruence;
mod constraints;
mod effects;
mod exposed;
mod forms;
mod graph;
mod integers;
mod interval;
mod memory;
mod outside;
mod pooling;
mod propagate;
mod ranges;
mod region;
mod root;
mod slots;
mod spans;
mod table;
#[cfg(test)]
mod tests;
mod users;
mod worklist;

use std::sync::Arc;

pub use affine::{Form, Term};
pub use answers::{CallTargets, Callees, Regions};
pub use congruence::Congruence;
pub use interval::Interval;
pub use pooling::Place;
pub use ranges::range_of;
pub use region::{Object, ObjectId, Provenance, Region};
pub use root::RootId;
use spv_infer_ir::{Module, Result};
pub use table::{RegionId, RegionTable};

impl Regions {
    pub fn of(module: &Module) -> Result<Arc<Self>> {
        module.analysis(Self::solve)
    }

    /// For a caller that adds to them.
    pub(crate) fn take(module: &Module) -> Result<Self> {
        module.take_analysis(Self::solve)
    }

    pub(super) fn solve(module: &Module) -> Result<Self> {
        let mut solver = propagate::RegionSolver::new(module);
        let users = users::of_functions(module);
        solver.assign_forms(&users);
        solver.add_constraints(&users);
        solver.finish()
    }
}
