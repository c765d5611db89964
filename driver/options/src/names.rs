//! Looks up a name that the user typed, and refuses a wrong option.

use std::fmt;

use spv_infer_ir::{Diagnostic, ErrorKind};

use crate::Error;

#[doc(hidden)]
pub fn by_name<T: fmt::Display, I: Iterator<Item = T>>(all: fn() -> I, kind: &str, name: &str) -> Result<T, Error> {
    all().find(|known| known.to_string() == name).ok_or_else(|| {
        let names: Vec<String> = all().map(|known| known.to_string()).collect();
        Error(invalid_option(format!("unknown {kind} `{name}`")).help(format!("choose from {}", names.join(", "))))
    })
}

#[doc(hidden)]
pub fn invalid_option(message: impl Into<String>) -> Diagnostic {
    Diagnostic::of(ErrorKind::InvalidOption, message)
}
