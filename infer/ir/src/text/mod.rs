//! The IR as text: for messages and reports, and as whole modules that can be read back.

mod dump;
mod lexer;
mod names;
mod parse;
mod parse_code;
mod print;

pub use names::{demangled, has_source_name, is_rust_symbol, sigiled, symbol};
pub use parse::parse;
pub use print::{Notation, Printer, SHOWN_MEMBERS};
