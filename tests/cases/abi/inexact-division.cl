// OpenCL C allows an error in division and in square root, so the host is asked for nothing.
// TARGETS: opencl
// REFLECTION-NOT: build_options
// ASM-NOT: spv-infer reflection
kernel void test(global float *x) { x[0] = sqrt(x[0]) / x[1]; }
