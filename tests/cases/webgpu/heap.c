// The allocator has an atomic whose operand comes from inside a loop.
// TARGETS: webgpu
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// FLAGS: --entry test --heap-size 1024
// EXPECT: 5
void *malloc(unsigned long);
void test(unsigned *out, const unsigned *in) {
  unsigned *numbers = malloc(4 * in[7]);
  for (unsigned i = 0; i < in[7]; i++) numbers[i] = in[i];
  out[0] = numbers[in[3]];
}
