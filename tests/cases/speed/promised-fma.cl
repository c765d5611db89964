// (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24 only if it is rounded once.
// TARGETS: vulkan
// FLAGS: --with fusedMultiplyAdd
// ARG: buffer f32 0x3f800800 0xbf801000
// EXPECT: 0x33800000
// ASM: NoContraction
// ASM: Fma
// ASM-NOT: Shift
kernel void test(global float *x) { x[0] = fma(x[0], x[0], x[1]); }
