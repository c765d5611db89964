//! Gives deep recursions room.

use spv_infer_ir::{Diagnostic, ErrorKind};

use crate::Error;

/// LLVM's parser and verifier recurse on the input's nesting, as naga does. Only the pages that are used take memory.
const STACK_BYTES: usize = 256 << 20;

/// A thread would have a large stack too, but would take longer to start, and slow every allocation.
pub(crate) fn on_large_stack<T>(work: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Error> {
    let stack = corosensei::stack::DefaultStack::new(STACK_BYTES).map_err(|error| {
        Error(Diagnostic::of(ErrorKind::System, format!("cannot map the compiler's stack: {error}")))
    })?;
    corosensei::on_stack(stack, work).map_err(Error)
}
