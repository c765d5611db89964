// At most one of two invocations may find the other's flag clear.
// TARGETS: webgpu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test --workgroup-size 2
// REFUSED: only relaxed atomics
unsigned long spv_global_id(unsigned);

void test(int *out, int *flags) {
  unsigned long own = spv_global_id(0);
  __atomic_store_n(&flags[own], 1, __ATOMIC_SEQ_CST);
  out[own] = __atomic_load_n(&flags[1 - own], __ATOMIC_SEQ_CST);
}
