//! Helpers that build or inspect IR, which any stage may use. They know nothing of the stages.

pub mod addresses;
pub mod by_value;
pub mod constants;
pub mod float_format;
pub mod host_facts;
pub mod kernels;
pub mod lanes;
pub mod native;
pub mod runtime;
pub mod warps;

#[cfg(test)]
pub mod testing;

use spv_infer_core::ir::Value;

/// The first operands, so that they can be named. The caller has checked that there are that many.
pub fn leading<const N: usize>(operands: &[Value]) -> [Value; N] {
    *operands.first_chunk().expect("the signature was checked")
}
