//! An input of the compiler.

/// One LLVM module, as text or bitcode.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

impl Source {
    /// Diagnostics call the source by `name`.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}
