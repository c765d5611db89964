// The guard of a static, and the counts in a block that only one invocation has, order nothing that must be refused.
// TARGETS: webgpu
// BUILD: clang-22 -O2
// FLAGS: --entry test --workgroup-size 4 --heap-size 4096
// RUN: test global=4 local=4
// EXPECT: 31 32 33 34
// ASM-NOT: OpAtomicCompareExchange
#include <atomic>

extern "C" unsigned long spv_global_id(unsigned);

struct Counted {
  std::atomic<int> count;
  unsigned value;
};

[[gnu::noinline]] static unsigned read(Counted *block) {
  int expected = 1;
  return block->count.compare_exchange_strong(expected, 2) ? block->value : 0;
}

extern "C" void test(unsigned *out, const unsigned *in) {
  static unsigned base = in[2] * 10;
  unsigned long id = spv_global_id(0);
  Counted *own = new Counted{1, in[id]};
  out[id] = base + read(own);
  if (own->count.fetch_sub(2) == 2) delete own;
}
