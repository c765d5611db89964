// Without optimisation, the result of the compare-and-exchange reaches the loop's test through memory and calls.
// BUILD: rustc -C opt-level=0
// FLAGS: --entry test
// RUN: test global=8 local=8
// EXPECT: 0 8
use std::sync::atomic::{AtomicU32, Ordering};

#[no_mangle]
pub unsafe extern "C" fn test(out: &[AtomicU32; 2], _: *const u32) {
    let [lock, count] = out;
    while lock.compare_exchange_weak(0, 1, Ordering::Acquire, Ordering::Relaxed).is_err() {}
    count.store(count.load(Ordering::Relaxed).wrapping_add(1), Ordering::Relaxed);
    lock.store(0, Ordering::Release);
}
