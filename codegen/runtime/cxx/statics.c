// The guard of a function's static. Its first byte says that the static is ready, and compiled code tests that itself.
//
// Nothing here waits. `codegen/lower/src/guards.rs` builds the loop around the initialiser, where a wait is safe.

#include "../runtime.h"

enum { READY = 1, TAKEN = 1 << 8 };

// 0 if the static is ready, 1 if the caller must initialise it, and 2 if another invocation is doing that.
int __cxa_guard_acquire(u32 *guard) {
    u32 before = __atomic_fetch_or(guard, TAKEN, __ATOMIC_ACQUIRE);
    return before & READY ? 0 : before & TAKEN ? 2 : 1;
}

void __cxa_guard_release(u32 *guard) { __atomic_fetch_or(guard, READY, __ATOMIC_RELEASE); }
