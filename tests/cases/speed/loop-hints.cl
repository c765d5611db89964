// A loop's hint reaches the output, for OpenCL too.
// BUILD: clang-22 -target spir64 -O0
// EXPECT: 10 24
// ASM: OpLoopMerge ... DontUnroll
// ASM: OpLoopMerge ... Unroll
// READBACK[opencl]: llvm.loop.unroll.disable
kernel void test(global uint *out, global uint *in) {
  uint sum = 0, product = 1;
#pragma nounroll
  for (int i = 0; i < 4; i++) sum += in[i];
#pragma unroll
  for (int i = 0; i < 4; i++) product *= in[i];
  out[0] = sum, out[1] = product;
}
