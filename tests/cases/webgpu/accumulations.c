// WGSL's compare-and-exchange may fail, and naga does not say when. These need none.
// TARGETS: webgpu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test --workgroup-size 64
// RUN: test global=1024 local=64
// ARG: buffer f32 0.5 0 -1e9
// EXPECT: f32 523776.5 -1024 511.5
// ARG: buffer i32 -5000 0
// EXPECT: i32 523 -500
// ASM-NOT: OpAtomicCompareExchange
unsigned long spv_global_id(unsigned);

void test(float *floats, int *integers) {
  int id = spv_global_id(0);
  __atomic_fetch_add(&floats[0], (float)id, __ATOMIC_RELAXED);
  __atomic_fetch_sub(&floats[1], 1.0f, __ATOMIC_SEQ_CST);
  __atomic_fetch_max(&floats[2], id * 0.5f, __ATOMIC_RELAXED);
  __atomic_fetch_max(&integers[0], id - 500, __ATOMIC_RELAXED);
  __atomic_fetch_min(&integers[1], id - 500, __ATOMIC_RELAXED);
}
