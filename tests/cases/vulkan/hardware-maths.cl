// TARGETS: vulkan
// BUILD: clang-22 -O2 -cl-fast-relaxed-math
// ASM: Exp
// ASM-NOT: OpFunctionCall
// ASM-NOT: SignedZeroInfNanPreserve
// RUN: test
// ARG: buffer f32 1 -2 3 100
// EXPECT: ulp=64 2.7182817 -8 _ 2
kernel void test(global float *x) { x[0] = exp(x[0]), x[1] = pow(x[1], x[2]), x[3] = native_log10(x[3]); }
