// A path that needs tensor cores can become a panic, and the rest then runs.
// BUILD: clang-22 -O2
// FLAGS: --panic-on-unsupported
// WARNING: tensor-core instructions are not supported...so it is a panic
// EXPECT: 2
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  if (in[0] == 0) asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(out[1]) : "r"(in[1]));
  asm("add.u32 %0, %1, 1;" : "=r"(out[0]) : "r"(in[0]));
}
