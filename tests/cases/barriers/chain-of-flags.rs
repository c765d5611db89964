// Each invocation waits for the one above it, so they finish in the opposite of their order.
// BUILD: rustc -O
// BUILD: rustc -C opt-level=1
// FLAGS: --entry test
// RUN: test global=16 local=16
// EXPECT: 136 135 133 130 126 121 115 108 100 91 81 70 58 45 31 16
use std::sync::atomic::{AtomicU32, Ordering};

extern "C" {
    fn spv_local_id(axis: u32) -> usize;
}

#[no_mangle]
pub unsafe extern "C" fn test(out: *const AtomicU32, input: *const u32) {
    let id = spv_local_id(0);
    let mut above = 0;
    while id < 15 && above == 0 {
        above = (*out.add(id + 1)).load(Ordering::Acquire);
    }
    (*out.add(id)).store(above + *input.add(id), Ordering::Release);
}
