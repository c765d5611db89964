//! Writes the solver's answers into the IR, so that every pointer has a pointee.
//!
//! `physical` is for a device whose pointers are addresses, and `logical` for one whose pointers are not.

pub mod logical;
pub mod physical;
