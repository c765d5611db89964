// A browser would store the constant as +0.
// TARGETS: webgpu
// ARG: buffer f32 1
// EXPECT: 0x80000000
// WGSL: 2147483648u
kernel void test(global float *x) { x[0] = x[0] > 0 ? -0.0f : x[0]; }
