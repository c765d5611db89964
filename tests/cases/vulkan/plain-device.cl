// A kernel of 32-bit integers needs no optional feature, though size_t has 64 bits.
// TARGETS: vulkan
// BUILD: clang-22 -O2
// REFLECTION: "features": []
// RUN: test global=3
// EXPECT: 0 2 6
kernel void test(global uint *out, global const uint *in) {
  uint id = get_global_id(0);
  out[id] = id * in[id];
}
