// The two halves of the array are indexed apart, so each becomes a variable.
// TARGETS: vulkan
// BUILD: clang-22 -target x86_64-linux-gnu -O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
// FLAGS: --entry test
// EXPECT: 3 14
// AFTER-COUNT: split-arrays 2 alloca<[4 x i32]
void test(unsigned *out, const unsigned *in) {
  unsigned both[8] = {in[0], in[1], in[2], in[3], in[10], in[11], in[12], in[13]};
  out[0] = both[in[5] & 3];
  out[1] = both[4 + (in[6] & 3)];
}
