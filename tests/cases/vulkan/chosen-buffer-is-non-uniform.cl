// With variable pointers, invocations may reach different buffers through one pointer.
// TARGETS: vulkan
// BUILD: clang-22 -O2
// FLAGS: --feature variable-pointers
// RUN: test global=4
// ARG: buffer 0 1 1 0
// EXPECT: 20 10 10 20
// ARG: buffer 10
// ARG: buffer 20
// ASM: NonUniform
kernel void test(global uint *out, global uint *a, global uint *b) {
  uint i = get_global_id(0);
  out[i] = *(out[i] ? a : b);
}
