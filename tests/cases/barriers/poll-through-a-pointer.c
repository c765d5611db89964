// The invocations take turns from the last to the first, and a helper hands each the turn through a closure.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// RUN: test global=4 local=4
// EXPECT: 4 3210
unsigned long spv_local_id(unsigned);
struct Watcher { unsigned *turn, *seen; };

__attribute__((noinline)) void look(const struct Watcher *watcher) {
    *watcher->seen = __atomic_load_n(watcher->turn, __ATOMIC_ACQUIRE);
}

void test(unsigned *out, const unsigned *in) {
    unsigned t = spv_local_id(0), seen;
    struct Watcher watcher = {out, &seen};
    do look(&watcher); while (seen != 3 - t);
    out[1] = out[1] * 10 + t;
    __atomic_store_n(out, seen + 1, __ATOMIC_RELEASE);
}
