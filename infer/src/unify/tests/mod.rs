//! Examples of each rule, and the laws of unification over generated types.

mod classes;
mod closed_types;
mod closing;
mod examples;
mod guesses;
mod joining;
mod laws;
mod layouts;
mod limits;
mod placing;
mod trees;
mod unions;
