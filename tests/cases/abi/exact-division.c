// C's division is correctly rounded, and OpenCL's is so only if the host asks.
// TARGETS: opencl intel
// FLAGS: --entry test
// REFLECTION: "build_options"
// REFLECTION: "-cl-fp32-correctly-rounded-divide-sqrt"
// RUN: test
// ARG: buffer f32 1 3
// EXPECT: 0x3eaaaaab
void test(float *x) { x[0] /= x[1]; }
