// TARGETS: vulkan
// REFLECTION-NOT: identity
// REFLECTION-NOT: "abi"
// REFLECTION-COUNT: 2 "type": "storage_buffer"
// ASM-NOT: NonWritable
// EXPECT: 3
kernel void test(global uint *out, global const uint *in) {
  for (global const uint *at = in; at != in + 2; at++) *out += *at;
}
