// TARGETS: vulkan
// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// BUILD: clang-22 -O2 --target=spir
// RUN:
// ARG: buffer 0 0
// EXPECT: 100 7
// ARG: null
// ARG: buffer 7
// ARG: value 0
// RUN:
// ARG: buffer 0 0
// EXPECT: 100 5
// ARG: buffer 5
// ARG: null
// ARG: value 1
kernel void test(global uint *out, global const uint *first, global const uint *second, uint which) {
  global const uint *volatile both[2] = {first, second};
  for (uint i = 0; i < 2; i++) {
    global const uint *chosen = both[which ^ i];
    out[i] = chosen ? *chosen : 100;
  }
}
