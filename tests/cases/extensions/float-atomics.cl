// TARGETS: opencl intel
// BUILD: clang-22 -O2 -cl-std=CL2.0
// FLAGS: --with SPV_EXT_shader_atomic_float_add,SPV_EXT_shader_atomic_float_min_max
// RUN: test global=64 local=16
// ARG: buffer f32 0 0 5
// EXPECT: 32 -64 0
// ASM-COUNT: 2 OpAtomicFAddEXT
// ASM: OpAtomicFMinEXT
// ASM-NOT: OpAtomicCompareExchange
#define ATOMIC(name) float __attribute__((overloadable)) name(volatile global atomic_float *, float)
ATOMIC(atomic_fetch_add);
ATOMIC(atomic_fetch_sub);
ATOMIC(atomic_fetch_min);

kernel void test(global atomic_float *out) {
  atomic_fetch_add(out, 0.5f);
  atomic_fetch_sub(out + 1, 1.0f);
  atomic_fetch_min(out + 2, (float)get_global_id(0));
}
