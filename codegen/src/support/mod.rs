//! Helpers that build or inspect IR, which any stage may use. They know nothing of the stages.

pub mod addresses;
pub mod async_copy;
pub mod atomics;
pub mod by_value;
pub mod constants;
pub mod edges;
pub mod float_format;
pub mod host_facts;
pub mod inline;
pub mod kernels;
pub mod lanes;
pub mod meetings;
pub mod native;
pub mod panic_sites;
pub mod runtime;
pub mod ssa;
pub mod strings;

#[cfg(test)]
pub mod testing;

use cranelift_entity::{EntityRef, EntitySet};
use spv_infer_core::ir::Value;

/// `EntitySet` has no `FromIterator`.
pub fn entity_set<K: EntityRef>(members: impl IntoIterator<Item = K>) -> EntitySet<K> {
    let mut set = EntitySet::new();
    set.extend(members);
    set
}

/// The first operands, so that they can be named. The caller has checked that there are that many.
pub fn leading<const N: usize>(operands: &[Value]) -> [Value; N] {
    *operands.first_chunk().expect("the signature was checked")
}
