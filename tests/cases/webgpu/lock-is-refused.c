// TARGETS: webgpu
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test --workgroup-size 64
// REFUSED: only relaxed atomics
static __attribute__((noinline)) int try_lock(int *lock) { return !__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE); }
static __attribute__((noinline)) void unlock(int *lock) { __atomic_store_n(lock, 0, __ATOMIC_RELEASE); }

void test(int *words) {
  if (!try_lock(&words[0])) return;
  words[1]++;
  unlock(&words[0]);
}
