//! From the solver's answers to SPIR-V's words.
//!
//! | Module | Takes out | Leaves in its place |
//! |---|---|---|
//! | [`pointers`] | pointers without a pointee | typed pointers, or objects and offsets |
//! | [`structure`] | arbitrary control flow | nested selections and loops |
//! | [`emit`] | the IR | words |
//! | [`reflect`] | nothing | what a host must know to run the module |

pub mod emit;
pub mod pointers;
pub mod reflect;
pub mod structure;
