// One pointer chooses among private, local and global objects, in 32-bit and 64-bit modules.
// BUILD: clang-22 -cl-std=CL2.0 -O0
// BUILD: clang-22 -cl-std=CL2.0 -O2
// BUILD: clang-22 -cl-std=CL2.0 -O2 -target spir
// TARGETS: vulkan
// FLAGS:
// FLAGS[vulkan]: --feature variable-pointers
// FLAGS[vulkan]: --feature physical-storage-buffer
// EXPECT: 11 22 33 0 1 1
__attribute__((noinline)) static void bump(uint *p, uint by) { p[1] += by; }

kernel void test(global uint *out, global uint *in) {
  local uint shared[2];
  uint own[2] = {0, 10};
  shared[1] = 20;
  in[9] = 30;
  uint *choices[4] = {own, shared, in + 8, 0};
  for (uint i = 0; choices[i * in[0]]; i++) bump(choices[i * in[0]], in[i]);
  out[0] = own[1];
  out[1] = shared[1];
  out[2] = in[9];
  out[3] = to_global(choices[in[0]]) != 0;
  out[4] = to_local(choices[in[0]]) != 0;
  out[5] = choices[in[1]] == (uint *)in + 8;
}
