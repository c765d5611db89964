// RUN:
// SET: gain 6
// ARG: buffer 0
// EXPECT: 42
__constant__ unsigned gain;
extern "C" __global__ void test(unsigned *out) { *out = 7 * gain; }
