// Each value that is stored has equal halves, so a torn load would show.
// TARGETS: vulkan
// FLAGS: --entry test --profile android
// RUN: test global=32 local=32
// ARG: buffer 0*32
// EXPECT: 1*32
// ARG: buffer u64 0 0
// EXPECT: u64 _ 0x500000006
unsigned spv_local_id(unsigned);

void test(unsigned *out, unsigned long *cells) {
  unsigned own = spv_local_id(0);
  __atomic_store_n(&cells[0], 0x100000001 * (own + 1), __ATOMIC_RELAXED);
  __atomic_store_n(&cells[1], 0x500000006, __ATOMIC_SEQ_CST);
  unsigned long seen = __atomic_load_n(&cells[0], __ATOMIC_ACQUIRE);
  out[own] = seen != 0 && seen >> 32 == (unsigned)seen;
}
