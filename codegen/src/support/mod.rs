//! Helpers that build or inspect IR, which any stage may use. They know nothing of the stages.

pub mod addresses;
pub mod constants;
pub mod float_format;
pub mod lanes;
pub mod native;

#[cfg(test)]
pub mod testing;
