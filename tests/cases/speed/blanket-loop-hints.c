// `-fno-unroll-loops` marks every loop. That is meant for LLVM, so the driver is still free.
// BUILD: clang-22 -target x86_64-linux-gnu -O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
// FLAGS: --entry test
// EXPECT: 10
// ASM-NOT: DontUnroll
void test(unsigned *out, const unsigned *in) {
  for (int i = 0; i < 4; i++) out[0] += in[i];
}
