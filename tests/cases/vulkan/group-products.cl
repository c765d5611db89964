// Vulkan lacks the extension that has these, so they go through shared memory as sums do.
// TARGETS: vulkan
// ASM-NOT: SPV_KHR_uniform_group_instructions
// RUN: test global=70 local=70
// ARG: buffer 0*8
// EXPECT: 0x800000 512 64 0xffffffff 4 1 0 1
#define DECLARE(type, name) type __attribute__((overloadable, convergent)) work_group_##name(type)
DECLARE(uint, scan_inclusive_mul);
DECLARE(float, reduce_mul);
DECLARE(uint, reduce_and);
DECLARE(uint, scan_exclusive_or);
DECLARE(uint, reduce_xor);
DECLARE(int, reduce_logical_and);
DECLARE(int, reduce_logical_or);
DECLARE(int, reduce_logical_xor);

kernel void test(global uint *out) {
  uint t = get_local_id(0);
  uint results[] = {
    work_group_scan_inclusive_mul(t % 3 ? 1u : 2u), (uint)work_group_reduce_mul(t % 8 ? 1.0f : 2.0f),
    work_group_reduce_and(t | 64),                  work_group_scan_exclusive_or(1u << t % 32),
    work_group_reduce_xor(t < 5 ? t : 0),           work_group_reduce_logical_and(t + 1),
    work_group_reduce_logical_or(t > 80),           work_group_reduce_logical_xor(t < 3),
  };
  if (t == 68) for (int i = 0; i < 8; i++) out[i] = results[i];
}
