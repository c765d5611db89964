//! Examples of each rule, and the laws of unification over generated types.

mod closing;
mod examples;
mod guesses;
mod laws;
mod trees;
