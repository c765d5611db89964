//! Panics that the compiler adds itself, such as the check of a recursion's depth.

use spv_infer_ir::*;

pub const TRAP: &str = "llvm.trap";

pub const HEAP_IS_FULL: &str = "the heap is full, and --heap-size makes it larger";

/// The metadata of a trap that says what went wrong.
pub const CAUSE: &str = "panic.cause";

pub fn declare_trap(module: &mut Module, cause: &str) -> FuncId {
    let metadata = vec![(CAUSE, Metadata::Text(cause.into()))];
    module.functions.push(Function { no_return: true, metadata, ..Function::new(TRAP, &[], TypeId::VOID) })
}

/// Ends the current block.
pub fn end_in_trap(b: &mut Builder, trap: FuncId) {
    b.call(trap, &[]);
    b.unreachable();
}

/// The builder goes on in a new block, which is never reached.
pub fn panic(b: &mut Builder, trap: FuncId) {
    end_in_trap(b, trap);
    b.block = b.new_block();
}

/// The builder goes on in a new block, which is reached if `condition` is false.
pub fn panic_if(b: &mut Builder, condition: Value, trap: FuncId) {
    let failed = b.new_block();
    let passed = b.new_block();
    b.branch(condition, failed, passed);
    b.block = failed;
    end_in_trap(b, trap);
    b.block = passed;
}
